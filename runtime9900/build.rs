//! Embeds every `.a99` under `runtimeN/` and `packages/`, so that a new file needs no registering.
//! The rows of comment are left out, since the playground has to download it all.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            found.extend(sources(&path)?);
        } else if path.extension().is_some_and(|end| end == "a99") {
            found.push(path);
        }
    }
    Ok(found)
}

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=.");
    let mut list = String::new();
    // A variant must come after the unit that it hides.
    for folder in (1..=7).map(|number| format!("runtime{number}")).chain(["packages".into()]) {
        for file in sources(&root.join(folder))? {
            let text = fs::read_to_string(file)?;
            let code: String = text.split_inclusive('\n').filter(|row| !row.starts_with('*')).collect();
            list += &format!("{code:?},");
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("sources.rs"), format!("&[{list}]"))
}
