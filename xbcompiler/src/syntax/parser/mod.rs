//! Tokens to a syntax tree. XB reads a statement only when it runs it, so no mistake stops the parse:
//! the statement becomes one that raises XB's error, and the rest of its line stands.

mod expression;
mod input;
mod mistake;
mod statement;
mod transfer;

use nom::{Finish, Parser};

use self::expression::expression;
pub use self::input::MAX_NESTING;
use self::input::{Problem, Stuck, Tokens, key};
pub use self::mistake::Mistake;
use super::ast::{Fault, Line, LineNumber, Statement, StatementKind, Target};
use super::{Keyword, Lexeme, Token, TokenLine};
use crate::diagnostic::Span;

#[derive(Debug, Default)]
pub struct Parse {
    pub lines: Vec<Line>,
    pub mistakes: Vec<Mistake>,
}

pub fn parse(lines: &[TokenLine]) -> Parse {
    let mut parse = Parse::default();
    for line in lines {
        let mut parser = LineParser { number: line.number, mistakes: &mut parse.mistakes };
        let statements = parser.sequence(Tokens { rest: &line.lexemes, previous: line.span, depth: 0 }, 0);
        parse.lines.push(Line { number: line.number, span: line.span, statements });
    }
    // Names listed for the pre-scan's sake are meant never to run.
    let stops_prescan = |line: &&Line| line.statements.iter().any(|it| it.kind == StatementKind::Prescan(false));
    if let Some(last) = parse.lines.iter().rfind(stops_prescan) {
        parse.mistakes.retain(|mistake| !(mistake.is_list_of_names && mistake.line <= last.number));
    }
    parse
}

/// Whether the tokens are one or more statements with nothing wrong in them. A pre-scan list counts as one.
pub fn is_whole(lexemes: Vec<Lexeme>) -> bool {
    let is_sound = |parse: Parse| parse.mistakes.iter().all(|mistake| mistake.is_list_of_names);
    !lexemes.is_empty() && is_sound(parse(&[TokenLine { number: 1, span: Span::default(), lexemes }]))
}

struct LineParser<'a> {
    number: LineNumber,
    mistakes: &'a mut Vec<Mistake>,
}

