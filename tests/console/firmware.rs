use std::fmt::Write;

use emu::{Chord, Key, Keyboard};
use xb99::run::{Ending, Machine, Session, Step};

use crate::harness::{Bench, hex, near, on_each_firmware};

/// Waits for the video chip's interrupt, and lets it in. The time that that takes starts at >A00C.
const ONE_INTERRUPT: &str = " LWPI >8300\n CLR R12\nW TB 2\n JEQ W\n NOP\n LIMI 2\n LIMI 0";

fn interrupt_cycles(bench: &mut Bench) -> u64 {
    bench.session.console.run_frame();
    bench.run() - 92
}

#[test]
fn sprites_move_and_wrap() {
    insta::assert_snapshot!(on_each_firmware(|machine| {
        let (mut bench, mut log) = (Bench::new(&machine, ONE_INTERRUPT), String::new());
        bench.poke(0x837A, &[16]);
        for (speed, fraction) in
            [(0, 0), (1, 15), (7, 3), (-1, 0), (16, 0), (-16, 9), (127, 15), (-128, 0), (-40, 200), (-1, 5), (1, 200)]
        {
            let rows = [0, 100, 0xB9, 0xBF, 0xC0, 0xC1, 0xC2, 0xC8, 0xD0, 0xD9, 0xDF, 0xE0, 0xE1, 0xE2, 0xE8, 0xFF];
            bench.poke_vram(0x300, rows.map(|row| [row, row, 0, 0]).as_flattened());
            bench.poke_vram(0x780, &[speed as u8, speed as u8, fraction, fraction].repeat(16));
            bench.run();
            let moved =
                |n: u16| format!(" {}.{}", hex(bench.vram(0x300 + 4 * n, 2)), hex(bench.vram(0x782 + 4 * n, 2)));
            writeln!(log, "{speed:4}{}", (0..16).map(moved).collect::<String>()).unwrap();
        }
        log
    }));
}

#[test]
fn a_sound_list_plays_and_jumps() {
    insta::assert_snapshot!(on_each_firmware(|machine| {
        let (mut bench, mut log) = (Bench::new(&machine, ONE_INTERRUPT), String::new());
        bench.poke_vram(0x1000, &[3, 0x8E, 0x0F, 0x90, 2, 0, 0x11, 0x00]);
        bench.poke_vram(0x1100, &[1, 0x95, 1, 1, 0x9F, 0]);
        bench.poke(0x83CC, &[0x10, 0x00, 1]);
        bench.poke(0x83FD, &[0x09]);
        for _ in 0..7 {
            let before = bench.session.sound().len();
            bench.run();
            let bytes: Vec<_> = bench.session.sound()[before..].iter().map(|&(_, byte)| byte).collect();
            writeln!(log, "{} [{}]", hex(&bench.ram(0x83CC, 3)), hex(&bytes)).unwrap();
        }
        log
    }));
}

#[test]
fn the_interrupt_counts_calls_the_hook_and_blanks_the_screen() {
    let seen = on_each_firmware(|machine| {
        let mut bench = Bench::new(&machine, ONE_INTERRUPT);
        bench.poke(0xB000, &[0x05, 0xA0, 0xB0, 0x10, 0x04, 0x5B]);
        bench.poke(0x83C4, &[0xB0, 0x00]);
        bench.poke(0x8379, &[7]);
        bench.poke(0x83D6, &[0xFF, 0xFC]);
        let after_a_frame = |_| {
            bench.run();
            let register = bench.session.console.board.vdp().registers()[1];
            hex(&[bench.ram(0x8379, 1)[0], bench.ram(0x837B, 1)[0] & 0x80, bench.ram(0xB011, 1)[0], register])
        };
        [0, 1].map(after_a_frame).join(" ")
    });
    assert_eq!(seen, "088001E0 098002A0");
}

