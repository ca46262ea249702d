//! One file: its type, and how its bytes or records lie in its sectors.

use std::fmt;
use std::str::FromStr;

use crate::{Damage, Error, Result};

/// Bytes in a sector.
pub const SECTOR: usize = 256;

const PROGRAM: u8 = 0x01;
const INTERNAL: u8 = 0x02;
pub(crate) const PROTECTED: u8 = 0x08;
const VARIABLE: u8 = 0x80;
const END_OF_SECTOR: u8 = 0xFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordFormat {
    /// INTERNAL rather than DISPLAY.
    pub internal: bool,
    /// VARIABLE rather than FIXED.
    pub variable: bool,
    /// Every record's length if FIXED, and the most that one may hold if VARIABLE.
    pub length: u8,
}

impl RecordFormat {
    /// Text and listings.
    pub const DV80: RecordFormat = RecordFormat { internal: false, variable: true, length: 80 };
    /// Extended BASIC's MERGE files.
    pub const DV163: RecordFormat = RecordFormat { internal: false, variable: true, length: 163 };
    /// Extended BASIC's long programs.
    pub const IV254: RecordFormat = RecordFormat { internal: true, variable: true, length: 254 };

    /// The bytes of a FIXED record. Some controllers write 0 for 256.
    pub(crate) fn stride(self) -> usize {
        if self.length == 0 { SECTOR } else { self.length.into() }
    }

    fn per_sector(self) -> usize {
        if self.variable { (SECTOR - 1) / (usize::from(self.length) + 1) } else { SECTOR / self.stride() }.max(1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Program,
    Records(RecordFormat),
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let FileKind::Records(RecordFormat { internal, variable, length }) = *self else { return f.pad("PROGRAM") };
        f.pad(&format!("{}/{} {length}", if internal { "INT" } else { "DIS" }, if variable { "VAR" } else { "FIX" }))
    }
}

impl FromStr for FileKind {
    type Err = Error;

    /// Takes `PROGRAM`, and record types spelt as `DV80` or `DIS/VAR 80`.
    fn from_str(text: &str) -> Result<FileKind> {
        let tight = text.to_ascii_uppercase().replace(['/', ' '], "");
        let (letters, digits) = tight.split_at(tight.find(|c: char| c.is_ascii_digit()).unwrap_or(tight.len()));
        let (internal, variable) = match letters {
            "P" | "PROGRAM" if digits.is_empty() => return Ok(FileKind::Program),
            "DF" | "DISFIX" => (false, false),
            "DV" | "DISVAR" => (false, true),
            "IF" | "INTFIX" => (true, false),
            "IV" | "INTVAR" => (true, true),
            _ => return Err(Error::BadKind(text.into())),
        };
        let length = digits.parse().ok().filter(|&length| length > 0).ok_or_else(|| Error::BadKind(text.into()))?;
        Ok(FileKind::Records(RecordFormat { internal, variable, length }))
    }
}

/// The facts that a disk's descriptor, a V9T9 header and a TIFILES header all hold, each in its own order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attributes {
    pub flags: u8,
    pub records_per_sector: u8,
    pub sectors: u16,
    /// 0 when the last sector is full.
    pub bytes_in_last_sector: u8,
    pub record_length: u8,
    /// Records if FIXED, sectors in use if VARIABLE.
    pub count: u16,
}

impl Attributes {
    /// Bytes 12 to 19 of a file descriptor.
    pub fn from_descriptor(descriptor: &[u8]) -> Attributes {
        Attributes {
            flags: descriptor[12],
            records_per_sector: descriptor[13],
            sectors: u16::from_be_bytes([descriptor[14], descriptor[15]]),
            bytes_in_last_sector: descriptor[16],
            record_length: descriptor[17],
            count: u16::from_le_bytes([descriptor[18], descriptor[19]]),
        }
    }

    pub fn store_in_descriptor(self, descriptor: &mut [u8]) {
        descriptor[12..14].copy_from_slice(&[self.flags, self.records_per_sector]);
        descriptor[14..16].copy_from_slice(&self.sectors.to_be_bytes());
        descriptor[16..18].copy_from_slice(&[self.bytes_in_last_sector, self.record_length]);
        descriptor[18..20].copy_from_slice(&self.count.to_le_bytes());
    }

    pub fn kind(self) -> FileKind {
        if self.flags & PROGRAM != 0 {
            return FileKind::Program;
        }
        let (internal, variable) = (self.flags & INTERNAL != 0, self.flags & VARIABLE != 0);
        FileKind::Records(RecordFormat { internal, variable, length: self.record_length })
    }

    /// The bytes up to the end-of-file mark.
    pub fn bytes_used(self) -> usize {
        let unused = (SECTOR - usize::from(self.bytes_in_last_sector)) % SECTOR;
        (usize::from(self.sectors) * SECTOR).saturating_sub(unused)
    }
}

/// A file without its name. It keeps its sectors as they were found, so copying one loses nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TiFile {
    pub(crate) attributes: Attributes,
    /// Exactly `attributes.sectors` sectors.
    pub(crate) data: Vec<u8>,
}

