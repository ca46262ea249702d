//! A record file while it is open. It is held whole, and reaches its disk in one piece.

use disks::{Disk, FileKind, Name, RecordFormat, SECTOR, TiFile};
use serde::{Deserialize, Serialize};

use super::pab::{Fault, Mode, Pab};

const CATALOG: RecordFormat = RecordFormat { internal: true, variable: false, length: 38 };
const CATALOG_RECORDS: usize = 128;
/// Record numbers are signed words to programs.
const MOST_FIXED_RECORDS: usize = 0x8000;

#[derive(Serialize, Deserialize)]
#[serde(remote = "RecordFormat")]
struct RecordFormatFields {
    internal: bool,
    variable: bool,
    length: u8,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OpenFile {
    pub unit: usize,
    /// After any folders that it is in. Empty for the catalog.
    pub name: Vec<u8>,
    #[serde(with = "RecordFormatFields")]
    pub format: RecordFormat,
    mode: Mode,
    records: Vec<Vec<u8>>,
    /// The next VARIABLE record. For FIXED files the PAB has the position.
    next: usize,
    /// The bytes that VARIABLE records take on a disk, gaps at the sectors' ends included.
    extent: usize,
    /// The data sectors that it may grow to.
    room: usize,
    pub unsaved: bool,
    /// What the disk had when this was last read from it or written to it.
    #[serde(skip)]
    base: Option<Base>,
    /// The disk had more than a snapshot knew of.
    #[serde(skip)]
    is_resumed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Base {
    records: usize,
    checksum: u32,
}

impl Base {
    fn of(file: &TiFile) -> Base {
        Base { records: file.records().map_or(0, |records| records.len()), checksum: crc32fast::hash(file.bytes()) }
    }
}

impl OpenFile {
    /// Opens `existing`, or a new file where there is none, on a disk with `free` sectors.
    pub fn open(
        unit: usize,
        name: &[u8],
        pab: &mut Pab,
        existing: Option<TiFile>,
        free: usize,
    ) -> Result<OpenFile, Fault> {
        let mode = pab.mode();
        let asked = pab.format(RecordFormat::DV80.length);
        if asked.variable && asked.length == 255 || !asked.variable && mode == Mode::Append {
            return Err(Fault::BadAttributes);
        }
        if mode != Mode::Input && existing.as_ref().is_some_and(TiFile::is_protected) {
            return Err(Fault::WriteProtected);
        }
        let room = existing.as_ref().map_or(free.saturating_sub(1), |file| free + file.sectors());
        let base = existing.as_ref().map(Base::of);
        let kept = existing.filter(|_| mode != Mode::Output);
        let (format, records) = match kept.as_ref().map(|file| (file, file.kind())) {
            None if mode != Mode::Input => (asked, Vec::new()),
            Some((file, FileKind::Records(format))) if pab.format(format.length) == format => {
                (format, file.records().map_err(|_| Fault::Device)?.into_iter().map(<[u8]>::to_vec).collect())
            }
            _ => return Err(Fault::BadAttributes),
        };
        (pab.record_length, pab.record) = (format.length, 0);
        let next = if mode == Mode::Append { records.len() } else { 0 };
        let extent = extent_of(&records);
        let (name, unsaved) = (name.to_vec(), kept.is_none());
        Ok(OpenFile { unit, name, format, mode, records, next, extent, room, unsaved, base, is_resumed: false })
    }

    pub fn is_for_writing(&self) -> bool {
        self.mode != Mode::Input
    }

    /// For a file out of a snapshot: takes what its disk has now. `false` if that is a file of another kind.
    pub fn resume(&mut self, stored: &TiFile) -> bool {
        let Some(records) = self.records_of(stored) else { return false };
        self.unsaved &= records.len() < self.records.len() && self.records.starts_with(&records);
        if !self.unsaved && records != self.records {
            (self.extent, self.is_resumed) = (extent_of(&records), true);
            self.next = self.next.min(records.len());
            self.records = records;
        }
        self.base = Some(Base::of(stored));
        true
    }

    fn records_of(&self, stored: &TiFile) -> Option<Vec<Vec<u8>>> {
        let records = stored.records().ok().filter(|_| stored.kind() == FileKind::Records(self.format))?;
        Some(records.into_iter().map(Vec::from).collect())
    }

    pub fn read(&mut self, pab: &mut Pab) -> Result<&[u8], Fault> {
        if matches!(self.mode, Mode::Output | Mode::Append) {
            return Err(Fault::IllegalOperation);
        }
        let position = self.position(pab);
        if position >= self.records.len() {
            return Err(Fault::PastTheEnd);
        }
        self.move_to(position + 1, pab);
        pab.count = self.records[position].len() as u8;
        Ok(&self.records[position])
    }

    pub fn write(&mut self, pab: &mut Pab, record: Vec<u8>) -> Result<(), Fault> {
        let mut position = self.position(pab);
        if self.mode == Mode::Input {
            return Err(Fault::IllegalOperation);
        } else if self.is_resumed && self.format.variable && self.records.get(position) == Some(&record) {
            // The program is doing again what it did after the snapshot.
        } else if self.format.variable {
            if self.is_resumed {
                position = self.records.len();
            }
            // A VARIABLE file ends after the record last written.
            let extent = if position < self.records.len() { extent_of(&self.records[..position]) } else { self.extent };
            let extent = extended(extent, &record);
            if extent.div_ceil(SECTOR) > self.room {
                return Err(Fault::NoRoom);
            }
            self.records.truncate(position);
            self.records.push(record);
            self.extent = extent;
        } else {
            if position >= MOST_FIXED_RECORDS || position / (SECTOR / record.len().max(1)) >= self.room {
                return Err(Fault::NoRoom);
            }
            self.records.resize(self.records.len().max(position + 1), vec![0; record.len()]);
            self.records[position] = record;
        }
        self.unsaved = true;
        self.move_to(position + 1, pab);
        Ok(())
    }

    pub fn restore(&mut self, pab: &mut Pab) -> Result<(), Fault> {
        if matches!(self.mode, Mode::Output | Mode::Append) {
            return Err(Fault::IllegalOperation);
        }
        if self.format.variable || !pab.is_relative() {
            (self.next, pab.record, self.is_resumed) = (0, 0, false);
        }
        Ok(())
    }

    pub fn is_at_end(&self, pab: &Pab) -> bool {
        self.position(pab) >= self.records.len()
    }

    fn position(&self, pab: &Pab) -> usize {
        if self.format.variable { self.next } else { pab.record.into() }
    }

    fn move_to(&mut self, position: usize, pab: &mut Pab) {
        if self.format.variable { self.next = position } else { pab.record = position as u16 }
    }

    /// Records that are appended follow any that another writer has added. Any other change of theirs refuses ours.
    pub fn save(&mut self, disk: &mut dyn Disk, name: &Name) -> disks::Result<()> {
        if let Some(theirs) = disk.read(name).ok().filter(|stored| Some(Base::of(stored)) != self.base) {
            let records = self.records_of(&theirs).filter(|_| self.mode == Mode::Append);
            let mut records = records.ok_or_else(|| disks::Error::Changed(name.to_string()))?;
            records.extend(self.records.iter().skip(self.base.map_or(0, |base| base.records)).cloned());
            (self.next, self.extent, self.base) = (records.len(), extent_of(&records), Some(Base::of(&theirs)));
            self.records = records;
        }
        let file = TiFile::from_records(self.format, &self.records)?;
        disk.write(name, &file)?;
        self.base = Some(Base::of(&file));
        Ok(())
    }

    pub fn footprint(&self) -> usize {
        self.records.iter().map(|record| size_of_val(record) + record.len()).sum()
    }
}

fn extent_of(records: &[Vec<u8>]) -> usize {
    records.iter().fold(0, |extent, record| extended(extent, record))
}

/// A VARIABLE record, its length byte and an end mark have to fit into one sector.
fn extended(extent: usize, record: &[u8]) -> usize {
    let fits = extent % SECTOR + record.len() + 2 <= SECTOR;
    record.len() + 1 + if fits { extent } else { extent.next_multiple_of(SECTOR) }
}

/// The disk's directory as the file that has no name: a string and three numbers a record.
pub fn catalog(disk: &dyn Disk) -> disks::Result<TiFile> {
    let volume = disk.volume()?;
    let mut records = vec![catalog_record(volume.name, [0, volume.sectors as i32 - 2, volume.free_sectors as i32])];
    for entry in disk.catalog()? {
        let (kind, length) = match entry.kind {
            FileKind::Program => (5, 0),
            FileKind::Records(format) => {
                (1 + i32::from(format.variable) + 2 * i32::from(format.internal), format.length)
            }
        };
        let kind = if entry.protected { -kind } else { kind };
        records.push(catalog_record(Some(entry.name), [kind, entry.sectors as i32, length.into()]));
    }
    records.resize(CATALOG_RECORDS.max(records.len() + 1), catalog_record(None, [0; 3]));
    records.truncate(MOST_FIXED_RECORDS);
    TiFile::from_records(CATALOG, records)
}

fn catalog_record(name: Option<Name>, numbers: [i32; 3]) -> Vec<u8> {
    let name = name.as_ref().map_or(&[][..], Name::as_bytes);
    let mut record = [&[name.len() as u8], name].concat();
    for number in numbers {
        record.push(8);
        record.extend(radix_100(number));
    }
    record
}

fn radix_100(number: i32) -> [u8; 8] {
    let mut bytes = [0; 8];
    let Some(exponent) = number.unsigned_abs().checked_ilog(100) else { return bytes };
    bytes[0] = 0x40 + exponent as u8;
    (0..=exponent)
        .for_each(|n| bytes[1 + n as usize] = (number.unsigned_abs() / 100_u32.pow(exponent - n) % 100) as u8);
    if number < 0 {
        [bytes[0], bytes[1]] = u16::from_be_bytes([bytes[0], bytes[1]]).wrapping_neg().to_be_bytes();
    }
    bytes
}
