//! Random programs give the same results however they are compiled, and the same as TI's interpreter.

use std::ops::Range;

use xb99::run::Step;
use xbcompiler::Options;

use crate::generator::program;
use crate::harness::{compile, interpreter, run_basic, run_with, text_of};

/// `SEEDS=1000..3000` tries others.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(given) = std::env::var("SEEDS") else { return usual };
    given.split_once("..").map(|(first, end)| first.parse().unwrap()..end.parse().unwrap()).unwrap()
}

fn check_each(seeds: Range<u64>, check: impl Fn(&str) + std::panic::RefUnwindSafe) {
    let failed: Vec<u64> =
        seeds.filter(|&seed| std::panic::catch_unwind(|| check(&program(seed))).is_err()).take(5).collect();
    assert!(failed.is_empty(), "seeds {failed:?}");
}

#[test]
fn optimised_builds_agree_with_unoptimised_ones() {
    check_each(seeds(0..400), |source| drop(run_basic(source)));
}

/// An array that takes all the room sends the strings to video memory, and idle lines send the code to overlays.
#[test]
fn crowded_builds_agree_with_roomy_ones() {
    check_each(seeds(0..40), |source| {
        let idle: String =
            (0..200).map(|n| format!("{} IF U+U=1 THEN PRINT \"{}\"\n", 1000 + n, "IDLE ".repeat(20))).collect();
        let crowded = format!(
            "7 DIM BIG(1550),BIG$(60):: IF LEN(STR$(U))=9 THEN INPUT BIG(U),BIG$(U),U :: GOSUB 1000\n{idle}{source}"
        );
        assert!(!compile(crowded.as_bytes(), &Options::default()).overlays.is_empty());
        assert_eq!(run_with(&crowded, &Options::default()), run_with(source, &Options::default()), "{source}");
    });
}

#[test]
#[ignore = "needs TI's ROMs"]
fn compiled_programs_agree_with_the_interpreter() {
    check_each(seeds(0..2000), |source| {
        let folder = tempfile::tempdir().unwrap();
        let mut session = interpreter(source, folder.path());
        while !session.screen().lines().last().unwrap().starts_with(" >") {
            session.steps(&[Step::Sleep(1.0)]).unwrap();
        }
        // The prompt scrolls some rows away.
        let screen = text_of(&session.screen());
        let wanted = screen.rsplit_once("\n>").unwrap().0.trim_end_matches("\n* READY *");
        let compiled = run_basic(source);
        assert!(compiled.ends_with(wanted), "{source}\nthe interpreter:\n{wanted}\ncompiled:\n{compiled}");
    });
}
