//! Arithmetic on binary mantissas has XB's every digit.

use proptest::prelude::*;
use proptest::sample::select;
use runtime9900::{Outcome, Overflow, Real};

use crate::arithmetic::pairs;
use crate::fused::ORDERS;
use crate::machine::{Exit, FIRST, Machine, RESULT, SECOND, THIRD};
use crate::numbers::{check, real, reals, slots, value};

fn set(machine: &mut Machine, numbers: &[Real]) {
    for (place, number) in [FIRST, SECOND, THIRD].into_iter().zip(numbers) {
        machine.set_bytes(place, &number.to_unpacked().map(u16::to_be_bytes).concat());
    }
}

/// The last argument is the result's slot.
fn outcome(machine: &mut Machine, entry: &str, numbers: &[Real], arguments: &[u16]) -> Outcome {
    set(machine, numbers);
    let exit = machine.call(entry, arguments);
    let words = [0, 2, 4, 6].map(|offset| machine.memory.word(arguments[arguments.len() - 1] + offset));
    let result = if words[..2] == [0, 0] { Real::ZERO } else { Real::from_unpacked(words).expect("it is unpacked") };
    if exit == Exit::Done { Ok(result) } else { Err(Overflow(result)) }
}

#[test]
fn a_number_is_unpacked_and_packed_again() {
    check(4000, slots(), |machine, slot| {
        machine.set(RESULT, slot);
        assert_eq!(outcome(machine, "NUMBER_UNPACK", &[], &[RESULT, RESULT]), Ok(slot.0));
        machine.call("NUMBER_PACK", &[RESULT, RESULT]);
        assert_eq!((machine.get(RESULT), machine.is_integer(RESULT)), (slot.0, slot.0.to_i16().is_some()));
    });
}

#[test]
fn sums_and_products_agree_with_real() {
    let factors = prop_oneof![-3..101i16, -9999..=9999i16];
    check(20_000, (pairs(), factors, select(&[FIRST, SECOND, RESULT][..])), |machine, ((a, b), factor, result)| {
        let (a, b) = (a.0, b.0);
        for (entry, arguments, expected) in [
            ("UNPACKED_ADD", &[FIRST, SECOND, result][..], a + b),
            ("UNPACKED_SUBTRACT", &[FIRST, SECOND, result], a - b),
            ("UNPACKED_MULTIPLY", &[FIRST, SECOND, result], a * b),
            ("UNPACKED_SQUARE", &[FIRST, result], a * a),
            ("UNPACKED_SCALE", &[FIRST, factor.cast_unsigned(), result], a * factor.into()),
        ] {
            assert_eq!(outcome(machine, entry, &[a, b], arguments), expected, "{entry}");
        }
    });
}

#[test]
fn a_product_beside_a_half_or_a_power_of_100_rounds_the_right_way() {
    let targets = select(&["1", "100", "1.0000000000005", "3.14159265359", "99.999999999999"][..]);
    check(8000, (reals(-1..1), targets, -3..4i64), |machine, (a, target, nudge)| {
        let b = value(value(real(target) / a) * value(Real::ONE + value(Real::from(nudge) * real("1E-12"))));
        assert_eq!(outcome(machine, "UNPACKED_MULTIPLY", &[a, b], &[FIRST, SECOND, FIRST]), a * b);
    });
}

#[test]
fn tests_order_numbers_and_their_sums() {
    let cases = (pairs(), [reals(-2..2), reals(-2..2), reals(-2..2)], prop::option::of(reals(-7..1)));
    check(8000, cases, |machine, ((a, b), [x, y, limit], nudge)| {
        let mut order = |entry: &str, numbers: &[Real]| {
            ORDERS.map(|order| {
                set(machine, numbers);
                machine.call(entry, &[&[FIRST, SECOND, THIRD][..numbers.len()], &[RESULT, order]].concat());
                machine.memory.word(RESULT) != 0
            })
        };
        let expected = |a: Real, b: Real| [a < b, a == b, a > b];
        assert_eq!(order("UNPACKED_TEST", &[a.0, b.0]), expected(a.0, b.0));
        for (x, y) in [(x, y), (x.abs(), y.abs()), (x.abs(), Real::ZERO)] {
            let limit = nudge.map_or(limit, |nudge| value(value(x + y) + nudge)).abs().max(real("1E-9"));
            assert_eq!(order("UNPACKED_SUM_TEST", &[x, y, limit]), expected(value(x + y), limit));
        }
    });
}
