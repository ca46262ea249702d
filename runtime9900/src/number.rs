//! Extended BASIC's number on the host: seven radix-100 digits, with the interpreter's rounding to the last one.
//!
//! It is the twin of RUNTIME4, so a constant folded here has the value that the program would have worked out.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, RangeInclusive, Sub};

const DIGITS: i32 = 7;
const EXPONENTS: RangeInclusive<i32> = -64..=63;
const EXPONENT_BIAS: i32 = 64;
/// In an unpacked number's first word, where any other has a digit.
const UNPACKED: u16 = 0x70;
/// A sum is worked out to this many digits more than are kept.
const GUARD_DIGITS: i32 = 2;
/// Decimal digits that PRINT shows in fixed form, and in scientific form.
const FIXED_PLACES: i32 = 10;
const SCIENTIFIC_PLACES: i32 = 6;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Real {
    /// Seven radix-100 digits, the first of them not 0, with the sign. Or 0.
    mantissa: i64,
    /// The power of 100 that the first digit stands for. 0 for zero.
    exponent: i32,
}

/// XB warns NUMERIC OVERFLOW, and goes on with this value: its largest, with the result's sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Overflow(pub Real);

/// The result of arithmetic.
pub type Outcome = Result<Real, Overflow>;

fn hundred_to(power: i32) -> i128 {
    100_i128.pow(power.unsigned_abs())
}

impl Real {
    pub const ZERO: Real = Real { mantissa: 0, exponent: 0 };
    pub const ONE: Real = Real { mantissa: 1_000_000_000_000, exponent: 0 };
    pub const PI: Real = Real { mantissa: 3_141_592_653_590, exponent: 0 };
    pub const MAX: Real = Real { mantissa: 99_999_999_999_999, exponent: *EXPONENTS.end() };

    /// `value` times 100 to the `scale`, with halves rounded away from zero. What is too small is 0.
    fn rounded(value: i128, scale: i32) -> Outcome {
        let Some(first) = value.unsigned_abs().checked_ilog(100) else { return Ok(Real::ZERO) };
        let (excess, exponent) = (first as i32 + 1 - DIGITS, first as i32 + scale);
        let unit = hundred_to(excess);
        let mantissa = if excess > 0 { (value + value.signum() * unit / 2) / unit } else { value * unit };
        if mantissa.abs() == hundred_to(DIGITS) {
            Real::rounded(value.signum(), exponent + 1)
        } else if exponent > *EXPONENTS.end() {
            Err(Overflow(if value < 0 { -Real::MAX } else { Real::MAX }))
        } else {
            Ok(if EXPONENTS.contains(&exponent) { Real { mantissa: mantissa as i64, exponent } } else { Real::ZERO })
        }
    }

    /// The power of 100 that the last digit stands for.
    fn scale(self) -> i32 {
        self.exponent + 1 - DIGITS
    }

    /// A literal, a DATA item or VAL's argument. `None` if it is no number.
    /// XB takes a sign or an exponent with no digits before it, as in `-` and `E5`, for 0.
    pub fn parse(text: &[u8]) -> Option<Outcome> {
        let text = str::from_utf8(text).ok()?.trim_matches(' ');
        let (negative, unsigned) = split_sign(text);
        let (mantissa, exponent) = unsigned.split_once('E').unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let (exponent_is_negative, exponent) = split_sign(exponent);
        let all_digits = [whole, fraction, exponent].iter().all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
        if !all_digits || text.is_empty() || mantissa == "." || exponent.is_empty() {
            return None;
        }
        let digits = format!("{whole}{fraction}");
        let digits = digits.trim_start_matches('0');
        // Digits past the first that is rounded away make no difference.
        let kept = &digits[..digits.len().min(2 * (DIGITS as usize + 1))];
        let exponent = i64::from(exponent.parse().unwrap_or(i32::MAX)) * if exponent_is_negative { -1 } else { 1 };
        let tens = (exponent + (digits.len() - kept.len()) as i64 - fraction.len() as i64).clamp(-999, 999) as i32;
        let value = kept.parse().unwrap_or(0) * 10_i128.pow(tens.rem_euclid(2) as u32);
        Some(Real::rounded(if negative { -value } else { value }, tens.div_euclid(2)))
    }

    pub fn is_negative(self) -> bool {
        self.mantissa < 0
    }

    pub fn abs(self) -> Real {
        Real { mantissa: self.mantissa.abs(), ..self }
    }

