//! Delays.
use crate::ir::Program;
pub fn keep(_: &mut Program) {}
