//! Finds the loops that scroll. There the runtime keeps the screen in CPU memory, scrolls by moving a pointer, and
//! shows it every few frames: rows that fly by are too quick to read in any case.

use foldhash::HashSet;

use crate::builtins::{Effects, Op, Traits, effects, ops};
use crate::ir::{BlockId, Edits, Exit, Graph, InstrKind, Loop, Program};

/// In blocks.
const LONGEST_LOOP: usize = 250;
/// Routines for the screen, each beside its twin for the copy.
const TWINS: [(&Op, &Op); 2] = [(ops::PUT_CHARACTER, ops::RING_PUT), (ops::GET_CHARACTER, ops::RING_GET)];

pub fn run(program: &mut Program) {
    let graph = Graph::of(program);
    let opened: HashSet<BlockId> =
        program.code.iter().filter_map(|instr| instr.kind.opens()).map(|label| graph.block_of(label)).collect();
    // Outer loops come first; one that a batch calls is part of that batch.
    let fit: Vec<(&Loop, Vec<BlockId>)> =
        graph.loops.iter().filter_map(|it| Some((it, callees_if_fit(program, &graph, it, &opened)?))).collect();
    let called: HashSet<BlockId> = fit.iter().flat_map(|(_, callees)| callees).copied().collect();
    let (mut batched, mut edits) = (HashSet::default(), Edits::default());
    let (mut leads, mut exits) = (HashSet::default(), Vec::new());
    let call = |op| InstrKind::Call(op, Vec::new());
    for (it, _) in fit {
        if batched.contains(&it.header) || called.contains(&it.header) {
            continue;
        }
        batched.extend(&it.blocks);
        for &id in &it.blocks {
            let block = &graph.blocks[id];
            for &from in block.predecessors.iter().filter(|&&from| !it.contains(from)) {
                match lead_in(program, &graph, graph.blocks[from].last()) {
                    Some(first) => {
                        leads.insert(first);
                        edits.before(first, call(ops::BEGIN_BATCH));
                    }
                    None => edits.on_edge(from, id, call(ops::BEGIN_BATCH)),
                }
            }
            exits.extend(block.successors.iter().filter(|&&to| !it.contains(to)).map(|&to| (id, to)));
            for at in block.code.clone().filter(|&at| !is_undisturbing(&program.code[at].kind)) {
                edits.before(at, call(ops::END_BATCH));
                edits.after(at, call(ops::BEGIN_BATCH));
            }
        }
    }
    for (from, to) in exits {
        let block = &graph.blocks[to];
        let is_private = block.predecessors == [from] && block.callers.is_empty() && !opened.contains(&to);
        let kind = |at: usize| &program.code[at].kind;
        let goes_on = |&at: &usize| {
            is_private && !batched.contains(&to) && is_plain_print(kind(at)) && kind(at).calls().is_empty()
        };
        // The PRINTs that follow a loop, such as a total, are part of its batch, and may lead into the next.
        let following: Vec<usize> = block.code.clone().take_while(goes_on).collect();
        match following.iter().rfind(|&&at| kind(at).effects().contains(Effects::ENDS_ROW)) {
            _ if following.iter().any(|at| leads.contains(at)) => {}
            Some(&last) => edits.after(last, call(ops::END_BATCH)),
            None => edits.on_edge(from, to, call(ops::END_BATCH)),
        }
    }
    for at in batched.union(&called).flat_map(|&block| graph.blocks[block].code.clone()) {
        if let InstrKind::Call(op, _) = &mut program.code[at].kind {
            *op = TWINS.iter().find(|(plain, _)| plain == op).map_or(op, |&(_, twin)| twin);
        }
    }
    edits.apply(program, &graph);
}