impl TiFile {
    /// A PROGRAM file: any bytes, with no records.
    pub fn program(bytes: &[u8]) -> Result<TiFile> {
        TiFile::from_data(bytes.to_vec(), |sectors| Attributes {
            flags: PROGRAM,
            records_per_sector: 0,
            sectors,
            bytes_in_last_sector: bytes.len() as u8,
            record_length: 0,
            count: 0,
        })
    }

    /// A record file. Short FIXED records are filled with blanks if DISPLAY, and with zeros if INTERNAL.
    pub fn from_records<R: AsRef<[u8]>>(format: RecordFormat, records: impl IntoIterator<Item = R>) -> Result<TiFile> {
        let (mut data, mut count) = (Vec::new(), 0);
        for record in records {
            let record = record.as_ref();
            count += 1;
            if record.len() > if format.variable { format.length.into() } else { format.stride() } {
                return Err(Error::RecordTooLong { record: count, length: record.len(), limit: format.length });
            }
            if format.variable { push_variable(&mut data, record) } else { push_fixed(&mut data, record, format) }
        }
        let bytes_in_last_sector = if format.variable { data.len() as u8 } else { 0 };
        if format.variable {
            end_sector(&mut data);
            count = data.len() / SECTOR;
        }
        let count = u16::try_from(count).map_err(|_| Error::FileTooLarge)?;
        TiFile::from_data(data, |sectors| Attributes {
            flags: if format.internal { INTERNAL } else { 0 } | if format.variable { VARIABLE } else { 0 },
            records_per_sector: format.per_sector() as u8,
            sectors,
            bytes_in_last_sector,
            record_length: format.length,
            count,
        })
    }

    fn from_data(mut data: Vec<u8>, attributes: impl FnOnce(u16) -> Attributes) -> Result<TiFile> {
        data.resize(data.len().next_multiple_of(SECTOR), 0);
        let sectors = u16::try_from(data.len() / SECTOR).map_err(|_| Error::FileTooLarge)?;
        Ok(TiFile { attributes: attributes(sectors), data })
    }

    pub fn kind(&self) -> FileKind {
        self.attributes.kind()
    }

    pub fn is_protected(&self) -> bool {
        self.attributes.flags & PROTECTED != 0
    }

    pub fn set_protected(&mut self, protected: bool) {
        self.attributes.flags = self.attributes.flags & !PROTECTED | if protected { PROTECTED } else { 0 };
    }

    /// Sectors of data. On a disk, the descriptor takes one more.
    pub fn sectors(&self) -> usize {
        self.attributes.sectors.into()
    }

    /// The sectors up to the end-of-file mark: for a PROGRAM file, its contents.
    pub fn bytes(&self) -> &[u8] {
        &self.data[..self.attributes.bytes_used()]
    }

    pub fn records(&self) -> Result<Vec<&[u8]>> {
        let FileKind::Records(format) = self.kind() else { return Err(Error::NoRecords) };
        Ok(if format.variable { self.variable_records() } else { self.fixed_records(format) }?)
    }

    fn fixed_records(&self, format: RecordFormat) -> std::result::Result<Vec<&[u8]>, Damage> {
        let claimed = usize::from(self.attributes.count);
        let slots = self.data.chunks(SECTOR).flat_map(|sector| sector.chunks_exact(format.stride()));
        let records: Vec<_> = slots.take(claimed).collect();
        if records.len() < claimed { Err(Damage::RecordCount { claimed, held: records.len() }) } else { Ok(records) }
    }

    fn variable_records(&self) -> std::result::Result<Vec<&[u8]>, Damage> {
        // A file can own more sectors than it uses. Old transfer programs leave the count out.
        let in_use = match self.attributes.count {
            0 if self.attributes.bytes_in_last_sector != 0 => self.sectors(),
            count => count.into(),
        };
        let mut records = Vec::new();
        for (number, sector) in self.data.chunks(SECTOR).take(in_use).enumerate() {
            let mut at = 0;
            // At the start of a sector, >FF is the length of a record that fills it.
            while at < SECTOR && (at == 0 || sector[at] != END_OF_SECTOR) {
                let end = at + 1 + usize::from(sector[at]);
                if end == SECTOR && at == 0 && self.attributes.record_length != 255 {
                    break;
                }
                records.push(sector.get(at + 1..end).ok_or(Damage::RecordOverrun(number))?);
                at = end;
            }
        }
        Ok(records)
    }
}

fn push_variable(data: &mut Vec<u8>, record: &[u8]) {
    if data.len() % SECTOR + 1 + record.len() >= SECTOR {
        end_sector(data);
    }
    data.push(record.len() as u8);
    data.extend(record);
}

fn end_sector(data: &mut Vec<u8>) {
    if !data.len().is_multiple_of(SECTOR) {
        data.push(END_OF_SECTOR);
        data.resize(data.len().next_multiple_of(SECTOR), 0);
    }
}

fn push_fixed(data: &mut Vec<u8>, record: &[u8], format: RecordFormat) {
    if data.len() % SECTOR + format.stride() > SECTOR {
        data.resize(data.len().next_multiple_of(SECTOR), 0);
    }
    let end = data.len() + format.stride();
    data.extend(record);
    data.resize(end, if format.internal { 0 } else { b' ' });
}
