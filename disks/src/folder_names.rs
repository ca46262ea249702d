//! Which file of a host folder a TI name stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::Name;

/// The files of a folder, by their TI names.
pub struct FolderNames(BTreeMap<Name, PathBuf>);

impl FolderNames {
    /// Where `MAZE` and `maze.bas` both stand for one name, the exact spelling wins, and then the first in order.
    /// `start` gives a file's first 128 bytes or more.
    pub fn new(paths: impl IntoIterator<Item = PathBuf>, start: impl Fn(&Path) -> Vec<u8>) -> FolderNames {
        let named = |path: PathBuf| {
            let host = path.file_name()?.to_str()?;
            let name = Name::of_host_file(host, || start(&path)).ok()?;
            Some((name.to_host() != host, path, name))
        };
        let mut found: Vec<_> = paths.into_iter().filter_map(named).collect();
        found.sort();
        FolderNames(found.into_iter().rev().map(|(_, path, name)| (name, path)).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (Name, &Path)> {
        self.0.iter().map(|(&name, path)| (name, path.as_path()))
    }

    pub fn get(&self, name: &Name) -> Option<&Path> {
        self.0.get(name).map(PathBuf::as_path)
    }

    /// For reading, a host name in other case will do, as will one that is spelt right and has no header to say so.
    pub fn find(&self, name: &Name) -> Option<&Path> {
        let spelt = name.to_host();
        let is_spelt = |path: &Path| path.file_name().is_some_and(|host| host.eq_ignore_ascii_case(&spelt));
        let like = || self.iter().find(|(other, path)| other.is_like(name) || is_spelt(path)).map(|(_, path)| path);
        self.get(name).or_else(like)
    }
}
