//! No write destroys anything.

use std::fs;

use disks::{Disk, Geometry, SECTOR};
use xb99::run::{Machine, Step};

use crate::harness::{HELLO, image, names, shows, started};
use crate::scratch::Scratch;
use crate::states::made_by_0_1_0;

/// Each command that writes a file, with that file's name.
const WRITERS: [(&str, &str); 12] = [
    ("run --headless hello.bas --do sleep:0 --gif ", "a.gif"),
    ("run --headless hello.bas --do sleep:0 --wav ", "a.wav"),
    ("run --headless hello.bas --state ", "a.json"),
    ("run --headless hello.bas --do png:", "a.png"),
    ("run --headless hello.bas --do save:", "a.state"),
    ("run --headless printer.bas --pio ", "a.txt"),
    ("profile hello.bas -o ", "profile.json"),
    ("build hello.bas -o ", "a.a99"),
    ("build hello.bas -o ", "a.rpk"),
    ("build hello.bas -o ", "a8.bin"),
    ("build hello.bas -o ", "a.dsk"),
    ("list hello.bas --format program --force -o ", "SAVED"),
];

#[test]
fn an_output_replaces_its_own_kind_and_no_other() {
    let scratch = Scratch::with(&[("hello.bas", HELLO), ("printer.bas", b"10 OPEN #1:\"PIO\" :: PRINT #1:1\n")]);
    for (command, name) in WRITERS.iter().chain(&WRITERS) {
        scratch.run(&format!("{command}{name}")).unwrap();
    }
    for (command, name) in &WRITERS[..11] {
        let own = scratch.read(name);
        for other in WRITERS.iter().filter(|(_, other)| other != name).map(|(_, other)| scratch.read(other)) {
            fs::write(scratch.0.path().join(name), &other).unwrap();
            scratch.assert_refuses(&format!("{command}{name}"), "exists and");
            assert!(scratch.read(name) == other, "{name}");
        }
        fs::write(scratch.0.path().join(name), own).unwrap();
    }
    for option in ["--gif ", "--wav ", "--state ", "--pio ", "--do png:", "--do save:"] {
        scratch.assert_refuses(&format!("run --headless {option}hello.bas"), "exists and is no");
    }
    scratch.assert_refuses("run --headless --gif new --wav new", "is named for two outputs");
}

#[test]
fn not_even_force_writes_over_an_input() {
    let code = b" DEF HI\nHI B *R11\n END\n";
    let files = [("a.bas", &b"10 CALL LINK(\"HI\")\n"[..]), ("a.a99", code), ("b.a99", b" COPY \"a.a99\"\n")];
    let scratch = Scratch::with(&[files[0], files[1], files[2], ("s.bas", b"10 CALL SOUND(99,220,0)\n")]);
    fs::hard_link(scratch.0.path().join("a.bas"), scratch.0.path().join("link.bas")).unwrap();
    for command in ["disk new WORK", "disk add WORK a.bas --name WORK"] {
        scratch.run(command).unwrap();
    }
    for command in [
        "build a.bas --link a.a99 -o a.a99",
        "asm b.a99 --raw -o a.a99",
        "list a.bas -o link.bas",
        "soundlist s.bas -o s.bas",
        "compress s.bas -o s.bas",
        "disk extract WORK",
    ] {
        scratch.assert_refuses(&format!("{command} --force"), "is the input");
    }
    scratch.assert_refuses("build s.bas -o a.a99", "is no listing");
    assert_eq!(scratch.read("a.a99"), code);
}

#[test]
fn the_listings_and_cartridges_of_0_1_0_are_replaced() {
    let scratch = made_by_0_1_0();
    for output in ["small.a99", "small.ir", "small8.bin"] {
        scratch.run(&format!("build ask.bas -o {output}")).unwrap();
    }
}

/// NOTES has its descriptor in sector 2.
fn disk_with_dates() -> (Scratch, Vec<u8>) {
    let scratch = Scratch::with(&[("hello.bas", HELLO), ("NOTES", b"MINE\n")]);
    for command in ["disk new a.dsk", "disk add a.dsk NOTES"] {
        scratch.run(command).unwrap();
    }
    let mut bytes = scratch.read("a.dsk");
    bytes[2 * SECTOR + 20..][..8].copy_from_slice(b"DATEDATE");
    (scratch, bytes)
}

#[test]
fn a_build_keeps_dates_also_on_a_disk_of_another_size() {
    let (scratch, bytes) = disk_with_dates();
    fs::write(scratch.0.path().join("a.dsk"), bytes).unwrap();
    for size in ["", " --size dsdd"] {
        scratch.run(&format!("build hello.bas -o a.dsk{size}")).unwrap();
        let bytes = scratch.read("a.dsk");
        let descriptor = bytes.chunks(SECTOR).find(|sector| sector.starts_with(b"NOTES ")).unwrap();
        assert_eq!(&descriptor[20..28], b"DATEDATE");
    }
    assert_eq!(image(&scratch, "a.dsk").geometry(), Geometry::DSDD);
}

