//! Finds the whole numbers and the orders that long fractions decide without being worked out in full: `INT(X+.5)`,
//! `INT(C+A*B)`, the same sums as arguments that are rounded, and `RND*B<C`.

use super::long::Long;
use super::simplify::integer_twin;
use crate::builtins::{Op, ops};
use crate::ir::{Argument, Binary, Expr, ExprKind, InstrKind, Program, Relation, Unary};
use crate::ranges::Range;

/// The bits of a form, as `floors.a99` takes them.
const SUBTRACTS: u16 = 0x8000;
const ADDS_HALF: u16 = 0x4000;
const IS_ROUNDED: u16 = 0x2000;
const SETTLES_HALF: u16 = 0x1000;
const SUM_TOLERANCE: u16 = 0x0040;
/// With a larger factor, the estimate decides too seldom.
const LARGEST_FACTOR: f64 = 1200.0;

struct Floors<'a> {
    program: &'a Program,
    long: &'a Long,
    is_stirred: bool,
}

pub fn run(program: &mut Program, long: &Long) {
    let is_stirred = program.is_stirred();
    let mut code = std::mem::take(&mut program.code);
    let floors = Floors { program, long, is_stirred };
    for instr in &mut code {
        instr.kind.expressions_mut().into_iter().for_each(|expr| expr.rewrite(&mut |node| floors.replace(node)));
        let InstrKind::Call(op, arguments) = &mut instr.kind else { continue };
        for (param, argument) in op.supplied().zip(arguments) {
            if let (Some(_), Argument::Value(value)) = (param.kind.bounds(), argument) {
                floors.before_rounding(value);
            }
        }
    }
    program.code = code;
}

/// X of `X+.5`.
pub fn less_half(sum: &Expr) -> Option<&Expr> {
    let (value, half) = sum.as_binary(Binary::Add)?;
    half.as_number().is_some_and(|half| half.to_f64() == 0.5).then_some(value)
}

/// What is settled, and the tolerance, which is 0 for what is not.
pub fn unsettled(expr: &Expr) -> (&Expr, u16) {
    match expr.as_call(ops::SETTLE) {
        Some([value, tolerance]) if let Some(tolerance) = tolerance.as_int() => (value, tolerance.cast_unsigned()),
        _ => (expr, 0),
    }
}

