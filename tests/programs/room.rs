//! A program has the interpreter's room for its numbers, strings and GOSUBs, and uses video memory before the disk.

use xbcompiler::{Compiled, Options};

use crate::harness::{compile, run_basic, run_with, text_of};
use crate::scratch::Scratch;

/// Links most of the runtime.
const MUCH_RUNTIME: &str = "IF LEN(STR$(U))=9 THEN ACCEPT VALIDATE(DIGIT):U :: OPEN #1:\"DSK1.D\",INTERNAL :: INPUT #1:U \
                            :: PRINT USING \"#.#\":SIN(U)+LOG(U)+U^.3";

fn built(source: &str) -> Compiled {
    compile(source.as_bytes(), &Options::default())
}

fn screen(source: &str) -> String {
    run_with(source, &Options::default()).0
}

/// Lines from 1000 on, of about 110 bytes each, which add up their numbers in S.
fn idle_lines(count: usize, word: &str) -> String {
    let text = format!("{word:5}").repeat(18);
    let lines = (0..count).map(|n| format!("{} S=S+{n} :: IF S=-Q THEN PRINT \"{text}\"\n", 1000 + n));
    lines.fold("999 CALL GCHAR(1,1,Q):: S=(Q-32)*9999\n".into(), |text, line| text + &line)
}

fn hot_loops(count: usize) -> String {
    let body = "FOR I=1 TO 9 :: FOR J=1 TO 9 :: M(I,J)=(M(J,I)*3+M(I,J+1)+I*J)AND 63 :: NEXT J :: NEXT I";
    (0..count).map(|n| format!("{} {body}\n", 500 + n)).collect()
}

fn last_row(scratch: &Scratch, machine: &str) -> String {
    let screen =
        scratch.run(&format!("run --headless {machine} --limit 300 --do wait:DONE --do sleep:1 --do screen")).unwrap();
    text_of(&screen).lines().last().unwrap().into()
}

#[test]
fn the_listing_assembles_to_the_image_and_the_store() {
    for idle in [0, 150, 215, 400] {
        let lines = hot_loops(3) + &idle_lines(idle, "IT'S;");
        let compiled = built(&format!("1 {MUCH_RUNTIME}\n2 READ A$ :: DATA \"'\"\n{lines}"));
        let assembled = tms9900::asm::assemble(&compiled.listing()).unwrap();
        assert_eq!(assembled.symbols, compiled.symbols);
        let (image, pieces) = assembled.segments.split_at(compiled.segments.len());
        assert!(image.iter().all(|segment| compiled.segments.contains(segment)));
        assert_eq!((pieces.is_empty(), compiled.store.is_empty()), (idle < 200, idle < 200));
        for piece in pieces {
            assert!(compiled.store.windows(piece.bytes.len()).any(|stored| stored == piece.bytes));
        }
    }
}

#[test]
fn the_runtime_leaves_out_what_a_program_cannot_need() {
    for (label, without, with) in [
        ("FDIV", "INPUT D :: CALL SOUND(D,44733,30,40000,30,-4,0)", "INPUT D :: CALL SOUND(D,44734,30)"),
        ("FPARSE", "READ A,B$ :: PRINT A :: DATA 1,WORD", "READ A,B$ :: PRINT A :: DATA 1.5,WORD"),
        ("LINK_CASSETTE", "OPEN #1:\"DSK1.A\" :: PRINT #1:\"CS1\"", "OPEN #1:\"CS1\",OUTPUT,FIXED"),
        ("LINK_CASSETTE", "DELETE \"DSK1.A\"", "INPUT A$ :: OPEN #1:A$"),
    ] {
        let links =
            |body: &str| built(&format!("1 {}", body.replace(":: DATA", "\n2 DATA"))).symbols.contains_key(label);
        assert_eq!((links(without), links(with)), (false, true), "{with}");
    }
    let read = "1 READ A :: B=A*9999 :: READ A :: PRINT A,B\n2 DATA 9,";
    assert_eq!(run_basic(&format!("{read}WORD")), "* DATA ERROR IN 1");
    assert_eq!(run_basic(&format!("{read}\"1\"")), "* STRING-NUMBER MISMATCH\nIN 1");
}

#[test]
fn a_stack_of_known_depth_takes_no_more() {
    let source = "1 GOSUB 3 :: PRINT N :: END\n3 GOSUB 4 :: GOSUB 4 :: RETURN\n4 CALL A(N):: RETURN\n5 SUB A(N):: N=N+1 :: SUBEND";
    assert!(built(source).memory.stack < 80);
    assert_eq!(run_basic(source), "2");
}

