//! Everything that the processor is wired to: which chip answers at which address and CRU bit.

use serde::{Deserialize, Serialize};
use tms9900::{Bus, Cpu, Cycles};

use crate::disk::{Controller, Devices, HostCard, Machine, buffers};
use crate::entries::{Entries, ROM_END};
use crate::grom::{self, GromPort, GromSpace};
use crate::memory::{Card, Mapping, Memory};
use crate::sound::{Mixer, Oscillators, Sn76489};
use crate::speech::{Speech, Wiring};
use crate::tms9901::Tms9901;
use crate::{CartridgeRam, Config, Keyboard, Picture, Scan, Vdp};

const SOUND_WAITS: Cycles = 28;
const F18A_LOCK: u8 = 57;
/// To the 9918A it is the address port again.
const V9938_REGISTER_PORT: u16 = 0x8C06;
const SAMS_BASE: u16 = 0x1E00;
/// Every other bit from the one after this chooses a bank.
const SUPER_CART_BITS: u16 = 0x400;
const DISK_BASE: u16 = 0x1100;
/// Where the host card goes to make room for TI's controller, and to be asked before it.
const FIRST_CARD_BASE: u16 = 0x1000;

/// All the state outside the processor and its RAM.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Chips {
    pub mapping: Mapping,
    pub vdp: Vdp,
    pub grom: GromPort,
    pub tms9901: Tms9901,
    pub keyboard: Keyboard,
    pub sound: Sn76489,
    pub speech: Option<Speech>,
    pub controller: Option<Controller>,
    pub host_card: HostCard,
}

/// The console without its processor.
pub struct Board {
    pub(crate) memory: Memory,
    pub(crate) chips: Chips,
    grom_space: Box<GromSpace>,
    speech_rom: Vec<u8>,
    entries: Option<Entries>,
    /// The processor has just gone to no entry of the ROM.
    has_strayed: bool,
    pub(crate) devices: Devices,
    pub(crate) deadline: Cycles,
    interrupt: bool,
    pub(crate) picture: Picture,
    pub(crate) drawing: bool,
    pub(crate) audio: Option<(Oscillators, Mixer)>,
    pub(crate) sound_writes: Vec<(Cycles, u8)>,
    pub(crate) scan: Scan,
}

impl Board {
    pub(crate) fn new(config: &Config) -> Board {
        let has_controller = config.firmware.disk_controller.is_some();
        let chips = Chips {
            mapping: Mapping::default(),
            vdp: Vdp::new(config.standard),
            grom: GromPort::default(),
            tms9901: Tms9901::default(),
            keyboard: Keyboard::default(),
            sound: Sn76489::default(),
            speech: config.firmware.speech.as_ref().map(|_| Speech::default()),
            controller: has_controller.then(Controller::default),
            host_card: HostCard::new(has_controller, config.cf7),
        };
        Board {
            memory: Memory::new(config),
            chips,
            grom_space: grom::space(&config.firmware.grom, &config.cartridge.grom),
            speech_rom: config.firmware.speech.clone().unwrap_or_default(),
            entries: config.firmware.entries,
            has_strayed: false,
            devices: Devices { has_controller, built_files: config.built_files.clone(), ..Devices::default() },
            deadline: 0,
            interrupt: false,
            picture: Picture::default(),
            drawing: false,
            audio: None,
            sound_writes: Vec::new(),
            scan: Scan::default(),
        }
    }

    /// A word of ROM or RAM, without side effects. Ports read as 0.
    pub fn peek_word(&self, address: u16) -> u16 {
        self.memory.word(address)
    }

    pub fn peek(&self, address: u16) -> u8 {
        self.memory.byte(address)
    }

    /// Changes RAM, and leaves whatever else is at these addresses alone.
    pub fn poke(&mut self, address: u16, bytes: &[u8]) {
        (address..=u16::MAX).zip(bytes).for_each(|(address, &byte)| self.memory.set_byte(address, byte));
    }

