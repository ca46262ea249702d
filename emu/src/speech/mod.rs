//! The Speech Synthesizer: a TMS5200, which takes the TMS5220's commands, and its vocabulary ROMs.
//!
//! Speech is a stream of frames, from the ROMs or from a 16-byte queue that the processor fills.

mod tables;
mod voice;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use tms9900::Cycles;

use crate::sound::Mixer;
use voice::{Frame, Voice};

/// 8,000 samples a second.
const SAMPLE_TIME: Cycles = 375;
const QUEUE_BYTES: usize = 16;
// The chip holds the processor for some 20 microseconds. The exact figures are a convention.
const READ_WAITS: Cycles = 48;
const WRITE_WAITS: Cycles = 64;
const ADDRESS_NIBBLES: u8 = 5;

// The status.
const TALKING: u8 = 0x80;
const BUFFER_LOW: u8 = 0x40;
const BUFFER_EMPTY: u8 = 0x20;

// The commands.
const READ_BYTE: u8 = 1;
const READ_AND_BRANCH: u8 = 3;
const LOAD_ADDRESS: u8 = 4;
const SPEAK: u8 = 5;
const SPEAK_EXTERNAL: u8 = 6;
const RESET: u8 = 7;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Speech {
    /// While it talks.
    voice: Option<Voice>,
    next_sample_at: Cycles,
    level: i16,
    /// Every byte written goes into the queue, until the speech ends.
    external: bool,
    queue: VecDeque<u8>,
    queue_bits_taken: u8,
    /// In bits.
    rom_position: u32,
    nibbles_loaded: u8,
    /// What Read Byte has fetched, to be read in place of the status.
    fetched: Option<u8>,
}

/// What the chip is wired to.
pub struct Wiring<'a> {
    pub rom: &'a [u8],
    pub mixer: Option<&'a mut Mixer>,
}

impl Speech {
    pub fn catch_up(&mut self, now: Cycles, wiring: &mut Wiring) {
        while self.next_sample_at <= now
            && let Some(mut voice) = self.voice.take()
        {
            let goes_on = !voice.wants_frame()
                || Frame::read(|count| self.bits(count, wiring.rom)).map(|frame| voice.begin(frame)).is_some();
            let level = if goes_on { voice.sample() } else { 0 };
            if let Some(mixer) = &mut wiring.mixer {
                mixer.step_at_cycle(self.next_sample_at, level - self.level);
            }
            self.level = level;
            self.next_sample_at += SAMPLE_TIME;
            if goes_on { self.voice = Some(voice) } else { self.leave_queue() }
        }
    }

    fn leave_queue(&mut self) {
        self.queue.clear();
        (self.external, self.queue_bits_taken) = (false, 0);
    }

    /// The next bits, unless the queue runs dry. Its bytes give their lowest bit first, and the ROMs' their highest.
    fn bits(&mut self, count: u32, rom: &[u8]) -> Option<u8> {
        (0..count).try_fold(0, |value, _| {
            let bit = if self.external {
                let bit = self.queue.front()? >> (self.queue_bits_taken % 8);
                self.queue_bits_taken = (self.queue_bits_taken + 1) % 8;
                if self.queue_bits_taken == 0 {
                    self.queue.pop_front();
                }
                bit
            } else {
                let position = self.rom_position % (1 << 21);
                (self.rom_position, self.nibbles_loaded) = (position + 1, 0);
                // Where no ROM answers, the bits are 0, and would be endless silence.
                rom.get(position as usize / 8)? >> (7 - position % 8)
            };
            Some(value << 1 | bit & 1)
        })
    }

    /// The byte, and when the access ends.
    pub fn read(&mut self, now: Cycles, wiring: &mut Wiring) -> (u8, Cycles) {
        self.catch_up(now, wiring);
        let flags = [
            (self.voice.is_some(), TALKING),
            (self.queue.len() <= QUEUE_BYTES / 2, BUFFER_LOW),
            (self.queue.is_empty(), BUFFER_EMPTY),
        ];
        let status = flags.into_iter().filter(|&(set, _)| set).map(|(_, flag)| flag).sum();
        (self.fetched.take().unwrap_or(status), now + READ_WAITS)
    }

