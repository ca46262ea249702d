//! Makes `LOG(8)/LOG(2)` 3, and not a unit of the last digit beside it.
//!
//! The interpreter's functions round in their own way, and programs rely on the cases where that happens to give the
//! whole number. So where a function's result is worked on further, the outcome is moved to any short number that is
//! within its rounding error. Arithmetic with no function in it is never touched: there every digit is XB's.

use foldhash::HashSet;

use crate::builtins::{Traits, ops};
use crate::ir::{Binary, Expr, ExprKind, InstrKind, Program, Unary, Var};

/// How many copies of a function's result are followed, as through a DEF or a SUB's parameter.
const COPIES: usize = 3;

/// How far from the truth a value may be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Error {
    /// It is what the interpreter has.
    None,
    /// It is rounded, and exact if it should be short.
    Rounded,
    /// A few roundings have added up.
    Summed,
    /// A function has magnified a rounding.
    Magnified,
}

pub fn run(program: &mut Program) {
    let results = function_results(program);
    for expr in program.code.iter_mut().flat_map(|instr| instr.kind.expressions_mut()) {
        settle(expr, &results);
    }
}

/// The variables and arrays that only ever hold 0 or what a function had a part in.
fn function_results(program: &Program) -> HashSet<Var> {
    let mut results = HashSet::default();
    for _ in 0..=COPIES {
        let (mut found, mut others) = (HashSet::default(), HashSet::default());
        for instr in &program.code {
            match &instr.kind {
                InstrKind::Assign(_, value) if value.as_int() == Some(0) => {}
                InstrKind::Assign(place, value)
                    if matches!(&value.kind, ExprKind::Load(source) if results.contains(&source.var))
                        || error(value, &HashSet::default()) > Error::None =>
                {
                    found.insert(place.var);
                }
                InstrKind::Bind(reference, place) => others.extend([*reference, place.var]),
                kind => others.extend(kind.written()),
            }
        }
        found.retain(|var| !others.contains(var));
        if found == results {
            break;
        }
        results = found;
    }
    results
}

fn error(expr: &Expr, results: &HashSet<Var>) -> Error {
    combined(expr, expr.children().map(|child| error(child, results)).max().unwrap_or(Error::None), results)
}

/// The error of a node, given the largest among its operands.
fn combined(expr: &Expr, operands: Error, results: &HashSet<Var>) -> Error {
    let at_least = |least: Error, otherwise| if operands == Error::None { otherwise } else { operands.max(least) };
    match &expr.kind {
        ExprKind::Load(place) if results.contains(&place.var) => Error::Rounded,
        ExprKind::Unary(Unary::Abs, _) | ExprKind::Binary(Binary::Max | Binary::Min, ..) => operands,
        ExprKind::Binary(Binary::Subtract, zero, _) if zero.as_int() == Some(0) => operands,
        ExprKind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide, ..) => {
            at_least(Error::Summed, Error::None)
        }
        ExprKind::Call(op, arguments) if *op == ops::POWER => match &arguments[1] {
            exponent if exponent.as_int() == Some(2) => at_least(Error::Summed, Error::None),
            exponent if is_fraction(exponent) => at_least(Error::Magnified, Error::Rounded),
            _ => at_least(Error::Magnified, Error::None),
        },
        ExprKind::Call(op, _) if *op == ops::SQR => at_least(Error::Summed, Error::Rounded),
        ExprKind::Call(op, _) if *op == ops::TAN => at_least(Error::Magnified, Error::Summed),
        ExprKind::Call(op, _) if op.is(Traits::ELEMENTARY) => at_least(Error::Magnified, Error::Rounded),
        _ => Error::None,
    }
}

fn is_fraction(exponent: &Expr) -> bool {
    exponent.any(&mut |node| match node.kind {
        ExprKind::Number(value) => value != value.floor(),
        ref kind => matches!(kind, ExprKind::Binary(Binary::Divide, ..)),
    })
}

fn settle(expr: &mut Expr, results: &HashSet<Var>) {
    let error = settle_within(expr, results);
    settle_whole(expr, error);
}

/// Settles the operands whose error would not pass on to `expr`, and gives its own.
fn settle_within(expr: &mut Expr, results: &HashSet<Var>) -> Error {
    let errors: Vec<Error> = expr.children_mut().map(|child| settle_within(child, results)).collect();
    let largest = errors.iter().copied().max().unwrap_or(Error::None);
    if let ExprKind::Binary(op @ Binary::FloorDivide, ..) = &mut expr.kind
        && largest > Error::None
    {
        *op = Binary::Divide;
        settle_whole(expr, largest.max(Error::Summed));
        *expr = Expr::unary(Unary::Floor, expr.clone());
        return Error::None;
    }
    // In `SQR(2)*SQR(2)-2`, nothing would be left of the product but its error.
    let may_cancel = matches!(expr.kind, ExprKind::Binary(Binary::Add | Binary::Subtract, ..))
        && errors.contains(&Error::None)
        && largest >= Error::Summed;
    let own = if may_cancel { Error::Rounded } else { combined(expr, largest, results) };
    if may_cancel || own == Error::None || matches!(expr.kind, ExprKind::Load(_)) {
        expr.children_mut().zip(errors).for_each(|(child, error)| settle_whole(child, error));
    }
    own
}

fn settle_whole(expr: &mut Expr, error: Error) {
    // In 1E-12ths of the number. The larger is still under half a unit of the tenth digit.
    let tolerance = match error {
        Error::None | Error::Rounded => return,
        Error::Summed => 1,
        Error::Magnified => 40,
    };
    let value = std::mem::replace(expr, Expr::int(0));
    *expr = Expr::call(ops::SETTLE, [value, Expr::int(tolerance)]);
}
