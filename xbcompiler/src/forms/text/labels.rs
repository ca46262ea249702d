//! Puts line numbers where a label source has labels, or REPEAT and UNTIL.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::diagnostic::{Report, Span};
use crate::syntax::ast::LineNumber;
use crate::syntax::parser::Parse;
use crate::syntax::{Keyword, Lexeme, TargetContext, Token, TokenLine};

/// Words of other BASICs' blocks. Compiling the lines around one would give a program with another meaning.
const BLOCK_WORDS: [&str; 15] = [
    "BEGIN",
    "CASE",
    "DO",
    "ELSEIF",
    "ENDCASE",
    "ENDIF",
    "ENDSELECT",
    "ENDWHILE",
    "EXIT",
    "LOOP",
    "REPEAT",
    "SELECT",
    "UNTIL",
    "WEND",
    "WHILE",
];

/// A line that may have no number yet.
pub struct Draft {
    pub number: Option<LineNumber>,
    pub labels: Vec<(String, Span)>,
    pub span: Span,
    pub lexemes: Vec<Lexeme>,
}

/// A label's name without its `@`, and for a `%` label the count of SUBs up to its own.
type Key = (String, usize);
type Labels = HashMap<Key, (LineNumber, Span)>;

fn key(label: &str, subprogram: usize) -> Key {
    (label.strip_prefix('@').unwrap_or(label).into(), if label.starts_with('%') { subprogram } else { 0 })
}

pub fn resolve(drafts: Vec<Draft>, numbers: &[LineNumber], report: &mut Report) -> Vec<TokenLine> {
    let (mut labels, mut scopes, mut subs) = (Labels::default(), Vec::new(), 0);
    for (draft, &number) in drafts.iter().zip(numbers) {
        let scope = subs + usize::from(draft.lexemes.first().is_some_and(|first| first.token.is(Keyword::Sub)));
        scopes.push(subs);
        subs += (0..draft.lexemes.len()).filter(|&at| opens_sub(&draft.lexemes[at..])).count();
        for (name, span) in &draft.labels {
            if let Some((_, earlier)) = labels.insert(key(name, scope), (number, *span)) {
                report
                    .error(*span, format!("the label {name} is defined twice"))
                    .related(earlier, "first here")
                    .help("rename one, or start both with `%` if each is local to its SUB");
            }
        }
    }

    let (mut lines, mut repeats) = (Vec::new(), Vec::new());
    for ((draft, &number), scope) in drafts.into_iter().zip(numbers).zip(scopes) {
        let lexemes = replace_labels(&draft.lexemes, &labels, scope, report);
        lines.push(TokenLine { number, span: draft.span, lexemes: replace_loops(&lexemes, number, &mut repeats) });
    }
    for (_, span) in repeats {
        report.error(span, "this REPEAT has no UNTIL").help("end the loop with `UNTIL condition`");
    }
    lines
}

/// The SUB of `GO SUB` is followed by a target, not by a name.
pub fn opens_sub(lexemes: &[Lexeme]) -> bool {
    matches!(lexemes, [word, Lexeme { token: Token::Unquoted(_), .. }, ..] if word.token.is(Keyword::Sub))
}

fn replace_labels(mut rest: &[Lexeme], labels: &Labels, mut scope: usize, report: &mut Report) -> Vec<Lexeme> {
    let (mut replaced, mut context) = (Vec::<Lexeme>::new(), TargetContext::default());
    while let [first, ..] = rest {
        scope += usize::from(opens_sub(rest));
        let previous = replaced.last().and_then(|previous| previous.token.keyword());
        let reference = reference(rest, previous).filter(|_| context == TargetContext::Expected);
        let (lexeme, length) = reference.map_or((first.clone(), 1), |(name, length)| {
            let span = first.span.to(rest[length - 1].span);
            let line = labels.get(&key(&name, scope)).map(|&(line, _)| line).unwrap_or_else(|| {
                report.error(span, format!("there is no label {name}")).help(format!("define it with a row `{name}:`"));
                0
            });
            (Lexeme { token: Token::Line(line), span }, length)
        });
        context = context.after(&lexeme.token);
        replaced.push(lexeme);
        rest = &rest[length..];
    }
    replaced
}

