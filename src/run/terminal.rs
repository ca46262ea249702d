//! What the command does around a session: recordings, saved files, warnings, a sign of life, and Ctrl-C.

use std::path::Path;

use anyhow::{Context, Result};
use emu::{CYCLES_PER_SECOND, Console};
use workbench::{FrontEnd, Launch, Session};

use super::progress::Progress;
use super::record::Recorder;
use crate::destination::{Destinations, Kind};
use crate::host::Host;
use crate::interrupt;

const LARGEST_STATE: u64 = 256 << 20;

#[derive(Default)]
pub struct Terminal {
    recorder: Recorder,
    progress: Option<Progress>,
}

impl Terminal {
    pub fn new(recorder: Option<Recorder>, shows_progress: bool) -> Terminal {
        Terminal { recorder: recorder.unwrap_or_default(), progress: shows_progress.then(Progress::start) }
    }
}

impl FrontEnd for Terminal {
    fn take(&mut self, console: &Console, samples: &[i16], is_frame_over: bool) -> Result<()> {
        if let Some(progress) = self.progress.as_ref().filter(|_| console.board.vdp().frames().is_multiple_of(256)) {
            progress.note(console.now() as f64 / CYCLES_PER_SECOND as f64);
        }
        self.recorder.add(samples, is_frame_over.then(|| console.picture()))?;
        interrupt::check()
    }

    fn wants_pictures(&self) -> bool {
        self.recorder.wants_pictures()
    }

    fn wants_sound(&self) -> bool {
        self.recorder.wants_sound()
    }

    fn warn(&mut self, text: &str) {
        eprintln!("warning: {text}");
    }

    fn save_picture(&mut self, path: &Path, png: &[u8]) -> Result<()> {
        Destinations::default().write(path, Kind::Png, png)
    }

    fn save_state(&mut self, path: &Path, state: &[u8]) -> Result<()> {
        Destinations::default().write(path, Kind::SavedState, state)
    }

    fn finish(&mut self) -> Result<()> {
        std::mem::take(self).recorder.finish()
    }
}

pub fn start(launch: &Launch) -> Result<Session> {
    let mut session = launch.start(&Host)?;
    session.front_end = Box::new(Terminal::default());
    Ok(session)
}

pub fn load_state(session: &mut Session, path: &Path) -> Result<()> {
    let state = disks::read_limited(path, LARGEST_STATE)?;
    session.load_state(&state).with_context(|| format!("cannot load {}", path.display()))
}
