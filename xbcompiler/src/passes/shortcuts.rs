//! Picks quicker routines for two common forms: DISPLAY AT a constant place, and RND beside a constant.

use super::copies::arguments;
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
    let code = std::mem::take(&mut program.code);
    let mut at = 0;
    while let Some(instr) = code.get(at) {
        let (mut kind, count) = display(program, &code[at..]).unwrap_or_else(|| (instr.kind.clone(), 1));
        if is_stirred {
            for expr in kind.expressions_mut() {
                expr.rewrite(&mut draw_against);
            }
        }
        program.code.push(Instr { kind, line: instr.line });
        at += count;
    }
}

/// One operation for as much as it can be of a DISPLAY AT a constant place, and how many instructions it stands for.
fn display(program: &Program, code: &[Instr]) -> Option<(InstrKind, usize)> {
    let &[row @ 1..=24, column @ 1..=COLUMNS] = &constants(&code[0].kind, ops::DISPLAY_AT)?[..] else { return None };
    let (origin, column) = (FIRST_CELL + 32 * (row - 1), column - 1);
    let size = code.get(1).and_then(|next| constants(&next.kind, ops::DISPLAY_SIZE));
    let size = size.map(|size| size[0]).filter(|size| (1..=255).contains(size));
    let (width, aims) = (size.unwrap_or(COLUMNS).min(COLUMNS - column), 1 + usize::from(size.is_some()));

    // An item is worked out before any of the statement is written, so it must not be able to fail.
    let mut count = aims;
    let mut take = |wanted: &Op| {
        let items = arguments(&code.get(count)?.kind, wanted)?;
        let item = items.first().filter(|item| program.is_harmless(item))?;
        count += 1;
        Some((*item).clone())
    };
    let string = take(ops::PRINT_STRING).unwrap_or(Expr::text(""));
    let (op, number) = match take(ops::PRINT_INT) {
        Some(number) => (ops::DISPLAY_INT, Some(number)),
        None => take(ops::PRINT_NUMBER).map_or((ops::DISPLAY_STRING, None), |it| (ops::DISPLAY_NUMBER, Some(it))),
    };
    if code.get(count).is_some_and(|last| arguments(&last.kind, ops::END_DISPLAY).is_some()) {
        let rest = [Expr::int(size.is_some().into()), string, Expr::int(origin + column), Expr::int(width)];
        return Some((call(op, number.into_iter().chain(rest)), count + 1));
    }
    let aim = match size {
        Some(_) => call(ops::DISPLAY_FIELD, [origin + column, width].map(Expr::int)),
        None => call(ops::DISPLAY_FROM, [origin, column].map(Expr::int)),
    };
    Some((aim, aims))
}

fn constants(kind: &InstrKind, wanted: &Op) -> Option<Vec<i16>> {
    arguments(kind, wanted)?.into_iter().map(Expr::as_int).collect()
}

fn call(op: &'static Op, values: impl IntoIterator<Item = Expr>) -> InstrKind {
    InstrKind::Call(op, values.into_iter().map(Argument::Value).collect())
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
