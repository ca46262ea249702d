//! Contents for XB256's video memory, made on the host: sound lists, pictures, and the compressed strings that carry them.

mod packed;
mod sound_list;
mod tiles;

pub use packed::{Area, data_lines, packed_strings};
pub use sound_list::{JUMP, LOOP, RECALL, SoundTable, sound_table};
pub use tiles::{PictureError, SCREEN2_COLOURS, SCREEN2_PATTERNS, tiles};
