//! A text cut into rows, from whatever a host or the TI has saved.

use super::pasted;
use crate::diagnostic::Span;

/// What DOS editors and XMODEM end a text with.
const END_OF_TEXT: char = '\x1A';

pub struct Text {
    pub text: String,
    pub rows: Vec<Span>,
    /// The first row outside remarks whose typographic signs are now ASCII.
    pub typographic: Option<Span>,
}

impl Text {
    /// `None` if the bytes are no text.
    pub fn from_host(bytes: &[u8]) -> Option<Text> {
        // A listing that is no Unicode came from the TI, where each byte is a character.
        let text = unicode(bytes).unwrap_or_else(|| encoding_rs::mem::decode_latin1(bytes).into());
        let text = text.trim_end_matches([END_OF_TEXT, '\0']).replace("\r\n", "\n").replace('\r', "\n");
        // Strings may hold control characters, but no program has them before its first string.
        let opening = text.split('"').next()?;
        let is_binary = opening.chars().take(80).any(|c| c.is_ascii_control() && !c.is_ascii_whitespace());
        (!is_binary).then(|| Text::from_rows(text.split_terminator('\n')))
    }

    pub fn from_records(records: &[&[u8]]) -> Text {
        Text::from_rows(records.iter().map(|record| encoding_rs::mem::decode_latin1(record)))
    }

    pub fn from_rows(rows: impl Iterator<Item = impl AsRef<str>>) -> Text {
        let mut joined = Text { text: String::new(), rows: Vec::new(), typographic: None };
        for row in rows {
            let start = joined.text.len();
            let plain = pasted::in_ascii(row.as_ref());
            joined.text += &plain;
            let span = Span::new(start, joined.text.len());
            if plain != row.as_ref() && !["REM", "!", "//"].iter().any(|remark| plain.contains(remark)) {
                joined.typographic.get_or_insert(span);
            }
            joined.rows.push(span);
            joined.text.push('\n');
        }
        joined
    }
}

/// Not `Encoding::decode`, whose tables for Asian scripts would be a tenth of the browser's download.
pub fn unicode(bytes: &[u8]) -> Option<String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = rest.as_chunks() else { return None };
        char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
    };
    match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => str::from_utf8(rest).ok().map(String::from),
    }
}
