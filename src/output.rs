//! Writing machine code in the form that the output's name asks for.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use disks::{Geometry, Name};
use tms9900::asm::Segment;
use xbcompiler::output;

use crate::host_file;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// NAME.dsk, a disk; NAME8.bin, a cartridge; NAME.a99, the listing
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The program's name on the disk and in the menu [default: from FILE's]
    #[arg(long)]
    pub name: Option<String>,
}

impl OutputArgs {
    /// `input` gives the default name.
    pub fn write(&self, input: &Path, segments: &[Segment]) -> Result<()> {
        let name =
            self.name.as_ref().map_or_else(|| default_name(input), |name| Ok(name.to_ascii_uppercase().parse()?))?;
        let file_name = self.output.to_string_lossy().to_ascii_lowercase();
        let bytes = if file_name.ends_with(".dsk") {
            output::disk(segments, &name, Geometry::SSSD)?.as_bytes().to_vec()
        } else if file_name.ends_with("8.bin") {
            output::cartridge(segments, &name.to_string())
        } else {
            bail!("{} must end in .dsk, 8.bin or .a99", self.output.display());
        };
        self.write_bytes(input, &bytes)
    }

    pub fn write_text(&self, input: &Path, text: &str) -> Result<()> {
        self.write_bytes(input, text.as_bytes())
    }

    pub fn write_bytes(&self, input: &Path, bytes: &[u8]) -> Result<()> {
        if self.output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output)) {
            bail!("{} is the input; give the output another name", self.output.display());
        }
        host_file::write(&self.output, bytes, true)
    }
}

/// A name from the file's, or PROGRAM where that is taken or is no name.
fn default_name(input: &Path) -> Result<Name> {
    let own = host_file::name_of(input)
        .ok()
        .filter(|name| !name.as_bytes().starts_with(b"LOA") || name.as_bytes().len() != 4);
    own.map_or_else(|| Ok("PROGRAM".parse()?), Ok)
}
