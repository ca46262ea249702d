//! A linker over assembly source, which keeps only the routines that a program reaches.
//!
//! Linking source instead of object code makes the listing the very text that is assembled. The conventions:
//!
//! - A `DEF` line opens a unit, which runs to the next. Its labels are global, but for those that start with `.`.
//! - A line that ends in `;if NAME` is kept only if `NAME` is linked for another reason or is a flag, and one that ends in
//!   `;unless NAME` only if `NAME` is no flag.
//! - `DEF NAME ;if FLAG` opens a variant. Once [`Library::choosing`] is given that flag, the variant's labels stand for
//!   those of other units, and the label `NAME` that it hides is called `PLAIN_NAME`.
//! - A unit of only `BSS` and `EQU` lines is storage, which the caller places apart from the code.

use std::collections::{HashMap, HashSet};

const PLAIN: &str = "PLAIN_";

/// Units of source, found by any of their labels.
#[derive(Clone, Debug, Default)]
pub struct Library<'a> {
    units: Vec<Unit<'a>>,
    by_label: HashMap<&'a str, usize>,
    /// The labels of the variants that are in force.
    chosen: HashMap<&'a str, usize>,
}

#[derive(Clone, Debug)]
pub struct Unit<'a> {
    pub name: &'a str,
    /// The flag that chooses it, if it is a variant.
    pub variant_for: Option<&'a str>,
    lines: Vec<Line<'a>>,
}

#[derive(Clone, Copy, Debug)]
struct Line<'a> {
    label: &'a str,
    mnemonic: &'a str,
    operands: &'a str,
    condition: Condition<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Condition<'a> {
    Always,
    If(&'a str),
    Unless(&'a str),
}

/// The source of each unit that was reached.
#[derive(Debug, Default)]
pub struct Linked {
    pub code: Vec<String>,
    pub storage: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(sources: impl IntoIterator<Item = &'a str>) -> Library<'a> {
        Library::default().with(sources)
    }

    /// The same with more units.
    pub fn with(self, sources: impl IntoIterator<Item = &'a str>) -> Library<'a> {
        let mut library = self;
        for line in sources.into_iter().flat_map(str::lines).filter_map(Line::parse) {
            if line.mnemonic == "DEF" {
                let name = line.operands.split(',').next().unwrap_or_default();
                let variant_for = if let Condition::If(flag) = line.condition { Some(flag) } else { None };
                library.units.push(Unit { name, variant_for, lines: Vec::new() });
            } else if let Some(last) = library.units.len().checked_sub(1) {
                let hides = library.units[last].variant_for.is_some() && library.by_label.contains_key(line.label);
                if line.is_global() && !hides {
                    library.by_label.insert(line.label, last);
                }
                library.units[last].lines.push(line);
            }
        }
        library
    }

    /// The same, with the variants for these flags in force.
    pub fn choosing(mut self, flags: &HashSet<&str>) -> Library<'a> {
        for (index, unit) in self.units.iter().enumerate() {
            if unit.variant_for.is_some_and(|flag| flags.contains(flag)) {
                self.chosen.extend(unit.lines.iter().filter(|line| line.is_global()).map(|line| (line.label, index)));
            }
        }
        self
    }

    pub fn units(&self) -> &[Unit<'a>] {
        &self.units
    }

    pub fn unit(&self, label: &str) -> Option<&Unit<'a>> {
        self.provider(label).map(|index| &self.units[index])
    }

    fn provider(&self, label: &str) -> Option<usize> {
        let hidden = || self.by_label.get(label.strip_prefix(PLAIN)?);
        self.chosen.get(label).or_else(|| self.by_label.get(label)).or_else(hidden).copied()
    }

    /// Everything that `roots` reach. `flags` are the names that the program itself supplies.
    pub fn link<'r>(&self, roots: impl IntoIterator<Item = &'r str>, flags: &HashSet<&str>) -> Linked {
        let mut reached = vec![false; self.units.len()];
        let holds = |condition: Condition, reached: &[bool]| match condition {
            Condition::Always => true,
            Condition::If(name) => flags.contains(name) || self.provider(name).is_some_and(|unit| reached[unit]),
            Condition::Unless(name) => !flags.contains(name),
        };
        let provider = |symbol: &str| self.provider(symbol);
        let mut wanted: Vec<usize> = roots.into_iter().filter_map(provider).collect();
        let mut waiting: Vec<&Line> = Vec::new();
        while !wanted.is_empty() {
            for unit in wanted.drain(..) {
                if !std::mem::replace(&mut reached[unit], true) {
                    waiting.extend(&self.units[unit].lines);
                }
            }
            waiting.retain(|line| {
                let kept = holds(line.condition, &reached);
                if kept {
                    wanted.extend(symbols(line.operands).filter_map(provider));
                }
                !kept
            });
        }

        let mut linked = Linked::default();
        for (index, unit) in self.units.iter().enumerate().filter(|&(index, _)| reached[index]) {
            let renamed = |label: &str| match self.chosen.get(label) {
                Some(&variant) if variant != index => format!("{PLAIN}{label}"),
                _ => label.to_string(),
            };
            let name = renamed(unit.name);
            let mut source = String::new();
            let text = &mut source;
            for line in &unit.lines {
                let label = &renamed(line.label);
                if holds(line.condition, &reached) {
                    Line { label, ..*line }.write(&name, text);
                } else if !line.label.is_empty() && line.mnemonic != "EQU" {
                    Line { label, mnemonic: "", operands: "", ..*line }.write(&name, text);
                }
            }
            if unit.lines.iter().any(|line| matches!(line.mnemonic, "BYTE" | "TEXT" | "BSS")) {
                text.push_str("       EVEN\n");
            }
            if unit.is_storage() { &mut linked.storage } else { &mut linked.code }.push(source);
        }
        linked
    }
}

