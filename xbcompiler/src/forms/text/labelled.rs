//! Text with labels in place of line numbers, in the styles of xbas99, TidBit and TiCodEd: rows to numbered lines.

use super::Reading;
use super::labels::{self, Draft};
use super::numbered::{self, LINE_NUMBERS};
use super::row::{Row, RowLexer};
use crate::diagnostic::{Report, Span};
use crate::forms::Label;
use crate::syntax::ast::LineNumber;
use crate::syntax::lexer::{self, Vocabulary, is_blank};
use crate::syntax::{Keyword, Token, parser};

const FIRST_NUMBER: u32 = 100;
const STEP: u32 = 10;
const CONTINUATION: &str = "..";

pub fn is_label_source(rows: &[Row]) -> bool {
    let starts = rows.iter().zip(numbered::may_continue(rows)).filter(|(_, continues)| !continues);
    let starts: Vec<_> = starts.map(|(row, _)| row).filter(|row| !row.is_blank() && !row.is_remark()).collect();
    let Some(first) = starts.first() else { return false };
    let is_numbered = |row: &&Row| row.numbered().is_some();
    let unnumbered = starts.iter().filter(|row| !is_numbered(row));
    // A title above a listing is a mistake to point out, not the first statement of a label source.
    let is_title = || !first.is_whole() && unnumbered.clone().count() <= starts.len() / 2;
    let defines_label = |row: &&Row| label(row).is_some_and(|(_, _, rest)| is_statement_or_nothing(rest));
    unnumbered.clone().any(defines_label) || (!is_numbered(first) && !is_title())
}

fn is_statement_or_nothing(row: Row) -> bool {
    let row = without_comment(row);
    row.is_blank() || row.is_whole()
}

/// The label that starts a row, in upper case; its place; and the rest of the row.
fn label(row: &Row) -> Option<(String, Span, Row)> {
    let row = row.trimmed();
    let (rest, word) = lexer::word(row.text.strip_prefix('%').unwrap_or(&row.text)).ok()?;
    let length = row.text.len() - rest.len();
    let is_label = rest.starts_with(':') && !rest.starts_with("::") && !word.ends_with('$');
    (is_label && Keyword::from_text(&word.to_ascii_uppercase()).is_none())
        .then(|| (row.text[..length].to_ascii_uppercase(), row.source_span(Span::new(0, length)), row.tail(length + 1)))
}

fn without_comment(mut row: Row) -> Row {
    let mut in_string = false;
    let comment = row.text.as_bytes().windows(2).position(|pair| {
        in_string ^= pair[0] == b'"';
        !in_string && pair == b"//"
    });
    row.text.truncate(comment.unwrap_or(row.text.len()));
    row.text.truncate(row.text.trim_end_matches(is_blank).len());
    row
}

pub fn read(rows: Vec<Row>, vocabulary: Vocabulary, report: &mut Report) -> Reading {
    let mut lexer = RowLexer::new(vocabulary);
    let (mut drafts, mut labels) = (Vec::<Draft>::new(), Vec::new());
    let mut rows = rows.into_iter().map(without_comment).filter(|row| !row.is_blank()).peekable();
    while let Some(mut row) = rows.next() {
        let span = row.span();
        if is_end_if(&row) {
            if !drafts.last().is_some_and(|last| last.lexemes.iter().any(|it| it.token.is(Keyword::If))) {
                report
                    .warn(span, "the statement before this ENDIF is outside the IF")
                    .help("ENDIF is only dropped: end each row of a branch but its last with `::`");
            }
            continue;
        }
        let mut number = None;
        if let Some((given, rest)) = row.numbered() {
            (number, row) = (numbered::line_number(given, span, report), rest);
        }
        if let Some((name, span, rest)) = label(&row) {
            labels.push((name, span));
            row = rest;
        }
        if row.is_blank() && number.is_none() {
            continue;
        }
        let mut joiner = Joiner::new(row);
        while let Some(next) = rows.next_if(|next| joiner.goes_on_in(next)) {
            joiner.join(next);
        }
        let lexemes = lexer.lex(&joiner.line);
        drafts.push(Draft { number, labels: std::mem::take(&mut labels), span: span.to(joiner.line.span()), lexemes });
    }
    if let Some(&(_, span)) = labels.first() {
        drafts.push(Draft { number: None, labels, span, lexemes: Vec::new() });
    }

    let numbers = number(&drafts, report).unwrap_or_default();
    let defined = drafts.iter().zip(&numbers).flat_map(|(draft, &line)| {
        draft.labels.iter().map(move |(name, span)| Label { name: name.clone(), span: *span, line })
    });
    let labels = defined.collect();
    let tokens = labels::resolve(drafts, &numbers, report);
    let parse = parser::parse(&tokens);
    labels::refuse_block_words(&tokens, &parse, report);
    Reading { tokens, parse, lexer, labels }
}

