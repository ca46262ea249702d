//! What FILE is, and the machine code that comes of it.

use std::path::Path;

use anyhow::{Context, Result, bail};
use disks::option5::Part;
use disks::{Disk, FileKind, Headed, Image, Name};
use emu::Board;

use super::{Machine, cartridge};
use crate::compiler::CompilerArgs;
use crate::suite::{Source, Suite};

const LARGEST_FILE: u64 = 33 << 20;
/// 32K can't take more, even in pieces far smaller than is customary.
const MOST_PARTS: usize = 64;

/// Why a headless run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    End,
    Error,
    /// It loops on itself.
    Loop,
    KeyWait,
}

/// Machine code, ready to start.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Editor/Assembler option 5 files, each with its three words of header. It starts at the first one's address.
    pub files: Vec<Vec<u8>>,
    /// The addresses at which a headless run without steps is over.
    pub endings: Vec<(u16, Ending)>,
    /// The programs that it may RUN, for their endings.
    pub successors: Vec<Program>,
}

impl Program {
    pub fn all(&self) -> impl Iterator<Item = &Program> {
        [self].into_iter().chain(&self.successors)
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.files.iter().filter_map(|file| Part::read(file))
    }

    /// What reaching `address` means. After a RUN, that depends on whose code is there.
    pub fn ending_at(&self, address: u16, board: &Board) -> Option<Ending> {
        let is_there = |program: &&Program| {
            let around =
                program.parts().find_map(|part| part.code.get(usize::from(address.checked_sub(part.address)?)..));
            around.is_some_and(|code| code.iter().zip(address..).take(64).all(|(&byte, at)| board.peek(at) == byte))
        };
        let ending = |program: &Program| program.endings.iter().find(|&&(at, _)| at == address).map(|&(_, it)| it);
        self.all().filter(|program| ending(program).is_some()).find(is_there).and_then(ending)
    }
}

pub enum Input {
    /// A BASIC program in any form, or a disk of them.
    Basic(Source),
    Code(Start),
}

#[derive(Clone)]
pub enum Start {
    Program(Program),
    /// It starts from this entry of the firmware's menu.
    Menu(&'static str),
}

impl Input {
    /// Reads FILE. A disk or a cartridge is also put into `machine`.
    pub fn read(path: &Path, machine: &mut Machine) -> Result<Input> {
        let bytes = disks::read_limited(path, LARGEST_FILE)?;
        let input = if Image::is_image(&bytes) {
            machine.disks.insert(0, path.into());
            on_disk(&bytes, path, machine)
        } else if Part::read(&contents(&bytes)).is_some() {
            from_host_files(path).map(Start::Program).map(Input::Code)
        } else if cartridge::is_cartridge(path, &bytes) {
            machine.cart = Some(path.into());
            Ok(Input::Code(Start::Menu("2")))
        } else {
            Ok(Input::Basic(Source::new(path, bytes.to_vec(), None)))
        };
        input.with_context(|| format!("cannot run {}", path.display()))
    }

    pub fn compiled(self, compiler: &CompilerArgs, machine: &mut Machine) -> Result<Start> {
        match self {
            Input::Basic(source) => {
                Suite::compile(vec![source], &machine.disks, compiler)?.plug_into(machine).map(Start::Program)
            }
            Input::Code(start) => Ok(start),
        }
    }
}

/// A host file's bytes without any TIFILES or V9T9 header.
fn contents(bytes: &[u8]) -> Vec<u8> {
    Headed::read(bytes).ok().flatten().map_or_else(|| bytes.to_vec(), |headed| headed.file.bytes().to_vec())
}

/// The name of the file that lies `number` files after this one.
fn raised(name: &[u8], number: usize) -> Vec<u8> {
    let mut name = name.to_vec();
    name.iter_mut().rev().take(1).for_each(|last| *last = last.wrapping_add(number as u8));
    name
}

/// Follows a chain of files, which `read` gives by their number.
fn chain(read: impl Fn(usize) -> Result<Vec<u8>>) -> Result<Program> {
    let mut program = Program::default();
    for number in 0..MOST_PARTS {
        let file = read(number).context("the program goes on in another file")?;
        let continues = Part::read(&file).with_context(|| format!("its file {} is damaged", number + 1))?.continues;
        program.files.push(file);
        if !continues {
            return Ok(program);
        }
    }
    bail!("it has more than {MOST_PARTS} files")
}

fn from_host_files(first: &Path) -> Result<Program> {
    let name = first.file_name().unwrap_or_default().to_string_lossy();
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    chain(|number| {
        let path =
            first.with_file_name(String::from_utf8_lossy(&raised(stem.as_bytes(), number)).into_owned() + extension);
        Ok(contents(&disks::read_limited(&path, LARGEST_FILE)?))
    })
}

/// The machine code that the disk's LOAD names, or without a LOAD its only machine code; otherwise its BASIC.
fn on_disk(bytes: &[u8], path: &Path, machine: &Machine) -> Result<Input> {
    let image = Image::from_bytes(bytes.to_vec())?;
    let read = |name: &[u8]| Ok(image.read(&Name::new(name)?)?.bytes().to_vec());
    let (mut starts, mut followers) = (Vec::new(), Vec::new());
    for entry in image.catalog()?.iter().filter(|entry| entry.kind == FileKind::Program) {
        let name = entry.name.as_bytes().to_vec();
        let Some(continues) = read(&name).ok().and_then(|file| Some(Part::read(&file)?.continues)) else { continue };
        followers.extend(continues.then(|| raised(&name, 1)));
        starts.extend((!followers.contains(&name)).then_some(name));
    }
    if let Ok(load) = read(b"LOAD") {
        starts.retain(|name| load.windows(name.len() + 1).any(|text| text[0] == b'.' && text[1..] == name[..]));
        starts.sort_by_key(|name| std::cmp::Reverse(name.len()));
        starts.truncate(1);
    }
    match &starts[..] {
        [] => Ok(Input::Basic(Source::new(path, bytes.to_vec(), None))),
        [name] => chain(|number| read(&raised(name, number))).map(Start::Program).map(Input::Code),
        _ if machine.roms.is_none() => Ok(Input::Code(Start::Menu("1"))),
        _ => bail!("it holds several programs; without --roms, the open firmware has a menu of them"),
    }
}
