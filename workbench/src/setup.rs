//! What a console is made of, and what is plugged into it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use emu::{Config, Console, Drive};

use crate::files::Files;
use crate::home::Home;
use crate::{cartridge, firmware};

const DRIVES: usize = 3;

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
    /// What RANDOMIZE starts from. Without one, every run is the same.
    pub seed: Option<u16>,
    pub medium: Medium,
}

/// A stock console with 32K, the open firmware and empty drives.
impl Default for Setup {
    fn default() -> Setup {
        let config = Config { firmware: firmware::open(), ..Config::default() };
        Setup { config, disks: Vec::new(), home: None, printout: None, seed: None, medium: Medium::Disk }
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
        console.attach_printer(match &self.printout {
            Some(path) => files.appender(path),
            None => Box::new(|_| Err("the program prints to PIO; --pio FILE gives it a file to print to".into())),
        });
        Ok(console)
    }
}

/// With a folder or a sector image in it.
pub fn drive(files: &dyn Files, path: &Path) -> Result<Drive> {
    match files.list(path) {
        Some(_) => Ok(Drive::files(files.folder(path)?)),
        None => files.image(path).with_context(|| format!("cannot use {} as a disk", path.display())),
    }
}
