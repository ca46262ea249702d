//! A compiled program beside its source, arranged for looking up by address, line and name.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use emu::Board;
use tms9900::asm::Segment;
use xbcompiler::Optimisation;
use xbcompiler::debug_info::{Home, Site};
use xbcompiler::diagnostic::Span;
use xbcompiler::output::signposted;
use xbcompiler::syntax::ast::{Line, LineNumber, StatementKind};

use crate::launch::Launch;
use crate::program::{Ending, Program};
use crate::project::Part;

const WORDS: usize = 0x8000;
const BLWP: u16 = 0x0420;
const CARTRIDGE: Range<u16> = 0x6000..0x8000;
/// The bytes of each in the table of overlays.
const ENTRY: usize = 8;

/// What it means for the program's own code to reach an address.
#[derive(Clone, Copy)]
pub struct Mark {
    pub site: usize,
    pub is_start: bool,
}

/// What it means for the processor to reach an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    Error,
    Ending(Ending),
    /// RUN goes to the loader.
    Run,
    /// Where it starts. Coming here again, and not by RUN, means that machine code has loaded another.
    Entry,
}

pub struct Map {
    pub part: Arc<Part>,
    /// Whether the code may rely on what the compiler has worked out about numbers.
    pub is_optimised: bool,
    pub workspace: u16,
    pub native_workspace: u16,
    /// Where overlays run.
    window: Range<u16>,
    /// The words of memory, then those of each overlay.
    marks: Vec<Option<Mark>>,
    overlay_in: Option<u16>,
    first_entry: Option<u16>,
    far_jumps: [Option<u16>; 2],
    traps: Vec<Option<Trap>>,
    homes: HashMap<String, Vec<usize>>,
}

fn slot(window: &Range<u16>, address: u16, overlay: usize) -> usize {
    match overlay > 0 && window.contains(&address) {
        true => WORDS + ((overlay - 1) * window.len() + usize::from(address - window.start)) / 2,
        false => usize::from(address / 2),
    }
}

/// Those of a project's programs, and the short files that only load one of them.
pub struct Maps {
    pub all: Vec<Map>,
    starters: Vec<Program>,
}

impl Maps {
    pub fn of(launch: &Launch) -> Result<Maps> {
        let project =
            launch.project.as_ref().context("it is machine code, which has no lines; give its BASIC source")?;
        let all = project.parts.iter().map(|part| Map::new(part.clone())).collect::<Result<_>>()?;
        let built = launch.setup.config.built_files.values().map(|file| file.bytes());
        let starters = built.filter(|file| signposted(file).is_some());
        let starters = starters.map(|file| Program { files: vec![file.into()], ..Program::default() });
        Ok(Maps { all, starters: starters.filter(|it| it.parts().count() > 0).collect() })
    }

    /// The program that has just been loaded, if it starts at `pc`.
    pub fn starting_at(&self, pc: u16, board: &Board) -> Option<usize> {
        self.all.iter().position(|map| map.starts_at(pc, board))
    }

    /// Whether the code at `pc` is bringing one of the programs in. A packed one ends with what expands it.
    pub fn is_starting(&self, pc: u16, board: &Board) -> bool {
        let expands = |packed: &Segment| {
            let mut last = packed.bytes.iter().enumerate().rev().take(64);
            usize::from(pc.wrapping_sub(packed.address)) < packed.bytes.len()
                && last.all(|(offset, &byte)| board.peek(packed.address + offset as u16) == byte)
        };
        self.starters.iter().any(|starter| starter.is_loaded(board))
            || self.all.iter().any(|map| map.part.is_packed() && expands(&map.part.member.segments[0]))
    }
}

