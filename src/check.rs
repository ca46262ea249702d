//! `xb99 check`: everything that the compiler has to say about a program, with nothing written.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use workbench::{Message, Part, Source};
use xbcompiler::diagnostic::Severity;

use crate::compiler::CompilerArgs;
use crate::host::Host;
use crate::report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 check game.bas
  xb99 check game.bas --deny-warnings
  xb99 check old.bas --integer")]
pub struct Args {
    /// A BASIC program in any form
    pub file: PathBuf,
    /// Fail if there is any warning
    #[arg(long)]
    pub deny_warnings: bool,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let settings = workbench::Settings { lints: true, ..args.compiler.settings() };
    report::telling(|messages| {
        Part::compile(&Host, Source::read(&Host, &args.file, None)?, &settings, messages)?;
        let warns = |message: &Message| match message {
            Message::Report { report, .. } => report.count(Severity::Warning) > 0,
            Message::Warning(_) => true,
        };
        ensure!(!(args.deny_warnings && messages.iter().any(warns)), "{} has warnings", args.file.display());
        Ok(())
    })
}
