//! The operators on 16-bit integers, each with the check that its result is XB's.

use tms9900::Op;

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::{Location, small};
use super::scratch::Register;
use crate::ir::{Binary, Expr, ExprKind, Relation, Unary};

const OVERFLOW: Condition = Condition::Overflow(true);
const NATURAL: (i32, i32) = (0, 32767);
const POSITIVE: (i32, i32) = (1, 32767);

impl Emitter<'_, '_> {
    /// Whether a node's result may not fit, although its operands do.
    pub fn may_overflow(&self, expr: &Expr) -> bool {
        match &expr.kind {
            _ if expr.range.rounds_to_small() => false,
            ExprKind::Binary(op, left, right) => !small(left.range).binary(*op, small(right.range)).rounds_to_small(),
            _ => true,
        }
    }

    pub fn binary(
        &mut self,
        expr: &Expr,
        op: Binary,
        left: &Expr,
        right: &Expr,
        wanted: Option<Register>,
    ) -> Option<Location> {
        if let Some((dividend, divisor)) = expr.as_remainder().filter(|_| !self.storage.program.integer_dialect) {
            return self.remainder(dividend, divisor, wanted);
        }
        let commutes = !matches!(op, Binary::Subtract | Binary::Divide | Binary::FloorDivide);
        // A leaf goes second, where it needs no register; but a variable that is being replaced stays first.
        let is_wanted = wanted.is_some() && left.as_var().and_then(|var| self.register_of(var)) == wanted;
        let swaps = commutes && !is_wanted && (left.is_constant() || left.is_leaf() && !right.is_leaf());
        let (left, right) = if swaps { (right, left) } else { (left, right) };
        let checks = self.may_overflow(expr);
        match (op, right.as_int()) {
            (Binary::Multiply, Some(factor)) => return self.multiply_by_constant(left, factor, checks, wanted),
            (Binary::Multiply, None) => return self.multiply(left, right, checks),
            (Binary::Divide | Binary::FloorDivide, _) => return self.divide(left, right, op == Binary::Divide, wanted),
            _ => {}
        }
        if op == Binary::Subtract && left.as_int() == Some(0) {
            if let ExprKind::Compare(..) = right.kind {
                return self.truth(right, 1);
            }
            let result = self.operand(right).and_then(|value| self.own(value, None))?;
            self.emit(Op::Neg, [register(result)]);
            if checks {
                self.fail_if(OVERFLOW, None);
            }
            self.status_of = Some(result);
            return Some(Location::Register(result));
        }
        let result = self.compute(left, wanted).and_then(|value| self.own(value, wanted))?;
        if let (Binary::Add | Binary::Subtract, ExprKind::Compare(..), false) = (op, &right.kind, checks) {
            let fails = self.condition(right, false)?;
            self.unless(fails, |this| this.emit(if op == Binary::Add { Op::Dec } else { Op::Inc }, [register(result)]));
            return Some(Location::Register(result));
        }
        let (other, here) = (self.operand(right)?, Location::Register(result));
        let keeps = if op == Binary::Max { Relation::Greater } else { Relation::Less };
        match (op, other) {
            (Binary::Add | Binary::Subtract, other) => {
                self.add(&here, &other, op == Binary::Add)?;
                self.release(&other);
                if checks && other != Location::Constant(0) {
                    self.fail_if(OVERFLOW, None);
                }
            }
            (Binary::And, Location::Constant(mask)) => self.emit_on(Op::Andi, result, mask),
            (Binary::Or, Location::Constant(mask)) => self.emit_on(Op::Ori, result, mask),
            (Binary::And, other) => {
                let mask = self.own(other, None)?;
                self.emit(Op::Inv, [register(mask)]);
                self.combine(Op::Szc, Location::Register(mask), result);
            }
            (Binary::Or, other) => self.combine(Op::Soc, other, result),
            (Binary::Xor, Location::Constant(-1)) => self.emit(Op::Inv, [register(result)]),
            (Binary::Xor, other) => self.general(other).map(|other| self.combine(Op::Xor, other, result))?,
            (_, Location::Constant(bound)) => {
                self.emit_on(Op::Ci, result, bound);
                self.unless(Condition::Signed(keeps), |this| this.emit_on(Op::Li, result, bound));
            }
            (_, other) => {
                self.emit(Op::C, [register(result), other.operand()]);
                self.unless(Condition::Signed(keeps), |this| this.combine(Op::Mov, other, result));
            }
        }
        Some(here)
    }

