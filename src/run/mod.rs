//! `xb99 run`: a console in a window, or headless under a list of steps.

mod args;
mod machine;
mod progress;
mod record;
mod terminal;
mod watch;
#[cfg_attr(not(feature = "window"), path = "no_window.rs")]
mod window;

use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use args::Args;
pub use machine::Machine;
pub(crate) use terminal::{Terminal, start};
pub(crate) use window::open_monitor;
pub use workbench::{
    Ending, OutOfTime, Program, START_MARK, STOP_MARK, Session, Step, cycles_in, keystrokes, png, rgb, screen_text,
};

use crate::destination::Kind;
use crate::interrupt;
use watch::Watch;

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
    let (mut session, failure) = match args.start() {
        // The window opens all the same, to wait for a better version.
        Err(error) if watch.is_some() => (Session::new(args.machine.build()?), Some(error)),
        session => (session?, None),
    };
    let recorder = record::Recorder::new(args.wav.as_deref(), args.gif.as_deref(), &session.console)?;
    session.front_end = Box::new(Terminal::new(Some(recorder), args.headless));
    let Some(display) = display else { return headless(args, &mut session) };
    let steps = if failure.is_some() { &[][..] } else { &args.steps };
    let outcome = session.steps(steps).and_then(|()| window::play(display, args, &mut session, watch, failure));
    let finished = session.finish();
    outcome.and(finished)
}

fn headless(args: &Args, session: &mut Session) -> Result<()> {
    let outcome =
        if args.steps.is_empty() { session.run_to_end().map(Some) } else { session.steps(&args.steps).map(|()| None) };
    let finished = session.finish();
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
        let place = session.place_of_error().map(|place| format!(", at {place}")).unwrap_or_default();
        bail!("the program ended in an error{place}");
    }
    finished
}
