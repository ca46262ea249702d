//! The bytes by which a built file is known, whatever its machine code. Other releases, and the programs that they
//! built, read these, so they never change.

use disks::Name;

/// Ends an XB program that holds all its code, and starts the last record of an overlay file.
pub const STAMP: &[u8] = b"XB99";

/// A loader ends with a signpost: a PAB for the file that it loads, with room for the longest path.
pub const SIGNPOST_SIZE: usize = 90;
const SIGNPOST_START: [u8; 9] = [5, 0, 0x18, 0x20, 0, 0, 0x1F, 0xA0, 0];
const DEVICE: &[u8] = b"DSK1.";

pub fn signpost(name: &Name) -> Vec<u8> {
    let length = (DEVICE.len() + name.as_bytes().len()) as u8;
    let mut bytes = [&SIGNPOST_START[..], &[length], DEVICE, name.as_bytes()].concat();
    bytes.resize(SIGNPOST_SIZE, 0);
    bytes
}

/// The name that a file loads, if it ends with a signpost.
pub fn signposted(file: &[u8]) -> Option<Name> {
    let (length, path) = file.last_chunk::<SIGNPOST_SIZE>()?.strip_prefix(&SIGNPOST_START)?.split_first()?;
    Name::new(path.get(..usize::from(*length))?.strip_prefix(DEVICE)?).ok()
}

/// The last record of an overlay file, which names the first file of its program.
pub fn owner_record(owner: &Name) -> Vec<u8> {
    [STAMP, owner.padded()].concat()
}

pub fn owner(record: &[u8]) -> Option<Name> {
    Name::new(record.strip_prefix(STAMP)?.get(..10)?.trim_ascii_end()).ok()
}