impl Unit<'_> {
    fn is_storage(&self) -> bool {
        self.lines.iter().all(|line| matches!(line.mnemonic, "BSS" | "EQU" | "EVEN"))
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// The symbols that it uses, its own included.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().flat_map(|line| symbols(line.operands))
    }

    /// The source without its name, to paste into another unit, if that name is its first and only global label.
    pub fn body(&self) -> Option<String> {
        let (first, rest) = self.lines.split_first()?;
        let alone = first.label == self.name && !rest.iter().any(Line::is_global);
        (alone && self.references().all(|symbol| symbol != self.name)).then(|| {
            let unnamed = Line { label: "", ..*first };
            let pasted = std::iter::once(&unnamed).chain(rest).map(|line| {
                let condition = match line.condition {
                    Condition::Always => String::new(),
                    Condition::If(name) => format!(" ;if {name}"),
                    Condition::Unless(name) => format!(" ;unless {name}"),
                };
                format!("{} {} {}{condition}\n", line.label, line.mnemonic, line.operands)
            });
            pasted.collect()
        })
    }
}

impl<'a> Line<'a> {
    fn parse(text: &'a str) -> Option<Line<'a>> {
        if text.starts_with('*') {
            return None;
        }
        let (code, comment) =
            text.split_at(outside_quotes(text).find(|&(_, c)| c == ';').map_or(text.len(), |(at, _)| at));
        let (label, rest) = code.split_once([' ', '\t']).unwrap_or((code, ""));
        let (mnemonic, operands) = rest.trim().split_once([' ', '\t']).unwrap_or((rest.trim(), ""));
        let mut last_words = comment.rsplit(';').next().unwrap_or_default().split(' ');
        let condition = match (last_words.next(), last_words.next(), last_words.next()) {
            (Some("if"), Some(name), None) => Condition::If(name),
            (Some("unless"), Some(name), None) => Condition::Unless(name),
            _ => Condition::Always,
        };
        (!label.is_empty() || !mnemonic.is_empty()).then_some(Line {
            label,
            mnemonic,
            operands: operands.trim(),
            condition,
        })
    }

    fn is_global(&self) -> bool {
        !self.label.is_empty() && !self.label.starts_with('.')
    }

    fn write(&self, unit: &str, text: &mut String) {
        let start = text.len();
        let pad = |text: &mut String, column: usize| {
            text.extend(std::iter::repeat_n(' ', (start + column).saturating_sub(text.len()).max(1)));
        };
        write_with_locals(self.label, unit, text);
        pad(text, 7);
        text.push_str(if self.mnemonic.is_empty() { "EVEN" } else { self.mnemonic });
        if !self.operands.is_empty() {
            pad(text, 12);
            write_with_locals(self.operands, unit, text);
        }
        text.push('\n');
    }
}

/// Writes `.loop` in unit `COPY` as `COPY__loop`.
fn write_with_locals(field: &str, unit: &str, text: &mut String) {
    let mut done = 0;
    for (at, _) in outside_quotes(field).filter(|&(_, c)| c == '.') {
        text.extend([&field[done..at], unit, "__"]);
        done = at + 1;
    }
    text.push_str(&field[done..]);
}

fn outside_quotes(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quoted = false;
    text.char_indices().filter(move |&(_, c)| {
        quoted ^= c == '\'';
        !quoted
    })
}

/// The global symbols in an operand field.
pub fn symbols(operands: &str) -> impl Iterator<Item = &str> {
    operands
        .split('\'')
        .step_by(2)
        .flat_map(|code| code.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '>'))))
        .map(|word| word.split('>').next().unwrap_or_default())
        .filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "
       DEF MAIN
