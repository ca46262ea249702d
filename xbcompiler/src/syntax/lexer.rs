//! The text of one line, without its number, to tokens.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_while, take_while_m_n, take_while1};
use nom::character::complete::{char, digit1, one_of, satisfy};
use nom::combinator::{opt, recognize};
use nom::multi::many0_count;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use super::{Keyword, Lexeme, TargetContext, Token};
use crate::diagnostic::Span;

/// Web pages put these in a listing for blanks.
const NO_BREAK_SPACE: char = '\u{A0}';

/// Which words and signs are reserved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    Extended,
    TiBasic,
}

/// Spans count from the start of the text.
#[derive(Debug, Default)]
pub struct Lexed {
    pub lexemes: Vec<Lexeme>,
    /// Characters outside remarks that the TI has no byte for.
    pub foreign: Vec<(Span, char)>,
    pub first_escape: Option<Span>,
    /// In a string or DATA, where it looks like a blank and is character 160.
    pub first_no_break_space: Option<Span>,
}

pub fn lex(text: &str, vocabulary: Vocabulary) -> Lexed {
    let mut lexer = Lexer { text, at: 0, vocabulary, context: TargetContext::default(), lexed: Lexed::default() };
    while lexer.skip_blanks() {
        lexer.next_token();
    }
    lexer.lexed
}

pub fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | NO_BREAK_SPACE | '\u{C}')
}

pub fn starts_name(c: char) -> bool {
    c.is_ascii_alphabetic() || "@[\\]_".contains(c)
}

pub fn word(text: &str) -> IResult<&str, &str> {
    recognize((satisfy(starts_name), take_while(|c| starts_name(c) || c.is_ascii_digit()), opt(char('$')))).parse(text)
}

pub fn number(text: &str) -> IResult<&str, &str> {
    let mantissa = alt((recognize((digit1, opt((char('.'), opt(digit1))))), recognize((char('.'), digit1))));
    recognize((mantissa, opt((one_of("Ee"), opt(one_of("+-")), digit1)))).parse(text)
}

fn quoted(text: &str) -> IResult<&str, &str> {
    recognize(delimited(char('"'), many0_count(alt((is_not("\""), tag("\"\"")))), char('"'))).parse(text)
}

/// `\xHH` or `\dDDD`.
fn escape(text: &str) -> IResult<&str, u8> {
    let digits = |count, radix| {
        take_while_m_n(count, count, move |c: char| c.is_digit(radix)).map_res(move |it| u8::from_str_radix(it, radix))
    };
    alt((preceded(tag("\\x"), digits(2, 16)), preceded(tag("\\d"), digits(3, 10)))).parse(text)
}

