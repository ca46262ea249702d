//! The picture as bytes.

use anyhow::Result;
use emu::{HEIGHT, PALETTE, Picture, WIDTH};

/// Red, green and blue for each dot.
pub fn rgb(picture: &Picture) -> Vec<u8> {
    picture.rows.as_flattened().iter().flat_map(|&colour| PALETTE[usize::from(colour)]).collect()
}

pub fn png(picture: &Picture) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb(picture))?;
    writer.finish()?;
    Ok(bytes)
}
