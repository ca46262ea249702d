//! Puts the rows of other files in the place of each INCLUDE.

use std::path::PathBuf;

use super::Text;
use super::outline::without_comment;
use super::row::Row;
use crate::diagnostic::{Report, Span};
use crate::forms::{Include, Included, Includer, MAX_SOURCE_BYTES};
use crate::syntax::lexer::{self, is_blank};

const MOST_FILES: usize = 256;
const DEEPEST: usize = 16;
const FORMS: &str = "the forms are `INCLUDE \"file\"` and `INCLUDE KIND \"file\" AS NAME`";

struct Splicer<'a> {
    includer: Option<&'a dyn Includer>,
    whole: Text,
    included: Vec<Included>,
    /// They go last, since they have SUBs.
    asset_rows: Vec<Span>,
    within: Vec<PathBuf>,
    is_full: bool,
}

pub fn splice(mut first: Text, includer: Option<&dyn Includer>, report: &mut Report) -> (Text, Vec<Included>) {
    let rows = std::mem::take(&mut first.rows);
    let (included, asset_rows, within) = Default::default();
    let mut splicer = Splicer { includer, whole: first, included, asset_rows, within, is_full: false };
    splicer.add(rows, report);
    splicer.whole.rows.append(&mut splicer.asset_rows);
    (splicer.whole, splicer.included)
}

impl Splicer<'_> {
    fn add(&mut self, rows: Vec<Span>, report: &mut Report) {
        for span in rows {
            let Some(wanted) = include(&self.whole.text, span) else {
                self.whole.rows.push(span);
                continue;
            };
            if !self.is_full
                && let Err(why) = wanted.ok_or(FORMS.into()).and_then(|wanted| self.include(&wanted, span, report))
            {
                report.error(span, why);
            }
        }
    }

    fn include(&mut self, wanted: &Include, row: Span, report: &mut Report) -> Result<(), String> {
        let includer = self.includer.ok_or("INCLUDE works only in a program that is read from a file")?;
        let (path, bytes) = includer.include(wanted, self.within.last().map(PathBuf::as_path), &self.included)?;
        if self.within.contains(&path) {
            return Err(format!("{} includes itself", path.display()));
        }
        self.is_full = self.whole.text.len() + bytes.len() > MAX_SOURCE_BYTES
            || self.included.len() == MOST_FILES
            || self.within.len() == DEEPEST;
        if self.is_full {
            let megabytes = MAX_SOURCE_BYTES >> 20;
            return Err(format!(
                "a program can include {MOST_FILES} files, {DEEPEST} deep, with {megabytes} MB of text"
            ));
        }
        let no_text = || format!("{} is no text; an asset is included by its kind: {FORMS}", path.display());
        let (text, start) = (Text::from_host(&bytes).ok_or_else(no_text)?, self.whole.text.len());
        let moved = |span: &Span| Span::new(start + span.start, start + span.end);
        let (rows, span) = (text.rows.iter().map(moved), Span::new(start, start + text.text.len()));
        self.whole.text += &text.text;
        self.whole.typographic = self.whole.typographic.or(text.typographic.as_ref().map(moved));
        self.included.push(Included { path: path.clone(), span, row, is_asset: wanted.asset.is_some() });
        if wanted.asset.is_some() {
            self.asset_rows.extend(rows);
        } else {
            self.within.push(path);
            self.add(rows.collect(), report);
            self.within.pop();
        }
        Ok(())
    }
}

/// `None` if the row is no INCLUDE, and `Some(None)` if it is a faulty one.
fn include(text: &str, span: Span) -> Option<Option<Include>> {
    let (rest, word) = lexer::word(text[span.range()].trim_start_matches(is_blank)).ok()?;
    let is_include = word.eq_ignore_ascii_case("INCLUDE")
        && rest.trim_start_matches(is_blank).starts_with(|c| c == '"' || lexer::starts_name(c));
    let row = is_include.then(|| without_comment(Row::new(text, span)))?.text;
    let [before, file, after] = row.splitn(3, '"').collect::<Vec<_>>()[..] else { return Some(None) };
    let words = format!("{before} {}", after.split('!').next().unwrap_or_default()).to_ascii_uppercase();
    let is_name = |name: &str| lexer::word(name).is_ok_and(|(rest, _)| rest.is_empty() && !name.ends_with('$'));
    Some(match words.split_whitespace().collect::<Vec<_>>()[1..] {
        [] => Some(Include { file: file.into(), asset: None }),
        [kind, "AS", name] if is_name(name) => {
            Some(Include { file: file.into(), asset: Some((kind.into(), name.into())) })
        }
        _ => None,
    })
}
