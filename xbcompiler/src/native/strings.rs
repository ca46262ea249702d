//! What native code does with strings without copying them: lengths, parts, single characters and comparisons.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::Location;
use super::scratch::Register;
use crate::builtins::ops;
use crate::ir::{Expr, ExprKind, Relation, XbError};

const FROM_ONE: (i32, i32) = (1, 32767);

/// Where a string's text lies: at a label, or at the address that a word holds.
enum Text {
    At(Word),
    Through(Operand),
}

impl Emitter<'_, '_> {
    pub fn string_length(&mut self, string: &Expr) -> Option<Location> {
        let ExprKind::Load(place) = &string.kind else { return None };
        self.address(place).map(|cell| Location::Memory(cell.operand(2)))
    }

    /// Its text and its length, if they are in CPU memory.
    fn string_parts(&mut self, string: &Expr) -> Option<(Text, Location)> {
        match &string.kind {
            ExprKind::Load(place) if !self.storage.has_far_strings => {
                self.address(place).map(|cell| (Text::Through(cell.operand(0)), Location::Memory(cell.operand(2))))
            }
            ExprKind::Text(text) => {
                let label = self.new_label();
                self.texts.push((label.clone(), text.clone()));
                Some((Text::At(Word::named(label)), Location::Constant(text.len() as i16)))
            }
            _ => None,
        }
    }

    /// A pair of registers with the address and length of a string or of a SEG$ of it.
    pub fn slice(&mut self, string: &Expr) -> Option<Register> {
        let Some([whole, start, count]) = string.as_call(ops::SEGMENT) else {
            let ((text, length), pair) = (self.string_parts(string)?, self.scratch.take(2)?);
            match text {
                Text::At(label) => self.emit_on(Op::Li, pair, label),
                Text::Through(word) => self.emit(Op::Mov, [word, register(pair)]),
            }
            self.store(&length, &Location::Register(pair + 1))?;
            self.release(&length);
            return Some(pair);
        };
        let pair = self.slice(whole)?;
        if start.as_int() != Some(1) {
            let start = self.argument(start, FROM_ONE).and_then(|start| self.own(start, None))?;
            self.emit(Op::Dec, [register(start)]);
            self.emit(Op::A, [register(start), register(pair)]);
            self.combine(Op::S, Location::Register(start), pair + 1);
            self.unless(Condition::Signed(Relation::Greater), |this| this.emit(Op::Clr, [register(pair + 1)]));
        }
        let count = self.argument(count, (0, 32767)).and_then(|count| self.general(count))?;
        self.emit(Op::C, [register(pair + 1), count.operand()]);
        self.unless(Condition::Unsigned(Relation::LessOrEqual), |this| this.combine(Op::Mov, count, pair + 1));
        Some(pair)
    }

    pub fn compare_strings(&mut self, relation: Relation, left: &Expr, right: &Expr) -> Option<Condition> {
        if matches!(&right.kind, ExprKind::Text(text) if text.is_empty()) && matches!(left.kind, ExprKind::Load(_)) {
            let length = self.string_length(left)?;
            return self.compare(relation, length, Location::Constant(0), true);
        }
        let (a, b) = (self.slice(left)?, self.slice(right)?);
        let (length, count) = (a + 1, b + 1);
        let (again, done) = (self.new_label(), self.new_label());
        if matches!(relation, Relation::Equal | Relation::NotEqual) {
            self.emit(Op::C, [register(length), register(count)]);
            self.jump(Condition::Signed(Relation::NotEqual), done.clone());
            self.test(count);
            self.jump(Condition::Signed(Relation::Equal), done.clone());
            self.place_label(again.clone());
            self.emit(Op::Cb, [Operand::Increment(a), Operand::Increment(b)]);
            self.jump(Condition::Signed(Relation::NotEqual), done.clone());
            self.emit(Op::Dec, [register(count)]);
            self.jump(Condition::Signed(Relation::NotEqual), again);
        } else {
            // `length` becomes the excess of the first, which decides if the common part doesn't.
            let lengths = self.new_label();
            self.emit(Op::S, [register(count), register(length)]);
            self.unless(Condition::Signed(Relation::Greater), |this| {
                this.emit(Op::A, [register(length), register(count)])
            });
            self.place_label(again.clone());
            self.emit(Op::Dec, [register(count)]);
            self.jump(Condition::Signed(Relation::Less), lengths.clone());
            self.emit(Op::Cb, [Operand::Increment(a), Operand::Increment(b)]);
            self.jump(Condition::Signed(Relation::Equal), again);
            self.jump(Condition::Always, done.clone());
            self.place_label(lengths);
            self.test(length);
        }
        self.place_label(done);
        [a, length, b, count].into_iter().for_each(|register| self.scratch.release(register));
        Some(Condition::Signed(relation))
    }

    /// The code of one character. Past the end it is an error if `fails`, and is otherwise -1.
    pub fn code_at(&mut self, string: &Expr, start: &Expr, fails: bool) -> Option<Location> {
        let is_checked = !self.storage.program.integer_dialect;
        let (text, length) = self.string_parts(string)?;
        let result = self.argument(start, FROM_ONE).and_then(|start| self.own(start, None))?;
        match &length {
            Location::Constant(length) => self.emit_on(Op::Ci, result, *length),
            length => self.emit(Op::C, [register(result), length.operand()]),
        }
        let is_past = Condition::Unsigned(Relation::Greater);
        let done = self.new_label();
        if fails {
            self.fail_if(is_past, is_checked.then_some(XbError::BadArgument));
        } else {
            self.unless(is_past.opposite(), |this| {
                this.emit(Op::Seto, [register(result)]);
                this.jump(Condition::Always, done.clone());
            });
        }
        let base = match text {
            Text::At(label) => label,
            Text::Through(word) => {
                self.emit(Op::A, [word, register(result)]);
                Word::default()
            }
        };
        self.emit(Op::Movb, [Operand::Indexed(base.plus(-1), result), register(result)]);
        self.emit_on(Op::Srl, result, 8);
        self.release(&length);
        if !fails {
            self.place_label(done);
        }
        Some(Location::Register(result))
    }
}
