//! Loops that go along a string or a row of the screen.
//!
//! In `FOR I=1 TO LEN(A$)`, the character at I needs no check, and while no string is assigned it is read through a
//! pointer. HCHAR's row is worked out before a loop that doesn't change it.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::copies;
use crate::builtins::ops;
use crate::ir::{Argument, Binary, BlockId, Edits, Expr, ExprKind, Graph, InstrKind, Loop, Program, Relation, Var};
use crate::ranges::{Range, Ranges};

/// In blocks, with what it calls.
const LARGEST_LOOP: usize = 60;
/// The video address, for writing, of row 0's column 0.
const ORIGIN: i16 = 0x4000 - 33;

/// A loop with one way in.
struct Entered<'a> {
    blocks: &'a Loop,
    /// The block that falls into it.
    before: BlockId,
    /// The classes of all that it assigns to.
    written: Vec<Var>,
}

/// `FOR counter=start TO LEN(string) STEP step`
struct Walk {
    counter: Var,
    string: Expr,
    step: Expr,
    /// The position of the step.
    next: usize,
}

pub fn run(program: &mut Program, ranges: &Ranges) {
    if program.traps_errors {
        return;
    }
    let (graph, mut edits) = (Graph::of(program), Edits::default());
    let opened: HashSet<BlockId> =
        program.code.iter().filter_map(|instr| instr.kind.opens()).map(|label| graph.block_of(label)).collect();
    for (id, it) in graph.loops.iter().enumerate() {
        let Some(entered) = entered(program, ranges, &graph, it, &opened) else { continue };
        let mut first = Vec::new();
        if let Some(walk) = walk(program, ranges, &graph, &entered) {
            read_unchecked(program, &graph, &entered, &walk, &mut first, &mut edits);
        }
        let own: Vec<BlockId> = it.blocks.iter().copied().filter(|&b| graph.blocks[b].innermost == Some(id)).collect();
        let is_steady = |var: Var| !entered.written.contains(&ranges.class(var)) && ranges.of(var).is_small();
        hoist_rows(program, graph.positions(&own), is_steady, &mut first);
        first.into_iter().for_each(|kind| edits.after(graph.blocks[entered.before].last(), kind));
    }
    edits.apply(program, &graph);
}

fn entered<'a>(
    program: &Program,
    ranges: &Ranges,
    graph: &Graph,
    it: &'a Loop,
    opened: &HashSet<BlockId>,
) -> Option<Entered<'a>> {
    let (all, before) = (graph.with_callees(&it.blocks, LARGEST_LOOP)?, it.header.checked_sub(1)?);
    let is_sealed = |&id: &BlockId| {
        let is_known = |&from: &BlockId| it.contains(from) || (from, id) == (before, it.header);
        graph.blocks[id].predecessors.iter().all(is_known)
            && graph.blocks[id].callers.is_empty()
            && !opened.contains(&id)
    };
    let last = &program.code[graph.blocks[before].last()].kind;
    let only_falls_in = last.falls_through() && last.jumps().iter().all(|&label| !it.contains(graph.block_of(label)));
    let written = graph.positions(&all).flat_map(|at| program.code[at].kind.written());
    (!it.contains(before) && only_falls_in && it.blocks.iter().all(is_sealed)).then(|| Entered {
        blocks: it,
        before,
        written: written.map(|var| ranges.class(var)).collect(),
    })
}

fn walk(program: &Program, ranges: &Ranges, graph: &Graph, entered: &Entered) -> Option<Walk> {
    let header = entered.blocks.header;
    let latch = match graph.blocks[header].predecessors[..] {
        [first, second] => first + second - entered.before,
        _ => return None,
    };
    let code = |block: BlockId| program.code[graph.blocks[block].code.clone()].iter().map(|instr| &instr.kind);
    let mut ending = code(latch).rev();
    let (InstrKind::Branch { condition, when, target }, InstrKind::Assign(counter, sum)) =
        (ending.next()?, ending.next()?)
    else {
        return None;
    };
    let (counter, (before, step)) = (counter.var, sum.as_binary(Binary::Add)?);
    let (tested, limit) = compared(condition, *when, Relation::LessOrEqual)?;
    let (limit, writes) =
        (limit.as_var()?, |var| entered.written.iter().filter(|&&it| it == ranges.class(var)).count());
    let is_counted = [before, tested].iter().all(|it| it.as_var() == Some(counter)) && writes(counter) == 1;
    (is_counted && graph.block_of(*target) == header && writes(limit) == 0 && step.as_int().is_some()).then_some(())?;

    let mut beginning = code(entered.before).rev().peekable();
    let guard = beginning.next_if(|kind| matches!(kind, InstrKind::Branch { .. }));
    let (InstrKind::Assign(bound, length), InstrKind::Assign(started, start)) = (beginning.next()?, beginning.next()?)
    else {
        return None;
    };
    let string = &length.as_call(ops::LENGTH)?[0];
    let is_guarded = match guard {
        Some(InstrKind::Branch { condition, when, .. }) => {
            compared(condition, *when, Relation::Greater).is_some_and(|(a, b)| {
                (a.as_var() == Some(counter) || a.is_constant() && a == start) && b.as_var() == Some(limit)
            })
        }
        _ => start.range.high <= length.range.low,
    };
    (is_guarded && (bound.var, started.var) == (limit, counter) && writes(string.as_var()?) == 0).then(|| Walk {
        counter,
        string: string.clone(),
        step: step.clone(),
        next: graph.blocks[latch].last() - 1,
    })
}

