//! An instruction as a value: encoding, decoding, printing and cost.

use std::fmt;

use crate::Cycles;
use crate::isa::{Format, Op, extra};

/// A general operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// `Rn`
    Register(u8),
    /// `*Rn`
    Indirect(u8),
    /// `*Rn+`
    Increment(u8),
    /// `@ADDR`
    Symbolic(u16),
    /// `@ADDR(Rn)`, where n is not 0
    Indexed(u16, u8),
}

/// The operands of each [`Format`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operands {
    TwoGeneral(Operand, Operand),
    GeneralRegister(Operand, u8),
    GeneralCount(Operand, u8),
    General(Operand),
    /// In words, from the next instruction.
    Jump(i8),
    CruBit(i8),
    Shift(u8, u8),
    RegisterImmediate(u8, u16),
    Register(u8),
    Immediate(u16),
    Bare,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    pub operands: Operands,
}

impl Operand {
    fn field(self) -> u16 {
        u16::from(match self {
            Operand::Register(n) => n,
            Operand::Indirect(n) => 0x10 | n,
            Operand::Symbolic(_) => 0x20,
            Operand::Indexed(_, n) => 0x20 | n,
            Operand::Increment(n) => 0x30 | n,
        })
    }

    fn word(self) -> Option<u16> {
        match self {
            Operand::Symbolic(address) | Operand::Indexed(address, _) => Some(address),
            _ => None,
        }
    }

    fn decode(field: u16, words: &mut impl Iterator<Item = u16>) -> Option<Operand> {
        let n = (field & 15) as u8;
        Some(match field >> 4 & 3 {
            0 => Operand::Register(n),
            1 => Operand::Indirect(n),
            2 if n == 0 => Operand::Symbolic(words.next()?),
            2 => Operand::Indexed(words.next()?, n),
            _ => Operand::Increment(n),
        })
    }
}

impl Instruction {
    /// The instruction's one to three words.
    pub fn encode(&self) -> impl Iterator<Item = u16> + use<> {
        let (fields, second, third) = match self.operands {
            Operands::TwoGeneral(from, to) => (to.field() << 6 | from.field(), from.word(), to.word()),
            Operands::GeneralRegister(from, n) | Operands::GeneralCount(from, n) => {
                (u16::from(n) << 6 | from.field(), from.word(), None)
            }
            Operands::General(operand) => (operand.field(), operand.word(), None),
            Operands::Jump(offset) | Operands::CruBit(offset) => (u16::from(offset as u8), None, None),
            Operands::Shift(n, count) => (u16::from(count << 4 | n), None, None),
            Operands::RegisterImmediate(n, value) => (u16::from(n), Some(value), None),
            Operands::Register(n) => (u16::from(n), None, None),
            Operands::Immediate(value) => (0, Some(value), None),
            Operands::Bare => (0, None, None),
        };
        [Some(self.op.spec().opcode | fields), second, third].into_iter().flatten()
    }

    /// The instruction that `words` start with, unless its opcode is undefined or they end too soon.
    pub fn decode(words: impl IntoIterator<Item = u16>) -> Option<Instruction> {
        let words = &mut words.into_iter();
        let word = words.next()?;
        let op = Op::of(word)?;
        let nibble = |shift: u16| (word >> shift & 15) as u8;
        let operands = match op.spec().format {
            Format::TwoGeneral => {
                Operands::TwoGeneral(Operand::decode(word, words)?, Operand::decode(word >> 6, words)?)
            }
            Format::GeneralRegister => Operands::GeneralRegister(Operand::decode(word, words)?, nibble(6)),
            Format::GeneralCount => Operands::GeneralCount(Operand::decode(word, words)?, nibble(6)),
            Format::General => Operands::General(Operand::decode(word, words)?),
            Format::Jump => Operands::Jump(word as i8),
            Format::CruBit => Operands::CruBit(word as i8),
            Format::Shift => Operands::Shift(nibble(0), nibble(4)),
            Format::RegisterImmediate => Operands::RegisterImmediate(nibble(0), words.next()?),
            Format::Register => Operands::Register(nibble(0)),
            Format::Immediate => Operands::Immediate(words.next()?),
            Format::Bare => Operands::Bare,
        };
        Some(Instruction { op, operands })
    }

    pub fn size_in_bytes(&self) -> u16 {
        2 * self.encode().count() as u16
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Operand::Register(n) => write!(f, "R{n}"),
            Operand::Indirect(n) => write!(f, "*R{n}"),
            Operand::Increment(n) => write!(f, "*R{n}+"),
            Operand::Symbolic(address) => write!(f, "@>{address:04X}"),
            Operand::Indexed(address, n) => write!(f, "@>{address:04X}(R{n})"),
        }
    }
}

