//! What is known of a number: bounds, and whether it is whole.

use std::fmt;

use runtime9900::Real;

use super::{Binary, Relation, Unary};

/// Below this, sums and products of whole numbers are exact both in XB and in `f64`. Bounds beyond it are dropped.
const EXACT: f64 = 1e13;
/// More than XB's rounding can move a result.
const SLACK: f64 = 1e-11;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
    /// A guess, never relied on: it comes from a fraction or a function such as SIN, rather than being merely unknown.
    pub is_fractional: bool,
}

impl Range {
    pub const ANY: Range = Range { low: f64::NEG_INFINITY, high: f64::INFINITY, is_whole: false, is_fractional: false };
    pub const FRACTION: Range = Range { is_fractional: true, ..Range::ANY };
    pub const SMALL: Range = Range::whole(-32768.0, 32767.0);
    pub const ZERO: Range = Range::whole(0.0, 0.0);

    pub const fn whole(low: f64, high: f64) -> Range {
        Range { low, high, is_whole: true, is_fractional: false }
    }

    pub fn fraction(low: f64, high: f64) -> Range {
        Range { low, high, is_whole: false, is_fractional: true }.settled()
    }

    pub fn of(value: Real) -> Range {
        let near = value.to_f64();
        if value.floor() == value { Range::whole(near, near).settled() } else { Range::fraction(near, near) }
    }

    /// Allows for rounding, and keeps the bounds where they are exact.
    fn settled(mut self) -> Range {
        if !self.is_whole {
            self.low -= self.low.abs() * SLACK;
            self.high += self.high.abs() * SLACK;
        }
        // XB's smallest numbers vanish to 0.
        self.low = if self.low >= -EXACT { self.low.min(EXACT) } else { f64::NEG_INFINITY };
        self.high = if self.high <= EXACT { self.high.max(-EXACT) } else { f64::INFINITY };
        if self.low.abs() < 1e-100 {
            self.low = self.low.min(0.0);
        }
        if self.high.abs() < 1e-100 {
            self.high = self.high.max(0.0);
        }
        self
    }

    /// Always a 16-bit integer.
    pub fn is_small(self) -> bool {
        self.is_whole && self.rounds_to_small()
    }

    pub fn rounds_to_small(self) -> bool {
        self.within(-32768.0, 32767.0)
    }

    pub fn is_bounded(self) -> bool {
        self.low.is_finite() && self.high.is_finite()
    }

    pub fn within(self, low: f64, high: f64) -> bool {
        self.low >= low && self.high <= high
    }

    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    pub fn only_value(self) -> Option<i16> {
        (self.is_small() && self.low == self.high).then_some(self.low as i16)
    }

    pub fn join(self, other: Range) -> Range {
        Range {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            is_whole: self.is_whole && other.is_whole,
            is_fractional: self.is_fractional || other.is_fractional,
        }
    }

    /// `None` if no value is in both.
    pub fn meet(self, other: Range) -> Option<Range> {
        let is_whole = self.is_whole || other.is_whole;
        let (mut low, mut high) = (self.low.max(other.low), self.high.min(other.high));
        if is_whole {
            (low, high) = (low.ceil(), high.floor());
        }
        (low <= high).then_some(Range { low, high, is_whole, is_fractional: self.is_fractional && !is_whole })
    }

    /// Moves the bounds that have moved since `before` to those of a word, or drops them if it has outgrown that.
    pub fn widened(self, before: Range) -> Range {
        let both = self.join(before);
        let limit = if both.is_small() { Range::SMALL } else { Range::ANY };
        let low = if self.low < before.low { limit.low } else { before.low };
        Range { low, high: if self.high > before.high { limit.high } else { before.high }, ..both }
    }

