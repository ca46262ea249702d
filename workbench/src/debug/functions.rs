//! SIN, LOG, `^` and their kin, by the runtime's own routines on a processor of their own.

use std::collections::HashSet;
use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use runtime9900::{Real, SOURCES};
use tms9900::asm::{self, Program};
use tms9900::link::Library;
use tms9900::{Cpu, Cycles, FlatMemory};

const ROUTINES: [&str; 8] = ["FPOW", "FSQR", "FEXP", "FLOG", "FSIN", "FCOS", "FTAN", "FATN"];
const WORKSPACE: u16 = 0x8300;
/// The operands' slots, and after them the result's.
const SLOTS: [u16; 3] = [0x2000, 0x2008, 0x2010];
const DONE: u16 = 0x2018;
const LONGEST_RUN: Cycles = 3_000_000;

fn is_fault(label: &str) -> bool {
    label.starts_with("ERR_") || label.starts_with("WARN_")
}

/// Each error and warning is only an address to stop at.
static LINKED: LazyLock<Program> = LazyLock::new(|| {
    let labels = SOURCES.iter().flat_map(|source| source.lines()).filter_map(|row| row.split(' ').next());
    let faults: String = labels.filter(|it| is_fault(it)).map(|it| format!(" DEF {it}\n{it} BSS 2\n")).collect();
    let library = Library::new(SOURCES.iter().copied().chain([faults.as_str()]));
    let linked = library.link(ROUTINES, &HashSet::new());
    let source = format!(" AORG >3000\n{} AORG >A000\n{}", linked.storage.concat(), linked.code.concat());
    asm::assemble(&source).unwrap_or_else(|errors| panic!("the functions don't assemble: {errors}"))
});

/// Of one operand or two.
pub fn call(routine: &str, operands: &[Real]) -> Result<Real> {
    let mut memory = FlatMemory::new(0..=0, 0);
    memory.load(&LINKED);
    for (slot, operand) in SLOTS.into_iter().zip(operands) {
        (slot..).step_by(2).zip(operand.to_slot()).for_each(|(address, word)| memory.set_word(address, word));
    }
    for (register, word) in (1..).zip(SLOTS).chain([(11, DONE), (13, DONE)]) {
        memory.set_word(WORKSPACE + 2 * register, word);
    }
    let faults = || LINKED.symbols.iter().filter(|(label, _)| is_fault(label));
    let stops: Vec<u16> = faults().map(|(_, &address)| address).chain([DONE]).collect();
    let mut cpu = Cpu { pc: LINKED.symbols[routine], wp: WORKSPACE, ..Cpu::default() };
    memory.run_to(&mut cpu, &stops, LONGEST_RUN).context("the function doesn't end")?;
    match faults().find(|&(_, &address)| address == cpu.pc).map(|(label, _)| label.strip_prefix("ERR_")) {
        Some(Some(error)) => bail!("{}", error.replace('_', " ")),
        Some(None) => bail!("NUMERIC OVERFLOW"),
        None => {}
    }
    let result = SLOTS[operands.len()];
    match memory.word(result) {
        0 => Ok(memory.word(result + 2).cast_signed().into()),
        _ => Real::from_bytes(std::array::from_fn(|at| memory.bytes[usize::from(result) + at]))
            .context("it is no number"),
    }
}
