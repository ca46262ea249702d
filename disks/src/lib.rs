//! TI-99/4A disks and files: sector images, TIFILES and V9T9 files, record files, and host folders used as disks.
//!
//! [`TiFile`] is one file wherever it lives. [`Disk`] is what a drive offers, on an [`Image`], an [`ImageFile`] or a
//! [`Folder`]. Nothing here reads a clock, so the same input always gives the same bytes.

mod disk;
mod error;
mod file;
mod folder;
mod folder_names;
mod header;
mod host;
mod image;
mod image_file;
mod name;
pub mod option5;
mod plain;

pub use disk::{Disk, Entry, Volume};
pub use error::{Damage, Error, Result};
pub use file::{FileKind, RecordFormat, SECTOR, TiFile};
pub use folder::Folder;
pub use folder_names::FolderNames;
pub use header::Headed;
pub use host::{LARGEST_FILE, create_new, read_limited, replace, replace_unchanged, start_of};
pub use image::{Geometry, Image, is_track_image, sectors_in};
pub use image_file::{ImageFile, ImageStore, open};
pub use name::{BadName, Name};
