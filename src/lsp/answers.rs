//! A document's knowledge in the protocol's types.

use lsp_types::{
    CompletionItem, CompletionItemKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Documentation,
    Hover, HoverContents, Location, MarkupContent, MarkupKind, Position, Range, SymbolInformation, SymbolKind,
    TextEdit, Uri,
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
        Location::new(self.uri.clone(), self.range(span))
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
            range: self.range(found.span.unwrap_or_default()),
            severity: Some(match found.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            source: Some("xb99".into()),
            message: found.help.iter().fold(found.message.clone(), |message, help| format!("{message}\n{help}")),
            related_information: Some(found.related.iter().map(related).collect()),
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
        self.document.mentions.iter().filter(|mention| mention.declares).filter_map(symbol).collect()
    }
}
