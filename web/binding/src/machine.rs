//! A running console.

use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};

use emu::Pause;
use wasm_bindgen::prelude::wasm_bindgen;
use workbench::debug::{Debugger, Map, Monitor};
use workbench::play::{FAST, PACE_STEP, stretch};
use workbench::profile::{Counts, Profiler};
use workbench::{FrontEnd, Home, Launch, Message, Session, Settings, Setup};
use xbcompiler::Optimisation;

use crate::Result;
use crate::debugging::Debugging;
use crate::folder::Folder;
use crate::panel::Panel;

const SAVES: &str = "saves";
const PRINTOUT: &str = "saves/printout.txt";

#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Run,
    Debug,
    Profile,
    /// Of a disk that is never changed, so that its next version finds what this one saved.
    Game,
}

pub(crate) enum Engine {
    Plain(Box<Session>),
    Debugging(Box<Debugging>),
}

#[wasm_bindgen]
pub struct Machine {
    pub(crate) engine: Engine,
    panel: Panel,
    profiler: Option<Profiler>,
    warnings: Receiver<String>,
    /// The console's count of them when the files were last taken.
    device_uses: u64,
    /// The line that says what is paced.
    #[wasm_bindgen(getter_with_clone, readonly)]
    pub pacing: Option<String>,
    /// Whether it is BASIC, and not machine code.
    #[wasm_bindgen(readonly, js_name = isCompiled)]
    pub is_compiled: bool,
}

/// A line of the first program, in the profile.
#[wasm_bindgen]
pub struct Cost {
    pub row: usize,
    pub line: u16,
    pub cycles: f64,
    pub runs: f64,
    #[wasm_bindgen(js_name = isNative)]
    pub is_native: bool,
}

struct Warnings(Sender<String>);

impl FrontEnd for Warnings {
    fn warn(&mut self, text: &str) {
        self.0.send(text.into()).ok();
    }
}

fn launch(folder: &Folder, path: &Path, mode: Mode, seed: u16, warnings: &mut Warnings) -> anyhow::Result<Launch> {
    let (mut settings, mut messages) = (Settings::default(), Vec::new());
    if mode == Mode::Debug {
        (settings.is_for_debugging, settings.choices.optimisation) = (true, Some(Optimisation::None));
    }
    let setup = Setup {
        disks: folder.disks().into_iter().filter(|disk| disk != path).collect(),
        home: Some(Home { saves: SAVES.into(), ..Home::beside(path) }),
        printout: Some(PRINTOUT.into()),
        seed: Some(seed),
        ..Setup::default()
    };
    let mut launch = Launch::open(folder.files(), path, &settings, setup, &mut messages)?;
    if mode == Mode::Game {
        launch.setup.disks.clear();
        launch.setup.home = Some(Home { given: path.into(), program: None, saves: SAVES.into() });
    }
    for message in messages {
        if let Message::Warning(text) = message {
            warnings.warn(&text);
        }
    }
    Ok(launch)
}

impl Machine {
    fn session(&mut self) -> &mut Session {
        match &mut self.engine {
            Engine::Plain(session) => session,
            Engine::Debugging(debugging) => &mut debugging.debugger.session,
        }
    }

    fn run_frame(&mut self) -> anyhow::Result<()> {
        match &mut self.engine {
            Engine::Plain(session) => {
                let keys = self.panel.keys(session).unwrap_or_default();
                session.console.set_keyboard(keys);
                session.set_outputs(true, true);
                let pause = session.advance(None)?;
                self.panel.play(session, pause == Pause::Frame)
            }
            Engine::Debugging(debugging) => debugging.advance(),
        }
    }
}

#[wasm_bindgen]
impl Machine {
    #[wasm_bindgen(constructor)]
    pub fn new(folder: &Folder, path: &str, panel: &Panel, mode: Mode, seed: u16) -> Result<Machine> {
        let (sender, warnings) = channel();
        let mut front_end = Warnings(sender);
        let launch = launch(folder, Path::new(path), mode, seed, &mut front_end)?;
        let mut profiler = None;
        let engine = if mode == Mode::Debug {
            Engine::Debugging(Box::new(Debugging::new(Debugger::start(folder.files(), &launch)?, panel)?))
        } else {
            let mut session = launch.start(folder.files())?;
            profiler = (mode == Mode::Profile).then(|| Profiler::attach(&launch, &mut session)).transpose()?;
            Engine::Plain(Box::new(session))
        };
        let first = launch.project.as_ref().map(|project| &project.parts[0]);
        let pacing = first.and_then(|part| Some(part.compiled.program.pacing.as_ref()?.to_string()));
        let (panel, is_compiled) = (panel.clone(), first.is_some());
        let mut machine = Machine { engine, panel, profiler, warnings, device_uses: 0, pacing, is_compiled };
        machine.session().front_end = Box::new(front_end);
        Ok(machine)
    }

    /// Runs the frames that are due after `elapsed` seconds, and gives their count. `queued` is the seconds of sound.
    pub fn tick(&mut self, elapsed: f64, queued: Option<f64>) -> Result<usize> {
        let frame = queued.map_or(1.0, stretch) / self.session().console.board.vdp().frames_per_second();
        let due = self.panel.0.borrow_mut().metronome.tick(elapsed, frame);
        let is_fast = self.panel.0.borrow().controls.is_pasting();
        for _ in 0..due * if is_fast { FAST } else { 1 } {
            self.run_frame()?;
        }
        if is_fast {
            self.panel.take_samples();
        }
        Ok(due)
    }

    /// By so many steps. Gives the option for the new speed, if anything is paced.
    pub fn quicken(&mut self, steps: i32) -> Option<String> {
        self.session().quicken(PACE_STEP.powi(steps)).map(|pace| pace.to_string())
    }

    #[wasm_bindgen(js_name = takeWarnings)]
    pub fn take_warnings(&self) -> Vec<String> {
        self.warnings.try_iter().collect()
    }

    /// Writes open files out to the folder. Gives whether that may have changed since the last call.
    pub fn flush(&mut self) -> bool {
        let uses = self.session().console.device_uses();
        self.session().console.flush_disks();
        std::mem::replace(&mut self.device_uses, uses) != uses
    }

    pub fn screen(&mut self) -> String {
        self.session().screen()
    }

    pub fn vram(&mut self) -> Vec<u8> {
        self.session().console.board.vdp().vram().into()
    }

    pub fn registers(&mut self) -> Vec<u8> {
        self.session().console.board.vdp().registers().into()
    }

    pub fn profile(&self) -> Vec<Cost> {
        let costs = |map: &Map, counts: &Counts| {
            let cost = |(line, count): (u16, workbench::profile::LineCount)| Cost {
                row: map.row_of(line),
                line,
                cycles: count.cycles as f64,
                runs: count.runs as f64,
                is_native: 2 * count.native_cycles > count.cycles,
            };
            counts.lines(map).into_iter().map(cost).collect::<Vec<_>>()
        };
        self.profiler.as_ref().map(|profiler| profiler.each(costs).swap_remove(0)).unwrap_or_default()
    }
}
