//! The options that say what the console is made of and what is plugged into it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use emu::{Banking, Cartridge, Config, Console, Expansion, Standard};
use workbench::play::Binding;
use workbench::{Home, Launch, Medium, Settings, Setup, Step, firmware};

use crate::destination::{Destinations, Kind};
use crate::host::Host;
use crate::{report, roms};

/// The default is a stock console with 32K, the open firmware and empty drives.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "The console")]
pub struct Machine {
    /// DSK1, then DSK2 to DSK4: a disk image or a folder. Programs can change it [default: DSK1 reads the files
    /// beside FILE, and writes to the folder NAME.saves]
    #[arg(long = "disk", value_name = "PATH")]
    pub disks: Vec<PathBuf>,
    /// A cartridge: NAME8.bin, NAME9.bin or NAME3.bin, one of a set NAMEC.bin, NAMED.bin, NAMEG.bin, an .rpk, a .ctg or a .zip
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
    /// Add what is printed to RS232 to this file
    #[arg(long, value_name = "FILE")]
    pub rs232: Option<PathBuf>,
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
    /// In the window, make a key or a controller's button work the TI's: Space=fire1, W=up2, Up=E, Button2=enter
    #[arg(long = "key", value_name = "KEY=TI")]
    pub bindings: Vec<Binding>,
    /// Run BASIC as it is built for a cartridge, not for a disk
    #[arg(long)]
    pub cartridge: bool,
    /// What RANDOMIZE starts from, 0 to 65535 [default: another each time in a window, and otherwise always the same]
    #[arg(long, value_name = "N")]
    pub seed: Option<u16>,
}

impl Machine {
    pub fn setup(&self) -> Result<Setup> {
        let mut firmware = self.roms.as_deref().map_or_else(|| Ok(firmware::open()), roms::read_firmware)?;
        firmware.speech = self.speech.unwrap_or(firmware.speech.is_some()).then(|| firmware.speech.unwrap_or_default());
        let standard = if self.pal { Standard::Pal } else { Standard::Ntsc };
        let expansion = match (self.sams, self.fast_ram) {
            (true, _) => Expansion::Sams,
            (_, true) => Expansion::Fast,
            _ => Expansion::Standard,
        };
        let mut setup = Setup {
            config: Config { firmware, standard, expansion, cf7: self.cf7, ..Config::default() },
            disks: self.disks.clone(),
            home: None,
            printout: self.pio.clone(),
            serial: self.rs232.clone(),
            seed: self.seed,
            medium: if self.cartridge { Medium::Cartridge } else { Medium::Disk },
            ..Setup::default()
        };
        match (&self.cart, &self.rom) {
            (Some(path), _) => setup.plug_in(&Host, path)?,
            (None, Some(rom)) => setup.config.cartridge = Cartridge::new(rom.clone(), Banking::Forward, Vec::new())?,
            (None, None) => {}
        }
        Ok(setup)
    }

    /// Reads and compiles `file`, and shows what there is to say about it.
    pub fn launch(&self, file: Option<&Path>, settings: &Settings, is_in_window: bool) -> Result<Launch> {
        let mut setup = Setup { home: file.map(Home::beside), ..self.setup()? };
        if is_in_window {
            setup.seed.get_or_insert_with(|| fastrand::u16(..));
            setup.time = chrono::Local::now().naive_local();
        }
        let launch = match file {
            Some(path) => report::telling(|messages| Launch::open(&Host, path, settings, setup, messages))?,
            None => Launch::title(setup),
        };
        let parts = launch.project.iter().flat_map(|project| &project.parts);
        let paced = parts.filter_map(|part| Some((&part.source.path, part.compiled.program.pacing.as_ref()?)));
        for (path, pacing) in paced.filter(|(_, pacing)| pacing.slows_a_loop()) {
            eprintln!("{}: {pacing}", path.display());
        }
        let disks = &launch.setup.disks;
        for (unit, path) in disks.iter().enumerate().filter(|(_, path)| path.is_file()) {
            // TI's controller would keep two tables of free sectors for it.
            ensure!(
                !Destinations::sparing(&disks[..unit]).is_input(path),
                "{} can be in only one drive",
                path.display()
            );
        }
        Ok(launch)
    }

    /// Checks the printer's file and those of `steps`, for a run of `file`.
    pub(crate) fn destinations(&self, file: Option<&Path>, steps: &[Step]) -> Result<Destinations> {
        let inputs = self.disks.iter().chain(&self.cart).map(PathBuf::as_path).chain(file);
        let mut destinations = Destinations::sparing(inputs);
        self.pio.iter().chain(&self.rs232).try_for_each(|path| destinations.claim(path, Kind::Printout))?;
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
        self.setup()?.console(&Host)
    }
}
