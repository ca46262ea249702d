//! Short decimals as integers: an expression is rewritten as a numerator over a constant denominator.
//!
//! XB's arithmetic is exact on such numbers, so the integers give its results for as long as they don't overflow.

use runtime9900::Real;

use super::{Binary, Expr, ExprKind, Place, Range, Unary};
use crate::builtins::{Traits, ops};

/// Every denominator divides this.
const FINEST: i32 = 10_000;

/// How a variable's slot holds its value while its first word is 0: as this many times the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub denominator: i32,
    /// In the next two words, and not only the first of them.
    pub is_wide: bool,
}

#[derive(Clone, Debug)]
pub struct Fixed {
    /// A division that is left in it must come out exactly.
    pub numerator: Expr,
    pub denominator: i32,
}

/// The scale that a variable is to have, or `None` if it is to stay a float.
pub type Scales<'a> = &'a dyn Fn(&Place) -> Option<Scale>;

impl Scale {
    pub const WHOLE: Scale = Scale { denominator: 1, is_wide: false };
    /// The first word of a slot that holds an integer too large for its scale, which no radix-100 number has.
    pub const UNSCALED: u16 = 0x0080;

    /// The value of a variable that has this scale.
    pub fn read(self, load: Expr) -> Expr {
        let (op, range) = (if self.is_wide { ops::UNSCALE_WIDE } else { ops::UNSCALE }, load.range);
        Expr { range, ..Expr::call(op, [Expr { range: Range::ANY, ..load }, integer(self.denominator)]) }
    }

    /// What the words after a slot's first stand for.
    pub fn value(self, [high, low]: [u16; 2]) -> Real {
        let numerator =
            if self.is_wide { i32::from(high.cast_signed()) << 16 | i32::from(low) } else { high.cast_signed().into() };
        (real(numerator) / real(self.denominator)).unwrap_or_else(|overflow| overflow.0)
    }

    /// What to store in it.
    pub fn stored(self, value: Expr) -> Expr {
        let constant = Fixed::of(&value).and_then(|it| it.over(self.denominator)).filter(|it| it.as_int().is_some());
        let op = if self.is_wide { ops::RESCALE_WIDE } else { ops::RESCALE };
        constant.filter(|_| !self.is_wide).unwrap_or_else(|| Expr::call(op, [value, integer(self.denominator)]))
    }
}

impl Fixed {
    pub fn of(expr: &Expr) -> Option<Fixed> {
        Fixed::supposing(expr, &|_| Some(Scale::WHOLE))
    }

    /// The same, before the variables have been given their scales.
    pub fn supposing(expr: &Expr, scales: Scales) -> Option<Fixed> {
        let of = |expr: &Expr| Fixed::supposing(expr, scales);
        let whole = |numerator: Expr| Some(Fixed { numerator, denominator: 1 });
        let rebuilt = |kind: ExprKind, denominator: i32| {
            Some(Fixed { numerator: Expr { kind, range: times(expr.range, denominator) }, denominator })
        };
        match &expr.kind {
            ExprKind::Number(value) => {
                ratio(*value).map(|(n, denominator)| Fixed { numerator: integer(n), denominator })
            }
            ExprKind::Load(place) => match scales(place) {
                Some(Scale::WHOLE) => whole(expr.clone()),
                Some(scale) => Fixed::of(&scale.read(expr.clone())),
                None => whole(expr.clone()).filter(|_| expr.range.is_small()),
            },
            ExprKind::Call(op, arguments) if op.is(Traits::UNSCALES) => {
                let denominator = arguments[1].as_long()?;
                // Its first word has yet to be checked, which a whole range would excuse.
                let range = Range { is_whole: false, ..times(expr.range, denominator) };
                let load = Expr { range, ..arguments[0].clone() };
                let wide = || Expr { range, ..Expr::call(op, [load.clone(), Expr::int(1)]) };
                Some(Fixed { numerator: if *op == ops::UNSCALE { load } else { wide() }, denominator })
            }
            ExprKind::Call(op, arguments) if op.is(Traits::RESCALES) => {
                whole(of(&arguments[0])?.over(arguments[1].as_int()?.into())?)
            }
            ExprKind::Call(..) if expr.range.is_fractional => None,
            ExprKind::Text(_) => None,
            ExprKind::Call(..) | ExprKind::Compare(..) => whole(expr.clone()),
            ExprKind::Round(value, _) => match of(value) {
                // Its range holds only because a larger number is an error, so that says nothing of the integer.
                Some(value) => whole(value.rounded()),
                None => whole(expr.clone()),
            },
            ExprKind::Unary(Unary::Floor, value) => match of(value) {
                Some(value) => {
                    whole(within(combine(Binary::FloorDivide, value.numerator, integer(value.denominator)), expr.range))
                }
                None => whole(expr.clone()),
            },
            ExprKind::Unary(op, value) => {
                let Fixed { numerator, denominator } = of(value)?;
                rebuilt(ExprKind::Unary(*op, numerator.into()), if *op == Unary::Sign { 1 } else { denominator })
            }
            ExprKind::Binary(op, left, right) => {
                let (Some(a), Some(b)) = (of(left), of(right)) else {
                    return whole(expr.clone()).filter(|_| expr.range.is_whole);
                };
                let inverse = right.as_number().filter(|_| *op == Binary::Divide).and_then(reciprocal);
                match (op, inverse) {
                    (_, Some((factor, denominator))) => a.times(&Fixed { numerator: integer(factor), denominator }),
                    _ if a.denominator == 1 && b.denominator == 1 => {
                        rebuilt(ExprKind::Binary(*op, a.numerator.into(), b.numerator.into()), 1)
                    }
                    (Binary::Multiply, _) => a.times(&b),
                    _ => {
                        let ([a, b], common) = alike(a, b)?;
                        let denominator = if matches!(op, Binary::Divide | Binary::FloorDivide) { 1 } else { common };
                        Some(Fixed {
                            numerator: within(combine(*op, a, b), times(expr.range, denominator)),
                            denominator,
                        })
                    }
                }
            }
        }
    }