    pub fn poke_vram(&mut self, address: u16, bytes: &[u8]) {
        (address..=u16::MAX).zip(bytes).for_each(|(address, &byte)| self.chips.vdp.store(address, byte));
    }

    pub fn vdp(&self) -> &Vdp {
        &self.chips.vdp
    }

    /// The SAMS page that is at an address, while mapping is on.
    pub fn sams_page(&self, address: u16) -> Option<u8> {
        self.chips.mapping.sams_on.then_some(self.chips.mapping.sams_pages[usize::from(address >> 12)])
    }

    #[inline(always)]
    pub(crate) fn catch_up_video(&mut self, now: Cycles) {
        if self.chips.vdp.is_behind(now) {
            self.chips.vdp.catch_up(now, self.drawing.then_some(&mut self.picture));
        }
    }

    pub(crate) fn catch_up_audio(&mut self, now: Cycles) {
        if let Some((oscillators, mixer)) = &mut self.audio {
            oscillators.play(&self.chips.sound, now, mixer);
        }
        self.with_speech(|speech, wiring| speech.catch_up(now, wiring));
    }

    #[inline(never)]
    fn with_speech<T>(&mut self, work: impl FnOnce(&mut Speech, &mut Wiring) -> T) -> Option<T> {
        let mut wiring = Wiring { rom: &self.speech_rom, mixer: self.audio.as_mut().map(|(_, mixer)| mixer) };
        self.chips.speech.as_mut().map(|speech| work(speech, &mut wiring))
    }

    #[cold]
    #[inline(never)]
    fn check_entry(&mut self, from: u16, to: u16) {
        if self.entries.is_some_and(|entries| entries.is_stray(from, to)) {
            (self.has_strayed, self.deadline) = (true, 0);
        }
    }

    /// After each of the processor's runs.
    pub(crate) fn refuse_stray(&mut self, cpu: &mut Cpu) {
        if let (true, Some(entries)) = (std::mem::take(&mut self.has_strayed), &self.entries) {
            entries.refuse(cpu, &mut self.memory);
        }
    }

    /// The 9901's interrupt inputs that are active.
    fn low_pins(&self) -> u16 {
        let Chips { vdp, tms9901, keyboard, .. } = &self.chips;
        let rows = keyboard.rows(tms9901.keyboard_column(), tms9901.selects_alpha_lock());
        u16::from(rows) << 3 | u16::from(vdp.requests_interrupt()) << 2
    }

    /// Works the interrupt request out again, and ends the processor's run where it has to see one.
    pub(crate) fn update_interrupt(&mut self, now: Cycles) {
        let requested = self.chips.tms9901.requests_interrupt(self.low_pins(), now);
        if requested && !self.interrupt {
            self.deadline = 0;
        }
        self.interrupt = requested;
        if let Some(due) = self.chips.tms9901.next_interrupt(now) {
            self.deadline = self.deadline.min(due);
        }
    }

    /// The word, and the time once the chip has let the processor go.
    #[cold]
    #[inline(never)]
    fn read_port(&mut self, address: u16, now: Cycles) -> (u16, Cycles) {
        let (byte, waits) = match address & 0xFC02 {
            0x8800 => (self.chips.vdp.read_data(), 0),
            0x8802 => {
                self.catch_up_video(now);
                let status = self.chips.vdp.take_status();
                if self.interrupt {
                    self.update_interrupt(now);
                }
                (status, 0)
            }
            0x9800 => self.chips.grom.read_data(&self.grom_space),
            0x9802 => self.chips.grom.read_address(),
            0x9000 | 0x9002 => {
                let (byte, done) = self.with_speech(|speech, wiring| speech.read(now, wiring)).unwrap_or((0, now));
                (byte, done - now)
            }
            0x4000..0x6000 => return self.read_card(address, now),
            _ => (0, 0),
        };
        (u16::from(byte) << 8, now + waits)
    }

