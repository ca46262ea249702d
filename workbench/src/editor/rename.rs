//! Giving a variable, a constant, a label or a SUB another name, in every file of the program.

use anyhow::{Result, bail, ensure};
use xbcompiler::diagnostic::Span;
use xbcompiler::syntax::Keyword;

use super::{Document, Symbol};

impl Document {
    /// The places that are to have `name` in place of that at `span`.
    pub fn renaming(&self, symbol: &Symbol, span: Span, name: &str) -> Result<Vec<Span>> {
        let (old, upper) = (self.text(span), name.to_ascii_uppercase());
        let word = upper.strip_prefix('%').filter(|_| old.starts_with('%')).unwrap_or(&upper);
        let word = word.strip_suffix('$').filter(|_| old.ends_with('$')).unwrap_or(word);
        let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        ensure!(is_name && Keyword::from_text(&upper).is_none(), "{name} can't be a name");
        ensure!(old.ends_with('$') == name.ends_with('$'), "a string's name ends in $, and no other does");
        let is_named = |its: Span, name: &str| {
            self.text(its).trim_start_matches('@').eq_ignore_ascii_case(name.trim_start_matches('@'))
        };
        let is_taken = match symbol {
            Symbol::Variable(..) | Symbol::Constant(_) => self.mentions.iter().any(|it| match (&it.symbol, symbol) {
                (Symbol::Variable(_, its), Symbol::Variable(_, scope)) if its != scope => false,
                (Symbol::Variable(other, _) | Symbol::Constant(other), _) => *other == upper,
                _ => false,
            }),
            Symbol::Subprogram(_) if self.definition(symbol).is_some() => {
                self.mentions_of(&Symbol::Subprogram(upper)).count() > 0
            }
            Symbol::Line(_) if !old.starts_with(|c: char| c.is_ascii_digit()) => {
                self.source.labels.iter().any(|label| label.name == upper)
            }
            _ => bail!("only variables, constants, labels and the program's own SUBs can be renamed"),
        };
        ensure!(!is_taken || is_named(span, name), "the name {name} is taken");
        let is_same = |its: &Span| match symbol {
            Symbol::Line(_) => is_named(*its, old),
            _ => self.text(*its).eq_ignore_ascii_case(old),
        };
        let mut spans: Vec<_> = self.mentions_of(symbol).map(|mention| mention.span).filter(is_same).collect();
        ensure!(spans.iter().all(|&its| self.places().written(its) == its), "an INCLUDE gives this name");
        spans.sort();
        spans.dedup();
        Ok(spans)
    }
}
