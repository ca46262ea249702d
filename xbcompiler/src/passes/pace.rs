//! Makes code take a share of the time that the interpreter would, by `--pace` or in a delay loop.

use super::interpreter_time::InterpreterTime;
use crate::Pace;
use crate::builtins::ops;
use crate::ir::{Argument, Expr, Instr, InstrKind, Program};

/// The cycles of the unit in which the runtime's SPEND counts: a 1024th of a frame.
const UNIT: f64 = 50_064.5 / 1024.0;
/// How many times faster than the interpreter Wilhelm's compiler is: on the benchmarks, and in an empty loop.
const JUWEL_SPEED: f64 = 14.0;
pub const JUWEL_DELAY_SPEED: f64 = 30.0;

pub fn hold(program: &mut Program, pace: Pace) {
    let speed = match pace {
        Pace::Times(times) => times,
        Pace::Juwel => JUWEL_SPEED,
        Pace::Off => return,
    };
    let delay_speed = if pace == Pace::Juwel { JUWEL_DELAY_SPEED } else { speed };
    let speeds: Vec<_> = super::delays::find(program)
        .into_iter()
        .map(|is_delay| Some(if is_delay { delay_speed } else { speed }))
        .collect();
    spend(program, &speeds, false);
}

/// Adds the time of each instruction that has a speed, in one SPEND before each jump or label.
pub(super) fn spend(program: &mut Program, speeds: &[Option<f64>], restarts_clock: bool) {
    let time = InterpreterTime::of(program);
    let costs: Vec<f64> = speeds
        .iter()
        .enumerate()
        .map(|(at, speed)| speed.map_or(0.0, |speed| f64::from(time.cycles(at)) / speed / UNIT))
        .collect();
    let mut is_target = vec![false; program.label_count];
    program.code.iter_mut().flat_map(|instr| instr.kind.labels_mut()).for_each(|label| is_target[label.0] = true);
    let mut owed = 0.0;
    for (at, Instr { kind, line }) in std::mem::take(&mut program.code).into_iter().enumerate() {
        let mut call = |op, arguments| program.code.push(Instr { kind: InstrKind::Call(op, arguments), line });
        if restarts_clock && speeds[at].is_some() && (at == 0 || speeds[at - 1].is_none()) {
            call(ops::BEGIN_DELAY, Vec::new());
        }
        let (is_label, is_straight) = match &kind {
            InstrKind::Label(label) => (true, !is_target[label.0]),
            kind => (false, matches!(kind, InstrKind::Assign(..) | InstrKind::Call(..) | InstrKind::Restore(_))),
        };
        owed += if is_label { 0.0 } else { costs[at] };
        while (!is_straight || speeds[at].is_none()) && owed >= 0.5 {
            let part = owed.round().min(30_000.0);
            call(ops::SPEND, vec![Argument::Value(Expr::int(part as i16))]);
            owed -= part;
        }
        owed = if is_straight { owed } else { 0.0 } + if is_label { costs[at] } else { 0.0 };
        program.code.push(Instr { kind, line });
    }
}
