//! `xb99 list`: any form of program as numbered text, or as a file that TI's interpreter loads.

use std::path::PathBuf;

use anyhow::{Context, Result};
use disks::Name;
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, SaveAs};

use crate::destination::Destinations;
use crate::host_file::{self, Wrapping};
use crate::report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 list games.dsk
  xb99 list maze.bas --format program -o MAZE")]
pub struct Args {
    /// A listing, a text with labels, a saved program, a MERGE file or a disk image
    file: PathBuf,
    /// Write to this file, not to standard output
    #[arg(short, long, required_if_eq_any = [("format", "program"), ("format", "long"), ("format", "merge")])]
    output: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// How a saved program is kept on the host
    #[arg(long = "as", value_enum, default_value_t, value_name = "WRAPPING")]
    wrapping: Wrapping,
    /// The TI name in its header [default: from the output's name]
    #[arg(long)]
    name: Option<Name>,
    /// Replace the output if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// Numbered text
    #[default]
    Text,
    /// As SAVE writes it: a PROGRAM file, or the long format if it is too large for one
    Program,
    /// The long format, INTERNAL/VARIABLE 254
    Long,
    /// For MERGE: DISPLAY/VARIABLE 163
    Merge,
}

pub fn run(args: &Args) -> Result<()> {
    let mut findings = Report::default();
    let source = report::read_program(&args.file, &mut findings)?;
    report::show(&findings, &args.file, &source.text)?;
    let lines = forms::with_short_names(&source.tokens);
    let Some(output) = &args.output else { return host_file::print(&forms::listing(&lines)) };
    Destinations::sparing([&args.file]).refuse_input(output)?;
    let form = match args.format {
        Format::Text => return host_file::write(output, forms::listing(&lines).as_bytes(), args.force),
        Format::Program => SaveAs::Program,
        Format::Long => SaveAs::Long,
        Format::Merge => SaveAs::Merge,
    };
    let file = forms::save(&lines, &[], form).with_context(|| format!("cannot save {}", args.file.display()))?;
    let name = args.name.map_or_else(|| workbench::name_of(output), Ok)?;
    host_file::write(output, &args.wrapping.wrap(&name, &file)?, args.force)
}
