//! What a label source may have within a statement: constants, `IN[...]`, `BIN$`, `$1F`, labels with hyphens, and
//! a package's routine called by its name.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use super::row::{Row, RowLexer};
use crate::builtins::{CALLS, GEM_CALLS, Package};
use crate::diagnostic::{Report, Span};
use crate::syntax::Keyword::{self, Comma, Equal, LeftParen, RightParen};
use crate::syntax::ast::{BinaryOp, Expr, ExprKind, StatementKind};
use crate::syntax::lexer::{self, Vocabulary};
use crate::syntax::{Lexeme, TargetContext, Token, TokenLine, parser};

/// Constants that are made of constants could otherwise double at each row.
const LONGEST_CONSTANT: usize = 256;
const LONGEST_TEST: usize = 4096;

/// What the whole source defines, which a row may use before its definition.
#[derive(Default)]
pub struct Phrases {
    constants: HashMap<String, (Span, Vec<Token>)>,
    /// Of the constants.
    pub mentions: RefCell<Vec<(String, Span)>>,
    pub hyphenated: HashSet<String>,
    pub subs: HashSet<Vec<u8>>,
}

pub fn made(tokens: impl IntoIterator<Item = Token>, span: Span) -> Vec<Lexeme> {
    tokens.into_iter().map(|token| Lexeme { token, span }).collect()
}

/// Words joined by hyphens, or just one.
pub fn hyphenated(text: &str) -> &str {
    let end = text.find(|c: char| !lexer::starts_name(c) && !c.is_ascii_digit() && c != '-').unwrap_or(text.len());
    if text.starts_with(lexer::starts_name) { text[..end].trim_end_matches('-') } else { "" }
}

impl Phrases {
    /// Takes a row `CONST NAME=value, ...`.
    pub fn define(&mut self, row: &Row, lexer: &mut RowLexer, report: &mut Report) {
        let lexemes = self.spelled(row, lexer);
        for definition in split_outside_parentheses(without_remark(&lexemes).get(1..).unwrap_or_default()) {
            let is_value =
                |value: &[Lexeme]| !value.is_empty() && !value.iter().any(|it| it.token.is(Keyword::Separator));
            let (name, span, value) = match definition {
                [Lexeme { token: Token::Name(name), span }, equal, value @ ..]
                    if equal.token.is(Equal) && is_value(value) =>
                {
                    (name, *span, self.expanded(value, report))
                }
                _ => {
                    report.error(row.span(), "the form is `CONST NAME=value`, on a row of its own");
                    return;
                }
            };
            let varies = |it: &&Lexeme| matches!(it.token, Token::Name(_) | Token::Keyword(Keyword::Rnd));
            if let Some(variable) = value.iter().find(varies) {
                report.error(variable.span, "a constant can be made only of literals and of the constants above it");
            } else if value.len() > LONGEST_CONSTANT {
                report.error(span, format!("this constant has more than {LONGEST_CONSTANT} terms"));
            } else {
                let value = match count_in(&value) {
                    Some(count) => vec![Token::Unquoted(count.to_string().into())],
                    None => grouped(&value, span).into_iter().map(|it| it.token).collect(),
                };
                self.mentions.get_mut().push((name.clone(), span));
                if let Some((earlier, _)) = self.constants.insert(name.clone(), (span, value)) {
                    report.error(span, format!("the constant {name} is defined twice")).related(earlier, "first here");
                }
            }
        }
    }

    /// The row's tokens, as plain XB has them.
    pub fn lex(&self, row: &Row, lexer: &mut RowLexer, report: &mut Report) -> Vec<Lexeme> {
        self.expanded(&self.spelled(row, lexer), report)
    }

