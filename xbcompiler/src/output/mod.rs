//! The forms in which machine code goes to a console: option 5 files, XB programs, a disk, a cartridge.

mod cartridge;
mod earlier;
mod files;
mod loader;
mod marks;

use std::collections::{BTreeSet, HashSet};

use disks::Name;
use tms9900::asm::{self, Segment};

pub use cartridge::cartridge;
pub use earlier::built_files;
pub use files::{Form, files};
pub(crate) use loader::loader;
pub use marks::signposted;

use crate::Compiled;
use crate::builtins::Effects;
use crate::ir::{ExprKind, InstrKind};
use crate::runtime::RUNTIME;

/// The file that XB runs by itself.
pub const AUTOSTART: &str = "LOAD";
/// A file of this length can be loaded above XB256's tables, and after CALL FILES(9) it still fits elsewhere.
const LONGEST_FILE: usize = 0x1F40;

#[derive(Debug, thiserror::Error)]
pub enum OutputError {
    #[error(transparent)]
    Disk(#[from] disks::Error),
    #[error("two files would have the name {0}")]
    SameName(Name),
    #[error("no names are free for the files of {0}")]
    NoNames(Name),
    #[error("the programs don't fit a cartridge's 512K")]
    CartridgeFull,
}

/// One program of a disk or a cartridge.
#[derive(Clone, Debug)]
pub struct Member {
    /// What RUN and the menu know it by.
    pub name: Name,
    /// It starts at the first one's address.
    pub segments: Vec<Segment>,
    pub overlays: Vec<Vec<u8>>,
    /// The address of OVERLAY_SOURCE, which says where they are.
    overlay_source: u16,
    /// The files that its text names, which nothing of ours may be called.
    pub mentions: BTreeSet<Name>,
    /// The programs that it RUNs by name.
    pub runs: BTreeSet<Name>,
}

impl Compiled {
    /// The segments for running straight from memory, with any overlays in a cartridge whose first program this is.
    pub fn segments_as_first_in_cartridge(&self) -> Vec<Segment> {
        Member::compiled(autostart(), self).segments_with(&0x6000u16.to_be_bytes())
    }
}

impl Member {
    pub fn new(name: Name, segments: Vec<Segment>) -> Member {
        Member {
            name,
            segments,
            overlays: Vec::new(),
            overlay_source: 0,
            mentions: BTreeSet::new(),
            runs: BTreeSet::new(),
        }
    }

    pub fn compiled(name: Name, compiled: &Compiled) -> Member {
        let mut member = Member::new(name, compiled.segments.clone());
        member.overlays.clone_from(&compiled.overlays);
        member.overlay_source = compiled.symbols.get("OVERLAY_SOURCE").copied().unwrap_or(0);
        // A name that is worked out may be any that the program keeps in its DATA or its variables.
        let mut kept: BTreeSet<Name> = compiled.program.data.iter().filter_map(|datum| file_in(&datum.text)).collect();
        let mut computes_name = false;
        for instr in &compiled.program.code {
            let is_run = matches!(instr.kind, InstrKind::Call(op, _) if op.may(Effects::RUNS));
            for expr in instr.kind.expressions() {
                computes_name |= is_run && !expr.is_constant();
                expr.each(&mut |node| {
                    let file = if let ExprKind::Text(text) = &node.kind { file_in(text) } else { None };
                    member.mentions.extend(file);
                    member.runs.extend(file.filter(|_| is_run));
                    kept.extend(file.filter(|_| matches!(instr.kind, InstrKind::Assign(..))));
                });
            }
        }
        member.mentions.extend(&kept);
        if computes_name {
            member.runs.extend(kept);
        }
        member
    }

    /// Its segments, with `source` written at OVERLAY_SOURCE if it has overlays.
    fn segments_with(&self, source: &[u8]) -> Vec<Segment> {
        let mut segments = self.segments.clone();
        for segment in segments.iter_mut().filter(|_| !self.overlays.is_empty()) {
            let start = self.overlay_source.checked_sub(segment.address).map(usize::from);
            if let Some(place) = start.and_then(|start| segment.bytes.get_mut(start..start + source.len())) {
                place.copy_from_slice(source);
            }
        }
        segments
    }
}

/// Option 5 files. The program starts at the first segment's address.
pub fn option5(segments: &[Segment]) -> Vec<Vec<u8>> {
    cut(segments, LONGEST_FILE)
}

fn cut(segments: &[Segment], longest: usize) -> Vec<Vec<u8>> {
    disks::option5::write(segments.iter().map(|segment| (segment.address, &segment.bytes[..])), longest)
}

/// NAME, of a text such as `DSK1.NAME`.
pub(crate) fn file_in(path: &[u8]) -> Option<Name> {
    Name::new(&path[path.iter().rposition(|&byte| byte == b'.')? + 1..]).ok()
}

fn autostart() -> Name {
    AUTOSTART.parse().expect("it is a name")
}

/// The program that LOAD stands for: the one of that name, or else the first.
fn first(members: &[Member]) -> usize {
    members.iter().position(|member| member.name == autostart()).unwrap_or(0)
}

fn distinct(names: impl IntoIterator<Item = Name>) -> Result<BTreeSet<Name>, OutputError> {
    let mut seen = BTreeSet::new();
    names.into_iter().find(|&name| !seen.insert(name)).map_or(Ok(()), |name| Err(OutputError::SameName(name)))?;
    Ok(seen)
}

/// Assembles one routine of the runtime by itself, between `before` and `after`, and gives its address and bytes.
fn standalone(routine: &str, before: &str, after: &str) -> (u16, Vec<u8>) {
    let roots = [routine].into_iter().chain([before, after].into_iter().flat_map(tms9900::link::symbols));
    let mut linked = RUNTIME.link(roots, &HashSet::new());
    linked.code.sort_by_key(|unit| !unit.starts_with(routine));
    let text = [&linked.storage.concat(), before, &linked.code.concat(), after].concat();
    asm::assemble(&text).unwrap_or_else(|errors| panic!("{routine} doesn't assemble: {errors}")).image()
}
