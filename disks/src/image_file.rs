//! A sector image in a host file, which others may write to as well.

use std::path::{Path, PathBuf};

use crate::host::{self, LARGEST_FILE};
use crate::{Disk, Entry, Error, Folder, Image, Name, Result, TiFile, Volume};

/// The folder or sector image at `path`. Changes go to the host at once.
pub fn open(path: &Path) -> Result<Box<dyn Disk + Send>> {
    Ok(if path.is_dir() { Box::new(Folder::open(path)?) } else { Box::new(ImageFile::open(path)?) })
}

/// Where the image in a drive is kept. Others may write to it there.
pub trait ImageStore {
    /// The image, if another has changed it since it was last taken or saved.
    fn changed(&mut self) -> Option<Image> {
        None
    }

    /// Refuses if that would undo another's change. While it is being formatted, `bytes` may be no image.
    fn save(&mut self, bytes: &[u8]) -> Result<()>;
}

impl<F: FnMut(&[u8]) -> Result<()>> ImageStore for F {
    fn save(&mut self, bytes: &[u8]) -> Result<()> {
        self(bytes)
    }
}

/// A sector image that lives in a host file.
#[derive(Clone, Debug)]
pub struct ImageFile {
    path: PathBuf,
    image: Image,
    /// What the file held when it was last read or written.
    stored: Vec<u8>,
}

impl ImageFile {
    pub fn open(path: &Path) -> Result<ImageFile> {
        let stored = host::read_limited(path, LARGEST_FILE)?;
        Ok(ImageFile { path: path.to_owned(), image: Image::from_bytes(stored.clone())?, stored })
    }

    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Makes any number of changes, and saves all of them or none.
    pub fn change<E: From<Error>>(
        &mut self,
        change: impl FnOnce(&mut Image) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let mut changed = self.changed().unwrap_or_else(|| self.image.clone());
        change(&mut changed)?;
        self.save(changed.as_bytes())?;
        self.image = changed;
        Ok(())
    }
}

impl ImageStore for ImageFile {
    fn changed(&mut self) -> Option<Image> {
        let bytes = host::read_limited(&self.path, LARGEST_FILE).ok().filter(|bytes| *bytes != self.stored)?;
        self.image = Image::from_bytes(bytes.clone()).ok()?;
        self.stored = bytes;
        Some(self.image.clone())
    }

    fn save(&mut self, bytes: &[u8]) -> Result<()> {
        if crate::is_track_image(&self.stored) {
            return Err(Error::ReadOnly);
        }
        host::replace_unchanged(&self.path, &self.stored, bytes)?;
        self.stored = bytes.into();
        Ok(())
    }
}

impl Disk for ImageFile {
    fn volume(&self) -> Result<Volume> {
        self.image.volume()
    }

    fn catalog(&self) -> Result<Vec<Entry>> {
        self.image.catalog()
    }

    fn read(&self, name: &Name) -> Result<TiFile> {
        self.image.read(name)
    }

    fn write(&mut self, name: &Name, file: &TiFile) -> Result<()> {
        self.change(|image| image.write(name, file))
    }

    fn delete(&mut self, name: &Name) -> Result<()> {
        self.change(|image| image.delete(name))
    }
}
