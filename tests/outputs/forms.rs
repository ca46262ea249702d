//! Every form of `xb99 build`'s output, programs that RUN each other, and building over what is there.

use std::fs;

use disks::{Disk, FileKind, Geometry, Headed, RecordFormat};
use xb99::run::{Machine, Step};

use crate::harness::{HELLO, image, names, padded, shows, start_as_xb, words};
use crate::scratch::Scratch;

const PART1: &[u8] = b"10 CALL PEEK(-2,N):: CALL LOAD(-2,N+1):: PRINT \"ONE\";N :: IF N=0 THEN RUN \"DSK1.PART2\"\n";
const PART2: &[u8] = b"10 PRINT \"TWO\" :: RUN \"DSK1.PART3\"\n";
const PART3: &[u8] = b"10 PRINT \"THREE\";SQR(2):: RUN \"DSK1.LOAD\"\n";
const WHOLE_ROUND: &str = "ONE 0 TWO THREE 1.414213562 ONE 1";
const SAVER: &[u8] = b"10 OPEN #1:\"DSK1.GAMF\",OUTPUT :: PRINT #1:99 :: CLOSE #1\n";

#[test]
fn every_form_runs_and_has_the_same_bytes_each_time() {
    let scratch = Scratch::with(&[("hello.bas", &padded(HELLO, 12_000))]);
    let sizes = Geometry::STANDARD.map(|(size, _)| (format!("{size}.dsk --size {size}"), format!("{size}.dsk")));
    let others = [("a8.bin", "a8.bin"), ("a.rpk", "a.rpk"), ("ea5 --format ea5", "ea5/HELLO")];
    for (options, file) in sizes.into_iter().chain(others.map(|(options, file)| (options.into(), file.into()))) {
        let build = || scratch.run(&format!("build hello.bas -o {options}")).map(|_| scratch.read(&file)).unwrap();
        assert!(build() == build(), "{file}");
        assert_eq!(shows(&scratch, &file), "HELLO .25", "{file}");
    }
    assert_eq!(image(&scratch, "dsdd80.dsk").geometry(), Geometry::DSDD80);
}

#[test]
fn an_xb_program_is_one_file_where_that_fits_and_otherwise_a_loader() {
    let long = FileKind::Records(RecordFormat::IV254);
    for (bytes, kind, count) in [(100, FileKind::Program, 1), (12_000, long, 1), (22_000, FileKind::Program, 5)] {
        let scratch = Scratch::with(&[("hello.bas", &padded(HELLO, bytes))]);
        (0..2).for_each(|_| drop(scratch.run("build hello.bas --format xb -o out").unwrap()));
        let folder = scratch.0.path().join("out");
        let file = Headed::read(&scratch.read("out/HELLO")).unwrap().unwrap().file;
        assert_eq!((file.kind(), fs::read_dir(&folder).unwrap().count()), (kind, count));
        let mut session = start_as_xb(&file, &Machine { disks: vec![folder], ..Machine::default() });
        session.steps(&[Step::Wait("HELLO .25".into())]).unwrap();
    }
}

#[test]
fn programs_that_run_each_other_do_so_in_every_form() {
    let [one, two] = [PART1, PART2].map(|part| padded(part, 9000));
    let scratch = Scratch::with(&[("part1.bas", &one), ("part2.bas", &two), ("part3.bas", PART3)]);
    assert_eq!(shows(&scratch, "part1.bas"), WHOLE_ROUND);
    for output in ["all.dsk", "all8.bin", "all.rpk"] {
        scratch.run(&format!("build part1.bas part2.bas -o {output}")).unwrap();
        assert_eq!(shows(&scratch, output), WHOLE_ROUND, "{output}");
    }
    assert_eq!(names(&image(&scratch, "all.dsk")), "LOAD PART1 PART1_A PART1_B PART2 PART2_A PART2_B PART3");
    let second = "--cart all8.bin --do boot:3 --do wait:ONE --do screen";
    assert!(shows(&scratch, second).starts_with("TWO THREE"));

    scratch.run("build part1.bas --name LOAD --format xb -o xb").unwrap();
    let file = Headed::read(&scratch.read("xb/LOAD")).unwrap().unwrap().file;
    let mut session = start_as_xb(&file, &Machine { disks: vec![scratch.0.path().join("xb")], ..Machine::default() });
    session.run_to_end().unwrap();
    assert_eq!(words(&session.screen()), WHOLE_ROUND);
}

#[test]
fn a_disk_of_basic_programs_runs_and_builds_whole_and_is_not_changed() {
    let scratch = Scratch::with(&[("load.bas", PART1), ("part2.bas", PART2), ("part3.bas", PART3), ("NOTES", b"A\n")]);
    let save = ["list load.bas --format program -o LOAD", "list part2.bas --format long -o PART2"];
    for command in save.into_iter().chain(["disk new old.dsk", "disk add old.dsk LOAD PART2 part3.bas NOTES"]) {
        scratch.run(command).unwrap();
    }
    let before = scratch.read("old.dsk");
    assert_eq!(shows(&scratch, "old.dsk"), WHOLE_ROUND);
    scratch.run("build old.dsk --add old.dsk -o new.dsk").unwrap();
    assert_eq!(shows(&scratch, "new.dsk"), WHOLE_ROUND);
    assert!(names(&image(&scratch, "new.dsk")).contains("NOTES"));
    scratch.assert_refuses("build old.dsk -o old.dsk", "is the input");
    assert!(scratch.read("old.dsk") == before);
}

