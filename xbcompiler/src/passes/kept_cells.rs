//! Lets XB256's scrolls keep their window in CPU memory, so that the next need not read it from the video chip.
//!
//! In a loop that scrolls, HCHAR and VCHAR change that copy too. Anything else that may write to the screen forgets it.

use std::collections::BTreeSet;

use crate::builtins::{Effects, Op, ops};
use crate::ir::{Graph, Instr, InstrKind, Program};

/// Routines for the screen, each beside its twin that changes the copy too.
const TWINS: [(&Op, &Op); 3] =
    [(ops::PUT_CHARACTER, ops::PUT_KEPT_CHARACTER), (ops::HCHAR, ops::KEPT_HCHAR), (ops::VCHAR, ops::KEPT_VCHAR)];

pub fn run(program: &mut Program) {
    let in_loop = scrolling_loops(program);
    if !in_loop.contains(&true) {
        return;
    }
    let (mut code, mut is_forgotten) = (Vec::new(), false);
    for (mut instr, in_loop) in std::mem::take(&mut program.code).into_iter().zip(in_loop) {
        if let (InstrKind::Call(op, _), true) = (&mut instr.kind, in_loop) {
            *op = TWINS.iter().find(|(plain, _)| plain == op).map_or(op, |&(_, twin)| twin);
        }
        let effects = instr.kind.effects();
        let writes = effects.intersects(Effects::CHANGES_CELLS) && !effects.contains(Effects::KEEPS_COPY);
        if writes && !std::mem::replace(&mut is_forgotten, true) {
            code.push(Instr { kind: InstrKind::Call(ops::FORGET_CELLS, Vec::new()), line: instr.line });
        }
        let may_keep = effects.contains(Effects::SCROLLS);
        is_forgotten &= !(may_keep || instr.kind.is_mark() || !instr.kind.calls().is_empty());
        code.push(instr);
    }
    program.code = code;
    program.flags.insert(ops::FORGET_CELLS.routine);
}

fn scrolls(instr: &Instr) -> bool {
    instr.kind.effects().contains(Effects::SCROLLS | Effects::KEEPS_COPY)
}

/// Whether each instruction is in the innermost loop around a scroll.
fn scrolling_loops(program: &Program) -> Vec<bool> {
    let (code, mut in_loop) = (&program.code, vec![false; program.code.len()]);
    if !code.iter().any(scrolls) {
        return in_loop;
    }
    let graph = Graph::of(program);
    let around =
        (0..code.len()).filter(|&at| scrolls(&code[at])).filter_map(|at| graph.blocks[graph.block_at(at)].innermost);
    for id in around.collect::<BTreeSet<_>>() {
        graph.positions(&graph.loops[id].blocks).for_each(|at| in_loop[at] = true);
    }
    in_loop
}
