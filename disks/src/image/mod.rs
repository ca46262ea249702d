//! A disk as the sectors that TI's controller sees.
//!
//! Sector 0 has the disk's name, its size and a bitmap of the space in use. Sector 1 lists the sectors of the file
//! descriptors, sorted by name. A descriptor has a file's name, its attributes and its runs of sectors.

mod check;
mod geometry;
mod tracks;
mod write;

pub use geometry::Geometry;
pub use tracks::{is_track_image, sectors_in};

use crate::file::Attributes;
use crate::{Damage, Disk, Entry, Error, Name, Result, SECTOR, TiFile, Volume};

const SIGNATURE: std::ops::Range<usize> = 13..16;
const BITMAP: usize = 0x38;
const BITMAP_BITS: usize = (SECTOR - BITMAP) * 8;
const DIRECTORY: usize = 1;
const MAX_FILES: usize = 127;
/// Where a descriptor's runs start. Each is 12 bits of first sector, and 12 of the file's sectors so far, less 1.
const RUNS: usize = 0x1C;
const FORMAT_FILL: u8 = 0xE5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    bytes: Vec<u8>,
}

fn has_signature(bytes: &[u8]) -> bool {
    // A track's sector count is no printable character, which tells an image from a text that mentions DSK.
    bytes.get(SIGNATURE) == Some(b"DSK") && bytes[10] < b' ' && bytes[12] <= 36
}

impl Image {
    /// An empty disk.
    pub fn format(name: &Name, geometry: Geometry) -> Image {
        let sectors = geometry.sectors().clamp(2, u16::MAX.into());
        let mut bytes = name.padded().to_vec();
        bytes.extend((sectors as u16).to_be_bytes());
        bytes.push(geometry.sectors_per_track);
        bytes.extend(b"DSK ");
        bytes.extend([geometry.tracks, geometry.sides, geometry.density]);
        bytes.resize(2 * SECTOR, 0);
        bytes.resize(sectors * SECTOR, FORMAT_FILL);
        let mut image = Image { bytes };
        for unit in [0, DIRECTORY / image.unit_size()].into_iter().chain(image.units()..BITMAP_BITS) {
            image.mark(unit, true);
        }
        image
    }

