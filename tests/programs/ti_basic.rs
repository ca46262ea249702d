//! TI BASIC as a dialect, against what the console's interpreter did. It has no CALL LOAD and no ON ERROR, so each
//! case is a program, and its result is the screen at the end. `RECORD=1` records them anew.

use std::path::{Path, PathBuf};

use disks::{Disk, Folder, Name};
use xb99::run::{Machine, Session, Step};
use xbcompiler::diagnostic::Report;
use xbcompiler::syntax::ast::Dialect;
use xbcompiler::{Optimisation, Options, Pace, forms};

use crate::harness::{LEVELS, start};
use crate::oracle::{Recording, abridged, numbered};

/// A case a row: its lines, parted by `|`, and then after `<<` any rows to type.
const CASES: &str = include_str!("ti_basic.txt");
const END_MARK: &str = "~";
const BIAS: u8 = 96;

fn read(case: &str) -> forms::Source {
    let lines = case.split("<<").next().unwrap().split('|').map(str::trim);
    let text =
        numbered(["CALL CLEAR"], 9) + &numbered(lines, 10) + &format!("900 PRINT \"{END_MARK}\";\n901 GOTO 901\n");
    forms::read_as(text.as_bytes(), Some(Dialect::TiBasic), &mut Report::default())
}

fn take_steps(session: &mut Session, steps: &[&str]) {
    session.steps(&steps.iter().map(|step| step.parse().unwrap()).collect::<Vec<Step>>()).unwrap();
}

/// Types the case's rows, and gives the backdrop and the screen's text once it has been still for `seconds`.
fn finish(mut session: Session, case: &str, seconds: f64) -> String {
    let pause = format!("sleep:{seconds}");
    for row in case.split("<<").skip(1) {
        take_steps(&mut session, &[&pause, &format!("type:{}\n", row.trim())]);
    }
    let mut last = String::new();
    while std::mem::replace(&mut last, text(&session)) != last || last.is_empty() && session.console.now() < 1 << 28 {
        take_steps(&mut session, &[&pause]);
    }
    format!("{} {last}", session.console.board.vdp().registers()[7] & 15)
}

/// Without the interpreter's prompt, and the empty rows at both ends.
fn text(session: &Session) -> String {
    let row = |cells: &[u8]| {
        let text: String = cells.iter().map(|cell| char::from(cell.wrapping_sub(BIAS).max(b' '))).collect();
        if text.trim() == ">" { String::new() } else { text.strip_prefix("  ").unwrap_or(&text).trim_end().into() }
    };
    let rows: Vec<String> = session.console.board.vdp().vram()[..768].chunks(32).map(row).collect();
    rows.join("|").trim_matches('|').into()
}

fn interpreted(case: &str, disk: &Path) -> String {
    let file = forms::save(&read(case).tokens, &[], forms::SaveAs::Program).unwrap();
    Folder::open(disk).unwrap().write(&Name::new(b"CASE").unwrap(), &file).unwrap();
    let roms = PathBuf::from(std::env::var_os("TI_ROMS").expect("recording needs TI_ROMS"));
    let machine = Machine { roms: Some(roms), disks: vec![disk.into()], ..Machine::default() };
    let mut session = Session::new(machine.build().unwrap());
    session.set_limit(600.0);
    take_steps(&mut session, &["boot:1", "wait:READY", "sleep:1", "type:OLD DSK1.CASE\n", "sleep:3", "type:RUN\n"]);
    finish(session, case, 5.0)
}

fn compiled(case: &str, optimisation: Optimisation, disk: &Path) -> String {
    let options = Options { optimisation, pace: Some(Pace::Off), ..Options::default() };
    let compiled = xbcompiler::compile(&read(case), &options, &mut Report::default()).expect(case);
    finish(start(&compiled, &Machine { disks: vec![disk.into()], ..Machine::default() }), case, 0.7)
}

#[test]
fn programs_do_what_the_consoles_interpreter_does() {
    let (recording, disk) = (Recording::of("ti-basic", CASES), tempfile::tempdir().unwrap());
    let wanted = if std::env::var_os("RECORD").is_some() {
        let wanted: Vec<_> = CASES.lines().map(|case| interpreted(case, disk.path())).collect();
        recording.write(&wanted);
        wanted
    } else {
        recording.read()
    };
    assert_eq!(wanted.len(), CASES.lines().count());
    let mut differences = Vec::new();
    for (case, wanted) in CASES.lines().zip(wanted) {
        let mut found = LEVELS.into_iter().map(|level| compiled(case, level, disk.path()));
        if let Some(found) = found.find(|found| abridged(found) != abridged(&wanted)) {
            differences.push(format!("{case}\n  interpreted: {wanted}\n  compiled:    {found}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
