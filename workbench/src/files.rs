//! Where a project's files are: on the host, or in a browser's memory.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use disks::{Disk, Name};
use emu::{Drive, Sink};

pub trait Files {
    /// Fails if the file has more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>>;
    fn is_file(&self, path: &Path) -> bool;
    /// The path with no link in it.
    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        Ok(path.components().filter(|part| *part != std::path::Component::CurDir).collect())
    }
    /// The files directly in a folder, or `None` if that is no folder.
    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>>;
    /// A folder as a disk that programs can change.
    fn folder(&self, path: &Path) -> Result<Box<dyn Disk + Send>>;
    /// The same for one that need not exist: it is empty until the first write makes it.
    fn folder_to_be(&self, path: &Path) -> Box<dyn Disk + Send>;
    /// A drive with a sector image that programs can change.
    fn image(&self, path: &Path) -> Result<Drive>;
    /// Adds to a file.
    fn appender(&self, path: &Path) -> Sink;
}

/// The TI name that a file stands for: `maze.bas` is MAZE.
pub fn name_of(path: &Path) -> Result<Name> {
    Name::from_host(&path.file_name().unwrap_or_default().to_string_lossy())
        .with_context(|| format!("{} needs a name: give one with --name", path.display()))
}

/// The same in capitals, or PROGRAM where that is no name.
pub fn default_name(path: &Path) -> Name {
    let own = name_of(path).ok().and_then(|name| Name::new(&name.as_bytes().to_ascii_uppercase()).ok());
    own.unwrap_or_else(|| "PROGRAM".parse().expect("it is a name"))
}
