//! Tokens as text, which reads back as the same program.

use super::bytecode::StoredLine;
use crate::diagnostic::Span;
use crate::syntax::{Keyword, Lexeme, Token, TokenLine, dialect, lexer, parser};

/// Numbered text, a row for each line.
pub fn listing(lines: &[TokenLine]) -> String {
    // A program that was begun in TI BASIC may have names that Extended BASIC reserves.
    let is_extended = dialect::extended_feature(lines, &parser::parse(lines).lines).is_some();
    let listed = |token: &Token| match token {
        Token::Name(name) if is_extended && Keyword::from_text(name).is_some() => {
            Token::Name(format!("\\x{:02X}{}", name.as_bytes()[0], &name[1..]))
        }
        token => token.clone(),
    };
    place(lines.iter().map(|line| StoredLine { number: line.number, tokens: line.tokens().map(listed).collect() })).0
}

/// The listing, and the tokens with their places in it.
pub(super) fn place(lines: impl IntoIterator<Item = StoredLine>) -> (String, Vec<TokenLine>) {
    let (mut text, mut placed) = (String::new(), Vec::new());
    for StoredLine { number, tokens } in lines {
        let line_start = text.len();
        text += &format!("{number} ");
        if tokens.is_empty() {
            // A bare number would delete the line.
            text += Keyword::Rem.text();
        }
        let mut lexemes: Vec<Lexeme> = Vec::new();
        let mut statement = None;
        for token in tokens {
            if lexemes.last().is_some_and(|previous| has_blank_between(&previous.token, &token)) {
                text.push(' ');
            }
            statement = token.keyword().filter(|it| matches!(it, Keyword::Data | Keyword::Image)).or(statement);
            let start = text.len();
            text += &spell(&token, statement);
            lexemes.push(Lexeme { token, span: Span::new(start, text.len()) });
        }
        placed.push(TokenLine { number, span: Span::new(line_start, text.len()), lexemes });
        text.push('\n');
    }
    (text, placed)
}

fn has_blank_between(left: &Token, right: &Token) -> bool {
    use Keyword::*;
    let is_alphanumeric = |token: &Token| match token {
        Token::Keyword(keyword) => keyword.is_word(),
        other => !matches!(other, Token::Remark(_) | Token::Stray(_)),
    };
    let stands_apart = |keyword: Keyword| keyword.is_word() && keyword.function().is_none() && keyword != Tab;
    match (left.keyword(), right.keyword()) {
        // The remark has its own blank, unless it would run into the word.
        (Some(Rem), _) => matches!(right, Token::Remark(text) if text.first().is_some_and(|&it| joins_word(it))),
        (Some(Tail), _) | (Some(At | Size | Validate), Some(LeftParen)) => false,
        (Some(Separator), _) | (_, Some(Separator | Tail)) | (Some(Colon), Some(Colon)) => true,
        (Some(Print | Display | Data), _) | (Some(RightParen), Some(Not)) => true,
        (Some(word), next) if stands_apart(word) => !matches!(next, Some(Comma | Colon | RightParen)),
        (Some(RightParen), Some(word)) => stands_apart(word),
        (Some(Comma | Colon | Semicolon), Some(Else)) => true,
        _ => is_alphanumeric(left) && is_alphanumeric(right),
    }
}

fn joins_word(byte: u8) -> bool {
    lexer::starts_name(byte.into()) || byte.is_ascii_digit() || byte == b'$'
}

fn is_printable(byte: u8) -> bool {
    (b' '..=b'~').contains(&byte)
}

/// `statement` is DATA or IMAGE within one of those.
fn spell(token: &Token, statement: Option<Keyword>) -> String {
    match token {
        Token::Keyword(keyword) => keyword.text().into(),
        Token::Name(name) => name.clone(),
        Token::Line(number) => number.to_string(),
        Token::Quoted(bytes) => quote(bytes),
        Token::Unquoted(bytes) if statement.is_some_and(|statement| needs_quotes(bytes, statement)) => quote(bytes),
        Token::Unquoted(bytes) | Token::Remark(bytes) | Token::Stray(bytes) => {
            bytes.iter().map(|&it| show(it)).collect()
        }
    }
}

fn needs_quotes(bare: &[u8], statement: Keyword) -> bool {
    bare.trim_ascii().len() < bare.len()
        || bare.starts_with(b"\"")
        || bare.iter().any(|&byte| !is_printable(byte) || (byte == b',' && statement == Keyword::Data))
}

fn show(byte: u8) -> String {
    if is_printable(byte) { char::from(byte).into() } else { format!("\\x{byte:02X}") }
}

fn quote(bytes: &[u8]) -> String {
    let could_form_escape = |next: &u8| b"xd\\".contains(next) || !is_printable(*next);
    let spell = |(at, &byte): (usize, &u8)| match byte {
        b'"' => "\"\"".into(),
        b'\\' if bytes.get(at + 1).is_some_and(could_form_escape) => "\\x5C".into(),
        _ => show(byte),
    };
    format!("\"{}\"", bytes.iter().enumerate().map(spell).collect::<String>())
}
