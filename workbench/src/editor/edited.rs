//! The files as an editor has them, saved or not, and the program that one of them belongs to.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use disks::Disk;
use emu::{Drive, Sink};

use crate::files::Files;
use crate::source::Source;

/// How many folders up from an included file its program is looked for.
const MOST_FOLDERS: usize = 4;
const SOURCE_ENDINGS: [&str; 3] = ["bas", "sxb", "xb"];

/// `files`, with the texts that are open in place of their own.
pub struct Edited<'a> {
    pub files: &'a dyn Files,
    pub texts: &'a BTreeMap<PathBuf, String>,
}

/// The first file of a program that includes this one. Of several, it is the one with most files.
pub fn program_of(files: &dyn Files, path: &Path) -> Option<Source> {
    let is_source = |other: &PathBuf| {
        let is_usual = |its: &std::ffi::OsStr| SOURCE_ENDINGS.iter().any(|usual| its.eq_ignore_ascii_case(usual));
        other != path && (other.extension() == path.extension() || other.extension().is_some_and(is_usual))
    };
    let others = path.ancestors().skip(1).take(MOST_FOLDERS).filter_map(|folder| files.list(folder)).flatten();
    let sources = others.filter(is_source).filter_map(|other| Source::read(files, &other, None).ok());
    let including = sources.filter(|it| it.bytes.windows(7).any(|word| word.eq_ignore_ascii_case(b"INCLUDE")));
    let programs = including.map(|source| (source.parse(files, &mut Default::default()).included, source));
    let programs = programs.filter(|(included, _)| included.iter().any(|file| file.path == path && !file.is_asset));
    programs.max_by_key(|(included, _)| included.len()).map(|(_, source)| source)
}

impl Files for Edited<'_> {
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        self.texts.get(path).map_or_else(|| self.files.read(path, limit), |text| Ok(text.clone().into()))
    }

    fn is_file(&self, path: &Path) -> bool {
        self.files.is_file(path)
    }

    fn real_path(&self, path: &Path) -> Result<PathBuf> {
        self.files.real_path(path)
    }

    fn list(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        self.files.list(folder)
    }

    fn folder(&self, path: &Path) -> Result<Box<dyn Disk + Send>> {
        self.files.folder(path)
    }

    fn folder_to_be(&self, path: &Path) -> Box<dyn Disk + Send> {
        self.files.folder_to_be(path)
    }

    fn image(&self, path: &Path) -> Result<Drive> {
        self.files.image(path)
    }

    fn appender(&self, path: &Path) -> Sink {
        self.files.appender(path)
    }
}
