//! Numbered lines for a user to merge into a program, as `soundlist` and `compress` write them.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, SaveAs};

use crate::destination::Destinations;
use crate::host_file::{self, Wrapping};

const LAST_LINE: usize = 32767;

#[derive(clap::Args)]
pub struct LinesArgs {
    /// Write to this file, not to standard output
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// The first line's number
    #[arg(long, default_value_t = 30000, value_parser = clap::value_parser!(u16).range(1..))]
    line: u16,
    /// Write a MERGE file for TI's interpreter, with a TIFILES header, in place of text
    #[arg(long, requires = "output")]
    merge: bool,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
}

impl LinesArgs {
    pub fn write(&self, input: &Path, statements: &[String]) -> Result<()> {
        let first = usize::from(self.line);
        ensure!(first + statements.len() <= LAST_LINE + 1, "the lines would run past {LAST_LINE}; give a lower --line");
        let text: String =
            (first..).zip(statements).map(|(number, statement)| format!("{number} {statement}\n")).collect();
        let Some(output) = &self.output else { return host_file::print(&text) };
        Destinations::sparing([input]).refuse_input(output)?;
        if !self.merge {
            return host_file::write(output, text.as_bytes(), self.force);
        }
        let file = forms::save(&forms::read(text.as_bytes(), &mut Report::default()).tokens, &[], SaveAs::Merge)?;
        host_file::write(output, &Wrapping::default().wrap(&workbench::name_of(output)?, &file)?, self.force)
    }
}
