//! Instructions as a compiler writes them: with symbols in place of addresses, and costed from the instruction table.

use std::fmt;
use std::sync::Arc;

use crate::{Cycles, Format, Op, Operands, Waits};

/// A symbol's value or 0, plus a number. The symbol `$` is the address of the instruction that has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Word {
    pub symbol: Option<Arc<str>>,
    pub offset: i16,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(u8),
    Indirect(u8),
    Increment(u8),
    Symbolic(Word),
    Indexed(Word, u8),
    /// An immediate value, a count, a CRU bit or a jump's target.
    Plain(Word),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    /// As they are written.
    pub operands: Vec<Operand>,
}

impl Word {
    pub fn named(symbol: impl AsRef<str>) -> Word {
        Word { symbol: Some(symbol.as_ref().into()), offset: 0 }
    }

    /// Its low 16 bits.
    pub fn number(number: usize) -> Word {
        (number as i16).into()
    }

    pub fn here() -> Word {
        Word::named("$")
    }

    #[must_use]
    pub fn plus(&self, bytes: i16) -> Word {
        Word { symbol: self.symbol.clone(), offset: self.offset.wrapping_add(bytes) }
    }
}

impl From<i16> for Word {
    fn from(offset: i16) -> Word {
        Word { symbol: None, offset }
    }
}

impl Operand {
    /// `@SYMBOL`
    pub fn at(symbol: impl AsRef<str>) -> Operand {
        Operand::Symbolic(Word::named(symbol))
    }

    pub fn plain(word: impl Into<Word>) -> Operand {
        Operand::Plain(word.into())
    }

    /// The register that it is, or that its address comes from.
    pub fn register(&self) -> Option<u8> {
        match self {
            Operand::Register(n) | Operand::Indirect(n) | Operand::Increment(n) | Operand::Indexed(_, n) => Some(*n),
            Operand::Symbolic(_) | Operand::Plain(_) => None,
        }
    }

    pub fn word(&self) -> Option<&Word> {
        match self {
            Operand::Symbolic(word) | Operand::Indexed(word, _) | Operand::Plain(word) => Some(word),
            _ => None,
        }
    }

    pub fn word_mut(&mut self) -> Option<&mut Word> {
        match self {
            Operand::Symbolic(word) | Operand::Indexed(word, _) | Operand::Plain(word) => Some(word),
            _ => None,
        }
    }

    fn general(&self, value: impl Fn(&Word) -> u16) -> crate::Operand {
        match self {
            Operand::Register(n) => crate::Operand::Register(*n),
            Operand::Indirect(n) => crate::Operand::Indirect(*n),
            Operand::Increment(n) => crate::Operand::Increment(*n),
            Operand::Symbolic(word) | Operand::Plain(word) => crate::Operand::Symbolic(value(word)),
            Operand::Indexed(word, n) => crate::Operand::Indexed(value(word), *n),
        }
    }
}

impl Instruction {
    pub fn new(op: Op, operands: impl Into<Vec<Operand>>) -> Instruction {
        Instruction { op, operands: operands.into() }
    }

    /// The instruction at `address`, given the value of each word. A jump must be within reach.
    pub fn resolved(&self, address: u16, value: impl Fn(&Word) -> u16) -> crate::Instruction {
        let general = |index: usize| self.operands[index].general(&value);
        let number = |index: usize| match &self.operands[index] {
            Operand::Plain(word) => value(word),
            other => other.register().map_or(0, u16::from),
        };
        let operands = match self.op.spec().format {
            Format::TwoGeneral => Operands::TwoGeneral(general(0), general(1)),
            Format::GeneralRegister => Operands::GeneralRegister(general(0), number(1) as u8),
            Format::GeneralCount => Operands::GeneralCount(general(0), number(1) as u8 & 15),
            Format::General => Operands::General(general(0)),
            Format::Jump => Operands::Jump((number(0).wrapping_sub(address).wrapping_sub(2).cast_signed() / 2) as i8),
            Format::CruBit => Operands::CruBit(number(0) as i8),
            Format::Shift => Operands::Shift(number(0) as u8, number(1) as u8 & 15),
            Format::RegisterImmediate => Operands::RegisterImmediate(number(0) as u8, number(1)),
            Format::Register => Operands::Register(number(0) as u8),
            Format::Immediate => Operands::Immediate(number(0)),
            Format::Bare => Operands::Bare,
        };
        crate::Instruction { op: self.op, operands }
    }

    fn shape(&self) -> crate::Instruction {
        self.resolved(0, |word| word.offset.cast_unsigned())
    }

    pub fn size(&self) -> usize {
        self.shape().size_in_bytes().into()
    }

    /// The most that it takes.
    pub fn cycles(&self, waits: Waits) -> Cycles {
        crate::cost(&self.shape(), waits).most
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.symbol, self.offset) {
            (None, offset) => write!(f, "{offset}"),
            (Some(symbol), 0) => write!(f, "{symbol}"),
            (Some(symbol), offset) => write!(f, "{symbol}{offset:+}"),
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Operand::Register(n) => write!(f, "R{n}"),
            Operand::Indirect(n) => write!(f, "*R{n}"),
            Operand::Increment(n) => write!(f, "*R{n}+"),
            Operand::Symbolic(word) => write!(f, "@{word}"),
            Operand::Indexed(word, n) => write!(f, "@{word}(R{n})"),
            Operand::Plain(word) => write!(f, "{word}"),
        }
    }
}

/// As the assembler reads it, less the label's field.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.operands[..] {
            [] => f.write_str(self.op.spec().mnemonic),
            [only] => write!(f, "{:4} {only}", self.op.spec().mnemonic),
            [first, second, ..] => write!(f, "{:4} {first},{second}", self.op.spec().mnemonic),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_text_assembles_to_its_own_words() {
        let table = Word::named("TABLE").plus(-2);
        for instruction in [
            Instruction::new(Op::Mov, [Operand::Indexed(table.clone(), 3), Operand::Increment(4)]),
            Instruction::new(Op::Mpy, [Operand::Symbolic(table.clone()), Operand::Register(2)]),
            Instruction::new(Op::Li, [Operand::Register(9), Operand::plain(-7)]),
            Instruction::new(Op::Sla, [Operand::Register(9), Operand::plain(3)]),
            Instruction::new(Op::Jne, [Operand::plain(table)]),
            Instruction::new(Op::Rtwp, []),
        ] {
            let text = format!("TABLE EQU >A010\n AORG >A000\n {instruction}\n");
            let value =
                |word: &Word| if word.symbol.is_some() { 0xA010_u16 } else { 0 }.wrapping_add_signed(word.offset);
            let bytes: Vec<u8> = instruction.resolved(0xA000, value).encode().flat_map(u16::to_be_bytes).collect();
            assert_eq!(crate::asm::assemble(&text).unwrap().segments[0].bytes, bytes, "{instruction}");
            assert_eq!(instruction.size(), bytes.len());
        }
    }
}
