//! What is known while a program is lowered, and the errors that its statements raise.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::installed::UserCode;
use super::pokes::Interpreter;
use super::scope::Scope;
use super::visits::Visits;
use crate::builtins::Package;
use crate::chain::Chain;
use crate::diagnostic::{Report, Span};
use crate::ir::{Label, Program, Var, XbError};
use crate::syntax::ast::LineNumber;

/// An error that a statement raises when it runs.
pub struct Raise {
    pub kind: XbError,
    pub span: Span,
    pub why: String,
}

pub type Lowered<T> = Result<T, Raise>;

pub fn raise<T>(kind: XbError, span: Span, why: impl Into<String>) -> Lowered<T> {
    Err(Raise { kind, span, why: why.into() })
}

/// What line numbers mean in one program.
#[derive(Default)]
pub struct Part<'a> {
    pub lines: BTreeMap<LineNumber, Label>,
    pub images: HashMap<LineNumber, &'a [u8]>,
    /// The numbers of its DATA items.
    pub data: Range<usize>,
    /// For each line that has DATA, the number of its first item.
    pub data_lines: BTreeMap<LineNumber, usize>,
    pub breakpoints: BTreeMap<LineNumber, Var>,
    /// Before `!@P-`, CALLs with no arguments only list names, and are not warned of.
    pub last_prescan_list: Option<LineNumber>,
}

pub struct Lowering<'a> {
    pub program: Program,
    pub report: &'a mut Report,
    pub line: LineNumber,
    pub chain: &'a Chain,
    /// The first program's, then each of the chain's.
    pub parts: Vec<Part<'a>>,
    pub part: usize,
    /// The main program's, then each SUB's.
    pub scopes: Vec<Scope<'a>>,
    pub scope: usize,
    /// The parameter of the DEF that is being lowered.
    pub parameter: Option<(&'a str, Var)>,
    pub subs: HashMap<&'a str, usize>,
    /// Where each FOR that has met no NEXT yet goes when it doesn't run, and its place if XB's pre-scan counts it.
    pub open_loops: Vec<(Label, Option<Span>)>,
    /// The label for the next `::` or the end of the line, once something needs it.
    pub resumption: Option<Label>,
    pub package: Option<Package>,
    pub user_code: UserCode,
    pub interpreter: Interpreter<'a>,
    pub traces: bool,
    pub prescan: bool,
    pub visits: Visits,
}
