//! A host folder used as a disk.
//!
//! Its files are the plain files directly inside it. Links and subfolders are not on the disk, and a TI name is only
//! ever one path component, so nothing outside the folder can be reached.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::host::{self, LARGEST_FILE};
use crate::{Disk, Entry, Error, Headed, Name, Result, TiFile, Volume};

#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Folder> {
        fs::read_dir(path).map_err(Error::host(path))?;
        Ok(Folder { path: path.canonicalize().map_err(Error::host(path))? })
    }

    /// Where `MAZE` and `maze.bas` both stand for one name, the exact spelling wins, and then the first in order.
    fn paths(&self) -> Result<BTreeMap<Name, PathBuf>> {
        let mut found = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(Error::host(&self.path))? {
            let entry = entry.map_err(Error::host(&self.path))?;
            let Ok(host_name) = entry.file_name().into_string() else { continue };
            if let (Ok(name), true) = (Name::from_host(&host_name), entry.file_type().is_ok_and(|it| it.is_file())) {
                found.push((name.to_host() != host_name, entry.path(), name));
            }
        }
        found.sort();
        Ok(found.into_iter().rev().map(|(_, path, name)| (name, path)).collect())
    }

    /// The host file that a write or delete of `name` may destroy. One that only stands for the name, such as
    /// `maze.bas`, counts only if it has a TI header: a program must not cost its author the source.
    fn changeable(&self, name: &Name) -> Result<Option<PathBuf>> {
        let Some(path) = self.paths()?.remove(name) else { return Ok(None) };
        match Headed::read(&host::read_limited(&path, LARGEST_FILE)?) {
            Ok(Some(headed)) if headed.file.is_protected() => Err(Error::Protected(*name)),
            Ok(None) if !path.ends_with(name.to_host()) => Ok(None),
            _ => Ok(Some(path)),
        }
    }
}

fn read_file(path: &Path) -> Result<TiFile> {
    TiFile::from_host(&host::read_limited(path, LARGEST_FILE)?)
}

impl Disk for Folder {
    fn volume(&self) -> Result<Volume> {
        Ok(Volume::of_folder(&self.path))
    }

    /// Files that can't be read are left out.
    fn catalog(&self) -> Result<Vec<Entry>> {
        let entry = |(name, path): (Name, PathBuf)| Some(Entry::of(name, &read_file(&path).ok()?));
        Ok(self.paths()?.into_iter().filter_map(entry).collect())
    }

    fn read(&self, name: &Name) -> Result<TiFile> {
        read_file(name.find_in(&self.paths()?).ok_or(Error::NotFound(*name))?)
    }

    fn write(&mut self, name: &Name, file: &TiFile) -> Result<()> {
        match self.changeable(name)? {
            Some(path) => host::replace(&path, &file.to_tifiles(name)),
            None => host::create_new(&self.path.join(name.to_host()), &file.to_tifiles(name)),
        }
    }

    fn delete(&mut self, name: &Name) -> Result<()> {
        match self.changeable(name)? {
            Some(path) => fs::remove_file(&path).map_err(Error::host(&path)),
            None if self.paths()?.contains_key(name) => Err(Error::Protected(*name)),
            None => Err(Error::NotFound(*name)),
        }
    }
}
