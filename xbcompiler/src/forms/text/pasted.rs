//! What a listing picks up on a page or a screen: a title, direct commands, typographic signs, and wrapping.

use super::outline::opens_block;
use super::row::Row;
use crate::diagnostic::{Report, Span};
use crate::syntax::lexer::{self, is_blank};

/// The record length of a listing on disk.
const DISK_WIDTH: usize = 80;
/// Those of the TI's screens, of mail and of a disk.
const WIDTHS: [usize; 5] = [28, 32, 40, 72, DISK_WIDTH];
/// No listing wraps a line more often. Past it a line is not examined, which keeps time linear.
pub const MOST_PIECES: usize = 32;
const COMMANDS: [&str; 6] = ["RUN", "LIST", "SAVE", "OLD", "NEW", "BYE"];
/// No statement starts with one of these.
const INNER_WORDS: [&str; 8] = ["THEN", "ELSE", "TO", "STEP", "AND", "OR", "XOR", "GOTO"];

/// The row with ASCII in the place of each sign that can stand for nothing else.
pub fn in_ascii(row: &str) -> String {
    // Beside a straight quote, a curly one may be text within the string.
    let has_straight_quote = row.contains('"');
    let plain = |c| match c {
        '“' | '”' | '„' | '‟' if !has_straight_quote => '"',
        '‘' | '’' => '\'',
        '‐'..='–' | '−' => '-',
        '\u{2000}'..='\u{200A}' | '\u{202F}' => ' ',
        c => c,
    };
    row.chars().map(plain).collect()
}

/// Bytes 145 to 148 are characters on the TI, and quotes in Windows-1252.
pub fn warn_of_windows_quotes(text: &str, report: &mut Report) {
    let is_apostrophe = |&(at, _): &(usize, &str)| {
        text[..at].ends_with(|c: char| c.is_ascii_alphabetic())
            && text[at + 2..].starts_with(|c: char| c.is_ascii_alphabetic())
    };
    let is_in_string = |&(at, _): &(usize, &str)| {
        let row = &text.as_bytes()[at.saturating_sub(256)..at];
        row.iter().rev().take_while(|&&it| it != b'\n').filter(|&&it| it == b'"').count() % 2 == 1
    };
    if let Some((at, _)) = text.match_indices('\u{92}').filter(is_apostrophe).find(is_in_string) {
        report
            .warn(Span::new(at, at + 2), "this byte is read as character 146, but is an apostrophe in Windows-1252")
            .help("write `'` for an apostrophe, or `\\x92` for the character");
    }
}

fn is_title(row: &Row) -> bool {
    let has_code = row.text.contains(['=', '"']) || row.text.trim_end().ends_with(':') || opens_block(row);
    let is_rule = !row.text.contains(|c: char| c.is_alphanumeric());
    let is_prose = || !has_code && !row.is_continued() && !row.is_statement();
    row.numbered().is_none() && (is_rule || row.is_remark() || is_prose())
}

/// The rows of a numbered listing, and those above and below it that are no part of it.
pub fn without_surroundings(rows: &[Row]) -> (&[Row], Vec<Span>) {
    let is_command = |row: &Row| {
        let text = row.text.trim_start_matches(|c| is_blank(c) || c == '>');
        lexer::word(text).is_ok_and(|(rest, word)| {
            COMMANDS.contains(&&*word.to_ascii_uppercase()) && (rest.is_empty() || rest.starts_with([' ', '"']))
        }) && text.matches('"').count().is_multiple_of(2)
    };
    let start = rows.iter().position(|row| !is_title(row) && !is_command(row));
    let Some(start) = start.filter(|&start| rows[start].numbered().is_some()) else { return (rows, Vec::new()) };
    let mut end = rows.iter().rposition(|row| !row.is_blank() && !is_command(row)).map_or(0, |last| last + 1);
    // A full row goes on in RUN if the line needs it to.
    let last = rows[end - 1].text.trim_end().to_ascii_uppercase();
    let is_open = ["::", "THEN", "ELSE"].iter().any(|it| last.ends_with(it)) || last.matches('"').count() % 2 == 1;
    if is_open && end < rows.len() && WIDTHS.iter().any(|width| (width - 1..=*width).contains(&columns(&rows[end - 1])))
    {
        end += 1;
    }
    let dropped = rows[..start].iter().chain(&rows[end..]).filter(|row| !row.is_blank() && !row.is_remark());
    (&rows[start..end], dropped.map(Row::span).collect())
}

/// The rows of a copied screen, without the `>` before each typed line.
pub fn without_prompts(rows: Vec<Row>) -> Vec<Row> {
    let typed = |row: &Row| Some(row.trimmed()).filter(|row| row.text.starts_with('>')).map(|row| row.tail(1));
    let is_screen = rows.iter().find(|row| typed(row).is_some() || !is_title(row)).and_then(typed).is_some();
    rows.into_iter().map(|row| typed(&row).filter(|line| is_screen && !is_remainder(line)).unwrap_or(row)).collect()
}

