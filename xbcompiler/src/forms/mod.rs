//! The forms that programs come in, each told by its contents and read into the same tokens and tree.

mod bytecode;
mod disk;
mod included;
mod listing;
mod machine_code;
mod refusal;
mod saved;
mod short_names;
mod source;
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
pub use refusal::MAX_SOURCE_BYTES;
use refusal::{Refusal, is_web_page};
pub use saved::is_program as is_saved_program;
pub use short_names::with_short_names;
pub use source::{Constants, Label, Source, Surroundings};
pub use text::unicode;
pub use wrapped::{Wrapped, wrapped};
pub use writer::{SaveAs, SaveError, save};

use self::bytecode::StoredLine;
use crate::diagnostic::Report;
use crate::syntax::ast::{Dialect, Program};
use crate::syntax::{dialect, parser};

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
        constants: Constants::default(),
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
        stored(saved::program(bytes)?, report)
    } else if let Some(records) = saved::bare_long(bytes) {
        stored(saved::long(&records)?, report)
    } else if Part::read(bytes).is_some() {
        Err(Refusal::MemoryImage)
    } else {
        let text = text::Text::from_host(bytes).ok_or(Refusal::Binary)?;
        if is_web_page(&text.text) { Err(Refusal::WebPage) } else { Ok(Contents::Text(text)) }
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
    stored(image, report)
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
        constants: Constants::default(),
        is_structured: false,
        included: Vec::new(),
        embedded: None,
        is_machine_code: false,
    })
}

fn stored(memory: saved::Memory, report: &mut Report) -> Result<Contents, Refusal> {
    machine_code::set_aside(memory, report).map(|(lines, embedded)| Contents::Stored(lines, embedded))
}
