//! A project that is only in memory, as a browser has it: run, debugged and profiled through RUN.

use std::path::Path;

use disks::{Disk, Image};
use workbench::debug::{Debugger, Request, Stop, Stride, interpret};
use workbench::profile::Profiler;
use workbench::{Files, Launch, Medium, MemoryFiles, Message, Settings, Setup, Start};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms::{self, SaveAs};
use xbcompiler::output::{self, Form};

const MENU: &str = "10 A=1 :: PRINT \"MENU\"\n20 RUN \"DSK2.PART9\"\n";

/// PART9 is too long for one file and has no name after its own, so a short file loads it.
fn files() -> MemoryFiles {
    let files = MemoryFiles::default();
    let data: String = (0..90).map(|row| format!("{} DATA {}\n", 2000 + row, "X".repeat(99))).collect();
    files.write("menu.bas", MENU);
    files.write("part9.bas", format!("10 READ P$ :: A=2\n20 FOR I=1 TO 7\n30 A=A+I :: NEXT I\n40 PRINT A\n{data}"));
    files
}

fn launch(files: &MemoryFiles, path: &str, setup: Setup, is_for_debugging: bool) -> Launch {
    let settings = Settings { is_for_debugging, ..Settings::default() };
    Launch::open(files, Path::new(path), &settings, setup, &mut Vec::new()).unwrap()
}

fn media() -> [Setup; 2] {
    [Medium::Disk, Medium::Cartridge].map(|medium| Setup { medium, ..Setup::default() })
}

fn last_words(files: &MemoryFiles, launch: &Launch) -> String {
    let mut session = launch.start(files).unwrap();
    session.set_limit(60.0);
    session.run_to_end().unwrap();
    session.finish().unwrap();
    session.screen().split_whitespace().collect::<Vec<_>>().join(" ")
}

fn go(debugger: &mut Debugger, stride: Stride) -> Stop {
    let mut motion = debugger.motion(stride, Some(60.0)).unwrap();
    std::iter::repeat_with(|| debugger.advance(&mut motion).unwrap()).flatten().next().unwrap()
}

fn ask(debugger: &mut Debugger, command: &str) -> String {
    let Request::Show(text) = interpret(debugger, &mut 0, command).unwrap() else { panic!("{command}") };
    text
}

fn place(debugger: &Debugger) -> String {
    format!("{} {}", debugger.view().program(), debugger.view().line())
}

#[test]
fn a_project_runs_in_either_form() {
    for setup in media() {
        assert_eq!(last_words(&files(), &launch(&files(), "menu.bas", setup, false)), "MENU 30");
    }
}

#[test]
fn what_starts_is_what_a_disk_gets_even_with_overlays() {
    let files = MemoryFiles::default();
    let rows = (1..900).map(|n| format!("{n} IF RND>.99999{n} THEN PRINT \"ROW {n} OF A PROGRAM WITH MANY\"\n"));
    files.write("long.bas", rows.collect::<String>() + "900 PRINT \"LAST\"\n");
    let launch = launch(&files, "long.bas", Setup::default(), false);
    let members = launch.project.as_ref().unwrap().members();
    let built = output::files(&members, Form::Autostart, &Default::default()).unwrap();
    let Start::Program(program) = &launch.start else { panic!() };
    assert!(!members[0].store.is_empty() && !launch.setup.has_cartridge());
    assert!(program.files.iter().all(|file| built.iter().any(|(_, built)| built.bytes() == file)));
    assert_eq!(last_words(&files, &launch), "LAST");
}

#[test]
fn the_debugger_follows_run_both_ways() {
    for setup in media() {
        let mut debugger = Debugger::start(&files(), &launch(&files(), "menu.bas", setup, true)).unwrap();
        assert_eq!(ask(&mut debugger, "break part9:30 if I=3"), "Breakpoint 1 at line 30 of PART9 if I=3\n");
        go(&mut debugger, Stride::Over);
        assert_eq!((go(&mut debugger, Stride::Over), place(&debugger).as_str()), (Stop::Step, "PART9 10"));
        assert_eq!(go(&mut debugger, Stride::Continue), Stop::Breakpoint(1));
        assert_eq!(ask(&mut debugger, "print A"), "5\n");
        assert_eq!(debugger.go_back(Stride::Continue).unwrap(), Stop::Beginning);
        assert_eq!(place(&debugger), "MENU 10");
    }
}

#[test]
fn the_debugger_stops_following_at_machine_code_of_another_project() {
    let files = files();
    files.write("DSK/PART9", [0, 0, 0, 8, 0xA0, 0, 0x10, 0xFF]);
    files.write("other/menu.bas", MENU);
    let setup = Setup { disks: vec!["DSK".into(); 2], ..Setup::default() };
    let mut debugger = Debugger::start(&files, &launch(&files, "other/menu.bas", setup, true)).unwrap();
    assert_eq!(go(&mut debugger, Stride::Continue), Stop::Gone);
}

