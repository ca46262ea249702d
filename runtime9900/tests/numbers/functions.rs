//! The functions and `^`: near the truth everywhere, and on it where it is a short number.

use std::f64::consts::FRAC_PI_2;

use proptest::prelude::*;
use runtime9900::{Overflow, Real};

use crate::machine::{FIRST, Machine, RESULT, SECOND, Slot};
use crate::numbers::{check, real, reals, slots, value};

/// Two units in the last of 13 digits.
const CLOSE: f64 = 2e-12;

fn result(machine: &mut Machine, entry: &str, x: Slot) -> f64 {
    machine.operate(entry, &[x], FIRST).unwrap().unwrap().to_f64()
}

fn assert_near(found: f64, truth: f64, relative: f64) {
    assert!((found - truth).abs() <= relative * truth.abs(), "{found:e} is not {truth:e}");
}

fn magnitudes() -> impl Strategy<Value = Slot> {
    let near_one = reals(-7..0).prop_map(|part| Slot(value(Real::ONE + part), true));
    prop_oneof![4 => slots().prop_map(|Slot(x, wide)| Slot(x.abs(), wide)), 1 => near_one]
}

#[test]
fn roots_logarithms_and_arctangents_are_right_to_twelve_digits() {
    check(4000, magnitudes(), |machine, x| {
        let float = x.0.to_f64();
        assert_near(result(machine, "FSQR", x), float.sqrt(), CLOSE);
        assert_near(result(machine, "FATN", x), float.atan(), CLOSE);
        assert_near(result(machine, "FATN", Slot(-x.0, x.1)), -float.atan(), CLOSE);
        if float > 0.0 {
            let truth = if (0.5..2.0).contains(&float) { value(x.0 - Real::ONE).to_f64().ln_1p() } else { float.ln() };
            assert_near(result(machine, "FLOG", x), truth, 2.0 * CLOSE);
        }
    });
}

#[test]
fn exp_is_right_to_twelve_digits_or_out_of_range() {
    check(4000, prop_oneof![slots(), reals(0..2).prop_map(Slot::from)], |machine, x| {
        let (found, truth) = (machine.operate("FEXP", &[x], RESULT).unwrap(), x.0.to_f64().exp());
        match truth {
            1e128.. => assert_eq!(found, Err(Overflow(Real::MAX))),
            ..1e-127 => assert_eq!(found, Ok(Real::ZERO)),
            _ => assert_near(found.unwrap().to_f64(), truth, CLOSE),
        }
    });
}

#[test]
fn sines_are_right_for_the_angle_rounded_to_quarter_turns() {
    check(4000, slots(), |machine, x| {
        let turns = value(x.0 * real(".63661977236758"));
        if turns.abs() >= real("1E10") {
            return assert_eq!(["FSIN", "FCOS", "FTAN"].map(|entry| machine.operate(entry, &[x], RESULT)), [None; 3]);
        }
        let whole = value(turns.abs() / real("4")).floor();
        let reduced = value(turns.abs() - value(whole * real("4"))).to_f64();
        let (sine, cosine) = (reduced.copysign(x.0.to_f64()) * FRAC_PI_2).sin_cos();
        let found = ["FSIN", "FCOS"].map(|entry| result(machine, entry, x));
        // From 100 up, the cosine is the interpreter's: the sine of an angle that is rounded once more.
        let turned = value(x.0 + real("1.570796326795")).into();
        let cosine = if x.0.abs() < real("100") { cosine } else { result(machine, "FSIN", turned) };
        assert!((found[0] - sine).abs() < 1e-13 && (found[1] - cosine).abs() < 1e-13, "{found:?} {sine} {cosine}");
        if (real("2E-128")..Real::ONE).contains(&x.0.abs()) {
            assert_near(found[0], x.0.to_f64().sin(), 2.0 * CLOSE);
            assert_near(result(machine, "FTAN", x), x.0.to_f64().tan(), 2.0 * CLOSE);
        }
    });
}

#[test]
fn powers_are_right_to_ten_digits() {
    let exponents = prop_oneof![(-30..30i16).prop_map(Real::from), reals(-1..1)];
    check(4000, (magnitudes(), exponents), |machine, (x, y)| {
        let truth = x.0.to_f64().powf(y.to_f64());
        let found = machine.operate("FPOW", &[x, y.into()], SECOND);
        if (real("1E-128")..real("1E-126")).contains(&x.0) && y != y.floor() {
            // The interpreter refuses these: see `small-end` among the recordings.
            assert_eq!(found, None);
        } else if (1e-40..1e40).contains(&truth) {
            assert_near(found.unwrap().unwrap().to_f64(), truth, 1e-10);
        }
    });
}

