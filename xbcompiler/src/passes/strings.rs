//! Spares assignments of strings their copying: variables share their text, and a concatenation is built in place.

use std::collections::BTreeSet;

use crate::builtins::ops;
use crate::ir::{Expr, ExprKind, Graph, Instr, InstrKind, Place, Program, Shape, Var};
use crate::ranges::Ranges;

/// The runtime's flag.
pub const SHARED_STRINGS: &str = "SHARED_STRINGS";

pub fn run(program: &mut Program, ranges: &Ranges) {
    let graph = Graph::of(program);
    let is_repeated = graph.repeated_blocks();
    share(program, |at| is_repeated[graph.block_at(at)]);
    // A handler could see the string half built.
    if program.traps_errors {
        return;
    }
    for (at, Instr { kind, line }) in std::mem::take(&mut program.code).into_iter().enumerate() {
        let mut kinds = Vec::new();
        match kind {
            InstrKind::Assign(place, value) if is_repeated[graph.block_at(at)] && can_build(ranges, &place, &value) => {
                build(&place, value, &mut kinds)
            }
            mut kind @ InstrKind::Branch { .. } if is_repeated[graph.block_at(at)] => {
                kinds.extend(search_first(program, kind.expressions_mut()[0]));
                kinds.push(kind);
            }
            kind => kinds.push(kind),
        }
        program.code.extend(kinds.into_iter().map(|kind| Instr { kind, line }));
    }
}

/// A variable that is built afresh again and again would need a new block each time that its text had been shared.
fn share(program: &mut Program, is_repeated: impl Fn(usize) -> bool) {
    let assignments = || {
        program.code.iter().enumerate().filter_map(|(at, instr)| match &instr.kind {
            InstrKind::Assign(place, value) if program.is_string(value) => Some((at, place.var, value)),
            _ => None,
        })
    };
    let is_rebuilt = |&(at, var, value): &(usize, Var, &Expr)| {
        is_repeated(at)
            && matches!(value.kind, ExprKind::Call(..))
            && value.range.high > 1.0
            && program.variable(var).shape == Shape::Scalar
    };
    let rebuilt: BTreeSet<Var> = assignments().filter(is_rebuilt).map(|(_, var, _)| var).collect();
    let pairs = assignments().filter_map(|(_, var, value)| match &value.kind {
        ExprKind::Load(source) => Some([var, source.var]),
        _ => None,
    });
    let shared: BTreeSet<Var> = pairs.filter(|pair| !pair.iter().any(|var| rebuilt.contains(var))).flatten().collect();
    if !shared.is_empty() {
        program.flags.insert(SHARED_STRINGS);
    }
    program.shared_strings = shared;
}

/// The strings that have cells of their own and may be assigned to.
pub fn assigned(program: &Program, ranges: &Ranges) -> Vec<Var> {
    let written = program.code.iter().flat_map(|instr| instr.kind.written());
    let classes: BTreeSet<Var> = written.map(|var| ranges.class(var)).collect();
    let has_cells = |&var: &Var| {
        let variable = program.variable(var);
        variable.is_string && matches!(variable.shape, Shape::Scalar | Shape::Array { .. })
    };
    (0..program.variables.len())
        .map(Var)
        .filter(has_cells)
        .filter(|&var| classes.contains(&ranges.class(var)))
        .collect()
}

/// Takes a POS out of a condition that is otherwise harmless, so that native code can do the rest.
fn search_first(program: &mut Program, condition: &mut Expr) -> Option<InstrKind> {
    let (mut rest, mut search, place) = (condition.clone(), None, Var(program.variables.len()));
    rest.rewrite(&mut |node| {
        if search.is_none() && node.as_call(ops::POSITION_OF).is_some() {
            search = Some(std::mem::replace(node, Expr { range: node.range, ..Expr::load(place) }));
        }
    });
    let (search, place) = (search?, program.new_temporary(false));
    program.is_harmless(&rest).then(|| {
        *condition = rest;
        InstrKind::Assign(place.into(), search)
    })
}

/// Whether it is a concatenation, of which no part needs the old value.
fn can_build(ranges: &Ranges, place: &Place, value: &Expr) -> bool {
    let mut is_tied =
        |node: &Expr| matches!(&node.kind, ExprKind::Load(read) if ranges.class(read.var) == ranges.class(place.var));
    value.as_call(ops::CONCATENATE).is_some() && place.subscripts.is_empty() && !value.any(&mut is_tied)
}

/// Empties the variable, which so keeps its block, and appends each part.
fn build(place: &Place, value: Expr, out: &mut Vec<InstrKind>) {
    let (range, so_far, part) = match value.as_call(ops::CONCATENATE) {
        Some([first, second]) => {
            build(place, first.clone(), out);
            (value.range, first.range, second.clone())
        }
        _ => {
            out.push(InstrKind::Assign(place.clone(), Expr::text("")));
            (value.range, Expr::text("").range, value)
        }
    };
    let so_far = Expr { range: so_far, ..Expr::load(place.clone()) };
    out.push(InstrKind::Assign(place.clone(), Expr { range, ..Expr::call(ops::CONCATENATE, [so_far, part]) }));
}
