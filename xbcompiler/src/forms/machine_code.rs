//! Recognises machine code that comes in place of a program, or hidden inside one.

use super::bytecode::StoredLine;
use super::saved::Memory;
use super::{Refusal, listing};
use crate::diagnostic::Report;
use crate::syntax::{Keyword, Token};

/// Packages that the runtime replaces, each known by a name in the table that it offers to CALL LINK.
const PACKAGES: [(&str, &[u8]); 3] =
    [("XB256", b"SCRN2 "), ("The Missing Link", b"PENHUE"), ("The Missing Link's extra calls", b"GETPIX")];
/// CALL LINK goes through the word at this address, so poking it starts hidden code.
const LINK_VECTOR: &[u8] = b"8192";
/// The Missing Link's loader starts its code by this name instead.
const TML_STARTER: &[u8] = b"HILOW";

/// The program's own lines. Those that start a known package become remarks, and other hidden code is refused.
pub fn set_aside(Memory { mut lines, hidden, .. }: Memory, report: &mut Report) -> Result<Vec<StoredLine>, Refusal> {
    let package = PACKAGES.iter().find(|(_, name)| hidden.windows(name.len()).any(|window| window == *name));
    if let Some((package, _)) = package {
        for line in lines.iter_mut().filter(|line| starts_hidden_code(line)) {
            let (text, _) = listing::place([line.clone()]);
            let remark = text.trim_end().trim_start_matches(|c: char| c.is_ascii_digit());
            line.tokens = vec![Token::Keyword(Keyword::Tail), Token::Remark(remark.into())];
        }
        report.note(None, format!("the copy of {package} in this file is left out")).help("xb99 has its own");
    } else if hidden.iter().any(|&byte| byte != 0) && lines.iter().any(|line| calls(line, b"LINK").next().is_some()) {
        return Err(Refusal::Loader(hidden.len()));
    }
    Ok(lines)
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
