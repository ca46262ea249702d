//! What any front end needs for a person to play: the controls, the picture in its border, and keeping time.

mod bindings;
mod controls;
mod host_key;
mod metronome;
mod typist;
mod view;

pub use bindings::Binding;
pub use controls::{Controls, Pad};
pub use host_key::HostKey;
pub use metronome::{CUSHION, Metronome, stretch};
pub use view::{VIEW_HEIGHT, VIEW_WIDTH, View};

/// Three steps double the pace.
pub const PACE_STEP: f64 = 1.259_921_05;
/// How many frames are run for each one shown, when fast-forwarding or pasting.
pub const FAST: usize = 12;
