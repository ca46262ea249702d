//! The PRINT and INPUT of T40XB and T80XB, whose routines depend on the type of a value.

use super::{Lowered, Lowering};
use crate::builtins::{t40xb, tml};
use crate::diagnostic::Span;
use crate::ir::Expr;
use crate::syntax::ast;

/// What the routine's font adds to a code.
fn font_of(name: &str) -> Expr {
    Expr::int(if name.ends_with('I') { 96 } else { 0 })
}

impl<'a> Lowering<'a> {
    /// `group` is a row, a column, a value and perhaps a length.
    pub(super) fn text_print(&mut self, name: &str, group: &[&'a ast::Expr]) -> Lowered<()> {
        let mut operands = self.operands(group.iter().copied().zip([Some(false), Some(false), None, Some(false)]))?;
        operands.resize(4, Expr::int(0));
        operands.push(font_of(name));
        let op = if self.program.is_string(&operands[2]) { t40xb::PRINT_STRING } else { t40xb::PRINT_NUMBER };
        self.call(op, operands);
        Ok(())
    }

    /// `values` are a row, a column, the target, and perhaps a length and an offer.
    pub(super) fn text_input(
        &mut self,
        name: &str,
        values: &[&'a ast::Expr],
        target: &'a ast::Argument,
        span: Span,
    ) -> Lowered<()> {
        let is_string = self.as_variable(target).is_some_and(|variable| variable.name.is_string());
        let place = self.result_place(target, is_string, span)?;
        let given = values[..2].iter().chain(&values[3..]).copied();
        let mut operands = self.operands(given.zip([false, false, false, true].map(Some)))?;
        operands.extend([Expr::int(0), Expr::text([]), font_of(name)].into_iter().skip(operands.len() - 2));
        self.call(t40xb::INPUT, operands);
        self.assign(place, Expr::call(if is_string { tml::FIELD_AS_STRING } else { tml::FIELD_AS_NUMBER }, []));
        Ok(())
    }
}
