//! Every GPL instruction, on seeded operands of every kind, and how long the usual forms take.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::gpl_bench::{GplBench, digest};
use crate::harness::on_each_firmware;

const UNARY: &str = "ABS NEG INV CLR PUSH CZ INC DEC INCT DECT";
const BINARY: &str = "ADD SUB MUL DIV AND OR XOR ST EX CH CHE CGT CGE CEQ CLOG SRA SLL SRL SRC";
const EDGES: [u8; 8] = [0, 0, 1, 2, 0x7F, 0x80, 0xFE, 0xFF];
/// >8360 has a word to index by, >8362 a pointer into the scratchpad and >8364 one into video RAM.
const POINTERS: [u8; 12] = [0, 4, 0x21, 0, 0x11, 0x05, 0x31, 0, 0x11, 0x0A, 0, 0];
const SHARED: &str = "TABLE BYTE 5,6,2,3,>00,>F1,>F3,>E7,>80,>3F\nBYTES TEXT 'THE QUICK BROWN FOX'\n\
                      FALSE RTN\nKEEP RTNC\nTAKE FETCH @>8300\n DFETCH V@>1100\n RTNC\nFAR INC @>8303\n RTGR\n";

fn byte(rng: &mut Rng) -> u8 {
    if rng.bool() { EDGES[rng.usize(..EDGES.len())] } else { rng.u8(..) }
}

fn operand(rng: &mut Rng) -> String {
    let near = rng.u16(..12);
    match rng.u8(..14) {
        0 => format!("@{}", 0xC000 + near),
        1 => format!("V@{}", 0x1100 + near),
        2 => format!("V@{}", 0x100 + near),
        3 => format!("@{}(@>8360)", 0x8300 + near),
        4 => format!("V@{}(@>8360)", 0x1100 + near),
        5 => "*>8362".into(),
        6 => "V*>8364".into(),
        7 => ["*>8362(@>8360)", "V*>8364(@>8360)"][rng.usize(..2)].into(),
        _ => format!("@{}", 0x8300 + near),
    }
}

fn source(rng: &mut Rng) -> String {
    if rng.bool() { operand(rng) } else { u16::from_be_bytes([byte(rng), byte(rng)]).to_string() }
}

fn format_block(rng: &mut Rng) -> String {
    let step = |rng: &mut Rng| match rng.u8(..11) {
        0 => " HTEX 'HELLO'".into(),
        1 => " VTEX 'DOWN'".into(),
        2 => format!(" HCHA {},65", rng.u8(1..=32)),
        3 => format!(" VCHA {},66", rng.u8(1..=32)),
        4 => format!(" ICOL {}", rng.u8(1..=32)),
        5 => format!(" IROW {}", rng.u8(1..=32)),
        // From video RAM, a console writes the text over its source.
        6 => format!(" HSTR {},@{}", rng.u8(1..=8), 0x8300 + rng.u16(..12)),
        7 => format!(" BIAS {}", source(rng)),
        8 => format!(" ROW {}", [rng.u8(..24), rng.u8(22..26), rng.u8(..140)][rng.usize(..3)]),
        9 => format!(" COL {}", rng.u8(..32)),
        _ => " HTEX '*'".to_string(),
    };
    let [first, second, third] = [(); 3].map(|()| step(rng));
    match rng.u8(..3) {
        0 => format!(
            " FMT\n{first}\n FOR {}\n.a\n{second}\n FOR 2\n.b\n{third}\n LOOP .b\n LOOP .a\n FEND",
            rng.u8(1..4)
        ),
        _ => format!(" FMT\n{first}\n{second}\n FEND"),
    }
}

