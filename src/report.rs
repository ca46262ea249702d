//! Reading a program from a file, and showing the user what the compiler has to say about it.

use std::io::{IsTerminal, stderr};
use std::path::Path;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anyhow::Result;
use workbench::Message;
use xbcompiler::diagnostic::{Diagnostic, Report, Severity, Span};
use xbcompiler::forms::{Places, Source};

use crate::host::Host;

/// More than anyone reads. Errors come before the rest in the count, so none is hidden by warnings.
const MOST_SHOWN: usize = 200;

/// Reads a program in any form. What is wrong with its contents goes to the report.
pub fn read_program(path: &Path, report: &mut Report) -> Result<Source> {
    Ok(workbench::Source::read(&Host, path, None)?.parse(&Host, report))
}

/// Prints the report on standard error, and fails if it has an error. `text` is what its spans point into.
pub fn show(report: &Report, path: &Path, text: &str) -> Result<()> {
    print(report, path, text);
    workbench::refuse_errors(report, path, text)
}

/// Does work that has things to tell, and prints those whether or not it succeeds.
pub fn telling<T>(work: impl FnOnce(&mut Vec<Message>) -> Result<T>) -> Result<T> {
    let mut messages = Vec::new();
    let outcome = work(&mut messages);
    for message in messages {
        match message {
            Message::Report { path, text, report } => print(&report, &path, &text),
            Message::Warning(text) => eprintln!("warning: {text}"),
        }
    }
    outcome
}

fn print(report: &Report, path: &Path, text: &str) {
    let in_colour = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|set| set.is_empty());
    eprint!("{}", render(report, path, text, &if in_colour { Renderer::styled() } else { Renderer::plain() }));
}

pub fn render(report: &Report, path: &Path, text: &str, renderer: &Renderer) -> String {
    let rows = Rows { path: path.display().to_string(), text, places: Places::new(path, text, &report.included) };
    let all = report.diagnostics();
    let mut room_for_others = MOST_SHOWN.saturating_sub(report.count(Severity::Error));
    let has_room = |diagnostic: &&&Diagnostic| {
        diagnostic.severity == Severity::Error
            || room_for_others.checked_sub(1).map(|left| room_for_others = left).is_some()
    };
    let shown = all.iter().filter(has_room).take(MOST_SHOWN);
    let mut rendered: String = shown.map(|diagnostic| renderer.render(&[rows.group(diagnostic)]) + "\n\n").collect();
    if all.len() > MOST_SHOWN {
        rendered += &format!("{} more are not shown\n", all.len() - MOST_SHOWN);
    }
    rendered
}

/// A text with its rows found once, so that a diagnostic costs only its own rows.
struct Rows<'a> {
    path: String,
    text: &'a str,
    places: Places<'a>,
}

impl<'a> Rows<'a> {
    fn group(&'a self, diagnostic: &'a Diagnostic) -> Group<'a> {
        let level = match diagnostic.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let primary = diagnostic.span.map(|span| self.snippet(span, AnnotationKind::Primary, None));
        let related =
            diagnostic.related.iter().map(|(span, it)| self.snippet(*span, AnnotationKind::Context, Some(it)));
        Group::with_title(level.primary_title(&diagnostic.message))
            .elements(diagnostic.span.is_none().then(|| Origin::path(&self.path)))
            .elements(primary.into_iter().chain(related))
            .elements(diagnostic.help.iter().map(|help| Level::HELP.no_name().message(help)))
    }

    fn snippet(&'a self, span: Span, kind: AnnotationKind, label: Option<&'a str>) -> Snippet<'a, Annotation<'a>> {
        let (span, place, starts) = (self.places.written(span), self.places.of(span), &self.places.row_starts);
        let (first, last) = (self.places.row_of(span.start), self.places.row_of(span.end));
        let (start, end) = (starts[first], starts.get(last + 1).map_or(self.text.len(), |next| next - 1));
        let annotation = kind.span(span.start.min(end) - start..span.end.min(end) - start).label(label);
        Snippet::source(&self.text[start..end])
            .line_start(place.row)
            .path(place.path.to_string_lossy())
            .annotation(annotation)
    }
}
