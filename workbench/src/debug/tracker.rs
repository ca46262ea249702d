//! Following the processor instruction by instruction, to know which line it is working for.

use std::ops::Range;

use emu::{Board, Cycles};

use super::map::{Map, Maps, Mark, Trap};
use crate::program::Ending;

/// `MOV *IP+,R0` and `B *R0`.
const DISPATCH: [u16; 2] = [0xC03E, 0x0450];
const IP: u16 = 14;
const CARD_ROM: Range<u16> = 0x4000..0x6000;
/// Holds the address that QUIT goes to.
const RESET_VECTOR: u16 = 2;
/// The 32K, but for its top, where loaders run.
const PROGRAMS_RAM: [Range<u16>; 2] = [0x2000..0x4000, 0xA000..0xFB00];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    LineStart,
    /// It comes into a line part-way, as after a RETURN.
    Arrival,
    /// The next operation of the same line.
    Operation,
    /// One is raised, by whatever code.
    Error,
    Ending(Ending),
    /// QUIT, or RUN of a program that is not of the project: no map holds.
    Gone,
}

/// It is part of each checkpoint, so it depends on nothing but the instructions that it has seen.
#[derive(Clone, Debug, Default)]
pub struct Tracker {
    /// The program that is running, or that last ran, as an index of the maps.
    pub program: usize,
    /// Whether RUN has left it, and the next has not begun.
    is_loading: bool,
    pub site: Option<usize>,
    /// The word of the program's own code that was last reached, as an index of the map's marks.
    pub slot: usize,
    /// What the instruction in hand means.
    pub event: Option<Event>,
    /// Whether a card's ROM has run since the last operation began.
    pub is_in_device: bool,
    pub is_gone: bool,
    seen_at: Cycles,
}

impl Tracker {
    /// To be called before every instruction. Calling it twice for one does no harm.
    #[inline]
    pub fn see(&mut self, maps: &Maps, pc: u16, wp: u16, now: Cycles, board: &Board) -> Option<Event> {
        if std::mem::replace(&mut self.seen_at, now) != now && !self.is_gone {
            self.event = match self.is_loading {
                true => self.follow_loader(maps, pc, board),
                false => self.meaning(&maps.all[self.program], pc, wp, board),
            };
            self.is_gone = self.event == Some(Event::Gone);
        }
        self.event
    }

    /// Whether the program's variables and stack may have been overwritten.
    pub fn has_left(&self) -> bool {
        self.is_gone || self.is_loading
    }

    #[cold]
    fn follow_loader(&mut self, maps: &Maps, pc: u16, board: &Board) -> Option<Event> {
        self.is_in_device |= CARD_ROM.contains(&pc);
        if !PROGRAMS_RAM.iter().any(|ram| ram.contains(&pc)) {
            return (pc == board.peek_word(RESET_VECTOR)).then_some(Event::Gone);
        }
        let Some(program) = maps.starting_at(pc, board) else {
            return (!maps.is_starting(pc, board)).then_some(Event::Gone);
        };
        *self = Tracker { program, is_in_device: self.is_in_device, seen_at: self.seen_at, ..Tracker::default() };
        None
    }

    #[inline]
    fn meaning(&mut self, map: &Map, pc: u16, wp: u16, board: &Board) -> Option<Event> {
        let thread = || board.peek_word(map.workspace + 2 * IP);
        self.is_in_device |= CARD_ROM.contains(&pc);
        match map.trap(pc) {
            Some(Trap::Error) => {
                (self.site, self.is_in_device) = (map.site_before(thread(), map.overlay(board)).or(self.site), false);
                Some(Event::Error)
            }
            Some(Trap::Ending(ending)) => Some(Event::Ending(ending)),
            Some(Trap::Run) => {
                self.is_loading = true;
                None
            }
            Some(Trap::Entry) if self.site.is_some() => Some(Event::Gone),
            _ if wp == map.workspace => {
                let is_dispatch =
                    board.peek_word(pc) == DISPATCH[0] && board.peek_word(pc.wrapping_add(2)) == DISPATCH[1];
                is_dispatch.then(|| self.reach(map, thread(), board))
            }
            _ if wp == map.native_workspace => map.mark(pc, map.overlay(board)).map(|_| self.reach(map, pc, board)),
            _ => (pc == board.peek_word(RESET_VECTOR)).then_some(Event::Gone),
        }
    }

    fn reach(&mut self, map: &Map, address: u16, board: &Board) -> Event {
        if map.is_replaced(board) {
            return Event::Gone;
        }
        let overlay = map.overlay(board);
        (self.slot, self.is_in_device) = (map.slot(address, overlay), false);
        let mark = map.mark(address, overlay).filter(|_| !map.is_far_jump(address, board));
        let Some(Mark { site, is_start }) = mark else { return Event::Operation };
        let last = self.site.replace(site);
        match is_start {
            true => Event::LineStart,
            false if last == Some(site) => Event::Operation,
            false => Event::Arrival,
        }
    }
}
