//! What brings code into memory: the loader of option 5 files, and the XB programs that hide it or the code itself.

use disks::{Name, TiFile};
use tms9900::asm::Segment;
use tms9900::listing::Statement;
use tms9900::symbolic::Word;

use super::marks::{self, SIGNPOST_SIZE};
use super::pieces::option5;
use crate::diagnostic::Report;
use crate::forms::{self, SaveAs, SaveError};
use crate::standalone::{At, standalone};

/// Where code that is hidden in an XB program ends.
const HIDDEN_END: usize = 0xFFE8;

/// Code that loads and starts the option 5 files of that name, by the path that it came by itself.
fn starter(name: &Name) -> Segment {
    let (address, mut bytes) = standalone("STARTER", At::Symbol("STARTER_PLACE"), &[], &[]);
    let room = HIDDEN_END - SIGNPOST_SIZE - usize::from(address);
    assert!(bytes.len() <= room, "STARTER and LOADER take {} bytes of {room}", bytes.len());
    bytes.resize(room, 0);
    bytes.extend(marks::signpost(name));
    Segment { address, bytes }
}

/// An option 5 file that loads and starts those of that name.
pub(super) fn starter_file(name: &Name) -> TiFile {
    let copy = [Statement::label("STARTER_COPY"), Statement::Bytes(starter(name).bytes)];
    let (address, bytes) = standalone("MOVE_STARTER", At::Address(0xA000), &[], &copy);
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
    let places = pieces.iter().flat_map(|piece| [piece.address.into(), piece.bytes.len()]);
    let places = places.chain([0, segments.first()?.address.into()]).map(Word::number).collect();
    let list = [Statement::label("UNPACK_LIST"), Statement::Words(places), Statement::Bytes(marks::STAMP.into())];
    let unpacker = |address: usize, first_piece: usize| {
        let first = [Statement::equate("UNPACK_PIECES", first_piece as u16)];
        standalone("UNPACK", At::Address(address as u16), &first, &list).1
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
