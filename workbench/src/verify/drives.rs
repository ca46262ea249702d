//! The copies of the user's disks that a run works on, and comparing what two runs left on them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use disks::{Disk, FileKind, Image, Name, RecordFormat, TiFile};

use crate::files::Files;
use crate::memory_files::MemoryFiles;

pub struct Drives {
    pub files: MemoryFiles,
    pub paths: Vec<PathBuf>,
}

impl Drives {
    /// Has what is printed to PIO.
    pub const PRINTOUT: &str = "PIO";

    /// There is always a DSK1, and it also gets `programs`.
    pub fn copy(files: &dyn Files, originals: &[PathBuf], programs: &[(Name, TiFile)]) -> Result<Drives> {
        let mut drives = Drives { files: MemoryFiles::default(), paths: Vec::new() };
        for unit in 0..originals.len().max(1) {
            let added = if unit == 0 { programs } else { &[] };
            let original = originals.get(unit).map(PathBuf::as_path);
            let copied = drives.add(files, original, added);
            copied.with_context(|| format!("cannot copy DSK{} for the run", unit + 1))?;
        }
        Ok(drives)
    }

    /// A folder's copy keeps its name, which is its volume's.
    fn add(&mut self, files: &dyn Files, original: Option<&Path>, added: &[(Name, TiFile)]) -> Result<()> {
        let mut copy = PathBuf::from(format!("DSK{}", self.paths.len() + 1));
        if let Some(path) = original.filter(|path| files.list(path).is_none()) {
            let mut image = Image::from_bytes(files.read(path, disks::LARGEST_FILE)?)?;
            added.iter().try_for_each(|(name, file)| image.write(name, file))?;
            self.files.write(&copy, image.into_bytes());
        } else {
            if let Some(folder) = original.map(|path| files.folder(path)).transpose()? {
                copy.extend(folder.volume()?.name.map(|name| name.to_host()));
                for name in folder.catalog()?.iter().map(|entry| entry.name) {
                    self.files.write(copy.join(name.to_host()), folder.read(&name)?.to_tifiles(&name));
                }
            }
            self.files.create_folder(&copy);
            added.iter().for_each(|(name, file)| self.files.write(copy.join(name.to_host()), file.to_tifiles(name)));
        }
        self.paths.push(copy);
        Ok(())
    }

    fn files(&self) -> Result<BTreeMap<String, TiFile>> {
        let mut files = BTreeMap::new();
        for (unit, path) in (1..).zip(&self.paths) {
            let disk: Box<dyn Disk> = match self.files.get(path) {
                Some(bytes) => Box::new(Image::from_bytes(bytes)?),
                None => self.files.folder(path)?,
            };
            let named = |name: Name| Some((format!("DSK{unit}.{name}"), disk.read(&name).ok()?));
            files.extend(disk.catalog()?.into_iter().filter_map(|entry| named(entry.name)));
        }
        if let Some(printed) = self.files.get(Drives::PRINTOUT) {
            let rows = printed.split_inclusive(|&byte| byte == b'\n').flat_map(|row| row.chunks(80));
            files.insert("PIO".into(), TiFile::from_records(RecordFormat::DV80, rows)?);
        }
        Ok(files)
    }

    /// The first difference in words, and this side's record that it is in. `programs` are the interpreter's alone.
    pub fn difference(
        &self,
        compiled: &Drives,
        programs: &[(Name, TiFile)],
    ) -> Result<Option<(String, Option<Vec<u8>>)>> {
        let mut sides = [self.files()?, compiled.files()?];
        for side in &mut sides {
            side.retain(|name, _| programs.iter().all(|(program, _)| *name != format!("DSK1.{program}")));
        }
        let difference = |name: &String| {
            let [ours, theirs] = [0, 1].map(|side| sides[side].get(name));
            let kinds = [ours, theirs].map(|file| file.map_or("missing".into(), |file| file.kind().to_string()));
            let [ours, theirs] = [ours, theirs].map(|file| file.map(records).unwrap_or_default());
            let at = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at));
            let shown =
                |record: Option<&Vec<u8>>| record.map_or("missing".into(), |it| format!("\"{}\"", it.escape_ascii()));
            let words = match at {
                _ if kinds[0] != kinds[1] => format!("{name} is {}, and compiled {}", kinds[0], kinds[1]),
                Some(at) => {
                    format!("record {at} of {name} is {}, and compiled {}", shown(ours.get(at)), shown(theirs.get(at)))
                }
                None => return None,
            };
            Some((words, at.and_then(|at| ours.get(at)).cloned()))
        };
        Ok(sides.iter().flat_map(BTreeMap::keys).find_map(difference))
    }
}

fn records(file: &TiFile) -> Vec<Vec<u8>> {
    match (file.kind(), file.records()) {
        (FileKind::Records(format), Ok(records)) => {
            records.into_iter().map(|record| if format.internal { meaning(record) } else { record.into() }).collect()
        }
        _ => vec![file.bytes().into()],
    }
}

/// An INTERNAL record without what the interpreter happens to leave after a zero's first word.
pub fn meaning(record: &[u8]) -> Vec<u8> {
    let (mut record, mut at) = (record.to_vec(), 0);
    while let Some(&length) = record.get(at) {
        if let Some([8, 0, 0, rest @ ..]) = record.get_mut(at..at + 9) {
            rest.fill(0);
        }
        at += 1 + usize::from(length);
    }
    record
}
