//! A compiler from TI Extended BASIC to TMS9900 threaded and native code.

pub mod builtins;
pub mod chain;
mod choices;
mod compile;
pub mod debug_info;
pub mod diagnostic;
pub mod forms;
mod image;
pub mod ir;
pub mod juwel;
pub mod linked;
mod lint;
mod lower;
mod native;
mod optimisation;
mod options;
pub mod output;
mod pace;
pub mod pacing;
mod passes;
mod prescan;
pub mod ranges;
mod runtime;
mod standalone;
mod storage;
pub mod syntax;
mod thread;
pub mod video_data;

pub use choices::Choices;
pub use compile::{check, compile, lower};
pub use image::{Compiled, MemoryUse};
pub use lint::lint;
pub use optimisation::Optimisation;
pub use options::{Colours, Options};
pub use pace::{Pace, Pacing};
