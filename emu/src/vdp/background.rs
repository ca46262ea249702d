//! One line of the pattern plane, in each mode (facts 31 and 32). Eight dots are made at once, as a `u64`.

use super::{BITMAP, MULTICOLOUR, PICTURE_ON, Picture, TEXT, Vdp, WIDTH};

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
const TEXT_MARGIN: usize = 6;

/// For each pattern byte, >FF in the bytes of its 1 bits, the leftmost dot lowest.
pub(super) static DOTS: [u64; 256] = {
    let mut table = [0; 256];
    let mut index = 0;
    while index < 256 * 8 {
        let (pattern, dot) = (index / 8, index % 8);
        if pattern & 0x80 >> dot != 0 {
            table[pattern] |= 0xFF << (8 * dot);
        }
        index += 1;
    }
    table
};

/// Eight dots of the background colour, and what turns them into the foreground's.
#[derive(Clone, Copy)]
struct Inks {
    background: u64,
    difference: u64,
}

/// The inks for each backdrop and colour byte.
static INKS: [[Inks; 256]; 16] = {
    let mut table = [[Inks { background: 0, difference: 0 }; 256]; 16];
    let mut index = 0;
    while index < 16 * 256 {
        let (backdrop, foreground, background) = (index / 256, index / 16 % 16, index % 16);
        let foreground = if foreground == 0 { backdrop } else { foreground } as u8;
        let background = if background == 0 { backdrop } else { background } as u8;
        table[backdrop][index % 256] =
            Inks { background: spread(background), difference: spread(foreground ^ background) };
        index += 1;
    }
    table
};

pub(super) const fn spread(colour: u8) -> u64 {
    colour as u64 * EACH_BYTE
}

impl Inks {
    #[inline(always)]
    fn paint(self, pattern: u8) -> [u8; 8] {
        (self.background ^ self.difference & DOTS[usize::from(pattern)]).to_le_bytes()
    }
}

impl Vdp {
    #[inline(always)]
    pub(super) fn draw_background(&self, y: usize, row: &mut [u8; WIDTH]) {
        let [mode, flags, _, colours, patterns, ..] = self.registers.map(usize::from);
        let (bitmap, flags) = (mode as u8 & BITMAP != 0, flags as u8);
        let third = y / 64 * 256;
        // In bitmap mode the third of the screen is part of the character number, and the registers mask it.
        let pattern_table =
            if bitmap { (patterns & 4) << 11 | (third & (patterns & 3) << 8) << 3 } else { (patterns & 7) << 11 };

        if flags & PICTURE_ON == 0 {
            row.fill(self.backdrop());
        } else if flags & TEXT != 0 {
            self.draw_text(y, pattern_table, flags & MULTICOLOUR != 0, row);
        } else if flags & MULTICOLOUR != 0 {
            self.draw_tiles(y, row, |name| (0xF0, self.byte(pattern_table + name * 8 + y / 4 % 8)));
        } else if bitmap {
            let mask = (colours & 0x7F) << 3 | 7;
            let (colour_row, pattern_row) =
                (((colours & 0x80) << 6 | (third & mask) << 3) + y % 8, pattern_table + y % 8);
            self.draw_tiles(y, row, |name| {
                let offset = (name & mask) * 8;
                (self.byte(pattern_row + offset), self.byte(colour_row + offset))
            });
        } else {
            let (colour_table, pattern_row) = (colours << 6, pattern_table + y % 8);
            self.draw_tiles(y, row, |name| (self.byte(pattern_row + name * 8), self.byte(colour_table + name / 8)));
        }
    }

    /// `look_up` gives a name's pattern byte and colour byte.
    #[inline(always)]
    fn draw_tiles(&self, y: usize, row: &mut [u8; WIDTH], look_up: impl Fn(usize) -> (u8, u8)) {
        let inks = &INKS[usize::from(self.backdrop())];
        let names = &self.vram[self.name_table() + y / 8 * 32..][..32];
        for (dots, &name) in row.as_chunks_mut().0.iter_mut().zip(names) {
            let (pattern, colours) = look_up(name.into());
            *dots = inks[usize::from(colours)].paint(pattern);
        }
    }

    /// Draws a line of 80 columns over the plain one. A frame that has such a line has halves for all.
    #[inline(always)]
    pub(super) fn draw_halves(&self, y: usize, picture: &mut Picture) {
        if self.has_80_columns() && self.registers[1] & PICTURE_ON != 0 {
            self.draw_80_columns(y, picture);
        } else if let Some(halves) = &mut picture.right_halves {
            halves[y] = picture.rows[y];
            picture.right_halves.take_if(|_| y == 0);
        }
    }

    #[inline(never)]
    fn draw_80_columns(&self, y: usize, picture: &mut Picture) {
        let halves = picture.right_halves.get_or_insert_with(|| picture.rows.clone());
        let inks = INKS[usize::from(self.backdrop())][usize::from(self.registers[7])];
        let patterns = usize::from(self.registers[4] & 7) << 11;
        halves[y].fill(self.backdrop());
        for (column, &name) in self.name_rows().nth(y / 8).into_iter().flatten().enumerate() {
            let dots = inks.paint(self.byte(patterns + usize::from(name) * 8 + y % 8));
            for (x, &[left, right]) in (TEXT_MARGIN + 3 * column..).zip(&dots.as_chunks().0[..3]) {
                (picture.rows[y][x], halves[y][x]) = (left, right);
            }
        }
    }

    /// With the multicolour bit too, the chip shows bars whatever is in memory.
    fn draw_text(&self, y: usize, pattern_table: usize, bars: bool, row: &mut [u8; WIDTH]) {
        let inks = INKS[usize::from(self.backdrop())][usize::from(self.registers[7])];
        row.fill(self.backdrop());
        for (column, &name) in self.vram[self.name_table() + y / 8 * 40..][..40].iter().enumerate() {
            let pattern = if bars { 0xF0 } else { self.byte(pattern_table + usize::from(name) * 8 + y % 8) };
            row[TEXT_MARGIN + 6 * column..][..8].copy_from_slice(&inks.paint(pattern & 0xFC));
        }
    }
}
