//! The one rule for every output and recording: it never goes over an input, or over a file of another kind.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use disks::{FileKind, Headed, Image};

/// The first row of a listing, after its sign for a comment.
pub const LISTING_HEADING: &str = "A listing from xb99 build, which writes over it";
/// Enough of a file to tell its kind by.
const SAMPLE_BYTES: u64 = 4 << 20;
/// Starts a printer's codes.
const ESCAPE: u8 = 27;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Png,
    Gif,
    Wav,
    SavedState,
    StateJson,
    Profile,
    Listing,
    Rpk,
    GamePage,
    /// A cartridge's, or bytes of no known kind.
    Rom,
    DiskImage,
    TiFile,
    Source,
    /// Text that is nothing else, or with a printer's codes among it.
    Printout,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Kind::Png => "PNG picture",
            Kind::Gif => "GIF recording",
            Kind::Wav => "WAV recording",
            Kind::SavedState => "saved state",
            Kind::StateJson => "file from --state",
            Kind::Profile => "profile",
            Kind::Listing => "listing from `xb99 build`",
            Kind::Rpk => "cartridge",
            Kind::GamePage => "game from `xb99 build`",
            Kind::Rom => "ROM",
            Kind::DiskImage => "disk image",
            Kind::TiFile => "TI file",
            Kind::Source => "program",
            Kind::Printout => "printout",
        })
    }
}

impl Kind {
    fn of(path: &Path, bytes: &[u8]) -> Kind {
        let holds = |text: &str| bytes.windows(text.len()).any(|found| found == text.as_bytes());
        let is_named = |ending: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(ending));
        // 0.1.0 wrote no heading.
        let is_old_listing = || match is_named("ir") {
            true => holds(" END_PROGRAM\n") || holds(" LOOP_FOREVER\n") || holds(" jump L_"),
            false => bytes.starts_with(b"LAST_CHARACTER EQU "),
        };
        match bytes {
            [0x89, b'P', b'N', b'G', ..] => Kind::Png,
            [b'G', b'I', b'F', b'8', ..] => Kind::Gif,
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => Kind::Wav,
            [b'P', b'K', 3, 4, ..] if holds("layout.xml") => Kind::Rpk,
            [b'{', ..] if holds("\"line_runs\"") => Kind::Profile,
            [b'{', ..] if holds("\"stuck\"") && holds("\"vram\"") => Kind::StateJson,
            [_, b' ', rest @ ..] if rest.starts_with(LISTING_HEADING.as_bytes()) => Kind::Listing,
            [0xAA, ..] => Kind::Rom,
            _ if bytes.starts_with(workbench::GAME_PAGE_HEADING.as_bytes()) => Kind::GamePage,
            _ if emu::is_saved_state(bytes) => Kind::SavedState,
            _ if Image::is_image(bytes) => Kind::DiskImage,
            _ if !matches!(Headed::read(bytes), Ok(None)) => Kind::TiFile,
            _ if is_old_listing() => Kind::Listing,
            _ if ["bas", "xb", "a99", "asm"].into_iter().any(is_named) => Kind::Source,
            _ if FileKind::of_plain(bytes) == FileKind::Program && !bytes.contains(&ESCAPE) => Kind::Rom,
            _ if FileKind::of_plain(bytes) == FileKind::Program && is_named("bin") => Kind::Rom,
            _ => Kind::Printout,
        }
    }
}

/// A command's outputs, checked before it starts on them.
#[derive(Default)]
pub struct Destinations {
    inputs: Vec<PathBuf>,
    claimed: Vec<(PathBuf, Kind)>,
}

impl Destinations {
    pub fn sparing(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Destinations {
        Destinations { inputs: inputs.into_iter().map(Into::into).collect(), claimed: Vec::new() }
    }

    /// By any of its names, links included.
    pub fn is_input(&self, path: &Path) -> bool {
        // Comparing opens both, which would wait for ever on a pipe.
        let is_plain = |path: &Path| path.is_file() || path.is_dir();
        let is_same = |input: &PathBuf| {
            is_plain(input) && is_plain(path) && same_file::is_same_file(input, path).unwrap_or(false)
        };
        self.inputs.iter().any(is_same)
    }

    /// No `--force` lifts this half of the rule.
    pub fn refuse_input(&self, path: &Path) -> Result<()> {
        ensure!(!self.is_input(path), "{} is the input; give the output another name", path.display());
        Ok(())
    }

    /// A device, a pipe or an empty file takes any kind.
    pub fn claim(&mut self, path: &Path, kind: Kind) -> Result<()> {
        self.refuse_input(path)?;
        let (name, whole) = (path.display(), std::path::absolute(path)?);
        if path.exists() && !path.is_file() {
            return Ok(());
        }
        let is_taken = self.claimed.iter().any(|(other, its)| *other == whole && *its != kind);
        ensure!(!is_taken, "{name} is named for two outputs");
        self.claimed.push((whole, kind));
        let mut old = Vec::new();
        if path.is_file() {
            let read = File::open(path).and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut old));
            read.with_context(|| format!("cannot read {name}"))?;
        }
        ensure!(
            old.is_empty() || Kind::of(path, &old) == kind,
            "{name} exists and is no {kind}; give the output another name, or remove that file"
        );
        Ok(())
    }

    pub fn write(&mut self, path: &Path, kind: Kind, bytes: &[u8]) -> Result<()> {
        self.claim(path, kind)?;
        Ok(disks::replace(path, bytes)?)
    }
}
