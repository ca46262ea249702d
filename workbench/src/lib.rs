//! All that a front end does with a program: load it, start it, debug, profile and verify it.
//!
//! It has no arguments, host files, clock or printing. A front end gives it [`Files`], loads a [`Project`] or opens any
//! file as a [`Launch`], starts that as a [`Session`], and shows the [`Message`]s.

mod archive;
mod assets;
pub mod cartridge;
mod chain;
mod compile;
pub mod debug;
mod disk_menu;
pub mod editor;
mod files;
pub mod firmware;
mod game_page;
mod home;
mod idle;
mod input;
mod launch;
pub mod link;
mod memory_files;
mod message;
mod new_disk;
pub mod object_code;
mod picture;
pub mod play;
pub mod profile;
mod program;
mod project;
mod rewind;
mod screen;
mod session;
mod setup;
mod source;
mod steps;
mod switches;
pub mod verify;

pub use compile::{Profile, Settings};
pub use files::{Files, default_name, name_of};
pub use game_page::{GAME_PAGE_HEADING, game_page};
pub use home::Home;
pub use input::basic_in;
pub use launch::{Launch, Start};
pub use memory_files::MemoryFiles;
pub use message::{Message, explain, refuse_errors};
pub use new_disk::new_disk;
pub use picture::{Dots, png, rgb};
pub use program::{Ending, Program};
pub use project::{Part, Project};
pub use rewind::Rewind;
pub use screen::screen_text;
pub use session::{FrontEnd, OutOfTime, START_MARK, STOP_MARK, Session, cycles_in};
pub use setup::{Medium, Setup, drive};
pub use source::Source;
pub use steps::{Step, keystrokes, seconds};
pub use switches::Switches;
