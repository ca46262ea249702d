//! Native code's registers: some hold variables, and the rest intermediate values and remembered array offsets.

use crate::ir::{Expr, Var};

pub type Register = u8;

/// R0 and R1 hold the inner interpreter.
pub const VARIABLE_REGISTERS: [Register; 9] = [15, 14, 13, 12, 10, 9, 8, 7, 6];

/// A part of an element's address: this value times this many bytes.
pub type Term = (Expr, usize);

#[derive(Clone, Debug, PartialEq)]
pub struct Offset {
    pub terms: Vec<Term>,
    /// The bounds that each term's value has been checked against.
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
    pub fn beside(variable_count: usize) -> Scratch {
        let registers = (2..16).filter(|register| !VARIABLE_REGISTERS[..variable_count].contains(register)).collect();
        Scratch { registers, ..Scratch::default() }
    }

    fn is_free(&self, register: Register) -> bool {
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
        // Single registers come from the top, which keeps the pairs at the bottom whole.
        let cost = |&first: &Register| {
            ((first..first + count).filter(|&r| self.remembers(r)).count(), count == 1 && first < 4)
        };
        let first = free.min_by_key(cost)?;
        self.offsets.retain(|offset| !(first..first + count).contains(&offset.register));
        (first..first + count).for_each(|register| self.hold(register));
        Some(first)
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
        self.holds[usize::from(register)] == 1 && !self.remembers(register)
    }

    pub fn forget(&mut self, changed: Var) {
        self.offsets.retain(|offset| !offset.terms.iter().any(|(value, _)| value.reads(changed)));
    }
}
