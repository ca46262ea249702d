//! A console being driven: a frame at a time, with its marks noted.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use disks::Name;
use disks::option5::Part;
use emu::{Access, Board, CYCLES_PER_SECOND, Console, Cycles, Key, Keyboard, Observer, Pause, Scan, Stops};
use serde_json::json;
use xbcompiler::output::AUTOSTART;
use xbcompiler::{Pace, juwel};

use crate::idle::Idleness;
use crate::program::{Ending, Program};
use crate::steps::{Step, keystrokes_beside};
use crate::{firmware, picture, screen};

/// A program marks its start and its stop with these near-silent bytes for the sound chip.
pub const START_MARK: u8 = 222;
pub const STOP_MARK: u8 = 221;
const MOST_SOUND_BYTES: usize = 20_000;
/// The console's seed for random numbers, and its count of frames.
const SEED: u16 = 0x83C0;
const FRAME_COUNT: u16 = 0x8379;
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

/// What a session needs of whoever shows it.
pub trait FrontEnd {
    /// After each run, which lasts a frame at most. An error ends the steps.
    fn take(&mut self, _console: &Console, _samples: &[i16], _is_frame_over: bool) -> Result<()> {
        Ok(())
    }

    fn wants_pictures(&self) -> bool {
        false
    }

    fn wants_sound(&self) -> bool {
        false
    }

    /// Why the program got an error that is the user's to mend.
    fn warn(&mut self, _text: &str) {}

    fn save_picture(&mut self, path: &Path, _png: &[u8]) -> Result<()> {
        bail!("there is nowhere to save {}", path.display())
    }

