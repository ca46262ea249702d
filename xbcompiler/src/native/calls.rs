//! Instructions that need the runtime. Native code works out their integer parts, and calls the routines for the rest.

use super::emitter::{Emitter, State};
use super::expectation::Expectation;
use super::expr::small;
use super::held::Held;
use super::plan::Mode;
use super::registers::Move;
use super::scratch::Register;
use crate::builtins::{Effects, Kind, Traits, ops};
use crate::ir::fixed::Fixed;
use crate::ir::{Binary, Expr, ExprKind, InstrKind, Place, Shape};
use crate::passes::simplify::integer_twin;
use crate::storage::Form;
use crate::thread::{Item, Operation, Value, direct_call};
use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

impl Emitter<'_, '_> {
    /// All of it as threaded code.
    pub fn in_thread(&mut self, kind: &InstrKind) {
        self.with_slots(kind, |this, items| {
            this.enter_thread();
            items.into_iter().for_each(|item| this.push(item));
        });
    }

    pub fn by_routines(&mut self, kind: &InstrKind) {
        let kind = self.prepared(kind);
        match self.mode(self.block) {
            Mode::Direct => {
                self.with_slots(&kind, |this, items| items.into_iter().for_each(|item| this.call_directly(item)))
            }
            _ => self.in_thread(&kind),
        }
        if kind.effects().contains(Effects::OUTSIDE) {
            self.scratch.offsets.clear();
        }
    }

    fn call_directly(&mut self, item: Item) {
        match item {
            Item::Operation(ref operation) if let Some((from, to, words)) = plain_move(operation) => {
                for offset in (0..words).map(|word| 2 * word) {
                    self.emit(Op::Mov, [from, to].map(|place| Operand::Symbolic(place.plus(offset))));
                }
            }
            // A table may follow it, which IP must lead to.
            Item::Operation(operation) => {
                match self.state {
                    State::Native => self.emit(Op::Lwpi, [Operand::plain(Word::named("WS"))]),
                    _ => self.push(Item::Words(vec![Word::here().plus(2)])),
                }
                direct_call(&operation, &self.new_label()).into_iter().for_each(|item| self.push(item));
                (self.state, self.status_of) = (State::Threaded, None);
            }
            item => {
                self.enter_thread();
                self.push(item);
            }
        }
    }

    /// The register of a variable that is a slot holds only its second word, so a routine has to use the slot itself.
    fn with_slots(&mut self, kind: &InstrKind, emit: impl Fn(&mut Self, Vec<Item>)) {
        let (loads, stores): (Vec<Move>, Vec<Move>) = self.spilled(kind).into_iter().partition(|it| it.is_load);
        self.moves(&stores, self.block);
        self.threaded(kind, emit);
        self.moves(&loads, self.block);
    }

    pub fn spilled(&self, kind: &InstrKind) -> Vec<Move> {
        let mut moves = Vec::new();
        for (var, register) in
            self.plan.registers.variables_in(self.block).filter(|it| self.storage.form(it.0) == Form::Slot)
        {
            for (is_used, is_load) in [(kind.reads(var), false), (kind.written().contains(&var), true)] {
                if is_used {
                    moves.push(Move { held: Held::Variable(var), register, is_load });
                }
            }
        }
        moves
    }

    /// With registers in place of the parts that have been worked out.
    fn prepared(&mut self, kind: &InstrKind) -> InstrKind {
        let mut kind = kind.clone();
        match &mut kind {
            InstrKind::Assign(place, value) => {
                // The thread has to know the array if it may have to note a fraction in it.
                let is_watched = self.expectation(place.var) == Expectation::Always;
                let original = place.clone();
                if is_watched || !self.point_at(place) {
                    place.subscripts.iter_mut().for_each(|subscript| self.precompute(subscript, true));
                } else if original.subscripts.iter().all(Expr::is_repeatable) {
                    value.rewrite(&mut |node| match &mut node.kind {
                        ExprKind::Load(read) if *read == original => *read = place.clone(),
                        _ => {}
                    });
                }
                self.precompute(value, false);
            }
            InstrKind::Call(op, _) => {
                let rounds: Vec<bool> =
                    op.supplied().filter(|param| !param.kind.is_out()).map(|param| is_rounded(param.kind)).collect();
                kind.expressions_mut().into_iter().zip(rounds).for_each(|(expr, rounds)| self.precompute(expr, rounds));
            }
            kind => kind.expressions_mut().into_iter().for_each(|expr| self.precompute(expr, false)),
        }
        if let (Some(first), InstrKind::Call(op, _)) =
            (kind.expressions().first().map(|&first| first.clone()), &mut kind)
        {
            *op = integer_twin(op, &first);
        }
        kind
    }

