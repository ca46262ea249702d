//! Every statement but IF, whose branches belong to the line, and those for input and output.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, opt, success, value};
use nom::multi::{many0, many0_count};
use nom::sequence::{delimited, preceded};

use super::expression::{expression, variable};
use super::input::*;
use super::transfer;
use crate::syntax::Keyword as K;
use crate::syntax::ast::StatementKind as S;
use crate::syntax::ast::{Argument, BreakAction, DataItem, Dimension, Name, Parameter, WarningAction};
use crate::syntax::{Token, lexer};

pub fn statement(input: Tokens) -> Parsed<S> {
    let Some(keyword) = input.peek_keyword() else {
        return if input.peek().and_then(Token::name).is_some() {
            assignment(input)
        } else {
            input.expected("a statement")
        };
    };
    let rest = input.skip(1);
    let targets = || opt(list(target)).map(Option::unwrap_or_default);
    match keyword {
        K::Let => assignment(rest),
        K::For => for_loop(rest),
        K::Next => name.map(S::Next).parse(rest),
        K::Go | K::Goto | K::Gosub => {
            (jump, target).map(|(returns, line)| if returns { S::Gosub(line) } else { S::Goto(line) }).parse(input)
        }
        K::On => on(rest),
        K::Return => alt((value(S::ReturnNext, key(K::Next)), target.map(S::ReturnTo), success(S::Return))).parse(rest),
        K::End => Ok((rest, S::End)),
        K::Stop => Ok((rest, S::Stop)),
        K::Run => alt((target.map(S::RunLine), quoted.map(S::RunFile), success(S::Run))).parse(rest),
        K::Break => targets().map(S::Break).parse(rest),
        K::Unbreak => targets().map(S::Unbreak).parse(rest),
        K::Trace => Ok((rest, S::Trace)),
        K::Untrace => Ok((rest, S::Untrace)),
        K::Dim => list(dimension).map(S::Dim).parse(rest),
        K::Option => preceded(key(K::Base), base).map(S::OptionBase).parse(rest),
        K::Def => (name, opt(parenthesised(name)), after(K::Equal, expression))
            .map(|(name, parameter, body)| S::Def { name, parameter, body })
            .parse(rest),
        K::Sub => {
            (subprogram, optional_list(parameter)).map(|(name, parameters)| S::Sub { name, parameters }).parse(rest)
        }
        K::SubExit => Ok((rest, S::SubExit)),
        K::SubEnd => Ok((rest, S::SubEnd)),
        K::Call => call(rest),
        K::Data => list(data_item).map(S::Data).parse(rest),
        K::Read => list(variable).map(S::Read).parse(rest),
        K::Restore => alt((transfer::file.map(S::RestoreFile), opt(target).map(S::Restore))).parse(rest),
        K::Randomize if rest.peek().is_none() => Ok((rest, S::Randomize(None))),
        K::Randomize => expression.map(|seed| S::Randomize(Some(seed))).parse(rest),
        K::Image => data_item.map(|item| S::Image(item.text)).parse(rest),
        K::Print => transfer::print(rest),
        K::Display => transfer::display(rest),
        K::Input => transfer::input(rest),
        K::Linput => transfer::linput(rest),
        K::Accept => transfer::accept(rest),
        K::Open => transfer::open(rest),
        K::Close => transfer::close(rest),
        K::Delete => expression.map(S::Delete).parse(rest),
        _ => input.expected("a statement"),
    }
}

fn assignment(input: Tokens) -> Parsed<S> {
    (list(variable), after(K::Equal, expression)).map(|(targets, value)| S::Let { targets, value }).parse(input)
}

fn for_loop(input: Tokens) -> Parsed<S> {
    let (rest, counter) = name(input)?;
    if counter.is_string() || rest.peek_keyword() == Some(K::LeftParen) {
        return input.fail(Problem::BadCounter);
    }
    let (rest, (start, limit, step)) =
        (after(K::Equal, expression), after(K::To, expression), opt(after(K::Step, expression))).parse(rest)?;
    Ok((rest, S::For { counter, start, limit, step }))
}

/// GOTO or GOSUB, in one word or two: `true` for GOSUB.
fn jump(input: Tokens) -> Parsed<bool> {
    let second_word = alt((value(true, key(K::Sub)), value(false, key(K::To))));
    alt((after(K::Go, second_word), value(true, key(K::Gosub)), value(false, key(K::Goto)))).parse(input)
}

