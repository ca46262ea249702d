//! The registers that index arrays: those that are held through a loop, and those that are only remembered.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::Code;
use super::emitter::{Emitter, register};
use super::expectation::Expectation;
use super::expr::Location;
use super::held::Held;
use super::registers::Holding;
use super::scratch::{Offset, Register};
use super::sum::Sum;
use crate::ir::{BlockId, Expr, InstrKind, Shape, Var};
use crate::ranges::Range;
use crate::storage::Form;
use crate::thread::Item;

/// The cycles of an instruction on two registers.
const ADDITION: f64 = 18.0;

/// A word, plus a register or nothing.
pub struct Address(pub Word, pub Option<Register>);

/// A subscript less its constant part, with the bytes from one value to the next and its bounds.
pub struct Term {
    pub base: Expr,
    pub stride: u16,
    pub bounds: (i32, i32),
}

impl Address {
    pub fn operand(&self, bytes: i16) -> Operand {
        match (self.0.plus(bytes), self.1) {
            (word, None) => Operand::Symbolic(word),
            (Word { symbol: None, offset: 0 }, Some(register)) => Operand::Indirect(register),
            (word, Some(register)) => Operand::Indexed(word, register),
        }
    }
}

impl Emitter<'_, '_> {
    /// The address that lies so many bytes into an array, plus these subscripts, which it checks.
    pub fn indexed(&mut self, array: Var, bytes: i16, terms: &[Term]) -> Option<Address> {
        let start = self.storage.address(array).plus(bytes);
        let sum = |term: &Term| Sum::of(&term.base).filter(|sum| sum.variables().all(|var| self.is_steady(var)));
        let key: Option<Vec<(Sum, u16)>> = terms.iter().map(|term| Some((sum(term)?, term.stride))).collect();
        if let Some(known) = self.scratch.offsets.iter().find(|known| Some(&known.subscripts) == key.as_ref()) {
            let known = known.clone();
            // Another array's use of it is a reason to hold the offset, and not the first one's element.
            if let [term] = terms
                && let Some(element) = self.element_of(array, bytes, term)
                && !self.uses.keys().any(|used| matches!(used, Held::Element(..)) && used.serves_for(element))
            {
                self.use_of(element);
            }
            return Some(Address(start, Some(self.remembered_offset(known, terms)?)));
        }
        if let ([term], Some([(sum, _)])) = (terms, key.as_deref())
            && let Some(register) = self.sum_of_offsets(term, sum)
        {
            self.remember_offset(key, terms, register);
            return Some(Address(start, Some(register)));
        }
        let mut values = Vec::new();
        for term in terms {
            values.push((self.subscript(&term.base, term.bounds)?, term.stride));
        }
        for (value, term) in values.iter_mut().zip(terms).filter(|_| key.is_some()) {
            let Some(var) = term.base.as_var() else { continue };
            let element = self.element_of(array, bytes, term).filter(|_| terms.len() == 1);
            let wanted = element.unwrap_or(Held::Offset(var, term.stride));
            *self.uses.entry(wanted).or_default() += wanted.saving() - if terms.len() == 1 { 0.0 } else { ADDITION };
            let serves = |it: &&Holding| it.held.serves_for(wanted);
            let Some(&Holding { held, register }) = self.plan.registers.held_in(self.block).find(serves) else {
                continue;
            };
            self.release(&value.0);
            if let Held::Element(.., own) = held {
                return Some(Address(bytes.wrapping_sub(own).into(), Some(register)));
            }
            *value = (Location::Register(register), 1);
        }
        if let [(Location::Register(register), 1)] = values[..] {
            return Some(Address(start, Some(register)));
        }
        let register = self.weighted_sum(values)?;
        self.remember_offset(key, terms, register);
        Some(Address(start, Some(register)))
    }

    /// What a register would hold to point at the element's integer.
    fn element_of(&self, array: Var, bytes: i16, term: &Term) -> Option<Held> {
        let integer = if self.storage.form(array) == Form::Slot { 2 } else { 0 };
        Some(Held::Element(term.base.as_var()?, term.stride, array, bytes.wrapping_add(integer)))
    }

    fn remember_offset(&mut self, key: Option<Vec<(Sum, u16)>>, terms: &[Term], register: Register) {
        if let Some(subscripts) = key {
            let (number, bounds) = (self.new_number(), terms.iter().map(|term| term.bounds).collect());
            self.scratch.offsets.push(Offset { number, subscripts, bounds, register });
        }
    }

