//! Integer expressions in registers. `None` means that native code can't do it, or has run out of registers.

use tms9900::Op;
use tms9900::symbolic::Operand;

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expectation::Expectation;
use super::held::Held;
use super::scratch::Register;
use crate::builtins::ops;
use crate::ir::fixed::Fixed;
use crate::ir::{Binary, Expr, ExprKind, Relation, Unary, Var, XbError};
use crate::ranges::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Constant(i16),
    Register(Register),
    /// It holds on to any register that its address needs.
    Memory(Operand),
}

impl Location {
    pub fn operand(&self) -> Operand {
        match self {
            Location::Constant(value) => Operand::plain(*value),
            Location::Register(number) => register(*number),
            Location::Memory(operand) => operand.clone(),
        }
    }

    fn as_register(&self) -> Option<Register> {
        if let Location::Register(number) = self { Some(*number) } else { None }
    }
}

/// The range, given that the value is a 16-bit integer.
pub fn small(range: Range) -> Range {
    range.meet(Range::SMALL).unwrap_or(Range::SMALL)
}

impl Emitter<'_, '_> {
    /// In integers, rounded as a subscript or an argument is.
    pub fn rounded(&self, expr: &Expr) -> Option<Expr> {
        Fixed::of(expr).map(Fixed::rounded)
    }

    pub fn operand(&mut self, expr: &Expr) -> Option<Location> {
        self.compute(expr, None)
    }