#[test]
fn gosubs_that_never_return_go_as_deep_as_in_the_interpreter() {
    let source = format!(
        "1 DIM A(2000):: A(1)=1/3 :: {MUCH_RUNTIME}\n2 T=T+1 :: IF T>1400 THEN 500\n3 GOSUB 2\n{}900 PRINT T;A(T)",
        hot_loops(30)
    );
    assert_eq!(screen(&source), "1401  0");
}

#[test]
fn strings_have_their_room_beside_xb256() {
    for elements in [1000, 2300] {
        let source = format!(
            "1 DIM S$(100),W({elements}):: CALL LINK(\"SCRN1\"):: W(1)=.5\n{}\
             600 FOR I=1 TO 100 :: S$(I)=S$(0)&RPT$(CHR$(64+(I AND 15)),64):: NEXT I :: CALL LINK(\"SCRN2\"):: CALL LINK(\"SCRN1\")\n\
             610 FOR I=1 TO 100 :: N=N+LEN(S$(I))+ASC(S$(I)):: NEXT I :: PRINT N;W(N AND 1)",
            hot_loops(36)
        );
        let sum: usize = (1..=100).map(|i| 64 + 64 + (i & 15)).sum();
        assert_eq!(screen(&source), format!("{sum}  0"));
    }
}

#[test]
fn numbers_that_fill_the_interpreters_memory_go_on_in_video_memory() {
    let source = format!(
        "1 DIM A(59,48):: {MUCH_RUNTIME}\n2 IF A(59,48)THEN PRINT \"NOT ZEROED\"\n\
         3 FOR I=0 TO 59 :: FOR J=0 TO 48 :: A(I,J)=I+J/4 :: NEXT J :: NEXT I\n\
         4 FOR I=0 TO 59 :: FOR J=0 TO 48 :: S=S+A(I,J):: NEXT J :: NEXT I :: PRINT S :: PRINT A(I,0)"
    );
    let compiled = built(&source);
    assert!(compiled.symbols["FAR_POOL_SIZE"] > 0 && compiled.store.is_empty());
    assert_eq!(run_basic(&source), "104370\n* BAD SUBSCRIPT IN 4");
}

#[test]
fn cold_code_and_data_make_way_for_native_code_and_need_no_other_file() {
    let data: String = (0..60).map(|n| format!("{} DATA {},-{n},{n},WORD {n} OF MANY\n", 2000 + n, n * 300)).collect();
    let source = format!(
        "1 DIM W(900):: W(1)=.5 :: {MUCH_RUNTIME}\n2 FOR I=1 TO 60 :: READ A,B,C,A$ :: T=T+A+B+C+LEN(A$):: NEXT I\n\
         3 FOR K=1 TO 20\n{}990 NEXT K\n{}1900 PRINT \"DONE\";S;T;W(S AND 1)\n{data}",
        hot_loops(20),
        idle_lines(100, "IDLE")
    );
    let compiled = built(&source);
    assert!(compiled.store.is_empty() && compiled.symbols.contains_key("FIND_VIDEO_ITEM"));
    assert!(compiled.memory.video > 3000 && compiled.memory.native > 1500, "{:?}", compiled.memory);
    let scratch = Scratch::with(&[("p.bas", source.as_bytes())]);
    for command in ["build p.bas -o p.dsk", "build p.bas -o p8.bin", "build p.bas -o p.a99", "asm p.a99 -o q.dsk"] {
        scratch.run(command).unwrap();
    }
    for machine in ["p.dsk", "p8.bin", "q.dsk"] {
        assert_eq!(last_row(&scratch, machine), "DONE 4950  531890  0", "{machine}");
    }
}

#[test]
fn a_cartridge_is_32k_unless_its_hot_code_needs_more() {
    for (loops, size) in [(2, 0x8000), (150, 0x10000)] {
        let source = format!(
            "1 {MUCH_RUNTIME}\n3 FOR K=1 TO 5\n{}990 NEXT K\n{}1900 PRINT \"DONE\";S",
            hot_loops(loops),
            idle_lines(if loops > 2 { 100 } else { 150 }, "IDLE")
        );
        let scratch = Scratch::with(&[("p.bas", source.as_bytes())]);
        let told = scratch.run("build p.bas -o p8.bin").unwrap();
        assert_eq!(scratch.read("p8.bin").len(), size, "{told}");
        assert_eq!(last_row(&scratch, "p8.bin"), if loops > 2 { "DONE 4950" } else { "DONE 11175" });
    }
}

