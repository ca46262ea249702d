//! The cases in `tests/conformance`, whose results were recorded from TI's interpreter under MAME.
//!
//! A case is a program beside its results: `.screen`, `.png`, `.sound` or `.error`, with any keys in `.steps`
//! and any code to link in `.a99`.

use std::fs;
use std::path::{Path, PathBuf};

use xb99::run::{Machine, Session, Step, rgb};
use xb99::verify::sound;
use xbcompiler::linked::LinkedCode;
use xbcompiler::{Compiled, Options};

use crate::harness::{LEVELS, at_level, compile, start};

const INPUTS: [&str; 6] = ["bas", "prg", "tfi", "v9t9", "mrg", "dsk"];

pub fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance").join(name)
}

pub fn cases(name: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(folder(name)).unwrap().map(|entry| entry.unwrap().path());
    let mut cases: Vec<_> =
        files.filter(|file| INPUTS.iter().any(|input| file.extension().is_some_and(|its| its == *input))).collect();
    cases.sort();
    assert!(!cases.is_empty());
    cases
}

fn recorded(case: &Path, kind: &str) -> Option<String> {
    fs::read_to_string(case.with_extension(kind)).ok()
}

/// Runs a case, and says how it differs from its results.
pub fn check(case: &Path, options: &Options, machine: &Machine) -> Result<Session, String> {
    check_prepared(case, options, machine, |_, _| {})
}

/// As [`check`], with a last word before the program's first instruction.
pub fn check_prepared(
    case: &Path,
    options: &Options,
    machine: &Machine,
    prepare: impl FnOnce(&mut Session, &Compiled),
) -> Result<Session, String> {
    let disk = tempfile::tempdir().unwrap();
    let machine = Machine { disks: vec![disk.path().into()], ..machine.clone() };
    let mut options = options.clone();
    if let Some(code) = recorded(case, "a99") {
        options.linked.add(&LinkedCode::records_of(code.as_bytes()), &|_| unreachable!()).unwrap();
    }
    let compiled = compile(&fs::read(case).unwrap(), &options);
    let mut session = start(&compiled, &machine);
    prepare(&mut session, &compiled);
    let steps = recorded(case, "steps").unwrap_or("done".into());
    let mut steps: Vec<Step> = steps.lines().map(|step| step.parse().unwrap()).collect();
    steps.extend(recorded(case, "sound").map(|_| Step::Sleep(1.0)));
    steps.extend(case.with_extension("png").exists().then_some(Step::Frames(7)));
    session.steps(&steps).map_err(|error| format!("{error}\n{}", session.screen()))?;

    let (screen, squeezed) = (session.screen(), |text: &str| text.split_whitespace().collect::<String>());
    if recorded(case, "screen").is_some_and(|wanted| wanted != screen)
        || recorded(case, "error").is_some_and(|wanted| !squeezed(&screen).contains(&squeezed(&wanted)))
    {
        return Err(screen);
    }
    if fs::File::open(case.with_extension("png")).is_ok_and(|file| pixels(file) != rgb(session.console.picture())) {
        return Err("the picture differs".into());
    }
    if let Some(wanted) = recorded(case, "sound") {
        let state = |line: &str| line.split_once('\t').map(|(frames, state)| (state.into(), frames.parse().unwrap()));
        let (wanted, heard) = (lasting(wanted.lines().filter_map(state)), lasting(audible(session.sound())));
        let is_close =
            |(a, b): (&(String, f64), &(String, f64))| a.0 == b.0 && (a.1 - b.1).abs() <= (a.1 / 10.0).max(3.0);
        if wanted.len() != heard.len() || !wanted.iter().zip(&heard).all(is_close) {
            return Err(format!("{heard:?}"));
        }
    }
    Ok(session)
}

fn pixels(file: fs::File) -> Vec<u8> {
    let mut decoder = png::Decoder::new(std::io::BufReader::new(file));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut pixels = vec![0; 256 * 192 * 3];
    decoder.read_info().unwrap().next_frame(&mut pixels).unwrap();
    pixels
}

/// Each state of the sound chip in which something is heard, with its frames.
fn audible(writes: &[(f64, u8)]) -> Vec<(String, f64)> {
    let states = sound::states(writes).into_iter().map(|state| (state.voices, state.frames));
    merged(states.filter(|(state, frames)| !state.is_empty() && *frames > 0.24))
}

/// Without states of a frame or less, which depend on the order in which the voices are started.
fn lasting(states: impl IntoIterator<Item = (String, f64)>) -> Vec<(String, f64)> {
    merged(states.into_iter().map(|(state, frames)| (state, frames.round())).filter(|(_, frames)| *frames > 1.0))
}

fn merged(states: impl Iterator<Item = (String, f64)>) -> Vec<(String, f64)> {
    let states: Vec<_> = states.collect();
    states.chunk_by(|a, b| a.0 == b.0).map(|run| (run[0].0.clone(), run.iter().map(|state| state.1).sum())).collect()
}

fn check_all(name: &str) {
    let failure = |case: &PathBuf, level| {
        Some(format!("{} at {level:?}:\n{}", case.display(), check(case, &at_level(level), &Machine::default()).err()?))
    };
    let failures: Vec<_> =
        cases(name).iter().flat_map(|case| LEVELS.map(|level| failure(case, level))).flatten().collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn extended_basic() {
    check_all("xb");
}

#[test]
fn program_forms() {
    check_all("forms");
}

#[test]
fn benchmarks() {
    check_all("bench");
}

#[test]
fn xb256() {
    check_all("xb256");
}

#[test]
fn the_missing_link() {
    check_all("tml");
}

#[test]
fn other_packages() {
    check_all("packages");
}
