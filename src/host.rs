//! The host's files, as the workbench uses them.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use disks::{Disk, Folder, ImageFile};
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

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        Some(fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(|path| path.is_file()).collect())
    }

    fn folder(&self, path: &Path) -> Result<Box<dyn Disk + Send>> {
        Ok(Box::new(Folder::open(path)?))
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