    /// The same, but a bound stops at -1, 0 or 1 if it has not passed them, as halving and negating never do.
    pub fn widened_gently(self, before: Range) -> Range {
        let (both, wide) = (self.join(before), self.widened(before));
        let low = [1.0, 0.0, -1.0].into_iter().find(|&stop| stop <= both.low).map_or(wide.low, |it| wide.low.max(it));
        let high =
            [-1.0, 0.0, 1.0].into_iter().find(|&stop| stop >= both.high).map_or(wide.high, |it| wide.high.min(it));
        Range { low, high, ..wide }
    }

    /// What is left if it stands in this relation to some value of `other`.
    pub fn given(self, relation: Relation, other: Range) -> Option<Range> {
        let between = |low, high| self.meet(Range { low, high, ..Range::ANY });
        let (below, above) = match self.is_whole {
            true => (other.high.ceil() - 1.0, other.low.floor() + 1.0),
            false => (other.high, other.low),
        };
        match relation {
            Relation::Less => between(f64::NEG_INFINITY, below),
            Relation::LessOrEqual => between(f64::NEG_INFINITY, other.high),
            Relation::Greater => between(above, f64::INFINITY),
            Relation::GreaterOrEqual => between(other.low, f64::INFINITY),
            Relation::Equal => self.meet(other),
            Relation::NotEqual => match other.only_value().map(f64::from) {
                Some(value) if self.is_whole && value == self.low => between(above, f64::INFINITY),
                Some(value) if self.is_whole && value == self.high => between(f64::NEG_INFINITY, below),
                _ => Some(self),
            },
        }
    }

    pub fn compare(self, relation: Relation, other: Range) -> Range {
        let may = |holds| self.given(relation.when(holds), other).is_some();
        Range::whole(if may(true) { -1.0 } else { 0.0 }, if may(false) || !may(true) { 0.0 } else { -1.0 })
    }

    /// As XB rounds where it wants a 16-bit integer.
    pub fn rounded(self) -> Range {
        Range::whole((self.low + 0.5).floor(), (self.high + 0.5).floor()).meet(Range::SMALL).unwrap_or(Range::ZERO)
    }

    pub fn unary(self, op: Unary) -> Range {
        let sign = |bound: f64| if bound == 0.0 { 0.0 } else { bound.signum() };
        match op {
            Unary::Abs => Range { low: self.low.max(-self.high).max(0.0), high: self.high.max(-self.low), ..self },
            Unary::Floor => Range::whole(self.low.floor(), self.high.floor()),
            Unary::Sign => Range::whole(sign(self.low), sign(self.high)),
        }
    }

