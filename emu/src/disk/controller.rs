//! TI's disk controller card and its FD1771 (fact 40).
//!
//! Heads step, disks turn and bytes pass at their real rates. A byte waits for the processor, so none is ever lost.

use disks::SECTOR;
use serde::{Deserialize, Serialize};
use tms9900::Cycles;

use super::drive::{Devices, Drive};

const MILLISECOND: Cycles = crate::CYCLES_PER_SECOND / 1000;
const MOTOR_RUN: Cycles = 4230 * MILLISECOND;
const REVOLUTION: Cycles = 200 * MILLISECOND;
const STEP_TIMES: [Cycles; 4] = [12 * MILLISECOND, 12 * MILLISECOND, 20 * MILLISECOND, 40 * MILLISECOND];
const BYTE_TIME: Cycles = REVOLUTION / TRACK_BYTES as Cycles;
const TRACK_BYTES: usize = 3125;
/// From a sector's address mark to its data.
const GAP_BYTES: Cycles = 24;
const TRACKS: usize = 40;
/// The sectors in the order in which TI's controller lays them out.
const INTERLEAVE: [u8; 9] = [0, 7, 5, 3, 1, 8, 6, 4, 2];

// The card's output bits.
const MOTOR: u8 = 1 << 1;
const WAIT_STATES: u8 = 1 << 2;
const HEAD_LOAD: u8 = 1 << 3;
const SIDE: u8 = 1 << 7;

// The chip's status.
const BUSY: u8 = 0x01;
const DATA_REQUEST: u8 = 0x02;
const INDEX: u8 = 0x02;
const TRACK_ZERO: u8 = 0x04;
const NOT_FOUND: u8 = 0x10;
const NOT_READY: u8 = 0x80;

// In a command for sectors.
const WRITING: u8 = 0x20;
const SEVERAL: u8 = 0x10;

const ADDRESS_MARK: u8 = 0xFE;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
enum Transfer {
    #[default]
    None,
    /// `buffer` has the bytes still to come, the next one last.
    Read,
    WriteSector(usize),
    WriteTrack,
    /// These go on with the next sector, until one is not found.
    ReadSeveral,
    WriteSeveral(usize),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Controller {
    outputs: u8,
    motor_stops_at: Cycles,
    heads: [u8; 3],
    track: u8,
    sector: u8,
    data: u8,
    error: u8,
    stepping_in: bool,
    /// Whether the last command moved the head, which changes the status bits' meaning.
    seeking: bool,
    transfer: Transfer,
    buffer: Vec<u8>,
    /// When the next byte is due, or else when the command ends.
    ready_at: Cycles,
}

impl Controller {
    pub const PORTS: u16 = 0x5FF0;

    pub fn write_bit(&mut self, bit: u16, value: bool, now: Cycles) {
        let mask = 1_u8.checked_shl(bit.into()).unwrap_or(0);
        if value && mask & !self.outputs == MOTOR {
            self.motor_stops_at = now + MOTOR_RUN;
        }
        self.outputs = if value { self.outputs | mask } else { self.outputs & !mask };
    }

    pub fn read_bit(&self, bit: u16, now: Cycles) -> bool {
        match bit {
            0 => self.outputs & HEAD_LOAD != 0,
            1..=3 => self.unit() == Some(usize::from(bit - 1)),
            4 => now >= self.motor_stops_at,
            5 => false,
            6 => true,
            _ => self.outputs & SIDE != 0,
        }
    }

    fn unit(&self) -> Option<usize> {
        (0..3).find(|unit| self.outputs >> (4 + unit) & 1 != 0)
    }

