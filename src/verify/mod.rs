//! `xb99 verify`: a program under TI's interpreter and compiled, what would go wrong on a real console, and a kit
//! with which such a console checks the runtime.

mod compare;
mod drives;
pub mod kit;
pub mod lint;
mod ports;
mod runs;
mod screens;
pub mod sound;
mod watchers;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use disks::{Name, TiFile};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, SaveAs};
use xbcompiler::output::{AUTOSTART, Member};
use xbcompiler::syntax::ast::{Dialect, LineNumber};
use xbcompiler::syntax::{Keyword, Token, TokenLine};
use xbcompiler::{Compiled, Options};

use self::compare::{Difference, Side, compare};
use self::lint::{Finding, Lint};
use self::runs::{Run, Setup};
use self::screens::{Film, Follower};
use self::watchers::{Interpreted, Native};
use crate::compiler::CompilerArgs;
use crate::destination::{Destinations, Kind};
use crate::host_file::print;
use crate::run::{self, Input, Machine, Program, Start, Step};
use crate::suite::{Source, Suite};

const MOST_FINDINGS: usize = 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  xb99 verify game.bas --roms roms --cart extended_basic.rpk --do wait:NAME --do 'type:ANN\\n'
  xb99 verify game.dsk
  xb99 verify --kit kit")]
pub struct Args {
    /// A BASIC program, compared with the interpreter if --cart is Extended BASIC; or machine code, only linted
    #[arg(required_unless_present = "kit", conflicts_with = "kit", value_name = "PROGRAM")]
    pub file: Option<PathBuf>,
    /// Write a self-checking disk, cartridge and loose files for a real console into this folder
    #[arg(long, value_name = "DIR")]
    pub kit: Option<PathBuf>,
    /// A step for both runs: wait:TEXT, type:TEXT, sleep:SECONDS, frames:N or done
    #[arg(long = "do", value_name = "STEP")]
    pub steps: Vec<Step>,
    /// Stop each run after this many emulated seconds, and compare what there is
    #[arg(long, value_name = "SECONDS", default_value_t = 300.0, value_parser = run::seconds)]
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
    let steps = args.steps.iter().filter(|step| !matches!(step, Step::Png(_) | Step::Save(_))).cloned().collect();
    let machine = args.machine.clone();
    let mut setup = Setup { machine, programs: Vec::new(), start: None, steps, limit: args.limit };
    let (is_same, findings) = match Input::read(path, &mut setup.machine)? {
        Input::Basic(source) => {
            let suite = Suite::compile(vec![source], &setup.machine.disks, &args.compiler)?;
            verify_basic(args, suite, setup)?
        }
        Input::Code(start) => (true, lint_only(&Setup { start: Some(start), ..setup }, None)?),
    };
    print(&findings.iter().take(MOST_FINDINGS).map(|finding| format!("hardware: {finding}\n")).collect::<String>())?;
    match (is_same, findings.len()) {
        (true, 0) => print("hardware: nothing found\n"),
        (true, count) => {
            bail!("a real console may go wrong in {count} {}", if count == 1 { "place" } else { "places" })
        }
        (false, _) => bail!("the runs differ"),
    }
}

/// Whether the runs are the same, and the lint's findings.
fn verify_basic(args: &Args, mut suite: Suite, mut xb: Setup) -> Result<(bool, Vec<String>)> {
    let compiled_setup = |suite: &Suite, xb: &Setup| {
        let mut machine = Machine { cart: None, ..xb.machine.clone() };
        anyhow::Ok(Setup { start: Some(Start::Program(suite.plug_into(&mut machine)?)), machine, ..xb.clone() })
    };
    let is_ti_basic = suite.parts[0].source.parse().program.dialect == Dialect::TiBasic;
    if xb.machine.cart.is_none() || is_ti_basic {
        let why = if is_ti_basic { "can't run this TI BASIC program" } else { "needs --roms and --cart" };
        print(&format!("not compared with XB's interpreter, which {why}\n"))?;
        return Ok((true, lint_only(&compiled_setup(&suite, &xb)?, Some(&suite))?));
    }
    ensure!(xb.machine.roms.is_some(), "the interpreter needs TI's firmware: give --roms");
    xb.programs = saved_programs(&suite)?;
    let mut interpreted = xb.run(Interpreted::new)?;
    if interpreted.watcher.ended.is_none() && interpreted.ending.is_ok() {
        interpreted.watcher.film.take(interpreted.session.console.now());
    }
    let xb = Side { setup: &xb, run: &mut interpreted };
    let against = |suite: &Suite| {
        let setup = compiled_setup(suite, xb.setup)?;
        let mut run = run_compiled(&setup, Some(suite), Some(&xb.run.watcher.film))?;
        let difference = compare(&xb, &mut Side { setup: &setup, run: &mut run }, !skips_screens(suite))?;
        anyhow::Ok((difference, describe(&run.watcher.lint.findings, Some(suite))))
    };
    let (mut difference, findings) = against(&suite)?;
    if skips_screens(&suite) && rebuild_showing_all(&mut suite, &args.compiler).is_some() {
        difference = against(&suite)?.0.or(difference);
    }
    let screens = xb.run.watcher.film.shown.len();
    match (&difference, &xb.run.ending) {
        (Some(difference), _) => show(difference, &suite, args.pictures.as_deref())?,
        (None, Ok(_)) => print(&format!("the same: {screens} screens, the sound and the files\n"))?,
        (None, Err(stuck)) if stuck.step != "end" => bail!("under the interpreter there is {stuck}"),
        (None, Err(_)) => print(&format!("the same for {} s: {screens} screens and the sound\n", args.limit))?,
    }
    Ok((difference.is_none(), findings))
}

