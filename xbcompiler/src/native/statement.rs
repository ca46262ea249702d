//! Assignments, branches and the calls that are done in line.

use super::code::{Code, Condition};
use super::expectation::Expectation;
use super::expr::{Location, register};
use super::region::Compiler;
use super::registers::Register;
use crate::builtins::Op;
use crate::builtins::ops;
use crate::ir::{Argument, Binary, Expr, ExprKind, InstrKind, Place, Relation};
use crate::storage::Form;

/// Roughly what the thread takes more than native code, for an instruction and for each node of its expressions.
const INSTRUCTION_SAVING: f64 = 100.0;
const NODE_SAVING: f64 = 90.0;

impl Compiler<'_, '_> {
    pub(super) fn statement(&mut self, kind: &InstrKind) {
        let is_doubtful = |var| {
            self.survey.expectations.of(var) > Expectation::Always && !self.storage.program.variable(var).is_string
        };
        let mut may_divide = |node: &Expr| match &node.kind {
            ExprKind::Load(place) => is_doubtful(place.var) && !node.range.is_small(),
            kind => matches!(kind, ExprKind::Binary(Binary::Divide, ..)),
        };
        self.has_detour = kind.written().into_iter().any(is_doubtful)
            || kind.expressions().iter().any(|expr| expr.any(&mut may_divide));
        let offsets = self.scratch.offsets.clone();
        let done = self.attempt(|this| match kind {
            InstrKind::Assign(place, value) => this.assign(place, value),
            InstrKind::Branch { condition, when, target } => {
                let jump = this.condition(condition, *when)?;
                if this.has_detour && this.fallback.is_some() {
                    this.scratch.offsets.retain(|offset| offsets.contains(offset));
                }
                let target = this.target(this.survey.flow.position(*target));
                this.code.push(Code::Jump(jump, target));
                Some(())
            }
            InstrKind::Call(op, _) if *op == ops::FORGET_CELLS => {
                this.emit("CLR", "@KEPT_CELLS");
                Some(())
            }
            InstrKind::Call(op, arguments) => this.screen_cell(op, arguments),
            _ => None,
        });
        match (done, self.fallback.take().filter(|_| self.has_detour)) {
            (None, _) => self.escape(kind),
            (Some(()), detour) => {
                let mut nodes = 0.0;
                kind.expressions().iter().for_each(|expr| expr.each(&mut |_| nodes += 1.0));
                self.region.saving += self.weight() * (INSTRUCTION_SAVING + NODE_SAVING * nodes);
                if let Some(detour) = detour {
                    self.scratch.offsets.retain(|offset| offsets.contains(offset));
                    self.detour(detour, kind);
                }
            }
        }
        kind.written().into_iter().for_each(|var| self.note_written(var));
    }

    /// Runs `emit`, and takes back what it did if it gives up.
    pub(super) fn attempt<T>(&mut self, emit: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = (self.code.len(), self.scratch.clone(), self.fallback.clone(), self.status_of);
        let (assumed, cold) = (self.region.assumed.clone(), self.cold.len());
        let result = emit(self);
        if result.is_none() {
            self.code.truncate(before.0);
            self.cold.truncate(cold);
            (self.scratch, self.fallback, self.status_of, self.region.assumed) =
                (before.1, before.2, before.3, assumed);
        }
        result
    }

    /// Where a failed check goes. Nothing that the instruction does may have been done by then.
    pub(super) fn fallback(&mut self) -> String {
        let label = match self.fallback.take() {
            Some(label) => label,
            None if self.has_detour => self.new_label(),
            None => self.way_out(self.at),
        };
        self.fallback.insert(label).clone()
    }

