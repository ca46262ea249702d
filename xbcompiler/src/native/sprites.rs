//! Sprites in line. With SPRITE_COPIES their places are also in CPU memory, as `sprite_copies.a99` lays them out.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::builtins::{BIAS, WRITING};
use super::code::Condition;
use super::elements::split_constant;
use super::emitter::{Emitter, register};
use super::expr::{Location, small};
use super::offsets::Address;
use crate::builtins::{self, ops, xb256};
use crate::ir::{Argument, Expr, Relation, XbError};
use crate::passes::copies::{OWN_MOTION, SPRITE_COPIES};
use crate::ranges::Range;
use crate::runtime::QUICK;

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
        match value.range.within(1.0, 28.0) || !self.storage.program.integer_dialect {
            true => self.split_argument(argument, NUMBERS),
            false => Some((self.checked(&self.rounded(value)?, NUMBERS)?, 0)),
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

    /// The video chip's byte for the argument at this index.
    fn attribute(&mut self, op: &builtins::Op, arguments: &[Argument], index: usize, bias: i16) -> Option<Operand> {
        let (Argument::Value(whole), (low, high)) = (&arguments[index], op.params[index].kind.bounds()?) else {
            return None;
        };
        let (value, added) = self.split_argument(&arguments[index], (low.into(), high.into()))?;
        let is_byte = whole.range.within((-bias).into(), (255 - bias).into());
        if is_byte && self.has(QUICK) && !matches!(value, Location::Constant(_)) {
            // The table of characters does the addition.
            return Some(Operand::Indexed(Word::named("CHARACTERS").plus(bias + added), self.in_register(value)?));
        }
        self.byte(value, bias + added)
    }

    /// PATTERN or COLOR: the byte at this offset among the sprite's attributes.
    pub fn restyle(&mut self, op: &builtins::Op, arguments: &[Argument], offset: i16, bias: i16) -> Option<()> {
        let (number, more) = self.sprite(&arguments[0])?;
        self.write_video(vec![(number, 4)], SPRITES + 4 * more + offset, |this| this.attribute(op, arguments, 1, bias))
    }

    /// DELSPRITE, where no sprite moves.
    pub fn hide(&mut self, number: &Argument) -> Option<()> {
        let [row, column] = [DELETED + 1, 1].map(|dot| Argument::Value(Expr::int(dot)));
        self.locate(ops::LOCATE, &[number.clone(), row, column], [1, 2])
    }

    /// Writes a sprite's place, from the arguments at these indices, and its pattern and colour if the routine has them.
    pub fn locate(&mut self, op: &builtins::Op, arguments: &[Argument], [row, column]: [usize; 2]) -> Option<()> {
        let (has_copies, rows) = (self.has(SPRITE_COPIES), if self.has(OWN_MOTION) { SHOWN_ROWS } else { DOTS });
        let (number, more) = self.sprite(&arguments[0])?;
        let row = self.dot(&arguments[row], rows, if has_copies { 1 } else { 2 })?;
        let column = self.dot(&arguments[column], DOTS, 1)?;
        let address = self.video_address(vec![(number, 4)], SPRITES + 4 * more + WRITING)?;
        let attributes: &[(usize, i16)] = match op {
            _ if op == ops::SHOW_SPRITE => &[(1, BIAS), (2, -1)],
            _ if op == ops::LOCATE_PATTERN => &[(3, BIAS)],
            _ => &[],
        };
        let mut bytes = vec![register(row), register(column)];
        for &(index, bias) in attributes {
            bytes.push(self.attribute(op, arguments, index, bias)?);
        }
        if self.has(xb256::FLICKER.routine) {
            // The slow way tells it of a sprite that is higher than any shown so far.
            self.emit(Op::C, [register(address), Operand::at("LAST_SHOWN")]);
            self.fail_if(Condition::Unsigned(Relation::Greater), None);
        }
        self.open_video(address);
        if has_copies {
            let copy = |offset| Operand::Indexed(Word::named("ROW_OF").plus(offset), address);
            self.emit(Op::Movb, [register(row), copy(0)]);
            self.emit(Op::Movb, [register(column), copy(2)]);
            self.emit_on(Op::Ai, row, -0x100);
        }
        self.close_video(bytes);
        Some(())
    }

    /// A register with a dot's number, less so much, in its high byte. It is checked while it counts from 0, by one comparison.
    fn dot(&mut self, argument: &Argument, (low, high): (i32, i32), less: i16) -> Option<u8> {
        let Argument::Value(value) = argument else { return None };
        let integer = self.rounded(value)?;
        let (base, added) = split_constant(&integer);
        let Some(base) = base else {
            let dot = i16::try_from(added).ok().filter(|_| (low..=high).contains(&added))?;
            return self.own(Location::Constant((dot - less) << 8), None);
        };
        // A sum that wraps round is far from any dot.
        (added.abs() < 1000).then_some(())?;
        let byte = self.operand(base).and_then(|base| self.own(base, None))?;
        let (held, is_any) = (Location::Register(byte), (low, high) == DOTS);
        let mut rest = added as i16 - less;
        if !(integer.range.within(low.into(), high.into()) || is_any && self.storage.program.integer_dialect) {
            self.add(&held, &Location::Constant((added - low) as i16), true)?;
            let (Range { low: least, high: most, .. }, low_dot) = (small(integer.range), f64::from(low));
            let known = if least < -30_000.0 { Range::SMALL } else { Range::whole(least - low_dot, most - low_dot) };
            self.check(held.clone(), known, (0, high - low), is_any.then_some(XbError::BadValue))?;
            rest = low as i16 - less;
        }
        self.add(&held, &Location::Constant(rest), true)?;
        self.emit(Op::Swpb, [register(byte)]);
        Some(byte)
    }

    /// A game gives a sprite the same speeds turn after turn, and that needs no call.
    pub fn motion(&mut self, number: i16, speeds: [Location; 2]) -> Option<()> {
        let (mut values, mut unshifted) = (Vec::new(), Vec::new());
        for (speed, to) in speeds.into_iter().zip([2, 3]) {
            if let Location::Constant(speed) = speed {
                values.push((Location::Constant(speed << 4), to));
            } else {
                values.push((speed, to));
                unshifted.push(to);
            }
        }
        values.push((Location::Constant(number << 8), 4));
        self.pass_all(values)?;
        unshifted.into_iter().for_each(|speed| self.emit_on(Op::Sla, speed, 4));
        let changes = self.new_label();
        for (speed, offset) in [(2, 0), (3, 2)] {
            let copy = Word::named("SPRITE_SPEEDS").plus(4 * (number - 1) + offset);
            self.emit(Op::C, [register(speed), Operand::Symbolic(copy)]);
            self.jump(Condition::Signed(Relation::NotEqual), changes.clone());
        }
        self.emit(Op::Cb, [register(4), Operand::at("MOVING_SPRITES")]);
        self.unless(Condition::Unsigned(Relation::LessOrEqual), |this| {
            this.place_label(changes);
            this.emit(Op::Bl, [Operand::at("CHANGE_MOTION")]);
        });
        Some(())
    }

    pub fn position(&mut self, arguments: &[Argument]) -> Option<()> {
        let copy = self.copy_of(&arguments[0])?;
        let [row, column] = [self.result_register(&arguments[1])?, self.result_register(&arguments[2])?];
        (row != column).then_some(())?;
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

    /// Of two sprites.
    pub fn coincidence(&mut self, arguments: &[Argument]) -> Option<()> {
        let Argument::Value(tolerance) = &arguments[2] else { return None };
        let most = match self.checked(&self.rounded(tolerance)?, (0, 255))? {
            Location::Constant(tolerance) => Location::Constant(tolerance << 8),
            tolerance => {
                let most = self.own(tolerance, None)?;
                self.emit(Op::Swpb, [register(most)]);
                Location::Register(most)
            }
        };
        let (first, second) = (self.copy_of(&arguments[0])?, self.copy_of(&arguments[1])?);
        self.each_way(&arguments[3..], |this, offset, distance| {
            // The low byte of a copy is 0, unless sprites move.
            let moves = this.has(OWN_MOTION);
            if moves && offset == 0 {
                this.emit(Op::Clr, [register(distance)]);
            }
            this.emit(if moves { Op::Movb } else { Op::Mov }, [first.operand(offset), register(distance)]);
            this.emit(Op::Sb, [second.operand(offset), register(distance)]);
            this.unless(Condition::Carry(true), |this| this.emit(Op::Neg, [register(distance)]));
            most.clone()
        })
    }

    /// Of a sprite and a dot. Row 256 is far from everything, in XB, which the slow way knows.
    pub fn coincidence_with(&mut self, arguments: &[Argument]) -> Option<()> {
        let [number, Argument::Value(row), Argument::Value(column), Argument::Value(tolerance), ..] = arguments else {
            return None;
        };
        let (tolerance, copy) = (tolerance.as_int().filter(|it| (0..=255).contains(it))?, self.copy_of(number)?);
        let dots = [self.checked(&self.rounded(row)?, (1, 255))?, self.checked(&self.rounded(column)?, DOTS)?];
        self.each_way(&arguments[4..], |this, offset, distance| {
            this.emit(Op::Movb, [copy.operand(offset), register(distance)]);
            match &dots[usize::from(offset > 0)] {
                Location::Constant(dot) => {
                    let (first, last) = ((dot - 1 - tolerance).max(0), (dot - 1 + tolerance).min(255));
                    this.emit_on(Op::Ai, distance, -first << 8);
                    Location::Constant((last - first) << 8 | 0xFF)
                }
                dot => {
                    this.emit_on(Op::Srl, distance, 8);
                    this.emit(Op::S, [dot.operand(), register(distance)]);
                    this.emit_on(Op::Ai, distance, 1 + tolerance);
                    Location::Constant(2 * tolerance)
                }
            }
        })
    }

    /// Answers whether both the rows and the columns are near. `measure` is given the offset of the copy's byte and a
    /// register to work in, and gives the most that it may then hold.
    fn each_way(&mut self, result: &[Argument], measure: impl Fn(&mut Self, i16, u8) -> Location) -> Option<()> {
        let (distance, answer, apart) = (self.scratch.take(1)?, self.scratch.take(1)?, self.new_label());
        self.emit(Op::Clr, [register(answer)]);
        self.between_frames(|this| {
            for offset in [0, 2] {
                match measure(this, offset, distance) {
                    Location::Constant(most) => this.emit_on(Op::Ci, distance, most),
                    most => this.emit(Op::C, [register(distance), most.operand()]),
                }
                this.jump(Condition::Unsigned(Relation::Greater), apart.clone());
            }
            this.emit(Op::Seto, [register(answer)]);
            this.place_label(apart);
        });
        self.results(result, [Location::Register(answer)])
    }
}
