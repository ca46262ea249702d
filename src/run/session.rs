//! A console being driven: a frame at a time, with its marks noted and its output recorded.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use disks::option5::Part;
use emu::{Access, Board, CYCLES_PER_SECOND, Console, Cycles, Observer, Pause, Stops};
use serde_json::json;

use super::idle::Idleness;
use super::progress::Progress;
use super::record::{self, Recorder};
use super::{Ending, Program, Step, keystrokes, screen};
use crate::destination::{Destinations, Kind};

/// A program marks its start and its stop with these near-silent bytes for the sound chip.
pub const START_MARK: u8 = 222;
pub const STOP_MARK: u8 = 221;
const MOST_SOUND_BYTES: usize = 20_000;
const LARGEST_STATE: u64 = 256 << 20;
/// TI's firmware reads the keys once before the cards' power-up. At the title screen it does so in every frame.
const TITLE_SCANS: u32 = 4;
const BOOT_SECONDS: f64 = 10.0;

/// The steps outlasted the limit.
#[derive(Debug, thiserror::Error)]
#[error("no end of step `{step}` in {seconds} s")]
pub struct OutOfTime {
    pub step: &'static str,
    seconds: f64,
}

struct WithStops<'a> {
    observer: &'a mut dyn Observer,
    stops: Option<&'a Stops>,
}

impl Observer for WithStops<'_> {
    fn before_instruction(&mut self, pc: u16, wp: u16, now: Cycles, board: &Board) -> bool {
        self.observer.before_instruction(pc, wp, now, board);
        self.stops.as_mut().is_some_and(|stops| stops.before_instruction(pc, wp, now, board))
    }

    fn after_access(&mut self, access: Access, board: &Board) {
        self.observer.after_access(access, board);
    }
}

pub struct Session {
    pub console: Console,
    /// What the `screen` steps have printed.
    pub output: String,
    /// The last frame's sound, while the console is audible.
    pub samples: Vec<i16>,
    /// Sees every instruction of the steps, and is never to ask for a pause.
    pub observer: Option<Arc<Mutex<dyn Observer + Send>>>,
    progress: Option<Progress>,
    pub(super) recorder: Recorder,
    program: Program,
    limit: Cycles,
    overrun: OutOfTime,
    started: Option<Cycles>,
    stopped: Option<Cycles>,
    sound: Vec<(f64, u8)>,
    reported: Vec<String>,
}

pub fn cycles_in(seconds: f64) -> Cycles {
    (seconds * CYCLES_PER_SECOND as f64) as Cycles
}

fn seconds_in(cycles: Cycles) -> f64 {
    cycles as f64 / CYCLES_PER_SECOND as f64
}

impl Session {
    /// There is no time limit until one is set.
    pub fn new(console: Console) -> Session {
        Session {
            console,
            output: String::new(),
            samples: Vec::new(),
            observer: None,
            progress: None,
            recorder: Recorder::default(),
            program: Program::default(),
            limit: Cycles::MAX,
            overrun: OutOfTime { step: "", seconds: 0.0 },
            started: None,
            stopped: None,
            sound: Vec::new(),
            reported: Vec::new(),
        }
    }

    /// Steps fail with [`OutOfTime`] this many emulated seconds from now.
    pub fn set_limit(&mut self, seconds: f64) {
        (self.limit, self.overrun.seconds) = (self.console.now() + cycles_in(seconds), seconds);
    }

    pub fn show_progress(&mut self, is_shown: bool) {
        self.progress = is_shown.then(Progress::start);
    }

    pub fn lift_limit(&mut self) {
        self.limit = Cycles::MAX;
    }

    pub fn save_state(&mut self, path: &Path) -> Result<()> {
        Destinations::default().write(path, Kind::SavedState, &self.console.save_state())
    }

    pub fn load_state(&mut self, path: &Path) -> Result<()> {
        (self.console.load_state(&disks::read_limited(path, LARGEST_STATE)?, &crate::roms::firmware_of_0_1_0()))
            .with_context(|| format!("cannot load {}", path.display()))?;
        self.console.draw_still();
        Ok(())
    }

