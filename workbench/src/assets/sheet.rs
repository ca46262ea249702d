//! A sheet of sprites or of tiles, as patterns and colours.

use std::cmp::Reverse;
use std::fmt::Write;

use anyhow::{Result, ensure};

use super::hex;
use crate::picture::Dots;

const MOST_CELLS: usize = 256;
/// What one CALL CHAR takes.
const PATTERNS_AT_ONCE: usize = 4;

/// The colours that are among the dots, the commonest first.
fn colours(dots: &[u8]) -> Vec<u8> {
    let mut present: Vec<u8> = (0..16).filter(|colour| dots.contains(colour)).collect();
    present.sort_by_cached_key(|colour| Reverse(dots.iter().filter(|&dot| dot == colour).count()));
    present
}

/// `side` is 8 for tiles and 16 for sprites.
pub fn convert(name: &str, sheet: &Dots, side: usize) -> Result<String> {
    let Dots { width, height, ref dots } = *sheet;
    ensure!(
        width % side == 0 && height % side == 0,
        "it is {width}x{height}, which is no whole number of {side}x{side} cells"
    );
    let (across, count) = (width / side, width / side * (height / side));
    ensure!(count <= MOST_CELLS, "it has {count} cells, and a sheet can have {MOST_CELLS}");
    let backdrop = if dots.contains(&0) { 0 } else { colours(dots)[0] };
    let (mut text, mut all) = (format!("CONST {name}_COUNT={count}\n"), Vec::new());
    for (number, (x, y)) in (1..).zip((0..count).map(|cell| (cell % across * side, cell / across * side))) {
        // A sprite's left half comes before its right one.
        let starts = (0..side / 8).flat_map(|half| (0..side).map(move |row| (y + row) * width + x + 8 * half));
        let cell: Vec<u8> = starts.flat_map(|start| &dots[start..start + 8]).copied().collect();
        let mut inks = colours(&cell);
        let paper = if side == 8 && inks.len() == 2 && !inks.contains(&backdrop) { inks[0] } else { backdrop };
        inks.retain(|&ink| ink != paper);
        ensure!(inks.len() <= 1, "the cell at x={x}, y={y} has more than one colour beside its background");
        let pattern: Vec<u8> =
            cell.chunks(8).map(|row| row.iter().fold(0, |bits, &dot| bits << 1 | u8::from(dot != paper))).collect();
        let (ink, paper) = (inks.first().unwrap_or(&paper) + 1, paper + 1);
        writeln!(
            text,
            "CONST {name}_{number}$=\"{}\",{name}_{number}_COLOR={ink},{name}_{number}_BACK={paper}",
            hex(&pattern)
        )?;
        all.extend(pattern);
    }
    writeln!(text, "SUB {name}(FIRST)")?;
    for (at, patterns) in all.chunks(8 * PATTERNS_AT_ONCE).enumerate() {
        writeln!(text, "CALL CHAR(FIRST+{},\"{}\")", PATTERNS_AT_ONCE * at, hex(patterns))?;
    }
    Ok(text + "SUBEND\n")
}
