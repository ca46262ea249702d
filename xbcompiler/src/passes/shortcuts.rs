//! Picks quicker routines for two common forms: DISPLAY AT a constant place, and RND beside a constant.

use crate::builtins::{Op, ops};
use crate::ir::{Argument, Expr, ExprKind, Instr, InstrKind, Program};
use crate::ranges::Range;

const COLUMNS: i16 = 28;
/// The video address, for writing, of the first row's first column.
const FIRST_CELL: i16 = 0x4002;
/// Beyond these, 16 random bits would miss a chance by over 0.4% of it.
const CHANCES: std::ops::RangeInclusive<f64> = 0.002..=0.998;

pub fn run(program: &mut Program) {
    let is_stirred = program.code.iter().any(|instr| constants(&instr.kind, ops::RANDOMIZE).is_some());
    let mut code = std::mem::take(&mut program.code).into_iter().peekable();
    while let Some(Instr { mut kind, line }) = code.next() {
        if let Some(&[row @ 1..=24, column @ 1..=COLUMNS]) = constants(&kind, ops::DISPLAY_AT).as_deref() {
            let (origin, column) = (FIRST_CELL + 32 * (row - 1), column - 1);
            kind = match code.peek().and_then(|next| constants(&next.kind, ops::DISPLAY_SIZE)).as_deref() {
                Some(&[size @ 1..=255]) => {
                    code.next();
                    call(ops::DISPLAY_FIELD, [origin + column, size.min(COLUMNS - column)])
                }
                _ => call(ops::DISPLAY_FROM, [origin, column]),
            };
        }
        if is_stirred {
            for expr in kind.expressions_mut() {
                expr.rewrite(&mut draw_against);
            }
        }
        program.code.push(Instr { kind, line });
    }
}

fn constants(kind: &InstrKind, wanted: &Op) -> Option<Vec<i16>> {
    let is_wanted = matches!(kind, InstrKind::Call(op, _) if *op == wanted);
    is_wanted.then(|| kind.expressions().into_iter().map(Expr::as_int).collect())?
}

fn call(op: &'static Op, values: [i16; 2]) -> InstrKind {
    InstrKind::Call(op, values.map(|value| Argument::Value(Expr::int(value))).into())
}

/// After a bare RANDOMIZE, `RND<.3` needs only one word of the quick generator.
fn draw_against(node: &mut Expr) {
    let ExprKind::Compare(relation, left, right) = &node.kind else { return };
    let (relation, limit) = match (left.as_call(ops::RND), right.as_call(ops::RND)) {
        (Some(_), None) => (*relation, right),
        (None, Some(_)) => (relation.swapped(), left),
        _ => return,
    };
    if let ExprKind::Number(chance) = limit.kind
        && CHANCES.contains(&chance.to_f64())
    {
        let share = Expr::int(((chance.to_f64() * 65536.0).round() as u16).cast_signed());
        let side = Expr::call(ops::RANDOM_AGAINST, [(**limit).clone(), share]);
        node.kind = Expr::compare(relation, Expr { range: Range::whole(-1.0, 1.0), ..side }, Expr::int(0)).kind;
    }
}
