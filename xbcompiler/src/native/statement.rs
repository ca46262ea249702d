//! Assignments and branches, and what becomes of the checks in an instruction's native code.

use tms9900::Op;
use tms9900::symbolic::{Instruction, Operand};

use super::code::{Code, Condition};
use super::emitter::{Doubts, Emitter};
use super::expectation::Expectation;
use super::expr::Location;
use super::held::Held;
use super::plan::Mode;
use super::scratch::Register;
use crate::builtins::ops;
use crate::ir::fixed::{self, Fixed};
use crate::ir::{Binary, Expr, ExprKind, InstrKind, Place, Relation, Shape, XbError};
use crate::thread::Item;

impl Emitter<'_, '_> {
    /// The instruction in hand.
    pub fn statement(&mut self) {
        let kind = self.kind(self.at);
        if !self.is_native(self.block) {
            return self.in_thread(kind);
        }
        let (start, offsets) = (self.code.len(), self.scratch.offsets.clone());
        self.doubts = Doubts::default();
        self.scratch.release_all();
        let is_done = self.attempt(|this| this.in_line(kind)).is_some();
        if !is_done {
            self.by_routines(kind);
        }
        kind.written().into_iter().for_each(|var| self.scratch.forget(var));

        let Doubts { label, errors, may_not_fit, assumed, .. } = std::mem::take(&mut self.doubts);
        // Which of two faults XB reports depends on an order that native code doesn't keep.
        let has_routines = |expr: &Expr| expr.any(&mut |node| matches!(node.kind, ExprKind::Call(..)));
        let may_have_others = !is_done
            && (kind.expressions().into_iter().any(|it| has_routines(it) || it.may_warn())
                || self.storage.program.traps_errors);
        let error = errors
            .first()
            .filter(|&first| errors.iter().all(|other| other == first) && !may_not_fit && !may_have_others);
        let slow_way = label.as_ref().filter(|_| error.is_none()).map(|_| self.new_label());
        if let Some(label) = label {
            let stub = match (error, &slow_way) {
                (Some(&error), _) => {
                    Code::Item(Item::Native(Instruction::new(Op::Bl, [Operand::at(native_error(error))])))
                }
                (None, slow_way) => Code::Jump(Condition::Always, slow_way.clone().unwrap_or_default()),
            };
            self.place_failure(start, label, stub);
        }
        if slow_way.is_some() || !assumed.is_empty() {
            // A routine may store a fraction, and what follows must then see its guard.
            let ends_run = (!is_done || matches!(kind, InstrKind::Call(..))) && !kind.written().is_empty()
                || !self.stale_offsets(kind).is_empty();
            self.add_slow_way(start, slow_way, assumed, offsets, ends_run);
        }
    }

    /// Puts the code for a failed check at the first, so that the others reach it by a short jump.
    fn place_failure(&mut self, start: usize, label: String, stub: Code) {
        let is_check = |code: &Code| matches!(code, Code::Jump(_, target) if *target == label);
        let Some(first) = self.code[start..].iter().position(is_check).map(|index| start + index) else { return };
        let Code::Jump(condition, _) = self.code[first] else { return };
        let skip = self.new_label();
        let code = [
            Code::Jump(condition.opposite(), skip.clone()),
            Code::Item(Item::Label(label)),
            stub,
            Code::Item(Item::Label(skip)),
        ];
        self.code.splice(first..=first, code);
    }

    /// A check, before which nothing that the instruction does may have been done. With no error, XB would go on.
    pub fn fail_if(&mut self, condition: Condition, error: Option<XbError>) {
        match error {
            Some(error) => self.doubts.errors.push(error),
            None => self.doubts.may_not_fit = true,
        }
        let label = self.doubts.label.take().unwrap_or_else(|| self.new_label());
        self.jump(condition, label.clone());
        self.doubts.label = Some(label);
    }

