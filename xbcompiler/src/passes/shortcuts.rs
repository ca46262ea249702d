//! Picks quicker routines for two common forms: DISPLAY AT a place that needs no checks, and RND beside a constant.

use super::copies::arguments;
use crate::builtins::{Op, ops};
use crate::ir::{Argument, Binary, Expr, ExprKind, Instr, InstrKind, Program};
use crate::ranges::Range;

const COLUMNS: i16 = 28;
/// The video address, for writing, of row 0's column 0.
const ORIGIN: i16 = 0x4002 - 33;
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

/// One operation for as much as it can be of a DISPLAY AT a place that is proved to be on the screen, and how many
/// instructions it stands for.
fn display(program: &Program, code: &[Instr]) -> Option<(InstrKind, usize)> {
    let &[row, column] = &arguments(&code[0].kind, ops::DISPLAY_AT)?[..] else { return None };
    let is_proved = |value: &Expr, last: i16| {
        value.range.is_small() && value.range.within(1.0, last.into()) && program.is_harmless(value)
    };
    (is_proved(row, 24) && is_proved(column, COLUMNS) && column.is_leaf()).then_some(())?;
    let size = code.get(1).and_then(|next| constants(&next.kind, ops::DISPLAY_SIZE));
    let size = size.map(|size| size[0]).filter(|size| (1..=255).contains(size));
    let rest = whole(Binary::Subtract, Expr::int(COLUMNS + 1), column.clone());
    let width = match size {
        Some(size) if f64::from(size) <= rest.range.low => Expr::int(size),
        Some(size) => whole(Binary::Min, rest, Expr::int(size)),
        None => rest,
    };
    let rows = whole(Binary::Multiply, row.clone(), Expr::int(32));
    let address = whole(Binary::Add, rows.clone(), whole(Binary::Add, column.clone(), Expr::int(ORIGIN)));
    let aims = 1 + usize::from(size.is_some());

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
    let ends_with = |op| code.get(count).is_some_and(|last| last.kind.is_call_of(op));
    if ends_with(ops::END_DISPLAY) || ends_with(ops::PRINT_TO_SCREEN) {
        let form = if ends_with(ops::PRINT_TO_SCREEN) { -1 } else { size.is_some().into() };
        return Some((call(op, number.into_iter().chain([Expr::int(form), string, address, width])), count + 1));
    }
    let aim = match size {
        Some(_) => call(ops::DISPLAY_FIELD, [address, width]),
        None => {
            let first = whole(Binary::Add, rows, Expr::int(ORIGIN + 1));
            call(ops::DISPLAY_FROM, [first, whole(Binary::Subtract, column.clone(), Expr::int(1))])
        }
    };
    (row.is_constant() && column.is_constant()).then_some((aim, aims))
}

/// Arithmetic on integers that stay within 16 bits.
fn whole(op: Binary, left: Expr, right: Expr) -> Expr {
    let range = left.range.binary(op, right.range);
    range.only_value().map_or_else(|| Expr { range, ..Expr::binary(op, left, right) }, Expr::int)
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
