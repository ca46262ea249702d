//! Recognises machine code that comes in place of a program, or hidden inside one.

use super::bytecode::StoredLine;
use super::saved::Memory;
use super::{Refusal, listing};
use crate::builtins::Package;
use crate::diagnostic::Report;
use crate::syntax::{Keyword, Token};

/// Packages that the runtime replaces, each known by a name in the table that it offers to CALL LINK.
const PACKAGES: [(&str, &[u8]); 5] = [
    ("T40XB or T80XB", b"SCROLI"),
    ("the Multicolor library", b"MCSYNC"),
    ("XB256", b"SCRN2 "),
    ("The Missing Link", b"PENHUE"),
    ("The Missing Link's extra calls", b"GETPIX"),
];
/// CALL LINK goes through the word at this address, so poking it starts hidden code.
const LINK_VECTOR: &[u8] = b"8192";
/// The Missing Link's loader starts its code by this name instead.
const TML_STARTER: &[u8] = b"HILOW";

/// The address above a saved program.
const PROGRAM_END: usize = 0xFFE8;

/// Machine code that HMLOADER has put behind a program, at the top of high memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Embedded {
    pub bytes: Vec<u8>,
    /// Without those that are built in.
    pub names: Vec<(String, u16)>,
}

/// The program's own lines. Those that start a known package become remarks, HMLOADER's code is kept, and other
/// hidden code is refused.
pub fn set_aside(memory: Memory, report: &mut Report) -> Result<(Vec<StoredLine>, Option<Embedded>), Refusal> {
    let Memory { mut lines, hidden, image } = memory;
    let package = PACKAGES.iter().find(|(_, name)| hidden.windows(name.len()).any(|window| window == *name));
    if let Some((package, _)) = package {
        for line in lines.iter_mut().filter(|line| starts_hidden_code(line)) {
            let (text, _) = listing::place([line.clone()]);
            let remark = text.trim_end().trim_start_matches(|c: char| c.is_ascii_digit());
            line.tokens = vec![Token::Keyword(Keyword::Tail), Token::Remark(remark.into())];
        }
        report.note(None, format!("the copy of {package} in this file is left out")).help("xb99 has its own");
    } else if let Some(embedded) = lines.iter().find_map(|line| embedded(line, &hidden, &image)) {
        return Ok((lines, Some(embedded).filter(|embedded| !embedded.names.is_empty())));
    } else if hidden.iter().any(|&byte| byte != 0) && lines.iter().any(|line| calls(line, b"LINK").next().is_some()) {
        return Err(Refusal::Loader(hidden.len()));
    }
    Ok((lines, None))
}

/// HMLOADER's line pokes the address of a look-up routine, which its table of names and one word come before.
/// A line that also calls the code is that of a loader.
fn embedded(line: &StoredLine, hidden: &[u8], image: &[u8]) -> Option<Embedded> {
    let byte = |token: &Token| match token {
        Token::Unquoted(digits) => str::from_utf8(digits).ok()?.parse::<u8>().ok(),
        _ => None,
    };
    let poke = line.tokens.windows(5).find(|tokens| tokens[0] == Token::Unquoted(LINK_VECTOR.into()))?;
    let look_up = u16::from_be_bytes([byte(&poke[2])?, byte(&poke[4])?]);
    let size = hidden.iter().rev().zip(image.iter().rev()).take_while(|(a, b)| a == b).count();
    let (bytes, start) = (&image[image.len() - size..], PROGRAM_END.checked_sub(size)?);
    let table = bytes.get(..usize::from(look_up).checked_sub(start + 2)?)?;
    let entry = |entry: &[u8]| {
        let (name, address) = (str::from_utf8(&entry[..6]).ok()?.trim_end(), u16::from_be_bytes([entry[6], entry[7]]));
        let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
        (is_name && (start..look_up.into()).contains(&address.into())).then(|| (name.to_string(), address))
    };
    let mut names: Vec<_> = table.rchunks_exact(8).map_while(entry).collect();
    if names.is_empty() || calls(line, b"LINK").next().is_some() {
        return None;
    }
    names.retain(|(name, _)| Package::HighMemory.find(name).is_none());
    Some(Embedded { bytes: bytes.into(), names })
}

fn starts_hidden_code(line: &StoredLine) -> bool {
    calls(line, b"LOAD").any(|first| *first == Token::Unquoted(LINK_VECTOR.into()))
        || calls(line, b"LINK").any(|first| *first == Token::Quoted(TML_STARTER.into()))
}

/// The first token in the arguments of each CALL of `name`.
fn calls<'a>(line: &'a StoredLine, name: &'a [u8]) -> impl Iterator<Item = &'a Token> {
    line.tokens.windows(4).filter_map(move |tokens| match tokens {
        [Token::Keyword(Keyword::Call), Token::Unquoted(called), _, first] if called == name => Some(first),
        _ => None,
    })
}
