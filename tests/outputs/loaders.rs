//! Bringing code into memory: LOAD, RUN of option 5 files, and start-up in whatever state those leave.

use std::collections::HashSet;
use std::fs;

use disks::{Disk, TiFile, option5};
use tms9900::asm::assemble;
use xb99::run::{Machine, Session, Step};

use crate::harness::{HELLO, image, names, padded, shows, start_as_xb, words};
use crate::scratch::Scratch;

const VDP_TOP: u16 = 0x8370;

fn load_of(scratch: &Scratch, disk: &str) -> TiFile {
    image(scratch, disk).read(&"LOAD".parse().unwrap()).unwrap()
}

fn with_disks(scratch: &Scratch, disks: &[&str]) -> Machine {
    Machine { disks: disks.iter().map(|disk| scratch.0.path().join(disk)).collect(), ..Machine::default() }
}

fn last_words(mut session: Session) -> String {
    session.run_to_end().unwrap();
    words(&session.screen())
}

#[test]
fn a_loader_reads_from_the_drive_that_it_came_from() {
    let files = [("a.bas", &b"10 RUN \"DSK3.PART9\"\n"[..]), ("hello.bas", &padded(HELLO, 9000))];
    let scratch = Scratch::with(&files);
    scratch.run("build hello.bas --name PART9 -o hello.dsk").unwrap();
    assert_eq!(names(&image(&scratch, "hello.dsk")), "LOAD PART9 PART9_A PART9_B");
    assert_eq!(shows(&scratch, "a.bas --disk . --disk . --disk hello.dsk"), "HELLO .25");
}

#[test]
fn a_loader_follows_the_path_that_it_came_by_past_another_disk_with_its_names() {
    let files = [("a.bas", &b"10 RUN \"DSK.MINE.PART9\"\n"[..]), ("hello.bas", &padded(HELLO, 9000))];
    let scratch = Scratch::with(&[files[0], files[1], ("wrong.bas", &padded(b"10 PRINT \"WRONG\"\n", 9000))]);
    for command in [
        "disk new mine.dsk",
        "disk add mine.dsk a.bas",
        "build hello.bas --name PART9 -o mine.dsk",
        "build wrong.bas --name PART9 -o wrong.dsk",
    ] {
        scratch.run(command).unwrap();
    }
    assert_eq!(shows(&scratch, "a.bas --disk wrong.dsk --disk mine.dsk"), "HELLO .25");
}

#[test]
fn a_loader_keeps_below_the_buffers_of_any_call_files() {
    let scratch = Scratch::with(&[("hello.bas", &padded(HELLO, 20_000))]);
    scratch.run("build hello.bas -o a.dsk").unwrap();
    for files in 1..=9 {
        let (mut session, top) =
            (start_as_xb(&load_of(&scratch, "a.dsk"), &with_disks(&scratch, &["a.dsk"])), 0x3DE9 - 518 * files);
        session.console.board.poke(VDP_TOP, &u16::to_be_bytes(top));
        session.console.board.poke_vram(top + 1, &[0x5A; 0x3000][..usize::from(0x3FFF - top)]);
        session.steps(&[Step::Wait("HELLO .25".into())]).unwrap();
        assert!(session.console.board.vdp().vram()[usize::from(top) + 1..].iter().all(|&byte| byte == 0x5A), "{files}");
    }
}

#[test]
fn a_loader_names_the_file_that_it_cannot_load() {
    for (missing, stand_in) in [("HELLO", None), ("HELLP", None), ("HELLP", Some("BASIC"))] {
        let scratch = Scratch::with(&[("hello.bas", &padded(HELLO, 9000))]);
        scratch.run("build hello.bas -o a.dsk").unwrap();
        scratch.run("list hello.bas --format program -o BASIC").unwrap();
        scratch.run(&format!("disk remove a.dsk {missing}")).unwrap();
        if let Some(file) = stand_in {
            scratch.run(&format!("disk add a.dsk {file} --name {missing}")).unwrap();
        }
        let session = start_as_xb(&load_of(&scratch, "a.dsk"), &with_disks(&scratch, &["a.dsk"]));
        assert_eq!(last_words(session), format!("CANNOT LOAD DSK1.{missing}"));
    }
}

/// A program that fills all of the 32K and only loops, in the order of its loading.
fn full_memory() -> [(u16, Vec<u8>); 2] {
    let filled = |length: usize, seed: usize| (0..length).map(|at| ((at + seed) * 7 % 251) as u8).collect::<Vec<_>>();
    let mut high = filled(0x6000, 1);
    high[..2].copy_from_slice(&assemble(" JMP $").unwrap().image().1);
    [(0xA000, high), (0x2000, filled(0x2000, 2))]
}