    /// Runs `compute` if that leaves a register free for what comes later.
    fn sparing(&mut self, compute: impl FnOnce(&mut Self) -> Option<Register>) -> Option<Register> {
        self.attempt(|this| compute(this).filter(|_| this.scratch.clone().take(1).is_some()))
    }

    /// Whether it so often is no 16-bit integer that its slow way would be the usual one.
    fn is_doubtful(&self, expr: &Expr) -> bool {
        expr.range.is_bounded() && !expr.range.rounds_to_small()
            || expr.any(&mut |node| match &node.kind {
                ExprKind::Load(place) if self.storage.program.variable(place.var).is_string => false,
                ExprKind::Load(place) if self.storage.register(place.var).is_some() => true,
                ExprKind::Load(place) => self.expectation(place.var) > Expectation::Always && !node.range.is_small(),
                ExprKind::Binary(Binary::Multiply, ..) => {
                    !node.range.rounds_to_small() && node.children().all(|it| !it.is_constant())
                }
                kind => matches!(kind, ExprKind::Binary(Binary::Divide, ..)),
            })
    }

    /// Replaces an element by a reference in a register, if its address can be worked out natively.
    fn point_at(&mut self, place: &mut Place) -> bool {
        let is_plain = |subscript: &Expr| self.rounded(subscript).is_some_and(|it| !self.is_doubtful(&it));
        let is_worthwhile = !place.subscripts.iter().all(Expr::is_constant) && place.subscripts.iter().all(is_plain);
        let Some(pointer) = is_worthwhile.then(|| self.sparing(|this| this.pointer(place))).flatten() else {
            return false;
        };
        *place = self.storage.stand_in(pointer, self.storage.form(place.var), Shape::Reference).into();
        true
    }

    fn precompute(&mut self, expr: &mut Expr, rounds: bool) {
        let stand_in = |this: &Self, register, form, range| Expr {
            range,
            ..Expr::load(this.storage.stand_in(register, form, Shape::Scalar))
        };
        if self.storage.program.is_string(expr) {
            if matches!(expr.kind, ExprKind::Call(..))
                && !self.is_doubtful(expr)
                && let Some(pair) = self.sparing(|this| this.slice(expr))
            {
                return *expr = stand_in(self, pair, Form::Cell, expr.range);
            }
        } else if let Some(integer) = self.integer_part(expr, rounds)
            && let Some(register) =
                self.sparing(|this| this.operand(&integer).and_then(|value| this.in_register(value)))
        {
            return *expr = stand_in(self, register, Form::Word, small(integer.range));
        }
        match &mut expr.kind {
            ExprKind::Load(place) => {
                if !self.point_at(place) {
                    place.subscripts.iter_mut().for_each(|subscript| self.precompute(subscript, true));
                }
            }
            ExprKind::Call(op, arguments) if op.is(Traits::TAKES_SCALED) => {
                if let ExprKind::Load(place) = &mut arguments[0].kind {
                    self.point_at(place);
                }
            }
            ExprKind::Call(op, arguments) => {
                op.supplied()
                    .zip(&mut *arguments)
                    .for_each(|(param, argument)| self.precompute(argument, is_rounded(param.kind)));
                *op = arguments.first().map_or(op, |first| integer_twin(op, first));
            }
            _ => expr.children_mut().for_each(|child| self.precompute(child, false)),
        }
    }

    /// The value as an integer, if it is worth working out here. The thread can fetch a variable as well as this could.
    fn integer_part(&self, expr: &Expr, rounds: bool) -> Option<Expr> {
        let is_held = |var| self.register_of(var).is_some() && self.storage.form(var) == Form::Slot;
        let is_simple = match expr.as_var() {
            Some(var) => !is_held(var) || !expr.range.is_small() && self.doubts.assumed.is_empty(),
            None => expr.is_constant() || expr.as_call(ops::LENGTH).is_some_and(|parts| parts[0].is_leaf()),
        };
        let is_store = matches!(expr.kind, ExprKind::Call(op, _) if op.is(Traits::RESCALES));
        let fixed = Fixed::of(expr).filter(|it| !is_simple && !is_store && (rounds || it.denominator == 1))?;
        Some(fixed.rounded()).filter(|integer| !self.is_doubtful(integer))
    }
}

/// The two places of an operation that only copies so many words.
fn plain_move(operation: &Operation) -> Option<(&Word, &Word, i16)> {
    let [from, to] = &operation.operands[..] else { return None };
    match (&from.value, &to.value, from.check) {
        (Value::Direct(from, Form::Word), Value::Direct(to, Form::Word), None) if operation.op == ops::INT_MOVE => {
            Some((from, to, 1))
        }
        (Value::Direct(from, Form::Slot), Value::Direct(to, Form::Slot), None) if operation.op == ops::NUMBER_MOVE => {
            Some((from, to, 4))
        }
        _ => None,
    }
}

fn is_rounded(kind: Kind) -> bool {
    kind.bounds().is_some() || kind == Kind::Clamped
}
