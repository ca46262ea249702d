//! Integer expressions in registers. `None` means that native code can't do it, or has run out of registers.

use super::code::{Code, Condition};
use super::expectation::Expectation;
use super::region::Compiler;
use super::registers::Register;
use crate::builtins::ops;
use crate::ir::{Binary, Expr, ExprKind, Relation, Unary};
use crate::ranges::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Location {
    Constant(i16),
    Register(Register),
    /// An operand as it is written, and the register that it holds on to.
    Memory(String, Option<Register>),
}

pub fn register(number: Register) -> String {
    format!("R{number}")
}

impl Location {
    pub fn text(&self) -> String {
        match self {
            Location::Constant(value) => value.to_string(),
            Location::Register(number) => register(*number),
            Location::Memory(text, _) => text.clone(),
        }
    }
}

/// Its range, given that it is a 16-bit integer.
pub fn small(expr: &Expr) -> Range {
    expr.range.meet(Range::SMALL).unwrap_or(Range::SMALL)
}

impl Compiler<'_, '_> {
    pub(super) fn operand(&mut self, expr: &Expr) -> Option<Location> {
        self.compute(expr, None)
    }

    /// Where the value is. If it has to be worked out, that is done in `wanted` or else in a scratch register.
    pub(super) fn compute(&mut self, expr: &Expr, wanted: Option<Register>) -> Option<Location> {
        match &expr.kind {
            ExprKind::Number(value) => value.to_i16().map(Location::Constant),
            ExprKind::Text(_) => None,
            ExprKind::Load(place) => {
                let is_known = expr.range.is_small() && !self.storage.program.variable(place.var).is_string;
                if !is_known && self.survey.expectations.of(place.var) == Expectation::Seldom {
                    return None;
                }
                let (value, tag) = self.element(place)?;
                if let Some(tag) = tag.filter(|_| !is_known) {
                    self.compare(Relation::NotEqual, Location::Memory(tag, None), Location::Constant(0), false)?;
                    self.fall_back_if(Condition::Signed(Relation::NotEqual));
                }
                Some(value)
            }
            ExprKind::Round(value, _) | ExprKind::Unary(Unary::Floor, value) => self.compute(value, wanted),
            ExprKind::Unary(Unary::Abs, value) => {
                let result = self.compute(value, wanted).and_then(|value| self.own(value, wanted))?;
                self.emit("ABS", register(result));
                if small(value).contains(-32768.0) && !self.storage.program.integer_dialect {
                    self.fall_back_if(Condition::Overflow);
                }
                Some(Location::Register(result))
            }
            ExprKind::Unary(Unary::Sign, value) => {
                let result = self.compute(value, wanted).and_then(|value| self.own(value, wanted))?;
                let jump = self.compare(Relation::Equal, Location::Register(result), Location::Constant(0), false)?;
                self.scratch.hold(result);
                self.unless(jump, |this| {
                    this.emit("SRA", format!("R{result},15"));
                    this.emit("ORI", format!("R{result},1"));
                });
                Some(Location::Register(result))
            }
            ExprKind::Compare(..) => {
                let result = self.scratch.take(1)?;
                self.emit("CLR", register(result));
                let jump = self.condition(expr, false)?;
                self.unless(jump, |this| this.emit("SETO", register(result)));
                Some(Location::Register(result))
            }
            ExprKind::Binary(op, left, right) => self.binary(expr, *op, left, right, wanted),
            ExprKind::Call(op, arguments) => match &arguments[..] {
                [string] if *op == ops::LENGTH => self.string_parts(string).map(|(_, length)| length),
                [string, start] if *op == ops::CODE_AT || *op == ops::CODE_OR_NONE => {
                    self.code_at(string, start, *op == ops::CODE_AT)
                }
                [base, exponent] if *op == ops::POWER && exponent.as_int() == Some(2) => {
                    self.binary(expr, Binary::Multiply, base, base, None)
                }
                _ => None,
            },
        }
    }

    /// Emits code that `jump` skips.
    pub(super) fn unless(&mut self, jump: Condition, emit: impl FnOnce(&mut Self)) {
        let skip = self.new_label();
        self.code.push(Code::Jump(jump, skip.clone()));
        emit(self);
        self.place_label(skip);
    }

