//! A program under TI's interpreter and compiled, and what would go wrong on a real console.

mod compare;
mod drives;
mod interpreter;
pub mod lint;
mod ports;
mod runs;
mod screens;
pub mod sound;
mod verdict;
mod watchers;

pub use verdict::{Comparison, Verdict, verify};
