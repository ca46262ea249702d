//! The machine beneath the program: registers, instructions, memory and the video chip's tables.

use std::fmt::Write;

use anyhow::{Context, Result, bail};

use super::engine::Debugger;
use crate::picture::png;

const ROW_BYTES: usize = 16;
const SPRITES: usize = 32;
/// A sprite's row that ends the table.
const LAST_SPRITE: u8 = 0xD0;
/// BASIC's space, as the name table has it.
const BLANK: u8 = 0x80;
const BITMAP_MODE: u8 = 2;

impl Debugger {
    /// `>A000`, a decimal number, or a symbol of the listing.
    pub fn address(&self, text: &str) -> Result<u16> {
        let number = text.strip_prefix('>').map_or_else(|| text.parse(), |hex| u16::from_str_radix(hex, 16));
        let address = number.ok().or_else(|| self.map().symbol(&text.to_ascii_uppercase()));
        address.with_context(|| format!("`{text}` is no address: give >HEX, a number, or a symbol of the listing"))
    }

    pub fn registers(&self) -> String {
        let (cpu, board) = (&self.session.console.cpu, &self.session.console.board);
        let mut text =
            format!("PC >{:04X}  WP >{:04X}  ST >{:04X}  cycle {}\n", cpu.pc, cpu.wp, cpu.status.word(), cpu.clock);
        for register in 0..16 {
            let word = board.peek_word(cpu.wp.wrapping_add(2 * register));
            let _ = write!(text, "R{register:<2} >{word:04X}{}", if register % 4 == 3 { "\n" } else { "  " });
        }
        let vdp = board.vdp();
        text + &format!("VDP {:02X?}  status >{:02X}  address >{:04X}\n", vdp.registers(), vdp.status(), vdp.address())
    }

    pub fn disassembly(&self, mut address: u16, count: usize) -> String {
        let (console, mut text, mut routine) = (&self.session.console, String::new(), "");
        for _ in 0..count {
            if std::mem::replace(&mut routine, self.map().routine_at(address)) != routine {
                let _ = writeln!(text, "{routine}:");
            }
            if let Some(site) =
                self.map().mark(address, 0).filter(|mark| mark.is_start).map(|mark| self.map().site(mark.site))
            {
                let _ = writeln!(text, "* {}", self.map().line_text(site.line));
            }
            let (instruction, size) = tms9900::disassemble(address & !1, |at| console.board.peek_word(at));
            let _ =
                writeln!(text, "{} >{address:04X}  {instruction}", if address == console.cpu.pc { "=>" } else { "  " });
            address = address.wrapping_add(size);
        }
        text
    }

    fn sprite_table(&self) -> u16 {
        u16::from(self.session.console.board.vdp().registers()[5] & 0x7F) << 7
    }

    pub fn sprites(&self) -> String {
        let table = &self.session.console.board.vdp().vram()[self.sprite_table().into()..];
        let sprites = table.as_chunks::<4>().0.iter().take(SPRITES).take_while(|[row, ..]| *row != LAST_SPRITE);
        let row = |(&[row, column, pattern, colour], number): (&[u8; 4], usize)| {
            format!("{number:6} {row:4} {column:7} {pattern:8} {:7}\n", colour & 15)
        };
        "sprite  row  column  pattern  colour\n".to_string() + &sprites.zip(1..).map(row).collect::<String>()
    }

    /// A PNG. The video chip draws a table itself, on a screen that is arranged for it and then put back.
    pub fn picture(&mut self, subject: &str) -> Result<Vec<u8>> {
        let (sprite_table, console) = (self.sprite_table(), &mut self.session.console);
        let (snapshot, registers) = (console.snapshot(), console.board.vdp().registers());
        let name_table = u16::from(registers[2] & 15) << 10;
        let cells = 0..768_u16;
        match subject {
            "screen" => {}
            "patterns" => {
                let spread = |cell: u16| if cell / 32 % 3 == 1 { (cell / 96 * 32 + cell % 32) as u8 } else { BLANK };
                let name = |cell| if registers[0] & BITMAP_MODE != 0 { cell as u8 } else { spread(cell) };
                console.board.poke_vram(name_table, &cells.map(name).collect::<Vec<_>>());
                console.board.poke_vram(sprite_table, &[LAST_SPRITE]);
            }
            "sprites" => {
                console.board.poke_vram(name_table, &vec![BLANK; cells.len()]);
                let table = console.board.vdp().vram()[sprite_table.into()..][..4 * SPRITES].to_vec();
                let shown = table.chunks(4).take_while(|sprite| sprite[0] != LAST_SPRITE).count() as u8;
                // Four to a row, as no more show on one line.
                for number in 0..shown {
                    let place = [number / 4 * 24, 16 + number % 4 * 64];
                    console.board.poke_vram(sprite_table + 4 * u16::from(number), &place);
                }
            }
            _ => bail!("there are pictures of the screen, the patterns and the sprites"),
        }
        console.draw_still();
        console.restore(&snapshot)?;
        png(console.picture())
    }
}

pub fn dump(address: u16, bytes: &[u8]) -> String {
    let row = |(index, bytes): (usize, &[u8])| {
        let hex: String = bytes.iter().map(|byte| format!(" {byte:02X}")).collect();
        let text: String = bytes.iter().map(|&byte| if byte.is_ascii_graphic() { byte.into() } else { '.' }).collect();
        format!(">{:04X} {hex:48}  {text}\n", address.wrapping_add((index * ROW_BYTES) as u16))
    };
    bytes.chunks(ROW_BYTES).enumerate().map(row).collect()
}