    fn drive<'a>(&self, devices: &'a mut Devices) -> Option<&'a mut Drive> {
        devices.drives[self.unit()?].as_mut().filter(|drive| drive.is_single_density())
    }

    fn head(&self) -> u8 {
        self.unit().map_or(0, |unit| self.heads[unit])
    }

    /// When an access that starts at `now` ends.
    fn hold(&self, now: Cycles) -> Cycles {
        if self.outputs & WAIT_STATES == 0 { now } else { now.max(self.ready_at.min(self.motor_stops_at)) }
    }

    /// The byte, inverted as the chip's bus has it, and when the access ends.
    pub fn read(&mut self, address: u16, now: Cycles, devices: &mut Devices) -> (u8, Cycles) {
        if address & 8 != 0 {
            return (0, now);
        }
        let now = self.hold(now);
        let byte = match address & 6 {
            0 => self.status(now, devices),
            2 => self.track,
            4 => self.sector,
            _ => {
                if matches!(self.transfer, Transfer::Read | Transfer::ReadSeveral) && now >= self.ready_at {
                    self.data = self.buffer.pop().unwrap_or(0);
                    self.ready_at += BYTE_TIME;
                    if self.buffer.is_empty() && std::mem::take(&mut self.transfer) == Transfer::ReadSeveral {
                        self.next_sector(SEVERAL, devices);
                    }
                }
                self.data
            }
        };
        (!byte, now)
    }

    /// When the access ends.
    pub fn write(&mut self, address: u16, byte: u8, now: Cycles, devices: &mut Devices) -> Cycles {
        match address & 14 {
            8 => self.command(!byte, now, devices),
            10 => self.track = !byte,
            12 => self.sector = !byte,
            14 => {
                let now = self.hold(now);
                self.data = !byte;
                self.take_byte(devices);
                return now;
            }
            _ => {}
        }
        now
    }

    fn status(&mut self, now: Cycles, devices: &mut Devices) -> u8 {
        // A program that stops taking bytes sees the command end, as the rest pass under the head.
        if self.transfer != Transfer::None && now > self.ready_at + BYTE_TIME * self.buffer.len().max(8) as Cycles {
            self.transfer = Transfer::None;
        }
        let flag = |set: bool, flag: u8| if set { flag } else { 0 };
        let transferring = self.transfer != Transfer::None;
        let common =
            flag(now >= self.motor_stops_at, NOT_READY) | flag(transferring || now < self.ready_at, BUSY) | self.error;
        if self.seeking {
            let at_index = self.drive(devices).is_some() && now % REVOLUTION < 4 * MILLISECOND;
            common | flag(self.unit().is_some() && self.head() == 0, TRACK_ZERO) | flag(at_index, INDEX)
        } else {
            common | flag(transferring && now >= self.ready_at, DATA_REQUEST)
        }
    }

    fn command(&mut self, command: u8, now: Cycles, devices: &mut Devices) {
        (self.transfer, self.error, self.ready_at) = (Transfer::None, 0, now);
        self.seeking = matches!(command >> 4, 0..=7 | 13);
        self.buffer.clear();
        let drive = self.drive(devices).map(|drive| &*drive);
        let found = match command >> 4 {
            0..=7 => self.seek(command, drive),
            8..=11 => self.start_sector(command, drive),
            12 => self.read_address(drive),
            13 => Some(()),
            // Read Track: an image has no gaps and marks to give.
            14 => None,
            _ => drive.map(|_| (self.transfer, self.ready_at) = (Transfer::WriteTrack, now + BYTE_TIME)),
        };
        if found.is_none() {
            self.give_up();
        }
    }

    fn give_up(&mut self) {
        (self.error, self.ready_at) = (NOT_FOUND, self.ready_at + 2 * REVOLUTION);
    }

    fn next_sector(&mut self, command: u8, devices: &mut Devices) {
        self.sector = self.sector.wrapping_add(1);
        self.buffer.clear();
        if self.start_sector(command, self.drive(devices).map(|drive| &*drive)).is_none() {
            self.give_up();
        }
    }

    fn seek(&mut self, command: u8, drive: Option<&Drive>) -> Option<()> {
        let steps = match command >> 4 {
            0 => -i16::from(self.head()),
            1 => i16::from(self.data) - i16::from(self.track),
            2 | 3 if self.stepping_in => 1,
            4 | 5 => 1,
            _ => -1,
        };
        match command >> 4 {
            0 => self.track = 0,
            number if number & 1 == 1 => self.track = self.track.wrapping_add(steps as u8),
            _ => {}
        }
        self.stepping_in = if steps == 0 { self.stepping_in } else { steps > 0 };
        self.ready_at += MILLISECOND / 10 + Cycles::from(steps.unsigned_abs()) * STEP_TIMES[usize::from(command & 3)];
        if let Some(unit) = self.unit() {
            self.heads[unit] = (i16::from(self.heads[unit]) + steps).clamp(0, TRACKS as i16 + 2) as u8;
        }
        let verifies = command & 4 != 0;
        (!verifies || self.track == self.head() && self.find(0, drive).is_some()).then_some(())
    }

    /// Where a sector under the head lies in an image. The second side runs from the last track back.
    fn place(&self, sector: u8) -> Option<usize> {
        let (head, sector) = (usize::from(self.head()), usize::from(sector));
        let track = || if self.outputs & SIDE == 0 { head } else { 2 * TRACKS - 1 - head };
        (head < TRACKS && sector < INTERLEAVE.len()).then(|| track() * INTERLEAVE.len() + sector)
    }

    fn find<'a>(&self, sector: u8, drive: Option<&'a Drive>) -> Option<(usize, &'a [u8])> {
        let place = self.place(sector)?;
        Some((place, drive?.sector(place)?))
    }

    /// How long after `ready_at` the address mark at this position on the track comes by.
    fn delay_to(&self, position: usize) -> Cycles {
        let angle = position as Cycles * REVOLUTION / INTERLEAVE.len() as Cycles;
        (angle + REVOLUTION - self.ready_at % REVOLUTION) % REVOLUTION
    }

    fn start_sector(&mut self, command: u8, drive: Option<&Drive>) -> Option<()> {
        let (place, contents) = self.find(self.sector, drive).filter(|_| self.track == self.head())?;
        self.ready_at += self.delay_to(INTERLEAVE.iter().position(|&n| n == self.sector)?) + GAP_BYTES * BYTE_TIME;
        self.transfer = match (command & WRITING != 0, command & SEVERAL != 0) {
            (true, false) => Transfer::WriteSector(place),
            (true, true) => Transfer::WriteSeveral(place),
            (false, false) => Transfer::Read,
            (false, true) => Transfer::ReadSeveral,
        };
        if command & WRITING == 0 {
            self.buffer.extend(contents.iter().rev());
        }
        Some(())
    }

    fn read_address(&mut self, drive: Option<&Drive>) -> Option<()> {
        let position = (0..INTERLEAVE.len()).min_by_key(|&position| self.delay_to(position))?;
        self.find(INTERLEAVE[position], drive)?;
        let field = [self.head(), u8::from(self.outputs & SIDE != 0), INTERLEAVE[position], 1];
        let crc = [ADDRESS_MARK].iter().chain(&field).fold(0xFFFF_u16, |crc, &byte| {
            (0..8).fold(crc ^ u16::from(byte) << 8, |crc, _| crc << 1 ^ if crc & 0x8000 == 0 { 0 } else { 0x1021 })
        });
        self.buffer.extend(field.into_iter().chain(crc.to_be_bytes()).rev());
        self.ready_at += self.delay_to(position) + BYTE_TIME;
        (self.transfer, self.sector) = (Transfer::Read, INTERLEAVE[position]);
        Some(())
    }

    fn take_byte(&mut self, devices: &mut Devices) {
        let wanted = match self.transfer {
            Transfer::WriteSector(_) | Transfer::WriteSeveral(_) => SECTOR,
            Transfer::WriteTrack => TRACK_BYTES,
            _ => return,
        };
        self.buffer.push(self.data);
        self.ready_at += BYTE_TIME;
        if self.buffer.len() < wanted {
            return;
        }
        let transfer = std::mem::take(&mut self.transfer);
        let Some(image) = self.drive(devices).and_then(Drive::sectors_mut) else { return };
        let mut store = |place: usize, contents: &[u8]| {
            let side = TRACKS * INTERLEAVE.len() * SECTOR;
            image.resize(image.len().max(((place + 1) * SECTOR).next_multiple_of(side)), 0);
            image[place * SECTOR..][..SECTOR].copy_from_slice(contents);
        };
        match transfer {
            Transfer::WriteSector(place) => store(place, &self.buffer[..SECTOR]),
            Transfer::WriteSeveral(place) => {
                store(place, &self.buffer[..SECTOR]);
                self.next_sector(WRITING | SEVERAL, devices);
            }
            _ => disks::sectors_in(&self.buffer)
                .filter_map(|(_, sector, contents)| Some((self.place(sector)?, contents)))
                .for_each(|(place, contents)| store(place, contents)),
        }
    }
}
