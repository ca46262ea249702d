//! When sounds start and end: as the console times them and as the runtime does, and beside INPUT, errors, END and RUN.

use xb99::run::Machine;
use xbcompiler::Optimisation;

use crate::harness::{LEVELS, compile, start};
use crate::oracle::{END_CASE, Script, watched};
use crate::quick::unpaced;
use crate::scratch::Scratch;

/// The notes that a program plays, and its screen, with the plain routines and with those that have this label.
fn assert_sounds_alike(source: &str, label: &str, times_notes: bool) {
    let source = format!("10 CALL INIT :: {END_CASE}\n{source}\n900 CALL SOUND(1,110,30):: {END_CASE}\n910 GOTO 910\n");
    let script = Script { source, keys: vec![Vec::new()], hears: true, times_notes, ..Script::default() };
    let [plain, quick] = [Optimisation::Size, Optimisation::Speed].map(|level| {
        let compiled = compile(script.source.as_bytes(), &unpaced(level));
        assert_eq!(compiled.symbols.contains_key(label), level == Optimisation::Speed, "{label}");
        watched(&script, &compiled)
    });
    assert!(plain[0].contains("tone1="), "{plain:?}");
    assert_eq!(plain, quick);
}

/// Each turn starts with a frame. A voice that is left out, or was poked, ends as the next sound starts.
#[test]
fn sounds_are_cut_short_and_timed_alike() {
    let source = "
100 FOR T=1 TO 400 :: N=1+INT(RND*10):: W=INT(RND*4):: FOR F=0 TO W :: GOSUB 300 :: NEXT F
110 ON N GOTO 120,130,140,150,160,170,180,190,192,195
120 CALL SOUND(-50,440,2):: GOTO 200
130 CALL SOUND(-90,330,1,550,3):: GOTO 200
140 CALL SOUND(-30,220,4,660,5,880,6):: GOTO 200
150 CALL SOUND(-70,200,7,300,8,400,9,-3,1):: GOTO 200
160 CALL SOUND(-1,-6,2):: GOTO 200
170 CALL LOAD(-31744,178):: GOTO 200
180 CALL SOUND(-40,T+200,3,T+300,4):: GOTO 200
190 CALL LOAD(-31806,32):: GOSUB 300 :: GOSUB 300 :: CALL LOAD(-31806,0):: GOTO 200
192 CALL SOUND(-900,800,1):: CALL LOAD(-31794,1):: GOTO 200
195 CALL SOUND(20,700,5)
200 NEXT T :: GOTO 900
300 CALL PEEK(-31879,A):: CALL LOAD(12000+T,A):: IF T=999 THEN CALL LOAD(-31961,51)
310 CALL PEEK(-31879,B):: IF A=B THEN 310 ELSE RETURN";
    assert_sounds_alike(source, "CUT_TO_SOUND", true);
}

/// The frames end at every point of the routine in turn, and with them the sound before.
#[test]
fn a_sound_that_ends_as_it_is_cut_short_spoils_no_note() {
    let source = "100 FOR T=1 TO 6000 :: CALL SOUND(-1,440,2,550,3):: FOR D=1 TO T AND 3 :: H=H XOR D :: NEXT D :: NEXT T :: PRINT H";
    assert_sounds_alike(source, "CUT_TO_SOUND", false);
}

#[test]
fn fractional_pitches_get_the_same_dividers() {
    let source =
        "100 F=110 :: FOR T=1 TO 2400 :: F=F*1.0025 :: CALL SOUND(-99,F,1,110+T/7,2,111834/(3.5+T*.4),3):: NEXT T";
    assert_sounds_alike(source, "BOUND_DIVIDER", false);
}

#[test]
fn a_sound_outlasts_the_program_and_then_ends() {
    let [plain, quick] = [Optimisation::Size, Optimisation::Speed].map(|level| {
        let compiled = compile(b"100 CALL SOUND(500,440,0,-2,4)", &unpaced(level));
        assert_eq!(compiled.symbols.contains_key("TIME_SOUND"), level == Optimisation::Speed);
        let mut session = start(&compiled, &Machine::default());
        [(); 8].map(|()| {
            session.steps(&["sleep:0.15".parse().unwrap()]).unwrap();
            session.sound().len()
        })
    });
    assert!(plain[7] > plain[1], "{plain:?}");
    assert_eq!(quick.map(|count| count - quick[0]), plain.map(|count| count - plain[0]));
}

