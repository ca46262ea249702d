//! The compiler's options, which several subcommands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use workbench::{Part, Profile, Settings, Source};
use xbcompiler::syntax::ast::Dialect;
use xbcompiler::{Colours, Optimisation, Options, Pace};

use crate::host::Host;
use crate::report;

const LARGEST_PROFILE: u64 = 4 << 20;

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
    let read = || -> Result<Profile> {
        let bytes = disks::read_limited(Path::new(path), LARGEST_PROFILE)?;
        serde_json::from_slice(&bytes).context("it is not a profile from `xb99 profile -o`")
    };
    read().map_err(|error| format!("{error:#}"))
}

impl CompilerArgs {
    pub fn settings(&self) -> Settings {
        let optimisation = match self.opt {
            Opt::Speed => Optimisation::Speed,
            Opt::Size => Optimisation::Size,
            Opt::None => Optimisation::None,
        };
        let options = Options {
            dialect: self.dialect,
            integer: self.integer,
            pace: self.pace,
            optimisation,
            tml: self.tml,
            ..Options::default()
        };
        Settings { options, link: self.link.clone(), profile: self.profile.clone() }
    }

    /// Compiles one program, and shows what there is to say about it.
    pub fn compile_file(&self, path: &Path) -> Result<Part> {
        report::telling(|messages| Part::compile(&Host, Source::read(&Host, path, None)?, &self.settings(), messages))
    }
}
