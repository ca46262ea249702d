//! A linker over a library of assembly source, which keeps only the routines that a program reaches. The conventions:
//!
//! - A `DEF` line opens a unit, which runs to the next. Its labels are global, but for those that start with `.`.
//! - A line that ends in `;if NAME` is kept only if `NAME` is linked for another reason or is a flag, and one that ends in
//!   `;unless NAME` only if `NAME` is no flag.
//! - `DEF NAME ;if FLAG` opens a variant. Given that flag, the variant's labels stand for those of other units, and the
//!   label `NAME` that it hides is called `PLAIN_NAME`.
//! - A unit of only `BSS` and `EQU` lines is storage, which the caller places apart from the code.

mod line;
mod linker;

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

pub use line::symbols;
use line::{Condition, Line};
pub use linker::Linker;

use crate::asm::{self, Extent};

const PLAIN: &str = "PLAIN_";

/// Units of source, found by any of their labels. Each is measured once, when it is first wanted.
#[derive(Debug, Default)]
pub struct Library<'a> {
    units: Vec<Unit<'a>>,
    by_label: HashMap<&'a str, UnitId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnitId(usize);

#[derive(Debug, Default)]
pub struct Unit<'a> {
    pub name: &'a str,
    /// The flag that chooses it, if it is a variant.
    pub variant_for: Option<&'a str>,
    lines: Vec<Line<'a>>,
    extents: OnceLock<Vec<Extent>>,
    references: OnceLock<Vec<(Condition<'a>, &'a str)>>,
}

/// The source of each unit that was reached.
#[derive(Debug, Default)]
pub struct Linked {
    pub code: Vec<String>,
    pub storage: Vec<String>,
}

impl<'a> Library<'a> {
    pub fn new(sources: impl IntoIterator<Item = &'a str>) -> Library<'a> {
        let mut library = Library::default();
        for line in sources.into_iter().flat_map(str::lines).filter_map(Line::parse) {
            if line.mnemonic == "DEF" {
                let name = line.operands.split(',').next().unwrap_or_default();
                let variant_for = if let Condition::If(flag) = line.condition { Some(flag) } else { None };
                library.units.push(Unit { name, variant_for, ..Unit::default() });
            } else if let Some(last) = library.units.len().checked_sub(1) {
                let hides = || library.units[last].variant_for.is_some() && library.by_label.contains_key(line.label);
                if line.is_global() && !hides() {
                    library.by_label.insert(line.label, UnitId(last));
                }
                library.units[last].lines.push(line);
            }
        }
        library
    }

    /// The one that has this label, where no variant hides it.
    pub fn unit(&self, label: &str) -> Option<&Unit<'a>> {
        self.by_label.get(label).map(|id| &self.units[id.0])
    }

    pub fn variants(&self, flag: &str) -> impl Iterator<Item = &Unit<'a>> {
        self.units.iter().filter(move |unit| unit.variant_for == Some(flag))
    }

    /// The source of everything that `roots` reach. `flags` are the names that the program itself supplies.
    pub fn link<'r>(&self, roots: impl IntoIterator<Item = &'r str>, flags: &HashSet<&str>) -> Linked {
        let (linker, mut linked) = (Linker::new(self, roots, flags), Linked::default());
        for id in linker.reached() {
            if linker.unit(id).is_storage() { &mut linked.storage } else { &mut linked.code }.push(linker.source(id));
        }
        linked
    }
}

impl<'a> Unit<'a> {
    pub fn is_storage(&self) -> bool {
        self.lines.iter().all(|line| matches!(line.mnemonic, "BSS" | "EQU" | "EVEN"))
    }

    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// Whether code that lies just before it runs on into `label`.
    pub fn starts_at(&self, label: &str) -> bool {
        self.lines.first().is_some_and(|first| first.label == label && first.keeps_label()) && !self.is_storage()
    }

    /// Whether its name is its first and only global label, and it doesn't use that itself.
    pub fn can_be_pasted(&self) -> bool {
        self.starts_at(self.name)
            && !self.lines[1..].iter().any(Line::is_global)
            && self.references().iter().all(|&(_, symbol)| symbol != self.name)
    }

    /// What its lines have in quotes.
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = String> {
        self.lines
            .iter()
            .filter_map(|line| Some(line.operands.split_once('\'')?.1.rsplit_once('\'')?.0.replace("''", "'")))
    }

    /// The symbols that it may use, its own included.
    pub fn symbols(&self) -> impl Iterator<Item = &'a str> {
        self.references().iter().map(|&(_, symbol)| symbol)
    }

    /// The symbols that it uses, its own included, each with the condition of its line.
    fn references(&self) -> &[(Condition<'a>, &'a str)] {
        let is_register = |name: &str| name.strip_prefix('R').is_some_and(|number| number.parse::<u8>().is_ok());
        let of_line = |&Line { operands, condition, .. }: &Line<'a>| {
            symbols(operands).filter(move |name| !is_register(name)).map(move |name| (condition, name))
        };
        self.references.get_or_init(|| self.lines.iter().flat_map(of_line).collect())
    }

    fn extents(&self) -> &[Extent] {
        self.extents.get_or_init(|| asm::extents(self.lines.iter().map(|line| (line.mnemonic, line.operands))))
    }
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
        let linked = Library::new([SOURCE]).link(roots.iter().copied(), &flags);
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
    fn a_unit_is_as_long_as_its_source_assembles_to() {
        let source = " DEF A\nA BYTE 1\n.x BYTE 2 ;if FLAG\n TEXT 'ABC'\n MOV @B,R1 ;unless FLAG\n BSS 2*C+GIVEN\n\
                      \x20DEF C\nC EQU 3 ;if FLAG\nC EQU 4 ;unless FLAG\n DEF B\nB RT\n";
        let library = Library::new([source]);
        for flags in [HashSet::new(), HashSet::from(["FLAG"])] {
            let linker = Linker::new(&library, ["A"], &flags);
            let [a, c] = ["A", "C"].map(|name| linker.provider(name).unwrap());
            let text = format!("GIVEN EQU 5\n{}{}B EVEN", linker.source(c), linker.source(a));
            let size = linker.size(a, &|name| (name == "GIVEN").then_some(5));
            assert_eq!(size, crate::asm::assemble(&text).unwrap().symbols["B"].into());
            assert!(linker.needs("GIVEN") && !linker.needs("C"));
        }
    }

    #[test]
    fn storage_is_kept_apart() {
        let linked = Library::new([SOURCE]).link(["MAIN"], &HashSet::new());
        assert_eq!(linked.storage, ["COUNT  BSS  2\n       EVEN\n"]);
    }
}
