//! `xb99 debug` as a process.

use assert_cmd::Command;

use crate::harness::{Folder, TOUR};

const DEBUG: [&str; 5] = ["debug", "game.bas", "--headless", "--script", "script"];

fn script(program: &str, commands: &str, options: &[&str]) -> String {
    let folder = Folder::with(program);
    folder.write("script", &commands.replace("; ", "\n"));
    folder.run(&[&DEBUG, options].concat())
}

/// The answers to commands from a pipe, where an error ends nothing, and the complaints.
fn piped(folder: &Folder, commands: &str, options: &[&str]) -> (String, String) {
    let mut command = Command::from_std(folder.command(&[&DEBUG[..3], options].concat()));
    let output = command.write_stdin(commands.replace("; ", "\n")).unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_session_reads_the_same_at_every_level() {
    let commands = "break 300 if I=3; continue; where; variables; finish; step; where; print B; frame 1; print M(1); \
        reverse-step; delete; watch A; continue; continue; reverse-continue; delete; reverse-finish; next; \
        print SQ(I)+LEN(N$); set N$=\"AB\"&N$; continue; type 7\\n; break 180; continue; continue; list; print Q; \
        reverse-next; reverse-next; watch Q; reverse-continue; continue; delete; continue; continue";
    let plain = script(TOUR, commands, &["--opt", "none"]);
    insta::assert_snapshot!(plain);
    assert_eq!(script(TOUR, commands, &["--opt", "speed"]), plain);
}

#[test]
fn a_breakpoint_on_an_inlined_call_stops_in_that_call_alone() {
    let program =
        "10 FOR I=1 TO 300\n20 GOSUB 90\n30 S=S+I\n40 GOSUB 90\n50 NEXT I\n60 PRINT S;G :: END\n90 G=G+2 :: RETURN";
    let printed = script(program, "break 40 if I=2; c; where; p G", &[]);
    assert!(printed.contains("#1 40 GOSUB 90") && printed.ends_with("\n6\n"), "{printed}");
}

#[test]
fn what_is_set_is_what_the_program_goes_on_with() {
    let program = "100 N=2 :: DIM A$(2)\n110 FOR I=1 TO N\n120 PRINT X;A$(1)\n130 NEXT I";
    let commands = "break 120; c; set X=1/8; set A$((0=0)AND 1)=RPT$(\"Z\",3); set N=9; delete; c; screen; rc; p X";
    let printed = script(program, commands, &[]);
    assert_eq!(printed.matches(".125 ZZZ").count(), 2, "{printed}");
    assert!(printed.ends_with("> p X\n0\n"), "{printed}");
}

#[test]
fn a_project_has_breakpoints_by_file_and_row_and_its_constants() {
    let folder = Folder::with("CONST X=2,LAST=X+1\nINCLUDE \"lib/show.bas\"\nFOR I=1 TO 9\nCALL SHOW(I)\nNEXT I");
    std::fs::create_dir(folder.path("lib")).unwrap();
    folder.write("lib/show.bas", "SUB SHOW(N)\n\nPRINT N\nSUBEND");
    let commands = "b show.bas:2 if N=LAST; c; p N*X; d; b game.bas:4; c; p I; b lib/show.bas:9; b none.bas:1; set X=1";
    let (printed, errors) = piped(&folder, commands, &["--opt", "none"]);
    assert!(printed.contains("show.bas:3) PRINT N\n6\n") && printed.ends_with(":4) CALL SHOW(I)\n4\n"), "{printed}");
    for complaint in ["no statement from row 9 on", "no program or file none.bas", "`X` is no variable"] {
        assert!(errors.contains(complaint), "{errors}");
    }
}

#[test]
fn only_a_numbered_program_is_thought_to_need_integer() {
    for (program, is_hinted) in [("10 DIM A(2)\n20 I=3 :: A(I)=1", true), ("DIM A(2)\nI=3 :: A(I)=1", false)] {
        let said = String::from_utf8(Folder::with(program).output(&["run", "game.bas", "--headless"]).stderr).unwrap();
        assert_eq!(said.contains("--integer"), is_hinted, "{said}");
    }
}

#[test]
fn numbers_are_not_set_in_optimised_code() {
    let (printed, errors) = piped(&Folder::with(TOUR), "s; set I=9; p I", &[]);
    assert!(errors.contains("debug with --opt none") && printed.ends_with("0\n"), "{printed}{errors}");
}

#[test]
fn a_trapped_error_stops_unless_told_not_to() {
    let program = "100 ON ERROR 130\n110 GOSUB 120\n120 CALL HCHAR(0,1,2)\n130 END";
    assert!(script(program, "c; s; bt", &[]).ends_with(
        "* BAD VALUE, which ON ERROR will handle\nin 120 CALL HCHAR(0,1,2)\n> s\n=> 130 END\n\
         > bt\n#0 130 END\n#1 120 CALL HCHAR(0,1,2)\n#2 110 GOSUB 120\n"
    ));
    assert!(script(program, "errors untrapped; c", &[]).contains("> c\nThe program has ended\n"));
}

#[test]
fn going_back_never_repeats_what_a_device_did() {
    let folder = Folder::with("100 OPEN #1:\"PIO\",OUTPUT\n110 PRINT #1:\"ONCE\"\n120 CLOSE #1\n130 X=1\n140 X=2");
    let (printed, _) = piped(&folder, "c; rc; p X; c", &["--pio", "printed"]);
    assert!(printed.contains("as far back as it goes") && printed.contains("=> 130 X=1\n0\n"), "{printed}");
    assert_eq!(std::fs::read_to_string(folder.path("printed")).unwrap().matches("ONCE").count(), 1);
}

#[test]
fn another_program_is_not_taken_for_this_one() {
    let folder = Folder::with("100 X=5 :: RUN \"DSK1.OTHER\"");
    folder.write("elsewhere.bas", "100 PRINT 1");
    folder.run(&["build", "elsewhere.bas", "--name", "OTHER", "-o", "other.dsk"]);
    let (printed, errors) = piped(&folder, "c; p X; c", &["--disk", "other.dsk"]);
    assert!(printed.ends_with("machine code that is no part of it\n"), "{printed}");
    assert!(errors.contains("no longer in memory") && errors.contains("the program is over"), "{errors}");
}

#[test]
fn completions_name_the_subcommands() {
    assert!(Folder::with("").run(&["completions", "fish"]).contains("-a \"debug\""));
}

#[test]
fn an_endless_program_gives_the_prompt_back() {
    assert!(script("100 I=I+1 :: GOTO 100", "c 0.5", &[]).contains("The time is up"));
    assert!(script("100 GOTO 100", "c", &[]).contains("loops on itself"));
}

#[test]
fn labels_and_subs_name_lines() {
    let printed = script("A=1\nAGAIN:\nCALL P\nEND\nSUB P\nB=2\nSUBEND", "b again; b p; c; c", &[]);
    assert!(
        printed.ends_with("Breakpoint 1\n=> 110 (game.bas:3) CALL P\n> c\nBreakpoint 2\n=> 140 (game.bas:6) B=2\n"),
        "{printed}"
    );
}

#[test]
fn the_machine_can_be_looked_at_without_disturbing_it() {
    let folder = Folder::with("100 CALL SPRITE(#1,65,2,10,20)\n110 DISPLAY AT(1,1):\"A\"\n120 END");
    let looks = "n; n; registers; picture patterns p.png; picture sprites s.png; picture screen t.png; registers; \
        sprites; vram 2 1; memory >A000 2; disassemble NEXT_CODE 2; si; rsi; registers";
    let (printed, errors) = piped(&folder, looks, &[]);
    let clocks: Vec<_> = printed.lines().filter(|row| row.starts_with("PC")).collect();
    assert_eq!((clocks.len(), clocks[0], clocks[0], &*errors), (3, clocks[1], clocks[2], ""));
    for expected in ["     1    8      19      161       1", ">0002  A1", ">A000  04 60", "MOV  *R14+,R0"] {
        assert!(printed.contains(expected), "{expected}\n{printed}");
    }
    let [patterns, sprites, screen] = ["p.png", "s.png", "t.png"].map(|it| std::fs::read(folder.path(it)).unwrap());
    assert!(patterns != screen && sprites != screen);
}

#[test]
fn bad_commands_are_explained() {
    let commands = "frob; b 105; b 130 if ZZ; b 130 I; p 1+; p A(9); p A+1; p 1/0; p RND; set 3=4; set N$=1; set A=1; \
        finish; frame 4; delete 7; memory é; vram >7000; picture x y.png; c soon; type é; watch";
    let folder = Folder::with(TOUR);
    insta::assert_snapshot!(piped(&folder, commands, &[]).1);
    folder.write("script", "s\nfrob\ns");
    assert!(folder.refusal(&DEBUG).contains("in row 2 of the script"));
}
