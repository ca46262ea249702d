//! The `xb99` command, a module a subcommand. It is a library so that tests can run programs without a process.

pub mod asm;
pub mod build;
pub mod check;
pub mod compiler;
pub mod completions;
pub mod compress;
pub mod dap;
pub mod debug;
mod destination;
pub mod disk;
pub mod host;
mod host_file;
pub mod interrupt;
pub mod list;
pub mod lsp;
mod merge_lines;
pub mod output;
pub mod profile;
pub mod report;
pub mod roms;
pub mod run;
pub mod soundlist;
pub mod verify;
