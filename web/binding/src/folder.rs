//! A program's files, and what can be built of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use disks::{Disk, Name};
use wasm_bindgen::prelude::wasm_bindgen;
use workbench::{Files, MemoryFiles, Project, Settings, Source};
use xbcompiler::diagnostic::Report;

use crate::Result;

#[wasm_bindgen]
#[derive(Default)]
pub struct Folder {
    files: MemoryFiles,
    /// A sector image among the files, which is DSK1 in their place.
    #[wasm_bindgen(getter_with_clone)]
    pub disk: Option<String>,
}

impl Folder {
    pub(crate) fn files(&self) -> &MemoryFiles {
        &self.files
    }

    pub(crate) fn disks(&self) -> Vec<PathBuf> {
        self.disk.iter().map(PathBuf::from).collect()
    }

    fn project(&self, path: &str, settings: &Settings) -> anyhow::Result<Project> {
        let source = Source::read(&self.files, Path::new(path), None)?;
        Project::load(&self.files, vec![source], &self.disks(), settings, &mut Vec::new())
    }
}

#[wasm_bindgen]
impl Folder {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Folder {
        Folder::default()
    }

    pub fn write(&self, path: &str, bytes: Vec<u8>) {
        self.files.write(path, bytes);
    }

    pub fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.files.get(path)
    }

    pub fn paths(&self) -> Vec<String> {
        self.files.paths().iter().map(|path| path.to_string_lossy().into()).collect()
    }

    #[wasm_bindgen(js_name = isDisk)]
    pub fn is_disk(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(|bytes| disks::Image::is_image(&bytes))
    }

    /// The text of the BASIC that a file would run. Machine code has none, and a file with neither is refused.
    pub fn listing(&self, path: &str) -> Result<Option<String>> {
        let text = workbench::basic_in(&self.files, Path::new(path))?;
        if text.as_deref() != Some("") {
            return Ok(text);
        }
        let mut report = Report::default();
        Source::read(&self.files, Path::new(path), None)?.parse(&self.files, &mut report);
        let why = report.diagnostics().first().map_or("the file holds no program", |found| &found.message);
        Err(anyhow!("cannot open {path}: {why}").into())
    }

    /// With the data files that the program has in DSK1, but for those that it saved.
    #[wasm_bindgen(js_name = buildDisk)]
    pub fn build_disk(&self, path: &str) -> Result<Vec<u8>> {
        let project = self.project(path, &Settings::default())?;
        let given: Box<dyn Disk> = match self.disk.as_ref().and_then(|disk| self.files.get(disk)) {
            Some(image) => Box::new(disks::Image::from_bytes(image)?),
            None => self.files.folder(Path::new("."))?,
        };
        let sources: Vec<_> = project.inputs().iter().filter_map(|input| workbench::name_of(input).ok()).collect();
        let names = given.catalog()?.into_iter().map(|entry| entry.name).filter(|name| !sources.contains(name));
        // A folder finds `words` as WORDS, and a disk does not.
        let is_spelt_so = |name: &Name| project.parts.iter().any(|it| it.parsed.text.contains(&format!(".{name}")));
        let on_disk = |name: Name| match self.disk.is_some() || is_spelt_so(&name) {
            true => Ok(name),
            false => Name::new(&name.as_bytes().to_ascii_uppercase()),
        };
        let data =
            names.map(|name| Ok((on_disk(name)?, given.read(&name)?))).collect::<disks::Result<BTreeMap<_, _>>>()?;
        Ok(workbench::new_disk(&project.members(), data)?)
    }

    #[wasm_bindgen(js_name = buildCartridge)]
    pub fn build_cartridge(&self, path: &str) -> Result<Vec<u8>> {
        let settings = Settings { is_for_cartridge: true, ..Settings::default() };
        Ok(xbcompiler::output::cartridge(&self.project(path, &settings)?.members())?)
    }
}

#[wasm_bindgen(js_name = gamePage)]
pub fn game_page(player: &str, title: &str, disk: &[u8]) -> Result<String> {
    Ok(workbench::game_page(player, title, disk)?)
}