impl Map {
    fn new(part: Arc<Part>) -> Result<Map> {
        let compiled = &part.compiled;
        let is_optimised = compiled.program.optimisation != Optimisation::None;
        let symbol =
            |name: &str| compiled.symbols.get(name).copied().with_context(|| format!("the image has no {name}"));
        let sites = &compiled.debug.sites;
        let window = match compiled.banks.is_empty() {
            true => symbol("OVERLAY_WINDOW").map_or(0..0, |start| start..compiled.segments[0].address),
            false => CARTRIDGE,
        };
        let mut marks = vec![None; WORDS + compiled.overlay_count * window.len() / 2];
        for (index, (address, site)) in sites.iter().enumerate() {
            let first = address + site.start.unwrap_or(0);
            let end = match site.overlay {
                0 => symbol("THREAD_END")?,
                overlay => symbol(&format!("LINE_TABLE_{overlay}"))?,
            };
            let next = sites.get(index + 1).filter(|(_, next)| next.overlay == site.overlay);
            let next = next.map_or(end, |&(next, _)| next.min(end));
            for at in (first..next).step_by(2) {
                marks[slot(&window, at, site.overlay)] =
                    Some(Mark { site: index, is_start: at == first && site.start.is_some() });
            }
        }
        let mut traps = vec![None; WORDS];
        let endings = Program::from(compiled).endings.into_iter().map(|(at, ending)| (at, Trap::Ending(ending)));
        let others =
            [(symbol("RAISED"), Trap::Error), (symbol("START"), Trap::Entry), (symbol("RUN_LEAVES"), Trap::Run)];
        let others = others.into_iter().filter_map(|(address, trap)| Some((address.ok()?, trap)));
        let entry = compiled.segments.first().map(|segment| (segment.address, Trap::Entry));
        endings.chain(others).chain(entry).for_each(|(address, trap)| traps[usize::from(address / 2)] = Some(trap));
        let mut homes: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, home) in compiled.debug.variables.iter().enumerate() {
            homes.entry(home.name.clone()).or_default().push(index);
        }
        let (workspace, native_workspace) = (symbol("WS")?, symbol("NATIVE_WS")?);
        let [overlay_in, first_entry, far_jumps @ ..] =
            ["OVERLAY_IN", "OVERLAY_1", "FAR_JUMP", "FAR_NATIVE"].map(|name| symbol(name).ok());
        Ok(Map {
            part,
            is_optimised,
            workspace,
            native_workspace,
            window,
            marks,
            overlay_in,
            first_entry,
            far_jumps,
            traps,
            homes,
        })
    }

    pub fn symbol(&self, name: &str) -> Option<u16> {
        self.part.compiled.symbols.get(name).copied()
    }

    /// Only the bytes that say where its store is differ from one output to another.
    fn starts_at(&self, pc: u16, board: &Board) -> bool {
        let source = self.symbol("STORE_SOURCE").map_or(0..0, |start| start..start.saturating_add(24));
        let is_there = |segment: &Segment| {
            let mut bytes = segment.bytes.iter().zip(segment.address..=u16::MAX);
            bytes.all(|(&byte, at)| board.peek(at) == byte || source.contains(&at))
        };
        let segments = &self.part.compiled.segments;
        segments.first().is_some_and(|first| first.address == pc) && segments.iter().all(is_there)
    }

    /// The index in [`Map::marks`] of an address, while an overlay is in.
    pub fn slot(&self, address: u16, overlay: usize) -> usize {
        slot(&self.window, address, overlay)
    }

    pub fn marks(&self) -> &[Option<Mark>] {
        &self.marks
    }

    pub fn mark(&self, address: u16, overlay: usize) -> Option<Mark> {
        *self.marks.get(self.slot(address, overlay))?
    }

    /// The overlay that the runtime knows by this address, or 0.
    pub fn overlay_named(&self, entry: u16) -> usize {
        let index = self.first_entry.map(|first| usize::from(entry.wrapping_sub(first)) / ENTRY);
        index.filter(|&index| index < self.part.compiled.overlay_count).map_or(0, |index| index + 1)
    }

    /// The overlay that is in, or 0.
    pub fn overlay(&self, board: &Board) -> usize {
        self.overlay_in.map_or(0, |cell| self.overlay_named(board.peek_word(cell)))
    }

    /// Whether an operation only changes the overlay, and so belongs to no line.
    pub fn is_far_jump(&self, address: u16, board: &Board) -> bool {
        let is_native_one =
            || board.peek_word(address) == BLWP && self.far_jumps[1] == Some(board.peek_word(address.wrapping_add(4)));
        self.far_jumps.contains(&Some(board.peek_word(address))) || is_native_one()
    }

    /// Whether another program has been put in this one's place.
    pub fn is_replaced(&self, board: &Board) -> bool {
        self.part
            .compiled
            .segments
            .first()
            .is_some_and(|first| board.peek_word(first.address + 2).to_be_bytes() != first.bytes[2..4])
    }

    pub fn trap(&self, address: u16) -> Option<Trap> {
        self.traps[usize::from(address / 2)]
    }

    pub fn site(&self, index: usize) -> &Site {
        &self.part.compiled.debug.sites[index].1
    }

    /// The site of the operation that ends at this address of the thread.
    pub fn site_before(&self, address: u16, overlay: usize) -> Option<usize> {
        self.mark(address.wrapping_sub(2), overlay).map(|mark| mark.site)
    }

    pub fn lines(&self) -> &[Line] {
        &self.part.parsed.program.lines
    }

    pub fn line(&self, number: LineNumber) -> Option<&Line> {
        self.lines().binary_search_by_key(&number, |line| line.number).ok().map(|at| &self.lines()[at])
    }

    /// The row of the text, from 0, in which a line starts.
    pub fn row_of(&self, line: LineNumber) -> usize {
        let start = self.line(line).map_or(0, |line| line.span.start);
        self.part.parsed.text[..start].matches('\n').count()
    }

    /// The line that a row belongs to, or else the next in the text.
    pub fn line_in_row(&self, row: usize) -> Option<LineNumber> {
        let offset: usize = self.part.parsed.text.split_inclusive('\n').take(row).map(str::len).sum();
        let later = self.lines().iter().filter(|line| line.span.end > offset);
        later.min_by_key(|line| line.span.start).map(|line| line.number)
    }

    /// The sources that the user wrote, the first one first.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let included = self.part.parsed.included.iter().filter(|file| !file.is_asset);
        [&*self.part.source.path].into_iter().chain(included.map(|file| &*file.path))
    }

    /// The lines that one of those has, each with its last row, from 1.
    pub fn lines_in(&self, file: &Path) -> Vec<(usize, LineNumber)> {
        let places = self.part.places();
        let last_row = |line: &Line| {
            let place = places.of(Span::new(line.span.end, line.span.end));
            (place.path == file && places.written(line.span) == line.span).then_some((place.row, line.number))
        };
        self.lines().iter().filter_map(last_row).collect()
    }

    /// The line that a file's row belongs to, or else the next in the file.
    pub fn line_at(&self, file: &Path, row: usize) -> Option<LineNumber> {
        self.lines_in(file).into_iter().filter(|&(last, _)| last >= row).min().map(|(_, line)| line)
    }

    /// A line on one row, with its number even if the source leaves that out.
    pub fn line_text(&self, number: LineNumber) -> String {
        let text = self.line(number).and_then(|line| self.part.parsed.text.get(line.span.range())).unwrap_or_default();
        let rows: Vec<_> = text.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).lines().collect();
        let text = rows.iter().map(|row| row.trim()).collect::<Vec<_>>().join(" ");
        let place = self.line(number).filter(|line| self.part.needs_places(line));
        let place = place.map(|line| format!("({}) ", self.part.places().of(line.span))).unwrap_or_default();
        format!("{number} {place}{}", text.replace(char::is_control, "?"))
    }

    /// The first line from this one on at which the program can be stopped. The program passes a DEF by.
    pub fn stop_from(&self, number: LineNumber) -> Option<LineNumber> {
        let starts = self.part.compiled.debug.sites.iter().filter(|(_, site)| site.start.is_some());
        let is_def = |line: &Line| line.statements.iter().all(|it| matches!(it.kind, StatementKind::Def { .. }));
        let follows = |&line: &LineNumber| line == number || line > number && !self.line(line).is_some_and(is_def);
        starts.map(|(_, site)| site.line).filter(follows).min()
    }

    /// The first line with a stop in the subroutine that was inlined into this one.
    pub fn inlined_entry(&self, caller: LineNumber) -> Option<LineNumber> {
        let mut sites = self.part.compiled.debug.sites.iter().map(|(_, site)| site);
        sites.find(|site| site.start.is_some() && site.callers.contains(&caller)).map(|site| site.line)
    }

    pub fn sub_at(&self, line: LineNumber) -> Option<usize> {
        self.part.compiled.program.subs.partition_point(|sub| sub.first_line <= line).checked_sub(1)
    }

    fn is_visible(&self, home: &Home, line: LineNumber) -> bool {
        home.sub == self.sub_at(line) && home.def.is_none_or(|def| def == line)
    }

    /// What a name means in a line.
    pub fn home(&self, name: &str, line: LineNumber) -> Option<&Home> {
        let homes = self.homes.get(name)?.iter().map(|&index| &self.part.compiled.debug.variables[index]);
        homes.filter(|home| self.is_visible(home, line)).max_by_key(|home| home.def)
    }

    /// The variables that a line can name, in the order of the alphabet.
    pub fn homes(&self, line: LineNumber) -> Vec<&Home> {
        let mut homes: Vec<_> = self.homes.keys().filter_map(|name| self.home(name, line)).collect();
        homes.sort_by_key(|home| &home.name);
        homes
    }

    /// Whose code is at an address.
    pub fn routine_at(&self, address: u16) -> &str {
        let routines = &self.part.compiled.debug.routines;
        let is_past = |name| self.symbol(name).is_some_and(|start| address >= start);
        match address {
            ..0x2000 => "(console ROM)",
            _ if self.window.contains(&address) => "(native code)",
            0x4000..0x8000 => "(cards)",
            0x8000..0xA000 if self.symbol("NEXT_CODE") == Some(address & !2) => "(dispatch)",
            0x8000..0xA000 => "(scratchpad routines)",
            _ if is_past("THREAD") && !is_past("THREAD_END") => "(native code)",
            _ => {
                let before = routines.partition_point(|&(start, _)| start <= address).checked_sub(1);
                before.map_or("(other)", |index| &routines[index].1)
            }
        }
    }
}
