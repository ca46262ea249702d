//! The debugger, the profiler, the editors' servers and the manual's commands.

mod dap;
mod debug;
mod harness;
mod lsp;
mod manual;
mod profile;
mod truthfulness;
mod watch;
