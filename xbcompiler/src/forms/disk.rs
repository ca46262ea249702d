//! Finds the program on a disk image.

use disks::option5::Part;
use disks::{Disk, FileKind, Image, Name, RecordFormat, TiFile};

use super::{Refusal, saved};

/// The file that XB runs by itself.
const AUTOSTART: &[u8] = b"LOAD";

/// From the least like a program to the most. A listing or MERGE file is often a copy of the saved program beside it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Listing,
    Merge,
    Saved,
    Autostart,
}

pub fn program_on(image: &Image) -> Result<TiFile, Refusal> {
    let (mut programs, mut has_machine_code) = (Vec::new(), false);
    for entry in image.catalog()? {
        let is_autostart = entry.name.as_bytes() == AUTOSTART;
        let file = match image.read(&entry.name) {
            Err(damage) if is_autostart => return Err(damage.into()),
            Err(_) => continue,
            Ok(file) => file,
        };
        has_machine_code |= file.kind() == FileKind::Program && Part::read(file.bytes()).is_some();
        match likeness(&file) {
            Some(Likeness::Saved) if is_autostart => programs.push((Likeness::Autostart, entry.name, file)),
            Some(likeness) => programs.push((likeness, entry.name, file)),
            None => {}
        }
    }
    let best = programs.iter().map(|(likeness, ..)| *likeness).max().ok_or(Refusal::NoProgram { has_machine_code })?;
    programs.retain(|(likeness, ..)| *likeness == best);
    if programs.len() > 1 {
        let names: Vec<_> = programs.iter().map(|(_, name, _)| name.to_string()).collect();
        return Err(Refusal::SeveralPrograms(names.join(", ")));
    }
    Ok(programs.remove(0).2)
}

fn likeness(file: &TiFile) -> Option<Likeness> {
    match file.kind() {
        FileKind::Program => saved::is_program(file.bytes()).then_some(Likeness::Saved),
        FileKind::Records(RecordFormat::IV254) => saved::is_long(&file.records().ok()?).then_some(Likeness::Saved),
        FileKind::Records(RecordFormat::DV163) => saved::merge(&file.records().ok()?).ok().map(|_| Likeness::Merge),
        FileKind::Records(RecordFormat::DV80) => {
            let first = *file.records().ok()?.into_iter().find_map(<[u8]>::first)?;
            first.is_ascii_digit().then_some(Likeness::Listing)
        }
        FileKind::Records(_) => None,
    }
}

/// NAME, of a text such as `DSK1.NAME`.
pub(crate) fn file_in(path: &[u8]) -> Option<Name> {
    Name::new(&path[path.iter().rposition(|&byte| byte == b'.')? + 1..]).ok()
}
