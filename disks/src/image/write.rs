//! Changes to an image: finding room, and keeping the directory and the bitmap true.

use std::ops::Range;

use super::{BITMAP, DIRECTORY, Geometry, Image, MAX_FILES, RUNS};
use crate::file::PROTECTED;
use crate::{Disk, Error, Name, Result, SECTOR, TiFile};

/// TI's controller keeps the sectors below this for descriptors, while there is room elsewhere.
const FIRST_DATA_SECTOR: usize = 34;
const MAX_RUNS: usize = (SECTOR - RUNS) / 3;
const MAX_FILE_SECTORS: usize = 0x1000;
/// Where other controllers list a disk's subdirectories, and keep a descriptor's extra length and its dates.
const VOLUME_EXTRAS: Range<usize> = 0x14..BITMAP;
const DESCRIPTOR_EXTRAS: [Range<usize>; 2] = [10..12, 20..RUNS];
const VOLUME_PROTECTION: usize = 0x10;

impl Image {
    /// Whether it holds anything but the files of its catalog, such as subdirectories.
    pub fn has_other_contents(&self) -> bool {
        let owned = self.owned_units();
        self.bytes[VOLUME_EXTRAS].iter().any(|&byte| byte != 0)
            || (0..self.units()).any(|unit| self.is_marked(unit) && !owned[unit])
    }

    /// A disk of another size with the same name, and the catalog's files with their dates.
    pub fn resized(&self, geometry: Geometry) -> Result<Image> {
        let mut image = Image::format(&Name::new(b"X")?, geometry);
        image.bytes[..10].copy_from_slice(&self.bytes[..10]);
        image.bytes[VOLUME_PROTECTION] = self.bytes[VOLUME_PROTECTION];
        for (name, old) in self.files() {
            image.add(&name, &self.read(&name)?)?;
            let new = image.find(&name).ok_or(Error::NotFound(name))?;
            for extras in DESCRIPTOR_EXTRAS {
                image.sector_mut(new)[extras.clone()].copy_from_slice(&self.sector(old)[extras]);
            }
        }
        Ok(image)
    }

    pub fn rename(&mut self, old: &Name, new: &Name) -> Result<()> {
        let descriptor = self.unprotected(old)?;
        if self.find(new).is_some() {
            return Err(Error::Exists(*new));
        }
        self.sector_mut(descriptor)[..new.padded().len()].copy_from_slice(new.padded());
        self.store_directory(self.directory());
        Ok(())
    }

    pub fn set_protected(&mut self, name: &Name, protected: bool) -> Result<()> {
        let descriptor = self.find(name).ok_or(Error::NotFound(*name))?;
        let mut attributes = self.attributes(descriptor);
        attributes.flags = attributes.flags & !PROTECTED | if protected { PROTECTED } else { 0 };
        attributes.store_in_descriptor(self.sector_mut(descriptor));
        Ok(())
    }

    pub(super) fn add(&mut self, name: &Name, file: &TiFile) -> Result<()> {
        let mut directory = self.directory();
        if directory.len() == MAX_FILES {
            return Err(Error::DirectoryFull);
        }
        let (descriptor, chain) = self.find_room(name, file.sectors())?;
        let runs: Vec<_> = chain.chunk_by(|a, b| a + 1 == *b).collect();
        if runs.len() > MAX_RUNS {
            return Err(Error::TooFragmented(*name));
        }

        let mut contents = name.padded().to_vec();
        contents.resize(RUNS, 0);
        file.attributes.store_in_descriptor(&mut contents);
        let mut so_far = 0;
        for run in runs {
            so_far += run.len();
            contents.extend(&((run[0] / self.run_scale()) | ((so_far - 1) << 12)).to_le_bytes()[..3]);
        }
        contents.resize(SECTOR, 0);

        let sectors = chain.iter().copied().zip(file.data.chunks(SECTOR));
        for (sector, data) in sectors.chain([(descriptor, &contents[..])]) {
            self.sector_mut(sector).copy_from_slice(data);
            self.mark(sector / self.unit_size(), true);
        }
        directory.push(descriptor);
        self.store_directory(directory);
        Ok(())
    }

    /// A sector for a descriptor, and `sectors` more for data.
    fn find_room(&self, name: &Name, sectors: usize) -> Result<(usize, Vec<usize>)> {
        // The bitmap alone is not trusted: where it is wrong, a write would destroy another file.
        let (owned, size) = (self.owned_units(), self.unit_size());
        let mut free: Vec<_> = (0..self.units()).filter(|&unit| !self.is_marked(unit) && !owned[unit]).collect();
        let needed = (sectors.div_ceil(size) + 1) * size;
        if needed > free.len() * size || sectors > MAX_FILE_SECTORS {
            return Err(Error::DiskFull { name: *name, needed, free: free.len() * size });
        }
        let descriptor = free.remove(0) * size;
        let reserved = free.partition_point(|unit| unit * size < FIRST_DATA_SECTOR);
        free.rotate_left(reserved);
        Ok((descriptor, free.iter().flat_map(|unit| unit * size..(unit + 1) * size).take(sectors).collect()))
    }

    pub(super) fn remove(&mut self, name: &Name) -> Result<()> {
        let descriptor = self.unprotected(name)?;
        let sectors = self.sectors_of(descriptor);
        self.store_directory(self.directory().into_iter().filter(|&other| other != descriptor).collect());
        let still_owned = self.owned_units();
        for sector in sectors {
            let unit = sector / self.unit_size();
            self.mark(unit, still_owned[unit]);
        }
        Ok(())
    }

    fn unprotected(&self, name: &Name) -> Result<usize> {
        let descriptor = self.find(name).ok_or(Error::NotFound(*name))?;
        if self.attributes(descriptor).flags & PROTECTED != 0 { Err(Error::Protected(*name)) } else { Ok(descriptor) }
    }

    /// The descriptor's own sector, and the data's if they can be found.
    pub(super) fn sectors_of(&self, descriptor: usize) -> Vec<usize> {
        let mut sectors = self.chain(descriptor).unwrap_or_default();
        sectors.push(descriptor);
        sectors
    }

    /// For each unit, whether the disk itself or a file has a sector in it.
    pub(super) fn owned_units(&self) -> Vec<bool> {
        let mut owned = vec![false; self.units() + 1];
        for sector in self.files().flat_map(|(_, descriptor)| self.sectors_of(descriptor)).chain([0, DIRECTORY]) {
            owned[sector / self.unit_size()] = true;
        }
        owned
    }

    fn store_directory(&mut self, mut descriptors: Vec<usize>) {
        descriptors.sort_by_key(|&descriptor| self.name_at(descriptor));
        let mut pointers: Vec<_> = descriptors.iter().flat_map(|&sector| (sector as u16).to_be_bytes()).collect();
        pointers.resize(SECTOR, 0);
        self.sector_mut(DIRECTORY).copy_from_slice(&pointers);
    }
}
