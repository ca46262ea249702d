//! The TMS9900 runtime of programs compiled by xb99, as source for `tms9900::link`.

/// The code of every file of RUNTIME1 to RUNTIME7.
pub const SOURCES: &[&str] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

pub mod functions;
mod number;

pub use number::{Outcome, Overflow, Real};
