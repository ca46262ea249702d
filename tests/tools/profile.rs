//! `xb99 profile`, and building with what it writes.

use crate::harness::Folder;

const PROGRAM: &str = "100 CALL LOAD(-31744,222) !XB99 --pace off
110 FOR I=1 TO 50 :: T=T+I/3 :: NEXT I
120 FOR J=1 TO 7
130 H=.5 :: C=H
140 NEXT J
150 CALL LOAD(-31744,221)
";

fn field(report: &str, row: &str, column: usize) -> String {
    let row = report.lines().find(|it| it.contains(row)).unwrap_or_else(|| panic!("{row}\n{report}"));
    row.split_whitespace().nth(column).unwrap().into()
}

#[test]
fn cycles_and_runs_go_to_their_lines() {
    let folder = Folder::with(PROGRAM);
    for level in ["none", "speed"] {
        let report = folder.run(&["profile", "game.bas", "--opt", level, "--do", "done"]);
        assert_eq!([field(&report, "110 FOR", 2), field(&report, "130 H=", 2)], ["50", "7"]);
        let lines = ["110 FOR", "120 FOR", "130 H=", "140 NEXT"].map(|line| field(&report, line, 0));
        let counted: u64 = lines.iter().map(|cycles| cycles.parse::<u64>().unwrap()).sum();
        let run = folder.run(&["run", "game.bas", "--headless", "--opt", level, "--do", "done"]);
        let marked: u64 = field(&run, "cycles", 1).parse().unwrap();
        assert!((counted..counted + 1000).contains(&marked), "{counted} and {marked}");
    }
}

#[test]
fn each_float_has_its_cause() {
    let report = Folder::with(PROGRAM).run(&["profile", "game.bas"]);
    insta::assert_snapshot!(report.split_once("Not proved").unwrap().1, @"
     to be 16-bit integers:
      T          a division                   110 FOR I=1 TO 50 :: T=T+I/3 :: NEXT I
      H          the constant .5              130 H=.5 :: C=H
      C          the value of H               130 H=.5 :: C=H
    ");
}

/// Nested loops that never run look hotter than the plain one that does, and there is room for only some.
#[test]
fn a_profile_moves_native_code_to_the_loop_that_runs() {
    let cold = |n| {
        format!("{} FOR I=1 TO 50 :: FOR J=1 TO 9 :: A(J)=A(J)+I*J-A(J-1)*3 AND 255 :: NEXT J :: NEXT I\n", 1000 + n)
    };
    let hot = "90 DIM B(6500):: B(1)=1\n100 CALL LOAD(-31744,222)\n110 CALL PEEK(0,Z):: FOR K=Z TO 15*Z :: S=(S+K)AND 255 :: T=(T*3+S-A(S AND 7))AND 511 :: U=(U*5+T+A(T AND 7))AND 63 :: V=(V*7+U)AND 63 :: NEXT K\n\
        120 CALL LOAD(-31744,221):: PRINT S;A(1):: CALL PEEK(0,Z):: IF Z THEN END\n";
    let folder = Folder::with(&(0..200).map(cold).fold(hot.to_string(), |text, line| text + &line));
    let cycles = |options: &[&str]| -> u64 {
        let run = folder.run(&[&["run", "game.bas", "--headless", "--do", "done"], options].concat());
        field(&run, "cycles", 1).parse().unwrap()
    };
    folder.run(&["profile", "game.bas", "-o", "game.json"]);
    let (guessed, measured) = (cycles(&[]), cycles(&["--profile", "game.json"]));
    assert!(2 * measured < guessed, "{measured} and {guessed}");
}

#[test]
fn a_wrong_file_is_neither_read_nor_replaced() {
    let folder = Folder::with(PROGRAM);
    assert!(folder.refusal(&["check", "game.bas", "--profile", "game.bas"]).contains("not a profile"));
    assert!(folder.refusal(&["profile", "game.bas", "-o", "game.bas"]).contains("is the input"));
    folder.write("notes.json", "{}");
    assert!(folder.refusal(&["profile", "game.bas", "-o", "notes.json"]).contains("is no profile"));
    folder.write("old.json", r#"{"line_runs": {"999": 1}}"#);
    let warned = folder.output(&["check", "game.bas", "--profile", "old.json"]);
    assert!(String::from_utf8_lossy(&warned.stderr).contains("counts line 999"));
}

#[test]
fn the_main_loop_is_the_one_that_reads_the_joystick() {
    let game = "100 T=T+1 :: CALL JOYST(1,X,Y):: FOR I=2 TO 7
120 CALL COINC(#1,#I,8,H):: S=S-H\n130 NEXT I :: IF T<9 THEN 100\n";
    let report = Folder::with(game).run(&["profile", "game.bas"]);
    assert_eq!(field(&report, "the main loop", 5), "100:");
    assert_eq!(field(&report, "120 CALL", 2), "54");
}
