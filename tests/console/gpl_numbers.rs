//! The console's routines for numbers: arithmetic, the functions, and text.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::gpl_bench::{GplBench, digest, pieces};
use crate::harness::{Bench, hex, on_each_firmware};

const FAC: u16 = 0x834A;
const ARG: u16 = 0x835C;
const ERROR: u16 = 0x8354;
const EXPONENT: u16 = 0x8376;
const STACK: u16 = 0x2000;

fn radix_100(value: f64) -> [u8; 8] {
    let mut bytes = [0; 8];
    if value != 0.0 {
        let text = format!("{:.12e}", value.abs()).replace('.', "");
        let (digits, power) = text.split_once('e').unwrap();
        let power: i32 = power.parse().unwrap();
        let digits = if power % 2 == 0 { format!("0{digits}") } else { format!("{digits}0") };
        bytes[0] = (64 + power.div_euclid(2)) as u8;
        (1..8).for_each(|at| bytes[at] = digits[2 * at - 2..2 * at].parse().unwrap());
    }
    let first = i16::from_be_bytes([bytes[0], bytes[1]]) * if value < 0.0 { -1 } else { 1 };
    bytes[..2].copy_from_slice(&first.to_be_bytes());
    bytes
}

fn value_of(bytes: &[u8]) -> f64 {
    let first = i16::from_be_bytes([bytes[0], bytes[1]]);
    let [power, digit] = first.abs().to_be_bytes();
    let digits = [digit].iter().chain(&bytes[2..]).fold(0.0, |sum, &digit| sum * 100.0 + f64::from(digit));
    f64::from(first.signum()) * digits * 100_f64.powi(i32::from(power) - 70)
}

fn number(rng: &mut Rng) -> f64 {
    let digits = (rng.f64() * 10_f64.powi(rng.i32(1..14))).floor();
    let value = match rng.u8(..12) {
        0 => 0.0,
        1 => digits * 10_f64.powi(rng.i32(-120..114)),
        2 => 10_f64.powi(rng.i32(1..13)) - [1.0, 0.5, 0.01][rng.usize(..3)],
        3 | 4 => digits % 70_000.0 / 2.0,
        _ => digits * 10_f64.powi(rng.i32(-16..2)),
    };
    if rng.bool() { value } else { -value }
}

/// With the second number in FAC, and the first in ARG and on the stack.
fn calculate(gpl: &mut GplBench, piece: usize, first: f64, second: f64, options: [u8; 3]) {
    gpl.bench.poke(FAC, &[0; 0x24]);
    gpl.bench.poke(FAC, &radix_100(second));
    gpl.bench.poke(ERROR + 1, &options);
    gpl.bench.poke(ARG, &radix_100(first));
    gpl.bench.poke_vram(STACK, &radix_100(first));
    gpl.bench.poke(0x836E, &STACK.to_be_bytes());
    gpl.run(piece);
}

/// A zero has only its first word.
fn result(gpl: &GplBench) -> String {
    let fac = gpl.bench.ram(FAC, 8);
    let fac = if fac[..2] == [0, 0] { "0".into() } else { hex(&fac) };
    format!("{fac} error {} stack {}", hex(&gpl.bench.ram(ERROR, 1)), hex(&gpl.bench.ram(0x836E, 2)))
}

#[test]
fn arithmetic_gives_a_consoles_digits() {
    let names =
        ["XML 6", "XML 7", "XML 8", "XML 9", "XML 10", "XML 11", "XML 12", "XML 13", "XML 14", "XML 15", "CALL >22"];
    let results = on_each_firmware(|machine| {
        let (mut gpl, mut rng) =
            (GplBench::new(&machine, &pieces(&[&names[..], &["XML >12"]].concat()), ""), Rng::with_seed(3));
        let mut lines = String::new();
        for piece in (0..=names.len()).cycle().take(1200) {
            let (first, second) = (number(&mut rng), number(&mut rng));
            calculate(&mut gpl, piece, first, second, [0; 3]);
            let status = gpl.bench.ram(0x837C, 1)[0] & 0x60;
            lines += &match names.get(piece) {
                Some(&name @ ("XML 10" | "XML 15")) => format!("{name} {first:e} {second:e}: {status:02X}\n"),
                // A console's INT leaves a status that has nothing to do with its result.
                Some(&"CALL >22") => format!("INT {second:e}: {}\n", result(&gpl)),
                Some(name) => format!("{name} {first:e} {second:e}: {} {status:02X}\n", result(&gpl)),
                None if gpl.bench.ram(ERROR, 1) == [0] => {
                    format!("integer {second:e}: {}\n", hex(&gpl.bench.ram(FAC, 2)))
                }
                None => format!("integer {second:e}: error {}\n", hex(&gpl.bench.ram(ERROR, 1))),
            };
        }
        lines
    });
    insta::assert_snapshot!(digest(&results));
}

