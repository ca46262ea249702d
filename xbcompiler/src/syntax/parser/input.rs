//! Tokens as nom's input, the parser's error, and the smallest parsers.

use std::iter::Enumerate;
use std::slice::Iter;

use nom::combinator::{cut, opt};
use nom::error::{ErrorKind, ParseError};
use nom::multi::many0;
use nom::sequence::{delimited, preceded};
use nom::{Err, IResult, Needed, Parser};

use crate::diagnostic::Span;
use crate::syntax::ast::{Name, Target};
use crate::syntax::{Keyword, Lexeme, Token};

/// How deep IFs may nest, and operators and parentheses. No line that XB can store goes deeper.
pub const MAX_NESTING: usize = 255;

/// What is left of a statement.
#[derive(Clone, Copy, Debug)]
pub struct Tokens<'a> {
    pub rest: &'a [Lexeme],
    /// The last token taken.
    pub previous: Span,
    /// How many parentheses and operators enclose this place.
    pub depth: usize,
}

impl<'a> Tokens<'a> {
    pub fn peek(self) -> Option<&'a Token> {
        self.rest.first().map(|lexeme| &lexeme.token)
    }

    pub fn peek_keyword(self) -> Option<Keyword> {
        self.peek()?.keyword()
    }

    pub fn skip(self, count: usize) -> Tokens<'a> {
        let (taken, rest) = self.rest.split_at(count);
        Tokens { rest, previous: taken.last().map_or(self.previous, |last| last.span), ..self }
    }

    /// The next token, or the place where it is missing.
    pub fn here(self) -> Span {
        self.rest.first().map_or(Span::new(self.previous.end, self.previous.end), |next| next.span)
    }

    /// All that was taken between here and `later`.
    pub fn span_to(self, later: Tokens) -> Span {
        self.here().to(later.previous)
    }

    pub fn expected<T>(self, what: &'static str) -> Parsed<'a, T> {
        Err(Err::Error(Stuck { at: self, problem: Problem::Expected(what) }))
    }

    pub fn fail<T>(self, problem: Problem) -> Parsed<'a, T> {
        Err(Err::Failure(Stuck { at: self, problem }))
    }
}

impl<'a> nom::Input for Tokens<'a> {
    type Item = &'a Lexeme;
    type Iter = Iter<'a, Lexeme>;
    type IterIndices = Enumerate<Self::Iter>;

    fn input_len(&self) -> usize {
        self.rest.len()
    }

    fn take(&self, index: usize) -> Self {
        Tokens { rest: &self.rest[..index], ..*self }
    }

    fn take_from(&self, index: usize) -> Self {
        self.skip(index)
    }

    fn take_split(&self, index: usize) -> (Self, Self) {
        (self.skip(index), self.take(index))
    }

    fn position<P: Fn(Self::Item) -> bool>(&self, predicate: P) -> Option<usize> {
        self.rest.iter().position(predicate)
    }

    fn iter_elements(&self) -> Self::Iter {
        self.rest.iter()
    }

    fn iter_indices(&self) -> Self::IterIndices {
        self.rest.iter().enumerate()
    }

    fn slice_index(&self, count: usize) -> Result<usize, Needed> {
        if count <= self.rest.len() { Ok(count) } else { Err(Needed::new(count - self.rest.len())) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Expected(&'static str),
    Missing(Keyword),
    Repeated,
    BadCounter,
    /// Text that XB passes over without reading it.
    Ignored,
    TooDeep,
    LongString,
}

/// Where parsing stopped, and why.
#[derive(Debug)]
pub struct Stuck<'a> {
    pub at: Tokens<'a>,
    pub problem: Problem,
}

impl<'a> ParseError<Tokens<'a>> for Stuck<'a> {
    fn from_error_kind(at: Tokens<'a>, _: ErrorKind) -> Self {
        Stuck { at, problem: Problem::Expected("something else") }
    }

    fn append(_: Tokens<'a>, _: ErrorKind, other: Self) -> Self {
        other
    }

    /// The alternative that got furthest is the one that was meant.
    fn or(self, other: Self) -> Self {
        if self.at.rest.len() < other.at.rest.len() { self } else { other }
    }
}

pub type Parsed<'a, T> = IResult<Tokens<'a>, T, Stuck<'a>>;

pub trait Rule<'a, T>: Parser<Tokens<'a>, Output = T, Error = Stuck<'a>> {}
impl<'a, T, P: Parser<Tokens<'a>, Output = T, Error = Stuck<'a>>> Rule<'a, T> for P {}

/// One token that `pick` accepts.
pub fn one<'a, T>(what: &'static str, pick: impl Fn(&'a Token, Span) -> Option<T>) -> impl Rule<'a, T> {
    move |input: Tokens<'a>| match input.peek().and_then(|token| pick(token, input.here())) {
        Some(picked) => Ok((input.skip(1), picked)),
        None => input.expected(what),
    }
}

pub fn key<'a>(keyword: Keyword) -> impl Rule<'a, Span> {
    move |at: Tokens<'a>| match at.peek_keyword() {
        Some(found) if found == keyword => Ok((at.skip(1), at.here())),
        _ => Err(Err::Error(Stuck { at, problem: Problem::Missing(keyword) })),
    }
}

/// Whether the keyword is there.
pub fn flag<'a>(keyword: Keyword) -> impl Rule<'a, bool> {
    opt(key(keyword)).map(|found| found.is_some())
}

/// The keyword, and then without fail what the rule takes.
pub fn after<'a, T>(keyword: Keyword, rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    preceded(key(keyword), cut(rule))
}

pub fn parenthesised<'a, T>(rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    delimited(key(Keyword::LeftParen), cut(rule), cut(key(Keyword::RightParen)))
}

/// One or more, with commas between.
pub fn list<'a, T>(item: fn(Tokens<'a>) -> Parsed<'a, T>) -> impl Rule<'a, Vec<T>> {
    (item, many0(after(Keyword::Comma, item))).map(|(first, mut items)| {
        items.insert(0, first);
        items
    })
}

/// A list in parentheses, or no items.
pub fn optional_list<'a, T>(item: fn(Tokens<'a>) -> Parsed<'a, T>) -> impl Rule<'a, Vec<T>> {
    opt(parenthesised(list(item))).map(Option::unwrap_or_default)
}

pub fn name(input: Tokens) -> Parsed<Name> {
    one("a variable", |token, span| Some(Name { text: token.name()?.into(), span })).parse(input)
}

pub fn target(input: Tokens) -> Parsed<Target> {
    let pick = |token: &Token, span| if let Token::Line(line) = *token { Some(Target { line, span }) } else { None };
    one("a line number", pick).parse(input)
}
