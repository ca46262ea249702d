//! Tagged object code, plain or compressed, as the Editor/Assembler manual describes it.

use std::collections::BTreeMap;

use crate::asm::Segment;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ObjectError {
    #[error("record {0} of the object code is damaged")]
    Damaged(usize),
    #[error("the object code refers to {0}, which nothing before it defines")]
    Undefined(String),
}

/// A file of object code, relocated and with its references filled in.
#[derive(Debug, Default)]
pub struct Object {
    pub segments: Vec<Segment>,
    pub definitions: Vec<(String, u16)>,
    /// Where it starts by itself.
    pub entry: Option<u16>,
    /// The bytes that its relocatable code takes.
    pub size: u32,
}

/// By a file's first record.
pub fn is_object(record: &[u8]) -> bool {
    match record {
        [1, ..] => true,
        [b'0', digits @ ..] => digits.len() >= 12 && digits[..4].iter().all(u8::is_ascii_hexdigit),
        _ => false,
    }
}

/// Relocatable code goes to `base`. Of two `externals` with one name, the later counts.
pub fn load(records: &[Vec<u8>], base: u16, externals: &[(&str, u16)]) -> Result<Object, ObjectError> {
    let is_compressed = records.first().is_some_and(|record| record.starts_with(&[1]));
    let (mut object, mut address) = (Object::default(), base);
    let (mut words, mut references) = (BTreeMap::new(), Vec::new());
    for (index, record) in records.iter().enumerate().take_while(|(_, record)| !record.starts_with(b":")) {
        let damaged = || ObjectError::Damaged(index + 1);
        let mut rest = record.as_slice();
        let mut take = |count: usize| rest.split_off(..count).ok_or_else(damaged);
        while let Some(tag) = Some(take(1)?[0]).filter(|&tag| tag != b'F') {
            // A field is four hex digits, or two bytes if compressed.
            let value = match take(if is_compressed { 2 } else { 4 })? {
                &[high, low] => u16::from_be_bytes([high, low]),
                digits => u16::from_str_radix(&String::from_utf8_lossy(digits), 16).map_err(|_| damaged())?,
            };
            let is_relocated = matches!(tag, b'2' | b'3' | b'5' | b'A' | b'C');
            let value = value.wrapping_add(if is_relocated { base } else { 0 });
            let mut name = || take(6).map(|name| String::from_utf8_lossy(name).trim_end().to_string());
            match tag {
                b'0' | 1 => {
                    take(8)?;
                    object.size = object.size.saturating_add(value.into());
                }
                b'1' | b'2' => object.entry = Some(value),
                b'7' | b'8' => {}
                b'3' | b'4' => references.push((name()?, value)),
                b'5' | b'6' => object.definitions.push((name()?, value)),
                b'9' | b'A' => address = value & !1,
                b'B' | b'C' => {
                    words.insert(address, value);
                    address = address.wrapping_add(2);
                }
                _ => return Err(damaged()),
            }
        }
    }
    // Each use of an outside name holds the address of the use before it.
    for (name, mut place) in references {
        let own = object.definitions.iter().map(|(name, value)| (name.as_str(), *value));
        let known = externals.iter().copied().chain(own).rfind(|(known, _)| *known == name);
        let (_, value) = known.ok_or_else(|| ObjectError::Undefined(name.clone()))?;
        for _ in 0..words.len() {
            let Some(word) = words.get_mut(&place) else { break };
            place = std::mem::replace(word, value);
        }
    }
    for (address, word) in words {
        match object.segments.last_mut() {
            Some(last) if usize::from(last.address) + last.bytes.len() == address.into() => {
                last.bytes.extend(word.to_be_bytes());
            }
            _ => object.segments.push(Segment { address, bytes: word.to_be_bytes().into() }),
        }
    }
    Ok(object)
}