    /// Resets the console and brings it to `program`'s first instruction, in the state that Editor/Assembler's
    /// option 5 leaves. The firmware runs up to its title screen, so that every card has had its power-up.
    pub fn start(&mut self, program: &Program) -> Result<()> {
        let parts = program.files.iter().map(|file| Part::read(file).context("it is not an option 5 file"));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let console = &mut self.console;
        console.reset();
        console.take_keyboard_scan();
        let deadline = console.now() + cycles_in(BOOT_SECONDS);
        let in_time = |console: &Console| console.now() < deadline;
        let mut scans = 0;
        while in_time(console) && scans < TITLE_SCANS {
            console.run_frame();
            scans += u32::from(console.take_keyboard_scan());
        }
        console.board.poke(roms_open::LAUNCHER_START, roms_open::LAUNCHER);
        (console.cpu.pc, console.cpu.status) = (roms_open::LAUNCHER_START, tms9900::Status::default());
        while in_time(console) && console.cpu.pc != roms_open::LAUNCHER_DONE {
            console.run_frame();
        }
        if !in_time(console) {
            bail!("the firmware did not reach its title screen");
        }
        console.board.poke(roms_open::LAUNCHER_START, &vec![0; roms_open::LAUNCHER.len()]);
        parts.iter().for_each(|part| console.board.poke(part.address, part.code));
        (console.cpu.pc, console.cpu.wp) =
            (parts.first().context("there is no program")?.address & !1, roms_open::GPL_WORKSPACE);
        (self.started, self.stopped, self.sound) = (None, None, Vec::new());
        self.program.clone_from(program);
        Ok(())
    }

    /// Runs to the end of the next picture, or to one of `stops`.
    pub fn advance(&mut self, stops: Option<&Stops>) -> Result<Pause> {
        if self.console.now() > self.limit {
            return Err(OutOfTime { ..self.overrun }.into());
        }
        let pause = match (&self.observer, stops) {
            (Some(observer), stops) => {
                let observer = &mut *observer.lock().unwrap_or_else(PoisonError::into_inner);
                self.console.run_observed(Cycles::MAX, &mut WithStops { observer, stops })
            }
            (None, Some(stops)) => self.console.run_to(Cycles::MAX, stops),
            (None, None) => self.console.run_until(Cycles::MAX),
        };
        self.take_outputs(pause)
    }

    /// Runs to the end of the next picture, to `time`, or to where the observer asks.
    pub fn advance_observed(&mut self, time: Cycles, observer: &mut dyn Observer) -> Result<Pause> {
        let pause = self.console.run_observed(time, observer);
        self.take_outputs(pause)
    }

    fn take_outputs(&mut self, pause: Pause) -> Result<Pause> {
        if let Some(progress) = self.progress.as_ref().filter(|_| self.console.board.vdp().frames().is_multiple_of(256))
        {
            progress.note(seconds_in(self.console.now()));
        }
        for &(time, byte) in self.console.sound_writes() {
            match byte {
                START_MARK => (self.started, self.sound) = (Some(time), Vec::new()),
                STOP_MARK => self.stopped = Some(time),
                _ if self.sound.len() < MOST_SOUND_BYTES => {
                    self.sound.push((seconds_in(time.saturating_sub(self.started.unwrap_or(0))), byte));
                }
                _ => {}
            }
        }
        self.samples.clear();
        self.console.take_samples(&mut self.samples);
        self.recorder.add(&self.samples, (pause == Pause::Frame).then(|| self.console.picture()))?;
        crate::interrupt::check()?;
        self.report_host_errors();
        Ok(pause)
    }

    /// The program gets a device error for each of these. The user is told why, once.
    fn report_host_errors(&mut self) {
        for error in self.console.take_host_errors() {
            if !self.reported.contains(&error) {
                eprintln!("warning: {error}");
                self.reported.push(error);
            }
        }
    }

