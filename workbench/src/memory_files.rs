//! Files that are only in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use disks::{Disk, Entry, Error, FolderNames, Image, Name, TiFile, Volume};
use emu::{Drive, Sink};

use crate::files::Files;

/// A clone shares its contents, so what a program writes to a drive can be read here.
#[derive(Clone, Default)]
pub struct MemoryFiles(Arc<Mutex<Tree>>);

#[derive(Default)]
struct Tree {
    files: BTreeMap<PathBuf, Vec<u8>>,
    folders: BTreeSet<PathBuf>,
}

/// `./a` and `a` are one file.
fn key(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

impl MemoryFiles {
    fn tree(&self) -> MutexGuard<'_, Tree> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        let path = key(path.as_ref());
        self.create_folder(path.parent().unwrap_or(Path::new("")));
        self.tree().files.insert(path, bytes.into());
    }

    pub fn create_folder(&self, path: impl AsRef<Path>) {
        self.tree().folders.extend(key(path.as_ref()).ancestors().map(PathBuf::from));
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.tree().files.keys().cloned().collect()
    }

    pub fn get(&self, path: impl AsRef<Path>) -> Option<Vec<u8>> {
        self.tree().files.get(&key(path.as_ref())).cloned()
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        let bytes = self.get(path).with_context(|| format!("there is no file {}", path.display()))?;
        ensure!(bytes.len() as u64 <= limit, "{} has more than {limit} bytes", path.display());
        Ok(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.tree().files.contains_key(&key(path))
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let (tree, folder) = (self.tree(), key(folder));
        let inside = tree.files.keys().filter(|path| path.parent() == Some(&folder));
        tree.folders.contains(&folder).then(|| inside.cloned().collect())
    }

    fn folder(&self, path: &Path) -> Result<Box<dyn Disk + Send>> {
        Ok(self.folder_to_be(path))
    }

    fn folder_to_be(&self, path: &Path) -> Box<dyn Disk + Send> {
        Box::new(Folder { files: self.clone(), path: key(path) })
    }

    fn image(&self, path: &Path) -> Result<Drive> {
        let image = Image::from_bytes(self.read(path, disks::LARGEST_FILE)?)?;
        let (files, path) = (self.clone(), path.to_owned());
        Ok(Drive::image(image, move |bytes: &[u8]| {
            files.write(&path, bytes);
            Ok(())
        }))
    }

    fn appender(&self, path: &Path) -> Sink {
        let (files, path) = (self.clone(), key(path));
        Box::new(move |bytes| {
            files.tree().files.entry(path.clone()).or_default().extend(bytes);
            Ok(())
        })
    }
}

/// As with a folder of the host, a program reads `maze.bas` as MAZE, and never changes it.
struct Folder {
    files: MemoryFiles,
    path: PathBuf,
}

impl Folder {
    fn paths(&self) -> FolderNames {
        FolderNames::new(self.files.list(&self.path).into_iter().flatten(), |path| {
            self.files.get(path).unwrap_or_default()
        })
    }

    fn exact(&self, name: &Name) -> PathBuf {
        self.path.join(name.to_host())
    }

    fn check_unprotected(&self, name: &Name) -> disks::Result<()> {
        if self.read(name).is_ok_and(|file| file.is_protected()) { Err(Error::Protected(*name)) } else { Ok(()) }
    }
}

impl Disk for Folder {
    fn volume(&self) -> disks::Result<Volume> {
        Ok(Volume::of_folder(&self.path))
    }

    fn catalog(&self) -> disks::Result<Vec<Entry>> {
        Ok(self.paths().iter().filter_map(|(name, _)| Some(Entry::of(name, &self.read(&name).ok()?))).collect())
    }

    fn read(&self, name: &Name) -> disks::Result<TiFile> {
        TiFile::from_host(&self.paths().find(name).and_then(|path| self.files.get(path)).ok_or(Error::NotFound(*name))?)
    }

    fn write(&mut self, name: &Name, file: &TiFile) -> disks::Result<()> {
        self.check_unprotected(name)?;
        self.files.write(self.exact(name), file.to_tifiles(name));
        Ok(())
    }

    fn delete(&mut self, name: &Name) -> disks::Result<()> {
        self.read(name)?;
        self.check_unprotected(name)?;
        self.files.tree().files.remove(&self.exact(name)).map(drop).ok_or(Error::Protected(*name))
    }

    fn subfolder(&self, name: &Name) -> disks::Result<Box<dyn Disk + Send>> {
        let inside = self
            .files
            .tree()
            .folders
            .iter()
            .filter(|path| path.parent() == Some(&self.path))
            .cloned()
            .collect::<Vec<_>>();
        let path = FolderNames::new(inside, |_| Vec::new()).find(name).ok_or(Error::NotFound(*name))?.into();
        Ok(Box::new(Folder { files: self.files.clone(), path }))
    }
}
