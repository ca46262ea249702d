//! Runs pieces of GPL from a cartridge, and says what each changed.

use std::fmt::Write;
use std::ops::Range;

use xb99::run::Machine;

use crate::harness::Bench;

const PIECE: u16 = 0xB002;
/// Without interrupts, it goes to the GROM address in [`PIECE`]. XML >C0 comes back.
const CALLER: &str = " CLR R12\n SBZ 2\n LI R0,BACK\n MOV R0,@>B000\n MOV @>B002,R6\n B @>0060\nBACK";
const STATUS: u16 = 0x837C;
const FIRST_GROM: u16 = 0x6000;

pub struct GplBench {
    pub bench: Bench,
    starts: Vec<u16>,
}

impl GplBench {
    /// `shared` is more source, for all the pieces to use.
    pub fn new(machine: &Machine, pieces: &[String], shared: &str) -> GplBench {
        let mut source = String::new();
        // No piece may cross from one GROM into the next.
        let chips = pieces.len().div_ceil(4);
        for (number, piece) in pieces.iter().enumerate() {
            if number % chips == 0 {
                writeln!(source, " AORG {}", usize::from(FIRST_GROM) + 0x2000 * (number / chips) + 16).unwrap();
            }
            writeln!(source, "P{number}\n{piece}\n XML >C0").unwrap();
        }
        let program =
            gpl::assemble(&format!(" AORG {FIRST_GROM}\n BYTE 0\n{source} AORG >E000\n{shared}"), &[]).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let cart = folder.path().join("piecesG.bin");
        std::fs::write(&cart, program.image().1).unwrap();
        let bench = Bench::new(&Machine { cart: Some(cart), ..machine.clone() }, CALLER);
        GplBench { bench, starts: (0..pieces.len()).map(|number| program.symbols[&format!("P{number}")]).collect() }
    }

    /// Gives its cycles.
    pub fn run(&mut self, piece: usize) -> u64 {
        self.bench.poke(PIECE, &self.starts[piece].to_be_bytes());
        self.bench.run()
    }

    /// The bytes that a piece changes, in video RAM and in these parts of the processor's memory.
    pub fn changes(&mut self, piece: usize, watched: &[Range<u16>], status_bits: u8) -> String {
        let view = |bench: &Bench| {
            let memory = watched.iter().flat_map(|range| range.clone().zip(bench.ram(range.start, range.len() as u16)));
            let registers = (0x4000..).zip(bench.session.console.board.vdp().registers());
            (memory.chain(registers).collect::<Vec<_>>(), bench.vram(0, 0x4000).to_vec())
        };
        let before = view(&self.bench);
        self.run(piece);
        self.bench.poke(STATUS, &[self.bench.ram(STATUS, 1)[0] & status_bits]);
        let after = view(&self.bench);
        let mut text = String::new();
        for (old, new) in before.0.iter().zip(&after.0).filter(|(old, new)| old != new) {
            write!(text, " {:04X}:{:02X}>{:02X}", old.0, old.1, new.1).unwrap();
        }
        if before.1 != after.1 {
            for (at, (_, new)) in before.1.iter().zip(&after.1).enumerate().filter(|(_, (old, new))| old != new) {
                write!(text, " V{at:X}:{new:02X}").unwrap();
            }
        }
        text
    }
}

/// A checksum that stands for long results in a snapshot.
pub fn digest(text: &str) -> String {
    format!("{:08X}", text.bytes().fold(0u32, |sum, byte| sum.wrapping_mul(16_777_619) ^ u32::from(byte)))
}

/// From texts that start with their first instruction.
pub fn pieces(list: &[&str]) -> Vec<String> {
    list.iter().map(|piece| format!(" {piece}")).collect()
}