    fn save_state(&mut self, path: &Path, _state: &[u8]) -> Result<()> {
        bail!("there is nowhere to save {}", path.display())
    }

    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

struct Unwatched;

impl FrontEnd for Unwatched {}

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
    /// Whether no program counts as waiting for a key while it plays. An interpreter reads the keys all through a tune.
    pub hears_sounds_out: bool,
    pub front_end: Box<dyn FrontEnd + Send>,
    /// Given to the console as a program or a menu entry is started.
    pub seed: Option<u16>,
    /// Where each drive's files are, in words.
    pub places: Vec<String>,
    pub(crate) may_read_joysticks: bool,
    /// By the last `hold` step.
    held: Vec<Key>,
    program: Program,
    limit: Cycles,
    overrun: OutOfTime,
    started: Option<Cycles>,
    stopped: Option<Cycles>,
    sound: Vec<(f64, u8)>,
    reported: Vec<String>,
    /// How many times as fast as they were compiled the paced parts go.
    quickening: Option<f64>,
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
            hears_sounds_out: false,
            front_end: Box::new(Unwatched),
            seed: None,
            places: Vec::new(),
            may_read_joysticks: true,
            held: Vec::new(),
            program: Program::default(),
            limit: Cycles::MAX,
            overrun: OutOfTime { step: "", seconds: 0.0 },
            started: None,
            stopped: None,
            sound: Vec::new(),
            reported: Vec::new(),
            quickening: None,
        }
    }

    /// Steps fail with [`OutOfTime`] this many emulated seconds from now.
    pub fn set_limit(&mut self, seconds: f64) {
        (self.limit, self.overrun.seconds) = (self.console.now() + cycles_in(seconds), seconds);
    }

    pub fn lift_limit(&mut self) {
        self.limit = Cycles::MAX;
    }

    pub fn load_state(&mut self, state: &[u8]) -> Result<()> {
        self.console.load_state(state, &firmware::of_0_1_0())?;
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
        console.take_scan();
        let deadline = console.now() + cycles_in(BOOT_SECONDS);
        let in_time = |console: &Console| console.now() < deadline;
        let mut scans = 0;
        while in_time(console) && scans < TITLE_SCANS {
            console.run_frame();
            scans += u32::from(console.take_scan().keys);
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
        self.sow();
        Ok(())
    }

    fn sow(&mut self) {
        if let Some(seed) = self.seed {
            self.console.board.poke(SEED, &seed.to_be_bytes());
        }
    }

    /// XB sets the seed itself, so a program that it loads can differ only by when it starts.
    fn boot(&mut self, entry: &str) -> Result<()> {
        self.sleep(1.5)?;
        self.type_text(" ")?;
        self.sleep(1.5)?;
        self.sow();
        if let Some(seed) = self.seed {
            self.console.board.poke(FRAME_COUNT, &[seed as u8]);
        }
        self.type_text(entry)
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
        self.front_end.take(&self.console, &self.samples, pause == Pause::Frame)?;
        self.report_host_errors();
        self.apply_pace();
        if self.program.may_need_integer
            && (pause == Pause::Stop || self.console.board.vdp().frames().is_multiple_of(32))
        {
            self.suggest_integer();
        }
        Ok(pause)
    }

    /// Makes the paced parts `factor` times as fast as they are. Gives the option for that speed, if anything is paced.
    pub fn quicken(&mut self, factor: f64) -> Option<Pace> {
        let (_, compiled) = self.program.pacing_now(&self.console.board)?;
        let pace = compiled.quickened(self.quickening.unwrap_or(1.0) * factor).pace;
        self.quickening = Some(pace.times() / compiled.pace.times());
        self.apply_pace();
        Some(pace)
    }

    /// At each frame, since a RUN, a rewind or a loaded state puts the old rate back.
    fn apply_pace(&mut self) {
        let Some(factor) = self.quickening else { return };
        if let Some((address, pacing)) = self.program.pacing_now(&self.console.board) {
            self.console.board.poke(*address, &pacing.quickened(factor).rate().to_be_bytes());
        }
    }

    fn suggest_integer(&mut self) {
        let screen = self.screen();
        if let Some(error) = juwel::UNCHECKED.into_iter().find(|error| screen.contains(&format!("* {error}"))) {
            self.program.may_need_integer = false;
            self.front_end
                .warn(&format!("JUWEL7 doesn't stop at {error}; if the program was written for it, give --integer"));
        }
    }

    /// The program gets a device error for each of these. The user is told why, once.
    fn report_host_errors(&mut self) {
        let looked = |(unit, name): (usize, Name)| match self.places.get(unit) {
            Some(place) => format!("DSK{}.{name} is not in {place}", unit + 1),
            None => format!("{name} was looked for in DSK{}, which has no disk", unit + 1),
        };
        // XB looks for LOAD whenever it starts.
        let missing =
            self.console.take_missing_files().into_iter().filter(|it| it.1.as_bytes() != AUTOSTART.as_bytes());
        for error in missing.map(looked).chain(self.console.take_host_errors()) {
            if !self.reported.contains(&error) {
                self.front_end.warn(&error);
                self.reported.push(error);
            }
        }
    }

    /// What has been read since the last call. The firmware reads a joystick with each half of the keyboard, which
    /// doesn't count in a program that can't see the result.
    pub fn take_scan(&mut self) -> Scan {
        let scan = self.console.take_scan();
        Scan { joysticks: scan.joysticks.map(|is_read| is_read && self.may_read_joysticks), ..scan }
    }

    /// Whether to draw and to voice the frames, where no recording needs that anyway.
    pub fn set_outputs(&mut self, drawing: bool, audible: bool) {
        self.console.set_drawing(drawing || self.front_end.wants_pictures());
        self.console.set_audible(audible || self.front_end.wants_sound());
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
            Step::Boot(entry) => self.boot(entry)?,
            Step::Wait(text) => {
                while !screen::shows(self.console.board.vdp(), text) {
                    self.sleep(0.25)?;
                }
            }
            Step::Type(text) => self.type_text(text)?,
            Step::Hold(switches) => {
                self.held.clone_from(&switches.0);
                self.console.set_keyboard(Keyboard::holding(switches.0.clone(), false));
            }
            Step::Sleep(seconds) => self.sleep(*seconds)?,
            Step::Frames(count) => (0..*count).try_for_each(|_| self.advance(None).map(drop))?,
            Step::Done => {
                while self.stopped.is_none() {
                    self.advance(None)?;
                }
            }
            Step::Save(path) => self.front_end.save_state(path, &self.console.save_state())?,
            Step::Screen => self.output += &self.screen(),
            Step::Png(path) => self.front_end.save_picture(path, &picture::png(self.console.picture())?)?,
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
        keystrokes_beside(text, &self.held)?.into_iter().try_for_each(|(keys, seconds)| {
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
                _ => idleness.ending(&mut self.console, self.hears_sounds_out),
            };
            if let Some(ending) = ending {
                return Ok(ending);
            }
        }
    }

    /// After an error: the file and row of the line that its message names, if the number alone doesn't tell.
    pub fn place_of_error(&self) -> Option<&str> {
        let (program, _) = self.program.ended_at(self.console.cpu.pc, &self.console.board)?;
        let screen = self.screen();
        let line = screen.rsplit('*').next()?.split_whitespace().find_map(|word| word.parse().ok())?;
        program.places.get(&line).map(String::as_str)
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

    /// The marks, the sound chip's bytes and the video chip. `stuck` is the step that found no end, if any.
    pub fn state(&self, stuck: &str) -> serde_json::Value {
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
        self.front_end.finish()?;
        match self.console.take_host_errors().first() {
            Some(error) => bail!("a disk's last changes could not be saved: {error}"),
            None => Ok(()),
        }
    }
}
