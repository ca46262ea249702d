//! Finds and loads the user's machine code: what `--link` names, or else what the program's CALL LOADs do.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use disks::{Disk, Headed, Image, Name, TiFile};
use xbcompiler::forms::{MAX_SOURCE_BYTES, Source};
use xbcompiler::linked::{LinkedCode, object_files};

use crate::asm::{copied_path, read_source};

/// `path` and `bytes` are the program's file, which may be a disk image that has the object files too.
pub fn load(named: &[PathBuf], path: &Path, bytes: &[u8], source: &Source) -> Result<LinkedCode> {
    let mut code = LinkedCode::default();
    let mut add = |path: &Path, records: Vec<Vec<u8>>| {
        let copy = |name: &str| read_source(&copied_path(path, name)).map_err(|error| error.to_string());
        code.add(&records, &copy).with_context(|| format!("can't link {}", path.display()))
    };
    for file in named {
        add(file, records(file)?)?;
    }
    for device_name in object_files(&source.program).iter().filter(|_| named.is_empty()) {
        let name = device_name.rsplit('.').next().unwrap_or_default();
        let missing = || format!("the program loads {device_name}, which is not beside it; name the file with --link");
        if Image::is_image(bytes) {
            let file = Image::from_bytes(bytes.into())?.read(&name.parse::<Name>()?).with_context(missing)?;
            add(&path.join(name), owned(&file)?)?;
        } else {
            let file = beside(path, name).with_context(missing)?;
            add(&file, records(&file)?)?;
        }
    }
    Ok(code)
}

fn beside(program: &Path, name: &str) -> Option<PathBuf> {
    let stems = [name.to_string(), name.to_lowercase()];
    let names =
        ["", ".obj", ".tfi", ".a99"].iter().flat_map(|end| stems.iter().map(move |stem| format!("{stem}{end}")));
    names
        .filter(|name| !name.contains(['/', '\\']))
        .map(|name| program.with_file_name(name))
        .find(|file| file.is_file())
}

fn records(path: &Path) -> Result<Vec<Vec<u8>>> {
    let bytes = disks::read_limited(path, MAX_SOURCE_BYTES as u64)?;
    match Headed::read(&bytes)? {
        Some(headed) => owned(&headed.file).with_context(|| format!("can't link {}", path.display())),
        None => Ok(LinkedCode::records_of(&bytes)),
    }
}

fn owned(file: &TiFile) -> Result<Vec<Vec<u8>>> {
    Ok(file.records()?.into_iter().map(Vec::from).collect())
}
