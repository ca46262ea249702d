//! A program as it has been read, and what reading it may depend on.

use super::{Embedded, Included, Includer};
use crate::diagnostic::Span;
use crate::syntax::TokenLine;
use crate::syntax::ast::{LineNumber, Program};

/// A program, whatever form it came in.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// What spans point into: the user's own text with LF for its line ends, or a saved program's listing.
    pub text: String,
    pub tokens: Vec<TokenLine>,
    pub program: Program,
    pub labels: Vec<Label>,
    pub constants: Constants,
    /// Whether it is a text that does without line numbers.
    pub is_structured: bool,
    pub included: Vec<Included>,
    pub embedded: Option<Embedded>,
    /// Whether the input was refused for being machine code, which can be run but not compiled.
    pub is_machine_code: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Constants {
    /// The CONST rows, each with its line end.
    pub rows: String,
    /// Where they are named, each first in its definition. The tokens have only their values.
    pub mentions: Vec<(String, Span)>,
}

/// Where a text with labels defines one.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub name: String,
    pub span: Span,
    pub line: LineNumber,
}

/// What a text may depend on beside itself.
#[derive(Clone, Copy, Default)]
pub struct Surroundings<'a> {
    pub includer: Option<&'a dyn Includer>,
    /// Whether the rows that start with `#` count.
    pub is_debug_build: bool,
}