#[test]
fn run_loads_any_standard_option_5_files() {
    let pieces = full_memory();
    let standard = option5::write(pieces.iter().map(|(address, code)| (*address, &code[..])), 0x2000);
    let without_header = |file: &Vec<u8>| [&file[..2], &(file.len() as u16 - 6).to_be_bytes(), &file[4..]].concat();
    let bitmap = &b"5 CALL LINK(\"LINE\",1,1,9,9)\n"[..];
    for (files, start) in
        [(standard.iter().map(without_header).collect(), &b""[..]), (standard.clone(), b""), (standard, bitmap)]
    {
        let scratch = Scratch::with(&[("a.bas", &[start, b"10 RUN \"DSK1.FULL1\"\n"].concat())]);
        for (number, file) in (1..).zip::<Vec<_>>(files) {
            fs::write(scratch.0.path().join(format!("FULL{number}")), file).unwrap();
        }
        scratch.run("build a.bas -o a.dsk").unwrap();
        scratch.run("disk add a.dsk FULL1 FULL2 FULL3 FULL4 FULL5 FULL6").unwrap();
        let mut session = start_as_xb(&load_of(&scratch, "a.dsk"), &with_disks(&scratch, &["a.dsk"]));
        session.steps(&[Step::Sleep(6.0)]).unwrap();
        for (address, code) in &pieces {
            let wrong = (*address..=u16::MAX).zip(code).find(|&(at, byte)| session.console.board.peek(at) != *byte);
            assert_eq!((wrong, session.console.cpu.pc), (None, 0xA000));
        }
    }
}

#[test]
fn code_before_its_entry_does_not_overrun_the_entry() {
    let source = b" TEXT 'BEFORE'\nGO LI R0,>1234\n MOV R0,@>3000\n JMP $\n END GO\n";
    let scratch = Scratch::with(&[("a.a99", source)]);
    scratch.run("asm a.a99 -o a.dsk").unwrap();
    let mut session = start_as_xb(&load_of(&scratch, "a.dsk"), &with_disks(&scratch, &["a.dsk"]));
    session.run_to_end().unwrap();
    assert_eq!(session.console.board.peek_word(0x3000), 0x1234);
}

#[test]
fn start_up_takes_nothing_from_the_scratchpad_or_video_memory() {
    let source = b"10 ACCEPT A$ :: CALL SOUND(9,220,0):: CALL JOYST(1,X,Y):: PRINT \"GOT \";A$;X\n";
    let scratch = Scratch::with(&[("a.bas", source)]);
    scratch.run("build a.bas --format xb -o xb").unwrap();
    let file = disks::Headed::read(&scratch.read("xb/A")).unwrap().unwrap().file;
    for junk in [0x01, 0x5A, 0x80, 0xFF] {
        let mut session = start_as_xb(&file, &Machine::default());
        session.console.board.poke(0x8300, &[junk; 0xE0]);
        session.console.board.poke_vram(0, &[junk; 0x4000]);
        session.steps(&[Step::Sleep(1.0), Step::Type("XY\n".into())]).unwrap();
        assert_eq!(last_words(session), "XY GOT XY 0", "{junk:02X}");
    }
}

/// XB sets the seed before it runs LOAD, so only the time differs.
#[test]
fn an_autoloaded_game_differs_with_the_time_of_its_launch() {
    for (source, option) in [("10 RANDOMIZE :: PRINT INT(RND*30000)", ""), ("10 PRINT RND*30000", " --integer")] {
        let scratch = Scratch::with(&[("a.bas", source.as_bytes())]);
        scratch.run(&format!("build a.bas -o a.dsk{option}")).unwrap();
        let game = |frames| {
            let mut session = start_as_xb(&load_of(&scratch, "a.dsk"), &with_disks(&scratch, &["a.dsk"]));
            session.console.board.poke(0x83C0, &[0x35, 0x67]);
            session.console.board.poke(0x8379, &[frames]);
            last_words(session)
        };
        assert_eq!((0..20).map(game).collect::<HashSet<_>>().len(), 20, "{source}");
    }
}

/// TI_ROMS names a folder with the console's ROMs, extended_basic.rpk and editor_assembler.rpk.
#[test]
#[ignore = "needs TI's ROMs"]
fn ti_s_loaders_start_each_form_from_the_second_drive() {
    let roms = std::env::var("TI_ROMS").unwrap();
    for bytes in [100, 12_000, 19_000, 22_000] {
        let scratch = Scratch::with(&[("part9.bas", &padded(HELLO, bytes))]);
        for command in ["build part9.bas -o a.dsk", "build part9.bas --format xb -o xb", "disk new empty.dsk"] {
            scratch.run(command).unwrap();
        }
        let xb = |name| ("extended_basic", format!("wait:READY --do type:RUN\"DSK2.{name}\"\\n"));
        let ea5 = ("editor_assembler", "sleep:2 --do type:5 --do sleep:2 --do type:DSK2.PART9\\n".into());
        for (disk, (cart, keys)) in [("a.dsk", xb("LOAD")), ("xb", xb("PART9")), ("a.dsk", ea5)] {
            let machine = format!("--roms {roms} --cart {roms}/{cart}.rpk --disk empty.dsk --disk {disk}");
            shows(&scratch, &format!("{machine} --do boot:2 --do {keys} --do wait:.25"));
        }
    }
}
