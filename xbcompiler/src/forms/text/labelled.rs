//! Text with labels in place of line numbers, in the styles of xbas99, TidBit and TiCodEd: rows to numbered lines.

use super::Reading;
use super::blocks::{self, Blocks};
use super::labels::{self, Draft};
use super::numbered::{self, LINE_NUMBERS};
use super::outline::{self, Outlined, opens_block, without_comment};
use super::phrases::{self, Phrases};
use super::row::{CONTINUATION, Row, RowLexer};
use crate::diagnostic::{Report, Span};
use crate::forms::{Constants, Label};
use crate::syntax::ast::LineNumber;
use crate::syntax::lexer::{self, Vocabulary, is_blank};
use crate::syntax::{Keyword, Token, parser};

const FIRST_NUMBER: u32 = 100;
const STEP: u32 = 10;
/// TiCodEd supplies this SUB to a program that calls it.
const WAIT_KEY: &[u8] = b"WAITKEY";
const WAIT_KEY_ROWS: [&str; 5] = ["SUB WAITKEY", "REPEAT", "CALL KEY(3,KEY,STATUS)", "UNTIL STATUS>0", "SUBEND"];

pub fn is_label_source(rows: &[Row]) -> bool {
    let starts = rows.iter().zip(numbered::may_continue(rows)).filter(|(_, continues)| !continues);
    let starts: Vec<_> = starts.map(|(row, _)| row).filter(|row| !row.is_blank() && !row.is_remark()).collect();
    let Some(first) = starts.first() else { return false };
    let is_numbered = |row: &&Row| row.numbered().is_some();
    let unnumbered = starts.iter().filter(|row| !is_numbered(row));
    // A faulty row above a listing is a mistake to point out, not the first statement of a label source.
    let is_title = || {
        !opens_block(first)
            && !first.is_whole()
            && !first.is_continued()
            && !defines_constant(first)
            && unnumbered.clone().count() <= starts.len() / 2
    };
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
    let bare = row.text.strip_prefix('%').unwrap_or(&row.text);
    let word = phrases::hyphenated(bare).to_ascii_uppercase();
    let rest = &bare[word.len()..];
    let length = row.text.len() - rest.len();
    let is_statement = !row.text.starts_with('%')
        && (Keyword::from_text(&word).is_some() || word.starts_with("PRINT-") || word.starts_with("DISPLAY-"));
    (rest.starts_with(':') && !rest.starts_with("::") && !word.is_empty() && !is_statement)
        .then(|| (row.text[..length].to_ascii_uppercase(), row.source_span(Span::new(0, length)), row.tail(length + 1)))
}

/// Rows without their comments, and joined after `..`. A row that starts with `#` is kept only for a debugger.
fn whole_rows(rows: Vec<Row>, is_debug_build: bool, report: &mut Report) -> Vec<Row> {
    let mut whole: Vec<Row> = Vec::new();
    let (mut goes_on, mut in_string) = (false, false);
    for row in rows.into_iter().map(without_comment).filter(|row| !row.is_blank()) {
        let text = if in_string { format!("\"{}", row.text) } else { row.text.clone() };
        let continues = text.ends_with(CONTINUATION)
            && !lexer::lex(&text, Vocabulary::Extended).lexemes.iter().any(|it| matches!(it.token, Token::Remark(_)));
        match whole.last_mut().filter(|_| goes_on) {
            Some(line) => {
                line.text.truncate(line.text.len() - CONTINUATION.len());
                line.text.extend((!in_string).then_some(' '));
                line.append(&row.trimmed());
            }
            None => whole.push(row),
        }
        (goes_on, in_string) = (continues, continues && text.matches('"').count() % 2 == 1);
    }
    if let Some(last) = whole.last().filter(|last| goes_on && last.is_continued()) {
        report.warn(last.span(), "this row ends in `..`, but no row follows").help("the file may be cut short");
    }
    for row in &mut whole {
        let at = row.text.len() - row.text.trim_start_matches(is_blank).len();
        if row.text[at..].starts_with('#') {
            // As a remark it keeps its line, so that the others have the same numbers in every build.
            row.text.replace_range(at..=at, if is_debug_build { " " } else { "!" });
        }
    }
    whole
}

fn defines_constant(row: &Row) -> bool {
    let Ok((rest, word)) = lexer::word(row.text.trim_start_matches(is_blank)) else { return false };
    word.eq_ignore_ascii_case("CONST") && rest.trim_start_matches(is_blank).starts_with(lexer::starts_name)
}

