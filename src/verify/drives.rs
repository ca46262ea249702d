//! The copies of the user's disks that a run works on, and comparing what two runs left on them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use disks::{FileKind, Name, RecordFormat, TiFile};
use tempfile::TempDir;

pub struct Drives {
    pub paths: Vec<PathBuf>,
    /// What is printed to PIO.
    pub printout: PathBuf,
    _folder: TempDir,
}

impl Drives {
    /// There is always a DSK1, and it also gets `programs`.
    pub fn copy(originals: &[PathBuf], programs: &[(Name, TiFile)]) -> Result<Drives> {
        let folder = tempfile::tempdir()?;
        let paths: Vec<_> = (1..=originals.len().max(1)).map(|unit| folder.path().join(format!("DSK{unit}"))).collect();
        for (unit, copy) in paths.iter().enumerate() {
            match originals.get(unit) {
                Some(original) => {
                    copy_disk(original, copy).with_context(|| format!("cannot copy {}", original.display()))?;
                }
                None => fs::create_dir(copy)?,
            }
        }
        let mut first = disks::open(&paths[0])?;
        for (name, file) in programs {
            first.write(name, file).context("the program can't be put on the copy of DSK1")?;
        }
        Ok(Drives { paths, printout: folder.path().join("PIO"), _folder: folder })
    }

    fn files(&self) -> Result<BTreeMap<String, TiFile>> {
        let mut files = BTreeMap::new();
        for (unit, path) in (1..).zip(&self.paths) {
            let disk = disks::open(path)?;
            let named = |name: Name| Some((format!("DSK{unit}.{name}"), disk.read(&name).ok()?));
            files.extend(disk.catalog()?.into_iter().filter_map(|entry| named(entry.name)));
        }
        if let Ok(printed) = fs::read(&self.printout) {
            let rows = printed.split_inclusive(|&byte| byte == b'\n').flat_map(|row| row.chunks(80));
            files.insert("PIO".into(), TiFile::from_records(RecordFormat::DV80, rows)?);
        }
        Ok(files)
    }

    /// The first difference in words, and this side's record that it is in.
    pub fn difference(&self, compiled: &Drives) -> Result<Option<(String, Option<Vec<u8>>)>> {
        let sides = [self.files()?, compiled.files()?];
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

/// By their contents, so that the copies can be written to.
fn copy_disk(original: &Path, copy: &Path) -> Result<()> {
    if !original.is_dir() {
        return Ok(fs::write(copy, disks::read_limited(original, disks::LARGEST_FILE)?)?);
    }
    fs::create_dir(copy)?;
    let folder = disks::open(original)?;
    for name in folder.catalog()?.iter().map(|entry| entry.name) {
        fs::write(copy.join(name.to_host()), folder.read(&name)?.to_tifiles(&name))?;
    }
    Ok(())
}
