//! The card that serves the disks and the other devices from the host (facts 42 to 44).
//!
//! Its ROM is a stub: each entry sets a CRU bit, the work is done here at once, and a TB tells it whether the
//! request was taken. Beside TI's controller it takes only the disks that that card can't read.

use disks::{Disk, FileKind, Name, TiFile};
use serde::{Deserialize, Serialize};

use super::buffers::{BUFFER_SIZE, BUFFERS_MARK, VRAM_TOP};
use super::devices::{print, tell_time};
use super::drive::{Devices, Drive, Output};
use super::file::{self, OpenFile};
use super::pab::{self, Fault, Operation, Pab, read_vram, write_vram};
use crate::memory::Memory;
use crate::{Cycles, Vdp};

// The CRU bits. A subprogram's bit is its number.
const DEVICE_REQUEST: u16 = 1;
const POWER_UP: u16 = 2;
const REPORT: u16 = 0x7F;

const DEVICE_NAME_LENGTH: u16 = 0x8354;
const DEVICE_NAME_END: u16 = 0x8356;
const CF7_BYTES: u16 = 8;
const USUAL_BUFFERS: u8 = 3;

// The answer to Status.
const NO_SUCH_FILE: u8 = 0x80;
const PROTECTED: u8 = 0x40;
const INTERNAL: u8 = 0x10;
const PROGRAM: u8 = 0x08;
const VARIABLE: u8 = 0x04;
const DISK_FULL: u8 = 0x02;
const END_OF_FILE: u8 = 0x01;

/// What the card works on.
pub struct Machine<'a> {
    pub memory: &'a mut Memory,
    pub vdp: &'a mut Vdp,
    pub devices: &'a mut Devices,
    pub now: Cycles,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HostCard {
    pub(super) beside_controller: bool,
    cf7: bool,
    took_request: bool,
    /// How many files may be open at once.
    buffers: u8,
    files: Vec<OpenFile>,
}

impl Devices {
    pub(super) fn on_disk<T>(
        &mut self,
        unit: usize,
        work: impl FnOnce(&mut dyn Disk) -> disks::Result<T>,
    ) -> Result<T, Fault> {
        let drive = self.drives.get_mut(unit).and_then(Option::as_mut).ok_or(Fault::Device)?;
        if !(self.has_controller && drive.is_single_density()) {
            drive.refresh();
        }
        drive.with_files(work).map_err(|error| Fault::of(error, self))
    }

    /// Works on the folder that a path leads to, with the path's last name.
    fn in_folder<T>(
        &mut self,
        unit: usize,
        path: &[u8],
        work: impl FnOnce(&mut dyn Disk, &[u8]) -> disks::Result<T>,
    ) -> Result<T, Fault> {
        let mut names = path.split(|&byte| byte == b'.');
        let name = names.next_back().unwrap_or_default();
        self.on_disk(unit, |disk| {
            let Some(first) = names.next() else { return work(disk, name) };
            let outer = disk.subfolder(&Name::new(first)?)?;
            work(names.try_fold(outer, |outer, inner| outer.subfolder(&Name::new(inner)?))?.as_mut(), name)
        })
    }

    /// The file, if it is there, or the catalog for an empty name.
    pub(super) fn file(&mut self, unit: usize, path: &[u8]) -> Result<Option<TiFile>, Fault> {
        self.in_folder(unit, path, |disk, name| {
            match if name.is_empty() { file::catalog(disk) } else { disk.read(&Name::new(name)?) } {
                Err(disks::Error::NotFound(_)) => Ok(None),
                other => other.map(Some),
            }
        })
    }

    fn save(&mut self, file: &mut OpenFile) -> Result<(), Fault> {
        self.in_folder(file.unit, &file.name.clone(), |disk, name| file.save(disk, &Name::new(name)?))
    }

    fn free_sectors(&mut self, unit: usize) -> Result<usize, Fault> {
        let free = self.on_disk(unit, |disk| disk.volume())?.free_sectors;
        // A folder's figure is only for show.
        Ok(if self.drives[unit].as_ref().and_then(Drive::sectors).is_some() { free } else { u16::MAX.into() })
    }
}