impl Floors<'_> {
    fn replace(&self, node: &mut Expr) {
        let kind = match &mut node.kind {
            ExprKind::Unary(Unary::Floor, value) => {
                self.estimate(value, 0).or_else(|| self.of_half(value, ops::NEAREST_WHOLE))
            }
            ExprKind::Round(value, _) => return self.before_rounding(value),
            ExprKind::Compare(relation, left, right) => {
                self.draw_against(*relation, left, right).or_else(|| self.draw_against(relation.swapped(), right, left))
            }
            _ => None,
        };
        if let Some(kind) = kind {
            node.kind = kind;
        }
    }

    fn before_rounding(&self, value: &mut Expr) {
        if let Some(kind) = self.estimate(value, IS_ROUNDED).or_else(|| self.of_half(value, ops::HALF_MORE)) {
            *value = Expr { kind, range: value.range.join(value.range.rounded()) };
        }
    }

    fn of_half(&self, sum: &Expr, op: &'static Op) -> Option<ExprKind> {
        less_half(sum).filter(|value| self.long.is(value)).map(|value| ExprKind::Call(op, vec![value.clone()]))
    }

    fn estimate(&self, value: &Expr, form: u16) -> Option<ExprKind> {
        let (whole, tolerance) = unsettled(value);
        let with_half = less_half(whole)
            .filter(|_| tolerance <= 1)
            .and_then(|sum| self.of_sum(sum, form | ADDS_HALF | if tolerance == 1 { SETTLES_HALF } else { 0 }));
        with_half.or_else(|| self.of_sum(value, form))
    }

    fn of_sum(&self, value: &Expr, form: u16) -> Option<ExprKind> {
        let (sum, tolerance) = unsettled(value);
        let settled = form | (tolerance * SUM_TOLERANCE);
        match &sum.kind {
            ExprKind::Binary(Binary::Add, left, right) => {
                (self.of_product(right, left, settled, false)).or_else(|| self.of_product(left, right, settled, true))
            }
            ExprKind::Binary(Binary::Subtract, left, right) => {
                (self.of_product(right, left, settled | SUBTRACTS, false))
                    .or_else(|| self.of_product(left, &negated(right), settled, true))
            }
            _ => self.of_product(value, &Expr::int(0), form, false),
        }
    }

    fn of_product(&self, product: &Expr, addend: &Expr, form: u16, comes_first: bool) -> Option<ExprKind> {
        let (product, tolerance) = unsettled(product);
        let (a, b) = product.as_binary(Binary::Multiply).filter(|_| self.long.is(product))?;
        let is_large = |it: &Expr| it.range.unary(Unary::Abs).low > LARGEST_FACTOR;
        if is_large(a) || is_large(b) || comes_first && addend.may_warn() {
            return None;
        }
        let form = Expr::int((form | tolerance).cast_signed());
        Some(
            match drawn_factor(product).filter(|&factor| self.may_precede_draw(factor) && self.may_precede_draw(addend))
            {
                Some(factor) if !comes_first || addend.is_leaf() || factor.is_leaf() => {
                    ExprKind::Call(ops::RANDOM_FLOOR, vec![addend.clone(), factor.clone(), form])
                }
                _ if comes_first => {
                    ExprKind::Call(ops::PRODUCT_FLOOR, vec![a.clone(), b.clone(), addend.clone(), form])
                }
                _ => ExprKind::Call(ops::SUM_FLOOR, vec![addend.clone(), a.clone(), b.clone(), form]),
            },
        )
    }

    /// A product is below a limit if the floor of their difference is below 0.
    fn draw_against(&self, relation: Relation, drawn: &Expr, limit: &Expr) -> Option<ExprKind> {
        let one = Expr::int(1);
        // XB's own RND is compared more quickly as it is.
        let factor =
            drawn.as_call(ops::RND).filter(|_| self.is_stirred).map(|_| &one).or_else(|| drawn_factor(drawn))?;
        let cannot_overflow = factor.range.is_bounded() || limit.range.is_bounded();
        let is_fit = cannot_overflow && self.program.is_harmless(factor) && self.may_precede_draw(limit);
        let (addend, form, relation) = match relation {
            Relation::Less | Relation::GreaterOrEqual if is_fit && limit.range.is_whole => {
                let range = factor.range.join(Range::ZERO).unary(Unary::Floor);
                let floor = Expr::call(integer_twin(ops::RANDOM_BELOW, factor), [factor.clone()]);
                return Some(Expr::compare(relation, Expr { range, ..floor }, limit.clone()).kind);
            }
            Relation::Less | Relation::GreaterOrEqual if is_fit => (negated(limit), 0, relation),
            Relation::Greater | Relation::LessOrEqual if is_fit => (limit.clone(), SUBTRACTS, relation.swapped()),
            _ => return None,
        };
        let sum = if form == 0 { Binary::Add } else { Binary::Subtract };
        let range = addend.range.binary(sum, drawn.range).unary(Unary::Floor);
        let floor = Expr::call(ops::RANDOM_FLOOR, [addend, factor.clone(), Expr::int(form.cast_signed())]);
        Some(Expr::compare(relation, Expr { range, ..floor }, Expr::int(0)).kind)
    }

    fn may_precede_draw(&self, expr: &Expr) -> bool {
        may_precede_draw(self.program, expr)
    }
}

/// Only a trapped error could show that it was worked out before RND and not after.
pub fn may_precede_draw(program: &Program, expr: &Expr) -> bool {
    program.is_harmless(expr) || expr.is_repeatable() && !program.traps_errors
}

/// B of `RND*B`.
pub fn drawn_factor(product: &Expr) -> Option<&Expr> {
    let (a, b) = product.as_binary(Binary::Multiply)?;
    [(a, b), (b, a)].into_iter().find(|(drawn, _)| drawn.as_call(ops::RND).is_some()).map(|(_, factor)| factor)
}

fn negated(value: &Expr) -> Expr {
    match value.as_number() {
        Some(number) => ExprKind::Number(-number).into(),
        None => Expr {
            range: Range::ZERO.binary(Binary::Subtract, value.range),
            ..Expr::binary(Binary::Subtract, Expr::int(0), value.clone())
        },
    }
}