    /// Whether the bytes start as a sector image does, or are an image of tracks.
    pub fn is_image(bytes: &[u8]) -> bool {
        has_signature(bytes) || is_track_image(bytes)
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Image> {
        let bytes = if is_track_image(&bytes) { tracks::sectors(&bytes)? } else { bytes };
        if !has_signature(&bytes) {
            return Err(Error::NotAnImage);
        }
        let image = Image { bytes };
        match (image.sectors() * SECTOR).saturating_sub(image.bytes.len()) {
            _ if image.sectors() < 2 => Err(Error::NotAnImage),
            0 => Ok(image),
            missing => Err(Damage::CutShort { missing }.into()),
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What sector 0 says. Early disks leave the sides and the density 0.
    pub fn geometry(&self) -> Geometry {
        let at = |offset: usize| self.bytes[offset];
        Geometry { sectors_per_track: at(12), tracks: at(17), sides: at(18).max(1), density: at(19).max(1) }
    }

    pub fn sectors(&self) -> usize {
        u16::from_be_bytes([self.bytes[10], self.bytes[11]]).into()
    }

    fn sector(&self, number: usize) -> &[u8] {
        &self.bytes[number * SECTOR..][..SECTOR]
    }

    fn sector_mut(&mut self, number: usize) -> &mut [u8] {
        &mut self.bytes[number * SECTOR..][..SECTOR]
    }

    /// Sectors for each bit of the bitmap: more than one on disks above 400K.
    fn unit_size(&self) -> usize {
        self.sectors().div_ceil(BITMAP_BITS).next_power_of_two()
    }

    /// Runs give their start in sectors while 12 bits can, and in units on larger disks.
    fn run_scale(&self) -> usize {
        if self.unit_size() > 2 { self.unit_size() } else { 1 }
    }

    fn units(&self) -> usize {
        self.sectors() / self.unit_size()
    }

    fn is_marked(&self, unit: usize) -> bool {
        self.bytes[BITMAP + unit / 8] >> (unit % 8) & 1 != 0
    }

    fn mark(&mut self, unit: usize, used: bool) {
        let byte = &mut self.bytes[BITMAP + unit / 8];
        *byte = *byte & !(1 << (unit % 8)) | u8::from(used) << (unit % 8);
    }

    /// The sectors that the directory points to, sound or not.
    fn directory(&self) -> Vec<usize> {
        let pointers = self.sector(DIRECTORY).chunks(2).map(|word| usize::from(word[0]) << 8 | usize::from(word[1]));
        pointers.take(MAX_FILES).take_while(|&sector| sector != 0).collect()
    }

    fn name_at(&self, descriptor: usize) -> Option<Name> {
        (DIRECTORY + 1..self.sectors()).contains(&descriptor).then(|| Name::from_field(self.sector(descriptor)))?
    }

    /// Each file's name and descriptor. A broken pointer hides no other file; [`Image::check`] reports it.
    fn files(&self) -> impl Iterator<Item = (Name, usize)> {
        self.directory().into_iter().filter_map(|descriptor| Some((self.name_at(descriptor)?, descriptor)))
    }

    fn find(&self, name: &Name) -> Option<usize> {
        self.files().find(|(found, _)| found == name).map(|(_, descriptor)| descriptor)
    }

    fn attributes(&self, descriptor: usize) -> Attributes {
        Attributes::from_descriptor(self.sector(descriptor))
    }

    /// A file's data sectors, in order, or `None` if its runs are broken.
    fn chain(&self, descriptor: usize) -> Option<Vec<usize>> {
        let wanted = usize::from(self.attributes(descriptor).sectors);
        let mut chain = Vec::new();
        for run in self.sector(descriptor)[RUNS..].chunks_exact(3) {
            if chain.len() >= wanted {
                break;
            }
            let packed = u32::from_le_bytes([run[0], run[1], run[2], 0]) as usize;
            let first = (packed & 0xFFF) * self.run_scale();
            let length = ((packed >> 12) + 1).min(wanted).checked_sub(chain.len())?;
            if first <= DIRECTORY || first + length > self.sectors() {
                return None;
            }
            chain.extend(first..first + length);
        }
        (chain.len() == wanted).then_some(chain)
    }
}

impl Disk for Image {
    fn volume(&self) -> Result<Volume> {
        let free_sectors = (0..self.units()).filter(|&unit| !self.is_marked(unit)).count() * self.unit_size();
        Ok(Volume { name: Name::from_field(&self.bytes), sectors: self.sectors(), free_sectors })
    }

    fn catalog(&self) -> Result<Vec<Entry>> {
        let mut entries: Vec<_> = self.files().map(|(name, at)| Entry::new(name, self.attributes(at))).collect();
        entries.sort_by_key(|entry| entry.name);
        Ok(entries)
    }

    fn read(&self, name: &Name) -> Result<TiFile> {
        let descriptor = self.find(name).ok_or(Error::NotFound(*name))?;
        let chain = self.chain(descriptor).ok_or(Damage::BrokenChain(*name))?;
        let data = chain.into_iter().flat_map(|sector| self.sector(sector)).copied().collect();
        Ok(TiFile { attributes: self.attributes(descriptor), data })
    }

    fn write(&mut self, name: &Name, file: &TiFile) -> Result<()> {
        let mut changed = self.clone();
        if changed.find(name).is_some() {
            changed.delete(name)?;
        }
        changed.add(name, file)?;
        *self = changed;
        Ok(())
    }

    fn delete(&mut self, name: &Name) -> Result<()> {
        self.remove(name)
    }
}
