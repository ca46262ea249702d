//! The disk controller's numbered subprograms, as the host card serves them. Their arguments are in scratchpad.

use disks::{Headed, Name, SECTOR};

use super::drive::Devices;
use super::drive::Drive;
use super::host_card::{HostCard, Machine};
use super::pab::{Fault, read_vram, write_vram};

const SECTOR_IO: u16 = 0x10;
const PROTECT: u16 = 0x12;
const RENAME: u16 = 0x13;
const FILE_INPUT: u16 = 0x14;
const FILE_OUTPUT: u16 = 0x15;
const FILES: u16 = 0x16;

const SECTOR_DONE: u16 = 0x834A;
const UNIT: u16 = 0x834C;
/// Read or write, protect or not, or a count of sectors.
const CHOICE: u16 = 0x834D;
/// A buffer or a name in video RAM.
const POINTER: u16 = 0x834E;
/// A sector number, a second name, or the place of more arguments. The error code comes back here.
const EXTRA: u16 = 0x8350;

const MOST_BUFFERS: u8 = 16;
const V9T9_HEADER: usize = 128;
/// Where the bytes of a file's description lie in its descriptor, in the order in which they are passed.
const DESCRIPTION: [usize; 8] = [14, 15, 12, 13, 16, 17, 18, 19];

impl HostCard {
    /// Whether the request was taken.
    pub(super) fn subprogram(&mut self, number: u16, machine: &mut Machine) -> bool {
        let argument = machine.memory.byte(UNIT);
        let unit = (0..Devices::DRIVES).find(|unit| unit + 1 == argument.into()).unwrap_or(usize::MAX);
        let outcome = match number {
            FILES if (1..=MOST_BUFFERS).contains(&argument) => {
                if !self.set_buffers(argument, machine) {
                    return false;
                }
                Ok(())
            }
            FILES if self.beside_controller => return false,
            FILES => Err(Fault::File),
            _ if !self.serves(unit, machine.devices) => return false,
            SECTOR_IO => machine.transfer_sector(unit),
            PROTECT => machine.protect(unit),
            RENAME => machine.rename(unit),
            FILE_INPUT => machine.read_file_sectors(unit),
            FILE_OUTPUT => machine.write_file_sectors(unit),
            _ => Err(Fault::IllegalOperation),
        };
        machine.memory.set_word(EXTRA, outcome.map_or_else(|fault| (fault as u16) << 8, |()| 0));
        true
    }
}

impl Machine<'_> {
    fn name_at(&self, pointer: u16) -> Result<Name, Fault> {
        Name::new(read_vram(self.vdp, self.memory.word(pointer), 10).trim_ascii_end()).map_err(|_| Fault::File)
    }

    fn transfer_sector(&mut self, unit: usize) -> Result<(), Fault> {
        let (buffer, number) = (self.memory.word(POINTER), self.memory.word(EXTRA));
        let drive = self.devices.drives.get_mut(unit).and_then(Option::as_mut).ok_or(Fault::Device)?;
        drive.refresh();
        let contents = drive.sector(number.into()).ok_or(Fault::Device)?;
        if self.memory.byte(CHOICE) != 0 {
            write_vram(self.vdp, buffer, contents);
        } else if let Some(image) = Drive::sectors_mut(drive) {
            image[usize::from(number) * SECTOR..][..SECTOR].copy_from_slice(&read_vram(self.vdp, buffer, SECTOR));
        }
        self.memory.set_word(SECTOR_DONE, number);
        Ok(())
    }

    fn protect(&mut self, unit: usize) -> Result<(), Fault> {
        let (name, protected) = (self.name_at(POINTER)?, self.memory.byte(CHOICE) != 0);
        if let Some(Some(drive)) = self.devices.drives.get_mut(unit)
            && drive.sectors().is_some()
        {
            drive.refresh();
            return drive
                .with_image(|image| image.set_protected(&name, protected))
                .map_err(|error| Fault::of(error, self.devices));
        }
        // In a folder a file can be protected, and only its owner can undo that.
        self.devices.on_disk(unit, |disk| {
            let mut file = disk.read(&name)?;
            file.set_protected(protected);
            disk.write(&name, &file)
        })
    }

    fn rename(&mut self, unit: usize) -> Result<(), Fault> {
        let (new, old) = (self.name_at(POINTER)?, self.name_at(EXTRA)?);
        self.devices.on_disk(unit, |disk| {
            if disk.read(&new).is_ok() {
                return Err(disks::Error::Exists(new));
            }
            let file = disk.read(&old)?;
            if file.is_protected() {
                return Err(disks::Error::Protected(old));
            }
            disk.write(&new, &file)?;
            disk.delete(&old)
        })
    }

    /// The file's name, the count of sectors, and where the other arguments are: a buffer, then a first sector
    /// or, for a count of 0, the description.
    fn file_arguments(&self) -> Result<(Name, usize, u16), Fault> {
        Ok((self.name_at(POINTER)?, self.memory.byte(CHOICE).into(), 0x8300 + u16::from(self.memory.byte(EXTRA))))
    }

    fn read_file_sectors(&mut self, unit: usize) -> Result<(), Fault> {
        let (name, count, block) = self.file_arguments()?;
        let file = self.devices.on_disk(unit, |disk| disk.read(&name))?.to_v9t9(&name);
        if count == 0 {
            (block + 2..).zip(DESCRIPTION).for_each(|(address, at)| self.memory.set_byte(address, file[at]));
        } else {
            let rest = file.get(V9T9_HEADER + usize::from(self.memory.word(block + 2)) * SECTOR..).unwrap_or_default();
            let sectors = &rest[..rest.len().min(count * SECTOR)];
            write_vram(self.vdp, self.memory.word(block), sectors);
            self.memory.set_byte(CHOICE, (sectors.len() / SECTOR) as u8);
        }
        Ok(())
    }

    fn write_file_sectors(&mut self, unit: usize) -> Result<(), Fault> {
        let (name, count, block) = self.file_arguments()?;
        let start = usize::from(self.memory.word(block + 2)) * SECTOR + V9T9_HEADER;
        let mut file;
        if count == 0 {
            file = vec![0; start];
            file[..10].copy_from_slice(name.padded());
            (block + 2..).zip(DESCRIPTION).for_each(|(address, at)| file[at] = self.memory.byte(address));
        } else {
            file = self.devices.on_disk(unit, |disk| disk.read(&name))?.to_v9t9(&name);
            let sectors = file.get_mut(start..start + count * SECTOR).ok_or(Fault::PastTheEnd)?;
            sectors.copy_from_slice(&read_vram(self.vdp, self.memory.word(block), count * SECTOR));
        }
        let file = Headed::read(&file).ok().flatten().ok_or(Fault::BadAttributes)?.file;
        self.devices.on_disk(unit, |disk| disk.write(&name, &file))
    }
}
