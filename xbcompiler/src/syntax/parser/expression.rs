//! Expressions, by precedence climbing, with the interpreter's true order rather than the manual's.

use nom::Parser;
use nom::combinator::cut;

use super::MAX_NESTING;
use super::input::{Parsed, Problem, Stuck, Tokens, key, name, optional_list};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, Function, UnaryOp, Variable};
use crate::syntax::{Keyword, Token, lexer};

const LONGEST_STRING: usize = 255;

/// From loosest to tightest. Operators of one level group from the left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Whole,
    Concatenation,
    Or,
    And,
    Xor,
    Not,
    Relation,
    Sum,
    Product,
    Power,
}

/// An expression and its height, which a long chain of operators raises just as parentheses do.
type Tree = (Expr, usize);

pub fn expression(input: Tokens) -> Parsed<Expr> {
    tree.map(|(expr, _)| expr).parse(input)
}

pub fn variable(input: Tokens) -> Parsed<Variable> {
    let (rest, (name, subscripts)) = (name, optional_list(expression)).parse(input)?;
    Ok((rest, Variable { name, subscripts, span: input.span_to(rest) }))
}

fn tree(input: Tokens) -> Parsed<Tree> {
    tighter_than(Level::Whole, input)
}

fn tighter_than(floor: Level, input: Tokens) -> Parsed<Tree> {
    if input.depth > MAX_NESTING {
        return input.fail(Problem::TooDeep);
    }
    let (mut rest, (kind, mut height)) = operand(Tokens { depth: input.depth + 1, ..input })?;
    let mut left = Expr { kind, span: input.span_to(rest) };
    while height <= MAX_NESTING {
        let Some((op, level, length)) = binary_operator(rest).filter(|&(_, level, _)| level > floor) else {
            return Ok((Tokens { depth: input.depth, ..rest }, (left, height)));
        };
        let (after, (right, right_height)) = tighter_than(level, rest.skip(length))?;
        left = Expr { kind: ExprKind::Binary(op, left.into(), right.into()), span: input.span_to(after) };
        (rest, height) = (after, height.max(right_height) + 1);
    }
    rest.fail(Problem::TooDeep)
}

/// The operator, its level, and how many tokens spell it.
fn binary_operator(input: Tokens) -> Option<(BinaryOp, Level, usize)> {
    Some(match (input.peek_keyword()?, input.skip(1).peek_keyword()) {
        (Keyword::Less, Some(Keyword::Greater)) => (BinaryOp::NotEqual, Level::Relation, 2),
        (Keyword::Less, Some(Keyword::Equal)) => (BinaryOp::LessOrEqual, Level::Relation, 2),
        (Keyword::Greater, Some(Keyword::Equal)) => (BinaryOp::GreaterOrEqual, Level::Relation, 2),
        (Keyword::Less, _) => (BinaryOp::Less, Level::Relation, 1),
        (Keyword::Greater, _) => (BinaryOp::Greater, Level::Relation, 1),
        (Keyword::Equal, _) => (BinaryOp::Equal, Level::Relation, 1),
        (Keyword::Ampersand, _) => (BinaryOp::Concatenate, Level::Concatenation, 1),
        (Keyword::Or, _) => (BinaryOp::Or, Level::Or, 1),
        (Keyword::And, _) => (BinaryOp::And, Level::And, 1),
        (Keyword::Xor, _) => (BinaryOp::Xor, Level::Xor, 1),
        (Keyword::Plus, _) => (BinaryOp::Add, Level::Sum, 1),
        (Keyword::Minus, _) => (BinaryOp::Subtract, Level::Sum, 1),
        (Keyword::Star, _) => (BinaryOp::Multiply, Level::Product, 1),
        (Keyword::Slash, _) => (BinaryOp::Divide, Level::Product, 1),
        (Keyword::Caret, _) => (BinaryOp::Power, Level::Power, 1),
        _ => return None,
    })
}

