//! The runtime's source as a library, and the encodings that the compiler shares with it.

use std::sync::LazyLock;

use runtime9900::Real;
use tms9900::link::Library;

use crate::ir::{Datum, XbError};
use crate::syntax::ast::Dialect;

/// The flag that links the quick variants.
pub const QUICK: &str = "QUICK";

pub static RUNTIME: LazyLock<Library<'static>> = LazyLock::new(|| Library::new(runtime9900::SOURCES.iter().copied()));

/// The interpreter's words for one of the runtime's errors.
pub fn error_words(error: XbError, dialect: Dialect) -> String {
    let routine = error.routine();
    // Where there are two texts, TI BASIC's is the second.
    let mut texts = RUNTIME.unit(routine).into_iter().flat_map(|unit| unit.texts());
    let text = if dialect == Dialect::TiBasic { texts.next_back() } else { texts.next() };
    text.unwrap_or(routine.into())
}

/// `None` if it is too large, or no number.
pub fn read_number(text: &[u8]) -> Option<Real> {
    Real::parse(text)?.ok()
}

/// What a numeric READ makes of an item: `None` for an error, and `Some(None)` for an overflow.
pub fn datum_value(datum: &Datum, integer_dialect: bool) -> Option<Option<Real>> {
    if datum.quoted || datum.text.is_empty() {
        return None;
    }
    let value = Real::parse(&datum.text)?.ok();
    match integer_dialect {
        true => value.map(|value| Some(Real::from(value.floor().to_f64() as i64 as i16))),
        false => Some(value),
    }
}

/// The bytes of DATA_ITEMS, and the offset of each item and of the end. `keeps_text` if any may be read as a string.
pub fn encode_data(data: &[Datum], integer_dialect: bool, keeps_text: bool) -> (Vec<u8>, Vec<usize>) {
    let (mut bytes, mut offsets) = (Vec::new(), Vec::new());
    for datum in data {
        offsets.push(bytes.len());
        let value = datum_value(datum, integer_dialect).flatten().and_then(Real::to_i16);
        match value.filter(|value| !keeps_text || value.to_string().as_bytes() == datum.text) {
            _ if datum.is_end => bytes.push(255),
            Some(small @ 0..=251) => bytes.push(small as u8),
            Some(value) => bytes.extend([252].into_iter().chain(value.to_be_bytes())),
            None => {
                let text = &datum.text[..datum.text.len().min(255)];
                bytes.extend([253 + u8::from(datum.quoted), text.len() as u8].iter().chain(text));
            }
        }
    }
    offsets.push(bytes.len());
    bytes.push(255);
    (bytes, offsets)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    /// The linker would take the last of the two.
    #[test]
    fn no_label_is_defined_in_two_units() {
        let mut seen = HashSet::new();
        for unit in runtime9900::SOURCES.iter().flat_map(|source| source.split(" DEF ")) {
            if unit.lines().next().is_some_and(|opening| opening.contains(";if")) {
                continue;
            }
            let labels = unit.lines().skip(1).filter(|line| line.starts_with(|c: char| c.is_ascii_alphabetic()));
            let own: HashSet<&str> = labels.filter_map(|line| line.split(' ').next()).collect();
            own.into_iter().for_each(|label| assert!(seen.insert(label), "{label}"));
        }
    }
}
