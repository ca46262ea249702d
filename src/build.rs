//! `xb99 build`: programs become a disk, a cartridge, loose files or a listing.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xbcompiler::MemoryUse;

use crate::compiler::CompilerArgs;
use crate::destination::{Kind, LISTING_HEADING};
use crate::host_file;
use crate::output::OutputArgs;
use crate::suite::{Source, Suite};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 build game.bas -o game.dsk --add LEVELS
  xb99 build menu.bas maze.bas quiz.bas -o games8.bin
  xb99 build game.bas --format xb -o tipi")]
pub struct Args {
    /// BASIC programs in any form; the first one starts. Those that they RUN by name are found beside them
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let output = &args.output;
    let label = output.output.display().to_string();
    if output.ends_with(".ir") || output.ends_with(".a99") {
        ensure!(args.files.len() == 1, "a listing is of one program");
        let compiled = args.compiler.compile_file(&args.files[0])?;
        let text = match output.ends_with(".ir") {
            true => format!("; {LISTING_HEADING}\n{}", compiled.program),
            false => format!("* {LISTING_HEADING}\n{}", compiled.listing),
        };
        output.write_bytes(&[&args.files[..], &args.compiler.link].concat(), Kind::Listing, text.as_bytes())?;
        return tell_memory(&label, &compiled.memory);
    }

    let names = [output.name].into_iter().chain(std::iter::repeat(None));
    let sources = args.files.iter().zip(names).map(|(path, name)| Source::read(path, name)).collect::<Result<_>>()?;
    let suite = Suite::compile(sources, &[], &args.compiler)?;
    for name in &suite.missing {
        eprintln!("warning: {name} is RUN and is not part of this build; it must be machine code on a disk");
    }
    let inputs: Vec<_> =
        suite.parts.iter().map(|part| part.source.path.clone()).chain(args.compiler.link.clone()).collect();
    output.write(&inputs, &suite.members())?;
    suite.parts.iter().try_for_each(|part| match suite.parts.len() {
        1 => tell_memory(&label, &part.compiled.memory),
        _ => tell_memory(&format!("{} from {}", part.source.name, part.source.path.display()), &part.compiled.memory),
    })
}

fn tell_memory(label: &str, memory: &MemoryUse) -> Result<()> {
    let MemoryUse { threaded, native, runtime, variables, stack, strings, free, overlays } = memory;
    let overlays = if *overlays > 0 { format!("; overlays {overlays}") } else { String::new() };
    host_file::print(&format!(
        "{label}: bytes of threaded code {threaded}, native code {native}, runtime {runtime}, variables {variables}, \
         stack {stack}, strings {strings}, free {free}{overlays}\n"
    ))
}
