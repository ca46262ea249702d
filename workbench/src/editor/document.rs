//! An open file, read into the places where each line, SUB, variable and word is named.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use xbcompiler::diagnostic::{Diagnostic, Report, Span};
use xbcompiler::forms::{Included, Places, Source};
use xbcompiler::syntax::ast::LineNumber;
use xbcompiler::syntax::{Keyword, Token, TokenLine};

use super::edited::program_of;
use crate::compile::Settings;
use crate::files::Files;

/// More than an editor lists.
const MOST_DIAGNOSTICS: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum Symbol {
    Line(LineNumber),
    /// A SUB, or a built-in subprogram.
    Subprogram(String),
    /// What CALL LINK is given.
    Link(String),
    /// A variable, an array or a DEF, with the count of SUBs up to its own.
    Variable(String, usize),
    Constant(String),
    Keyword(Keyword),
}

pub struct Mention {
    pub span: Span,
    pub symbol: Symbol,
    /// A line's number or label, or a name in its SUB, DIM, DEF or CONST.
    pub declares: bool,
}

/// From 0. Editors count a row's characters in UTF-16.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub row: usize,
    pub column: usize,
}

pub struct Document {
    pub source: Source,
    pub report: Report,
    pub mentions: Vec<Mention>,
    /// The program's first file, and the one that is open.
    first: PathBuf,
    path: PathBuf,
    row_starts: Vec<usize>,
}

impl Document {
    /// `files` has what the program includes, links and chains to. A file that is itself included is read as a part of
    /// its program, so `files` must have its text too.
    pub fn read(files: &dyn Files, path: &Path, text: &str, settings: &Settings) -> Document {
        let mut report = Report::default();
        let file = program_of(files, path).unwrap_or_else(|| crate::source::Source::new(path, text.into(), None));
        let (source, chosen) = Settings { is_debug_build: true, ..settings.clone() }.read(files, &file, &mut report);
        match settings.options_for(files, &file, &source, chosen) {
            Ok((options, _)) => {
                xbcompiler::check(&source, &options, &mut report);
                if !report.has_errors() {
                    xbcompiler::lint(&source, &options, &mut report);
                }
            }
            Err(error) => drop(report.error(None, format!("{error:#}"))),
        }
        let report = if text.trim().is_empty() { Report::default() } else { report };
        let row_starts = [0].into_iter().chain(source.text.match_indices('\n').map(|(end, _)| end + 1)).collect();
        let mut document =
            Document { first: file.path, path: path.into(), source, report, mentions: Vec::new(), row_starts };
        document.mentions = document.find_mentions();
        document
    }

    pub fn text(&self, span: Span) -> &str {
        self.source.text.get(span.range()).unwrap_or_default()
    }

    /// Where a line's own number is written. It is empty if the number is left out.
    pub fn number_span(&self, line: &TokenLine) -> Span {
        let text = self.text(line.span);
        let start = line.span.start + text.len() - text.trim_start().len();
        Span::new(start, start + text.trim_start().bytes().take_while(u8::is_ascii_digit).count())
    }

    fn find_mentions(&self) -> Vec<Mention> {
        let labels = self.source.labels.iter();
        let mut mentions: Vec<_> = labels
            .map(|label| Mention { span: label.span, symbol: Symbol::Line(label.line), declares: true })
            .collect();
        let mut defined = BTreeSet::new();
        for (name, span) in &self.source.constants.mentions {
            let declares = defined.insert(name);
            mentions.push(Mention { span: *span, symbol: Symbol::Constant(name.clone()), declares });
        }
        let mut scope = 0;
        for line in &self.source.tokens {
            mentions.push(Mention { span: self.number_span(line), symbol: Symbol::Line(line.number), declares: true });
            for statement in line.lexemes.split(|lexeme| lexeme.token.is(Keyword::Separator)) {
                let verb = statement.first().and_then(|first| first.token.keyword());
                scope += usize::from(verb == Some(Keyword::Sub));
                for (at, lexeme) in statement.iter().enumerate() {
                    let before = |back: usize| at.checked_sub(back).map(|at| &statement[at].token);
                    let previous = before(1).and_then(Token::keyword);
                    let upper = |name: &[u8]| String::from_utf8_lossy(name).to_ascii_uppercase();
                    let symbol = match &lexeme.token {
                        Token::Keyword(keyword) => Symbol::Keyword(*keyword),
                        Token::Line(number) => Symbol::Line(*number),
                        Token::Name(name) => Symbol::Variable(name.clone(), scope),
                        Token::Unquoted(name) if matches!(previous, Some(Keyword::Call | Keyword::Sub)) => {
                            Symbol::Subprogram(upper(name))
                        }
                        Token::Quoted(name) if before(2) == Some(&Token::Unquoted(b"LINK".into())) => {
                            Symbol::Link(upper(name))
                        }
                        _ => continue,
                    };
                    // What a block or a constant has become is not in the text.
                    let written = self.text(lexeme.span);
                    let is_written = match &symbol {
                        Symbol::Keyword(keyword) => written.eq_ignore_ascii_case(keyword.text()),
                        Symbol::Variable(name, _) | Symbol::Subprogram(name) => written.eq_ignore_ascii_case(name),
                        _ => lexeme.span != line.span,
                    };
                    if !is_written {
                        continue;
                    }
                    let declares = matches!(verb, Some(Keyword::Sub | Keyword::Dim)) || previous == Some(Keyword::Def);
                    mentions.push(Mention { span: lexeme.span, symbol, declares });
                }
            }
        }
        mentions
    }