#[test]
fn quit_works_unless_it_is_switched_off() {
    for (switches, quits) in [(0, true), (64, true), (16, false), (128, false)] {
        let source =
            format!("100 CALL INIT :: CALL LOAD(-31806,{switches}):: PRINT \"RUNNING\"\n110 N=N XOR 1 :: GOTO 110");
        let compiled = compile(source.as_bytes(), &unpaced(Optimisation::Speed));
        assert!(compiled.symbols.contains_key("QUIT_IF_PRESSED"));
        let mut session = start(&compiled, &Machine::default());
        session
            .steps(&["wait:RUNNING", "hold:fctn+=", "sleep:1", "release", "sleep:1"].map(|step| step.parse().unwrap()))
            .unwrap();
        assert_eq!(session.screen().contains("RUNNING"), !quits, "{switches}");
    }
}

/// The voices that are on after each of these times, as bits from the lowest.
fn voices_at<const N: usize>(bytes: &[(f64, u8)], times: [f64; N]) -> [u8; N] {
    times.map(|time| {
        let volumes = bytes.iter().filter(|&&(at, byte)| at - bytes[0].0 < time && byte & 0x90 == 0x90);
        volumes.fold(0, |on, &(_, byte)| on & !(1 << (byte >> 5 & 3)) | u8::from(byte & 15 < 15) << (byte >> 5 & 3))
    })
}

/// The chip's bytes in 6 seconds from a program's start mark, at each level.
fn heard(body: &str) -> [Vec<(f64, u8)>; 3] {
    LEVELS.map(|level| {
        let source = format!("10 CALL INIT :: CALL LOAD(-31744,222,\"\",-31744,223)\n{body}");
        let mut session = start(&compile(source.as_bytes(), &unpaced(level)), &Machine::default());
        session.steps(&["sleep:6".parse().unwrap()]).unwrap();
        session.sound().to_vec()
    })
}

#[test]
fn a_sound_silences_a_poked_voice_and_an_error_all_others() {
    for bytes in heard("100 CALL LOAD(-31744,176):: CALL SOUND(500,660,0)") {
        assert_eq!(voices_at(&bytes, [0.3]), [1]);
    }
    for bytes in heard("100 CALL SOUND(3000,440,0,550,0,-2,0):: A=SQR(A-1)") {
        assert_eq!(voices_at(&bytes, [0.1, 1.0]), [1, 0]);
    }
}

#[test]
fn input_beeps_only_in_silence() {
    for (duration, beeps) in [(20, true), (100, false), (3000, false)] {
        for bytes in heard(&format!("100 CALL SOUND({duration},440,0):: INPUT A")) {
            assert_eq!(bytes.iter().any(|&(_, byte)| byte == 0x92), beeps, "{duration}");
            assert_eq!(voices_at(&bytes, [2.5, 3.5]), [u8::from(duration == 3000), 0]);
        }
    }
}

fn run_for_sound(scratch: &Scratch, arguments: &str) -> (String, Vec<(f64, u8)>) {
    let screen = scratch.run(&format!("run --headless {arguments} --do sleep:9 --do screen --state s.json")).unwrap();
    let state: serde_json::Value = serde_json::from_slice(&scratch.read("s.json")).unwrap();
    (screen, serde_json::from_value(state["sound"].clone()).unwrap())
}

#[test]
fn run_hears_a_note_out_and_keeps_the_switches() {
    let first = b"10 CALL INIT :: CALL LOAD(-31806,16,\"\",-31744,222):: CALL SOUND(2000,440,0):: RUN \"DSK1.B\"";
    for options in ["--opt size", "--opt speed", "--opt size --cartridge", "--cartridge"] {
        let scratch = Scratch::with(&[("a.bas", first), ("b.bas", b"10 CALL PEEK(-31806,A):: PRINT A")]);
        let (screen, bytes) = run_for_sound(&scratch, &format!("a.bas {options}"));
        assert_eq!((screen.trim(), voices_at(&bytes, [1.9, 2.1])), ("16", [1, 0]), "{options}");
    }
}

#[test]
fn a_tune_goes_on_looping_after_the_end_and_stops_at_a_run() {
    let tune = b"Again:\nCALL SOUND(100,523,2)\nCALL SOUND(100,659,2)\nGOTO Again\n";
    for (last, goes_on) in [("END", true), ("RUN \"DSK1.B\"", false)] {
        let text =
            format!("INCLUDE MUSIC \"tune.sxb\" AS TUNE\nCALL TUNE :: CALL PLAY(TUNE):: CALL DELAY(500)\n{last}\n");
        let scratch = Scratch::with(&[("a.sxb", text.as_bytes()), ("tune.sxb", tune), ("b.bas", b"10 PRINT 1")]);
        let (_, bytes) = run_for_sound(&scratch, "a.sxb");
        let is_known = |byte| bytes.iter().any(|&(at, known)| known == byte && at < bytes[0].0 + 0.5);
        assert!(bytes.iter().all(|&(_, byte)| is_known(byte)), "{last}");
        assert_eq!(voices_at(&bytes, [8.0]), [u8::from(goes_on)], "{last}");
    }
}