fn is_end_if(row: &Row) -> bool {
    row.text.replace(is_blank, "").eq_ignore_ascii_case("ENDIF")
}

/// Gathers the rows of one line, looking at each row once.
struct Joiner {
    line: Row,
    last_token: Option<Token>,
    in_string: bool,
}

impl Joiner {
    fn new(row: Row) -> Joiner {
        let mut joiner = Joiner { line: row.tail(row.text.len()), last_token: None, in_string: false };
        joiner.add(&row);
        joiner
    }

    fn add(&mut self, row: &Row) {
        let text = if self.in_string { format!("\"{}", row.text) } else { row.text.clone() };
        self.last_token = lexer::lex(&text, Vocabulary::Extended).lexemes.pop().map(|last| last.token);
        self.in_string ^= row.text.matches('"').count() % 2 == 1;
        self.line.append(row);
    }

    fn goes_on_in(&self, next: &Row) -> bool {
        match &self.last_token {
            Some(Token::Remark(_)) => false,
            _ if self.line.text.ends_with(CONTINUATION) => true,
            _ if is_end_if(next) || label(next).is_some() => false,
            Some(Token::Keyword(Keyword::Separator | Keyword::Then | Keyword::Else)) => true,
            _ => starts_with_else(next),
        }
    }

    fn join(&mut self, next: Row) {
        // XB would take `:: ELSE` for a faulty statement.
        let ending = if self.line.text.ends_with("::") && starts_with_else(&next) { "::" } else { CONTINUATION };
        if self.line.text.ends_with(ending) {
            self.line.text.truncate(self.line.text.len() - ending.len());
        }
        if !self.in_string {
            self.line.text.push(' ');
        }
        self.add(&next.trimmed());
    }
}

fn starts_with_else(row: &Row) -> bool {
    lexer::word(row.text.trim_start_matches(is_blank)).is_ok_and(|(_, word)| word.eq_ignore_ascii_case("ELSE"))
}

/// From 100 by 10, and closer together where the next given number leaves less room.
fn number(drafts: &[Draft], report: &mut Report) -> Option<Vec<LineNumber>> {
    let mut numbers: Vec<LineNumber> = Vec::new();
    for run in drafts.split_inclusive(|draft| draft.number.is_some()) {
        let last = run.last()?;
        let floor = numbers.last().map_or(0, |&number| u32::from(number));
        let ceiling = last.number.map_or(LINE_NUMBERS.end() + 1, u32::from);
        let count = run.len() as u32 - u32::from(last.number.is_some());
        let usual = if floor == 0 { FIRST_NUMBER } else { floor + STEP };
        let squeezed = (ceiling.saturating_sub(floor) / (count + 1)).min(STEP);
        let (first, step) =
            if usual + count * STEP < ceiling + STEP { (usual, STEP) } else { (floor + squeezed, squeezed) };
        if squeezed == 0 {
            report
                .error(last.span, format!("there are too few line numbers between {floor} and {ceiling}"))
                .help("the numbers that rows have must rise, and leave one for each line between");
            return None;
        }
        numbers.extend((0..count).map(|at| (first + at * step) as LineNumber).chain(last.number));
    }
    Some(numbers)
}
