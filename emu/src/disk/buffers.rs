//! The files that TI's controller has open. It keeps their descriptors in video memory (fact 44), so a snapshot brings
//! old ones back, and closing one of those would cut its file down to what it was.

use disks::{Disk, Image, Name};
use serde::{Deserialize, Serialize};

use super::Devices;
use super::pab::read_vram;
use crate::Vdp;
use crate::memory::Memory;

pub const VRAM_TOP: u16 = 0x8370;
pub const BUFFERS_MARK: u8 = 0xAA;
pub const BUFFER_SIZE: u16 = 518;
const HEADER: u16 = 5;
/// Where a buffer has its drive's number. The descriptor follows, and starts with the name.
const DRIVE: u16 = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct BufferedFile {
    buffer: u16,
    /// Of the file as its disk had it.
    checksum: Option<u32>,
}

pub fn buffered_files(memory: &Memory, vdp: &Vdp, devices: &Devices) -> Vec<BufferedFile> {
    let start = memory.word(VRAM_TOP).wrapping_add(1) & 0x3FFF;
    let [BUFFERS_MARK, _, _, _, count @ 1..=16] = read_vram(vdp, start, HEADER.into())[..] else { return Vec::new() };
    let buffers = (0..count.into()).map(|index: u16| start + HEADER + index * BUFFER_SIZE);
    let open = buffers.filter(|buffer| read_vram(vdp, buffer + DRIVE + 1, 1) != [0]);
    open.map(|buffer| BufferedFile { buffer, checksum: checksum(buffer, vdp, devices) }).collect()
}

/// Makes the controller forget each file that has changed on its disk. The program gets an error when it next uses one.
pub fn close_changed(files: &[BufferedFile], vdp: &mut Vdp, devices: &mut Devices) {
    for file in files {
        devices.refresh_images();
        if checksum(file.buffer, vdp, devices) != file.checksum {
            vdp.store(file.buffer.wrapping_add(DRIVE + 1), 0);
        }
    }
}

fn checksum(buffer: u16, vdp: &Vdp, devices: &Devices) -> Option<u32> {
    let mut bytes = read_vram(vdp, buffer.wrapping_add(DRIVE), 11);
    // The name's first bit says that the descriptor has to be written.
    bytes[1] &= 0x7F;
    let name = Name::new(bytes[1..].trim_ascii_end()).ok()?;
    let drive = devices.drives.get(usize::from(bytes[0] & 0x7F).checked_sub(1)?)?.as_ref()?;
    let file = Image::from_bytes(drive.sectors()?.into()).ok()?.read(&name).ok()?;
    Some(crc32fast::hash(&file.to_v9t9(&name)))
}
