//! What `xb99` writes: each form of output, its loaders, and what it may replace.

mod forms;
mod harness;
mod loaders;
mod overwriting;
mod release_0_1_0;
#[path = "../scratch/mod.rs"]
mod scratch;
mod states;
