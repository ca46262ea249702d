//! `xb99 check`: everything that the compiler has to say about a program, with nothing written.

use std::path::PathBuf;

use anyhow::Result;

use crate::compiler::CompilerArgs;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 check game.bas
  xb99 check old.bas --integer")]
pub struct Args {
    /// A BASIC program in any form
    pub file: PathBuf,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

pub fn run(args: &Args) -> Result<()> {
    args.compiler.compile_file(&args.file).map(drop)
}
