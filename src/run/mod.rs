//! `xb99 run`: a console in a window, or headless under a list of steps.

mod cartridge;
mod idle;
mod machine;
mod program;
mod progress;
mod record;
mod rewind;
mod screen;
mod session;
mod steps;
mod watch;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use machine::Machine;
pub use program::{Ending, Input, Program, Start};
pub use record::{png, rgb};
pub use rewind::Rewind;
pub use screen::screen_text;
pub use session::{OutOfTime, START_MARK, STOP_MARK, Session, cycles_in};
pub use steps::{Step, keystrokes, seconds};
pub use window::Monitor;

use crate::destination::Kind;
use crate::interrupt;
use watch::Watch;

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
    let mut destinations = args.machine.destinations(args.file.as_deref(), &args.steps)?;
    for (path, kind) in [(&args.wav, Kind::Wav), (&args.gif, Kind::Gif), (&args.state, Kind::StateJson)] {
        path.iter().try_for_each(|path| destinations.claim(path, kind))?;
    }
    interrupt::catch(None)?;
    let watch = args.file.as_deref().filter(|_| args.watch).map(Watch::new).transpose()?;
    let Some(watch) = watch.as_ref().filter(|_| args.headless) else { return run_once(args, watch) };
    loop {
        let outcome = run_once(args, None);
        interrupt::check()?;
        if let Err(error) = outcome {
            eprintln!("error: {error:#}");
        }
        while !watch.is_saved(Duration::from_millis(100)) {
            interrupt::check()?;
        }
    }
}

fn run_once(args: &Args, watch: Option<Watch>) -> Result<()> {
    let display = (!args.headless).then(window::Display::find).transpose()?;
    let (mut session, failure) = match start(args) {
        // The window opens all the same, to wait for a better version.
        Err(error) if watch.is_some() => (Session::new(args.machine.build()?), Some(error)),
        session => (session?, None),
    };
    session.recorder = record::Recorder::new(args.wav.as_deref(), args.gif.as_deref(), &session.console)?;
    let outcome = match display {
        Some(display) => {
            let steps = if failure.is_some() { &[][..] } else { &args.steps };
            session.steps(steps).and_then(|()| display.play(args, &mut session, watch, failure))
        }
        None => headless(args, &mut session),
    };
    let finished = session.finish();
    outcome.and(finished)
}

/// A console with FILE about to run.
pub fn start(args: &Args) -> Result<Session> {
    let mut machine = args.machine.clone();
    let input = args
        .file
        .as_deref()
        .map(|path| Input::read(path, &mut machine)?.compiled(&args.compiler, &mut machine))
        .transpose()?;
    let mut session = Session::new(machine.build()?);
    match input {
        Some(Start::Program(program)) => session.start(&program)?,
        Some(Start::Menu(entry)) => session.steps(&[Step::Boot(entry.into())])?,
        None => {}
    }
    if let Some(path) = &args.resume {
        session.load_state(path)?;
    }
    session.set_limit(args.limit);
    Ok(session)
}

fn headless(args: &Args, session: &mut Session) -> Result<()> {
    session.show_progress(true);
    let outcome =
        if args.steps.is_empty() { session.run_to_end().map(Some) } else { session.steps(&args.steps).map(|()| None) };
    session.show_progress(false);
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
