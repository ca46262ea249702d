//! The forms that programs come in, each told by its contents and read into the same tokens and tree.

mod bytecode;
mod disk;
mod included;
mod listing;
mod machine_code;
mod saved;
mod text;
mod wrapped;
mod writer;

pub use crate::diagnostic::Included;
pub(crate) use bytecode::encode as line_bytes;
pub(crate) use disk::file_in;
use disks::option5::Part;
use disks::{FileKind, Headed, Image, RecordFormat, TiFile};
pub use included::{Include, Includer, Place, Places};
pub use listing::listing;
pub use machine_code::Embedded;
pub use wrapped::{Wrapped, wrapped};
pub use writer::{SaveAs, SaveError, save};

use self::bytecode::StoredLine;
use crate::diagnostic::{Report, Span};
use crate::syntax::ast::{Dialect, LineNumber, Program};
use crate::syntax::{TokenLine, dialect, parser};

/// The most bytes that a program may have, as text or as a listing. It is more than any disk image has, too.
pub const MAX_SOURCE_BYTES: usize = 2 << 20;

/// A program, whatever form it came in.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// What spans point into: the user's own text with LF for its line ends, or a saved program's listing.
    pub text: String,
    pub tokens: Vec<TokenLine>,
    pub program: Program,
    pub labels: Vec<Label>,
    /// Its CONST rows, each with its line end.
    pub constants: String,
    /// Whether it is a text that does without line numbers.
    pub is_structured: bool,
    pub included: Vec<Included>,
    pub embedded: Option<Embedded>,
    /// Whether the input was refused for being machine code, which can be run but not compiled.
    pub is_machine_code: bool,
}

/// Where a text with labels defines one.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub name: String,
    pub span: Span,
    pub line: LineNumber,
}

/// Why a file holds no program to read.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("the file has more than {} MB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("the file holds no BASIC lines")]
    Empty,
    #[error("the file is neither text nor a saved BASIC program")]
    Binary,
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

impl Refusal {
    fn is_machine_code(&self) -> bool {
        matches!(self, Refusal::MemoryImage | Refusal::Loader(_) | Refusal::NoProgram { has_machine_code: true })
    }

    fn help(&self) -> &'static str {
        match self {
            _ if self.is_machine_code() => {
                "give the BASIC source that it was made from; `xb99 run` starts machine code"
            }
            Refusal::SeveralPrograms(_) => "take one out with `xb99 disk extract DISK NAME`",
            Refusal::CutShort(_) | Refusal::Damaged(_) | Refusal::Disk(_) => "copy or transfer it again, as binary",
            _ => "give a listing, a saved program, a MERGE file, or a disk image that holds one",
        }
    }
}

/// A program out of its wrapping.
enum Contents {
    Text(text::Text),
    Stored(Vec<StoredLine>, Option<Embedded>),
}

/// Reads a program in any form. If the report gains an error, the program may lack lines and must not be built.
pub fn read(bytes: &[u8], report: &mut Report) -> Source {
    read_as(bytes, None, report)
}

/// The same, in the dialect of [`crate::Options::dialect`].
pub fn read_as(bytes: &[u8], named: Option<Dialect>, report: &mut Report) -> Source {
    read_in(bytes, named, Surroundings::default(), report)
}

/// What a text may depend on beside itself.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    pub includer: Option<&'a dyn Includer>,
    /// Whether the rows that start with `#` count.
    pub is_debug_build: bool,
}

/// The same, for a program that may include others.
pub fn read_in(bytes: &[u8], named: Option<Dialect>, surroundings: Surroundings, report: &mut Report) -> Source {
    let source = contents(bytes, report).and_then(|contents| match contents {
        Contents::Text(text) => Ok(text::read(text, named, surroundings, report)),
        Contents::Stored(lines, embedded) => read_stored(lines, named, report).map(|it| Source { embedded, ..it }),
    });
    match source {
        Ok(source) if source.tokens.is_empty() && !report.has_errors() => refuse(&Refusal::Empty, report),
        Ok(source) => source,
        Err(refusal) => refuse(&refusal, report),
    }
}

fn refuse(refusal: &Refusal, report: &mut Report) -> Source {
    report.error(None, refusal.to_string()).help(refusal.help());
    let program = Program { lines: Vec::new(), dialect: Dialect::Both };
    Source {
        text: String::new(),
        tokens: Vec::new(),
        program,
        labels: Vec::new(),
        constants: String::new(),
        is_structured: false,
        included: Vec::new(),
        embedded: None,
        is_machine_code: refusal.is_machine_code(),
    }
}

fn contents(bytes: &[u8], report: &mut Report) -> Result<Contents, Refusal> {
    if bytes.len() > MAX_SOURCE_BYTES {
        Err(Refusal::TooLarge)
    } else if Image::is_image(bytes) {
        file_contents(&disk::program_on(&Image::from_bytes(bytes.to_vec())?)?, report)
    } else if let Some(headed) = Headed::read(bytes)? {
        file_contents(&headed.file, report)
    } else if saved::is_program(bytes) {
        machine_code::set_aside(saved::program(bytes)?, report)
    } else if let Some(records) = saved::bare_long(bytes) {
        machine_code::set_aside(saved::long(&records)?, report)
    } else if Part::read(bytes).is_some() {
        Err(Refusal::MemoryImage)
    } else {
        text::Text::from_host(bytes).map(Contents::Text).ok_or(Refusal::Binary)
    }
}

fn file_contents(file: &TiFile, report: &mut Report) -> Result<Contents, Refusal> {
    let image = match file.kind() {
        FileKind::Program if saved::is_program(file.bytes()) => saved::program(file.bytes())?,
        FileKind::Program if Part::read(file.bytes()).is_some() => return Err(Refusal::MemoryImage),
        FileKind::Records(RecordFormat::IV254) if saved::is_long(&file.records()?) => saved::long(&file.records()?)?,
        FileKind::Records(RecordFormat::DV163) => {
            return saved::merge(&file.records()?).map(|lines| Contents::Stored(lines, None));
        }
        FileKind::Records(RecordFormat { internal: false, variable: true, .. }) => {
            return Ok(Contents::Text(text::Text::from_records(&file.records()?)));
        }
        kind => return Err(Refusal::Data(kind)),
    };
    machine_code::set_aside(image, report)
}

fn read_stored(lines: Vec<StoredLine>, named: Option<Dialect>, report: &mut Report) -> Result<Source, Refusal> {
    let (text, tokens) = listing::place(lines);
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Refusal::TooLarge);
    }
    let parse = parser::parse(&tokens);
    parse.mistakes.iter().for_each(|mistake| mistake.report(report));
    let dialect = dialect::choose(&tokens, &parse.lines, named, report);
    Ok(Source {
        text,
        tokens,
        program: Program { lines: parse.lines, dialect },
        labels: Vec::new(),
        constants: String::new(),
        is_structured: false,
        included: Vec::new(),
        embedded: None,
        is_machine_code: false,
    })
}
