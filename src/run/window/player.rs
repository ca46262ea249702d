//! The console in the window, and what the user can do to it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use workbench::{Rewind, Session};
use xbcompiler::Pace;

use crate::host::Host;
use crate::run::args::Args;
use crate::run::terminal::load_state;

const REWIND_BYTES: usize = 48 << 20;
const STATE_EXTENSION: &str = "state";

pub struct Player<'a> {
    args: Args,
    pub session: &'a mut Session,
    rewind: Rewind,
    /// Once the keys have changed it.
    pace: Option<Pace>,
}

/// Each action gives the notice to show.
impl Player<'_> {
    pub fn new<'a>(args: &Args, session: &'a mut Session) -> Player<'a> {
        session.lift_limit();
        Player { args: args.clone(), session, rewind: Rewind::within(REWIND_BYTES), pace: None }
    }

    /// What is running, as a stem for file names.
    pub fn name(&self) -> String {
        let path = self.args.file.as_ref().or(self.args.machine.cart.as_ref());
        path.and_then(|path| path.file_stem()).map_or("xb99".into(), |stem| stem.to_string_lossy().into())
    }

    pub fn title(&self) -> String {
        self.pace.map_or_else(|| self.name(), |pace| format!("{} --pace {pace}", self.name()))
    }

    pub fn quicken(&mut self, factor: f64) -> Result<String> {
        self.pace = self.session.quicken(factor);
        Ok(self.pace.map_or("Nothing is paced".into(), |pace| format!("--pace {pace}")))
    }

    pub fn run_frame(&mut self) -> Result<()> {
        self.session.set_outputs(true, true);
        self.session.advance(None)?;
        self.rewind.note(&self.session.console);
        Ok(())
    }

    pub fn step_back(&mut self) {
        if self.rewind.step_back(&mut self.session.console) {
            self.session.console.draw_still();
        }
    }

    fn state_path(&self) -> PathBuf {
        format!("{}.{STATE_EXTENSION}", self.name()).into()
    }

    pub fn save_state(&mut self) -> Result<String> {
        let (path, state) = (self.state_path(), self.session.console.save_state());
        self.session.front_end.save_state(&path, &state)?;
        Ok(format!("Saved {}", self.state_path().display()))
    }

    pub fn load_state(&mut self) -> Result<String> {
        self.open(&self.state_path())
    }

    pub fn screenshot(&mut self) -> Result<String> {
        let mut paths = (1..).map(|number| PathBuf::from(format!("{}-{number}.png", self.name())));
        let path = paths.find(|path| !path.exists()).context("no name is free")?;
        disks::create_new(&path, &workbench::png(self.session.console.picture())?)?;
        Ok(format!("Saved {}", path.display()))
    }

    /// Reads FILE again and starts it, on a console that has just been switched on.
    pub fn restart(&mut self) -> Result<String> {
        self.replace(self.args.clone())?;
        Ok("Started again".into())
    }

    /// A state is loaded. A folder, or a disk while a cartridge is in, goes into DSK1. Anything else is run.
    pub fn open(&mut self, path: &Path) -> Result<String> {
        if path.extension().is_some_and(|extension| extension == STATE_EXTENSION) {
            load_state(self.session, path)?;
            return Ok(format!("Loaded {}", path.display()));
        }
        match workbench::drive(&Host, path) {
            Ok(drive) if path.is_dir() || self.args.machine.cart.is_some() => {
                self.session.console.insert_disk(0, drive);
                self.session.places.splice(..self.session.places.len().min(1), [path.display().to_string()]);
                self.args.machine.disks.splice(..self.args.machine.disks.len().min(1), [path.into()]);
                Ok("It is in DSK1".into())
            }
            _ => {
                self.replace(Args { file: Some(path.into()), ..self.args.clone() })?;
                Ok(format!("Running {}", self.name()))
            }
        }
    }

    fn replace(&mut self, args: Args) -> Result<()> {
        self.session.console.flush_disks();
        let args = Args { resume: None, ..args };
        let mut session = args.start()?;
        session.lift_limit();
        std::mem::swap(&mut session.front_end, &mut self.session.front_end);
        (*self.session, self.args, self.rewind) = (session, args, Rewind::within(REWIND_BYTES));
        self.pace = None;
        Ok(())
    }
}
