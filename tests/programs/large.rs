//! Programs that don't fit the 32K as they are: overlays, and strings in video memory.

use std::fmt::Write;

use xbcompiler::Options;

use crate::harness::{compile, cycles, run_basic, run_with, text_of};
use crate::scratch::Scratch;

const HOT_LOOP: &str = "20 CALL LOAD(-31744,222):: FOR I=1 TO 40 :: FOR J=1 TO 50 :: CALL MIX(K,I+J):: NEXT J :: NEXT I
30 CALL LOAD(-31744,221)\n";
const MIX: &str = "32000 SUB MIX(H,N):: H=(H*3+N)AND 4095 :: SUBEND\n";

/// A chain of subroutines and one of SUBs, about 330 bytes for each pair, and what it prints.
pub fn generated(pairs: usize, last_sub: &str) -> (String, String) {
    let mut text = format!("10 CALL CLEAR\n{HOT_LOOP}40 GOSUB 1000 :: CALL P0(H,A$)\n50 PRINT K;H;A$ :: END\n");
    let mut subs = String::new();
    let (mut hash, step) = (0, |hash: usize, n: usize| (hash * 7 + n) & 4095);
    for n in 0..pairs {
        let next = if n + 1 < pairs { format!("GOSUB {}", 1000 + 10 * (n + 1)) } else { "REM".into() };
        let [first, second] = [1000 + 10 * n, 15000 + 10 * n];
        writeln!(
            text,
            "{first} H=(H*7+{n})AND 4095 :: IF H+H=1 THEN PRINT \"SUBROUTINE {n} HAS GONE WRONG\";H;TAB(9);H/3"
        )
        .unwrap();
        writeln!(
            text,
            "{} A$=\"STEP {n}\" :: IF K+K=1 THEN CALL HCHAR(H,K,{n},H+K) ELSE {next}\n{} RETURN",
            first + 1,
            first + 2
        )
        .unwrap();
        let next = if n + 1 < pairs { format!("CALL P{}(H,A$)", n + 1) } else { last_sub.into() };
        writeln!(subs, "{second} SUB P{n}(H,A$)\n{} H=(H*7+LEN(A$))AND 4095 :: IF H+H=1 THEN DISPLAY AT(1,2):\"SUB {n} HAS GONE WRONG\";H", second + 1).unwrap();
        writeln!(subs, "{} {next}\n{} SUBEND", second + 2, second + 3).unwrap();
        hash = step(hash, n);
    }
    let last = format!("STEP {}", pairs - 1);
    let hash = (0..pairs).fold(hash, |hash, _| step(hash, last.len()));
    let mixed = (1..=40).flat_map(|i| (1..=50).map(move |j| i + j)).fold(0, |hash, n| (hash * 3 + n) & 4095);
    (text + &subs + MIX, format!("{mixed}  {hash} {last}"))
}

#[test]
fn a_program_of_100k_runs_from_disk_cartridge_and_sams() {
    let (source, printed) = generated(320, "REM");
    assert!(source.len() > 100_000);
    let scratch = Scratch::with(&[("big.bas", source.as_bytes())]);
    for (output, place) in [("big.dsk", "overlays"), ("big.dsk", "overlays"), ("big8.bin", "in the banks")] {
        assert!(scratch.run(&format!("build big.bas -o {output}")).unwrap().contains(place));
    }
    assert_eq!(scratch.run("disk list big.dsk").unwrap().matches("254").count(), 1, "a rebuild replaces the overlays");
    for machine in ["big.bas", "big.dsk", "big.dsk --sams", "big8.bin"] {
        let screen = scratch.run(&format!("run --headless {machine} --do wait:STEP --do screen")).unwrap();
        assert_eq!(text_of(&screen).lines().next(), Some(&*printed), "{machine}");
    }
}

#[test]
fn a_hot_loop_keeps_its_speed_among_overlays() {
    let [small, large] = [2, 320].map(|pairs| cycles(&generated(pairs, "REM").0, &Options::default()));
    assert!(large < small + small / 10, "{large} against {small}");
}

#[test]
fn errors_in_overlays_name_their_lines_and_can_be_trapped() {
    let (source, printed) = generated(200, "X=LOG(0)");
    assert!(compile(source.as_bytes(), &Options::default()).memory.overlays > 0);
    assert!(run_basic(&source).ends_with("CALLED FROM  P1\nCALLED FROM  P0\nCALLED FROM  40"));
    let trapping = format!("5 ON ERROR 60\n60 CALL ERR(E,T,S,L):: PRINT E;L :: RETURN NEXT\n{source}");
    assert_eq!(run_basic(&trapping), format!("74  16992\n{printed}"));
}

