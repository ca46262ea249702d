//! The compiler's options, which several subcommands share, and compiling a file with them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xbcompiler::diagnostic::Report;
use xbcompiler::syntax::ast::Dialect;
use xbcompiler::{Colours, Compiled, Optimisation, Options, Pace, forms};

use crate::profile::Profile;
use crate::run::{Ending, Program};
use crate::{chain, link, report};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Compiling")]
pub struct CompilerArgs {
    /// Behave as Extended BASIC or as TI BASIC, where the program doesn't show which it is
    #[arg(long, value_name = "xb|ti-basic", value_parser = dialect)]
    pub dialect: Option<Dialect>,
    /// Use the 16-bit arithmetic of Harry Wilhelm's compiler, for programs that rely on it
    #[arg(long)]
    pub integer: bool,
    /// Hold the program to about N times the interpreter's speed, or to that of Wilhelm's compiler
    #[arg(long, value_name = "N|juwel|off", value_parser = pace)]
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
    /// Choose the native loops by this file, from `xb99 profile -o`
    #[arg(long, value_name = "FILE", value_parser = profile)]
    pub profile: Option<Profile>,
    #[arg(skip)]
    pub is_for_debugging: bool,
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
        _ if text.eq_ignore_ascii_case("off") => Ok(Pace::Off),
        _ => Err("give a number from 0.1 to 1000, juwel or off".into()),
    }
}

fn dialect(text: &str) -> Result<Dialect, &'static str> {
    match text.to_ascii_lowercase().as_str() {
        "xb" => Ok(Dialect::Extended),
        "ti-basic" | "tibasic" => Ok(Dialect::TiBasic),
        _ => Err("give xb or ti-basic"),
    }
}

fn colours(text: &str) -> Result<Colours, &'static str> {
    match text {
        "16" => Ok(Colours::Sixteen),
        "2" => Ok(Colours::Two),
        _ => Err("give 16 or 2"),
    }
}

fn profile(path: &str) -> Result<Profile, String> {
    Profile::read(path).map_err(|error| format!("{error:#}"))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(disks::read_limited(path, forms::MAX_SOURCE_BYTES as u64)?)
}

impl CompilerArgs {
    pub fn options(&self) -> Options {
        let optimisation = match self.opt {
            Opt::Speed => Optimisation::Speed,
            Opt::Size => Optimisation::Size,
            Opt::None => Optimisation::None,
        };
        let line_runs = self.profile.clone().unwrap_or_default().line_runs;
        Options {
            dialect: self.dialect,
            integer: self.integer,
            pace: self.pace,
            optimisation,
            tml: self.tml,
            line_runs,
            is_for_debugging: self.is_for_debugging,
            ..Options::default()
        }
    }

    /// The same, with the machine code and the chained programs that the program in `bytes` needs.
    pub fn options_for(&self, path: &Path, bytes: &[u8], source: &forms::Source) -> Result<Options> {
        Ok(Options {
            linked: link::load(&self.link, path, bytes, source)?,
            chain: chain::find(path, bytes, source),
            ..self.options()
        })
    }

    /// Compiles the contents of a file, and shows what there is to say about it.
    pub fn compile(&self, path: &Path, bytes: &[u8]) -> Result<Compiled> {
        Ok(self.compile_with_source(path, bytes)?.1)
    }

    pub fn compile_with_source(&self, path: &Path, bytes: &[u8]) -> Result<(forms::Source, Compiled)> {
        let mut report = Report::default();
        let source = forms::read_as(bytes, self.dialect, &mut report);
        let options = self.options_for(path, bytes, &source)?;
        let chain = &options.chain.programs;
        let is_missing = |number: &&u16| {
            let mut sources = chain.iter().map(|chained| &chained.source).chain([&source]);
            sources.all(|source| source.program.lines.binary_search_by_key(*number, |line| line.number).is_err())
        };
        if let Some(line) = self.profile.iter().flat_map(|profile| profile.line_runs.keys()).find(is_missing) {
            (report.warn(None, format!("the profile counts line {line}, which this program lacks")))
                .help("the program will work, but its native loops may be the wrong ones; profile it again");
        }
        let compiled = xbcompiler::compile(&source, &options, &mut report);
        let mut shown = report::show(&report, path, &source.text);
        for (chained, report) in chain.iter().zip(&report.chained) {
            shown = shown.and(report::show(report, &chained.path, &chained.source.text));
        }
        shown?;
        Ok((source, compiled.context("nothing was built")?))
    }

    pub fn compile_file(&self, path: &Path) -> Result<Compiled> {
        self.compile(path, &read(path)?)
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
