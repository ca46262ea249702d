//! A program's file, and finding the programs that it names.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use disks::{Disk, Headed, Image, Name};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, Surroundings};

use crate::archive;
use crate::assets::Folder;
use crate::files::{Files, default_name, name_of};

/// A program in any form, not yet compiled.
#[derive(Clone)]
pub struct Source {
    pub name: Name,
    /// For one on a disk image: the image's path, then its name.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl Source {
    /// Without a `name`, it has the file's in capitals, or PROGRAM where that is no name.
    pub fn new(path: &Path, bytes: Vec<u8>, name: Option<Name>) -> Source {
        Source { name: name.unwrap_or_else(|| default_name(path)), path: path.into(), bytes }
    }

    pub fn read(files: &dyn Files, path: &Path, name: Option<Name>) -> Result<Source> {
        Ok(Source::new(path, files.read(path, forms::MAX_SOURCE_BYTES as u64)?, name))
    }

    /// Reads it with all that it includes, as for a build that is not to be debugged.
    pub fn parse(&self, files: &dyn Files, report: &mut Report) -> forms::Source {
        let surroundings = Surroundings { includer: Some(&Folder::of(files, &self.path)), is_debug_build: false };
        forms::read_in(&self.bytes, None, surroundings, report)
    }

    /// The files that it includes, and those that it would if they were there and sound.
    pub fn wanted_files(&self, files: &dyn Files) -> Vec<PathBuf> {
        let folder = Folder::of(files, &self.path);
        let surroundings = Surroundings { includer: Some(&folder), is_debug_build: false };
        forms::read_in(&self.bytes, None, surroundings, &mut Report::default());
        folder.wanted.into_inner()
    }

    pub(crate) fn text(&self, files: &dyn Files) -> String {
        self.parse(files, &mut Report::default()).text
    }

    pub(crate) fn is_basic(&self) -> bool {
        let read = forms::read(&self.bytes, &mut Report::default());
        !read.tokens.is_empty() || read.text.to_ascii_uppercase().contains("INCLUDE")
    }

    /// Where its RUNs are looked for: the disk image that it is or is on, or else its folder.
    pub(crate) fn place(&self) -> PathBuf {
        match Image::is_image(&self.bytes) {
            true => self.path.clone(),
            false => {
                self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new(".")).into()
            }
        }
    }
}

fn image_at(files: &dyn Files, place: &Path) -> Option<Image> {
    let bytes = files.read(place, disks::LARGEST_FILE).ok()?;
    Image::from_bytes(if archive::is_zip(&bytes) { archive::disk_in(&bytes).ok()?? } else { bytes }).ok()
}

/// In a folder or on a disk image.
pub(crate) fn names_in(files: &dyn Files, place: &Path) -> BTreeSet<Name> {
    match files.list(place) {
        Some(paths) => paths.iter().map(|path| default_name(path)).collect(),
        None => image_at(files, place).and_then(|it| it.catalog().ok()).iter().flatten().map(|it| it.name).collect(),
    }
}

/// The files that may be the program `name`. Almost any text reads as BASIC, so a file in a folder must have a TI
/// header, no extension, `.bas`, or the extension of `first`.
pub(crate) fn candidates(files: &dyn Files, place: &Path, name: Name, first: &Path) -> Vec<Source> {
    let Some(mut paths) = files.list(place) else {
        let file = image_at(files, place).and_then(|image| image.read(&name).ok());
        return Vec::from_iter(
            file.map(|file| Source::new(&place.join(name.to_host()), file.to_tifiles(&name), Some(name))),
        );
    };
    paths.retain(|path| name_of(path).is_ok_and(|own| own.as_bytes().eq_ignore_ascii_case(name.as_bytes())));
    paths.sort_by_key(|path| (path.extension() != first.extension(), path.clone()));
    let is_likely = |source: &Source| {
        let is_usual = |its: &OsStr| Some(its) == first.extension() || its.eq_ignore_ascii_case("bas");
        !Image::is_image(&source.bytes)
            && (source.path.extension().is_none_or(is_usual) || matches!(Headed::read(&source.bytes), Ok(Some(_))))
    };
    paths.iter().filter_map(|path| Source::read(files, path, Some(name)).ok()).filter(is_likely).collect()
}
