//! Numbers for tests: literals, and seeded ones that crowd around carries, halves and the ends of ranges.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use runtime9900::{Outcome, Real};

use crate::machine::{Machine, Slot};

pub fn real(text: &str) -> Real {
    Real::parse(text.as_bytes()).unwrap().unwrap()
}

/// What the program goes on with.
pub fn value(outcome: Outcome) -> Real {
    outcome.unwrap_or_else(|overflow| overflow.0)
}

/// Runs `test` on the plain routines and on the quick ones, for each of `cases` values, or as many as `PROPTEST_CASES` says.
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(&mut Machine, S::Value)) {
    let cases = Config::default().cases.max(cases);
    let config = Config { cases, rng_seed: RngSeed::Fixed(99), failure_persistence: None, ..Config::default() };
    for machine in [Machine::new(), Machine::quick()].map(RefCell::new) {
        let run = |value| {
            test(&mut machine.borrow_mut(), value);
            Ok(())
        };
        TestRunner::new(config.clone()).run(&strategy, run).unwrap();
    }
}

/// With a power of 100 from `exponents`.
pub fn reals(exponents: impl Strategy<Value = i32>) -> impl Strategy<Value = Real> {
    let awkward = prop_oneof![4 => select(&[0, 0, 99, 99, 49, 50, 1][..]), 1 => 0..100u8];
    let digits = prop_oneof![prop::array::uniform7(awkward), prop::array::uniform7(0..100u8)];
    (digits, prop_oneof![Just(7), 1..7usize], exponents, any::<bool>()).prop_map(
        |(digits, kept, exponent, negative)| {
            let mut bytes = [(exponent + 64) as u8, digits[0].max(1), 0, 0, 0, 0, 0, 0];
            bytes[2..=kept].copy_from_slice(&digits[1..kept]);
            let magnitude = Real::from_bytes(bytes).unwrap();
            if negative { -magnitude } else { magnitude }
        },
    )
}

pub fn slots() -> impl Strategy<Value = Slot> + Clone {
    let edges = select(&[0, 1, -1, 2, -2, 99, 100, 9999, 10000, -10000, i16::MAX, i16::MIN][..]);
    let integers = prop_oneof![edges, -200..200i16, any::<i16>()].prop_map(Real::from);
    let exponents = prop_oneof![6 => -2..3, 3 => -8..9, 1 => -64..64, 1 => select(&[-64, -33, -32, 31, 32, 63][..])];
    (prop_oneof![1 => integers, 4 => reals(exponents)], any::<bool>())
        .prop_map(|(value, wide)| Slot(value, wide))
        .boxed()
}
