//! The comparisons of fractions that have routines of their own: of unpacked numbers, and of a sum's first digits.

use crate::builtins::{Op, ops};
use crate::ir::{Binary, Expr, ExprKind, Program, Relation};
use crate::runtime::QUICK;

/// The routine and its operands. `relation` is as DECIDE takes it.
pub fn fraction_test<'e>(
    program: &Program,
    relation: i16,
    left: &'e Expr,
    right: &'e Expr,
) -> Option<(&'static Op, Vec<&'e Expr>)> {
    let asks_order = ![Relation::Equal as i16, Relation::NotEqual as i16].contains(&relation);
    if let (Some([first]), Some([second])) = (left.as_call(ops::PACK), right.as_call(ops::PACK)) {
        return Some(match first.as_call(ops::UNPACKED_ADD) {
            Some([a, b]) if asks_order && right.range.low > 0.0 && program.is_harmless(second) => {
                (ops::UNPACKED_SUM_TEST, vec![a, b, second])
            }
            _ => (ops::UNPACKED_TEST, vec![first, second]),
        });
    }
    let (op, a, b) = match &left.kind {
        ExprKind::Binary(Binary::Add, a, b) => (ops::SUM_TEST, a, b),
        ExprKind::Binary(Binary::Subtract, a, b) => (ops::DIFFERENCE_TEST, a, b),
        _ => return None,
    };
    let is_near = right.range.is_whole && right.range.within(-9999.0, 9999.0) && program.is_harmless(right);
    (program.flags.contains(QUICK) && left.range.is_fractional && asks_order && is_near)
        .then(|| (op, vec![&**a, b, right]))
}
