//! ti99sim's cartridges: a title, a version, and then the banks of each 4K of memory and of each GROM.

use anyhow::{Context, Result};
use emu::{Banking, Cartridge, CartridgeRam};

pub const BANNER: &[u8] = b"TI-99/4A Module - ";
const TITLE: usize = 80;
const ROM_PART: usize = 0x1000;
const GROM: usize = 0x2000;
/// Regions are numbered by their place in memory, and the GROMs follow.
const FIRST_GROM: u8 = 16;
const ROM_BANK: u8 = 2;
const MOST_BANKS: usize = 4096;

#[derive(Default)]
struct Region {
    number: u8,
    banks: Vec<Vec<u8>>,
    is_ram: bool,
}

pub fn read(bytes: &[u8]) -> Result<Cartridge> {
    // Later releases write the length in bits of a count of banks in its place, under the same version.
    let regions = regions(bytes, |bits| 1usize.checked_shl(bits.checked_sub(1)?.into()))
        .or_else(|| regions(bytes, |count| Some(count.into())))
        .context("it is damaged, or a .ctg of an unknown version")?;
    let region = |number: u8| regions.iter().find(|region| region.number == number);
    let mut grom = Vec::new();
    for (place, chip) in (3..8).map(|number| region(FIRST_GROM + number)?.banks.first()).enumerate() {
        if let Some(chip) = chip {
            grom.resize(place * GROM, 0);
            grom.extend(chip);
        }
    }
    let halves = [region(6), region(7)];
    let mut rom = Vec::new();
    for bank in 0..halves.iter().flatten().map(|half| half.banks.len()).max().unwrap_or(0) {
        for half in halves {
            let end = rom.len() + ROM_PART;
            rom.extend(half.and_then(|half| half.banks.get(bank).or(half.banks.first())).into_iter().flatten());
            rom.resize(end, 0);
        }
    }
    let ram = match halves.map(|half| half.is_some_and(|half| half.is_ram)) {
        [true, _] => CartridgeRam::SuperCart,
        [false, true] => CartridgeRam::MiniMemory,
        [false, false] => CartridgeRam::None,
    };
    Ok(Cartridge::new(rom, Banking::Forward, grom)?.with_ram(ram))
}

fn take<'a>(rest: &mut &'a [u8], count: usize) -> Option<&'a [u8]> {
    rest.split_off(..count)
}

fn byte(rest: &mut &[u8]) -> Option<u8> {
    rest.split_off_first().copied()
}

fn pair(rest: &mut &[u8]) -> Option<[u8; 2]> {
    take(rest, 2)?.try_into().ok()
}

fn regions(bytes: &[u8], banks: fn(u8) -> Option<usize>) -> Option<Vec<Region>> {
    let rest = &mut bytes.get(TITLE..)?;
    // The first version has no number, and starts with a region, whose top bit is set.
    let version = if *rest.first()? >= 0x80 { 0 } else { take(rest, 3)?[0] >> 4 };
    let mut regions: Vec<Region> = Vec::new();
    while let Some(tag) = byte(rest) {
        let mut region = Region { number: tag & 0x3F, ..Region::default() };
        if region.number >= FIRST_GROM + 8 || regions.iter().any(|other| other.number == region.number) {
            return None;
        }
        let size = if region.number < FIRST_GROM { ROM_PART } else { GROM };
        let old_kind = if version == 0 {
            Some(take(rest, if tag & 0x40 != 0 { 3 } else { 1 })?.last()?.wrapping_add(1))
        } else {
            None
        };
        let count = banks(byte(rest)?).filter(|&count| count <= MOST_BANKS)?;
        let old_sizes = take(rest, if version == 0 { 8 } else { 0 })?;
        for bank in 0..count {
            let is_rom = old_kind.or_else(|| byte(rest))? == ROM_BANK;
            region.is_ram |= !is_rom;
            let mut contents = match version {
                _ if !is_rom => Vec::new(),
                0 => runs(rest, u16::from_le_bytes(*old_sizes.get(2 * bank..)?.first_chunk()?).into())?,
                1 => runs(rest, size)?,
                2 => packed(rest, size)?,
                _ => return None,
            };
            contents.resize(size, 0);
            region.banks.push(contents);
        }
        regions.push(region);
    }
    Some(regions)
}

/// Each count is followed by as many bytes, or with its top bit set by one to repeat.
fn runs(rest: &mut &[u8], size: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() < size {
        match usize::from(u16::from_le_bytes(pair(rest)?)) {
            count @ 0x8000.. => bytes.resize(bytes.len() + count - 0x8000, byte(rest)?),
            count => bytes.extend(take(rest, count)?),
        }
    }
    Some(bytes)
}

/// A count, and as many bytes of LZW, or with its top bit set of plain contents.
fn packed(rest: &mut &[u8], size: usize) -> Option<Vec<u8>> {
    let count = u16::from_be_bytes(pair(rest)?);
    let bytes = take(rest, (count & 0x7FFF).into())?;
    if count >= 0x8000 { Some(bytes.into()) } else { lzw(bytes, size) }
}

/// Codes have 9 to 15 bits, the highest first, which is wider than GIF's and TIFF's libraries go.
fn lzw(bytes: &[u8], size: usize) -> Option<Vec<u8>> {
    const CLEAR: usize = 256;
    const END: usize = 257;
    const FIRST_FREE: usize = 258;
    let mut bits = bytes.iter().flat_map(|&byte| (0..8).rev().map(move |bit| usize::from(byte >> bit & 1)));
    // A code's text runs from where one earlier code's did, to the first byte of the next's.
    let (mut text, mut starts): (Vec<u8>, Vec<usize>) = (Vec::new(), Vec::new());
    while text.len() < size {
        let width = ((FIRST_FREE + starts.len().saturating_sub(1)).ilog2() + 1).min(15);
        let code = (0..width).try_fold(0, |code, _| Some(code << 1 | bits.next()?))?;
        starts.push(text.len());
        match code {
            CLEAR => starts.clear(),
            END => break,
            ..CLEAR => text.push(code as u8),
            _ => {
                for at in *starts.get(code - FIRST_FREE)?..=*starts.get(code - FIRST_FREE + 1)? {
                    text.push(text[at]);
                }
            }
        }
    }
    Some(text)
}
