//! A program as a compiler writes it. The assembler takes the statements as they are; their text is for people.

use std::fmt;

use crate::symbolic::{Instruction, Word};

const WORDS_IN_ROW: usize = 12;
const BYTES_IN_ROW: usize = 48;

/// Each starts at an even address.
#[derive(Clone, Debug)]
pub enum Statement {
    Label(String),
    Instruction(Instruction),
    Words(Vec<Word>),
    /// An odd count is padded with 0.
    Bytes(Vec<u8>),
    /// A label, and the even count of bytes that it stands for.
    Reserve(String, usize),
    Equate(String, u16),
    Origin(Origin, u16),
    Comment(String),
    /// Lines that were written by hand.
    Source(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// AORG
    Absolute,
    /// DORG: what follows has addresses, but no bytes.
    Dummy,
    /// XORG: what follows stays in place, but runs at this address.
    Displaced,
}

impl Statement {
    pub fn label(name: impl Into<String>) -> Statement {
        Statement::Label(name.into())
    }

    pub fn equate(name: impl Into<String>, value: u16) -> Statement {
        Statement::Equate(name.into(), value)
    }

    pub fn origin(address: impl Into<u16>) -> Statement {
        Statement::Origin(Origin::Absolute, address.into())
    }

    /// 0 for source, which only the assembler can measure.
    pub fn size(&self) -> usize {
        match self {
            Statement::Instruction(instruction) => instruction.size(),
            Statement::Words(words) => 2 * words.len(),
            Statement::Bytes(bytes) => bytes.len().next_multiple_of(2),
            Statement::Reserve(_, size) => *size,
            _ => 0,
        }
    }

    /// The symbols that it uses, unless it is source.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        let (words, operands) = match self {
            Statement::Words(words) => (&words[..], &[][..]),
            Statement::Instruction(instruction) => (&[][..], &instruction.operands[..]),
            _ => (&[][..], &[][..]),
        };
        words.iter().chain(operands.iter().filter_map(|it| it.word())).filter_map(|word| word.symbol.as_deref())
    }
}

/// Whole lines, which assemble to the same.
impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Statement::Label(name) => writeln!(f, "{name} EVEN"),
            Statement::Instruction(instruction) => writeln!(f, "       {instruction}"),
            Statement::Words(words) => words.chunks(WORDS_IN_ROW).try_for_each(|row| list(f, "DATA", row)),
            Statement::Bytes(bytes) => write_bytes(f, bytes),
            Statement::Reserve(name, size) => writeln!(f, "{name} BSS {size}"),
            Statement::Equate(name, value) => writeln!(f, "{name} EQU >{value:04X}"),
            Statement::Origin(Origin::Absolute, address) => writeln!(f, "\n       AORG >{address:04X}"),
            Statement::Origin(Origin::Dummy, address) => writeln!(f, "\n       DORG >{address:04X}"),
            Statement::Origin(Origin::Displaced, address) => writeln!(f, "       XORG >{address:04X}"),
            Statement::Comment(text) => {
                let shown = |c: char| match c {
                    _ if c.is_ascii_graphic() => c,
                    _ if c.is_whitespace() => ' ',
                    _ => '?',
                };
                writeln!(f, "* {}", text.chars().map(shown).collect::<String>())
            }
            Statement::Source(text) => f.write_str(text),
        }
    }
}

fn list(f: &mut fmt::Formatter, directive: &str, values: &[impl ToString]) -> fmt::Result {
    writeln!(f, "       {directive} {}", values.iter().map(ToString::to_string).collect::<Vec<_>>().join(","))
}

/// Printable runs are text.
fn write_bytes(f: &mut fmt::Formatter, bytes: &[u8]) -> fmt::Result {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"';".contains(byte);
    for run in bytes.chunk_by(|a, b| is_plain(a) == is_plain(b)).flat_map(|run| run.chunks(BYTES_IN_ROW)) {
        match is_plain(&run[0]) {
            true => writeln!(f, "       TEXT '{}'", String::from_utf8_lossy(run))?,
            false => list(f, "BYTE", run)?,
        }
    }
    if bytes.len() % 2 == 1 { list(f, "BYTE", &[0]) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::symbolic::Operand;
    use crate::{Op, asm};

    fn statement() -> impl Strategy<Value = Statement> {
        let word = (prop::option::of(prop::sample::select(&["TOP", "END_"][..])), any::<i16>())
            .prop_map(|(symbol, offset)| Word { symbol: symbol.map(Into::into), offset });
        let moved = |word| Instruction::new(Op::Mov, [Operand::Indexed(word, 3), Operand::Increment(4)]);
        prop_oneof![
            prop::collection::vec(word.clone(), 0..30).prop_map(Statement::Words),
            prop::collection::vec(any::<u8>(), 0..120).prop_map(Statement::Bytes),
            word.prop_map(moved).prop_map(Statement::Instruction),
            ".*\n.*".prop_map(Statement::Comment),
        ]
    }

    proptest! {
        #[test]
        fn statements_and_their_text_assemble_alike(body in prop::collection::vec(statement(), 0..12)) {
            let size: usize = body.iter().map(Statement::size).sum();
            let all = [&[Statement::origin(0xA000_u16), Statement::label("TOP")], &body[..], &[Statement::label("END_")]].concat();
            let typed = asm::assemble_statements(&all).unwrap();
            let read = asm::assemble(&all.iter().map(Statement::to_string).collect::<String>()).unwrap();
            prop_assert_eq!(usize::from(typed.symbols["END_"] - typed.symbols["TOP"]), size);
            prop_assert_eq!((typed.segments, typed.symbols), (read.segments, read.symbols));
        }
    }
}
