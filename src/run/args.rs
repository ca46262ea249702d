//! The arguments of `xb99 run`, and the console that they start.

use std::path::PathBuf;

use anyhow::Result;
use workbench::{Session, Step, seconds};

use super::machine::Machine;
use super::terminal::{load_state, start};
use crate::compiler::CompilerArgs;

#[derive(Clone, clap::Args)]
#[command(after_help = "Examples:
  xb99 run game.bas --watch
  xb99 run game.dsk --disk saves
  xb99 run quiz.bas --headless --do 'wait:NAME?' --do 'type:ADA\\n' --do sleep:1 --do screen")]
pub struct Args {
    /// A BASIC program in any form, a disk image, an Editor/Assembler option 5 file or a cartridge
    pub file: Option<PathBuf>,
    /// No window, full speed. Without --do: run until the program ends or waits, and print the screen
    #[arg(long)]
    pub headless: bool,
    /// Start FILE again whenever it is saved
    #[arg(long, requires = "file", conflicts_with = "resume")]
    pub watch: bool,
    /// A step: boot:N, wait:TEXT, type:TEXT, hold:KEYS, release, sleep:SECONDS, frames:N, done, screen, png:FILE or save:FILE
    #[arg(long = "do", value_name = "STEP")]
    pub steps: Vec<Step>,
    /// Give up on the steps after this many emulated seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 3600.0, value_parser = seconds)]
    pub limit: f64,
    /// Write the cycles between the marks, the sound chip's bytes and the video chip's state as JSON
    #[arg(long, value_name = "FILE", requires = "headless")]
    pub state: Option<PathBuf>,
    /// Go on from a saved state
    #[arg(long, value_name = "FILE")]
    pub resume: Option<PathBuf>,
    /// Record the sound
    #[arg(long, value_name = "FILE")]
    pub wav: Option<PathBuf>,
    /// Record the picture
    #[arg(long, value_name = "FILE")]
    pub gif: Option<PathBuf>,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

impl Args {
    /// A console with FILE about to run.
    pub fn start(&self) -> Result<Session> {
        let mut session =
            start(&self.machine.launch(self.file.as_deref(), &self.compiler.settings(), !self.headless)?)?;
        if let Some(path) = &self.resume {
            load_state(&mut session, path)?;
        }
        session.set_limit(self.limit);
        Ok(session)
    }
}