#[test]
fn a_build_keeps_a_subdirectory() {
    let (scratch, mut before) = disk_with_dates();
    before[0x14..0x20].copy_from_slice(b"SUBDIR    \0\xC8");
    before[200 * SECTOR..][..4].copy_from_slice(&[0, 2, 0, 0]);
    before[SECTOR + 1] = 0;
    before[0x38 + 25] |= 1;
    fs::write(scratch.0.path().join("a.dsk"), &before).unwrap();
    scratch.assert_refuses("build hello.bas -o a.dsk --size dssd", "subdirectories");
    scratch.run("build hello.bas -o a.dsk").unwrap();
    let after = scratch.read("a.dsk");
    for part in [0..0x38, 2 * SECTOR..3 * SECTOR, 34 * SECTOR..35 * SECTOR, 200 * SECTOR..201 * SECTOR] {
        assert_eq!(after[part.clone()], before[part]);
    }
    assert_eq!(shows(&scratch, "a.dsk"), "HELLO .25");
}

#[test]
fn a_running_program_keeps_what_is_added_to_its_disk_meanwhile() {
    let source = b"10 OPEN #1:\"DSK1.SCORE\" :: INPUT \"N?\":N :: PRINT #1:N :: CLOSE #1 :: PRINT \"SAVED\"\n";
    let scratch = Scratch::with(&[("a.bas", source), ("NOTES", b"MINE\n")]);
    for roms in [None].into_iter().chain(std::env::var_os("TI_ROMS").map(|roms| Some(roms.into()))) {
        scratch.run("disk new a.dsk --force").unwrap();
        let machine = Machine { disks: vec![scratch.0.path().join("a.dsk")], roms, ..Machine::default() };
        let mut session = started(&scratch, "a.bas", &machine);
        session.steps(&[Step::Wait("N?".into())]).unwrap();
        scratch.run("disk add a.dsk NOTES").unwrap();
        session.steps(&[Step::Type("7\n".into()), Step::Wait("SAVED".into())]).unwrap();
        let disk = image(&scratch, "a.dsk");
        assert_eq!(names(&disk), "NOTES SCORE");
        assert_eq!(disk.read(&"NOTES".parse().unwrap()).unwrap().records().unwrap(), [b"MINE"]);
    }
}

/// The controller has taken sectors for the file, and the image doesn't show that until it is closed.
#[test]
#[ignore = "needs TI's ROMs"]
fn a_file_that_grows_on_ti_s_controller_spoils_none_that_is_added() {
    let source =
        b"10 OPEN #1:\"DSK1.A\" :: FOR I=1 TO 20 :: PRINT #1:RPT$(\"X\",70):: NEXT I :: INPUT \"N?\":N :: CLOSE #1\n";
    let scratch = Scratch::with(&[("a.bas", source), ("NOTES", b"MINE\n")]);
    scratch.run("disk new a.dsk").unwrap();
    let roms = std::env::var_os("TI_ROMS").map(Into::into);
    let machine = Machine { disks: vec![scratch.0.path().join("a.dsk")], roms, ..Machine::default() };
    let mut session = started(&scratch, "a.bas", &machine);
    session.steps(&[Step::Wait("N?".into())]).unwrap();
    scratch.run("disk add a.dsk NOTES").unwrap();
    session.steps(&[Step::Type("7\n".into()), Step::Sleep(5.0)]).unwrap();
    let (is_saved, disk) = (session.finish().is_ok(), image(&scratch, "a.dsk"));
    assert_eq!(disk.read(&"NOTES".parse().unwrap()).unwrap().records().unwrap(), [b"MINE"]);
    assert_eq!(is_saved, disk.read(&"A".parse().unwrap()).unwrap().records().unwrap().len() == 20);
}

#[test]
fn of_many_writers_at_once_each_keeps_its_file_or_is_refused() {
    let scratch = Scratch::with(&[("NOTES", b"MINE\n")]);
    scratch.run("disk new a.dsk").unwrap();
    let added: Vec<String> = std::thread::scope(|scope| {
        let add = |name: String| scratch.run(&format!("disk add a.dsk NOTES --name {name}")).ok().map(|_| name);
        let writers: Vec<_> = (0..8).map(|number| scope.spawn(move || add(format!("F{number}")))).collect();
        writers.into_iter().filter_map(|writer| writer.join().unwrap()).collect()
    });
    assert!(!added.is_empty());
    assert_eq!(names(&image(&scratch, "a.dsk")), added.join(" "));
}

#[test]
#[cfg(unix)]
fn a_signal_writes_open_files_out() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let source =
        b"10 OPEN #1:\"DSK1.LOG\" :: PRINT #1:\"KEPT\" :: OPEN #2:\"PIO\" :: PRINT #2:1\n20 I=I+1 :: GOTO 20\n";
    for (signal, number, command) in [("-INT", 2, "run"), ("-HUP", 1, "run"), ("-TERM", 15, "debug --script go")] {
        let scratch = Scratch::with(&[("a.bas", source), ("go", b"continue\n")]);
        scratch.run("disk new a.dsk").unwrap();
        let arguments = format!("{command} a.bas --headless --disk a.dsk --pio up.txt --limit 9999999");
        let mut xb99 = Command::new(env!("CARGO_BIN_EXE_xb99"));
        xb99.current_dir(scratch.0.path()).args(arguments.split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = xb99.spawn().unwrap();
        while !scratch.0.path().join("up.txt").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(image(&scratch, "a.dsk").read(&"LOG".parse().unwrap()).unwrap().records().unwrap(), [b"KEPT"]);
    }
}
