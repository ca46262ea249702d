//! What emulators forgive and a real console doesn't. The numbers are those of the facts in docs/hardware.md.

use std::collections::HashSet;
use std::ops::Range;

use emu::{Access, Board, Cycles, Observer};
use tms9900::{Instruction, Op};

use super::ports::{self, DEVICE_ROM, INTERRUPT_ENTRY, POWER_UP_ENTRY, Port, VDP_TOP};
use crate::program::Program;

const CONSOLE_ROM: Range<u16> = 0..0x2000;
/// The core counts a move's own cycles first. The processor spends this many of them after reading the source.
const AFTER_SOURCE: Cycles = 8;
const PAGE_WORDS: usize = 0x800;
const SAMS_PAGES: usize = 256;
/// The first byte of the controller's buffers.
const BUFFERS_MARK: u8 = 0xAA;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("video memory is accessed {gap} cycles after the last time, and the chip needs {needed}")]
    TooSoon { gap: Cycles, needed: Cycles },
    #[error(">{0:04X} is read before anything was put there")]
    Uninitialised(u16),
    #[error(">{0:04X} is used with interrupts open")]
    InterruptsOpen(u16),
    #[error("the disk controller's buffers are overwritten, and then a device is called")]
    BuffersOverwritten,
    #[error("video register 1 is set without its >80, which scrambles the addresses of video memory")]
    SmallVideoChips,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    pub fault: Fault,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The instruction's address.
    pub pc: u16,
    /// The last address of the program's own code that was fetched.
    pub site: Option<u16>,
}

/// Watches all code but the firmware's and the cards', which is taken to be right.
#[derive(Default)]
pub struct Lint {
    /// One for each kind of fault at each instruction.
    pub findings: Vec<Finding>,
    seen: HashSet<(std::mem::Discriminant<Fault>, u16)>,
    own_code: Range<u16>,
    place: Place,
    are_interrupts_open: bool,
    /// For each word of expansion memory.
    is_set: Vec<bool>,
    /// Unset words that this instruction has read.
    suspects: Vec<u16>,
    is_second_address_byte: bool,
    /// When the video chip last began a transfer.
    busy_since: Option<Cycles>,
    is_in_device: bool,
    /// The controller's part of video memory, as it last left it.
    buffers: Vec<u8>,
    buffers_spoiled_at: Option<Place>,
}

impl Lint {
    /// For a console on which `program` has just been loaded. `own_code` is where its lines' code lies.
    pub fn new(program: &Program, own_code: Range<u16>, board: &Board) -> Lint {
        let mut lint = Lint { own_code, is_set: vec![false; SAMS_PAGES * PAGE_WORDS], ..Lint::default() };
        let loaded = program.parts().flat_map(|part| (part.address..=u16::MAX).take(part.code.len()));
        loaded.filter_map(|address| word_index(address, board)).for_each(|index| lint.is_set[index] = true);
        lint.buffers = buffers(board).into();
        lint
    }

    fn report(&mut self, fault: Fault, place: Place) {
        if self.seen.insert((std::mem::discriminant(&fault), place.pc)) {
            self.findings.push(Finding { fault, place });
        }
    }

    fn is_watching(&self) -> bool {
        !CONSOLE_ROM.contains(&self.place.pc) && !DEVICE_ROM.contains(&self.place.pc)
    }

    /// The status register isn't on the bus, so its mask is followed through what changes it.
    fn follow_mask(&mut self, pc: u16, wp: u16, board: &Board) {
        let opcode = board.peek_word(pc);
        if pc == board.peek_word(INTERRUPT_ENTRY)
            || pc == board.peek_word(POWER_UP_ENTRY)
            || opcode == Op::Rset.spec().opcode
        {
            self.are_interrupts_open = false;
        }
        if opcode == Op::Limi.spec().opcode {
            self.are_interrupts_open = board.peek_word(pc.wrapping_add(2)) & 15 != 0;
        } else if opcode == Op::Rtwp.spec().opcode {
            self.are_interrupts_open = board.peek_word(wp.wrapping_add(30)) & 15 != 0;
        }
    }

    /// Facts 42 and 44. The buffers may be borrowed, if they are put back, or moved, if >8370 goes with them.
    fn cross_into_device(&mut self, board: &Board) {
        let now = buffers(board);
        let is_moved = now.len() != self.buffers.len() && now.first() == Some(&BUFFERS_MARK);
        if let Some(place) = self.buffers_spoiled_at.take().filter(|_| now != self.buffers && !is_moved) {
            self.report(Fault::BuffersOverwritten, place);
        }
    }

