//! RND and RANDOMIZE.

use proptest::prelude::*;
use runtime9900::Real;

use crate::machine::{FIRST, Machine, RESULT};
use crate::numbers::{check, real, value};

const MODULUS: i128 = 100_000_000_000_000;
const MULTIPLIER: i128 = 14_389_820_420_821;
const INCREMENT: i128 = 21_132_486_540_519;
const INVERSE: i128 = 51_824_156_243_581;

fn rnd(machine: &mut Machine) -> Real {
    machine.call("FRND", &[RESULT]);
    machine.get(RESULT)
}

fn below(machine: &mut Machine, limit: u16) -> u16 {
    machine.call("RND_BELOW", &[limit, RESULT]);
    machine.memory.word(RESULT)
}

fn seed(machine: &mut Machine, seed: Real) {
    machine.set(FIRST, seed);
    machine.call("FSEED", &[FIRST]);
}

fn fraction(state: i128) -> Real {
    real(&format!("{state}E-14"))
}

/// Seeds the generator so that `state` comes next. Not every state has a seed of 13 or 14 digits.
fn aim(machine: &mut Machine, state: i128) -> bool {
    let before = ((state - INCREMENT) * INVERSE).rem_euclid(MODULUS);
    seed(machine, fraction(before));
    before >= MODULUS / 100
}

#[test]
fn the_sequence_is_the_interpreters() {
    let mut machine = Machine::new();
    for expected in [".82254084687602", ".16316447901761", ".435279735063", ".32337381212819"] {
        assert_eq!(rnd(&mut machine), real(expected));
    }
    for (text, state) in
        [("0", 0), ("101", 1_010_000_000_000), ("1E99", 10_000_000_000_000), ("-42", 70_819_009_841_461)]
    {
        seed(&mut machine, real(text));
        assert_eq!(rnd(&mut machine), fraction((state * MULTIPLIER + INCREMENT) % MODULUS), "{text}");
    }
}

#[test]
fn a_number_below_a_limit_is_exactly_int_of_the_product() {
    // States just under a multiple of 1/limit, where the product's rounding decides.
    let cases = (prop_oneof![1..200u16, 1..=32767u16], 0..MODULUS, 0..15u32, 0..100i128);
    check(10_000, cases, |machine, (limit, anywhere, distance, offset)| {
        let boundary = (anywhere % i128::from(limit) + 1) * MODULUS / i128::from(limit);
        let state = (boundary - offset * 10_i128.pow(distance * distance / 14) / 10).rem_euclid(MODULUS);
        let state = if distance == 14 { anywhere >> (offset / 2) } else { state };
        if aim(machine, state) {
            assert_eq!(rnd(machine), fraction(state));
            aim(machine, state);
            let expected = value(fraction(state) * i32::from(limit).into()).floor();
            assert_eq!(Real::from(i32::from(below(machine, limit))), expected);
        }
    });
}

#[test]
fn after_a_bare_randomize_numbers_are_even_and_depend_on_the_console() {
    let stirred = |console_seed| {
        let mut machine = Machine::new();
        machine.memory.set_word(0x83C0, console_seed);
        machine.call("FSTIR", &[]);
        machine
    };
    assert_ne!(rnd(&mut stirred(1)), rnd(&mut stirred(2)));

    let (mut machine, mut counts) = (stirred(0), [[0; 10]; 5]);
    for _ in 0..3000 {
        counts[0][usize::from(below(&mut machine, 10))] += 1;
        counts[1][usize::from(below(&mut machine, 30000) % 10)] += 1;
        counts[2][(rnd(&mut machine).to_f64() * 10.0) as usize] += 1;
        machine.call("FSTIR", &[]);
        counts[3][usize::from(machine.bytes(0x8378, 1)[0] / 10)] += 1;
        counts[4][usize::from(machine.memory.word(0x83C0) % 10)] += 1;
    }
    assert!(counts.as_flattened().iter().all(|count| (240..360).contains(count)), "{counts:?}");
}
