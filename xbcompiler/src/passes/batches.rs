//! Finds the loops that scroll. There the runtime keeps the screen in CPU memory, scrolls by moving a pointer, and
//! shows it every few frames: rows that fly by are too quick to read in any case.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::builtins::{Effects, Op, effects, ops};
use crate::ir::{Exit, Flow, Instr, InstrKind, Label, Program};

const LONGEST_LOOP: usize = 400;
/// Routines for the screen, each beside its twin for the copy.
const TWINS: [(&Op, &Op); 2] = [(ops::PUT_CHARACTER, ops::RING_PUT), (ops::GET_CHARACTER, ops::RING_GET)];

pub fn run(program: &mut Program) {
    let (code, flow) = (&program.code, Flow::of(program));
    let ends: BTreeMap<usize, usize> =
        flow.loops(code).map(|body| body.into_inner()).filter(|(first, last)| last - first < LONGEST_LOOP).collect();
    let mut sources: HashMap<usize, Vec<usize>> = HashMap::new();
    for (at, instr) in code.iter().enumerate() {
        for &label in instr.kind.jumps().iter().chain(instr.kind.calls()).chain(&instr.kind.opens()) {
            sources.entry(flow.position(label)).or_default().push(at);
        }
    }
    let mut in_batches = Vec::new();
    let mut batches: Vec<(usize, usize)> = Vec::new();
    for (&first, &last) in &ends {
        let is_inside = |at: &usize| (first..=last).contains(at);
        let is_closed = (first..=last).all(|at| sources.get(&at).is_none_or(|from| from.iter().all(is_inside)));
        let callees = code[first..=last]
            .iter()
            .flat_map(|instr| instr.kind.calls())
            .map(|&entry| flow.subroutine(code, entry, true));
        let Some(callees) = callees.collect::<Option<Vec<_>>>().filter(|_| is_closed) else { continue };
        let (callees, own): (Vec<usize>, _) = (callees.concat(), &code[first..=last]);
        let kinds = || (first..=last).chain(callees.iter().copied()).map(|at| &code[at].kind);
        let count = |wanted: &[&Op]| {
            kinds().filter(|kind| matches!(kind, InstrKind::Call(op, _) if wanted.contains(op))).count()
        };
        let prints =
            count(&[ops::PRINT_STRING, ops::PRINT_INT, ops::PRINT_NUMBER]) > 0 && count(&[ops::DISPLAY_AT]) == 0;
        let scrolls = prints || count(&[ops::PRINT_NEWLINE, ops::PRINT_LINE]) > 0;
        // The batch can be set aside around the loop's own statements, but a subroutine has other callers too.
        let can_pause = |kind: &InstrKind| kind.falls_through() && kind.jumps().is_empty() && kind.calls().is_empty();
        let is_fit = own.iter().all(|instr| {
            !matches!(instr.kind, InstrKind::Return) && (is_undisturbing(&instr.kind) || can_pause(&instr.kind))
        }) && callees.iter().all(|&at| is_undisturbing(&code[at].kind));
        let is_paced = kinds().any(|kind| kind.effects().contains(Effects::PACES));
        if scrolls && is_fit && !is_paced && batches.last().is_none_or(|&(_, end)| end < first) {
            let first = lead_in(code, &flow, batches.last().map_or(0, |&(_, end)| end + 1)..first);
            batches.push((first, last));
            in_batches.extend((first..=last).chain(callees));
        }
    }
    for at in in_batches {
        if let InstrKind::Call(op, _) = &mut program.code[at].kind {
            *op = TWINS.iter().find(|(plain, _)| plain == op).map_or(op, |&(_, twin)| twin);
        }
    }
    // From the back, so that the positions of the rest hold.
    for (first, last) in batches.into_iter().rev() {
        enclose(program, &flow, first, last);
    }
}

/// Where a batch begins: at its loop, or at the first of the PRINTs, such as a heading, that run straight into it.
fn lead_in(code: &[Instr], flow: &Flow, before: Range<usize>) -> usize {
    let only_prints = |kind: &InstrKind| {
        effects!(PRINTS | ENDS_ROW | FAILS | STATE | RANDOM).contains(kind.effects()) && is_undisturbing(kind)
    };
    let mut first = before.end;
    for at in before.rev() {
        let kind = &code[at].kind;
        let callees: Option<Vec<_>> = kind.calls().iter().map(|&entry| flow.subroutine(code, entry, true)).collect();
        let Some(callees) = callees.map(|lists| lists.concat()) else { break };
        let kinds = || callees.iter().map(|&at| &code[at].kind).chain([kind]);
        if kind.is_mark() || !kind.falls_through() || !kind.jumps().is_empty() || !kinds().all(only_prints) {
            break;
        }
        if kinds().any(|kind| kind.effects().contains(Effects::ENDS_ROW)) {
            first = at;
        }
    }
    first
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
    let begin = |line| Instr { kind: InstrKind::Call(ops::BEGIN_BATCH, Vec::new()), line };
    let paused = |instr: Instr| match is_undisturbing(&instr.kind) {
        true => vec![instr],
        false => vec![Instr { kind: end(), line: instr.line }, instr.clone(), begin(instr.line)],
    };
    let body: Vec<Instr> = program.code[first..=last].iter().cloned().flat_map(paused).collect();
    program.code.splice(first..=last, [begin(body[0].line)].into_iter().chain(body));
}
