//! Runs RUNTIME4's routines as a compiled program does, and checks what they promise to leave alone.

use std::collections::HashSet;
use std::sync::LazyLock;

use runtime9900::{Outcome, Overflow, Real, SOURCES};
use tms9900::asm::{self, Program};
use tms9900::link::Library;
use tms9900::{Cpu, Cycles, FlatMemory};

const ENTRIES: &str = "FADD FSUB FMUL FDIV FPOW FNEG FABS FINT FSQR FEXP FLOG FSIN FCOS FTAN FATN FRND FSEED FSTIR \
                       RND_BELOW FSETTLE FCOMPARE FROUND FWHOLE FWIDEN FTEXT ITEXT FPARSE FUSING NUMBER_TEST \
                       SUM_TEST SUM_FLOOR RANDOM_FLOOR RANDOM_TIMES ROUND_PLACES NEAREST_WHOLE TWICE_PRODUCT \
                       DIFFERENCE_SQUARE NUMBER_FLOOR_DIVIDE UNSCALE RESCALE SCALED_SHARE KEPT_SHARE \
                       NUMBER_UNPACK UNPACKED_ADD UNPACKED_MULTIPLY UNPACKED_SQUARE UNPACKED_SCALE UNPACKED_SUM_TEST";
/// Where a routine can end. The rest of the runtime supplies the last two.
const EXITS: [&str; 3] = ["DONE", "WARN_OVERFLOW", "ERR_BAD_ARGUMENT"];
const WORKSPACE: u16 = 0x8300;
const LONGEST_RUN: Cycles = 500_000;
/// In registers and memory that hold nothing.
pub const JUNK: u16 = 0x5A5A;
pub const FIRST: u16 = 0x2000;
pub const SECOND: u16 = 0x2010;
pub const THIRD: u16 = 0x2018;
pub const RESULT: u16 = 0x2020;
pub const TEXT: u16 = 0x2101;

/// The routines that `entries` reach, with their storage apart from their code.
pub fn link(entries: &str, flags: &[&str]) -> Program {
    // The last definition of a label is the one that is linked.
    let exits = " DEF DONE\nDONE EQU NEXT_CODE\nWARN_OVERFLOW BSS 2\nERR_BAD_ARGUMENT BSS 2\n";
    let flags: HashSet<&str> = flags.iter().copied().collect();
    let library = Library::new(SOURCES.iter().copied().chain([exits]));
    let linked = library.link(entries.split_whitespace().chain(EXITS), &flags);
    let source =
        format!(" AORG >3000\n{} AORG >A000\n{}CODE_END EVEN\n", linked.storage.concat(), linked.code.concat());
    asm::assemble(&source).unwrap_or_else(|errors| panic!("{errors}"))
}

static PLAIN: LazyLock<Program> = LazyLock::new(|| link(ENTRIES, &[]));
static QUICK: LazyLock<Program> = LazyLock::new(|| link(ENTRIES, &["QUICK"]));

/// A slot's value, and whether it is to be in radix-100 form even if it is an integer.
#[derive(Clone, Copy, Debug)]
pub struct Slot(pub Real, pub bool);

impl From<Real> for Slot {
    fn from(value: Real) -> Slot {
        Slot(value, false)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done,
    Overflow,
    BadArgument,
}

pub struct Machine {
    program: &'static Program,
    pub memory: FlatMemory,
    pub cpu: Cpu,
    /// Of the last call.
    pub cycles: Cycles,
}

impl Machine {
    pub fn new() -> Machine {
        Machine::running(&PLAIN)
    }

    /// With the routines' quick variants.
    pub fn quick() -> Machine {
        Machine::running(&QUICK)
    }

    fn running(program: &'static Program) -> Machine {
        let mut memory = FlatMemory::new(0x8300..=0x83FF, 4);
        memory.load(program);
        Machine { program, memory, cpu: Cpu::default(), cycles: 0 }
    }

    pub fn register(&self, number: u16) -> u16 {
        self.memory.word(WORKSPACE + 2 * number)
    }

