//! Writes out each turn of a short FOR in a game's main loop, such as one over its enemies.
//!
//! Every copy keeps its step and its test, so it means what the loop did. The ranges then find the counter's value in
//! each, which makes constants of subscripts and sprites' numbers, and drops the tests.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use crate::builtins::{Effects, effects};
use crate::ir::{
    BlockId, ExprKind, Frequencies, Graph, Inlined, Instr, InstrKind, Label, Loop, Program, Relation, Var,
};

const MOST_TURNS: i32 = 8;
/// How many instructions may be added.
const MOST_GROWTH: usize = 100;
/// How often the loop must be expected to start.
const LEAST_STARTS: f64 = 100.0;
/// Beside other routines, the loop's own cycles don't count.
const QUICK_EFFECTS: Effects = effects!(
    CHANGES_SPRITES | SETS_MOTION | WATCHES_SPRITES | READS_CELLS | WRITES_CELLS | IN_BATCH | PACES | SLOWS | PAUSES
);

/// `None` if it has no such loop.
pub fn run(program: &Program) -> Option<Program> {
    if program.traps_errors || !program.has_spare_line_numbers() {
        return None;
    }
    let graph = Graph::of(program);
    let frequencies = Frequencies::of(program, &graph);
    let starts = |it: &Loop| frequencies.of_block(it.header - 1);
    let mut loops: Vec<(&Loop, usize)> = (graph.loops.iter())
        .filter_map(|it| Some((it, turns(program, &graph, it)?)))
        .filter(|(it, _)| starts(it) >= LEAST_STARTS)
        .collect();
    loops.sort_by(|a, b| starts(b.0).total_cmp(&starts(a.0)));
    let mut growth = MOST_GROWTH;
    loops.retain(|(it, turns)| {
        let size = graph.positions(&it.blocks).filter(|&at| !program.code[at].kind.is_mark()).count();
        growth.checked_sub(size * (turns - 1)).inspect(|&left| growth = left).is_some()
    });
    // From the last, so that the positions of the others hold.
    loops.sort_by_key(|(it, _)| std::cmp::Reverse(it.header));
    let mut unrolled = (!loops.is_empty()).then(|| program.clone())?;
    for (it, turns) in loops {
        let (start, end) = (graph.blocks[it.header].code.start, graph.blocks[it.blocks[it.blocks.len() - 1]].last());
        let past = unrolled.new_label();
        let copies: Vec<Instr> = (1..turns).flat_map(|_| turn(&mut unrolled, start..=end, past)).collect();
        unrolled.code.insert(end + 1, Instr { kind: InstrKind::Label(past), line: program.code[end].line });
        unrolled.code.splice(start..start, copies);
    }
    super::tidy::run(&mut unrolled);
    Some(unrolled)
}

/// Of a loop that is worth it, lies in one piece, and is entered only from its FOR.
fn turns(program: &Program, graph: &Graph, it: &Loop) -> Option<usize> {
    let (&latch, before) = (it.blocks.last()?, it.header.checked_sub(1)?);
    let is_plain = |&id: &BlockId| {
        let block = &graph.blocks[id];
        let is_expected = |&from: &BlockId| match id == it.header {
            true => from == before || from == latch,
            false => (it.header..id).contains(&from),
        };
        block.callers.is_empty() && block.predecessors.iter().all(is_expected)
    };
    (it.blocks[0] == it.header && it.blocks.len() == latch + 1 - it.header).then_some(())?;
    it.blocks.iter().all(is_plain).then_some(())?;

    let [.., step, test] = &program.code[graph.blocks[latch].code.clone()] else { return None };
    let (InstrKind::Assign(counter, _), InstrKind::Branch { condition, when: true, .. }) = (&step.kind, &test.kind)
    else {
        return None;
    };
    let ExprKind::Compare(Relation::LessOrEqual | Relation::GreaterOrEqual, _, limit) = &condition.kind else {
        return None;
    };
    let step = step.kind.step()?;
    let start = first_value(program, graph.blocks[it.header].code.start, counter.var)?;
    let turns = (i32::from(limit.as_int()?) - i32::from(start)).checked_div(step.into())? + 1;

    let kinds = || graph.positions(&it.blocks).map(|at| &program.code[at].kind);
    let effects: Effects = kinds().map(InstrKind::effects).collect();
    let is_worth_it = QUICK_EFFECTS.contains(effects)
        && effects.intersects(Effects::CHANGES_SPRITES | Effects::SETS_MOTION | Effects::WATCHES_SPRITES)
        && kinds().all(|kind| kind.opens().is_none())
        && kinds().filter(|kind| kind.written().contains(&counter.var)).count() == 1;
    (is_worth_it && (2..=MOST_TURNS).contains(&turns)).then_some(turns as usize)
}

/// The constant that a FOR gives its counter, just before its test for no turns at all.
fn first_value(program: &Program, body: usize, counter: Var) -> Option<i16> {
    match &program.code[body.checked_sub(2)?..body] {
        [Instr { kind: InstrKind::Assign(place, value), .. }, Instr { kind: InstrKind::Branch { .. }, .. }] => {
            value.as_int().filter(|_| place.var == counter)
        }
        _ => None,
    }
}

/// A copy of the loop that runs on into whatever follows it, in place of going round.
fn turn(program: &mut Program, body: RangeInclusive<usize>, past: Label) -> Vec<Instr> {
    let mut code = program.code[body].to_vec();
    let own = code.iter().filter_map(|instr| if let InstrKind::Label(label) = instr.kind { Some(label) } else { None });
    let labels: HashMap<Label, Label> = own.map(|label| (label, program.new_label())).collect();
    let mut lines = HashMap::default();
    for Instr { kind, line } in &mut code {
        *line =
            *lines.entry(*line).or_insert_with(|| program.add_inlined(Inlined { line: *line, ..Inlined::default() }));
        let named = if let InstrKind::Label(label) = kind { vec![label] } else { kind.labels_mut() };
        named.into_iter().for_each(|label| *label = labels.get(label).copied().unwrap_or(*label));
    }
    if let Some(Instr { kind: InstrKind::Branch { when, target, .. }, .. }) = code.last_mut() {
        (*when, *target) = (false, past);
    }
    code
}
