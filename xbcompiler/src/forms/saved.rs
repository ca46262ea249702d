//! Reads the three kinds of file that SAVE writes: PROGRAM, the long format and MERGE.

use std::collections::BTreeMap;

use super::Refusal;
use super::bytecode::{self, StoredLine};

pub const PROGRAM_HEADER: usize = 8;
pub const LONG_MARK: u16 = 0xABCD;
pub const END_OF_MERGE: u16 = 0xFFFF;
/// A line number, and the address of the line's first token.
pub const TABLE_ENTRY: usize = 4;
/// A line's length is stored in a byte.
pub const LONGEST_LINE: usize = 255;

/// What a copy of BASIC's memory holds.
pub struct Memory {
    pub lines: Vec<StoredLine>,
    /// The bytes that belong neither to a line nor to the table.
    pub hidden: Vec<u8>,
    /// All of it.
    pub image: Vec<u8>,
}

fn words<const N: usize>(bytes: &[u8]) -> Option<[u16; N]> {
    let bytes = bytes.get(..2 * N)?;
    Some(std::array::from_fn(|at| u16::from_be_bytes([bytes[2 * at], bytes[2 * at + 1]])))
}

/// The check word is negated in a protected program.
fn is_sound(check: u16, table_first: u16, table_last: u16, last: u16) -> bool {
    let table = usize::from(table_last.wrapping_sub(table_first)) + 1;
    [check, check.wrapping_neg()].contains(&(table_first ^ table_last))
        && table_first < table_last
        && table_last < last
        && table.is_multiple_of(TABLE_ENTRY)
}

pub fn is_program(bytes: &[u8]) -> bool {
    words(bytes).is_some_and(|[check, table_last, table_first, last]| is_sound(check, table_first, table_last, last))
}

pub fn is_long(records: &[&[u8]]) -> bool {
    records.first().and_then(|header| words(header)).is_some_and(|[mark, table_first, table_last, check, last]| {
        mark == LONG_MARK && is_sound(check, table_first, table_last, last)
    })
}

/// The records of a long-format file with no header, where each follows its length.
pub fn bare_long(mut bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut records = Vec::new();
    is_long(&[bytes.get(1..=usize::from(*bytes.first()?))?]).then_some(())?;
    while let [length, rest @ ..] = bytes {
        let (record, rest) = rest.split_at(rest.len().min(usize::from(*length)));
        records.push(record);
        bytes = rest;
    }
    Some(records)
}

/// `bytes` have passed [`is_program`].
pub fn program(bytes: &[u8]) -> Result<Memory, Refusal> {
    let [_, table_last, table_first, last] = words(bytes).ok_or(Refusal::Binary)?;
    memory(&bytes[PROGRAM_HEADER..], table_first, table_last, last)
}

/// `records` have passed [`is_long`].
pub fn long(records: &[&[u8]]) -> Result<Memory, Refusal> {
    let [_, table_first, table_last, _, last] = words(records[0]).ok_or(Refusal::Binary)?;
    memory(&records[1..].concat(), table_first, table_last, last)
}

fn memory(bytes: &[u8], first: u16, table_last: u16, last: u16) -> Result<Memory, Refusal> {
    let size = usize::from(last - first) + 1;
    let bytes = bytes.get(..size).ok_or_else(|| Refusal::CutShort(size - bytes.len()))?;
    let table = &bytes[..=usize::from(table_last - first)];
    let mut is_hidden = vec![true; size];
    is_hidden[..table.len()].fill(false);

    let mut lines = BTreeMap::new();
    for [number, address] in table.chunks(TABLE_ENTRY).filter_map(words) {
        let start = usize::from(address.wrapping_sub(first));
        if !(table.len() + 1..size).contains(&start) {
            return Err(Refusal::Damaged(format!("its table puts line {number} outside it")));
        }
        // The 0 ends a line, as it does for the interpreter: people change length bytes to defeat LIST.
        let (tokens, length) =
            bytecode::decode(&bytes[start..size.min(start + LONGEST_LINE)]).ok_or(endless(number))?;
        is_hidden[start - 1..start + length].fill(false);
        lines.insert(number, tokens);
    }
    let hidden = bytes.iter().zip(is_hidden).filter_map(|(&byte, hidden)| hidden.then_some(byte)).collect();
    Ok(Memory {
        lines: lines.into_iter().map(|(number, tokens)| StoredLine { number, tokens }).collect(),
        hidden,
        image: bytes.into(),
    })
}

/// As MERGE does, it sorts the lines and lets a later one replace an earlier.
pub fn merge(records: &[&[u8]]) -> Result<Vec<StoredLine>, Refusal> {
    let mut lines = BTreeMap::new();
    for record in records {
        match words(record) {
            Some([END_OF_MERGE]) => {
                return Ok(lines.into_iter().map(|(number, tokens)| StoredLine { number, tokens }).collect());
            }
            // The record's end also ends a line that lacks its 0.
            Some([number]) => {
                lines.insert(number, bytecode::decode(&[&record[2..], &[0]].concat()).ok_or(endless(number))?.0)
            }
            None => return Err(Refusal::Damaged("a record has no line number".into())),
        };
    }
    Err(Refusal::Damaged("the record that ends a MERGE file is missing".into()))
}

fn endless(number: u16) -> Refusal {
    Refusal::Damaged(format!("line {number} has no end"))
}
