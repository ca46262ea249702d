//! Host files, read within a limit and written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::{Error, Result};

/// More than the largest TI file with its header, and than any disk image.
pub const LARGEST_FILE: u64 = 17 << 20;

/// Reads a file, unless it has more than `limit` bytes.
pub fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(Error::host(path))?;
    if bytes.len() as u64 > limit {
        let cause = io::Error::new(io::ErrorKind::FileTooLarge, format!("it has more than {limit} bytes"));
        return Err(Error::host(path)(cause));
    }
    Ok(bytes)
}

/// As much of a file as a header takes, or nothing if it can't be read.
pub fn start_of(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(128).read_to_end(&mut bytes)).map_or(Vec::new(), |_| bytes)
}

/// Creates or replaces a file. Whatever happens, it holds either all of its old bytes or all of the new.
/// A link is followed, and a read-only file is refused, as by a plain write.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let write = || match fs::metadata(&target) {
        // A device or a pipe can't be swapped for a file.
        Ok(old) if !old.is_file() => fs::write(&target, bytes),
        Ok(old) if old.permissions().readonly() => Err(io::ErrorKind::PermissionDenied.into()),
        old => {
            let draft = draft(&target, bytes)?;
            if let Ok(old) = old {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.persist(&target).map(drop).map_err(|failure| failure.error)
        }
    };
    write().map_err(Error::host(path))
}

/// As [`replace`], if the file still holds `old` or is gone. Of two that do this at once, one is refused.
pub fn replace_unchanged(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    let mut file = match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return create_new(path, new),
        file => file.map_err(Error::host(path))?,
    };
    let mut is_unchanged = || {
        file.lock()?;
        let mut found = Vec::new();
        (&mut file).take(old.len() as u64 + 1).read_to_end(&mut found)?;
        // Whoever had the lock before may have put another file at the path.
        Ok(found == old && Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?)
    };
    match is_unchanged().map_err(Error::host(path))? {
        true => replace(path, new),
        false => Err(Error::Changed(path.display().to_string())),
    }
}

/// As [`replace`], but fails if anything has that path already, a link included.
pub fn create_new(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || draft(path, bytes)?.persist_noclobber(path).map(drop).map_err(|failure| failure.error);
    write().map_err(Error::host(path))
}

/// The bytes under a temporary name beside `path`, with the permissions of any new file.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
