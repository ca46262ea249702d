//! `xb99 profile`: where a program's cycles go, and which of its variables are floats.

mod counter;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use counter::Counter;
use emu::{CYCLES_PER_SECOND, Pause};
use serde::{Deserialize, Serialize};
use xbcompiler::ranges::Cause;
use xbcompiler::syntax::ast::LineNumber;

use crate::compiler::CompilerArgs;
use crate::debug::Map;
use crate::destination::Kind;
use crate::host_file;
use crate::run::{Ending, Machine, Monitor, OutOfTime, Session, Step, seconds};

const LARGEST_FILE: u64 = 4 << 20;
const WIDEST_TEXT: usize = 60;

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

/// The file that `--profile` reads.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Profile {
    pub line_runs: BTreeMap<LineNumber, u64>,
}

impl Profile {
    pub fn read(path: &str) -> Result<Profile> {
        let bytes = disks::read_limited(Path::new(path), LARGEST_FILE)?;
        serde_json::from_slice(&bytes).context("it is not a profile from `xb99 profile -o`")
    }
}

pub fn run(args: &Args) -> Result<()> {
    let mut destinations = args.machine.destinations(Some(&args.file), &args.steps)?;
    args.output.iter().try_for_each(|output| destinations.claim(output, Kind::Profile))?;
    crate::interrupt::catch(None)?;
    let map = Arc::new(Map::compile(&args.file, &args.compiler)?);
    let monitor = args.window.then(Monitor::open).transpose()?;
    let counter = Arc::new(Mutex::new(Counter::new(map.clone())));
    let mut session = map.start(&args.machine)?;
    session.observer = Some(counter.clone());
    let outcome = play(args, &mut session, monitor);
    session.show_progress(false);
    session.finish()?;
    host_file::print(&session.output)?;
    outcome?;

    let counter = counter.lock().unwrap_or_else(PoisonError::into_inner);
    host_file::print(&(tables(&map, &counter, args.top) + &floats(&map, &counter, args.top)))?;
    let line_runs = counter.lines().into_iter().map(|(line, count)| (line, count.runs)).collect();
    let text = serde_json::to_string_pretty(&Profile { line_runs })? + "\n";
    args.output.iter().try_for_each(|output| destinations.write(output, Kind::Profile, text.as_bytes()))
}

fn play(args: &Args, session: &mut Session, monitor: Option<Monitor>) -> Result<()> {
    session.set_limit(args.limit);
    session.show_progress(monitor.is_none());
    session.steps(&args.steps)?;
    if let Some(mut monitor) = monitor {
        session.lift_limit();
        session.set_outputs(true, true);
        while let Some(keys) = monitor.keys(&mut session.console) {
            session.console.set_keyboard(keys);
            let pause = session.advance(None)?;
            monitor.play(session, pause == Pause::Frame)?;
        }
    } else if args.steps.is_empty() {
        let outcome = session.run_to_end();
        session.show_progress(false);
        match outcome {
            Ok(Ending::Error) => eprintln!("warning: the program ended in an error"),
            Err(error) if error.is::<OutOfTime>() => eprintln!("note: it was still running after {} s", args.limit),
            outcome => drop(outcome?),
        }
    }
    Ok(())
}

fn shortened(text: String) -> String {
    text.char_indices().nth(WIDEST_TEXT).map_or_else(|| text.clone(), |(cut, _)| format!("{}...", &text[..cut]))
}

fn tables(map: &Map, counter: &Counter, top: usize) -> String {
    let mut routines: Vec<_> = counter.routines().into_iter().collect();
    let mut lines: Vec<_> = counter.lines().into_iter().collect();
    routines.sort_by_key(|&(_, cycles)| Reverse(cycles));
    lines.sort_by_key(|(_, count)| Reverse(count.cycles));
    let total: u64 = routines.iter().map(|(_, cycles)| cycles).sum();
    let share = |cycles| format!("{:5.1}%", 100.0 * cycles as f64 / total.max(1) as f64);

    let mut text = format!("{total} cycles, {:.2} s\n\n", total as f64 / CYCLES_PER_SECOND as f64);
    text += "      cycles  share       runs  code    line\n";
    for (line, count) in lines.into_iter().take(top) {
        let code = if 2 * count.native_cycles > count.cycles { "native" } else { "thread" };
        let line = shortened(map.line_text(line));
        let _ = writeln!(text, "{:12} {} {:10}  {code}  {line}", count.cycles, share(count.cycles), count.runs);
    }
    text += "\n      cycles  share  routine\n";
    for (routine, cycles) in routines.into_iter().take(top) {
        let _ = writeln!(text, "{cycles:12} {}  {routine}", share(cycles));
    }
    text
}

/// Those whose lines took the most cycles come first.
fn floats(map: &Map, counter: &Counter, top: usize) -> String {
    let (program, ranges, lines) = (&map.compiled.program, &map.compiled.ranges, counter.lines());
    let causes = ranges.floats(program);
    let homes = map.compiled.debug.variables.iter().filter(|home| home.address.is_some());
    let mut floats: Vec<_> = homes.filter_map(|home| Some((home.var, causes.get(&ranges.class(home.var))?))).collect();
    floats.sort_by_key(|&(var, (_, line))| (Reverse(lines.get(line).map(|count| count.cycles)), var));
    floats.dedup();
    if floats.is_empty() {
        return "\nNo variable is a float.\n".into();
    }
    let mut text = String::from("\nNot proved to be 16-bit integers:\n");
    for (var, (cause, line)) in floats.iter().take(top) {
        let why = match cause {
            Cause::Constant(number) => format!("the constant {number}"),
            Cause::Division => "a division".into(),
            Cause::Routine(routine) => format!("the result of {routine}"),
            Cause::Copy(other) if other != var => format!("the value of {}", program.name_of(*other)),
            Cause::Growth | Cause::Copy(_) => "nothing bounds it".into(),
        };
        let _ = writeln!(text, "  {:10} {why:28} {}", program.name_of(*var), shortened(map.line_text(*line)));
    }
    if floats.len() > top {
        let _ = writeln!(text, "  and {} more", floats.len() - top);
    }
    text
}
