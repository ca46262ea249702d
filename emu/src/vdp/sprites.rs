//! One line of the sprite planes, and the status flags that they raise (facts 33 to 35).

use super::background::{DOTS, spread};
use super::sprite_lines::{LAST_SPRITE, SpriteLines};
use super::{COINCIDENCE, DOUBLED_SPRITES, FIFTH_SPRITE, FRAME, HEIGHT, LARGE_SPRITES, PICTURE_ON, TEXT, Vdp, WIDTH};

const END_OF_LIST: u8 = 0xD0;
const EARLY_CLOCK: u8 = 0x80;
const SHOWN_ON_A_LINE: usize = 4;

/// A sprite's part of a line, cut to the picture.
#[derive(Clone, Copy, Default)]
struct Slice {
    x: usize,
    /// The leftmost dot is the highest bit.
    dots: u32,
    colour: u8,
}

impl Slice {
    fn touches(&self, other: &Slice) -> bool {
        let (left, right) = if self.x <= other.x { (self, other) } else { (other, self) };
        left.dots.checked_shl((right.x - left.x) as u32).unwrap_or(0) & right.dots != 0
    }

    fn draw(&self, row: &mut [u8; WIDTH]) {
        let (mut x, mut dots) = (self.x, if self.colour == 0 { 0 } else { self.dots });
        while dots != 0 {
            // At the right edge, back up so that eight dots still fit.
            let start = x.min(WIDTH - 8);
            let mask = DOTS[(dots >> 24 >> (x - start)) as usize];
            if let Some(eight) = row[start..].first_chunk_mut() {
                *eight = (u64::from_le_bytes(*eight) & !mask | spread(self.colour) & mask).to_le_bytes();
            }
            (x, dots) = (x + 8, dots << 8);
        }
    }
}

fn top_line(y: u8) -> isize {
    1 + if y > 0xE0 { isize::from(y) - 256 } else { y.into() }
}

/// Each of 16 bits, twice.
fn doubled(dots: u16) -> u32 {
    let steps = [(8, 0x00FF_00FF), (4, 0x0F0F_0F0F), (2, 0x3333_3333), (1, 0x5555_5555)];
    3 * steps.into_iter().fold(u32::from(dots), |bits, (shift, mask)| (bits | bits << shift) & mask)
}

impl Vdp {
    #[inline(always)]
    pub(super) fn attribute_table(&self) -> usize {
        usize::from(self.registers[5] & 0x7F) << 7
    }

    #[inline(always)]
    pub(super) fn scan_sprites(&mut self, y: usize, row: Option<&mut [u8; WIDTH]>) {
        if !self.sprite_lines.valid {
            self.find_sprite_lines();
        }
        let mut stopped_at = self.sprite_lines.last_examined;
        let covering = self.sprite_lines.covering[y];
        let left_out = if covering == 0 { 0 } else { self.show_sprites(y, covering, row) };
        if left_out != 0 {
            stopped_at = left_out.trailing_zeros() as u8 | if self.status & FRAME == 0 { FIFTH_SPRITE } else { 0 };
        }
        if self.status & FIFTH_SPRITE == 0 {
            self.status = self.status & !LAST_SPRITE | stopped_at;
        }
    }

    #[inline(never)]
    fn find_sprite_lines(&mut self) {
        self.sprite_lines = SpriteLines { valid: true, ..SpriteLines::default() };
        if !self.shows_sprites() {
            return;
        }
        for number in 0..=LAST_SPRITE {
            let y = self.byte(self.attribute_table() + 4 * usize::from(number));
            if y == END_OF_LIST {
                self.sprite_lines.last_examined = number;
                break;
            }
            self.toggle_lines(number.into(), y);
        }
    }

    fn shows_sprites(&self) -> bool {
        self.registers[1] & (PICTURE_ON | TEXT) == PICTURE_ON
    }

    /// Adds a sprite to the lines that it covers at `y`, or takes it off them again.
    fn toggle_lines(&mut self, number: usize, y: u8) {
        let height = 8 << (self.registers[1] & (LARGE_SPRITES | DOUBLED_SPRITES)).count_ones();
        let [first, end] = [top_line(y), top_line(y) + height].map(|line| line.clamp(0, HEIGHT as isize) as usize);
        self.sprite_lines.covering[first..end].iter_mut().for_each(|sprites| *sprites ^= 1 << number);
    }

    /// Keeps the lines true when a sprite's Y changes.
    #[inline(never)]
    pub(super) fn move_sprite(&mut self, number: usize, from: u8, to: u8) {
        if from == END_OF_LIST || to == END_OF_LIST {
            self.sprite_lines.invalidate();
        } else if self.sprite_lines.valid && self.shows_sprites() && number <= self.sprite_lines.last_examined.into() {
            self.toggle_lines(number, from);
            self.toggle_lines(number, to);
        }
    }

    /// Shows the first four of the sprites `covering`, and gives the rest.
    #[inline(always)]
    fn show_sprites(&mut self, y: usize, mut covering: u32, row: Option<&mut [u8; WIDTH]>) -> u32 {
        let (mut slices, mut count) = ([Slice::default(); SHOWN_ON_A_LINE], 0);
        for _ in 0..SHOWN_ON_A_LINE {
            if covering == 0 {
                break;
            }
            let slice = self.slice(covering.trailing_zeros() as usize, y);
            covering &= covering - 1;
            if slice.dots != 0 {
                if self.status & COINCIDENCE == 0 && slices[..count].iter().any(|other| slice.touches(other)) {
                    self.status |= COINCIDENCE;
                }
                slices[count] = slice;
                count += 1;
            }
        }
        if let Some(row) = row {
            slices[..count].iter().rev().for_each(|slice| slice.draw(row));
        }
        covering
    }

    #[inline(always)]
    fn slice(&self, number: usize, y: usize) -> Slice {
        let flags = self.registers[1];
        let [top, x, name, colour] = [0, 1, 2, 3].map(|field| self.byte(self.attribute_table() + 4 * number + field));
        let line = (y as isize - top_line(top)) as usize >> (flags & DOUBLED_SPRITES);
        let patterns = (usize::from(self.registers[6] & 7) << 11) + line;
        let bits = u16::from_be_bytes(if flags & LARGE_SPRITES == 0 {
            [self.byte(patterns + usize::from(name) * 8), 0]
        } else {
            [0, 16].map(|half| self.byte(patterns + usize::from(name & !3) * 8 + half))
        });
        let dots = if flags & DOUBLED_SPRITES == 0 { u32::from(bits) << 16 } else { doubled(bits) };

        let x = isize::from(x) - if colour & EARLY_CLOCK == 0 { 0 } else { 32 };
        let (off_left, off_right) = ((-x).max(0), (x + 32 - WIDTH as isize).max(0));
        let dots = (u64::from(dots) >> off_right << off_right << off_left) as u32;
        Slice { x: x.max(0) as usize, dots, colour: colour & 15 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Standard;

    #[test]
    fn the_kept_lines_are_those_that_a_fresh_search_finds() {
        let (mut vdp, mut seed) = (Vdp::new(Standard::Ntsc), 1_u32);
        vdp.registers[1] = PICTURE_ON | LARGE_SPRITES;
        for _ in 0..5000 {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            vdp.store((seed >> 16) as u16 & 0x7C, (seed >> 24) as u8);
            vdp.scan_sprites(0, None);
            let kept = vdp.sprite_lines.covering;
            vdp.find_sprite_lines();
            assert_eq!(kept, vdp.sprite_lines.covering);
        }
    }
}
