//! The compiler's options, which several subcommands share, and compiling a file with them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xbcompiler::diagnostic::Report;
use xbcompiler::{Colours, Compiled, Optimisation, Options, Pace, forms};

use crate::run::{Ending, Program};
use crate::{link, report};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Compiling")]
pub struct CompilerArgs {
    /// Use the 16-bit arithmetic of Harry Wilhelm's compiler, for programs that rely on it
    #[arg(long)]
    pub integer: bool,
    /// Hold the program to about N times the interpreter's speed, or to that of Wilhelm's compiler
    #[arg(long, value_name = "N|juwel", value_parser = pace)]
    pub pace: Option<Pace>,
    /// What to make the most of
    #[arg(long, value_enum, default_value_t)]
    pub opt: Opt,
    /// The colours of The Missing Link's bitmap
    #[arg(long, value_name = "16|2", value_parser = colours)]
    pub tml: Option<Colours>,
    /// Machine code for CALL LINK, as Editor/Assembler source or tagged object code. May be repeated
    #[arg(long, value_name = "FILE")]
    pub link: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Opt {
    /// Native code for hot loops, as far as memory allows
    #[default]
    Speed,
    /// Threaded code alone
    Size,
    /// Threaded code with nothing inferred, for checking the compiler
    None,
}

fn pace(text: &str) -> Result<Pace, String> {
    match text.parse::<f64>() {
        Ok(times) if (0.1..=1000.0).contains(&times) => Ok(Pace::Times(times)),
        _ if text.eq_ignore_ascii_case("juwel") => Ok(Pace::Juwel),
        _ => Err("give a number from 0.1 to 1000, or juwel".into()),
    }
}

fn colours(text: &str) -> Result<Colours, &'static str> {
    match text {
        "16" => Ok(Colours::Sixteen),
        "2" => Ok(Colours::Two),
        _ => Err("give 16 or 2"),
    }
}

impl CompilerArgs {
    pub fn options(&self) -> Options {
        let optimisation = match self.opt {
            Opt::Speed => Optimisation::Speed,
            Opt::Size => Optimisation::Size,
            Opt::None => Optimisation::None,
        };
        Options { integer: self.integer, pace: self.pace, optimisation, tml: self.tml, ..Options::default() }
    }

    /// The same, with the machine code that the program in `bytes` needs.
    pub fn options_for(&self, path: &Path, bytes: &[u8], source: &forms::Source) -> Result<Options> {
        Ok(Options { linked: link::load(&self.link, path, bytes, source)?, ..self.options() })
    }

    /// Compiles the contents of a file, and shows what there is to say about it.
    pub fn compile(&self, path: &Path, bytes: &[u8]) -> Result<Compiled> {
        let mut report = Report::default();
        let source = forms::read(bytes, &mut report);
        let compiled = xbcompiler::compile(&source, &self.options_for(path, bytes, &source)?, &mut report);
        report::show(&report, path, &source.text)?;
        compiled.context("nothing was built")
    }

    pub fn compile_file(&self, path: &Path) -> Result<Compiled> {
        self.compile(path, &disks::read_limited(path, forms::MAX_SOURCE_BYTES as u64)?)
    }
}

impl From<&Compiled> for Program {
    fn from(compiled: &Compiled) -> Program {
        let endings = [
            ("PROGRAM_ENDED", Ending::End),
            ("PROGRAM_FAILED", Ending::Error),
            ("LOOP_FOREVER", Ending::Loop),
            ("WAITING_FOR_KEY", Ending::KeyWait),
            ("WAITING_FOR_TEXT", Ending::KeyWait),
            ("WAITING_IN_FIELD", Ending::KeyWait),
        ];
        Program {
            files: xbcompiler::output::option5(&compiled.segments_as_first_in_cartridge()),
            endings: endings
                .into_iter()
                .filter_map(|(name, ending)| Some((*compiled.symbols.get(name)?, ending)))
                .collect(),
            successors: Vec::new(),
        }
    }
}
