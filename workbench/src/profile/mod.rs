//! Where a project's cycles go, and which of its variables are floats.

mod counter;
mod profiler;
mod tables;

pub use counter::{Counts, LineCount};
pub use profiler::Profiler;
