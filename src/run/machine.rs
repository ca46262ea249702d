//! The options that say what the console is made of and what is plugged into it.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use disks::{Folder, ImageFile};
use emu::{Banking, Cartridge, Config, Console, Drive, Expansion, Sink, Standard};

use super::{Step, cartridge};
use crate::destination::{Destinations, Kind};
use crate::roms;

const DRIVES: usize = 3;

/// The default is a stock console with 32K, the open firmware and empty drives.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "The console")]
pub struct Machine {
    /// DSK1, then DSK2 and DSK3: a sector image or a folder. Programs can change it
    #[arg(long = "disk", value_name = "PATH")]
    pub disks: Vec<PathBuf>,
    /// A cartridge: NAME8.bin, NAME9.bin or NAME3.bin, one of a set NAMEC.bin, NAMED.bin, NAMEG.bin, or an .rpk
    #[arg(long, value_name = "FILE")]
    pub cart: Option<PathBuf>,
    /// The contents of a NAME8.bin, for the slot if `cart` leaves it empty.
    #[arg(skip)]
    pub rom: Option<Vec<u8>>,
    /// TI's firmware in place of the open one: 994AROM.BIN, 994AGROM.BIN, and if wanted DISK.BIN and SPCHROM.BIN
    #[arg(long, value_name = "DIR")]
    pub roms: Option<PathBuf>,
    /// Add what is printed to PIO to this file
    #[arg(long, value_name = "FILE")]
    pub pio: Option<PathBuf>,
    /// A European console, with 50 frames a second
    #[arg(long)]
    pub pal: bool,
    /// A 1 MB SAMS card in place of the 32K
    #[arg(long)]
    pub sams: bool,
    /// The 32K on the 16-bit bus, without wait states
    #[arg(long, conflicts_with = "sams")]
    pub fast_ram: bool,
    /// Keep 8 more bytes at the top of video RAM, as a CF7+ or nanoPEB does
    #[arg(long)]
    pub cf7: bool,
    /// Whether the Speech Synthesizer is plugged in [default: if --roms has its vocabulary]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub speech: Option<bool>,
}

impl Machine {
    pub fn config(&self) -> Result<Config> {
        let mut firmware = self.roms.as_deref().map_or_else(|| Ok(roms::open_firmware()), roms::read_firmware)?;
        firmware.speech = self.speech.unwrap_or(firmware.speech.is_some()).then(|| firmware.speech.unwrap_or_default());
        let cartridge = match (&self.cart, &self.rom) {
            (Some(path), _) => cartridge::read(path)?,
            (None, Some(rom)) => Cartridge::new(rom.clone(), Banking::Forward, Vec::new())?,
            (None, None) => Cartridge::default(),
        };
        if let (Some(path), None, true) =
            (&self.cart, &self.roms, cartridge.has_grom_program() && !cartridge.has_rom_program())
        {
            bail!(
                "{} is a GROM cartridge, and the open firmware has no GPL interpreter to run it. \
                 Give --roms DIR, a folder with TI's 994AROM.BIN and 994AGROM.BIN",
                path.display()
            );
        }
        let standard = if self.pal { Standard::Pal } else { Standard::Ntsc };
        let expansion = match (self.sams, self.fast_ram) {
            (true, _) => Expansion::Sams,
            (_, true) => Expansion::Fast,
            _ => Expansion::Standard,
        };
        let is_cartridge_built = self.cart.is_none() && self.rom.is_some();
        Ok(Config { firmware, cartridge, is_cartridge_built, standard, expansion, cf7: self.cf7, ..Config::default() })
    }

    /// Checks the printer's file and those of `steps`, for a run of `file`.
    pub(crate) fn destinations(&self, file: Option<&Path>, steps: &[Step]) -> Result<Destinations> {
        let inputs = self.disks.iter().chain(&self.cart).map(PathBuf::as_path).chain(file);
        let mut destinations = Destinations::sparing(inputs);
        self.pio.iter().try_for_each(|path| destinations.claim(path, Kind::Printout))?;
        for step in steps {
            match step {
                Step::Png(path) => destinations.claim(path, Kind::Png)?,
                Step::Save(path) => destinations.claim(path, Kind::SavedState)?,
                _ => {}
            }
        }
        Ok(destinations)
    }

    /// The console, just switched on.
    pub fn build(&self) -> Result<Console> {
        let mut console = Console::new(&self.config()?).context("this is not a TI-99/4A's firmware")?;
        if self.disks.len() > DRIVES {
            bail!("there are {DRIVES} drives, and {} disks", self.disks.len());
        }
        let places: Vec<_> = self.disks.iter().map(|path| path.canonicalize().ok()).collect();
        for (unit, path) in self.disks.iter().enumerate() {
            // Each drive has its own copy of an image, so one would undo the other's changes.
            if path.is_file() && places[..unit].contains(&places[unit]) {
                bail!("{} can be in only one drive", path.display());
            }
            console.insert_disk(unit, drive(path)?);
        }
        console.attach_printer(self.pio.clone().map_or_else(no_printer, printer));
        Ok(console)
    }
}

pub fn drive(path: &Path) -> Result<Drive> {
    if path.is_dir() {
        return Ok(Drive::files(Box::new(Folder::open(path)?)));
    }
    let file = ImageFile::open(path).with_context(|| format!("cannot use {} as a disk", path.display()))?;
    Ok(Drive::image(file.image().clone(), file))
}

fn printer(path: PathBuf) -> Sink {
    Box::new(move |bytes| {
        let file = OpenOptions::new().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(bytes)).map_err(|error| format!("{}: {error}", path.display()))
    })
}

fn no_printer() -> Sink {
    Box::new(|_| Err("the program prints to PIO; --pio FILE gives it a file to print to".into()))
}
