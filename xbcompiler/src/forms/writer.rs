//! Writes tokens as the files that TI's interpreter loads.

use disks::{RecordFormat, TiFile};

use super::bytecode;
use super::saved::{END_OF_MERGE, LONG_MARK, LONGEST_LINE, PROGRAM_HEADER, TABLE_ENTRY};
use crate::syntax::TokenLine;
use crate::syntax::ast::LineNumber;

/// Where a program ends in video RAM, below three disk buffers.
const PROGRAM_END: u16 = 0x37D7;
/// The longest PROGRAM file that XB loads with three disk buffers.
const LONGEST_PROGRAM: usize = 11_880;
/// XB fails to load a long-format program that fits in one record, so a short one is padded to this.
const SHORTEST_LONG: usize = 300;
/// Where XB keeps a program in the 32K.
const HIGH_MEMORY: std::ops::RangeInclusive<u16> = 0xA042..=0xFFE7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveAs {
    /// A PROGRAM file, or the long format if it is too large for one, as SAVE chooses.
    Program,
    /// INTERNAL/VARIABLE 254.
    Long,
    /// DISPLAY/VARIABLE 163.
    Merge,
}

#[derive(Debug, thiserror::Error)]
pub enum SaveError {
    #[error("line {number} takes {length} bytes, and this form holds {limit} in a line")]
    LongLine { number: LineNumber, length: usize, limit: usize },
    #[error("the program takes {0} bytes, and XB has room for {room}", room = HIGH_MEMORY.len())]
    TooLarge(usize),
    #[error("a saved program needs at least one line")]
    Empty,
    #[error(transparent)]
    Disk(#[from] disks::Error),
}

/// `machine_code` is hidden after the lines, where it ends at >FFE7 once loaded. A MERGE file leaves it out.
pub fn save(lines: &[TokenLine], machine_code: &[u8], form: SaveAs) -> Result<TiFile, SaveError> {
    let limit = if form == SaveAs::Merge { usize::from(RecordFormat::DV163.length) - 2 } else { LONGEST_LINE };
    let encode = |line: &TokenLine| match bytecode::encode(line.tokens()) {
        bytes if bytes.len() > limit => Err(SaveError::LongLine { number: line.number, length: bytes.len(), limit }),
        bytes => Ok((line.number, bytes)),
    };
    let lines = lines.iter().map(encode).collect::<Result<Vec<_>, _>>()?;
    if form == SaveAs::Merge {
        let records = lines.iter().map(|(number, bytes)| [&number.to_be_bytes(), &bytes[..]].concat());
        return Ok(TiFile::from_records(RecordFormat::DV163, records.chain([END_OF_MERGE.to_be_bytes().into()]))?);
    }

    let size = lines.iter().map(|(_, bytes)| TABLE_ENTRY + 1 + bytes.len()).sum::<usize>() + machine_code.len();
    if lines.is_empty() || size > HIGH_MEMORY.len() {
        return Err(if lines.is_empty() { SaveError::Empty } else { SaveError::TooLarge(size) });
    }
    let is_long = form == SaveAs::Long || size + PROGRAM_HEADER > LONGEST_PROGRAM;
    let last = if is_long { *HIGH_MEMORY.end() } else { PROGRAM_END };
    let padding = if is_long { SHORTEST_LONG.saturating_sub(size) } else { 0 };
    let first = last + 1 - (size + padding) as u16;
    let table_last = first + (lines.len() * TABLE_ENTRY) as u16 - 1;

    let (mut table, mut text) = (Vec::new(), vec![0; padding]);
    for (number, bytes) in lines.iter().rev() {
        text.push(bytes.len() as u8);
        table.extend(big_endian(&[*number, table_last + 1 + text.len() as u16]));
        text.extend(bytes);
    }
    let memory = [&table, &text, machine_code].concat();
    Ok(if is_long {
        let header = big_endian(&[LONG_MARK, first, table_last, first ^ table_last, last]);
        let records = [&header[..]].into_iter().chain(memory.chunks(RecordFormat::IV254.length.into()));
        TiFile::from_records(RecordFormat::IV254, records)?
    } else {
        TiFile::program(&[big_endian(&[first ^ table_last, table_last, first, last]), memory].concat())?
    })
}

fn big_endian(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}
