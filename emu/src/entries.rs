//! The places at which the open firmware's ROM may be entered.
//!
//! TI's ROM has routines at other addresses too. A program that calls one would land amid other code and hang, and the
//! firmware can't see that happen, so the console sends it to the firmware's message.

use tms9900::Cpu;

use crate::memory::Memory;

pub(crate) const ROM_END: u16 = 0x2000;

#[derive(Clone, Copy, Debug)]
pub struct Entries {
    /// In order.
    pub addresses: &'static [u16],
    /// The address after the ROM's own call through a table, which a program may have supplied.
    pub table_call: u16,
    /// The routine that names any other address, and the word in which it expects that.
    pub refusal: u16,
    pub cell: u16,
}

impl Entries {
    pub(crate) fn is_stray(&self, from: u16, to: u16) -> bool {
        (from >= ROM_END || from == self.table_call) && self.addresses.binary_search(&to).is_err()
    }

    pub(crate) fn refuse(&self, cpu: &mut Cpu, memory: &mut Memory) {
        memory.set_word(self.cell, cpu.pc);
        (cpu.pc, cpu.status.interrupt_mask) = (self.refusal, 0);
    }
}
