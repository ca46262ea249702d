//! What the console sounds like.

mod mixer;
mod sn76489;

pub use mixer::{Mixer, SAMPLE_RATE};
pub use sn76489::{Oscillators, Sn76489};
