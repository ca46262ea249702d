//! What a console is built from.

use std::collections::BTreeMap;

use disks::{Name, TiFile};
use serde::{Deserialize, Serialize};
use tms9900::Cycles;

use crate::{Cartridge, Entries};

/// The processor's clock.
pub const CYCLES_PER_SECOND: Cycles = 3_000_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Standard {
    /// The TMS9918A: 262 lines, 59.92 frames a second.
    #[default]
    Ntsc,
    /// The TMS9929A: 313 lines, 50.16 frames a second.
    Pal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Expansion {
    /// TI's 32K, behind the 8-bit multiplexer.
    #[default]
    Standard,
    /// 32K on the 16-bit bus, with no wait states.
    Fast,
    /// The 1 MB SAMS card.
    Sams,
    /// A bare console.
    Absent,
}

#[derive(Clone, Debug, Default)]
pub struct Firmware {
    pub rom: Vec<u8>,
    /// GROMs 0 to 2, at 8K intervals.
    pub grom: Vec<u8>,
    /// The stub that hands disk and printer requests to the host.
    pub host_card: Vec<u8>,
    /// TI's disk DSR. With it, the console has TI's controller and its FD1771.
    pub disk_controller: Option<Vec<u8>>,
    /// The Speech Synthesizer's vocabulary. With it, even if it is empty, the console has the synthesizer.
    pub speech: Option<Vec<u8>>,
    /// Whether `rom` and `grom` are the open ones, which a saved state may hold.
    pub is_open: bool,
    /// Without them, `rom` may be entered anywhere.
    pub entries: Option<Entries>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the {part} has {found} bytes, where {least} to {most} are expected")]
pub struct FirmwareError {
    part: &'static str,
    found: usize,
    least: usize,
    most: usize,
}

impl Firmware {
    /// Another ROM has other entries, which are not known.
    pub fn replace_console(&mut self, rom: Vec<u8>, grom: Vec<u8>) {
        if rom != self.rom {
            self.entries = None;
        }
        (self.rom, self.grom) = (rom, grom);
    }

    pub(crate) fn check(&self) -> Result<(), FirmwareError> {
        let parts = [
            ("console ROM", Some(&self.rom), 0x2000, 0x2000),
            ("console GROM", Some(&self.grom), 0x1800, 0x6000),
            ("host card's ROM", Some(&self.host_card), 0, 0x2000),
            ("disk controller's ROM", self.disk_controller.as_ref(), 0x1FF0, 0x2000),
            ("speech ROM", self.speech.as_ref(), 0, 0x4_0000),
        ];
        parts.into_iter().try_for_each(|(part, bytes, least, most)| match bytes.map(Vec::len) {
            Some(found) if !(least..=most).contains(&found) => Err(FirmwareError { part, found, least, most }),
            _ => Ok(()),
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub firmware: Firmware,
    pub cartridge: Cartridge,
    /// Whether the cartridge was compiled for this run, and so goes into a saved state.
    pub is_cartridge_built: bool,
    /// Files that were compiled for this run. Every drive loads and reads them ahead of its disk's, and lists none.
    pub built_files: BTreeMap<Name, TiFile>,
    pub standard: Standard,
    pub expansion: Expansion,
    /// Keep 8 more bytes at the top of video RAM, as the CF7+ and nanoPEB do.
    pub cf7: bool,
}

impl Config {
    /// Tells machines apart, so that a saved state is only put into the one that it came from.
    pub(crate) fn fingerprint(&self) -> u32 {
        let Firmware { rom, grom, disk_controller, speech, .. } = &self.firmware;
        let options =
            [self.standard as u8, self.expansion as u8, disk_controller.is_some().into(), speech.is_some().into()];
        let mut hasher = crc32fast::Hasher::new();
        [rom, grom, &self.cartridge.rom, &self.cartridge.grom, &options[..]]
            .iter()
            .for_each(|part| hasher.update(part));
        self.built_files.iter().for_each(|(name, file)| hasher.update(&file.to_v9t9(name)));
        hasher.finalize()
    }
}