    /// Adds or subtracts in place, setting the overflow flag unless the amount is 0.
    pub fn add(&mut self, destination: &Location, amount: &Location, adds: bool) -> Option<()> {
        let signed = match amount {
            Location::Constant(amount) if adds => Some(*amount),
            Location::Constant(amount) => amount.checked_neg(),
            _ => None,
        };
        match (signed, destination) {
            (Some(0), _) => return Some(()),
            (Some(-2), _) => self.emit(Op::Dect, [destination.operand()]),
            (Some(-1), _) => self.emit(Op::Dec, [destination.operand()]),
            (Some(1), _) => self.emit(Op::Inc, [destination.operand()]),
            (Some(2), _) => self.emit(Op::Inct, [destination.operand()]),
            (Some(step), Location::Register(register)) => self.emit_on(Op::Ai, *register, step),
            _ => {
                let source = self.general(amount.clone())?;
                self.emit(if adds { Op::A } else { Op::S }, [source.operand(), destination.operand()]);
                if source != *amount {
                    self.release(&source);
                }
            }
        }
        self.status_of = if let Location::Register(register) = destination { Some(*register) } else { None };
        Some(())
    }

    fn multiply_by_constant(
        &mut self,
        value: &Expr,
        factor: i16,
        checks: bool,
        wanted: Option<Register>,
    ) -> Option<Location> {
        match &value.kind {
            ExprKind::Compare(..) if !checks => return self.truth(value, factor.wrapping_neg()),
            ExprKind::Unary(Unary::Sign, value) if !checks => return self.sign(value, factor, wanted),
            _ => {}
        }
        let (range, mut location) = (value.range, self.compute(value, wanted)?);
        if factor > 1 && factor.count_ones() == 1 {
            // A shift says whether the sign changed on the way.
            let result = self.own(location, wanted)?;
            self.shift_left(result, factor.ilog2());
            if checks {
                self.fail_if(OVERFLOW, None);
            }
            return Some(Location::Register(result));
        }
        if checks && factor != 0 {
            let limit = 32767 / i32::from(factor).abs();
            location = self.check(location, range, (-limit, limit), None)?;
        }
        if let Some(result) =
            wanted.filter(|&it| location == Location::Register(it) && factor > 1 && factor.count_ones() <= 3)
        {
            // The copy is what is added, so that no move back is needed.
            let (copy, top) = (Location::Register(self.scratch.take(1)?), 1 << factor.ilog2());
            self.store(&location, &copy)?;
            self.shift_and_add(&[(location, top), (copy.clone(), factor.unsigned_abs() - top)], result);
            self.release(&copy);
            return Some(Location::Register(result));
        }
        let result = self.weighted_sum(vec![(location, factor.unsigned_abs())])?;
        if factor < 0 {
            self.emit(Op::Neg, [register(result)]);
        }
        Some(Location::Register(result))
    }

    /// The low word of a sum of products, in a scratch register. A factor with many bits is left to MPY.
    pub fn weighted_sum(&mut self, terms: Vec<(Location, u16)>) -> Option<Register> {
        let (mut parts, mut few) = (Vec::new(), Vec::new());
        for (value, factor) in terms {
            let (value, odd) = (self.general(value)?, factor.checked_shr(factor.trailing_zeros()).unwrap_or(0));
            if factor.count_ones() <= 2 && factor > 0
                || factor.count_ones() == 3 && matches!(value, Location::Register(_))
            {
                few.push((value, factor));
            } else if odd > 1 && (u32::from(odd) + 1).is_power_of_two() && odd < 0x8000 {
                let result = self.scratch.take(1)?;
                self.store(&value, &Location::Register(result))?;
                self.shift_left(result, (odd + 1).ilog2());
                self.combine(Op::S, value, result);
                few.push((Location::Register(result), factor / odd));
            } else {
                let pair = self.scratch.take(2)?;
                self.emit_on(Op::Li, pair, factor.cast_signed());
                self.combine(Op::Mpy, value, pair);
                self.scratch.release(pair);
                self.status_of = None;
                parts.push((Location::Register(pair + 1), 1));
            }
        }
        few.extend(parts);
        few.sort_by_key(|&(_, factor)| std::cmp::Reverse(factor.checked_ilog2()));
        // The first term's own register will do, if it is added only once.
        let result = match few.first()? {
            (Location::Register(first), factor) if factor.count_ones() == 1 && self.scratch.is_private(*first) => {
                *first
            }
            (first @ Location::Memory(_), factor) if factor.count_ones() == 1 => {
                let own = self.own(first.clone(), None)?;
                few[0].0 = Location::Register(own);
                own
            }
            _ => self.scratch.take(1)?,
        };
        self.shift_and_add(&few, result);
        few.iter().filter(|(value, _)| *value != Location::Register(result)).for_each(|(value, _)| self.release(value));
        Some(result)
    }

