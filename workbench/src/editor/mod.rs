//! What an editor shows of a program as it is typed: diagnostics, help, completions, definitions and renumbering.

mod document;
mod help;
mod rename;
mod renumber;

pub use document::{Document, Mention, Position, Symbol};
pub use help::{Completion, CompletionKind};
