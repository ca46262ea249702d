//! Makes one operation of a DISPLAY AT of a string, a number or both, and one of each such part between its TABs.
//! XB256's DISPLY gets the like.

use super::copies::arguments;
use crate::builtins::{Op, ops, xb256};
use crate::ir::{Expr, ExprKind, Instr, InstrKind, Program};

/// What the screen adds to a character's code.
const BIAS: u8 = 0x60;
const CELLS: f64 = 768.0;
pub const COLUMNS: i16 = 28;
/// The video address, for writing, of row 0's column 0.
pub const ORIGIN: i16 = 0x4002 - 33;

bitflags::bitflags! {
    /// As `display_row.a99` reads it.
    #[derive(Clone, Copy)]
    pub struct Form: i16 {
        const SIZE = 0xFF;
        /// It ends in a semicolon.
        const OPEN = 0x100;
        const BEFORE_TAB = 0x200;
        const AFTER_TAB = 0x400;
        /// It is given a row and a column, in place of an address and a width.
        const PLACED = i16::MIN;
    }
}

struct Part<'a> {
    string: Option<&'a Expr>,
    number: Option<(&'static Op, &'a Expr)>,
    column: Expr,
    form: Form,
}

/// The operations for as much as they can be of a DISPLAY AT, and how many instructions they stand for.
pub fn shortened(program: &mut Program, code: &[Instr]) -> Option<(Vec<InstrKind>, usize)> {
    let &[row, column] = &arguments(&code[0].kind, ops::DISPLAY_AT)?[..] else { return None };
    let size = code.get(1).and_then(|next| arguments(&next.kind, ops::DISPLAY_SIZE)?[0].as_int());
    let size = size.filter(|size| (1..=255).contains(size));
    let aims = 1 + usize::from(size.is_some());
    let Some((parts, count)) = parts(program, &code[aims..], row, column, size) else {
        let (address, width) = cells(row, column, size)?;
        let before = column.as_int()? - 1;
        let aim = match size {
            Some(_) => InstrKind::call(ops::DISPLAY_FIELD, [address, width].map(Expr::int)),
            None => InstrKind::call(ops::DISPLAY_FROM, [address - before, before].map(Expr::int)),
        };
        return Some((vec![aim], aims));
    };
    if parts.len() > 1 {
        program.flags.insert("DISPLAY_TABS");
    }
    let mut operations = Vec::new();
    for Part { string, number, column, mut form } in parts {
        let size = Some(form.intersection(Form::SIZE).bits()).filter(|&size| size > 0);
        let place = match cells(row, &column, size) {
            Some((address, width)) => [address, width].map(Expr::int),
            None => {
                form |= Form::PLACED;
                program.flags.insert("DISPLAY_PLACES");
                [row.clone(), column]
            }
        };
        let (op, number) = number.map_or((ops::DISPLAY_STRING, None), |(op, number)| (op, Some(number.clone())));
        let string = string.cloned().unwrap_or(Expr::text(""));
        operations.push(InstrKind::call(op, number.into_iter().chain([Expr::int(form.bits()), string]).chain(place)));
    }
    Some((operations, aims + count))
}

/// A DISPLY that starts with a constant text, which then need not be joined to the rest.
pub fn labelled(kind: &InstrKind) -> Option<InstrKind> {
    let &[row, column, text] = &arguments(kind, xb256::DISPLAY_TEXT)?[..] else { return None };
    let (label, rest) = match text.as_call(ops::CONCATENATE) {
        Some([label, rest]) if !text.may_warn() => (label, rest.clone()),
        _ => (text, Expr::text("")),
    };
    let ExprKind::Text(label) = &label.kind else { return None };
    let start = 32.0 * row.range.high.ceil() + column.range.high.ceil() - 33.0;
    let fits = !label.is_empty() && start + label.len() as f64 + rest.range.high <= CELLS;
    fits.then(|| {
        InstrKind::call(xb256::DISPLAY_LABELLED, [row.clone(), column.clone(), Expr::text(biased(label)), rest])
    })
}

/// As the screen holds it.
pub fn biased(text: &[u8]) -> Vec<u8> {
    text.iter().map(|code| code.wrapping_add(BIAS)).collect()
}

/// The address and the width at a constant place.
fn cells(row: &Expr, column: &Expr, size: Option<i16>) -> Option<(i16, i16)> {
    let row = row.as_int().filter(|row| (1..=24).contains(row))?;
    let column = column.as_int().filter(|column| (1..=COLUMNS).contains(column))?;
    Some((ORIGIN + 32 * row + column, (COLUMNS + 1 - column).min(size.unwrap_or(COLUMNS))))
}

/// All of the statement's items, and the count of their instructions.
fn parts<'a>(
    program: &Program,
    code: &'a [Instr],
    row: &Expr,
    column: &Expr,
    size: Option<i16>,
) -> Option<(Vec<Part<'a>>, usize)> {
    let is_safe = |value: &Expr| program.is_harmless(value) && value.range.rounds_to_small();
    let values = |at: usize, op: &Op| arguments(&code.get(at)?.kind, op);
    let value = |at: usize, op: &Op| values(at, op).map(|values| values[0]);
    let (mut parts, mut column, mut form, mut at) = (Vec::new(), column.clone(), Form::empty(), 0);
    loop {
        let string = value(at, ops::PRINT_STRING);
        at += usize::from(string.is_some());
        let mut number = [(ops::PRINT_INT, ops::DISPLAY_INT), (ops::PRINT_NUMBER, ops::DISPLAY_NUMBER)]
            .into_iter()
            .find_map(|(print, display)| Some((display, value(at, print)?)));
        // What can't share an operation with a constant text begins where that ends, as if by a TAB.
        let label = match string.map(|string| &string.kind) {
            Some(ExprKind::Text(text)) if number.is_some_and(|it| !program.is_harmless(it.1)) => Some(text),
            Some(ExprKind::Text(text)) if value(at, ops::PRINT_STRING).is_some() => Some(text),
            _ => None,
        };
        number = number.filter(|_| label.is_none());
        at += usize::from(number.is_some());
        // The items are worked out before the place, and before either is written. So only one of them all may fail.
        let items: Vec<&Expr> = string.into_iter().chain(number.map(|it| it.1)).collect();
        let is_alone = matches!(items[..], [item] if !item.may_warn()) && is_safe(row) && is_safe(&column);
        (is_alone || items.iter().all(|item| program.is_harmless(item))).then_some(())?;

        let to = match (label, value(at, ops::PRINT_TAB)) {
            (Some(text), _) => column.as_int()?.checked_add(text.len().try_into().ok()?)?,
            (None, Some(tab)) => {
                at += 1;
                tab.as_int()?
            }
            (None, None) => {
                match values(at, ops::PRINT_TO_SCREEN) {
                    Some(_) => form |= Form::OPEN,
                    None => _ = values(at, ops::END_DISPLAY)?,
                }
                parts.push(Part { string, number, column, form: form | Form::from_bits_retain(size.unwrap_or(0)) });
                return Some((parts, at + 1));
            }
        };
        let from = column.as_int()?;
        (size.is_none() && program.is_harmless(row) && 1 <= from && from < to && to <= COLUMNS).then_some(())?;
        parts.push(Part { string, number, column, form: form | Form::BEFORE_TAB | Form::from_bits_retain(to - from) });
        (column, form) = (Expr::int(to), Form::AFTER_TAB);
    }
}
