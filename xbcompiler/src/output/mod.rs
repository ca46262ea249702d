//! The forms in which machine code goes to a console: option 5 files, XB programs, a disk, a cartridge.

mod cartridge;
mod earlier;
mod files;
mod grom;
mod loader;
mod marks;
mod member;
mod packing;
mod pieces;

pub use cartridge::{cartridge, cartridge_segments};
pub use earlier::built_files;
pub use files::{Form, files};
pub use grom::with_grom;
pub use marks::signposted;
pub use member::{AUTOSTART, Member, OutputError};
pub use pieces::option5;