/// The label that these tokens start with, where a line number could stand, and how many of them spell it.
fn reference(lexemes: &[Lexeme], previous: Option<Keyword>) -> Option<(String, usize)> {
    let next = lexemes.get(1).map(|next| &next.token);
    let may_be_statement = matches!(previous, Some(Keyword::Then | Keyword::Else));
    let assigns = matches!(next, Some(Token::Keyword(Keyword::Equal | Keyword::Comma | Keyword::LeftParen)));
    match &lexemes[0].token {
        Token::Stray(sign) if sign == b"%" => {
            Some((format!("%{}", next?.name().or(next?.keyword().map(Keyword::text))?), 2))
        }
        Token::Name(name) if !(name.ends_with('$') || may_be_statement && assigns) => Some((name.clone(), 1)),
        _ => None,
    }
}

/// Drops a REPEAT that starts the line, and turns `UNTIL C` into `IF NOT (C) THEN` its line.
fn replace_loops(lexemes: &[Lexeme], number: LineNumber, repeats: &mut Vec<(LineNumber, Span)>) -> Vec<Lexeme> {
    let mut replaced = Vec::new();
    let ends = |lexeme: &Lexeme| lexeme.token.is(Keyword::Separator) || lexeme.token.is(Keyword::Tail);
    for statement in lexemes.split_inclusive(ends) {
        let (own, end) = statement.split_at(statement.len() - usize::from(statement.last().is_some_and(ends)));
        match (own, repeats.last()) {
            ([word], _) if word.token.name() == Some("REPEAT") && replaced.is_empty() => {
                repeats.push((number, word.span));
                replaced.extend(end.iter().filter(|end| end.token.is(Keyword::Tail)).cloned());
                continue;
            }
            ([word, condition @ ..], Some(&(line, _))) if word.token.name() == Some("UNTIL") && !assigns(condition) => {
                let made = |span| move |token| Lexeme { token, span };
                let last = condition.last().unwrap_or(word).span;
                replaced
                    .extend([Keyword::If, Keyword::Not, Keyword::LeftParen].map(Token::Keyword).map(made(word.span)));
                replaced.extend_from_slice(condition);
                replaced.extend([Keyword::RightParen, Keyword::Then].map(Token::Keyword).map(made(last)));
                replaced.push(made(last)(Token::Line(line)));
                repeats.pop();
            }
            _ => replaced.extend_from_slice(own),
        }
        replaced.extend_from_slice(end);
    }
    replaced
}

fn assigns(after_name: &[Lexeme]) -> bool {
    after_name.first().is_some_and(|next| next.token.is(Keyword::Equal) || next.token.is(Keyword::Comma))
}

/// Stops at a faulty line that has a statement starting with a block word.
pub fn refuse_block_words(lines: &[TokenLine], parse: &Parse, report: &mut Report) {
    let faulty: BTreeSet<_> = parse.mistakes.iter().map(|mistake| mistake.line).collect();
    let ends = |it: &Lexeme| matches!(it.token.keyword(), Some(Keyword::Separator | Keyword::Then | Keyword::Else));
    for statement in lines.iter().filter(|line| faulty.contains(&line.number)).flat_map(|it| it.lexemes.split(ends)) {
        let [first, rest @ ..] = statement else { continue };
        let Some(word) = first.token.name().filter(|name| BLOCK_WORDS.contains(name) && !assigns(rest)) else {
            continue;
        };
        let help = match word {
            "REPEAT" | "UNTIL" => "REPEAT starts a line, and a later UNTIL closes it",
            _ => "the blocks are IF, WHILE, REPEAT, CASE, and BEGIN after THEN or ELSE; their words start rows",
        };
        report.error(first.span, format!("{word} is not understood here")).help(help);
    }
}
