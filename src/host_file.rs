//! What the subcommands share in handing files and text to the host.

use std::io::{ErrorKind, Write, stdout};
use std::path::Path;

use anyhow::{Context, Result, bail};
use disks::{FileKind, Headed, Name, TiFile};
use workbench::name_of;

/// How a TI file is kept on the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Wrapping {
    /// With a TIFILES header, for TIPI and most emulators
    #[default]
    Tifiles,
    /// With a V9T9 header
    V9t9,
    /// The contents alone: text for DISPLAY/VARIABLE, otherwise bytes
    Plain,
}

impl Wrapping {
    pub fn wrap(self, name: &Name, file: &TiFile) -> Result<Vec<u8>> {
        match self {
            Wrapping::Tifiles => Ok(file.to_tifiles(name)),
            Wrapping::V9t9 => Ok(file.to_v9t9(name)),
            Wrapping::Plain => file.to_plain().with_context(|| format!("{name} needs a header")),
        }
    }
}

/// The TI file that a host file holds or stands for. `given_name` and `kind` overrule what would be guessed.
pub fn unwrap(path: &Path, bytes: &[u8], given_name: Option<Name>, kind: Option<FileKind>) -> Result<(Name, TiFile)> {
    let Headed { name, file } = match Headed::read(bytes)? {
        Some(headed) => headed,
        None => {
            let kind = kind.unwrap_or_else(|| FileKind::of_plain(bytes));
            let file = TiFile::from_plain(kind, bytes).with_context(|| format!("it is no {kind} file; see --type"))?;
            Headed { name: None, file }
        }
    };
    if let Some(kind) = kind.filter(|&kind| kind != file.kind()) {
        bail!("its header says that it is {}, not {kind}", file.kind());
    }
    Ok((given_name.or(name).map_or_else(|| name_of(path), Ok)?, file))
}

pub fn refuse_existing(path: &Path, force: bool) -> Result<()> {
    if !force && path.symlink_metadata().is_ok() {
        bail!("{} exists; --force replaces it", path.display());
    }
    Ok(())
}

/// Writes a whole file, over another only if `force`.
pub fn write(path: &Path, bytes: &[u8], force: bool) -> Result<()> {
    refuse_existing(path, force)?;
    Ok(if force { disks::replace(path, bytes) } else { disks::create_new(path, bytes) }?)
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot write the output"),
        _ => Ok(()),
    }
}
