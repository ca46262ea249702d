//! What a player sees: the picture in its border, and the help and notices on top.

use emu::{HEIGHT, PALETTE, Picture, WIDTH};

const BORDER: usize = 12;
pub const VIEW_WIDTH: usize = WIDTH + 2 * BORDER;
pub const VIEW_HEIGHT: usize = HEIGHT + 2 * BORDER;
const CELL_WIDTH: usize = 6;
const CELL_HEIGHT: usize = 9;
const MARGIN: usize = 5;
const COLUMNS: usize = (VIEW_WIDTH - 2 * MARGIN) / CELL_WIDTH;
const ROWS: usize = (VIEW_HEIGHT - MARGIN) / CELL_HEIGHT;

/// `VIEW_HEIGHT` rows. With 80 columns of text each has twice `VIEW_WIDTH` dots, in the same space.
#[derive(Clone)]
pub struct View(Vec<[u8; 4]>);

impl Default for View {
    fn default() -> View {
        View(vec![[0, 0, 0, 0xFF]; VIEW_WIDTH * VIEW_HEIGHT])
    }
}

impl View {
    pub fn of(picture: &Picture) -> View {
        let colours = PALETTE.map(|[red, green, blue]| [red, green, blue, 0xFF]);
        let scale = picture.width() / WIDTH;
        let mut dots = vec![[0; 4]; scale * VIEW_WIDTH * VIEW_HEIGHT];
        for (y, row) in dots.chunks_mut(scale * VIEW_WIDTH).enumerate() {
            let nearest = y.saturating_sub(BORDER).min(HEIGHT - 1);
            row.fill(colours[usize::from(picture.border[nearest])]);
            if y == nearest + BORDER {
                for (dot, &colour) in row[scale * BORDER..].iter_mut().zip(&*picture.row(nearest)) {
                    *dot = colours[usize::from(colour)];
                }
            }
        }
        View(dots)
    }

    pub fn width(&self) -> usize {
        self.0.len() / VIEW_HEIGHT
    }

    /// With `share` of this, and the rest of `older`.
    pub fn over(&self, older: &View, share: f64) -> View {
        let (mut mixed, share) = (self.clone(), (256.0 * share) as u16);
        if share < 256 && older.width() == self.width() {
            for (new, &old) in mixed.0.as_flattened_mut().iter_mut().zip(older.bytes()) {
                *new = ((u16::from(*new) * share + u16::from(old) * (256 - share)) >> 8) as u8;
            }
        }
        mixed
    }

    /// Red, green, blue and alpha for each dot.
    pub fn bytes(&self) -> &[u8] {
        self.0.as_flattened()
    }

    /// Writes white text along the bottom, on a darkened band.
    pub fn caption(&mut self, text: &str) {
        let lines: Vec<Vec<char>> = text.lines().map(|line| format!("{line} ").chars().collect()).collect();
        let lines: Vec<_> = lines.iter().flat_map(|line| line.chunks(COLUMNS)).take(ROWS).collect();
        let top = VIEW_HEIGHT - MARGIN - lines.len() * CELL_HEIGHT;
        let band = top * self.width();
        self.0[band..].iter_mut().flat_map(|dot| &mut dot[..3]).for_each(|part| *part /= 5);
        for (row, line) in lines.into_iter().enumerate() {
            for (column, &character) in line.iter().enumerate() {
                self.draw(character, MARGIN + column * CELL_WIDTH, top + MARGIN / 2 + 1 + row * CELL_HEIGHT);
            }
        }
    }

    fn draw(&mut self, character: char, left: usize, top: usize) {
        let (width, scale) = (self.width(), self.width() / VIEW_WIDTH);
        for (row, dots) in self.0.chunks_mut(width).skip(top).zip(roms_open::glyph(character)) {
            for x in (0..CELL_WIDTH).filter(|x| dots & 0x80 >> x != 0) {
                row[scale * (left + x)..][..scale].fill([0xFF; 4]);
            }
        }
    }
}
