//! Embeds every `runtimeN/*.a99`, so that a new file needs no registering.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=.");
    let mut list = String::new();
    for folder in (1..=7).map(|number| root.join(format!("runtime{number}"))).filter(|folder| folder.is_dir()) {
        for file in entries(&folder)?.iter().filter(|file| file.extension().is_some_and(|end| end == "a99")) {
            list += &format!("include_str!({file:?}),");
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("sources.rs"), format!("&[{list}]"))
}