    pub(super) fn fall_back_if(&mut self, condition: Condition) {
        let label = self.fallback();
        self.code.push(Code::Jump(condition, label));
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Option<()> {
        let expectation = self.survey.expectations.of(place.var);
        if expectation == Expectation::Seldom {
            return None;
        }
        let is_here = |expr: &Expr| matches!(&expr.kind, ExprKind::Load(read) if read == place);
        if let ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), first, amount) = &value.kind
            && is_here(first)
            && value.as_remainder().is_none()
            && !amount.reads(place.var)
            && self.is_plain(amount)
        {
            return self.increase(first, *op == Binary::Add, amount, value);
        }
        if let Some(register) = self.register_of(place.var).filter(|_| self.attempt_in_place(place, value)) {
            self.status_of = self.status_of.filter(|&set| set == register);
            return Some(());
        }
        let value = self.operand(value)?;
        let (destination, tag) = self.element(place)?;
        self.store(&value, &destination)?;
        if let Some(tag) = tag {
            self.emit("CLR", tag);
        }
        Some(())
    }

    /// Whether it is sure to stay unchanged by a store to another variable.
    fn is_plain(&self, value: &Expr) -> bool {
        let shape = |var| &self.storage.program.variable(var).shape;
        !value.any(&mut |node| matches!(&node.kind, ExprKind::Load(place) if matches!(shape(place.var), crate::ir::Shape::Reference | crate::ir::Shape::ArrayReference { .. })))
    }

    /// Works the value out in the variable's own register, if its old value is never needed after the first step.
    fn attempt_in_place(&mut self, place: &Place, value: &Expr) -> bool {
        let mut leftmost = value;
        while let ExprKind::Binary(_, first, second) = &leftmost.kind
            && !second.reads(place.var)
        {
            leftmost = first;
        }
        let is_needed_on_failure = value.reads(place.var) || self.storage.program.traps_errors;
        let compute = |this: &mut Self| {
            let (register, start) = (this.register_of(place.var)?, this.code.len());
            this.element(place)?;
            this.compute(value, Some(register))
                .and_then(|result| this.store(&result, &Location::Register(register)))?;
            let fallback = this.fallback.as_ref();
            let is_last = |index: usize| index + 1 == this.code.len() - start;
            let writes = |code: &Code| matches!(code, Code::Text(text, _) if text.contains(&format!("R{register}")));
            let mut after_first_write =
                this.code[start..].iter().enumerate().skip_while(|&(index, code)| !writes(code) || is_last(index));
            let may_fail =
                after_first_write.any(|(_, code)| matches!(code, Code::Jump(_, target) if Some(target) == fallback));
            (!(may_fail && is_needed_on_failure)).then_some(())
        };
        (leftmost.as_var() == Some(place.var) || !leftmost.reads(place.var)) && self.attempt(compute).is_some()
    }

    /// Adds to or takes from a variable where it is, and undoes that if it overflows.
    fn increase(&mut self, current: &Expr, adds: bool, amount: &Expr, sum: &Expr) -> Option<()> {
        let (destination, amount) = (self.operand(current)?, self.operand(amount)?);
        self.add(&destination, &amount, adds)?;
        if self.may_overflow(sum) {
            let (undo, status, fallback) = (self.new_label(), self.status_of, self.fallback());
            self.code.push(Code::Jump(Condition::Overflow, undo.clone()));
            let hot = std::mem::replace(&mut self.code, vec![Code::Label(undo)]);
            let undone = self.add(&destination, &amount, !adds);
            self.code.push(Code::Jump(Condition::Always, fallback));
            let mut cold = std::mem::replace(&mut self.code, hot);
            undone?;
            self.cold.append(&mut cold);
            self.status_of = status;
        }
        Some(())
    }

    /// Leaves the address of the case in hand to jump to, with its table to follow.
    pub(super) fn try_switch(&mut self, selector: &Expr, count: usize) -> bool {
        let jump = |this: &mut Self| {
            let value = this.checked(selector, 1, i32::try_from(count).ok()?)?;
            let (index, table) = (this.own(value, None)?, this.new_label());
            this.emit("A", format!("R{index},R{index}"));
            this.emit("MOV", format!("@{table}-2(R{index}),R{index}"));
            this.emit("B", format!("*R{index}"));
            this.place_label(table);
            Some(())
        };
        self.attempt(jump).is_some()
    }

    /// CALL HCHAR of one cell, and CALL GCHAR.
    fn screen_cell(&mut self, op: &Op, arguments: &[Argument]) -> Option<()> {
        let (true, [Argument::Value(row), Argument::Value(column), third]) =
            (op == ops::PUT_CHARACTER || op == ops::GET_CHARACTER, arguments)
        else {
            return None;
        };
        let address = self.checked(row, 1, 24)?;
        let column = self.checked(column, 1, 32)?;
        let mut constant = if matches!(third, Argument::Value(_)) { 0x4000 - 33 } else { -33 };
        let address = match (address, column) {
            (Location::Constant(row), Location::Constant(column)) => self.own(
                Location::Constant(
                    row.wrapping_mul(32).wrapping_add(column).wrapping_add(std::mem::take(&mut constant)),
                ),
                None,
            )?,
            (Location::Constant(row), column) => {
                constant = constant.wrapping_add(row.wrapping_mul(32));
                self.own(column, None)?
            }
            (row, column) => {
                let address = self.own(row, None)?;
                self.emit("SLA", format!("R{address},5"));
                match column {
                    Location::Constant(column) => constant = constant.wrapping_add(column),
                    column => self.combine("A", column, address),
                }
                address
            }
        };
        self.add(&Location::Register(address), &Location::Constant(constant), true)?;
        match third {
            Argument::Value(code) => {
                let byte = match self.checked(code, 0, 32767)? {
                    Location::Constant(code) => {
                        register(self.own(Location::Constant(code.wrapping_add(96) << 8), None)?)
                    }
                    code => {
                        let code = self.own(code, None)?;
                        self.emit("AI", format!("R{code},BIAS"));
                        low_byte(code)
                    }
                };
                self.set_video_address(address);
                self.emit("MOVB", format!("{byte},@VDP_WRITE_PORT"));
                self.emit("LIMI", "2");
            }
            Argument::Out(var) => {
                let (destination, tag) =
                    self.element(&(*var).into()).filter(|_| self.storage.form(*var) != Form::Cell)?;
                self.set_video_address(address);
                self.emit("LI", format!("R{address},-BIAS*256"));
                self.emit("AB", format!("@VDP_READ_PORT,R{address}"));
                self.emit("LIMI", "2");
                self.emit("SRL", format!("R{address},8"));
                self.store(&Location::Register(address), &destination)?;
                tag.into_iter().for_each(|tag| self.emit("CLR", tag));
            }
            Argument::Label(_) => return None,
        }
        Some(())
    }

    fn set_video_address(&mut self, address: Register) {
        self.emit("LIMI", "0");
        self.emit("MOVB", format!("{},@VDP_ADDRESS_PORT", low_byte(address)));
        self.emit("MOVB", format!("R{address},@VDP_ADDRESS_PORT"));
    }

    /// Compares, and gives the jump that is taken if the condition's being other than 0 equals `when`.
    pub(super) fn condition(&mut self, condition: &Expr, when: bool) -> Option<Condition> {
        let zero = Expr::int(0);
        let (relation, left, right) = match &condition.kind {
            ExprKind::Compare(relation, left, right) => (relation.when(when), &**left, &**right),
            _ => (Relation::NotEqual.when(when), condition, &zero),
        };
        if self.storage.program.is_string(left) {
            return self.compare_strings(left, right).map(|()| Condition::Signed(relation));
        }
        // A/B=INT(A/B) asks whether B divides A.
        let divides = |a: &Expr, b: &Expr| {
            a.as_binary(Binary::Divide).is_some() && a.as_binary(Binary::Divide) == b.as_binary(Binary::FloorDivide)
        };
        if matches!(relation, Relation::Equal | Relation::NotEqual) && (divides(left, right) || divides(right, left)) {
            let mut parts = left.children();
            let remainder = self.remainder(parts.next()?, parts.next()?, None)?;
            return self.compare(relation, remainder, Location::Constant(0), true);
        }
        let (a, b) = (self.operand(left)?, self.operand(right)?);
        self.compare(relation, a, b, left.range.low >= 0.0 && right.range.low >= 0.0)
    }
}

fn low_byte(register: Register) -> String {
    format!("@NATIVE_WS+{}", 2 * register + 1)
}
