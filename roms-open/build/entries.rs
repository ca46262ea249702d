//! The addresses at which a program may enter the console ROM.

use tms9900::asm::Program;

/// Those of facts 52, 55, 56 and 58 that no table in the ROM leads to.
const KNOWN: [u16; 25] = [
    0x000E, 0x0016, 0x001C, 0x0020, 0x0024, 0x0030, 0x005C, 0x0060, 0x006A, 0x0070, 0x0078, 0x007A, 0x00CE, 0x0232,
    0x02B2, 0x05B8, 0x0842, 0x0864, 0x0880, 0x0884, 0x089A, 0x08A4, 0x0D54, 0x0F64, 0x11B2,
];
/// The interrupt vector's, and the one that gives a message of its own.
const NAMED: [&str; 2] = ["INTERRUPT", "BASIC_ENTRY"];
/// With their counts of entries.
const XML_TABLES: [(&str, u16); 2] = [("XML_0", 16), ("XML_1", 12)];
const BL_INDIRECT: u16 = 0x0690;

pub fn of(console: &Program, rom: &[u8]) -> Vec<u16> {
    let word = |at: u16| u16::from_be_bytes([rom[usize::from(at)], rom[usize::from(at) + 1]]);
    let mut entries = Vec::from(KNOWN);
    entries.extend(NAMED.map(|name| console.symbols[name]));
    for (table, count) in XML_TABLES {
        entries.extend((0..count).map(|number| word(console.symbols[table] + 2 * number)));
    }
    // What the ROM calls comes back to the next word, or from a card to the one after.
    let calls = (0..rom.len() as u16).step_by(2).filter(|&at| word(at) & !15 == BL_INDIRECT);
    entries.extend(calls.flat_map(|at| [at + 2, at + 4]));
    entries.sort_unstable();
    entries.dedup();
    entries
}
