//! Emulated cycles and bytes, which are exact, against the peers'.

use std::fs;

use xbcompiler::{Optimisation, Options, Pace, output};

use crate::conformance::folder;
use crate::harness::{at_level, compile, cycles, marked};

fn unpaced(level: Optimisation) -> Options {
    Options { pace: Some(Pace::Off), ..at_level(level) }
}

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
            [Optimisation::Speed, Optimisation::Size].map(|level| cycles(&text, &unpaced(level)) as f64);
        for (peer, ours, factor) in [(xb, fast, 8.0), (juwel, fast, 2.5), (cvbasic, fast, 2.0), (juwel, threaded, 1.5)]
        {
            assert!(peer.is_none_or(|peer| peer / ours >= factor), "{name}: {ours} against {peer:?}");
        }
    }
}

#[test]
fn a_benchmark_that_reads_no_keys_is_not_paced() {
    for (name, text, _) in benchmarks().into_iter().filter(|(_, text, _)| !text.contains("CALL KEY")) {
        assert_eq!(compile(text.as_bytes(), &Options::default()).program.pacing, None, "{name}");
    }
}

/// Ours has XB's fractions and checks besides, which a program such as raiders links.
#[test]
fn threaded_images_are_smaller_than_juwels_even_unpacked() {
    let mut shares = Vec::new();
    for (name, text, [.., bytes]) in benchmarks() {
        let Some(bytes) = bytes else { continue };
        let size = output::option5(&compile(text.as_bytes(), &unpaced(Optimisation::Size)).segments).concat().len();
        assert!((size as f64) < bytes, "{name}: {size} against {bytes}");
        shares.push(size as f64 / bytes);
    }
    assert!(shares.iter().sum::<f64>() <= 0.7 * shares.len() as f64, "{shares:?}");
}

#[test]
fn packed_files_are_at_most_three_quarters_of_juwels() {
    // JUWEL7's option 5 file of this one was made on xb99's console.
    let with_file = ("scores".into(), include_str!("scores.bas").into(), [None, None, None, Some(7156.0)]);
    for (name, text, [.., bytes]) in benchmarks().into_iter().chain([with_file]) {
        let member =
            output::Member::compiled("P".parse().unwrap(), &compile(text.as_bytes(), &unpaced(Optimisation::Size)));
        let size = output::option5(&member.segments).concat().len();
        assert!(bytes.is_none_or(|bytes| size as f64 <= 0.75 * bytes), "{name}: {size} against {bytes:?}");
    }
}

#[test]
fn a_loop_scrolls_quickly_beside_display_at_and_hchar() {
    let body = "110 FOR I=1 TO 100 :: PRINT I :: DISPLAY AT(1,1):I :: CALL HCHAR(5,5,42):: CALL KEY(0,K,S):: NEXT I";
    assert!(cycles(&marked(body), &unpaced(Optimisation::Speed)) < 100 * 20_000);
}

#[test]
fn a_test_of_xbs_own_rnd_costs_little_more_than_the_draw() {
    let body = "110 FOR I=1 TO 100 :: IF RND>.37 THEN N=N+1\n120 NEXT I :: X=N";
    assert!(cycles(&marked(body), &unpaced(Optimisation::Speed)) < 430_000);
}

/// Each beside the cycles that hand-written assembly with XB's checks takes.
#[test]
fn built_ins_are_within_a_quarter_of_assembly() {
    let statements = [
        ("CALL KEY(0,K,S)", 762),
        ("CALL JOYST(1,K,S)", 248),
        ("CALL HCHAR(Y,X,42)", 202),
        ("CALL GCHAR(Y,X,K)", 242),
        ("CALL LOCATE(#1,Y,X)", 400),
        ("CALL PATTERN(#1,96)", 176),
        ("CALL MOTION(#2,0,0)", 224),
        ("CALL POSITION(#1,K,S)", 160),
        ("CALL COINC(#1,#2,8,K)", 256),
        ("CALL SOUND(-50,440,5)", 336),
        ("CALL CHAR(96,P$)", 1700),
        ("DISPLAY AT(1,20):I", 1660),
        ("A$=P$", 212),
        ("K=POS(P$,\"F\",1)", 1146),
        ("IF RND<.3 THEN K=I", 300),
    ];
    let turns = |statement: &str| {
        let source = marked(&format!("110 FOR I=1 TO 1000 :: H=H XOR K :: {statement}\n120 NEXT I"))
            + "20 RANDOMIZE :: CALL SPRITE(#1,65,2,9,9,#2,66,2,50,50):: CALL GCHAR(1,1,G):: K,S=G :: X,Y=(G AND 15)+3
               30 P$=SEG$(\"0123456789ABCDEF0\",X-2,16)
               905 PRINT H;K;S;A$";
        cycles(&source, &unpaced(Optimisation::Speed)) as f64 / 1000.0
    };
    let empty = turns("REM");
    let shares = statements.map(|(statement, by_hand)| (statement, (turns(statement) - empty) / f64::from(by_hand)));
    assert!(shares.iter().all(|&(_, share)| share <= 1.25), "{shares:#?}");
}