pub fn read(rows: Vec<Row>, vocabulary: Vocabulary, is_debug_build: bool, report: &mut Report) -> Reading {
    let (mut lexer, mut phrases, mut outline) = (RowLexer::new(vocabulary), Phrases::default(), Vec::new());
    let mut definitions = String::new();
    for row in whole_rows(rows, is_debug_build, report) {
        if defines_constant(&row) {
            phrases.define(&row, &mut lexer, report);
            definitions.extend([&row.text, "\n"]);
            continue;
        }
        let unnumbered = row.numbered().map_or_else(|| row.clone(), |(_, rest)| rest);
        let label = label(&unnumbered);
        phrases.hyphenated.extend(label.iter().map(|(name, ..)| name.clone()).filter(|name| name.contains('-')));
        let statements = label.map(|(.., rest)| rest);
        for pair in lexer::lex(&statements.as_ref().unwrap_or(&row).text, vocabulary).lexemes.windows(2) {
            if let (true, Token::Unquoted(name)) = (pair[0].token.is(Keyword::Sub), &pair[1].token) {
                phrases.subs.insert(name.clone());
            }
        }
        outline.push(Outlined::new(row, statements.as_ref()));
    }
    outline::find_blocks(&mut outline, report);
    let drafts = with_subs_last(drafts(outline, &phrases, &mut lexer, report));

    let numbers = number(&drafts, report).unwrap_or_default();
    let defined = drafts.iter().zip(&numbers).flat_map(|(draft, &line)| {
        draft.labels.iter().map(move |(name, span)| Label { name: name.clone(), span: *span, line })
    });
    let labels = defined.filter(|label| !label.name.starts_with(blocks::MADE)).collect();
    let tokens = labels::resolve(drafts, &numbers, report);
    let parse = parser::parse(&tokens);
    labels::refuse_block_words(&tokens, &parse, report);
    let constants = Constants { rows: definitions, mentions: phrases.mentions.into_inner() };
    Reading { tokens, parse, lexer, labels, constants }
}

fn drafts(rows: Vec<Outlined>, phrases: &Phrases, lexer: &mut RowLexer, report: &mut Report) -> Vec<Draft> {
    let (mut blocks, mut rows) = (Blocks::default(), rows.into_iter().peekable());
    let (wait_key, mut first_wait) = (Token::Unquoted(WAIT_KEY.into()), None);
    while let Some(mut last) = rows.next().filter(|_| !blocks.is_too_deep()) {
        let (mut line, span, indent) = (last.row.clone(), last.row.span(), last.indent);
        if let Some((given, rest)) = line.numbered().filter(|_| !blocks.is_in_case()) {
            (blocks.number, line) = (numbered::line_number(given, span, report), rest);
        }
        if let Some((name, span, rest)) = label(&line).filter(|_| !blocks.is_in_case()) {
            blocks.labels.push((name.replace('-', "_"), span));
            line = rest;
        }
        if last.is_end_if() {
            if last.is_block {
                blocks.end_if(span, report);
            }
            continue;
        }
        if line.is_blank() && blocks.number.is_none() {
            continue;
        }
        let (mut has_if, is_end) = (last.has_if, last.starts_with(Keyword::End));
        // A block's ELSE has its branch in lines of their own.
        let is_branch = last.is_else() && blocks.is_in_if();
        while let Some(next) = rows.next_if(|next| match next.starts_with(Keyword::Else) {
            _ if last.is_block || last.has_remark || next.has_label || next.is_end_if() => false,
            true => blocks.else_joins(has_if && !is_branch, is_end, indent, next.indent),
            false if is_branch && !last.ends_with(Keyword::Separator) || next.is_else() => false,
            false => last.is_unfinished() || line.text.ends_with(':') && next.starts_with_word("BEGIN"),
        }) {
            // XB would take `:: ELSE` for a faulty statement.
            if last.ends_with(Keyword::Separator) && next.starts_with(Keyword::Else) {
                line.text.truncate(line.text.len() - Keyword::Separator.text().len());
            }
            line.text.push(' ');
            line.append(&next.row.trimmed());
            (has_if, last) = (has_if || next.has_if, next);
        }
        let lexemes = phrases.lex(&line, lexer, report);
        let call = lexemes.windows(2).find(|it| it[0].token.is(Keyword::Call) && it[1].token == wait_key);
        first_wait = first_wait.or(call.map(|it| it[1].span));
        blocks.add(&lexemes, span.to(line.span()), indent, last.is_block, report);
    }
    if let Some(span) = first_wait.filter(|_| !phrases.subs.contains(WAIT_KEY)) {
        for row in WAIT_KEY_ROWS {
            let tokens = lexer::lex(row, Vocabulary::Extended).lexemes.into_iter().map(|it| it.token);
            blocks.add(&phrases::made(tokens, span), span, 0, false, report);
        }
    }
    blocks.finish(report)
}

/// XB allows only remarks, END and other SUBs after a SUB. Any more is the main program's, and goes before them all.
fn with_subs_last(drafts: Vec<Draft>) -> Vec<Draft> {
    let (mut is_open, mut has_seen_sub, mut is_out_of_order) = (false, false, false);
    let mut marked = Vec::new();
    for draft in drafts {
        let statements = phrases::without_remark(&draft.lexemes);
        let is_in_sub = is_open || labels::opens_sub(statements);
        has_seen_sub |= is_in_sub;
        is_out_of_order |= has_seen_sub && !is_in_sub && statements.iter().any(|it| !it.token.is(Keyword::End));
        for (at, lexeme) in statements.iter().enumerate() {
            is_open = labels::opens_sub(&statements[at..]) || is_open && !lexeme.token.is(Keyword::SubEnd);
        }
        marked.push((is_in_sub, draft));
    }
    if is_out_of_order {
        marked.sort_by_key(|&(is_in_sub, _)| is_in_sub);
    }
    marked.into_iter().map(|(_, draft)| draft).collect()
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