    /// Whether to draw and to voice the frames, where no recording needs that anyway.
    pub fn set_outputs(&mut self, drawing: bool, audible: bool) {
        self.console.set_drawing(drawing || self.recorder.wants_pictures());
        self.console.set_audible(audible || self.recorder.wants_sound());
    }

    pub fn steps(&mut self, steps: &[Step]) -> Result<()> {
        let wants_picture = steps.iter().any(|step| matches!(step, Step::Png(_)));
        for step in steps {
            let in_full = matches!(step, Step::Frames(_));
            self.set_outputs(wants_picture || in_full, in_full);
            self.overrun.step = step.verb();
            self.step(step)?;
        }
        Ok(())
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        match step {
            Step::Boot(entry) => {
                [" ", entry].into_iter().try_for_each(|keys| self.sleep(1.5).and_then(|()| self.type_text(keys)))?
            }
            Step::Wait(text) => {
                while !screen::shows(self.console.board.vdp(), text) {
                    self.sleep(0.25)?;
                }
            }
            Step::Type(text) => self.type_text(text)?,
            Step::Sleep(seconds) => self.sleep(*seconds)?,
            Step::Frames(count) => (0..*count).try_for_each(|_| self.advance(None).map(drop))?,
            Step::Done => {
                while self.stopped.is_none() {
                    self.advance(None)?;
                }
            }
            Step::Save(path) => self.save_state(path)?,
            Step::Screen => self.output += &self.screen(),
            Step::Png(path) => Destinations::default().write(path, Kind::Png, &record::png(self.console.picture())?)?,
        }
        Ok(())
    }

    /// Whole frames, and at least one.
    fn sleep(&mut self, seconds: f64) -> Result<()> {
        let wake = self.console.now() + cycles_in(seconds).max(1);
        while self.console.now() < wake {
            self.advance(None)?;
        }
        Ok(())
    }

    fn type_text(&mut self, text: &str) -> Result<()> {
        keystrokes(text)?.into_iter().try_for_each(|(keys, seconds)| {
            self.console.set_keyboard(keys);
            self.sleep(seconds)
        })
    }

    /// Runs until the program reaches one of its endings, loops on itself, waits for a key or leaves for the title.
    pub fn run_to_end(&mut self) -> Result<Ending> {
        self.set_outputs(false, false);
        self.overrun.step = "end";
        let power_up = self.console.board.peek_word(2);
        let reset = (self.console.cpu.pc != power_up).then_some(power_up);
        let endings = self.program.all().flat_map(|program| &program.endings);
        let stops = endings.map(|&(address, _)| address).chain(reset).collect();
        let mut idleness = Idleness::default();
        loop {
            let ending = match (self.advance(Some(&stops))?, self.console.cpu.pc) {
                (Pause::Stop, pc) if Some(pc) == reset => Some(Ending::End),
                (Pause::Stop, pc) => self.program.ending_at(pc, &self.console.board),
                _ => idleness.ending(&mut self.console),
            };
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    pub fn screen(&self) -> String {
        screen::screen_text(self.console.board.vdp())
    }

    /// The cycles between the marks.
    pub fn cycles(&self) -> Option<Cycles> {
        self.stopped?.checked_sub(self.started?)
    }

    /// The sound chip's bytes since the start mark, each with its time in seconds.
    pub fn sound(&self) -> &[(f64, u8)] {
        &self.sound
    }

    pub(super) fn state(&self, stuck: &str) -> serde_json::Value {
        let vdp = self.console.board.vdp();
        json!({
            "stuck": stuck,
            "cycles": self.cycles(),
            "seconds": seconds_in(self.console.now()),
            "registers": vdp.registers(),
            "sound": self.sound,
            "vram": vdp.vram().iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        })
    }

    /// Writes out files that the program left open, and completes the recordings.
    pub fn finish(&mut self) -> Result<()> {
        self.console.flush_disks();
        std::mem::take(&mut self.recorder).finish()?;
        match self.console.take_host_errors().first() {
            Some(error) => bail!("a disk's last changes could not be saved: {error}"),
            None => Ok(()),
        }
    }
}