    /// INT: the greatest whole number that is no greater.
    pub fn floor(self) -> Real {
        if self.scale() >= 0 {
            return self;
        }
        Real::from(i128::from(self.mantissa).div_euclid(self.units_in_one()) as i64)
    }

    /// How many of the last digit's units make 1, or at least more than any mantissa has twice over.
    fn units_in_one(self) -> i128 {
        hundred_to(self.scale().clamp(-DIGITS - 1, 0))
    }

    /// The value that XB takes where it wants a whole number: halves go up. `None` if that is beyond 16 bits.
    pub fn round_to_i16(self) -> Option<i16> {
        let unit = self.units_in_one();
        (i128::from(self.mantissa) + unit / 2).div_euclid(unit).try_into().ok()
    }

    /// `None` unless it is exactly a 16-bit integer.
    pub fn to_i16(self) -> Option<i16> {
        self.round_to_i16().filter(|&whole| Real::from(whole) == self)
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        match self.scale() {
            // Both sides are exact, so this rounds as parsing does.
            scale @ -9..=0 => self.mantissa as f64 / hundred_to(-scale) as f64,
            scale => format!("{}e{}", self.mantissa, 2 * scale).parse().expect("it is a float's syntax"),
        }
    }

    /// The eight bytes of XB's memory and files: the exponent, then the digits, with the first word negated if negative.
    pub fn to_bytes(self) -> [u8; 8] {
        if self == Real::ZERO {
            return [0; 8];
        }
        let digit = |at: usize| (i128::from(self.mantissa.abs()) / hundred_to(DIGITS - at as i32) % 100) as u8;
        let mut bytes: [u8; 8] = std::array::from_fn(digit);
        let first_word = i16::from_be_bytes([(self.exponent + EXPONENT_BIAS) as u8, bytes[1]]);
        bytes[..2].copy_from_slice(&(first_word * self.mantissa.signum() as i16).to_be_bytes());
        bytes
    }

    /// `None` if the bytes are no number. After a first word of 0, the rest mean nothing.
    pub fn from_bytes(bytes: [u8; 8]) -> Option<Real> {
        let first_word = i16::from_be_bytes([bytes[0], bytes[1]]);
        if first_word == 0 {
            return Some(Real::ZERO);
        }
        let [exponent, first] = first_word.checked_abs()?.to_be_bytes();
        let mut digits = [first].into_iter().chain(bytes[2..].iter().copied());
        let magnitude = digits.try_fold(0, |sum, digit| (digit < 100).then_some(sum * 100 + i64::from(digit)))?;
        let exponent = i32::from(exponent) - EXPONENT_BIAS;
        (first != 0).then_some(Real { mantissa: magnitude * i64::from(first_word.signum()), exponent })
    }

    /// The words of a slot that holds it unpacked, as `unpacked.a99` says.
    pub fn to_unpacked(self) -> [u16; 4] {
        let first = ((self.exponent + EXPONENT_BIAS) as u16) << 8 | UNPACKED | u16::from(self.mantissa < 0);
        let word = |at: u32| (self.mantissa.abs() >> (16 * at)) as u16;
        if self == Real::ZERO { [0; 4] } else { [first, word(0), word(1), word(2)] }
    }

    /// `None` unless the words are those of an unpacked number other than 0.
    pub fn from_unpacked([first, low, middle, high]: [u16; 4]) -> Option<Real> {
        let magnitude = i64::from(high) << 32 | i64::from(middle) << 16 | i64::from(low);
        let (mantissa, exponent) = (if first & 1 == 0 { magnitude } else { -magnitude }, i32::from(first >> 8));
        let is_normal = (hundred_to(DIGITS - 1)..hundred_to(DIGITS)).contains(&magnitude.into());
        (first & 0x80FE == UNPACKED && is_normal).then_some(Real { mantissa, exponent: exponent - EXPONENT_BIAS })
    }

    /// The words of a runtime slot: 0 and the integer if it is one of 16 bits, and otherwise the eight bytes.
    pub fn to_slot(self) -> Vec<u16> {
        let wide = || self.to_bytes().chunks(2).map(|word| u16::from_be_bytes([word[0], word[1]])).collect();
        self.to_i16().map_or_else(wide, |whole| vec![0, whole as u16])
    }
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
}

impl From<i64> for Real {
    fn from(whole: i64) -> Real {
        Real::rounded(whole.into(), 0).expect("64 bits are far below the largest number")
    }
}

impl From<i32> for Real {
    fn from(whole: i32) -> Real {
        i64::from(whole).into()
    }
}

