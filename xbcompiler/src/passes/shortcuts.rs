//! Picks quicker routines for common forms: DISPLAY AT, a sprite's place with its pattern, and RND beside a constant.

use super::copies::arguments;
use super::displays;
use crate::builtins::ops;
use crate::ir::{Expr, ExprKind, Instr, InstrKind, Program};
use crate::ranges::Range;

/// Beyond these, 16 random bits would miss a chance by over 0.4% of it.
const CHANCES: std::ops::RangeInclusive<f64> = 0.002..=0.998;

pub fn run(program: &mut Program) {
    let is_stirred = program.is_stirred();
    let code = std::mem::take(&mut program.code);
    let mut at = 0;
    while let Some(instr) = code.get(at) {
        let (kinds, count) = displays::shortened(program, &code[at..])
            .or_else(|| Some((vec![locate_pattern(program, &instr.kind, &code.get(at + 1)?.kind)?], 2)))
            .or_else(|| Some((vec![displays::labelled(&instr.kind)?], 1)))
            .unwrap_or_else(|| (vec![instr.kind.clone()], 1));
        for mut kind in kinds {
            if is_stirred {
                for expr in kind.expressions_mut() {
                    expr.rewrite(&mut draw_against);
                }
            }
            program.code.push(Instr { kind, line: instr.line });
        }
        at += count;
    }
}

/// A sprite's pattern lies next to its place. The later call must be one that can't fail.
fn locate_pattern(program: &Program, first: &InstrKind, second: &InstrKind) -> Option<InstrKind> {
    let is_within = |value: &Expr, low, high| program.is_harmless(value) && value.range.within(low, high);
    let (place, pattern) = match arguments(first, ops::LOCATE) {
        Some(place) => (place, arguments(second, ops::SPRITE_PATTERN)?),
        None => {
            let place =
                arguments(second, ops::LOCATE).filter(|it| it[1..].iter().all(|dot| is_within(dot, 1.0, 256.0)));
            (place?, arguments(first, ops::SPRITE_PATTERN)?)
        }
    };
    let is_one = place[0] == pattern[0] && program.is_harmless(place[0]) && is_within(pattern[1], 32.0, 143.0);
    is_one.then(|| InstrKind::call(ops::LOCATE_PATTERN, place.into_iter().chain([pattern[1]]).cloned()))
}

/// After a bare RANDOMIZE, `RND<.3` needs only one word of the quick generator.
fn draw_against(node: &mut Expr) {
    let ExprKind::Compare(relation, left, right) = &node.kind else { return };
    let (relation, limit) = match (left.as_call(ops::RND), right.as_call(ops::RND)) {
        (Some(_), None) => (*relation, right),
        (None, Some(_)) => (relation.swapped(), left),
        _ => return,
    };
    if let ExprKind::Number(chance) = limit.kind
        && CHANCES.contains(&chance.to_f64())
    {
        let share = Expr::int(((chance.to_f64() * 65536.0).round() as u16).cast_signed());
        let side = Expr::call(ops::RANDOM_AGAINST, [(**limit).clone(), share]);
        node.kind = Expr::compare(relation, Expr { range: Range::whole(-1.0, 1.0), ..side }, Expr::int(0)).kind;
    }
}
