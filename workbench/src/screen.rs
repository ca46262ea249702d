//! The screen as text.

use emu::Vdp;

/// BASIC adds this to every character code.
const BASIC_BIAS: u8 = 96;
/// BASIC's border character.
const EDGE: u8 = 31;
/// The video registers for the names, colours and patterns of XB256's Screen2.
const SCREEN2_TABLES: [u8; 3] = [0, 0x60, 2];
/// What T40XB and T80XB add to a code, and to that for its inverse.
const TEXT_BIAS: u8 = 32;
const INVERSE: u8 = 96;

/// Whether it is the text screen of T40XB or T80XB, by its mode and tables.
fn is_text_screen(vdp: &Vdp) -> bool {
    matches!(vdp.registers(), [_, mode, 4 | 7, 0x20, 1, 6, ..] if mode & 0x10 != 0)
}

fn text(vdp: &Vdp, bias: u8) -> String {
    let character = |code: &u8| match code.wrapping_sub(bias) {
        code @ 128..=222 if bias == TEXT_BIAS => char::from(code - INVERSE),
        EDGE => ' ',
        code @ b' '..=b'~' => char::from(code),
        _ => '~',
    };
    vdp.name_rows().map(|row| row.iter().map(character).collect::<String>().trim_end().to_owned() + "\n").collect()
}

/// 24 lines, read with or without BASIC's bias, whichever leaves fewer characters as `~`.
pub fn screen_text(vdp: &Vdp) -> String {
    // There a picture's characters, read without the bias, would look like text.
    if vdp.registers()[2..5] == SCREEN2_TABLES {
        return text(vdp, BASIC_BIAS);
    }
    if is_text_screen(vdp) {
        return text(vdp, TEXT_BIAS);
    }
    let readings = [text(vdp, BASIC_BIAS), text(vdp, 0)];
    readings.into_iter().min_by_key(|text| text.matches('~').count()).unwrap_or_default()
}

pub fn shows(vdp: &Vdp, wanted: &str) -> bool {
    let biases = if is_text_screen(vdp) { &[TEXT_BIAS][..] } else { &[0, BASIC_BIAS] };
    biases.iter().any(|&bias| text(vdp, bias).contains(wanted))
}
