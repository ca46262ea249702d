//! Rounding, INT, signs, and the change between a slot's two forms.

use proptest::prelude::*;
use proptest::sample::select;
use runtime9900::Real;

use crate::machine::{FIRST, JUNK, Machine, RESULT, Slot};
use crate::numbers::{check, real, reals, slots, value};

/// Any slot, and ones beside the ends of 16 bits.
fn near_whole() -> impl Strategy<Value = Slot> {
    let edges = select(&["32767", "32767.5", "-32768", "-32768.5", "40000", "-40000", "-.5", "-999999"][..]);
    prop_oneof![3 => slots(), 1 => (edges, reals(-6..0)).prop_map(|(edge, part)| Slot(value(real(edge) + part), true))]
}

fn assert_keeps_registers(machine: &Machine) {
    assert_eq!(machine.register(1), FIRST);
    assert!((2..10).all(|number| machine.register(number) == JUNK));
}

#[test]
fn halves_round_up_as_in_the_interpreter() {
    for (text, rounded) in [("-.5", 0), ("-.500000001", -1), ("-1.5", -1), (".4999999", 0), ("-32768.5", -32768)] {
        assert_eq!(real(text).round_to_i16(), Some(rounded));
    }
    assert_eq!(["32767.5", "-32768.5000001", "1E99"].map(|text| real(text).round_to_i16()), [None; 3]);
}

#[test]
fn rounding_agrees_with_real() {
    check(8000, near_whole(), |machine, slot| {
        machine.set(FIRST, slot);
        machine.call("FROUND", &[FIRST]);
        let nearest = if slot.0.is_negative() { i16::MIN } else { i16::MAX };
        let rounded = slot.0.round_to_i16();
        assert_eq!(
            (machine.register(0) as i16, machine.cpu.status.carry),
            (rounded.unwrap_or(nearest), rounded.is_none())
        );
        assert_keeps_registers(machine);
    });
}

#[test]
fn a_slot_changes_form_and_keeps_its_value() {
    check(5000, near_whole(), |machine, slot| {
        machine.set(FIRST, slot);
        machine.set(RESULT, Real::PI);
        machine.call("FWIDEN", &[FIRST, RESULT]);
        assert_eq!(machine.bytes(RESULT, 8), slot.0.to_bytes());

        machine.call("FWHOLE", &[FIRST]);
        let is_whole = slot.0.to_i16().is_some();
        assert_eq!(
            (machine.get(FIRST), machine.is_integer(FIRST), machine.cpu.status.equal),
            (slot.0, is_whole, is_whole)
        );
        assert_keeps_registers(machine);
        let words: Vec<_> = slot.0.to_slot().into_iter().flat_map(u16::to_be_bytes).collect();
        assert!(machine.bytes(FIRST, 8).starts_with(&words));
    });
}

#[test]
fn int_negation_and_abs_agree_with_real() {
    check(8000, (near_whole(), select(&[FIRST, RESULT][..])), |machine, (slot, result)| {
        for (entry, expected) in [("FNEG", -slot.0), ("FABS", slot.0.abs()), ("FINT", slot.0.floor())] {
            assert_eq!(machine.operate(entry, &[slot], result), Some(Ok(expected)), "{entry}");
        }
    });
}

#[test]
fn negating_32768_gives_an_integer() {
    assert_eq!(Machine::new().evaluate("FNEG", "32768"), Some(Ok(i16::MIN.into())));
}

#[test]
fn bytes_that_are_no_number_are_refused() {
    for bytes in [[0x40, 0, 1, 0, 0, 0, 0, 0], [0x40, 1, 0, 100, 0, 0, 0, 0], [0x80, 0, 0, 0, 0, 0, 0, 0]] {
        assert_eq!(Real::from_bytes(bytes), None);
    }
}
