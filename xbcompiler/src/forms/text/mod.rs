//! Programs as text: numbered or with labels, in Extended BASIC or TI BASIC.

mod blocks;
mod include;
mod labelled;
mod labels;
mod numbered;
mod outline;
mod pasted;
mod phrases;
mod reading;
mod row;
mod rows;

use std::collections::BTreeSet;

use self::reading::Reading;
use self::row::Row;
pub use self::rows::{Text, unicode};
use super::{Source, Surroundings};
use crate::diagnostic::{Report, Span};
use crate::syntax::ast::{Dialect, LineNumber, Program};
use crate::syntax::lexer::Vocabulary;
use crate::syntax::parser::{self};
use crate::syntax::{Keyword, dialect};

pub fn read(text: Text, named: Option<Dialect>, surroundings: Surroundings, report: &mut Report) -> Source {
    let (Text { text, rows, typographic }, included) = include::splice(text, surroundings.includer, report);
    report.included.clone_from(&included);
    if let Some(row) = typographic {
        report.note(row, "typographic quotes, dashes and spaces are read as plain ones, here and in any later row");
    }
    pasted::warn_of_windows_quotes(&text, report);
    let is_interpreter_row = |at: usize, row: &Row| at == 0 && row.text.starts_with("#!");
    let rows = rows.iter().map(|&span| Row::new(&text, span)).enumerate();
    let rows: Vec<_> = rows.filter(|(at, row)| !is_interpreter_row(*at, row)).map(|(_, row)| row).collect();
    let rows = pasted::without_prompts(rows);

    let vocabulary = if named == Some(Dialect::TiBasic) { Vocabulary::TiBasic } else { Vocabulary::Extended };
    let (listing, dropped) = pasted::without_surroundings(&rows);
    let listing = pasted::with_last_blanks(pasted::without_added_blanks(listing), report);
    let is_structured = included.iter().any(|it| it.is_asset) || labelled::is_label_source(&listing);
    let (reading, settled) = if is_structured {
        pasted::warn_of_title(&rows, report);
        (labelled::read(rows, vocabulary, surroundings.is_debug_build, report), named)
    } else {
        for row in dropped {
            report.note(row, "this row is taken for a title or a direct command, and left out");
        }
        let lines = numbered::lines(listing, report);
        if named.is_some() { (Reading::new(&lines, vocabulary), named) } else { choose_vocabulary(&lines, report) }
    };
    let dialect = match settled {
        Some(Dialect::Both) => Dialect::Both,
        _ => dialect::choose(&reading.tokens, &reading.parse.lines, settled, report),
    };
    reading.lexer.report(report);
    let is_news = |mistake: &&parser::Mistake| !reading.lexer.has_reported(mistake.span);
    reading.parse.mistakes.iter().filter(is_news).for_each(|mistake| mistake.report(report));
    let program = Program { lines: reading.parse.lines, dialect };
    Source {
        text,
        tokens: reading.tokens,
        program,
        labels: reading.labels,
        constants: reading.constants,
        is_structured,
        included,
        embedded: None,
        is_machine_code: false,
    }
}

/// Extended BASIC, unless TI BASIC makes sense of lines that it can't, and of all that it can. Also
/// gives the dialect, if this settles it.
fn choose_vocabulary(lines: &[(LineNumber, Span, Row)], report: &mut Report) -> (Reading, Option<Dialect>) {
    let extended = Reading::new(lines, Vocabulary::Extended);
    if !extended.needs_extended() {
        return (extended, None);
    }
    let plain = Reading::new(lines, Vocabulary::TiBasic);
    let (faulty_as_extended, faulty_as_plain) = (extended.faulty_lines(), plain.faulty_lines());
    if plain.needs_extended() || !faulty_as_plain.is_subset(&faulty_as_extended) {
        return (extended, None);
    }
    if let Some(decider) = extended.parse.mistakes.iter().find(|mistake| !faulty_as_plain.contains(&mistake.line)) {
        report
            .note(decider.span, format!("this is read as TI BASIC, because line {} is valid only there", decider.line))
            .help("`::` is two print separators, and the words that Extended BASIC adds are variables");
        return (plain, Some(Dialect::TiBasic));
    }
    if dialect::extra_character(&plain.parse.lines).is_some() {
        return (plain, None);
    }
    let is_ambiguous = warn_of_two_meanings(&extended, &faulty_as_plain, report);
    (extended, is_ambiguous.then_some(Dialect::Both))
}

/// For a text that is valid in both. Returns whether anything in it means something else in TI BASIC.
fn warn_of_two_meanings(extended: &Reading, faulty: &BTreeSet<LineNumber>, report: &mut Report) -> bool {
    let mut found = false;
    for line in extended.tokens.iter().filter(|line| !faulty.contains(&line.number)) {
        let first = |keyword| line.lexemes.iter().find(|lexeme| lexeme.token.is(keyword));
        let (lexeme, meaning, edit) = match (first(Keyword::Separator), first(Keyword::Pi)) {
            (Some(lexeme), _) => (lexeme, "`::` as the end of a statement", "two print separators, write `: :`"),
            (_, Some(lexeme)) => (lexeme, "PI as the constant", "variable, rename it"),
            _ => continue,
        };
        report
            .warn(lexeme.span, format!("line {} is read as Extended BASIC, with {meaning}", line.number))
            .help(format!("it is valid TI BASIC too: give `--dialect ti-basic`, or for that language's {edit}"));
        found = true;
    }
    found
}
