//! CALL SOUND.

use super::{Sweep, around, each};

/// Waits for the last sound to end.
const REST: &str = "CALL SOUND(1,110,30)";

/// A sound that is timed follows a silent one, so that it starts early in a frame however fast the program is.
fn timed(arguments: &str) -> String {
    format!("CALL SOUND(250,110,30):: CALL SOUND({arguments}):: {REST}")
}

#[test]
fn dividers() {
    let run = |first: i32, last: i32, step: i32| {
        format!(
            "FOR F={first} TO {last} STEP {step}*3 :: CALL SOUND(-99,F,2,F+{step},4,F+2*{step},6):: NEXT F :: {REST}"
        )
    };
    let notes = (0..100).map(|semitone| (110.0 * 2_f64.powf(f64::from(semitone) / 12.0)).round());
    Sweep::new("dividers")
        .hearing(false)
        .cases((110..4000).step_by(300).map(|first| run(first, first + 299, 1)))
        .cases((4000..44000).step_by(4000).map(|first| run(first, first + 4600, 19)))
        .cases(each(&format!("CALL SOUND(-20,%,0):: {REST}"), notes))
        .cases([format!("FOR F=110 TO 113 STEP .1 :: CALL SOUND(-99,F,2):: NEXT F :: {REST}")])
        .cases(each(
            &format!("CALL SOUND(9,%,2):: {REST}"),
            [
                "261.63", "116.54", "32767", "32768", "40000.5", "109.2", "109.3", "44733.6", "44733.7", "50.5", ".5",
                "-1.5",
            ],
        ))
        .cases(around(&format!("CALL SOUND(9,%,2):: {REST}"), 110, 44733))
        .cases(each(&format!("CALL SOUND(%,500,2):: CALL SOUND(-9,600,2):: {REST}"), [-4250, 4250]))
        .cases(around(&format!("CALL SOUND(9,%,2):: {REST}"), -8, -1))
        .check();
}

#[test]
fn lengths() {
    let run = |first: i32, last: i32, step: i32| {
        format!("FOR D={first} TO {last} STEP {step} :: {} :: NEXT D", timed("D,440,2"))
    };
    Sweep::new("lengths")
        .hearing(true)
        .cases((1..300).step_by(6).map(|first| run(first, first + 5, 1)))
        .cases([run(300, 4249, 333), run(4229, 4249, 4)])
        .cases(each(&timed("%,440,2"), [1, 16, 17, 33, 34, 50, 100, 110, 250, 999, 1000, 4249]))
        .cases(each(
            &timed("%,440,2"),
            ["0", ".4", ".5", "-.4", "33.4", "33.5", "VAL(\"0\")", "4250.5", "-4251", "32768"],
        ))
        .cases([format!("CALL SOUND(99,110,30):: FOR I=1 TO 6 :: CALL SOUND(110,440+I,2):: NEXT I :: {REST}")])
        .check();
}

#[test]
fn voices() {
    let lists = [
        "200,1,300,3",
        "200,1,300,3,400,5",
        "-3,7,200,1",
        "200,1,-4,7,300,3",
        "200,1,300,3,400,5,-8,9",
        "-8,9,200,1,300,3,400,5",
        "200,1,300,3,400,5,500,7",
        "-1,1,-2,2",
        "200,1,300,31",
        "200,1,50,3",
        "200,1,300,3,400,5,-8,9,500,1",
        "200",
        "200,1,300",
        "\"A\",1",
    ];
    let variable = lists.map(|list| list.replace(',', "+Z,"));
    Sweep::new("voices")
        .hearing(true)
        .setup("Z=VAL(\"0\")")
        .cases(each(&timed("50,%"), lists))
        .cases(each(&timed("50,%"), variable))
        .cases([format!("FOR V=0 TO 30 :: {} :: NEXT V", timed("40,500,V,-1-(V AND 7),30-V"))])
        .cases(around(&timed("50,500,%"), 0, 30))
        .cases([timed("160,200,1,300,3,-5,5):: CALL SOUND(60,400,7")])
        .check();
}
