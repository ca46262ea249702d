//! TIFILES and V9T9: a file's sectors behind 128 bytes that give its type, for life on the host.

use crate::file::Attributes;
use crate::{Damage, FileKind, Name, Result, SECTOR, TiFile};

const HEADER: usize = 128;
const TIFILES: &[u8] = b"\x07TIFILES";
const TIFILES_NAME: usize = 16;
/// PROGRAM, INTERNAL, protected, changed since the last backup, VARIABLE.
const KNOWN_FLAGS: u8 = 0x9B;

/// A file that came with a header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Headed {
    /// TIFILES headers need not have one.
    pub name: Option<Name>,
    pub file: TiFile,
}

/// The name that a file's header would have, by its first bytes.
pub(crate) fn name_in(start: &[u8]) -> Option<Name> {
    let header = start.get(..HEADER)?;
    printable_name(if header.starts_with(TIFILES) { &header[TIFILES_NAME..] } else { header })
}

impl Headed {
    /// Reads a TIFILES or V9T9 file, told by its contents. `None` means that the bytes have neither header.
    pub fn read(bytes: &[u8]) -> Result<Option<Headed>> {
        let (name, attributes) = if bytes.starts_with(TIFILES) {
            let header = bytes.get(..HEADER).ok_or_else(|| Damage::CutShort { missing: HEADER - bytes.len() })?;
            (printable_name(&header[TIFILES_NAME..]), tifiles_attributes(header))
        } else if is_v9t9(bytes) {
            (printable_name(bytes), Attributes::from_descriptor(bytes))
        } else {
            return Ok(None);
        };
        // Some programs leave out the unused end of the last sector, and XMODEM adds to it.
        let mut data = bytes[HEADER..].to_vec();
        if data.len() < attributes.bytes_used() {
            return Err(Damage::CutShort { missing: attributes.bytes_used() - data.len() }.into());
        }
        let found = data.len();
        data.resize(usize::from(attributes.sectors) * SECTOR, 0);
        data.iter_mut().skip(found).take(1).for_each(|end_of_records| *end_of_records = 0xFF);
        Ok(Some(Headed { name, file: TiFile { attributes, data } }))
    }
}

impl TiFile {
    pub fn to_tifiles(&self, name: &Name) -> Vec<u8> {
        let it = self.attributes;
        let mut bytes = TIFILES.to_vec();
        bytes.extend(it.sectors.to_be_bytes());
        bytes.extend([it.flags, it.records_per_sector, it.bytes_in_last_sector, it.record_length]);
        bytes.extend(it.count.to_le_bytes());
        bytes.extend(name.padded());
        bytes.resize(HEADER, 0);
        bytes.extend(&self.data);
        bytes
    }

    pub fn to_v9t9(&self, name: &Name) -> Vec<u8> {
        let mut bytes = name.padded().to_vec();
        bytes.resize(HEADER, 0);
        self.attributes.store_in_descriptor(&mut bytes);
        bytes.extend(&self.data);
        bytes
    }
}

fn tifiles_attributes(header: &[u8]) -> Attributes {
    Attributes {
        sectors: u16::from_be_bytes([header[8], header[9]]),
        flags: header[10],
        records_per_sector: header[11],
        bytes_in_last_sector: header[12],
        record_length: header[13],
        count: u16::from_le_bytes([header[14], header[15]]),
    }
}

fn printable_name(field: &[u8]) -> Option<Name> {
    Name::from_field(field).filter(|name| name.as_bytes().iter().all(u8::is_ascii_graphic))
}

/// V9T9 has no signature, so every field has to make sense.
fn is_v9t9(bytes: &[u8]) -> bool {
    if bytes.len() < HEADER || printable_name(bytes).is_none() || bytes[10..12] != [0, 0] {
        return false;
    }
    let attributes = Attributes::from_descriptor(bytes);
    let has_a_type = attributes.kind() == FileKind::Program || attributes.record_length != 0;
    let longest = HEADER + (usize::from(attributes.sectors) + 1) * SECTOR;
    attributes.flags & !KNOWN_FLAGS == 0 && has_a_type && bytes.len() <= longest
}

impl TiFile {
    /// A file in a folder. Without a header it is DISPLAY/VARIABLE 80 if it is text that fits, and otherwise a PROGRAM.
    pub fn from_host(bytes: &[u8]) -> Result<TiFile> {
        match Headed::read(bytes)? {
            Some(headed) => Ok(headed.file),
            None => TiFile::from_plain(crate::FileKind::of_plain(bytes), bytes).or_else(|_| TiFile::program(bytes)),
        }
    }
}
