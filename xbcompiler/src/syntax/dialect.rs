//! Tells what only Extended BASIC can run from what TI BASIC can run too.

use foldhash::HashMap;

use super::ast::{Argument, Dialect, Expr, ExprKind, Line, Statement, StatementKind};
use super::{Keyword, Token, TokenLine};
use crate::diagnostic::{Report, Span};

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

/// The dialect of a program whose tokens are settled.
pub fn choose(tokens: &[TokenLine], lines: &[Line], named: Option<Dialect>, report: &mut Report) -> Dialect {
    match (named, extended_feature(tokens, lines)) {
        (Some(Dialect::TiBasic), Some(span)) => {
            report.error(span, "TI BASIC doesn't have this").help("leave out `--dialect ti-basic`");
            Dialect::Extended
        }
        (Some(named), _) => named,
        (None, Some(_)) => Dialect::Extended,
        (None, None) if has_reserved_name(tokens) => Dialect::TiBasic,
        (None, None) => match extra_character(lines) {
            Some(span) => {
                (report.note(span, "this is read as TI BASIC, because Extended BASIC lacks these characters"))
                    .help("it gets TI BASIC's PRINT, RND, colours and messages");
                Dialect::TiBasic
            }
            None => Dialect::Both,
        },
    }
}

/// Something that TI BASIC lacks, if any line uses one.
pub fn extended_feature(tokens: &[TokenLine], lines: &[Line]) -> Option<Span> {
    let mut lexemes = tokens.iter().flat_map(|line| &line.lexemes);
    let keyword = lexemes.find(|lexeme| lexeme.token.keyword().is_some_and(Keyword::is_extended));
    let statement = || lines.iter().flat_map(|line| &line.statements).find(|statement| is_extended(statement));
    keyword.map(|lexeme| lexeme.span).or_else(|| Some(statement()?.span))
}

/// A call that defines a character or colours a set which Extended BASIC lacks, by a constant or by the counter
/// of a loop with constant bounds.
pub fn extra_character(lines: &[Line]) -> Option<Span> {
    let constant = |expr: &Expr| match &expr.kind {
        ExprKind::Number(digits) => digits.parse::<u16>().ok(),
        _ => None,
    };
    let mut highest_counts = HashMap::default();
    lines.iter().flat_map(|line| &line.statements).find_map(|statement| {
        match &statement.kind {
            StatementKind::For { counter, start, limit, step } => {
                let stride = step.as_ref().map_or(Some(1), constant).filter(|&stride| stride > 0);
                let highest = match (constant(start), constant(limit), stride) {
                    (Some(start), Some(limit), Some(stride)) if start <= limit => {
                        Some(limit - (limit - start) % stride)
                    }
                    (start, ..) => start,
                };
                highest_counts.insert(&counter.text, highest);
            }
            StatementKind::Next(counter) => drop(highest_counts.remove(&counter.text)),
            StatementKind::Call { name, arguments } => {
                let Some(Argument::Value(first)) = arguments.first() else { return None };
                let highest = match &first.kind {
                    ExprKind::Variable(variable) => *highest_counts.get(&variable.name.text)?,
                    _ => constant(first),
                };
                if matches!((name.text.as_str(), highest?), ("CHAR", 144..=159) | ("COLOR", 15..=16)) {
                    return Some(statement.span);
                }
            }
            _ => {}
        }
        None
    })
}

/// Whether a variable has a name that Extended BASIC reserves.
fn has_reserved_name(tokens: &[TokenLine]) -> bool {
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
