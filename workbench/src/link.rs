//! Finds and loads the user's machine code: what `--link` names, or else what the program's CALL LOADs do.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use disks::{Disk, Headed, Image, Name, TiFile};
use xbcompiler::forms::{self, MAX_SOURCE_BYTES};
use xbcompiler::linked::{LinkedCode, object_files};

use crate::files::Files;
use crate::object_code::{self, PREDEFINED};
use crate::source::Source;

const LONGEST_ASSEMBLY: u64 = 8 << 20;
/// The utilities that Editor/Assembler has and Extended BASIC lacks.
const BEYOND_XB: [&str; 2] = ["DSRLNK", "GPLLNK"];

pub fn read_assembly(files: &dyn Files, path: &Path) -> Result<String> {
    Ok(tms9900::asm::text_of(&files.read(path, LONGEST_ASSEMBLY)?))
}

/// What a COPY names, from the first of these folders that has it. `DSK1.NAME` is NAME, with or without an extension.
pub fn read_copied(files: &dyn Files, folders: &[&Path], name: &str) -> Result<(PathBuf, Vec<u8>)> {
    let name = name.replace('\\', "/");
    let (within, last) = name.split_at(name.rfind('/').map_or(0, |at| at + 1));
    let names = match last.split_once('.') {
        Some(("DSK", file)) => on_disk(within, file.split_once('.').map_or(file, |(_, file)| file)),
        Some((device, file)) if device.len() == 4 && device.starts_with("DSK") => on_disk(within, file),
        _ => vec![name.clone()],
    };
    let mut paths = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let missing = "there is no such file beside the source, or in a folder that `xb99 asm -I` names";
    let path = paths.find(|path| files.is_file(path)).context(missing)?;
    files.read(&path, LONGEST_ASSEMBLY).map(|bytes| (path, bytes))
}

fn on_disk(folder: &str, file: &str) -> Vec<String> {
    let names = ["", ".A99", ".ASM", ".S", ".a99"].into_iter().map(|end| format!("{file}{end}"));
    names.flat_map(|name| [format!("{folder}{name}"), format!("{folder}{}", name.to_lowercase())]).collect()
}

/// The code, and the files that it came from. `program` may be a disk image that has the object files too.
pub(crate) fn load(
    files: &dyn Files,
    named: &[PathBuf],
    program: &Source,
    source: &forms::Source,
) -> Result<(LinkedCode, Vec<PathBuf>)> {
    let (Source { path, bytes, .. }, inputs) = (program, RefCell::new(Vec::new()));
    let mut code = LinkedCode::default();
    let mut add = |path: &Path, records: Vec<Vec<u8>>| {
        inputs.borrow_mut().push(path.to_owned());
        let copy = |name: &str| {
            let (path, bytes) =
                read_copied(files, Vec::from_iter(path.parent()).as_slice(), name).map_err(|it| it.to_string())?;
            inputs.borrow_mut().push(path);
            Ok(bytes)
        };
        let names = |name: &str| {
            records.iter().any(|row| row.windows(name.len()).any(|it| it.eq_ignore_ascii_case(name.as_bytes())))
        };
        if BEYOND_XB.into_iter().any(names) {
            code.offer(
                object_code::utilities(),
                PREDEFINED.into_iter().filter(|(name, _)| BEYOND_XB.contains(name)).collect(),
            );
        }
        code.add(&records, &copy).with_context(|| format!("can't link {}", path.display()))
    };
    for file in named {
        add(file, records(files, file)?)?;
    }
    for device_name in object_files(&source.program).iter().filter(|_| named.is_empty()) {
        let name = device_name.rsplit('.').next().unwrap_or_default();
        let missing = || format!("the program loads {device_name}, which is not beside it; name the file with --link");
        if Image::is_image(bytes) {
            let file = Image::from_bytes(bytes.clone())?.read(&name.parse::<Name>()?).with_context(missing)?;
            add(&path.join(name), owned(&file)?)?;
        } else {
            // A host file keeps its extension in the name, as in DSK1.NAME.OBJ.
            let whole = device_name.split_once('.').and_then(|(_, whole)| beside(files, path, whole));
            let file = whole.or_else(|| beside(files, path, name)).with_context(missing)?;
            add(&file, records(files, &file)?)?;
        }
    }
    Ok((code, inputs.into_inner()))
}

fn beside(files: &dyn Files, program: &Path, name: &str) -> Option<PathBuf> {
    let stems = [name.to_string(), name.to_lowercase()];
    let names =
        ["", ".obj", ".tfi", ".a99"].iter().flat_map(|end| stems.iter().map(move |stem| format!("{stem}{end}")));
    names
        .filter(|name| !name.contains(['/', '\\']))
        .map(|name| program.with_file_name(name))
        .find(|file| files.is_file(file))
}

fn records(files: &dyn Files, path: &Path) -> Result<Vec<Vec<u8>>> {
    let bytes = files.read(path, MAX_SOURCE_BYTES as u64)?;
    match Headed::read(&bytes)? {
        Some(headed) => owned(&headed.file).with_context(|| format!("can't link {}", path.display())),
        None => Ok(LinkedCode::records_of(&bytes)),
    }
}

fn owned(file: &TiFile) -> Result<Vec<Vec<u8>>> {
    Ok(file.records()?.into_iter().map(Vec::from).collect())
}
