//! Writing machine code in the form that the output's name, or `--format`, asks for.

mod args;
mod volume;

use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
pub use args::{Format, OutputArgs};
use xbcompiler::output::{self, Form, Member, OutputError};
use zip::write::SimpleFileOptions;

use crate::destination::{Destinations, Kind};

#[cfg(feature = "web")]
const PLAYER: Option<&str> = Some(include_str!("../../web/dist/player.html"));
#[cfg(not(feature = "web"))]
const PLAYER: Option<&str> = None;

const RPK_LAYOUT: &str = r#"<?xml version="1.0" encoding="utf-8"?>
<romset version="1.0">
  <resources><rom id="program" file="program8.bin"/></resources>
  <configuration><pcb type="paged378"><socket id="rom_socket" uses="program"/></pcb></configuration>
</romset>
"#;

impl OutputArgs {
    /// `inputs` are never written over.
    pub fn write(&self, inputs: &[PathBuf], members: &[Member]) -> Result<()> {
        let inputs_spared = Destinations::sparing(inputs);
        inputs_spared.refuse_input(&self.output)?;
        let names_a_file = [".dsk", ".bin", ".rpk", ".a99", ".html"].iter().any(|ending| self.ends_with(ending));
        match self.format {
            Some(_) if names_a_file => bail!("--format writes loose files, so OUT must be a folder"),
            Some(Format::Ea5) => volume::write_folder(self, &inputs_spared, members, Form::Option5),
            Some(Format::Xb) => volume::write_folder(self, &inputs_spared, members, Form::Basic),
            None if self.ends_with(".dsk") => volume::write_disk(self, members),
            None if self.ends_with("8.bin") => self.write_bytes(inputs, Kind::Rom, &output::cartridge(members)?),
            None if self.ends_with("g.bin") => self.write_with_grom(inputs, output::cartridge(members)?),
            None if self.ends_with(".rpk") => self.write_bytes(inputs, Kind::Rpk, &rpk(&output::cartridge(members)?)?),
            None if self.ends_with(".html") => self.write_page(inputs, members),
            None => {
                bail!(
                    "{} must end in .dsk, 8.bin, G.bin, .rpk, .html or .a99, or be a folder for --format",
                    self.output.display()
                )
            }
        }
    }

    /// Its title is the output's name.
    fn write_page(&self, inputs: &[PathBuf], members: &[Member]) -> Result<()> {
        let player =
            PLAYER.context("this xb99 was built without its `web` feature; the playground makes such a page")?;
        ensure!(self.size.is_none(), "a page's disk is as large as it needs to be, so --size doesn't apply");
        let (named, mut data) = volume::data_files(&self.add)?;
        if let Some(member) = members.iter().find(|member| named.contains_key(&member.name)) {
            return Err(OutputError::SameName(member.name).into());
        }
        data.extend(named);
        let title = self.output.file_stem().unwrap_or_default().to_string_lossy();
        let page = workbench::game_page(player, &title, &workbench::new_disk(members, data)?)?;
        self.replace(&[inputs, &self.add].concat(), Kind::GamePage, page.as_bytes())
    }

    /// NAMEG.bin, and NAMEC.bin beside it, in the same case.
    fn write_with_grom(&self, inputs: &[PathBuf], rom: Vec<u8>) -> Result<()> {
        let (rom, grom) = output::with_grom(rom);
        let name = self.output.file_name().unwrap_or_default().to_string_lossy();
        let (stem, ending) = name.split_at(name.len() - "G.bin".len());
        let output = self.output.with_file_name(format!("{stem}{}", ending.replace('G', "C").replace('g', "c")));
        if !self.force {
            Destinations::sparing(inputs).claim(&self.output, Kind::Rom)?;
        }
        OutputArgs { output, ..self.clone() }.write_bytes(inputs, Kind::Rom, &rom)?;
        self.write_bytes(inputs, Kind::Rom, &grom)
    }

    /// For the outputs that hold no files.
    pub fn write_bytes(&self, inputs: &[PathBuf], kind: Kind, bytes: &[u8]) -> Result<()> {
        let has_disk_options = self.format.is_some() || self.size.is_some() || !self.add.is_empty();
        ensure!(
            !has_disk_options,
            "{} holds no files, so --add, --size and --format don't apply",
            self.output.display()
        );
        self.replace(inputs, kind, bytes)
    }

    fn replace(&self, inputs: &[PathBuf], kind: Kind, bytes: &[u8]) -> Result<()> {
        let mut destinations = Destinations::sparing(inputs);
        if self.force {
            destinations.refuse_input(&self.output)?;
            return Ok(disks::replace(&self.output, bytes)?);
        }
        destinations.write(&self.output, kind, bytes)
    }
}

/// MAME's form of a cartridge. Its dates are fixed, so that the same ROM gives the same bytes.
fn rpk(rom: &[u8]) -> Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("layout.xml", RPK_LAYOUT.as_bytes()), ("program8.bin", rom)] {
        archive.start_file(name, SimpleFileOptions::default().last_modified_time(zip::DateTime::default()))?;
        archive.write_all(bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}
