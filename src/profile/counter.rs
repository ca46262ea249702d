//! Counting where a run's cycles go. Every cycle is counted: nothing is sampled.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use emu::{Board, Cycles, Observer};
use xbcompiler::syntax::ast::LineNumber;

use crate::debug::{Event, Map, Tracker};
use crate::run::Ending;

const WORDS: usize = 0x8000;

pub struct Counter {
    map: Arc<Map>,
    tracker: Tracker,
    /// The last instruction's address, and when it began.
    last: (u16, Cycles),
    is_over: bool,
    cycles_by_site: Vec<Cycles>,
    cycles_by_word: Vec<Cycles>,
    /// How often each word of the program's own code was reached.
    visits: Vec<u64>,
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
            self.cycles_by_site[site] += now - began;
            self.cycles_by_word[usize::from(last_pc / 2)] += now - began;
        }
        match self.tracker.see(&self.map, pc, wp, now, board) {
            Some(Event::LineStart | Event::Arrival | Event::Operation) if self.is_in_line() => {
                self.visits[self.tracker.slot] += 1;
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
        self.map.marks().get(self.tracker.slot).is_some_and(|mark| mark.map(|mark| mark.site) == self.tracker.site)
    }

    pub fn new(map: Arc<Map>) -> Counter {
        Counter {
            tracker: Tracker::default(),
            last: (0, 0),
            is_over: false,
            cycles_by_site: vec![0; map.compiled.debug.sites.len()],
            cycles_by_word: vec![0; WORDS],
            visits: vec![0; map.marks().len()],
            map,
        }
    }

    pub fn lines(&self) -> BTreeMap<LineNumber, LineCount> {
        let sites = &self.map.compiled.debug.sites;
        let mut busiest: Vec<u64> =
            sites.iter().map(|(address, site)| self.visits[self.map.slot(*address, site.overlay)]).collect();
        for (mark, &visits) in self.map.marks().iter().zip(&self.visits) {
            if let Some(mark) = mark {
                busiest[mark.site] = busiest[mark.site].max(visits);
            }
        }
        // A line has a copy in the thread, and one for each place where it is inlined.
        let mut copies: HashMap<_, u64> = HashMap::new();
        let mut lines: BTreeMap<LineNumber, LineCount> = BTreeMap::new();
        for (((_, site), &cycles), visits) in sites.iter().zip(&self.cycles_by_site).zip(busiest) {
            let line = lines.entry(site.line).or_default();
            let copy = copies.entry((site.line, site.native.as_ref())).or_default();
            line.runs += visits.saturating_sub(std::mem::replace(copy, visits.max(*copy)));
            line.cycles += cycles;
            line.native_cycles += if site.native.is_some() { cycles } else { 0 };
        }
        lines.retain(|_, line| line.runs > 0);
        lines
    }

    pub fn routines(&self) -> BTreeMap<&str, Cycles> {
        let mut routines = BTreeMap::new();
        for (address, &cycles) in (0..=u16::MAX).step_by(2).zip(&self.cycles_by_word).filter(|(_, it)| **it > 0) {
            *routines.entry(self.map.routine_at(address)).or_default() += cycles;
        }
        routines
    }
}
