//! The names of the main program or of one SUB.

use foldhash::HashMap;

use crate::ir::{Label, Var};
use crate::syntax::ast::{self, LineNumber};

#[derive(Default)]
pub struct Scope<'a> {
    pub variables: HashMap<&'a str, Var>,
    pub defs: HashMap<&'a str, usize>,
    pub def_list: Vec<Def<'a>>,
    pub option_base: u16,
    /// In a SUB with subroutines of its own: where its part of the stack starts.
    pub stack_mark: Option<Var>,
    pub is_ended: bool,
}

#[derive(Clone, Copy)]
pub struct Def<'a> {
    pub line: LineNumber,
    pub parameter: Option<(&'a str, Var)>,
    pub body: &'a ast::Expr,
    pub entry: Label,
    pub result: Var,
}
