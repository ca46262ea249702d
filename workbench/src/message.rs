//! What there is to tell the user about a project.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xbcompiler::diagnostic::{Report, Severity};
use xbcompiler::forms::Places;

/// Of a row that an error quotes.
const LONGEST_ROW: usize = 200;

pub enum Message {
    /// The compiler's findings in one file. `text` is what their spans point into.
    Report {
        path: PathBuf,
        text: String,
        report: Report,
    },
    Warning(String),
}

/// A program has errors, which a [`Message`] holds.
#[derive(Debug, thiserror::Error)]
#[error("{summary}")]
struct Refused {
    summary: String,
    first: String,
}

/// Fails if the report has an error.
pub fn refuse_errors(report: &Report, path: &Path, text: &str) -> Result<()> {
    let Some(first) = report.diagnostics().into_iter().find(|it| it.severity == Severity::Error) else { return Ok(()) };
    let summary = match report.count(Severity::Error) {
        1 => format!("{} has an error", path.display()),
        errors => format!("{} has {errors} errors", path.display()),
    };
    let places = Places::new(path, text, &report.included);
    let row = first.span.map(|span| {
        let (place, row) = (places.of(span), text.lines().nth(places.row_of(places.written(span).start)));
        let file = if place.path == path { String::new() } else { format!(" of {}", place.path.display()) };
        format!("\nRow {}{file}: {:.LONGEST_ROW$}", place.row, row.unwrap_or_default())
    });
    Err(Refused { summary, first: first.message.clone() + &row.unwrap_or_default() }.into())
}

/// An error in words for someone who can't see the messages.
pub fn explain(error: &anyhow::Error) -> String {
    error
        .downcast_ref()
        .map_or_else(|| format!("{error:#}"), |Refused { summary, first }| format!("{summary}:\n{first}"))
}
