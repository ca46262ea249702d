//! Passes over the intermediate form, which `compile` runs in order.

pub mod batches;
pub mod copies;
pub mod decimals;
pub mod halves;
pub mod inline;
pub mod kept_cells;
pub mod loops;
pub mod quick;
pub mod settle;
pub mod shortcuts;
pub mod simplify;
pub mod steps;
pub mod strings;
pub mod subs;
pub mod text_loops;
pub mod tidy;
