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
mod pieces;
mod preprocessor;
mod symbols;
mod syntax;
mod typed;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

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

impl Segment {
    pub fn addresses(&self) -> Range<usize> {
        usize::from(self.address)..usize::from(self.address) + self.bytes.len()
    }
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
    /// The addresses that xas99's option 5 files hold, in their order.
    pub pieces: Vec<Range<usize>>,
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
        let Segment { address, bytes } = self.part(self.addresses());
        (address, bytes)
    }

    /// From the lowest address of its code to the highest.
    pub fn addresses(&self) -> Range<usize> {
        let all = self.segments.iter().map(Segment::addresses);
        all.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)
    }

    /// What lies at these addresses, with zeros where nothing does.
    pub fn part(&self, addresses: Range<usize>) -> Segment {
        let mut bytes = vec![0; addresses.len()];
        for segment in &self.segments {
            let own = segment.addresses();
            for address in own.start.max(addresses.start)..own.end.min(addresses.end) {
                bytes[address - addresses.start] = segment.bytes[address - own.start];
            }
        }
        Segment { address: addresses.start as u16, bytes }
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
