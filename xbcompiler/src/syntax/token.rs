//! A line as BASIC stores it. Every form of program is brought to this before it is parsed.

use super::Keyword;
use super::ast::LineNumber;
use crate::diagnostic::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Keyword(Keyword),
    /// A variable or a DEF, in upper case.
    Name(String),
    Quoted(Vec<u8>),
    /// A number, a DATA item, an IMAGE or a subprogram's name.
    Unquoted(Vec<u8>),
    Line(LineNumber),
    /// What follows REM or `!`.
    Remark(Vec<u8>),
    /// Bytes that mean nothing where they stand, such as a string with no closing quote.
    Stray(Vec<u8>),
}

impl Token {
    pub fn is(&self, keyword: Keyword) -> bool {
        *self == Token::Keyword(keyword)
    }

    pub fn keyword(&self) -> Option<Keyword> {
        if let Token::Keyword(keyword) = self { Some(*keyword) } else { None }
    }

    pub fn name(&self) -> Option<&str> {
        if let Token::Name(name) = self { Some(name) } else { None }
    }
}

/// A token, and where the source has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    pub token: Token,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TokenLine {
    pub number: LineNumber,
    pub span: Span,
    pub lexemes: Vec<Lexeme>,
}

impl TokenLine {
    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.lexemes.iter().map(|lexeme| &lexeme.token)
    }
}

/// Follows a line's tokens, to tell where a number or a label stands for a line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum TargetContext {
    #[default]
    Elsewhere,
    AfterGo,
    /// The next token is a target if it can be one.
    Expected,
    AfterTarget,
}

impl TargetContext {
    pub fn after(self, token: &Token) -> TargetContext {
        use Keyword::*;
        match (self, token) {
            (_, Token::Keyword(Go)) => TargetContext::AfterGo,
            (_, Token::Line(_)) => TargetContext::AfterTarget,
            (
                _,
                Token::Keyword(Goto | Gosub | Then | Else | Restore | Return | Run | Break | Unbreak | Error | Using),
            )
            | (TargetContext::AfterGo, Token::Keyword(To | Sub))
            | (TargetContext::AfterTarget, Token::Keyword(Comma)) => TargetContext::Expected,
            _ => TargetContext::Elsewhere,
        }
    }
}
