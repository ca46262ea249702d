//! `xb99 verify`: a program under TI's interpreter and compiled, what would go wrong on a real console, and a kit
//! with which such a console checks the runtime.

pub mod kit;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use emu::Vdp;
use workbench::Step;
use workbench::verify::{Comparison, Verdict, verify};
pub use workbench::verify::{lint, sound};

use crate::compiler::CompilerArgs;
use crate::destination::{Destinations, Kind};
use crate::host::Host;
use crate::host_file::print;
use crate::report;
use crate::run::Machine;

const MOST_FINDINGS: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 verify game.bas --roms roms --cart extended_basic.rpk --do wait:NAME --do 'type:ANN\\n'
  xb99 verify game.dsk
  xb99 verify --kit kit")]
pub struct Args {
    /// A BASIC program, compared with TI's interpreter given --roms, and for Extended BASIC --cart; or machine code, only linted
    #[arg(required_unless_present = "kit", conflicts_with = "kit", value_name = "PROGRAM")]
    pub file: Option<PathBuf>,
    /// Write a self-checking disk, cartridge and loose files for a real console into this folder
    #[arg(long, value_name = "DIR")]
    pub kit: Option<PathBuf>,
    /// A step for both runs: wait:TEXT, type:TEXT, sleep:SECONDS, frames:N or done
    #[arg(long = "do", value_name = "STEP")]
    pub steps: Vec<Step>,
    /// Stop each run after this many emulated seconds, and compare what there is
    #[arg(long, value_name = "SECONDS", default_value_t = 300.0, value_parser = workbench::seconds)]
    pub limit: f64,
    /// Save the two pictures of a difference here, as interpreted.png and compiled.png [default: a temporary folder]
    #[arg(long, value_name = "DIR")]
    pub pictures: Option<PathBuf>,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let Some(path) = &args.file else { return kit::write(args.kit.as_deref().context("give a program or --kit")?) };
    let (settings, setup) = (args.compiler.settings(), args.machine.setup()?);
    let Verdict { comparison, findings } =
        report::telling(|messages| verify(&Host, path, &settings, setup, &args.steps, args.limit, messages))?;
    let counted = |screens: &usize| format!("{screens} screen{}", if *screens == 1 { "" } else { "s" });
    match &comparison {
        None => {}
        Some(Comparison::NotMade(why)) => print(&format!("not compared with {why}\n"))?,
        Some(Comparison::Same { screens, is_whole: true }) => {
            print(&format!("the same: {}, the sound and the files\n", counted(screens)))?;
        }
        Some(Comparison::Same { screens, .. }) => {
            print(&format!("the same for {} s: {} and the sound\n", args.limit, counted(screens)))?;
        }
        Some(Comparison::Different { words, video }) => show(words, video, args.pictures.as_deref())?,
    }
    let is_same = !matches!(comparison, Some(Comparison::Different { .. }));
    print(&findings.iter().take(MOST_FINDINGS).map(|finding| format!("hardware: {finding}\n")).collect::<String>())?;
    match (is_same, findings.len()) {
        (true, 0) => print("hardware: nothing found\n"),
        (true, count) => {
            bail!("a real console may go wrong in {count} {}", if count == 1 { "place" } else { "places" })
        }
        (false, _) => bail!("the runs differ"),
    }
}

fn show(words: &str, video: &[Vdp; 2], pictures: Option<&Path>) -> Result<()> {
    let mut text = words.to_string();
    let [left, right] = [0, 1].map(|side| workbench::screen_text(&video[side]));
    text += &format!("\n {:34}compiled\n", "interpreted");
    for (left, right) in left.lines().zip(right.lines()) {
        text += &format!("|{left:32}{}|{right:32}|\n", if left == right { '|' } else { '*' });
    }
    let temporary = || tempfile::Builder::new().prefix("xb99-verify").tempdir().map(tempfile::TempDir::keep);
    let folder = pictures.map_or_else(temporary, |folder| fs::create_dir_all(folder).map(|()| folder.into()))?;
    for (name, vdp) in ["interpreted.png", "compiled.png"].iter().zip(video) {
        Destinations::default().write(&folder.join(name), Kind::Png, &workbench::png(&vdp.still())?)?;
        text += &format!("{}\n", folder.join(name).display());
    }
    print(&text)
}
