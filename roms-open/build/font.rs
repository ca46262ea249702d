//! The three fonts, at the GROM addresses where programs look for them (fact 53).

const GLYPH_ROWS: usize = 7;
const CAPITALS: usize = 64;

pub fn source() -> String {
    let glyphs = glyphs();
    let (capitals, lower_case) = glyphs.split_at(CAPITALS);
    let large = capitals.iter().flat_map(|glyph| glyph.iter().map(|row| row | row >> 1).chain([0])).collect();
    let mut source = String::from(" AORG >04B4\n");
    for (label, bytes) in [("LARGE", large), ("SMALL", capitals.concat()), ("LOWER", lower_case.concat())] {
        source += &format!("{label}_GLYPHS\n");
        source.extend(bytes.iter().map(|byte| format!(" BYTE {byte}\n")));
    }
    source
}

/// Characters 32 to 126. They are drawn side by side, five dots wide, in bands that blank lines divide.
fn glyphs() -> Vec<Vec<u8>> {
    let art = crate::read("font.txt");
    let rows: Vec<Vec<&str>> =
        art.lines().filter(|line| !line.is_empty()).map(|line| line.split(' ').collect()).collect();
    let dots = |row: &str| row.bytes().fold(0, |bits, dot| bits << 1 | u8::from(dot == b'#')) << 2;
    let band = |band: &[Vec<&str>]| -> Vec<_> {
        (0..band[0].len()).map(|n| band.iter().map(|row| dots(row[n])).collect()).collect()
    };
    rows.chunks(GLYPH_ROWS).flat_map(band).collect()
}