#[test]
fn the_interrupt_takes_a_real_consoles_time() {
    let times = on_each_firmware(|machine| {
        let mut bench = Bench::new(&machine, ONE_INTERRUPT);
        let cases = [(0, 0, 630), (0x80, 0, 370), (0x10, 0, 480), (0, 10, 9300)];
        let time = |(disabled, moving, expected)| {
            bench.poke(0x83C2, &[disabled]);
            bench.poke(0x837A, &[moving]);
            near(interrupt_cycles(&mut bench), expected)
        };
        cases.map(time).join(", ")
    });
    assert_eq!(times, "about 630, about 370, about 480, about 9300");
}

#[test]
fn quit_leaves_for_the_title_screen() {
    let mut bench = Bench::new(&Machine::default(), " LIMI 2\nL NOP\n JMP L");
    bench.session.console.set_keyboard(Keyboard::holding(Chord::with(Key::FCTN, '=').unwrap().keys(), false));
    bench.session.set_limit(1.0);
    assert_eq!(bench.session.run_to_end().unwrap(), Ending::End);
}

/// A key that has just been read leaves GPL's condition set.
#[test]
fn neither_a_reset_nor_a_message_depends_on_gpls_condition() {
    for (code, text) in [("BLWP @0", "PRESS ANY KEY"), ("BL @>0F1C", "ROM >0F1C"), ("BL @>1E7A", "an XML routine")] {
        for status in [0, 0x20] {
            let mut bench = Bench::new(&Machine::default(), &format!(" LIMI 0\n {code}"));
            bench.poke(0x837C, &[status]);
            bench.session.steps(&["sleep:1".parse().unwrap()]).unwrap();
            assert!(bench.session.screen().contains(text), "{code} with >{status:02X}: {}", bench.session.screen());
        }
    }
}

#[test]
fn a_headless_run_ends_at_a_loop_or_a_wait_for_keys_but_not_in_a_long_count() {
    let ending = |source| {
        let mut session = Bench::new(&Machine::default(), source).session;
        session.set_limit(40.0);
        session.run_to_end().ok()
    };
    assert_eq!(ending(" LIMI 2\nL NOP\n B @L"), Some(Ending::Loop));
    assert_eq!(ending("L INC @>B000\n BL @>000E\n JMP L"), Some(Ending::KeyWait));
    assert_eq!(ending(" LWPI >8300\nL INC R1\n JNE L\n INC R2\n JMP L"), None);
}

#[test]
fn a_cartridges_programs_are_listed_last_first_and_find_the_usual_state() {
    let source = " AORG >6000\n DATA >AA01,0,0,A,0,0\nA DATA B,$+10\n TEXT >05,'FIRST'\n NOP\n JMP $\n\
                  B DATA 0,GO\n TEXT >06,'SECOND'\nGO JMP $";
    let folder = tempfile::tempdir().unwrap();
    let cart = folder.path().join("two8.bin");
    std::fs::write(&cart, tms9900::asm::assemble(source).unwrap().image().1).unwrap();
    insta::assert_snapshot!(on_each_firmware(|machine| {
        let mut session = Session::new(Machine { cart: Some(cart.clone()), ..machine }.build().unwrap());
        session.steps(&[Step::Boot("x".into())]).unwrap();
        let menu: Vec<_> = session
            .screen()
            .lines()
            .filter(|row| row.contains("FOR"))
            .skip(1)
            .map(|row| row.trim().to_owned())
            .collect();
        session.steps(&[Step::Type("2".into()), Step::Sleep(2.0)]).unwrap();
        let (cpu, board) = (&session.console.cpu, &session.console.board);
        let cells = [0x8370, 0x8372, 0x83C2, 0x83C4, 0x83C6, 0x83D4, 0x83FA, 0x83FC, 0x83FE];
        let cells = cells
            .map(|address| format!("{address:04X}: {:02X} {:02X}\n", board.peek(address), board.peek(address + 1)));
        let vram = board.vdp().vram();
        format!(
            "{menu:?}\npc {:04X} wp {:04X} mask {}\nregisters {}\nscreen, sprites, colours {}\n{}",
            cpu.pc,
            cpu.wp,
            cpu.status.interrupt_mask,
            hex(&board.vdp().registers()),
            hex(&[vram[0], vram[0x300], vram[0x380]]),
            cells.concat()
        )
    }));
}