    pub fn shift_and_add(&mut self, terms: &[(Location, u16)], result: Register) {
        self.shift_and_combine(terms, &[], result);
    }

    /// Adds some products and takes others away, by Horner's rule over the factors' bits, which needs no other register.
    pub fn shift_and_combine(&mut self, added: &[(Location, u16)], taken: &[(Location, u16)], result: Register) {
        let terms = || added.iter().map(|term| (Op::A, term)).chain(taken.iter().map(|term| (Op::S, term)));
        let mut last = None;
        for bit in (0..16).rev() {
            for (op, (value, _)) in terms().filter(|(_, (_, factor))| factor >> bit & 1 == 1) {
                match last.replace(bit) {
                    Some(last) => {
                        self.shift_left(result, last - bit);
                        self.emit(op, [value.operand(), register(result)]);
                    }
                    None if *value == Location::Register(result) => continue,
                    None => {
                        self.emit(Op::Mov, [value.operand(), register(result)]);
                        if op == Op::S {
                            self.emit(Op::Neg, [register(result)]);
                        }
                    }
                }
                self.status_of = Some(result);
            }
        }
        self.shift_left(result, last.unwrap_or(0));
    }

    fn shift_left(&mut self, value: Register, places: u32) {
        if places > 0 {
            self.emit_on(Op::Sla, value, places as i16);
        }
    }

    /// The whole signed product, in a pair of registers. Without `is_whole` only the low word is right.
    pub fn product(&mut self, left: &Expr, right: &Expr, is_whole: bool) -> Option<Register> {
        let (a, b) =
            (self.operand(left).and_then(|it| self.general(it))?, self.operand(right).and_then(|it| self.general(it))?);
        let pair = self.scratch.take(2)?;
        self.emit(Op::Mov, [a.operand(), register(pair)]);
        self.emit(Op::Mpy, [b.operand(), register(pair)]);
        // MPY is unsigned.
        for (factor, other, range) in [(&a, &b, left.range), (&b, &a, right.range)] {
            if is_whole && range.low < 0.0 {
                self.emit(Op::Mov, [factor.operand(), factor.operand()]);
                self.unless(Condition::Signed(Relation::GreaterOrEqual), |this| {
                    this.emit(Op::S, [other.operand(), register(pair)])
                });
            }
        }
        self.release(&a);
        self.release(&b);
        Some(pair)
    }

    fn multiply(&mut self, left: &Expr, right: &Expr, checks: bool) -> Option<Location> {
        let pair = self.product(left, right, checks)?;
        if checks {
            // The high word must be all copies of the low word's sign.
            self.test(pair + 1);
            match left.range.low < 0.0 || right.range.low < 0.0 {
                true => self
                    .unless(Condition::Signed(Relation::GreaterOrEqual), |this| this.emit(Op::Inc, [register(pair)])),
                false => self.fail_if(Condition::Signed(Relation::Less), None),
            }
            self.test(pair);
            self.fail_if(Condition::Signed(Relation::NotEqual), None);
        }
        self.scratch.release(pair);
        Some(Location::Register(pair + 1))
    }

    /// A dividend that is not negative, in a pair of registers. A product, plus a number, may take all 32 bits.
    fn long_dividend(&mut self, dividend: &Expr) -> Option<Register> {
        let (product, addend) =
            dividend.as_binary(Binary::Add).map_or((dividend, None), |(product, addend)| (product, Some(addend)));
        let Some((left, right)) = product.as_binary(Binary::Multiply).filter(|_| !dividend.range.rounds_to_small())
        else {
            let value = self.checked(dividend, NATURAL)?;
            self.release(&value);
            let pair = self.scratch.take(2)?;
            self.store(&value, &Location::Register(pair + 1))?;
            self.emit(Op::Clr, [register(pair)]);
            return Some(pair);
        };
        let (left, right) = (self.checked(left, NATURAL)?, self.checked(right, NATURAL)?);
        let (left, right) = if let Location::Constant(_) = right { (right, left) } else { (left, right) };
        let (right, pair) = (self.general(right)?, self.scratch.take(2)?);
        self.store(&left, &Location::Register(pair))?;
        self.emit(Op::Mpy, [right.operand(), register(pair)]);
        self.release(&left);
        self.release(&right);
        if let Some(addend) = addend {
            let addend = self.checked(addend, NATURAL).and_then(|addend| self.general(addend))?;
            self.combine(Op::A, addend, pair + 1);
            self.unless(Condition::Carry(false), |this| this.emit(Op::Inc, [register(pair)]));
        }
        Some(pair)
    }

