//! Infers the range of every value in the whole program.
//!
//! Each variable has one range for all that is ever stored in it. On top of that, a few recent facts about plain
//! variables flow along the code, which is what bounds a loop's counter or a value that an IF has tested. Keeping
//! the facts few keeps the work linear in the program's size.

mod analysis;
mod classes;
mod data;
mod evaluate;
mod facts;
mod floats;
mod passing;

pub use analysis::analyse;
pub use classes::Ranges;
pub use floats::Cause;

pub use crate::ir::Range;
