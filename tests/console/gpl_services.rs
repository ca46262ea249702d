//! The console's routines that GPL and machine code call, and the start of a GROM cartridge.

use emu::{Chord, Key, Keyboard};
use fastrand::Rng;
use xb99::run::{Machine, Session, Step};

use crate::gpl_bench::{GplBench, pieces};
use crate::harness::{Bench, hex, on_each_firmware};

#[test]
fn the_other_routines_do_what_a_consoles_do() {
    let link = |name: &str, list: u8| {
        let name = format!("B .go\n.name TEXT >{:02X},'{name}'", name.len());
        format!("{name}\n.go MOVE 9,G@.name,V@>1009\n DST >1009,@>8356\n CALL >10\n BYTE {list}")
    };
    let links = [link("DSK1.A", 8), link("NONE.A", 8), link(".A", 8)];
    let others = [
        "DST >1200,@>834A\n DST >1335,V@>1200\n DST 2,@>834C\n CALL >3B",
        "CALL >34\n MOVE 8,G@0(@>83CC),V@>1200",
        "CALL >27E3\n MOVE 4,V@0,V@>1200\n MOVE 4,V@>30D,V@>1204",
        "DST >1400,@>834A\n CALL >18\n CALL >4A\n DST @>834A,V@>1200",
    ];
    let all: Vec<&str> = links.iter().map(String::as_str).chain(others).collect();
    insta::assert_snapshot!(on_each_firmware(|machine| {
        let mut gpl = GplBench::new(&machine, &pieces(&all), "");
        let observe = |piece| {
            gpl.bench.poke_vram(0x1000, &[0; 0x300]);
            gpl.bench.poke(0x8373, &[0x80]);
            gpl.run(piece);
            let bench = &gpl.bench;
            let (stack, is_set) = (hex(&bench.ram(0x8373, 1)), bench.ram(0x837C, 1)[0] & 0x20 != 0);
            format!(
                "stack {stack}, condition {is_set}, {} {}\n",
                hex(bench.vram(0x1001, 1)),
                hex(bench.vram(0x1200, 8))
            )
        };
        (0..all.len()).map(observe).collect()
    }));
}

#[test]
fn the_line_editor_answers_keys_as_a_consoles_does() {
    let results = on_each_firmware(|machine| {
        let piece = "CALL >27E3\n CLR @>8300\nWAIT CZ @>8300\n BS WAIT\n CALL >2858\n CLR @>8300\n B WAIT";
        let source = format!(" AORG >6000\n DATA >AA01,0,0,A,0,0\nA DATA 0,GO\n TEXT >02,'GO'\nGO {piece}");
        let (mut console, mut rng) = (started(machine, &source, "boot:2 sleep:2").console, Rng::with_seed(6));
        let mut lines = String::new();
        for _ in 0..60 {
            let fields: [[u16; 3]; 4] =
                [[0x86, 0x8B, 0x8B], [0x2F9, 0x2F9, 0x37D], [0x2FA, 0x2FD, 0x37D], [0x11A, 0x11A, 0x11D]];
            let [start, end, limit] = fields[rng.usize(..4)];
            let screen: Vec<u8> = (0..768).map(|at| if (2..30).contains(&(at % 32)) { 0x80 } else { 0x7F }).collect();
            console.board.poke_vram(0, &screen);
            console.board.poke_vram(start, &b"\xB8\xB9\xBA"[..usize::from(end - start).min(3)]);
            for (cell, value) in [(0x8320, start), (0x832A, end), (0x835E, limit), (0x8300, 0x100)] {
                console.board.poke(cell, &value.to_be_bytes());
            }
            (0..8).for_each(|_| console.run_frame());
            // A digit, S or D stands for that key with FCTN.
            let keys: String = (0..rng.u8(..12)).map(|_| char::from(b"abcabcabSSSD1123"[rng.usize(..16)])).collect();
            for key in keys.chars().chain(['\n']) {
                let chord = match key {
                    'a'..='z' | '\n' => Chord::for_char(key),
                    _ => Chord::with(Key::FCTN, key.to_ascii_lowercase()),
                };
                for keyboard in [Keyboard::holding(chord.unwrap().keys(), false), Keyboard::default()] {
                    console.set_keyboard(keyboard);
                    (0..8).for_each(|_| console.run_frame());
                }
            }
            let [first, last] = [0x8320, 0x832A].map(|cell| usize::from(console.board.peek_word(cell)));
            let text = console.board.vdp().vram()[first..last].iter().map(|code| char::from(code - 0x60));
            lines += &format!("{start:X} {keys}: {first:X} {:?}\n", text.collect::<String>().trim_end());
        }
        lines
    });
    insta::assert_snapshot!(results);
}

