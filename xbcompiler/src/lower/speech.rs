//! CALL SAY.

use super::{Lowered, Lowering, raise};
use crate::builtins::ops;
use crate::diagnostic::Span;
use crate::ir::XbError;
use crate::syntax::ast;

impl<'a> Lowering<'a> {
    /// Words and data from SPGET take turns, and either may be left out.
    pub(super) fn say(&mut self, arguments: &'a [ast::Argument], span: Span) -> Lowered<()> {
        for (argument, op) in arguments.iter().zip([ops::SAY_WORD_STRING, ops::SAY_DATA].into_iter().cycle()) {
            match argument {
                ast::Argument::Value(text) => self.string(text).map(|text| self.call(op, [text]))?,
                ast::Argument::Omitted(_) => {}
                _ => return raise(XbError::Syntax, span, "the form is CALL SAY(words$[,data$,...])"),
            }
        }
        Ok(())
    }
}
