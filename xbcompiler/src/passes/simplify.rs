//! Uses the ranges: works out constants, picks the integer forms of routines, and splits up conditions.

use foldhash::HashSet;
use runtime9900::Real;

use crate::builtins::{Op, Traits, ops};
use crate::ir::{
    Argument, Binary, Expr, ExprKind, Inlined, Instr, InstrKind, Label, Place, Program, Relation, Shape, Unary,
};
use crate::lower::constant_sound;
use crate::ranges::Range;

/// Routines for any number, each beside its twin for a first argument that is an integer.
const INTEGER_TWINS: [(&Op, &Op); 3] = [
    (ops::PRINT_NUMBER, ops::PRINT_INT),
    (ops::NUMBER_TO_STRING, ops::INT_TO_STRING),
    (ops::ADD_ANY_VOICE, ops::ADD_VOICE),
];

/// The sum or the product of two numbers up to this size never wraps round to 0.
const MOST_TRUTHS: f64 = 127.0;

pub fn run(program: &mut Program) {
    let mut code = Vec::with_capacity(program.code.len());
    for Instr { mut kind, line } in std::mem::take(&mut program.code) {
        // In a copy of a loop's turn, adding 1 is quicker than storing the sum.
        let is_count = line >= Inlined::FIRST_LINE && kind.step() == Some(1);
        for expr in kind.expressions_mut().into_iter().filter(|_| !is_count) {
            expr.rewrite(&mut |node| {
                if let Some(kind) = simpler(program, node) {
                    node.kind = kind;
                }
            });
        }
        let mut kinds = draw_first(program, &mut kind);
        match kind {
            InstrKind::Branch { condition, when, target } => branch(program, condition, when, target, &mut kinds),
            InstrKind::Call(op, _) if op == ops::PRINT_NEWLINE && end_line(code.last_mut(), line) => {}
            InstrKind::Call(op, _) if op == ops::END_SOUND => {
                kinds.push(whole_sound(&mut code, &kind, line).unwrap_or(kind));
            }
            InstrKind::Call(op, arguments) => {
                let first = arguments
                    .first()
                    .and_then(|first| if let Argument::Value(value) = first { Some(value) } else { None });
                kinds.push(InstrKind::Call(first.map_or(op, |first| integer_twin(op, first)), arguments));
            }
            InstrKind::Assign(place, value) => assign(program, place, value, &mut kinds),
            kind => kinds.push(kind),
        }
        code.extend(kinds.into_iter().map(|kind| Instr { kind, line }));
    }
    program.code = code;
    drop_unread_temporaries(program);
}

/// Draws an instruction's random integers before it, so that what is left is plain arithmetic. Only if the
/// instruction then fails and the error is trapped could that show.
fn draw_first(program: &mut Program, kind: &mut InstrKind) -> Vec<InstrKind> {
    let is_draw =
        |node: &Expr| matches!(&node.kind, ExprKind::Call(op, count) if op.is(Traits::DRAWS_INT) && count[0].is_leaf());
    let mut has_other_effects =
        |node: &Expr| matches!(node.kind, ExprKind::Call(op, _) if op.has_effects()) && !is_draw(node);
    let is_whole_value =
        matches!(kind, InstrKind::Assign(place, value) if place.subscripts.is_empty() && is_draw(value));
    let mut draws = Vec::new();
    if !program.traps_errors
        && !is_whole_value
        && !kind.expressions().iter().any(|expr| expr.any(&mut has_other_effects))
    {
        for expr in kind.expressions_mut() {
            expr.rewrite(&mut |node| {
                if is_draw(node) {
                    let drawn = program.new_temporary(false);
                    let load = Expr { range: node.range, ..Expr::load(drawn) };
                    draws.push(InstrKind::Assign(drawn.into(), std::mem::replace(node, load)));
                }
            });
        }
    }
    draws
}

/// Makes `A$=A$&B$&C$` two appends, which the runtime does in place.
fn assign(program: &Program, place: Place, mut value: Expr, out: &mut Vec<InstrKind>) {
    let is_plain = |var| matches!(program.variable(var).shape, Shape::Scalar | Shape::Array { .. });
    let mut is_tied =
        |node: &Expr| matches!(&node.kind, ExprKind::Load(read) if read.var == place.var || !is_plain(read.var));
    let start =
        std::iter::successors(Some(&value), |part| part.as_call(ops::CONCATENATE).map(|parts| &parts[0])).last();
    let appends = start.and_then(Expr::as_var) == Some(place.var) && is_plain(place.var) && !program.traps_errors;
    if let ExprKind::Call(_, parts) = &mut value.kind
        && appends
        && !parts[0].is_leaf()
        && !parts[1].any(&mut is_tied)
    {
        let so_far = Expr { range: parts[0].range, ..Expr::load(place.clone()) };
        assign(program, place.clone(), std::mem::replace(&mut parts[0], so_far), out);
    }
    out.push(InstrKind::Assign(place, value));
}

