//! DISPLAY AT of a constant text and a whole number, by the routines of `native_display.a99`. What may not fit takes the slow way.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::Location;
use super::scratch::Register;
use super::string_stores::LINK;
use crate::builtins::ops;
use crate::ir::fixed::Fixed;
use crate::ir::{Expr, ExprKind, Relation};
use crate::passes::displays::{COLUMNS, Form, ORIGIN, biased};
use crate::ranges::Range;
use crate::runtime::QUICK;

const TEXT: Register = 2;
const NUMBER: Register = 3;
const PORT: Register = 4;
const BLANKS: Register = 5;
/// Of a word.
const MOST_DIGITS: i16 = 5;

impl Emitter<'_, '_> {
    pub fn display(&mut self) -> Option<()> {
        let values = self.kind(self.at).expressions();
        let [ref number @ .., form, text, first, second] = values[..] else { return None };
        let (form, number) = (Form::from_bits_retain(form.as_int()?), number.first());
        let ExprKind::Text(text) = &text.kind else { return None };
        // A text alone gains too little for the bytes, where they are short.
        (number.is_some() || self.storage.program.flags.contains(QUICK)).then_some(())?;
        // The space is the number's sign.
        let text = biased(&[&text[..], if number.is_some() { b" " } else { b"" }].concat());
        let length = text.len() as i16;
        let space = i16::from(number.is_some() && form.intersects(Form::OPEN | Form::BEFORE_TAB));

        self.require_screen(form)?;
        // From a column that is not known, the blanks reach to the end of the row.
        let is_ragged = form.contains(Form::PLACED)
            && !form.intersects(Form::SIZE | Form::OPEN | Form::BEFORE_TAB)
            && !second.is_constant();
        if is_ragged {
            self.scratch.claim(BLANKS)?;
        }
        let longest = length + if number.is_some() { MOST_DIGITS + space } else { 0 };
        let (address, width) = match form.contains(Form::PLACED) {
            true => self.place(first, second, form, longest, is_ragged)?,
            false => (self.own(Location::Constant(first.as_int()?), None)?, second.as_int()?),
        };
        let digits = width - length - space;
        (digits >= number.is_some().into()).then_some(())?;
        let shown = match number {
            Some(number) => Some(self.shown(number, digits)?),
            None => None,
        };

        self.emit(Op::Mov, [Operand::at("OUT_COLUMN"), Operand::at("PRINT_COLUMN")]);
        self.open_video(address);
        self.scratch.release(address);
        if let Some(shown) = shown {
            self.pass(shown, NUMBER)?;
        }
        [TEXT, PORT, LINK]
            .into_iter()
            .chain((!is_ragged).then_some(BLANKS))
            .try_for_each(|it| self.scratch.claim(it))?;
        if length > 0 {
            let label = self.new_label();
            self.emit_on(Op::Li, TEXT, Word::named(&label));
            self.texts.push((label, text));
        }
        let blanks = match (form.contains(Form::OPEN), number) {
            (true, Some(_)) => Word::named("ROW_SPACE"),
            (true, None) => Word::named("ROW_BLANKS"),
            (false, _) => Word::named("ROW_BLANKS").plus(-2 * (width - length - i16::from(number.is_some()))),
        };
        self.emit_on(Op::Li, PORT, Word::named("VDP_WRITE_PORT"));
        if is_ragged {
            self.emit_on(Op::Ai, BLANKS, blanks.plus(-2 * (COLUMNS + 1 - width)));
        } else {
            self.emit_on(Op::Li, BLANKS, blanks);
        }
        let routine = if number.is_some() { "ROW_NUMBER" } else { "ROW_TEXT" };
        self.emit(Op::Bl, [Operand::Symbolic(Word::named(routine).plus(-2 * length))]);
        Some(())
    }

    /// No batch has the screen, and no earlier part has run past its TAB.
    fn require_screen(&mut self, form: Form) -> Option<()> {
        let (word, differs) = (self.scratch.take(1)?, Condition::Signed(Relation::NotEqual));
        if self.storage.program.code.iter().any(|instr| instr.kind.is_call_of(ops::BEGIN_BATCH)) {
            self.emit(Op::Mov, [Operand::at("BATCH_TOP"), register(word)]);
            self.fail_if(differs, None);
        }
        if form.contains(Form::AFTER_TAB) {
            self.emit(Op::Mov, [Operand::at("OUT_SINK"), register(word)]);
            self.emit_on(Op::Ci, word, Word::named("SCREEN_SINK"));
            self.fail_if(differs, None);
        }
        self.scratch.release(word);
        Some(())
    }

    /// The video address, and a width that any column that passes has. `longest` is all that the items may take.
    /// A ragged row leaves twice its column in BLANKS.
    fn place(
        &mut self,
        row: &Expr,
        column: &Expr,
        form: Form,
        longest: i16,
        is_ragged: bool,
    ) -> Option<(Register, i16)> {
        let rest = column.as_int().filter(|it| (1..=COLUMNS).contains(it)).map(|column| COLUMNS + 1 - column);
        let width = match (form.intersection(Form::SIZE).bits(), rest) {
            (0, Some(rest)) => rest,
            (0, None) if is_ragged || form.contains(Form::OPEN) => longest.max(1),
            (0, None) => return None,
            (size, rest) => size.min(rest.unwrap_or(size)),
        };
        (width <= COLUMNS).then_some(())?;
        let row = self.checked(&self.rounded(row)?, (1, 24))?;
        let column = self.checked(&self.rounded(column)?, (1, (COLUMNS + 1 - width).into()))?;
        if is_ragged {
            self.store(&column, &Location::Register(BLANKS))?;
            self.emit(Op::A, [register(BLANKS), register(BLANKS)]);
        }
        Some((self.video_address(vec![(row, 32), (column, 1)], ORIGIN)?, width))
    }

    /// A number from 0 up, of at most so many digits.
    fn shown(&mut self, number: &Expr, digits: i16) -> Option<Location> {
        let bounds = (0, if digits < MOST_DIGITS { 10_i32.pow(digits as u32) - 1 } else { i16::MAX.into() });
        let number = Fixed::of(number)?.over(1)?;
        if number.as_call(ops::UNSCALE_WIDE).is_none() {
            return self.checked(&number, bounds);
        }
        let ([high, low], spare) = (self.wide_variable(&number)?, self.scratch.take(1)?);
        self.emit(Op::Mov, [high.operand(), register(spare)]);
        self.scratch.release(spare);
        self.fail_if(Condition::Signed(Relation::NotEqual), None);
        self.check(low, Range::SMALL, bounds, None)
    }
}
