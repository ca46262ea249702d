//! The TMS9918A's ports and timing (facts 26 to 30).
//!
//! The chip lags behind the processor, and catches up a line at a time whenever the difference could show.

mod background;
mod sprite_lines;
mod sprites;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use tms9900::Cycles;

use crate::{CYCLES_PER_SECOND, Standard};
pub use sprite_lines::HEIGHT;
use sprite_lines::SpriteLines;

pub const WIDTH: usize = 256;

/// Red, green and blue for each colour number.
#[rustfmt::skip]
pub const PALETTE: [[u8; 3]; 16] = [
    [0x00, 0x00, 0x00], [0x00, 0x00, 0x00], [0x21, 0xC8, 0x42], [0x5E, 0xDC, 0x78],
    [0x54, 0x55, 0xED], [0x7D, 0x76, 0xFC], [0xD4, 0x52, 0x4D], [0x42, 0xEB, 0xF5],
    [0xFC, 0x55, 0x54], [0xFF, 0x79, 0x78], [0xD4, 0xC1, 0x54], [0xE6, 0xCE, 0x80],
    [0x21, 0xB0, 0x3B], [0xC9, 0x5B, 0xBA], [0xCC, 0xCC, 0xCC], [0xFF, 0xFF, 0xFF],
];

const VRAM: usize = 0x4000;
const CRYSTAL_HZ: u64 = 10_738_635;
/// A line's length, in cycles times `CRYSTAL_HZ`: 342 dots of two crystal periods.
const LINE: u64 = 342 * 2 * CYCLES_PER_SECOND;

// The status register.
const FRAME: u8 = 0x80;
const FIFTH_SPRITE: u8 = 0x40;
const COINCIDENCE: u8 = 0x20;
// Register 0.
const BITMAP: u8 = 0x02;
/// With `TEXT`, as on the V9938 and the F18A. The TMS9918A ignores it.
const EIGHTY_COLUMNS: u8 = 0x04;
// Register 1.
const LARGE_CHIPS: u8 = 0x80;
const PICTURE_ON: u8 = 0x40;
const INTERRUPT_ON: u8 = 0x20;
const TEXT: u8 = 0x10;
const MULTICOLOUR: u8 = 0x08;
const LARGE_SPRITES: u8 = 0x02;
const DOUBLED_SPRITES: u8 = 0x01;

/// Colour numbers, with the backdrop already showing through.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub rows: Box<[[u8; WIDTH]; HEIGHT]>,
    /// The colour to the left and right of each row.
    pub border: [u8; HEIGHT],
    /// With 80 columns of text, the right half of each dot. `rows` has the left.
    pub right_halves: Option<Box<[[u8; WIDTH]; HEIGHT]>>,
}

impl Picture {
    /// 256, or twice that with 80 columns.
    pub fn width(&self) -> usize {
        if self.right_halves.is_some() { 2 * WIDTH } else { WIDTH }
    }

    /// A row at that width.
    pub fn row(&self, y: usize) -> Cow<'_, [u8]> {
        match &self.right_halves {
            Some(halves) => self.rows[y].iter().zip(halves[y]).flat_map(|(&left, right)| [left, right]).collect(),
            None => Cow::Borrowed(&self.rows[y]),
        }
    }
}

