//! The debugger, the profiler, the editors' servers and the manual's commands.

mod dap;
mod debug;
mod harness;
mod lsp;
mod profile;
mod truthfulness;
