//! The passes in their order, from the syntax tree to the image.

use std::collections::BTreeMap;

use crate::chain::Chain;
use crate::diagnostic::Report;
use crate::forms::Source;
use crate::image::{self, Compiled};
use crate::linked::LinkedCode;
use crate::passes::{
    batches, copies, delays, hurry, kept_cells, loops, pace, quick, settle, shortcuts, simplify, subs, tidy,
};
use crate::syntax::ast::{Dialect, LineNumber};
use crate::{lower, ranges};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The dialect that the user names, for [`crate::forms::read_as`]. Otherwise the program's contents tell.
    pub dialect: Option<Dialect>,
    /// The integer dialect of Harry Wilhelm's compiler.
    pub integer: bool,
    pub pace: Option<Pace>,
    pub optimisation: Optimisation,
    /// The Missing Link's mode, where the program doesn't choose it.
    pub tml: Option<Colours>,
    /// The user's own machine code.
    pub linked: LinkedCode,
    /// The programs that RUNL1 goes to.
    pub chain: Chain,
    /// How often each line was seen to run. If there are any, they choose the native loops in place of estimates.
    pub line_runs: BTreeMap<LineNumber, u64>,
    /// Gives every line that runs code of its own, so that a debugger can stop there.
    pub is_for_debugging: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    Sixteen,
    Two,
}

/// A speed to hold the whole program to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// This many times the interpreter's.
    Times(f64),
    Juwel,
    /// Nothing is slowed, not even a delay loop.
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimisation {
    /// Threaded code with nothing inferred, which tests compare the others with.
    None,
    /// Threaded code alone.
    Size,
    /// Native code too, as far as memory allows.
    #[default]
    Speed,
}

/// Reports all that [`compile`] does but a shortage of memory, in a fraction of its time.
pub fn check(source: &Source, options: &Options, report: &mut Report) {
    if !report.has_errors() {
        lower::lower(&source.program, options, report);
    }
}

/// `None` if the report has an error.
pub fn compile(source: &Source, options: &Options, report: &mut Report) -> Option<Compiled> {
    if report.has_errors() {
        return None;
    }
    let mut program = lower::lower(&source.program, options, report);
    if report.has_errors() {
        return None;
    }
    (program.line_runs, program.is_for_debugging) = (options.line_runs.clone(), options.is_for_debugging);
    program.shares_phrases = options.optimisation == Optimisation::Size && !options.is_for_debugging;
    match options.pace {
        Some(Pace::Off) => {}
        Some(speed) => pace::hold(&mut program, speed),
        None => delays::keep(&mut program),
    }
    subs::resolve(&mut program);
    loops::resolve(&mut program);
    settle::run(&mut program);
    tidy::run(&mut program);
    let ranges = ranges::analyse(&mut program, options.optimisation != Optimisation::None);
    simplify::run(&mut program);
    tidy::run(&mut program);
    if options.pace.is_none() {
        hurry::report(&program, &source.program, report);
    }
    let wants_native = options.optimisation == Optimisation::Speed && matches!(options.pace, None | Some(Pace::Off));
    // A debugger shows the screen as it is at each line.
    if wants_native && !options.is_for_debugging {
        let mut batched = program.clone();
        batches::run(&mut batched);
        kept_cells::run(&mut batched);
        copies::run(&mut batched);
        shortcuts::run(&mut batched);
        tidy::run(&mut batched);
        // Their copies of the screen take memory, which the program may need itself.
        if let Ok(compiled) = quick::where_there_is_room(batched, |it| image::build(it, ranges.clone(), source, true)) {
            return Some(compiled);
        }
    }
    image::build(program, ranges, source, wants_native).map_err(|shortage| shortage.tell(report)).ok()
}