impl From<i16> for Real {
    fn from(whole: i16) -> Real {
        i64::from(whole).into()
    }
}

impl Neg for Real {
    type Output = Real;

    fn neg(self) -> Real {
        Real { mantissa: -self.mantissa, ..self }
    }
}

impl Add for Real {
    type Output = Outcome;

    /// The smaller number loses what falls past the guard digits, and all of itself if it starts past the first.
    fn add(self, other: Real) -> Outcome {
        let (large, small) = if self.abs() >= other.abs() { (self, other) } else { (other, self) };
        let shift = large.exponent - small.exponent;
        if small == Real::ZERO || shift > DIGITS {
            return Ok(large);
        }
        let guarded = |number: Real| i128::from(number.mantissa) * hundred_to(GUARD_DIGITS);
        Real::rounded(guarded(large) + guarded(small) / hundred_to(shift), large.scale() - GUARD_DIGITS)
    }
}

impl Sub for Real {
    type Output = Outcome;

    fn sub(self, other: Real) -> Outcome {
        self.add(-other)
    }
}

impl Mul for Real {
    type Output = Outcome;

    fn mul(self, other: Real) -> Outcome {
        Real::rounded(i128::from(self.mantissa) * i128::from(other.mantissa), self.scale() + other.scale())
    }
}

impl Div for Real {
    type Output = Outcome;

    /// Division by zero overflows with the dividend's sign.
    fn div(self, other: Real) -> Outcome {
        if other == Real::ZERO {
            return Err(Overflow(if self.is_negative() { -Real::MAX } else { Real::MAX }));
        }
        let quotient = i128::from(self.mantissa) * hundred_to(DIGITS + 1) / i128::from(other.mantissa);
        Real::rounded(quotient, self.exponent - other.exponent - DIGITS - 1)
    }
}

impl Ord for Real {
    fn cmp(&self, other: &Real) -> Ordering {
        let key = |it: &Real| (it.mantissa.signum(), it.mantissa.signum() * i64::from(it.exponent), it.mantissa);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Real {
    fn partial_cmp(&self, other: &Real) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A magnitude as `0.digits` times 10 to the `point`, with no zero at either end of the digits.
struct Decimal {
    digits: String,
    point: i32,
}

impl Decimal {
    fn new(magnitude: u64, tens: i32) -> Decimal {
        let digits = magnitude.to_string();
        Decimal { point: digits.len() as i32 + tens, digits: digits.trim_end_matches('0').into() }
    }

    fn rounded(&self, kept: i32) -> Decimal {
        let with_one_more: u64 = format!("{:0<1$.1$}", self.digits, kept as usize + 1).parse().unwrap_or(0);
        let nearest = Decimal::new((with_one_more + 5) / 10, self.point - kept);
        // The largest numbers keep their nines.
        if nearest.point > 2 * (EXPONENTS.end() + 1) {
            Decimal::new(with_one_more / 10, self.point - kept)
        } else {
            nearest
        }
    }

    /// How many significant digits the fixed form has room for.
    fn room(&self) -> i32 {
        if self.point > FIXED_PLACES { 0 } else { FIXED_PLACES + self.point.min(0) }
    }
}

impl fmt::Display for Real {
    /// As STR$.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if *self == Real::ZERO {
            return f.write_str("0");
        }
        let sign = if self.is_negative() { "-" } else { "" };
        let exact = Decimal::new(self.mantissa.unsigned_abs(), 2 * self.scale());
        let shown = exact.rounded(exact.room().max(SCIENTIFIC_PLACES));
        let (room, Decimal { digits, point }) = (shown.room(), shown);
        if digits.len() as i32 <= room {
            let (whole_places, zeros) = (point.max(0) as usize, "0".repeat((-point).max(0) as usize));
            let (whole, fraction) = digits.split_at(whole_places.min(digits.len()));
            // A fraction keeps its point, even if it rounds to a whole number.
            let point = if self.floor() == *self { "" } else { "." };
            return write!(f, "{sign}{whole:0<whole_places$}{point}{zeros}{fraction}");
        }
        let (first, rest) = digits.split_at(1);
        let (exponent_sign, exponent) = (if point > 0 { '+' } else { '-' }, (point - 1).abs());
        let exponent = if exponent > 99 { "**".into() } else { format!("{exponent:02}") };
        write!(f, "{sign}{first}.{rest}E{exponent_sign}{exponent}")
    }
}

impl fmt::Debug for Real {
    /// Every digit.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}E{}", self.mantissa, 2 * self.scale())
    }
}
