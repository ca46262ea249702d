//! Telling the files of an earlier build, by this release or an older one, from the user's.

use std::collections::BTreeSet;

use disks::option5::{Part, next_name};
use disks::{Disk, FileKind, Name, TiFile};

use super::files::{OVERLAY_FORMAT, overlay_path};
use super::marks::{self, STAMP};
use crate::diagnostic::Report;
use crate::forms;

/// The files that an earlier build of `name` left on a disk. Only machine code counts, and as LOAD only our own.
pub fn built_files(disk: &dyn Disk, name: Name) -> BTreeSet<Name> {
    let (mut found, mut code) = (BTreeSet::new(), Vec::new());
    let mut next = Some(name);
    while let Some((name, file)) = next.take().and_then(|name| Some((name, disk.read(&name).ok()?))) {
        let part = Part::read(file.bytes()).filter(|_| file.kind() == FileKind::Program);
        let started = marks::signposted(file.bytes());
        let is_built = part.is_some() || started.is_some() || found.is_empty() && is_whole_program(&name, &file);
        if !is_built || !found.insert(name) {
            break;
        }
        code.extend(part.map_or_else(|| contents(&file), |part| part.code.into()));
        next = started.or_else(|| next_name(&name).filter(|_| part.is_some_and(|part| part.continues)));
    }
    let holds_overlays = |name: &Name| {
        let owner = disk.read(name).ok().and_then(|file| marks::owner(file.records().ok()?.last()?));
        owner.map_or_else(|| is_named_as_by_0_1_0(*name, &code), |owner| found.contains(&owner))
    };
    let entries = disk.catalog().unwrap_or_default().into_iter();
    let names = entries.filter(|entry| entry.kind == FileKind::Records(OVERLAY_FORMAT)).map(|entry| entry.name);
    let overlays: Vec<_> = names.filter(holds_overlays).collect();
    found.extend(overlays);
    found
}

fn contents(file: &TiFile) -> Vec<u8> {
    file.records().map_or_else(|_| file.bytes().into(), |records| records.concat())
}

fn is_whole_program(name: &Name, file: &TiFile) -> bool {
    let bytes = contents(file);
    (bytes.ends_with(STAMP) || unpacks_as_by_0_1_0(&bytes))
        && forms::read(&file.to_tifiles(name), &mut Report::default()).is_machine_code
}

/// 0.1.0 stamped nothing. The first instructions of its unpacker are among a program's last bytes.
fn unpacks_as_by_0_1_0(bytes: &[u8]) -> bool {
    bytes.windows(12).rev().take(128).any(|code| matches!(code, [3, 0, 0, 0, 2, 1, _, _, 2, 2, 0xFF, _]))
}

/// Its programs have their overlay file's path after three zeros.
fn is_named_as_by_0_1_0(overlays: Name, code: &[u8]) -> bool {
    let source = [&[0; 3][..], &overlay_path(overlays)].concat();
    code.windows(source.len()).any(|bytes| bytes == source)
}