impl Default for Picture {
    fn default() -> Picture {
        Picture { rows: Box::new([[0; WIDTH]; HEIGHT]), border: [0; HEIGHT], right_halves: None }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Vdp {
    #[serde(with = "serde_bytes")]
    vram: [u8; VRAM],
    registers: [u8; 8],
    status: u8,
    address: u16,
    read_ahead: u8,
    second_byte_next: bool,
    standard: Standard,
    /// The line that begins next, and when: in cycles, and a rest in `CRYSTAL_HZ`ths of a cycle.
    line: u16,
    line_at: Cycles,
    line_at_rest: u64,
    frames: u64,
    #[serde(skip)]
    sprite_lines: SpriteLines,
}

impl Vdp {
    pub(crate) fn new(standard: Standard) -> Vdp {
        Vdp {
            vram: [0; VRAM],
            registers: [0; 8],
            status: 0,
            address: 0,
            read_ahead: 0,
            second_byte_next: false,
            standard,
            line: 0,
            line_at: 0,
            line_at_rest: 0,
            frames: 0,
            sprite_lines: SpriteLines::default(),
        }
    }

    pub(crate) fn standard(&self) -> Standard {
        self.standard
    }

    pub fn vram(&self) -> &[u8; VRAM] {
        &self.vram
    }

    pub fn registers(&self) -> [u8; 8] {
        self.registers
    }

    /// The picture that video memory holds now.
    pub fn still(&self) -> Picture {
        let (mut vdp, mut picture) = (self.clone(), Picture::default());
        (0..2).for_each(|_| vdp.catch_up(vdp.next_frame_at(), Some(&mut picture)));
        picture
    }

    /// The status, without clearing it.
    pub fn status(&self) -> u8 {
        self.status
    }

    pub fn address(&self) -> u16 {
        self.address
    }

    /// The pictures finished since power-up.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    pub fn frames_per_second(&self) -> f64 {
        (CYCLES_PER_SECOND * CRYSTAL_HZ) as f64 / (LINE * u64::from(self.lines())) as f64
    }

    /// The screen's character codes, a row at a time: 32 wide, or 40 or 80 in text mode.
    pub fn name_rows(&self) -> impl Iterator<Item = &[u8]> {
        let (table, width) = match self.registers[1] & TEXT != 0 {
            true if self.has_80_columns() => (self.name_table() & 0x3000, 80),
            true => (self.name_table(), 40),
            false => (self.name_table(), 32),
        };
        self.vram[table..].chunks(width).take(24)
    }

    fn has_80_columns(&self) -> bool {
        self.registers[0] & (EIGHTY_COLUMNS | BITMAP) == EIGHTY_COLUMNS
            && self.registers[1] & (TEXT | MULTICOLOUR) == TEXT
    }

    fn name_table(&self) -> usize {
        usize::from(self.registers[2] & 15) * 0x400
    }

    fn lines(&self) -> u16 {
        match self.standard {
            Standard::Ntsc => 262,
            Standard::Pal => 313,
        }
    }

    #[inline(always)]
    pub(crate) fn requests_interrupt(&self) -> bool {
        self.status & FRAME != 0 && self.registers[1] & INTERRUPT_ON != 0
    }

    /// When the frame flag next rises.
    pub(crate) fn next_frame_at(&self) -> Cycles {
        let lines = (HEIGHT as u16 + self.lines()).saturating_sub(self.line) % self.lines();
        self.line_at + (self.line_at_rest + u64::from(lines) * LINE) / CRYSTAL_HZ
    }

    #[inline(always)]
    pub(crate) fn is_behind(&self, now: Cycles) -> bool {
        self.line_at <= now
    }

    /// Runs the lines that have begun by `now`. Without a picture, only their effect on the status is worked out.
    #[inline(never)]
    pub(crate) fn catch_up(&mut self, now: Cycles, mut picture: Option<&mut Picture>) {
        while self.is_behind(now) {
            let y = usize::from(self.line);
            if y < HEIGHT {
                let mut row = picture.as_deref_mut().map(|picture| {
                    picture.border[y] = self.backdrop();
                    &mut picture.rows[y]
                });
                if let Some(row) = row.as_deref_mut() {
                    self.draw_background(y, row);
                }
                self.scan_sprites(y, row);
                if let Some(picture) = picture.as_deref_mut() {
                    self.draw_halves(y, picture);
                }
            } else if y == HEIGHT {
                self.status |= FRAME;
                self.frames += 1;
            }
            self.line = if self.line + 1 >= self.lines() { 0 } else { self.line + 1 };
            self.line_at_rest += LINE % CRYSTAL_HZ;
            let carry = self.line_at_rest >= CRYSTAL_HZ;
            self.line_at_rest -= if carry { CRYSTAL_HZ } else { 0 };
            self.line_at += LINE / CRYSTAL_HZ + Cycles::from(carry);
        }
    }

    fn backdrop(&self) -> u8 {
        self.registers[7] & 15
    }

    #[inline(always)]
    fn byte(&self, address: usize) -> u8 {
        self.vram[address % VRAM]
    }

    /// Reading clears the three flags and abandons a half-written address.
    pub(crate) fn take_status(&mut self) -> u8 {
        let status = self.status;
        self.status &= !(FRAME | FIFTH_SPRITE | COINCIDENCE);
        self.second_byte_next = false;
        status
    }

    pub(crate) fn read_data(&mut self) -> u8 {
        let byte = self.read_ahead;
        self.step(self.byte(self.address.into()));
        byte
    }

    #[inline(always)]
    pub(crate) fn write_data(&mut self, byte: u8) {
        self.store(self.address, byte);
        self.step(byte);
    }

    #[inline(always)]
    pub(crate) fn store(&mut self, address: u16, byte: u8) {
        let address = usize::from(address) % VRAM;
        if address & !0x7C == self.attribute_table() && self.vram[address] != byte {
            self.move_sprite(address / 4 % 32, self.vram[address], byte);
        }
        self.vram[address] = byte;
    }

    #[inline(always)]
    fn step(&mut self, read_ahead: u8) {
        self.read_ahead = read_ahead;
        self.address = self.address.wrapping_add(1) % VRAM as u16;
        self.second_byte_next = false;
    }

    /// Whether it changed a register.
    #[inline(always)]
    pub(crate) fn write_address(&mut self, byte: u8) -> bool {
        let [high, low] = self.address.to_be_bytes();
        self.second_byte_next = !self.second_byte_next;
        if self.second_byte_next {
            self.address = u16::from_be_bytes([high, byte]);
            return false;
        }
        self.address = u16::from_be_bytes([byte & 0x3F, low]);
        if byte & 0xC0 == 0 {
            self.read_data();
        } else if byte & 0x80 != 0 {
            let number = usize::from(byte & 7);
            if matches!(number, 1 | 5) && self.registers[number] != low {
                self.sprite_lines.invalidate();
            }
            if number == 1 && (self.registers[1] ^ low) & LARGE_CHIPS != 0 {
                self.readdress(low & LARGE_CHIPS != 0);
            }
            self.registers[number] = low;
        }
        byte & 0x80 != 0
    }

    /// For 4K chips the address goes out in another order (fact 30). `vram` is kept in the order that is in use.
    #[cold]
    fn readdress(&mut self, for_16k: bool) {
        let old = self.vram;
        for small in 0..VRAM {
            let large = small & 0x203F | (small & 0x0FC0) << 1 | (small & 0x1000) >> 6;
            let (to, from) = if for_16k { (large, small) } else { (small, large) };
            self.vram[to] = old[from];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_keep_their_fraction_of_a_cycle() {
        for (standard, thousand_frames) in [(Standard::Ntsc, 50_064_463), (Standard::Pal, 59_809_836)] {
            let mut vdp = Vdp::new(standard);
            let first = vdp.next_frame_at();
            (0..1000).for_each(|_| vdp.catch_up(vdp.next_frame_at(), None));
            assert_eq!(vdp.frames(), 1000);
            assert!((vdp.next_frame_at() - first).abs_diff(thousand_frames) < 5, "{}", vdp.next_frame_at() - first);
        }
    }
}
