//! Mistakes that compile: values that are sure to be refused, and names that nothing sets.

use std::collections::{BTreeMap, BTreeSet};

use crate::Options;
use crate::builtins::{Kind, Op, Param, ops};
use crate::diagnostic::Report;
use crate::forms::Source;
use crate::ir::{Argument, Expr, ExprKind, InstrKind, Place, Program, Shape, Variable};
use crate::lower::pattern_bytes;
use crate::passes::{loops, settle, subs, tidy};
use crate::ranges::{self, Range};
use crate::syntax::ast::LineNumber;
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
    refused_values(&program, &mut faults);
    subs::resolve(&mut program);
    loops::resolve(&mut program);
    settle::run(&mut program);
    tidy::run(&mut program);
    ranges::analyse(&mut program, true);
    refused_values(&program, &mut faults);
    let lines = &source.program.lines;
    let span_of = |line| lines.binary_search_by_key(&line, |it| it.number).ok().map(|at| lines[at].span);
    for (line, why) in faults {
        report.warn(span_of(line), why).help("if it runs, this stops the program with an error");
    }
}

fn refused_values(program: &Program, faults: &mut BTreeMap<LineNumber, String>) {
    for instr in &program.code {
        let mut why = None;
        for expr in instr.kind.expressions() {
            expr.each(&mut |node| why = why.take().or_else(|| refused_in_expression(program, node)));
        }
        if let Some(why) = why.or_else(|| refused_in_statement(program, &instr.kind)) {
            faults.entry(instr.line).or_insert(why);
        }
    }
}

fn refused_in_statement(program: &Program, kind: &InstrKind) -> Option<String> {
    match kind {
        InstrKind::Call(op, arguments) => op.supplied().zip(arguments).find_map(|(param, argument)| match argument {
            Argument::Value(value) => refused_argument(op, param, value),
            _ => None,
        }),
        InstrKind::Assign(place, _) | InstrKind::Bind(_, place) => refused_subscript(program, place),
        InstrKind::Switch { selector, targets, .. } => {
            outside("value after ON", selector, 1, targets.len().try_into().ok()?)
        }
        InstrKind::For { step, .. } => (step.as_int() == Some(0)).then(|| "the STEP is 0".into()),
        _ => None,
    }
}

fn refused_in_expression(program: &Program, expr: &Expr) -> Option<String> {
    let why = match &expr.kind {
        ExprKind::Load(place) => return refused_subscript(program, place),
        ExprKind::Call(op, values) if *op == ops::SQR && values[0].range.high < 0.0 => {
            "SQR's argument is always below 0"
        }
        ExprKind::Call(op, values) if *op == ops::LOG && values[0].range.high <= 0.0 => {
            "LOG's argument is never above 0"
        }
        ExprKind::Call(op, values) if *op == ops::CODE_AT && values[0].range.high == 0.0 => {
            "ASC's string is always empty"
        }
        ExprKind::Call(op, values) => {
            return op.supplied().zip(values).find_map(|(param, value)| refused_argument(op, param, value));
        }
        _ => return None,
    };
    Some(format!("{why} here"))
}

fn refused_argument(op: &Op, param: &Param, value: &Expr) -> Option<String> {
    match (param.kind, &value.kind) {
        (_, ExprKind::Text(digits)) if op == ops::DEFINE_CHARACTERS => {
            let is_refused = pattern_bytes(&digits[..digits.len().min(64)]).is_none();
            is_refused.then(|| "a pattern can have only the digits 0 to 9 and A to F".into())
        }
        (Kind::Number, _) if op == ops::ADD_ANY_VOICE => {
            let is_refused = is_outside(value, 110.0, 44733.0) && is_outside(value, -8.0, -1.0);
            is_refused.then(|| "the frequency is never from 110 to 44733, or a noise from -8 to -1, here".into())
        }
        (kind, _) => kind.bounds().and_then(|(low, high)| outside(param.name, value, low.into(), high.into())),
    }
}

fn refused_subscript(program: &Program, place: &Place) -> Option<String> {
    let Variable { name, shape: Shape::Array { lowest, highest }, .. } = program.variable(place.var) else {
        return None;
    };
    let mut subscripts = place.subscripts.iter().zip(highest).filter(|_| !name.is_empty());
    subscripts.find_map(|(value, &top)| outside(&format!("subscript of {name}"), value, (*lowest).into(), top.into()))
}

fn outside(what: &str, value: &Expr, low: i32, high: i32) -> Option<String> {
    let what = if what.is_empty() { "value" } else { what };
    is_outside(value, low.into(), high.into()).then(|| format!("the {what} is never from {low} to {high} here"))
}

/// Even when it is rounded.
fn is_outside(value: &Expr, low: f64, high: f64) -> bool {
    value.range.meet(Range::fraction(low - 0.5, high + 0.5)).is_none()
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
