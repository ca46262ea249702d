//! Passes over the intermediate form, which `compile` runs in order.

pub mod batches;
pub mod copies;
mod counters;
pub mod decimals;
pub mod displays;
pub mod floors;
pub mod inline;
pub mod kept_cells;
pub mod long;
pub mod loops;
pub mod places;
pub mod products;
pub mod quick;
pub mod settle;
pub mod shortcuts;
pub mod simplify;
pub mod steps;
pub mod strings;
pub mod subs;
pub mod tables;
pub mod text_loops;
pub mod tidy;
pub mod unpacked;
pub mod unroll;