    /// When the access ends: with the queue full, not before there is room.
    pub fn write(&mut self, byte: u8, mut now: Cycles, wiring: &mut Wiring) -> Cycles {
        self.catch_up(now, wiring);
        while self.queue.len() >= QUEUE_BYTES && self.voice.is_some() {
            now = self.next_sample_at;
            self.catch_up(now, wiring);
        }
        if self.external {
            self.queue.push_back(byte);
            if self.voice.is_none() && self.queue.len() > QUEUE_BYTES / 2 {
                self.start(now);
            }
        } else {
            self.command(byte, now, wiring.rom);
        }
        now + WRITE_WAITS
    }

    fn start(&mut self, now: Cycles) {
        (self.voice, self.next_sample_at) = (Some(Voice::default()), now + SAMPLE_TIME);
    }

    fn command(&mut self, byte: u8, now: Cycles, rom: &[u8]) {
        match byte >> 4 & 7 {
            READ_BYTE => self.fetched = self.bits(8, rom).or(Some(0)),
            READ_AND_BRANCH => {
                let target = u16::from_be_bytes([(); 2].map(|()| self.bits(8, rom).unwrap_or(0)));
                self.rom_position = self.rom_position & !0x1_FFFF | u32::from(target & 0x3FFF) << 3;
            }
            LOAD_ADDRESS => {
                let shift = 3 + 4 * (self.nibbles_loaded % ADDRESS_NIBBLES);
                self.rom_position = self.rom_position & !7 & !(15 << shift) | u32::from(byte & 15) << shift;
                self.nibbles_loaded = (self.nibbles_loaded + 1) % ADDRESS_NIBBLES;
            }
            SPEAK => self.start(now),
            SPEAK_EXTERNAL => (self.external, self.voice) = (true, None),
            RESET => *self = Speech { rom_position: self.rom_position, level: self.level, ..Speech::default() },
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{CYCLES_PER_SECOND, SAMPLE_RATE};

    /// Twenty frames of a vowel with a pitch period of 81 samples, then a stop, packed as the queue takes them.
    fn vowel() -> Vec<u8> {
        let first = "1010 0 101000 01010 10000 0111 0111 0111 0111 0111 011 011 011";
        let bits: Vec<_> =
            format!("{first}{}1111", " 1010 1 101000".repeat(19)).bytes().filter(|&bit| bit != b' ').collect();
        bits.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit & 1)).collect()
    }

    #[test]
    fn queued_speech_holds_the_writer_lasts_its_frames_and_has_its_pitch() {
        let (mut speech, mut mixer, mut samples) = (Speech::default(), Mixer::starting_at(0), Vec::new());
        let wiring = &mut Wiring { rom: &[], mixer: Some(&mut mixer) };
        let written = [0x60].into_iter().chain(vowel()).fold(0, |now, byte| speech.write(byte, now, wiring));
        assert!(written > 5 * 200 * SAMPLE_TIME);
        assert_eq!(speech.read(CYCLES_PER_SECOND * 49 / 100, wiring).0, TALKING | BUFFER_LOW);
        assert_eq!(speech.read(CYCLES_PER_SECOND * 51 / 100, wiring).0, BUFFER_LOW | BUFFER_EMPTY);

        mixer.drain(CYCLES_PER_SECOND / 2, &mut samples);
        let likeness =
            |lag: usize| (5000..15_000).map(|n| i64::from(samples[n]) * i64::from(samples[n + lag])).sum::<i64>();
        let period = (200..800).max_by_key(|&lag| likeness(lag)).unwrap();
        assert!(period.abs_diff(81 * SAMPLE_RATE as usize / 8000) <= 1, "{period}");
    }

    #[test]
    fn the_rom_is_read_from_an_address_loaded_a_nibble_at_a_time() {
        let (mut speech, rom) = (Speech::default(), Vec::from_iter(0..=255));
        let wiring = &mut Wiring { rom: &rom, mixer: None };
        let now = [0x4A, 0x4C, 0x40, 0x40, 0x40, 0x10].into_iter().fold(0, |now, byte| speech.write(byte, now, wiring));
        assert_eq!([speech.read(now, wiring).0, speech.read(now, wiring).0], [0xCA, BUFFER_LOW | BUFFER_EMPTY]);
    }
}
