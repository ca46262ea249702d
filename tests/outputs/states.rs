//! Saved states: what they outlive, and what resuming one does to the disks.

use std::fs;
use std::io::Cursor;

use disks::{Disk, Folder};
use emu::{Config, Console};
use xb99::run::{Machine, Session, Step};

use crate::harness::{image, shows, started, words};
use crate::scratch::Scratch;

/// Release 0.1.0 made the archive's files from the sources beside them.
pub fn made_by_0_1_0() -> Scratch {
    let scratch = Scratch::with(&[]);
    let archive = Cursor::new(include_bytes!("made-by-0.1.0.zip"));
    zip::ZipArchive::new(archive).unwrap().extract(scratch.0.path()).unwrap();
    scratch
}

fn typing(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("--do type:{line}\\n --do sleep:2")).collect::<Vec<_>>().join(" ")
}

fn records(disk: &dyn Disk, name: &str) -> String {
    let file = disk.read(&name.parse().unwrap()).unwrap();
    words(&String::from_utf8(file.records().unwrap().join(&b' ')).unwrap())
}

/// A console whose firmware has nothing in common with today's.
fn later_release() -> Session {
    let mut config: Config = Machine::default().setup().unwrap().config;
    for part in [&mut config.firmware.rom, &mut config.firmware.grom, &mut config.firmware.host_card] {
        part.fill(0x5A);
    }
    Session::new(Console::new(&config).unwrap())
}

#[test]
fn a_state_of_either_version_loads_after_the_firmware_has_changed() {
    let scratch = made_by_0_1_0();
    shows(&scratch, "ask.bas --do wait:ADD --do save:new.state");
    shows(&scratch, "--resume ask.state --do save:migrated.state");
    for state in ["ask.state", "new.state", "migrated.state"] {
        let mut session = later_release();
        session.load_state(&scratch.read(state)).unwrap();
        session.steps(&[Step::Type("1\n".into()), Step::Sleep(1.0)]).unwrap();
        assert_eq!(words(&session.screen()), "ADD?1 SUM 42", "{state}");
    }
}

#[test]
fn the_states_of_0_1_0_go_on() {
    let scratch = made_by_0_1_0();
    let resumed = |arguments: &str, key: &str| shows(&scratch, &format!("{arguments} {} --do screen", typing(&[key])));
    assert_eq!(resumed("ask.bas --resume ask.state", "1"), "ADD?1 SUM 42");
    assert_eq!(resumed("--pal --sams --speech --resume ask-pal.state", "2"), "ADD?2 SUM 43");
    assert_eq!(resumed("menu.bas --resume menu.state", "A"), "WHICH?A CHOSE A NINE");
    assert!(resumed("--resume firmware.state", "2").contains("PROGRAMS ON DSK2"));
    scratch.assert_refuses("run --headless --pal --resume ask.state", "other hardware options");
    scratch.assert_refuses("run --headless menu.bas --pal --resume menu.state", "other hardware options");

    scratch.assert_refuses("run --headless long.bas --resume long.state", "the cartridge that 0.1.0 builds");
    assert_eq!(resumed("--cart long8.bin --resume long.state", "A"), "AGAIN?A AGAIN?~");

    resumed(&format!("--disk log --resume log.state {}", typing(&["THREE"])), "");
    assert_eq!(records(&Folder::open(&scratch.0.path().join("log")).unwrap(), "LOG"), "ONE TWO THREE");
}

#[test]
fn a_state_holds_the_overlays_that_it_was_saved_with() {
    let scratch = made_by_0_1_0();
    shows(&scratch, "long.bas --do wait:AGAIN --do save:a.state");
    for file in ["", "ask.bas ", "long.bas --opt none "] {
        let arguments = format!("{file}--resume a.state {} --do screen", typing(&["A"]));
        assert_eq!(shows(&scratch, &arguments), "AGAIN?A AGAIN?~");
    }
}

fn writer(opening: &str) -> String {
    format!(
        "10 OPEN #1:\"DSK1.LOG\",{opening}\n20 INPUT \"TEXT?\":A$ :: IF A$=\"\" THEN CLOSE #1 :: END\n\
         30 PRINT #1:A$ :: GOTO 20\n"
    )
}

#[test]
fn resuming_erases_no_record() {
    for (opening, expected) in
        [("APPEND", "A B C D"), ("OUTPUT", "A B C D"), ("UPDATE", "A B C D"), ("RELATIVE,FIXED 9", "A B C")]
    {
        let scratch = Scratch::with(&[("a.bas", writer(opening).as_bytes())]);
        scratch.run("disk new a.dsk").unwrap();
        let (before, after) = (typing(&["A"]), typing(&["B", "C", ""]));
        shows(&scratch, &format!("a.bas --disk a.dsk --do wait:TEXT {before} --do save:a.state {after}"));
        let written = scratch.read("a.dsk");
        shows(&scratch, "--disk a.dsk --resume a.state --do sleep:1");
        assert!(scratch.read("a.dsk") == written, "{opening}");
        let keys = if opening.contains("FIXED") { typing(&["B", ""]) } else { typing(&["B", "D", ""]) };
        shows(&scratch, &format!("--disk a.dsk --resume a.state {keys}"));
        assert_eq!(records(&image(&scratch, "a.dsk"), "LOG"), expected, "{opening}");
    }
}

#[test]
#[ignore = "needs TI's ROMs"]
fn resuming_erases_no_record_through_ti_s_controller() {
    let scratch = Scratch::with(&[("a.bas", writer("APPEND").as_bytes())]);
    scratch.run("disk new a.dsk").unwrap();
    let machine = format!("--roms {} --disk a.dsk", std::env::var("TI_ROMS").unwrap());
    shows(&scratch, &format!("a.bas {machine} --do wait:TEXT {} --do save:a.state", typing(&["A"])));
    shows(&scratch, &format!("{machine} --resume a.state {} --do sleep:5", typing(&["B", "C", ""])));
    assert_eq!(records(&image(&scratch, "a.dsk"), "LOG"), "A B C");
    let screen = shows(&scratch, &format!("{machine} --resume a.state {} --do sleep:5 --do screen", typing(&[""])));
    assert!(screen.contains("I/O ERROR"), "{screen}");
    assert_eq!(records(&image(&scratch, "a.dsk"), "LOG"), "A B C");
}

#[test]
fn two_consoles_on_one_disk_keep_both_their_records_or_one_is_refused() {
    for (disk, opening, expected) in [("a.dsk", "APPEND", "A B"), ("d", "APPEND", "A B"), ("d", "OUTPUT", "A")] {
        let scratch = Scratch::with(&[("a.bas", writer(opening).as_bytes())]);
        scratch.run("disk new a.dsk").unwrap();
        fs::create_dir(scratch.0.path().join("d")).unwrap();
        let path = scratch.0.path().join(disk);
        let sessions = ["A\n", "B\n"].map(|text| {
            let mut session = started(&scratch, "a.bas", &Machine { disks: vec![path.clone()], ..Machine::default() });
            session.steps(&[Step::Wait("TEXT".into()), Step::Type(text.into()), Step::Sleep(1.0)]).unwrap();
            session
        });
        let closed = sessions.map(|mut session| session.finish().is_ok());
        assert_eq!(closed, [true, opening == "APPEND"]);
        assert_eq!(records(disks::open(&path).unwrap().as_ref(), "LOG"), expected);
    }
}