/// For a structured source, whose only row without a number may be meant as a title.
pub fn warn_of_title(rows: &[Row], report: &mut Report) {
    let rows: Vec<_> = rows.iter().filter(|row| !row.is_blank() && !row.is_remark()).collect();
    if let [first, rest @ ..] = &rows[..]
        && rest.len() > 1
        && first.text.chars().all(|c| c.is_ascii_alphabetic() || is_blank(c))
        && rest.iter().all(|row| row.numbered().is_some())
    {
        report.warn(first.span(), "this row is read as a statement").help("if it is a title, remove it");
    }
}

pub fn columns(row: &Row) -> usize {
    row.text.chars().count()
}

/// Whether a row can only be the rest of a line.
fn is_remainder(row: &Row) -> bool {
    let Some((_, rest)) = row.numbered() else { return !row.is_blank() && !row.is_remark() };
    let word = lexer::word(rest.text.trim_start_matches(is_blank)).map(|(_, word)| word.to_ascii_uppercase());
    let closes_string = rest.text.matches('"').count() % 2 == 1;
    (closes_string || !rest.text.starts_with(is_blank) || word.ok().is_none_or(|word| INNER_WORDS.contains(&&*word)))
        && !rest.is_whole()
}

/// The column at which the text may be wrapped. One narrower than a disk's needs a row that shows it.
pub fn width(rows: &[Row]) -> Option<usize> {
    let longest = rows.iter().map(columns).max()?;
    let width = WIDTHS.into_iter().find(|&width| width >= longest)?;
    let starts_numbered = rows.iter().find(|row| !row.is_blank() && !row.is_remark())?.numbered().is_some();
    let shows_it = |pair: &[Row]| columns(&pair[0]) + 1 >= width && is_remainder(&pair[1]);
    (width == DISK_WIDTH || starts_numbered && rows.windows(2).any(shows_it)).then_some(width)
}

pub fn is_surely_wrapped(rows: &[Row]) -> bool {
    width(rows).is_some_and(|width| rows.windows(2).any(|pair| columns(&pair[0]) == width && is_remainder(&pair[1])))
}

/// Takes off the blanks that every row has gained at its end, if they hide where it was wrapped.
pub fn without_added_blanks(rows: &[Row]) -> Vec<Row> {
    let last_blanks = |row: &Row| row.text.len() - row.text.trim_end_matches(' ').len();
    let added = rows.iter().filter(|row| !row.is_blank()).map(last_blanks).min().unwrap_or(0);
    let mut bare = rows.to_vec();
    for row in &mut bare {
        row.text.truncate(row.text.len() - added.min(last_blanks(row)));
    }
    if added == 0 || is_surely_wrapped(&bare) { bare } else { rows.to_vec() }
}

/// Whether nearly every row that goes on is full, as it is not in a text that is wrapped between words.
fn is_cut_at(width: usize, rows: &[Row]) -> bool {
    let cut = rows.windows(2).filter(|pair| !pair[1].is_blank() && pair[1].numbered().is_none());
    let (full, short): (Vec<_>, Vec<_>) = cut.partition(|pair| columns(&pair[0]) + 1 >= width);
    full.len() > 2 * short.len()
}

/// Whether these rows start a line that needs more, as one does that ends in GOSUB.
fn is_unfinished(rows: &[Row]) -> bool {
    let mut line = rows[0].clone();
    rows[1..].iter().take(MOST_PIECES).for_each(|row| line.append(row));
    line.numbered().is_some_and(|(_, statements)| !statements.is_whole())
}

/// Gives back the blanks at which a row was wrapped, if the text has lost those at its rows' ends.
pub fn with_last_blanks(mut rows: Vec<Row>, report: &mut Report) -> Vec<Row> {
    if let Some(width) = width(&rows).filter(|_| !rows.iter().any(|row| row.text.ends_with(' '))) {
        let (mut line, mut quotes, is_cut, mut first_filled) = (0, 0, is_cut_at(width, &rows), None);
        let (is_wrapped, mut first) = (is_surely_wrapped(&rows), 0);
        for at in 1..rows.len() {
            if at == 1 || columns(&rows[at - 2]) < width {
                (line, quotes, first) = (rows[at - 1].numbered().map_or(0, |(number, _)| number), 0, at - 1);
            }
            quotes += rows[at - 1].text.matches('"').count();
            let starts_no_line = |(number, rest): (u32, Row)| (number <= line || quotes % 2 == 1) && !rest.is_whole();
            let lost = width - columns(&rows[at - 1]);
            if lost == 1
                && (is_remainder(&rows[at])
                    || rows[at].numbered().is_some_and(starts_no_line)
                    || is_wrapped && is_unfinished(&rows[first..at]))
            {
                rows[at - 1].text.push(' ');
            } else if lost > 0 && is_cut && quotes % 2 == 1 && is_unfinished(&rows[first..at]) {
                first_filled.get_or_insert(rows[at - 1].span());
                rows[at - 1].text += &" ".repeat(lost);
            }
        }
        if let Some(span) = first_filled {
            report
                .warn(span, format!("the string in this row, and in others like it, gets blanks up to column {width}"))
                .help("they are taken to be lost from the end of a wrapped row; to have fewer, join the rows");
        }
    }
    rows
}
