//! Cartridge files. A .bin has no header that tells its board, so by custom the name's last letter does.

mod ctg;
pub mod js99er;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use emu::{Banking, Cartridge, CartridgeRam};

use crate::archive;
use crate::files::Files;
use crate::memory_files::MemoryFiles;

const LARGEST_FILE: u64 = 33 << 20;
const CHIP: usize = 0x2000;

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether a file is a cartridge: a .bin is one if it has a header, as EA5 files are often called .bin too.
pub fn is_cartridge(path: &Path, bytes: &[u8]) -> bool {
    has_extension(path, "rpk")
        || bytes.starts_with(ctg::BANNER)
        || has_extension(path, "bin") && bytes.chunks(CHIP).any(|bank| bank[0] == 0xAA)
}

/// Whether it is a ROM of a set whose header is in the GROM beside it.
pub fn is_of_set(files: &dyn Files, path: &Path) -> bool {
    let has_header = |grom: Vec<u8>| is_cartridge(path, &grom);
    matches!(split_name(path).1, Some('C' | 'D' | '8' | '9' | '3')) && part(files, path, "G").is_ok_and(has_header)
}

pub fn read(files: &dyn Files, path: &Path) -> Result<Cartridge> {
    let bytes = files.read(path, LARGEST_FILE)?;
    let cartridge = if has_extension(path, "rpk") {
        Cartridge::from_rpk(&bytes).map_err(Into::into)
    } else if archive::is_zip(&bytes) {
        from_zip(&bytes).and_then(|found| found.context("it holds no cartridge"))
    } else if let Some(title) = js99er::Title::read(&bytes) {
        title.cartridge()
    } else {
        from_loose_file(files, path, bytes)
    };
    cartridge.with_context(|| format!("cannot use {} as a cartridge", path.display()))
}

/// `None` if there is none in it.
pub fn from_zip(bytes: &[u8]) -> Result<Option<Cartridge>> {
    let (files, mut names) = archive::unpack(bytes)?;
    join_groms(&files, &mut names);
    if names.contains(&"layout.xml".into()) {
        return Ok(Some(Cartridge::from_rpk(bytes)?));
    }
    let found = names.iter().filter_map(|name| Some((name, files.get(name).filter(|it| is_cartridge(name, it))?)));
    let found: Vec<_> = found.collect();
    let sets: BTreeSet<_> = found.iter().map(|(name, _)| split_name(name).0.to_ascii_lowercase()).collect();
    match (found.into_iter().next(), sets.len()) {
        (None, _) => Ok(None),
        (Some((name, bytes)), 1) if has_extension(name, "rpk") => Ok(Some(Cartridge::from_rpk(&bytes)?)),
        (Some((name, bytes)), 1) => from_loose_file(&files, name, bytes).map(Some),
        (_, count) => bail!("it holds {count} cartridges: unpack it, and give one"),
    }
}

/// MAME's software list has a file for each GROM, from NAMEG3.bin on. They become one NAMEG.bin.
fn join_groms(files: &MemoryFiles, names: &mut Vec<PathBuf>) {
    let chip = |name: &Path| {
        let (stem, number) = split_name(name);
        let place = ('3'..='7').position(|digit| Some(digit) == number).filter(|_| stem.ends_with(['g', 'G']))?;
        Some((stem, place, files.get(name).filter(|bytes| is_grom(bytes))?))
    };
    let (mut joined, mut grom) = (None, Vec::new());
    names.retain(|name| {
        let Some((stem, place, bytes)) = chip(name) else { return true };
        grom.resize(place * CHIP, 0);
        grom.extend(bytes);
        joined = Some(PathBuf::from(format!("{stem}.{}", name.extension().unwrap_or_default().display())));
        false
    });
    if let Some(name) = joined {
        files.write(&name, grom);
        names.push(name);
    }
}

/// A dump of a 6K GROM has nothing of its own in the last 2K.
fn is_grom(bytes: &[u8]) -> bool {
    let is_padding = |at: usize| [0, bytes[at - 0x800] | bytes[at - 0x1000]].contains(&bytes[at]);
    bytes.len() <= CHIP && (0x1800..bytes.len()).all(is_padding)
}

/// The set's name, and the letter or digit that says what the file is of it.
fn split_name(path: &Path) -> (String, Option<char>) {
    let mut name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let letter = name.pop().map(|letter| letter.to_ascii_uppercase());
    (name, letter)
}

/// The file of `path`'s set that has this letter. It is empty if there is none.
fn part(files: &dyn Files, path: &Path, letter: &str) -> Result<Vec<u8>> {
    let (name, _) = split_name(path);
    let paths = [letter.to_owned(), letter.to_ascii_lowercase()].map(|letter| {
        path.with_file_name(format!("{name}{letter}.bin")).with_extension(path.extension().unwrap_or_default())
    });
    paths.iter().find(|path| files.is_file(path)).map_or(Ok(Vec::new()), |path| files.read(path, LARGEST_FILE))
}

fn from_loose_file(files: &dyn Files, path: &Path, bytes: Vec<u8>) -> Result<Cartridge> {
    if bytes.starts_with(ctg::BANNER) {
        return ctg::read(&bytes);
    }
    let part = |letter| part(files, path, letter);
    let cartridge = match split_name(path).1 {
        Some('8') => Cartridge::new(bytes, Banking::Forward, part("G")?),
        Some('9' | '3') => Cartridge::new(bytes, Banking::Inverted, part("G")?),
        Some('C' | 'D' | 'G') => {
            let first = part("C")?;
            Cartridge::from_set(if first.is_empty() { part("8")? } else { first }, &part("D")?, part("G")?)
        }
        _ => Cartridge::new(bytes, Banking::Forward, Vec::new()),
    };
    Ok(with_known_ram(cartridge?))
}

/// Nothing in a .bin says that there is RAM, but two cartridges that have it are known by their GROMs. A Super Cart is
/// Editor/Assembler with anything at >6000.
fn with_known_ram(cartridge: Cartridge) -> Cartridge {
    let is_named = |title: &[u8]| cartridge.grom().windows(title.len()).take(CHIP).any(|text| text == title);
    let ram = match cartridge.rom_size() {
        CHIP if is_named(b"\x0BMINI MEMORY") => CartridgeRam::MiniMemory,
        CHIP if is_named(b"\x10EDITOR/ASSEMBLER") => CartridgeRam::SuperCart,
        _ => CartridgeRam::None,
    };
    cartridge.with_ram(ram)
}