    /// Where the value is. If it has to be worked out, that is done in `wanted` or else in a scratch register.
    pub fn compute(&mut self, expr: &Expr, wanted: Option<Register>) -> Option<Location> {
        match &expr.kind {
            ExprKind::Number(value) => value.to_i16().map(Location::Constant),
            ExprKind::Text(_) | ExprKind::Round(..) | ExprKind::Unary(Unary::Floor, _) => None,
            ExprKind::Load(place) => {
                let (value, tag) = self.element(place)?;
                if let Some(tag) = tag.filter(|_| !expr.range.is_small()) {
                    self.expect_integer(place.var, tag)?;
                }
                Some(value)
            }
            ExprKind::Unary(Unary::Abs, value) => {
                let result = self.compute(value, wanted).and_then(|value| self.own(value, wanted))?;
                self.emit(Op::Abs, [register(result)]);
                if small(value.range).contains(-32768.0) && !self.storage.program.integer_dialect {
                    self.fail_if(Condition::Overflow(true), None);
                }
                Some(Location::Register(result))
            }
            ExprKind::Unary(Unary::Sign, value) => self.sign(value, 1, wanted),
            ExprKind::Compare(..) => self.truth(expr, -1),
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right, wanted),
            ExprKind::Call(op, arguments) => match &arguments[..] {
                [string] if *op == ops::LENGTH => self.string_length(string),
                [string] if *op == ops::TEXT_ADDRESS => self.text_address(string),
                [string, start] if *op == ops::CODE_OR_NONE => self.code_or_none(string, start),
                _ if *op == ops::CODE_AT || *op == ops::CODE_IN_TEXT => self.code(expr, wanted),
                [string, sought, start] if *op == ops::POSITION_OF => self.position_of(string, sought, start),
                [base, exponent] if *op == ops::POWER && exponent.as_int() == Some(2) => {
                    let base = Fixed::of(base)?.over(1)?;
                    let square = Expr { range: expr.range, ..Expr::binary(Binary::Multiply, base.clone(), base) };
                    self.operand(&square)
                }
                _ => self.function(op, arguments),
            },
        }
    }

    /// The sign of a value, times a factor.
    pub fn sign(&mut self, value: &Expr, factor: i16, wanted: Option<Register>) -> Option<Location> {
        let result = self.compute(value, wanted).and_then(|value| self.own(value, wanted))?;
        let (done, positive) = (self.new_label(), self.new_label());
        self.test(result);
        self.jump(Condition::Signed(Relation::Equal), done.clone());
        self.jump(Condition::Signed(Relation::Greater), positive.clone());
        self.emit_on(Op::Li, result, factor.checked_neg()?);
        self.jump(Condition::Always, done.clone());
        self.place_label(positive);
        self.emit_on(Op::Li, result, factor);
        self.place_label(done);
        self.status_of = Some(result);
        Some(Location::Register(result))
    }

    /// A constant if a comparison holds, and else 0.
    pub fn truth(&mut self, comparison: &Expr, constant: i16) -> Option<Location> {
        let fails = self.condition(comparison, false)?;
        let result = Location::Register(self.scratch.take(1)?);
        // CLR leaves the status as it is.
        self.emit(Op::Clr, [result.operand()]);
        self.unless(fails, |this| _ = this.store(&Location::Constant(constant), &result));
        Some(result)
    }

    /// Makes sure of a slot's first word: by a guard if the variable is watched, and else by a check.
    pub fn expect_integer(&mut self, var: Var, tag: Operand) -> Option<()> {
        match self.expectation(var) {
            Expectation::Seldom => return None,
            Expectation::Always => {
                self.enter_native();
                self.doubts.assumed.insert(var);
            }
            _ => {
                let spare = self.scratch.take(1)?;
                self.emit(Op::Mov, [tag, register(spare)]);
                self.scratch.release(spare);
                self.fail_if(Condition::Signed(Relation::NotEqual), None);
            }
        }
        Some(())
    }

    pub fn release(&mut self, location: &Location) {
        if let Some(register) = location.operand().register() {
            self.scratch.release(register);
        }
    }

    /// The value in a register that may be changed: `wanted`, or a scratch one.
    pub fn own(&mut self, value: Location, wanted: Option<Register>) -> Option<Register> {
        match value {
            Location::Register(register) if wanted == Some(register) || self.scratch.is_private(register) => {
                return Some(register);
            }
            _ => self.release(&value),
        }
        let register = wanted.or_else(|| self.scratch.take(1))?;
        self.store(&value, &Location::Register(register))?;
        Some(register)
    }

    /// The value in some register.
    pub fn in_register(&mut self, value: Location) -> Option<Register> {
        value.as_register().or_else(|| self.own(value, None))
    }

    /// The value as a general operand.
    pub fn general(&mut self, value: Location) -> Option<Location> {
        let Location::Constant(constant) = value else { return Some(value) };
        self.use_of(Held::Constant(constant)).or_else(|| self.own(value, None)).map(Location::Register)
    }

    pub fn store(&mut self, value: &Location, destination: &Location) -> Option<()> {
        match (value, destination) {
            _ if value == destination => {}
            (Location::Constant(0), _) => self.emit(Op::Clr, [destination.operand()]),
            (Location::Constant(-1), _) => self.emit(Op::Seto, [destination.operand()]),
            (Location::Constant(value), Location::Register(register)) => self.emit_on(Op::Li, *register, *value),
            _ => {
                let source = self.general(value.clone())?;
                self.emit(Op::Mov, [source.operand(), destination.operand()]);
                if source != *value {
                    self.release(&source);
                }
                self.status_of = destination.as_register().or(source.as_register());
            }
        }
        Some(())
    }

    /// A two-operand instruction that sets the status from its result.
    pub fn combine(&mut self, op: Op, source: Location, destination: Register) {
        self.emit(op, [source.operand(), register(destination)]);
        self.release(&source);
        self.status_of = Some(destination);
    }

    /// Sets the status from a register.
    pub fn test(&mut self, tested: Register) {
        if self.status_of != Some(tested) {
            self.emit(Op::Mov, [register(tested), register(tested)]);
            self.status_of = Some(tested);
        }
    }

    /// Sets the status, and gives the one jump, or the cheapest pair, that is taken when the relation holds.
    pub fn compare(
        &mut self,
        relation: Relation,
        left: Location,
        right: Location,
        is_unsigned: bool,
    ) -> Option<Condition> {
        let is_inclusive = matches!(relation, Relation::LessOrEqual | Relation::GreaterOrEqual);
        match (left, right) {
            (left @ Location::Constant(_), right @ (Location::Register(_) | Location::Memory(..))) => {
                self.compare(relation.swapped(), right, left, is_unsigned)
            }
            (left, Location::Constant(0)) => {
                let tested = self.in_register(left)?;
                self.test(tested);
                self.scratch.release(tested);
                Some(if is_unsigned && is_inclusive {
                    Condition::Unsigned(relation)
                } else {
                    Condition::Signed(relation)
                })
            }
            (left, Location::Constant(bound)) => {
                let strict = match relation {
                    Relation::LessOrEqual => bound.checked_add(1).map(|bound| (Relation::Less, bound)),
                    Relation::GreaterOrEqual => bound.checked_sub(1).map(|bound| (Relation::Greater, bound)),
                    _ => None,
                };
                let (relation, bound) = strict.filter(|_| !is_unsigned).unwrap_or((relation, bound));
                let tested = self.in_register(left)?;
                self.emit_on(Op::Ci, tested, bound);
                self.scratch.release(tested);
                Some(if is_unsigned { Condition::Unsigned(relation) } else { Condition::Signed(relation) })
            }
            (left, right) => {
                self.emit(Op::C, [left.operand(), right.operand()]);
                self.release(&left);
                self.release(&right);
                Some(if is_unsigned && is_inclusive {
                    Condition::Unsigned(relation)
                } else {
                    Condition::Signed(relation)
                })
            }
        }
    }

    /// The value, after checking as much of these bounds as is not proved. XB goes on if they fail.
    pub fn checked(&mut self, expr: &Expr, bounds: (i32, i32)) -> Option<Location> {
        let value = self.operand(expr)?;
        self.check(value, expr.range, bounds, None)
    }

    /// An argument, rounded and checked as a routine's is.
    pub fn argument(&mut self, expr: &Expr, bounds: (i32, i32)) -> Option<Location> {
        let integer = self.rounded(expr)?;
        let value = self.operand(&integer)?;
        match self.storage.program.integer_dialect {
            true => Some(value),
            false => self.check(value, integer.range, bounds, Some(XbError::BadValue)),
        }
    }

    pub fn check(
        &mut self,
        value: Location,
        known: Range,
        (low, high): (i32, i32),
        error: Option<XbError>,
    ) -> Option<Location> {
        let known = small(known);
        let (may_be_low, may_be_high) = (known.low < f64::from(low), known.high > f64::from(high));
        if !may_be_low && !may_be_high {
            return Some(value);
        }
        let (low, high) = (i16::try_from(low.max(-32768)).ok()?, i16::try_from(high.min(32767)).ok()?);
        let tested = self.in_register(value)?;
        // From 0, one unsigned comparison checks both ends.
        let is_from_zero = low == 0 && may_be_high;
        match low {
            _ if !may_be_low || is_from_zero => {}
            // An unsigned comparison with the top finds those below 0.
            1 if may_be_high => {
                self.test(tested);
                self.fail_if(Condition::Signed(Relation::Equal), error);
            }
            0 => {
                self.test(tested);
                self.fail_if(Condition::Signed(Relation::Less), error);
            }
            _ => {
                self.emit_on(Op::Ci, tested, low);
                self.fail_if(Condition::Signed(Relation::Less), error);
            }
        }
        if may_be_high {
            self.emit_on(Op::Ci, tested, high);
            self.fail_if(
                if low >= 0 && high >= 0 {
                    Condition::Unsigned(Relation::Greater)
                } else {
                    Condition::Signed(Relation::Greater)
                },
                error,
            );
        }
        Some(Location::Register(tested))
    }
}
