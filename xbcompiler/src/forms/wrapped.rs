//! Machine code that an XB program hides and starts (fact 47), as it would lie in memory.

use std::collections::BTreeMap;

use disks::{FileKind, Headed, RecordFormat};
use tms9900::asm::Segment;

use super::saved::{self, Memory};
use crate::syntax::{Keyword, Token};

/// One past where XB puts a program's last byte.
const PROGRAM_END: usize = 0xFFE8;
const LINK_VECTOR: u16 = 0x2000;
/// CALL LINK's table of names ends here. An entry is six characters and an address.
const NAMES_END: u16 = 0x4000;

pub struct Wrapped {
    /// The program, and what its CALL LOADs put into memory.
    pub segments: Vec<Segment>,
    pub entry: u16,
    /// The entry is the one that CALL LINK takes, so the code may count on XB's screen and utilities.
    pub is_linked: bool,
    /// It has no CALL INIT, so it counts on what an earlier program has left in low memory.
    pub follows_loader: bool,
}

/// `None` unless the lines, up to their first CALL LINK, are CALL LOADs of constants that say where that leads.
pub fn wrapped(bytes: &[u8]) -> Option<Wrapped> {
    let file = Headed::read(bytes).ok()?.map(|headed| headed.file);
    let memory = match &file {
        Some(file) if file.kind() == FileKind::Records(RecordFormat::IV254) => {
            saved::long(&file.records().ok().filter(|it| saved::is_long(it))?)
        }
        Some(file) if file.kind() == FileKind::Program && saved::is_program(file.bytes()) => {
            saved::program(file.bytes())
        }
        Some(_) => return None,
        None if saved::is_program(bytes) => saved::program(bytes),
        None => saved::long(&saved::bare_long(bytes)?),
    };
    let Memory { lines, image, .. } = memory.ok()?;
    let (mut poked, mut follows_loader) = (BTreeMap::new(), true);
    let statements = lines.iter().flat_map(|line| line.tokens.split(|token| token.is(Keyword::Separator)));
    for statement in statements {
        match statement {
            [Token::Keyword(Keyword::Call), Token::Unquoted(name)] if name == b"INIT" => follows_loader = false,
            [Token::Keyword(Keyword::Call), Token::Unquoted(name), _, arguments @ .., _] if name == b"LOAD" => {
                poke(arguments, &mut poked)?;
            }
            [Token::Keyword(Keyword::Call), Token::Unquoted(name), _, Token::Quoted(linked), ..] if name == b"LINK" => {
                let program = Segment { address: PROGRAM_END.checked_sub(image.len())? as u16, bytes: image };
                let own_start = start_without_xb(&program);
                let entry = own_start.or_else(|| link_target(linked, &poked))?;
                let pokes = poked.into_iter().map(|(address, byte)| Segment { address, bytes: vec![byte] });
                let segments = [program].into_iter().chain(pokes).collect();
                return Some(Wrapped { segments, entry, is_linked: own_start.is_none(), follows_loader });
            }
            _ => {}
        }
    }
    None
}

/// An empty string among the arguments means that a new address follows.
fn poke(arguments: &[Token], poked: &mut BTreeMap<u16, u8>) -> Option<()> {
    let mut place = None;
    for argument in arguments.split(|token| token.is(Keyword::Comma)) {
        let number = |digits: &[u8]| std::str::from_utf8(digits).ok()?.parse::<u16>().ok();
        let value = match argument {
            [Token::Quoted(text)] if text.is_empty() => None,
            [Token::Unquoted(digits)] => Some(number(digits)?),
            [Token::Keyword(Keyword::Minus), Token::Unquoted(digits)] => Some(number(digits)?.wrapping_neg()),
            _ => return None,
        };
        place = match (place, value) {
            (Some(address), Some(byte)) => {
                poked.insert(address, byte as u8);
                Some(u16::wrapping_add(address, 1))
            }
            _ => value,
        };
    }
    Some(())
}

fn link_target(name: &[u8], poked: &BTreeMap<u16, u8>) -> Option<u16> {
    let word = |at: u16| Some(u16::from_be_bytes([*poked.get(&at)?, *poked.get(&(at + 1))?]));
    let padded = name.iter().chain(b"      ").take(6);
    let is_entry = |&at: &u16| padded.clone().zip(at..).all(|(letter, at)| poked.get(&at) == Some(letter));
    word(LINK_VECTOR).or_else(|| word((NAMES_END - 0x100..NAMES_END).step_by(8).find(is_entry)? + 6))
}

/// JUWEL7's programs end with a table of names, whose last is where they start when XB isn't there.
fn start_without_xb(program: &Segment) -> Option<u16> {
    let (name, address) = program.bytes.last_chunk::<8>()?.split_last_chunk()?;
    (name == b"RUNEA ").then_some(u16::from_be_bytes(*address))
}