    /// The time once the chip has let the processor go.
    #[cold]
    #[inline(never)]
    fn write_port(&mut self, address: u16, word: u16, now: Cycles) -> Cycles {
        let byte = (word >> 8) as u8;
        match address & 0xFC02 {
            0x8C00 => {
                self.catch_up_video(now);
                self.chips.vdp.write_data(byte);
            }
            0x8C02 => {
                self.catch_up_video(now);
                if address == V9938_REGISTER_PORT {
                    self.name_other_chip("uses a port of the V9938");
                }
                if self.chips.vdp.write_address(byte) {
                    self.update_interrupt(now);
                    self.notice_other_chips(byte & 0x3F);
                }
            }
            0x9C00 => return now + self.chips.grom.write_data(&self.grom_space),
            0x9C02 => return now + self.chips.grom.write_address(byte, &self.grom_space),
            0x8400 | 0x8402 => return self.write_sound(byte, now),
            0x9400 | 0x9402 => {
                return self.with_speech(|speech, wiring| speech.write(byte, now, wiring)).unwrap_or(now);
            }
            0x6000..0x8000 => {
                self.chips.mapping.bank = (address & 0x1FFF) / 2;
                self.memory.map_bank(self.chips.mapping.bank);
            }
            0x4000..0x6000 => return self.write_card(address, byte, now),
            _ => {}
        }
        now
    }

    /// After a write to a video register, whose number may have more bits than the 9918A looks at.
    fn notice_other_chips(&mut self, register: u8) {
        let what = match (register, self.chips.vdp.registers()[usize::from(register & 7)]) {
            (F18A_LOCK, 0x1C) => "looks for an F18A",
            // With >04 alone it asks for 80 columns.
            (0, 0x06 | 0x08 | 0x0A | 0x0C | 0x0E) => "sets a screen mode of the V9938 or the F18A",
            _ => return,
        };
        self.name_other_chip(what);
    }

    #[cold]
    fn name_other_chip(&mut self, what: &str) {
        self.devices.report(format!(
            "the program {what}. Only the TMS9918A and 80 columns are emulated, so it can't run if it needs that"
        ));
    }

    #[inline(never)]
    fn write_sound(&mut self, byte: u8, now: Cycles) -> Cycles {
        self.catch_up_audio(now);
        self.sound_writes.push((now, byte));
        if let (true, Some((oscillators, _))) = (self.chips.sound.write(byte), &mut self.audio) {
            oscillators.restart_noise();
        }
        now + SOUND_WAITS
    }

    #[cold]
    fn read_card(&mut self, address: u16, now: Cycles) -> (u16, Cycles) {
        match (self.chips.mapping.card, &mut self.chips.controller) {
            (Some(Card::Sams), _) => (0x0101 * u16::from(self.chips.mapping.sams_pages[sams_register(address)]), now),
            (_, Some(controller)) if address >= Controller::PORTS => {
                let (byte, done) = controller.read(address, now, &mut self.devices);
                (u16::from(byte) << 8, done)
            }
            _ => (self.memory.disk_controller_rom(address), now),
        }
    }

    #[cold]
    fn write_card(&mut self, address: u16, byte: u8, now: Cycles) -> Cycles {
        match (self.chips.mapping.card, &mut self.chips.controller) {
            (Some(Card::Sams), _) => {
                self.chips.mapping.sams_pages[sams_register(address)] = byte;
                self.memory.map(&self.chips.mapping);
                now
            }
            (Some(Card::DiskController), Some(controller)) if address >= Controller::PORTS => {
                controller.write(address, byte, now, &mut self.devices)
            }
            _ => now,
        }
    }

    /// The card that answers to a CRU bit.
    fn card_at(&self, bit: u16) -> Option<Card> {
        match (bit << 1 & 0xFF00, self.chips.controller.is_some()) {
            (DISK_BASE, true) => Some(Card::DiskController),
            (DISK_BASE, false) | (FIRST_CARD_BASE, true) => Some(Card::Host),
            (SAMS_BASE, _) if self.memory.has_sams => Some(Card::Sams),
            _ => None,
        }
    }