#[test]
fn the_profiler_counts_each_program() {
    let launch = launch(&files(), "menu.bas", Setup::default(), false);
    let mut session = launch.start(&files()).unwrap();
    let profiler = Profiler::attach(&launch, &mut session).unwrap();
    session.run_to_end().unwrap();
    let profile = profiler.profile();
    assert_eq!((profile.line_runs[&10], profile.programs["PART9"][&30]), (1, 7));
    let report = profiler.report(5);
    assert!(report.contains("(loading the next program)") && report.contains("\nPART9: "), "{report}");
}

#[test]
fn a_seed_decides_randomize_and_the_integer_dialect_s_rnd() {
    for (source, integer) in [("10 RANDOMIZE :: PRINT INT(RND*30000)", false), ("10 PRINT RND*30000", true)] {
        let (files, mut settings) = (MemoryFiles::default(), Settings::default());
        files.write("a.bas", source);
        settings.choices.integer = Some(integer);
        let game = |seed| {
            let setup = Setup { seed, ..Setup::default() };
            last_words(&files, &Launch::open(&files, Path::new("a.bas"), &settings, setup, &mut Vec::new()).unwrap())
        };
        assert_eq!([game(None), game(Some(7))], [game(None), game(Some(7))]);
        assert_ne!(game(Some(7)), game(Some(8)));
    }
}

#[test]
fn a_program_writes_to_folders_images_and_the_printer_in_memory() {
    let files = MemoryFiles::default();
    let writes = |n, name| format!("{n} OPEN #1:\"{name}\",OUTPUT :: PRINT #1:\"NEW\" :: CLOSE #1\n");
    files.write("a.bas", [writes(1, "DSK1.A"), writes(2, "DSK2.B"), writes(3, "PIO")].concat());
    files.write("b.dsk", Image::format(&"B".parse().unwrap(), disks::Geometry::SSSD).into_bytes());
    let source = files.get("a.bas");
    let setup = Setup { disks: vec![".".into(), "b.dsk".into()], printout: Some("out".into()), ..Setup::default() };
    assert_eq!(last_words(&files, &launch(&files, "a.bas", setup, false)), "");
    let on_image = Image::from_bytes(files.get("b.dsk").unwrap()).unwrap().read(&"B".parse().unwrap());
    for file in [files.folder(Path::new(".")).unwrap().read(&"A".parse().unwrap()), on_image] {
        assert_eq!(file.unwrap().records().unwrap(), [b"NEW"]);
    }
    assert_eq!((files.get("out").unwrap(), files.get("a.bas")), (b"NEW\r\n".into(), source));
}

#[test]
fn errors_come_as_messages() {
    let (files, mut messages) = (MemoryFiles::default(), Vec::new());
    files.write("a.bas", "10 NEXT I\n");
    let outcome = Launch::open(&files, Path::new("a.bas"), &Settings::default(), Setup::default(), &mut messages);
    assert_eq!(outcome.err().unwrap().to_string(), "a.bas has an error");
    assert!(matches!(&messages[..], [Message::Report { report, .. }] if report.has_errors()));
}

#[test]
fn run_finds_a_compiled_program_by_any_usual_path() {
    let files = files();
    for path in ["DSK7.", "DSK.GAMES.", "TIPI.GAMES.", "DSK1.GAMES.", "WDS1."] {
        files.write("menu.bas", MENU.replace("DSK2.", path));
        assert_eq!(last_words(&files, &launch(&files, "menu.bas", Setup::default(), false)), "MENU 30", "{path}");
    }
    files.write("menu.bas", "10 OPEN #1:\"TIPI.SCORES\"\n");
    assert_eq!(last_words(&files, &launch(&files, "menu.bas", Setup::default(), false)), "* I/O ERROR 00 IN 10");
}

#[test]
fn a_saved_program_that_begins_like_object_code_runs_as_basic() {
    let saved = |count: usize| {
        let remarks: String = (2..count).map(|line| format!("{line} REM {}\n", ":".repeat(40))).collect();
        let source = forms::read(format!("1 PRINT \"BASIC\"\n{remarks}").as_bytes(), &mut Report::default());
        forms::save(&source.tokens, &[], SaveAs::Program).unwrap().bytes().to_vec()
    };
    let files = MemoryFiles::default();
    files.write("tape.dat", (40..130).map(saved).find(|bytes| bytes[0] == 1).unwrap());
    assert_eq!(last_words(&files, &launch(&files, "tape.dat", Setup::default(), false)), "BASIC");
}