/// A loop that only prints shows its screen every few frames, not after every row.
fn skips_screens(suite: &Suite) -> bool {
    suite.parts.iter().any(|part| part.compiled.symbols.contains_key("BEGIN_BATCH"))
}

fn rebuild_showing_all(suite: &mut Suite, compiler: &CompilerArgs) -> Option<()> {
    for part in &mut suite.parts {
        let source = part.source.parse();
        let options = compiler.options_for(&part.source.path, &part.source.bytes, &source).ok()?;
        let options = Options { is_for_debugging: true, ..options };
        part.compiled = xbcompiler::compile(&source, &options, &mut Report::default())?;
        part.member = Member::compiled(part.source.name, &part.compiled);
    }
    Some(())
}

/// The first program as LOAD, and those that are RUN, as the interpreter loads them.
fn saved_programs(suite: &Suite) -> Result<Vec<(Name, TiFile)>> {
    let is_run = |name: &Name| suite.parts.iter().any(|part| part.member.runs.contains(name));
    let sources = suite.parts.iter().map(|part| (part.source.name, &part.source)).filter(|(name, _)| is_run(name));
    let saved = |(name, source): (Name, &Source)| {
        let file = forms::save(&source.parse().tokens, &[], SaveAs::Program);
        Ok((name, file.with_context(|| format!("the interpreter can't load {}", source.path.display()))?))
    };
    sources.chain([(AUTOSTART.parse()?, &suite.parts[0].source)]).map(saved).collect()
}

fn run_compiled(setup: &Setup, suite: Option<&Suite>, film: Option<&Film>) -> Result<Run<Native>> {
    let program = if let Some(Start::Program(program)) = &setup.start { program } else { &Program::default() };
    let symbol = |name: &str| sole(suite).and_then(|compiled| compiled.symbols.get(name).copied()).unwrap_or(0);
    setup.run(|board| {
        let lint = Lint::new(program, symbol("THREAD")..symbol("NATIVE_END"), board);
        Native::new(program, lint, film.map(|film| Follower::new(film.clone(), board)))
    })
}

fn lint_only(setup: &Setup, suite: Option<&Suite>) -> Result<Vec<String>> {
    let run = run_compiled(setup, suite, None)?;
    match run.ending {
        Err(stuck) if stuck.step != "end" => Err(stuck.into()),
        _ => Ok(describe(&run.watcher.lint.findings, suite)),
    }
}

/// With several programs, an address could be any one's.
fn sole(suite: Option<&Suite>) -> Option<&Compiled> {
    suite.filter(|suite| suite.parts.len() == 1).map(|suite| &suite.parts[0].compiled)
}

fn describe(findings: &[Finding], suite: Option<&Suite>) -> Vec<String> {
    fn last_before<T>(list: &[(u16, T)], address: u16) -> Option<&T> {
        list[..list.partition_point(|(start, _)| *start <= address)].last().map(|(_, found)| found)
    }
    let debug = sole(suite).map(|compiled| &compiled.debug);
    let words = |Finding { fault, place }: &Finding| {
        let site = debug.zip(place.site).and_then(|(debug, site)| last_before(&debug.sites, site));
        let line = site.map(|site| format!("line {}, ", site.line)).unwrap_or_default();
        format!("{line}at >{:04X}: {fault}", place.pc)
    };
    findings.iter().map(words).collect()
}

fn show(difference: &Difference, suite: &Suite, pictures: Option<&Path>) -> Result<()> {
    let mut text = format!("{}\n", difference.words);
    text.extend(difference.line.map(|line| line_text(line, suite)));
    let randomizes = |line: &TokenLine| line.tokens().any(|token| *token == Token::Keyword(Keyword::Randomize));
    if suite.parts.iter().any(|part| part.source.parse().tokens.iter().any(randomizes)) {
        text += "  = RANDOMIZE gives each run its own numbers; if those matter here, take it out and verify again\n";
    }
    let [left, right] = [0, 1].map(|side| run::screen_text(&difference.video[side]));
    text += &format!("\n {:34}compiled\n", "interpreted");
    for (left, right) in left.lines().zip(right.lines()) {
        text += &format!("|{left:32}{}|{right:32}|\n", if left == right { '|' } else { '*' });
    }
    let temporary = || tempfile::Builder::new().prefix("xb99-verify").tempdir().map(tempfile::TempDir::keep);
    let folder = pictures.map_or_else(temporary, |folder| fs::create_dir_all(folder).map(|()| folder.into()))?;
    for (name, vdp) in ["interpreted.png", "compiled.png"].iter().zip(&difference.video) {
        Destinations::default().write(&folder.join(name), Kind::Png, &run::png(&vdp.still())?)?;
        text += &format!("{}\n", folder.join(name).display());
    }
    print(&text)
}

/// The line as it stands in each program that has one of that number.
fn line_text(number: LineNumber, suite: &Suite) -> String {
    let shown = |source: &Source| {
        let parsed = source.parse();
        let line = parsed.program.lines.iter().find(|line| line.number == number)?;
        let text = parsed.text.get(line.span.range())?.replace(char::is_control, " ");
        Some(format!(" --> {}, line {number}\n  | {text}\n", source.path.display()))
    };
    suite.parts.iter().filter_map(|part| shown(&part.source)).collect()
}
