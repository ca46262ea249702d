//! VGM, the log of a sound chip's writes that trackers export, as a sound list.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use xbcompiler::forms::MAX_SOURCE_BYTES;
use xbcompiler::video_data::Area;

const MARK: &[u8] = b"Vgm ";
const GZIP: &[u8] = b"\x1F\x8B";
const CLOCK: u64 = 3_579_545;
/// VGM counts 44100 a second.
const SAMPLES_A_FRAME: u64 = 735;
/// Far more than fits in video memory.
const LONGEST_LIST: usize = 0x8000;
const NOISE: usize = 6;
const SILENCE: [u8; 4] = [0x9F, 0xBF, 0xDF, 0xFF];

pub fn is_vgm(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK) || bytes.starts_with(GZIP)
}

/// Gathers each frame's writes into one entry, with only the registers that have changed.
#[derive(Default)]
struct List {
    bytes: Vec<u8>,
    clock: u64,
    registers: [Option<u16>; 8],
    sent: [Option<u16>; 8],
    latched: usize,
    samples: u64,
    /// Where the last entry has its count of frames, if that may grow.
    duration: Option<usize>,
}

impl List {
    fn write(&mut self, byte: u8) {
        let is_latch = byte & 0x80 != 0;
        if is_latch {
            self.latched = usize::from(byte >> 4 & 7);
        }
        let (register, byte) = (self.registers[self.latched].get_or_insert(0), u16::from(byte));
        *register = if is_latch || !is_tone(self.latched) {
            *register & 0x3F0 | byte & 15
        } else {
            *register & 15 | (byte & 63) << 4
        };
        // Any write to it starts the noise afresh.
        self.sent[NOISE].take_if(|_| self.latched == NOISE);
    }

    fn wait(&mut self, samples: u64) {
        let frame = |samples: u64| (samples + SAMPLES_A_FRAME / 2) / SAMPLES_A_FRAME;
        self.samples += samples;
        for _ in frame(self.samples - samples)..frame(self.samples) {
            let mut writes = Vec::new();
            for (at, value) in self.registers.into_iter().enumerate().filter(|&(at, value)| value != self.sent[at]) {
                let value = u64::from(value.unwrap_or(0));
                let value =
                    if is_tone(at) { ((value * CLOCK + self.clock / 2) / self.clock).min(0x3FF) } else { value };
                writes.push(0x80 | (at as u8) << 4 | value as u8 & 15);
                writes.extend(is_tone(at).then_some((value >> 4) as u8));
            }
            self.sent = self.registers;
            match self.duration.filter(|&at| writes.is_empty() && self.bytes[at] < u8::MAX) {
                Some(at) => self.bytes[at] += 1,
                None => {
                    // An entry of no bytes would be a jump.
                    writes.extend(writes.is_empty().then_some(0x90 | self.registers[1].unwrap_or(15) as u8));
                    self.bytes.push(writes.len() as u8);
                    self.bytes.extend(writes.into_iter().chain([1]));
                    self.duration = Some(self.bytes.len() - 1);
                }
            }
        }
    }
}

fn is_tone(register: usize) -> bool {
    register.is_multiple_of(2) && register != NOISE
}

/// The list, to lie from `address` on. It loops if the music does.
pub fn sound_list(bytes: &[u8], address: u16) -> Result<Area> {
    let mut unpacked = Vec::new();
    if bytes.starts_with(GZIP) {
        flate2::read::GzDecoder::new(bytes).take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut unpacked)?;
        ensure!(unpacked.len() <= MAX_SOURCE_BYTES, "it unpacks to more than {} MB", MAX_SOURCE_BYTES >> 20);
    }
    let bytes = if unpacked.is_empty() { bytes } else { &unpacked };
    ensure!(bytes.starts_with(MARK), "it is packed, and no VGM");
    let take = |at: usize, count: usize| bytes.get(at..at.saturating_add(count)).context("it is cut short");
    let number =
        |at, count| take(at, count).map(|it| it.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)));
    let mut list = List { clock: number(0x0C, 4)? as u64, ..List::default() };
    ensure!((1..1 << 30).contains(&list.clock), "it is not for one SN76489, which is the TI's sound chip");
    let (loop_at, mut repeat) = (number(0x1C, 4)?, None);
    let mut at = match number(0x34, 4)? {
        offset @ 1.. if number(8, 4)? >= 0x150 => offset.saturating_add(0x34),
        _ => 0x40,
    };
    loop {
        if loop_at != 0 && at == loop_at.saturating_add(0x1C) {
            (repeat, list.sent, list.duration) = (Some(list.bytes.len()), [None; 8], None);
        }
        let command = take(at, 1)?[0];
        match command {
            0x50 => list.write(take(at + 1, 1)?[0]),
            0x61 => list.wait(number(at + 1, 2)? as u64),
            0x62 => list.wait(SAMPLES_A_FRAME),
            0x63 => list.wait(882),
            0x66 => break,
            0x70..=0x7F => list.wait(u64::from(command & 15) + 1),
            // The Game Gear's stereo.
            0x4F => {}
            _ => bail!("its command >{command:02X} is for another sound chip"),
        }
        at += match command {
            0x4F | 0x50 => 2,
            0x61 => 3,
            _ => 1,
        };
        ensure!(list.bytes.len() < LONGEST_LIST, "it is far too long for video memory");
    }
    let mut bytes = list.bytes;
    match repeat.filter(|&start| start < bytes.len()) {
        Some(start) => {
            // A jump's address lies at an even place.
            bytes.resize(bytes.len() + 2 - (usize::from(address) + bytes.len()) % 2, 0);
            bytes.extend((address + start as u16).to_be_bytes());
        }
        None => bytes.extend([SILENCE.len() as u8].into_iter().chain(SILENCE).chain([0])),
    }
    Ok(Area { address, bytes })
}
