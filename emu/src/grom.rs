//! The GROMs: serial ROMs that share one self-stepping address (facts 16 to 18).

use serde::{Deserialize, Serialize};
use tms9900::Cycles;

const CHIP: usize = 0x2000;
const CHIP_IN_USE: usize = 0x1800;

pub type GromSpace = [u8; 0x1_0000];

/// The console's three GROMs and the cartridge's five.
pub fn space(console: &[u8], cartridge: &[u8]) -> Box<GromSpace> {
    let mut space = Box::new([0; 0x1_0000]);
    let console_chips = console.chunks(CHIP).map(|chip| &chip[..chip.len().min(CHIP_IN_USE)]);
    let chips = (0..).zip(console_chips).chain((3..).zip(cartridge.chunks(CHIP)));
    for (number, contents) in chips {
        let chip = &mut space[number * CHIP..][..CHIP];
        chip[..contents.len()].copy_from_slice(contents);
        if contents.len() <= CHIP_IN_USE {
            (CHIP_IN_USE..CHIP).for_each(|at| chip[at] = chip[at - 0x800] | chip[at - 0x1000]);
        }
    }
    space
}

/// Each access gives the wait states that it causes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GromPort {
    address: u16,
    buffer: u8,
    second_byte_next: bool,
}

impl GromPort {
    pub fn read_data(&mut self, space: &GromSpace) -> (u8, Cycles) {
        let byte = self.buffer;
        self.fetch(space);
        (byte, 19)
    }

    pub fn read_address(&mut self) -> (u8, Cycles) {
        let [high, low] = self.address.to_be_bytes();
        self.address = u16::from_be_bytes([low, low]);
        self.second_byte_next = false;
        (high, 13)
    }

    /// There is no GRAM, so the byte is lost, but the address steps on.
    pub fn write_data(&mut self, space: &GromSpace) -> Cycles {
        self.read_data(space).1
    }

    pub fn write_address(&mut self, byte: u8, space: &GromSpace) -> Cycles {
        self.address = self.address << 8 | u16::from(byte);
        if self.second_byte_next {
            self.fetch(space);
            21
        } else {
            self.second_byte_next = true;
            15
        }
    }

    fn fetch(&mut self, space: &GromSpace) {
        self.buffer = space[usize::from(self.address)];
        self.address = self.address & 0xE000 | self.address.wrapping_add(1) & 0x1FFF;
        self.second_byte_next = false;
    }
}