#[test]
fn a_program_that_fills_the_interpreters_memory_runs() {
    let mut source = String::from("1 DIM N(1480),S$(43)\n2 FOR I=0 TO 1480 :: N(I)=I/7 :: NEXT I\n");
    source += "3 FOR T=1 TO 3 :: FOR I=0 TO 43 :: S$(I)=RPT$(CHR$(65+I+T),240+T*3):: NEXT I :: NEXT T\n";
    for line in 0..230 {
        writeln!(
            source,
            "{} IF N({line})=.3 THEN PRINT \"LINE {line} IS WRONG\";N(I)*2.5 ELSE X=X+N({line})",
            100 + line
        )
        .unwrap();
    }
    source += "900 FOR I=0 TO 43 :: L=L+LEN(S$(I))+ASC(SEG$(S$(I),200,1)):: NEXT I :: PRINT L;INT(X+.5)";
    assert_eq!(compile(source.as_bytes(), &Options::default()).memory.overlays, 0);
    assert_eq!(
        run_with(&source, &Options::default()).0,
        format!("{}  3762", (0..44).map(|i| 249 + 68 + i).sum::<usize>())
    );
}

#[test]
fn data_that_has_no_room_is_read_from_among_the_overlays() {
    let mut source = String::from(
        "10 CALL CLEAR :: FOR I=1 TO 600 :: READ N,A$ :: IF A$<>(STR$(N)&RPT$(\"X\",60))THEN PRINT I\n\
         20 NEXT I :: RESTORE 700 :: READ N,B$ :: RESTORE :: READ M,A$ :: PRINT N;M;SEG$(B$,1,4);\"END\"\n",
    );
    source.extend((400..1000).map(|n| format!("{n} DATA {n},{n}{}\n", "X".repeat(60))));
    let scratch = Scratch::with(&[("data.bas", source.as_bytes())]);
    scratch.run("build data.bas -o data.dsk").unwrap();
    for machine in ["data.bas", "data.dsk", "data.dsk --sams"] {
        let screen = scratch.run(&format!("run --headless {machine} --do wait:END --do screen")).unwrap();
        assert_eq!(text_of(&screen), "700  400 700XEND", "{machine}");
    }
}

/// The second program's DATA lies in the banks before the first one's code.
#[test]
fn programs_that_share_a_cartridge_find_their_own_banks() {
    let (source, printed) = generated(200, "REM");
    let first = source.replace(":: END\n", ":: RUN \"DSK1.B\"\n");
    let data: String = (0..250).map(|n| format!("{} DATA {n:0120}\n", 100 + n)).collect();
    let second = format!("10 FOR I=1 TO 250 :: READ A$ :: NEXT I :: PRINT \"READ\";VAL(A$)\n{data}");
    let scratch = Scratch::with(&[("a.bas", first.as_bytes()), ("b.bas", second.as_bytes())]);
    let screen = scratch.run("run --headless a.bas --cartridge").unwrap();
    assert_eq!(text_of(&screen), format!("{printed}\nREAD 249"));
}

#[test]
fn programs_too_large_together_for_their_banks_get_less_native_code() {
    let sums: String =
        (1..900).map(|n| format!("{} H=(H*3+K+{n})AND 1023 :: CALL HCHAR(1,1,H AND 7)\n", 100 + n)).collect();
    let program = |next: &str| format!("10 FOR K=1 TO 9\n{sums}1000 NEXT K :: {next}");
    let mut files: Vec<_> =
        (0..13).map(|n| (format!("p{n}.bas"), program(&format!("RUN \"DSK1.P{}\"", n + 1)))).collect();
    files.push(("p13.bas".into(), program("PRINT \"DONE\"")));
    let scratch = Scratch::with(&files.iter().map(|(name, text)| (&**name, text.as_bytes())).collect::<Vec<_>>());
    assert!(scratch.run("build p13.bas -o one8.bin").unwrap().contains("in the banks"));
    assert!(!scratch.run("build p0.bas -o all8.bin").unwrap().contains("in the banks"));
    assert!(scratch.run("run --headless all8.bin --do wait:DONE --do screen").unwrap().contains("DONE"));
}
