//! Cartridge files. A .bin has no header that tells its board, so by custom the name's last letter does.

use std::path::Path;

use anyhow::{Context, Result};
use emu::{Banking, Cartridge};

use crate::files::Files;

const LARGEST_FILE: u64 = 33 << 20;

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether a file is a cartridge: a .bin is one if it has a header, as EA5 files are often called .bin too.
pub fn is_cartridge(path: &Path, bytes: &[u8]) -> bool {
    has_extension(path, "rpk") || has_extension(path, "bin") && bytes.chunks(0x2000).any(|bank| bank[0] == 0xAA)
}

pub fn read(files: &dyn Files, path: &Path) -> Result<Cartridge> {
    let bytes = files.read(path, LARGEST_FILE)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let (name, letter) = stem.char_indices().last().map_or(("", ' '), |(at, letter)| (&stem[..at], letter));
    let part = |letter: char| {
        let spellings = [letter, letter.to_ascii_lowercase()];
        let paths = spellings.map(|letter| {
            path.with_file_name(format!("{name}{letter}.bin")).with_extension(path.extension().unwrap_or_default())
        });
        paths.iter().find(|path| files.is_file(path)).map_or(Ok(Vec::new()), |path| files.read(path, LARGEST_FILE))
    };
    let cartridge = match letter.to_ascii_uppercase() {
        _ if has_extension(path, "rpk") => Cartridge::from_rpk(&bytes),
        '8' => Cartridge::new(bytes, Banking::Forward, part('G')?),
        '9' | '3' => Cartridge::new(bytes, Banking::Inverted, part('G')?),
        'C' | 'D' | 'G' => {
            let first = part('C')?;
            Cartridge::from_set(if first.is_empty() { part('8')? } else { first }, &part('D')?, part('G')?)
        }
        _ => Cartridge::new(bytes, Banking::Forward, Vec::new()),
    };
    cartridge.with_context(|| format!("cannot use {} as a cartridge", path.display()))
}
