//! Editor/Assembler option 5 files: three words (whether more follow, the length, the address), then code.

use disks::Name;
use tms9900::asm::Segment;

/// With its header, a file fits the loader's buffer in video memory.
const LONGEST_FILE: usize = 0x1F80;
const HEADER: usize = 6;
const CONTINUES: [u8; 2] = [0xFF; 2];

/// The program starts at the first segment's address.
pub fn option5(segments: &[Segment]) -> Vec<Vec<u8>> {
    cut(segments, LONGEST_FILE)
}

/// Files of at most `longest` bytes.
pub(super) fn cut(segments: &[Segment], longest: usize) -> Vec<Vec<u8>> {
    let size = (longest - HEADER) & !1;
    let parts: Vec<(usize, &[u8])> = (segments.iter())
        .flat_map(|segment| (usize::from(segment.address)..).step_by(size).zip(segment.bytes.chunks(size)))
        .collect();
    let file = |(index, (address, bytes)): (usize, &(usize, &[u8]))| {
        let header = [if index + 1 < parts.len() { 0xFFFF } else { 0 }, bytes.len() + HEADER, *address];
        header.iter().flat_map(|&word| (word as u16).to_be_bytes()).chain(bytes.iter().copied()).collect()
    };
    parts.iter().enumerate().map(file).collect()
}

pub(super) fn continues(file: &[u8]) -> bool {
    file.starts_with(&CONTINUES)
}

/// The name that a loader asks for next: the last character is raised by 1.
pub(super) fn next_name(name: &Name) -> Option<Name> {
    let (last, rest) = name.as_bytes().split_last()?;
    Name::new(&[rest, &[last.checked_add(1)?]].concat()).ok()
}
