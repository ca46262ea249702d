//! The forms in which machine code goes to a console: option 5 files, a disk that XB starts, a cartridge.

use std::collections::HashSet;

use disks::{Disk, Geometry, Image, Name, TiFile};
use tms9900::asm::{self, Segment};

use crate::diagnostic::Report;
use crate::forms::{self, SaveAs};
use crate::runtime::RUNTIME;
use crate::thread::bytes_directive;

/// With its header, a file fits the loader's buffer in video memory, and a cartridge's bank after its start-up code.
const LONGEST_FILE: usize = 0x1F80;
const HEADER: usize = 6;
const BANK: usize = 0x2000;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error(transparent)]
    Disk(#[from] disks::Error),
    #[error("the program's files, named on from {0}, would take the name LOAD or one that a disk can't hold")]
    BadName(Name),
}

/// Editor/Assembler option 5 files. The program starts at the first segment's address.
pub fn option5(segments: &[Segment]) -> Vec<Vec<u8>> {
    let size = LONGEST_FILE - HEADER;
    let parts: Vec<(usize, &[u8])> = (segments.iter())
        .flat_map(|segment| (usize::from(segment.address)..).step_by(size).zip(segment.bytes.chunks(size)))
        .collect();
    let file = |(index, (address, bytes)): (usize, &(usize, &[u8]))| {
        let header = [if index + 1 < parts.len() { 0xFFFF } else { 0 }, bytes.len() + HEADER, *address];
        header.iter().flat_map(|&word| (word as u16).to_be_bytes()).chain(bytes.iter().copied()).collect()
    };
    parts.iter().enumerate().map(file).collect()
}

/// The same under their names: each has the last character of the one before, raised by 1.
pub fn option5_files(segments: &[Segment], name: &Name) -> Result<Vec<(Name, TiFile)>, OutputError> {
    let named = |(index, bytes): (usize, Vec<u8>)| {
        let mut own = name.as_bytes().to_vec();
        own.iter_mut().rev().take(1).for_each(|last| *last = last.wrapping_add(index as u8));
        let own = Name::new(&own)
            .ok()
            .filter(|own| own.as_bytes() != b"LOAD")
            .ok_or_else(|| OutputError::BadName(name.clone()))?;
        Ok((own, TiFile::program(&bytes)?))
    };
    option5(segments).into_iter().enumerate().map(named).collect()
}

/// Assembles one routine of the runtime by itself, between `before` and `after`.
fn standalone(routine: &str, before: &str, after: &str) -> asm::Program {
    let roots = [routine].into_iter().chain([before, after].into_iter().flat_map(tms9900::link::symbols));
    let mut linked = RUNTIME.link(roots, &HashSet::new());
    linked.code.sort_by_key(|unit| !unit.starts_with(routine));
    let text = [&linked.storage.concat(), before, &linked.code.concat(), after].concat();
    asm::assemble(&text).unwrap_or_else(|errors| panic!("{routine} doesn't assemble: {errors}"))
}

/// The bytes of the loader, which belong at LOADER_PLACE.
pub(crate) fn loader() -> Vec<u8> {
    standalone("LOADER", " AORG LOADER_PLACE\n", "").image().1
}

/// The loader runs from here up, so it can't load code that reaches this address.
pub fn loader_place() -> u16 {
    standalone("LOADER", " AORG LOADER_PLACE\n", "").image().0
}

/// An XB program that loads and starts the option 5 files of that name from DSK1.
pub fn xb_loader(name: &Name) -> TiFile {
    let path = [b"DSK1.", name.as_bytes()].concat();
    let pab = format!(
        " AORG LOADER_PAB\n DATA >0500,LOAD_BUFFER,0,LOAD_BUFFER_SIZE\n{} AORG >FFE6\n DATA 0\n",
        bytes_directive(&[&[0, path.len() as u8], &path[..]].concat())
    );
    let (start, code) = standalone("LOADER", " AORG LOADER_PLACE\n", &pab).image();
    let [high, low] = start.to_be_bytes();
    let text = format!("1 CALL INIT :: CALL LOAD(8192,{high},{low}):: CALL LINK(\"X\")\n");
    let source = forms::read(text.as_bytes(), &mut Report::default());
    forms::save(&source.tokens, &code, SaveAs::Program).expect("one short line fits any form")
}

/// A disk with the option 5 files, and a LOAD that XB starts by itself.
pub fn disk(segments: &[Segment], name: &Name, geometry: Geometry) -> Result<Image, OutputError> {
    let mut image = Image::format(name, geometry);
    image.write(&Name::new(b"LOAD")?, &xb_loader(name))?;
    for (name, file) in option5_files(segments, name)? {
        image.write(&name, &file)?;
    }
    Ok(image)
}

/// A ROM for a 378 board, with the header in every bank, since any may be chosen at power-up.
pub fn cartridge(segments: &[Segment], title: &str) -> Vec<u8> {
    let title: Vec<u8> =
        title.to_ascii_uppercase().bytes().filter(|byte| (b' '..=b'_').contains(byte)).take(24).collect();
    let header = format!(
        " AORG >6000\n DATA >AA01,>0100,0,MENU,0,0,0,0\nMENU DATA 0,CARTRIDGE_START\n{}",
        bytes_directive(&[&[title.len() as u8], &title[..]].concat())
    );
    let (_, start) = standalone("CARTRIDGE_START", &header, "CARTRIDGE_PART EVEN\n").image();
    let files = option5(segments);
    let mut rom = Vec::new();
    for bank in 0..files.len().next_power_of_two() {
        rom.extend(start.iter().chain(files.get(bank).into_iter().flatten()));
        rom.resize((bank + 1) * BANK, 0xFF);
    }
    rom
}