    /// Overwrites what XB's lexer would cut up with text of the same length, so that places stay true.
    fn spelled(&self, row: &Row, lexer: &mut RowLexer) -> Vec<Lexeme> {
        if self.hyphenated.is_empty() && !row.text.contains(['$', '[']) {
            return lexer.lex(row);
        }
        let (mut row, mut words) = (row.clone(), HashSet::default());
        let lexemes = lexer::lex(&row.text, Vocabulary::Extended).lexemes;
        let (mut context, mut done, mut written, mut is_in_set) = (TargetContext::default(), 0, 0_usize, false);
        for (at, Lexeme { token, span }) in lexemes.iter().enumerate() {
            let rest = &row.text[span.start..];
            let label = if context == TargetContext::Expected && span.start >= done { hyphenated(rest) } else { "" };
            let (mut spelling, mut hex) = (None, None);
            if self.hyphenated.contains(&label.to_ascii_uppercase()) {
                (spelling, done) = (Some(label.replace('-', "_")), span.start + label.len());
            } else if *token == Token::Stray(b"$".into()) {
                hex = Some(span.start);
            } else if let Some(name) = token.name().filter(|_| span.start >= done) {
                let before = |back: usize| at.checked_sub(back).map(|at| &lexemes[at].token);
                let follows_value = |back| {
                    let back = back + usize::from(before(back).is_some_and(|it| it.is(Keyword::Not)));
                    before(back).is_some_and(ends_value)
                };
                let opens = name.starts_with("IN[") && follows_value(1)
                    || name.starts_with('[') && before(1).and_then(Token::name) == Some("IN") && follows_value(2);
                let mut name = if opens { name.replacen('[', "(", 1) } else { name.into() };
                is_in_set |= opens;
                if is_in_set && name.contains(']') {
                    (name, is_in_set) = (name.replacen(']', ")", 1), false);
                }
                // In `IN[$1F]`, the name has taken the `$`.
                hex = name.ends_with("($").then_some(span.end - 1);
                spelling = Some(name).filter(|name| name.contains(['(', ')']));
            }
            if let Some(spelling) = spelling {
                // A name such as `FF]` may start with digits that are already overwritten.
                let kept = written.saturating_sub(span.start).min(spelling.len());
                row.text.replace_range(span.start + kept..span.start + spelling.len(), &spelling[kept..]);
            }
            if let Some(at) = hex {
                let end = at + 1 + row.text[at + 1..].bytes().take_while(u8::is_ascii_hexdigit).count();
                if let Ok(value) = u16::from_str_radix(&row.text[at + 1..end], 16) {
                    row.text.replace_range(at..end, &format!("{value:0width$}", width = end - at));
                    words.insert(row.source_span(Span::new(at, end)).start);
                    written = end;
                }
            }
            let is_target = span.start < done || context == TargetContext::Expected && token.name().is_some();
            context = if is_target { TargetContext::AfterTarget } else { context.after(token) };
        }
        lexer
            .lex(&row)
            .into_iter()
            .flat_map(|it| if words.contains(&it.span.start) { signed(it) } else { vec![it] })
            .collect()
    }

    fn expanded(&self, mut rest: &[Lexeme], report: &mut Report) -> Vec<Lexeme> {
        let (mut out, mut context) = (Vec::<Lexeme>::new(), TargetContext::default());
        while let [first, after @ ..] = rest {
            rest = after;
            let (span, previous) = (first.span, out.last().map(|it| &it.token));
            let starts = previous.is_none_or(|it| {
                use Keyword::{Else, For, Let, Separator, Then};
                matches!(it.keyword(), Some(Separator | Then | Else | For | Let))
            });
            let is_label = context == TargetContext::Expected && !is_string(std::slice::from_ref(first));
            context = if is_label && first.token.name().is_some() {
                TargetContext::AfterTarget
            } else {
                context.after(&first.token)
            };
            match (&first.token, after) {
                (Token::Name(name), _) if self.constants.contains_key(name) => {
                    let is_parameter = out.first().is_some_and(|first| first.token.is(Keyword::Sub))
                        && !out.iter().any(|it| it.token.is(Keyword::Separator));
                    if is_parameter || starts && after.first().is_some_and(|next| next.token.is(Equal)) {
                        report
                            .error(span, format!("{name} is a constant"))
                            .related(self.constants[name].0, "defined here");
                    } else if !is_label {
                        self.mentions.borrow_mut().push((name.clone(), span));
                        out.extend(made(self.constants[name].1.clone(), span));
                        continue;
                    }
                }
                (Token::Name(name), [open, Lexeme { token: Token::Quoted(digits), .. }, close, after @ ..])
                    if name == "BIN$" && open.token.is(LeftParen) && close.token.is(RightParen) =>
                {
                    let byte = |pair: &[u8]| {
                        let [high, low] = [pair.first()?, pair.get(1)?].map(|&it| char::from(it).to_digit(16));
                        Some((high? * 16 + low?) as u8)
                    };
                    let bytes = digits.chunks(2).map(byte).collect::<Option<_>>().unwrap_or_else(|| {
                        report.error(span.to(close.span), "BIN$ takes pairs of hexadecimal digits");
                        Vec::new()
                    });
                    out.push(Lexeme { token: Token::Quoted(bytes), span: span.to(close.span) });
                    rest = after;
                    continue;
                }
                (Token::Unquoted(name), _) if previous.is_some_and(|it| it.is(Keyword::Call)) && self.is_link(name) => {
                    let has_arguments = after.first().is_some_and(|next| next.token.is(LeftParen));
                    let next = Token::Keyword(if has_arguments { Comma } else { RightParen });
                    let link = Token::Unquoted(b"LINK".into());
                    out.extend(made([link, Token::Keyword(LeftParen), Token::Quoted(name.clone()), next], span));
                    rest = &after[usize::from(has_arguments)..];
                    continue;
                }
                _ => {}
            }
            out.push(first.clone());
        }
        with_sets_tested(&out, report)
    }

