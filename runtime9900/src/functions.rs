//! SIN, LOG, `^` and their kin on the host, by the runtime's own routines on a processor of their own.

use std::collections::HashSet;
use std::sync::LazyLock;

use tms9900::asm::{self, Program};
use tms9900::link::Library;
use tms9900::{Cpu, Cycles, FlatMemory};

use crate::{Real, SOURCES};

const ROUTINES: [&str; 9] = ["FPOW", "FSQR", "FEXP", "FLOG", "FSIN", "FCOS", "FTAN", "FATN", "FSETTLE"];
const WORKSPACE: u16 = 0x8300;
/// The operands' slots, and after them the result's.
const SLOTS: [u16; 3] = [0x2000, 0x2008, 0x2010];
const DONE: u16 = 0x2018;
const LONGEST_RUN: Cycles = 3_000_000;

/// The error or the warning that a program would get.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    BadArgument,
    Overflow,
}

const FAULTS: [(&str, Fault); 2] = [("ERR_BAD_ARGUMENT", Fault::BadArgument), ("WARN_OVERFLOW", Fault::Overflow)];

/// Each fault is only an address to stop at.
static LINKED: LazyLock<Program> = LazyLock::new(|| {
    let faults = FAULTS.map(|(label, _)| format!(" DEF {label}\n{label} BSS 2\n")).concat();
    let library = Library::new(SOURCES.iter().copied().chain([faults.as_str()]));
    let linked = library.link(ROUTINES, &HashSet::new());
    let source = format!(" AORG >3000\n{} AORG >A000\n{}", linked.storage.concat(), linked.code.concat());
    asm::assemble(&source).unwrap_or_else(|errors| panic!("the functions don't assemble: {errors}"))
});

/// Of one operand or two. FSETTLE's second is its tolerance.
pub fn call(routine: &str, operands: &[Real]) -> Result<Real, Fault> {
    let mut memory = FlatMemory::new(0..=0, 0);
    memory.load(&LINKED);
    for (slot, operand) in SLOTS.into_iter().zip(operands) {
        (slot..).step_by(2).zip(operand.to_slot()).for_each(|(address, word)| memory.set_word(address, word));
    }
    for (register, word) in (1..).zip(SLOTS).chain([(11, DONE), (13, DONE)]) {
        memory.set_word(WORKSPACE + 2 * register, word);
    }
    if routine == "FSETTLE" {
        memory.set_word(WORKSPACE + 4, memory.word(SLOTS[1] + 2));
    }
    let [bad_argument, overflow] = FAULTS.map(|(label, _)| LINKED.symbols[label]);
    let mut cpu = Cpu { pc: LINKED.symbols[routine], wp: WORKSPACE, ..Cpu::default() };
    memory.run_to(&mut cpu, &[bad_argument, overflow, DONE], LONGEST_RUN).expect("every function ends");
    if let Some(&(_, fault)) = FAULTS.iter().find(|(label, _)| LINKED.symbols[*label] == cpu.pc) {
        return Err(fault);
    }
    let result = SLOTS[operands.len()];
    Ok(match memory.word(result) {
        0 => memory.word(result + 2).cast_signed().into(),
        _ => Real::from_bytes(std::array::from_fn(|at| memory.bytes[usize::from(result) + at]))
            .expect("a function gives a number"),
    })
}
