//! The compiler's options, which several subcommands share.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use workbench::{Part, Profile, Settings, Source};
use xbcompiler::syntax::ast::Dialect;
use xbcompiler::{Choices, Colours, Optimisation, Pace};

use crate::host::Host;
use crate::report;

const LARGEST_PROFILE: u64 = 4 << 20;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Compiling")]
pub struct CompilerArgs {
    /// Behave as Extended BASIC or as TI BASIC, where the program doesn't show which it is
    #[arg(long, value_name = "xb|ti-basic", value_parser = Choices::dialect)]
    pub dialect: Option<Dialect>,
    /// Use the 16-bit arithmetic of Harry Wilhelm's compiler, for programs that rely on it
    #[arg(long)]
    pub integer: bool,
    /// Use XB's arithmetic, whatever the program's remarks or contents say
    #[arg(long, conflicts_with = "integer")]
    pub no_integer: bool,
    /// Make the paced parts N times as fast, or as fast as under Wilhelm's compiler, or slow nothing
    #[arg(long, value_name = "N|juwel|off")]
    pub pace: Option<Pace>,
    /// What to make the most of: speed, as by default; size, with threaded code alone; or none, to check the compiler
    #[arg(long, value_name = "speed|size|none", value_parser = Choices::optimisation)]
    pub opt: Option<Optimisation>,
    /// The colours of The Missing Link's bitmap
    #[arg(long, value_name = "16|2", value_parser = Choices::colours)]
    pub tml: Option<Colours>,
    /// Machine code for CALL LINK, as Editor/Assembler source or tagged object code. May be repeated
    #[arg(long, value_name = "FILE")]
    pub link: Vec<PathBuf>,
    /// Choose the native loops by this file, from `xb99 profile -o`
    #[arg(long, value_name = "FILE", value_parser = profile)]
    pub profile: Option<Profile>,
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
        let integer = (self.integer || self.no_integer).then_some(self.integer);
        let choices =
            Choices { dialect: self.dialect, integer, pace: self.pace, optimisation: self.opt, tml: self.tml };
        Settings { choices, link: self.link.clone(), profile: self.profile.clone(), ..Settings::default() }
    }

    /// Compiles one program, and shows what there is to say about it.
    pub fn compile_file(&self, path: &Path) -> Result<Part> {
        report::telling(|messages| Part::compile(&Host, Source::read(&Host, path, None)?, &self.settings(), messages))
    }
}