    #[cold]
    fn write_card_bit(&mut self, card: Card, bit: u16, value: bool, now: Cycles) {
        let Chips { mapping, vdp, controller, host_card, .. } = &mut self.chips;
        match (card, bit, controller) {
            (Card::DiskController, 0, _) if value => {
                mapping.card = Some(card);
                self.devices.uses += 1;
                buffers::refresh(vdp, &mut self.devices);
            }
            (_, 0, _) if value => mapping.card = Some(card),
            (_, 0, _) if mapping.card == Some(card) => {
                mapping.card = None;
                // A DSR call is over, so its disks are consistent again.
                self.devices.save_images();
            }
            (Card::Sams, 1, _) => mapping.sams_on = value,
            (Card::DiskController, 1.., Some(controller)) => controller.write_bit(bit, value, now),
            (Card::Host, 1.., _) if value => {
                host_card.serve(bit, &mut Machine { memory: &mut self.memory, vdp, devices: &mut self.devices, now });
            }
            _ => {}
        }
        self.memory.map(mapping);
    }
}

fn sams_register(address: u16) -> usize {
    usize::from(address >> 1 & 15)
}

/// The 9901's 32 bits repeat up to here.
const TMS9901_BITS: u16 = 0x200;

impl Bus for Board {
    #[inline(always)]
    fn read(&mut self, address: u16, clock: &mut Cycles) -> u16 {
        // Wait first: a port shows its state at the end of the access.
        *clock += self.memory.waits(address);
        self.memory.get(address).unwrap_or_else(|| {
            let word;
            (word, *clock) = self.read_port(address, *clock);
            word
        })
    }

    #[inline(always)]
    fn write(&mut self, address: u16, word: u16, clock: &mut Cycles) {
        *clock += self.memory.waits(address);
        match self.memory.get_mut(address) {
            Some(slot) => *slot = word,
            None => *clock = self.write_port(address, word, *clock),
        }
    }

    #[inline(always)]
    fn branched(&mut self, from: u16, to: u16) {
        if to < ROM_END {
            self.check_entry(from, to);
        }
    }

    #[inline(always)]
    fn deadline(&self) -> Cycles {
        self.deadline
    }

    #[inline(always)]
    fn interrupt_requested(&self) -> bool {
        self.interrupt
    }

    #[inline(never)]
    fn read_cru(&mut self, bit: u16, now: Cycles) -> bool {
        if bit < TMS9901_BITS {
            match bit & 31 {
                2 => self.catch_up_video(now),
                3 => self.scan.keys |= matches!(self.chips.tms9901.keyboard_column(), 1..=5),
                4 if let column @ 6.. = self.chips.tms9901.keyboard_column() => {
                    self.scan.joysticks[usize::from(column - 6)] = true;
                }
                _ => {}
            }
            return self.chips.tms9901.read(bit & 31, self.low_pins(), now);
        }
        match (self.card_at(bit), &self.chips.controller) {
            (Some(Card::DiskController), Some(controller)) => controller.read_bit(bit & 7, now),
            (Some(Card::Host), _) => self.chips.host_card.took_request(),
            _ => false,
        }
    }

    #[inline(never)]
    fn write_cru(&mut self, bit: u16, value: bool, now: Cycles) {
        if bit < TMS9901_BITS {
            self.chips.tms9901.write(bit & 31, value, now);
            // The ports choose keyboard columns, all the time, and that seldom bears on interrupts.
            if bit & 16 == 0 || self.chips.tms9901.lets_keys_interrupt() {
                self.update_interrupt(now);
            }
        } else if let Some(card) = self.card_at(bit) {
            self.write_card_bit(card, bit & 0x7F, value, now);
        } else if value && bit & !0xE == SUPER_CART_BITS + 1 && self.memory.cartridge_ram == CartridgeRam::SuperCart {
            self.chips.mapping.bank = bit >> 1 & 7;
            self.memory.map_bank(self.chips.mapping.bank);
        }
    }
}
