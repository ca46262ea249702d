//! Short decimals as integers: to and from numbers, and their shares at a rate.

use proptest::prelude::*;
use proptest::sample::select;
use runtime9900::Real;

use crate::machine::{FIRST, Machine, RESULT, SECOND};
use crate::numbers::{check, real, reals, slots, value};

fn denominators() -> impl Strategy<Value = i32> {
    select(&[1, 2, 5, 8, 10, 20, 100, 125, 1000, 10_000][..])
}

fn numerators() -> impl Strategy<Value = i32> {
    let round = (-300..300, select(&[1, 100, 10_000, 1_000_000][..])).prop_map(|(count, unit)| count * unit);
    prop_oneof![any::<i16>().prop_map(i32::from), any::<i32>(), round]
}

fn set(machine: &mut Machine, numerator: i32, is_wide: bool) {
    let words = if is_wide { numerator } else { numerator << 16 | 0x5A5A };
    machine.set_bytes(FIRST, &[&[0, 0], &words.to_be_bytes()[..]].concat());
}

/// `None` if the variable holds its number as it is.
fn numerator_at(machine: &Machine, address: u16, is_wide: bool) -> Option<i32> {
    let words = i32::from_be_bytes(machine.bytes(address + 2, 4).try_into().unwrap());
    machine.is_integer(address).then_some(if is_wide { words } else { words >> 16 })
}

fn entry(name: &str, is_wide: bool) -> String {
    format!("{name}{}", if is_wide { "_WIDE" } else { "" })
}

#[test]
fn a_scaled_integer_becomes_its_number_and_comes_back() {
    check(8000, (numerators(), denominators(), any::<bool>()), |machine, (numerator, denominator, is_wide)| {
        let numerator =
            if is_wide { numerator.clamp(-1_999_999_999, 1_999_999_999) } else { (numerator as i16).into() };
        set(machine, numerator, is_wide);
        machine.call(&entry("UNSCALE", is_wide), &[FIRST, denominator as u16, FIRST]);
        let expected = value(Real::from(numerator) / denominator.into());
        assert_eq!((machine.get(FIRST), machine.is_integer(FIRST)), (expected, expected.to_i16().is_some()));
        machine.call(&entry("RESCALE", is_wide), &[FIRST, denominator as u16, FIRST]);
        assert_eq!(numerator_at(machine, FIRST, is_wide), Some(numerator));
    });
}

#[test]
fn any_number_is_kept_whole() {
    check(8000, (slots(), denominators(), any::<bool>()), |machine, (number, denominator, is_wide)| {
        machine.set(FIRST, number.0);
        for name in ["RESCALE", "UNSCALE"] {
            machine.call(&entry(name, is_wide), &[FIRST, denominator as u16, FIRST]);
        }
        assert_eq!(machine.get(FIRST), number.0);
    });
}

#[test]
fn a_share_that_is_beyond_doubt_is_the_rounded_product() {
    let rates = prop_oneof![4 => reals(-3..2), 1 => (-120..120i16).prop_map(Real::from)];
    check(15_000, (numerators(), rates, 0..4u16), |machine, (numerator, rate, widths)| {
        let (is_wide, gives_wide) = (widths & 1 != 0, widths & 2 != 0);
        let numerator = if is_wide { numerator } else { (numerator as i16).into() };
        let product = value(value(Real::from(numerator) / real("100")) * rate);
        let sum = value(value(product * real("100")) + real(".5"));
        // The second time, the rate is the kept one.
        for _ in 0..2 {
            set(machine, numerator, is_wide);
            machine.set(SECOND, rate);
            machine.call("SCALED_SHARE", &[FIRST, SECOND, widths, RESULT]);
            if machine.memory.word(RESULT) == 0 {
                let is_clear = (0.01..0.99).contains(&sum.to_f64().rem_euclid(1.0));
                assert!(!is_clear || sum.abs() > real("32000") || rate.abs() >= real("100"), "it is left in doubt");
                continue;
            }
            machine.call("KEPT_SHARE", &[RESULT]);
            assert_eq!(numerator_at(machine, RESULT, gives_wide).map(Real::from), Some(sum.floor()));
        }
    });
}
