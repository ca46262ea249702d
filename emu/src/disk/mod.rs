//! The drives, and the two cards that reach them: TI's controller by the sector, and the host card by the file.

pub mod buffers;
mod controller;
mod devices;
mod drive;
mod file;
mod host_card;
mod pab;
mod subprograms;

pub use controller::Controller;
pub use drive::{Clock, Devices, Drive, Output, Sink};
pub use host_card::{HostCard, Machine};
