//! `xb99 build`: a program becomes a disk, a cartridge or a listing.

use std::path::PathBuf;

use anyhow::Result;
use xbcompiler::MemoryUse;

use crate::compiler::CompilerArgs;
use crate::host_file;
use crate::output::OutputArgs;

#[derive(clap::Args)]
pub struct Args {
    /// A BASIC program in any form
    pub file: PathBuf,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let compiled = args.compiler.compile_file(&args.file)?;
    match args.output.output.extension().and_then(|extension| extension.to_str()) {
        Some("ir") => args.output.write_text(&args.file, &compiled.program.to_string())?,
        Some("a99") => args.output.write_text(&args.file, &compiled.listing)?,
        _ => args.output.write(&args.file, &compiled.segments)?,
    }
    let MemoryUse { threaded, native, runtime, variables, stack, strings, free } = compiled.memory;
    host_file::print(&format!(
        "{}: bytes of threaded code {threaded}, native code {native}, runtime {runtime}, variables {variables}, \
         stack {stack}, strings {strings}, free {free}\n",
        args.output.output.display()
    ))
}
