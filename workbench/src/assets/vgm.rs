//! VGM, the log of a sound chip's writes that trackers export.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use xbcompiler::forms::MAX_SOURCE_BYTES;

use super::tune::{Entry, Tune};

const MARK: &[u8] = b"Vgm ";
const GZIP: &[u8] = b"\x1F\x8B";
const CLOCK: u64 = 3_579_545;
/// VGM counts 44100 a second.
const SAMPLES_A_FRAME: u64 = 735;
/// The search for repeats is quadratic, and little that has more would fit.
const MOST_ENTRIES: usize = 8000;
const SILENT: u16 = 15;
const NOISE: usize = 6;

pub fn is_vgm(bytes: &[u8]) -> bool {
    bytes.starts_with(MARK) || bytes.starts_with(GZIP)
}

/// Gathers each frame's writes into one entry, with only the changes that can be heard.
#[derive(Default)]
struct List {
    entries: Vec<Entry>,
    clock: u64,
    registers: [Option<u16>; 8],
    sent: [Option<u16>; 8],
    latched: usize,
    samples: u64,
    repeat: Option<usize>,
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
            let mut writes = self.changes();
            let may_grow = writes.is_empty() && self.repeat != Some(self.entries.len());
            match self.entries.last_mut().filter(|(_, frames)| may_grow && *frames < u8::MAX) {
                Some((_, frames)) => *frames += 1,
                None => {
                    // An entry of no bytes would be a jump.
                    if writes.is_empty() {
                        writes.push(0x90 | self.registers[1].unwrap_or(SILENT) as u8);
                    }
                    self.entries.push((writes, 1));
                }
            }
        }
    }

    fn changes(&mut self) -> Vec<u8> {
        let mut writes = Vec::new();
        for at in 0..self.registers.len() {
            let Some(value) = self.registers[at].map(u64::from) else { continue };
            let retuned = ((value * CLOCK + self.clock / 2) / self.clock).min(0x3FF);
            let value = if is_tone(at) { retuned } else { value } as u16;
            // The noise may take its rate from the third tone.
            let drives_noise = at == NOISE - 2 && self.registers[NOISE].is_some_and(|noise| noise & 3 == 3);
            if is_tone(at) && self.registers[at + 1] == Some(SILENT) && !drives_noise {
                continue;
            }
            let old = self.sent[at].replace(value);
            if old != Some(value) {
                writes.push(0x80 | (at as u8) << 4 | value as u8 & 15);
                if is_tone(at) && old.is_none_or(|old| old >> 4 != value >> 4) {
                    writes.push((value >> 4) as u8);
                }
            }
        }
        writes
    }
}

fn is_tone(register: usize) -> bool {
    register.is_multiple_of(2) && register != NOISE
}

pub fn read(bytes: &[u8]) -> Result<Tune> {
    let mut unpacked = Vec::new();
    if bytes.starts_with(GZIP) {
        let mut reader = flate2::read::GzDecoder::new(bytes).take(MAX_SOURCE_BYTES as u64 + 1);
        reader.read_to_end(&mut unpacked).context("it is cut short or damaged")?;
        ensure!(unpacked.len() <= MAX_SOURCE_BYTES, "it unpacks to more than {} MB", MAX_SOURCE_BYTES >> 20);
    }
    let bytes = if unpacked.is_empty() { bytes } else { &unpacked };
    ensure!(bytes.starts_with(MARK), "it is packed, and no VGM");
    let take = |at: usize, count: usize| bytes.get(at..at.saturating_add(count)).context("it is cut short");
    let number =
        |at, count| take(at, count).map(|it| it.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)));
    let mut list = List { clock: number(0x0C, 4)? as u64, ..List::default() };
    ensure!((1..1 << 30).contains(&list.clock), "it is not for one SN76489, which is the TI's sound chip");
    let loop_at = number(0x1C, 4)?;
    let mut at = match number(0x34, 4)? {
        offset @ 1.. if number(8, 4)? >= 0x150 => offset.saturating_add(0x34),
        _ => 0x40,
    };
    loop {
        if loop_at != 0 && at == loop_at.saturating_add(0x1C) {
            list.repeat = Some(list.entries.len());
            list.sent = [None; 8];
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
        ensure!(
            list.entries.len() < MOST_ENTRIES,
            "it is too long: it changes the sound more than {MOST_ENTRIES} times"
        );
    }
    Ok(Tune { entries: list.entries, repeat: list.repeat })
}
