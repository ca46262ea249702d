//! Statements that decide what runs next.

use super::{Lowered, Lowering, Raise, raise};
use crate::builtins::ops;
use crate::diagnostic::Span;
use crate::ir::{Argument, Exit, Expr, InstrKind, Label, XbError};
use crate::syntax::ast::{self, BreakAction, Fault, StatementKind, Target, WarningAction};

impl<'a> Lowering<'a> {
    pub(super) fn control(&mut self, statement: &'a ast::Statement) -> Lowered<()> {
        let span = statement.span;
        match &statement.kind {
            StatementKind::If { condition, then, otherwise } => return self.conditional(condition, then, otherwise),
            StatementKind::For { counter, start, limit, step } => {
                let skip = self.open_loop(span);
                let counter = self.counter(counter)?;
                let bounds = [start, limit].into_iter().chain(step).map(|bound| (bound, Some(false)));
                let mut values = self.operands(bounds)?.into_iter();
                let [start, limit, step] = [(); 3].map(|()| values.next().unwrap_or(Expr::int(1)));
                self.emit(InstrKind::For { counter, start, limit, step, skip });
            }
            StatementKind::Next(counter) => self.next(counter, span),
            StatementKind::Goto(target) => self.destination(*target).map(|label| self.emit(InstrKind::Jump(label)))?,
            StatementKind::Gosub(target) => {
                self.destination(*target).map(|label| self.emit(InstrKind::Gosub(label)))?
            }
            StatementKind::OnGoto { selector, targets } => self.switch(selector, targets, false)?,
            StatementKind::OnGosub { selector, targets } => self.switch(selector, targets, true)?,
            StatementKind::Return => {
                if let Some(mark) = self.scopes[self.scope].stack_mark {
                    self.call(ops::CHECK_ABOVE_MARK, [Expr::load(mark)]);
                }
                self.emit(InstrKind::Return);
            }
            StatementKind::ReturnNext | StatementKind::ReturnTo(_) if !self.program.traps_errors => {
                return raise(XbError::ReturnWithoutGosub, span, "this form of RETURN needs ON ERROR");
            }
            StatementKind::ReturnNext => self.emit(InstrKind::Leave(Exit::ReturnNext)),
            StatementKind::ReturnTo(target) => {
                self.call(ops::FORGET_ERROR, []);
                self.target(*target).map(|label| self.emit(InstrKind::Jump(label)))?;
            }
            StatementKind::OnError(Some(target)) => {
                let handler = self.target(*target)?;
                self.emit(InstrKind::Call(ops::ON_ERROR, vec![Argument::Label(handler)]));
            }
            StatementKind::OnError(None) if self.program.traps_errors => self.call(ops::ON_ERROR, [Expr::int(0)]),
            StatementKind::OnWarning(action) => {
                let mode = match action {
                    WarningAction::Print => 0,
                    WarningAction::Stop => 1,
                    WarningAction::Next => -1,
                };
                self.call(ops::ON_WARNING, [Expr::int(mode)]);
            }
            StatementKind::OnBreak(action) => {
                self.call(ops::ON_BREAK, [Expr::int((*action == BreakAction::Next).into())])
            }
            StatementKind::End | StatementKind::Stop => self.emit(InstrKind::Leave(Exit::End)),
            StatementKind::Run => {
                self.parts[self.part].lines.values().next().copied().into_iter().for_each(|first| self.restart(first))
            }
            StatementKind::RunLine(target) => self.target(*target).map(|label| self.restart(label))?,
            StatementKind::RunFile(name) => {
                let name = self.name_to_run(name);
                self.run_file(name);
            }
            StatementKind::Break(targets) if targets.is_empty() => self.call(ops::BREAK, []),
            StatementKind::Break(targets) => self.set_breakpoints(targets, -1),
            StatementKind::Unbreak(targets) => self.set_breakpoints(targets, 0),
            StatementKind::Trace => self.call(ops::SET_TRACE, [Expr::int(1)]),
            StatementKind::Untrace if self.traces => self.call(ops::SET_TRACE, [Expr::int(0)]),
            StatementKind::Sub { .. } if self.visits.is_visiting => self.emit(InstrKind::Leave(Exit::End)),
            StatementKind::Sub { .. } => self.begin_sub(span),
            StatementKind::SubExit | StatementKind::SubEnd if self.scope == 0 => {
                return raise(XbError::NotInSubprogram, span, "this is outside any SUB");
            }
            kind @ (StatementKind::SubExit | StatementKind::SubEnd) => {
                let scope = &mut self.scopes[self.scope];
                scope.is_ended |= *kind == StatementKind::SubEnd;
                if let Some(mark) = scope.stack_mark {
                    self.call(ops::DROP_TO_MARK, [Expr::load(mark)]);
                }
                self.emit(InstrKind::Return);
            }
            StatementKind::Prescan(on) => self.prescan = *on,
            StatementKind::Invalid(fault) => self.invalid(*fault, span),
            _ => {}
        }
        Ok(())
    }

    fn target(&mut self, target: Target) -> Lowered<Label> {
        match self.parts[self.part].lines.get(&target.line) {
            Some(&label) => Ok(label),
            None => raise(XbError::LineNotFound, target.span, format!("there is no line {}", target.line)),
        }
    }

