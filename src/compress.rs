//! `xb99 compress`: video memory, from a program's run or from a picture, as strings for XB256's CWRITE.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use workbench::{Dots, Ending, Launch, Project, Setup, Source};
use xbcompiler::video_data::{Area, data_lines, tiles};

use crate::compiler::CompilerArgs;
use crate::host::Host;
use crate::merge_lines::LinesArgs;
use crate::report;

const MOVING_SPRITES: u16 = 0x837A;
const VIDEO_MEMORY: usize = 16384;
const LONGEST_RUN_SECONDS: f64 = 600.0;

/// The parts of XB256's video memory, by name.
const AREAS: [(&str, Range<usize>); 8] = [
    ("image", 0..768),
    ("sprites", 768..880),
    ("patterns1", 1008..1920),
    ("motion", 1920..2032),
    ("colours1", 2048..2080),
    ("sound", 2432..3072),
    ("patterns2", 4096..6144),
    ("colours2", 6144..6176),
];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 compress title.png >> game.bas
  xb99 compress level.bas --area image,4096-4351 --merge -o LEVEL-M")]
pub struct Args {
    /// A 256x192 PNG, for Screen2; or a program, which is run until it ends, loops on itself or waits for a key
    file: PathBuf,
    /// What to take from a program's run: image, sprites, motion, patterns1, colours1, patterns2, colours2, sound, or FIRST-LAST
    #[arg(long, value_delimiter = ',', value_parser = area, default_value = "patterns2,colours2,image")]
    area: Vec<Range<usize>>,
    #[command(flatten)]
    lines: LinesArgs,
    #[command(flatten)]
    compiler: CompilerArgs,
}

fn area(text: &str) -> Result<Range<usize>, String> {
    let named = AREAS.iter().find(|(name, _)| *name == text).map(|(_, area)| area.clone());
    let numbered = || {
        let (first, last) = text.split_once('-')?;
        Some(first.parse().ok()?..usize::from(last.parse::<u16>().ok()?) + 1)
    };
    let names = || AREAS.map(|(name, _)| name).join(", ");
    let area = named.or_else(numbered).filter(|area| !area.is_empty() && area.end <= VIDEO_MEMORY);
    area.ok_or_else(|| format!("give {}, or two addresses up to 16383, as 2432-2600", names()))
}

pub fn run(args: &Args) -> Result<()> {
    let source = Source::read(&Host, &args.file, None)?;
    let lines = match source.bytes.starts_with(b"\x89PNG") {
        true => from_picture(&source.bytes),
        false => from_run(source, args),
    };
    args.lines.write(&args.file, &lines.with_context(|| format!("cannot compress {}", args.file.display()))?)
}

fn from_run(source: Source, args: &Args) -> Result<Vec<String>> {
    let project =
        report::telling(|messages| Project::load(&Host, vec![source], &[], &args.compiler.settings(), messages))?;
    let mut session = Launch::of(&Host, project, Setup::default())?.start(&Host)?;
    session.set_limit(LONGEST_RUN_SECONDS);
    ensure!(session.run_to_end()? != Ending::Error, "it ended in an error\n{}", session.screen().trim());
    let board = &mut session.console.board;
    let memory = *board.vdp().vram();
    let areas: Vec<_> =
        args.area.iter().map(|area| Area { address: area.start as u16, bytes: memory[area.clone()].into() }).collect();
    Ok(data_lines(&areas, board.peek(MOVING_SPRITES)))
}

fn from_picture(bytes: &[u8]) -> Result<Vec<String>> {
    Ok(data_lines(&tiles(Dots::from_png(bytes)?.as_screen()?)?, 0))
}
