//! The host's files, as the workbench uses them.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use disks::{Disk, Entry, Error, Folder, ImageFile, Name, TiFile, Volume};
use emu::{Drive, Sink};
use workbench::Files;

pub struct Host;

impl Files for Host {
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        Ok(disks::read_limited(path, limit)?)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        Ok(path.canonicalize()?)
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        Some(fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect())
    }

    fn folder(&self, path: &Path) -> Result<Box<dyn Disk + Send>> {
        Ok(Box::new(Folder::open(path)?))
    }

    fn folder_to_be(&self, path: &Path) -> Box<dyn Disk + Send> {
        Box::new(FolderToBe(path.into()))
    }

    fn image(&self, path: &Path) -> Result<Drive> {
        let file = ImageFile::open(path)?;
        Ok(Drive::image(file.image().clone(), file))
    }

    fn appender(&self, path: &Path) -> Sink {
        let path = path.to_owned();
        Box::new(move |bytes| {
            let file = OpenOptions::new().append(true).create(true).open(&path);
            file.and_then(|mut file| file.write_all(bytes)).map_err(|error| format!("{}: {error}", path.display()))
        })
    }
}

struct FolderToBe(PathBuf);

impl FolderToBe {
    fn with<T>(&self, work: impl FnOnce(Folder) -> disks::Result<T>, if_unmade: disks::Result<T>) -> disks::Result<T> {
        if self.0.exists() { work(Folder::open(&self.0)?) } else { if_unmade }
    }
}

impl Disk for FolderToBe {
    fn volume(&self) -> disks::Result<Volume> {
        self.with(|folder| folder.volume(), Ok(Volume::of_folder(&self.0)))
    }

    fn catalog(&self) -> disks::Result<Vec<Entry>> {
        self.with(|folder| folder.catalog(), Ok(Vec::new()))
    }

    fn read(&self, name: &Name) -> disks::Result<TiFile> {
        self.with(|folder| folder.read(name), Err(Error::NotFound(*name)))
    }

    fn write(&mut self, name: &Name, file: &TiFile) -> disks::Result<()> {
        fs::create_dir_all(&self.0).map_err(|cause| Error::Host { path: self.0.clone(), cause })?;
        Folder::open(&self.0)?.write(name, file)
    }

    fn delete(&mut self, name: &Name) -> disks::Result<()> {
        self.with(|mut folder| folder.delete(name), Err(Error::NotFound(*name)))
    }
}