/// Editor/Assembler syntax, with jumps relative to `$`.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.op.spec().mnemonic;
        match self.operands {
            Operands::TwoGeneral(from, to) => write!(f, "{name:4} {from},{to}"),
            Operands::GeneralRegister(from, n) => write!(f, "{name:4} {from},R{n}"),
            Operands::GeneralCount(from, count) => write!(f, "{name:4} {from},{count}"),
            Operands::General(operand) => write!(f, "{name:4} {operand}"),
            Operands::Jump(offset) => write!(f, "{name:4} ${:+}", 2 + 2 * i16::from(offset)),
            Operands::CruBit(offset) => write!(f, "{name:4} {offset}"),
            Operands::Shift(n, count) => write!(f, "{name:4} R{n},{count}"),
            Operands::RegisterImmediate(n, value) => write!(f, "{name:4} R{n},>{value:04X}"),
            Operands::Register(n) => write!(f, "{name:4} R{n}"),
            Operands::Immediate(value) => write!(f, "{name:4} >{value:04X}"),
            Operands::Bare => f.write_str(name),
        }
    }
}

/// The text of the instruction at `address`, with jump targets worked out, and its size in bytes.
pub fn disassemble(address: u16, word_at: impl Fn(u16) -> u16) -> (String, u16) {
    match Instruction::decode([0, 2, 4].into_iter().map(|offset| word_at(address.wrapping_add(offset)))) {
        Some(Instruction { op, operands: Operands::Jump(offset) }) => {
            let target = address.wrapping_add_signed(2 + 2 * i16::from(offset));
            (format!("{:4} >{target:04X}", op.spec().mnemonic), 2)
        }
        Some(instruction) => (instruction.to_string(), instruction.size_in_bytes()),
        None => (format!("DATA >{:04X}", word_at(address)), 2),
    }
}

/// Wait states an access, by what is accessed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Waits {
    pub code: Cycles,
    pub workspace: Cycles,
    /// The first general operand, when it is in memory.
    pub source: Cycles,
    /// The second general operand, when it is in memory.
    pub destination: Cycles,
}

/// The cycles that an instruction takes. The two differ for conditional jumps, ABS, DIV and shifts by R0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    pub least: Cycles,
    pub most: Cycles,
}

/// What `instruction` costs. X is counted without the instruction that it executes, and the workspace
/// that BLWP and XOP switch to is taken to be as fast as the present one.
pub fn cost(instruction: &Instruction, waits: Waits) -> Cost {
    let Instruction { op, operands } = *instruction;
    let spec = op.spec();
    let (source, destination, count) = match operands {
        Operands::TwoGeneral(from, to) => (Some(from), Some(to), 0),
        Operands::GeneralRegister(from, _) | Operands::General(from) => (Some(from), None, 0),
        Operands::GeneralCount(from, count) => (Some(from), None, count),
        Operands::Shift(_, count) => (None, None, count),
        _ => (None, None, 0),
    };
    let wait_of = |operand, in_memory| match operand {
        None | Some(Operand::Register(_)) => waits.workspace,
        Some(_) => in_memory,
    };
    let (source_wait, destination_wait) = (wait_of(source, waits.source), wait_of(destination, waits.destination));

    // The table's accesses are the code's words, the general operands, and registers for the rest.
    let code_words = 1 + Cycles::from(matches!(spec.format, Format::RegisterImmediate | Format::Immediate));
    let source_accesses = match (op, spec.format) {
        (Op::B | Op::Bl | Op::X | Op::Abs, _) => 1,
        (Op::Stcr, _) | (_, Format::General) => 2,
        _ => Cycles::from(source.is_some()),
    };
    let destination_accesses = if destination.is_some() { Cycles::from(spec.accesses) - 2 } else { 0 };
    let register_accesses = Cycles::from(spec.accesses) - code_words - source_accesses - destination_accesses;
    let addressing = |operand| match operand {
        Operand::Register(_) => 0,
        Operand::Indirect(_) => extra::INDIRECT + waits.workspace,
        Operand::Increment(_) if op.is_byte(count) => extra::INCREMENT_BYTE + 2 * waits.workspace,
        Operand::Increment(_) => extra::INCREMENT_WORD + 2 * waits.workspace,
        Operand::Symbolic(_) => extra::ADDRESS_WORD + waits.code,
        Operand::Indexed(..) => extra::ADDRESS_WORD + waits.code + waits.workspace,
    };
    let base = Cycles::from(spec.clocks)
        + code_words * waits.code
        + source_accesses * source_wait
        + destination_accesses * destination_wait
        + register_accesses * waits.workspace
        + source.into_iter().chain(destination).map(addressing).sum::<Cycles>();

    let bits = extra::bits(count.into());
    let exactly = |cycles| (cycles, cycles);
    let (least, most) = match (op, spec.format) {
        (Op::Jmp, _) => exactly(extra::JUMP_TAKEN),
        (_, Format::Jump) => (0, extra::JUMP_TAKEN),
        (Op::Abs, _) => (0, extra::ABS_OF_NEGATIVE + source_wait),
        (Op::Div, _) => (0, extra::division(u16::MAX) + 3 * waits.workspace),
        (Op::Stcr, _) => exactly(extra::stcr(bits)),
        (_, Format::Shift) if count == 0 => {
            let fetch = extra::COUNT_FROM_R0 + waits.workspace;
            (fetch + extra::PER_BIT, fetch + 16 * extra::PER_BIT)
        }
        (Op::Ldcr, _) | (_, Format::Shift) => exactly(extra::PER_BIT * Cycles::from(bits)),
        _ => (0, 0),
    };
    Cost { least: base + least, most: base + most }
}