    fn is_link(&self, name: &[u8]) -> bool {
        let text = String::from_utf8_lossy(name);
        !self.subs.contains(name)
            && !CALLS.iter().chain(GEM_CALLS).any(|call| call.name == text)
            && Package::ALL.iter().any(|package| package.find(&text).is_some())
    }
}

/// The value of sums and products of counts, since DIM takes only a plain number.
fn count_in(value: &[Lexeme]) -> Option<i16> {
    fn count(expr: &Expr) -> Option<i16> {
        match &expr.kind {
            ExprKind::Number(digits) => digits.parse().ok(),
            ExprKind::Parenthesised(inner) => count(inner),
            ExprKind::Binary(BinaryOp::Add, a, b) => count(a)?.checked_add(count(b)?),
            ExprKind::Binary(BinaryOp::Subtract, a, b) => count(a)?.checked_sub(count(b)?),
            ExprKind::Binary(BinaryOp::Multiply, a, b) => count(a)?.checked_mul(count(b)?),
            _ => None,
        }
    }
    let span = value.first()?.span;
    let lexemes = [made([Token::Name("N".into()), Token::Keyword(Equal)], span), value.into()].concat();
    let parse = parser::parse(&[TokenLine { number: 1, span, lexemes }]);
    let StatementKind::Let { value, .. } = &parse.lines.first()?.statements.first()?.kind else { return None };
    count(value).filter(|&count| count >= 0 && parse.mistakes.is_empty())
}

/// A word is signed wherever XB takes one.
fn signed(number: Lexeme) -> Vec<Lexeme> {
    let Token::Unquoted(digits) = &number.token else { return vec![number] };
    let Ok(word) = String::from_utf8_lossy(digits).parse::<u16>().map(u16::cast_signed) else { return vec![number] };
    let size = Token::Unquoted(word.unsigned_abs().to_string().into());
    let tokens = (word < 0).then_some(Token::Keyword(Keyword::Minus)).into_iter().chain([size]);
    grouped(&made(tokens, number.span), number.span)
}

fn ends_value(token: &Token) -> bool {
    matches!(
        token,
        Token::Name(_)
            | Token::Quoted(_)
            | Token::Unquoted(_)
            | Token::Keyword(RightParen | Keyword::Rnd | Keyword::Pi)
    )
}

fn grouped(value: &[Lexeme], span: Span) -> Vec<Lexeme> {
    let [open, close] = [LeftParen, RightParen].map(|it| made([Token::Keyword(it)], span));
    if value.len() > 1 { [&open, value, &close].concat() } else { value.into() }
}

fn depth_change(lexeme: &Lexeme) -> i32 {
    i32::from(lexeme.token.is(LeftParen)) - i32::from(lexeme.token.is(RightParen))
}

pub fn split_outside_parentheses(lexemes: &[Lexeme]) -> Vec<&[Lexeme]> {
    let mut depth = 0;
    let is_comma = |it: &Lexeme| {
        depth += depth_change(it);
        depth == 0 && it.token.is(Comma)
    };
    lexemes.split(is_comma).collect()
}

