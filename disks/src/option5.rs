//! Editor/Assembler option 5 files: three words (whether more follow, the length, the address), then code.

use crate::Name;

pub const HEADER: usize = 6;
/// The length at which Editor/Assembler's SAVE and xas99 start another file.
pub const USUAL_LENGTH: usize = 0x2000;
const CONTINUES: u16 = 0xFFFF;

/// One file of a program, which starts at its first file's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part<'a> {
    pub continues: bool,
    pub address: u16,
    pub code: &'a [u8],
}

impl Part<'_> {
    /// `None` if the bytes are no option 5 file.
    pub fn read(file: &[u8]) -> Option<Part<'_>> {
        let (header, code) = file.split_at_checked(HEADER)?;
        let [flag, length, address] = [0, 2, 4].map(|at| u16::from_be_bytes([header[at], header[at + 1]]));
        let is_whole = (1..=file.len() + HEADER).contains(&length.into());
        // The length counts the header, yet Editor/Assembler copies that many bytes, and some files rely on it.
        let code = &code[..code.len().min(length.into())];
        let part = Part { continues: flag == CONTINUES, address, code };
        (matches!(flag, 0 | CONTINUES) && is_whole && address >= 0x2000).then_some(part)
    }
}

/// The files that load these pieces of code, each at its address. None has a length above `longest`.
pub fn write<'a>(pieces: impl IntoIterator<Item = (u16, &'a [u8])>, longest: usize) -> Vec<Vec<u8>> {
    let size = (longest - HEADER) & !1;
    let cut = |(address, code): (u16, &'a [u8])| (usize::from(address)..).step_by(size).zip(code.chunks(size));
    let parts: Vec<(usize, &[u8])> = pieces.into_iter().flat_map(cut).collect();
    let file = |(index, &(address, code)): (usize, &(usize, &[u8]))| {
        let flag = if index + 1 < parts.len() { CONTINUES } else { 0 };
        let mut file = [flag, (code.len() + HEADER) as u16, address as u16].map(u16::to_be_bytes).concat();
        file.extend(code);
        // A loader copies six bytes too many. Where those fall on code that is in already, they must be that code.
        let loaded = |at: usize| parts[..index].iter().find_map(|(start, code)| code.get(at.checked_sub(*start)?));
        let overrun: Vec<_> = (address + code.len()..).take(HEADER).map(loaded).collect();
        if overrun.iter().any(Option::is_some) {
            file.extend(overrun.into_iter().map(|byte| byte.unwrap_or(&0)));
        }
        file
    };
    parts.iter().enumerate().map(file).collect()
}

/// The name that a loader asks for next: the last character is raised by 1.
pub fn next_name(name: &Name) -> Option<Name> {
    let (last, rest) = name.as_bytes().split_last()?;
    Name::new(&[rest, &[last.checked_add(1)?]].concat()).ok()
}
