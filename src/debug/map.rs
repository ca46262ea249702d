//! A compiled program beside its source, arranged for looking up by address, line and name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xbcompiler::debug_info::{Home, Site};
use xbcompiler::forms::Source;
use xbcompiler::syntax::ast::{Line, LineNumber, StatementKind};
use xbcompiler::{Compiled, Optimisation, Options};

use crate::compiler;
use crate::run::{Ending, Program};

const WORDS: usize = 0x8000;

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
    /// Where programs start. Coming here again means that RUN has loaded another.
    Entry,
}

pub struct Map {
    pub path: PathBuf,
    pub source: Source,
    pub compiled: Compiled,
    /// Whether the code may rely on what the compiler has worked out about numbers.
    pub is_optimised: bool,
    pub workspace: u16,
    pub native_workspace: u16,
    marks: Vec<Option<Mark>>,
    traps: Vec<Option<Trap>>,
    homes: HashMap<String, Vec<usize>>,
}

impl Map {
    pub fn compile(path: &Path, options: &Options) -> Result<Map> {
        let (source, compiled) = compiler::compile(path, &compiler::read(path)?, options)?;
        let symbol = |name| compiled.symbols.get(name).copied().with_context(|| format!("the image has no {name}"));
        let (sites, thread_end) = (&compiled.debug.sites, symbol("NATIVE_CODE")?);
        let mut marks = vec![None; WORDS];
        for (index, (address, site)) in sites.iter().enumerate() {
            let first = address + site.start.unwrap_or(0);
            let next = sites.get(index + 1).map_or(thread_end, |&(next, _)| next.min(thread_end));
            for at in (first..if site.native.is_some() { first + 2 } else { next }).step_by(2) {
                marks[usize::from(at / 2)] = Some(Mark { site: index, is_start: at == first && site.start.is_some() });
            }
        }
        let mut traps = vec![None; WORDS];
        let endings = Program::from(&compiled).endings.into_iter().map(|(at, ending)| (at, Trap::Ending(ending)));
        let others = [(symbol("RAISE_IN_THREAD"), Trap::Error), (symbol("START"), Trap::Entry)];
        let others = others.into_iter().filter_map(|(address, trap)| Some((address.ok()?, trap)));
        let entry = compiled.segments.first().map(|segment| (segment.address, Trap::Entry));
        endings.chain(others).chain(entry).for_each(|(address, trap)| traps[usize::from(address / 2)] = Some(trap));
        let mut homes: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, home) in compiled.debug.variables.iter().enumerate() {
            homes.entry(home.name.clone()).or_default().push(index);
        }
        let (workspace, native_workspace) = (symbol("WS")?, symbol("NATIVE_WS")?);
        let is_optimised = options.optimisation != Optimisation::None;
        Ok(Map { path: path.into(), source, compiled, is_optimised, workspace, native_workspace, marks, traps, homes })
    }

    pub fn symbol(&self, name: &str) -> Option<u16> {
        self.compiled.symbols.get(name).copied()
    }

    pub fn mark(&self, address: u16) -> Option<Mark> {
        self.marks[usize::from(address / 2)]
    }

    pub fn trap(&self, address: u16) -> Option<Trap> {
        self.traps[usize::from(address / 2)]
    }

    pub fn site(&self, index: usize) -> &Site {
        &self.compiled.debug.sites[index].1
    }

    /// The site of the operation that ends at this address of the thread.
    pub fn site_before(&self, address: u16) -> Option<usize> {
        let marks = [2, 2 + xbcompiler::debug_info::ENTRY_BYTES].map(|back| self.mark(address.wrapping_sub(back)));
        marks.into_iter().flatten().next().map(|mark| mark.site)
    }

    pub fn lines(&self) -> &[Line] {
        &self.source.program.lines
    }

    pub fn line(&self, number: LineNumber) -> Option<&Line> {
        self.lines().binary_search_by_key(&number, |line| line.number).ok().map(|at| &self.lines()[at])
    }

    /// A line on one row, with its number even if the source leaves that out.
    pub fn line_text(&self, number: LineNumber) -> String {
        let text = self.line(number).and_then(|line| self.source.text.get(line.span.range())).unwrap_or_default();
        let rows: Vec<_> = text.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).lines().collect();
        let text = rows.iter().map(|row| row.trim()).collect::<Vec<_>>().join(" ");
        format!("{number} {}", text.replace(char::is_control, "?"))
    }

    /// The first line from this one on at which the program can be stopped. The program passes a DEF by.
    pub fn stop_from(&self, number: LineNumber) -> Option<LineNumber> {
        let starts = self.compiled.debug.sites.iter().filter(|(_, site)| site.start.is_some());
        let is_def = |line: &Line| line.statements.iter().all(|it| matches!(it.kind, StatementKind::Def { .. }));
        let follows = |&line: &LineNumber| line == number || line > number && !self.line(line).is_some_and(is_def);
        starts.map(|(_, site)| site.line).filter(follows).min()
    }

    pub fn sub_at(&self, line: LineNumber) -> Option<usize> {
        self.compiled.program.subs.partition_point(|sub| sub.first_line <= line).checked_sub(1)
    }

    fn is_visible(&self, home: &Home, line: LineNumber) -> bool {
        home.sub == self.sub_at(line) && home.def.is_none_or(|def| def == line)
    }

    /// What a name means in a line.
    pub fn home(&self, name: &str, line: LineNumber) -> Option<&Home> {
        let homes = self.homes.get(name)?.iter().map(|&index| &self.compiled.debug.variables[index]);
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
        let routines = &self.compiled.debug.routines;
        let is_past = |name| self.symbol(name).is_some_and(|start| address >= start);
        match address {
            ..0x2000 => "(console ROM)",
            0x4000..0x8000 => "(cards)",
            0x8000..0xA000 if self.symbol("NEXT_CODE") == Some(address & !2) => "(dispatch)",
            0x8000..0xA000 => "(scratchpad routines)",
            _ if is_past("NATIVE_CODE") && !is_past("NATIVE_END") => "(native code)",
            _ => {
                let before = routines.partition_point(|&(start, _)| start <= address).checked_sub(1);
                before.map_or("(other)", |index| &routines[index].1)
            }
        }
    }
}
