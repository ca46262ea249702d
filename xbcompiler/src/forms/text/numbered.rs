//! Numbered text: rows joined where a listing wrapped them, then entered as if they were typed.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::pasted;
use super::row::Row;
use crate::diagnostic::{Report, Span};
use crate::syntax::ast::LineNumber;

pub const LINE_NUMBERS: RangeInclusive<u32> = 1..=32767;

/// Each line's number, place and statements, in rising order.
pub fn lines(rows: Vec<Row>, report: &mut Report) -> Vec<(LineNumber, Span, Row)> {
    let mut lines: BTreeMap<LineNumber, (Span, Row)> = BTreeMap::new();
    for row in unwrap(rows, report).into_iter().filter(|row| !row.is_blank() && !row.is_remark()) {
        let Some((number, statements)) = row.numbered() else {
            report
                .error(row.span(), "this row has no line number")
                .help("if it is the rest of a wrapped line, join the two; if it is a direct command, remove it");
            continue;
        };
        let Some(number) = line_number(number, row.span(), report) else { continue };
        let (verb, earlier) = if statements.is_blank() {
            ("deletes", lines.remove(&number))
        } else {
            ("replaces", lines.insert(number, (row.span(), statements)))
        };
        if let Some((earlier, _)) = earlier {
            report
                .warn(row.span(), format!("this row {verb} line {number}, as it would if it were typed"))
                .related(earlier, "this row is dropped")
                .help("give it another number to keep both");
        }
    }
    lines.into_iter().map(|(number, (span, statements))| (number, span, statements)).collect()
}

pub fn line_number(number: u32, span: Span, report: &mut Report) -> Option<LineNumber> {
    if !LINE_NUMBERS.contains(&number) {
        report.error(span, "this line's number is not from 1 to 32767").help("XB's editor says BAD LINE NUMBER");
        return None;
    }
    LineNumber::try_from(number).ok()
}

/// For each row, whether it could be the rest of the one before.
pub fn may_continue(rows: &[Row]) -> Vec<bool> {
    let width = pasted::width(rows);
    (0..rows.len()).map(|at| at > 0 && Some(pasted::columns(&rows[at - 1])) == width).collect()
}

fn unwrap(rows: Vec<Row>, report: &mut Report) -> Vec<Row> {
    let (may_continue, width) = (may_continue(&rows), pasted::width(&rows).unwrap_or_default());
    // For each row, the next number that surely starts a line.
    let mut ceilings = vec![u32::MAX; rows.len()];
    for at in (1..rows.len()).rev() {
        let sure = rows[at].numbered().filter(|_| !may_continue[at]);
        ceilings[at - 1] = sure.map_or(ceilings[at], |(number, _)| number);
    }

    // A listing from the TI has no remark without a number, and its DATA may go on with `!`.
    let is_listing = pasted::is_surely_wrapped(&rows);
    let is_rest = |row: &Row| is_listing && row.is_remark();
    let (mut lines, mut first_join) = (Vec::<Line>::new(), None);
    for (at, row) in rows.into_iter().enumerate() {
        match lines.last_mut() {
            Some(line)
                if may_continue[at]
                    && line.number.is_some()
                    && (is_rest(&row) || line.goes_on_in(&row, ceilings[at], width, report)) =>
            {
                first_join.get_or_insert(row.span());
                line.row.append(&row);
                line.pieces += 1;
            }
            _ => {
                if is_rest(&row) && lines.last().is_some_and(|line| line.row.text.to_ascii_uppercase().contains("DATA"))
                {
                    report
                        .warn(row.span(), "this row is dropped as a remark, but may be the rest of the DATA above")
                        .help("if it is, join the two");
                }
                lines.push(Line { number: row.numbered().map(|(number, _)| number), row, pieces: 1 });
            }
        }
    }
    if let Some(span) = first_join {
        report
            .note(span, format!("this row and others like it are joined to the row before, which has {width} columns"))
            .help("that is how a listing wraps; a text with any longer row is never joined");
    }
    lines.into_iter().map(|line| line.row).collect()
}

struct Line {
    number: Option<u32>,
    row: Row,
    pieces: usize,
}

impl Line {
    fn goes_on_in(&self, next: &Row, ceiling: u32, width: usize, report: &mut Report) -> bool {
        let Some(own) = self.number.filter(|_| !next.text.is_empty()) else { return false };
        let is_whole =
            || self.pieces > pasted::MOST_PIECES || self.row.numbered().is_some_and(|(_, rest)| rest.is_whole());
        let Some((number, statements)) = next.numbered() else { return !(next.is_remark() && is_whole()) };
        // A full row may itself go on, so it needs only to start as a statement does.
        let starts_well =
            pasted::columns(next) == width && statements.trimmed().text.starts_with(crate::syntax::lexer::starts_name);
        if !starts_well && !statements.is_whole() {
            return true;
        }
        let is_in_order = own < number && number < ceiling;
        if is_in_order && is_whole() {
            return false;
        }
        if !is_in_order && self.row.text.matches('"').count() % 2 == 1 && !is_whole() {
            // Digits within a string, such as a character's pattern.
            return true;
        }
        report
            .warn(next.span(), format!("this row is read as the rest of line {own}, but could be line {number}"))
            .help(format!(
                "to make it a line, add or remove a blank in the row before, which has exactly {width} columns"
            ));
        true
    }
}
