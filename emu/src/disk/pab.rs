//! The peripheral access block: a request to a device, in video RAM (fact 43).

use disks::RecordFormat;
use serde::{Deserialize, Serialize};

use super::drive::Devices;
use crate::Vdp;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Open,
    Close,
    Read,
    Write,
    Restore,
    Load,
    Save,
    Delete,
    Status,
    /// Scratch Record, which TI's controller refuses too, and anything undefined.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    Update,
    Output,
    Input,
    Append,
}

/// TI's error codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    WriteProtected = 1,
    BadAttributes,
    IllegalOperation,
    NoRoom,
    PastTheEnd,
    Device,
    File,
}

impl Fault {
    /// The code for a drive's error. The host's own troubles also go to the user, who has to mend them.
    pub(super) fn of(error: disks::Error, devices: &mut Devices) -> Fault {
        use disks::Error::*;
        match error {
            Protected(_) => Fault::WriteProtected,
            DiskFull { .. } | DirectoryFull | TooFragmented(_) | FileTooLarge => Fault::NoRoom,
            NotAnImage | Damaged(_) => Fault::Device,
            ReadOnly => {
                devices.report(error.to_string());
                Fault::WriteProtected
            }
            Host { .. } | Changed(_) => {
                devices.report(error.to_string());
                Fault::Device
            }
            _ => Fault::File,
        }
    }
}

const ERROR_BITS: u8 = 0xE0;
const VARIABLE: u8 = 0x10;
const INTERNAL: u8 = 0x08;
const RELATIVE: u8 = 0x01;
/// The bytes before the name.
pub const HEADER: u16 = 10;

#[derive(Clone)]
pub struct Pab {
    address: u16,
    opcode: u8,
    flags: u8,
    pub buffer: u16,
    pub record_length: u8,
    pub count: u8,
    /// For Load and Save, a count of bytes.
    pub record: u16,
    pub status: u8,
    pub name: Vec<u8>,
}

pub fn read_vram(vdp: &Vdp, address: u16, length: usize) -> Vec<u8> {
    (0..length).map(|offset| vdp.vram()[(usize::from(address) + offset) % vdp.vram().len()]).collect()
}

pub fn write_vram(vdp: &mut Vdp, address: u16, bytes: &[u8]) {
    bytes.iter().enumerate().for_each(|(offset, &byte)| vdp.store(address.wrapping_add(offset as u16), byte));
}

impl Pab {
    pub fn read(vdp: &Vdp, address: u16) -> Pab {
        let bytes = read_vram(vdp, address, HEADER.into());
        Pab {
            address,
            opcode: bytes[0],
            flags: bytes[1],
            buffer: u16::from_be_bytes([bytes[2], bytes[3]]),
            record_length: bytes[4],
            count: bytes[5],
            record: u16::from_be_bytes([bytes[6], bytes[7]]),
            status: bytes[8],
            name: read_vram(vdp, address.wrapping_add(HEADER), bytes[9].into()),
        }
    }

    /// Writes the answer back.
    pub fn answer(&self, vdp: &mut Vdp, outcome: Result<(), Fault>) {
        let flags = outcome.map_or_else(|fault| self.flags & !ERROR_BITS | (fault as u8) << 5, |()| self.flags);
        let [high, low] = self.record.to_be_bytes();
        vdp.store(self.address.wrapping_add(1), flags);
        write_vram(vdp, self.address.wrapping_add(4), &[self.record_length, self.count, high, low, self.status]);
    }

    pub fn as_internal(&self) -> Pab {
        Pab { flags: self.flags | INTERNAL, ..self.clone() }
    }

    pub fn operation(&self) -> Operation {
        use Operation::*;
        let by_opcode = [Open, Close, Read, Write, Restore, Load, Save, Delete, Other, Status];
        by_opcode.get(usize::from(self.opcode)).copied().unwrap_or(Other)
    }

    pub fn mode(&self) -> Mode {
        [Mode::Update, Mode::Output, Mode::Input, Mode::Append][usize::from(self.flags >> 1 & 3)]
    }

    /// Whether it fails unless the file is there.
    pub fn wants_old_file(&self) -> bool {
        self.operation() == Operation::Load || self.operation() == Operation::Open && self.mode() == Mode::Input
    }

    pub fn is_relative(&self) -> bool {
        self.flags & RELATIVE != 0
    }

    /// The format asked for, with `usual_length` where the length is left open.
    pub fn format(&self, usual_length: u8) -> RecordFormat {
        let length = if self.record_length == 0 { usual_length } else { self.record_length };
        RecordFormat { internal: self.flags & INTERNAL != 0, variable: self.flags & VARIABLE != 0, length }
    }
}
