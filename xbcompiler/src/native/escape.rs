//! Instructions that native code runs as a piece of thread, which follows a BLWP and ends with RESUME_NATIVE.

use super::code::{Code, Condition};
use super::expectation::Expectation;
use super::expr::{Location, small};
use super::plan::TURNS;
use super::region::Compiler;
use super::registers::Register;
use crate::builtins::{Kind, ops};
use crate::ir::{Argument, Expr, ExprKind, InstrKind, Place, Relation, Shape, Var};
use crate::passes::simplify::integer_twin;
use crate::storage::{Form, offset};
use crate::thread::{Item, own_stubs};

/// The cycles of going to a thread and coming back.
const CROSSING: f64 = 130.0;
const PART_SAVING: f64 = 250.0;

fn resume() -> Item {
    Item::Words(vec!["RESUME_NATIVE".into()])
}

impl Compiler<'_, '_> {
    /// Works out the integer parts natively, and leaves the rest to a thread.
    pub(super) fn escape(&mut self, kind: &InstrKind) {
        let kind = self.prepared(kind);
        self.thread(kind, self.weight() >= TURNS);
    }

    fn prepared(&mut self, kind: &InstrKind) -> InstrKind {
        (self.has_detour, self.fallback) = (false, None);
        let mut kind = kind.clone();
        match &mut kind {
            InstrKind::Assign(place, value) => {
                let is_reread = value.any(&mut |node| matches!(&node.kind, ExprKind::Load(read) if read == place));
                // The thread has to know the array if it may have to note a fraction in it.
                let is_watched = self.survey.expectations.of(place.var) == Expectation::Always;
                let original = place.clone();
                if is_watched || !self.point_at(place) {
                    place.subscripts.iter_mut().for_each(|subscript| self.precompute(subscript));
                } else if is_reread {
                    value.rewrite(&mut |node| match &mut node.kind {
                        ExprKind::Load(read) if *read == original => *read = place.clone(),
                        _ => {}
                    });
                }
                self.precompute(value);
            }
            kind => kind.expressions_mut().into_iter().for_each(|expr| self.precompute(expr)),
        }
        kind
    }

    /// The thread for when an instruction's numbers turn out not to be integers.
    pub(super) fn detour(&mut self, label: String, kind: &InstrKind) {
        let back = self.new_label();
        let hot = std::mem::replace(&mut self.code, vec![Code::Label(label)]);
        let saving = self.region.saving;
        self.scratch.release_all();
        let mut is_element = |node: &Expr| matches!(&node.kind, ExprKind::Load(place) if !place.subscripts.is_empty());
        // Finding elements natively takes registers, and so what they remember.
        if kind.expressions().iter().any(|expr| expr.any(&mut is_element)) && !matches!(kind, InstrKind::Branch { .. })
        {
            self.scratch.offsets.clear();
            let kind = self.prepared(kind);
            self.thread(kind, false);
            self.scratch.offsets.clear();
        } else {
            self.thread(kind.clone(), false);
        }
        self.region.saving = saving;
        self.code.push(Code::Jump(Condition::Always, back.clone()));
        let mut cold = std::mem::replace(&mut self.code, hot);
        self.cold.append(&mut cold);
        self.place_label(back);
    }

    fn stand_in(&self, register: Register) -> Var {
        self.storage.stand_in(register, Form::Word, Shape::Scalar)
    }

    /// Runs `compute` if that leaves a register free for what comes later.
    fn sparing(&mut self, compute: impl FnOnce(&mut Self) -> Option<Register>) -> Option<Register> {
        let register = self.attempt(|this| compute(this).filter(|_| this.scratch.clone().take(1).is_some()))?;
        self.region.saving += PART_SAVING * self.weight();
        Some(register)
    }

    fn is_doubtful(&self, expr: &Expr) -> bool {
        expr.any(&mut |node| match &node.kind {
            ExprKind::Load(place) if self.storage.program.variable(place.var).is_string => false,
            ExprKind::Load(place) if self.storage.register(place.var).is_some() => true,
            ExprKind::Load(place) => {
                self.survey.expectations.of(place.var) > Expectation::Always && !node.range.is_small()
            }
            kind => matches!(kind, ExprKind::Binary(crate::ir::Binary::Divide, ..)),
        })
    }

    /// Replaces an element by a reference in a register, if its address can be worked out natively.
    fn point_at(&mut self, place: &mut Place) -> bool {
        let is_worthwhile =
            !place.subscripts.iter().all(Expr::is_constant) && !place.subscripts.iter().any(|it| self.is_doubtful(it));
        let pointer = is_worthwhile.then(|| self.sparing(|this| this.pointer(place))).flatten();
        pointer
            .map(|pointer| {
                *place = self.storage.stand_in(pointer, self.storage.form(place.var), Shape::Reference).into()
            })
            .is_some()
    }

