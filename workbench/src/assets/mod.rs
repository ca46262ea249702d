//! What a source includes: other sources, and assets, each of which becomes BASIC constants and SUBs.

mod magellan;
mod sheet;
mod tune;
mod vgm;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, Include, Included, Includer};
use xbcompiler::video_data::{Area, SoundTable, packed_strings, sound_table, tiles};

use crate::files::Files;
use crate::message::{explain, refuse_errors};
use crate::picture::Dots;

/// The larger stretch of video memory that XB256 leaves to programs.
const MUSIC: Range<usize> = 6176..12176;

/// The folder of a program's first file, with all that is under it.
pub struct Folder<'a> {
    files: &'a dyn Files,
    first: &'a Path,
    next_music: Cell<usize>,
    /// Every file that has been asked for, whether or not it could be read.
    pub wanted: RefCell<Vec<PathBuf>>,
}

impl<'a> Folder<'a> {
    pub fn of(files: &'a dyn Files, first: &'a Path) -> Folder<'a> {
        Folder { files, first, next_music: Cell::new(MUSIC.start), wanted: RefCell::default() }
    }

    fn find(&self, file: &str, from: &Path) -> Result<PathBuf> {
        let root = self.first.parent().unwrap_or(Path::new(""));
        let outside = || anyhow!("{file} is outside the program's folder");
        let mut inner = from.parent().and_then(|folder| folder.strip_prefix(root).ok()).ok_or_else(outside)?.to_owned();
        for part in Path::new(&file.replace('\\', "/")).components() {
            match part {
                Component::Normal(name) => inner.push(name),
                Component::CurDir => {}
                Component::ParentDir if inner.pop() => {}
                _ => return Err(outside()),
            }
        }
        let path = root.join(inner);
        self.wanted.borrow_mut().push(path.clone());
        ensure!(self.files.is_file(&path), "there is no file {}", path.display());
        let real = self.files.real_path(&path)?;
        ensure!(real.starts_with(self.files.real_path(&root.join("."))?), outside());
        ensure!(path != self.first, "{} includes itself", path.display());
        Ok(path)
    }

    fn asset(&self, kind: &str, name: &str, path: &Path, bytes: &[u8]) -> Result<String> {
        match kind {
            "SPRITES" => sheet::convert(name, &Dots::from_png(bytes)?, 16),
            "TILES" => sheet::convert(name, &Dots::from_png(bytes)?, 8),
            "SCREEN" => Ok(writer(name, SECOND_SCREEN, &tiles(Dots::from_png(bytes)?.as_screen()?)?)),
            "MAP" => magellan::convert(name, bytes),
            "MUSIC" => self.music(name, path, bytes),
            _ => bail!("the kinds of asset are SPRITES, TILES, SCREEN, MAP and MUSIC"),
        }
    }

    fn music(&self, name: &str, path: &Path, bytes: &[u8]) -> Result<String> {
        let (start, mut first) = (self.next_music.get(), "");
        let room = MUSIC.end - start;
        let SoundTable { area, entries } = if vgm::is_vgm(bytes) {
            let tune = vgm::read(bytes)?;
            let mut area = tune.with_loops(start as u16);
            if area.bytes.len() > room {
                area = tune.with_recalls(start as u16);
                first = "CALL LINK(\"RECALL\")\n";
            }
            SoundTable { area, entries: Vec::new() }
        } else {
            let mut report = Report::default();
            let source = forms::read(bytes, &mut report);
            let table = sound_table(&source, start as u16, &mut report);
            refuse_errors(&report, path, &source.text).map_err(|error| anyhow!(explain(&error)))?;
            table
        };
        let size = area.bytes.len();
        ensure!(size <= room, "it takes {size} bytes of video memory, and {room} are left for music");
        self.next_music.set((start + size).next_multiple_of(2));
        let lists: String = entries.iter().map(|(list, address)| format!("CONST {name}_{list}={address}\n")).collect();
        Ok(format!("CONST {name}={start}\n{lists}{}", writer(name, first, &[area])))
    }
}

const SECOND_SCREEN: &str = "CALL LINK(\"SCRN2\")\n";

/// A SUB that runs `first`, and fills video memory.
fn writer(name: &str, first: &str, areas: &[Area]) -> String {
    format!("SUB {name}\n{first}{}SUBEND\n", writes(areas))
}

fn writes(areas: &[Area]) -> String {
    packed_strings(areas, 0).iter().map(|it| format!("CALL LINK(\"CWRITE\",{})\n", bin(it))).collect()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}

fn bin(bytes: &[u8]) -> String {
    format!("BIN$(\"{}\")", hex(bytes))
}

impl Includer for Folder<'_> {
    fn include(
        &self,
        wanted: &Include,
        from: Option<&Path>,
        earlier: &[Included],
    ) -> Result<(PathBuf, Vec<u8>), String> {
        if earlier.is_empty() {
            self.next_music.set(MUSIC.start);
        }
        let read = || -> Result<_> {
            let path = self.find(&wanted.file, from.unwrap_or(self.first))?;
            let bytes = self.files.read(&path, forms::MAX_SOURCE_BYTES as u64)?;
            let Some((kind, name)) = &wanted.asset else { return Ok((path, bytes)) };
            let text =
                self.asset(kind, name, &path, &bytes).with_context(|| format!("cannot include {}", path.display()))?;
            Ok((path, text.into()))
        };
        read().map_err(|error| format!("{error:#}"))
    }
}
