//! The time that paced programs take. The cycles beside them are those of TI's interpreter.

use xb99::run::{Machine, Step};
use xbcompiler::{Options, Pace};

use crate::harness::{LEVELS, at_level, compile, cycles, marked, run_basic, start, text_of};

fn timed(body: &str) -> f64 {
    cycles(&marked(body), &Options::default()) as f64
}

fn assert_lasts(cases: &[(&str, u32)], tolerance: f64) {
    for &(body, interpreted) in cases {
        for level in LEVELS {
            let ratio = cycles(&marked(body), &at_level(level)) as f64 / f64::from(interpreted);
            assert!((ratio - 1.0).abs() < tolerance, "{body}: {ratio} at {level:?}");
        }
    }
}

#[test]
fn delay_loops_keep_their_length() {
    let cases = [
        ("110 FOR I=1 TO 500 :: NEXT I", 5_095_000),
        ("110 FOR DELAY=1 TO 500\n120 NEXT DELAY", 6_189_000),
        ("110 FOR I=1 TO 500 :: FOR J=1 TO 1 :: NEXT J :: NEXT I", 22_476_000),
        ("110 FOR I=1 TO 500 :: X=X^2 :: NEXT I", 13_359_000),
        ("110 I=I+1 :: IF I<500 THEN 110", 15_354_000),
        ("110 N=200 :: GOSUB 920 :: N=300 :: GOSUB 920\n920 FOR D=1 TO N :: NEXT D :: RETURN", 5_163_000),
        ("110 CALL WAIT(200):: CALL WAIT(300)\n920 SUB WAIT(T):: FOR D=1 TO T :: NEXT D :: SUBEND", 5_193_000),
    ];
    assert_lasts(&cases, 0.1);
}

#[test]
fn turns_and_animations_keep_their_length() {
    let cases = [
        (
            "110 R=5 :: C=5 :: U=1 :: FOR T=1 TO 30 :: CALL KEY(0,K,S):: P=P+(K=83):: CALL HCHAR(R,C,32):: R=R+U :: CALL HCHAR(R,C,79)\n120 IF R=1 OR R=22 THEN U=-U\n130 NEXT T",
            8_605_000,
        ),
        ("110 A$=RPT$(\"3C7E\",16):: FOR T=1 TO 30 :: CALL CHAR(96,A$):: CALL KEY(0,K,S):: NEXT T", 30_636_000),
        ("110 FOR T=1 TO 30 :: CALL KEY(0,K,S):: CALL HCHAR(1,1,T+40,T*3):: NEXT T", 9_444_000),
        ("110 FOR T=1 TO 100 :: CALL KEY(0,K,S):: IF S THEN 900\n120 NEXT T", 8_542_000),
        (
            "110 FOR T=1 TO 30 :: CALL JOYST(1,X,Y):: CALL CLEAR :: FOR I=1 TO 5 :: CALL HCHAR(I,T,42):: NEXT I :: NEXT T",
            15_464_000,
        ),
        (
            "110 FOR T=1 TO 30 :: CALL JOYST(1,X,Y):: CALL SOUND(200,440,9):: CALL HCHAR(1,T,42):: GOSUB 920 :: NEXT T\n920 X=T*T/3 :: DISPLAY AT(9,1):X :: RETURN",
            19_452_000,
        ),
        ("110 FOR C=1 TO 22 :: DISPLAY AT(12,C):\" =O=>\" :: NEXT C", 3_333_000),
        ("110 FOR I=1 TO 10 :: READ A$ :: DISPLAY AT(9,1):A$ :: NEXT I\n120 DATA A,B,C,D,E,F,G,H,I,J", 2_200_000),
        ("110 FOR T=1 TO 20 :: CALL JOYST(1,X,Y):: DISPLAY AT(12,1):\"A\":\"B\":\"C\" :: NEXT T", 7_200_000),
        ("110 FOR F=1500 TO 300 STEP -20 :: CALL SOUND(-200,F,4):: NEXT F", 9_224_000),
        ("110 FOR R=24 TO 1 STEP -1 :: CALL HCHAR(R,9,42):: CALL HCHAR(R,9,32):: NEXT R", 3_065_000),
    ];
    assert_lasts(&cases, 0.15);
}

#[test]
fn moving_sprites_slow_a_turn_as_they_slow_the_interpreter() {
    let body = "20 FOR I=1 TO 24 :: CALL SPRITE(#I,42,16,I*7,I*9,3,5):: NEXT I\n\
                110 FOR T=1 TO 150 :: CALL JOYST(1,X,Y):: CALL COINC(#1,#2,8,H):: N=N+X+H :: NEXT T";
    assert!((timed(body) / 50e6 - 1.0).abs() < 0.15);
    let last_alone = "20 CALL SPRITE(#24,42,16,7,9,3,5)\n\
                      110 FOR T=1 TO 150 :: CALL JOYST(1,X,Y):: CALL COINC(#1,#2,8,H):: N=N+X+H :: NEXT T";
    assert!((timed(last_alone) / timed(body) - 1.0).abs() < 0.05);
}

