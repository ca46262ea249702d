//! The example game with fractional gravity holds 60 frames a second.

use xb99::run::Machine;
use xbcompiler::{Options, Pace};

use crate::harness::{compile, start};

const GAME: &str = include_str!("../../examples/night-owl.bas");
const TURNS: u64 = 60 * 60;

#[test]
fn its_clock_of_turns_keeps_time_with_the_frames() {
    let mut session = start(&compile(GAME.as_bytes(), &Options::default()), &Machine::default());
    let mut play = |steps: &[&str]| {
        session.steps(&steps.iter().map(|step| step.parse().unwrap()).collect::<Vec<_>>()).unwrap();
        session.screen()
    };
    play(&["wait:TAKE OFF", "hold:E", "wait:TIME 59"]);
    for _ in 0..29 {
        play(&["hold:E", "frames:22", "hold:S", "frames:38", "hold:E", "frames:20", "hold:D", "frames:40"]);
    }
    let screen = play(&["release", "frames:2"]);
    assert!(screen.contains("TIME 1") && !screen.contains("SCORE  0"), "{screen}");
    assert!(session.sound().len() > 5000);
}

#[test]
fn a_turn_takes_half_a_frame() {
    let mark = |byte: u8| format!("CALL LOAD(-31744,{byte}):: ");
    let source = (GAME.replace("210 CALL LINK(\"SYNC\")::", "210"))
        .replace("\n170 ", &format!("\n170 {}", mark(222)))
        .replace("\n590 ", &format!("\n590 {}", mark(221)));
    let compiled = compile(source.as_bytes(), &Options { pace: Some(Pace::Off), ..Options::default() });
    let mut session = start(&compiled, &Machine::default());
    session.steps(&["wait:TAKE OFF", "hold:E", "done"].map(|step| step.parse().unwrap())).unwrap();
    let each = session.cycles().unwrap() / TURNS;
    assert!(each < 25_000, "{each}");
}
