//! An assembler for GPL, the language of the TI-99/4A's GROMs. A source operand comes before its destination.
//!
//! Instructions become BYTE lines for the TMS9900 assembler, which has the directives and works out the expressions.
//! DATA is not aligned, and a label that starts with `.` belongs to the last label that doesn't.
//!
//! ```
//! let program = gpl::assemble(" AORG >6000\nLOOP DST >1234,V@>20\n BR LOOP", &[]).unwrap();
//! assert_eq!(program.image(), (0x6000, vec![0xBF, 0xA0, 0x20, 0x12, 0x34, 0x40, 0x00]));
//! ```

mod encode;

use tms9900::asm::{self, Options, Program};

use crate::encode::Encoder;

/// An operand's size depends on its value, and so the labels' values on the sizes.
const MOST_PASSES: usize = 8;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("`{0}` has operands that GPL can't encode")]
    Operands(String),
    #[error("`{0}` branches into another GROM")]
    FarBranch(String),
    #[error("the operands' sizes do not settle")]
    Unsettled,
    #[error(transparent)]
    Assembler(#[from] asm::Errors),
}

pub fn assemble(source: &str, externals: &[(&str, u16)]) -> Result<Program, Error> {
    let mut values = Vec::new();
    for _ in 0..MOST_PASSES {
        let mut encoder = Encoder::new(&values);
        let mut text = translate(source, &mut encoder)?;
        text += " AORG 0\n DATA 0\n";
        text.extend(encoder.expressions.iter().map(|expression| format!(" DATA {expression}\n")));
        let mut program = asm::assemble_with(&text, &Options { externals, ..Options::default() })?;
        let table = program.segments.pop().map(|segment| segment.bytes).unwrap_or_default();
        let found: Vec<u16> = table.chunks(2).skip(1).map(|word| u16::from_be_bytes([word[0], word[1]])).collect();
        if found == values {
            let is_far = |&&(line, target): &&(usize, u16)| (program.lines[line].address ^ target) & 0xE000 != 0;
            return match encoder.branches.iter().find(is_far) {
                Some(&(line, _)) => Err(Error::FarBranch(source.lines().nth(line).unwrap_or_default().into())),
                None => Ok(program),
            };
        }
        values = found;
    }
    Err(Error::Unsettled)
}

/// A line for each line.
fn translate(source: &str, encoder: &mut Encoder) -> Result<String, Error> {
    let (mut text, mut scope) = (String::new(), "");
    for (number, line) in source.lines().enumerate() {
        let line = if line.starts_with('*') { "" } else { line };
        let (label, rest) = line.split_once(' ').unwrap_or((line, ""));
        if !label.is_empty() && !label.starts_with('.') {
            scope = label;
        }
        let label = label.replace('.', &format!("{scope}__"));
        let rest = rest.trim_start();
        let (mnemonic, rest) =
            if rest.starts_with(';') { ("", "") } else { rest.split_once(' ').unwrap_or((rest, "")) };
        let operands = split_operands(rest.trim_start(), scope);
        let bytes = encoder.instruction(number, mnemonic, &operands).ok_or_else(|| Error::Operands(line.into()))?;
        let bytes: Vec<String> = bytes.iter().map(u8::to_string).collect();
        text += &match (mnemonic, &bytes[..]) {
            ("", _) if label.is_empty() => "\n".into(),
            ("", _) => format!("{label} EQU $\n"),
            (_, []) => format!("{label} {mnemonic} {}\n", operands.join(",")),
            _ => format!("{label} BYTE {}\n", bytes.join(",")),
        };
    }
    Ok(text)
}

/// Up to the first blank outside quotes.
fn split_operands(text: &str, scope: &str) -> Vec<String> {
    let (mut operands, mut operand, mut is_quoted) = (Vec::new(), String::new(), false);
    for character in text.chars() {
        is_quoted ^= character == '\'';
        match character {
            ' ' | ';' if !is_quoted => break,
            ',' if !is_quoted => operands.push(std::mem::take(&mut operand)),
            '.' if !is_quoted => operand += &format!("{scope}__"),
            _ => operand.push(character),
        }
    }
    if !operand.is_empty() {
        operands.push(operand);
    }
    operands
}
