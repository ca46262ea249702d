//! The programs that XB256's RUNL1 goes to. They share the first program's variables, so they are compiled into it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use disks::Name;

use crate::diagnostic::Report;
use crate::forms::{Source, file_in};
use crate::syntax::Token;
use crate::syntax::ast::{self, StatementKind};
use crate::syntax::search::{calls_of, each_statement, link_name};

#[derive(Clone, Debug, Default)]
pub struct Chain {
    /// The names that lead back to the first program.
    pub first_names: Vec<Name>,
    pub programs: Vec<Chained>,
}

#[derive(Clone, Debug)]
pub struct Chained {
    pub name: Name,
    pub path: PathBuf,
    pub source: Source,
    /// From reading it.
    pub report: Report,
}

/// What the RUNL1s of some programs may ask for.
#[derive(Default)]
pub struct Wanted {
    named: BTreeSet<Name>,
    has_computed_name: bool,
    /// Every string and DATA item, in capitals, from after its last period.
    texts: BTreeSet<Vec<u8>>,
}

impl Wanted {
    pub fn add(&mut self, source: &Source) {
        let links = calls_of(&source.program, "LINK").into_iter();
        let links = links.filter(|arguments| link_name(arguments).is_some_and(|(name, _)| name == "RUNL1"));
        for arguments in links.map(|arguments| &arguments[1..]).chain(calls_of(&source.program, "RUNL1")) {
            match arguments {
                [ast::Argument::Value(ast::Expr { kind: ast::ExprKind::String(path), .. })] => {
                    self.named.extend(file_in(path))
                }
                _ => self.has_computed_name = true,
            }
        }
        let mut note = |text: &[u8]| {
            self.texts.extend(text.rsplit(|&byte| byte == b'.').next().map(<[u8]>::to_ascii_uppercase));
        };
        for line in &source.tokens {
            line.tokens().for_each(|token| {
                if let Token::Quoted(text) = token {
                    note(text)
                }
            });
        }
        for line in &source.program.lines {
            each_statement(&line.statements, &mut |statement| {
                if let StatementKind::Data(items) = &statement.kind {
                    items.iter().for_each(|item| note(&item.text));
                }
            });
        }
    }

    pub fn named(&self) -> &BTreeSet<Name> {
        &self.named
    }

    pub fn has_computed_name(&self) -> bool {
        self.has_computed_name
    }

    /// Whether a string in the programs is this name, or is its start and only digits follow.
    pub fn suggests(&self, name: Name) -> bool {
        let name = name.as_bytes();
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        ((name.len() - digits).max(1)..=name.len()).any(|length| self.texts.contains(&name[..length]))
    }
}

impl Chained {
    /// Whether RUNL1 could go to it.
    pub fn is_fit(&self) -> bool {
        let mut is_fit = !self.report.has_errors();
        for line in &self.source.program.lines {
            each_statement(&line.statements, &mut |statement| is_fit &= !is_barred(statement));
        }
        is_fit
    }
}

pub(crate) fn is_barred(statement: &ast::Statement) -> bool {
    matches!(statement.kind, StatementKind::Def { .. } | StatementKind::Sub { .. })
}
