//! Assignments of strings, and POS, in line or by the routines of `native_strings.a99`, which take R2 to R5.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::Location;
use super::offsets::Address;
use super::plan::Mode;
use super::scratch::Register;
use super::strings::FROM_ONE;
use crate::builtins::{self, ops};
use crate::ir::{Expr, ExprKind, Place, Relation};
use crate::runtime::QUICK;

const TEXT: Register = 2;
const LENGTH: Register = 3;
const CELL: Register = 4;
const SPARE: Register = 5;
pub const LINK: Register = 11;

impl Emitter<'_, '_> {
    /// Whether it is worth the bytes of the routines that stand in for this one.
    fn is_hot(&self, op: &builtins::Op) -> bool {
        let program = self.storage.program;
        self.has_characters() || self.mode(self.block) == Mode::Direct && program.quick_routines.contains(op.routine)
    }

    /// Whether it is worth the bytes of the table of single characters.
    pub fn has_characters(&self) -> bool {
        self.mode(self.block) == Mode::Direct && self.storage.program.flags.contains(QUICK)
    }

    pub fn assign_string(&mut self, place: &Place, value: &Expr) -> Option<()> {
        (!self.storage.has_far_strings).then_some(())?;
        if matches!(&value.kind, ExprKind::Text(text) if text.is_empty()) {
            let cell = self.address(place)?;
            self.emit(Op::Clr, [cell.operand(2)]);
            return Some(());
        }
        (self.is_hot(ops::STRING_SET) || self.is_hot(ops::STRING_APPEND)).then_some(())?;
        match (&value.kind, value.as_call(ops::CONCATENATE)) {
            (_, Some([first, part])) if matches!(&first.kind, ExprKind::Load(read) if read == place) => {
                first.is_repeatable().then(|| self.append(place, part))?
            }
            (ExprKind::Text(_), _) => self.slice(value).and_then(|pair| self.point(place, pair)),
            (ExprKind::Load(_), _) if self.storage.can_share(place, value) => self.share(place, value),
            _ if self.has_characters()
                && self.storage.ranges.of(place.var).high <= 1.0
                && let Some(byte) = self.attempt(|this| this.character(value)) =>
            {
                let pair = self.constant_character(byte)?;
                self.point(place, pair)
            }
            _ => self.copy_text("NATIVE_SET", place, value),
        }
    }

    fn point(&mut self, place: &Place, pair: Register) -> Option<()> {
        let cell = self.address(place)?;
        self.emit(Op::Mov, [register(pair), cell.operand(0)]);
        self.emit(Op::Mov, [register(pair + 1), cell.operand(2)]);
        Some(())
    }

    /// As STRING_SHARE does.
    fn share(&mut self, place: &Place, value: &Expr) -> Option<()> {
        let ExprKind::Load(source) = &value.kind else { return None };
        let (to, from, text) = (self.address(place)?, self.address(source)?, self.scratch.take(1)?);
        self.emit(Op::Mov, [from.operand(0), register(text)]);
        self.emit(Op::Mov, [register(text), to.operand(0)]);
        self.emit(Op::Mov, [from.operand(2), to.operand(2)]);
        self.emit_on(Op::Ai, text, Word::named("MINUS_HEAP"));
        self.emit_on(Op::Ci, text, Word::named("HEAP_SIZE"));
        self.unless(Condition::Unsigned(Relation::GreaterOrEqual), |this| {
            this.emit(Op::Soc, [Operand::at("SHARED_BLOCK"), Operand::Indexed(Word::named("HEAP").plus(-2), text)]);
        });
        Some(())
    }

    fn append(&mut self, place: &Place, part: &Expr) -> Option<()> {
        let Some(byte) = self.attempt(|this| this.character(part)) else {
            return self.copy_text("NATIVE_APPEND", place, part);
        };
        self.pass_byte(byte, TEXT)?;
        self.assign_by("NATIVE_APPEND_CHARACTER", place, &[LENGTH, SPARE, LINK])
    }

    fn copy_text(&mut self, routine: &str, place: &Place, value: &Expr) -> Option<()> {
        self.pass_slice(value)?;
        self.assign_by(routine, place, &[SPARE, LINK])
    }

    fn assign_by(&mut self, routine: &str, place: &Place, spoilt: &[Register]) -> Option<()> {
        match self.address(place)? {
            Address(cell, None) => {
                self.scratch.claim(CELL)?;
                self.emit_on(Op::Li, CELL, cell);
            }
            Address(base, Some(offset)) => {
                self.pass(Location::Register(offset), CELL)?;
                if base != Word::default() {
                    self.emit_on(Op::Ai, CELL, base);
                }
            }
        }
        spoilt.iter().try_for_each(|&spoilt| self.scratch.claim(spoilt))?;
        self.emit(Op::Bl, [Operand::at(routine)]);
        self.word("RESUME_NATIVE");
        Some(())
    }

    /// POS of one character, from a start that leaves nothing in the result's high byte.
    pub fn position_of(&mut self, string: &Expr, sought: &Expr, start: &Expr) -> Option<Location> {
        (self.is_hot(ops::POSITION_OF) && start.range.high <= 256.0).then_some(())?;
        let byte = self.character(sought)?;
        self.pass_byte(byte, CELL)?;
        let start = self.argument(start, FROM_ONE)?;
        self.pass(start, SPARE)?;
        self.pass_slice(string)?;
        self.scratch.claim(LINK)?;
        self.emit(Op::Bl, [Operand::at("NATIVE_FIND")]);
        [LENGTH, CELL, SPARE, LINK].into_iter().for_each(|spoilt| self.scratch.release(spoilt));
        self.status_of = None;
        Some(Location::Register(TEXT))
    }

    pub fn pass(&mut self, value: Location, to: Register) -> Option<()> {
        self.release(&value);
        self.scratch.claim(to)?;
        self.store(&value, &Location::Register(to))
    }

    fn pass_byte(&mut self, byte: Location, to: Register) -> Option<()> {
        let Location::Memory(operand) = &byte else { return self.pass(byte, to) };
        self.release(&byte);
        self.scratch.claim(to)?;
        self.emit(Op::Movb, [operand.clone(), register(to)]);
        Some(())
    }

    pub fn pass_slice(&mut self, string: &Expr) -> Option<()> {
        [TEXT, LENGTH].into_iter().try_for_each(|it| self.scratch.claim(it))?;
        self.slice_in(string, TEXT)
    }
}