MAIN   BL @HELP ; a comment that names SPARE
       BL @TIDY ;if OPEN
       CLR @COUNT ;unless QUIET
.loop  JMP .loop
       DEF HELP
HELP   LI R0,>ADD
       TEXT 'SPARE; .'
       DEF SPARE
SPARE  RT
       DEF ADD
ADD    RT
       DEF OPEN
OPEN   RT
       DEF TIDY
TIDY   RT
       DEF COUNT
COUNT  BSS 2
       DEF MAIN ;if FAST
MAIN   JEQ .loop
       B @PLAIN_MAIN
.loop  RT
       DEF HELP ;if FAST
HELP   RT
";

    fn labels(roots: &[&str], flags: &[&str]) -> Vec<String> {
        let flags = flags.iter().copied().collect();
        let linked = Library::new([SOURCE]).choosing(&flags).link(roots.iter().copied(), &flags);
        let text = [linked.code, linked.storage].concat().concat();
        crate::asm::assemble(&text).unwrap();
        text.lines().filter_map(|line| line.split(' ').next()).filter(|l| !l.is_empty()).map(String::from).collect()
    }

    #[test]
    fn keeps_only_what_operands_reach() {
        assert_eq!(labels(&["MAIN"], &[]), ["MAIN", "MAIN__loop", "HELP", "COUNT"]);
    }

    #[test]
    fn conditional_lines_follow_what_is_linked() {
        assert_eq!(labels(&["MAIN", "OPEN"], &["QUIET"]), ["MAIN", "MAIN__loop", "HELP", "OPEN", "TIDY"]);
    }

    #[test]
    fn a_variant_takes_the_place_of_a_unit_and_may_fall_back_on_it() {
        let expected = ["PLAIN_MAIN", "PLAIN_MAIN__loop", "MAIN", "MAIN__loop", "HELP", "COUNT"];
        assert_eq!(labels(&["MAIN"], &["FAST"]), expected);
    }

    #[test]
    fn storage_is_kept_apart() {
        let linked = Library::new([SOURCE]).link(["MAIN"], &HashSet::new());
        assert_eq!(linked.storage, ["COUNT  BSS  2\n       EVEN\n"]);
    }
}
