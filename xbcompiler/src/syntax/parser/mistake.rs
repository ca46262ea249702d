//! What the user is told about text that is no statement.

use nom::Parser;

use super::MAX_NESTING;
use super::expression::variable;
use super::input::{Problem, Stuck, Tokens, list};
use crate::diagnostic::{Report, Span};
use crate::syntax::ast::LineNumber;
use crate::syntax::{Keyword, Token};

/// Words that people run into the number or name that follows.
const RUN_TOGETHER: [&str; 9] = ["GOTO", "GOSUB", "THEN", "ELSE", "PRINT", "NEXT", "FOR", "REM", "IF"];

#[derive(Clone, Debug)]
pub struct Mistake {
    pub line: LineNumber,
    pub span: Span,
    pub(super) is_list_of_names: bool,
    problem: Problem,
    hint: Option<String>,
}

impl Mistake {
    pub(super) fn new(line: LineNumber, stuck: &Stuck, statement: Tokens) -> Mistake {
        let is_list_of_names = list(variable).parse(statement).is_ok_and(|(rest, _)| rest.peek().is_none());
        Mistake { line, span: stuck.at.here(), is_list_of_names, problem: stuck.problem, hint: hint(stuck, statement) }
    }

    pub fn report(&self, report: &mut Report) {
        let (line, span) = (self.line, self.span);
        let (message, error) = match self.problem {
            Problem::Expected(what) => (format!("expected {what} in line {line}"), "SYNTAX ERROR"),
            Problem::Missing(keyword) => (format!("expected `{}` in line {line}", keyword.text()), "SYNTAX ERROR"),
            Problem::Repeated => (format!("line {line} has this clause, or its opposite, already"), "SYNTAX ERROR"),
            Problem::BadCounter => {
                (format!("the FOR in line {line} needs a plain numeric variable"), "IMPROPERLY USED NAME")
            }
            Problem::Ignored => {
                report
                    .warn(span, format!("line {line} has text that is never read"))
                    .help("XB passes over it: remove it");
                return;
            }
            Problem::TooDeep => {
                let message = format!("line {line} nests more than {MAX_NESTING} IFs, operators or parentheses");
                report.error(span, message).help("split it into several statements or lines");
                return;
            }
            Problem::LongString => {
                report.error(span, format!("a string in line {line} has more than 255 characters")).help("split it");
                return;
            }
        };
        let consequence = format!("if it runs, this statement stops the program with {error}");
        report
            .warn(span, message)
            .help(self.hint.as_ref().map_or(consequence.clone(), |it| format!("{it}; {consequence}")));
    }
}

fn hint(stuck: &Stuck, statement: Tokens) -> Option<String> {
    let run_together = |token: Option<&Token>| {
        let name = token?.name()?;
        let word = RUN_TOGETHER.iter().find(|word| name.starts_with(*word))?;
        Some(format!("{name} is one name, so put a blank after {word} if that is meant"))
    };
    let is_assigned = stuck.at.rest.get(1).is_some_and(|next| next.token.is(Keyword::Equal));
    let taken = statement.rest.len().checked_sub(stuck.at.rest.len() + 1).map(|last| &statement.rest[last]);
    let touches_string =
        taken.is_some_and(|it| matches!(it.token, Token::Quoted(_)) && it.span.end == stuck.at.here().start);
    match stuck.at.peek() {
        Some(_) if touches_string => Some("write `\"\"` for a quote inside a string".into()),
        Some(Token::Stray(bytes)) if bytes.starts_with(b"\"") => Some("the string has no closing quote".into()),
        Some(Token::Keyword(word)) if word.is_word() && is_assigned => {
            Some(format!("{} is a reserved word, so the variable needs another name", word.text()))
        }
        next => run_together(next).or_else(|| run_together(statement.peek())),
    }
}
