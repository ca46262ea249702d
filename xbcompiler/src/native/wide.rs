//! Integers of two words, the high one first: sums, products of words, and comparisons.

use tms9900::Op;

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::Location;
use super::scratch::Register;
use crate::builtins::ops;
use crate::ir::fixed::Fixed;
use crate::ir::{Binary, Expr, ExprKind, Place, Relation};

const OVERFLOW: Condition = Condition::Overflow(true);

impl Emitter<'_, '_> {
    pub fn assign_wide(&mut self, place: &Place, value: &Expr) -> Option<()> {
        let value = Fixed::of(value)?.numerator;
        if self.attempt(|this| this.increase_wide(place, &value)).is_some() {
            return Some(());
        }
        let pair = self.long(&value)?;
        let slot = self.address(place)?;
        if !self.doubts.assumed.contains(&place.var) {
            self.emit(Op::Clr, [slot.operand(0)]);
        }
        self.emit(Op::Mov, [register(pair), slot.operand(2)]);
        self.emit(Op::Mov, [register(pair + 1), slot.operand(4)]);
        Some(())
    }

    /// Adds a word that is not negative to a variable where it is, or takes it away, and undoes that if it overflows.
    fn increase_wide(&mut self, place: &Place, sum: &Expr) -> Option<()> {
        let ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), first, amount) = &sum.kind else { return None };
        let is_here = matches!(&first.as_call(ops::UNSCALE_WIDE)?[0].kind, ExprKind::Load(read) if read == place);
        (is_here && amount.range.within(0.0, 32767.0) && !amount.reads(place.var) && amount.as_int() != Some(0))
            .then_some(())?;
        let ([high, low], amount) = (self.wide_variable(first)?, self.operand(amount)?);
        let (adds, done, one) = (*op == Binary::Add, self.new_label(), Location::Constant(1));
        self.add(&low, &amount, adds)?;
        self.jump(Condition::Carry(!adds), done.clone());
        self.add(&high, &one, adds)?;
        self.jump(Condition::Overflow(false), done.clone());
        self.add(&high, &one, !adds)?;
        self.add(&low, &amount, !adds)?;
        self.fail_if(Condition::Always, None);
        self.place_label(done);
        Some(())
    }

    /// The low words have their top bits turned over, so that a signed comparison orders them.
    pub fn compare_wide(&mut self, relation: Relation, left: &Expr, right: &Expr) -> Option<Condition> {
        if let Some(limit) = right.as_long() {
            let a = self.long(left)?;
            self.emit_on(Op::Ci, a, (limit >> 16) as i16);
            self.unless(Condition::Signed(Relation::NotEqual), |this| {
                this.emit_on(Op::Ai, a + 1, i16::MIN);
                this.emit_on(Op::Ci, a + 1, limit as i16 ^ i16::MIN);
            });
            [a, a + 1].into_iter().for_each(|register| self.scratch.release(register));
            return Some(Condition::Signed(relation));
        }
        let (a, b) = (self.long(left)?, self.long(right)?);
        self.emit(Op::C, [register(a), register(b)]);
        self.unless(Condition::Signed(Relation::NotEqual), |this| {
            this.emit_on(Op::Ai, a + 1, i16::MIN);
            this.emit_on(Op::Ai, b + 1, i16::MIN);
            this.emit(Op::C, [register(a + 1), register(b + 1)]);
        });
        [a, a + 1, b, b + 1].into_iter().for_each(|register| self.scratch.release(register));
        Some(Condition::Signed(relation))
    }

    /// The value in a pair of registers.
    fn long(&mut self, expr: &Expr) -> Option<Register> {
        let is_wide = expr.any(&mut |node| node.as_call(ops::UNSCALE_WIDE).is_some());
        let by_parts = |this: &mut Self| match &expr.kind {
            ExprKind::Number(_) => {
                let (value, pair) = (expr.as_long()?, this.scratch.take(2)?);
                this.store(&Location::Constant((value >> 16) as i16), &Location::Register(pair))?;
                this.store(&Location::Constant(value as i16), &Location::Register(pair + 1))?;
                Some(pair)
            }
            ExprKind::Call(op, _) if *op == ops::UNSCALE_WIDE => {
                let ([high, low], pair) = (this.wide_variable(expr)?, this.scratch.take(2)?);
                this.emit(Op::Mov, [high.operand(), register(pair)]);
                this.combine(Op::Mov, low, pair + 1);
                Some(pair)
            }
            _ if !is_wide && expr.range.rounds_to_small() || expr.as_remainder().is_some() => None,
            ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), left, right) => {
                this.long_sum(left, right, *op == Binary::Add)
            }
            ExprKind::Binary(Binary::Multiply, left, right) if is_wide => {
                this.long_multiple(left, right.as_int().filter(|&it| it > 1)?)
            }
            ExprKind::Binary(Binary::Multiply, left, right) => this.product(left, right, true),
            _ => None,
        };
        self.attempt(by_parts).or_else(|| self.extended(expr))
    }

    fn extended(&mut self, expr: &Expr) -> Option<Register> {
        let word = self.operand(expr)?;
        self.release(&word);
        let pair = self.scratch.take(2)?;
        self.store(&word, &Location::Register(pair + 1))?;
        if expr.range.low >= 0.0 {
            self.emit(Op::Clr, [register(pair)]);
        } else {
            self.emit(Op::Mov, [register(pair + 1), register(pair)]);
            self.emit_on(Op::Sra, pair, 15);
        }
        Some(pair)
    }

    /// Its two words, of which the second holds on to any register that their address needs.
    pub fn wide_variable(&mut self, expr: &Expr) -> Option<[Location; 2]> {
        let ExprKind::Load(place) = &expr.as_call(ops::UNSCALE_WIDE)?[0].kind else { return None };
        let slot = self.address(place)?;
        self.expect_integer(place.var, slot.operand(0))?;
        Some([2, 4].map(|bytes| Location::Memory(slot.operand(bytes))))
    }

    fn long_sum(&mut self, left: &Expr, right: &Expr, adds: bool) -> Option<Register> {
        let (op, carry, borrow) = if adds { (Op::A, Op::Inc, Op::Dec) } else { (Op::S, Op::Dec, Op::Inc) };
        let step = |this: &mut Self, unless: Condition, op: Op, sum: Register| {
            this.unless(unless, |this| {
                this.emit(op, [register(sum)]);
                this.fail_if(OVERFLOW, None);
            });
        };
        let sum = self.long(left)?;
        // A word that doesn't fit takes the slow way, which a product of two unknowns would do too often.
        let is_product = right.any(&mut |node| {
            node.as_binary(Binary::Multiply).is_some_and(|(a, b)| !a.is_constant() && !b.is_constant())
        });
        let is_word = right.range.rounds_to_small() || !is_product && !right.range.is_bounded();
        let word =
            is_word.then(|| self.attempt(|this| this.operand(right).and_then(|it| this.in_register(it)))).flatten();
        if let Some(word) = word {
            self.emit(op, [register(word), register(sum + 1)]);
            step(self, Condition::Carry(!adds), carry, sum);
            if right.range.low < 0.0 {
                self.test(word);
                step(self, Condition::Signed(Relation::GreaterOrEqual), borrow, sum);
            }
            self.scratch.release(word);
            return Some(sum);
        }
        let in_pair = |this: &mut Self| this.long(right).map(|pair| [pair, pair + 1].map(Location::Register));
        let [high, low] = self.attempt(|this| this.wide_variable(right)).or_else(|| in_pair(self))?;
        self.emit(op, [high.operand(), register(sum)]);
        if let Location::Register(_) = high {
            self.release(&high);
        }
        self.fail_if(OVERFLOW, None);
        self.combine(op, low, sum + 1);
        step(self, Condition::Carry(!adds), carry, sum);
        Some(sum)
    }

    /// One below 0 takes the slow way.
    fn long_multiple(&mut self, value: &Expr, factor: i16) -> Option<Register> {
        let (high, low) = (self.long(value)?, self.scratch.take(2)?);
        self.emit_on(Op::Li, low, factor);
        self.emit(Op::Mpy, [register(high + 1), register(low)]);
        self.emit_on(Op::Li, high + 1, factor);
        self.emit(Op::Mpy, [register(high + 1), register(high)]);
        self.test(high);
        self.fail_if(Condition::Signed(Relation::NotEqual), None);
        self.emit(Op::A, [register(high + 1), register(low)]);
        self.fail_if(Condition::Carry(true), None);
        self.fail_if(Condition::Signed(Relation::Less), None);
        self.scratch.release(high);
        self.scratch.release(high + 1);
        Some(low)
    }
}