#[test]
fn run_of_what_is_no_machine_code_is_an_error() {
    let scratch = Scratch::with(&[("a.bas", b"10 RUN \"DSK1.B\"\n"), ("other.bas", HELLO)]);
    for command in ["list other.bas --format program -o SAVED", "build a.bas -o a.dsk", "disk add a.dsk SAVED --name B"]
    {
        scratch.run(command).unwrap();
    }
    assert_eq!(shows(&scratch, "a.dsk --do sleep:5 --do screen"), "* I/O ERROR 50 IN 10");
}

#[test]
fn a_rebuild_keeps_what_the_program_saved() {
    let scratch = Scratch::with(&[("game.bas", &padded(SAVER, 9000)), ("small.bas", HELLO), ("LEVELS", b"1\n")]);
    scratch.run("build game.bas -o game.dsk --size dssd --add LEVELS").unwrap();
    shows(&scratch, "game.dsk");
    assert_eq!(names(&image(&scratch, "game.dsk")), "GAME GAME_A GAME_B GAMF LEVELS LOAD");
    let said = scratch.run("build small.bas --name GAME -o game.dsk").unwrap();
    assert!(said.contains("kept GAMF, LEVELS"), "{said}");
    let disk = image(&scratch, "game.dsk");
    assert_eq!((names(&disk).as_str(), disk.geometry()), ("GAME GAMF LEVELS LOAD", Geometry::DSSD));
    assert_eq!(disk.read(&"GAMF".parse().unwrap()).unwrap().records().unwrap(), [b" 99 "]);
}

#[test]
fn what_is_not_from_a_build_is_replaced_only_by_force() {
    let scratch = Scratch::with(&[("hello.bas", HELLO), ("junk.dsk", b"notes"), ("HELLO", b"notes\n")]);
    for command in ["list hello.bas --format program -o LOAD", "disk new mine.dsk", "disk add mine.dsk LOAD"] {
        scratch.run(command).unwrap();
    }
    for (output, file) in [("mine.dsk", "mine.dsk"), ("junk.dsk", "junk.dsk"), (". --format ea5", "HELLO")] {
        let before = scratch.read(file);
        scratch.assert_refuses(&format!("build hello.bas -o {output}"), "--force replaces it");
        assert!(scratch.read(file) == before);
        scratch.run(&format!("build hello.bas -o {output} --force")).unwrap();
        assert_eq!(shows(&scratch, file), "HELLO .25");
    }
}

#[test]
fn what_cannot_be_built_is_refused_by_name() {
    let scratch = Scratch::with(&[("hello.bas", HELLO), ("HELLO", b"A\n"), ("LARGE", &[0; 100_000])]);
    scratch.assert_refuses("build hello.bas hello.bas -o a8.bin", "two files would have the name HELLO");
    scratch.assert_refuses("build hello.bas -o a.dsk --add HELLO", "two files would have the name HELLO");
    scratch.assert_refuses("build hello.bas -o a.dsk --add LARGE", "--size gives a larger disk");
    scratch.assert_refuses("build hello.bas -o a.rpk --add LARGE", "holds no files");
    scratch.assert_refuses("build hello.bas -o a.dsk --format xb", "must be a folder");
    scratch.assert_refuses("build hello.bas -o a", "must end in");
    assert!(!scratch.0.path().join("a.dsk").exists());
}

#[test]
fn a_listing_with_overlays_is_not_assembled_into_something_else() {
    let source: String =
        (1..900).map(|n| format!("{n} IF RND>.{n} THEN PRINT \"ROW {n} OF A PROGRAM WITH MANY\"\n")).collect();
    let scratch = Scratch::with(&[("long.bas", source.as_bytes())]);
    scratch.run("build long.bas -o long.a99").unwrap();
    scratch.assert_refuses("asm long.a99 -o long.dsk", "has overlays");
}

#[test]
fn the_screen_step_shows_screen2_s_text_among_a_picture() {
    let source = b"10 CALL LINK(\"SCRN2\"):: CALL HCHAR(1,1,199,768):: CALL LINK(\"DISPLY\",5,5,\"HELLO\")\n";
    assert!(shows(&Scratch::with(&[("a.bas", source)]), "a.bas").contains("~HELLO~"));
}

#[test]
fn packed_programs_run_each_other_in_every_form_and_can_be_profiled() {
    let scratch = Scratch::with(&[("load.bas", PART1), ("part2.bas", PART2), ("part3.bas", PART3)]);
    for output in ["a.dsk", "a8.bin"] {
        scratch.run(&format!("build load.bas --opt size -o {output}")).unwrap();
    }
    for machine in ["a.dsk", "a8.bin", "load.bas --opt size"] {
        let screen = scratch.run(&format!("run --headless {machine} --do wait:THREE --do sleep:20 --do screen"));
        assert!(words(&screen.unwrap()).contains(WHOLE_ROUND), "{machine}");
    }
    assert!(scratch.run("profile load.bas --opt size").unwrap().contains("SQR(2)"));
}

#[test]
fn a_headless_run_of_any_output_fails_if_the_program_does() {
    let scratch = Scratch::with(&[("good.bas", HELLO), ("bad.bas", b"10 PRINT LOG(0)\n")]);
    for form in [".dsk", "8.bin"] {
        for name in ["good", "bad"] {
            scratch.run(&format!("build {name}.bas -o {name}{form}")).unwrap();
        }
        assert_eq!(shows(&scratch, &format!("good{form}")), "HELLO .25");
        scratch.assert_refuses(&format!("run --headless bad{form}"), "the program ended in an error");
    }
}