/// Makes the printing of a string end its row too, if that is what `last` is.
fn end_line(last: Option<&mut Instr>, line: u16) -> bool {
    match last {
        Some(Instr { kind: InstrKind::Call(op, _), line: its }) if *op == ops::PRINT_STRING && *its == line => {
            *op = ops::PRINT_LINE;
            true
        }
        _ => false,
    }
}

/// A CALL SOUND whose values have all turned out to be constant, in place of its `end` and the voices that end `code`.
fn whole_sound(code: &mut Vec<Instr>, end: &InstrKind, line: u16) -> Option<InstrKind> {
    let is_voice = |instr: &&Instr| [ops::ADD_VOICE, ops::ADD_ANY_VOICE].iter().any(|op| instr.kind.is_call_of(op));
    let statement = code.iter().rev().take_while(|it| it.line == line && !it.kind.is_call_of(ops::END_SOUND));
    let first = code.len() - statement.filter(is_voice).count();
    let voices: Vec<&Instr> = code[first..].iter().map(|it| Some(it).filter(is_voice)).collect::<Option<_>>()?;
    let values: Vec<i16> =
        voices.iter().flat_map(|it| it.kind.expressions()).map(Expr::as_int).collect::<Option<_>>()?;
    let arguments = constant_sound(end.expressions()[0].as_int()?, &values).filter(|_| !values.is_empty())?;
    code.truncate(first);
    Some(InstrKind::call(ops::PLAY_SOUND, arguments))
}

