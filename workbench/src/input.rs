//! What a file that is to be run holds.

use std::path::Path;

use anyhow::{Context, Result, bail};
use disks::option5::{Part, next_name};
use disks::{Disk, FileKind, Headed, Image, Name};
use tms9900::asm::Segment;
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, Wrapped};
use xbcompiler::output::{AUTOSTART, signposted};

use crate::cartridge::js99er::Title;
use crate::files::Files;
use crate::program::Program;
use crate::setup::Setup;
use crate::source::Source;
use crate::{archive, cartridge, disk_menu, object_code};

const LARGEST_FILE: u64 = 33 << 20;

#[allow(clippy::large_enum_variant, reason = "one is made for each file that is opened, and taken apart at once")]
pub enum Input {
    /// A BASIC program in any form, or a disk of them.
    Basic(Source),
    Code(Program),
    /// It starts from this entry of the firmware's menu.
    Menu(&'static str),
}

impl Input {
    /// A disk or a cartridge is also put into `setup`.
    pub fn read(files: &dyn Files, path: &Path, setup: &mut Setup) -> Result<Input> {
        let bytes = files.read(path, LARGEST_FILE)?;
        let input = if Image::is_image(&bytes) {
            setup.disks.insert(0, path.into());
            on_disk(bytes, path, setup)
        } else if (cartridge::is_cartridge(path, &bytes) || cartridge::is_of_set(files, path))
            && Part::read(&contents(&bytes)).is_none()
        {
            return setup.plug_in(files, path).map(|()| Input::Menu("2"));
        } else if archive::is_zip(&bytes) {
            from_zip(&bytes, path, setup)
        } else {
            from_file(files, path, bytes, setup)
        };
        input.with_context(|| format!("cannot run {}", path.display()))
    }
}

/// The text of the BASIC that a file would run. Machine code has none.
pub fn basic_in(files: &dyn Files, path: &Path) -> Result<Option<String>> {
    Ok(match Input::read(files, path, &mut Setup::default())? {
        Input::Basic(source) => Some(source.text(files)),
        Input::Code(_) | Input::Menu(_) => None,
    })
}

fn from_zip(bytes: &[u8], path: &Path, setup: &mut Setup) -> Result<Input> {
    if let Some(cartridge) = cartridge::from_zip(bytes)? {
        setup.config.cartridge = cartridge;
        return Ok(Input::Menu("2"));
    }
    let image =
        archive::disk_in(bytes)?.context("it holds no cartridge and no disk image: unpack it, and give a file")?;
    setup.disks.insert(0, path.into());
    on_disk(image, path, setup)
}

fn from_file(files: &dyn Files, path: &Path, bytes: Vec<u8>, setup: &mut Setup) -> Result<Input> {
    let beside = |name: &Name| Ok(contents(&files.read(&path.with_file_name(name.to_host()), LARGEST_FILE)?));
    let program = if Part::read(&contents(&bytes)).is_some() {
        from_loose_files(files, path)?
    } else if let Some(first) = signposted(&contents(&bytes)) {
        from_named_files(first, beside)?
    } else if let Some(records) = object_code::records(&bytes) {
        object_code::program(&records)?
    } else if let Some(title) = Title::read(&bytes) {
        let Some(program) = title.program()? else {
            setup.config.cartridge = title.cartridge()?;
            return Ok(Input::Menu("2"));
        };
        program
    } else {
        return basic_or_wrapped(files, Source::new(path, bytes, None));
    };
    Ok(Input::Code(program))
}

/// What is refused as BASIC for the machine code behind its lines is started as that.
fn basic_or_wrapped(files: &dyn Files, source: Source) -> Result<Input> {
    if !source.parse(files, &mut Report::default()).is_machine_code {
        return Ok(Input::Basic(source));
    }
    from_wrapped(&forms::wrapped(&source.bytes).context(
        "its BASIC does more than start its machine code, so it needs Extended BASIC: \
         put it on a --disk, and give --roms and that --cart",
    )?)
}

fn from_wrapped(&Wrapped { ref segments, entry, is_linked, follows_loader }: &Wrapped) -> Result<Input> {
    let mut program = Program::starting_at(entry, segments)?;
    if is_linked {
        let bytes = [&entry.to_be_bytes(), &roms_open::CALL_LINK[2..]].concat();
        let xb = [Segment { address: roms_open::CALL_LINK_PLACE, bytes }, object_code::utilities()];
        program = Program::starting_at(roms_open::CALL_LINK_PLACE + 2, &[&xb[..], segments].concat())?;
    }
    Ok(Input::Code(Program { follows_loader, ..program }))
}

/// A file's bytes without any TIFILES or V9T9 header.
fn contents(bytes: &[u8]) -> Vec<u8> {
    Headed::read(bytes).ok().flatten().map_or_else(|| bytes.to_vec(), |headed| headed.file.bytes().to_vec())
}

fn from_loose_files(files: &dyn Files, first: &Path) -> Result<Program> {
    let name = first.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    Program::from_chain(|number| {
        let mut stem = stem.as_bytes().to_vec();
        if let Some(last) = stem.last_mut() {
            *last = last.wrapping_add(number as u8);
        }
        let path = first.with_file_name(String::from_utf8_lossy(&stem).into_owned() + extension);
        Ok(contents(&files.read(&path, LARGEST_FILE)?))
    })
}

/// The option 5 files that start with the one of that name.
pub fn from_named_files(first: Name, read: impl Fn(&Name) -> Result<Vec<u8>>) -> Result<Program> {
    let mut names = std::iter::successors(Some(first), next_name);
    Program::from_chain(|_| read(&names.next().context("no name follows")?))
}

/// The machine code that the disk's LOAD names, or without a LOAD its only machine code; otherwise its BASIC.
fn on_disk(bytes: Vec<u8>, path: &Path, setup: &Setup) -> Result<Input> {
    let image = Image::from_bytes(bytes)?;
    let read = |name: &Name| Ok(image.read(name)?.bytes().to_vec());
    let (mut starts, mut followers) = (Vec::new(), Vec::new());
    for name in image.catalog()?.iter().filter(|entry| entry.kind == FileKind::Program).map(|entry| entry.name) {
        let Some(continues) = read(&name).ok().and_then(|file| Some(Part::read(&file)?.continues)) else { continue };
        followers.extend(next_name(&name).filter(|_| continues));
        if !followers.contains(&name) {
            starts.push(name);
        }
    }
    if let Ok(load) = read(&AUTOSTART.parse()?) {
        let is_named = |name: &[u8]| load.windows(name.len() + 1).any(|text| text[0] == b'.' && text[1..] == *name);
        starts.retain(|name| is_named(name.as_bytes()));
        starts.sort_by_key(|name| std::cmp::Reverse(name.as_bytes().len()));
        starts.truncate(1);
    }
    match starts[..] {
        [] => without_option5(image, path),
        [name] => from_named_files(name, read).map(Input::Code),
        _ if setup.config.firmware.is_open => Ok(Input::Menu("1")),
        _ => bail!("it holds several programs; without --roms, the open firmware has a menu of them"),
    }
}

/// A menu of its BASIC, or its BASIC, or else its only program of another kind.
fn without_option5(image: Image, path: &Path) -> Result<Input> {
    if let Some(menu) = disk_menu::menu(&image, path) {
        return Ok(Input::Basic(menu));
    }
    let files: Vec<_> =
        image.catalog()?.iter().filter_map(|entry| Some((entry.name, image.read(&entry.name).ok()?))).collect();
    let source = Source::new(path, image.into_bytes(), None);
    if source.is_basic() {
        return Ok(Input::Basic(source));
    }
    let mut wrapped: Vec<_> =
        files.iter().filter_map(|(name, file)| Some((name, forms::wrapped(&file.to_tifiles(name))?))).collect();
    if wrapped.len() > 1 {
        wrapped.retain(|(name, _)| name.as_bytes() == AUTOSTART.as_bytes());
    }
    let objects: Vec<_> = files.iter().filter_map(|(_, file)| object_code::records_in(file)).collect();
    match (&wrapped[..], &objects[..]) {
        ([(_, wrapped)], _) => from_wrapped(wrapped),
        ([], [records]) => object_code::program(records).map(Input::Code),
        _ => Ok(Input::Basic(source)),
    }
}
