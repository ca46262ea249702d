//! Counts the time that a program's own machine would take, and waits for it where a person can tell.
//! `docs/pace.md` has the rules, and `runtime1/time.a99` the accounts.

mod idle;
mod kept;
mod ledger;
mod perception;
mod polls;
mod reach;
mod workload;

use std::collections::BTreeSet;

use kept::Purpose;
use ledger::Ledger;
use polls::{Poll, Polls};
use reach::{Charge, Reach};
pub use workload::{Terms, Workload};

use crate::builtins::{Effects, Machine, effects};
use crate::ir::{Graph, Instr, Program};
pub use crate::pace::{BadPace, Pace, Pacing};
use crate::syntax::ast::{Dialect, LineNumber};

const CYCLES_PER_SECOND: f64 = 3e6;
/// In seconds of the program's own machine. What takes longer between two polls is no turn, but setting up.
const LONGEST_TURN: f64 = 2.5;
/// The longest that a key which is held goes unread.
const LONGEST_HOLD: f64 = 1.0;
/// The runtime's sums end here.
const MOST_UNITS: f64 = 60_000.0;
/// Leaves the window's keys room to raise it.
const HIGHEST_RATE: f64 = 16_384.0;

/// How much of the program is paced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    All,
    /// All, less exactly, in fewer bytes.
    Lean,
    /// For a program that no interpreter could run.
    Delays,
}

/// The machine that a program was tuned to. XB256's SYNC and DELAY are there for the sake of a compiler.
pub fn own_machine(program: &Program) -> Machine {
    let keeps_time = |instr: &Instr| instr.kind.effects() & effects!(WAITS | SOUNDS) == Effects::WAITS;
    if program.integer_dialect || program.code.iter().any(keeps_time) {
        Machine::Juwel7
    } else if program.dialect == Dialect::TiBasic {
        Machine::TiBasic
    } else {
        Machine::ExtendedBasic
    }
}

/// Paces a program that has just been lowered. `None` if nothing in it needs that.
pub fn run(program: &mut Program, pace: Pace, extent: Extent) -> Option<Pacing> {
    let (machine, times) = match pace {
        Pace::Off => return None,
        Pace::Times(times) => (own_machine(program), times),
        Pace::Of(machine, times) => (machine, times),
    };
    let graph = Graph::of(program);
    let purposes = kept::purposes(program, &graph);
    let polls = if extent == Extent::Delays { Polls::default() } else { polls::classify(program, &graph, &purposes) };
    let is_kept = |id: usize| match purposes[id] {
        Purpose::Delay => true,
        Purpose::Animation => extent != Extent::Delays && !polls.synchronised.contains(&graph.loops[id].header),
        _ => false,
    };
    let is_outermost =
        |id: usize| graph.loops_around(graph.loops[id].header).filter(|&it| is_kept(it)).last() == Some(id);
    let kept: Vec<usize> = (0..graph.loops.len()).filter(|&id| is_outermost(id)).collect();
    if kept.is_empty() && polls.kinds.is_empty() {
        return None;
    }

    let workload = Workload::of(program, &graph);
    let cycles = (0..program.code.len()).map(|at| workload.cycles(at, machine)).collect();
    let mut reach =
        Reach { program, graph: &graph, polls: &polls, cycles, charges: vec![Charge::None; graph.blocks.len()] };
    reach.keep(kept.iter().map(|&id| &graph.loops[id]));
    reach.follow_turns(LONGEST_TURN * CYCLES_PER_SECOND);
    reach.follow_waits(LONGEST_HOLD * CYCLES_PER_SECOND, &purposes);
    let finest: f64 = if machine == Machine::Juwel7 { 64.0 } else { 256.0 };
    let unit = finest.max(65536.0 * times / HIGHEST_RATE);
    let entries =
        Ledger { reach: &reach, workload: &workload, machine, unit, is_lean: extent == Extent::Lean }.entries();

    let loop_lines = |purpose: Purpose| -> BTreeSet<LineNumber> {
        let loops = kept.iter().filter(|&&id| purposes[id] == purpose);
        loops
            .map(|&id| graph.blocks[graph.loops[id].header].code.start)
            .map(|at| program.code[loop_start(program, at)].line)
            .collect()
    };
    let poll_lines = |kind: Poll, effects: Effects| -> BTreeSet<LineNumber> {
        let polls = polls.kinds.iter().filter(|(_, it)| **it == kind).map(|(&at, _)| &program.code[at]);
        polls.filter(|poll| poll.kind.effects().intersects(effects)).map(|poll| poll.line).collect()
    };
    let turns = poll_lines(Poll::Turn, effects!(READS_KEYS | READS_JOYSTICK));
    let pacing = Pacing {
        pace,
        machine,
        unit,
        watches: &poll_lines(Poll::Turn, Effects::WATCHES_SPRITES) - &turns,
        turns,
        animations: loop_lines(Purpose::Animation),
        delays: loop_lines(Purpose::Delay),
        waits: poll_lines(Poll::Wait, perception::POLLS),
    };
    if entries.iter().all(Vec::is_empty) {
        return None;
    }
    let mut line = program.code[0].line;
    for (instr, added) in std::mem::take(&mut program.code).into_iter().zip(entries) {
        // What comes before a label belongs to the line before.
        line = if matches!(instr.kind, crate::ir::InstrKind::Label(_)) { line } else { instr.line };
        program.code.extend(added.into_iter().map(|kind| Instr { kind, line }));
        line = instr.line;
        program.code.push(instr);
    }
    let in_units = |seconds: f64| (seconds * CYCLES_PER_SECOND / unit).min(MOST_UNITS) as u16;
    let constants = [
        ("FIRST_RATE", pacing.rate()),
        ("ONE_FRAME", in_units(1.0 / 60.0)),
        ("LONGEST_TURN", in_units(LONGEST_TURN)),
        ("LONGEST_HOLD", in_units(LONGEST_HOLD)),
    ];
    program.constants.extend(constants);
    Some(pacing)
}

/// A FOR loop is named by its FOR.
fn loop_start(program: &Program, header: usize) -> usize {
    header
        .checked_sub(1)
        .filter(|&at| matches!(program.code[at].kind, crate::ir::InstrKind::For { .. }))
        .unwrap_or(header)
}
