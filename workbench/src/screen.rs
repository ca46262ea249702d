//! The screen as text.

use emu::Vdp;

/// BASIC adds this to every character code.
const BASIC_BIAS: u8 = 96;
/// BASIC's border character.
const EDGE: u8 = 31;
/// The video registers for the names, colours and patterns of XB256's Screen2.
const SCREEN2_TABLES: [u8; 3] = [0, 0x60, 2];

fn text(vdp: &Vdp, bias: u8) -> String {
    let character = |code: &u8| match code.wrapping_sub(bias) {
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
    let readings = [text(vdp, BASIC_BIAS), text(vdp, 0)];
    readings.into_iter().min_by_key(|text| text.matches('~').count()).unwrap_or_default()
}

pub fn shows(vdp: &Vdp, wanted: &str) -> bool {
    [0, BASIC_BIAS].into_iter().any(|bias| text(vdp, bias).contains(wanted))
}