/// The interpreter gives these.
#[test]
fn deleting_the_last_sprite_lowers_the_count_to_the_last_that_moves() {
    let source = "1 CALL SPRITE(#2,65,2,9,9,1,1,#5,65,2,9,9,0,0,#9,65,2,9,9,3,3):: CALL DELSPRITE(#5):: GOSUB 9\n\
        2 CALL DELSPRITE(#9):: GOSUB 9 :: CALL MOTION(#20,0,0):: GOSUB 9 :: CALL DELSPRITE(#2,#20):: GOSUB 9 :: END\n\
        9 CALL PEEK(-31878,N):: PRINT N;:: RETURN";
    assert_eq!(run_basic(source), "9  2  20  0");
}

fn screen_after(source: &str, steps: &[&str]) -> String {
    let mut session = start(&compile(source.as_bytes(), &Options::default()), &Machine::default());
    session.steps(&steps.iter().map(|step| step.parse().unwrap()).collect::<Vec<Step>>()).unwrap();
    text_of(&session.screen())
}

#[test]
fn the_enter_of_an_answer_is_not_read_again_after_long_work() {
    let work: String = (20..80).map(|line| format!("{line} IF RND<2 THEN A$=STR$(RND)\n")).collect();
    let source =
        format!("10 INPUT N\n{work}100 CALL KEY(0,K,S):: IF S=0 THEN 100\n110 PRINT \"TOO FAR\"\n120 GOTO 120");
    assert_eq!(screen_after(&source, &["sleep:1", "type:5\\n", "sleep:1"]), "? 5");
}

#[test]
fn the_key_that_ends_a_wait_is_not_typed_into_the_next_field() {
    for asking in ["INPUT A$", "ACCEPT AT(5,5):A$"] {
        let source = format!("10 CALL KEY(0,K,S):: IF S=0 THEN 10\n20 {asking}\n30 CALL CLEAR :: PRINT A$\n40 GOTO 40");
        assert_eq!(
            screen_after(&source, &["sleep:1", "hold:1", "sleep:0.3", "release", "sleep:1", "type:X\\n", "sleep:1"]),
            "X"
        );
    }
}

/// The interpreter's loop comes round in 0.052 s while a key is down.
#[test]
fn a_tap_shorter_than_a_turn_of_its_wait_is_read_once() {
    let source = "10 CALL KEY(0,K,S)\n20 IF NOT S THEN 10\n30 PRINT \"HELD\"\n40 GOTO 40";
    for pause in ["sleep:1", "sleep:1.004", "sleep:1.008", "sleep:1.012"] {
        assert_eq!(screen_after(source, &[pause, "type:w", "sleep:1"]), "", "{pause}");
    }
    assert_eq!(screen_after(source, &["sleep:1", "hold:w", "sleep:0.11", "release", "sleep:1"]), "HELD");
}

#[test]
fn a_tap_is_seen_after_a_key_of_another_unit() {
    let source = "10 CALL KEY(0,K,S):: IF S=0 THEN 10\n20 CALL KEY(1,K,S):: A$=STR$(K):: IF K<>18 THEN 20\n30 PRINT \"FIRE\"\n40 GOTO 40";
    assert_eq!(screen_after(source, &["sleep:1", "type:p", "sleep:1", "type:q", "sleep:1"]), "FIRE");
}

#[test]
fn a_delay_lasts_as_long_at_50_frames_a_second() {
    let source = marked("110 FOR I=1 TO 1000 :: NEXT I");
    let on = |pal: bool| {
        let mut session =
            start(&compile(source.as_bytes(), &Options::default()), &Machine { pal, ..Machine::default() });
        session.steps(&[Step::Done]).unwrap();
        session.cycles().unwrap() as f64
    };
    assert!((on(true) / on(false) - 1.0).abs() < 0.02);
}

#[test]
fn the_option_scales_only_what_is_paced() {
    let set_up = "110 FOR R=1 TO 24 :: FOR C=1 TO 32 :: CALL HCHAR(R,C,R+C+40):: NEXT C :: NEXT R";
    let turns = "110 FOR T=1 TO 200 :: CALL JOYST(1,X,Y):: CALL HCHAR(1,1,T):: NEXT T";
    let at = |body: &str, pace: &str| {
        cycles(&marked(body), &Options { pace: pace.parse().ok(), ..Options::default() }) as f64
    };
    for times in [0.5, 4.0] {
        assert!((at(turns, "1") / at(turns, &times.to_string()) / times - 1.0).abs() < 0.05, "{times}");
    }
    assert!(at(turns, "off") < at(turns, "juwel") && at(turns, "juwel") < at(turns, "4"));
    assert!(at(&format!("{set_up}\n920 CALL JOYST(1,X,Y):: GOTO 920"), "0.5") < 1.05 * at(set_up, "off"));
}

#[test]
fn one_tap_turns_one_page() {
    let source = "100 FOR P=1 TO 4 :: CALL CLEAR :: FOR I=1 TO 5 :: DISPLAY AT(I*2,1):\"PAGE\";P :: NEXT I\n\
                  120 CALL KEY(0,K,S):: IF S=0 THEN 120\n130 NEXT P";
    let pages_turned = |pace: Option<Pace>| {
        let mut session =
            start(&compile(source.as_bytes(), &Options { pace, ..Options::default() }), &Machine::default());
        session.steps(&["wait:PAGE 1", "sleep:1", "type:\n", "sleep:2"].map(|step| step.parse().unwrap())).unwrap();
        (1..=4).position(|page| session.screen().contains(&format!("PAGE {page}")))
    };
    assert_eq!((pages_turned(None), pages_turned(Some(Pace::Off))), (Some(1), Some(3)));
}
