//! The recorded cases on consoles other than the stock one, under the hardware lint; and the kit.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use workbench::Launch;
use xb99::host::Host;
use xb99::run::{Machine, Program, Session, Step};
use xb99::verify::kit;
use xb99::verify::lint::Lint;
use xbcompiler::{Compiled, Options};

use crate::conformance::{cases, check, check_prepared};
use crate::harness::{compile, start, text_of};

fn attach_lint(session: &mut Session, compiled: &Compiled) -> Arc<Mutex<Lint>> {
    let lint = Arc::new(Mutex::new(Lint::new(&Program::from(compiled), 0..0, &session.console.board)));
    session.observer = Some(lint.clone());
    lint
}

/// On the 16-bit bus, accesses come closest together.
fn fastest() -> Machine {
    Machine { fast_ram: true, ..Machine::default() }
}

#[test]
fn every_case_passes_on_the_16_bit_bus_with_nothing_for_the_lint() {
    for case in ["xb", "forms", "xb256", "tml"].into_iter().flat_map(cases) {
        let mut lint = None;
        let prepare = |session: &mut Session, compiled: &Compiled| lint = Some(attach_lint(session, compiled));
        assert_eq!(check_prepared(&case, &Options::default(), &fastest(), prepare).err(), None, "{}", case.display());
        assert_eq!(lint.unwrap().lock().unwrap().findings, [], "{}", case.display());
    }
}

#[test]
fn the_examples_have_nothing_for_the_lint() {
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "bas") {
            let compiled = compile(&fs::read(&path).unwrap(), &Options::default());
            let mut session = start(&compiled, &fastest());
            let lint = attach_lint(&mut session, &compiled);
            session.steps(&[Step::Sleep(2.0), Step::Type(" \n".into()), Step::Sleep(3.0)]).unwrap();
            assert_eq!(lint.lock().unwrap().findings, [], "{}", path.display());
        }
    }
}

#[test]
fn files_and_bitmap_graphics_work_on_pal_and_with_a_cf7() {
    let uses_files = |case: &PathBuf| fs::read_to_string(case).is_ok_and(|text| text.contains("OPEN #"));
    let cases: Vec<_> = cases("xb").into_iter().filter(uses_files).chain(cases("tml")).collect();
    assert!(cases.len() >= 7);
    for machine in [Machine { pal: true, ..Machine::default() }, Machine { cf7: true, ..Machine::default() }] {
        for case in &cases {
            assert_eq!(check(case, &Options::default(), &machine).err(), None, "{} on {machine:?}", case.display());
        }
    }
}

/// The kit's screen, with a routine replaced by one that does nothing.
fn kit_shows(machine: &Machine, broken: Option<&str>) -> String {
    const GO_ON: [u8; 2] = [0x04, 0x5D];
    let (suite, disk) = (kit::compile().unwrap(), tempfile::tempdir().unwrap());
    let setup = Machine { disks: vec![disk.path().into()], ..machine.clone() }.setup().unwrap();
    let mut session = Launch::of(&Host, suite.clone(), setup).unwrap().start(&Host).unwrap();
    if let Some(routine) = broken {
        session.console.board.poke(suite.parts[0].compiled.symbols[routine], &GO_ON);
    }
    session.set_limit(120.0);
    session.run_to_end().unwrap();
    text_of(&session.screen())
}

#[test]
fn the_kit_passes_on_every_machine() {
    let stock = Machine::default;
    for machine in [fastest(), Machine { pal: true, cf7: true, ..stock() }, Machine { sams: true, ..stock() }, stock()]
    {
        let screen = kit_shows(&machine, None);
        assert!(screen.ends_with("ALL PASS") && !screen.contains("FAIL"), "{screen}");
    }
}

#[test]
fn the_kit_fails_the_part_whose_routine_is_broken() {
    for (routine, part) in [("FSIN", "FUNCTIONS"), ("FUSING", "SCREEN")] {
        let screen = kit_shows(&Machine::default(), Some(routine));
        assert!(screen.contains(&format!("{part:19}FAIL")) && screen.ends_with("FAILED: 1"), "{screen}");
    }
}
