//! Passes over the intermediate form, in the order in which they run.

pub mod delays;
pub mod loops;
pub mod pace;
pub mod simplify;
pub mod subs;
pub mod tidy;
