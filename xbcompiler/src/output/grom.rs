//! A cartridge whose menu entries are in GROM, since consoles of version 2.2 list none that are in ROM.

use std::fmt::Write;

const BANK: usize = 0x2000;
const CARTRIDGE: u16 = 0x6000;
/// Where a header has its list of programs.
const PROGRAMS: usize = 6;
const GROM_SIZE: usize = 0x1800;

/// The ROM of [`super::cartridge`] without its menu entries, and a GROM that has them and starts the ROM's code.
pub fn with_grom(mut rom: Vec<u8>) -> (Vec<u8>, Vec<u8>) {
    let word = |at: usize| u16::from_be_bytes([rom[at], rom[at + 1]]);
    let mut text = format!(" AORG {CARTRIDGE}\n DATA >AA01,>0100,0,ENTRY_{},0,0,0,0\nENTRY_0 EQU 0\n", word(PROGRAMS));
    let mut entry = word(PROGRAMS);
    while entry != 0 {
        let at = usize::from(entry - CARTRIDGE);
        let name: Vec<String> = rom[at + 4..][..=rom[at + 4].into()].iter().map(u8::to_string).collect();
        let _ = writeln!(text, "ENTRY_{entry} DATA ENTRY_{},.start\n BYTE {}", word(at), name.join(","));
        let _ = writeln!(text, ".start DST {},@>8300\n XML >F0\n EXIT", word(at + 2));
        entry = word(at);
    }
    let mut grom = gpl::assemble(&text, &[]).expect("the entries assemble").image().1;
    grom.resize(GROM_SIZE, 0);
    rom.chunks_mut(BANK).for_each(|bank| bank[PROGRAMS..][..2].fill(0));
    (rom, grom)
}
