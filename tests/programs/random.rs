//! Random programs give the same results however they are compiled, and the same as TI's interpreter.

use std::ops::Range;

use xb99::run::Step;

use crate::generator::program;
use crate::harness::{interpreter, run_basic, text_of};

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
