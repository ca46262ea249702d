//! `xb99 build`: programs become a disk, a cartridge, loose files or a listing.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use workbench::{Part, Project, Source};
use xbcompiler::{Compiled, MemoryUse};

use crate::compiler::CompilerArgs;
use crate::destination::{Kind, LISTING_HEADING};
use crate::host::Host;
use crate::output::OutputArgs;
use crate::{host_file, report};

const VERSION: &str = env!("CARGO_PKG_VERSION");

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
        let Part { compiled, inputs, .. } = args.compiler.compile_file(&args.files[0])?;
        let text = match output.ends_with(".ir") {
            true => format!("; {LISTING_HEADING} ({VERSION})\n{}", compiled.program),
            false => format!("* {LISTING_HEADING} ({VERSION})\n{}", compiled.listing()),
        };
        output.write_bytes(&inputs, Kind::Listing, text.as_bytes())?;
        return tell(&label, &compiled);
    }

    let names = [output.name].into_iter().chain(std::iter::repeat(None));
    let sources =
        args.files.iter().zip(names).map(|(path, name)| Source::read(&Host, path, name)).collect::<Result<_>>()?;
    let mut settings = args.compiler.settings();
    settings.is_for_cartridge = ["8.bin", "g.bin", ".rpk"].iter().any(|end| output.ends_with(end));
    let project = report::telling(|messages| Project::load(&Host, sources, &[], &settings, messages))?;
    for name in &project.missing {
        eprintln!("warning: {name} is RUN and is not part of this build; it must be machine code on a disk");
    }
    output.write(&project.inputs(), &project.members())?;
    project.parts.iter().try_for_each(|part| match project.parts.len() {
        1 => tell(&label, &part.compiled),
        _ => tell(&format!("{} from {}", part.source.name, part.source.path.display()), &part.compiled),
    })
}

fn tell(label: &str, compiled: &Compiled) -> Result<()> {
    let MemoryUse { threaded, native, runtime, variables, stack, strings, free, video, overlays, .. } =
        &compiled.memory;
    let pacing = compiled.program.pacing.as_ref().map_or(String::new(), |pacing| format!("{label}: {pacing}\n"));
    let video = if *video > 0 { format!("; in video memory {video}") } else { String::new() };
    let overlays = if *overlays > 0 { format!("; overlays {overlays}") } else { String::new() };
    let banks = match (compiled.memory.threaded_in_banks, compiled.memory.native_in_banks) {
        (0, 0) => String::new(),
        (threaded, native) => format!("; in the banks, threaded code {threaded} and native code {native}"),
    };
    host_file::print(&format!(
        "{label}: bytes of threaded code {threaded}, native code {native}, runtime {runtime}, variables {variables}, \
         stack {stack}, strings {strings}, free {free}{video}{overlays}{banks}\n{pacing}"
    ))
}