#[test]
fn numbers_become_text_and_text_numbers() {
    let results = on_each_firmware(|machine| {
        let (mut gpl, mut rng) = (GplBench::new(&machine, &pieces(&["CALL >14", "XML >10"]), ""), Rng::with_seed(4));
        let mut lines = String::new();
        for _ in 0..400 {
            let options = if rng.bool() { [0; 3] } else { [rng.u8(4..=12), 0, rng.i8(-2..4) as u8] };
            let value = number(&mut rng);
            calculate(&mut gpl, 0, 0.0, value, options);
            let place = gpl.bench.ram(ERROR + 1, 2);
            let text =
                String::from_utf8_lossy(&gpl.bench.ram(0x8300 + u16::from(place[0]), place[1].into())).into_owned();
            lines += &format!("text {value:e} {options:?}: {}\n", text.trim_start());

            let parts = ["-", "+", "0", "00", "7", "125", "99999999", ".", ".", "E", "E-", "E1", " ", "5"];
            let text: String = (0..rng.u8(1..6)).map(|_| parts[rng.usize(..parts.len())]).collect();
            let text = if rng.bool() { format!("{text};") } else { format!("{value:E};") };
            gpl.bench.poke_vram(0x1000, text.as_bytes());
            calculate(&mut gpl, 1, 0.0, 0.0, [0, 0x10, 0]);
            lines += &format!("number {text}: {} to {}\n", result(&gpl), hex(&gpl.bench.ram(0x8356, 2)));
        }
        lines
    });
    insta::assert_snapshot!(digest(&results));
}

