//! Passes over the intermediate form, which `compile` runs in order.

pub mod batches;
pub mod delays;
pub mod hurry;
mod interpreter_time;
pub mod kept_cells;
pub mod loops;
pub mod pace;
pub mod settle;
pub mod simplify;
pub mod subs;
pub mod tidy;
