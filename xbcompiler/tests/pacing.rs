//! What is paced, and which options a program chooses for itself.

use xbcompiler::builtins::Machine;
use xbcompiler::diagnostic::Report;
use xbcompiler::pacing::{self, Extent};
use xbcompiler::{Choices, Optimisation, Options, Pace, Pacing};

fn read(text: &str, choices: Choices) -> (Options, Option<Pacing>, Report) {
    let mut report = Report::default();
    let (source, options) = choices.apply(text.as_bytes(), &mut report);
    let program = xbcompiler::lower(&source, &options, &mut report);
    let pacing = program.and_then(|mut program| pacing::run(&mut program, Pace::Times(1.0), Extent::All));
    (options, pacing, report)
}

fn paced(text: &str) -> String {
    let Some(it) = read(text, Choices::default()).1 else { return String::new() };
    let kinds = [
        ("turn", it.turns),
        ("watch", it.watches),
        ("animation", it.animations),
        ("delay", it.delays),
        ("wait", it.waits),
    ];
    let named = kinds.iter().flat_map(|(name, lines)| lines.iter().map(move |line| format!("{name} {line}")));
    named.collect::<Vec<_>>().join(", ")
}

const CASES: &[(&str, &str)] = &[
    ("10 FOR I=1 TO 99 :: NEXT I", "delay 10"),
    ("10 FOR I=1 TO 99 :: X=RND :: NEXT I", "delay 10"),
    ("10 T=T-1 :: IF T>-99 THEN 10", "delay 10"),
    ("10 FOR I=1 TO 99 :: S=S+I*I :: NEXT I", ""),
    ("10 FOR I=1 TO 99 :: S=S+1 :: NEXT I :: PRINT S", ""),
    ("10 X=9000\n20 X=X-7 :: IF X>=7 THEN 20\n30 PRINT X", ""),
    ("10 FOR I=1 TO 9 :: IF A(I)=5 THEN 30\n20 NEXT I\n30 PRINT I", ""),
    ("10 FOR C=3 TO 16 :: CALL SCREEN(C):: NEXT C", "animation 10"),
    ("10 FOR X=1 TO 99 :: CALL LOCATE(#1,9,X):: NEXT X", "animation 10"),
    ("10 FOR C=1 TO 9 :: FOR S=1 TO 8 :: CALL COLOR(S,C,1):: NEXT S :: NEXT C", "animation 10"),
    ("10 FOR C=2 TO 30 :: CALL HCHAR(9,C-1,32):: CALL HCHAR(9,C,42):: NEXT C", "animation 10"),
    ("10 CALL HCHAR(RND*9+1,9,RND*9+40):: GOTO 10", "animation 10"),
    ("10 FOR R=1 TO 24 :: CALL HCHAR(R,1,42):: CALL HCHAR(R,32,42):: NEXT R", ""),
    ("10 FOR C=1 TO 31 STEP 2 :: CALL HCHAR(9,C,40):: CALL HCHAR(9,C+1,41):: NEXT C", ""),
    ("10 FOR C=1 TO 32 :: IF C>9 THEN CALL HCHAR(9,C,32)ELSE CALL HCHAR(9,C,42)\n20 NEXT C", ""),
    ("10 FOR I=1 TO 9 :: DISPLAY AT(1,I):SEG$(A$,I,1):: NEXT I", ""),
    ("10 FOR I=1 TO 9 :: CALL SPRITE(#I,42,2,9,9):: NEXT I", ""),
    ("10 FOR I=1 TO 99 :: S=S+I :: DISPLAY AT(1,1):S :: NEXT I :: PRINT S", ""),
    ("10 FOR I=1 TO 99 :: S=S+1/I :: DISPLAY AT(1,1):S :: NEXT I", ""),
    ("10 FOR I=1 TO 99 :: H=H-(RND<.5):: DISPLAY AT(1,1):H/I :: NEXT I", ""),
    ("10 FOR I=1 TO 99 :: S=S+I*I :: DISPLAY AT(1,1):I :: CALL KEY(0,K,T):: IF T THEN 30\n20 NEXT I\n30 PRINT S", ""),
    ("10 FOR I=1 TO 9 :: Y=Y+I/4 :: DISPLAY AT(Y,1):I :: CALL KEY(0,K,T):: IF T THEN 30\n20 NEXT I\n30 END", "turn 10"),
    ("10 A=A+RND*4 :: CALL LOCATE(#1,9,A+1):: IF A<200 THEN 10\n20 PRINT A", "animation 10"),
    (
        "10 H=INT(RND*4)+1 :: CALL HCHAR(H,P(H)+1,32):: P(H)=P(H)+1 :: CALL HCHAR(H,P(H)+1,42):: IF P(H)<25 THEN 10",
        "animation 10",
    ),
    ("10 FOR I=1 TO 99 :: H=INT(RND*4)+1 :: P(H)=P(H)+1 :: CALL HCHAR(H,P(H),42):: NEXT I", ""),
    ("10 FOR I=1 TO B :: S=S+10 :: DISPLAY AT(1,1):S :: NEXT I :: PRINT S", "animation 10"),
    ("10 B=B-5 :: S=S+5 :: DISPLAY AT(1,1):B;S :: IF B>0 THEN 10\n20 PRINT S", "animation 10"),
    ("10 FOR I=1 TO 9 :: IF A(I)=5 THEN N=N+1\n20 DISPLAY AT(1,1):N :: NEXT I :: PRINT N", ""),
    (
        "10 FOR I=1 TO 20 :: FOR J=1 TO 3 :: R(J)=INT(RND*6):: CALL HCHAR(9,J*2,96+R(J)):: NEXT J :: NEXT I",
        "animation 10",
    ),
    ("10 FOR I=1 TO 9 :: FOR J=1 TO 9 :: R(I,J)=INT(RND*6):: CALL HCHAR(I,J,96+R(I,J)):: NEXT J :: NEXT I", ""),
    ("10 FOR I=1 TO 9 :: R(I)=RND :: DISPLAY AT(1,1):I :: NEXT I", ""),
    ("10 I=I+1 :: PRINT I :: GOTO 10", ""),
    ("10 CALL KEY(0,K,S):: IF S=0 THEN 10\n20 PRINT K :: GOTO 10", "wait 10"),
    ("10 CALL ASK(K):: IF K<0 THEN 10\n20 SUB ASK(C):: CALL KEY(0,C,S):: SUBEND", "wait 20"),
    ("10 CALL KEY(0,K,S):: N=N+1 :: IF S=0 AND N<99 THEN 10", "turn 10"),
    ("10 CALL JOYST(1,X,Y):: P=P+X :: CALL LOCATE(#1,9,P):: GOTO 10", "turn 10"),
    ("10 CALL KEY(0,K,S):: IF S=0 THEN 10\n20 CALL MOTION(#1,9,0):: CALL MOTION(#1,0,0):: GOTO 10", "turn 10"),
    ("10 CALL MOTION(#1,0,9)\n20 CALL POSITION(#1,Y,X):: IF X<99 THEN 20", "watch 20"),
    (
        "10 CALL JOYST(1,X,Y):: CALL MOTION(#1,Y,X)\n20 FOR I=2 TO 5 :: CALL COINC(#1,#I,8,H):: NEXT I :: GOTO 10",
        "turn 10, watch 20",
    ),
    ("10 FOR I=1 TO 99 :: S=S+SQR(I):: CALL KEY(0,K,T):: IF T THEN 30\n20 NEXT I\n30 PRINT S", ""),
    ("10 CALL JOYST(1,X,Y):: CALL LOCATE(#1,9,X+9):: CALL LINK(\"SYNC\"):: GOTO 10", ""),
];

