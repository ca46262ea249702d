//! The statements for input and output, after their first word.

use nom::Parser;
use nom::branch::alt;
use nom::combinator::{cut, opt, value};
use nom::multi::many0;
use nom::sequence::{preceded, separated_pair, terminated};

use super::expression::{expression, variable};
use super::input::*;
use crate::syntax::Keyword as K;
use crate::syntax::ast::StatementKind as S;
use crate::syntax::ast::{Expr, FileRef, Format, OpenOption, PrintItem, ScreenOptions, Validation};

type PrintList = (Option<Format>, Vec<PrintItem>);

pub fn file(input: Tokens) -> Parsed<FileRef> {
    let record = preceded((key(K::Comma), key(K::Rec)), cut(expression));
    after(K::Hash, (expression, opt(record))).map(|(number, record)| FileRef { number, record }).parse(input)
}

pub fn print(input: Tokens) -> Parsed<S> {
    let (rest, file) = opt(file).parse(input)?;
    let (rest, (using, items)) = match (&file, rest.peek_keyword()) {
        (Some(_), Some(K::Comma)) => formatted(rest.skip(1)),
        (Some(_), _) if rest.peek().is_some() => after(K::Colon, unformatted).parse(rest),
        _ => print_list(rest),
    }?;
    Ok((rest, S::Print { file, using, items }))
}

pub fn display(input: Tokens) -> Parsed<S> {
    let (rest, (options, _)) = clauses(input, false)?;
    let (rest, (using, items)) = if options == ScreenOptions::default() || rest.peek().is_none() {
        print_list(rest)
    } else {
        after(K::Colon, print_list).parse(rest)
    }?;
    Ok((rest, S::Display { options, using, items }))
}

fn print_list(input: Tokens) -> Parsed<PrintList> {
    if input.peek_keyword() == Some(K::Using) { formatted(input) } else { unformatted(input) }
}

fn formatted(input: Tokens) -> Parsed<PrintList> {
    let format = alt((target.map(Format::Line), expression.map(Format::Text)));
    let values = opt(after(K::Colon, (list(expression), flag(K::Semicolon))));
    let (rest, (format, values)) = after(K::Using, (format, values)).parse(input)?;
    let (values, pending) = values.unwrap_or_default();
    let items = values.into_iter().map(PrintItem::Value).chain(pending.then_some(PrintItem::Semicolon));
    Ok((rest, (Some(format), items.collect())))
}

fn unformatted(mut input: Tokens) -> Parsed<PrintList> {
    let mut items = Vec::new();
    while let Some(token) = input.peek() {
        let (rest, item) = match token.keyword() {
            Some(K::Semicolon) => (input.skip(1), PrintItem::Semicolon),
            Some(K::Comma) => (input.skip(1), PrintItem::Comma),
            Some(K::Colon) => (input.skip(1), PrintItem::Colon),
            _ if matches!(items.last(), Some(PrintItem::Value(_) | PrintItem::Tab(_))) => {
                return input.expected("`;`, `,` or `:`");
            }
            Some(K::Tab) => parenthesised(expression).map(PrintItem::Tab).parse(input.skip(1))?,
            _ => expression.map(PrintItem::Value).parse(input)?,
        };
        items.push(item);
        input = rest;
    }
    Ok((input, (None, items)))
}

/// AT, SIZE, BEEP, ERASE ALL and perhaps VALIDATE, in any order, each at most once.
fn clauses(mut input: Tokens, validates: bool) -> Parsed<(ScreenOptions, Option<Vec<Validation>>)> {
    let (mut options, mut validate, mut seen) = (ScreenOptions::default(), None, Vec::new());
    while let Some(keyword) = input.peek_keyword() {
        if seen.contains(&keyword) {
            return input.fail(Problem::Repeated);
        }
        let rest = input.skip(1);
        let position = separated_pair(expression, key(K::Comma), expression);
        (input, ()) = match keyword {
            K::At => parenthesised(position).map(|at| options.at = Some(at)).parse(rest)?,
            K::Size => parenthesised(expression).map(|size| options.size = Some(size)).parse(rest)?,
            K::Erase => key(K::All).map(|_| options.erase_all = true).parse(rest)?,
            K::Beep => key(K::Beep).map(|_| options.beep = true).parse(input)?,
            K::Validate if validates => parenthesised(list(validation)).map(|all| validate = Some(all)).parse(rest)?,
            _ => break,
        };
        seen.push(keyword);
    }
    Ok((input, (options, validate)))
}

