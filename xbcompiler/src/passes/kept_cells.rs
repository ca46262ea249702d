//! Lets XB256's scrolls keep their window in CPU memory, so that the next need not read it from the video chip.
//!
//! In a loop that scrolls, HCHAR and VCHAR change that copy too. Anything else that may write to the screen forgets it.

use crate::builtins::{Effect, Op, SCREEN_RUN};
use crate::ir::{Expr, ExprKind, Flow, Instr, InstrKind, Program};

pub const FORGET_CELLS: &Op = &Op::new("FORGET_CELLS", &[], Effect::Device);

static MIRRORED: [(&str, Op); 3] = [
    ("PUT_CHARACTER", Op::new("PUT_KEPT_CHARACTER", SCREEN_RUN.split_at(3).0, Effect::Device)),
    ("HCHAR", Op::new("KEPT_HCHAR", SCREEN_RUN, Effect::Device)),
    ("VCHAR", Op::new("KEPT_VCHAR", SCREEN_RUN, Effect::Device)),
];

/// Parts of the names of routines that leave the image alone, or that look after the copy themselves.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "SCROLL_", "SET_WINDOW", "DISPLAY_TEXT", "DISPLAY_STEPPED", "PIXELS_", "PATTERN", "CHARACTERS", "CHARPAT", "COLOUR",
    "SPRITE", "LOCATE", "MOTION", "POSITION", "COINCIDE", "DISTANCE", "MAGNIFY", "FREEZE", "THAW", "GET_CHARACTER",
    "READ_VIDEO", "KEY", "JOYST", "SOUND", "PLAY_LIST", "DELAY", "SYNC", "SPEND", "PEEK_",
];

pub fn run(program: &mut Program) {
    let in_loop = scrolling_loops(program);
    if !in_loop.contains(&true) {
        return;
    }
    let (mut code, mut is_forgotten) = (Vec::new(), false);
    for (mut instr, in_loop) in std::mem::take(&mut program.code).into_iter().zip(in_loop) {
        let mut writes = instr
            .kind
            .expressions()
            .iter()
            .any(|expr| expr.any(&mut |node: &Expr| matches!(node.kind, ExprKind::Call(op, _) if may_write(op))));
        if let InstrKind::Call(op, _) = &mut instr.kind {
            match MIRRORED.iter().find(|(plain, _)| in_loop && *plain == op.routine) {
                Some((_, mirrored)) => *op = mirrored,
                None => writes |= may_write(op),
            }
        }
        if writes && !std::mem::replace(&mut is_forgotten, true) {
            code.push(Instr { kind: InstrKind::Call(FORGET_CELLS, Vec::new()), line: instr.line });
        }
        let may_keep = matches!(&instr.kind, InstrKind::Call(op, _) if op.routine == "CRAWL") || scrolls(&instr);
        is_forgotten &= !(may_keep || instr.kind.is_mark() || !instr.kind.calls().is_empty());
        code.push(instr);
    }
    program.code = code;
    program.flags.insert(FORGET_CELLS.routine);
}

fn scrolls(instr: &Instr) -> bool {
    matches!(instr.kind, InstrKind::Call(op, _) if op.routine.starts_with("SCROLL_"))
}

fn may_write(op: &Op) -> bool {
    op.effect >= Effect::Prints && !HARMLESS.iter().any(|part| op.routine.contains(part))
}

/// Whether each instruction is in the innermost loop around a scroll.
fn scrolling_loops(program: &Program) -> Vec<bool> {
    let (code, mut in_loop) = (&program.code, vec![false; program.code.len()]);
    if !code.iter().any(scrolls) {
        return in_loop;
    }
    let loops: Vec<_> = Flow::of(program).loops(code).map(|body| *body.start()..*body.end()).collect();
    for at in (0..code.len()).filter(|&at| scrolls(&code[at])) {
        if let Some(body) = loops.iter().filter(|body| body.contains(&at)).min_by_key(|body| body.len()) {
            in_loop[body.clone()].fill(true);
        }
    }
    in_loop
}
