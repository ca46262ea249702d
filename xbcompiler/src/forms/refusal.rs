//! Why a file gives no program.

use disks::FileKind;

/// The most bytes that a program may have, as text or as a listing. It is more than any disk image has, too.
pub const MAX_SOURCE_BYTES: usize = 2 << 20;

/// Why a file holds no program to read.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("the file has more than {} MB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("the file holds no BASIC lines")]
    Empty,
    #[error("the file is neither text nor a saved BASIC program")]
    Binary,
    #[error("the file is a web page, not a program")]
    WebPage,
    #[error("the file holds {0} data, not a BASIC program")]
    Data(FileKind),
    #[error("the file is already machine code: an Editor/Assembler option 5 image")]
    MemoryImage,
    #[error("the file is already machine code: its BASIC lines only start {0} bytes that are hidden behind them")]
    Loader(usize),
    #[error("the program is cut short: {0} bytes are missing")]
    CutShort(usize),
    #[error("the program is damaged: {0}")]
    Damaged(String),
    #[error("the disk has no BASIC program")]
    NoProgram { has_machine_code: bool },
    #[error("the disk has no LOAD, and several programs: {0}")]
    SeveralPrograms(String),
    #[error("the file can't be read: {0}")]
    Disk(#[from] disks::Error),
}

/// Almost any text reads as BASIC, so one would get an error for each row.
pub fn is_web_page(text: &str) -> bool {
    let opens_with = |tag: &str| text.trim_start().get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
    ["<!doctype", "<!--", "<?xml", "<html", "<head", "<body"].into_iter().any(opens_with)
}

impl Refusal {
    pub fn is_machine_code(&self) -> bool {
        matches!(self, Refusal::MemoryImage | Refusal::Loader(_) | Refusal::NoProgram { has_machine_code: true })
    }

    pub fn help(&self) -> &'static str {
        match self {
            _ if self.is_machine_code() => {
                "give the BASIC source that it was made from; `xb99 run` starts machine code"
            }
            Refusal::WebPage => "open it in a browser, to play its game or to copy its listing",
            Refusal::SeveralPrograms(_) => "take one out with `xb99 disk extract DISK NAME`",
            Refusal::CutShort(_) | Refusal::Damaged(_) | Refusal::Disk(_) => "copy or transfer it again, as binary",
            _ => "give a listing, a saved program, a MERGE file, or a disk image that holds one",
        }
    }
}
