//! The units of a library that one program reaches, with their sizes and their source.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use super::line::{Condition, Line, symbols};
use super::{Library, PLAIN, Unit, UnitId};
use crate::asm::{self, Extent};

pub struct Linker<'l, 'a> {
    library: &'l Library<'a>,
    flags: HashSet<&'l str>,
    /// The labels of the variants that are in force.
    chosen: HashMap<&'a str, UnitId>,
    reached: Vec<bool>,
    /// What the reached units use and the library doesn't have.
    externals: HashSet<&'a str>,
}

impl<'l, 'a> Linker<'l, 'a> {
    /// Everything that `roots` reach. `flags` are the names that the program itself supplies.
    pub fn new<'r>(
        library: &'l Library<'a>,
        roots: impl IntoIterator<Item = &'r str>,
        flags: &HashSet<&'l str, impl BuildHasher>,
    ) -> Linker<'l, 'a> {
        Linker::choosing(library, roots, flags, |variant| variant.variant_for.is_some_and(|flag| flags.contains(flag)))
    }

    /// The same, with just the variants that are wanted.
    pub fn choosing<'r>(
        library: &'l Library<'a>,
        roots: impl IntoIterator<Item = &'r str>,
        flags: &HashSet<&'l str, impl BuildHasher>,
        is_wanted: impl Fn(&Unit) -> bool,
    ) -> Linker<'l, 'a> {
        let mut chosen = HashMap::new();
        for (index, unit) in library.units.iter().enumerate() {
            if unit.variant_for.is_some() && is_wanted(unit) {
                chosen.extend(unit.lines.iter().filter(|it| it.is_global()).map(|it| (it.label, UnitId(index))));
            }
        }
        let reached = vec![false; library.units.len()];
        let mut linker =
            Linker { library, flags: flags.iter().copied().collect(), chosen, reached, externals: HashSet::new() };
        linker.reach(roots.into_iter().filter_map(|root| linker.provider(root)).collect());
        linker
    }

    fn reach(&mut self, mut wanted: Vec<UnitId>) {
        let mut waiting = Vec::new();
        while !wanted.is_empty() {
            for id in wanted.drain(..) {
                if !std::mem::replace(&mut self.reached[id.0], true) {
                    waiting.extend(self.unit(id).references());
                }
            }
            waiting.retain(|&&(condition, symbol)| {
                let holds = self.holds(condition);
                match self.provider(symbol) {
                    Some(id) if holds => wanted.push(id),
                    None if holds => drop(self.externals.insert(symbol)),
                    _ => {}
                }
                !holds
            });
        }
    }

    fn holds(&self, condition: Condition) -> bool {
        match condition {
            Condition::Always => true,
            Condition::If(name) => {
                self.flags.contains(name) || self.provider(name).is_some_and(|id| self.reached[id.0])
            }
            Condition::Unless(name) => !self.flags.contains(name),
        }
    }

    /// The unit that has this label.
    pub fn provider(&self, label: &str) -> Option<UnitId> {
        let by_label = &self.library.by_label;
        let hidden = || by_label.get(label.strip_prefix(PLAIN)?);
        self.chosen.get(label).or_else(|| by_label.get(label)).or_else(hidden).copied()
    }

    pub fn unit(&self, id: UnitId) -> &'l Unit<'a> {
        &self.library.units[id.0]
    }

    /// In the library's order.
    pub fn reached(&self) -> impl Iterator<Item = UnitId> {
        (0..self.reached.len()).filter(|&index| self.reached[index]).map(UnitId)
    }

    /// Whether a reached unit uses this symbol of the program's.
    pub fn needs(&self, external: &str) -> bool {
        self.externals.contains(external)
    }

    /// A unit's even count of bytes. `constants` are the program's symbols that a BSS may depend on.
    pub fn size(&self, id: UnitId, constants: &dyn Fn(&str) -> Option<u16>) -> usize {
        let unit = self.unit(id);
        let add = |size: usize, (line, extent): (&Line, &Extent)| match *extent {
            _ if !self.holds(line.condition) && !line.keeps_label() => size,
            _ if !self.holds(line.condition) || line.mnemonic.is_empty() => size.next_multiple_of(2),
            Extent::Aligned(bytes) => size.next_multiple_of(2) + bytes,
            Extent::Bytes(bytes) => size + bytes,
            Extent::Computed => {
                size + usize::from(self.value(line.operands, constants).expect("a BSS has a known size"))
            }
        };
        unit.lines.iter().zip(unit.extents()).fold(0, add).next_multiple_of(2)
    }

    /// Of an expression of numbers, `constants` and what the library gives by EQU.
    pub fn value(&self, expression: &str, constants: &dyn Fn(&str) -> Option<u16>) -> Option<u16> {
        let of_library = |name: &str| {
            let is_its = |line: &&Line| line.label == name && line.mnemonic == "EQU" && self.holds(line.condition);
            self.value(self.unit(self.provider(name)?).lines.iter().find(is_its)?.operands, constants)
        };
        let known = symbols(expression).map(|name| Some((name, constants(name).or_else(|| of_library(name))?)));
        asm::evaluate(expression, &known.collect::<Option<Vec<_>>>()?)
    }

    pub fn source(&self, id: UnitId) -> String {
        let renamed = |label: &str| match self.chosen.get(label) {
            Some(&variant) if variant != id => format!("{PLAIN}{label}"),
            _ => label.to_string(),
        };
        self.written(id, &renamed(self.unit(id).name), renamed)
    }

    /// The source of a copy of a unit that [can be pasted](Unit::can_be_pasted) into the routine called `owner`.
    pub fn pasted(&self, id: UnitId, owner: &str) -> String {
        self.written(id, owner, |label| if label == self.unit(id).name { "" } else { label }.to_string())
    }

    fn written(&self, id: UnitId, owner: &str, renamed: impl Fn(&str) -> String) -> String {
        let (lines, mut text) = (&self.unit(id).lines, String::new());
        for line in lines {
            let label = if line.is_global() { &renamed(line.label) } else { line.label };
            if self.holds(line.condition) {
                Line { label, ..*line }.write(owner, &mut text);
            } else if line.keeps_label() {
                Line { label, mnemonic: "", operands: "", ..*line }.write(owner, &mut text);
            }
        }
        if lines.iter().any(|line| matches!(line.mnemonic, "BYTE" | "TEXT" | "BSS")) {
            text.push_str("       EVEN\n");
        }
        text
    }
}
