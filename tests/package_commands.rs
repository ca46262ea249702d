//! `--link`, `xb99 soundlist` and `xb99 compress`.

mod scratch;

use scratch::Scratch;

const PROGRAM: &[u8] = include_bytes!("conformance/assembly/utilities.bas");
const ROUTINES: &[u8] = include_bytes!("conformance/assembly/routines.a99");

#[test]
fn machine_code_beside_a_program_gives_the_interpreters_results() {
    let scratch = Scratch::with(&[("p.bas", PROGRAM), ("routines.a99", ROUTINES)]);
    for level in ["none", "size", "speed"] {
        let output = scratch.run(&format!("run --headless p.bas --opt {level} --do done --do screen")).unwrap();
        assert!(output.contains(include_str!("conformance/assembly/utilities.screen")), "{output}");
    }
}

#[test]
fn object_code_is_relocated_and_its_references_filled_in() {
    // LI R0,98 / MOV @CHAR,R1 / BLWP @VSBW / RT / CHAR DATA 'A'+96*256
    let object = b"00010        A0000B0200B0062BC060C000EB0420B0000B045BBA1007F000F\n50000STAMP 3000AVSBW  7F000F\n:\n";
    let scratch = Scratch::with(&[("p.bas", b"10 CALL LINK(\"STAMP\")"), ("o", object), ("cut", &object[..30])]);
    assert_eq!(scratch.run("run --headless p.bas --link o").unwrap().trim(), "A");
    scratch.assert_refuses("check p.bas --link cut", "record 1 of the object code is damaged");
}

#[test]
fn code_that_cannot_be_linked_is_refused() {
    let files: [(&str, &[u8]); 4] = [
        ("p.bas", PROGRAM),
        ("large", b" BSS 7000\n"),
        ("high", b" AORG >A000\n DATA 1\n"),
        ("bad", b" RT\n B @NOWHERE\n"),
    ];
    let scratch = Scratch::with(&files);
    scratch.assert_refuses("check p.bas", "loads DSK1.ROUTINES, which is not beside it");
    scratch.assert_refuses("check p.bas --link large", "more than the 6,924 free bytes");
    scratch.assert_refuses("check p.bas --link high", ">A000 is not in the free part");
    scratch.assert_refuses("check p.bas --link bad", "line 2");
}

#[test]
fn the_example_game_has_the_sound_lists_of_its_music() {
    let scratch = Scratch::with(&[
        ("m.bas", include_bytes!("../examples/crystal-cave-music.bas")),
        ("x.bas", b"1 CALL SOUND(D,440,0)"),
    ]);
    let lines = scratch.run("soundlist m.bas").unwrap();
    let (names, data) = lines.split_once('\n').unwrap();
    let game = include_str!("../examples/crystal-cave.bas");
    assert!(game.contains(&names["30000".len()..]) && game.ends_with(data), "{lines}");
    scratch.run("soundlist m.bas --merge -o TUNE").unwrap();
    assert_eq!(scratch.run("list TUNE").unwrap().lines().count(), lines.lines().count());
    scratch.assert_refuses("soundlist m.bas --address 3000", "don't fit at 3000");
    scratch.assert_refuses("soundlist x.bas", "needs constants");
}

#[test]
fn a_compressed_picture_or_run_shows_the_same_picture() {
    let drawing = "10 CALL LINK(\"SCRN2\"):: CALL LINK(\"COLOR2\",5,7,11,6,3,2):: CALL LINK(\"DISPLY\",2,1,\"ABC HIJ xyz \",3,40)";
    let scratch = Scratch::with(&[("drawing.bas", drawing.as_bytes())]);
    let show = |name: &str| {
        scratch.run(&format!("run --headless {name}.bas --do sleep:2 --do png:{name}.png")).unwrap();
        scratch.read(&format!("{name}.png"))
    };
    let wanted = show("drawing");
    for source in ["drawing.png", "drawing.bas"] {
        let reader = "10 CALL LINK(\"SCRN2\")\n20 READ A$ :: IF A$<>\"\" THEN CALL LINK(\"CWRITE\",A$):: GOTO 20\n";
        let copy = reader.to_string() + &scratch.run(&format!("compress {source}")).unwrap();
        std::fs::write(scratch.0.path().join("copy.bas"), copy).unwrap();
        assert!(show("copy") == wanted, "{source}");
    }
    std::fs::write(scratch.0.path().join("harbour.png"), include_bytes!("../docs/images/harbour.png")).unwrap();
    scratch.assert_refuses("compress harbour.png", "more than two colours");
}

#[test]
fn programs_that_runl1_goes_to_are_found_and_built_in() {
    // Together they are larger than memory.
    let part = |last: &str| {
        let lines = (1..=120).map(|line| format!("{line} T=T+POS(\"{line:0>99}\",A$,1)\n"));
        format!("{}200 {last}\n", lines.collect::<String>())
    };
    let part1 = part("PRINT \"ONE\" :: CALL LINK(\"RUNL1\",\"DSK1.PART\"&STR$(N+1))");
    let part2 = part("PRINT \"TWO\" :: CALL LINK(\"RUNL1\",\"DSK1.PART3\")");
    let part3 = part("PRINT \"THREE\" :: CALL LINK(\"RUNL1\",\"DSK1.GAME\")");
    let scratch = Scratch::with(&[
        ("game.bas", b"10 A$=\"0\" :: N=N+1 :: IF N=1 THEN CALL LINK(\"RUNL1\",\"DSK1.PART1\")ELSE PRINT T"),
        ("part1.bas", part1.as_bytes()),
        ("part2.bas", part2.as_bytes()),
        ("part3.bas", part3.as_bytes()),
        ("part4.bas", b"10 SUB UNRELATED :: SUBEND"),
    ]);
    for (output, place) in [("game.dsk", "overlays"), ("game8.bin", "in the banks")] {
        assert!(scratch.run(&format!("build game.bas -o {output}")).unwrap().contains(place));
    }
    for program in ["game.bas", "game.dsk", "game8.bin"] {
        let screen = scratch.run(&format!("run --headless {program} --limit 60")).unwrap();
        assert_eq!(screen.split_whitespace().collect::<Vec<_>>(), ["ONE", "TWO", "THREE", "360"], "{program}");
    }
}

#[test]
fn a_fault_in_a_chained_program_is_shown_in_its_own_text() {
    let scratch = Scratch::with(&[
        ("p.bas", b"10 CALL LINK(\"RUNL1\",\"DSK1.Q\")\n20 CALL LINK(\"RUNL1\",\"DSK1.GONE\")"),
        ("q.bas", b"10 PRINT\n20 DEF F=1"),
    ]);
    for said in ["q.bas:2:4", "can't have a DEF", "q.bas has an error", "DSK1.GONE was not found"] {
        scratch.assert_refuses("check p.bas", said);
    }
}