/// Each with the name of its kind.
fn pieces(rng: &mut Rng) -> Vec<(String, String)> {
    let mut pieces = Vec::new();
    for _ in 0..24 {
        for size in ["", "D"] {
            for name in UNARY.split(' ') {
                pieces.push((format!("{size}{name}"), format!(" {size}{name} {}", operand(rng))));
            }
            for name in BINARY.split(' ') {
                let source = if name == "EX" { operand(rng) } else { source(rng) };
                pieces.push((format!("{size}{name}"), format!(" {size}{name} {source},{}", operand(rng))));
            }
        }
        let from = ["G@BYTES".into(), "G@BYTES(@>8360)".into(), operand(rng), operand(rng)][rng.usize(..4)].clone();
        let count = ["1", "7", "@>8360"][rng.usize(..3)];
        let mark = " INC @>8301\n.over";
        let [row, column] = [(); 2].map(|()| u16::from(rng.u8(16..25)));
        let others = [
            ("MOVE", format!(" MOVE {count},{from},{}", operand(rng))),
            ("MOVE to registers", format!(" MOVE {},{from},#{}", rng.u8(1..3), rng.u8(1..7))),
            ("FMT", format_block(rng)),
            ("FMT", format_block(rng)),
            ("RAND", format!(" RAND {}", byte(rng))),
            ("BACK", format!(" BACK {}", byte(rng))),
            ("status", format!(" {}", ["H", "GT", "CARRY", "OVF"][rng.usize(..4)])),
            ("branches", format!(" {} .over\n{mark}", ["B", "BR", "BS"][rng.usize(..3)])),
            ("CALL", format!(" CALL {}", ["FALSE", "KEEP", "TAKE\n BYTE 7,>88"][rng.usize(..3)])),
            ("CASE", format!(" ST {},@>8300\n CASE @>8300\n BR .over\n INC @>8302\n{mark}", rng.u8(..3))),
            ("SWGR", " DST >9804,@>8300\n DSWGR FAR,@>8300".into()),
            ("pop", format!(" ST *>837C,{}", operand(rng))),
            ("cell", format!(" {}", ["ST @>8300,@>837D", "ST @>837D,@>8300", "INC @>837D"][rng.usize(..3)])),
            ("block", format!(" OR 2,@>83FD\n ST @>837D,@>8301\n ST {},@>837D\n AND >FD,@>83FD", rng.u8(..16))),
            ("sound", format!(" IO {},@>8364", rng.u8(..2))),
            (
                "CRU",
                format!(
                    " DST 18,@>8300\n DST >0304,@>8302\n IO 3,@>8300\n DST >{:X}06,@>8302\n IO 2,@>8300",
                    rng.u8(1..4)
                ),
            ),
            (
                "COINC",
                format!(" DST >1414,@>8300\n DCOINC {},@>8300\n BYTE {}\n DATA TABLE", row << 8 | column, rng.u8(..2)),
            ),
        ];
        pieces.extend(others.map(|(name, piece)| (name.into(), piece)));
    }
    pieces.push(("ALL".into(), " ALL 42".into()));
    pieces.push(("SCAN".into(), " SCAN".into()));
    pieces
}

/// The other bits are whatever the interpreter's own instructions left in the processor's status.
fn defined_status(kind: &str) -> u8 {
    let is_logical = ["AND", "OR", "CZ", "CEQ", "block"].iter().any(|name| kind.ends_with(name));
    if is_logical { 0xE0 } else { 0xF8 }
}

#[test]
fn each_instruction_does_what_it_does_on_a_console() {
    let (kinds, pieces): (Vec<_>, Vec<_>) = pieces(&mut Rng::with_seed(1)).into_iter().unzip();
    let results = on_each_firmware(|machine| {
        let (mut gpl, mut rng) = (GplBench::new(&machine, &pieces, SHARED), Rng::with_seed(2));
        gpl.bench.poke_vram(0, &(0..0x1200).map(|_| rng.u8(..)).collect::<Vec<_>>());
        let mut lines = String::new();
        for (number, piece) in pieces.iter().enumerate() {
            let bytes: Vec<u8> = (0..0x60).map(|_| byte(&mut rng)).collect();
            let bench = &mut gpl.bench;
            bench.poke(0x8300, &[&bytes[..], &POINTERS].concat());
            bench.poke(0x8372, &[0x40, 0x80, 0, 0, 0, 0, 0, 0, 0, 0, rng.u8(..) & 0xF8, 0, rng.u8(..24), rng.u8(..32)]);
            bench.poke(0x83C0, &[rng.u8(..), rng.u8(..)]);
            bench.poke(0x83CC, &[0; 4]);
            bench.poke(0xC000, &bytes[0x20..]);
            bench.poke_vram(0x1100, &bytes[0x30..]);
            let watched =
                [0x8300..0x8380, 0x83C0..0x83C2, 0x83CC..0x83D0, 0x83D4..0x83D5, 0x83FA..0x8400, 0xC000..0xC020];
            lines += &format!(
                "{}:{}\n",
                piece.replace('\n', ";"),
                gpl.changes(number, &watched, defined_status(&kinds[number]))
            );
        }
        lines
    });
    let mut by_kind = BTreeMap::<&str, String>::new();
    kinds.iter().zip(results.lines()).for_each(|(kind, line)| *by_kind.entry(kind).or_default() += line);
    insta::assert_snapshot!(
        by_kind.iter().map(|(kind, text)| format!("{kind} {}\n", digest(text))).collect::<String>()
    );
}