impl LineParser<'_> {
    /// The statements up to an ELSE or the end of the line, inside `nesting` IFs.
    fn sequence(&mut self, mut input: Tokens, nesting: usize) -> Vec<Statement> {
        let mut statements = Vec::new();
        while let Some(first) = input.peek() {
            match first.keyword() {
                Some(Keyword::Separator) => input = input.skip(1),
                Some(Keyword::Rem | Keyword::Tail) => {
                    statements.extend(prescan_switch(input));
                    break;
                }
                Some(Keyword::Else) => {
                    statements
                        .push(self.invalid(Stuck { at: input, problem: Problem::Expected("a statement") }, input));
                    break;
                }
                _ => {
                    let (own, rest) = split_statement(input);
                    if !first.is(Keyword::If) {
                        statements.push(self.statement(own));
                    } else {
                        match self.conditional(input, nesting) {
                            Ok(statement) => {
                                statements.push(statement);
                                break;
                            }
                            Err(stuck) if stuck.problem == Problem::TooDeep => return vec![self.invalid(stuck, own)],
                            Err(stuck) => statements.push(self.invalid(stuck, own)),
                        }
                    }
                    // An ELSE after a statement ends the line, whether or not an IF came before.
                    if rest.peek_keyword() == Some(Keyword::Else) {
                        if nesting == 0 && !first.is(Keyword::If) {
                            self.ignore(rest);
                        }
                        break;
                    }
                    input = rest;
                }
            }
        }
        statements
    }

    fn statement(&mut self, input: Tokens) -> Statement {
        use StatementKind::*;
        let (rest, kind) = match statement::statement(input).finish() {
            Ok(parsed) => parsed,
            Err(stuck) => return self.invalid(stuck, input),
        };
        if rest.peek().is_some() {
            // These have done their work before XB would look any further.
            if !matches!(kind, Goto(_) | Gosub(_) | OnGoto { .. } | OnGosub { .. } | End | Stop | Data(_) | Image(_)) {
                return self.invalid(Stuck { at: rest, problem: Problem::Expected("the end of the statement") }, input);
            }
            self.ignore(rest);
        }
        Statement { kind, span: input.span_to(rest) }
    }

    fn conditional<'t>(&mut self, input: Tokens<'t>, nesting: usize) -> Result<Statement, Stuck<'t>> {
        if nesting == MAX_NESTING {
            return Err(Stuck { at: input, problem: Problem::TooDeep });
        }
        let (body, (condition, _)) = (expression, key(Keyword::Then)).parse(input.skip(1)).finish()?;
        let then = self.branch(body, nesting + 1);
        let after_number = matches!(body.peek(), Some(Token::Line(_))).then(|| body.skip(1));
        let otherwise = match after_number {
            // `THEN 100` completes the IF, so what follows it runs when the condition is false.
            Some(rest) if rest.peek_keyword() != Some(Keyword::Else) => self.sequence(rest, nesting + 1),
            _ => matching_else(body).map_or_else(Vec::new, |branch| self.branch(branch, nesting + 1)),
        };
        let span = otherwise.last().or(then.last()).map_or(input.span_to(body), |last| input.here().to(last.span));
        Ok(Statement { kind: StatementKind::If { condition, then, otherwise }, span })
    }

    /// What follows THEN or ELSE.
    fn branch(&mut self, input: Tokens, nesting: usize) -> Vec<Statement> {
        match input.peek() {
            Some(&Token::Line(line)) => {
                vec![Statement { kind: StatementKind::Goto(Target { line, span: input.here() }), span: input.here() }]
            }
            None | Some(Token::Keyword(Keyword::Separator)) => {
                let stuck = Stuck { at: input, problem: Problem::Expected("a statement or a line number") };
                let mut statements = vec![self.invalid(stuck, split_statement(input).0)];
                statements.extend(self.sequence(input, nesting));
                statements
            }
            Some(_) => self.sequence(input, nesting),
        }
    }

    fn invalid(&mut self, stuck: Stuck, statement: Tokens) -> Statement {
        let fault = match statement.peek_keyword() {
            _ if stuck.problem == Problem::BadCounter => Fault::ImproperName,
            Some(Keyword::For) => Fault::SyntaxInFor,
            Some(Keyword::Next) => Fault::SyntaxInNext,
            _ => Fault::Syntax,
        };
        self.mistakes.push(Mistake::new(self.number, &stuck, statement));
        Statement { kind: StatementKind::Invalid(fault), span: statement.span_to(statement.skip(statement.rest.len())) }
    }

    fn ignore(&mut self, at: Tokens) {
        self.mistakes.push(Mistake::new(self.number, &Stuck { at, problem: Problem::Ignored }, at));
    }
}

/// A statement's own tokens, and the rest of the line.
fn split_statement(input: Tokens) -> (Tokens, Tokens) {
    let ends =
        |lexeme: &Lexeme| matches!(lexeme.token.keyword(), Some(Keyword::Separator | Keyword::Else | Keyword::Tail));
    let length = input.rest.iter().position(ends).unwrap_or(input.rest.len());
    (Tokens { rest: &input.rest[..length], ..input }, input.skip(length))
}

/// What follows the first ELSE that no later IF claims. XB finds it by counting, without reading the statements.
fn matching_else(body: Tokens) -> Option<Tokens> {
    let mut open = 1;
    let at = body.rest.iter().position(|lexeme| {
        open += i32::from(lexeme.token.is(Keyword::If)) - i32::from(lexeme.token.is(Keyword::Else));
        open == 0
    })?;
    Some(body.skip(at + 1))
}

fn prescan_switch(remark: Tokens) -> Option<Statement> {
    let [Lexeme { token: Token::Keyword(Keyword::Tail), .. }, Lexeme { token: Token::Remark(text), .. }] = remark.rest
    else {
        return None;
    };
    let on = match text.get(..3)? {
        [b'@', b'P' | b'p', sign @ (b'+' | b'-')] => *sign == b'+',
        _ => return None,
    };
    Some(Statement { kind: StatementKind::Prescan(on), span: remark.span_to(remark.skip(2)) })
}
