//! Rounds to decimal places in one step: `INT(X*100+.5)/100`, and a scaled variable's share at a rate, which may be
//! rounded by a DEF.

use foldhash::HashMap;

use super::floors::{less_half, unsettled};
use crate::builtins::ops;
use crate::ir::fixed::{Fixed, Scale};
use crate::ir::{Binary, Expr, ExprKind, Instr, InstrKind, Label, Place, Program, Unary, Var};
use crate::ranges::Range;

pub fn run(program: &mut Program) {
    shares(program);
    for expr in program.code.iter_mut().flat_map(|instr| instr.kind.expressions_mut()) {
        expr.rewrite(&mut |node| {
            let Some((value, factor @ (100 | 10_000), tolerance)) = rounding(node) else { return };
            // Native code rounds a short decimal itself.
            let is_in_a_word = |it: Fixed| {
                it.denominator > 1 && !it.numerator.any(&mut |part| part.as_call(ops::UNSCALE_WIDE).is_some())
            };
            if !value.range.is_whole && !Fixed::of(value).is_some_and(is_in_a_word) {
                // Settling looks only at the digits, which the factor leaves as they are.
                let value = match tolerance {
                    0 => value.clone(),
                    _ => Expr::call(ops::SETTLE, [value.clone(), Expr::int(tolerance.cast_signed())]),
                };
                node.kind = ExprKind::Call(ops::ROUND_PLACES, vec![value, Expr::int(factor.ilog(100) as i16)]);
                node.range.is_fractional = true;
            }
        });
    }
}

/// X and F of `INT(X*F+.5)/F`, and the tolerance that settles their product.
fn rounding(expr: &Expr) -> Option<(&Expr, i16, u16)> {
    let (floor, divisor) = expr.as_binary(Binary::Divide)?;
    let ExprKind::Unary(Unary::Floor, sum) = &floor.kind else { return None };
    let (product, tolerance) = unsettled(less_half(sum)?);
    let (a, b) = product.as_binary(Binary::Multiply)?;
    let (value, factor) = [(a, b), (b, a)].into_iter().find(|(_, factor)| *factor == divisor)?;
    Some((value, factor.as_int()?, tolerance))
}

/// What is rounded to the very scale of the variable that it is assigned to.
fn rounded_to_scale<'a>(program: &Program, kind: &'a InstrKind) -> Option<(&'a Place, Scale, &'a Expr)> {
    let InstrKind::Assign(place, stored) = kind else { return None };
    let scale = *program.scales.get(&place.var).filter(|_| place.subscripts.iter().all(Expr::is_repeatable))?;
    let (value, factor, _) = rounding(stored.children().next()?)?;
    (i32::from(factor) == scale.denominator && [10, 100, 1000, 10_000].contains(&factor))
        .then_some((place, scale, value))
}

/// Puts an estimate in integers before each such rounding of a product, which is skipped if the estimate decides.
fn shares(program: &mut Program) {
    let code = std::mem::take(&mut program.code);
    let mut defs: HashMap<Label, (&Place, Scale, Var)> = HashMap::default();
    for window in code.windows(3) {
        if let (InstrKind::Label(entry), InstrKind::Return) = (&window[0].kind, &window[2].kind)
            && let Some((result, scale, value)) = rounded_to_scale(program, &window[1].kind)
            && let Some(parameter) = value.as_var().filter(|&var| program.def_parameters.iter().any(|it| it.0 == var))
        {
            defs.insert(*entry, (result, scale, parameter));
        }
    }
    let mut at = 0;
    while let Some(instr) = code.get(at) {
        let (rounded, count) = match (&instr.kind, code.get(at + 1).map(|next| &next.kind)) {
            (InstrKind::Assign(place, value), Some(InstrKind::Gosub(entry)))
                if let Some(&(result, scale, parameter)) = defs.get(entry)
                    && place.var == parameter =>
            {
                (Some((result, scale, value)), 2)
            }
            (kind, _) => (rounded_to_scale(program, kind), 1),
        };
        let own = code[at..at + count].iter().cloned();
        match rounded.and_then(|(place, scale, product)| Some((place, estimate(program, product, scale)?))) {
            Some((place, condition)) => {
                let (in_full, done, line) = (program.new_label(), program.new_label(), instr.line);
                let share = Expr { range: Range::FRACTION, ..Expr::call(ops::KEPT_SHARE, []) };
                let first = [
                    InstrKind::Branch { condition, when: false, target: in_full },
                    InstrKind::Assign(place.clone(), share),
                    InstrKind::Jump(done),
                    InstrKind::Label(in_full),
                ];
                let last = Instr { kind: InstrKind::Label(done), line };
                program.code.extend(first.map(|kind| Instr { kind, line }).into_iter().chain(own).chain([last]));
            }
            None => program.code.extend(own),
        }
        at += count;
    }
}

/// Whether the estimate decides, for a product of a variable with this denominator and a rate.
fn estimate(program: &Program, product: &Expr, scale: Scale) -> Option<Expr> {
    let (a, b) = unsettled(product).0.as_binary(Binary::Multiply)?;
    [(a, b), (b, a)].into_iter().find_map(|(amount, rate)| {
        let wide = amount.as_call(ops::UNSCALE_WIDE);
        let [variable, denominator] = wide.or(amount.as_call(ops::UNSCALE))? else { return None };
        let is_fetched = |it: &Expr| matches!(it.kind, ExprKind::Load(_)) && it.is_repeatable() && !it.may_warn();
        let is_fit = denominator.as_long() == Some(scale.denominator)
            && is_fetched(variable)
            && (is_fetched(rate) || program.is_harmless(rate));
        let widths = Expr::int(i16::from(wide.is_some()) + 2 * i16::from(scale.is_wide));
        let call = Expr::call(ops::SCALED_SHARE, [variable.clone(), rate.clone(), widths]);
        is_fit.then_some(Expr { range: Range::whole(-1.0, 0.0), ..call })
    })
}