/// A reserved word with an escape for its first letter, which makes it a name: `\x4FR` is a variable called OR.
fn escaped_name(text: &str) -> Option<(String, usize)> {
    let ((_, whole), (rest, first)) = (word(text).ok()?, escape(text).ok()?);
    let name = format!("{}{}", char::from(first), whole.get(text.len() - rest.len()..)?.to_ascii_uppercase());
    Keyword::from_text(&name).is_some_and(Keyword::is_word).then_some((name, whole.len()))
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    vocabulary: Vocabulary,
    context: TargetContext,
    lexed: Lexed,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Returns whether anything is left.
    fn skip_blanks(&mut self) -> bool {
        self.at = self.text.len() - self.rest().trim_start_matches(is_blank).len();
        self.at < self.text.len()
    }

    fn push(&mut self, token: Token, length: usize) {
        self.context = self.context.after(&token);
        self.lexed.lexemes.push(Lexeme { token, span: Span::new(self.at, self.at + length) });
        self.at += length;
    }

    fn keyword(&self, text: &str) -> Option<Keyword> {
        Keyword::from_text(text).filter(|keyword| self.vocabulary == Vocabulary::Extended || !keyword.is_extended())
    }

    fn next_token(&mut self) {
        let rest = self.rest();
        let sign = [2, 1].into_iter().find_map(|length| self.keyword(rest.get(..length)?));
        if let Some((name, length)) = escaped_name(rest) {
            self.push(Token::Name(name), length);
        } else if let Ok((_, word)) = word(rest) {
            self.word(word.to_ascii_uppercase());
        } else if let Ok((_, number)) = number(rest) {
            let line = number.parse().ok().filter(|_| self.context == TargetContext::Expected);
            self.push(
                line.map_or_else(|| Token::Unquoted(number.to_ascii_uppercase().into()), Token::Line),
                number.len(),
            );
        } else if let Ok((_, literal)) = quoted(rest) {
            self.string(literal);
        } else if let Some(sign) = sign {
            self.push_keyword(sign);
        } else {
            let length = if rest.starts_with('"') { rest.len() } else { rest.chars().next().map_or(0, char::len_utf8) };
            self.bytes(Token::Stray, length);
        }
    }

    fn word(&mut self, word: String) {
        let previous = self.lexed.lexemes.last().and_then(|lexeme| lexeme.token.keyword());
        let names_subprogram =
            matches!(previous, Some(Keyword::Call | Keyword::Sub)) && self.context != TargetContext::Expected;
        let length = word.len();
        match self.keyword(&word) {
            _ if names_subprogram => self.push(Token::Unquoted(word.into()), length),
            Some(keyword) => self.push_keyword(keyword),
            None => self.push(Token::Name(word), length),
        }
    }

    fn push_keyword(&mut self, keyword: Keyword) {
        self.push(Token::Keyword(keyword), keyword.text().len());
        match keyword {
            Keyword::Rem | Keyword::Tail => {
                let remark = self.rest();
                self.push(
                    Token::Remark(remark.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect()),
                    remark.len(),
                );
            }
            Keyword::Data => self.data_items(),
            Keyword::Image if self.skip_blanks() => self.item(|_| false),
            _ => {}
        }
    }

    /// DATA takes the rest of the line: `::` and `!` are text in it.
    fn data_items(&mut self) {
        while self.skip_blanks() {
            if self.rest().starts_with(',') {
                self.push(Token::Keyword(Keyword::Comma), 1);
            } else {
                self.item(|c| c == ',');
            }
        }
    }

    /// A quoted string, or else bare text up to the end of the line or of the item.
    fn item(&mut self, ends_item: fn(char) -> bool) {
        let bare: IResult<_, _> = take_while1(|c| !ends_item(c)).parse(self.rest());
        let bare = bare.map_or("", |(_, bare)| bare.trim_end_matches(is_blank));
        match quoted(self.rest()) {
            Ok((_, literal)) => self.string(literal),
            Err(_) if bare.starts_with('"') => self.bytes(Token::Stray, bare.len()),
            Err(_) => self.bytes(Token::Unquoted, bare.len()),
        }
    }

    fn bytes(&mut self, token: fn(Vec<u8>) -> Token, length: usize) {
        let bytes = self.rest()[..length].char_indices().map(|(offset, c)| self.byte(c, self.at + offset)).collect();
        self.push(token(bytes), length);
    }

    fn byte(&mut self, c: char, at: usize) -> u8 {
        let span = Span::new(at, at + c.len_utf8());
        if c == NO_BREAK_SPACE {
            self.lexed.first_no_break_space.get_or_insert(span);
        }
        u8::try_from(c).unwrap_or_else(|_| {
            self.lexed.foreign.push((span, c));
            b'?'
        })
    }

    fn string(&mut self, literal: &str) {
        let end = self.at + literal.len() - 1;
        let (mut rest, mut bytes) = (&literal[1..literal.len() - 1], Vec::new());
        while let Some(first) = rest.chars().next() {
            let at = end - rest.len();
            let (after, byte) = if rest.starts_with("\\\\x") || rest.starts_with("\\\\d") {
                (&rest[2..], b'\\')
            } else if let Ok((after, byte)) = escape(rest) {
                self.lexed.first_escape.get_or_insert(Span::new(at, end - after.len()));
                (after, byte)
            } else {
                (&rest[if first == '"' { 2 } else { first.len_utf8() }..], self.byte(first, at))
            };
            bytes.push(byte);
            rest = after;
        }
        self.push(Token::Quoted(bytes), literal.len());
    }
}