fn started(machine: Machine, source: &str, steps: &str) -> Session {
    let folder = tempfile::tempdir().unwrap();
    let cart = folder.path().join("testG.bin");
    std::fs::write(&cart, gpl::assemble(source, &[]).unwrap().image().1).unwrap();
    let mut session = Session::new(Machine { cart: Some(cart), ..machine }.build().unwrap());
    session.steps(&steps.split(' ').map(|step| step.parse().unwrap()).collect::<Vec<Step>>()).unwrap();
    session
}

#[test]
fn a_grom_is_powered_up_listed_started_and_called_by_name() {
    let source = " AORG >6000\n DATA >AA01,0,UP,A,0,SUB,0\nUP DATA 0,WAKE\nA DATA B,WAKE\n TEXT >05,'FIRST'\n\
                  B DATA 0,WAKE\n TEXT >06,'SECOND'\nSUB DATA 0,CALLED\nNAME TEXT >03,'SUB'\n\
                  WAKE ST 1,@>C000\n INCT @>8373\n DST *>8372,*>8373\n DECT @>8372\n RTN\n\
                  CALLED ST 2,@>C001\n CALL >12\n\
                  \x20AORG >8000\n DATA >AA01,0,0,C,0,0,0\nC DATA 0,GO\n TEXT >05,'THIRD'\n\
                  GO MOVE 4,G@NAME,V@>1000\n DST >1000,@>8356\n CALL >10\n BYTE 10\n DST @>8372,@>C002\n ST @>8375,@>C004\nSTAY BR STAY";
    let seen = on_each_firmware(|machine| {
        let session = started(machine, source, "boot:x screen type:4 sleep:2");
        let menu: Vec<_> = session.output.lines().filter(|row| row.contains("FOR")).skip(1).map(str::trim).collect();
        format!("{menu:?} {}", hex(&[0, 1, 2, 3, 4].map(|offset| session.console.board.peek(0xC000 + offset))))
    });
    assert_eq!(seen, r#"["2 FOR SECOND", "3 FOR FIRST", "4 FOR THIRD"] 01029E7E03"#);
}

#[test]
fn a_power_up_routine_may_overwrite_the_top_of_the_stack() {
    let source = " AORG >6000\n DATA >AA01,0,UP,A,0,0\nUP DATA 0,WAKE\nA DATA 0,WAKE\n TEXT >04,'GAME'\n\
                  WAKE DST *>8372,*>8373\n DECT @>8372\n RTN";
    let is_listed = |machine| started(machine, source, "boot:x screen").output.contains("2 FOR GAME").to_string();
    assert_eq!(on_each_firmware(is_listed), "true");
}

#[test]
fn the_search_of_the_groms_finds_each_entry_of_a_name() {
    let source = " AORG >6000\n DATA >AA01,0,0,A,0,S1,0\nA DATA 0,GO\n TEXT >02,'GO'\n\
                  S1 DATA S2,>6111\nNAME TEXT >03,'SUB'\nS2 DATA S3,>6222\n TEXT >03,'SUN'\nS3 DATA 0,>6333\n TEXT >03,'SUB'\n\
                  GO MOVE 3,G@NAME+1,@>834A\n DST 3,@>8354\n DST 10,@>836C\n DCLR @>83D0\n ST >9E,@>8372\n\
                  \x20XML >1A\n BR STAY\n XML >1A\n BR STAY\n MOVE 4,@>83D0,@>C000\n MOVE 4,@>83A0,@>C004\n\
                  \x20DST 2,@>8354\n DCLR @>83D0\n XML >1A\n BS STAY\n DST @>83D0,@>C008\n ST @>836C,@>C00A\nSTAY B STAY";
    let seen = on_each_firmware(|machine| {
        let board = started(machine, source, "boot:2 sleep:1").console.board;
        hex(&(0xC000..0xC00B).map(|address| board.peek(address)).collect::<Vec<_>>())
    });
    assert_eq!(seen, "9800602561116333000002");
}

#[test]
fn the_places_that_a_guest_interpreter_uses_answer_as_seen() {
    let source = " LIMI 0\n LI R2,>1234\n LI R3,>B001\n CLR R4\n LI R5,>0100\n BL @>0232\n\
                  \x20LI R2,>0056\n LI R3,>0102\n LI R4,>0200\n CLR R5\n BL @>0232\n\
                  \x20LI R7,>00A4\n BL @>05B8\n BL @>0880\n MOV R7,@>B004\n MOVB @>B001,@>8C00\n\
                  \x20CLR R10\n BL @>0884\n MOVB @>8800,@>B006\n BL @>08A4\n MOVB @>B002,@>8C00\n\
                  \x20LI R7,>8705\n BL @>089A\n MOVB @>011B,@>B007";
    let seen = on_each_firmware(|machine| {
        let mut bench = Bench::new(&machine, source);
        bench.poke(0xB000, &[0; 8]);
        bench.run();
        let cells = [0x102, 0xA4, 0].map(|address| bench.vram(address, 1)[0]);
        let backdrop = bench.session.console.board.vdp().registers()[7];
        format!("{} {} {} {backdrop}", hex(&bench.ram(0xB000, 8)), hex(&bench.ram(0x837E, 2)), hex(&cells))
    });
    assert_eq!(seen, "0012340000A41220 0504 561234 5");
}

#[test]
fn a_gpllnk_that_searches_for_its_way_back_finds_it() {
    let source = " LIMI 0\n LI R3,>02FF\nFIND INC R3\n MOVB R3,@>9C02\n MOVB @>83E7,@>9C02\n MOVB @>9800,R4\n SWPB R4\n\
                  \x20MOVB @>9800,R4\n CI R4,>F00F\n JNE FIND\n MOV R3,@>B000\n\
                  \x20MOV R3,@>8382\n LI R0,>8200\n MOVB R0,@>8373\n LI R0,BACK\n MOV R0,@>8300\n\
                  \x20LI R0,>1000\n MOV R0,@>834A\n LI R6,>0018\n B @>0060\nBACK LIMI 0";
    let seen = on_each_firmware(|machine| {
        let mut bench = Bench::new(&machine, source);
        bench.run();
        assert_eq!(bench.vram(0x1108, 8), bench.vram(0x0A08, 8));
        hex(&bench.ram(0xB000, 2))
    });
    assert_eq!(seen, "0379");
}

#[test]
fn a_call_of_what_the_rom_lacks_is_named() {
    for (code, named) in [
        ("BL @>1E7A", "an XML routine"),
        ("BL @>0F1C", "the routine at ROM >0F1C."),
        ("LWPI >B000\n CLR @>83FA\n LI R1,>187C\n B *R1", "ROM >187C."),
        ("BLWP @V\nV DATA >8300,>0102", "ROM >0102."),
        ("LI R6,>4012\n B @>0060", "the GPL at GROM >4012."),
    ] {
        let mut bench = Bench::new(&Machine::default(), &format!(" LIMI 0\n {code}"));
        bench.session.steps(&["sleep:1".parse().unwrap()]).unwrap();
        let screen = bench.session.screen();
        assert!(screen.contains(named) && screen.contains("--roms"), "{code}: {screen}");
    }
}

#[test]
fn what_the_firmware_lacks_is_named() {
    for (code, named) in [
        ("CALL >2A1C", "the GPL at GROM >2A1C."),
        ("CALL >282C", "GROM >282C."),
        ("B >4016", "GROM >4016."),
        ("XML >13", "an XML routine"),
        ("DST >0F1C,@>8300\n XML >F0", "ROM >0F1C."),
        ("BYTE >11", "GROM >6013."),
    ] {
        let source = format!(" AORG >6000\n DATA >AA01,0,0,A,0,0\nA DATA 0,GO\n TEXT >02,'GO'\nGO {code}");
        let screen = started(Machine::default(), &source, "boot:2 sleep:1").screen();
        assert!(screen.contains(named) && screen.contains("--roms"), "{code}: {screen}");
    }
}

/// The build fails when the ROM overflows. This fails before that, while there is still room to work in.
#[test]
fn the_rom_has_room_to_spare() {
    assert!(roms_open::spare_rom() >= 64, "{} bytes are left", roms_open::spare_rom());
}
