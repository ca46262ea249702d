//! New line numbers, with every reference following and nothing else in the text touched.

use anyhow::{Context, Result, ensure};
use xbcompiler::diagnostic::{Report, Span};
use xbcompiler::forms;
use xbcompiler::syntax::ast::LineNumber;
use xbcompiler::syntax::{Keyword, Token, TokenLine};

use super::document::Document;

const HIGHEST: u64 = 32767;

impl Document {
    /// The places to change, in their order, each with its new number.
    pub fn renumbering(&self, first: u64, step: u64) -> Result<Vec<(Span, LineNumber)>> {
        ensure!(self.source.included.is_empty(), "it includes other files");
        let lines = &self.source.tokens;
        let last = step.saturating_mul(lines.len().saturating_sub(1) as u64).saturating_add(first);
        ensure!(first > 0 && step > 0 && last <= HIGHEST, "the new numbers would not all be from 1 to {HIGHEST}");
        let new_number = |index: usize| (first + step * index as u64) as LineNumber;
        let (mut edits, mut expected) = (Vec::new(), lines.clone());
        for (index, line) in expected.iter_mut().enumerate() {
            let (own, old) = (self.number_span(line), std::mem::replace(&mut line.number, new_number(index)));
            ensure!(own.start < own.end, "some lines have no number, so the compiler numbers them");
            edits.push((own, line.number));
            let mut is_restore = false;
            for lexeme in &mut line.lexemes {
                if let Token::Line(target) = &mut lexeme.token {
                    // RESTORE means the first line from there on.
                    let at = lines.partition_point(|line| line.number < *target);
                    let found = lines.get(at).filter(|found| is_restore || found.number == *target);
                    found.with_context(|| format!("line {old} names line {target}, which does not exist"))?;
                    *target = new_number(at);
                    edits.extend(self.text(lexeme.span).parse::<u64>().is_ok().then_some((lexeme.span, *target)));
                }
                is_restore = lexeme.token.is(Keyword::Restore);
            }
        }
        edits.sort();
        let reread = forms::read(self.edited(&edits).as_bytes(), &mut Report::default()).tokens;
        let same = |(a, b): (&TokenLine, &TokenLine)| a.number == b.number && a.tokens().eq(b.tokens());
        ensure!(
            reread.len() == expected.len() && reread.iter().zip(&expected).all(same),
            "the text would become another program: it has a line number twice, or rows that are wrapped"
        );
        Ok(edits)
    }

    fn edited(&self, edits: &[(Span, LineNumber)]) -> String {
        let (mut text, mut done) = (String::new(), 0);
        for (span, number) in edits {
            text += self.text(Span::new(std::mem::replace(&mut done, span.end), span.start));
            text += &number.to_string();
        }
        text + &self.source.text[done..]
    }
}
