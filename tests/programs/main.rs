//! Whole programs: compiled, run on the emulated console, and compared with what they should do.

mod chain;
mod conformance;
mod decimals;
mod diagnostics;
mod fractions;
mod harness;
mod interpreter_state;
mod language;
mod large;
mod mutations;
mod night_owl;
mod oracle;
mod other_packages;
mod pacing;
mod packages;
mod quick;
mod random;
mod real_machines;
mod room;
#[expect(dead_code, reason = "other test crates use the rest")]
#[path = "../scratch/mod.rs"]
mod scratch;
mod sounds;
mod speed;
mod sweep;
mod ti_basic;
