//! + - * / and comparison, to the last digit.

use proptest::prelude::*;
use proptest::sample::select;
use runtime9900::{Outcome, Overflow, Real};

use crate::machine::{FIRST, Machine, RESULT, SECOND, Slot, link};
use crate::numbers::{check, real, reals, slots, value};

fn outcomes(a: Real, b: Real) -> [(&'static str, Outcome); 4] {
    [("FADD", a + b), ("FSUB", a - b), ("FMUL", a * b), ("FDIV", a / b)]
}

/// Any two, and two that share their first digits.
pub fn pairs() -> impl Strategy<Value = (Slot, Slot)> {
    let close = (slots(), reals(-7..0)).prop_map(|(a, part)| (a, Slot(value(a.0 + value(a.0 * part)), true)));
    prop_oneof![4 => (slots(), slots()), 1 => close]
}

#[test]
fn real_agrees_with_the_interpreter() {
    for row in include_str!("recorded/arithmetic.txt").lines().skip(1) {
        let (numbers, text) = row.rsplit_once(' ').unwrap();
        let numbers: Vec<_> = numbers.split(' ').map(real).collect();
        let (a, b) = (numbers[0], numbers[1]);
        assert_eq!(outcomes(a, b).map(|(_, outcome)| value(outcome)), numbers[2..6], "{row}");
        assert_eq!((a.floor(), a.to_string().as_str()), (numbers[6], text), "{row}");
    }
}

#[test]
fn the_runtime_agrees_with_real() {
    check(20_000, (pairs(), select(&[FIRST, SECOND, RESULT][..])), |machine, ((a, b), result)| {
        for (entry, outcome) in outcomes(a.0, b.0) {
            assert_eq!(machine.operate(entry, &[a, b], result), Some(outcome), "{entry}");
        }
        for (entry, outcome) in [("NUMBER_SUBTRACT", a.0 - b.0), ("NUMBER_MULTIPLY", a.0 * b.0)] {
            assert_eq!(machine.operate(entry, &[a, b], result), Some(outcome), "{entry}");
        }
    });
}

#[test]
fn both_operands_may_be_one_slot() {
    check(3000, slots(), |machine, a| {
        for (entry, outcome) in outcomes(a.0, a.0) {
            machine.set(FIRST, a);
            machine.call(entry, &[FIRST; 3]);
            assert_eq!(machine.get(FIRST), value(outcome), "{entry}");
        }
    });
}

#[test]
fn a_quotient_beside_a_half_rounds_the_right_way() {
    check(3000, (reals(-1..1), 0..4i64), |machine, (divisor, nudge)| {
        let half = value(divisor * real("5E-13"));
        let dividend = value(value(divisor + half) + value(Real::from(nudge - 2) * real("1E-14")));
        assert_eq!(machine.operate("FDIV", &[dividend.into(), divisor.into()], RESULT), Some(dividend / divisor));
    });
}

#[test]
fn comparison_orders_both_forms() {
    check(5000, pairs(), |machine, (a, b)| {
        machine.set(FIRST, a);
        machine.set(SECOND, b);
        machine.call("FCOMPARE", &[FIRST, SECOND]);
        assert_eq!(a.0.cmp(&b.0), a.0.to_f64().total_cmp(&b.0.to_f64()));
        assert_eq!(machine.register(0) as i16, a.0.cmp(&b.0) as i16);
        assert_eq!((machine.cpu.status.equal, machine.cpu.status.arithmetic_greater), (a.0 == b.0, a.0 > b.0));
    });
}

#[test]
fn overflow_warns_and_underflow_does_not() {
    assert_eq!(real("1E127") * real("-100"), Err(Overflow(-Real::MAX)));
    assert_eq!(Real::MAX + real("5E113"), Err(Overflow(Real::MAX)));
    assert_eq!(Real::ZERO / Real::ZERO, Err(Overflow(Real::MAX)));
    assert_eq!(real("1E-127") / real("1E5"), Ok(Real::ZERO));
}

#[test]
fn operations_stay_within_their_cycles() {
    let mut machine = Machine::new();
    for (entry, operands, most) in [
        ("FADD", "3.141592653590 2.718281828459", 1250),
        ("FSUB", "3.141592653590 .69314718055995", 1800),
        ("FMUL", "3.141592653590 6", 2700),
        ("FMUL", "3.141592653590 .69314718055995", 5300),
        ("FDIV", "3.141592653590 7", 3700),
        ("FDIV", "3.141592653590 .69314718055995", 11_100),
        ("FSQR", "3.141592653590", 9300),
        ("FEXP", "3.141592653590", 12_600),
        ("FLOG", "3.141592653590", 11_500),
        ("FSIN", ".69314718055995", 16_300),
        ("FATN", ".69314718055995", 24_000),
    ] {
        machine.evaluate(entry, operands);
        assert!(machine.cycles <= most, "{entry} {operands} takes {}", machine.cycles);
    }
}

#[test]
fn what_most_programs_link_is_small() {
    let bytes = link("FADD FSUB FCOMPARE FROUND FTEXT ITEXT", &[]).symbols["CODE_END"] - 0xA000;
    assert!(bytes <= 1300, "{bytes}");
}
