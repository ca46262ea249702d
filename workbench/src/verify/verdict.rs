//! The runs that verifying a program takes, and what they come to.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use emu::{Cartridge, Vdp};
use xbcompiler::Compiled;
use xbcompiler::syntax::ast::LineNumber;

use super::compare::{Difference, Side, compare};
use super::interpreter::{Interpreter, without_randomize};
use super::lint::{Finding, Lint};
use super::runs::{Run, Trial};
use super::screens::{Film, Follower};
use super::watchers::{Interpreted, Native};
use crate::compile::Settings;
use crate::files::Files;
use crate::launch::{Launch, Start};
use crate::message::Message;
use crate::program::Program;
use crate::project::{Part, Project};
use crate::setup::Setup;
use crate::steps::Step;

pub struct Verdict {
    /// `None` for machine code.
    pub comparison: Option<Comparison>,
    /// The hardware lint's, in words.
    pub findings: Vec<String>,
}

pub enum Comparison {
    /// With the reason.
    NotMade(&'static str),
    /// `is_whole` unless the interpreter was stopped at the limit.
    Same { screens: usize, is_whole: bool },
    /// The first difference with its line, and the interpreter's video chip and the compiled program's.
    Different { words: String, video: Box<[Vdp; 2]> },
}

/// A cartridge in `setup` is taken to be Extended BASIC. Each run works on copies of the disks, under the same
/// `steps`, for at most `limit` emulated seconds.
pub fn verify(
    files: &dyn Files,
    path: &Path,
    settings: &Settings,
    mut setup: Setup,
    steps: &[Step],
    limit: f64,
    messages: &mut Vec<Message>,
) -> Result<Verdict> {
    let steps: Vec<_> = steps.iter().filter(|step| !matches!(step, Step::Png(_) | Step::Save(_))).cloned().collect();
    let cartridge = std::mem::take(&mut setup.config.cartridge);
    let mut launch = Launch::open(files, path, settings, setup.clone(), messages)?;
    if launch.project.is_none() && !launch.setup.has_cartridge() {
        launch.setup.config.cartridge = cartridge.clone();
    }
    setup.disks.clone_from(&launch.setup.disks);
    let shipped = Trial { files, launch, interpreted: None, steps: &steps, limit };
    let run = run_compiled(&shipped, None)?;
    let findings = describe(&run.watcher.lint.findings, shipped.launch.project.as_ref());
    let comparison =
        shipped.launch.project.as_ref().map(|project| against_interpreter(&shipped, project, setup, cartridge));
    match (comparison.transpose()?, run.ending) {
        (None | Some(Comparison::NotMade(_)), Err(stuck)) if stuck.step != "end" => Err(stuck.into()),
        (comparison, _) => Ok(Verdict { comparison, findings }),
    }
}

fn against_interpreter(
    shipped: &Trial,
    project: &Project,
    mut setup: Setup,
    cartridge: Cartridge,
) -> Result<Comparison> {
    let (files, interpreter) = (shipped.files, Interpreter::of(&project.parts[0]));
    match (interpreter.is_ti_basic(), setup.config.firmware.is_open) {
        (true, true) => return Ok(Comparison::NotMade("TI BASIC, which needs --roms")),
        (false, _) if cartridge == Cartridge::default() => {
            return Ok(Comparison::NotMade("XB's interpreter, which needs --roms and --cart"));
        }
        (_, is_open) => ensure!(!is_open, "the interpreter needs TI's firmware: give --roms"),
    }
    setup.seed = None;
    let repeatable = recompiled(files, project, false)?;
    let mut launch = Launch::title(setup.clone());
    launch.setup.config.cartridge = cartridge;
    let trial = Trial { launch, interpreted: Some((interpreter, interpreter.files(&repeatable)?)), ..shipped.clone() };
    let mut run = trial.run(|board| Interpreted::new(interpreter, board))?;
    if run.watcher.ended.is_none() && run.ending.is_ok() {
        run.watcher.film.take(run.session.console.now());
    }
    let theirs = Side { trial: &trial, run: &mut run };
    let against = |project: &Project| {
        let trial = Trial { launch: Launch::of(files, project.clone(), setup.clone())?, ..shipped.clone() };
        let mut run = run_compiled(&trial, Some(&theirs.run.watcher.film))?;
        compare(&theirs, &mut Side { trial: &trial, run: &mut run }, !skips_screens(project))
    };
    let mut difference = against(&repeatable)?;
    if skips_screens(&repeatable)
        && let Ok(showing_all) = recompiled(files, project, true)
    {
        difference = against(&showing_all)?.or(difference);
    }
    Ok(match (difference, &theirs.run.ending) {
        (Some(Difference { words, line, video }), _) => {
            let place = line.map(|line| line_text(line, project)).unwrap_or_default();
            Comparison::Different { words: format!("{words}\n{place}"), video: Box::new(video) }
        }
        (None, Err(stuck)) if stuck.step != "end" => bail!("under the interpreter there is {stuck}"),
        (None, ending) => Comparison::Same { screens: theirs.run.watcher.film.shown.len(), is_whole: ending.is_ok() },
    })
}

/// A loop that only prints shows its screen every few frames, not after every row.
fn skips_screens(project: &Project) -> bool {
    project.parts.iter().any(|part| part.compiled.symbols.contains_key("BEGIN_BATCH"))
}

/// Without its RANDOMIZEs.
fn recompiled(files: &dyn Files, project: &Project, shows_every_screen: bool) -> Result<Project> {
    let mut project = project.clone();
    project.settings.is_for_debugging = shows_every_screen;
    for part in &mut project.parts {
        if let Some(source) = without_randomize(part).or_else(|| shows_every_screen.then(|| part.source.clone())) {
            *part = Arc::new(Part::compile(files, source, &project.settings, &mut Vec::new())?);
        }
    }
    Ok(project)
}

fn run_compiled(trial: &Trial, film: Option<&Film>) -> Result<Run<Native>> {
    let program = if let Start::Program(program) = &trial.launch.start { program } else { &Program::default() };
    let compiled = sole(trial.launch.project.as_ref());
    let symbol = |name: &str| compiled.and_then(|compiled| compiled.symbols.get(name).copied()).unwrap_or(0);
    trial.run(|board| {
        let lint = Lint::new(program, symbol("THREAD")..symbol("THREAD_END"), board);
        Native::new(program, lint, film.map(|film| Follower::new(film.clone(), board)))
    })
}

/// With several programs, an address could be any one's.
fn sole(project: Option<&Project>) -> Option<&Compiled> {
    project.filter(|project| project.parts.len() == 1).map(|project| &project.parts[0].compiled)
}

fn describe(findings: &[Finding], project: Option<&Project>) -> Vec<String> {
    fn last_before<T>(list: &[(u16, T)], address: u16) -> Option<&T> {
        list[..list.partition_point(|(start, _)| *start <= address)].last().map(|(_, found)| found)
    }
    let debug = sole(project).map(|compiled| &compiled.debug);
    let words = |Finding { fault, place }: &Finding| {
        let site = debug.zip(place.site).and_then(|(debug, site)| last_before(&debug.sites, site));
        let line = site.map(|site| format!("line {}, ", site.line)).unwrap_or_default();
        format!("{line}at >{:04X}: {fault}", place.pc)
    };
    findings.iter().map(words).collect()
}

/// The line as it stands in each program that has one of that number.
fn line_text(number: LineNumber, project: &Project) -> String {
    let shown = |part: &Arc<Part>| {
        let line = part.parsed.program.lines.iter().find(|line| line.number == number)?;
        let text = part.parsed.text.get(line.span.range())?.replace(char::is_control, " ");
        Some(format!(" --> {}, line {number}\n  | {text}\n", part.source.path.display()))
    };
    project.parts.iter().filter_map(shown).collect()
}
