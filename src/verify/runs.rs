//! Running a program on either side, from the start each time. Runs are deterministic, so one can be repeated to
//! look at a moment of it.

use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use disks::{Name, TiFile};
use emu::{Board, CYCLES_PER_SECOND, Cycles, Observer, Vdp};

use super::drives::Drives;
use super::watchers::{self, Camera};
use crate::run::{Ending, Machine, OutOfTime, Session, Start, Step};

/// Time enough for XB to read the longest program from a floppy, and to look it over.
const LOADING_SECONDS: f64 = 120.0;

#[derive(Clone)]
pub struct Setup {
    pub machine: Machine,
    /// Files for DSK1, besides its own.
    pub programs: Vec<(Name, TiFile)>,
    /// Without one, the cartridge is XB, which runs LOAD.
    pub start: Option<Start>,
    pub steps: Vec<Step>,
    pub limit: f64,
}

pub struct Run<W> {
    pub watcher: W,
    pub session: Session,
    pub drives: Drives,
    /// How it came to rest, unless it was stopped at the limit.
    pub ending: Result<Ending, OutOfTime>,
}

impl Setup {
    /// Takes the steps, and goes on until the program ends or waits.
    pub fn run<W: Observer + Send + 'static>(&self, watcher: impl FnOnce(&Board) -> W) -> Result<Run<W>> {
        self.run_until(Cycles::MAX, watcher)
    }

    pub fn video_at(&self, at: Cycles) -> Result<Vdp> {
        let run = self.run_until(at, |_| Camera { at, vdp: None })?;
        Ok(run.watcher.vdp.unwrap_or_else(|| run.session.console.board.vdp().clone()))
    }

    fn run_until<W: Observer + Send + 'static>(
        &self,
        end: Cycles,
        watcher: impl FnOnce(&Board) -> W,
    ) -> Result<Run<W>> {
        let drives = Drives::copy(&self.machine.disks, &self.programs)?;
        let (disks, pio) = (drives.paths.clone(), Some(drives.printout.clone()));
        let mut session = Session::new(Machine { disks, pio, ..self.machine.clone() }.build()?);
        let mut steps = self.steps.clone();
        match &self.start {
            None => start_interpreter(&mut session)?,
            Some(Start::Program(program)) => session.start(program)?,
            Some(Start::Menu(entry)) => steps.insert(0, Step::Boot((*entry).into())),
        }
        session.set_limit(self.limit.min(end.saturating_sub(session.console.now()) as f64 / CYCLES_PER_SECOND as f64));
        let watcher = Arc::new(Mutex::new(watcher(&session.console.board)));
        session.observer = Some(watcher.clone());
        let outcome = session.steps(&steps).and_then(|()| session.run_to_end());
        session.observer = None;
        let watcher = Arc::into_inner(watcher).and_then(|it| it.into_inner().ok()).expect("the session has let go");
        let ending = outcome.map(Ok).or_else(|error| error.downcast().map(Err))?;
        session.finish()?;
        Ok(Run { watcher, session, drives, ending })
    }
}

/// Up to the moment at which XB starts to run LOAD.
fn start_interpreter(session: &mut Session) -> Result<()> {
    session.steps(&[Step::Sleep(1.5), Step::Type(" ".into()), Step::Sleep(1.5)])?;
    let console = &mut session.console;
    let key = emu::Chord::for_char('2').context("there is no key 2")?;
    let pressed = console.now();
    while !watchers::is_running(&console.board) {
        let seconds = (console.now() - pressed) as f64 / CYCLES_PER_SECOND as f64;
        ensure!(seconds < LOADING_SECONDS, "the cartridge did not run the program; is it Extended BASIC?");
        console.set_keyboard(emu::Keyboard::holding(key.keys().filter(|_| seconds < 0.1), false));
        console.run_until(console.now() + 500);
    }
    Ok(())
}