    /// The numerator for another denominator.
    pub fn over(self, denominator: i32) -> Option<Expr> {
        let common = gcd(denominator, self.denominator);
        let product = combine(Binary::Multiply, self.numerator, integer(denominator / common));
        match (self.denominator / common, product.is_constant()) {
            (1, _) => Some(product),
            (_, true) => None,
            (divisor, false) => Some(combine(Binary::Divide, product, integer(divisor))),
        }
    }

    /// As XB rounds, with halves going up.
    pub fn rounded(self) -> Expr {
        let raised = combine(Binary::Add, self.numerator, integer(self.denominator / 2));
        combine(Binary::FloorDivide, raised, integer(self.denominator))
    }

    fn times(mut self, other: &Fixed) -> Option<Fixed> {
        let mut other = other.clone();
        if self.numerator.is_constant() {
            std::mem::swap(&mut self, &mut other);
        }
        let mut denominator = self.denominator.checked_mul(other.denominator)?;
        if let Some(factor) = other.numerator.as_long() {
            let common = gcd(factor, denominator);
            (other.numerator, denominator) = (integer(factor / common), denominator / common);
        }
        (FINEST % denominator == 0)
            .then(|| Fixed { numerator: combine(Binary::Multiply, self.numerator, other.numerator), denominator })
    }
}

/// The numerators of two numbers over one denominator, and that.
pub fn alike(a: Fixed, b: Fixed) -> Option<([Expr; 2], i32)> {
    let common = lcm(a.denominator, b.denominator);
    Some(([a.over(common)?, b.over(common)?], common))
}

pub fn lcm(a: i32, b: i32) -> i32 {
    num_integer::lcm(a, b)
}

fn gcd(a: i32, b: i32) -> i32 {
    num_integer::gcd(a, b)
}

/// In its lowest terms.
pub fn ratio(value: Real) -> Option<(i32, i32)> {
    let scaled = (value.to_f64() * f64::from(FINEST)).round();
    let common = num_integer::gcd(scaled.clamp(-1e15, 1e15) as i64, FINEST.into());
    let (numerator, denominator) = (i32::try_from(scaled as i64 / common).ok()?, FINEST / common as i32);
    (numerator != i32::MIN && (real(numerator) / real(denominator)).ok()? == value).then_some((numerator, denominator))
}

fn reciprocal(value: Real) -> Option<(i32, i32)> {
    let (numerator, denominator) = ratio(value).filter(|&(numerator, _)| numerator != 0 && FINEST % numerator == 0)?;
    Some((denominator * numerator.signum(), numerator.abs()))
}

fn real(value: i32) -> Real {
    Real::parse(value.to_string().as_bytes()).and_then(Result::ok).expect("an integer is a number")
}

fn integer(value: i32) -> Expr {
    ExprKind::Number(i16::try_from(value).map_or_else(|_| real(value), Real::from)).into()
}

fn times(range: Range, factor: i32) -> Range {
    if factor == 1 { range } else { range.binary(Binary::Multiply, Range::whole(factor.into(), factor.into())) }
}

fn within(expr: Expr, range: Range) -> Expr {
    let bounds = Range { low: range.low, high: range.high, ..Range::ANY };
    Expr { range: expr.range.meet(bounds).filter(|_| !expr.is_constant()).unwrap_or(expr.range), ..expr }
}

/// One operation on integers, with its constants gathered.
fn combine(op: Binary, left: Expr, right: Expr) -> Expr {
    let fold = |a: i32, b: i32| match op {
        Binary::Add => a.checked_add(b),
        Binary::Multiply => a.checked_mul(b),
        Binary::FloorDivide if b > 0 => Some(a.div_euclid(b)),
        _ => None,
    };
    let inner = left.as_binary(op).filter(|_| op != Binary::FloorDivide);
    match (op, right.as_long()) {
        (Binary::Add, Some(0)) | (Binary::Multiply | Binary::FloorDivide, Some(1)) => left,
        (_, Some(b)) if let Some(value) = left.as_long().and_then(|a| fold(a, b)) => integer(value),
        (_, Some(b)) if let Some((base, value)) = inner.and_then(|(base, a)| Some((base, fold(a.as_long()?, b)?))) => {
            combine(op, base.clone(), integer(value))
        }
        _ => {
            let whole = |range: Range| range.meet(Range { is_whole: true, ..Range::ANY }).unwrap_or(range);
            let range = whole(left.range).binary(op, whole(right.range));
            // Not whole, since it holds only if the variables in it turn out to be integers.
            Expr { range: Range { is_whole: false, ..range }, ..Expr::binary(op, left, right) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Real {
        Real::parse(text.as_bytes()).unwrap().unwrap()
    }

    #[test]
    fn only_short_decimals_are_ratios() {
        for (text, expected) in [
            (".4", Some((2, 5))),
            ("-5.25", Some((-21, 4))),
            ("54321", Some((54321, 1))),
            ("0", Some((0, 1))),
            (".00001", None),
            ("1.000000000001", None),
            ("1E20", None),
        ] {
            assert_eq!(ratio(number(text)), expected, "{text}");
        }
    }
}
