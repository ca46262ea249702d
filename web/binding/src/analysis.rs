//! What the editor shows of a text.

use std::path::Path;

use wasm_bindgen::prelude::wasm_bindgen;
use workbench::Settings;
use workbench::editor::{CompletionKind, Document, Position};
use xbcompiler::diagnostic::{Diagnostic, Severity, Span};
use xbcompiler::syntax::Keyword;

use crate::folder::Folder;

/// Something about a part of the text.
#[wasm_bindgen(getter_with_clone)]
pub struct Note {
    pub row: usize,
    pub column: usize,
    #[wasm_bindgen(js_name = endRow)]
    pub end_row: usize,
    #[wasm_bindgen(js_name = endColumn)]
    pub end_column: usize,
    /// CodeMirror's word for a diagnostic's severity or a completion's type.
    pub kind: String,
    pub text: String,
    /// In Markdown, but for a diagnostic's.
    pub help: Option<String>,
}

#[wasm_bindgen]
pub struct Analysis(Document);

#[wasm_bindgen]
pub fn keywords() -> Vec<String> {
    (0..=u8::MAX).filter_map(Keyword::from_byte).filter(|it| it.is_word()).map(|it| it.text().into()).collect()
}

#[wasm_bindgen]
impl Analysis {
    #[wasm_bindgen(constructor)]
    pub fn new(folder: &Folder, path: &str, text: &str) -> Analysis {
        Analysis(Document::read(folder.files(), Path::new(path), text, &Settings::default()))
    }

    fn note(&self, span: Span, kind: &str, text: String, help: Option<String>) -> Note {
        let [start, end] = [span.start, span.end].map(|offset| self.0.position(offset));
        let (row, column, kind) = (start.row, start.column, kind.into());
        Note { row, column, end_row: end.row, end_column: end.column, kind, text, help }
    }

    pub fn diagnostics(&self) -> Vec<Note> {
        let note = |found: &Diagnostic| {
            let kind = match found.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
                Severity::Note => "info",
            };
            self.note(found.span.unwrap_or_default(), kind, found.message.clone(), found.help.clone())
        };
        self.0.diagnostics().into_iter().map(note).collect()
    }

    pub fn hover(&self, row: usize, column: usize) -> Option<Note> {
        let mention = self.0.mention_at(self.0.before(Position { row, column }).end)?;
        Some(self.note(mention.span, "", String::new(), Some(self.0.help(&mention.symbol)?)))
    }

    pub fn completions(&self, row: usize, column: usize) -> Vec<Note> {
        let word = |kind| match kind {
            CompletionKind::Subprogram => "function",
            CompletionKind::Variable => "variable",
            CompletionKind::Keyword => "keyword",
            CompletionKind::Label => "constant",
        };
        let all = self.0.completions(self.0.before(Position { row, column }));
        all.into_iter().map(|it| self.note(it.replaces, word(it.kind), it.name, it.help)).collect()
    }
}
