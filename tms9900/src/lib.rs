//! The TMS9900: instruction table, core, assembler, linker and disassembler.

pub mod asm;
mod cpu;
mod flat;
mod instruction;
mod isa;
pub mod link;
pub mod listing;
pub mod object;
pub mod symbolic;

pub use cpu::{Bus, Cpu, Status};
pub use flat::FlatMemory;
pub use instruction::{Cost, Instruction, Operand, Operands, Waits, cost, disassemble};
pub use isa::{Format, ISA, Op, Spec};

/// Cycles of the processor's clock.
pub type Cycles = u64;
