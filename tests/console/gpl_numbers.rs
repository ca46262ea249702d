//! The console's routines for numbers: arithmetic, the functions, and text.

use fastrand::Rng;

use crate::gpl_bench::{GplBench, digest, pieces};
use crate::harness::{Bench, hex, on_each_firmware};

const FAC: u16 = 0x834A;
const ARG: u16 = 0x835C;
const ERROR: u16 = 0x8354;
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