    /// What the cursor is in, or else just after.
    pub fn mention_at(&self, offset: usize) -> Option<&Mention> {
        let is_sign = |mention: &Mention| matches!(mention.symbol, Symbol::Keyword(sign) if !sign.is_word());
        let touched = self.mentions.iter().filter(|it| it.span.start <= offset && offset <= it.span.end);
        touched.min_by_key(|mention| (is_sign(mention), mention.span.end == offset))
    }

    pub fn mentions_of<'a>(&'a self, symbol: &'a Symbol) -> impl Iterator<Item = &'a Mention> {
        self.mentions.iter().filter(move |mention| mention.symbol == *symbol)
    }

    /// A variable that nothing declares comes to be at its first use.
    pub fn definition<'a>(&'a self, symbol: &'a Symbol) -> Option<&'a Mention> {
        let first_use = self.mentions_of(symbol).next().filter(|_| matches!(symbol, Symbol::Variable(..)));
        self.mentions_of(symbol).find(|mention| mention.declares).or(first_use)
    }

    /// The line that starts last at or before an offset.
    pub fn line_at(&self, offset: usize) -> Option<&TokenLine> {
        self.source.tokens.iter().filter(|line| line.span.start <= offset).max_by_key(|line| line.span.start)
    }

    pub fn position(&self, offset: usize) -> Position {
        let row = self.row_starts.partition_point(|&start| start <= offset) - 1;
        let first = self.file_at(offset).map_or(0, |file| self.row_starts.partition_point(|&it| it < file.span.start));
        Position { row: row - first, column: self.text(Span::new(self.row_starts[row], offset)).encode_utf16().count() }
    }

    pub fn places(&self) -> Places<'_> {
        Places::new(&self.first, &self.source.text, &self.source.included)
    }

    /// Whether it is one of the program's.
    pub fn has_file(&self, path: &Path) -> bool {
        self.first == path || self.source.included.iter().any(|file| file.path == path)
    }

    pub fn path_at(&self, offset: usize) -> &Path {
        self.file_at(offset).map_or(&self.first, |file| &file.path)
    }

    /// The place itself if the open file has it, or else the open file's INCLUDE that leads to it.
    pub fn in_open_file(&self, span: Span) -> Option<Span> {
        if self.path_at(span.start) == self.path {
            Some(span)
        } else {
            self.in_open_file(self.file_at(span.start)?.row)
        }
    }

    /// The included file that has a place, unless the first file has it.
    fn file_at(&self, offset: usize) -> Option<&Included> {
        self.source.included.iter().find(|file| file.span.range().contains(&offset))
    }

    /// The part of its row that is before a position.
    pub fn before(&self, position: Position) -> Span {
        let open = self.source.included.iter().find(|file| file.path == self.path).map_or(0, |file| file.span.start);
        let row = self.row_starts.partition_point(|&start| start < open) + position.row;
        let start = self.row_starts.get(row).copied().unwrap_or(self.source.text.len());
        let (row, mut units) = (self.source.text[start..].lines().next().unwrap_or_default(), 0);
        let is_past = |&(_, character): &(usize, char)| {
            units += character.len_utf16();
            units > position.column
        };
        Span::new(start, start + row.char_indices().find(is_past).map_or(row.len(), |(at, _)| at))
    }

    /// The gravest first.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        let mut all = self.report.diagnostics();
        all.retain(|found| found.span.is_none_or(|span| self.in_open_file(span).is_some()));
        all.sort_by_key(|diagnostic| std::cmp::Reverse(diagnostic.severity));
        all.truncate(MOST_DIAGNOSTICS);
        all
    }
}
