//! `xb99 profile`: where a program's cycles go, and which of its variables are floats.

use std::path::PathBuf;

use anyhow::Result;
use emu::Pause;
use workbench::debug::Monitor;
use workbench::profile::Profiler;
use workbench::{Ending, OutOfTime, Session, Step, seconds};

use crate::compiler::CompilerArgs;
use crate::destination::Kind;
use crate::run::{Machine, Terminal, open_monitor, start};
use crate::{host_file, interrupt};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 profile game.bas
  xb99 profile game.bas --do wait:READY --do type:Y --do sleep:30 -o game.json
  xb99 build game.bas --profile game.json -o game.dsk")]
pub struct Args {
    /// A BASIC program in any form
    pub file: PathBuf,
    /// A step, as for `run`. Without any: run until the program ends or waits
    #[arg(long = "do", value_name = "STEP")]
    pub steps: Vec<Step>,
    /// After the steps, play the program in a window until that is closed
    #[arg(long)]
    pub window: bool,
    /// Stop after this many emulated seconds, unless in a window
    #[arg(long, value_name = "SECONDS", default_value_t = 600.0, value_parser = seconds)]
    pub limit: f64,
    /// Write how often each line ran, for --profile
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// How many rows to show in each table
    #[arg(long, value_name = "N", default_value_t = 15)]
    pub top: usize,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let mut destinations = args.machine.destinations(Some(&args.file), &args.steps)?;
    args.output.iter().try_for_each(|output| destinations.claim(output, Kind::Profile))?;
    interrupt::catch(None)?;
    let launch = args.machine.launch(Some(&args.file), &args.compiler.settings(), args.window)?;
    let monitor = args.window.then(|| open_monitor(&args.machine.bindings)).transpose()?;
    let mut session = start(&launch)?;
    session.front_end = Box::new(Terminal::new(None, monitor.is_none()));
    let profiler = Profiler::attach(&launch, &mut session)?;
    let outcome = play(args, &mut session, monitor);
    session.finish()?;
    host_file::print(&session.output)?;
    if let Some(remark) = outcome? {
        eprintln!("{remark}");
    }
    host_file::print(&profiler.report(args.top))?;
    let text = serde_json::to_string_pretty(&profiler.profile())? + "\n";
    args.output.iter().try_for_each(|output| destinations.write(output, Kind::Profile, text.as_bytes()))
}

/// Gives a remark on how the run ended, if it needs one.
fn play(args: &Args, session: &mut Session, monitor: Option<Box<dyn Monitor>>) -> Result<Option<String>> {
    session.set_limit(args.limit);
    session.steps(&args.steps)?;
    if let Some(mut monitor) = monitor {
        session.lift_limit();
        session.set_outputs(true, true);
        while let Some(keys) = monitor.keys(session) {
            session.console.set_keyboard(keys);
            let pause = session.advance(None)?;
            monitor.play(session, pause == Pause::Frame)?;
        }
    } else if args.steps.is_empty() {
        match session.run_to_end() {
            Ok(Ending::Error) => return Ok(Some("warning: the program ended in an error".into())),
            Err(error) if error.is::<OutOfTime>() => {
                return Ok(Some(format!("note: it was still running after {} s", args.limit)));
            }
            outcome => drop(outcome?),
        }
    }
    Ok(None)
}
