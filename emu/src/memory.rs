//! All ROM and RAM in one array, and the page tables that put it into the address space (facts 14, 19, 20).

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tms9900::Cycles;

use crate::cartridge::BANK;
use crate::{CartridgeRam, Config, Expansion};

const MULTIPLEXER_WAITS: u8 = 4;
/// As a page's offset, it leads past the end of the array. The bounds check thus doubles as the test for a port.
const PORT: u32 = 1 << 31;

// Where the parts lie in the array, in bytes.
const CONSOLE_ROM: usize = 0;
const NOTHING: usize = 0x2000;
const HOST_CARD: usize = 0x4000;
const DISK_CONTROLLER: usize = 0x6000;
const SCRATCHPAD: usize = 0x8000;
const CARTRIDGE_RAM: usize = 0x8100;
const EXPANSION: usize = 0x9100;

/// The 4K blocks of the address space that the expansion fills.
const EXPANSION_BLOCKS: [usize; 8] = [2, 3, 10, 11, 12, 13, 14, 15];

/// The card whose ROM or registers are at >4000.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Card {
    Host,
    DiskController,
    Sams,
}

/// The latches that decide what is where.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Mapping {
    pub bank: u16,
    pub card: Option<Card>,
    pub sams_on: bool,
    pub sams_pages: [u8; 16],
}

pub struct Memory {
    words: Box<[u16]>,
    /// For each 256 bytes of address, what to add to the word address to index `words`.
    read_offsets: [u32; 256],
    write_offsets: [u32; 256],
    waits: [u8; 256],
    cartridge: usize,
    banks: usize,
    pub cartridge_ram: CartridgeRam,
    has_expansion: bool,
    pub has_sams: bool,
}

impl Memory {
    pub fn new(config: &Config) -> Memory {
        let has_sams = config.expansion == Expansion::Sams;
        let cartridge = EXPANSION + if has_sams { 0x10_0000 } else { 0x8000 };
        let rom = &config.cartridge.rom;
        let mut memory = Memory {
            words: vec![0; (cartridge + rom.len().max(BANK)) / 2].into(),
            read_offsets: [PORT; 256],
            write_offsets: [PORT; 256],
            waits: [MULTIPLEXER_WAITS; 256],
            cartridge,
            banks: (rom.len() / BANK).max(1),
            cartridge_ram: config.cartridge.ram,
            has_expansion: config.expansion != Expansion::Absent,
            has_sams,
        };
        memory.fill(CONSOLE_ROM, &config.firmware.rom);
        memory.fill(HOST_CARD, &config.firmware.host_card);
        memory.fill(DISK_CONTROLLER, config.firmware.disk_controller.as_deref().unwrap_or_default());
        memory.fill(cartridge, rom);
        if memory.cartridge_ram == CartridgeRam::MiniMemory {
            memory.fill(CARTRIDGE_RAM, rom.get(BANK / 2..BANK).unwrap_or_default());
        }

        memory.map_rom(0x0000..0x2000, CONSOLE_ROM);
        for mirror in (0x8000..0x8400).step_by(0x100) {
            memory.map_ram(mirror..mirror + 0x100, SCRATCHPAD);
        }
        memory.waits[0x00..0x20].fill(0);
        memory.waits[0x80..0x84].fill(0);
        if config.expansion == Expansion::Fast {
            EXPANSION_BLOCKS.iter().for_each(|block| memory.waits[block * 16..][..16].fill(0));
        }
        memory.map(&Mapping::default());
        memory
    }

    fn fill(&mut self, place: usize, bytes: &[u8]) {
        for (word, pair) in self.words[place / 2..].iter_mut().zip(bytes.chunks(2)) {
            *word = u16::from_be_bytes([pair[0], pair.get(1).copied().unwrap_or(0)]);
        }
    }

    #[inline]
    fn map_rom(&mut self, addresses: Range<usize>, place: usize) {
        let offset = ((place / 2) as u32).wrapping_sub(addresses.start as u32 / 2);
        self.read_offsets[addresses.start >> 8..addresses.end >> 8].fill(offset);
    }

