//! Rounds long fractions without adding to them: `INT(X+.5)`, and `X+.5` as an argument that is rounded.

use std::collections::HashSet;

use crate::builtins::{Op, ops};
use crate::ir::{Argument, Binary, Expr, ExprKind, InstrKind, Program, Unary, Var};
use crate::ranges::Range;

const LONG_RESULTS: [&Op; 9] =
    [ops::POWER, ops::SQR, ops::EXP, ops::LOG, ops::SIN, ops::COS, ops::TAN, ops::ATN, ops::RND];

pub fn run(program: &mut Program) {
    let long = long_variables(program);
    let less_half = |sum: &Expr| {
        let (value, half) = sum.as_binary(Binary::Add)?;
        let is_half = matches!(half.kind, ExprKind::Number(half) if half.to_f64() == 0.5);
        (is_half && is_long(value, &long)).then(|| value.clone())
    };
    for instr in &mut program.code {
        for expr in instr.kind.expressions_mut() {
            expr.rewrite(&mut |node| {
                if let ExprKind::Unary(Unary::Floor, sum) = &node.kind
                    && let Some(value) = less_half(sum)
                {
                    node.kind = ExprKind::Call(ops::NEAREST_WHOLE, vec![value]);
                }
            });
        }
        let InstrKind::Call(op, arguments) = &mut instr.kind else { continue };
        for (param, argument) in op.supplied().zip(arguments) {
            if let (Some(_), Argument::Value(sum)) = (param.kind.bounds(), argument)
                && let Some(value) = less_half(sum)
            {
                *sum = Expr { range: Range::ANY, ..Expr::call(ops::HALF_MORE, [value]) };
            }
        }
    }
}

/// Those that are likely to use all their digits. Short decimals are better left as sums.
fn long_variables(program: &Program) -> HashSet<Var> {
    let mut long = HashSet::new();
    loop {
        let known = long.len();
        for instr in &program.code {
            if let InstrKind::Assign(place, value) = &instr.kind
                && is_long(value, &long)
            {
                long.insert(place.var);
            }
        }
        if long.len() == known {
            return long;
        }
    }
}

fn is_long(value: &Expr, long: &HashSet<Var>) -> bool {
    !value.range.is_whole
        && match &value.kind {
            ExprKind::Load(place) => long.contains(&place.var),
            ExprKind::Call(op, _) if LONG_RESULTS.contains(op) => true,
            ExprKind::Binary(Binary::Divide, _, divisor) if !divisor.is_constant() => true,
            _ => value.children().any(|child| is_long(child, long)),
        }
}
