//! The routines that stand for several operations give those operations' results.

use proptest::prelude::*;
use runtime9900::Real;

use crate::machine::{FIRST, Machine, RESULT, SECOND, Slot};
use crate::numbers::{check, real, reals, value};

const SUBTRACTS: u16 = 0x8000;
const ADDS_HALF: u16 = 0x4000;
const IS_ROUNDED: u16 = 0x2000;
/// DECIDE's condition for storing whether the first is less, equal or greater.
pub const ORDERS: [u16; 3] = [0x8001, 0x8002, 0x8004];

/// Too small to overflow, and mostly of the sizes that the quick ways take.
fn modest() -> impl Strategy<Value = Slot> + Clone {
    let integers = prop_oneof![4 => -9..9i16, 4 => -300..300i16, 1 => any::<i16>()].prop_map(Real::from);
    prop_oneof![1 => integers, 4 => reals(-2..2), 1 => reals(-8..8)].prop_map(Slot::from).boxed()
}

/// Nothing, or anything down to a number's last digit.
fn nudges() -> impl Strategy<Value = Real> {
    prop_oneof![1 => Just(Real::ZERO), 4 => reals(-7..0)]
}

fn half() -> Real {
    real(".5")
}

#[test]
fn an_estimated_floor_is_the_exact_one() {
    let forms = (0..8u16).prop_map(|bits| bits << 13);
    let cases = ([modest(), modest(), modest()], forms, prop::option::of(nudges()));
    check(20_000, cases, |machine, ([a, b, c], form, nudge)| {
        let product = value(a.0 * b.0);
        let product = if form & SUBTRACTS == 0 { product } else { -product };
        // Half of the sums are brought beside a multiple of a half.
        let beside = |nudge| value(value(value(value(c.0 + c.0).floor() * half()) - product) + nudge);
        let c = nudge.map_or(c.0, beside);
        let sum = value(c + product);
        let sum = if form & ADDS_HALF == 0 { sum } else { value(sum + half()) };
        for (entry, operands) in [("SUM_FLOOR", [c.into(), a, b]), ("PRODUCT_FLOOR", [a, b, c.into()])] {
            let found = machine.result_of(entry, &operands, &[form]);
            match form & IS_ROUNDED {
                0 => assert_eq!(found, sum.floor()),
                _ => assert_eq!(found.round_to_i16(), sum.round_to_i16()),
            }
        }
    });
}

fn order(machine: &mut Machine, entry: &str, [a, b]: [Slot; 2], limit: &[u16]) -> [bool; 3] {
    machine.set(FIRST, a);
    machine.set(SECOND, b);
    ORDERS.map(|order| {
        machine.call(entry, &[&[FIRST, SECOND], limit, &[RESULT, order]].concat());
        machine.memory.word(RESULT) != 0
    })
}

#[test]
fn tests_order_numbers_and_their_sums() {
    let cases = ([modest(), modest()], prop_oneof![-5..5i16, -9999..9999i16], prop::option::of(nudges()));
    check(8000, cases, |machine, ([a, b], limit, nudge)| {
        let expected = |a: Real, b: Real| [a < b, a == b, a > b];
        let near = value(Real::from(limit) + nudge.unwrap_or(a.0));
        for pair in [[a, b], [near.into(), Real::from(limit).into()]] {
            assert_eq!(order(machine, "NUMBER_TEST", pair, &[]), expected(pair[0].0, pair[1].0));
        }
        for (entry, addend) in [("SUM_TEST", b.0), ("DIFFERENCE_TEST", -b.0)] {
            let a = if nudge.is_some() { value(near - addend) } else { a.0 };
            let found = order(machine, entry, [a.into(), b], &[limit.cast_unsigned()]);
            assert_eq!(found, expected(value(a + addend), limit.into()), "{entry}");
        }
    });
}

#[test]
fn rounding_to_places_is_that_of_the_idiom() {
    check(10_000, (modest(), 1..3u16), |machine, (x, digits)| {
        let factor = Real::from(100i16.pow(digits.into()));
        let expected = value(value(value(x.0 * factor) + half()).floor() / factor);
        assert_eq!(machine.result_of("ROUND_PLACES", &[x], &[digits]), expected);
        assert_eq!(machine.is_integer(FIRST), expected.to_i16().is_some());
        assert_eq!(machine.result_of("NEAREST_WHOLE", &[x], &[]), value(x.0 + half()).floor());
    });
}

#[test]
fn products_and_quotients_are_those_of_their_parts() {
    check(10_000, [modest(), modest()], |machine, [a, b]| {
        assert_eq!(machine.result_of("TWICE_PRODUCT", &[a, b], &[]), value(value(a.0 * real("2")) * b.0));
        let difference = value(a.0 - b.0);
        assert_eq!(machine.result_of("DIFFERENCE_SQUARE", &[a, b], &[]), value(difference * difference));
        if let Ok(quotient) = a.0 / b.0 {
            assert_eq!(machine.result_of("NUMBER_FLOOR_DIVIDE", &[a, b], &[]), quotient.floor());
        }
    });
}

#[test]
fn a_seeded_rnd_keeps_its_sequence() {
    check(2000, [modest(), modest(), modest()], |machine, [seed, b, c]| {
        let reseed = |machine: &mut Machine| {
            machine.set(FIRST, seed);
            machine.call("FSEED", &[FIRST]);
        };
        reseed(machine);
        let product = value(machine.result_of("FRND", &[], &[]) * b.0);
        reseed(machine);
        assert_eq!(machine.result_of("RANDOM_TIMES", &[b], &[]), product);
        reseed(machine);
        machine.set(SECOND, b);
        assert_eq!(machine.result_of("RANDOM_FLOOR", &[c], &[0, SECOND, 0]), value(c.0 + product).floor());
    });
}

#[test]
fn after_a_bare_randomize_every_form_is_even() {
    let forms = [("10", "0", 0), ("10", "10", SUBTRACTS), ("10", "-.5", ADDS_HALF), ("9.9999", "0", 0)];
    for ((factor, addend, form), limit) in forms.into_iter().zip([10, 150, 1000, 3000i16]) {
        let mut machine = Machine::quick();
        machine.call("FSTIR", &[]);
        let mut counts = [[0; 10]; 4];
        for _ in 0..2000 {
            let mut floor = |factor: &str| {
                machine.set(SECOND, real(factor));
                machine.result_of("RANDOM_FLOOR", &[real(addend).into()], &[0, SECOND, form]).to_f64()
            };
            counts[0][floor(factor) as usize] += 1;
            // No estimate decides this.
            counts[1][floor("1E7").rem_euclid(10.0) as usize] += 1;
            let share = machine.result_of("RANDOM_TIMES", &[Real::from(limit).into()], &[]).to_f64();
            counts[2][(share * 10.0 / f64::from(limit)) as usize] += 1;
            counts[3][(share * 1e6) as usize % 10] += 1;
        }
        assert!(counts.as_flattened().iter().all(|count| (135..270).contains(count)), "{counts:?}");
    }
}
