//! The operators on 16-bit integers, each with the check that its result is XB's.

use super::code::Condition;
use super::expr::{Location, register, small};
use super::region::Compiler;
use super::registers::Register;
use crate::ir::{Binary, Expr, ExprKind, Relation};

impl Compiler<'_, '_> {
    /// Whether a node's result may not fit, although its operands do.
    pub(super) fn may_overflow(&self, expr: &Expr) -> bool {
        match &expr.kind {
            _ if expr.range.rounds_to_small() => false,
            ExprKind::Binary(op, left, right) => !small(left).binary(*op, small(right)).rounds_to_small(),
            _ => true,
        }
    }

    pub(super) fn binary(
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
            (Binary::Multiply, Some(factor)) => {
                let mut value = self.compute(left, wanted)?;
                if checks && factor != 0 {
                    let limit = 32767 / i32::from(factor).abs();
                    value = self.check(value, small(left), -limit, limit)?;
                }
                return self.multiply_by(value, factor, wanted).map(Location::Register);
            }
            (Binary::Multiply, None) => return self.multiply(left, right, checks),
            (Binary::Divide | Binary::FloorDivide, _) => return self.divide(left, right, op == Binary::Divide, wanted),
            _ => {}
        }
        if op == Binary::Subtract && left.as_int() == Some(0) {
            let result = self.operand(right).and_then(|value| self.own(value, None))?;
            self.emit("NEG", register(result));
            if checks {
                self.fall_back_if(Condition::Overflow);
            }
            return Some(Location::Register(result));
        }
        let result = self.compute(left, wanted).and_then(|value| self.own(value, wanted))?;
        let (other, here) = (self.operand(right)?, Location::Register(result));
        match (op, other) {
            (Binary::Add | Binary::Subtract, other) => {
                self.add(&here, &other, op == Binary::Add)?;
                self.release(&other);
                if checks && other != Location::Constant(0) {
                    self.fall_back_if(Condition::Overflow);
                }
            }
            (Binary::And | Binary::Or, Location::Constant(mask)) => {
                self.emit(if op == Binary::And { "ANDI" } else { "ORI" }, format!("R{result},{mask}"));
                self.status_of = Some(result);
            }
            (Binary::And, other) => {
                let mask = self.own(other, None)?;
                self.emit("INV", register(mask));
                self.combine("SZC", Location::Register(mask), result);
            }
            (Binary::Or, other) => self.combine("SOC", other, result),
            (Binary::Xor, Location::Constant(-1)) => self.emit("INV", register(result)),
            (Binary::Xor, other) => self.general(other).map(|other| self.combine("XOR", other, result))?,
            (_, other) => {
                let other = self.general(other)?;
                self.emit("C", format!("R{result},{}", other.text()));
                let keeps = if op == Binary::Max { Relation::Greater } else { Relation::Less };
                self.unless(Condition::Signed(keeps), |this| this.combine("MOV", other, result));
            }
        }
        Some(here)
    }

    /// Adds or subtracts in place, setting the overflow flag unless the amount is 0.
    pub(super) fn add(&mut self, destination: &Location, amount: &Location, adds: bool) -> Option<()> {
        let signed = match amount {
            Location::Constant(amount) => {
                if adds {
                    Some(*amount)
                } else {
                    amount.checked_neg()
                }
            }
            _ => None,
        };
        match (signed, destination) {
            (Some(0), _) => return Some(()),
            (Some(step @ -2..=2), _) => {
                self.emit(["DECT", "DEC", "", "INC", "INCT"][(step + 2) as usize], destination.text())
            }
            (Some(step), Location::Register(register)) => self.emit("AI", format!("R{register},{step}")),
            _ => {
                let source = self.general(amount.clone())?;
                self.emit(if adds { "A" } else { "S" }, format!("{},{}", source.text(), destination.text()));
                if source != *amount {
                    self.release(&source);
                }
            }
        }
        self.status_of = if let Location::Register(register) = destination { Some(*register) } else { None };
        Some(())
    }

    /// The low word of a product: by shifts and additions where the factor has few bits, else by MPY.
    pub(super) fn multiply_by(&mut self, value: Location, factor: i16, wanted: Option<Register>) -> Option<Register> {
        let size = factor.unsigned_abs();
        let (odd, twos) = (size.checked_shr(size.trailing_zeros()).unwrap_or(0), size.trailing_zeros());
        let result = if odd == 1 {
            self.own(value, wanted)?
        } else if odd > 1 && ((odd - 1).is_power_of_two() || (odd + 1).is_power_of_two()) {
            let value = Location::Register(self.in_register(value)?);
            let result = self.scratch.take(1)?;
            self.store(&value, &Location::Register(result))?;
            let adds = (odd - 1).is_power_of_two();
            self.shift_left(result, if adds { odd - 1 } else { odd + 1 }.ilog2());
            self.combine(if adds { "A" } else { "S" }, value, result);
            result
        } else {
            let value = self.general(value)?;
            let pair = self.scratch.take(2)?;
            self.emit("LI", format!("R{pair},{factor}"));
            return Some(self.low_product(value, pair));
        };
        self.shift_left(result, twos);
        if factor < 0 {
            self.emit("NEG", register(result));
        }
        Some(result)
    }

    fn low_product(&mut self, factor: Location, pair: Register) -> Register {
        self.emit("MPY", format!("{},R{pair}", factor.text()));
        self.release(&factor);
        self.scratch.release(pair);
        pair + 1
    }

    fn shift_left(&mut self, value: Register, places: u32) {
        if places > 0 {
            self.emit("SLA", format!("R{value},{places}"));
            self.status_of = Some(value);
        }
    }

    fn multiply(&mut self, left: &Expr, right: &Expr, checks: bool) -> Option<Location> {
        let factors = [
            (self.operand(left).and_then(|it| self.general(it))?, left),
            (self.operand(right).and_then(|it| self.general(it))?, right),
        ];
        let pair = self.scratch.take(2)?;
        self.emit("MOV", format!("{},R{pair}", factors[0].0.text()));
        self.emit("MPY", format!("{},R{pair}", factors[1].0.text()));
        if checks {
            // MPY is unsigned. Corrected for the signs, the high word must be all copies of the low word's sign.
            for (index, (factor, _)) in factors.iter().enumerate().filter(|(_, (_, expr))| expr.range.low < 0.0) {
                self.emit("MOV", format!("{0},{0}", factor.text()));
                let other = factors[1 - index].0.text();
                self.unless(Condition::Signed(Relation::GreaterOrEqual), |this| {
                    this.emit("S", format!("{other},R{pair}"))
                });
            }
            self.emit("MOV", format!("R{0},R{0}", pair + 1));
            match left.range.low < 0.0 || right.range.low < 0.0 {
                true => {
                    self.unless(Condition::Signed(Relation::GreaterOrEqual), |this| this.emit("INC", register(pair)))
                }
                false => self.fall_back_if(Condition::Signed(Relation::Less)),
            }
            self.emit("MOV", format!("R{pair},R{pair}"));
            self.fall_back_if(Condition::Signed(Relation::NotEqual));
        }
        factors.iter().for_each(|(factor, _)| self.release(factor));
        self.scratch.release(pair);
        Some(Location::Register(pair + 1))
    }

    /// A dividend that is not negative, in a pair of registers. A product, plus a number, may take all 32 bits.
    fn long_dividend(&mut self, dividend: &Expr) -> Option<Register> {
        let (product, addend) =
            dividend.as_binary(Binary::Add).map_or((dividend, None), |(product, addend)| (product, Some(addend)));
        let Some((left, right)) = product.as_binary(Binary::Multiply).filter(|_| !dividend.range.rounds_to_small())
        else {
            let value = self.checked(dividend, 0, 32767)?;
            self.release(&value);
            let pair = self.scratch.take(2)?;
            self.store(&value, &Location::Register(pair + 1))?;
            self.emit("CLR", register(pair));
            return Some(pair);
        };
        let (left, right) = (self.checked(left, 0, 32767)?, self.checked(right, 0, 32767)?);
        let (left, right) = if let Location::Constant(_) = right { (right, left) } else { (left, right) };
        let (right, pair) = (self.general(right)?, self.scratch.take(2)?);
        self.store(&left, &Location::Register(pair))?;
        self.emit("MPY", format!("{},R{pair}", right.text()));
        self.release(&left);
        self.release(&right);
        if let Some(addend) = addend {
            let addend = self.checked(addend, 0, 32767).and_then(|addend| self.general(addend))?;
            self.combine("A", addend, pair + 1);
            self.emit("JNC", "$+4");
            self.emit("INC", register(pair));
        }
        Some(pair)
    }

    /// Gives the pair of registers with the quotient and the remainder. The quotient may take all 16 bits.
    fn long_divide(&mut self, dividend: &Expr, divisor: &Expr) -> Option<Register> {
        let pair = self.long_dividend(dividend)?;
        let divisor = self.checked(divisor, 1, 32767).and_then(|divisor| self.general(divisor))?;
        self.emit("DIV", format!("{},R{pair}", divisor.text()));
        self.release(&divisor);
        if !dividend.range.rounds_to_small() {
            self.fall_back_if(Condition::Overflow);
        }
        Some(pair)
    }

    pub(super) fn remainder(&mut self, dividend: &Expr, divisor: &Expr, wanted: Option<Register>) -> Option<Location> {
        let is_long =
            dividend.any(&mut |node| node.as_binary(Binary::Multiply).is_some()) && !dividend.range.rounds_to_small();
        if let Some(power @ 1..) = divisor.as_int().filter(|divisor| divisor.count_ones() == 1 && !is_long) {
            let result = self.operand(dividend).and_then(|value| self.own(value, wanted))?;
            self.emit("ANDI", format!("R{result},{}", power - 1));
            self.status_of = Some(result);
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
        let is_long = dividend.as_binary(Binary::Multiply).is_some() && !dividend.range.rounds_to_small();
        if let Some(power @ 2..) = divisor.as_int().filter(|divisor| divisor.count_ones() == 1 && !is_long) {
            let result = self.compute(dividend, wanted).and_then(|value| self.own(value, wanted))?;
            if is_exact {
                let mask = self.own(Location::Constant(power - 1), None)?;
                self.emit("CZC", format!("R{mask},R{result}"));
                self.scratch.release(mask);
                self.fall_back_if(Condition::Signed(Relation::NotEqual));
            }
            self.emit("SRA", format!("R{result},{}", power.ilog2()));
            self.status_of = Some(result);
            return Some(Location::Register(result));
        }
        if dividend.range.low < 0.0 && !is_exact && !is_long {
            // Below 0, the quotient rounded down is the complement of that of the complement.
            let sign = self.operand(dividend).and_then(|value| self.own(value, None))?;
            let divisor = self.checked(divisor, 1, 32767).and_then(|divisor| self.general(divisor))?;
            let pair = self.scratch.take(2)?;
            self.emit("MOV", format!("R{sign},R{}", pair + 1));
            self.emit("SRA", format!("R{sign},15"));
            self.emit("XOR", format!("R{sign},R{}", pair + 1));
            self.emit("CLR", register(pair));
            self.combine("DIV", divisor, pair);
            self.combine("XOR", Location::Register(sign), pair);
            self.scratch.release(pair + 1);
            return Some(Location::Register(pair));
        }
        let pair = self.long_divide(dividend, divisor)?;
        if is_exact {
            self.emit("MOV", format!("R{0},R{0}", pair + 1));
            self.fall_back_if(Condition::Signed(Relation::NotEqual));
        }
        if !dividend.range.rounds_to_small() {
            self.emit("MOV", format!("R{pair},R{pair}"));
            self.fall_back_if(Condition::Signed(Relation::Less));
        }
        self.scratch.release(pair + 1);
        Some(Location::Register(pair))
    }
}
