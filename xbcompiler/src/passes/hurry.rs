//! Tells of a game loop that nothing slows down, since its speed was the interpreter's.

use crate::diagnostic::Report;
use crate::ir::{Flow, InstrKind, Program};
use crate::syntax::ast;

const READS_KEYS: [&str; 2] = ["KEY", "JOYST"];
const MOVES: [&str; 4] = ["PUT_CHARACTER", "HCHAR", "VCHAR", "LOCATE"];
const WAITS: [&str; 3] = ["SPEND", "SYNC", "DELAY"];
const LONGEST_LOOP: usize = 400;

pub fn report(program: &Program, source: &ast::Program, report: &mut Report) {
    let (code, flow) = (&program.code, Flow::of(program));
    let loops = flow.loops(code).filter(|body| body.end() - body.start() < LONGEST_LOOP);
    let mut hurried = loops.filter_map(|body| {
        let calls = |names: &[&str], at: &usize| matches!(code[*at].kind, InstrKind::Call(op, _) if names.iter().any(|name| op.routine.ends_with(name)));
        let key = body.clone().find(|at| calls(&READS_KEYS, at))?;
        let called = code[body.clone()].iter().flat_map(|instr| instr.kind.calls());
        let all: Vec<usize> = body.chain(called.filter_map(|&entry| flow.subroutine(code, entry, true)).flatten()).collect();
        let is_paced = |at: &usize| calls(&WAITS, at) || waits_for_sound(&code[*at].kind);
        (all.iter().any(|at| calls(&MOVES, at)) && !all.iter().any(is_paced)).then_some(code[key].line)
    });
    let number = hurried.find(|number| !program.chained_lines.contains(number));
    if let Some(line) = number.and_then(|number| source.lines.iter().find(|line| line.number == number)) {
        (report.note(line.span, "this loop reads the keys and never waits, so it will run many times faster"))
            .help("if that is too fast to play, --pace 2 holds the program to twice the interpreter's speed");
    }
}

/// A sound with a duration above 0 waits for the one before.
fn waits_for_sound(kind: &InstrKind) -> bool {
    matches!(kind, InstrKind::Call(op, _) if op.routine.ends_with("_SOUND"))
        && kind.expressions().first().is_some_and(|duration| duration.range.high > 0.0)
}