fn validation(input: Tokens) -> Parsed<Validation> {
    alt((
        value(Validation::Ualpha, key(K::Ualpha)),
        value(Validation::Digit, key(K::Digit)),
        value(Validation::Numeric, key(K::Numeric)),
        expression.map(Validation::Characters),
    ))
    .parse(input)
}

pub fn accept(input: Tokens) -> Parsed<S> {
    let (rest, (options, validate)) = clauses(input, true)?;
    let has_clauses = rest.rest.len() < input.rest.len();
    let (rest, target) = if has_clauses { after(K::Colon, variable).parse(rest) } else { variable(rest) }?;
    Ok((rest, S::Accept { options, validate, target }))
}

/// What stands before a colon, if the statement has one.
fn prompt(input: Tokens) -> Parsed<Option<Expr>> {
    if input.rest.iter().any(|lexeme| lexeme.token.is(K::Colon)) {
        terminated(expression, key(K::Colon)).map(Some).parse(input)
    } else {
        Ok((input, None))
    }
}

pub fn input(input: Tokens) -> Parsed<S> {
    let targets = (variable, many0(preceded(key(K::Comma), variable)), flag(K::Comma));
    let from_file = (file, cut(after(K::Colon, targets))).map(|(file, (first, mut targets, pending))| {
        targets.insert(0, first);
        S::InputFile { file, targets, pending }
    });
    alt((from_file, (prompt, list(variable)).map(|(prompt, targets)| S::Input { prompt, targets }))).parse(input)
}

pub fn linput(input: Tokens) -> Parsed<S> {
    let from_file = (file, cut(after(K::Colon, variable))).map(|(file, target)| S::LinputFile { file, target });
    alt((from_file, (prompt, variable).map(|(prompt, target)| S::Linput { prompt, target }))).parse(input)
}

pub fn open(input: Tokens) -> Parsed<S> {
    let (mut rest, (file, name)) = (after(K::Hash, expression), after(K::Colon, expression)).parse(input)?;
    let (mut options, mut groups) = (Vec::new(), Vec::new());
    while rest.peek_keyword() == Some(K::Comma) {
        let (after, option) = open_option(rest.skip(1))?;
        if groups.contains(&group(&option)) {
            return rest.skip(1).fail(Problem::Repeated);
        }
        groups.push(group(&option));
        options.push(option);
        rest = after;
    }
    Ok((rest, S::Open { file, name, options }))
}

fn open_option(input: Tokens) -> Parsed<OpenOption> {
    alt((
        after(K::Sequential, opt(expression)).map(OpenOption::Sequential),
        after(K::Relative, opt(expression)).map(OpenOption::Relative),
        after(K::Fixed, opt(expression)).map(OpenOption::Fixed),
        after(K::Variable, opt(expression)).map(OpenOption::Variable),
        one("a file attribute", |token, _| match token.keyword()? {
            K::Display => Some(OpenOption::Display),
            K::Internal => Some(OpenOption::Internal),
            K::Input => Some(OpenOption::Input),
            K::Output => Some(OpenOption::Output),
            K::Append => Some(OpenOption::Append),
            K::Update => Some(OpenOption::Update),
            K::Permanent => Some(OpenOption::Permanent),
            _ => None,
        }),
    ))
    .parse(input)
}

/// Options that exclude each other share a keyword here.
fn group(option: &OpenOption) -> K {
    match option {
        OpenOption::Sequential(_) | OpenOption::Relative(_) => K::Sequential,
        OpenOption::Display | OpenOption::Internal => K::Display,
        OpenOption::Input | OpenOption::Output | OpenOption::Append | OpenOption::Update => K::Update,
        OpenOption::Fixed(_) | OpenOption::Variable(_) => K::Fixed,
        OpenOption::Permanent => K::Permanent,
    }
}

pub fn close(input: Tokens) -> Parsed<S> {
    (after(K::Hash, expression), opt(after(K::Colon, key(K::Delete))))
        .map(|(file, delete)| S::Close { file, delete: delete.is_some() })
        .parse(input)
}
