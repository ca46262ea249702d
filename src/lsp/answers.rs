//! A document's knowledge in the protocol's types.

use anyhow::{Context, Result};
use lsp_types::{
    CompletionItem, CompletionItemKind, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Documentation,
    Hover, HoverContents, Location, MarkupContent, MarkupKind, ParameterInformation, ParameterLabel, Position, Range,
    SignatureHelp, SignatureInformation, SymbolInformation, SymbolKind, TextEdit, Uri, WorkspaceEdit,
};
use workbench::editor::{self, Completion, CompletionKind, Document, Mention, Signature, Symbol};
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
        let span = self.document.places().written(span);
        let other = super::uri_of(self.document.path_at(span.start)).filter(|_| !self.is_in_open_file(span));
        Location::new(other.unwrap_or_else(|| self.uri.clone()), self.range(span))
    }

    fn is_in_open_file(&self, span: Span) -> bool {
        self.document.in_open_file(span) == Some(span)
    }

    pub fn signatures(&self, at: Position) -> Option<SignatureHelp> {
        let all = self.document.signatures(self.before(at));
        let fitting = all.iter().position(|it| it.active < it.parameters.len()).unwrap_or(all.len().checked_sub(1)?);
        let convert = |Signature { form, help, parameters, active }| {
            let units = |end: usize| form[..end].encode_utf16().count() as u32;
            let parameter = |place: std::ops::Range<usize>| ParameterInformation {
                label: ParameterLabel::LabelOffsets([units(place.start), units(place.end)]),
                documentation: None,
            };
            let parameters = Some(parameters.into_iter().map(parameter).collect());
            let documentation = Some(Documentation::String(help));
            SignatureInformation { label: form, documentation, parameters, active_parameter: Some(active as u32) }
        };
        let active_parameter = Some(all[fitting].active as u32);
        let signatures = all.into_iter().map(convert).collect();
        Some(SignatureHelp { signatures, active_signature: Some(fitting as u32), active_parameter })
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
            range: self.range(found.span.and_then(|span| self.document.in_open_file(span)).unwrap_or_default()),
            severity: Some(match found.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Note => DiagnosticSeverity::INFORMATION,
            }),
            source: Some("xb99".into()),
            message: found.help.iter().fold(found.message.clone(), |message, help| format!("{message}\n{help}")),
            related_information: Some({
                let elsewhere = found.span.filter(|&span| !self.is_in_open_file(span)).map(|it| (it, "here".into()));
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
            .filter(|it| it.declares && self.is_in_open_file(it.span))
            .filter_map(symbol)
            .collect()
    }
}
