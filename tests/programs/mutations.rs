//! Programs that were changed at random go through the whole compiler, and give an image or an error.

use std::fs;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use xbcompiler::diagnostic::Report;
use xbcompiler::output::{self, Form, Member};
use xbcompiler::{Options, Pace, forms};

use crate::conformance::cases;
use crate::harness::LEVELS;

const EXTREMES: [&str; 12] =
    ["0", "-1", "255", "32767", "-32768", "65536", ".5", "1E127", "1E-128", "\"\"", "A$", "A()"];

static SAMPLES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    ["xb", "forms", "bench", "xb256", "tml"].into_iter().flat_map(cases).map(|case| fs::read(case).unwrap()).collect()
});

/// The names, numbers, rows or statements of a text.
fn pieces(bytes: &[u8], kind: u8) -> Vec<&[u8]> {
    match kind {
        0 => bytes.split_inclusive(|&byte| byte == b'\n').collect(),
        1 => bytes.split_inclusive(|&byte| byte == b' ').collect(),
        _ => bytes.chunk_by(|a, b| [a, b].iter().all(|it| it.is_ascii_alphanumeric() || b"$.".contains(it))).collect(),
    }
}

/// Most changes put one well-formed piece in place of another, so that they get past the parser.
fn mutate(bytes: &[u8], (kind, place, donor, taken): (u8, Index, Index, Index)) -> Vec<u8> {
    let (mut own, byte) = (pieces(bytes, kind), [taken.index(256) as u8]);
    let is_word = |piece: &[u8]| kind < 2 || kind == 7 || piece.first().is_some_and(u8::is_ascii_alphanumeric);
    let places: Vec<_> = (0..own.len()).filter(|&at| is_word(own[at])).collect();
    let from = if kind < 2 { donor.get(&SAMPLES) } else { bytes };
    let others: Vec<_> = pieces(from, kind).into_iter().filter(|piece| is_word(piece)).collect();
    if !places.is_empty() {
        own[*place.get(&places)] = match kind {
            0..=4 => others[taken.index(others.len())],
            5 | 6 => taken.get(&EXTREMES).as_bytes(),
            _ => &byte,
        };
    }
    own.concat()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(99), max_shrink_iters: 20, failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_mutated_program_is_built_or_refused(
        sample: Index,
        edits in prop::collection::vec((0..8u8, any::<Index>(), any::<Index>(), any::<Index>()), 1..6),
        level in 0..6usize,
        integer in prop::bool::weighted(0.2),
        is_paced in prop::bool::weighted(0.1),
    ) {
        let bytes = edits.into_iter().fold(sample.get(&SAMPLES).clone(), |bytes, edit| mutate(&bytes, edit));
        let pace = is_paced.then_some(Pace::Of(xbcompiler::builtins::Machine::Juwel7, 1.0));
        let options = Options { optimisation: LEVELS[level.min(2)], integer, pace, ..Options::default() };
        let mut report = Report::default();
        let source = forms::read(&bytes, &mut report);
        let compiled = std::panic::catch_unwind(move || (xbcompiler::compile(&source, &options, &mut report), report));
        let (compiled, report) = compiled.map_err(|_| TestCaseError::fail(String::from_utf8_lossy(&bytes).into_owned()))?;
        prop_assert_eq!(compiled.is_none(), report.has_errors());
        let members = Vec::from_iter(compiled.map(|compiled| Member::compiled("PROG".parse().unwrap(), &compiled)));
        prop_assert!(output::files(&members, Form::Autostart, &Default::default()).is_ok());
    }
}