#[test]
fn the_root_of_a_square_is_exact() {
    check(4000, (prop_oneof![1..200, 1..3_000_000], prop_oneof![-6..2, -40..40]), |machine, (digits, tens)| {
        let root = real(&format!("{digits}E{}", tens));
        assert_eq!(machine.operate("FSQR", &[value(root * root).into()], RESULT), Some(Ok(root)));
    });
}

#[test]
fn a_whole_power_by_a_fractional_exponent_is_exact() {
    let mut machine = Machine::new();
    for root in 2..100i64 {
        for (base, exponent, power) in [(root.pow(2), "1.5", 3), (root.pow(4), ".25", 1), (root.pow(5), ".4", 2)] {
            let found = machine.evaluate("FPOW", &format!("{base} {exponent}"));
            assert_eq!(found, Some(Ok(root.pow(power).into())), "{base}^{exponent}");
        }
    }
}

#[test]
fn short_results_are_exact() {
    let mut machine = Machine::new();
    for (entry, operands, expected) in [
        ("FEXP", "0", "1"),
        ("FLOG", "1", "0"),
        ("FATN", "0", "0"),
        ("FATN", "1E-20", "1E-20"),
        ("FSIN", "0", "0"),
        ("FSIN", "1E-20", "1E-20"),
        ("FSIN", "3.14159265359", "0"),
        ("FSIN", "317.300858012590", "0"),
        ("FSIN", "-1.570796326795", "-1"),
        ("FCOS", "0", "1"),
        ("FCOS", "1.570796326795", "0"),
        ("FCOS", "3.14159265359", "-1"),
        ("FTAN", "3.14159265359", "0"),
        ("FSQR", "32761", "181"),
        ("FPOW", "-1 101", "-1"),
        ("FPOW", "2 -3", ".125"),
        ("FPOW", "0 0", "1"),
        ("FPOW", "0 .5", "0"),
        ("FPOW", "64 .5", "8"),
        ("FPOW", "27 .33333333333333", "3"),
        ("FPOW", "3 20", "3486784401"),
        ("FPOW", "-2 -2", ".25"),
        ("FPOW", "-2 15", "-32768"),
        ("FPOW", "10 -200", "0"),
        ("FPOW", "-1 32768", "1"),
        ("FPOW", "-1 10000000000001", "-1"),
        ("FPOW", "-.5 1E20", "0"),
        ("FPOW", "1 1E100", "1"),
    ] {
        assert_eq!(machine.evaluate(entry, operands), Some(Ok(real(expected))), "{entry} {operands}");
    }
}

#[test]
fn only_what_is_within_the_tolerance_of_a_short_number_is_settled() {
    check(
        4000,
        (1..100_000_000i64, -60..50, -6000..6000i64, any::<bool>()),
        |machine, (short, hundreds, off, is_wide)| {
            let digits = short * 100i64.pow(6 - short.ilog(100));
            let [near, short] = [digits + off, digits].map(|digits| real(&format!("-{digits}E{}", 2 * hundreds)));
            machine.set(FIRST, near);
            machine.call("FSETTLE", &[FIRST, if is_wide { 40 } else { 1 }, RESULT]);
            let (found, distance) = (machine.get(RESULT), (off as f64 / digits as f64).abs());
            match distance / if is_wide { 40e-12 } else { 1e-12 } {
                ..=0.99 => assert_eq!(found, short),
                2.01.. => assert_eq!(found, near),
                _ => assert!(found == short || found == near),
            }
        },
    );
}

#[test]
fn errors_and_warnings_are_the_interpreters() {
    let mut machine = Machine::new();
    let bad = ["FSQR -1", "FSQR -.5", "FLOG 0", "FLOG -2", "FSIN 1.571E10", "FPOW -8 .5", "FPOW .1 -200"];
    for (entry, operands) in bad.map(|call| call.split_once(' ').unwrap()) {
        assert_eq!(machine.evaluate(entry, operands), None, "{entry} {operands}");
    }
    let large = ["FEXP 295", "FTAN 1.570796326795", "FPOW 0 -1", "FPOW 0 -.5", "FPOW -10 200", "FPOW 1E50 1E127"];
    for (entry, operands) in large.map(|call| call.split_once(' ').unwrap()) {
        assert_eq!(machine.evaluate(entry, operands), Some(Err(Overflow(Real::MAX))), "{entry} {operands}");
    }
    assert_eq!(machine.evaluate("FPOW", "-10 201"), Some(Err(Overflow(-Real::MAX))));
}

#[test]
fn a_large_angle_gives_the_interpreters_sine() {
    let mut machine = Machine::new();
    for (angle, shown) in [("1E6", "-.3499935041"), ("1E10", "-.4875244452"), ("1.5E10", ".691727355")] {
        assert_eq!(machine.evaluate("FSIN", angle).unwrap().unwrap().to_string(), shown);
    }
}