/// With its cycles on TI's firmware.
const TIMED: &[(&str, u64)] = &[
    (" BS .a\n.a", 292),
    (" BR .a\n.a", 485),
    (" B .a\n.a", 493),
    (" CALL FALSE", 1160),
    (" CALL TAKE\n BYTE 1,2", 4076),
    (" H", 429),
    (" RAND 9", 618),
    (" BACK 4", 432),
    (" ALL 32", 38960),
    (" SCAN", 2405),
    (" CLR @>8300", 640),
    (" CZ @>8300", 538),
    (" DEC @>8300", 694),
    (" DDEC @>8300", 708),
    (" INC V@>1100", 1064),
    (" ST 1,@>8300", 825),
    (" DST 1,@>8300", 874),
    (" ST @>8302,@>8300", 885),
    (" DST @>8302,@>C000", 1159),
    (" ST V@>100,V@>101", 1385),
    (" DST V*>8364,@>8300(@>8360)", 1474),
    (" ST *>8362,@>8300", 1116),
    (" ADD 1,@>8300", 885),
    (" DSUB @>8302,@>8300", 975),
    (" AND 1,@>8300", 865),
    (" MUL 3,@>8300", 1119),
    (" DIV 3,@>8300", 1383),
    (" SRL 3,@>8300", 873),
    (" CEQ 1,@>8300", 715),
    (" CH 1,@>8300", 723),
    (" DCGE @>8302,@>8300", 791),
    (" CLOG 1,@>8300", 749),
    (" ST 65,@>837D", 1511),
    (" MOVE 1,G@BYTES,V@>100", 1954),
    (" MOVE 64,G@BYTES,V@>100", 21673),
    (" MOVE 64,V@>200,V@>100", 18137),
    (" MOVE 64,V@>200,@>8300", 12544),
    (" MOVE 64,@>8300,V@>200", 13056),
    (" MOVE 64,@>8300,@>C000", 8207),
    (" FMT\n ROW 1\n COL 2\n HTEX 'A'\n FEND", 3288),
    (" FMT\n ROW 1\n HTEX 'THE QUICK BROWN FOX JUMPS'\n FEND", 16552),
    (" FMT\n ROW 1\n HCHA 32,65\n FEND", 18982),
    (" FMT\n ROW 1\n VCHA 20,65\n FEND", 12644),
    (" FMT\n ROW 1\n FOR 4\n.a ICOL 20\n IROW 2\n LOOP .a\n FEND", 9861),
];

#[test]
fn instructions_take_a_consoles_time() {
    let pieces: Vec<String> = TIMED.iter().map(|&(piece, _)| piece).chain([""]).map(String::from).collect();
    let misses = on_each_firmware(|machine| {
        let mut gpl = GplBench::new(&machine, &pieces, SHARED);
        let mut cycles = |number| {
            gpl.bench.poke(0x8300, &[&[0; 0x60][..], &POINTERS].concat());
            gpl.bench.poke(0x837C, &[0; 4]);
            gpl.run(number)
        };
        let around = cycles(TIMED.len());
        let taken =
            TIMED.iter().enumerate().map(|(number, &(piece, expected))| (piece, cycles(number) - around, expected));
        taken
            .filter(|&(_, cycles, expected)| cycles.abs_diff(expected) * 10 > expected)
            .map(|miss| format!("{miss:?}\n"))
            .collect()
    });
    assert_eq!(misses, "");
}