    /// Calls an operation or a subroutine with arguments from R1 on.
    pub fn call(&mut self, entry: &str, arguments: &[u16]) -> Exit {
        let exits = EXITS.map(|exit| self.program.symbols[exit]);
        let mut registers = [JUNK; 17];
        registers[1..=arguments.len()].copy_from_slice(arguments);
        (registers[11], registers[13]) = (exits[0], exits[0]);
        (WORKSPACE..).step_by(2).zip(registers).for_each(|(address, word)| self.memory.set_word(address, word));
        self.cpu = Cpu { pc: self.program.symbols[entry], wp: WORKSPACE, ..Cpu::default() };
        self.cycles = self.memory.run_to(&mut self.cpu, &exits, LONGEST_RUN).expect("the routine ends");

        assert_eq!([10, 14, 16].map(|number| self.register(number)), [JUNK; 3], "SP, IP and the word after R15");
        assert_eq!(self.memory.word(self.program.symbols["OVERFLOW_TRAP"]), 0);
        if self.cpu.pc == exits[2] {
            return Exit::BadArgument;
        }
        assert_eq!(self.register(13), exits[0], "NEXT");
        if self.cpu.pc == exits[0] { Exit::Done } else { Exit::Overflow }
    }

    pub fn bytes(&self, address: u16, length: u16) -> &[u8] {
        &self.memory.bytes[address.into()..][..length.into()]
    }

    pub fn set_bytes(&mut self, address: u16, bytes: &[u8]) {
        self.memory.bytes[address.into()..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn set(&mut self, address: u16, slot: impl Into<Slot>) {
        let Slot(value, wide) = slot.into();
        match value.to_i16().filter(|&whole| !wide || whole == 0) {
            Some(whole) => self.set_bytes(address, &[0, whole as u16, JUNK, JUNK].map(u16::to_be_bytes).concat()),
            None => self.set_bytes(address, &value.to_bytes()),
        }
    }

    pub fn is_integer(&self, address: u16) -> bool {
        self.memory.word(address) == 0
    }

    pub fn get(&self, address: u16) -> Real {
        if self.is_integer(address) {
            return Real::from(self.memory.word(address + 2) as i16);
        }
        let bytes = self.bytes(address, 8);
        Real::from_bytes(bytes.try_into().unwrap()).unwrap_or_else(|| panic!("{bytes:?} is no number"))
    }

    /// An operation on one or two slots, with its result in `result`. `None` is BAD ARGUMENT.
    pub fn operate(&mut self, entry: &str, operands: &[Slot], result: u16) -> Option<Outcome> {
        let places = &[FIRST, SECOND][..operands.len()];
        places.iter().zip(operands).for_each(|(&place, &slot)| self.set(place, slot));
        let inputs = |it: &Machine| -> Vec<Vec<u8>> {
            places.iter().filter(|&&place| place != result).map(|&place| it.bytes(place, 8).into()).collect()
        };
        let before = inputs(self);
        let exit = self.call(entry, &[places, &[result]].concat());
        assert_eq!(inputs(self), before, "the operands");
        let passes_form_on = ["FNEG", "FABS"].contains(&entry) && operands[0].1;
        if exit == Exit::Done && !passes_form_on {
            assert_eq!(self.is_integer(result), self.get(result).to_i16().is_some(), "the form of {entry}'s result");
        }
        match exit {
            Exit::Done => Some(Ok(self.get(result))),
            Exit::Overflow => Some(Err(Overflow(self.get(result)))),
            Exit::BadArgument => None,
        }
    }

    /// An operation on slots and then words, with its result's slot last.
    pub fn result_of(&mut self, entry: &str, operands: &[Slot], words: &[u16]) -> Real {
        let places = &[FIRST, SECOND, THIRD][..operands.len()];
        places.iter().zip(operands).for_each(|(&place, &slot)| self.set(place, slot));
        assert_eq!(self.call(entry, &[places, words, &[FIRST]].concat()), Exit::Done);
        self.get(FIRST)
    }

    /// An operation on literals.
    pub fn evaluate(&mut self, entry: &str, operands: &str) -> Option<Outcome> {
        let operands: Vec<_> = operands.split(' ').map(|text| crate::numbers::real(text).into()).collect();
        self.operate(entry, &operands, RESULT)
    }
}