impl HostCard {
    pub fn new(beside_controller: bool, cf7: bool) -> HostCard {
        HostCard { beside_controller, cf7, took_request: false, buffers: USUAL_BUFFERS, files: Vec::new() }
    }

    pub fn took_request(&self) -> bool {
        self.took_request
    }

    pub fn footprint(&self) -> usize {
        self.files.iter().map(OpenFile::footprint).sum()
    }

    pub fn serve(&mut self, bit: u16, machine: &mut Machine) {
        machine.devices.uses += u64::from(bit != DEVICE_REQUEST);
        self.took_request = match bit {
            DEVICE_REQUEST => self.device_request(machine),
            POWER_UP => self.power_up(machine),
            REPORT => report_screen(machine),
            number => self.subprogram(number, machine),
        };
    }

    pub fn flush(&mut self, devices: &mut Devices) {
        for file in self.files.iter_mut().filter(|file| file.unsaved) {
            file.unsaved = devices.save(file).is_err();
        }
    }

    /// After a snapshot has been restored.
    pub fn resume(&mut self, devices: &mut Devices) {
        self.files.retain_mut(|file| {
            let stored = file.is_for_writing().then(|| devices.file(file.unit, &file.name));
            if let Some(Ok(Some(stored))) = stored { file.resume(&stored) } else { true }
        });
    }

    fn power_up(&mut self, machine: &mut Machine) -> bool {
        if self.cf7 {
            machine.memory.set_word(VRAM_TOP, machine.memory.word(VRAM_TOP).wrapping_sub(CF7_BYTES));
        }
        self.set_buffers(USUAL_BUFFERS, machine)
    }

    /// Forgets the open files and, unless TI's controller is there to do so, reserves video RAM as it would.
    pub(super) fn set_buffers(&mut self, count: u8, machine: &mut Machine) -> bool {
        self.flush(machine.devices);
        self.files.clear();
        self.buffers = count;
        if !self.beside_controller {
            let end = 0x3FFF - if self.cf7 { CF7_BYTES } else { 0 };
            let top = end - 534 - BUFFER_SIZE * u16::from(count);
            machine.memory.set_word(VRAM_TOP, top);
            write_vram(machine.vdp, top + 1, &[BUFFERS_MARK, (end >> 8) as u8, end as u8, 0x11, count]);
        }
        !self.beside_controller
    }

    pub(super) fn serves(&self, unit: usize, devices: &Devices) -> bool {
        let drive = devices.drives.get(unit).and_then(Option::as_ref);
        !self.beside_controller || drive.is_some_and(|drive| !drive.is_single_density())
    }

