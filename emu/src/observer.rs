//! Watching a run. The core is compiled once more for each kind of watcher, so an unwatched run pays nothing.

use tms9900::{Bus, Cycles};

use crate::Board;

/// A word that the processor has read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub address: u16,
    pub word: u16,
    pub is_write: bool,
    /// When it ended.
    pub at: Cycles,
}

pub trait Observer {
    /// Called before each instruction. `true` pauses the run there; the next run starts with that instruction,
    /// without asking again.
    fn before_instruction(&mut self, pc: u16, wp: u16, now: Cycles, board: &Board) -> bool;

    /// Called after each access to memory or a port, opcode fetches included.
    #[inline(always)]
    fn after_access(&mut self, _access: Access, _board: &Board) {}
}

/// Addresses to pause at.
pub struct Stops(Box<[bool; 0x8000]>);

impl FromIterator<u16> for Stops {
    fn from_iter<I: IntoIterator<Item = u16>>(addresses: I) -> Stops {
        let mut stops = Box::new([false; 0x8000]);
        addresses.into_iter().for_each(|address| stops[usize::from(address / 2)] = true);
        Stops(stops)
    }
}

impl Observer for &Stops {
    #[inline(always)]
    fn before_instruction(&mut self, pc: u16, _: u16, _: Cycles, _: &Board) -> bool {
        self.0[usize::from(pc / 2)]
    }
}

pub(crate) struct Observed<'a, O: ?Sized> {
    pub board: &'a mut Board,
    pub observer: &'a mut O,
    /// The time of the pause that this run goes on from.
    pub paused_at: Option<Cycles>,
}

impl<O: Observer + ?Sized> Bus for Observed<'_, O> {
    #[inline(always)]
    fn read(&mut self, address: u16, clock: &mut Cycles) -> u16 {
        let word = self.board.read(address, clock);
        self.observer.after_access(Access { address, word, is_write: false, at: *clock }, self.board);
        word
    }

    #[inline(always)]
    fn write(&mut self, address: u16, word: u16, clock: &mut Cycles) {
        self.board.write(address, word, clock);
        self.observer.after_access(Access { address, word, is_write: true, at: *clock }, self.board);
    }

    #[inline(always)]
    fn branched(&mut self, from: u16, to: u16) {
        self.board.branched(from, to);
    }

    #[inline(always)]
    fn deadline(&self) -> Cycles {
        self.board.deadline()
    }

    fn read_cru(&mut self, bit: u16, now: Cycles) -> bool {
        self.board.read_cru(bit, now)
    }

    fn write_cru(&mut self, bit: u16, value: bool, now: Cycles) {
        self.board.write_cru(bit, value, now);
    }

    #[inline(always)]
    fn interrupt_requested(&self) -> bool {
        self.board.interrupt_requested()
    }

    #[inline(always)]
    fn stops_at(&mut self, pc: u16, wp: u16, now: Cycles) -> bool {
        self.paused_at != Some(now) && self.observer.before_instruction(pc, wp, now, self.board)
    }
}