#[test]
fn loops_are_paced_where_a_person_can_tell() {
    for (text, expected) in CASES {
        assert_eq!(paced(text), *expected, "{text}");
    }
}

#[test]
fn a_poke_of_the_sound_port_changes_no_judgement() {
    for (text, expected) in CASES {
        for mark in [":: CALL LOAD(-31744,238):: ", ":: CALL SOUND(-1,9000,30):: "] {
            assert_eq!(paced(&text.replace(":: ", mark)), *expected, "{text} with {mark}");
        }
    }
}

#[test]
fn each_program_is_paced_to_its_own_machine() {
    for (text, machine) in [
        ("10 REM", Machine::ExtendedBasic),
        ("10 CALL CHAR(150,\"FF\")", Machine::TiBasic),
        ("10 CALL CLEAR :: CALL CHAR(150,\"FF\")", Machine::Juwel7),
        ("10 CALL LINK(\"TML16\")", Machine::Juwel7),
        ("10 CALL LINK(\"pixel\",9,9)", Machine::Juwel7),
        ("10 CALL LINK(\"pixel\",9,9.5)", Machine::ExtendedBasic),
        ("10 CALL LINK(\"SCRN2\")", Machine::ExtendedBasic),
        ("10 CALL LINK(\"DELAY\",99)", Machine::Juwel7),
    ] {
        let pacing = read(&format!("{text}\n20 FOR I=1 TO 99\n30 NEXT I"), Choices::default()).1;
        assert_eq!(pacing.unwrap().machine, machine, "{text}");
    }
}

#[test]
fn a_remark_chooses_options_unless_the_caller_does() {
    for text in ["10 !XB99 --pace off --integer", "10 REM XB99 --PACE=OFF\n20 PRINT ! xb99 --integer"] {
        let own = read(text, Choices::default()).0;
        assert_eq!((own.pace, own.integer, own.optimisation), (Some(Pace::Off), true, Optimisation::Speed));
        let given = read(text, Choices { pace: Some(Pace::Times(2.0)), integer: Some(false), ..Choices::default() }).0;
        assert_eq!((given.pace, given.integer), (Some(Pace::Times(2.0)), false));
    }
    assert!(!read("10 !XB99 IS A COMPILER", Choices::default()).2.has_errors());
    for text in ["10 !XB99 --pace", "10 !XB99 --pace 0", "10 !XB99 --link A"] {
        assert!(read(text, Choices::default()).2.has_errors(), "{text}");
    }
}

#[test]
fn a_fault_that_the_integer_dialect_lacks_is_told_of_it() {
    let is_told = |text: &str| format!("{:?}", read(text, Choices::default()).2).contains("--integer");
    assert!(is_told("10 CALL KEY(1,A,B,2,C,D)"));
    assert!(!is_told("10 CALL PEEKX(0,A)"));
}

#[test]
fn a_pace_reads_back_as_it_is_shown() {
    for text in ["off", "0.5", "3", "juwel", "juwel:1.25", "xb", "ti-basic:2"] {
        assert_eq!(text.parse::<Pace>().unwrap().to_string(), text);
    }
}
