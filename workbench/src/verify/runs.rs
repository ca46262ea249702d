//! Running a program on either side, from the start each time. Runs are deterministic, so one can be repeated to
//! look at a moment of it.

use std::sync::{Arc, Mutex};

use anyhow::Result;
use disks::{Name, TiFile};
use emu::{Board, CYCLES_PER_SECOND, Cycles, Observer, Vdp};

use super::drives::Drives;
use super::interpreter::Interpreter;
use crate::files::Files;
use crate::launch::{Launch, Start};
use crate::program::Ending;
use crate::session::{OutOfTime, Session};
use crate::steps::Step;

/// The cells that programs PEEK after RANDOMIZE, with what both sides find there. The seed is the interpreters' own.
const RANDOM_CELLS: [(u16, &[u8]); 2] = [(0x83C0, &[0x35, 0x67]), (0x8378, &[42])];

#[derive(Clone)]
pub struct Trial<'a> {
    pub files: &'a dyn Files,
    pub launch: Launch,
    /// If it is to run LOAD: the interpreter, and the files for DSK1 besides its own.
    pub interpreted: Option<(Interpreter, Vec<(Name, TiFile)>)>,
    pub steps: &'a [Step],
    pub limit: f64,
}

pub struct Run<W> {
    pub watcher: W,
    pub session: Session,
    pub drives: Drives,
    /// How it came to rest, unless it was stopped at the limit.
    pub ending: Result<Ending, OutOfTime>,
}

impl Trial<'_> {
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
        let programs = self.interpreted.as_ref().map_or(&[][..], |(_, programs)| programs);
        let drives = Drives::copy(self.files, &self.launch.setup.disks, programs)?;
        let (mut launch, mut steps) = (self.launch.clone(), self.steps.to_vec());
        (launch.setup.disks, launch.setup.printout) = (drives.paths.clone(), Some(Drives::PRINTOUT.into()));
        // The watcher is to see a cartridge's first instructions.
        if let Start::Menu(entry) = launch.start {
            steps.insert(0, Step::Boot(entry.into()));
            launch.start = Start::Title;
        }
        let mut session = launch.start(&drives.files)?;
        if let Some((interpreter, _)) = self.interpreted {
            interpreter.start(&mut session)?;
        }
        if session.seed.is_none() {
            RANDOM_CELLS.iter().for_each(|(cell, bytes)| session.console.board.poke(*cell, bytes));
        }
        session.set_limit(self.limit.min(end.saturating_sub(session.console.now()) as f64 / CYCLES_PER_SECOND as f64));
        let watcher = Arc::new(Mutex::new(watcher(&session.console.board)));
        session.observer = Some(watcher.clone());
        session.hears_sounds_out = true;
        let outcome = session.steps(&steps).and_then(|()| session.run_to_end());
        session.observer = None;
        let watcher = Arc::into_inner(watcher).and_then(|it| it.into_inner().ok()).expect("the session has let go");
        let ending = outcome.map(Ok).or_else(|error| error.downcast().map(Err))?;
        session.finish()?;
        Ok(Run { watcher, session, drives, ending })
    }
}

/// Keeps the video chip as it is at a time.
struct Camera {
    at: Cycles,
    vdp: Option<Vdp>,
}

impl Observer for Camera {
    fn before_instruction(&mut self, _: u16, _: u16, now: Cycles, board: &Board) -> bool {
        if now >= self.at && self.vdp.is_none() {
            self.vdp = Some(board.vdp().clone());
        }
        false
    }
}
