//! An assembler for Editor/Assembler syntax: text in, absolute segments out.
//!
//! ```
//! let program = tms9900::asm::assemble(" AORG >A000\nSTART LI R0,5\n END START").unwrap();
//! assert_eq!(program.image(), (0xA000, vec![0x02, 0x00, 0x00, 0x05]));
//! assert_eq!(program.entry, program.symbol("START"));
//! ```

mod banks;
mod blanks;
mod emit;
mod error;
mod extent;
mod layout;
mod parse;
mod preprocessor;
mod symbols;
mod syntax;
mod typed;

use std::collections::{BTreeMap, HashMap};

pub use error::{Error, Errors, Problem};
pub(crate) use extent::{Extent, evaluate, extents};

use crate::listing::Statement;

/// Gives the file that a COPY or a BCOPY names, or why not.
pub type CopyReader<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

#[derive(Default)]
pub struct Options<'a> {
    /// Where relocatable code goes: all that comes before an AORG or after a RORG.
    pub relocation_base: u16,
    /// Symbols from outside, with or without a REF. A label of the same name wins.
    pub externals: &'a [(&'a str, u16)],
    pub copy: Option<CopyReader<'a>>,
    /// For a program that nothing is linked to, in which DEF means nothing.
    pub ignores_definitions: bool,
}

/// Bytes that lie together. BSS and the origin directives start a new segment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub address: u16,
    pub bytes: Vec<u8>,
}

/// What a line of the main source became. A COPY line has the address of what it copied, and no size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placed {
    /// The value that `$` has there.
    pub address: u16,
    /// The bytes that it emits or reserves.
    pub size: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    /// In source order.
    pub segments: Vec<Segment>,
    /// For a source with BANK: each bank's segments, which start with those that all share.
    pub banks: BTreeMap<u16, Vec<Segment>>,
    /// Every label and EQU, in upper case.
    pub symbols: HashMap<String, u16>,
    /// The names given to DEF, in source order.
    pub definitions: Vec<String>,
    /// END's operand.
    pub entry: Option<u16>,
    /// One for each line of the main source up to END; the first line is at index 0.
    pub lines: Vec<Placed>,
    /// The bytes that relocatable code takes from its base on, BSS included.
    pub relocatable_size: u32,
}

impl Program {
    pub fn symbol(&self, name: &str) -> Option<u16> {
        self.symbols.get(name).copied()
    }

    /// The lowest address, and everything from there to the highest with zeros in the gaps.
    pub fn image(&self) -> (u16, Vec<u8>) {
        let start = self.segments.iter().map(|segment| segment.address).min().unwrap_or(0);
        let mut image = Vec::new();
        for segment in &self.segments {
            let offset = usize::from(segment.address - start);
            image.resize(image.len().max(offset + segment.bytes.len()), 0);
            image[offset..][..segment.bytes.len()].copy_from_slice(&segment.bytes);
        }
        (start, image)
    }
}

/// A source file's text, with any line ends, and with blanks for a web page's no-break spaces.
pub fn text_of(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n").replace('\u{A0}', " ")
}

pub fn assemble(source: &str) -> Result<Program, Errors> {
    assemble_with(source, &Options::default())
}

/// Each statement counts as one line.
pub fn assemble_statements(statements: &[Statement]) -> Result<Program, Errors> {
    emit::emit(layout::Layout::of_statements(statements)?)
}

pub fn assemble_with(source: &str, options: &Options) -> Result<Program, Errors> {
    let layout = layout::Layout::of(source, options)?;
    emit::emit(layout)
}
