//! Zip files. They are unpacked into memory, so no name in one ever reaches the host.

use std::io::{Cursor, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use disks::Image;

use crate::memory_files::MemoryFiles;

const MOST_FILES: usize = 256;
const MOST_BYTES: u64 = 64 << 20;

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// The files, without their folders, and their names in order.
pub fn unpack(bytes: &[u8]) -> Result<(MemoryFiles, Vec<PathBuf>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).context("it is not a readable zip file")?;
    ensure!(archive.len() <= MOST_FILES, "it holds more than {MOST_FILES} files");
    let (files, mut names, mut room) = (MemoryFiles::default(), Vec::new(), MOST_BYTES);
    for index in 0..archive.len() {
        let member = archive.by_index(index).context("it is not a readable zip file")?;
        let name =
            member.enclosed_name().filter(|_| member.is_file()).and_then(|path| Some(PathBuf::from(path.file_name()?)));
        // Hidden files are the notes that some systems add.
        let Some(name) = name.filter(|name| !name.to_string_lossy().starts_with('.')) else { continue };
        let mut contents = Vec::new();
        member.take(room + 1).read_to_end(&mut contents).with_context(|| format!("its {name:?} is damaged"))?;
        room = room
            .checked_sub(contents.len() as u64)
            .with_context(|| format!("it holds more than {} MB", MOST_BYTES >> 20))?;
        ensure!(!names.contains(&name), "it holds several files called {name:?}: unpack it, and give one");
        files.write(&name, contents);
        names.push(name);
    }
    names.sort();
    Ok((files, names))
}

/// The bytes of its only disk image, or `None` if it has none.
pub fn disk_in(bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let (files, names) = unpack(bytes)?;
    let mut images: Vec<_> = names.iter().filter_map(|name| files.get(name)).filter(|it| Image::is_image(it)).collect();
    ensure!(images.len() <= 1, "it holds {} disk images: unpack it, and give one", images.len());
    Ok(images.pop())
}
