//! The intermediate form: one flat list of instructions over variables and expression trees.
//!
//! An expression never changes a variable. Calls of SUBs and DEFs are assignments around a `Gosub`.

mod edits;
mod exit;
mod expr;
pub mod fixed;
mod frequencies;
mod graph;
mod instr;
mod liveness;
mod operators;
mod print;
mod program;
mod range;
mod uses;
mod variables;

pub use edits::Edits;
pub use exit::{Exit, XbError};
pub use expr::{Expr, ExprKind, Place};
pub use frequencies::Frequencies;
pub use graph::{Block, BlockId, Graph, Loop, LoopId};
pub use instr::{Argument, Instr, InstrKind, Label, Passed};
pub use operators::{Binary, Relation, Unary};
pub use program::{Datum, Inlined, Program, Sub};
pub use range::Range;
pub use variables::{Shape, Var, Variable};
