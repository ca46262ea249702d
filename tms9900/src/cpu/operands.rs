//! Registers, addressing modes and bytes on a bus that moves only words.

use super::{Bus, Core};
use crate::isa::extra;

impl<B: Bus> Core<'_, B> {
    #[inline(always)]
    pub(super) fn read(&mut self, address: u16) -> u16 {
        self.bus.read(address, &mut self.clock)
    }

    #[inline(always)]
    pub(super) fn write(&mut self, address: u16, word: u16) {
        self.bus.write(address, word, &mut self.clock);
    }

    #[inline(always)]
    pub(super) fn fetch(&mut self) -> u16 {
        let word = self.read(self.pc);
        self.pc = self.pc.wrapping_add(2);
        word
    }

    #[inline(always)]
    pub(super) fn register_address(&self, n: u16) -> u16 {
        self.wp.wrapping_add(2 * n)
    }

    #[inline(always)]
    pub(super) fn register(&mut self, n: u16) -> u16 {
        self.read(self.register_address(n))
    }

    #[inline(always)]
    pub(super) fn set_register(&mut self, n: u16, word: u16) {
        self.write(self.register_address(n), word);
    }

    /// The address of the general operand in the low six bits of `field`.
    #[inline(always)]
    pub(super) fn address(&mut self, field: u16, byte: bool) -> u16 {
        let n = field & 15;
        if field & 0x20 == 0 {
            if field & 0x10 == 0 {
                return self.register_address(n);
            }
            self.clock += extra::INDIRECT;
            self.register(n)
        } else if field & 0x10 == 0 {
            self.clock += extra::ADDRESS_WORD;
            let index = if n == 0 { 0 } else { self.register(n) };
            self.fetch().wrapping_add(index)
        } else {
            self.clock += if byte { extra::INCREMENT_BYTE } else { extra::INCREMENT_WORD };
            let address = self.register(n);
            self.set_register(n, address.wrapping_add(if byte { 1 } else { 2 }));
            address
        }
    }

    /// The value of a general operand; a byte comes in the high half.
    #[inline(always)]
    pub(super) fn operand(&mut self, field: u16, byte: bool) -> u16 {
        let address = self.address(field, byte);
        let word = self.read(address);
        if byte { byte_at(address, word) } else { word }
    }

    /// Reads a general operand and writes back what `change` makes of it.
    #[inline(always)]
    pub(super) fn modify(&mut self, field: u16, byte: bool, change: impl FnOnce(&mut Self, u16) -> u16) {
        let address = self.address(field, byte);
        let old = self.read(address);
        let new = if byte {
            let result = change(self, byte_at(address, old));
            self.cpu.status.note_parity(result);
            let shift = 8 * (address & 1);
            old & !(0xFF00 >> shift) | result >> shift
        } else {
            change(self, old)
        };
        self.write(address, new);
    }
}

#[inline(always)]
fn byte_at(address: u16, word: u16) -> u16 {
    word << (8 * (address & 1)) & 0xFF00
}
