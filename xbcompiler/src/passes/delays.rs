//! Finds the loops whose only effect is to pass time, so that they can last as long as they did in XB.

use std::collections::{HashMap, HashSet};

use super::pace;
use crate::builtins::ops;
use crate::ir::{Binary, Expr, ExprKind, Flow, InstrKind, Passed, Program, Shape, Var};

const LONGEST_DELAY: usize = 60;
const LONGEST_WATCH: usize = 12;
/// A value that is not overwritten within this many instructions counts as used, if anything reads its variable.
const LONGEST_SEARCH: usize = 600;

pub fn keep(program: &mut Program) {
    let speed = if program.integer_dialect { pace::JUWEL_DELAY_SPEED } else { 1.0 };
    let speeds: Vec<_> = find(program).into_iter().map(|is_delay| is_delay.then_some(speed)).collect();
    if speeds.iter().any(Option::is_some) {
        pace::spend(program, &speeds, true);
    }
}

/// For each instruction, whether it is part of a delay loop.
pub(super) fn find(program: &Program) -> Vec<bool> {
    let (code, flow) = (&program.code, Flow::of(program));
    let mut readers: HashMap<Var, Vec<usize>> = HashMap::new();
    for (at, instr) in code.iter().enumerate() {
        reads(&instr.kind)
            .into_iter()
            .filter(|var| !instr.kind.written().contains(var))
            .for_each(|var| readers.entry(var).or_default().push(at));
    }
    let mut is_delay = vec![false; code.len()];
    for last in 0..code.len() {
        if let InstrKind::Jump(target) = code[last].kind
            && (last.saturating_sub(LONGEST_WATCH)..last).contains(&flow.position(target))
            && counts_while_a_sprite_moves(&code[flow.position(target)..last])
        {
            is_delay[flow.position(target)..=last].fill(true);
        }
        let first = match &code[last].kind {
            InstrKind::Next(counter) => (last.saturating_sub(LONGEST_DELAY)..last)
                .rfind(|&at| matches!(code[at].kind, InstrKind::For { counter: its, .. } if its == *counter)),
            InstrKind::Jump(target) => {
                Some(flow.position(*target)).filter(|&first| first < last && is_count(&code[first..last]))
            }
            _ => None,
        };
        let Some(first) = first else { continue };
        let is_unused = |var: Var| {
            let is_inside = |at: &usize| (first..=last).contains(at);
            let is_parameter = program.variable(var).sub.is_some_and(|sub| program.subs[sub].parameters.contains(&var));
            let is_read_elsewhere = readers.get(&var).is_some_and(|readers| !readers.iter().all(is_inside));
            program.variable(var).shape == Shape::Scalar
                && !is_parameter
                && (!is_read_elsewhere || is_dead(program, &flow, last + 1, var))
        };
        let is_idle = |at: usize| match &code[at].kind {
            InstrKind::For { .. } => at == first || is_delay[at],
            InstrKind::Next(_) => at == last || is_delay[at],
            InstrKind::Assign(place, value) => {
                is_quiet(value)
                    && (is_unused(place.var)
                        || value.as_var() == Some(place.var)
                        || is_counter(&code[last].kind, value))
            }
            InstrKind::Branch { .. } | InstrKind::Jump(_) => matches!(code[last].kind, InstrKind::Jump(_)),
            InstrKind::Gosub(entry) => flow.subroutine(code, *entry, true).is_some_and(|body| {
                body.iter().all(|&at| code[at].kind.is_mark() || matches!(code[at].kind, InstrKind::Return))
            }),
            kind => kind.is_mark(),
        };
        if (first..=last).all(is_idle) {
            is_delay[first..=last].fill(true);
        }
    }
    is_delay
}

/// Such a loop lasts as long whatever its speed, but its count comes out right only at the interpreter's.
fn counts_while_a_sprite_moves(body: &[crate::ir::Instr]) -> bool {
    let kinds = || body.iter().map(|instr| &instr.kind);
    let calls = |routines: &'static [&str]| {
        kinds().filter(|kind| matches!(kind, InstrKind::Call(op, _) if routines.contains(&op.routine)))
    };
    let watched =
        calls(&["POSITION", "DISTANCE_TO", "SPRITES_DISTANCE", "COINCIDES_WITH", "SPRITES_COINCIDE", "ANY_COINCIDE"]);
    let decides = |var: Var| matches!(kinds().next_back(), Some(test @ InstrKind::Branch { .. }) if test.reads(var));
    watched.flat_map(InstrKind::written).any(decides)
        && calls(&["LOCATE", "SPRITE", "MOVING_SPRITE"]).next().is_none()
        && kinds().any(|kind| matches!(kind, InstrKind::Assign(place, value) if value.reads(place.var)))
}

/// The start of `10 T=T+1 :: IF T<500 THEN 10`, up to the jump.
fn is_count(body: &[crate::ir::Instr]) -> bool {
    let kinds: Vec<&InstrKind> = body.iter().take(12).map(|instr| &instr.kind).filter(|kind| !kind.is_mark()).collect();
    let ([InstrKind::Assign(place, step), InstrKind::Branch { condition, .. }], true) = (&kinds[..], body.len() < 12)
    else {
        return false;
    };
    let is_test = matches!(condition.kind, ExprKind::Compare(..)) && condition.children().all(Expr::is_leaf)
        || condition.is_leaf();
    is_test && condition.reads(place.var) && step.children().next().and_then(Expr::as_var) == Some(place.var)
}

fn is_counter(closing: &InstrKind, value: &Expr) -> bool {
    let step = value.as_binary(Binary::Add).or(value.as_binary(Binary::Subtract));
    matches!(closing, InstrKind::Jump(_)) && step.is_some_and(|(_, amount)| amount.is_constant())
}

/// RND is allowed as filler; reading DATA, memory or a file is not.
fn is_quiet(value: &Expr) -> bool {
    !value.any(&mut |node| matches!(node.kind, ExprKind::Call(op, _) if op.has_effects() && op != ops::RND && op != ops::RANDOM_BELOW))
}

fn reads(kind: &InstrKind) -> Vec<Var> {
    let mut read = Vec::new();
    kind.expressions().iter().for_each(|expr| expr.each(&mut |node| read.extend(node.as_var())));
    if let InstrKind::CallSub(_, arguments) = kind {
        read.extend(
            arguments
                .iter()
                .filter_map(|argument| if let Passed::Place(place) = argument { Some(place.var) } else { None }),
        );
    }
    read
}

/// Whether every way on from `start` sets the variable, or ends, before anything but filler reads it.
fn is_dead(program: &Program, flow: &Flow, start: usize, var: Var) -> bool {
    let (mut seen, mut waiting) = (HashSet::new(), vec![start]);
    while let Some(at) = waiting.pop() {
        let kind = &program.code[at].kind;
        let (is_read, is_set) = (reads(kind).contains(&var), kind.written().contains(&var));
        if is_read && !is_set || matches!(kind, InstrKind::Return) || seen.len() > LONGEST_SEARCH {
            return false;
        }
        if seen.insert(at) && (is_read || !is_set) {
            waiting.extend(
                flow.successors(&program.code, at).chain(kind.calls().iter().map(|&entry| flow.position(entry))),
            );
            // The loop that a NEXT goes back to may read it.
            if let InstrKind::Next(counter) = kind {
                waiting.extend(
                    (0..at)
                        .rev()
                        .take(LONGEST_SEARCH)
                        .find(|&earlier| program.code[earlier].kind.written().contains(counter)),
                );
            }
        }
    }
    true
}
