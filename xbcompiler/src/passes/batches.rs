//! Finds the loops that touch the screen only by PRINT. There the runtime prints to a copy of the screen, scrolls by
//! moving a pointer, and shows the copy every few frames: rows that fly by are too quick to read in any case.

use std::collections::{BTreeMap, HashMap};

use crate::builtins::{Effect, ops};
use crate::ir::{ExprKind, Flow, Instr, InstrKind, Label, Program};

const LONGEST_LOOP: usize = 400;

pub fn run(program: &mut Program) {
    let (code, flow) = (&program.code, Flow::of(program));
    let mut ends = BTreeMap::new();
    let mut sources: HashMap<usize, Vec<usize>> = HashMap::new();
    for (at, instr) in code.iter().enumerate() {
        for &label in instr.kind.jumps().iter().chain(instr.kind.calls()).chain(&instr.kind.opens()) {
            let start = flow.position(label);
            sources.entry(start).or_default().push(at);
            ends.extend(
                (start <= at && at - start < LONGEST_LOOP && instr.kind.jumps().contains(&label))
                    .then_some((start, at)),
            );
        }
    }
    let mut batches: Vec<(usize, usize)> = Vec::new();
    for (&first, &last) in &ends {
        let is_inside = |at: &usize| (first..=last).contains(at);
        let is_closed = (first..=last).all(|at| sources.get(&at).is_none_or(|from| from.iter().all(is_inside)));
        let callees = code[first..=last]
            .iter()
            .flat_map(|instr| instr.kind.calls())
            .map(|&entry| flow.subroutine(code, entry, true));
        let Some(callees) = callees.collect::<Option<Vec<_>>>().filter(|_| is_closed) else { continue };
        let kinds = || (first..=last).chain(callees.iter().flatten().copied()).map(|at| &code[at].kind);
        let ends_rows = kinds()
            .any(|kind| matches!(kind, InstrKind::Call(op, _) if [ops::PRINT_NEWLINE, ops::PRINT_LINE].contains(op)));
        let returns = code[first..=last].iter().any(|instr| matches!(instr.kind, InstrKind::Return));
        if ends_rows && !returns && kinds().all(only_prints) && batches.last().is_none_or(|&(_, end)| end < first) {
            batches.push((first, last));
        }
    }
    // From the back, so that the positions of the rest hold.
    for (first, last) in batches.into_iter().rev() {
        enclose(program, &flow, first, last);
    }
}

/// Errors and the end show the copy themselves.
fn only_prints(kind: &InstrKind) -> bool {
    let mut is_device =
        |node: &crate::ir::Expr| matches!(node.kind, ExprKind::Call(op, _) if op.effect == Effect::Device);
    let is_allowed = match kind {
        InstrKind::Call(op, _) => op.effect < Effect::Device,
        kind => !matches!(kind, InstrKind::Restart(_) | InstrKind::Leave("RETURN_NEXT")),
    };
    is_allowed && !kind.expressions().iter().any(|expr| expr.any(&mut is_device))
}

/// Begins a batch before the loop, and ends it on each way out.
fn enclose(program: &mut Program, flow: &Flow, first: usize, last: usize) {
    let mut ways_out: BTreeMap<Label, Label> = BTreeMap::new();
    for at in first..=last {
        let outside: Vec<Label> = program.code[at]
            .kind
            .jumps()
            .iter()
            .copied()
            .filter(|&to| !(first..=last).contains(&flow.position(to)))
            .collect();
        for target in outside {
            let detour = program.new_label();
            let detour = *ways_out.entry(target).or_insert(detour);
            program.code[at]
                .kind
                .labels_mut()
                .into_iter()
                .filter(|label| **label == target)
                .for_each(|label| *label = detour);
        }
    }
    let (after, end) = (program.new_label(), || InstrKind::Call(ops::END_BATCH, Vec::new()));
    let detours =
        ways_out.into_iter().flat_map(|(target, detour)| [InstrKind::Label(detour), end(), InstrKind::Jump(target)]);
    let tail = [end(), InstrKind::Jump(after)].into_iter().chain(detours).chain([InstrKind::Label(after)]);
    let line = program.code[last].line;
    program.code.splice(last + 1..last + 1, tail.map(|kind| Instr { kind, line }));
    program
        .code
        .insert(first, Instr { kind: InstrKind::Call(ops::BEGIN_BATCH, Vec::new()), line: program.code[first].line });
}
