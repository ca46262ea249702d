//! Finds the programs that a program goes to with XB256's RUNL1, and those that they go to.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use disks::{Disk, Image, ImageFile, Name};
use xbcompiler::chain::{Chain, Chained, Wanted};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, Source};
use xbcompiler::output::AUTOSTART;

use crate::suite::{candidates, default_name, is_basic, place_of};

/// `path` and `bytes` are the first program's file, which may be a disk image.
pub fn find(path: &Path, bytes: &[u8], first: &Source) -> Chain {
    let (mut chain, mut wanted, mut settled) = (Chain::default(), Wanted::default(), BTreeSet::new());
    wanted.add(first);
    if wanted.named().is_empty() && !wanted.has_computed_name() {
        return chain;
    }
    let place = place_of(path, bytes);
    let present = names_in(&place);
    let own_name = (!Image::is_image(bytes)).then(|| default_name(path));
    loop {
        let guesses = present.iter().filter(|&&name| wanted.has_computed_name() && wanted.suggests(name));
        let Some(&name) = wanted.named().iter().chain(guesses).find(|name| !settled.contains(*name)) else {
            return chain;
        };
        settled.insert(name);
        let found = candidates(&place, name, path).into_iter().find(is_basic).map(|file| {
            let mut report = Report::default();
            Chained { name, source: forms::read(&file.bytes, &mut report), path: file.path, report }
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

/// In a folder or on a disk image, with LOAD, which stands for the first program unless it is another.
fn names_in(place: &Path) -> BTreeSet<Name> {
    let mut names: BTreeSet<Name> = match fs::read_dir(place) {
        Ok(entries) => entries.flatten().map(|entry| default_name(&entry.path())).collect(),
        Err(_) => ImageFile::open(place).and_then(|disk| disk.catalog()).iter().flatten().map(|it| it.name).collect(),
    };
    names.extend(AUTOSTART.parse::<Name>());
    names
}