    fn map_ram(&mut self, addresses: Range<usize>, place: usize) {
        let pages = addresses.start >> 8..addresses.end >> 8;
        self.map_rom(addresses, place);
        self.write_offsets[pages.clone()].copy_from_slice(&self.read_offsets[pages]);
    }

    pub fn map(&mut self, mapping: &Mapping) {
        self.map_bank(mapping.bank);
        match mapping.card {
            None => self.map_rom(0x4000..0x6000, NOTHING),
            Some(Card::Host) => self.map_rom(0x4000..0x6000, HOST_CARD),
            Some(Card::DiskController) => {
                self.map_rom(0x4000..0x5F00, DISK_CONTROLLER);
                self.read_offsets[0x5F] = PORT;
            }
            Some(Card::Sams) => self.read_offsets[0x40..0x60].fill(PORT),
        }
        let has_expansion = self.has_expansion;
        for (number, block) in EXPANSION_BLOCKS.into_iter().enumerate().filter(|_| has_expansion) {
            let page = match (self.has_sams, mapping.sams_on) {
                (false, _) => number,
                (true, false) => block,
                (true, true) => mapping.sams_pages[block].into(),
            };
            self.map_ram(block << 12..(block + 1) << 12, EXPANSION + (page << 12));
        }
    }

    pub fn map_bank(&mut self, bank: u16) {
        let place = self.cartridge + (usize::from(bank) & (self.banks - 1)) * BANK;
        self.map_rom(0x6000..0x8000, place);
        match self.cartridge_ram {
            CartridgeRam::None => {}
            CartridgeRam::MiniMemory => self.map_ram(0x7000..0x8000, CARTRIDGE_RAM),
            CartridgeRam::SuperCart => self.map_ram(0x6000..0x8000, place),
        }
    }

    #[inline(always)]
    pub fn waits(&self, address: u16) -> Cycles {
        self.waits[usize::from(address >> 8)].into()
    }

    /// The word at an address, unless a port is there.
    #[inline(always)]
    pub fn get(&self, address: u16) -> Option<u16> {
        self.words.get(index(&self.read_offsets, address)).copied()
    }

    /// The word at an address, if RAM is there.
    #[inline(always)]
    pub fn get_mut(&mut self, address: u16) -> Option<&mut u16> {
        self.words.get_mut(index(&self.write_offsets, address))
    }

    /// The controller's ROM shares its last page with the FD1771, so that page counts as a port.
    pub fn disk_controller_rom(&self, address: u16) -> u16 {
        self.words[(DISK_CONTROLLER + usize::from(address & 0x1FFF)) / 2]
    }

    fn ram_words(&self) -> Range<usize> {
        SCRATCHPAD / 2..if self.cartridge_ram == CartridgeRam::SuperCart {
            self.words.len()
        } else {
            self.cartridge / 2
        }
    }

    pub fn ram(&self) -> &[u16] {
        &self.words[self.ram_words()]
    }

    pub fn ram_mut(&mut self) -> &mut [u16] {
        let words = self.ram_words();
        &mut self.words[words]
    }

    /// A byte, without side effects. Ports read as 0.
    pub fn byte(&self, address: u16) -> u8 {
        self.get(address).unwrap_or(0).to_be_bytes()[usize::from(address & 1)]
    }

    /// Changes a byte, if RAM is there.
    pub fn set_byte(&mut self, address: u16, byte: u8) {
        if let Some(word) = self.get_mut(address) {
            let mut bytes = word.to_be_bytes();
            bytes[usize::from(address & 1)] = byte;
            *word = u16::from_be_bytes(bytes);
        }
    }

    pub fn word(&self, address: u16) -> u16 {
        self.get(address).unwrap_or(0)
    }

    pub fn set_word(&mut self, address: u16, value: u16) {
        if let Some(word) = self.get_mut(address) {
            *word = value;
        }
    }
}

#[inline(always)]
fn index(offsets: &[u32; 256], address: u16) -> usize {
    offsets[usize::from(address >> 8)].wrapping_add(u32::from(address >> 1)) as usize
}
