//! What a console is made of, and what is plugged into it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::{NaiveDate, NaiveDateTime};
use disks::Image;
use emu::{Config, Console, Drive, Output, Sink};

use crate::files::Files;
use crate::home::Home;
use crate::{archive, cartridge, firmware};

const DRIVES: usize = 4;

/// Which of its built forms a project is run in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Medium {
    #[default]
    Disk,
    Cartridge,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub config: Config,
    /// Sector images and folders, from DSK1 on.
    pub disks: Vec<PathBuf>,
    /// DSK1, if there are no `disks`.
    pub home: Option<Home>,
    /// The file that PIO adds to.
    pub printout: Option<PathBuf>,
    /// The file that RS232 adds to.
    pub serial: Option<PathBuf>,
    /// What CLOCK says at power-up.
    pub time: NaiveDateTime,
    /// What RANDOMIZE starts from. Without one, every run is the same.
    pub seed: Option<u16>,
    pub medium: Medium,
}

/// A stock console with 32K, the open firmware and empty drives.
impl Default for Setup {
    fn default() -> Setup {
        let config = Config { firmware: firmware::open(), ..Config::default() };
        let time = NaiveDate::from_ymd_opt(1981, 6, 1).unwrap_or_default().into();
        Setup {
            config,
            disks: Vec::new(),
            home: None,
            printout: None,
            serial: None,
            time,
            seed: None,
            medium: Medium::Disk,
        }
    }
}

impl Setup {
    pub fn plug_in(&mut self, files: &dyn Files, path: &Path) -> Result<()> {
        self.config.cartridge = cartridge::read(files, path)?;
        Ok(())
    }

    pub fn has_cartridge(&self) -> bool {
        self.config.cartridge != emu::Cartridge::default()
    }

    fn home(&self) -> Option<&Home> {
        self.home.as_ref().filter(|_| self.disks.is_empty())
    }

    /// Where each drive's files are, in words.
    pub(crate) fn places(&self) -> Vec<String> {
        let shown = |path: &Path| match path == Path::new(".") {
            true => "the program's folder".into(),
            false => path.display().to_string(),
        };
        let home = self.home().map(|home| format!("{} or {}", shown(&home.given), home.saves.display()));
        self.disks.iter().map(|path| path.display().to_string()).chain(home).collect()
    }

    /// Just switched on.
    pub fn console(&self, files: &dyn Files) -> Result<Console> {
        let mut console = Console::new(&self.config).context("this is not a TI-99/4A's firmware")?;
        ensure!(self.disks.len() <= DRIVES, "there are {DRIVES} drives, and {} disks", self.disks.len());
        for (unit, path) in self.disks.iter().enumerate() {
            console.insert_disk(unit, drive(files, path)?);
        }
        if let Some(home) = self.home() {
            console.insert_disk(0, Drive::files(home.disk(files)?));
        }
        if let Some(first) = self.disks.first() {
            console.attach_tape(files.folder_to_be(&Home::beside(first).saves));
        }
        for (output, name, path) in [(Output::Pio, "PIO", &self.printout), (Output::Rs232, "RS232", &self.serial)] {
            let advice =
                format!("the program prints to {name}; --{} FILE gives it a file to print to", name.to_lowercase());
            let sink: Sink = match path {
                Some(path) => files.appender(path),
                None => Box::new(move |_| Err(advice.clone())),
            };
            console.attach_printer(output, sink);
        }
        let time = self.time;
        console.attach_clock(Box::new(move |seconds| {
            (time + Duration::from_secs(seconds)).format("%w,%m/%d/%y,%H:%M:%S").to_string()
        }));
        Ok(console)
    }
}

/// With a folder or a sector image in it.
pub fn drive(files: &dyn Files, path: &Path) -> Result<Drive> {
    match files.list(path) {
        Some(_) => Ok(Drive::files(files.folder(path)?)),
        None => image_drive(files, path).with_context(|| format!("cannot use {} as a disk", path.display())),
    }
}

fn image_drive(files: &dyn Files, path: &Path) -> Result<Drive> {
    let mut bytes = files.read(path, disks::LARGEST_FILE)?;
    if archive::is_zip(&bytes) {
        bytes = archive::disk_in(&bytes)?.context("it holds no disk image")?;
    } else if !disks::is_track_image(&bytes) {
        return files.image(path);
    }
    Ok(Drive::image(Image::from_bytes(bytes)?, |_: &[u8]| Err(disks::Error::ReadOnly)))
}
