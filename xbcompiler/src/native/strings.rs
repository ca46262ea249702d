//! What native code does with strings without copying them: lengths, parts, single characters and comparisons.

use super::code::{Code, Condition};
use super::expr::{Location, register};
use super::region::Compiler;
use super::registers::Register;
use crate::builtins::ops;
use crate::ir::{Expr, ExprKind, Relation};
use crate::thread::bytes_directive;

impl Compiler<'_, '_> {
    /// The operand that holds the address of a string's text, and its length.
    pub(super) fn string_parts(&mut self, string: &Expr) -> Option<(String, Location)> {
        match &string.kind {
            ExprKind::Load(place) => {
                self.address(place).map(|cell| (cell.operand(0), Location::Memory(cell.operand(2), cell.1)))
            }
            ExprKind::Text(text) => {
                let label = self.new_label();
                let bytes = Code::Text(bytes_directive(text), text.len().next_multiple_of(2));
                self.cold.extend([Code::Label(label.clone()), Code::data(&[format!("{label}+2")]), bytes]);
                Some((format!("@{label}"), Location::Constant(text.len() as i16)))
            }
            _ => None,
        }
    }

    fn is_near(&self, string: &Expr) -> Option<()> {
        (!self.storage.has_far_strings || string.is_constant()).then_some(())
    }

    /// A pair of registers with the address and length of a string or of a SEG$ of it.
    pub(super) fn slice(&mut self, string: &Expr) -> Option<Register> {
        let Some([whole, start, count]) = string.as_call(ops::SEGMENT) else {
            self.is_near(string)?;
            let (text, length) = self.string_parts(string)?;
            let pair = self.scratch.take(2)?;
            self.emit("MOV", format!("{text},R{pair}"));
            self.store(&length, &Location::Register(pair + 1))?;
            self.release(&length);
            return Some(pair);
        };
        let pair = self.slice(whole)?;
        let (text, length) = (Location::Register(pair), Location::Register(pair + 1));
        if start.as_int() != Some(1) {
            let start = self.checked(start, 1, 32767).and_then(|start| self.own(start, None))?;
            self.emit("DEC", register(start));
            self.add(&text, &Location::Register(start), true)?;
            self.combine("S", Location::Register(start), pair + 1);
            self.unless(Condition::Signed(Relation::Greater), |this| this.emit("CLR", length.text()));
        }
        let count = self.checked(count, 0, 32767).and_then(|count| self.general(count))?;
        self.emit("C", format!("{},{}", length.text(), count.text()));
        self.unless(Condition::Unsigned(Relation::LessOrEqual), |this| this.combine("MOV", count, pair + 1));
        Some(pair)
    }

    /// Sets the status as a signed comparison of two numbers would.
    pub(super) fn compare_strings(&mut self, left: &Expr, right: &Expr) -> Option<()> {
        let (a, b) = (self.slice(left)?, self.slice(right)?);
        let (excess, count) = (a + 1, b + 1);
        let (again, lengths, done) = (self.new_label(), self.new_label(), self.new_label());
        self.emit("S", format!("R{count},R{excess}"));
        self.unless(Condition::Signed(Relation::Greater), |this| this.emit("A", format!("R{excess},R{count}")));
        self.place_label(again.clone());
        self.emit("DEC", register(count));
        self.code.push(Code::Jump(Condition::Signed(Relation::Less), lengths.clone()));
        self.emit("CB", format!("*R{a}+,*R{b}+"));
        self.code.extend([
            Code::Jump(Condition::Signed(Relation::Equal), again),
            Code::Jump(Condition::Always, done.clone()),
        ]);
        self.place_label(lengths);
        self.emit("MOV", format!("R{excess},R{excess}"));
        self.place_label(done);
        [a, excess, b, count].into_iter().for_each(|register| self.scratch.release(register));
        Some(())
    }

    /// The code of one character. Past the end, it is left to the thread if that is an error, and is otherwise -1.
    pub(super) fn code_at(&mut self, string: &Expr, start: &Expr, fails: bool) -> Option<Location> {
        self.is_near(string)?;
        let result = self.checked(start, 1, 32767).and_then(|start| self.own(start, None))?;
        let (text, length) = self.string_parts(string)?;
        self.scratch.hold(result);
        let is_past = self.compare(Relation::Greater, Location::Register(result), length, start.range.low >= 1.0)?;
        let (past, done) = (if fails { self.fallback() } else { self.new_label() }, self.new_label());
        self.code.push(Code::Jump(is_past, past.clone()));
        self.emit("A", format!("{text},R{result}"));
        self.emit("MOVB", format!("@-1(R{result}),R{result}"));
        self.emit("SRL", format!("R{result},8"));
        if !fails {
            self.cold.extend([
                Code::Label(past),
                Code::instruction("SETO", &format!("R{result}")),
                Code::Jump(Condition::Always, done.clone()),
            ]);
            self.place_label(done);
        }
        Some(Location::Register(result))
    }
}
