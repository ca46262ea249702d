//! A line's tokens as the bytes of a saved program, and back.

use crate::syntax::ast::LineNumber;
use crate::syntax::{Keyword, Token, lexer};

const QUOTED: u8 = 0xC7;
const UNQUOTED: u8 = 0xC8;
const LINE_NUMBER: u8 = 0xC9;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredLine {
    pub number: LineNumber,
    pub tokens: Vec<Token>,
}

/// The tokens up to the 0 that ends the line, and their length with it. `None` if the bytes end first.
pub fn decode(bytes: &[u8]) -> Option<(Vec<Token>, usize)> {
    let (mut tokens, mut rest) = (Vec::new(), bytes);
    loop {
        let (token, length) = match *rest {
            [] | [QUOTED | UNQUOTED] | [LINE_NUMBER] | [LINE_NUMBER, _] => return None,
            [first, ..] if tokens.last().is_some_and(starts_remark) => {
                let length = if first == 0 { 0 } else { rest.iter().position(|&byte| byte == 0)? };
                (Token::Remark(rest[..length].to_vec()), length)
            }
            [0, ..] => return Some((tokens, bytes.len() - rest.len() + 1)),
            [kind @ (QUOTED | UNQUOTED), length, ref after @ ..] => {
                let text = after.get(..length.into())?.to_vec();
                (if kind == QUOTED { Token::Quoted(text) } else { Token::Unquoted(text) }, 2 + usize::from(length))
            }
            [LINE_NUMBER, high, low, ..] => (Token::Line(u16::from_be_bytes([high, low])), 3),
            [first, ..] if lexer::starts_name(first.into()) => {
                // A name runs to the next token.
                let name: String =
                    rest.iter().take_while(|byte| byte.is_ascii_graphic()).map(|&b| char::from(b)).collect();
                let length = name.len();
                (Token::Name(name.to_ascii_uppercase()), length)
            }
            [first, ..] => (Keyword::from_byte(first).map_or(Token::Stray(vec![first]), Token::Keyword), 1),
        };
        tokens.push(token);
        rest = &rest[length..];
    }
}

fn starts_remark(token: &Token) -> bool {
    token.is(Keyword::Rem) || token.is(Keyword::Tail)
}

/// The line's bytes, with the final 0. The caller checks their length, which also bounds each string's.
pub fn encode<'a>(tokens: impl Iterator<Item = &'a Token>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for token in tokens {
        match token {
            Token::Keyword(keyword) => bytes.push(*keyword as u8),
            Token::Name(name) => bytes.extend(name.bytes()),
            Token::Quoted(text) | Token::Unquoted(text) => {
                bytes.extend([if matches!(token, Token::Quoted(_)) { QUOTED } else { UNQUOTED }, text.len() as u8]);
                bytes.extend(text);
            }
            Token::Line(number) => bytes.extend([LINE_NUMBER].into_iter().chain(number.to_be_bytes())),
            // Neither may end the line early, and stray bytes must not turn into tokens.
            Token::Remark(text) => bytes.extend(text.iter().filter(|&&byte| byte != 0)),
            Token::Stray(text) => bytes.extend(text.iter().map(|&it| if it.is_ascii_graphic() { it } else { b'?' })),
        }
    }
    bytes.push(0);
    bytes
}