    /// Gives the pair of registers with the quotient and the remainder. The quotient may take all 16 bits.
    fn long_divide(&mut self, dividend: &Expr, divisor: &Expr) -> Option<Register> {
        let pair = self.long_dividend(dividend)?;
        let divisor = self.checked(divisor, POSITIVE).and_then(|divisor| self.general(divisor))?;
        self.emit(Op::Div, [divisor.operand(), register(pair)]);
        self.release(&divisor);
        if is_long(dividend) {
            self.fail_if(OVERFLOW, None);
        }
        Some(pair)
    }

    pub fn remainder(&mut self, dividend: &Expr, divisor: &Expr, wanted: Option<Register>) -> Option<Location> {
        if let Some(power @ 1..) = divisor.as_int().filter(|divisor| divisor.count_ones() == 1) {
            // The low bits of a sum or a product don't depend on the high ones.
            let mut wrapping = dividend.clone();
            wrap(&mut wrapping);
            let result = self.compute(&wrapping, wanted).and_then(|value| self.own(value, wanted))?;
            self.emit_on(Op::Andi, result, power - 1);
            return Some(Location::Register(result));
        }
        let pair = self.long_divide(dividend, divisor)?;
        self.scratch.release(pair);
        Some(Location::Register(pair + 1))
    }

    fn divide(
        &mut self,
        dividend: &Expr,
        divisor: &Expr,
        is_exact: bool,
        wanted: Option<Register>,
    ) -> Option<Location> {
        let is_product = dividend.as_binary(Binary::Multiply).is_some() && is_long(dividend);
        if let Some(power @ 2..) =
            divisor.as_int().filter(|divisor| divisor.count_ones() == 1 && !(is_product && dividend.range.low >= 0.0))
        {
            let result = self.compute(dividend, wanted).and_then(|value| self.own(value, wanted))?;
            if is_exact {
                let mask = self.own(Location::Constant(power - 1), None)?;
                self.emit(Op::Czc, [register(mask), register(result)]);
                self.scratch.release(mask);
                self.fail_if(Condition::Signed(Relation::NotEqual), None);
            }
            self.emit_on(Op::Sra, result, power.ilog2() as i16);
            return Some(Location::Register(result));
        }
        if dividend.range.low < 0.0 && !is_exact && !is_product {
            // Below 0, the quotient rounded down is the complement of that of the complement.
            let sign = self.operand(dividend).and_then(|value| self.own(value, None))?;
            let divisor = self.checked(divisor, POSITIVE).and_then(|divisor| self.general(divisor))?;
            let pair = self.scratch.take(2)?;
            self.emit(Op::Mov, [register(sign), register(pair + 1)]);
            self.emit_on(Op::Sra, sign, 15);
            self.emit(Op::Xor, [register(sign), register(pair + 1)]);
            self.emit(Op::Clr, [register(pair)]);
            self.combine(Op::Div, divisor, pair);
            self.combine(Op::Xor, Location::Register(sign), pair);
            self.scratch.release(pair + 1);
            return Some(Location::Register(pair));
        }
        let pair = self.long_divide(dividend, divisor)?;
        if is_exact {
            self.test(pair + 1);
            self.fail_if(Condition::Signed(Relation::NotEqual), None);
        }
        if is_long(dividend) {
            self.test(pair);
            self.fail_if(Condition::Signed(Relation::Less), None);
        }
        self.scratch.release(pair + 1);
        Some(Location::Register(pair))
    }
}

/// Whether [`Emitter::long_dividend`] takes all 32 bits of it.
fn is_long(dividend: &Expr) -> bool {
    let product = dividend.as_binary(Binary::Add).map_or(dividend, |(product, _)| product);
    product.as_binary(Binary::Multiply).is_some() && !dividend.range.rounds_to_small()
}

/// Marks the sums and products at the top of an expression as fitting, as long as XB would have all their digits.
fn wrap(expr: &mut Expr) -> crate::ranges::Range {
    let (own, is_remainder) = (small(expr.range), expr.as_remainder().is_some());
    let ExprKind::Binary(op @ (Binary::Add | Binary::Subtract | Binary::Multiply), left, right) = &mut expr.kind else {
        return own;
    };
    if is_remainder {
        return own;
    }
    let (mut a, mut b) = ((**left).clone(), (**right).clone());
    let reach = wrap(&mut a).binary(*op, wrap(&mut b));
    if !reach.within(-1e10, 1e10) {
        return own;
    }
    (**left, **right, expr.range) = (a, b, crate::ranges::Range::SMALL);
    reach
}
