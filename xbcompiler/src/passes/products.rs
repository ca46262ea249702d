//! Picks routines for common products of fractions: squares, `2*X*Y` and `RND*B`.

use super::floors::{drawn_factor, may_precede_draw};
use super::long::Long;
use crate::builtins::ops;
use crate::ir::{Binary, Expr, ExprKind, Program};

pub fn run(program: &mut Program, long: &Long) {
    let is_stirred = program.is_stirred();
    let mut code = std::mem::take(&mut program.code);
    for expr in code.iter_mut().flat_map(|instr| instr.kind.expressions_mut()) {
        expr.rewrite(&mut |node| {
            let factor = drawn_factor(node)
                .filter(|factor| is_stirred && !factor.range.is_fractional && may_precede_draw(program, factor));
            let drawn = factor.map(|factor| ExprKind::Call(ops::RANDOM_TIMES, vec![factor.clone()]));
            if let Some(kind) = drawn.or_else(|| fused(program, long, node)) {
                node.kind = kind;
            }
        });
    }
    program.code = code;
}

fn fused(program: &Program, long: &Long, node: &Expr) -> Option<ExprKind> {
    if let Some([base, exponent]) = node.as_call(ops::POWER) {
        return (exponent.as_int() == Some(2)).then(|| ExprKind::Call(ops::NUMBER_SQUARE, vec![base.clone()]));
    }
    let (left, right) = node.as_binary(Binary::Multiply).filter(|_| long.is(node))?;
    let is_quiet = |part: &Expr| part.is_repeatable() && !part.may_warn();
    if left == right {
        return match left.as_binary(Binary::Subtract) {
            _ if is_quiet(left) => Some(ExprKind::Call(ops::NUMBER_SQUARE, vec![left.clone()])),
            Some((a, b)) if is_quiet(a) && is_quiet(b) => {
                Some(ExprKind::Call(ops::DIFFERENCE_SQUARE, vec![a.clone(), b.clone()]))
            }
            _ => None,
        };
    }
    let (a, b) = left.as_binary(Binary::Multiply)?;
    let doubled = [(a, b), (b, a)].into_iter().find(|(two, _)| two.as_int() == Some(2))?.1;
    // The doubling's warning comes after the other factor is worked out.
    (program.is_harmless(right) || !left.may_warn())
        .then(|| ExprKind::Call(ops::TWICE_PRODUCT, vec![doubled.clone(), right.clone()]))
}
