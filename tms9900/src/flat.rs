//! 64K of plain RAM and a way to call routines in it, for testing assembly without a console.

use std::ops::RangeInclusive;

use crate::asm::Program;
use crate::{Bus, Cpu, Cycles};

pub struct FlatMemory {
    pub bytes: Box<[u8; 0x1_0000]>,
    /// Where accesses have no wait states.
    pub fast: RangeInclusive<u16>,
    /// The wait states of an access anywhere else.
    pub waits: Cycles,
    deadline: Cycles,
    stops: Vec<u16>,
}

impl FlatMemory {
    pub fn new(fast: RangeInclusive<u16>, waits: Cycles) -> FlatMemory {
        FlatMemory { bytes: Box::new([0; 0x1_0000]), fast, waits, deadline: 0, stops: Vec::new() }
    }

    pub fn load(&mut self, program: &Program) {
        for segment in &program.segments {
            self.bytes[usize::from(segment.address)..][..segment.bytes.len()].copy_from_slice(&segment.bytes);
        }
    }

    pub fn word(&self, address: u16) -> u16 {
        u16::from_be_bytes([self.bytes[usize::from(address & !1)], self.bytes[usize::from(address | 1)]])
    }

    pub fn set_word(&mut self, address: u16, word: u16) {
        self.bytes[usize::from(address & !1)..][..2].copy_from_slice(&word.to_be_bytes());
    }

    /// Runs until the PC is one of `stops` and gives the cycles taken, or `None` if that takes over `limit`.
    pub fn run_to(&mut self, cpu: &mut Cpu, stops: &[u16], limit: Cycles) -> Option<Cycles> {
        let start = cpu.clock;
        self.deadline = start + limit + 1;
        stops.clone_into(&mut self.stops);
        cpu.run(self).then(|| cpu.clock - start)
    }

    /// Runs one instruction and gives its cycles.
    pub fn step(&mut self, cpu: &mut Cpu) -> Cycles {
        let start = cpu.clock;
        self.deadline = start + 1;
        self.stops.clear();
        cpu.run(self);
        cpu.clock - start
    }

    fn wait(&self, address: u16) -> Cycles {
        if self.fast.contains(&address) { 0 } else { self.waits }
    }
}

impl Bus for FlatMemory {
    fn read(&mut self, address: u16, clock: &mut Cycles) -> u16 {
        *clock += self.wait(address);
        self.word(address)
    }

    fn write(&mut self, address: u16, word: u16, clock: &mut Cycles) {
        *clock += self.wait(address);
        self.set_word(address, word);
    }

    fn deadline(&self) -> Cycles {
        self.deadline
    }

    fn stops_at(&mut self, pc: u16, _wp: u16, _now: Cycles) -> bool {
        self.stops.contains(&pc)
    }
}