    /// Fact 3: the processor reads what it is about to write, and where it is about to go.
    fn check_memory(&mut self, access: Access, board: &Board) {
        let Some(index) = word_index(access.address, board) else { return };
        let address = access.address & !1;
        if access.is_write {
            if self.suspects.last() == Some(&address) && only_stores(board.peek_word(self.place.pc)) {
                self.suspects.pop();
            }
            self.is_set[index] = true;
        } else if !self.is_set[index] && self.is_watching() {
            self.suspects.push(address);
        }
    }

    /// Facts 27, 36 and 49.
    fn check_port(&mut self, port: Port, access: Access, board: &Board) {
        if self.is_watching() && self.are_interrupts_open && port != Port::Sound {
            self.report(Fault::InterruptsOpen(access.address), self.place);
        }
        let is_second_byte = self.is_second_address_byte;
        match port {
            Port::VdpAddress if is_second_byte && access.word >> 14 == 0 => self.busy_since = Some(access.at),
            Port::VdpAddress if is_second_byte && access.word & 0x8700 == 0x8100 => {
                if board.vdp().registers()[1] & 0x80 == 0 && self.is_watching() {
                    self.report(Fault::SmallVideoChips, self.place);
                }
            }
            Port::VdpRead | Port::VdpWrite => {
                let needed = spacing(board.vdp().registers()[1]);
                let at = access.at.saturating_sub(if access.is_write { 0 } else { AFTER_SOURCE });
                let gap = self.busy_since.replace(at).map(|since| at.saturating_sub(since));
                if let Some(gap) = gap.filter(|&gap| gap < needed && self.is_watching()) {
                    self.report(Fault::TooSoon { gap, needed }, self.place);
                }
            }
            Port::VdpAddress | Port::VdpStatus => {}
            Port::Grom | Port::Sound => return,
        }
        self.is_second_address_byte = port == Port::VdpAddress && !is_second_byte;
        if port == Port::VdpWrite && usize::from(ports::written_address(board)) + self.buffers.len() >= 0x4000 {
            self.spoil_buffers();
        }
    }

    fn spoil_buffers(&mut self) {
        if self.is_watching() {
            self.buffers_spoiled_at.get_or_insert(self.place);
        }
    }
}

impl Observer for Lint {
    fn before_instruction(&mut self, pc: u16, wp: u16, _: Cycles, board: &Board) -> bool {
        while let Some(address) = self.suspects.pop() {
            self.report(Fault::Uninitialised(address), self.place);
        }
        if DEVICE_ROM.contains(&pc) && !self.is_in_device {
            if self.is_watching() && self.are_interrupts_open {
                self.report(Fault::InterruptsOpen(pc), self.place);
            }
            self.cross_into_device(board);
            self.is_in_device = true;
        }
        self.place.pc = pc;
        if self.is_in_device && self.is_watching() {
            (self.is_in_device, self.buffers) = (false, buffers(board).into());
        }
        self.follow_mask(pc, wp, board);
        false
    }

    fn after_access(&mut self, access: Access, board: &Board) {
        if self.own_code.contains(&access.address) {
            self.place.site = Some(access.address);
        }
        match Port::of(access) {
            Some(port) => self.check_port(port, access, board),
            None if access.is_write && access.address & !1 == VDP_TOP => self.spoil_buffers(),
            None => self.check_memory(access, board),
        }
    }
}

fn word_index(address: u16, board: &Board) -> Option<usize> {
    let page = || board.sams_page(address).map_or(usize::from(address >> 12), usize::from);
    matches!(address, 0x2000..0x4000 | 0xA000..).then(|| page() * PAGE_WORDS + usize::from(address / 2) % PAGE_WORDS)
}

fn only_stores(opcode: u16) -> bool {
    let op = Instruction::decode([opcode, 0, 0]).map(|instruction| instruction.op);
    matches!(op, Some(Op::Mov | Op::Movb | Op::Clr | Op::Seto | Op::Stcr))
}

fn buffers(board: &Board) -> &[u8] {
    board.vdp().vram().get(usize::from(board.peek_word(VDP_TOP)) + 1..).unwrap_or_default()
}

/// The cycles that a transfer may take, by video register 1. No credit is given for the time between pictures.
fn spacing(register: u8) -> Cycles {
    match (register & 0x40 != 0, register & 0x18) {
        (false, _) => 6,
        (_, 0x10) => 10,
        (_, 0x08) => 11,
        _ => 24,
    }
}
