//! Tells from a program's calls which package it uses.

use super::Lowering;
use super::arguments::{literal, values};
use crate::builtins::{Package, high_memory};
use crate::diagnostic::Span;
use crate::syntax::ast::{self, StatementKind};
use crate::syntax::search::{calls_of, each_statement, link_name};
use crate::{Colours, Options};

/// A name that only some packages have.
struct Clue {
    name: String,
    span: Span,
    packages: Vec<Package>,
}

impl<'a> Lowering<'a> {
    pub(super) fn choose_package(&mut self, source: &'a ast::Program, options: &Options) {
        let mut names: Vec<_> = calls_of(source, "LINK").into_iter().filter_map(link_name).collect();
        names.retain(|(name, _)| !self.is_users_name(name));
        let has = |wanted: &[&str]| names.iter().any(|(name, _)| wanted.contains(&name.as_str()));
        let mut clues = loaders(source);
        let is_open = |package: &Package| {
            let openers = package.table().openers;
            openers.is_empty() || has(openers) || clues.iter().any(|clue| clue.packages == [*package])
        };
        let mut fitting: Vec<_> = Package::EXCLUSIVE.into_iter().filter(is_open).collect();
        clues.extend(names.iter().cloned().filter_map(|(name, span)| {
            let packages: Vec<_> = fitting.iter().copied().filter(|package| package.find(&name).is_some()).collect();
            (!packages.is_empty()).then_some(Clue { name, span, packages })
        }));
        // The surest come first, so that a clash is told between two of them.
        clues.sort_by_key(|clue| (clue.packages.len(), clue.packages[0] as usize));
        for clue in &clues {
            if !fitting.iter().any(|package| clue.packages.contains(package)) {
                let (ours, theirs) = (clue.packages[0].title(), fitting[0].title());
                (self
                    .report
                    .error(clue.span, format!("{} is {ours}'s, but {} is {theirs}'s", clue.name, clues[0].name)))
                .related(clues[0].span, format!("{theirs} is used here"))
                .help("a program can use only one of the two");
                break;
            }
            fitting.retain(|package| clue.packages.contains(package));
        }
        self.package = match options.tml {
            Some(_) if fitting.contains(&Package::Tml) => Some(Package::Tml),
            _ => (!clues.is_empty() || has(&high_memory::IN_XB256)).then(|| fitting[0]),
        };
        self.program.flags.extend(self.package.iter().flat_map(|package| package.table().flags));

        let asks_for_two = |arguments| values(arguments).and_then(|values| literal(values.first()?)) == Some(2);
        let is_chosen = has(&["TML2"]) || calls_of(source, "TML").into_iter().any(asks_for_two);
        if self.package == Some(Package::Tml) && options.tml.map_or(is_chosen, |colours| colours == Colours::Two) {
            self.program.flags.insert("TWO_COLOURS");
        }
    }
}

/// The calls by which a program asks G.E.M. for a package.
fn loaders(source: &ast::Program) -> Vec<Clue> {
    let mut clues = Vec::new();
    for line in &source.lines {
        each_statement(&line.statements, &mut |statement| {
            if let StatementKind::Call { name, .. } = &statement.kind
                && let Some(package) = Package::EXCLUSIVE.into_iter().find(|package| package.loader() == name.text)
                && !calls_of(source, &name.text).is_empty()
            {
                clues.push(Clue { name: name.text.clone(), span: name.span, packages: vec![package] });
            }
        });
    }
    clues
}
