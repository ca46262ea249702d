//! Mistakes that compile: arguments that are sure to be refused, and names that nothing sets.

use std::collections::{BTreeMap, BTreeSet};

use crate::Options;
use crate::builtins::ops;
use crate::diagnostic::{Report, Span};
use crate::forms::Source;
use crate::ir::{Argument, Expr, ExprKind, InstrKind, Program};
use crate::lower::{chip_bytes, literal, pattern_bytes};
use crate::passes::{loops, settle, subs, tidy};
use crate::ranges::{self, Range};
use crate::syntax::ast::{self, LineNumber};
use crate::syntax::search::calls_of;
use crate::syntax::{Keyword, Lexeme};

/// For a source that has no error.
pub fn lint(source: &Source, options: &Options, report: &mut Report) {
    let Some(mut program) = crate::compile::lower(source, options, &mut Report::default()) else { return };
    warn_of_unset_names(source, report);
    warn_of_stray_nexts(source, report);
    // JUWEL7 checks no argument, and a program that chains has other programs' lines in it.
    if options.integer || !options.chain.programs.is_empty() {
        return;
    }
    let mut faults = BTreeMap::new();
    refused_arguments(&program, &mut faults);
    subs::resolve(&mut program);
    loops::resolve(&mut program);
    settle::run(&mut program);
    tidy::run(&mut program);
    ranges::analyse(&mut program, true);
    refused_arguments(&program, &mut faults);
    let lines = &source.program.lines;
    let span_of = |line| lines.binary_search_by_key(&line, |it| it.number).ok().map(|at| lines[at].span);
    let faults = faults.into_iter().map(|(line, why)| (span_of(line), why));
    for (span, why) in faults.chain(refused_sounds(&source.program)) {
        report.warn(span, why).help("if it runs, this stops the program with an error");
    }
}

fn refused_arguments(program: &Program, faults: &mut BTreeMap<LineNumber, String>) {
    for instr in &program.code {
        let InstrKind::Call(op, arguments) = &instr.kind else { continue };
        for (param, argument) in op.supplied().zip(arguments) {
            let Argument::Value(value) = argument else { continue };
            let why = match (param.kind.bounds(), &value.kind) {
                (Some((low, high)), _) if is_outside(value, low, high) => {
                    format!("the {} is never from {low} to {high} here", param.name)
                }
                (_, ExprKind::Text(digits))
                    if *op == ops::DEFINE_CHARACTERS && pattern_bytes(&digits[..digits.len().min(64)]).is_none() =>
                {
                    "a pattern can have only the digits 0 to 9 and A to F".into()
                }
                _ => continue,
            };
            faults.entry(instr.line).or_insert(why);
        }
    }
}

fn is_outside(value: &Expr, low: i16, high: i16) -> bool {
    match value.as_int() {
        Some(constant) => !(low..=high).contains(&constant),
        None => value.range.meet(Range::fraction(f64::from(low) - 0.5, f64::from(high) + 0.5)).is_none(),
    }
}

fn refused_sounds(program: &ast::Program) -> Vec<(Option<Span>, String)> {
    let refused = |voice: &[ast::Argument]| {
        let [ast::Argument::Value(frequency), ast::Argument::Value(volume)] = voice else { return None };
        let [pitch, level] = [(frequency, 440), (volume, 0)].map(|(it, usual)| literal(it).unwrap_or(usual));
        let is_taken = pitch <= 44733 && chip_bytes(&[pitch, level].map(|it| it.clamp(-32768, 32767) as i16)).is_some();
        let why = "a voice is a frequency from 110 to 44733 or a noise from -8 to -1, and a volume from 0 to 30";
        (!is_taken).then(|| (Some(frequency.span.to(volume.span)), why.into()))
    };
    let calls = calls_of(program, "SOUND");
    calls.iter().filter_map(|arguments| arguments.get(1..)?.chunks(2).find_map(refused)).collect()
}

/// Each statement's tokens, with the number of its SUB, or 0.
fn statements(source: &Source) -> impl Iterator<Item = (usize, Option<Keyword>, &[Lexeme])> {
    let ends = |it: &Lexeme| matches!(it.token.keyword(), Some(Keyword::Separator | Keyword::Then | Keyword::Else));
    source.tokens.iter().flat_map(move |line| line.lexemes.split(ends)).scan(0, |scope, statement| {
        let verb = statement.first().and_then(|first| first.token.keyword());
        *scope += usize::from(verb == Some(Keyword::Sub));
        Some((*scope, verb, statement))
    })
}

fn warn_of_stray_nexts(source: &Source, report: &mut Report) {
    let counters = |wanted: Keyword| {
        let own = statements(source).filter(move |&(_, verb, _)| verb == Some(wanted));
        own.filter_map(|(scope, _, statement)| Some(((scope, statement.get(1)?.token.name()?), statement[1].span)))
    };
    let counted: BTreeSet<_> = counters(Keyword::For).map(|(counter, _)| counter).collect();
    for ((_, name), span) in counters(Keyword::Next).filter(|(counter, _)| !counted.contains(counter)) {
        report.warn(span, format!("no FOR counts {name}")).help("if it runs, this stops the program with an error");
    }
}

/// Any name that a statement might store into counts as set, so a warning is never wrong.
fn warn_of_unset_names(source: &Source, report: &mut Report) {
    use Keyword::*;
    let (mut set, mut read) = (BTreeSet::new(), BTreeMap::new());
    for (scope, verb, statement) in statements(source) {
        let (mut depth, mut is_target) = (0, matches!(verb, None | Some(Let | For)));
        for (at, lexeme) in statement.iter().enumerate() {
            depth += i32::from(lexeme.token.is(LeftParen)) - i32::from(lexeme.token.is(RightParen));
            is_target &= !(depth == 0 && lexeme.token.is(Equal));
            let Some(name) = lexeme.token.name() else { continue };
            let starts_argument = || matches!(statement[at - 1].token.keyword(), Some(LeftParen | Comma));
            let may_store = match verb {
                Some(Sub | Def) => true,
                Some(Read | Input | Linput | Accept) => depth == 0,
                Some(Call) => depth == 1 && starts_argument(),
                Some(Dim | Next) => continue,
                _ => is_target && depth == 0,
            };
            if may_store {
                set.insert((scope, name));
            } else {
                read.entry((scope, name)).or_insert(lexeme.span);
            }
        }
    }
    for ((scope, name), span) in read.into_iter().filter(|(key, _)| !set.contains(key)) {
        let others = set.range((scope, "")..(scope + 1, "")).map(|&(_, other)| other).take(1000);
        let help = match others.filter(|_| name.len() > 2).find(|other| strsim::osa_distance(name, other) == 1) {
            Some(other) => format!("{other} is set, and may be what is meant"),
            None => format!("it is always {}", if name.ends_with('$') { "empty" } else { "0" }),
        };
        report.warn(span, format!("{name} is read, but never set")).help(help);
    }
}
