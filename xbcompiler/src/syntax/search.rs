//! Finds statements and calls in a syntax tree.

use super::ast::{self, StatementKind};
use crate::diagnostic::Span;

/// Visits the statements of a line, those inside IFs too.
pub fn each_statement<'a>(statements: &'a [ast::Statement], visit: &mut impl FnMut(&'a ast::Statement)) {
    for statement in statements {
        visit(statement);
        if let StatementKind::If { then, otherwise, .. } = &statement.kind {
            each_statement(then, visit);
            each_statement(otherwise, visit);
        }
    }
}

/// The name in a CALL LINK, if it is a constant. Wilhelm's compiler has some written in lower case.
pub fn link_name(arguments: &[ast::Argument]) -> Option<(String, Span)> {
    match arguments.first()? {
        ast::Argument::Value(ast::Expr { kind: ast::ExprKind::String(name), span }) => {
            Some((String::from_utf8_lossy(name).trim_end().to_ascii_uppercase(), *span))
        }
        _ => None,
    }
}

/// The arguments of each call of a built-in subprogram: none, if a SUB has taken its name.
pub fn calls_of<'a>(source: &'a ast::Program, name: &str) -> Vec<&'a [ast::Argument]> {
    let (mut found, mut is_users) = (Vec::new(), false);
    for line in &source.lines {
        each_statement(&line.statements, &mut |statement| match &statement.kind {
            StatementKind::Sub { name: defined, .. } => is_users |= defined.text == name,
            StatementKind::Call { name: called, arguments } if called.text == name => found.push(&arguments[..]),
            _ => {}
        });
    }
    if is_users { Vec::new() } else { found }
}
