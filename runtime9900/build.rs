//! Embeds every `.a99` under `runtimeN/` and `packages/`, so that a new file needs no registering.
//! Comments and padding are left out, since the playground has to download it all.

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

/// A row with single blanks, and no remark but a condition. A quote may hold either, so its row is kept whole.
fn bare(row: &str) -> String {
    if row.contains('\'') {
        return format!("{row}\n");
    }
    let mut parts = row.split(';');
    let mut code = parts.next().unwrap_or_default().trim_end().to_owned();
    while code.contains("  ") {
        code = code.replace("  ", " ");
    }
    match parts.next_back().filter(|last| last.starts_with("if ") || last.starts_with("unless ")) {
        Some(condition) => format!("{code} ;{condition}\n"),
        None => code + "\n",
    }
}

fn main() -> io::Result<()> {
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    println!("cargo::rerun-if-changed=.");
    let mut list = String::new();
    // A variant must come after the unit that it hides.
    for folder in (1..=7).map(|number| format!("runtime{number}")).chain(["packages".into()]) {
        for file in sources(&root.join(folder))? {
            let text = fs::read_to_string(file)?;
            let code: String = text.lines().filter(|row| !row.is_empty() && !row.starts_with('*')).map(bare).collect();
            list += &format!("{code:?},");
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("cargo sets it")).join("sources.rs"), format!("&[{list}]"))
}
