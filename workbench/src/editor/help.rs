//! What the editor shows of a word: in a hover, and among the completions.

use std::collections::BTreeSet;

use xbcompiler::builtins::{Builtin, CALLS, GEM_CALLS, Package, Param};
use xbcompiler::diagnostic::Span;
use xbcompiler::syntax::{Keyword, TokenLine};

use super::document::{Document, Symbol};

/// A row for each reserved word: the word, its forms and what it does, with ` | ` between them.
const WORDS: &str = include_str!("words.txt");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Subprogram,
    Variable,
    Keyword,
    Label,
}

pub struct Completion {
    pub name: String,
    pub kind: CompletionKind,
    /// In Markdown.
    pub help: Option<String>,
    /// What has been typed of it.
    pub replaces: Span,
}

pub(super) fn links() -> impl Iterator<Item = (Package, &'static Builtin)> {
    Package::ALL.into_iter().flat_map(|package| package.links().iter().map(move |link| (package, link)))
}

pub(super) fn calls() -> impl Iterator<Item = &'static Builtin> {
    CALLS.iter().chain(GEM_CALLS)
}

/// A fence that is longer than any run of backticks in the code, so that the user's text stays text.
fn fenced(code: &str) -> String {
    let fence = "`".repeat(code.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("{fence}xbasic\n{code}\n{fence}")
}

/// A reserved word's forms and meaning.
pub(super) fn word_row(word: &str) -> Option<(&'static str, &'static str)> {
    WORDS.lines().find_map(|row| row.strip_prefix(word)?.strip_prefix(" | "))?.rsplit_once(" | ")
}

fn of_word(word: &str) -> Option<String> {
    let (forms, meaning) = word_row(word)?;
    Some(format!("{}\n{meaning}", fenced(&forms.replace(" | ", "\n"))))
}

fn of_call(call: &Builtin) -> String {
    of_builtin(call, &call.as_call())
}

fn of_link((package, link): (Package, &Builtin)) -> String {
    format!("{}:\n{}", package.title(), of_builtin(link, &link.as_link()))
}

fn of_builtin(builtin: &Builtin, forms: &[String]) -> String {
    let limit = |param: &Param| {
        let (low, high) =
            param.kind.bounds().filter(|&bounds| bounds != (i16::MIN, i16::MAX) && !param.name.is_empty())?;
        Some(format!("\n- {}: {low} to {high}", param.name))
    };
    let mut limits: Vec<String> = Vec::new();
    for limit in builtin.forms.iter().flat_map(|form| form.params).filter_map(limit) {
        limits.extend((!limits.contains(&limit)).then_some(limit));
    }
    format!("{}\n{}\n{}", fenced(&forms.join("\n")), builtin.help, limits.concat())
}

impl Document {
    /// In Markdown.
    pub fn help(&self, symbol: &Symbol) -> Option<String> {
        match (symbol, self.definition(symbol)) {
            (Symbol::Keyword(keyword), _) => of_word(keyword.text()),
            (Symbol::Link(name), _) => {
                let helps: Vec<_> = links().filter(|(_, link)| link.name == name).map(of_link).collect();
                (!helps.is_empty()).then(|| helps.join("\n\n"))
            }
            (Symbol::Subprogram(name), None) => calls().find(|call| call.name == name).map(of_call),
            (Symbol::Line(number), _) => {
                let line = self.source.tokens.iter().find(|line| line.number == *number)?;
                Some(format!("{}\nLine {number}", fenced(self.text(line.span))))
            }
            (Symbol::Constant(_), definition) => {
                let rest = self.source.text[definition?.span.start..].lines().next()?;
                Some(fenced(&format!("CONST {rest}")))
            }
            (_, definition) => Some(fenced(self.text(self.line_at(definition?.span.start)?.span))),
        }
    }

    /// For a cursor at the end of `before`, which is the start of its row.
    pub fn completions(&self, before: Span) -> Vec<Completion> {
        let row = self.text(before).to_ascii_uppercase();
        let lead = row.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "_@$%".contains(c));
        let typed = Span::new(before.start + lead.len(), before.end);
        let item = |name: &str, kind, help| Completion { name: name.into(), kind, help, replaces: typed };
        let scope = self.scope_at(before.end);
        let (mut subs, mut variables) = (BTreeSet::new(), BTreeSet::new());
        for mention in self.mentions.iter().filter(|mention| mention.span.start != typed.start) {
            match &mention.symbol {
                Symbol::Subprogram(name) if mention.declares => subs.extend([name]),
                Symbol::Variable(name, its) if *its == scope => variables.extend([name]),
                Symbol::Constant(name) => variables.extend([name]),
                _ => {}
            }
        }
        let labels = self.source.labels.iter().map(|label| item(&label.name, CompletionKind::Label, None));
        let follows = |words: &[&str]| words.iter().any(|word| lead.trim_end().ends_with(word));
        if lead.replace(' ', "").ends_with("LINK(\"") {
            links().map(|link| item(link.1.name, CompletionKind::Subprogram, Some(of_link(link)))).collect()
        } else if lead.matches('"').count() % 2 == 1 {
            Vec::new()
        } else if follows(&["CALL"]) {
            let subs = subs.into_iter().map(|name| item(name, CompletionKind::Subprogram, None));
            calls().map(|call| item(call.name, CompletionKind::Subprogram, Some(of_call(call)))).chain(subs).collect()
        } else if follows(&["GOTO", "GOSUB", "RESTORE"]) {
            labels.collect()
        } else {
            let words = (0..=u8::MAX).filter_map(Keyword::from_byte).filter(|keyword| keyword.is_word());
            let variables = variables.into_iter().map(|name| item(name, CompletionKind::Variable, None));
            let labels = labels.filter(|_| follows(&["THEN", "ELSE"]));
            words
                .map(|word| item(word.text(), CompletionKind::Keyword, of_word(word.text())))
                .chain(variables)
                .chain(labels)
                .collect()
        }
    }

    fn scope_at(&self, offset: usize) -> usize {
        // An included file's text comes after the first one's, wherever its lines are.
        let is_sub = |line: &&TokenLine| line.tokens().any(|token| token.is(Keyword::Sub));
        let number = self.line_at(offset).map_or(0, |line| line.number);
        self.source.tokens.iter().filter(|line| line.number <= number).filter(is_sub).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reserved_word_has_help() {
        let words: Vec<_> = (0..=u8::MAX).filter_map(Keyword::from_byte).filter(|it| it.is_word()).collect();
        words.iter().for_each(|word| assert!(of_word(word.text()).is_some(), "{word:?}"));
        assert_eq!(words.len(), WORDS.lines().count());
    }
}
