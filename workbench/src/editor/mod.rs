//! What an editor shows of a program as it is typed: diagnostics, help, completions, definitions and renumbering.

mod document;
mod edited;
mod help;
mod rename;
mod renumber;
mod signature;

pub use document::{Document, Mention, Position, Symbol};
pub use edited::Edited;
pub use help::{Completion, CompletionKind};
pub use signature::Signature;
