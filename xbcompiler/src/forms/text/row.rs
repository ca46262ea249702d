//! A stretch of program text that remembers where in the source its pieces came from.

use std::collections::BTreeMap;

use crate::diagnostic::{Report, Span};
use crate::syntax::lexer::{self, Vocabulary, is_blank};
use crate::syntax::{Keyword, Lexeme, parser};

pub const CONTINUATION: &str = "..";

/// A row of the source, a part of one, or several that are joined.
#[derive(Clone, Debug)]
pub struct Row {
    pub text: String,
    /// Where each piece starts, in `text` and in the source.
    pieces: Vec<(usize, usize)>,
}

impl Row {
    pub fn new(source: &str, span: Span) -> Row {
        Row { text: source[span.range()].into(), pieces: vec![(0, span.start)] }
    }

    pub fn append(&mut self, next: &Row) {
        self.pieces.extend(next.pieces.iter().map(|&(own, source)| (self.text.len() + own, source)));
        self.text += &next.text;
    }

    /// The row from `offset` on.
    pub fn tail(&self, offset: usize) -> Row {
        let later = self.pieces.iter().filter(|&&(own, _)| own > offset).map(|&(own, source)| (own - offset, source));
        Row { text: self.text[offset..].into(), pieces: [(0, self.locate(offset))].into_iter().chain(later).collect() }
    }

    /// The row without its leading blanks.
    pub fn trimmed(&self) -> Row {
        self.tail(self.text.len() - self.text.trim_start_matches(is_blank).len())
    }

    fn locate(&self, offset: usize) -> usize {
        let (own, source) = self.pieces[self.pieces.partition_point(|&(own, _)| own <= offset) - 1];
        source + offset - own
    }

    /// Where the source has a span of `text`.
    pub fn source_span(&self, span: Span) -> Span {
        let start = self.locate(span.start);
        Span::new(start, if span.end > span.start { self.locate(span.end - 1) + 1 } else { start })
    }

    /// Where the source has all but the outer blanks.
    pub fn span(&self) -> Span {
        let end = self.text.trim_end_matches(is_blank).len();
        self.source_span(Span::new(end - self.text[..end].trim_start_matches(is_blank).len(), end))
    }

    pub fn is_blank(&self) -> bool {
        self.text.chars().all(is_blank)
    }

    pub fn is_remark(&self) -> bool {
        let text = self.text.trim_start_matches(is_blank);
        text.starts_with('!') || lexer::word(text).is_ok_and(|(_, word)| word.eq_ignore_ascii_case("REM"))
    }

    /// The number that starts the row, held to `u32::MAX`, and what follows it.
    pub fn numbered(&self) -> Option<(u32, Row)> {
        let text = self.text.trim_start_matches(is_blank);
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        (!digits.is_empty()).then(|| (digits.parse().unwrap_or(u32::MAX), self.tail(self.text.len() - rest.len())))
    }

    /// Whether it ends in a `..` that can't be a title's dots.
    pub fn is_continued(&self) -> bool {
        let before = self.text.trim_end().strip_suffix(CONTINUATION);
        before.is_some_and(|it| !it.ends_with(|c: char| c == '.' || c.is_alphabetic())) && !self.is_remark()
    }

    /// Whether it is whole, and more than a list of names.
    pub fn is_statement(&self) -> bool {
        let has_verb = |it: &Lexeme| it.token.keyword().is_some_and(|word| word != Keyword::Comma);
        self.is_whole() && lexer::lex(&self.text, Vocabulary::Extended).lexemes.iter().any(has_verb)
    }

    /// Whether it is one or more sound statements, in either language.
    pub fn is_whole(&self) -> bool {
        [Vocabulary::Extended, Vocabulary::TiBasic]
            .into_iter()
            .any(|it| parser::is_whole(lexer::lex(&self.text, it).lexemes))
    }
}

/// Turns rows into tokens with spans in the source, and keeps what the user has to hear about their characters.
pub struct RowLexer {
    vocabulary: Vocabulary,
    /// The first in each row.
    foreign: BTreeMap<Span, char>,
    first_escape: Option<Span>,
    first_no_break_space: Option<Span>,
}

impl RowLexer {
    pub fn new(vocabulary: Vocabulary) -> RowLexer {
        RowLexer { vocabulary, foreign: BTreeMap::new(), first_escape: None, first_no_break_space: None }
    }

    pub fn lex(&mut self, row: &Row) -> Vec<Lexeme> {
        let lexed = lexer::lex(&row.text, self.vocabulary);
        self.foreign.extend(lexed.foreign.first().map(|&(span, c)| (row.source_span(span), c)));
        let in_source = |span| row.source_span(span);
        self.first_escape = self.first_escape.or(lexed.first_escape.map(in_source));
        self.first_no_break_space = self.first_no_break_space.or(lexed.first_no_break_space.map(in_source));
        lexed.lexemes.into_iter().map(|it| Lexeme { span: row.source_span(it.span), ..it }).collect()
    }

    pub fn has_reported(&self, span: Span) -> bool {
        self.foreign.contains_key(&span)
    }

    pub fn report(&self, report: &mut Report) {
        for (&span, &c) in &self.foreign {
            let help = match likely_meant(c) {
                Some(ascii) => format!("write `{ascii}`, which an editor or a web page has probably replaced"),
                None => "use ASCII, or `\\xHH` in a string for a character that the program defines".into(),
            };
            report.error(span, format!("the TI has no character {c:?} (U+{:04X})", u32::from(c))).help(help);
        }
        if let Some(span) = self.first_no_break_space {
            report
                .warn(span, "this no-break space is read as character 160, as are others like it")
                .help("if the text comes from a web page, replace them with blanks; otherwise write `\\xA0`");
        }
        if let Some(span) = self.first_escape {
            report
                .note(span, "this is read as an escape for one character, as are others like it")
                .help("write `\\\\x` or `\\\\d` for a backslash and the letter");
        }
    }
}

fn likely_meant(c: char) -> Option<&'static str> {
    Some(match c {
        '“' | '”' | '„' | '‟' | '″' => "\"",
        '‘' | '’' | '‚' | '′' => "'",
        '‐'..='―' | '−' => "-",
        '…' => "...",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "<>",
        'ˆ' | '↑' => "^",
        '\u{2000}'..='\u{200A}' | '\u{202F}' | '\u{3000}' => " ",
        _ => return None,
    })
}
