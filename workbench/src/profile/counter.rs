//! Counting where a run's cycles go. Every cycle is counted: nothing is sampled.

use std::collections::{BTreeMap, HashMap};

use emu::{Board, Cycles, Observer};
use xbcompiler::debug_info::Site;
use xbcompiler::syntax::ast::LineNumber;

use crate::debug::map::{Map, Maps};
use crate::debug::tracker::{Event, Tracker};
use crate::program::Ending;

const WORDS: usize = 0x8000;
/// The runtime's routines in which a program only lets time pass.
const WAITS: [&str; 10] = [
    "PAY",
    "PAY_WHILE_HELD",
    "PRICE_FRAME",
    "TIME_A_FRAME",
    "WAIT_FOR_SOUND",
    "DELAY",
    "WAIT_FRAMES",
    "SYNC",
    "WAIT_FOR_KEY",
    "LOOP_FOREVER",
];

pub struct Counter {
    pub maps: Maps,
    /// For each of the maps.
    pub counts: Vec<Counts>,
    tracker: Tracker,
    /// The last instruction's address, and when it began.
    last: (u16, Cycles),
    is_over: bool,
    /// An interrupt leaves it as it is.
    is_waiting: bool,
}

/// One program's. Loading the next counts for the line that RUNs it.
pub struct Counts {
    cycles_by_site: Vec<Cycles>,
    cycles_by_word: Vec<Cycles>,
    loading_cycles: Cycles,
    /// How often each word of the program's own code was reached.
    visits: Vec<u64>,
    is_wait: Vec<bool>,
    pub waiting: Cycles,
    /// When each line was first and last begun.
    beginnings: HashMap<LineNumber, Beginnings>,
}

#[derive(Clone, Copy)]
struct Beginnings {
    count: u64,
    /// Each is a time, and the cycles spent waiting until then.
    first: (Cycles, Cycles),
    last: (Cycles, Cycles),
}

/// The mean cycles from one run of a line to the next.
pub struct Turn {
    pub cycles: f64,
    pub waiting: f64,
}

#[derive(Clone, Copy, Default)]
pub struct LineCount {
    /// With those of the routines that it uses and the interrupts that fall in it, but not the lines that it calls.
    pub cycles: Cycles,
    pub native_cycles: Cycles,
    /// How often its busiest part ran.
    pub runs: u64,
}

impl Observer for Counter {
    fn before_instruction(&mut self, pc: u16, wp: u16, now: Cycles, board: &Board) -> bool {
        let (last_pc, began) = std::mem::replace(&mut self.last, (pc, now));
        if self.is_over {
            return false;
        }
        if let Some(site) = self.tracker.site {
            let counts = &mut self.counts[self.tracker.program];
            if self.is_waiting {
                counts.waiting += now - began;
            } else {
                counts.cycles_by_site[site] += now - began;
                match self.tracker.has_left() {
                    true => counts.loading_cycles += now - began,
                    false => counts.cycles_by_word[usize::from(last_pc / 2)] += now - began,
                }
            }
        }
        let (map, counts) = (&self.maps.all[self.tracker.program], &self.counts[self.tracker.program]);
        if wp == map.workspace || wp == map.native_workspace {
            self.is_waiting = counts.is_wait[usize::from(pc / 2)];
        }
        let event = self.tracker.see(&self.maps, pc, wp, now, board);
        if let (Some(Event::LineStart), Some(site)) = (&event, self.tracker.site) {
            let (line, counts) =
                (self.maps.all[self.tracker.program].site(site).line, &mut self.counts[self.tracker.program]);
            let moment = (now, counts.waiting);
            let begun = counts.beginnings.entry(line).or_insert(Beginnings { count: 0, first: moment, last: moment });
            (begun.count, begun.last) = (begun.count + 1, moment);
        }
        match event {
            Some(Event::LineStart | Event::Arrival | Event::Operation) if self.is_in_line() => {
                self.counts[self.tracker.program].visits[self.tracker.slot] += 1;
            }
            Some(Event::Gone | Event::Ending(Ending::End | Ending::Error)) => self.is_over = true,
            _ => {}
        }
        false
    }
}

impl Counter {
    /// A jump into an overlay lies among the resident lines, and is none of theirs.
    fn is_in_line(&self) -> bool {
        self.maps.all[self.tracker.program]
            .marks()
            .get(self.tracker.slot)
            .is_some_and(|mark| mark.map(|mark| mark.site) == self.tracker.site)
    }

    pub fn new(maps: Maps) -> Counter {
        let empty = |map: &Map| Counts {
            cycles_by_site: vec![0; map.part.compiled.debug.sites.len()],
            cycles_by_word: vec![0; WORDS],
            loading_cycles: 0,
            visits: vec![0; map.marks().len()],
            is_wait: (0..=u16::MAX).step_by(2).map(|address| WAITS.contains(&map.routine_at(address))).collect(),
            waiting: 0,
            beginnings: HashMap::new(),
        };
        let counts = maps.all.iter().map(empty).collect();
        Counter { maps, counts, tracker: Tracker::default(), last: (0, 0), is_over: false, is_waiting: false }
    }
}

impl Counts {
    /// The one of these lines that was begun most often, if that was more than once.
    pub fn busiest_turn(&self, lines: impl Iterator<Item = LineNumber>) -> Option<(LineNumber, Turn)> {
        let begun = lines.filter_map(|line| Some((line, self.beginnings.get(&line)?)));
        let (line, Beginnings { count, first, last }) =
            begun.filter(|(_, it)| it.count > 1).max_by_key(|(_, it)| it.count)?;
        let each = |cycles: Cycles| cycles as f64 / (count - 1) as f64;
        Some((line, Turn { cycles: each(last.0 - first.0), waiting: each(last.1 - first.1) }))
    }

    pub fn lines(&self, map: &Map) -> BTreeMap<LineNumber, LineCount> {
        let sites = &map.part.compiled.debug.sites;
        let first =
            |(address, site): &(u16, Site)| self.visits[map.slot(address + site.start.unwrap_or(0), site.overlay)];
        let mut busiest: Vec<u64> = sites.iter().map(first).collect();
        for (mark, &visits) in map.marks().iter().zip(&self.visits) {
            // One statement of native code may have a loop in it.
            if let Some(mark) = mark.filter(|mark| !map.site(mark.site).is_native) {
                busiest[mark.site] = busiest[mark.site].max(visits);
            }
        }
        let mut copies: HashMap<_, u64> = HashMap::new();
        let mut lines: BTreeMap<LineNumber, LineCount> = BTreeMap::new();
        for (((_, site), &cycles), visits) in sites.iter().zip(&self.cycles_by_site).zip(busiest) {
            let line = lines.entry(site.line).or_default();
            let copy = copies.entry((site.line, site.copy)).or_default();
            line.runs += visits.saturating_sub(std::mem::replace(copy, visits.max(*copy)));
            line.cycles += cycles;
            line.native_cycles += if site.is_native { cycles } else { 0 };
        }
        lines.retain(|_, line| line.runs > 0);
        lines
    }

    pub fn routines<'a>(&self, map: &'a Map) -> BTreeMap<&'a str, Cycles> {
        let mut routines = BTreeMap::new();
        for (address, &cycles) in (0..=u16::MAX).step_by(2).zip(&self.cycles_by_word).filter(|(_, it)| **it > 0) {
            *routines.entry(map.routine_at(address)).or_default() += cycles;
        }
        if self.loading_cycles > 0 {
            routines.insert("(loading the next program)", self.loading_cycles);
        }
        routines
    }
}
