//! Numbers to text and back.

use proptest::prelude::*;
use proptest::sample::select;
use runtime9900::{Overflow, Real};

use crate::machine::{FIRST, Machine, RESULT, Slot, TEXT};
use crate::numbers::{check, real, slots, value};

fn returned_text(machine: &Machine) -> String {
    String::from_utf8_lossy(machine.bytes(machine.register(1), machine.register(2))).into()
}

fn printed(number: Real) -> String {
    format!("{}{number}", if number.is_negative() { "" } else { " " })
}

fn assert_parses_as_real(machine: &mut Machine, text: &str) {
    machine.set_bytes(TEXT - 1, format!("7{text}7").as_bytes());
    machine.set(RESULT, Real::PI);
    machine.call("FPARSE", &[TEXT, text.len() as u16, RESULT]);
    let parsed = Real::parse(text.as_bytes());
    let (code, stored) = parsed.map_or((2, Real::PI), |outcome| (outcome.is_err().into(), value(outcome)));
    assert_eq!((machine.register(0), machine.get(RESULT)), (code, stored), "{text:?}");
    assert_eq!((machine.cpu.status.equal, machine.is_integer(RESULT)), (code == 0, stored.to_i16().is_some()));
}

fn using(machine: &mut Machine, field: &str, slot: Slot) -> String {
    let (output, length) = (TEXT + 0x40, field.len() as u16);
    machine.set(FIRST, slot);
    machine.set_bytes(TEXT, field.as_bytes());
    machine.set_bytes(output, &[b'?'; 0x40]);
    machine.call("FUSING", &[FIRST, TEXT, length, output]);
    assert_eq!(machine.bytes(output + length, 1), b"?");
    String::from_utf8_lossy(machine.bytes(output, length)).into()
}

#[test]
fn real_is_shown_as_the_interpreter_shows_it() {
    for (literal, shown) in [
        ("9999999999", "9999999999"),
        ("9999999999.4", "9999999999."),
        ("9999999999.5", "1.E+10"),
        (".99999999995", "1."),
        (".00001234567", ".0000123457"),
        ("1.23456E-6", "1.23456E-06"),
        ("1.234501E-6", ".0000012345"),
        ("9.9999999E-11", ".0000000001"),
        ("1.5E-10", "1.5E-10"),
        ("-9.999995E20", "-1.E+21"),
        ("9.9999999500004E127", "9.99999E+**"),
        ("9.999999E99", "1.E+**"),
        ("9.999999E-100", "1.E-99"),
    ] {
        assert_eq!(real(literal).to_string(), shown);
    }
}

#[test]
fn the_runtime_shows_what_real_does() {
    check(10_000, (slots(), any::<i16>()), |machine, (slot, whole)| {
        machine.set(FIRST, slot);
        machine.call("FTEXT", &[FIRST]);
        assert_eq!(returned_text(machine), printed(slot.0));
        machine.call("ITEXT", &[whole as u16]);
        assert_eq!(returned_text(machine), printed(whole.into()));
    });
}

#[test]
fn text_is_read_as_the_interpreter_reads_it() {
    let mut machine = Machine::new();
    let mut assert_reads = |text: &str, expected| {
        assert_eq!(Real::parse(text.as_bytes()), expected, "{text:?}");
        assert_parses_as_real(&mut machine, text);
    };
    for text in "| |ABC|12AB|1 2|1,000|.|-.|E|+E|.E5|1E|1E+|1.E|1e2|--1|- 1|1.2.3|1E 5|1E5.5|1E+-1|$5".split('|') {
        assert_reads(text, None);
    }
    for text in "-|+|- |E5|-E5|E-5|0.|.0|-0|0E99999|1E-99999|9.9999999999999E-129".split('|') {
        assert_reads(text, Some(Ok(Real::ZERO)));
    }
    for text in ["1E128", "1E99999"] {
        assert_reads(text, Some(Err(Overflow(Real::MAX))));
    }
    for (text, digits) in [
        ("  12  ", [64, 12, 0, 0, 0, 0, 0, 0]),
        ("1E005", [66, 10, 0, 0, 0, 0, 0, 0]),
        ("1.0000000000005", [64, 1, 0, 0, 0, 0, 0, 1]),
        ("1.00000000000049999", [64, 1, 0, 0, 0, 0, 0, 0]),
        ("1000000000000000000000000E-24", [64, 1, 0, 0, 0, 0, 0, 0]),
        ("9.999999999999999E-129", [0, 1, 0, 0, 0, 0, 0, 0]),
    ] {
        assert_reads(text, Real::from_bytes(digits).map(Ok));
    }
}

#[test]
fn the_runtime_reads_what_real_does() {
    let pieces = "0 0 000 1 5 9 99999 3276 7 8 49 123456789 . . E E - + / : 12 128".split(' ').chain([" "]);
    let text = prop::collection::vec(select(pieces.collect::<Vec<_>>()), 0..8).prop_map(|pieces| pieces.concat());
    let text = prop_oneof![4 => text, 1 => slots().prop_map(|slot| format!("{:?}", slot.0))];
    check(20_000, text, |machine, text| assert_parses_as_real(machine, &text));
}

#[test]
fn fields_are_filled_as_the_interpreter_fills_them() {
    let mut machine = Machine::new();
    let mut rows = include_str!("recorded/using.txt").lines().skip(1);
    let values: Vec<_> = rows.next().unwrap().split(' ').map(real).collect();
    for (field, expected) in rows.map(|row| row.split_once("  ").unwrap()) {
        let filled: String = values.iter().map(|&value| using(&mut machine, field, value.into()) + "|").collect();
        assert_eq!(filled, expected, "{field}");
    }
}

#[test]
fn a_field_holds_its_value_to_the_last_place() {
    check(3000, (slots(), 2..8usize, 0..7usize, any::<bool>()), |machine, (slot, before, after, scientific)| {
        let slot = Slot(slot.0.clamp(real("-9E127"), real("9E127")), slot.1);
        let field = format!("{}.{}{}", "#".repeat(before), "#".repeat(after), if scientific { "^^^^^" } else { "" });
        let (filled, truth) = (using(machine, &field, slot), slot.0.to_f64());
        if filled.starts_with('*') {
            return assert!(!scientific && truth.abs() > 0.94 * 10_f64.powi(before as i32 - 1));
        }
        assert_eq!(filled, using(&mut Machine::new(), &field, slot));
        let (digits, exponent) = filled.split_once('E').unwrap_or((&filled, "0"));
        let shown: f64 = format!("{}0E{exponent}", digits.trim()).parse().unwrap();
        let unit = 10_f64.powi(exponent.parse::<i32>().unwrap() - after as i32);
        assert!((shown - truth).abs() <= 0.51 * unit, "{field} {filled}");
    });
}
