//! A cycle-accurate TI-99/4A console. It is deterministic, and has no window, clock or file access of its own.
//!
//! "Fact n" in the comments is the numbered entry of `docs/hardware.md`.

mod board;
mod cartridge;
mod config;
mod console;
mod disk;
mod entries;
mod grom;
mod keyboard;
mod memory;
mod observer;
mod saved_state;
mod snapshot;
mod sound;
mod speech;
mod tms9901;
mod vdp;

pub use board::Board;
pub use cartridge::{Banking, Cartridge, CartridgeError, CartridgeRam};
pub use config::{CYCLES_PER_SECOND, Config, Expansion, Firmware, FirmwareError, Standard};
pub use console::{Console, Pause};
pub use disk::{Clock, Drive, Output, Sink};
pub use entries::Entries;
pub use keyboard::{Chord, Key, Keyboard, Scan};
pub use observer::{Access, Observer, Stops};
pub use saved_state::{StateError, is_saved_state};
pub use snapshot::{OtherMachine, Snapshot};
pub use sound::SAMPLE_RATE;
pub use tms9900::Cycles;
pub use vdp::{HEIGHT, PALETTE, Picture, Vdp, WIDTH};