    /// The offset of `I+J` or `I-J` from those of I and J, if it needs no check and both are in registers.
    fn sum_of_offsets(&mut self, term: &Term, sum: &Sum) -> Option<Register> {
        let (&[(first, 1), (second, sign @ (1 | -1))], 0) = (&sum.terms[..], sum.constant) else { return None };
        term.base.range.within(term.bounds.0.into(), term.bounds.1.into()).then_some(())?;
        let parts = [first, second].map(|var| {
            let key = [(Sum { terms: vec![(var, 1)], constant: 0 }, term.stride)];
            let known = self.scratch.offsets.iter().find(|known| known.subscripts == key);
            (Held::Offset(var, term.stride), known.map(|known| (known.register, known.number)))
        });
        let missing = parts.iter().filter(|(_, known)| known.is_none()).count();
        let [first, second] = parts.map(|(held, known)| {
            let Some((register, number)) = known else {
                *self.uses.entry(held).or_default() += ADDITION / missing as f64;
                return self.plan.registers.holder(self.block, held);
            };
            self.last_uses.insert(number, self.at);
            Some(register)
        });
        let (first, second) = (first?, second?);
        // Either may be the register that is taken, if no other is free.
        self.attempt(|this| {
            let result = this.scratch.take(1).filter(|&result| result != second)?;
            this.assume_integers(&term.base);
            this.store(&Location::Register(first), &Location::Register(result))?;
            this.emit(if sign == 1 { Op::A } else { Op::S }, [register(second), register(result)]);
            Some(result)
        })
    }

    /// Whether nothing changes it unseen, and it is never checked.
    fn is_steady(&self, var: Var) -> bool {
        self.storage.program.variable(var).shape == Shape::Scalar
            && self.expectation(var) <= Expectation::Always
            && !self.plan.expectations.is_shared(var)
    }

    /// Checks only the bounds that are tighter than those which it has passed.
    fn remembered_offset(&mut self, mut known: Offset, terms: &[Term]) -> Option<Register> {
        self.scratch.hold(known.register);
        for (term, (least, most)) in terms.iter().zip(&mut known.bounds) {
            let checked = Range { low: (*least).into(), high: (*most).into(), ..Range::ANY };
            let range = term.base.range.meet(checked).unwrap_or(term.base.range);
            if term.base.is_leaf() || !range.within(term.bounds.0.into(), term.bounds.1.into()) {
                // A watched variable must still be seen to be one.
                let range = Range { is_whole: term.base.range.is_small(), ..range };
                let base = if term.base.is_leaf() { Expr { range, ..term.base.clone() } } else { term.base.clone() };
                let value = self.subscript(&base, term.bounds)?;
                self.release(&value);
            } else {
                self.assume_integers(&term.base);
            }
            (*least, *most) = (term.bounds.0.max(*least), term.bounds.1.min(*most));
        }
        self.last_uses.insert(known.number, self.at);
        if let Some(offset) = self.scratch.offsets.iter_mut().find(|it| it.number == known.number) {
            offset.bounds = known.bounds;
        }
        Some(known.register)
    }

    /// Of a sum of steady variables.
    fn assume_integers(&mut self, sum: &Expr) {
        sum.each(&mut |node| {
            if let Some(var) = node.as_var()
                && self.storage.form(var) == Form::Slot
                && !node.range.is_small()
            {
                self.enter_native();
                self.doubts.assumed.insert(var);
            }
        });
    }

    /// A register with a constant, which is remembered. It must be loaded on every way through the instruction.
    pub fn remembered_constant(&mut self, constant: i16) -> Option<Register> {
        let subscripts = vec![(Sum::constant(constant), 1)];
        if let Some(held) = self.use_of(Held::Constant(constant)) {
            return Some(held);
        }
        if let Some(&Offset { number, register, .. }) =
            self.scratch.offsets.iter().find(|it| it.subscripts == subscripts)
        {
            self.scratch.hold(register);
            self.last_uses.insert(number, self.at);
            return Some(register);
        }
        let (register, number) = (self.own(Location::Constant(constant), None)?, self.new_number());
        self.scratch.offsets.push(Offset { number, subscripts, bounds: Vec::new(), register });
        Some(register)
    }

