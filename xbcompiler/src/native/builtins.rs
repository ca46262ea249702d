//! The built-ins that are shorter in line than a call of them.

use std::cmp::Ordering;

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::Condition;
use super::elements::split_constant;
use super::emitter::{Emitter, register};
use super::expr::Location;
use super::held::{Held, INDEXING};
use super::offsets::Address;
use super::plan::Mode;
use super::scratch::Register;
use super::string_stores::LINK;
use crate::builtins::{self, ops, xb256};
use crate::ir::{Argument, Expr, ExprKind, Relation};
use crate::passes::copies::{OWN_MOTION, OWN_SOUND, QUICK_KEYS, SPRITE_COPIES};
use crate::runtime::QUICK;
use crate::storage::in_workspace;

pub const WRITING: i16 = 0x4000;
pub const BIAS: i16 = 0x60;
const WRITE_PORT: (&str, u16) = ("VDP_WRITE_PORT", 0x8C00);
const ADDRESS_PORT: (&str, u16) = ("VDP_ADDRESS_PORT", 0x8C02);
const SOUND_PORT: u16 = 0x8400;
/// The video address of the colours of set 0.
const COLOURS: i16 = 0x0800 + 15;

impl Emitter<'_, '_> {
    pub fn builtin(&mut self, op: &'static builtins::Op, arguments: &[Argument]) -> Option<()> {
        let (is_hot, flags) = (self.mode(self.block) == Mode::Direct, &self.storage.program.flags);
        let has = |flag| flags.contains(flag);
        match op {
            _ if op == ops::FORGET_CELLS => self.emit(Op::Clr, [Operand::at("KEPT_CELLS")]),
            _ if op == ops::BEGIN_BATCH => self.emit(Op::Seto, [Operand::at("BATCH_OPEN")]),
            _ if op == ops::MOTION && is_hot && has(OWN_MOTION) && !has(xb256::FLICKER.routine) => {
                match self.inputs(op, arguments)? {
                    [Location::Constant(number @ 1..=28), down, across] if has(QUICK) => {
                        self.motion(number, [down, across])?
                    }
                    [number, down, across] => {
                        self.call_with("NATIVE_MOTION", vec![(down, 2), (across, 3), (number, 4)])?
                    }
                }
            }
            _ if op == ops::PLAY_SOUND && is_hot && has(OWN_SOUND) => self.cut_to_sound(arguments)?,
            _ if op == ops::ANY_COINCIDE => {
                let status = self.scratch.take(1)?;
                self.emit(Op::Movb, [Operand::at("VDP_STATUS_COPY"), register(status)]);
                self.emit_on(Op::Sla, status, 2);
                self.emit_on(Op::Sra, status, 15);
                self.results(arguments, [Location::Register(status)])?;
            }
            _ if op == ops::PUT_CHARACTER => self.put_character(op, arguments, 32, WRITING - 33)?,
            _ if op == ops::PUT_IN_ROW => self.put_character(op, arguments, 1, 0)?,
            _ if op == ops::GET_CHARACTER => {
                let [(row, rows), (column, columns)] = self.place_of(op, arguments)?;
                let address = self.video_address(
                    vec![(row, 32), (column, 1)],
                    rows.wrapping_mul(32).wrapping_add(columns).wrapping_sub(33),
                )?;
                self.open_video(address);
                self.scratch.release(address);
                let code = self.result_register(&arguments[2])?;
                self.emit_on(Op::Li, code, -BIAS << 8);
                self.emit(Op::Ab, [Operand::at("VDP_READ_PORT"), register(code)]);
                self.emit(Op::Limi, [Operand::plain(2)]);
                self.emit_on(Op::Srl, code, 8);
                self.results(&arguments[2..], [Location::Register(code)])?;
            }
            _ if op == ops::SPRITE_PATTERN => self.restyle(op, arguments, 2, BIAS)?,
            _ if op == ops::SPRITE_COLOUR && is_hot => self.restyle(op, arguments, 3, -1)?,
            _ if op == ops::SET_COLOUR && is_hot => self.colour(op, arguments)?,
            _ if op == ops::DELETE_SPRITE && is_hot && has(SPRITE_COPIES) && !has(OWN_MOTION) => {
                self.hide(&arguments[0])?
            }
            _ if is_hot && [ops::LOCATE, ops::LOCATE_PATTERN].contains(&op) => self.locate(op, arguments, [1, 2])?,
            _ if op == ops::SHOW_SPRITE && is_hot => self.locate(op, arguments, [3, 4])?,
            _ if op == ops::COINCIDES_WITH && is_hot && has(SPRITE_COPIES) => self.coincidence_with(arguments)?,
            _ if is_hot && [ops::DISPLAY_STRING, ops::DISPLAY_INT, ops::DISPLAY_NUMBER].contains(&op) => {
                self.display()?
            }
            _ if op == ops::POSITION && is_hot && has(SPRITE_COPIES) => self.position(arguments)?,
            _ if op == ops::SPRITES_COINCIDE && is_hot && has(SPRITE_COPIES) => self.coincidence(arguments)?,
            _ if op == ops::KEY && is_hot && has(QUICK_KEYS) => {
                self.last_scan(op, arguments, ["KEY_TIMES", "KEY_CODES", "KEY_STATUSES"])?
            }
            _ if op == ops::JOYST && is_hot && has(QUICK_KEYS) => {
                self.last_scan(op, arguments, ["STICK_TIMES", "STICK_XS", "STICK_YS"])?
            }
            _ if op == ops::POKE_AT => {
                let [Location::Constant(address), value] = self.inputs(op, arguments)? else { return None };
                let byte = self.byte(value, 0)?;
                self.emit(Op::Movb, [byte, Operand::Symbolic(address.into())]);
                if address.cast_unsigned() >> 10 == SOUND_PORT >> 10 && has(OWN_SOUND) {
                    self.emit(Op::Clr, [Operand::at("UNUSED_VOICES")]);
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// A constant sound that cuts short what is playing.
    fn cut_to_sound(&mut self, arguments: &[Argument]) -> Option<()> {
        let [Argument::Value(frames), Argument::Value(Expr { kind: ExprKind::Text(bytes), .. })] = arguments else {
            return None;
        };
        let frames = u8::try_from(-frames.as_int()?).ok()?;
        let volumes = bytes.iter().filter(|&byte| byte & 0x90 == 0x90);
        let unused = volumes.fold(0xF1, |unused, byte| unused & !(0x80 >> (byte >> 5 & 3)));
        let label = self.new_label();
        self.texts.push((label.clone(), [bytes, &[unused, frames][..]].concat()));
        self.pass_all(vec![(Location::Constant(SOUND_PORT.cast_signed()), 4)])?;
        self.emit_on(Op::Li, 2, Word::named(label));
        self.emit(Op::Bl, [Operand::Symbolic(Word::named("CUT_TO_SOUND").plus(-2 * bytes.len() as i16))]);
        Some(())
    }

    /// The register in which to work out a result: its variable's own, if it has one.
    pub fn result_register(&mut self, argument: &Argument) -> Option<Register> {
        let Argument::Out(var) = argument else { return None };
        self.register_of(*var).or_else(|| self.scratch.take(1))
    }

    /// `RND<.3`, after a bare RANDOMIZE: the quick generator's next word against the share. Otherwise the slow way draws.
    pub fn chance(&mut self, condition: &Expr, when: bool) -> Option<Condition> {
        let ExprKind::Compare(relation, side, _) = &condition.kind else { return None };
        let share = side.as_call(ops::RANDOM_AGAINST)?[1].as_int()?;
        let is_stirred = || self.storage.program.code.iter().any(|instr| instr.kind.is_call_of(ops::RANDOMIZE));
        (self.mode(self.block) == Mode::Direct && is_stirred()).then_some(())?;
        let relation = match [Ordering::Less, Ordering::Greater].map(|side| relation.when(when).holds(side)) {
            [true, false] => Relation::Less,
            [false, true] => Relation::GreaterOrEqual,
            _ => return None,
        };
        let pair = self.scratch.take(2)?;
        let [carry, word] = [pair, pair + 1].map(register);
        self.emit(Op::Mov, [Operand::at("RANDOM_MODE"), carry.clone()]);
        self.fail_if(Condition::Signed(Relation::GreaterOrEqual), None);
        self.emit(Op::Li, [carry.clone(), Operand::plain(Word::named("RANDOM_FACTOR"))]);
        self.emit(Op::Mpy, [Operand::at("RANDOM_WORD"), carry.clone()]);
        self.emit(Op::A, [Operand::at("RANDOM_CARRY"), word.clone()]);
        self.unless(Condition::Carry(false), |this| this.emit(Op::Inc, [carry.clone()]));
        self.emit(Op::Mov, [carry, Operand::at("RANDOM_CARRY")]);
        self.emit(Op::Mov, [word, Operand::at("RANDOM_WORD")]);
        self.emit_on(Op::Ci, pair + 1, share);
        Some(Condition::Unsigned(relation))
    }

    /// Calls a routine that runs in this workspace, takes these registers, and may spoil any that hold no variable.
    fn call_with(&mut self, routine: &str, values: Vec<(Location, Register)>) -> Option<()> {
        self.pass_all(values)?;
        self.emit(Op::Bl, [Operand::at(routine)]);
        Some(())
    }

    /// Puts each value in its register, for such a routine.
    pub fn pass_all(&mut self, mut values: Vec<(Location, Register)>) -> Option<()> {
        while !values.is_empty() {
            let is_in_way = |index: usize, to: Register| {
                values
                    .iter()
                    .enumerate()
                    .any(|(other, (value, _))| other != index && value.operand().register() == Some(to))
            };
            let (index, spare) = match values.iter().enumerate().position(|(index, &(_, to))| !is_in_way(index, to)) {
                Some(index) => (index, false),
                None => (0, true),
            };
            let (value, to) = values.remove(index);
            self.pass(value, if spare { LINK } else { to })?;
            if spare {
                values.push((Location::Register(LINK), to));
            }
        }
        self.scratch.offsets.clear();
        Some(())
    }

    /// The cell's address is `stride` times the first argument, plus the column and `origin`.
    fn put_character(&mut self, op: &builtins::Op, arguments: &[Argument], stride: u16, origin: i16) -> Option<()> {
        let Argument::Value(code) = &arguments[2] else { return None };
        let [(row, rows), (column, columns)] = self.place_of(op, arguments)?;
        let origin = origin.wrapping_add(rows.wrapping_mul(stride.cast_signed())).wrapping_add(columns);
        let terms = if stride == 1 { vec![(column, 1), (row, 1)] } else { vec![(row, stride), (column, 1)] };
        let address = self.video_address(terms, origin)?;
        let byte = match self.attempt(|this| this.byte_of_code(code)) {
            Some(text) => {
                let byte = self.own(Location::Constant(BIAS << 8), None)?;
                self.emit(Op::Ab, [text.operand(), register(byte)]);
                register(byte)
            }
            None => {
                let (low, high) = op.params[2].kind.bounds()?;
                self.argument(code, (low.into(), high.into())).and_then(|code| self.byte(code, BIAS))?
            }
        };
        self.open_video(address);
        self.close_video([byte]);
        Some(())
    }

    /// With constant colours. G.E.M.'s higher sets wrap round, which the routine knows.
    fn colour(&mut self, op: &builtins::Op, arguments: &[Argument]) -> Option<()> {
        let (low, high) = op.params[0].kind.bounds().filter(|&(_, high)| high <= 16)?;
        let [foreground, background] = [1, 2].map(|index| match &arguments[index] {
            Argument::Value(colour) => colour.as_int().filter(|colour| (1..=16).contains(colour)),
            _ => None,
        });
        let byte = Location::Constant(16 * foreground? + background? - 17);
        let (set, more) = self.split_argument(&arguments[0], (low.into(), high.into()))?;
        self.write_video(vec![(set, 1)], COLOURS + more, |this| this.byte(byte, 0))
    }

    /// A routine that gives an integer.
    pub fn function(&mut self, op: &'static builtins::Op, arguments: &[Expr]) -> Option<Location> {
        let address =
            arguments.first()?.as_int().filter(|address| op == ops::PEEK_AT && (0x2000..0x4000).contains(address))?;
        let result = self.scratch.take(1)?;
        self.emit(Op::Movb, [Operand::Symbolic(address.into()), register(result)]);
        self.emit_on(Op::Srl, result, 8);
        Some(Location::Register(result))
    }

    /// The answer that a unit gave last, while the keyboard's lines stay the same. Otherwise the slow way asks.
    fn last_scan(&mut self, op: &builtins::Op, arguments: &[Argument], tables: [&str; 3]) -> Option<()> {
        let (Argument::Value(unit), (low, high)) = (&arguments[0], op.params[0].kind.bounds()?) else { return None };
        let spoilt = [2, 3, LINK];
        spoilt.into_iter().try_for_each(|it| self.scratch.claim(it))?;
        let (offset, index) = match self.checked(&self.rounded(unit)?, (low.into(), high.into()))? {
            Location::Constant(unit) => (2 * unit, None),
            unit => (0, Some(self.weighted_sum(vec![(unit, 2)])?)),
        };
        let [time, first, second] = tables.map(|table| Address(Word::named(table).plus(offset), index));
        self.emit(Op::C, [Operand::at("TICKS"), time.operand(0)]);
        let is_equal = Condition::Signed(Relation::Equal);
        self.unless(is_equal, |this| {
            this.emit_on(Op::Li, 2, time.0);
            if let Some(index) = index {
                this.emit(Op::A, [register(index), register(2)]);
            }
            this.emit(Op::Bl, [Operand::at("RENEW_ANSWER")]);
            this.fail_if(is_equal, None);
        });
        spoilt.into_iter().for_each(|it| self.scratch.release(it));
        self.results(&arguments[1..], [first, second].map(|answer| Location::Memory(answer.operand(0))))
    }

    pub fn results<const N: usize>(&mut self, arguments: &[Argument], values: [Location; N]) -> Option<()> {
        arguments.iter().zip(values).try_for_each(|(argument, value)| match argument {
            Argument::Out(var) => self.store_in(&(*var).into(), &value),
            _ => None,
        })
    }

    /// The first arguments of a call, each checked against its parameter's bounds.
    pub fn inputs<const N: usize>(&mut self, op: &builtins::Op, arguments: &[Argument]) -> Option<[Location; N]> {
        let mut values = Vec::new();
        for (param, argument) in op.supplied().zip(arguments).take(N) {
            let (Argument::Value(value), (low, high)) = (argument, param.kind.bounds()?) else { return None };
            values.push(self.argument(value, (low.into(), high.into()))?);
        }
        values.try_into().ok()
    }

    /// The first two arguments, each as a value and a constant to be added to it.
    fn place_of(&mut self, op: &builtins::Op, arguments: &[Argument]) -> Option<[(Location, i16); 2]> {
        let mut part = |index: usize| {
            let (low, high) = op.params[index].kind.bounds()?;
            self.split_argument(&arguments[index], (low.into(), high.into()))
        };
        Some([part(0)?, part(1)?])
    }

    /// An argument as a value and a constant to be added to it, which is 0 if the sum has to be checked.
    pub fn split_argument(&mut self, argument: &Argument, bounds: (i32, i32)) -> Option<(Location, i16)> {
        let Argument::Value(value) = argument else { return None };
        let integer = self.rounded(value)?;
        match split_constant(&integer) {
            (Some(base), constant) if integer.range.within(bounds.0.into(), bounds.1.into()) => {
                Some((self.operand(base)?, constant as i16))
            }
            _ => Some((self.argument(value, bounds)?, 0)),
        }
    }

    /// A register with a constant plus the sum of some values, each times a factor.
    pub fn video_address(&mut self, mut terms: Vec<(Location, u16)>, mut constant: i16) -> Option<Register> {
        terms.retain(|(value, factor)| match value {
            Location::Constant(value) => {
                constant = constant.wrapping_add(value.wrapping_mul(factor.cast_signed()));
                false
            }
            _ => true,
        });
        if terms.is_empty() {
            return self.own(Location::Constant(constant), None);
        }
        let address = self.weighted_sum(terms)?;
        self.add(&Location::Register(address), &Location::Constant(constant), true)?;
        Some(address)
    }

    /// The operand that holds the low byte of a value plus a bias.
    pub fn byte(&mut self, value: Location, bias: i16) -> Option<Operand> {
        if let Location::Constant(value) = value {
            return self.own(Location::Constant(value.wrapping_add(bias) << 8), None).map(register);
        }
        let held = if bias == 0 { self.in_register(value)? } else { self.own(value, None)? };
        self.add(&Location::Register(held), &Location::Constant(bias), true)?;
        Some(Operand::Symbolic(in_workspace(held, 1)))
    }

    /// Writes one byte.
    pub fn write_video(
        &mut self,
        terms: Vec<(Location, u16)>,
        constant: i16,
        byte: impl FnOnce(&mut Self) -> Option<Operand>,
    ) -> Option<()> {
        let (address, byte) = (self.video_address(terms, constant + WRITING)?, byte(self)?);
        self.open_video(address);
        self.close_video([byte]);
        Some(())
    }

    /// Closes interrupts, and sets the video chip's address.
    pub fn open_video(&mut self, address: Register) {
        self.emit(Op::Limi, [Operand::plain(0)]);
        self.send([Operand::Symbolic(in_workspace(address, 1)), register(address)], ADDRESS_PORT);
    }

    /// Writes bytes there, and opens interrupts.
    pub fn close_video(&mut self, bytes: impl IntoIterator<Item = Operand>) {
        self.send(bytes, WRITE_PORT);
        self.emit(Op::Limi, [Operand::plain(2)]);
    }

    fn send(&mut self, bytes: impl IntoIterator<Item = Operand>, (name, address): (&str, u16)) {
        let held = Held::Constant(address.cast_signed());
        for byte in bytes {
            *self.uses.entry(held).or_default() += INDEXING;
            let port = self.plan.registers.holder(self.block, held).map_or(Operand::at(name), Operand::Indirect);
            self.emit(Op::Movb, [byte, port]);
        }
    }
}
