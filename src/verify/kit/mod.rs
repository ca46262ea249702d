//! BASIC programs with which a console checks the runtime, and shows PASS or FAIL for each part of it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use workbench::{MemoryFiles, Project, Settings, Source};

use crate::host_file;
use crate::output::{Format, OutputArgs};

/// Each RUNs the next.
const PROGRAMS: [(&str, &str); 2] = [("KIT", include_str!("kit.bas")), ("KITEND", include_str!("kitend.bas"))];
const OUTPUTS: [(&str, Option<Format>); 5] =
    [("kit.dsk", None), ("kit8.bin", None), ("kit.rpk", None), ("ea5", Some(Format::Ea5)), ("xb", Some(Format::Xb))];

pub fn compile() -> Result<Project> {
    let sources = PROGRAMS.map(|(name, text)| Source::new(Path::new(name), text.into(), None));
    Project::load(&MemoryFiles::default(), sources.into(), &[], &Settings::default(), &mut Vec::new())
}

pub fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let members = compile()?.members();
    for (name, format) in OUTPUTS {
        OutputArgs { output: folder.join(name), format, ..OutputArgs::default() }.write(&[], &members)?;
    }
    host_file::print(&format!(
        "{}: wrote kit.dsk, kit8.bin and kit.rpk. Start KIT with a writable disk in DSK1; it ends with ALL PASS\n",
        folder.display()
    ))
}