    /// Works out again an offset that a slow way has passed by.
    pub fn restore_offset(&mut self, offset: &Offset) {
        let scaled = |all: Sum, (sum, stride): &(Sum, u16)| all.plus(sum, stride.cast_signed());
        self.load_sum(&offset.subscripts.iter().fold(Sum::default(), scaled), offset.register, self.block);
    }

    /// With the variables where they are in a block. It needs no other register.
    fn load_sum(&mut self, sum: &Sum, result: Register, block: BlockId) {
        let part = |this: &Self, sign: i16| -> Vec<(Location, u16)> {
            let terms = sum.terms.iter().filter(|(_, factor)| factor.signum() == sign);
            terms.map(|&(var, factor)| (this.location_in(block, var), factor.unsigned_abs())).collect()
        };
        let (added, taken) = (part(self, 1), part(self, -1));
        if added.is_empty() && taken.is_empty() {
            return self.emit_on(Op::Li, result, sum.constant);
        }
        self.shift_and_combine(&added, &taken, result);
        if sum.constant != 0 {
            self.emit_on(Op::Ai, result, sum.constant);
        }
    }

    /// Of a plain variable's integer.
    fn location_in(&self, block: BlockId, var: Var) -> Location {
        let in_memory = || Location::Memory(Operand::Symbolic(self.storage.address(var).plus(2)));
        self.plan.registers.holder(block, Held::Variable(var)).map_or_else(in_memory, Location::Register)
    }

    /// Loads a register with what is not a variable, on the way to a block.
    pub fn work_out(&mut self, held: Held, number: Register, block: BlockId) {
        if let Some((var, stride)) = held.index() {
            self.shift_and_add(&[(self.location_in(block, var), stride)], number);
        }
        match held {
            Held::Element(.., array, bytes) => self.emit_on(Op::Ai, number, self.storage.address(array).plus(bytes)),
            Held::Constant(value) => self.emit_on(Op::Li, number, value),
            Held::Variable(_) | Held::Offset(..) => {}
        }
    }

    /// The offsets in registers that an instruction makes stale.
    pub fn stale_offsets(&self, kind: &InstrKind) -> Vec<Holding> {
        let is_stale = |it: &Holding| it.held.index().is_some_and(|(var, _)| kind.written().contains(&var));
        self.plan.registers.held_in(self.block).copied().filter(is_stale).collect()
    }

    pub fn refresh_offsets(&mut self, kind: &InstrKind) {
        let constant = if let InstrKind::Assign(_, value) = kind { value.as_int() } else { None };
        for Holding { held, register: number } in self.stale_offsets(kind) {
            let bytes = |count: i16| count.wrapping_mul(held.index().map_or(0, |(_, stride)| stride.cast_signed()));
            let start = match held {
                Held::Element(.., array, bytes) => self.storage.address(array).plus(bytes),
                _ => Word::default(),
            };
            match (kind.step().map(bytes), constant.map(bytes)) {
                (Some(2), _) if self.step_at_last_use(number) => {}
                (Some(step), _) => _ = self.add(&Location::Register(number), &Location::Constant(step), true),
                (_, Some(offset)) => self.emit_on(Op::Li, number, start.plus(offset)),
                _ => self.work_out(held, number, self.block),
            }
        }
    }

    /// Turns `*R` into `*R+`, if the code runs straight from there. Returns whether it did.
    fn step_at_last_use(&mut self, pointer: Register) -> bool {
        for code in self.code.iter_mut().rev() {
            let instruction = match code {
                Code::Item(Item::Line(_)) => continue,
                Code::Item(Item::Native(it)) if PLAIN.contains(&it.op) => it,
                _ => break,
            };
            let mut uses = instruction.operands.iter_mut().filter(|it| it.register() == Some(pointer));
            match (uses.next(), uses.next()) {
                (None, _) => {}
                (Some(operand @ Operand::Indirect(_)), None) => {
                    *operand = Operand::Increment(pointer);
                    return true;
                }
                _ => break,
            }
        }
        false
    }
}

/// Instructions on words, which use no register that they don't name and go on to the next.
const PLAIN: [Op; 14] = [
    Op::Mov,
    Op::A,
    Op::S,
    Op::Clr,
    Op::Seto,
    Op::Inc,
    Op::Inct,
    Op::Dec,
    Op::Dect,
    Op::Li,
    Op::Ai,
    Op::Andi,
    Op::Sla,
    Op::Sra,
];
