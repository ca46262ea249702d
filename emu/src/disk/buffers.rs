//! What TI's controller keeps of a disk in video memory (fact 44): the descriptors of its open files, and the bitmap of
//! free sectors. A snapshot brings old ones back, and another program may write to the image. Going on with those
//! would cut a file down to what it was, or give its sectors to another.

use disks::{Disk, Image, Name, SECTOR};
use serde::{Deserialize, Serialize};

use super::drive::{Devices, Drive};
use super::pab::{read_vram, write_vram};
use crate::Vdp;
use crate::memory::Memory;

pub const VRAM_TOP: u16 = 0x8370;
pub const BUFFERS_MARK: u8 = 0xAA;
pub const BUFFER_SIZE: u16 = 518;
const HEADER: u16 = 5;
/// Where a buffer has its drive's number. The descriptor follows, and starts with the name.
const DRIVE: u16 = 5;
/// What follows the files' buffers, with a copy of one disk's first sector after the number of its drive.
const COMMON_AREA: usize = 529 + 8;

#[derive(Clone, Serialize, Deserialize)]
pub struct BufferedFile {
    buffer: u16,
    /// Of the file and the bitmap, as the disk had them.
    checksum: Option<u32>,
}

pub fn buffered_files(memory: &Memory, vdp: &Vdp, devices: &Devices) -> Vec<BufferedFile> {
    let start = memory.word(VRAM_TOP).wrapping_add(1) & 0x3FFF;
    let [BUFFERS_MARK, _, _, _, count @ 1..=16] = read_vram(vdp, start, HEADER.into())[..] else { return Vec::new() };
    let buffers = (0..count.into()).map(|index: u16| start + HEADER + index * BUFFER_SIZE);
    let open = buffers.filter(|buffer| read_vram(vdp, buffer + DRIVE + 1, 1) != [0]);
    open.map(|buffer| BufferedFile { buffer, checksum: checksum(buffer, vdp, devices) }).collect()
}

/// The video address of the copy of a first sector, and the drive that it is from.
fn cached_sector(vdp: &Vdp) -> Option<(u16, usize)> {
    let vram = vdp.vram();
    let address = (vram.len() - COMMON_AREA..=vram.len() - SECTOR).find(|&at| Image::is_image(&vram[at..]))?;
    Some((address as u16, usize::from(vram[address - 1] & 3).checked_sub(1)?))
}

fn first_sector(unit: usize, devices: &Devices) -> Option<&[u8]> {
    devices.drives[unit].as_ref()?.sector(0)
}

/// Takes over what others have written to the images, as the controller is called. One in which the controller has
/// taken sectors, and not yet said so, stays as it is, and so can't be saved.
pub fn refresh(vdp: &mut Vdp, devices: &mut Devices) {
    for unit in 0..devices.drives.len() {
        let cached = cached_sector(vdp).filter(|&(_, its)| its == unit).map(|(address, _)| address);
        if cached.is_some_and(|address| first_sector(unit, devices) != Some(&read_vram(vdp, address, SECTOR))) {
            continue;
        }
        devices.drives[unit].iter_mut().for_each(Drive::refresh);
        if let Some((address, sector)) = cached.zip(first_sector(unit, devices)) {
            write_vram(vdp, address, sector);
        }
    }
}

/// After a snapshot has been restored. If a disk has changed under an open file, the controller forgets its files, and
/// the program gets an error when it next uses one.
pub fn resume(files: &[BufferedFile], memory: &Memory, vdp: &mut Vdp, devices: &mut Devices) {
    devices.drives.iter_mut().flatten().for_each(Drive::refresh);
    if files.iter().any(|file| checksum(file.buffer, vdp, devices) != file.checksum) {
        files.iter().for_each(|file| vdp.store(file.buffer.wrapping_add(DRIVE + 1), 0));
    }
    if let Some((address, unit)) = cached_sector(vdp).filter(|_| buffered_files(memory, vdp, devices).is_empty())
        && let Some(sector) = first_sector(unit, devices)
    {
        write_vram(vdp, address, sector);
    }
}

fn checksum(buffer: u16, vdp: &Vdp, devices: &Devices) -> Option<u32> {
    let mut bytes = read_vram(vdp, buffer.wrapping_add(DRIVE), 11);
    // The name's first bit says that the descriptor has to be written.
    bytes[1] &= 0x7F;
    let name = Name::new(bytes[1..].trim_ascii_end()).ok()?;
    let drive = devices.drives.get(usize::from(bytes[0] & 0x7F).checked_sub(1)?)?.as_ref()?;
    let file = Image::from_bytes(drive.sectors()?.into()).ok()?.read(&name).ok()?;
    Some(crc32fast::hash(&[drive.sector(0)?, &file.to_v9t9(&name)].concat()))
}
