//! The options that say where a build goes.

use std::path::PathBuf;

use disks::{Geometry, Name};

#[derive(Clone, Default, clap::Args)]
pub struct OutputArgs {
    /// NAME.dsk, a disk; NAME8.bin or NAME.rpk, a cartridge; NAMEG.bin, one with a GROM; NAME.html, a web page; NAME.a99, the listing; with --format, a folder
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The program's name on the disk and in the menu [default: from FILE's]
    #[arg(long, value_parser = capitals)]
    pub name: Option<Name>,
    /// Write loose TIFILES files into the folder OUT
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// The disk's: sssd (90K), dssd or ssdd (180K), dsdd or dssd80 (360K), cf7 (400K), dsdd80 (720K) [default: sssd]
    #[arg(long, conflicts_with = "format")]
    pub size: Option<Geometry>,
    /// Put a data file beside the program, or all the other files of a disk image
    #[arg(long, value_name = "FILE")]
    pub add: Vec<PathBuf>,
    /// Replace OUT, or the files on it that are in the way, even if they are not from an earlier build
    #[arg(long)]
    pub force: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For Editor/Assembler's option 5
    Ea5,
    /// For Extended BASIC's OLD and RUN
    Xb,
}

fn capitals(name: &str) -> Result<Name, disks::BadName> {
    name.to_ascii_uppercase().parse()
}

impl OutputArgs {
    /// Whether the output's name ends so, in either case.
    pub fn ends_with(&self, ending: &str) -> bool {
        self.output.to_string_lossy().to_ascii_lowercase().ends_with(ending)
    }
}
