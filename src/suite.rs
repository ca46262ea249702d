//! Programs that RUN each other: those that were asked for, and those that they name, found beside them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use disks::{Disk, Headed, Image, Name};
use xbcompiler::diagnostic::Report;
use xbcompiler::output::{self, AUTOSTART, Member};
use xbcompiler::{Compiled, forms};

use crate::compiler::CompilerArgs;
use crate::host_file;
use crate::run::{Machine, Program};

/// A program in any form, not yet compiled.
pub struct Source {
    pub name: Name,
    /// For one on a disk image: the image's path, then its name.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

pub struct Part {
    pub source: Source,
    pub compiled: Compiled,
    pub member: Member,
}

pub struct Suite {
    /// Those that were asked for come first.
    pub parts: Vec<Part>,
    /// What is RUN, and is no BASIC program that could be found.
    pub missing: BTreeSet<Name>,
}

impl Source {
    /// Without a `name`, it has the file's in capitals, or PROGRAM where that is no name.
    pub fn new(path: &Path, bytes: Vec<u8>, name: Option<Name>) -> Source {
        Source { name: name.unwrap_or_else(|| default_name(path)), path: path.into(), bytes }
    }

    pub fn read(path: &Path, name: Option<Name>) -> Result<Source> {
        Ok(Source::new(path, disks::read_limited(path, forms::MAX_SOURCE_BYTES as u64)?, name))
    }

    pub fn parse(&self) -> forms::Source {
        forms::read(&self.bytes, &mut Report::default())
    }
}

/// Where a program's RUNs are looked for: the disk image that it is or is on, or else its folder.
pub(crate) fn place_of(path: &Path, bytes: &[u8]) -> PathBuf {
    match Image::is_image(bytes) {
        true => path.into(),
        false => path.parent().filter(|parent| parent.exists()).unwrap_or(Path::new(".")).into(),
    }
}

pub fn default_name(path: &Path) -> Name {
    let own = host_file::name_of(path).ok().and_then(|name| Name::new(&name.as_bytes().to_ascii_uppercase()).ok());
    own.unwrap_or_else(|| "PROGRAM".parse().expect("it is a name"))
}

impl Suite {
    /// `drives` are further folders and images to look in.
    pub fn compile(sources: Vec<Source>, drives: &[PathBuf], compiler: &CompilerArgs) -> Result<Suite> {
        let places: Vec<_> =
            sources.iter().map(|it| place_of(&it.path, &it.bytes)).chain(drives.iter().cloned()).collect();
        let part = |source: Source| {
            let compiled = compiler.compile(&source.path, &source.bytes)?;
            Ok(Part { member: Member::compiled(source.name, &compiled), source, compiled })
        };
        let mut suite =
            Suite { parts: sources.into_iter().map(part).collect::<Result<_>>()?, missing: BTreeSet::new() };
        let mut settled: BTreeSet<Name> = suite.parts.iter().map(|part| part.member.name).collect();
        while let Some(&name) = suite.parts.iter().flat_map(|part| &part.member.runs).find(|it| !settled.contains(it)) {
            settled.insert(name);
            let first = &suite.parts[0].source;
            let found = places.iter().flat_map(|place| candidates(place, name, &first.path)).find(is_basic);
            // LOAD stands for the first program, unless it is another.
            let is_autostart = name.as_bytes() == AUTOSTART.as_bytes();
            if is_autostart && found.as_ref().is_none_or(|found| found.parse().text == first.parse().text) {
                continue;
            }
            // One that can't be compiled may never be reached, so it doesn't stop the others.
            match found.and_then(|found| part(found).inspect_err(|error| eprintln!("warning: {error:#}")).ok()) {
                Some(part) => suite.parts.push(part),
                None => drop(suite.missing.insert(name)),
            }
        }
        Ok(suite)
    }

    /// The first program, to be started on `machine`. Its overlays and what it RUNs go into a cartridge, so that no disk is changed.
    pub fn plug_into(&self, machine: &mut Machine) -> Result<Program> {
        let first = &self.parts[0].member;
        if !first.overlays.is_empty() || !first.runs.is_subset(&self.missing) {
            match machine.cart {
                Some(_) if !first.overlays.is_empty() => {
                    bail!("its overlays need the cartridge slot; build a disk, and run that")
                }
                Some(_) => eprintln!("warning: the cartridge slot is taken, so RUN finds only what is built on a disk"),
                None => machine.rom = Some(output::cartridge(&self.members())?),
            }
        }
        let successors = self.parts[1..].iter().map(|part| Program::from(&part.compiled)).collect();
        Ok(Program { successors, ..Program::from(&self.parts[0].compiled) })
    }

    pub fn members(&self) -> Vec<Member> {
        self.parts.iter().map(|part| part.member.clone()).collect()
    }
}

pub(crate) fn is_basic(source: &Source) -> bool {
    !source.parse().tokens.is_empty()
}

/// The files that may be the program `name`. Almost any text reads as BASIC, so a host file must have a TI header,
/// no extension, `.bas`, or the extension of `first`.
pub(crate) fn candidates(place: &Path, name: Name, first: &Path) -> Vec<Source> {
    let Ok(entries) = fs::read_dir(place) else {
        let file = disks::ImageFile::open(place).and_then(|image| image.read(&name));
        return Vec::from_iter(
            file.map(|file| Source::new(&place.join(name.to_host()), file.to_tifiles(&name), Some(name))),
        );
    };
    let is_named = |path: &PathBuf| {
        host_file::name_of(path).is_ok_and(|own| own.as_bytes().eq_ignore_ascii_case(name.as_bytes())) && path.is_file()
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_named).collect();
    paths.sort_by_key(|path| (path.extension() != first.extension(), path.clone()));
    let is_likely = |source: &Source| {
        let is_usual = |its: &std::ffi::OsStr| Some(its) == first.extension() || its.eq_ignore_ascii_case("bas");
        !Image::is_image(&source.bytes)
            && (source.path.extension().is_none_or(is_usual) || matches!(Headed::read(&source.bytes), Ok(Some(_))))
    };
    paths.iter().filter_map(|path| Source::read(path, Some(name)).ok()).filter(is_likely).collect()
}
