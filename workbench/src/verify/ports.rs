//! Which chip an access is to.

use std::ops::Range;

use emu::{Access, Board};

pub const DEVICE_ROM: Range<u16> = 0x4000..0x6000;
/// Holds the address at which the console starts.
pub const POWER_UP_ENTRY: u16 = 2;
/// Holds the address of the interrupt routine.
pub const INTERRUPT_ENTRY: u16 = 6;
/// Holds the highest address of video memory below the disk controller's buffers.
pub const VDP_TOP: u16 = 0x8370;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Port {
    VdpRead,
    VdpStatus,
    VdpWrite,
    VdpAddress,
    Grom,
    Sound,
}

impl Port {
    /// The read that comes before each write does nothing to a chip.
    pub fn of(access: Access) -> Option<Port> {
        match (access.address & 0xFC02, access.is_write) {
            (0x8800, false) => Some(Port::VdpRead),
            (0x8802, false) => Some(Port::VdpStatus),
            (0x8C00, true) => Some(Port::VdpWrite),
            (0x8C02, true) => Some(Port::VdpAddress),
            (0x9800 | 0x9802, false) | (0x9C00 | 0x9C02, true) => Some(Port::Grom),
            (0x8400 | 0x8402, true) => Some(Port::Sound),
            _ => None,
        }
    }
}

/// Where a write to video memory has just gone.
pub fn written_address(board: &Board) -> u16 {
    board.vdp().address().wrapping_sub(1) & 0x3FFF
}