    pub(super) fn release(&mut self, location: &Location) {
        if let Location::Register(register) | Location::Memory(_, Some(register)) = location {
            self.scratch.release(*register);
        }
    }

    /// The value in a register that may be changed: `wanted`, or a scratch one.
    pub(super) fn own(&mut self, value: Location, wanted: Option<Register>) -> Option<Register> {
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
    pub(super) fn in_register(&mut self, value: Location) -> Option<Register> {
        if let Location::Register(register) = value { Some(register) } else { self.own(value, None) }
    }

    /// The value as a general operand.
    pub(super) fn general(&mut self, value: Location) -> Option<Location> {
        if let Location::Constant(_) = value { self.own(value, None).map(Location::Register) } else { Some(value) }
    }

    pub(super) fn store(&mut self, value: &Location, destination: &Location) -> Option<()> {
        match (value, destination) {
            _ if value == destination => return Some(()),
            (Location::Constant(0), _) => self.emit("CLR", destination.text()),
            (Location::Constant(-1), _) => self.emit("SETO", destination.text()),
            (Location::Constant(value), Location::Register(register)) => {
                self.emit("LI", format!("R{register},{value}"))
            }
            _ => {
                let source = self.general(value.clone())?;
                self.emit("MOV", format!("{},{}", source.text(), destination.text()));
                if source != *value {
                    self.release(&source);
                }
                self.status_of = [destination, &source]
                    .into_iter()
                    .find_map(|it| if let Location::Register(r) = it { Some(*r) } else { None });
            }
        }
        Some(())
    }

    /// A two-operand instruction that sets the status from its result.
    pub(super) fn combine(&mut self, mnemonic: &str, source: Location, destination: Register) {
        self.emit(mnemonic, format!("{},R{destination}", source.text()));
        self.release(&source);
        self.status_of = Some(destination);
    }

    /// Sets the status, and gives the one jump, or the cheapest pair, that is taken when the relation holds.
    pub(super) fn compare(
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
                let tested = self.in_register(left.clone())?;
                if self.status_of != Some(tested) {
                    self.emit("MOV", format!("R{tested},R{tested}"));
                    self.status_of = Some(tested);
                }
                self.scratch.release(tested);
                Some(Condition::Signed(relation))
            }
            (left, Location::Constant(bound)) => {
                let strict = match relation {
                    Relation::LessOrEqual => bound.checked_add(1).map(|bound| (Relation::Less, bound)),
                    Relation::GreaterOrEqual => bound.checked_sub(1).map(|bound| (Relation::Greater, bound)),
                    _ => None,
                };
                let (relation, bound) = strict.filter(|_| !is_unsigned).unwrap_or((relation, bound));
                let tested = self.in_register(left)?;
                self.emit("CI", format!("R{tested},{bound}"));
                self.scratch.release(tested);
                Some(if is_unsigned { Condition::Unsigned(relation) } else { Condition::Signed(relation) })
            }
            (left, right) => {
                self.emit("C", format!("{},{}", left.text(), right.text()));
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

    /// The value, after checking as much of these bounds as is not proved.
    pub(super) fn checked(&mut self, expr: &Expr, low: i32, high: i32) -> Option<Location> {
        let value = self.operand(expr)?;
        self.check(value, small(expr), low, high)
    }

    pub(super) fn check(&mut self, value: Location, known: Range, low: i32, high: i32) -> Option<Location> {
        let (may_be_low, may_be_high) = (known.low < f64::from(low), known.high > f64::from(high));
        if !may_be_low && !may_be_high {
            return Some(value);
        }
        let (low, high) = (i16::try_from(low.max(-32768)).ok()?, i16::try_from(high.min(32767)).ok()?);
        let tested = self.in_register(value)?;
        let mut fail_if = |relation, bound, is_unsigned| {
            self.scratch.hold(tested);
            let jump = self.compare(relation, Location::Register(tested), Location::Constant(bound), is_unsigned)?;
            self.fall_back_if(jump);
            Some(())
        };
        // From 0, one unsigned comparison checks both ends.
        let is_from_zero = low == 0 && high > 0 && may_be_high;
        if may_be_low && !is_from_zero {
            fail_if(Relation::Less, low, false)?;
        }
        if may_be_high {
            fail_if(Relation::Greater, high, low >= 0 && high > 0)?;
        }
        Some(Location::Register(tested))
    }
}
