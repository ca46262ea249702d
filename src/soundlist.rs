//! `xb99 soundlist`: a program of CALL SOUNDs as sound lists for XB256's PLAY.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xbcompiler::diagnostic::Report;
use xbcompiler::video_data::{data_lines, sound_table};

use crate::merge_lines::LinesArgs;
use crate::report;

/// The video memory that XB256 leaves to programs.
const FREE: [std::ops::Range<usize>; 2] = [2432..3072, 6176..12176];

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 soundlist tune.bas >> game.bas
  xb99 soundlist tune.bas --address 6176 --merge -o TUNE-M")]
pub struct Args {
    /// CALL SOUNDs with constants, FOR, NEXT, GOTO and STOP. A remark !NAME names a list; !PLAYER2 marks one for player 2
    file: PathBuf,
    /// Where the lists lie in video memory: 640 bytes are free from 2432, and 6000 from 6176
    #[arg(long, default_value_t = 2432)]
    address: u16,
    #[command(flatten)]
    lines: LinesArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let mut findings = Report::default();
    let source = report::read_program(&args.file, &mut findings)?;
    let table = sound_table(&source, args.address, &mut findings);
    report::show(&findings, &args.file, &source.text)?;
    let (start, size) = (usize::from(args.address), table.area.bytes.len());
    ensure!(
        FREE.iter().any(|free| free.start <= start && start + size <= free.end),
        "{size} bytes don't fit at {start}: 640 are free from --address 2432, and 6000 from 6176"
    );
    let assignments: Vec<_> = table.entries.iter().map(|(name, address)| format!("{name}={address}")).collect();
    let names = assignments.chunks(8).map(|line| line.join(" :: "));
    args.lines.write(&args.file, &names.chain(data_lines(&[table.area], 0)).collect::<Vec<_>>())
}