/// The two sides, if a branch is taken when they stand in this relation.
fn compared(condition: &Expr, when: bool, wanted: Relation) -> Option<(&Expr, &Expr)> {
    match &condition.kind {
        ExprKind::Compare(relation, left, right) if relation.when(when) == wanted => Some((left, right)),
        _ => None,
    }
}

fn read_unchecked(
    program: &mut Program,
    graph: &Graph,
    entered: &Entered,
    walk: &Walk,
    first: &mut Vec<InstrKind>,
    edits: &mut Edits,
) {
    let counter = word(Expr::load(walk.counter));
    let address = sum(sum(word(Expr::call(ops::TEXT_ADDRESS, [walk.string.clone()])), counter), Expr::int(-1));
    let may_move = entered.written.iter().any(|&var| program.variable(var).is_string);
    let pointer = (!may_move).then(|| program.new_temporary(false));
    let place = pointer.map_or(address.clone(), |pointer| word(Expr::load(pointer)));
    let code = Expr { range: Range::whole(0.0, 255.0), ..Expr::call(ops::CODE_IN_TEXT, [place.clone()]) };
    let mut is_read = false;
    let mut unchecked = |node: &mut Expr| {
        let ExprKind::Call(op, arguments) = &node.kind else { return };
        let [string, index, rest @ ..] = &arguments[..] else { return };
        if *string != walk.string
            || index.as_var() != Some(walk.counter)
            || !index.range.is_small()
            || index.range.low < 1.0
        {
            return;
        }
        *node = match rest {
            [] if [ops::CODE_AT, ops::CODE_OR_NONE].contains(op) => code.clone(),
            [count] if *op == ops::SEGMENT && count.as_int() == Some(1) => {
                Expr { range: Range::whole(1.0, 1.0), ..Expr::call(ops::CHARACTER, [code.clone()]) }
            }
            _ => return,
        };
        is_read = true;
    };
    for at in graph.positions(&entered.blocks.blocks) {
        program.code[at].kind.expressions_mut().into_iter().for_each(|expr| expr.rewrite(&mut unchecked));
    }
    if let Some(pointer) = pointer.filter(|_| is_read) {
        first.push(InstrKind::Assign(pointer.into(), address));
        edits.before(walk.next, InstrKind::Assign(pointer.into(), sum(place, walk.step.clone())));
    }
}

fn hoist_rows(
    program: &mut Program,
    positions: impl Iterator<Item = usize>,
    is_steady: impl Fn(Var) -> bool,
    first: &mut Vec<InstrKind>,
) {
    let mut origins: BTreeMap<(Var, i16), Var> = BTreeMap::new();
    for at in positions {
        let kind = &program.code[at].kind;
        let Some([row, column, code]) =
            copies::arguments(kind, ops::PUT_CHARACTER).and_then(|it| <[_; 3]>::try_from(it).ok())
        else {
            continue;
        };
        let is_proved = |value: &Expr, last: f64| value.range.is_small() && value.range.within(1.0, last);
        let Some(row) = row.as_var().filter(|&var| is_proved(row, 24.0) && is_steady(var)) else { continue };
        let (op, column, more) = match column.as_binary(Binary::Add).map(|(base, more)| (base, more.as_int())) {
            Some((base, Some(more @ -99..=99))) if is_proved(column, 32.0) => (ops::PUT_PAST, base, more),
            _ => (ops::PUT_IN_ROW, column, 0),
        };
        let (column, code) = (column.clone(), code.clone());
        let origin = *origins.entry((row, more)).or_insert_with(|| program.new_temporary(false));
        program.code[at].kind =
            InstrKind::Call(op, [word(Expr::load(origin)), column, code].map(Argument::Value).into());
    }
    for ((row, more), origin) in origins {
        let offset = word(Expr::binary(Binary::Multiply, word(Expr::load(row)), Expr::int(32)));
        first.push(InstrKind::Assign(origin.into(), sum(offset, Expr::int(ORIGIN + more))));
    }
}

fn word(value: Expr) -> Expr {
    Expr { range: Range::SMALL, ..value }
}

fn sum(left: Expr, right: Expr) -> Expr {
    word(Expr::binary(Binary::Add, left, right))
}
