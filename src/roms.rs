//! `xb99 roms`, and firmware as files.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use emu::Firmware;
use workbench::firmware;

const CONSOLE_ROM: &str = "994AROM.BIN";
const CONSOLE_GROM: &str = "994AGROM.BIN";
const DISK_ROM: &str = "DISK.BIN";
const SPEECH_ROM: &str = "SPCHROM.BIN";
const ROM_SIZE: usize = 0x2000;
/// The last GROM may be without its unused 2K.
const GROM_SIZES: RangeInclusive<usize> = 0x5800..=0x6000;
const LARGEST_ROM: u64 = 1 << 20;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write the open firmware as 994AROM.BIN and 994AGROM.BIN, for other emulators
    Export {
        /// The folder to write to
        dir: PathBuf,
        /// Replace other firmware that is there
        #[arg(long)]
        force: bool,
    },
}

pub fn run(Command::Export { dir, force }: &Command) -> Result<()> {
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))?;
    let files = [(dir.join(CONSOLE_ROM), roms_open::CONSOLE_ROM), (dir.join(CONSOLE_GROM), roms_open::CONSOLE_GROM)];
    for (path, bytes) in &files {
        if !force && fs::read(path).is_ok_and(|old| old != *bytes) {
            bail!("{} is other firmware; --force replaces it", path.display());
        }
    }
    files.iter().try_for_each(|(path, bytes)| Ok(disks::replace(path, bytes)?))
}

/// The firmware in a folder. The disk controller's and the Speech Synthesizer's ROMs may be missing.
pub fn read_firmware(dir: &Path) -> Result<Firmware> {
    let entries = fs::read_dir(dir).with_context(|| format!("cannot read the folder {}", dir.display()))?;
    let paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    let optional = |name: &str| {
        let path = paths.iter().find(|path| path.file_name().is_some_and(|found| found.eq_ignore_ascii_case(name)));
        path.map(|path| disks::read_limited(path, LARGEST_ROM)).transpose()
    };
    let required = |name: &str| optional(name)?.with_context(|| format!("there is no {name} in {}", dir.display()));
    let (rom, grom) = (required(CONSOLE_ROM)?, required(CONSOLE_GROM)?);
    ensure!(rom.len() == ROM_SIZE, "{CONSOLE_ROM} has {} bytes, where a console's has {ROM_SIZE}", rom.len());
    ensure!(
        GROM_SIZES.contains(&grom.len()),
        "{CONSOLE_GROM} has {} bytes, where a console's three GROMs at 8K intervals have 24576",
        grom.len()
    );
    let is_open = [firmware::open(), firmware::of_0_1_0()].iter().any(|open| open.rom == rom && open.grom == grom);
    let (disk_controller, speech) = (optional(DISK_ROM)?, optional(SPEECH_ROM)?);
    let mut firmware = Firmware { is_open, disk_controller, speech, ..firmware::open() };
    firmware.replace_console(rom, grom);
    Ok(firmware)
}
