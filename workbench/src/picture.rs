//! The picture as bytes, and a PNG as the video chip's colours.

use anyhow::{Result, ensure};
use emu::{HEIGHT, PALETTE, Picture, WIDTH};

/// Red, green and blue for each dot. With 80 columns there are twice as many each way, which keeps the shape.
pub fn rgb(picture: &Picture) -> Vec<u8> {
    let rows = (0..HEIGHT).flat_map(|y| picture.row(y).repeat(picture.width() / WIDTH));
    rows.flat_map(|colour| PALETTE[usize::from(colour)]).collect()
}

pub fn png(picture: &Picture) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width() as u32, (HEIGHT * picture.width() / WIDTH) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb(picture))?;
    writer.finish()?;
    Ok(bytes)
}

/// More than any screen or sheet has, and little enough to unpack at once.
const MOST_DOTS: u64 = 1 << 17;

/// A picture with the nearest of the video chip's colours for each dot. 0 is transparent.
pub struct Dots {
    pub width: usize,
    pub height: usize,
    pub dots: Vec<u8>,
}

impl Dots {
    pub fn from_png(bytes: &[u8]) -> Result<Dots> {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info()?;
        let (width, height) = reader.info().size();
        ensure!(u64::from(width) * u64::from(height) <= MOST_DOTS, "it is {width}x{height}, far more than the screen");
        let (width, height) = (width as usize, height as usize);
        let mut pixels = vec![0; width * height * 4];
        let samples = reader.next_frame(&mut pixels)?.color_type.samples();
        let nearest = |pixel: &[u8]| {
            let rgb = if samples < 3 { [pixel[0]; 3] } else { [pixel[0], pixel[1], pixel[2]] };
            let distance = |colour: &u8| -> u32 {
                PALETTE[usize::from(*colour)].iter().zip(rgb).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
            };
            let is_clear = samples % 2 == 0 && pixel[samples - 1] < 128;
            (1..16).filter(|_| !is_clear).min_by_key(distance).unwrap_or(0)
        };
        Ok(Dots { width, height, dots: pixels.chunks(samples).take(width * height).map(nearest).collect() })
    }

    pub fn as_screen(&self) -> Result<&[u8]> {
        let Dots { width, height, .. } = *self;
        ensure!((width, height) == (WIDTH, HEIGHT), "it is {width}x{height}, not {WIDTH}x{HEIGHT}");
        Ok(&self.dots)
    }
}
