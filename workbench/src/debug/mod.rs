//! A debugger for the lines and variables of a project's programs, forwards and backwards.

mod commands;
mod edit;
mod engine;
mod evaluate;
mod hardware;
mod history;
mod lookout;
pub(crate) mod map;
mod points;
pub(crate) mod tracker;
mod view;

pub use commands::{Request, interpret};
pub use engine::{Debugger, Monitor, Motion, Stride};
pub use map::Map;
pub use points::Stop;
pub use view::Value;
