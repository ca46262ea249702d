//! Object code for Editor/Assembler's option 3, as a program that is ready to start.

use anyhow::{Context, Result, ensure};
use disks::{FileKind, Headed, TiFile};
use tms9900::asm::Segment;
use tms9900::object;
use xbcompiler::forms;
use xbcompiler::linked::LinkedCode;

use crate::program::Program;

const HIGH_MEMORY: u16 = 0xA000;
const RECORD: u8 = 80;
/// What a program that doesn't start by itself is usually started by.
const USUAL_STARTS: [&str; 3] = ["START", "MAIN", "SFIRST"];

/// What Editor/Assembler defines for a program.
#[rustfmt::skip]
pub const PREDEFINED: [(&str, u16); 24] = [
    ("GPLLNK", 0x2100), ("XMLLNK", 0x2104), ("KSCAN", 0x2108), ("VSBW", 0x210C), ("VMBW", 0x2110), ("VSBR", 0x2114),
    ("VMBR", 0x2118), ("VWTR", 0x211C), ("DSRLNK", 0x2120), ("UTLTAB", 0x2022), ("SCAN", 0x000E), ("PAD", 0x8300),
    ("GPLWS", 0x83E0), ("SOUND", 0x8400), ("VDPRD", 0x8800), ("VDPSTA", 0x8802), ("VDPWD", 0x8C00), ("VDPWA", 0x8C02),
    ("SPCHRD", 0x9000), ("SPCHWT", 0x9400), ("GRMRD", 0x9800), ("GRMRA", 0x9802), ("GRMWD", 0x9C00), ("GRMWA", 0x9C02),
];

/// The records of a file on a disk, if it is object code.
pub fn records_in(file: &TiFile) -> Option<Vec<Vec<u8>>> {
    let is_fixed_80 = matches!(file.kind(), FileKind::Records(format) if !format.variable && format.length == RECORD);
    complete(file.records().ok().filter(|_| is_fixed_80)?.into_iter().map(Vec::from).collect())
}

/// The same for a host file.
pub fn records(bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    match Headed::read(bytes).ok()? {
        Some(headed) => records_in(&headed.file),
        // Its check word may begin as compressed object code does.
        None if forms::is_saved_program(bytes) => None,
        None => object::is_object(bytes).then(|| LinkedCode::records_of(bytes)).and_then(complete),
    }
}

/// The last record's colon tells it from a BASIC listing whose first line number starts with 0.
fn complete(records: Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>> {
    (object::is_object(records.first()?) && records.iter().any(|record| record.starts_with(b":"))).then_some(records)
}

/// The code of the utilities in [`PREDEFINED`].
pub fn utilities() -> Segment {
    Segment { address: roms_open::UTILITIES_PLACE, bytes: roms_open::UTILITIES.into() }
}

pub fn program(records: &[Vec<u8>]) -> Result<Program> {
    let object = object::load(records, HIGH_MEMORY, &PREDEFINED)?;
    ensure!(object.size <= 0x6000, "its code is larger than the 24K of high memory");
    let named = USUAL_STARTS.iter().find_map(|usual| object.definitions.iter().find(|(name, _)| name == usual));
    let entry = object.entry.or(named.or(object.definitions.first()).map(|&(_, address)| address));
    let entry = entry.context("it is object code that defines no name to start it by")?;
    let (low, high) = roms_open::UTILITIES.split_at((roms_open::UTILITIES_ENTRY - roms_open::UTILITIES_PLACE).into());
    let utilities = [
        (roms_open::UTILITIES_ENTRY + 2, &high[2..]),
        (roms_open::UTILITIES_PLACE, low),
        (roms_open::UTILITIES_ENTRY, &entry.to_be_bytes()),
    ];
    let segments = utilities.map(|(address, bytes)| Segment { address, bytes: bytes.into() });
    Program::of_segments(&[&segments[..], &object.segments].concat())
}