    fn in_line(&mut self, kind: &InstrKind) -> Option<()> {
        match kind {
            InstrKind::Assign(place, value) if value.as_call(ops::RESCALE_WIDE).is_some() => {
                self.assign_wide(place, value)
            }
            InstrKind::Assign(place, value) if self.storage.program.is_string(value) => {
                self.assign_string(place, value)
            }
            InstrKind::Assign(place, value) => self.assign(place, &Fixed::of(value)?.over(1)?),
            InstrKind::Branch { condition, when, target } => {
                let chance = self.attempt(|this| this.chance(condition, *when));
                chance.or_else(|| self.condition(condition, *when)).map(|it| self.branch(it, *target))
            }
            InstrKind::Switch { selector, targets, is_call } => self.switch(selector, targets, *is_call),
            InstrKind::Bind(reference, place) => self.bind(*reference, place),
            InstrKind::Call(op, arguments) => self.builtin(op, arguments),
            _ => None,
        }
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Option<()> {
        if self.expectation(place.var) == Expectation::Seldom && !value.range.is_small() {
            return None;
        }
        let is_here = |expr: &Expr| matches!(&expr.kind, ExprKind::Load(read) if read == place);
        if let ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), first, amount) = &value.kind
            && is_here(first)
            && value.as_remainder().is_none()
            && !amount.reads(place.var)
            && self.is_plain(amount)
        {
            // The target's subscripts are the ones that still need their checks.
            let current = Expr { range: first.range, ..Expr::load(place.clone()) };
            return self.increase(&current, *op == Binary::Add, amount, value);
        }
        let held = self.register_of(place.var);
        let in_place = held.and_then(|held| self.attempt(|this| this.in_place(place, value, held)));
        let value = in_place.or_else(|| self.operand(value))?;
        self.store_in(place, &value)
    }

    /// Stores an integer in a variable or an element.
    pub fn store_in(&mut self, place: &Place, value: &Location) -> Option<()> {
        let (destination, tag) = self.element(place)?;
        let is_hot = self.mode(self.block) == Mode::Direct;
        let has_slow_way = is_hot || self.doubts.may_not_fit || !self.doubts.assumed.is_empty();
        match tag {
            Some(_) if has_slow_way && self.expectation(place.var) == Expectation::Always => {
                _ = self.doubts.assumed.insert(place.var)
            }
            Some(tag) => {
                // CLR leaves the status as it is.
                let status = self.status_of;
                self.emit(Op::Clr, [tag]);
                self.status_of = status;
            }
            None => {}
        }
        match (value, &destination) {
            (&Location::Constant(constant), Location::Memory(_)) if !matches!(constant, -1 | 0) => {
                let source = self.remembered_constant(constant)?;
                self.scratch.release(source);
                self.store(&Location::Register(source), &destination)
            }
            _ => self.store(value, &destination),
        }
    }

    /// Whether it is sure to stay unchanged by a store to another variable.
    fn is_plain(&self, value: &Expr) -> bool {
        let is_reference =
            |var| matches!(self.storage.program.variable(var).shape, Shape::Reference | Shape::ArrayReference { .. });
        !value.any(&mut |node| matches!(&node.kind, ExprKind::Load(place) if is_reference(place.var)))
    }

    /// Works the value out in the variable's own register, if its old value is never needed after the first step.
    fn in_place(&mut self, place: &Place, value: &Expr, held: Register) -> Option<Location> {
        let mut leftmost = value;
        while let ExprKind::Binary(_, first, second) = &leftmost.kind
            && !second.reads(place.var)
        {
            leftmost = first;
        }
        (leftmost.as_var() == Some(place.var) || !leftmost.reads(place.var)).then_some(())?;
        let start = self.code.len();
        let result = self.compute(value, Some(held))?;
        let writes = |code: &&Code| matches!(code, Code::Item(Item::Native(it)) if writes_to(it, held));
        let mut after_first_write = self.code[start..].iter().skip_while(|code| !writes(code));
        let may_fail = after_first_write
            .any(|code| matches!(code, Code::Jump(_, target) if Some(target) == self.doubts.label.as_ref()));
        (!may_fail || !value.reads(place.var) && self.doubts.errors.is_empty()).then_some(result)
    }

    /// Adds to or takes from a variable where it is, and undoes that if it overflows.
    fn increase(&mut self, current: &Expr, adds: bool, amount: &Expr, sum: &Expr) -> Option<()> {
        let (destination, amount) = (self.operand(current)?, self.operand(amount)?);
        self.add(&destination, &amount, adds)?;
        if self.may_overflow(sum) && amount != Location::Constant(0) {
            let (fits, status) = (self.new_label(), self.status_of);
            self.jump(Condition::Overflow(false), fits.clone());
            self.add(&destination, &amount, !adds)?;
            self.fail_if(Condition::Always, None);
            self.place_label(fits);
            self.status_of = status;
        }
        Some(())
    }

    /// Compares, and gives the jump that is taken if the condition's being other than 0 equals `when`.
    pub fn condition(&mut self, condition: &Expr, when: bool) -> Option<Condition> {
        let zero = Expr::int(0);
        let (relation, left, right) = match &condition.kind {
            ExprKind::Compare(relation, left, right) => (relation.when(when), &**left, &**right),
            _ => (Relation::NotEqual.when(when), condition, &zero),
        };
        if self.storage.program.is_string(left) {
            return self.compare_strings(relation, left, right);
        }
        // A/B=INT(A/B) asks whether B divides A.
        let divides = |a: &Expr, b: &Expr| {
            a.as_binary(Binary::Divide).is_some() && a.as_binary(Binary::Divide) == b.as_binary(Binary::FloorDivide)
        };
        if matches!(relation, Relation::Equal | Relation::NotEqual) && (divides(left, right) || divides(right, left)) {
            let mut parts = left.children().map(Fixed::of);
            let ([dividend, divisor], _) = fixed::alike(parts.next()??, parts.next()??)?;
            let remainder = self.remainder(&dividend, &divisor, None)?;
            return self.compare(relation, remainder, Location::Constant(0), true);
        }
        let ([left, right], _) = fixed::alike(Fixed::of(left)?, Fixed::of(right)?)?;
        // In memory it has to be loaded first.
        if let Some(var) = left.as_var().filter(|_| right.is_constant()) {
            self.use_of(Held::Variable(var));
        }
        let in_words = |this: &mut Self| {
            let (a, b) = (this.operand(&left)?, this.operand(&right)?);
            this.compare(relation, a, b, left.range.low >= 0.0 && right.range.low >= 0.0)
        };
        self.attempt(in_words).or_else(|| self.compare_wide(relation, &left, &right))
    }
}

fn writes_to(instruction: &Instruction, register: Register) -> bool {
    let target = instruction.operands.iter().rfind(|operand| !matches!(operand, Operand::Plain(_)));
    target == Some(&Operand::Register(register))
        && !matches!(instruction.op, Op::C | Op::Ci | Op::Cb | Op::Czc | Op::Coc)
}

fn native_error(error: XbError) -> &'static str {
    match error {
        XbError::BadSubscript => "NATIVE_BAD_SUBSCRIPT",
        XbError::BadArgument => "NATIVE_BAD_ARGUMENT",
        _ => "NATIVE_BAD_VALUE",
    }
}
