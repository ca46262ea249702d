//! A text's lines as tokens and as a tree.

use std::collections::BTreeSet;

use super::row::{Row, RowLexer};
use crate::diagnostic::Span;
use crate::forms::{Constants, Label};
use crate::syntax::ast::LineNumber;
use crate::syntax::lexer::Vocabulary;
use crate::syntax::parser::{self, Parse};
use crate::syntax::{TokenLine, dialect};

/// The lines under one vocabulary.
pub struct Reading {
    pub tokens: Vec<TokenLine>,
    pub parse: Parse,
    pub lexer: RowLexer,
    pub labels: Vec<Label>,
    pub constants: Constants,
}

impl Reading {
    pub fn new(lines: &[(LineNumber, Span, Row)], vocabulary: Vocabulary) -> Reading {
        let mut lexer = RowLexer::new(vocabulary);
        let line =
            |(number, span, row): &(_, _, Row)| TokenLine { number: *number, span: *span, lexemes: lexer.lex(row) };
        let tokens: Vec<_> = lines.iter().map(line).collect();
        Reading { parse: parser::parse(&tokens), tokens, lexer, labels: Vec::new(), constants: Constants::default() }
    }

    pub fn needs_extended(&self) -> bool {
        dialect::extended_feature(&self.tokens, &self.parse.lines).is_some()
    }

    pub fn faulty_lines(&self) -> BTreeSet<LineNumber> {
        self.parse.mistakes.iter().map(|mistake| mistake.line).collect()
    }
}
