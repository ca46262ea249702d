//! Expressions, by precedence climbing, with the interpreter's true order rather than the manual's.

use nom::Parser;

use super::MAX_NESTING;
use super::input::{Parsed, Problem, Tokens, name, optional_list, parenthesised};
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

fn operand(input: Tokens) -> Parsed<(ExprKind, usize)> {
    let Some(token) = input.peek() else { return input.expected("a value") };
    let rest = input.skip(1);
    // A prefix keeps its own level wherever it stands, so 8/-2*2 is 8/-(2*2).
    let unary = |op, level| {
        tighter_than(level, rest).map(|(rest, (expr, height))| (rest, (ExprKind::Unary(op, expr.into()), height + 1)))
    };
    match token {
        Token::Quoted(bytes) if bytes.len() > LONGEST_STRING => input.fail(Problem::LongString),
        Token::Quoted(bytes) => Ok((rest, (ExprKind::String(bytes.clone()), 0))),
        Token::Unquoted(bytes) => match lexer::number(&String::from_utf8_lossy(bytes)) {
            Ok(("", number)) => Ok((rest, (ExprKind::Number(number.to_ascii_uppercase()), 0))),
            _ => input.expected("a value"),
        },
        Token::Name(_) => {
            let (rest, (name, (subscripts, height))) = (name, arguments).parse(input)?;
            Ok((rest, (ExprKind::Variable(Variable { name, subscripts, span: input.span_to(rest) }), height)))
        }
        Token::Keyword(Keyword::Plus) => unary(UnaryOp::Plus, Level::Sum),
        Token::Keyword(Keyword::Minus) => unary(UnaryOp::Minus, Level::Sum),
        Token::Keyword(Keyword::Not) => unary(UnaryOp::Not, Level::Not),
        Token::Keyword(Keyword::LeftParen) => {
            parenthesised(tree).map(|(expr, height)| (ExprKind::Parenthesised(expr.into()), height + 1)).parse(input)
        }
        _ => match token.keyword().and_then(Keyword::function) {
            Some(function @ (Function::Pi | Function::Rnd)) => {
                Ok((rest, (ExprKind::Function(function, Vec::new()), 0)))
            }
            Some(_) if rest.peek_keyword() != Some(Keyword::LeftParen) => {
                rest.fail(Problem::Missing(Keyword::LeftParen))
            }
            Some(function) => arguments.map(|(all, height)| (ExprKind::Function(function, all), height)).parse(rest),
            None => input.expected("a value"),
        },
    }
}

fn arguments(input: Tokens) -> Parsed<(Vec<Expr>, usize)> {
    let (rest, trees) = optional_list(tree).parse(input)?;
    let height = trees.iter().map(|(_, height)| height + 1).max().unwrap_or(0);
    Ok((rest, (trees.into_iter().map(|(expr, _)| expr).collect(), height)))
}
