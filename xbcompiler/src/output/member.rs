//! A program as one of those on a disk or in a cartridge.

use std::collections::BTreeSet;

use disks::Name;
use tms9900::asm::Segment;

use super::packing::pack;
use super::pieces::LONGEST_FILE;
use crate::builtins::Effects;
use crate::forms::file_in;
use crate::ir::{ExprKind, InstrKind};
use crate::{Compiled, Optimisation};

/// Where a cartridge lies. A write to its nth word selects bank n.
pub(super) const ROM: usize = 0x6000;
/// The file that XB runs by itself.
pub const AUTOSTART: &str = "LOAD";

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
    /// The most bytes in one of its option 5 files.
    pub longest_file: usize,
    /// Its records.
    pub store: Vec<u8>,
    /// The code that runs in place at the end of a bank each.
    pub banks: Vec<Vec<u8>>,
    /// The address of STORE_SOURCE, which says where they are.
    store_source: u16,
    /// The files that its text names, which nothing of ours may be called.
    pub mentions: BTreeSet<Name>,
    /// The programs that it RUNs by name.
    pub runs: BTreeSet<Name>,
}

impl Member {
    pub fn new(name: Name, segments: Vec<Segment>) -> Member {
        Member {
            name,
            segments,
            longest_file: LONGEST_FILE,
            store: Vec::new(),
            banks: Vec::new(),
            store_source: 0,
            mentions: BTreeSet::new(),
            runs: BTreeSet::new(),
        }
    }

    /// A program that is to be small has its first segment packed, unless that must be told where its store is.
    pub fn compiled(name: Name, compiled: &Compiled) -> Member {
        let mut member = Member::unpacked(name, compiled);
        let program = &compiled.program;
        if program.optimisation == Optimisation::Size
            && !program.is_for_debugging
            && member.store_source == 0
            && let Some(packed) = pack(&member.segments[0])
        {
            member.segments[0] = packed;
        }
        member
    }

    pub fn unpacked(name: Name, compiled: &Compiled) -> Member {
        let mut member = Member::new(name, compiled.segments.clone());
        member.store.clone_from(&compiled.store);
        member.banks.clone_from(&compiled.banks);
        member.store_source = compiled.symbols.get("STORE_SOURCE").copied().unwrap_or(0);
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

    /// What tells its store from that of any other build.
    pub(super) fn stamp(&self) -> [u8; 4] {
        let mut hasher = crc32fast::Hasher::new();
        self.segments.iter().for_each(|segment| hasher.update(&segment.bytes));
        hasher.update(&self.store);
        hasher.finalize().to_be_bytes()
    }

    /// Its segments, with `source` written at STORE_SOURCE if it has a store.
    pub(super) fn segments_with(&self, source: &[u8]) -> Vec<Segment> {
        let mut segments = self.segments.clone();
        for segment in segments.iter_mut().filter(|_| self.store_source > 0) {
            let start = self.store_source.checked_sub(segment.address).map(usize::from);
            if let Some(place) = start.and_then(|start| segment.bytes.get_mut(start..start + source.len())) {
                place.copy_from_slice(source);
            }
        }
        segments
    }
}

pub(super) fn autostart() -> Name {
    AUTOSTART.parse().expect("it is a name")
}

/// The program that LOAD stands for: the one of that name, or else the first.
pub(super) fn first(members: &[Member]) -> usize {
    members.iter().position(|member| member.name == autostart()).unwrap_or(0)
}

pub(super) fn distinct(names: impl IntoIterator<Item = Name>) -> Result<BTreeSet<Name>, OutputError> {
    let mut seen = BTreeSet::new();
    names.into_iter().find(|&name| !seen.insert(name)).map_or(Ok(()), |name| Err(OutputError::SameName(name)))?;
    Ok(seen)
}
