//! A host folder used as a disk.
//!
//! Its files are the plain files directly inside it. Links are not on the disk, and a TI name is only
//! ever one path component, so nothing outside the folder can be reached.

use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use crate::host::{self, LARGEST_FILE};
use crate::{Disk, Entry, Error, FolderNames, Headed, Name, Result, TiFile, Volume};

#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Folder> {
        fs::read_dir(path).map_err(Error::host(path))?;
        Ok(Folder { path: path.canonicalize().map_err(Error::host(path))? })
    }

    /// What is directly in the folder and of this kind, links left out.
    fn entries(&self, is_wanted: fn(&FileType) -> bool) -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(&self.path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let entries = entries.map_err(Error::host(&self.path))?.into_iter();
        Ok(entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| is_wanted(&kind)))
            .map(|entry| entry.path())
            .collect())
    }

    fn paths(&self) -> Result<FolderNames> {
        Ok(FolderNames::new(self.entries(FileType::is_file)?, host::start_of))
    }

    /// The host file that a write or delete of `name` may destroy. One that only stands for the name, such as
    /// `maze.bas`, counts only if it has a TI header: a program must not cost its author the source.
    fn changeable(&self, name: &Name) -> Result<Option<PathBuf>> {
        let Some(path) = self.paths()?.get(name).map(PathBuf::from) else { return Ok(None) };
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
        let entry = |(name, path): (Name, &Path)| Some(Entry::of(name, &read_file(path).ok()?));
        Ok(self.paths()?.iter().filter_map(entry).collect())
    }

    fn read(&self, name: &Name) -> Result<TiFile> {
        read_file(self.paths()?.find(name).ok_or(Error::NotFound(*name))?)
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
            None if self.paths()?.find(name).is_some() => Err(Error::Protected(*name)),
            None => Err(Error::NotFound(*name)),
        }
    }

    fn subfolder(&self, name: &Name) -> Result<Box<dyn Disk + Send>> {
        let folders = FolderNames::new(self.entries(FileType::is_dir)?, |_| Vec::new());
        Ok(Box::new(Folder { path: folders.find(name).ok_or(Error::NotFound(*name))?.into() }))
    }
}