pub fn is_string(value: &[Lexeme]) -> bool {
    value.iter().find(|it| !it.token.is(LeftParen)).is_some_and(|first| match &first.token {
        Token::Name(name) => name.ends_with('$'),
        Token::Keyword(word) => word.text().ends_with('$'),
        token => matches!(token, Token::Quoted(_)),
    })
}

/// The condition that `subject` is one of the values, each of which may be a range `A TO B`.
pub fn one_of(subject: &[Lexeme], values: &[&[Lexeme]], span: Span) -> Result<Vec<Lexeme>, String> {
    use Keyword::{And, Greater, Less, Or, To};
    let words = |words: &[Keyword]| made(words.iter().copied().map(Token::Keyword), span);
    let compared = |signs: &[Keyword], value| [grouped(subject, span), words(signs), grouped(value, span)].concat();
    let mut test = Vec::new();
    for value in values {
        test.extend(words(if test.is_empty() { &[] } else { &[Or] }));
        test.extend(match value.split(|it| it.token.is(To)).collect::<Vec<_>>()[..] {
            [value @ [_, ..]] => compared(&[Equal], value),
            [low @ [_, ..], high @ [_, ..]] => {
                [compared(&[Greater, Equal], low), words(&[And]), compared(&[Less, Equal], high)].concat()
            }
            _ => return Err("a value, or a range `A TO B`, is missing here".into()),
        });
        if test.len() > LONGEST_TEST {
            return Err(format!("this test has more than {LONGEST_TEST} terms"));
        }
    }
    Ok(test)
}

/// Writes out each `X IN(...)` and `X NOT IN(...)`.
fn with_sets_tested(mut rest: &[Lexeme], report: &mut Report) -> Vec<Lexeme> {
    let mut out = Vec::<Lexeme>::new();
    while let [first, after @ ..] = rest {
        rest = after;
        let is_negated = out.last().is_some_and(|it| it.token.is(Keyword::Not));
        let subject_end = out.len() - usize::from(is_negated);
        let is_set = first.token.name() == Some("IN")
            && after.first().is_some_and(|next| next.token.is(LeftParen))
            && out[..subject_end].last().is_some_and(|it| ends_value(&it.token) && !is_block_word(it));
        if !is_set {
            out.push(first.clone());
            continue;
        }
        let mut depth = 0;
        let closes = |it: &Lexeme| {
            depth += depth_change(it);
            depth == 0
        };
        let Some(close) = after.iter().position(closes) else {
            report.error(first.span, "this list of values is not closed, or has another within it");
            return out;
        };
        let is_outside = |it: &Lexeme| {
            use Keyword::{Ampersand, Caret, Minus, Plus, Slash, Star};
            depth -= depth_change(it);
            let is_within = match it.token.keyword() {
                Some(word) => {
                    matches!(word, LeftParen | Plus | Minus | Star | Slash | Caret | Ampersand)
                        || word.function().is_some()
                }
                None => !is_block_word(it),
            };
            depth < 0 || depth == 0 && !is_within
        };
        let start = out[..subject_end].iter().rposition(is_outside).map_or(0, |at| at + 1);
        let subject = &out[start..subject_end];
        let test = match subject.iter().any(|it| it.token.is(Keyword::Rnd)) {
            true => Err("RND would be drawn again for each value: put it in a variable first".into()),
            false => one_of(subject, &split_outside_parentheses(&after[1..close]), first.span),
        };
        let Ok(test) = test.map_err(|why| report.error(first.span, why)) else { return out };
        let not = made(is_negated.then_some(Token::Keyword(Keyword::Not)), first.span);
        let test = grouped(&test, first.span);
        out.truncate(start);
        out.extend(if is_negated { grouped(&[not, test].concat(), first.span) } else { test });
        rest = &after[close + 1..];
    }
    out
}

fn is_block_word(lexeme: &Lexeme) -> bool {
    matches!(lexeme.token.name(), Some("WHILE" | "UNTIL" | "ELSEIF" | "CASE"))
}

pub fn without_remark(line: &[Lexeme]) -> &[Lexeme] {
    &line[..line.iter().position(|it| it.token.is(Keyword::Tail) || it.token.is(Keyword::Rem)).unwrap_or(line.len())]
}