    fn destination(&mut self, target: Target) -> Lowered<Label> {
        self.visit(target).map_or_else(|| self.target(target), Ok)
    }

    fn counter(&mut self, name: &'a ast::Name) -> Lowered<crate::ir::Var> {
        match name.is_string() {
            true => raise(XbError::Mismatch, name.span, "a loop can't count with a string"),
            false => self.resolve(name, 0),
        }
    }

    fn conditional(
        &mut self,
        condition: &'a ast::Expr,
        then: &'a [ast::Statement],
        otherwise: &'a [ast::Statement],
    ) -> Lowered<()> {
        let (other, end) = (self.program.new_label(), self.program.new_label());
        // The branches are lowered whatever the condition is, since they may hold a FOR or a NEXT.
        match self.number(condition) {
            Ok(condition) => self.emit(InstrKind::Branch { condition, when: false, target: other }),
            Err(error) => self.fail(error),
        }
        self.statements(then);
        self.emit(InstrKind::Jump(end));
        self.emit(InstrKind::Label(other));
        self.statements(otherwise);
        self.emit(InstrKind::Label(end));
        Ok(())
    }

    fn next(&mut self, counter: &'a ast::Name, span: Span) {
        match self.counter(counter) {
            Ok(counter) => self.emit(InstrKind::Next(counter)),
            Err(error) => self.fail(error),
        }
        self.close_loop(span);
    }

    fn invalid(&mut self, fault: Fault, span: Span) {
        let error = if fault == Fault::ImproperName { XbError::ImproperName } else { XbError::Syntax };
        self.emit(InstrKind::Leave(Exit::Error(error)));
        match fault {
            Fault::SyntaxInFor | Fault::ImproperName => drop(self.open_loop(span)),
            Fault::SyntaxInNext => self.close_loop(span),
            Fault::Syntax => {}
        }
    }

    /// Gives the label that will follow its NEXT.
    fn open_loop(&mut self, span: Span) -> Label {
        let skip = self.program.new_label();
        self.open_loops.push((skip, self.prescan.then_some(span)));
        skip
    }

    fn close_loop(&mut self, span: Span) {
        match self.open_loops.pop() {
            Some((skip, _)) => self.emit(InstrKind::Label(skip)),
            None if self.prescan => {
                (self.report.error(span, "this NEXT has no FOR before it"))
                    .help("XB refuses to start with NEXT WITHOUT FOR; give each FOR one NEXT, and jump to that");
            }
            None => {}
        }
    }

    fn switch(&mut self, selector: &'a ast::Expr, targets: &[Target], is_call: bool) -> Lowered<()> {
        let selector = self.number(selector)?;
        let mut missing: Vec<(Label, Raise)> = Vec::new();
        let resolve = |&target: &Target| {
            self.destination(target).unwrap_or_else(|error| {
                missing.push((self.program.new_label(), error));
                missing[missing.len() - 1].0
            })
        };
        let targets = targets.iter().map(resolve).collect();
        self.emit(InstrKind::Switch { selector, targets, is_call });
        let after = self.program.new_label();
        self.emit(InstrKind::Jump(after));
        for (label, error) in missing {
            self.emit(InstrKind::Label(label));
            self.fail(error);
        }
        self.emit(InstrKind::Label(after));
        Ok(())
    }

    /// With no targets, all of them.
    fn set_breakpoints(&mut self, targets: &[Target], value: i16) {
        for target in targets {
            if let Err(error) = self.target(*target) {
                self.report.warn(error.span, error.why).help("if it runs, this warns LINE NOT FOUND");
                self.call(ops::WARN_LINE_NOT_FOUND, []);
            }
        }
        for (line, armed) in self.parts[self.part].breakpoints.clone() {
            if targets.is_empty() || targets.iter().any(|target| target.line == line) {
                self.assign(armed, Expr::int(value));
            }
        }
    }

    fn begin_sub(&mut self, span: Span) {
        if self.scope > 0 && !self.scopes[self.scope].is_ended {
            (self.report.error(span, format!("SUB {} has not ended", self.program.subs[self.scope - 1].name)))
                .help("XB refuses to start with MISSING SUBEND; put SUBEND before this line");
        }
        self.end_scope();
        self.emit(InstrKind::Leave(Exit::End));
        self.scope += 1;
        self.emit(InstrKind::Label(self.program.subs[self.scope - 1].entry));
        if let Some(mark) = self.scopes[self.scope].stack_mark {
            self.emit(InstrKind::Call(ops::MARK_STACK, vec![Argument::Out(mark)]));
        }
    }

    /// Deals with the FORs that met no NEXT.
    pub(super) fn end_scope(&mut self) {
        for (skip, counted) in std::mem::take(&mut self.open_loops) {
            if let Some(span) = counted {
                (self.report.error(span, "this FOR has no NEXT after it"))
                    .help("XB refuses to start with FOR-NEXT NESTING; add the NEXT");
            }
            self.emit(InstrKind::Leave(Exit::End));
            self.emit(InstrKind::Label(skip));
            self.emit(InstrKind::Leave(Exit::Error(XbError::ForNextNesting)));
        }
    }
}
