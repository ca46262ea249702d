//! A document's knowledge in the protocol's types.

use anyhow::{Context, Result};
use lsp_types::{
    CompletionItem, CompletionItemKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Documentation,
    Hover, HoverContents, Location, MarkupContent, MarkupKind, Position, Range, SymbolInformation, SymbolKind,
    TextEdit, Uri, WorkspaceEdit,
};
use workbench::editor::{self, Completion, CompletionKind, Document, Mention, Symbol};
use xbcompiler::diagnostic::{self, Severity, Span};

pub struct Open<'a> {
    pub uri: &'a Uri,
    pub document: &'a Document,
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

impl Open<'_> {
    pub fn range(&self, span: Span) -> Range {
        let [start, end] = [span.start, span.end].map(|offset| self.document.position(offset));
        Range::new(
            Position::new(start.row as u32, start.column as u32),
            Position::new(end.row as u32, end.column as u32),
        )
    }

    fn location(&self, span: Span) -> Location {
        let span = self.document.file_at(span.start).filter(|file| file.is_asset).map_or(span, |asset| asset.row);
        let uri = self.document.file_at(span.start).and_then(|file| super::uri_of(&file.path));
        Location::new(uri.unwrap_or_else(|| self.uri.clone()), self.range(span))
    }

    /// The place itself, or else the INCLUDE of the open file that leads to it.
    fn in_open_file(&self, span: Span) -> Span {
        self.document.file_at(span.start).map_or(span, |file| self.in_open_file(file.row))
    }

    pub fn rename(&self, at: Position, name: &str) -> Result<WorkspaceEdit> {
        let mention = self.mention(at).context("there is no name here")?;
        let mut edit = WorkspaceEdit::default();
        for span in self.document.renaming(&mention.symbol, mention.span, name)? {
            let Location { uri, range } = self.location(span);
            edit.changes.get_or_insert_default().entry(uri).or_default().push(TextEdit::new(range, name.into()));
        }
        Ok(edit)
    }

    fn before(&self, at: Position) -> Span {
        self.document.before(editor::Position { row: at.line as usize, column: at.character as usize })
    }

    fn mention(&self, at: Position) -> Option<&Mention> {
        self.document.mention_at(self.before(at).end)
    }

    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let related = |(span, message): &(Span, String)| DiagnosticRelatedInformation {
            location: self.location(*span),
            message: message.clone(),
        };
        let convert = |found: &diagnostic::Diagnostic| Diagnostic {
            range: self.range(found.span.map_or(Span::default(), |span| self.in_open_file(span))),
            severity: Some(match found.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            source: Some("xb99".into()),
            message: found.help.iter().fold(found.message.clone(), |message, help| format!("{message}\n{help}")),
            related_information: Some({
                let elsewhere =
                    found.span.filter(|&span| self.in_open_file(span) != span).map(|it| (it, "here".into()));
                elsewhere.iter().chain(&found.related).map(related).collect()
            }),
            ..Diagnostic::default()
        };
        self.document.diagnostics().into_iter().map(convert).collect()
    }

    pub fn hover(&self, at: Position) -> Option<Hover> {
        let mention = self.mention(at)?;
        let contents = HoverContents::Markup(markdown(self.document.help(&mention.symbol)?));
        Some(Hover { contents, range: Some(self.range(mention.span)) })
    }

    pub fn completions(&self, at: Position) -> Vec<CompletionItem> {
        let convert = |Completion { name, kind, help, replaces }| CompletionItem {
            label: name.clone(),
            kind: Some(match kind {
                CompletionKind::Subprogram => CompletionItemKind::FUNCTION,
                CompletionKind::Variable => CompletionItemKind::VARIABLE,
                CompletionKind::Keyword => CompletionItemKind::KEYWORD,
                CompletionKind::Label => CompletionItemKind::REFERENCE,
            }),
            documentation: help.map(|help| Documentation::MarkupContent(markdown(help))),
            text_edit: Some(TextEdit::new(self.range(replaces), name).into()),
            ..CompletionItem::default()
        };
        self.document.completions(self.before(at)).into_iter().map(convert).collect()
    }

    pub fn definition(&self, at: Position) -> Option<Location> {
        Some(self.location(self.document.definition(&self.mention(at)?.symbol)?.span))
    }

    pub fn references(&self, at: Position, with_declaration: bool) -> Vec<Location> {
        let all = self.mention(at).into_iter().flat_map(|mention| self.document.mentions_of(&mention.symbol));
        let wanted = all.filter(|it| it.span.start < it.span.end && (with_declaration || !it.declares));
        wanted.map(|mention| self.location(mention.span)).collect()
    }

    #[expect(deprecated, reason = "the type has no other way to be made than by naming every field")]
    pub fn symbols(&self) -> Vec<SymbolInformation> {
        let symbol = |mention: &Mention| {
            let (name, location) = (self.document.text(mention.span).to_string(), self.location(mention.span));
            let kind = match mention.symbol {
                Symbol::Subprogram(_) => SymbolKind::FUNCTION,
                Symbol::Line(_) if name.contains(char::is_alphabetic) => SymbolKind::KEY,
                _ => return None,
            };
            Some(SymbolInformation { name, kind, location, tags: None, deprecated: None, container_name: None })
        };
        self.document
            .mentions
            .iter()
            .filter(|it| it.declares && self.document.file_at(it.span.start).is_none())
            .filter_map(symbol)
            .collect()
    }
}
