//! Sprites in line. With SPRITE_COPIES their places are also in CPU memory, as `sprite_copies.a99` lays them out.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::builtins::{BIAS, WRITING};
use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::Location;
use super::offsets::Address;
use crate::builtins::{ops, xb256};
use crate::ir::{Argument, Relation};
use crate::passes::copies::{OWN_MOTION, SPRITE_COPIES};

/// The video address of sprite 0, which is none.
const SPRITES: i16 = 0x0300 - 4;
const NUMBERS: (i32, i32) = (1, 28);
const DOTS: (i32, i32) = (1, 256);
/// The frame hook has to be told of a sprite that is put outside these rows.
const SHOWN_ROWS: (i32, i32) = (2, 194);
/// The copy of a deleted sprite's row.
const DELETED: i16 = 0xC1;

impl Emitter<'_, '_> {
    fn has(&self, flag: &str) -> bool {
        self.storage.program.flags.contains(flag)
    }

    /// A sprite's number, less a constant that it is known to have been added to. The copies must not be overrun.
    fn sprite(&mut self, argument: &Argument) -> Option<(Location, i16)> {
        let Argument::Value(value) = argument else { return None };
        match value.range.within(1.0, 28.0) {
            true => self.split_argument(argument, NUMBERS),
            false => Some((self.bounded(argument, NUMBERS)?, 0)),
        }
    }

    /// An argument that takes the slow way outside these bounds, or fails if they are the routine's own.
    fn bounded(&mut self, argument: &Argument, bounds: (i32, i32)) -> Option<Location> {
        let Argument::Value(value) = argument else { return None };
        match self.storage.program.integer_dialect && bounds != DOTS || bounds == SHOWN_ROWS {
            true => self.checked(&self.rounded(value)?, bounds),
            false => self.argument(value, bounds),
        }
    }

    fn copy_of(&mut self, argument: &Argument) -> Option<Address> {
        let (number, more) = self.sprite(argument)?;
        let place = |number: i16| Word::named("SPRITE_PLACES").plus(4 * (number - 1));
        Some(match number {
            Location::Constant(number) => Address(place(number + more), None),
            number => Address(place(more), Some(self.weighted_sum(vec![(number, 4)])?)),
        })
    }

    /// No frame may fall between two readings of the copies.
    fn between_frames(&mut self, read: impl FnOnce(&mut Self)) {
        let moves = self.has(OWN_MOTION);
        if moves {
            self.emit(Op::Limi, [Operand::plain(0)]);
        }
        read(self);
        if moves {
            self.emit(Op::Limi, [Operand::plain(2)]);
        }
    }

    pub fn pattern(&mut self, arguments: &[Argument]) -> Option<()> {
        let ((number, more), (low, high)) = (self.sprite(&arguments[0])?, ops::SPRITE_PATTERN.params[1].kind.bounds()?);
        let (character, added) = self.split_argument(&arguments[1], (low.into(), high.into()))?;
        self.write_video(vec![(number, 4)], SPRITES + 4 * more + 2, vec![(character, BIAS + added)])
    }

    pub fn locate(&mut self, arguments: &[Argument]) -> Option<()> {
        // Flicker keeps count of the sprites that have been shown.
        let (has_copies, rows) = (self.has(SPRITE_COPIES), if self.has(OWN_MOTION) { SHOWN_ROWS } else { DOTS });
        (!has_copies || !self.has(xb256::FLICKER.routine)).then_some(())?;
        let (number, more) = self.sprite(&arguments[0])?;
        let (row, column) = (self.bounded(&arguments[1], rows)?, self.bounded(&arguments[2], DOTS)?);
        let first = SPRITES + 4 * more;
        if !has_copies {
            return self.write_video(vec![(number, 4)], first, vec![(row, -2), (column, -1)]);
        }
        let address = self.video_address(vec![(number, 4)], first + WRITING)?;
        let (row, column) = (self.high_byte(row)?, self.high_byte(column)?);
        self.open_video(address);
        let copy = |offset| Operand::Indexed(Word::named("ROW_OF").plus(offset), address);
        self.emit(Op::Movb, [register(row), copy(0)]);
        self.emit(Op::Movb, [register(column), copy(2)]);
        self.emit_on(Op::Ai, row, -0x100);
        [row, column].into_iter().for_each(|byte| self.emit(Op::Movb, [register(byte), Operand::at("VDP_WRITE_PORT")]));
        self.emit(Op::Limi, [Operand::plain(2)]);
        Some(())
    }

    /// A register with a dot's number, less 1, in its high byte.
    fn high_byte(&mut self, dot: Location) -> Option<u8> {
        if let Location::Constant(dot) = dot {
            return self.own(Location::Constant(dot.wrapping_sub(1) << 8), None);
        }
        let byte = self.own(dot, None)?;
        self.emit(Op::Dec, [register(byte)]);
        self.emit(Op::Swpb, [register(byte)]);
        Some(byte)
    }

    pub fn position(&mut self, arguments: &[Argument]) -> Option<()> {
        let (copy, row, column) = (self.copy_of(&arguments[0])?, self.scratch.take(1)?, self.scratch.take(1)?);
        self.between_frames(|this| {
            this.emit(Op::Movb, [copy.operand(0), register(row)]);
            this.emit(Op::Movb, [copy.operand(2), register(column)]);
        });
        self.emit_on(Op::Srl, row, 8);
        self.emit_on(Op::Srl, column, 8);
        let differs = Condition::Signed(Relation::NotEqual);
        self.unless(differs, |this| {
            this.emit_on(Op::Ci, row, DELETED);
            this.unless(differs, |this| [row, column].into_iter().for_each(|dot| this.emit(Op::Seto, [register(dot)])));
        });
        [row, column].into_iter().for_each(|dot| self.emit(Op::Inc, [register(dot)]));
        self.results(&arguments[1..], [row, column].map(Location::Register))
    }

    /// Of two sprites, with a tolerance that is known.
    pub fn coincidence(&mut self, arguments: &[Argument]) -> Option<()> {
        let Argument::Value(tolerance) = &arguments[2] else { return None };
        let tolerance = tolerance.as_int().filter(|it| (0..=255).contains(it))?;
        let (first, second) = (self.copy_of(&arguments[0])?, self.copy_of(&arguments[1])?);
        let (distance, answer, apart) = (self.scratch.take(1)?, self.scratch.take(1)?, self.new_label());
        self.emit(Op::Clr, [register(answer)]);
        self.between_frames(|this| {
            for offset in [0, 2] {
                this.emit(Op::Clr, [register(distance)]);
                this.emit(Op::Movb, [first.operand(offset), register(distance)]);
                this.emit(Op::Sb, [second.operand(offset), register(distance)]);
                this.unless(Condition::Carry(true), |this| this.emit(Op::Neg, [register(distance)]));
                this.emit_on(Op::Ci, distance, tolerance << 8);
                this.jump(Condition::Unsigned(Relation::Greater), apart.clone());
            }
            this.emit(Op::Seto, [register(answer)]);
            this.place_label(apart);
        });
        self.results(&arguments[3..], [Location::Register(answer)])
    }
}