pub fn integer_twin(op: &'static Op, first: &Expr) -> &'static Op {
    match first.range {
        range if op == ops::RANDOM_BELOW && range.is_small() && range.low >= 1.0 => ops::RANDOM_INT,
        range => {
            INTEGER_TWINS.iter().find(|(general, _)| *general == op && range.is_small()).map_or(op, |&(_, twin)| twin)
        }
    }
}

fn simpler(program: &Program, node: &Expr) -> Option<ExprKind> {
    if let Some(value) = node.range.only_value().filter(|_| !program.is_string(node) && program.is_harmless(node)) {
        return Some(Expr::int(value).kind);
    }
    match &node.kind {
        ExprKind::Round(value, _) if value.range.is_small() => Some(value.kind.clone()),
        ExprKind::Unary(Unary::Floor, value) if value.range.is_whole => Some(value.kind.clone()),
        ExprKind::Binary(op, left, right) => match (op, &left.kind, &right.kind) {
            (_, ExprKind::Number(a), ExprKind::Number(b)) if !program.integer_dialect => {
                fold(*op, *a, *b).map(ExprKind::Number)
            }
            (Binary::Add | Binary::Subtract, kept, _) if right.as_int() == Some(0) => Some(kept.clone()),
            (Binary::Multiply, kept, _) if right.as_int() == Some(1) => Some(kept.clone()),
            _ => None,
        },
        ExprKind::Compare(relation @ (Relation::Equal | Relation::NotEqual), left, right) => {
            Some(Expr::compare(*relation, one_code(left)?, one_code(right)?).kind)
        }
        ExprKind::Call(op, arguments) => simpler_call(op, arguments),
        _ => None,
    }
}

pub fn fold(op: Binary, a: Real, b: Real) -> Option<Real> {
    match op {
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        _ => return None,
    }
    .ok()
}

/// For a string of at most one character: its code, or -1.
fn one_code(string: &Expr) -> Option<Expr> {
    match (&string.kind, string.as_call(ops::SEGMENT)) {
        (ExprKind::Text(text), _) if text.len() <= 1 => Some(Expr::int(text.first().map_or(-1, |&code| code.into()))),
        (_, Some([text, start, length])) if length.as_int() == Some(1) => Some(Expr {
            range: Range::whole(-1.0, 255.0),
            ..Expr::call(ops::CODE_OR_NONE, [text.clone(), start.clone()])
        }),
        _ => None,
    }
}

fn simpler_call(op: &'static Op, arguments: &[Expr]) -> Option<ExprKind> {
    match arguments {
        [string, start] if op == ops::CODE_AT && start.as_int() == Some(1) => {
            match (&string.kind, string.as_call(ops::SEGMENT)) {
                (ExprKind::Text(text), _) => Some(Expr::int((*text.first()?).into()).kind),
                (_, Some([text, start, length])) if length.as_int().is_some_and(|length| length > 0) => {
                    Some(ExprKind::Call(op, vec![text.clone(), start.clone()]))
                }
                _ => None,
            }
        }
        [base, exponent] if op == ops::POWER && exponent.as_int() == Some(2) && base.is_leaf() => {
            Some(Expr::binary(Binary::Multiply, base.clone(), base.clone()).kind)
        }
        [code] if op == ops::CHARACTER => {
            code.as_int().filter(|&code| code >= 0).map(|code| ExprKind::Text(vec![code as u8]))
        }
        [Expr { kind: ExprKind::Text(a), .. }, Expr { kind: ExprKind::Text(b), .. }] if op == ops::CONCATENATE => {
            (a.len() + b.len() <= 255).then(|| ExprKind::Text([&a[..], b].concat()))
        }
        [first] => Some(ExprKind::Call(integer_twin(op, first), vec![first.clone()])),
        _ => None,
    }
}

/// Emits branches on the parts of a condition. XB evaluates both sides of AND and OR, so a side is skipped only if
/// nothing could show that.
fn branch(program: &mut Program, condition: Expr, when: bool, target: Label, out: &mut Vec<InstrKind>) {
    let is_within = |value: &Expr, low, high| value.range.is_small() && value.range.within(low, high);
    let is_truth = |value: &Expr| is_within(value, -1.0, 0.0);
    // TI BASIC has no AND and OR, so programs multiply and add.
    let is_logical = |op, sides: [&Expr; 2]| {
        let both = |low, high| sides.iter().all(|side| is_within(side, low, high));
        match op {
            Binary::Or => true,
            Binary::And => both(-1.0, 0.0),
            Binary::Add => both(-MOST_TRUTHS, 0.0) || both(0.0, MOST_TRUTHS),
            Binary::Multiply => both(-MOST_TRUTHS, MOST_TRUTHS),
            _ => false,
        }
    };
    if !condition.range.contains(0.0) || condition.range.only_value().is_some() {
        if !program.is_harmless(&condition) {
            let unused = program.new_temporary(false);
            let condition = Expr::compare(Relation::NotEqual, condition.clone(), Expr::int(0));
            out.push(InstrKind::Assign(unused.into(), Expr { range: Range::whole(-1.0, 0.0), ..condition }));
        }
        out.extend((condition.range.contains(0.0) != when).then_some(InstrKind::Jump(target)));
        return;
    }
    match condition.kind {
        ExprKind::Binary(Binary::Xor, value, ones) if is_truth(&value) && ones.as_int() == Some(-1) => {
            branch(program, *value, !when, target, out);
        }
        ExprKind::Binary(op, left, right) if program.is_harmless(&right) && is_logical(op, [&left, &right]) => {
            let settles_when = matches!(op, Binary::Or | Binary::Add);
            let skip = program.new_label();
            branch(program, *left, settles_when, if settles_when == when { target } else { skip }, out);
            branch(program, *right, when, target, out);
            out.push(InstrKind::Label(skip));
        }
        kind => out.push(InstrKind::Branch { condition: Expr { kind, ..condition }, when, target }),
    }
}

fn drop_unread_temporaries(program: &mut Program) {
    let mut read = HashSet::default();
    for instr in &program.code {
        if let InstrKind::Bind(_, place) = &instr.kind {
            read.insert(place.var);
        }
        if let InstrKind::Call(_, arguments) = &instr.kind {
            read.extend(
                arguments
                    .iter()
                    .filter_map(|argument| if let Argument::Out(var) = argument { Some(*var) } else { None }),
            );
        }
        for expr in instr.kind.expressions() {
            expr.each(&mut |node| read.extend(node.as_var()));
        }
    }
    let code = std::mem::take(&mut program.code);
    let is_dead = |instr: &Instr| match &instr.kind {
        InstrKind::Assign(place, value) => {
            program.variable(place.var).name.is_empty() && !read.contains(&place.var) && program.is_harmless(value)
        }
        _ => false,
    };
    program.code = code.into_iter().filter(|instr| !is_dead(instr)).collect();
}