fn on(input: Tokens) -> Parsed<S> {
    let handler = alt((value(None, key(K::Stop)), target.map(Some)));
    let warning = one("PRINT, STOP or NEXT", |token, _| match token.keyword()? {
        K::Print => Some(WarningAction::Print),
        K::Stop => Some(WarningAction::Stop),
        K::Next => Some(WarningAction::Next),
        _ => None,
    });
    let interruption = alt((value(BreakAction::Stop, key(K::Stop)), value(BreakAction::Next, key(K::Next))));
    // XB reads no further than the target that it picks, so a fault later in the list does not stop the jump.
    let selection = (expression, jump, target, many0(preceded(key(K::Comma), target)));
    alt((
        after(K::Error, handler).map(S::OnError),
        after(K::Warning, warning).map(S::OnWarning),
        after(K::Break, interruption).map(S::OnBreak),
        selection.map(|(selector, returns, first, mut targets)| {
            targets.insert(0, first);
            if returns { S::OnGosub { selector, targets } } else { S::OnGoto { selector, targets } }
        }),
    ))
    .parse(input)
}

fn quoted(input: Tokens) -> Parsed<Vec<u8>> {
    one("a string", |token, _| if let Token::Quoted(bytes) = token { Some(bytes.clone()) } else { None }).parse(input)
}

fn unquoted(token: &Token) -> Option<&str> {
    if let Token::Unquoted(bytes) = token { str::from_utf8(bytes).ok() } else { None }
}

/// DIM takes any literal, and rounds it.
fn bound(input: Tokens) -> Parsed<u16> {
    let literal = |token| unquoted(token).filter(|text| matches!(lexer::number(text), Ok(("", _))));
    one("a number", move |token, _| Some(literal(token)?.parse::<f64>().ok()?.round() as u16)).parse(input)
}

fn dimension(input: Tokens) -> Parsed<Dimension> {
    (name, optional_list(bound)).map(|(name, bounds)| Dimension { name, bounds }).parse(input)
}

fn base(input: Tokens) -> Parsed<u8> {
    one("0 or 1", |token, _| unquoted(token)?.parse().ok().filter(|&base| base <= 1)).parse(input)
}

fn subprogram(input: Tokens) -> Parsed<Name> {
    let text = |token| unquoted(token).filter(|text| text.starts_with(lexer::starts_name));
    one("a subprogram's name", move |token, span| Some(Name { text: text(token)?.to_ascii_uppercase(), span }))
        .parse(input)
}

/// `()`, `(,)` and so on: the number of dimensions.
fn whole_array(input: Tokens) -> Parsed<usize> {
    delimited(key(K::LeftParen), many0_count(key(K::Comma)), key(K::RightParen)).map(|commas| commas + 1).parse(input)
}

fn parameter(input: Tokens) -> Parsed<Parameter> {
    (name, opt(whole_array)).map(|(name, array)| Parameter { name, dimensions: array.unwrap_or(0) }).parse(input)
}

fn call(input: Tokens) -> Parsed<S> {
    let (rest, (name, arguments)) = (subprogram, optional_list(argument)).parse(input)?;
    if let [Argument::Omitted(_)] = arguments[..] {
        return input.skip(2).expected("a value");
    }
    Ok((rest, S::Call { name, arguments }))
}

fn argument(input: Tokens) -> Parsed<Argument> {
    if matches!(input.peek_keyword(), Some(K::Comma | K::RightParen)) {
        return Ok((input, Argument::Omitted(input.here())));
    }
    alt((
        after(K::Hash, expression).map(Argument::Sprite),
        key(K::All).map(Argument::All),
        (name, whole_array).map(|(name, dimensions)| Argument::Array { name, dimensions }),
        cut(expression).map(Argument::Value),
    ))
    .parse(input)
}

fn data_item(input: Tokens) -> Parsed<DataItem> {
    let span = input.here();
    match input.peek() {
        Some(Token::Quoted(text) | Token::Unquoted(text)) if text.len() > u8::MAX.into() => {
            input.fail(Problem::LongString)
        }
        Some(Token::Quoted(text)) => Ok((input.skip(1), DataItem { text: text.clone(), quoted: true, span })),
        Some(Token::Unquoted(text)) => Ok((input.skip(1), DataItem { text: text.clone(), quoted: false, span })),
        _ => Ok((input, DataItem { text: Vec::new(), quoted: false, span })),
    }
}
