//! A menu for a disk of several BASIC programs that has no LOAD. It is a BASIC program itself, and stands in for LOAD.

use std::path::Path;

use disks::{Disk, FileKind, Image, Name, RecordFormat};
use xbcompiler::output::AUTOSTART;

use crate::source::Source;

const MENU: &str = include_str!("disk_menu.bas");
const FIRST_ENTRY_LINE: usize = 1000;

/// `None` unless the disk needs one.
pub fn menu(image: &Image, path: &Path) -> Option<Source> {
    let is_saved = |kind| matches!(kind, FileKind::Program | FileKind::Records(RecordFormat::IV254));
    let is_basic =
        |name: &Name| image.read(name).is_ok_and(|file| Source::new(path, file.to_tifiles(name), None).is_basic());
    let saved = image.catalog().ok()?.into_iter().filter(|entry| is_saved(entry.kind)).map(|entry| entry.name);
    let names: Vec<Name> =
        saved.filter(|name| name.as_bytes().iter().all(u8::is_ascii_graphic) && is_basic(name)).collect();
    let load: Name = AUTOSTART.parse().ok()?;
    if names.len() < 2 || image.read(&load).is_ok() {
        return None;
    }
    let mut text = format!("10 COUNT={}\n{MENU}", names.len());
    for (index, name) in names.iter().enumerate() {
        let (line, name) = (FIRST_ENTRY_LINE + 2 * index, name.to_string().replace('"', "\"\""));
        text += &format!("{line} IF CHOSEN={index} THEN RUN \"DSK1.{name}\"\n{} DATA \"{name}\"\n", line + 1);
    }
    Some(Source::new(&path.join(AUTOSTART), text.into_bytes(), Some(load)))
}
