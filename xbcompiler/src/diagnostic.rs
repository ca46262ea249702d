//! What the compiler has to tell the user, and where. Passes collect it in a [`Report`]; only the command prints.

use std::ops::Range;
use std::path::PathBuf;

/// Bytes of the source text: the user's own, or the listing of a saved program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start, end }
    }

    /// The least span that covers both.
    pub fn to(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    /// The program compiles, but may not do what was meant.
    Warning,
    /// Nothing is built.
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// `None` when it concerns the file as a whole.
    pub span: Option<Span>,
    pub message: String,
    /// What follows from it, or what to do.
    pub help: Option<String>,
    /// Other places that are involved, each with a few words on its part.
    pub related: Vec<(Span, String)>,
}

impl Diagnostic {
    pub fn help(&mut self, help: impl Into<String>) -> &mut Diagnostic {
        self.help = Some(help.into());
        self
    }

    pub fn related(&mut self, span: Span, label: impl Into<String>) -> &mut Diagnostic {
        self.related.push((span, label.into()));
        self
    }
}

/// Everything found in one run, used as `report.warn(span, "what is wrong").help("what to do")`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    /// One for each program of [`crate::chain::Chain`], with spans in that program's text.
    pub chained: Vec<Report>,
    /// The other files that spans may point into.
    pub included: Vec<Included>,
}

/// A file that a source includes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Included {
    pub path: PathBuf,
    /// Its text, which lies after that of the first file.
    pub span: Span,
    /// The row that includes it.
    pub row: Span,
    pub is_asset: bool,
}

impl Report {
    pub fn error(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Error, span.into(), message.into())
    }

    pub fn warn(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Warning, span.into(), message.into())
    }

    pub fn note(&mut self, span: impl Into<Option<Span>>, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Severity::Note, span.into(), message.into())
    }

    fn add(&mut self, severity: Severity, span: Option<Span>, message: String) -> &mut Diagnostic {
        let at = self.diagnostics.len();
        self.diagnostics.push(Diagnostic { severity, span, message, help: None, related: Vec::new() });
        &mut self.diagnostics[at]
    }

    pub fn append(&mut self, other: Report) {
        self.diagnostics.extend(other.diagnostics);
    }

    pub fn has_errors(&self) -> bool {
        self.count(Severity::Error) > 0 || self.chained.iter().any(Report::has_errors)
    }

    /// Of errors and warnings.
    pub fn fault_count(&self) -> usize {
        self.diagnostics.len() - self.count(Severity::Note)
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
    }

    /// In the order of the source, after those on the whole file.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        let mut sorted: Vec<_> = self.diagnostics.iter().collect();
        sorted.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
        sorted
    }
}
