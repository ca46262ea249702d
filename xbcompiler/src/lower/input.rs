//! INPUT, LINPUT and ACCEPT from the keyboard.

use super::{Lowered, Lowering, raise};
use crate::builtins::ops;
use crate::ir::{Exit, Expr, InstrKind, Unary, XbError};
use crate::syntax::ast::{self, Dialect, ScreenOptions, Validation};

impl<'a> Lowering<'a> {
    pub(super) fn input(&mut self, prompt: Option<&'a ast::Expr>, targets: &'a [ast::Variable]) -> Lowered<()> {
        let again = self.program.new_label();
        let is_ti_basic = self.program.dialect == Dialect::TiBasic;
        if is_ti_basic || prompt.is_some_and(begins_empty) && !self.program.integer_dialect {
            let ask = self.program.new_label();
            self.prompt(prompt)?;
            self.emit(InstrKind::Jump(ask));
            self.emit(InstrKind::Label(again));
            if is_ti_basic {
                self.call(ops::PRINT_STRING, [Expr::text("TRY AGAIN: ")]);
            } else {
                // At its second try, XB stumbles over the `""`.
                if matches!(prompt.map(|it| &it.kind), Some(ast::ExprKind::String(_))) {
                    self.prompt(None)?;
                }
                self.emit(InstrKind::Leave(Exit::Error(XbError::Syntax)));
            }
            self.emit(InstrKind::Label(ask));
        } else {
            self.emit(InstrKind::Label(again));
            self.prompt(prompt)?;
        }
        let kinds: Vec<u8> = targets.iter().map(|target| if target.name.is_string() { b'S' } else { b'N' }).collect();
        let condition = Expr::call(ops::INPUT_LINE, [Expr::text(&kinds[..kinds.len().min(255)])]);
        self.emit(InstrKind::Branch { condition, when: true, target: again });
        self.read_into(targets, ops::FIELD_NUMBER, ops::FIELD_STRING)
    }

    pub(super) fn linput(&mut self, prompt: Option<&'a ast::Expr>, target: &'a ast::Variable) -> Lowered<()> {
        self.prompt(prompt)?;
        self.read_line_into(target, ops::LINPUT)
    }

    pub(super) fn read_line_into(
        &mut self,
        target: &'a ast::Variable,
        op: &'static crate::builtins::Op,
    ) -> Lowered<()> {
        match target.name.is_string() {
            true => self.read_into(std::slice::from_ref(target), op, op),
            false => raise(XbError::Mismatch, target.span, "LINPUT reads only strings"),
        }
    }

    fn prompt(&mut self, prompt: Option<&'a ast::Expr>) -> Lowered<()> {
        match prompt {
            Some(prompt) => self.string(prompt).map(|text| self.call(ops::PRINT_STRING, [text]))?,
            None => self.call(ops::INPUT_MARK, []),
        }
        Ok(())
    }

    pub(super) fn accept(
        &mut self,
        options: &'a ScreenOptions,
        validate: Option<&'a [Validation]>,
        target: &'a ast::Variable,
    ) -> Lowered<()> {
        self.screen_options(options)?;
        let mut sign = Expr::int(1);
        if let Some(size) = &options.size {
            let size = self.number(size).map(|size| self.kept(size))?;
            sign = Expr::unary(Unary::Sign, size.clone());
            self.field_size(size);
        }
        let mut allowed = None;
        for validation in validate.unwrap_or_default() {
            let keys = match validation {
                Validation::Ualpha => Expr::text("ABCDEFGHIJKLMNOPQRSTUVWXYZ "),
                Validation::Digit => Expr::text("0123456789"),
                Validation::Numeric => Expr::text("0123456789.+-E"),
                Validation::Characters(keys) => self.string(keys)?,
            };
            allowed =
                Some(allowed.into_iter().fold(keys, |keys, earlier| Expr::call(ops::CONCATENATE, [earlier, keys])));
        }
        let (is_number, is_long_line) = (!target.name.is_string(), self.line >= 1000);
        let clauses = [options.at.is_some(), options.size.is_some(), allowed.is_some(), is_number, is_long_line];
        if let Some(keys) = allowed {
            self.call(ops::VALIDATE, [keys]);
        }
        let bits = clauses.iter().rev().fold(0, |bits, &clause| bits * 2 + i16::from(clause));
        self.call(ops::ACCEPT, [Expr::int(bits), sign]);
        self.read_into(std::slice::from_ref(target), ops::ACCEPTED_NUMBER, ops::REST_OF_LINE)
    }
}

fn begins_empty(text: &ast::Expr) -> bool {
    match &text.kind {
        ast::ExprKind::String(text) => text.is_empty(),
        ast::ExprKind::Binary(_, first, _) => begins_empty(first),
        _ => false,
    }
}
