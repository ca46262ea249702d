//! Finds the programs that a program goes to with XB256's RUNL1, and those that they go to.

use std::collections::BTreeSet;

use disks::{Image, Name};
use xbcompiler::chain::{Chain, Chained, Wanted};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms;
use xbcompiler::output::AUTOSTART;

use crate::files::{Files, default_name};
use crate::source::{Source, candidates, names_in};

/// `file` is the first program's, and may be a disk image.
pub fn find(files: &dyn Files, file: &Source, first: &forms::Source) -> Chain {
    let (mut chain, mut wanted, mut settled) = (Chain::default(), Wanted::default(), BTreeSet::new());
    wanted.add(first);
    if wanted.named().is_empty() && !wanted.has_computed_name() {
        return chain;
    }
    let place = file.place();
    let mut present = names_in(files, &place);
    // LOAD stands for the first program unless it is another.
    present.extend(AUTOSTART.parse::<Name>());
    let own_name = (!Image::is_image(&file.bytes)).then(|| default_name(&file.path));
    loop {
        let guesses = present.iter().filter(|&&name| wanted.has_computed_name() && wanted.suggests(name));
        let Some(&name) = wanted.named().iter().chain(guesses).find(|name| !settled.contains(*name)) else {
            return chain;
        };
        settled.insert(name);
        let found = candidates(files, &place, name, &file.path).into_iter().find(Source::is_basic).map(|file| {
            let mut report = Report::default();
            Chained { name, source: file.parse(files, &mut report), path: file.path, report }
        });
        match found {
            _ if Some(name) == own_name => chain.first_names.push(name),
            None if name.as_bytes() == AUTOSTART.as_bytes() => chain.first_names.push(name),
            Some(found) if found.source.text == first.text => chain.first_names.push(name),
            // A guess may be a file that has nothing to do with the program.
            Some(found) if wanted.named().contains(&name) || found.is_fit() => {
                wanted.add(&found.source);
                chain.programs.push(found);
            }
            _ => {}
        }
    }
}
