//! `xb99 run`: a console in a window, or headless under a list of steps.

mod cartridge;
mod idle;
mod machine;
mod program;
mod record;
mod rewind;
mod screen;
mod session;
mod steps;
#[cfg(feature = "window")]
mod window;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

pub use machine::Machine;
pub use program::{Ending, Program};
pub use record::{png, rgb};
pub use rewind::Rewind;
pub use screen::screen_text;
pub use session::{OutOfTime, Session};
pub use steps::Step;

use program::Input;

#[derive(Clone, clap::Args)]
pub struct Args {
    /// A BASIC program in any form, a disk image, an Editor/Assembler option 5 file or a cartridge
    pub file: Option<PathBuf>,
    /// No window, full speed. Without --do: run until the program ends or waits, and print the screen
    #[arg(long)]
    pub headless: bool,
    /// A step: boot:N, wait:TEXT, type:TEXT, sleep:SECONDS, frames:N, done, screen, png:FILE or save:FILE
    #[arg(long = "do", value_name = "STEP")]
    pub steps: Vec<Step>,
    /// Give up on the steps after this many emulated seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 3600.0, value_parser = steps::seconds)]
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
    pub compiler: crate::compiler::CompilerArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let display = (!args.headless).then(window::Display::find).transpose()?;
    let mut session = start(args)?;
    session.recorder = record::Recorder::new(args.wav.as_deref(), args.gif.as_deref(), &session.console)?;
    let outcome = match display {
        Some(display) => session.steps(&args.steps).and_then(|()| display.play(args, &mut session)),
        None => headless(args, &mut session),
    };
    let finished = session.finish();
    outcome.and(finished)
}

/// A console with FILE about to run.
pub fn start(args: &Args) -> Result<Session> {
    let mut machine = args.machine.clone();
    let input = args.file.as_deref().map(|path| Input::read(path, args, &mut machine)).transpose()?;
    let mut session = Session::new(machine.build()?);
    match input {
        Some(Input::Program(program)) => session.start(&program)?,
        Some(Input::Menu(entry)) => session.steps(&[Step::Boot(entry.into())])?,
        None => {}
    }
    if let Some(path) = &args.resume {
        session.load_state(path)?;
    }
    session.set_limit(args.limit);
    Ok(session)
}

fn headless(args: &Args, session: &mut Session) -> Result<()> {
    let outcome =
        if args.steps.is_empty() { session.run_to_end().map(Some) } else { session.steps(&args.steps).map(|()| None) };
    let stuck = outcome.as_ref().err().and_then(|error| error.downcast_ref::<OutOfTime>());
    let mut output = std::mem::take(&mut session.output);
    if stuck.is_some() || args.steps.is_empty() {
        output += &session.screen();
    }
    if let (Some(cycles), Ok(None)) = (session.cycles(), &outcome) {
        output += &format!("cycles {cycles}\n");
    }
    std::io::stdout().write_all(output.as_bytes()).context("cannot print")?;
    if let Some(path) = &args.state {
        disks::replace(path, session.state(stuck.map_or("", |stuck| stuck.step)).to_string().as_bytes())?;
    }
    if outcome? == Some(Ending::Error) {
        bail!("the program ended in an error");
    }
    Ok(())
}

/// Stands in for the window where it is left out of the build.
#[cfg(not(feature = "window"))]
mod window {
    use super::{Args, Result, Session, bail};

    pub enum Display {}

    impl Display {
        pub fn find() -> Result<Display> {
            bail!("this xb99 was built without its window; --headless runs without one")
        }

        pub fn play(self, _: &Args, _: &mut Session) -> Result<()> {
            match self {}
        }
    }
}
