//! What brings code into memory: the loader of option 5 files, and the XB programs that hide it or the code itself.

use disks::{Name, TiFile};
use tms9900::asm::Segment;

use super::marks::{self, SIGNPOST_SIZE};
use super::pieces::option5;
use crate::diagnostic::Report;
use crate::forms::{self, SaveAs, SaveError};
use crate::standalone::standalone;
use crate::thread::bytes_directive;

/// Where code that is hidden in an XB program ends.
const HIDDEN_END: usize = 0xFFE8;

/// Code that loads and starts the option 5 files of that name, by the path that it came by itself.
fn starter(name: &Name) -> Segment {
    let (address, mut bytes) = standalone("STARTER", " AORG STARTER_PLACE\n", "");
    let room = HIDDEN_END - SIGNPOST_SIZE - usize::from(address);
    assert!(bytes.len() <= room, "STARTER and LOADER take {} bytes of {room}", bytes.len());
    bytes.resize(room, 0);
    bytes.extend(marks::signpost(name));
    Segment { address, bytes }
}

/// An option 5 file that loads and starts those of that name.
pub(super) fn starter_file(name: &Name) -> TiFile {
    let copy = format!("STARTER_COPY EVEN\n{}", bytes_directive(&starter(name).bytes));
    let (address, bytes) = standalone("MOVE_STARTER", " AORG >A000\n", &copy);
    TiFile::program(&option5(&[Segment { address, bytes }])[0]).expect("a starter fits a file")
}

/// An XB program that loads and starts the option 5 files of that name.
pub(super) fn xb_loader(name: &Name) -> TiFile {
    let Segment { address, bytes } = starter(name);
    hide(&bytes, address).expect("a starter fits any form")
}

/// An XB program that holds all the code, if that fits.
pub(super) fn xb_program(segments: &[Segment]) -> Option<TiFile> {
    let mut pieces: Vec<_> = segments.iter().filter(|piece| !piece.bytes.is_empty()).collect();
    pieces.sort_by_key(|piece| piece.address);
    let places: String =
        pieces.iter().map(|piece| format!(" DATA {},{}\n", piece.address, piece.bytes.len())).collect();
    let stamp = bytes_directive(marks::STAMP);
    let list = format!("UNPACK_LIST EVEN\n{places} DATA 0,{}\n{stamp}", segments.first()?.address);
    let unpacker = |address: usize, first_piece: usize| {
        standalone("UNPACK", &format!("UNPACK_PIECES EQU {first_piece}\n AORG {address}\n"), &list).1
    };
    let address = HIDDEN_END - unpacker(0, 0).len();
    let code: Vec<u8> = pieces.iter().flat_map(|piece| &piece.bytes).copied().collect();
    if pieces.iter().any(|piece| usize::from(piece.address) + piece.bytes.len() > address) {
        return None;
    }
    let unpacker = unpacker(address, address.checked_sub(code.len())?);
    hide(&[code, unpacker].concat(), address as u16).ok()
}

/// One line, which starts the code at `entry` through CALL LINK's vector.
fn hide(code: &[u8], entry: u16) -> Result<TiFile, SaveError> {
    let [high, low] = entry.to_be_bytes();
    let text = format!("1 CALL INIT :: CALL LOAD(8192,{high},{low}):: CALL LINK(\"X\")\n");
    forms::save(&forms::read(text.as_bytes(), &mut Report::default()).tokens, code, SaveAs::Program)
}
