//! Machine code that is ready to start, and where a run of it is over.

use anyhow::{Context, Result, bail, ensure};
use disks::option5::Part;
use emu::Board;
use tms9900::asm::Segment;
use xbcompiler::output::{AUTOSTART, Member, cartridge_segments};
use xbcompiler::{Compiled, Pacing};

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
    /// If they are packed: the same as they are once it has started.
    pub expanded: Vec<Vec<u8>>,
    /// The addresses at which a headless run without steps is over.
    pub endings: Vec<(u16, Ending)>,
    /// The programs that it may RUN, for their endings.
    pub successors: Vec<Program>,
    /// With the address of its rate.
    pub pacing: Option<(u16, Pacing)>,
    /// Whether it may have been written for JUWEL7, and was not compiled so.
    pub may_need_integer: bool,
    /// Whether it counts on machine code that another program loads first.
    pub follows_loader: bool,
    /// The file and row of each line.
    pub places: std::collections::BTreeMap<u16, String>,
}

impl Program {
    /// Follows a chain of files, which `read` gives by their number.
    pub(crate) fn from_chain(mut read: impl FnMut(usize) -> Result<Vec<u8>>) -> Result<Program> {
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

    /// It starts at the first segment.
    pub(crate) fn of_segments(segments: &[Segment]) -> Result<Program> {
        for Segment { address, bytes } in segments {
            let fits = *address >= 0x2000 && usize::from(*address) + bytes.len() <= 0x1_0000;
            ensure!(fits, "its code at >{address:04X} is not in RAM");
        }
        Ok(Program { files: xbcompiler::output::option5(segments), ..Program::default() })
    }

    pub(crate) fn starting_at(entry: u16, segments: &[Segment]) -> Result<Program> {
        let from_entry = |segment: &Segment| {
            let bytes = segment.bytes.get(entry.checked_sub(segment.address)?.into()..)?.get(..2)?;
            Some(Segment { address: entry, bytes: bytes.into() })
        };
        let first = segments
            .iter()
            .find_map(from_entry)
            .with_context(|| format!("it has no code at >{entry:04X}, where it starts"))?;
        Program::of_segments(&[&[first], segments].concat())
    }

    pub fn all(&self) -> impl Iterator<Item = &Program> {
        [self].into_iter().chain(&self.successors)
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.files.iter().filter_map(|file| Part::read(file))
    }

    /// Whether it is in memory as it was loaded.
    pub(crate) fn is_loaded(&self, board: &Board) -> bool {
        self.parts().all(|part| part.code.iter().zip(part.address..=u16::MAX).all(|(&byte, at)| board.peek(at) == byte))
    }

    /// What reaching `address` means. After a RUN, that depends on whose code is there.
    pub fn ending_at(&self, address: u16, board: &Board) -> Option<Ending> {
        self.ended_at(address, board).map(|(_, ending)| ending)
    }

    pub(crate) fn ended_at(&self, address: u16, board: &Board) -> Option<(&Program, Ending)> {
        let ending = |program: &Program| program.endings.iter().find(|&&(at, _)| at == address).map(|&(_, it)| it);
        self.all().filter_map(|program| Some((program, ending(program)?))).find(|(it, _)| it.is_at(address, board))
    }

    /// The pacing of the program that is in memory, with the address of its rate.
    pub fn pacing_now(&self, board: &Board) -> Option<&(u16, Pacing)> {
        self.all().find_map(|program| program.pacing.as_ref().filter(|(rate, _)| program.is_at(rate + 2, board)))
    }

    /// Whether its code is what lies at an address.
    fn is_at(&self, address: u16, board: &Board) -> bool {
        let agrees =
            |code: &[u8], start: usize| code.iter().zip(start..).all(|(&byte, at)| board.peek(at as u16) == byte);
        let files = if self.expanded.is_empty() { &self.files } else { &self.expanded };
        files.iter().filter_map(|file| Part::read(file)).any(|part| {
            let offset = address.checked_sub(part.address).map(usize::from).filter(|&offset| offset < part.code.len());
            // Variables may have taken the place of what follows the code.
            offset.is_some_and(|offset| {
                [offset..offset + 64, offset.saturating_sub(62)..offset + 2].into_iter().any(|near| {
                    agrees(
                        &part.code[near.start..near.end.min(part.code.len())],
                        usize::from(part.address) + near.start,
                    )
                })
            })
        })
    }
}

/// As the only program of a cartridge, which is where it looks for any store.
impl From<&Compiled> for Program {
    fn from(compiled: &Compiled) -> Program {
        let member = Member::unpacked(AUTOSTART.parse().expect("it is a name"), compiled);
        let endings = [
            ("PROGRAM_ENDED", Ending::End),
            ("PROGRAM_FAILED", Ending::Error),
            ("LOOP_FOREVER", Ending::Loop),
            ("WAITING_FOR_KEY", Ending::KeyWait),
            ("WAITING_FOR_TEXT", Ending::KeyWait),
            ("WAITING_IN_FIELD", Ending::KeyWait),
        ];
        Program {
            files: xbcompiler::output::option5(&cartridge_segments(&[member])[0]),
            endings: endings
                .into_iter()
                .filter_map(|(name, ending)| Some((*compiled.symbols.get(name)?, ending)))
                .collect(),
            expanded: Vec::new(),
            successors: Vec::new(),
            places: Default::default(),
            pacing: compiled.symbols.get(Pacing::SYMBOL).copied().zip(compiled.program.pacing.clone()),
            may_need_integer: false,
            follows_loader: false,
        }
    }
}
