//! Emulated cycles and bytes, which are exact: against the peers, and against the interpreter's time.

use std::fs;

use xbcompiler::{Optimisation, Options, Pace, output};

use crate::conformance::folder;
use crate::harness::{at_level, compile, cycles};

/// Each benchmark's name and text, with the figures of XB, JUWEL7 and CVBasic, and JUWEL7's bytes.
fn benchmarks() -> Vec<(String, String, [Option<f64>; 4])> {
    let row = |line: &str| {
        let cells: Vec<&str> = line.split('\t').collect();
        let text = fs::read_to_string(folder("bench").join(cells[0]).with_extension("bas")).ok()?;
        Some((cells[0].into(), text, [1, 2, 3, 4].map(|column| cells[column].parse().ok())))
    };
    fs::read_to_string(folder("bench").join("peers.tsv")).unwrap().lines().filter_map(row).collect()
}

#[test]
fn every_benchmark_beats_every_peer() {
    for (name, text, [xb, juwel, cvbasic, _]) in benchmarks() {
        let [fast, threaded] =
            [Optimisation::Speed, Optimisation::Size].map(|level| cycles(&text, &at_level(level)) as f64);
        for (peer, ours, factor) in [(xb, fast, 8.0), (juwel, fast, 2.5), (cvbasic, fast, 2.0), (juwel, threaded, 1.5)]
        {
            assert!(peer.is_none_or(|peer| peer / ours >= factor), "{name}: {ours} against {peer:?}");
        }
    }
}

#[test]
fn threaded_images_are_smaller_than_juwels() {
    for (name, text, [.., bytes]) in benchmarks() {
        let size = output::option5(&compile(text.as_bytes(), &at_level(Optimisation::Size)).segments).concat().len();
        assert!(bytes.is_none_or(|bytes| size as f64 <= 0.8 * bytes), "{name}: {size} against {bytes:?}");
    }
}

#[test]
fn pace_1_takes_about_as_long_as_the_interpreter() {
    for (name, text, [xb, ..]) in benchmarks().into_iter().filter(|(_, text, _)| !text.contains("LINK")) {
        let ratio = cycles(&text, &Options { pace: Some(Pace::Times(1.0)), ..Options::default() }) as f64 / xb.unwrap();
        assert!((0.8..1.2).contains(&ratio), "{name}: {ratio}");
    }
}

fn timed(body: &str) -> f64 {
    let source = format!("10 CALL INIT\n100 CALL LOAD(-31744,222)\n{body}\n900 CALL LOAD(-31744,221)\n910 GOTO 910\n");
    cycles(&source, &Options::default()) as f64
}

/// The cycles are the interpreter's.
#[test]
fn delay_loops_keep_their_length() {
    for (body, interpreted) in [
        ("110 FOR I=1 TO 500 :: NEXT I", 5_095_000),
        ("110 FOR DELAY=1 TO 500\n120 NEXT DELAY", 6_189_000),
        ("110 FOR I=1 TO 500 :: FOR J=1 TO 1 :: NEXT J :: NEXT I", 22_476_000),
        ("110 FOR I=1 TO 500 :: X=X^2 :: NEXT I", 13_359_000),
        ("110 I=I+1 :: IF I<500 THEN 110", 15_354_000),
        ("110 N=200 :: GOSUB 920 :: N=300 :: GOSUB 920\n920 FOR D=1 TO N :: NEXT D :: RETURN", 5_163_000),
        ("110 CALL WAIT(200):: CALL WAIT(300)\n920 SUB WAIT(T):: FOR D=1 TO T :: NEXT D :: SUBEND", 5_193_000),
    ] {
        let ratio = timed(body) / f64::from(interpreted);
        assert!((0.9..1.1).contains(&ratio), "{body}: {ratio}");
    }
}

#[test]
fn a_loop_whose_result_is_used_is_no_delay() {
    assert!(timed("110 FOR I=1 TO 500 :: X=X+I :: NEXT I :: PRINT X") < 1e6);
}

#[test]
fn a_loop_scrolls_quickly_beside_display_at_and_hchar() {
    let body = "110 FOR I=1 TO 100 :: PRINT I :: DISPLAY AT(1,1):I :: CALL HCHAR(5,5,42):: CALL KEY(0,K,S):: NEXT I";
    assert!(timed(body) < 100.0 * 20_000.0);
}
