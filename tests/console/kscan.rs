use std::fmt::Write;

use emu::{Chord, Key, Keyboard};
use xb99::run::Machine;

use crate::harness::{Bench, hex, near, on_each_firmware};

const KEYS: &str = "1234567890=qwertyuiop/asdfghjkl;\nzxcvbnm,. ";

fn bench(machine: &Machine) -> Bench {
    Bench::new(machine, " LWPI >83E0\n BL @>000E")
}

fn key(legend: char) -> Key {
    Chord::for_char(legend).unwrap().key
}

fn scan(bench: &mut Bench, unit: u8, keys: &[Key], alpha_lock: bool) -> u64 {
    bench.poke(0x8374, &[unit]);
    bench.session.console.set_keyboard(Keyboard::holding(keys.iter().copied(), alpha_lock));
    bench.run()
}

#[test]
fn every_key_has_its_code_in_every_mode() {
    let modifiers: [(&str, &[Key]); 7] = [
        ("plain", &[]),
        ("lock", &[]),
        ("shift", &[Key::SHIFT]),
        ("fctn", &[Key::FCTN]),
        ("ctrl", &[Key::CTRL]),
        ("sh+fn", &[Key::SHIFT, Key::FCTN]),
        ("ct+fn", &[Key::CTRL, Key::FCTN]),
    ];
    insta::assert_snapshot!(on_each_firmware(|machine| {
        let (mut bench, mut table) = (bench(&machine), String::new());
        for (unit, (name, held)) in (1..=5).flat_map(|unit| modifiers.map(|modifier| (unit, modifier))) {
            let code = |legend| {
                scan(&mut bench, unit, &[], false);
                scan(&mut bench, unit, &[held, &[key(legend)]].concat(), name == "lock");
                bench.ram(0x8375, 1)[0]
            };
            writeln!(table, "{unit} {name:5} {}", hex(&KEYS.chars().map(code).collect::<Vec<_>>())).unwrap();
        }
        table
    }));
}

#[test]
fn a_key_is_new_once_whichever_unit_reads_it() {
    let (fire, fire2) = (Key::FIRE[0], Key::FIRE[1]);
    let states: [&[Key]; 14] = [
        &[],
        &[key('a')],
        &[key('a'), Key::SHIFT],
        &[key('k')],
        &[key('s'), key('k')],
        &[key('a'), key('e')],
        &[key('2'), key('x')],
        &[key(' ')],
        &[key('q')],
        &[fire],
        &[fire2, key('j')],
        &[Key::LEFT[0], Key::UP[0], Key::DOWN[1]],
        &[Key::RIGHT[1], Key::LEFT[1], Key::UP[1], Key::RIGHT[0]],
        &[key('v'), Key::FCTN],
    ];
    insta::assert_snapshot!(on_each_firmware(|machine| {
        let (mut bench, mut log, mut seed, mut state) = (bench(&machine), String::new(), 1_u32, 0);
        for _ in 0..200 {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let unit = [0, 1, 2, 3, 5, 1, 2][(seed >> 8) as usize % 7];
            state = if seed >> 31 == 0 { state } else { (seed >> 16) as usize % states.len() };
            bench.poke(0x8376, &[9, 9]);
            scan(&mut bench, unit, states[state], false);
            let (results, status) = (hex(&bench.ram(0x8374, 4)), hex(&bench.ram(0x837C, 1)));
            writeln!(log, "keys {state:2} unit {unit}: {results} {status} {}", hex(&bench.ram(0x83C8, 3))).unwrap();
        }
        log
    }));
}

#[test]
fn a_scan_takes_a_real_consoles_time() {
    let times = on_each_firmware(|machine| {
        let mut bench = bench(&machine);
        scan(&mut bench, 5, &[], false);
        let cases: [(u8, &[Key], u64); 4] =
            [(0, &[], 2300), (1, &[], 2600), (0, &[key('a')], 27_500), (0, &[], 27_000)];
        cases.map(|(unit, keys, expected)| near(scan(&mut bench, unit, keys, false), expected)).join(", ")
    });
    assert_eq!(times, "about 2300, about 2600, about 27500, about 27000");
}

#[test]
fn the_test_for_clear_needs_both_its_keys() {
    let seen = on_each_firmware(|machine| {
        let mut bench = Bench::new(&machine, " LIMI 0\n LWPI >83E0\n BL @>0020\n STST R0");
        let chords: [&[Key]; 5] = [&[], &[Key::FCTN], &[key('4')], &[Key::FCTN, key('3')], &[Key::FCTN, key('4')]];
        let is_clear = |keys| {
            scan(&mut bench, 0, keys, false);
            bench.ram(0x83E0, 1)[0] & 0x20 != 0
        };
        format!("{:?}", chords.map(is_clear))
    });
    assert_eq!(seen, "[false, false, false, false, true]");
}
