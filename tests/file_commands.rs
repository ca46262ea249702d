//! `xb99 disk`, `xb99 list` and `xb99 asm`, as processes in a scratch folder.

mod scratch;

use disks::{Disk, Geometry, Image, TiFile};
use scratch::Scratch;

#[test]
fn files_go_onto_a_disk_and_come_back() {
    let scratch = Scratch::with(&[("notes.txt", b"ONE\r\nTWO\r\n"), ("code.bin", &[0, 1, 2]), ("table", &[7; 76])]);
    for step in [
        "disk new work.dsk --size dssd",
        "disk add work.dsk notes.txt code.bin",
        "disk add work.dsk table --type IF38 --name A/B",
        "disk rename work.dsk CODE X",
        "disk extract work.dsk --as plain -o plain",
        "disk extract work.dsk X --as v9t9",
        "disk remove work.dsk X",
        "disk add work.dsk X",
    ] {
        scratch.run(step).unwrap();
    }
    insta::assert_snapshot!(scratch.run("disk list work.dsk").unwrap(), @r"
    WORK: 712 of 720 sectors free
    A/B            2  INT/FIX 38
    NOTES          2  DIS/VAR 80
    X              2  PROGRAM
    ");
    assert_eq!(
        ["plain/NOTES", "plain/X", "plain/A.B"].map(|it| scratch.read(it)),
        [&b"ONE\nTWO\n"[..], &[0, 1, 2], &[7; 76]]
    );
    assert_eq!(scratch.run("disk check work.dsk").unwrap(), "work.dsk is sound\n");
}

#[test]
fn nothing_is_replaced_unasked_and_a_failed_command_changes_nothing() {
    let scratch = Scratch::with(&[("A", b"OLD\n"), ("B", b"B\n"), ("HUGE", &[0; 100_000]), ("WIDE", &[b'W'; 81])]);
    scratch.run("disk new d.dsk").unwrap();
    scratch.run("disk add d.dsk A").unwrap();
    let before = scratch.read("d.dsk");
    scratch.assert_refuses("disk new d.dsk", "d.dsk exists");
    scratch.assert_refuses("disk add d.dsk B A", "the disk has a file A");
    scratch.assert_refuses("disk add d.dsk B HUGE", "HUGE needs 392 sectors");
    scratch.assert_refuses("disk add d.dsk WIDE", "record 1 has 81 bytes");
    scratch.assert_refuses("disk add d.dsk B B --force", "two of the files would be named B");
    scratch.assert_refuses("disk remove d.dsk A B", "there is no file B");
    scratch.assert_refuses("disk extract d.dsk", "A exists");
    scratch.assert_refuses("disk list A", "not a sector image");
    assert_eq!((scratch.read("d.dsk"), scratch.read("A")), (before, b"OLD\n".into()));

    scratch.run("disk add d.dsk B --name A --force").unwrap();
    scratch.run("disk extract d.dsk --as plain --force").unwrap();
    assert_eq!(scratch.read("A"), b"B\n");
}

#[test]
fn a_name_on_a_disk_cannot_leave_the_folder_or_drive_the_terminal() {
    let mut image = Image::format(&"D".parse().unwrap(), Geometry::SSSD);
    image.write(&"X".parse().unwrap(), &TiFile::program(b"!").unwrap()).unwrap();
    let mut bytes = image.into_bytes();
    bytes[0x200..0x206].copy_from_slice(b"../\x1B[H");
    bytes[0x38 + 20] = 1;
    let scratch = Scratch::with(&[("d.dsk", &bytes)]);
    scratch.run("disk extract d.dsk --as plain -o out").unwrap();
    assert_eq!(scratch.read("out/%2E%2E%2F%1B[H"), b"!");
    assert!(scratch.run("disk list d.dsk").unwrap().contains("../\\x1B[H"));
    scratch.assert_refuses("disk check d.dsk", "d.dsk is damaged");
}

#[test]
fn a_label_source_is_saved_and_listed_from_a_disk() {
    let scratch = Scratch::with(&[("hello.bas", b"again:\n  print \"Hi\" :: goto again\n")]);
    for format in ["program", "long", "merge", "text"] {
        scratch.run(&format!("list hello.bas --format {format} -o HELLO --force")).unwrap();
        scratch.run("disk new d.dsk --force").unwrap();
        scratch.run("disk add d.dsk HELLO").unwrap();
        assert_eq!(scratch.run("list d.dsk").unwrap(), "100 PRINT \"Hi\" :: GOTO 100\n");
    }
    scratch.assert_refuses("list hello.bas -o HELLO", "HELLO exists");
    scratch.assert_refuses("list hello.bas --format program", "--output");
}

#[test]
fn every_finding_is_shown_in_its_row() {
    let scratch = Scratch::with(&[("bad.bas", "10 END\n20 PRINT \"€\"\n10 GOTO10\n".as_bytes()), ("empty.bas", b"")]);
    let shown = ["list bad.bas", "list empty.bas"].map(|command| scratch.run(command).unwrap_err());
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn an_error_is_not_lost_among_many_warnings() {
    let text = (1..=300).map(|number| format!("{number} A\n")).collect::<String>() + "STRAY ROW\n400 END\n";
    let shown = Scratch::with(&[("noisy.bas", text.as_bytes())]).run("list noisy.bas").unwrap_err();
    assert!(shown.contains("this row has no line number") && shown.contains("101 more are not shown"));
}

/// Starts in its middle, and shows text that is in the other half of the 32K.
const GREETER: &[u8] = b"       REF  VDPWA,VDPWD
ADDRESS BYTE >00,>40
SPACE  BSS  32
START  LIMI 0
       LWPI SPACE
       MOVB @ADDRESS,@VDPWA
       MOVB @ADDRESS+1,@VDPWA
       LI   R1,WORDS
NEXT   MOVB *R1+,@VDPWD
       JNE  NEXT
       JMP  $
       COPY \"DSK1.WORDS\"
       END  START
";

#[test]
fn assembly_runs_from_a_disk_and_from_a_cartridge() {
    let scratch =
        Scratch::with(&[("greet.a99", GREETER), ("WORDS", b" AORG >2800\nWORDS TEXT 'ASSEMBLED'\n BYTE 0\n")]);
    for output in ["greet.dsk", "greet8.bin"] {
        scratch.run(&format!("asm greet.a99 -o {output}")).unwrap();
        let screen =
            scratch.run(&format!("run {output} --headless --limit 20 --do wait:ASSEMBLED --do screen")).unwrap();
        assert!(screen.starts_with("ASSEMBLED"), "{screen}");
    }
}

#[test]
fn a_compiled_programs_listing_assembles_to_a_program_that_runs_alike() {
    let scratch = Scratch::with(&[("third.bas", b"10 READ A :: PRINT A/3\n20 DATA 1\n")]);
    scratch.run("build third.bas -o third.a99").unwrap();
    scratch.run("asm third.a99 -o third.dsk").unwrap();
    scratch.run("run third.dsk --headless --limit 20 --do wait:.3333333333").unwrap();
}

#[test]
fn a_rom_is_written_raw_and_mistakes_have_their_rows() {
    let scratch = Scratch::with(&[
        ("rom.a99", b" AORG >6000\n DATA >AA01\n BSS 2\n BYTE 7\n"),
        ("bad.a99", b" NOP\r\n BLWP @VSBX\r\n"),
        ("empty.a99", b"* Nothing\n"),
        ("astray.a99", b" NOP\n END >2000\n"),
    ]);
    scratch.run("asm rom.a99 --raw -o rom8.bin").unwrap();
    assert_eq!(scratch.read("rom8.bin"), [0xAA, 1, 0, 0, 7]);
    scratch.assert_refuses("asm rom.a99 -o rom.dsk", "the code at >6000 is not all in the 32K");
    scratch.assert_refuses("asm bad.a99 -o bad.dsk", "`VSBX` is not defined\n --> bad.a99:2:1");
    scratch.assert_refuses("asm empty.a99 -o empty.dsk", "has no code");
    scratch.assert_refuses("asm astray.a99 -o astray.dsk", "END names >2000");
}

/// It sounds the console's tone, and loads the file A.
const USES_UTILITIES: &str = " DEF GO\n REF GPLLNK,DSRLNK,VMBW,VSBR
GO LWPI >3F00\n CLR R0\n MOVB R0,@>837C\n BLWP @GPLLNK\n DATA >34\n LI R0,>1000\n LI R1,PAB\n LI R2,s#PAB\n BLWP @VMBW
 LI R0,>1009\n MOV R0,@>8356\n BLWP @DSRLNK\n DATA 8\n .ifdef ALONE\n JMP $\n .endif\n CLR @>837C\n LWPI >83E0\n B @>6A
PAB DATA >0500,34,0,100\n BYTE 0\n STRI 'DSK1.A'\nLAST END GO\n";

#[test]
fn editor_assemblers_utilities_serve_a_program_and_a_link() {
    let file = disks::TiFile::program(&b"LOADED".map(|letter| letter + 96)).unwrap().to_tifiles(&"A".parse().unwrap());
    let program = b"10 CALL CLEAR :: CALL LINK(\"GO\"):: CALL LINK(\"GO\"):: DISPLAY AT(3,1):\"BACK\"";
    let scratch = Scratch::with(&[("go.a99", USES_UTILITIES.as_bytes()), ("A", &file), ("p.bas", program)]);
    scratch.run("asm go.a99 -D ALONE -o go8.bin").unwrap();
    scratch.run("run go8.bin --disk . --headless --limit 20 --do wait:LOADED").unwrap();
    assert!(scratch.run("run p.bas --link go.a99 --disk . --headless").unwrap().contains("LOADED\n  BACK"));
}

#[test]
fn copies_are_found_beside_their_file_and_in_other_folders() {
    let scratch = Scratch::with(&[("rom.a99", b" BANK 0,>6000\n COPY \"sub\\a.asm\"\n BANK 2\n COPY \"DSK1.B\"\n")]);
    for (path, bytes) in [("sub/a.asm", &b" BCOPY \"raw\""[..]), ("sub/raw", b"\xFF\0\x01"), ("lib/b.asm", b" BYTE 7")]
    {
        std::fs::create_dir_all(scratch.0.path().join(path).parent().unwrap()).unwrap();
        std::fs::write(scratch.0.path().join(path), bytes).unwrap();
    }
    scratch.assert_refuses("asm rom.a99 --raw -o rom8.bin", "cannot copy `DSK1.B`");
    scratch.run("asm rom.a99 -I lib --raw -o rom8.bin").unwrap();
    let rom = scratch.read("rom8.bin");
    assert_eq!((rom.len(), &rom[..3], rom[0x4000]), (0x8000, &[0xFF, 0, 1][..], 7));
}

#[test]
fn a_source_may_have_any_line_ends_and_names_that_nothing_needs() {
    let scratch = Scratch::with(&[("a.a99", "* old Mac\r DEF SLOAD\r\u{A0}DATA\u{A0}1\r DATA 2\r".as_bytes())]);
    scratch.run("asm a.a99 --raw -o a8.bin").unwrap();
    assert_eq!(scratch.read("a8.bin"), [0, 1, 0, 2]);
}

#[test]
fn option_5_files_are_cut_and_ended_as_xas99_does_it() {
    let (long, apart) = (
        b"GO DATA 1\n BSS >2000\n DATA 2\n BSS 8\n END GO",
        b" AORG >B000\nGO DATA VSBW\n AORG >6000\n BYTE 2\n END GO",
    );
    let scratch = Scratch::with(&[("long.a99", long), ("apart.a99", apart)]);
    let files = |arguments: &str| {
        scratch.run(&format!("asm {arguments} --name PA --format ea5 -o out")).unwrap();
        let file = |name| disks::Headed::read(&scratch.read(name)).unwrap().unwrap().file.bytes().to_vec();
        (file("out/PA"), file("out/PB"))
    };
    let (first, second) = files("long.a99");
    assert_eq!((first.len(), &first[..8]), (0x2000, &[0xFF, 0xFF, 0x20, 0, 0xA0, 0, 0, 1][..]));
    assert_eq!(second, [0, 0, 0, 20, 0xBF, 0xFA, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, 0]);
    assert_eq!(files("apart.a99 --raw"), (vec![0xFF, 0xFF, 0, 7, 0x60, 0, 2], vec![0, 0, 0, 8, 0xB0, 0, 0, 0]));
}

#[test]
fn a_name_that_no_linked_file_defines_draws_a_warning() {
    let scratch = Scratch::with(&[
        ("go.a99", b" DEF GO\nGO RT\n END\n"),
        ("right.bas", b"10 CALL LINK(\"GO\")"),
        ("wrong.bas", b"10 CALL LINK(\"GOO\")"),
    ]);
    scratch.run("check right.bas --link go.a99 --deny-warnings").unwrap();
    scratch.assert_refuses("check wrong.bas --link go.a99 --deny-warnings", "no linked file defines GOO");
}

#[test]
fn a_linked_source_may_end_its_rows_with_returns_alone() {
    let source = format!(" DEF GO\rGO DATA {}1\r END\r", "1000,".repeat(20));
    let scratch = Scratch::with(&[("go.a99", source.as_bytes()), ("p.bas", b"10 CALL LINK(\"GO\")")]);
    scratch.run("check p.bas --link go.a99 --deny-warnings").unwrap();
}

#[test]
fn the_refusal_of_a_huge_file_is_short() {
    let (rows, row) = ("A B\n".repeat(1000), "A".repeat(10_000));
    let scratch = Scratch::with(&[
        ("rows.a99", rows.as_bytes()),
        ("row", row.as_bytes()),
        ("p.bas", b"10 END"),
        ("music.sxb", b"INCLUDE MUSIC \"row\" AS M"),
    ]);
    scratch.assert_refuses("check p.bas --link rows.a99", "and 980 more");
    scratch.assert_refuses("check music.sxb", &format!("Row 1: {}\n", &row[..200]));
}

#[test]
fn a_listing_has_no_name_that_is_too_long_for_the_interpreter() {
    let source = "PLAYER_POSITION=1 :: PLAYER_POSITION_X=2 :: PLAYER_POSITION_Y=PLAYER_POSITION_X
CALL DRAW_THE_WHOLE_SCREEN(NAME_OF_THE_PLAYER$)
DATA AN_ITEM_THAT_IS_NO_NAME
SUB DRAW_THE_WHOLE_SCREEN(A$)
SUBEND";
    let scratch = Scratch::with(&[("p.sxb", source.as_bytes())]);
    scratch.run("list p.sxb -o p.bas").unwrap();
    assert_eq!(
        String::from_utf8(scratch.read("p.bas")).unwrap(),
        "100 PLAYER_POSITION=1 :: PLAYER_POSITIO6=2 :: PLAYER_POSITIO7=PLAYER_POSITIO6
110 CALL DRAW_THE_WHOLE_(NAME_OF_THE_PL$)
120 DATA AN_ITEM_THAT_IS_NO_NAME
130 SUB DRAW_THE_WHOLE_(A$)
140 SUBEND
"
    );
}
