//! The registers that hold no variable: they take intermediate values, and remember constants and the offsets of elements.

use super::sum::Sum;
use crate::ir::Var;

pub type Register = u8;
/// A bit for each register.
pub type RegisterSet = u16;

/// R0 and R1 hold the inner interpreter.
const FIRST: Register = 2;

/// The offset of an element: its subscripts, each times so many bytes. A constant is one subscript, times 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Offset {
    /// Tells it from the same sum worked out elsewhere.
    pub number: usize,
    pub subscripts: Vec<(Sum, u16)>,
    /// The bounds that each subscript has been checked against.
    pub bounds: Vec<(i32, i32)>,
    pub register: Register,
}

#[derive(Clone, Debug, Default)]
pub struct Scratch {
    /// The least recently used first.
    registers: Vec<Register>,
    /// How many values that are in use need each register.
    holds: [u8; 16],
    pub offsets: Vec<Offset>,
}

impl Scratch {
    pub fn beside(taken: RegisterSet, mut offsets: Vec<Offset>) -> Scratch {
        let is_free = |register: &Register| taken >> register & 1 == 0;
        offsets.retain(|offset| is_free(&offset.register));
        Scratch { registers: (FIRST..16).filter(is_free).collect(), holds: [0; 16], offsets }
    }

    pub fn is_free(&self, register: Register) -> bool {
        self.registers.contains(&register) && self.holds[usize::from(register)] == 0
    }

    fn remembers(&self, register: Register) -> bool {
        self.offsets.iter().any(|offset| offset.register == register)
    }

    /// The first of `count` free registers in a row.
    pub fn take(&mut self, count: u8) -> Option<Register> {
        let free = self
            .registers
            .iter()
            .copied()
            .filter(|&first| (first..first + count).all(|register| self.is_free(register)));
        // Single registers come from the top, and pairs start at even ones, which keeps the pairs whole.
        let cost = |&first: &Register| {
            (
                (first..first + count).filter(|&r| self.remembers(r)).count(),
                if count == 1 { first < 4 } else { first % 2 == 1 },
            )
        };
        let first = free.min_by_key(cost)?;
        self.offsets.retain(|offset| !(first..first + count).contains(&offset.register));
        (first..first + count).for_each(|register| self.hold(register));
        Some(first)
    }

    /// This very register, if it is free.
    pub fn claim(&mut self, register: Register) -> Option<()> {
        self.is_free(register).then_some(())?;
        self.offsets.retain(|offset| offset.register != register);
        self.hold(register);
        Some(())
    }

    pub fn hold(&mut self, register: Register) {
        self.holds[usize::from(register)] += 1;
        self.registers.sort_by_key(|&other| other == register);
    }

    pub fn release(&mut self, register: Register) {
        let holds = &mut self.holds[usize::from(register)];
        *holds = holds.saturating_sub(1);
    }

    pub fn release_all(&mut self) {
        self.holds = [0; 16];
    }

    /// Whether it holds an intermediate value that may be changed.
    pub fn is_private(&self, register: Register) -> bool {
        self.registers.contains(&register) && self.holds[usize::from(register)] == 1 && !self.remembers(register)
    }

    pub fn forget(&mut self, changed: Var) {
        self.offsets
            .retain(|offset| offset.subscripts.iter().flat_map(|(sum, _)| sum.variables()).all(|var| var != changed));
    }
}
