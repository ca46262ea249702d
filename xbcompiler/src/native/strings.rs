//! What native code does with strings without copying them: lengths, parts, single characters and comparisons.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::Location;
use super::offsets::Address;
use super::scratch::Register;
use crate::builtins::ops;
use crate::ir::{Binary, Expr, ExprKind, Relation, XbError};
use crate::storage::in_workspace;

pub const FROM_ONE: (i32, i32) = (1, 32767);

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

    pub fn text_address(&mut self, string: &Expr) -> Option<Location> {
        let (Text::Through(word), _) = self.string_parts(string)? else { return None };
        Some(Location::Memory(word))
    }

    /// A pair of registers with the address and length of a string, of a SEG$ of it, or of a CHR$.
    pub fn slice(&mut self, string: &Expr) -> Option<Register> {
        let pair = self.scratch.take(2)?;
        self.slice_in(string, pair).map(|()| pair)
    }

    pub fn slice_in(&mut self, string: &Expr, pair: Register) -> Option<()> {
        if let Some([code]) = string.as_call(ops::CHARACTER) {
            match code.as_call(ops::CODE_IN_TEXT) {
                Some([address]) => _ = self.compute(address, Some(pair)).and_then(|it| self.own(it, Some(pair)))?,
                _ => {
                    let byte = self.has_characters().then(|| self.character(string))??;
                    self.point_at_character(byte, pair)?;
                }
            }
            self.emit_on(Op::Li, pair + 1, 1);
            return Some(());
        }
        let Some([whole, start, count]) = string.as_call(ops::SEGMENT) else {
            let (text, length) = self.string_parts(string)?;
            self.load_text(text, pair);
            self.store(&length, &Location::Register(pair + 1))?;
            self.release(&length);
            return Some(());
        };
        self.slice_in(whole, pair)?;
        let (text, length) = (Location::Register(pair), Location::Register(pair + 1));
        let skipped = self.before(start)?;
        if skipped != Location::Constant(0) {
            self.add(&text, &skipped, true)?;
            self.add(&length, &skipped, false)?;
            self.release(&skipped);
            self.unless(Condition::Signed(Relation::Greater), |this| this.emit(Op::Clr, [length.operand()]));
        }
        let count = self.argument(count, (0, 32767))?;
        match count {
            Location::Constant(255..) => return Some(()),
            Location::Constant(count) => self.emit_on(Op::Ci, pair + 1, count),
            _ => self.emit(Op::C, [length.operand(), count.operand()]),
        }
        self.unless(Condition::Unsigned(Relation::LessOrEqual), |this| _ = this.store(&count, &length));
        self.release(&count);
        Some(())
    }

    /// How many characters lie before this place.
    fn before(&mut self, start: &Expr) -> Option<Location> {
        if let Some((count, one)) = start.as_binary(Binary::Add)
            && one.as_int() == Some(1)
            && count.range.is_small()
            && count.range.within(0.0, 255.0)
        {
            return self.argument(count, (0, 255));
        }
        Some(match self.argument(start, FROM_ONE)? {
            Location::Constant(start) => Location::Constant(start.wrapping_sub(1)),
            start => {
                let count = self.own(start, None)?;
                self.emit(Op::Dec, [register(count)]);
                Location::Register(count)
            }
        })
    }

    /// The byte of a string of one character: in memory, or the high one of a constant. A SEG$ past the end takes the
    /// slow way.
    pub fn character(&mut self, string: &Expr) -> Option<Location> {
        match &string.kind {
            ExprKind::Text(text) if text.len() == 1 => Some(Location::Constant(i16::from(text[0]) << 8)),
            ExprKind::Call(op, arguments) => match &arguments[..] {
                [code] if *op == ops::CHARACTER => self.attempt(|this| this.byte_of_code(code)).or_else(|| {
                    let code = self.argument(code, (0, 32767)).and_then(|code| self.in_register(code))?;
                    // The caller takes the byte before any other register is given out.
                    self.scratch.release(code);
                    Some(Location::Memory(Operand::Symbolic(in_workspace(code, 1))))
                }),
                [whole, start, count] if *op == ops::SEGMENT && count.as_int() == Some(1) => {
                    self.byte_at(whole, start, |this, is_past| this.fail_if(is_past, None))
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// A pair of registers with that character as a constant string.
    pub fn constant_character(&mut self, byte: Location) -> Option<Register> {
        let pair = self.scratch.take(2)?;
        self.point_at_character(byte, pair)?;
        self.emit_on(Op::Li, pair + 1, 1);
        Some(pair)
    }

    fn point_at_character(&mut self, byte: Location, pointer: Register) -> Option<()> {
        let byte = self.general(byte)?;
        self.combine(Op::Movb, byte, pointer);
        self.emit_on(Op::Srl, pointer, 8);
        self.emit_on(Op::Ai, pointer, Word::named("CHARACTERS"));
        Some(())
    }

    pub fn compare_strings(&mut self, relation: Relation, left: &Expr, right: &Expr) -> Option<Condition> {
        if matches!(&right.kind, ExprKind::Text(text) if text.is_empty()) && matches!(left.kind, ExprKind::Load(_)) {
            let length = self.string_length(left)?;
            return self.compare(relation, length, Location::Constant(0), true);
        }
        let is_whole = |string: &Expr| matches!(string.kind, ExprKind::Load(_) | ExprKind::Text(_));
        if matches!(relation, Relation::Equal | Relation::NotEqual) && is_whole(left) && is_whole(right) {
            return self.compare_wholes(left, right).map(|()| Condition::Signed(relation));
        }
        let (a, b) = (self.slice(left)?, self.slice(right)?);
        let (length, count) = (a + 1, b + 1);
        let done = self.new_label();
        if matches!(relation, Relation::Equal | Relation::NotEqual) {
            self.emit(Op::C, [register(length), register(count)]);
            self.jump(Condition::Signed(Relation::NotEqual), done.clone());
            self.test(count);
            self.jump(Condition::Signed(Relation::Equal), done.clone());
            self.compare_bytes([a, b], count, &done);
        } else {
            // `length` becomes the excess of the first, which decides if the common part doesn't.
            let (again, lengths) = (self.new_label(), self.new_label());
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

    /// For equality alone. Most strings that differ do so in their lengths, which are looked at first.
    fn compare_wholes(&mut self, left: &Expr, right: &Expr) -> Option<()> {
        let ((first, length), (second, other)) = (self.string_parts(left)?, self.string_parts(right)?);
        let (count, done) = (self.scratch.take(1)?, self.new_label());
        self.store(&length, &Location::Register(count))?;
        match other {
            Location::Constant(other) => self.emit_on(Op::Ci, count, other),
            _ => self.emit(Op::C, [register(count), other.operand()]),
        }
        self.jump(Condition::Signed(Relation::NotEqual), done.clone());
        if left.range.low.max(right.range.low) < 1.0 {
            self.test(count);
            self.jump(Condition::Signed(Relation::Equal), done.clone());
        }
        let mut load = |text: Text, length: Location| {
            self.release(&length);
            let pointer = self.scratch.take(1)?;
            self.load_text(text, pointer);
            Some(pointer)
        };
        let pointers = [load(first, length)?, load(second, other)?];
        if left.range.high.min(right.range.high) <= 1.0 {
            self.emit(Op::Cb, pointers.map(Operand::Indirect));
        } else {
            self.compare_bytes(pointers, count, &done);
        }
        self.place_label(done);
        [count, pointers[0], pointers[1]].into_iter().for_each(|register| self.scratch.release(register));
        Some(())
    }

    /// At least one. It leaves for `done` at the first that differ.
    fn compare_bytes(&mut self, pointers: [Register; 2], count: Register, done: &str) {
        let again = self.new_label();
        self.place_label(again.clone());
        self.emit(Op::Cb, pointers.map(Operand::Increment));
        self.jump(Condition::Signed(Relation::NotEqual), done.into());
        self.emit(Op::Dec, [register(count)]);
        self.jump(Condition::Signed(Relation::NotEqual), again);
    }

    fn load_text(&mut self, text: Text, pointer: Register) {
        match text {
            Text::At(label) => self.emit_on(Op::Li, pointer, label),
            Text::Through(word) => self.emit(Op::Mov, [word, register(pointer)]),
        }
    }

    /// ASC of a character of a string.
    pub fn code(&mut self, code: &Expr, wanted: Option<Register>) -> Option<Location> {
        let byte = self.byte_of_code(code)?;
        self.release(&byte);
        let result = wanted.or_else(|| self.scratch.take(1))?;
        self.emit(Op::Movb, [byte.operand(), register(result)]);
        self.emit_on(Op::Srl, result, 8);
        Some(Location::Register(result))
    }

    /// The same, with -1 past the end.
    pub fn code_or_none(&mut self, string: &Expr, start: &Expr) -> Option<Location> {
        let (result, done) = (self.scratch.take(1)?, self.new_label());
        let byte = self.byte_at(string, start, |this, is_past| {
            this.emit(Op::Seto, [register(result)]);
            this.jump(is_past, done.clone());
        })?;
        self.combine(Op::Movb, byte, result);
        self.emit_on(Op::Srl, result, 8);
        self.place_label(done);
        Some(Location::Register(result))
    }

    /// Where in memory that character is, if the expression is such an ASC.
    pub fn byte_of_code(&mut self, code: &Expr) -> Option<Location> {
        if let Some([string, start]) = code.as_call(ops::CODE_AT) {
            let error = (!self.storage.program.integer_dialect).then_some(XbError::BadArgument);
            return self.byte_at(string, start, |this, is_past| this.fail_if(is_past, error));
        }
        let address = &code.as_call(ops::CODE_IN_TEXT)?[0];
        let (base, offset) = match address.as_binary(Binary::Add) {
            Some((base, more)) if more.is_constant() => (base, more.as_int()?),
            _ => (address, 0),
        };
        let base = self.operand(base).and_then(|base| self.in_register(base))?;
        Some(Location::Memory(Address(offset.into(), Some(base)).operand(0)))
    }

    /// `if_past` gets the condition that the string is too short.
    fn byte_at(&mut self, string: &Expr, start: &Expr, if_past: impl FnOnce(&mut Self, Condition)) -> Option<Location> {
        let index = self.argument(start, FROM_ONE).and_then(|start| self.own(start, None))?;
        let (text, length) = self.string_parts(string)?;
        if start.range.rounded().high > string.range.low || self.storage.program.integer_dialect {
            match &length {
                Location::Constant(length) => self.emit_on(Op::Ci, index, *length),
                length => self.emit(Op::C, [register(index), length.operand()]),
            }
            if_past(self, Condition::Unsigned(Relation::Greater));
        }
        let base = match text {
            Text::At(label) => label,
            Text::Through(word) => {
                self.emit(Op::A, [word, register(index)]);
                Word::default()
            }
        };
        self.release(&length);
        Some(Location::Memory(Operand::Indexed(base.plus(-1), index)))
    }
}
