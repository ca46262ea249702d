//! XB256's RUNL1: its programs follow the first in the same code, each with lines and DATA of its own.

use std::mem::swap;

use super::{Lowered, Lowering};
use crate::builtins::{Package, ops};
use crate::chain::{Chained, is_barred};
use crate::forms::file_in;
use crate::ir::{Exit, Expr, InstrKind, Label, XbError};
use crate::syntax::ast::{self, StatementKind};
use crate::syntax::search::{calls_of, each_statement, link_name};

const NOT_FOUND: InstrKind = InstrKind::Leave(Exit::Error(XbError::NotInChain));

impl<'a> Lowering<'a> {
    /// Lowers the program at `part`, once the first has declared its variables.
    pub(super) fn chained(&mut self, part: usize, chained: &'a Chained) {
        self.end_program();
        let mut report = chained.report.clone();
        if !report.has_errors() {
            (self.part, self.scope, self.prescan) = (part, 0, true);
            swap(self.report, &mut report);
            self.chained_lines(&chained.source.program);
            swap(self.report, &mut report);
        }
        self.report.chained.push(report);
    }

    fn chained_lines(&mut self, source: &'a ast::Program) {
        for line in &source.lines {
            self.program.chained_lines.insert(line.number);
            each_statement(&line.statements, &mut |statement| match &statement.kind {
                StatementKind::Dim(dimensions) => self.declare_new_arrays(dimensions),
                _ if is_barred(statement) => {
                    (self.report.error(statement.span, "a program that RUNL1 goes to can't have a DEF or a SUB"))
                        .help("XB256 does not allow it either; use a subroutine, or start this program with RUN");
                }
                _ => {}
            });
        }
        let owner = |name: &str| {
            let is_ours = self.package.is_some_and(|package| package.find(name).is_some()) || self.is_users_name(name);
            Package::EXCLUSIVE.into_iter().find(|package| package.find(name).is_some()).filter(|_| !is_ours)
        };
        let mut names = calls_of(source, "LINK").into_iter().filter_map(link_name);
        if let Some((name, span, owner)) = names.find_map(|(name, span)| owner(&name).map(|owner| (name, span, owner)))
        {
            let why = match self.package {
                Some(Package::Xb256) => "RUNL1 is XB256's".into(),
                _ => format!("the first program doesn't use {}", owner.title()),
            };
            (self.report.error(span, format!("{name} is {}'s, but {why}", owner.title())))
                .help("a program and those that RUNL1 goes to can use only one package");
        }
        if !self.report.has_errors() {
            // The first program's SUBs went with its text.
            self.subs.clear();
            source.lines.iter().for_each(|line| self.line(line));
            self.end_scope();
        }
    }

    pub(super) fn run_line_one(&mut self, path: &'a ast::Expr) -> Lowered<()> {
        let first = self.chain.first_names.iter().map(|&name| (name, 0));
        let mut parts = first.chain(self.chain.programs.iter().map(|chained| chained.name).zip(1..));
        if let ast::ExprKind::String(text) = &path.kind {
            match parts.find(|&(name, _)| Some(name) == file_in(text)) {
                Some((_, part)) => self.go_to_part(part),
                None => self.not_in_chain(path, format!("{} was not found", String::from_utf8_lossy(text))),
            }
            return Ok(());
        }
        // No name has a space, so one at the end of both strings makes POS match only the path's end.
        let ended = Expr::call(ops::CONCATENATE, [self.string(path)?, Expr::text(*b" ")]);
        let ended = self.kept(ended);
        for (name, part) in parts {
            let (other, end) = (self.program.new_label(), Expr::text([b".", name.as_bytes(), b" "].concat()));
            let condition = Expr::call(ops::POSITION_OF, [ended.clone(), end, Expr::int(1)]);
            self.emit(InstrKind::Branch { condition, when: false, target: other });
            self.go_to_part(part);
            self.emit(InstrKind::Label(other));
        }
        match self.chain.programs.is_empty() {
            true => self.not_in_chain(path, "no other program was found that this may name".into()),
            false => self.emit(NOT_FOUND),
        }
        Ok(())
    }

    fn not_in_chain(&mut self, path: &ast::Expr, why: String) {
        let help = format!(
            "RUNL1's programs must lie beside this one when it is compiled; without them it stops with I/O ERROR 50 IN {}",
            self.line
        );
        self.report.warn(path.span, why).help(help);
        self.emit(NOT_FOUND);
    }

    fn go_to_part(&mut self, part: usize) {
        // The handler's line went with the old program.
        if self.program.traps_errors {
            self.call(ops::ON_ERROR, [Expr::int(0)]);
        }
        match self.parts[part].lines.values().next() {
            Some(&first) => self.enter(part, first),
            None => self.emit(NOT_FOUND),
        }
    }

    /// RUN, or RUN with a line. It forgets which program is running.
    pub(super) fn restart(&mut self, line: Label) {
        if self.part == 0 {
            return self.emit(InstrKind::Restart(line));
        }
        let restarted = self.program.new_label();
        self.emit(InstrKind::Restart(restarted));
        self.emit(InstrKind::Label(restarted));
        self.enter(self.part, line);
    }

    fn enter(&mut self, part: usize, line: Label) {
        if !self.program.subs.is_empty() {
            self.call(ops::SET_CHAINED, [Expr::int((part > 0).into())]);
        }
        if self.parts.iter().any(|part| !part.data.is_empty()) {
            self.emit(InstrKind::Restore(self.parts[part].data.start));
        }
        self.emit(InstrKind::Jump(line));
    }
}