#[test]
fn the_functions_have_eleven_digits_right() {
    type Function = (&'static str, f64, f64, fn(f64, f64) -> f64);
    let functions: [Function; 11] = [
        ("CALL >26", 0.0, 1e9, |_, x| x.sqrt()),
        ("CALL >28", -280.0, 280.0, |_, x| x.exp()),
        ("CALL >2A", 0.0, 3.0, |_, x| x.ln()),
        ("CALL >2A", 0.0, 1e-20, |_, x| x.ln()),
        ("CALL >2A", 0.0, 1e20, |_, x| x.ln()),
        ("CALL >2C", -9.0, 9.0, |_, x| x.cos()),
        ("CALL >2E", -9.0, 9.0, |_, x| x.sin()),
        ("CALL >30", -1.4, 1.4, |_, x| x.tan()),
        ("CALL >32", -4.0, 4.0, |_, x| x.atan()),
        ("CALL >24", -5.0, 5.0, f64::powf),
        ("CALL >22\n CALL >24", -9.0, 9.0, |base, x| base.powf(x.floor())),
    ];
    let misses = on_each_firmware(|machine| {
        let (mut gpl, mut rng) = (GplBench::new(&machine, &pieces(&functions.map(|it| it.0)), ""), Rng::with_seed(5));
        let mut misses = String::new();
        let tolerance = if machine.roms.is_some() { 1e-9 } else { 1e-11 };
        for (piece, (name, low, high, function)) in functions.into_iter().enumerate().cycle().take(330) {
            let [base, x] = [rng.f64() * 20.0, low + rng.f64() * (high - low)].map(|value| value_of(&radix_100(value)));
            calculate(&mut gpl, piece, base, x, [0; 3]);
            let (found, right) = (value_of(&gpl.bench.ram(FAC, 8)), function(base, x));
            let scale = if ["CALL >2C", "CALL >2E"].contains(&name) { 1.0 } else { right.abs() };
            let stack = if name.ends_with(">24") { STACK - 8 } else { STACK };
            if (found - right).abs() > tolerance * scale || gpl.bench.ram(0x836E, 2) != stack.to_be_bytes() {
                misses += &format!("{name:?} {base} {x}: {found} for {right}\n");
            }
        }
        for (piece, base, x, error) in
            [(0, 0.0, -4.0, 4), (1, 0.0, 400.0, 1), (2, 0.0, 0.0, 6), (6, 0.0, 1e11, 7), (9, -2.0, 0.5, 5)]
        {
            calculate(&mut gpl, piece, base, x, [0; 3]);
            assert_eq!(gpl.bench.ram(ERROR, 1), [error], "{}", functions[piece].0);
        }
        misses
    });
    assert_eq!(misses, "");
}

#[test]
fn machine_code_converts_text_from_video_ram_or_from_a_routine_of_its_own() {
    let own = " LI R3,READ\n BL @>11B2\n JMP DONE\nREAD MOVB *R6+,R8\n SRL R8,8\n RT\nDONE NOP";
    for (call, place) in [(" BL @>11AE", 0x1000), (own, 0xB000)] {
        let seen = on_each_firmware(|machine| {
            let mut bench = Bench::new(&machine, &format!(" LIMI 0\n LI R0,{place}\n MOV R0,@>8356\n{call}"));
            let text = b"-12.345E-1;";
            if place == 0xB000 {
                bench.poke(place, text)
            } else {
                bench.poke_vram(place, text)
            }
            bench.run();
            format!("{} to {}", hex(&bench.ram(FAC, 8)), hex(&bench.ram(0x8356, 2)))
        });
        assert_eq!(seen, format!("{} to {:04X}", hex(&radix_100(-1.2345)), place + 10));
    }
}

/// fbForth has its stack in R15.
#[test]
fn machine_code_keeps_its_upper_registers_through_the_arithmetic() {
    let fill = " LI R12,>1234\n LI R13,>2345\n LI R14,>3456\n LI R15,>4567";
    for address in [0x0D80, 0x0D7C, 0x0E88, 0x0FF4, 0x0D3A, 0x12B8, 0x0F54, 0x0FA4, 0x0FC2, 0x0FCC] {
        let seen = on_each_firmware(|machine| {
            let mut bench = Bench::new(&machine, &format!(" LIMI 0\n LWPI >83E0\n{fill}\n BL @{address}"));
            let (mut rng, mut seen) = (Rng::with_seed(6), BTreeSet::new());
            for _ in 0..100 {
                bench.poke(FAC, &radix_100(number(&mut rng)));
                bench.poke(ARG, &radix_100(number(&mut rng)));
                bench.poke(EXPONENT, &[0, 0x41]);
                bench.run();
                seen.insert(hex(&bench.ram(0x83F8, 8)));
            }
            Vec::from_iter(seen).join(" ")
        });
        assert_eq!(seen, "1234234534564567", ">{address:04X}");
    }
}

#[test]
fn machine_code_rounds_at_any_digit() {
    let raise = " MOVB @>8354,R1\n SRL R1,8\n LI R10,BACK\n B @>0F64\nBACK NOP";
    let results = on_each_firmware(|machine| {
        let (mut rng, mut lines) = (Rng::with_seed(7), String::new());
        for (name, call) in [("0F54", " BL @>0F54"), ("0FB2", " BL @>0FB2"), ("0F64", raise)] {
            let mut bench = Bench::new(&machine, &format!(" LIMI 0\n LWPI >83E0\n{call}"));
            for _ in 0..100 {
                let digits: Vec<u8> = (0..8).map(|_| [99, 99, 99, 50, 49, 1][rng.usize(..6)]).collect();
                let (sign, place) = (rng.u8(..), rng.u8(1..8));
                let exponent = [-1_i16, 0, 0x3F, 0x40, 0x45, 0x7F, 0x80][rng.usize(..7)];
                bench.poke(FAC + 1, &digits);
                bench.poke(ERROR, &[place]);
                bench.poke(EXPONENT - 1, &[sign]);
                bench.poke(EXPONENT, &exponent.to_be_bytes());
                bench.run();
                let fac = bench.ram(FAC, 8);
                let fac = if fac[..2] == [0, 0] { "0".into() } else { hex(&fac) };
                let after = hex(&[bench.ram(ERROR, 1), bench.ram(EXPONENT - 1, 3)].concat());
                lines += &format!("{name} {} {sign:02X} {exponent} at {place}: {fac} {after}\n", hex(&digits));
            }
        }
        lines
    });
    insta::assert_snapshot!(digest(&results));
}

#[test]
fn machine_code_compares_a_number_anywhere_with_fac() {
    let misses = on_each_firmware(|machine| {
        let call = " LIMI 0\n LWPI >83E0\n LI R7,>B000\n LI R3,BACK\n B @>0D54\nBACK STST R0";
        let (mut bench, mut rng, mut misses) = (Bench::new(&machine, call), Rng::with_seed(8), String::new());
        for _ in 0..200 {
            let first = value_of(&radix_100(number(&mut rng)));
            let second = value_of(&radix_100([first, first * 1.000_001, number(&mut rng)][rng.usize(..3)]));
            bench.poke(0xB000, &radix_100(first));
            bench.poke(FAC, &radix_100(second));
            bench.run();
            let status = bench.ram(0x83E0, 1)[0];
            if (status & 0x40 != 0, status & 0x20 != 0) != (first > second, first == second) {
                misses += &format!("{first:e} {second:e}: {status:02X}\n");
            }
        }
        misses
    });
    assert_eq!(misses, "");
}
