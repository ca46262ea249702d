//! What brings code into memory: the loader of option 5 files, and the XB programs that hide it or the code itself.

use disks::{Name, TiFile};
use tms9900::asm::Segment;

use super::standalone;
use crate::diagnostic::Report;
use crate::forms::{self, SaveAs, SaveError};
use crate::thread::bytes_directive;

/// Where code that is hidden in an XB program ends.
const HIDDEN_END: usize = 0xFFE8;
const DEVICE: &[u8] = b"DSK1.";
/// A loader ends with its PAB, with room for the longest name.
const PAB_SIZE: usize = 90;
/// The PAB up to its name's length. RUN knows a loader by it too.
const PAB_START: [u8; 9] = [5, 0, 0x18, 0x20, 0, 0, 0x1F, 0xA0, 0];

/// The bytes of the loader, which belong at LOADER_PLACE.
pub(crate) fn loader() -> Vec<u8> {
    standalone("LOADER", " AORG LOADER_PLACE\n", "").1
}

/// The loader runs from here up, so it can't load code that reaches this address.
pub fn loader_place() -> u16 {
    standalone("LOADER", " AORG LOADER_PLACE\n", "").0
}

/// Code that loads and starts the option 5 files of that name, from the drive that it came from itself.
/// The loader can load it, since that only overwrites the loader with itself.
pub(super) fn starter(name: &Name) -> Segment {
    let path = [DEVICE, name.as_bytes()].concat();
    let pab = format!(
        " AORG LOADER_PAB\n DATA >0500,LOAD_BUFFER,0,LOAD_BUFFER_SIZE\n{} AORG >FFE6\n DATA 0\n",
        bytes_directive(&[&[0, path.len() as u8], &path[..]].concat())
    );
    let (place, loader) = standalone("LOADER", " AORG LOADER_PLACE\n", &pab);
    let (address, mut bytes) = standalone("STARTER", " AORG STARTER_PLACE\n", "");
    assert!(bytes.len() <= usize::from(place - address), "STARTER has outgrown its place");
    bytes.resize((place - address).into(), 0);
    bytes.extend(loader);
    Segment { address, bytes }
}

/// The name that a file's starter loads, if it ends with one.
pub(super) fn started_by(file: &TiFile) -> Option<Name> {
    let (length, path) = file.bytes().last_chunk::<PAB_SIZE>()?.strip_prefix(&PAB_START)?.split_first()?;
    Name::new(path.get(..usize::from(*length))?.strip_prefix(DEVICE)?).ok()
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
    let list = format!("UNPACK_LIST EVEN\n{places} DATA 0,{}\n", segments.first()?.address);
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