    fn device_request(&mut self, machine: &mut Machine) -> bool {
        let length = machine.memory.word(DEVICE_NAME_LENGTH);
        let mut pab =
            Pab::read(machine.vdp, machine.memory.word(DEVICE_NAME_END).wrapping_sub(length).wrapping_sub(pab::HEADER));
        let path = pab.name.clone();
        let (device, rest) = split_at_period(&path);
        let (unit, name) = match *device {
            [b'D', b'S', b'K', digit @ b'1'..=b'4'] => (Some(usize::from(digit - b'1')), rest),
            [b'D', b'S', b'K'] => {
                let (volume, name) = split_at_period(rest);
                let mut is_named = |unit| {
                    machine
                        .devices
                        .on_disk(unit, |disk| disk.volume())
                        .is_ok_and(|found| found.name == Name::new(volume).ok())
                };
                ((0..Devices::DRIVES).find(|&unit| is_named(unit)), name)
            }
            [b'T', b'I', b'P', b'I'] => (machine.devices.first_folder(), rest),
            [b'P' | b'R' | b'C', ..] => {
                machine.devices.uses += 1;
                let outcome = match device {
                    [b'P', ..] => print(Output::Pio, &mut pab, rest, machine),
                    [b'R', ..] => print(Output::Rs232, &mut pab, rest, machine),
                    b"CLOCK" => tell_time(&mut pab, machine),
                    _ => self.tape_request(&mut pab, machine),
                };
                pab.answer(machine.vdp, outcome);
                return true;
            }
            _ => (None, rest),
        };
        let last_name = path.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        if let Some(outcome) = self.built_file_request(unit.unwrap_or(0), last_name, &mut pab, machine) {
            pab.answer(machine.vdp, outcome);
            return true;
        }
        machine.devices.uses += 1;
        if !unit.map_or(device == b"DSK" && !self.beside_controller, |unit| self.serves(unit, machine.devices)) {
            return false;
        }
        let outcome = unit
            .filter(|_| path.contains(&b'.'))
            .ok_or(Fault::File)
            .and_then(|unit| self.disk_request(unit, name, &mut pab, machine));
        if let (Err(_), true, Some(unit), Ok(wanted)) = (&outcome, pab.wants_old_file(), unit, Name::new(name))
            && !matches!(machine.devices.file(unit, name), Ok(Some(_)))
        {
            machine.devices.missing.insert((unit, wanted));
        }
        pab.answer(machine.vdp, outcome);
        true
    }

    /// `None` unless it is a request to load a built PROGRAM file or to read a built record file. Each takes a buffer,
    /// as it would on a disk.
    fn built_file_request(
        &mut self,
        unit: usize,
        name: &[u8],
        pab: &mut Pab,
        machine: &mut Machine,
    ) -> Option<Result<(), Fault>> {
        let file = machine.devices.built_files.get(&Name::new(name).ok()?)?;
        let is_open = self.files.iter().any(|file| file.unit == unit && file.name == name);
        let has_buffer = self.files.len() < self.buffers.into();
        Some(match (file.kind(), pab.operation()) {
            (FileKind::Program, Operation::Load) | (FileKind::Records(_), Operation::Open) if !has_buffer => {
                Err(Fault::NoRoom)
            }
            (FileKind::Program, Operation::Load) => load(file, pab, machine.vdp),
            (FileKind::Records(_), Operation::Open) if !is_open && pab.mode() == pab::Mode::Input => {
                OpenFile::open(unit, name, pab, Some(file.clone()), 0).map(|file| self.files.push(file))
            }
            (FileKind::Records(_), _) if is_open => self.disk_request(unit, name, pab, machine),
            _ => return None,
        })
    }

    /// The outcomes, odd ones included, are those measured on TI's controller.
    pub(super) fn disk_request(
        &mut self,
        unit: usize,
        name: &[u8],
        pab: &mut Pab,
        machine: &mut Machine,
    ) -> Result<(), Fault> {
        let open = self.files.iter().position(|file| file.unit == unit && file.name == name);
        match (pab.operation(), open) {
            (Operation::Other, _) => Err(Fault::Device),
            (Operation::Write | Operation::Restore | Operation::Status, _) if is_catalog(name) => {
                Err(Fault::IllegalOperation)
            }
            (Operation::Delete, Some(index)) => {
                self.files.remove(index);
                on_whole_file(unit, name, pab, machine)
            }
            (Operation::Close, Some(index)) => self.close(index, machine.devices),
            (Operation::Read | Operation::Write | Operation::Restore | Operation::Status, Some(index)) => {
                // An error closes the file.
                on_open_file(&mut self.files[index], pab, machine)
                    .or_else(|fault| self.close(index, machine.devices).and(Err(fault)))
            }
            (Operation::Close | Operation::Read | Operation::Write | Operation::Restore, None) | (_, Some(_)) => {
                Err(Fault::File)
            }
            _ if self.files.len() >= self.buffers.into() => Err(Fault::NoRoom),
            (Operation::Open, None) => self.open(unit, name, pab, machine.devices),
            _ => on_whole_file(unit, name, pab, machine),
        }
    }

