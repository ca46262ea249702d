//! What can go wrong with a disk or a file.

use std::io;
use std::path::{Path, PathBuf};

use crate::{BadName, Name};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    BadName(#[from] BadName),
    #[error("{0:?} is no file type: try PROGRAM, DV80, DF128, IV254 or IF38")]
    BadKind(String),
    #[error("{0:?} is no disk size: try sssd, dssd, ssdd, dsdd, dssd80, dsdd80 or cf7")]
    BadGeometry(String),
    #[error("there is no file {0}")]
    NotFound(Name),
    #[error("there is a file {0} already")]
    Exists(Name),
    #[error("{0} is write-protected")]
    Protected(Name),
    #[error("{name} needs {needed} sectors, and the disk has {free} free")]
    DiskFull { name: Name, needed: usize, free: usize },
    #[error("a disk holds at most 127 files")]
    DirectoryFull,
    #[error("the free space is in too many pieces to hold {0}")]
    TooFragmented(Name),
    #[error("record {record} has {length} bytes, and the file's records hold {limit}")]
    RecordTooLong { record: usize, length: usize, limit: u8 },
    #[error("a TI file holds at most 65,535 sectors, and 65,535 fixed records")]
    FileTooLarge,
    #[error("it is a PROGRAM file, which has no records")]
    NoRecords,
    #[error("record {0} holds a line end, so the file can't be text")]
    NotText(usize),
    #[error("it is not a sector image of a TI disk")]
    NotAnImage,
    #[error("another program has changed {0} meanwhile, so it is not written over")]
    Changed(String),
    #[error("an HFE or PC99 image, or one in a zip file, is only read: copy its files to a folder or a sector image")]
    ReadOnly,
    #[error(transparent)]
    Damaged(#[from] Damage),
    #[error("{}: {cause}", path.display())]
    Host { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn host(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Host { path: path.to_owned(), cause }
    }
}

/// A way in which an image or a file contradicts itself.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("it is cut short: {missing} bytes are missing")]
    CutShort { missing: usize },
    #[error("its list of tracks is broken")]
    Tracks,
    #[error("sector {0} is not on its track")]
    MissingSector(usize),
    #[error("a record runs past the end of the file's sector {0}")]
    RecordOverrun(usize),
    #[error("it claims {claimed} records, and its sectors hold {held}")]
    RecordCount { claimed: usize, held: usize },
    #[error("the directory points to sector {0}, which holds no file descriptor")]
    BadDescriptor(usize),
    #[error("the directory is out of order, or has a name twice, at {0}")]
    Unsorted(Name),
    #[error("the list of {0}'s sectors is broken")]
    BrokenChain(Name),
    #[error("sector {sector} of {name} belongs to another file too")]
    Shared { name: Name, sector: usize },
    #[error("sector {sector} of {name} is marked free")]
    MarkedFree { name: Name, sector: usize },
    #[error("{0} sectors are marked used and belong to no file")]
    Lost(usize),
    #[error("{name}: {damage}")]
    InFile { name: Name, damage: Box<Damage> },
}
