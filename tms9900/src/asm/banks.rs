//! xas99's BANK and SAVE: which bank code goes to, and which addresses are kept.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Program;

/// The addresses of SAVE. Without one, the code's own end counts.
pub type Saved = [Option<u16>; 2];

#[derive(Default)]
pub struct Banks {
    /// `None` for code that all banks share.
    pub current: Option<u16>,
    /// Where each bank has come to, since the last shared code.
    counters: BTreeMap<u16, u32>,
    /// Where any other starts.
    floor: u32,
}

impl Banks {
    /// Leaves the current bank at `counter`, and gives the address at which `bank` goes on.
    pub fn switch(&mut self, counter: u32, bank: Option<u16>, address: Option<u16>) -> u32 {
        match std::mem::replace(&mut self.current, bank) {
            Some(left) => drop(self.counters.insert(left, counter)),
            None => {
                self.counters.clear();
                self.floor = counter;
            }
        }
        self.floor = address.map_or(self.floor, u32::from);
        match (bank, address) {
            (_, Some(_)) => self.floor,
            (Some(bank), None) => self.counters.get(&bank).copied().unwrap_or(self.floor),
            (None, None) => self.counters.values().copied().fold(self.floor, u32::max),
        }
    }
}

/// Gives each bank the shared code, and keeps only what is saved.
pub fn finish(program: &mut Program, saved: &[Saved]) {
    for segments in program.banks.values_mut() {
        segments.splice(..0, program.segments.iter().cloned());
    }
    for segments in program.banks.values_mut().chain([&mut program.segments]).filter(|_| !saved.is_empty()) {
        let whole = Program { segments: std::mem::take(segments), ..Program::default() };
        let Range { start, end } = whole.addresses();
        for &[from, to] in saved {
            segments.push(whole.part(from.map_or(start, usize::from)..to.map_or(end, usize::from)));
        }
    }
}
