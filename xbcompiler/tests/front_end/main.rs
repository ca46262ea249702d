//! From the bytes of a file to the syntax tree and its diagnostics.

mod labels;
mod mutations;
mod saved;
mod statements;
mod text;

use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, Source};

/// The program, and each diagnostic as its severity, the text that it points to and its message.
fn read(bytes: impl AsRef<[u8]>) -> (Source, Vec<String>) {
    let mut report = Report::default();
    let source = forms::read(bytes.as_ref(), &mut report);
    let said = report.diagnostics().into_iter().map(|diagnostic| {
        let place = diagnostic.span.map_or("", |span| &source.text[span.range()]);
        format!("{:?} [{place}] {}", diagnostic.severity, diagnostic.message)
    });
    let said = said.collect();
    (source, said)
}

/// Each of `diagnostics` is the start of one that is given, in order, and there are no others.
#[track_caller]
fn assert_says(bytes: impl AsRef<[u8]>, diagnostics: &[&str]) -> Source {
    let (source, said) = read(bytes);
    let agree =
        said.len() == diagnostics.len() && said.iter().zip(diagnostics).all(|(it, start)| it.starts_with(start));
    assert!(agree, "{said:#?}");
    source
}

#[track_caller]
fn assert_reads(bytes: impl AsRef<[u8]>, listing: &str, diagnostics: &[&str]) {
    assert_eq!(forms::listing(&assert_says(bytes, diagnostics).tokens).trim_end(), listing);
}