// The functions that nest leave all else to others, so that 255 of them fit a thread's stack even unoptimised.
fn operand(input: Tokens) -> Parsed<(ExprKind, usize)> {
    match input.peek_keyword() {
        Some(Keyword::Plus) => unary(UnaryOp::Plus, Level::Sum, input),
        Some(Keyword::Minus) => unary(UnaryOp::Minus, Level::Sum, input),
        Some(Keyword::Not) => unary(UnaryOp::Not, Level::Not, input),
        Some(Keyword::LeftParen) => group(input),
        Some(keyword) => function(keyword, input),
        None if input.peek().is_some_and(|token| token.name().is_some()) => element(input),
        None => literal(input),
    }
}

/// A prefix keeps its own level wherever it stands, so 8/-2*2 is 8/-(2*2).
fn unary(op: UnaryOp, level: Level, input: Tokens) -> Parsed<(ExprKind, usize)> {
    tighter_than(level, input.skip(1))
        .map(|(rest, (expr, height))| (rest, (ExprKind::Unary(op, expr.into()), height + 1)))
}

fn group(input: Tokens) -> Parsed<(ExprKind, usize)> {
    let (rest, (expr, height)) = tree(input.skip(1)).map_err(committed)?;
    Ok((closed(rest)?.0, (ExprKind::Parenthesised(expr.into()), height + 1)))
}

fn function(keyword: Keyword, input: Tokens) -> Parsed<(ExprKind, usize)> {
    let rest = input.skip(1);
    match keyword.function() {
        Some(function @ (Function::Pi | Function::Rnd)) => Ok((rest, (ExprKind::Function(function, Vec::new()), 0))),
        Some(_) if rest.peek_keyword() != Some(Keyword::LeftParen) => rest.fail(Problem::Missing(Keyword::LeftParen)),
        Some(function) => {
            arguments(rest).map(|(rest, (all, height))| (rest, (ExprKind::Function(function, all), height)))
        }
        None => input.expected("a value"),
    }
}

fn element(input: Tokens) -> Parsed<(ExprKind, usize)> {
    let (rest, name) = name(input)?;
    arguments(rest).map(|(rest, (subscripts, height))| {
        (rest, (ExprKind::Variable(Variable { name, subscripts, span: input.span_to(rest) }), height))
    })
}

fn literal(input: Tokens) -> Parsed<(ExprKind, usize)> {
    let kind = match input.peek() {
        Some(Token::Quoted(bytes)) if bytes.len() > LONGEST_STRING => return input.fail(Problem::LongString),
        Some(Token::Quoted(bytes)) => ExprKind::String(bytes.clone()),
        Some(Token::Unquoted(bytes)) => match lexer::number(&String::from_utf8_lossy(bytes)) {
            Ok(("", number)) => ExprKind::Number(number.to_ascii_uppercase()),
            _ => return input.expected("a value"),
        },
        _ => return input.expected("a value"),
    };
    Ok((input.skip(1), (kind, 0)))
}

/// A list in parentheses, or no items.
fn arguments(mut input: Tokens) -> Parsed<(Vec<Expr>, usize)> {
    let (mut all, mut height) = (Vec::new(), 0);
    while input.peek_keyword() == Some(if all.is_empty() { Keyword::LeftParen } else { Keyword::Comma }) {
        let (rest, (expr, below)) = tree(input.skip(1)).map_err(committed)?;
        all.push(expr);
        height = height.max(below + 1);
        input = rest;
    }
    Ok((if all.is_empty() { input } else { closed(input)?.0 }, (all, height)))
}

fn closed(input: Tokens) -> Parsed<()> {
    cut(key(Keyword::RightParen)).map(drop).parse(input)
}

/// What `cut` does.
fn committed(error: nom::Err<Stuck>) -> nom::Err<Stuck> {
    match error {
        nom::Err::Error(stuck) => nom::Err::Failure(stuck),
        other => other,
    }
}
