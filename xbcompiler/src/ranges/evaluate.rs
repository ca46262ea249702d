//! The range of an expression, and what a test or a check says about the variables in it.

use super::Range;
use super::analysis::Analysis;
use super::data::DATA_POINTER;
use super::facts::{Facts, Term};
use crate::builtins::{Kind, Op, Traits, ops};
use crate::ir::{Binary, Expr, ExprKind, InstrKind, Place, Relation, Shape, Unary};

const STRING_LENGTH: Range = Range::whole(0.0, 255.0);

impl Analysis<'_> {
    fn evaluate(&mut self, at: usize, expr: &mut Expr, facts: &mut Facts) -> Range {
        for child in expr.children_mut() {
            self.evaluate(at, child, facts);
        }
        let range = match &expr.kind {
            ExprKind::Number(_) | ExprKind::Text(_) => expr.range,
            ExprKind::Load(place) => self.load(at, place, facts),
            ExprKind::Unary(op, value) => value.range.unary(*op),
            ExprKind::Binary(Binary::FloorDivide, _, divisor)
                if self.program.integer_dialect && divisor.range.contains(0.0) =>
            {
                Range::SMALL
            }
            ExprKind::Binary(Binary::Multiply, left, right) if left.as_var().is_some() && left == right => {
                let size = left.range.unary(Unary::Abs);
                size.binary(Binary::Multiply, size)
            }
            ExprKind::Binary(op, left, right) => (expr.as_remainder())
                .and_then(|(dividend, divisor)| dividend.range.remainder(divisor.range))
                .unwrap_or_else(|| left.range.binary(*op, right.range)),
            ExprKind::Compare(_, left, _) if self.program.is_string(left) => Range::whole(-1.0, 0.0),
            ExprKind::Compare(relation, left, right) => left.range.compare(*relation, right.range),
            ExprKind::Round(value, _) => value.range.rounded(),
            ExprKind::Call(op, arguments) => self.result(at, op, arguments, facts),
        };
        let range = Term::of(expr).and_then(|term| range.meet(facts.of_term(term)?)).unwrap_or(range);
        let wraps = self.program.integer_dialect && !range.is_small() && !matches!(expr.kind, ExprKind::Call(..));
        expr.range = if wraps { Range::SMALL } else { range };
        expr.range
    }

    fn load(&self, at: usize, place: &Place, facts: &Facts) -> Range {
        let overall = self.overall(at, place.var);
        match facts.get(place.var) {
            _ if self.program.variable(place.var).is_string => overall.meet(STRING_LENGTH).unwrap_or(STRING_LENGTH),
            Some(fact) if self.narrowing.is_some() => fact.meet(overall).unwrap_or(fact),
            fact => fact.unwrap_or(overall),
        }
    }

    /// Evaluates an instruction's expressions. What its checks prove holds only after it, since code for it may
    /// take the parts in any order: in `A(I)=B(I)`, neither check stands in for the other.
    pub(super) fn evaluate_all(&mut self, at: usize, kind: &mut InstrKind, facts: &mut Facts) {
        for expr in kind.expressions_mut() {
            self.evaluate(at, expr, facts);
        }
        if let InstrKind::Assign(place, _) | InstrKind::Bind(_, place) = kind {
            self.check_subscripts(place, facts);
        }
        for expr in kind.expressions() {
            expr.each(&mut |node| {
                if let ExprKind::Load(place) = &node.kind {
                    self.check_subscripts(place, facts);
                }
            });
        }
    }

    fn check_subscripts(&self, place: &Place, facts: &mut Facts) {
        if let Shape::Array { lowest, highest } = &self.program.variable(place.var).shape {
            for (subscript, &highest) in place.subscripts.iter().zip(highest) {
                self.checked(subscript, f64::from(*lowest), f64::from(highest), facts);
            }
        }
    }

    /// Notes that the program goes on only if the value is within these bounds.
    pub(super) fn checked(&self, value: &Expr, low: f64, high: f64, facts: &mut Facts) {
        if let Some(range) = value.range.meet(Range { low, high, ..Range::ANY })
            && value.range.is_whole
            && !self.program.integer_dialect
        {
            self.learn(value, range, facts);
        }
    }

    /// Notes the narrower range of a variable, or of the variables in a whole sum.
    fn learn(&self, value: &Expr, range: Range, facts: &mut Facts) {
        // Even if it is no news yet: a fact that is missing on the first way to a label is never made up.
        if let Some(term) = Term::of(value).filter(|term| self.terms.contains(term)) {
            facts.narrow_term(term, range);
        }
        if range == value.range {
            return;
        }
        match &value.kind {
            ExprKind::Load(place) if self.is_followed[place.var.0] => facts.narrow(place.var, range),
            ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), left, right)
                if left.range.is_whole && right.range.is_whole && !self.program.integer_dialect =>
            {
                let (first, second) = match op {
                    Binary::Add => {
                        (range.binary(Binary::Subtract, right.range), range.binary(Binary::Subtract, left.range))
                    }
                    _ => (range.binary(Binary::Add, right.range), left.range.binary(Binary::Subtract, range)),
                };
                for (part, other, implied) in [(left, right, first), (right, left, second)] {
                    // Beside a huge number, the digits of a small one are lost.
                    if other.range.is_bounded() {
                        self.learn(part, implied.meet(part.range).unwrap_or(part.range), facts);
                    }
                }
            }
            _ => {}
        }
    }

    /// Notes what a comparison of two whole numbers says of the first less the second.
    fn learn_difference(&self, left: &Expr, relation: Relation, right: &Expr, facts: &mut Facts) {
        if let Some(term) = Term::difference(left, right).filter(|term| self.terms.contains(term))
            && left.range.is_whole
            && right.range.is_whole
            && let Some(range) = left.range.binary(Binary::Subtract, right.range).given(relation, Range::ZERO)
        {
            facts.narrow_term(term, range);
        }
    }

    fn result(&mut self, at: usize, op: &'static Op, arguments: &[Expr], facts: &mut Facts) -> Range {
        if op.is(Traits::READS_DATA) {
            let pointer = facts.get(DATA_POINTER).unwrap_or(Range::whole(0.0, f64::INFINITY));
            // The complement keeps its history apart from that of the assignment.
            facts.set(DATA_POINTER, self.settle(!at, pointer.binary(Binary::Add, Range::whole(1.0, 1.0)), true));
            return if op == ops::READ_NUMBER { self.data.at(pointer) } else { self.data.lengths };
        }
        let first = arguments.first().map_or(Range::ANY, |first| first.range);
        match op.result() {
            _ if op == ops::LENGTH => first,
            _ if op == ops::POSITION_OF => position(arguments[1].range, arguments[2].range.rounded()),
            _ if op == ops::INT_RANDOM && first.low >= 1.0 => Range::whole(0.0, first.high - 1.0),
            Some(Kind::OutInt(low, high)) => Range::whole(low.into(), high.into()),
            Some(Kind::OutText) => Range::whole(0.0, longest(op, arguments).clamp(0.0, 255.0)),
            _ if op == ops::RANDOM_BELOW && first.is_small() && first.low >= 0.0 => {
                Range::whole(0.0, (first.high - 1.0).max(0.0))
            }
            _ if op == ops::RANDOM_BELOW => first.join(Range::ZERO).unary(Unary::Floor),
            _ if op == ops::RND => Range::fraction(0.0, 1.0),
            _ if op == ops::SIN || op == ops::COS => Range::fraction(-1.0, 1.0),
            _ if op == ops::SQR => Range::fraction(0.0, first.high.max(0.0).sqrt() * 1.000_001),
            _ if op == ops::SETTLE => Range { low: first.low.floor(), high: first.high.ceil(), ..first },
            _ if op == ops::POWER => power(first, arguments[1].range),
            _ if op.is(Traits::PARSES) => Range::ANY,
            _ => Range::fraction(f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    /// The facts if the condition's being other than 0 equals `holds`; `None` if it can't.
    pub(super) fn assume(&self, condition: &Expr, holds: bool, mut facts: Facts) -> Option<Facts> {
        let relation = Relation::NotEqual.when(holds);
        let range = condition.range.given(relation, Range::ZERO)?;
        let is_truth = |value: &Expr| value.range.is_small() && value.range.within(-1.0, 0.0);
        // Where a part can't hold but the whole's range says it may, nothing is learnt: the branch stays in the code.
        let part = |part: &Expr, holds: bool, facts: Facts| self.assume(part, holds, facts.clone()).or(Some(facts));
        match &condition.kind {
            ExprKind::Round(value, _) if value.range.is_small() => return part(value, holds, facts),
            ExprKind::Binary(Binary::Xor, value, ones) if is_truth(value) && ones.as_int() == Some(-1) => {
                return part(value, !holds, facts);
            }
            ExprKind::Binary(op, left, right) => {
                let settles_both = match op {
                    Binary::And | Binary::Multiply => holds,
                    Binary::Or => !holds,
                    Binary::Add => !holds && is_truth(left) && is_truth(right),
                    _ => false,
                };
                if settles_both {
                    return part(right, holds, part(left, holds, facts)?);
                }
            }
            ExprKind::Compare(relation, left, right) if !self.program.is_string(left) => {
                let relation = relation.when(holds);
                for (value, relation, other) in [(left, relation, right), (right, relation.swapped(), left)] {
                    self.learn(value, value.range.given(relation, other.range).unwrap_or(value.range), &mut facts);
                    self.learn_difference(value, relation, other, &mut facts);
                }
            }
            _ => self.learn(condition, range, &mut facts),
        }
        Some(facts)
    }
}

/// The length of the longest string that a function can give.
fn longest(op: &Op, arguments: &[Expr]) -> f64 {
    let highest: Vec<f64> = arguments.iter().map(|argument| argument.range.rounded().high).collect();
    op.size.length(&highest).unwrap_or(if op == ops::NUMBER_TO_STRING { 20.0 } else { 255.0 })
}

/// From a start past 256, XB's POS gives a multiple of 256 below it, or the start itself for an empty string.
fn position(sought: Range, start: Range) -> Range {
    let past = match start.high {
        ..=256.0 => 0.0,
        high if sought.low < 1.0 => high,
        high => ((high - 1.0) / 256.0).floor() * 256.0,
    };
    Range::whole(0.0, past.max(255.0))
}

/// Whole powers of whole numbers are exact while they are small enough.
fn power(base: Range, exponent: Range) -> Range {
    let largest = base.unary(Unary::Abs).high.max(1.0).powf(exponent.high);
    match base.is_whole && exponent.is_whole && exponent.low >= 0.0 {
        true if largest < 1e9 => Range::whole(if base.low < 0.0 { -largest } else { 0.0 }, largest),
        true => Range::ANY,
        false => Range { is_fractional: base.is_fractional || exponent.is_fractional, ..Range::ANY },
    }
}