    pub fn binary(self, op: Binary, other: Range) -> Range {
        let both = self.join(other);
        let corners = |f: fn(f64, f64) -> f64| {
            let values =
                [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
            let values = values.map(|(a, b)| Some(f(a, b)).filter(|value| !value.is_nan()).unwrap_or(0.0));
            (values.into_iter().fold(f64::INFINITY, f64::min), values.into_iter().fold(f64::NEG_INFINITY, f64::max))
        };
        let between = |(low, high)| Range { low, high, ..both }.settled();
        match op {
            Binary::Add => between((self.low + other.low, self.high + other.high)).or_cancelled(self, other),
            Binary::Subtract => between((self.low - other.high, self.high - other.low)).or_cancelled(self, other),
            Binary::Multiply => between(corners(|a, b| a * b)),
            Binary::Divide if other.contains(0.0) => Range { is_fractional: both.is_fractional, ..Range::ANY },
            Binary::Divide => {
                let (low, high) = corners(|a, b| a / b);
                Range { is_fractional: both.is_fractional || self.within(-1.0, 1.0), ..Range::fraction(low, high) }
            }
            Binary::FloorDivide if self.is_small() && other.is_small() && !other.contains(0.0) => {
                let (low, high) = corners(|a, b| (a / b).floor());
                Range::whole(low, high)
            }
            Binary::FloorDivide => self.binary(Binary::Divide, other).unary(Unary::Floor),
            Binary::Max => Range { low: self.low.max(other.low), ..both },
            Binary::Min => Range { high: self.high.min(other.high), ..both },
            Binary::And | Binary::Or | Binary::Xor => self.bitwise(op, other),
        }
    }

    /// A sum of fractions loses the digits of the smaller that lie beyond the larger's.
    fn or_cancelled(self, a: Range, b: Range) -> Range {
        if self.is_whole && a.is_bounded() && b.is_bounded() {
            return self;
        }
        let lost = |x: f64, y: f64| {
            [x, y].into_iter().filter(|bound| bound.is_finite()).map(f64::abs).fold(0.0, f64::max) * SLACK
        };
        let lost = if self.is_whole { 0.0 } else { lost(a.low, a.high).max(lost(b.low, b.high)) };
        let away = |bound: f64, by: f64| if bound == 0.0 { 0.0 } else { bound + by };
        Range { low: away(self.low, -lost), high: away(self.high, lost), ..self }
    }

    fn bitwise(self, op: Binary, other: Range) -> Range {
        match (op, self.only_value(), other.only_value()) {
            (Binary::And, Some(a), Some(b)) => Range::of((a & b).into()),
            (Binary::Or, Some(a), Some(b)) => Range::of((a | b).into()),
            (Binary::Xor, _, Some(-1)) => Range::whole(-1.0 - self.high, -1.0 - self.low),
            (Binary::And, _, Some(mask @ 0..)) | (Binary::And, Some(mask @ 0..), _) => Range::whole(0.0, mask.into()),
            (Binary::And, ..) if other.low >= 0.0 => Range::whole(0.0, other.high),
            (Binary::And, ..) if self.low >= 0.0 => Range::whole(0.0, self.high),
            _ => {
                let both = self.join(other);
                let size = (both.high + 1.0).max(-both.low).clamp(1.0, 32768.0) as u32;
                let size = f64::from(size.next_power_of_two());
                Range::whole(if both.low < 0.0 { -size } else { 0.0 }, size - 1.0)
            }
        }
    }

    /// Of `self - INT(self/divisor)*divisor`, where that is exact.
    pub fn remainder(self, divisor: Range) -> Option<Range> {
        // With thirteen digits of quotient, a dividend below this can't round up to the next whole number.
        let is_exact = self.is_whole && self.within(-1e11, 1e11) && divisor.is_whole && divisor.within(1.0, 1e11);
        is_exact.then(|| Range::whole(0.0, divisor.high - 1.0))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let short = |bound: f64| (bound * 1e6).round() / 1e6 + 0.0;
        write!(f, "{} {}..{}", if self.is_whole { "whole" } else { "real" }, short(self.low), short(self.high))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn real() -> impl Strategy<Value = Real> {
        let text = prop_oneof!["-?[0-9]{1,5}", "-?[0-9]{0,3}\\.[0-9]{1,14}", "-?[1-9]E-?[0-9]{1,2}", "-?3276[678]"];
        text.prop_map(|text| Real::parse(text.as_bytes()).unwrap().unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 4000, ..Default::default() })]
        #[test]
        fn holds_what_xb_computes(a in real(), b in real(), c in real(), d in real()) {
            let (left, right) = (Range::of(a).join(Range::of(c)), Range::of(b).join(Range::of(d)));
            let floored = (a / b).map(Real::floor);
            let cases = [(Binary::Add, a + b), (Binary::Subtract, a - b), (Binary::Multiply, a * b), (Binary::Divide, a / b), (Binary::FloorDivide, floored)];
            for (op, result) in cases {
                let value = result.unwrap_or_else(|overflow| overflow.0);
                for range in [left.binary(op, right), Range::of(a).binary(op, Range::of(b))] {
                    prop_assert!(range.contains(value.to_f64()), "{op:?}: {value:?} is not in {range:?}");
                    prop_assert!(!range.is_whole || value.floor() == value);
                }
            }
        }
    }
}