#[test]
fn what_the_image_cannot_carry_is_read_once() {
    let source = format!("1 {MUCH_RUNTIME}\n{}1900 PRINT \"DONE\";S", idle_lines(215, "IDLE"));
    let compiled = built(&source);
    assert!(!compiled.store.is_empty() && compiled.memory.overlays == 0, "{:?}", compiled.memory);
    let scratch = Scratch::with(&[("p.bas", source.as_bytes())]);
    for machine in ["p.bas", "p.bas --cartridge"] {
        assert_eq!(last_row(&scratch, machine), "DONE 23005", "{machine}");
    }
}

#[test]
fn overlays_come_from_the_disk_while_three_files_are_open() {
    let source = format!(
        "1 OPEN #1:\"DSK1.A\",OUTPUT :: OPEN #2:\"DSK1.B\",OUTPUT :: OPEN #3:\"DSK1.C\",OUTPUT\n{}\
         1900 PRINT #3:S :: CLOSE #3 :: OPEN #3:\"DSK1.C\",INPUT :: INPUT #3:T :: PRINT \"DONE\";T",
        idle_lines(400, "IDLE")
    );
    let scratch = Scratch::with(&[("p.bas", source.as_bytes())]);
    assert!(scratch.run("build p.bas -o p.dsk").unwrap().contains("overlays"));
    assert_eq!(last_row(&scratch, "p.dsk"), "DONE 79800");
}

#[test]
fn stored_overlays_are_shorter_where_their_window_would_take_the_room_of_the_strings() {
    let source = |elements: usize| {
        format!(
            "1 DIM W({elements}),S$(60):: {MUCH_RUNTIME}\n2 W(U)=1 :: FOR I=0 TO 60 :: S$(I)=RPT$(CHR$(65+I+U),180+U):: NEXT I\n\
             3 IF U THEN INPUT S$(U)\n{}1900 FOR I=0 TO 60 :: N=N+LEN(S$(I))+W(I):: NEXT I :: PRINT \"DONE\";S;N",
            idle_lines(150, "IDLE")
        )
    };
    let memory = built(&source(60)).memory;
    let source = source((30_400 - memory.runtime - memory.variables) / 2);
    let compiled = built(&source);
    assert!(compiled.memory.overlays > 0 && !compiled.symbols.contains_key("FIND_SAMS"), "{:?}", compiled.memory);
    assert!(compiled.losses.diagnostics().is_empty());
    let scratch = Scratch::with(&[("p.bas", source.as_bytes())]);
    scratch.run("build p.bas -o p.dsk").unwrap();
    for machine in ["p.dsk", "p.dsk --sams", "p.bas --cartridge"] {
        assert_eq!(last_row(&scratch, machine), "DONE 11175  10981", "{machine}");
    }
}

#[test]
fn native_code_fills_what_a_large_array_leaves_of_high_memory() {
    let memory = built(&format!("1 DIM B(7500):: CALL PEEK(0,Z):: B(Z)=1 :: PRINT B(Z+1)\n{}", hot_loops(100))).memory;
    let left = 0x6000 - 15_002 - memory.threaded - memory.native;
    assert!(memory.native > 2000 && left < 1000, "{memory:?}");
}

#[test]
fn another_builds_overlays_are_passed_over() {
    let [old, new] =
        [(420, "OLD"), (400, "NEW")].map(|(count, word)| idle_lines(count, word) + "1900 PRINT \"DONE\";S");
    let start = b"1 RUN \"DSK2.P\"";
    let scratch = Scratch::with(&[("old.bas", old.as_bytes()), ("new.bas", new.as_bytes()), ("start.bas", start)]);
    for name in ["old", "new"] {
        scratch.run(&format!("build {name}.bas --name P -o {name}.dsk")).unwrap();
    }
    assert_eq!(last_row(&scratch, "start.bas --disk old.dsk --disk new.dsk"), "DONE 79800");
}

#[test]
fn a_loop_that_crosses_stored_overlays_is_warned_of() {
    let warnings =
        |source: String| built(&source).losses.diagnostics().iter().map(|it| it.message.clone()).collect::<Vec<_>>();
    assert!(warnings(idle_lines(400, "IDLE")).is_empty());
    let warned = warnings(idle_lines(400, "IDLE") + "1900 IF S<1E6 THEN 1000");
    assert!(matches!(&warned[..], [only] if only.starts_with("the loop at line 1000 crosses")), "{warned:?}");
}
