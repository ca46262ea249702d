//! Tells what only Extended BASIC can run from what TI BASIC can run too.

use super::ast::{Argument, Line, Statement, StatementKind};
use super::{Keyword, Token, TokenLine};

/// TI BASIC's subprograms, and the most arguments that each takes there.
const TI_BASIC_CALLS: [(&str, usize); 10] = [
    ("CHAR", 2),
    ("CLEAR", 0),
    ("COLOR", 3),
    ("GCHAR", 3),
    ("HCHAR", 4),
    ("JOYST", 3),
    ("KEY", 3),
    ("SCREEN", 1),
    ("SOUND", 9),
    ("VCHAR", 4),
];
const TI_BASIC_DIMENSIONS: usize = 3;

/// Whether any line uses something that TI BASIC lacks.
pub fn needs_extended(tokens: &[TokenLine], lines: &[Line]) -> bool {
    tokens.iter().flat_map(TokenLine::tokens).filter_map(Token::keyword).any(Keyword::is_extended)
        || lines.iter().flat_map(|line| &line.statements).any(is_extended)
}

/// Whether a variable has a name that Extended BASIC reserves.
pub fn needs_ti_basic(tokens: &[TokenLine]) -> bool {
    tokens.iter().flat_map(TokenLine::tokens).filter_map(Token::name).any(|name| Keyword::from_text(name).is_some())
}

fn is_extended(statement: &Statement) -> bool {
    use StatementKind::*;
    match &statement.kind {
        Let { targets, .. } => targets.len() > 1,
        If { then, otherwise, .. } => !then.iter().chain(otherwise).all(is_bare_line_number),
        Dim(arrays) => arrays.iter().any(|array| array.bounds.len() > TI_BASIC_DIMENSIONS),
        Call { name, arguments } => {
            !TI_BASIC_CALLS.iter().any(|&(known, most)| name.text == known && arguments.len() <= most)
                || arguments.iter().any(|argument| !matches!(argument, Argument::Value(_)))
        }
        Sub { .. } | OnBreak(_) | ReturnNext | ReturnTo(_) => true,
        _ => false,
    }
}

fn is_bare_line_number(statement: &Statement) -> bool {
    match statement.kind {
        StatementKind::Goto(target) => target.span == statement.span,
        StatementKind::Invalid(_) => true,
        _ => false,
    }
}