/// All that a loop calls, if it scrolls and can be a batch.
fn callees_if_fit(program: &Program, graph: &Graph, it: &Loop, opened: &HashSet<BlockId>) -> Option<Vec<BlockId>> {
    let has_other_way_in =
        |&block: &BlockId| block == 0 || !graph.blocks[block].callers.is_empty() || opened.contains(&block);
    let entries: Vec<BlockId> = it
        .blocks
        .iter()
        .filter(|_| it.blocks.len() <= LONGEST_LOOP)
        .flat_map(|&block| &graph.blocks[block].callees)
        .copied()
        .collect();
    let callees = reach(graph, &entries)
        .filter(|_| it.blocks.len() <= LONGEST_LOOP && !it.blocks.iter().any(has_other_way_in))?;
    let kinds_of = |blocks| graph.positions(blocks).map(|at| &program.code[at].kind);
    let kinds = || kinds_of(&it.blocks).chain(kinds_of(&callees));
    let has = |is_wanted: fn(&Op) -> bool| kinds().any(|kind| matches!(kind, InstrKind::Call(op, _) if is_wanted(op)));
    let prints = has(|op| op.is(Traits::PRINTS_ITEM)) && !has(|op| op == ops::DISPLAY_AT);
    // The batch can be set aside around the loop's own statements, but a subroutine has other callers too.
    let can_pause = |kind: &InstrKind| kind.falls_through() && kind.jumps().is_empty() && kind.calls().is_empty();
    let is_fit = (prints || has(|op| op.may(Effects::ENDS_ROW)))
        && kinds_of(&it.blocks).all(|kind| is_undisturbing(kind) || can_pause(kind))
        && kinds_of(&callees).all(is_undisturbing)
        && !callees.iter().any(|&block| it.contains(block))
        && !kinds().any(|kind| kind.effects().intersects(effects!(PACES | READS_JOYSTICK | WATCHES_SPRITES)));
    is_fit.then_some(callees)
}

/// The blocks of these subroutines and of all that they call, unless that is too many.
fn reach(graph: &Graph, entries: &[BlockId]) -> Option<Vec<BlockId>> {
    let bodies: Vec<&[BlockId]> = entries
        .iter()
        .collect::<HashSet<_>>()
        .into_iter()
        .map(|&entry| graph.subroutine(entry))
        .collect::<Option<_>>()?;
    graph.with_callees(&bodies.concat(), 2 * LONGEST_LOOP)
}

/// The first of the PRINTs, such as a heading, that run straight into a loop by way of the instruction `last`.
fn lead_in(program: &Program, graph: &Graph, last: usize) -> Option<usize> {
    let mut first = None;
    for at in (0..=last).rev() {
        let kind = &program.code[at].kind;
        let entries: Vec<BlockId> = kind.calls().iter().map(|&label| graph.block_of(label)).collect();
        let Some(callees) = reach(graph, &entries) else { break };
        let kinds = || graph.positions(&callees).map(|at| &program.code[at].kind).chain([kind]);
        if kind.is_mark() || !kind.falls_through() || !kind.jumps().is_empty() || !kinds().all(only_prints) {
            break;
        }
        if kinds().any(|kind| kind.effects().contains(Effects::ENDS_ROW)) {
            first = Some(at);
        }
    }
    first
}

fn only_prints(kind: &InstrKind) -> bool {
    effects!(PRINTS | ENDS_ROW | FAILS | STATE | RANDOM).contains(kind.effects()) && is_undisturbing(kind)
}

fn is_plain_print(kind: &InstrKind) -> bool {
    kind.falls_through() && kind.jumps().is_empty() && !matches!(kind, InstrKind::Statement { .. }) && only_prints(kind)
}

/// Errors and the end show the copy themselves.
fn is_undisturbing(kind: &InstrKind) -> bool {
    let needs_screen = effects!(READS_CELLS | WRITES_CELLS | CLEARS | SCROLLS | ASKS | WAITS | PEEKS | OUTSIDE | STACK);
    match kind {
        InstrKind::Restart(_) | InstrKind::Leave(Exit::ReturnNext) => false,
        InstrKind::Call(op, _) if op.may(Effects::IN_BATCH) => !kind.effects().intersects(needs_screen - op.effects),
        kind => !kind.effects().intersects(needs_screen),
    }
}
