//! The DSK1 of a program that was given none: it reads what is beside it, and writes to a folder of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use disks::{Disk, Entry, Error, Image, Name, TiFile, Volume};

use crate::files::{Files, name_of};

#[derive(Clone, Debug)]
pub struct Home {
    /// A folder or a sector image, which is never changed.
    pub given: PathBuf,
    /// The program's own file, which is not on the disk. Its name is free for the program's data.
    pub program: Option<PathBuf>,
    /// It is made at the first write.
    pub saves: PathBuf,
}

impl Home {
    /// `game.bas` writes to `game.saves`.
    pub fn beside(program: &Path) -> Home {
        let folder = program.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        Home { given: folder.into(), program: Some(program.into()), saves: program.with_extension("saves") }
    }

    pub(crate) fn disk(&self, files: &dyn Files) -> Result<Box<dyn Disk + Send>> {
        let given = match files.is_file(&self.given) {
            true => Box::new(Image::from_bytes(files.read(&self.given, disks::LARGEST_FILE)?)?),
            false => files.folder_to_be(&self.given),
        };
        let neighbours = files.list(&self.given).unwrap_or_default();
        let is_alone = |name: &Name| neighbours.iter().filter(|it| name_of(it).ok() == Some(*name)).count() == 1;
        let hidden = self.program.iter().filter_map(|path| name_of(path).ok()).filter(is_alone).collect();
        Ok(Box::new(Layers { given, own: files.folder_to_be(&self.saves), hidden }))
    }
}

struct Layers {
    given: Box<dyn Disk + Send>,
    own: Box<dyn Disk + Send>,
    /// The given files that are not shown, among them those that have been deleted.
    hidden: BTreeSet<Name>,
}

impl Layers {
    fn check_unprotected(&self, name: &Name) -> disks::Result<()> {
        if self.read(name).is_ok_and(|file| file.is_protected()) { Err(Error::Protected(*name)) } else { Ok(()) }
    }
}

impl Disk for Layers {
    fn volume(&self) -> disks::Result<Volume> {
        Ok(Volume { name: self.given.volume()?.name, ..self.own.volume()? })
    }

    fn catalog(&self) -> disks::Result<Vec<Entry>> {
        let mut entries = self.own.catalog()?;
        entries.extend(self.given.catalog()?.into_iter().filter(|entry| !self.hidden.contains(&entry.name)));
        entries.sort_by_key(|entry| entry.name);
        entries.dedup_by_key(|entry| entry.name);
        Ok(entries)
    }

    fn read(&self, name: &Name) -> disks::Result<TiFile> {
        match self.own.read(name) {
            Err(Error::NotFound(_)) if !self.hidden.iter().any(|it| it.is_like(name)) => self.given.read(name),
            own => own,
        }
    }

    fn write(&mut self, name: &Name, file: &TiFile) -> disks::Result<()> {
        if self.own.read(name).is_err() {
            self.check_unprotected(name)?;
        }
        self.own.write(name, file)
    }

    fn delete(&mut self, name: &Name) -> disks::Result<()> {
        self.read(name)?;
        self.check_unprotected(name)?;
        if self.own.read(name).is_ok() {
            self.own.delete(name)?;
        }
        self.hidden.insert(*name);
        Ok(())
    }
}
