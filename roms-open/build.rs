//! Assembles the firmware, with the fonts made from `font.txt`.

use std::path::Path;
use std::{env, fs};

use tms9900::asm::{Options, Program, Segment, assemble_with};

const GLYPH_ROWS: usize = 7;
const CAPITALS: usize = 64;

fn main() {
    println!("cargo::rerun-if-changed=asm");
    println!("cargo::rerun-if-changed=font.txt");
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    for (name, size) in [("console", 0x2000), ("grom", 0x6000), ("host_card", 0), ("launcher", 0)] {
        let program = assemble(name);
        let in_order = |pair: &[Segment]| usize::from(pair[0].address) + pair[0].bytes.len() <= pair[1].address.into();
        assert!(program.segments.windows(2).all(in_order), "{name} runs into a fixed address");
        let mut image = program.image().1;
        assert!(size == 0 || image.len() <= size, "{name} is too large");
        image.resize(image.len().max(size), 0);
        fs::write(Path::new(&out).join(name), image).expect("OUT_DIR can be written");
    }
}

fn assemble(name: &str) -> Program {
    let read = |name: &str| match font(name) {
        Some(source) => Ok(source),
        None => fs::read_to_string(Path::new("asm").join(name)).map_err(|error| error.to_string()),
    };
    let options = Options { copy: Some(&read), ..Options::default() };
    assemble_with(&format!(" COPY \"{name}.a99\""), &options).unwrap_or_else(|errors| panic!("\n{errors}"))
}

/// The BYTE lines that `COPY "font:..."` stands for.
fn font(name: &str) -> Option<String> {
    let glyphs = glyphs();
    let (capitals, lower_case) = glyphs.split_at(CAPITALS);
    let bytes: Vec<u8> = match name.strip_prefix("font:")? {
        "large" => capitals.iter().flat_map(|glyph| glyph.iter().map(|row| row | row >> 1).chain([0])).collect(),
        "small" => capitals.concat(),
        _ => lower_case.concat(),
    };
    Some(bytes.iter().map(|byte| format!(" BYTE {byte}\n")).collect())
}

/// Characters 32 to 126. They are drawn side by side, five dots wide, in bands that blank lines divide.
fn glyphs() -> Vec<Vec<u8>> {
    let art = fs::read_to_string("font.txt").expect("font.txt is beside build.rs");
    let rows: Vec<Vec<&str>> =
        art.lines().filter(|line| !line.is_empty()).map(|line| line.split(' ').collect()).collect();
    let dots = |row: &str| row.bytes().fold(0, |bits, dot| bits << 1 | u8::from(dot == b'#')) << 2;
    let band = |band: &[Vec<&str>]| -> Vec<_> {
        (0..band[0].len()).map(|n| band.iter().map(|row| dots(row[n])).collect()).collect()
    };
    rows.chunks(GLYPH_ROWS).flat_map(band).collect()
}