    fn precompute(&mut self, expr: &mut Expr) {
        let is_simple = expr.is_leaf() || expr.as_call(ops::LENGTH).is_some_and(|parts| parts[0].is_leaf());
        let is_large = expr.range.is_bounded() && !expr.range.rounds_to_small();
        if !is_simple && !is_large && !self.is_doubtful(expr) {
            let (register, form) = match expr.as_call(ops::SEGMENT) {
                Some(_) => (self.sparing(|this| this.slice(expr)), Form::Cell),
                None if self.storage.program.is_string(expr) => (None, Form::Cell),
                None => (self.sparing(|this| this.operand(expr).and_then(|value| this.in_register(value))), Form::Word),
            };
            if let Some(register) = register {
                *expr = Expr { range: small(expr), ..Expr::load(self.storage.stand_in(register, form, Shape::Scalar)) };
                return;
            }
        }
        if let ExprKind::Load(place) = &mut expr.kind
            && self.point_at(place)
        {
            return;
        }
        expr.children_mut().for_each(|child| self.precompute(child));
    }

    /// Makes the expression read variables from their registers, and as the integers that the region takes them for.
    fn relocate(&mut self, node: &mut Expr) {
        let range = small(node);
        match &mut node.kind {
            ExprKind::Load(place) if self.storage.register(place.var).is_none() && self.note_use(place.var) => {
                self.assume(place.var);
                place.var = self.register_of(place.var).map_or(place.var, |register| self.stand_in(register));
                node.range = range;
            }
            ExprKind::Call(op, arguments) if !arguments.is_empty() => *op = integer_twin(op, &arguments[0]),
            _ => {}
        }
    }

    fn assume(&mut self, var: Var) {
        if self.survey.expectations.of(var) == Expectation::Always {
            self.region.assumed.insert(var);
        }
    }

    /// Where the thread is to store a result. One that may be no integer goes to the variable's home, for `doubtful`.
    fn redirect(&mut self, var: &mut Var, is_small: bool, doubtful: &mut Vec<Var>) {
        if self.storage.register(*var).is_some() {
            return;
        }
        self.assume(*var);
        self.note_use(*var);
        match self.register_of(*var) {
            Some(register) if is_small => *var = self.stand_in(register),
            _ if !is_small && self.survey.expectations.of(*var) == Expectation::Always => doubtful.push(*var),
            Some(_) => doubtful.push(*var),
            None => {}
        }
    }

    fn thread(&mut self, mut kind: InstrKind, is_hot: bool) {
        for expr in kind.expressions_mut() {
            expr.rewrite(&mut |node| self.relocate(node));
        }
        let mut doubtful = Vec::new();
        let taken = self.new_label();
        match &mut kind {
            InstrKind::Assign(place, value) => self.redirect(&mut place.var, value.range.is_small(), &mut doubtful),
            InstrKind::Call(op, arguments) => {
                if let Some(Argument::Value(first)) = arguments.first() {
                    *op = integer_twin(op, first);
                }
                for (param, argument) in op.supplied().zip(arguments) {
                    if let Argument::Out(var) = argument {
                        self.redirect(var, param.kind != Kind::OutNumber, &mut doubtful);
                    }
                }
            }
            InstrKind::Branch { target, .. } => {
                let target = self.target(self.survey.flow.position(*target));
                self.cold.extend([
                    Code::Label(taken.clone()),
                    Code::Thread(resume()),
                    Code::Jump(Condition::Always, target),
                ]);
            }
            _ => {}
        }

        // Straight after another piece of thread, it carries that on.
        let last = self.code.iter().rposition(|code| !matches!(code, Code::Thread(Item::Line(_))));
        match last
            .filter(|&last| matches!(&self.code[last], Code::Thread(Item::Words(words)) if words[0] == "RESUME_NATIVE"))
        {
            Some(last) => drop(self.code.remove(last)),
            None => {
                self.emit("BLWP", "@RUN_THREAD");
                self.region.saving -= CROSSING * self.weight();
            }
        }
        let (end, way_out) = (self.new_label(), self.way_out(self.at));
        self.region.sites += &format!("       DATA {end},{},{way_out}\n", self.storage.program.code[self.at].line);
        let mut items = self.generator.fragment(&kind, &taken);
        if is_hot {
            self.region.size += own_stubs(&mut items);
        }
        items.extend([Item::Label(end), resume()]);
        self.code.extend(items.into_iter().map(Code::Thread));
        self.status_of = None;
        self.take_back(&doubtful);
    }

    /// Reloads what a thread has stored in memory, and leaves the region after this instruction if it is no integer.
    /// The way out stores a register to the second word of its slot, so that word is loaded whatever it holds.
    fn take_back(&mut self, doubtful: &[Var]) {
        for &var in doubtful {
            if let Some(register) = self.register_of(var) {
                self.emit("MOV", format!("@{},R{register}", offset(&self.storage.symbol(var), 2)));
            }
        }
        for &var in doubtful.iter().filter(|&&var| self.survey.expectations.of(var) == Expectation::Always) {
            let is_scalar = self.storage.program.variable(var).shape == Shape::Scalar;
            let tag = Location::Memory(
                format!("@{}", if is_scalar { self.storage.symbol(var) } else { self.storage.flag(var) }),
                None,
            );
            self.emit("MOV", format!("{0},{0}", tag.text()));
            let way_out = self.way_out(self.at + 1);
            self.code.push(Code::Jump(Condition::Signed(Relation::NotEqual), way_out));
        }
    }
}