    fn open(&mut self, unit: usize, name: &[u8], pab: &mut Pab, devices: &mut Devices) -> Result<(), Fault> {
        if is_catalog(name) && pab.mode() != pab::Mode::Input {
            return Err(Fault::BadAttributes);
        }
        let mut file = OpenFile::open(unit, name, pab, devices.file(unit, name)?, devices.free_sectors(unit)?)?;
        if std::mem::take(&mut file.unsaved) {
            devices.save(&mut file)?;
        }
        self.files.push(file);
        Ok(())
    }

    fn close(&mut self, index: usize, devices: &mut Devices) -> Result<(), Fault> {
        let mut file = self.files.remove(index);
        if file.unsaved { devices.save(&mut file) } else { Ok(()) }
    }
}

/// The open firmware has put what it lacks on the screen.
fn report_screen(machine: &mut Machine) -> bool {
    let screen = String::from_utf8_lossy(&read_vram(machine.vdp, 0, 768)).into_owned();
    machine.devices.report(screen.split_whitespace().collect::<Vec<_>>().join(" "));
    true
}

fn on_open_file(file: &mut OpenFile, pab: &mut Pab, machine: &mut Machine) -> Result<(), Fault> {
    match pab.operation() {
        Operation::Read => file.read(pab).map(|record| write_vram(machine.vdp, pab.buffer, record)),
        Operation::Write => {
            let length = if file.format.variable { pab.count.min(file.format.length) } else { file.format.length };
            file.write(pab, read_vram(machine.vdp, pab.buffer, length.into()))
        }
        Operation::Restore => file.restore(pab),
        _ => {
            let at_end = file.is_at_end(pab);
            let full = at_end && machine.devices.free_sectors(file.unit)? == 0;
            pab.status =
                kind_status(FileKind::Records(file.format)) | flag(at_end, END_OF_FILE) | flag(full, DISK_FULL);
            Ok(())
        }
    }
}

fn on_whole_file(unit: usize, name: &[u8], pab: &mut Pab, machine: &mut Machine) -> Result<(), Fault> {
    let Machine { vdp, devices, .. } = machine;
    match pab.operation() {
        _ if is_catalog(name) => Err(Fault::IllegalOperation),
        Operation::Load => load(&devices.file(unit, name)?.ok_or(Fault::File)?, pab, vdp),
        Operation::Save => {
            let bytes = read_vram(vdp, pab.buffer, pab.record.into());
            devices.in_folder(unit, name, |disk, name| disk.write(&Name::new(name)?, &TiFile::program(&bytes)?))
        }
        Operation::Delete => devices.in_folder(unit, name, |disk, name| match disk.delete(&Name::new(name)?) {
            Err(disks::Error::NotFound(_)) => Ok(()),
            other => other,
        }),
        _ => {
            let status = |file: TiFile| kind_status(file.kind()) | flag(file.is_protected(), PROTECTED);
            pab.status = devices.file(unit, name)?.map_or(NO_SUCH_FILE, status);
            Ok(())
        }
    }
}

fn load(file: &TiFile, pab: &Pab, vdp: &mut Vdp) -> Result<(), Fault> {
    if file.kind() != FileKind::Program || file.bytes().len() > pab.record.into() {
        return Err(Fault::File);
    }
    write_vram(vdp, pab.buffer, file.bytes());
    Ok(())
}

fn is_catalog(path: &[u8]) -> bool {
    path.last().is_none_or(|&last| last == b'.')
}

fn split_at_period(path: &[u8]) -> (&[u8], &[u8]) {
    path.iter().position(|&byte| byte == b'.').map_or((path, &[]), |at| (&path[..at], &path[at + 1..]))
}

fn flag(set: bool, flag: u8) -> u8 {
    if set { flag } else { 0 }
}

/// TI's controller calls FIXED files VARIABLE too.
fn kind_status(kind: FileKind) -> u8 {
    match kind {
        FileKind::Program => PROGRAM,
        FileKind::Records(format) => flag(format.internal, INTERNAL) | VARIABLE,
    }
}
