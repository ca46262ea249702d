//! Keeps long fractions unpacked between the products and sums of a hot loop, where that pays for the conversions.

use std::collections::BTreeSet;

use super::long::Long;
use super::tables::{bound, new_table};
use crate::builtins::{Op, ops};
use crate::ir::{Binary, Expr, ExprKind, Frequencies, Graph, InstrKind, Place, Program, Shape, Var};
use crate::ranges::{Range, Ranges};

/// Roughly, in cycles.
const PACK: f64 = 1900.0;
const UNPACK: f64 = 1700.0;
/// Less than this is not worth the routines' bytes.
const LEAST_GAIN: f64 = 20_000.0;
const LEAST_SHARE: f64 = 0.08;
const LARGE_PROGRAM: usize = 600;
const ROUNDS: usize = 3;

/// What something costs if it is wanted packed, and unpacked.
#[derive(Clone, Copy)]
struct Costs {
    packed: f64,
    unpacked: f64,
}

/// A node as an unpacked routine: its operands, an integer after them, and its costs packed and unpacked.
struct Step<'e> {
    op: &'static Op,
    operands: Vec<&'e Expr>,
    integer: Option<&'e Expr>,
    costs: Costs,
}

struct Choice<'a> {
    program: &'a Program,
    long: &'a Long,
    /// The variables that are kept unpacked.
    kept: BTreeSet<Var>,
}

pub fn run(program: &mut Program, ranges: &mut Ranges, long: &Long) {
    let Some(kept) = choose(program, ranges, long) else { return };
    let mut code = program.code.clone();
    let choice = Choice { program, long, kept };
    for instr in &mut code {
        match &mut instr.kind {
            InstrKind::Assign(place, value) if choice.kept.contains(&place.var) => *value = choice.unpacked(value),
            kind => kind.expressions_mut().into_iter().for_each(|expr| *expr = choice.packed(expr)),
        }
    }
    choice.kept.iter().for_each(|&var| ranges.expect_fractions(var));
    for expr in code.iter_mut().flat_map(|instr| instr.kind.expressions_mut()) {
        expr.rewrite(&mut |node| {
            if let Some(value) = node.as_call(ops::UNPACK).and_then(|it| it[0].as_number()) {
                let var = new_table(program, ranges, value.to_unpacked().to_vec(), None);
                node.kind = ExprKind::Load(Place { var, subscripts: vec![Expr::int(0)] });
            }
        });
    }
    program.code = code;
}

/// Starts from all the fractions, and drops each that doesn't pay.
fn choose(program: &Program, ranges: &Ranges, long: &Long) -> Option<BTreeSet<Var>> {
    let mut barred = bound(program);
    for instr in program.code.iter().filter(|instr| !matches!(instr.kind, InstrKind::Assign(..))) {
        barred.extend(instr.kind.written());
    }
    let is_fit = |var: &Var| {
        let is_plain = program.variable(*var).shape == Shape::Scalar && !program.scales.contains_key(var);
        is_plain && ranges.of(*var).is_fractional && !ranges.of(*var).is_whole && !barred.contains(var)
    };
    let all: BTreeSet<Var> = (0..program.variables.len()).map(Var).filter(is_fit).collect();
    if all.is_empty() || program.code.len() >= LARGE_PROGRAM {
        return None;
    }
    let graph = Graph::of(program);
    let frequencies = Frequencies::of(program, &graph);
    let cost = |choice: &Choice, var: Option<Var>| -> f64 {
        let uses = |kind: &InstrKind| var.is_none_or(|var| kind.reads(var) || kind.written().contains(&var));
        let positions = (0..program.code.len()).filter(|&at| uses(&program.code[at].kind));
        positions.map(|at| frequencies.of_block(graph.block_at(at)) * choice.cost(&program.code[at].kind)).sum()
    };
    let mut choice = Choice { program, long, kept: BTreeSet::new() };
    let before = cost(&choice, None);
    choice.kept = all.clone();
    for &var in all.iter().cycle().take(ROUNDS * all.len()) {
        choice.kept.insert(var);
        let with = cost(&choice, Some(var));
        choice.kept.remove(&var);
        if with < cost(&choice, Some(var)) {
            choice.kept.insert(var);
        }
    }
    (before - cost(&choice, None) > LEAST_GAIN.max(LEAST_SHARE * before)).then_some(choice.kept)
}

impl Choice<'_> {
    fn cost(&self, kind: &InstrKind) -> f64 {
        match kind {
            InstrKind::Assign(place, value) if self.kept.contains(&place.var) => self.costs(value).unpacked,
            kind => kind.expressions().into_iter().map(|expr| self.costs(expr).packed).sum(),
        }
    }

    fn is_kept(&self, expr: &Expr) -> bool {
        expr.as_var().is_some_and(|var| self.kept.contains(&var))
    }

    fn costs(&self, expr: &Expr) -> Costs {
        let Costs { packed, unpacked } = self.own_costs(expr);
        let converted = if matches!(expr.kind, ExprKind::Compare(..)) { 0.0 } else { PACK };
        Costs { packed: packed.min(unpacked + converted), unpacked: unpacked.min(packed + UNPACK) }
    }

    /// Without converting its result.
    fn own_costs(&self, expr: &Expr) -> Costs {
        match self.step(expr) {
            _ if expr.is_constant() => Costs { packed: 0.0, unpacked: 0.0 },
            _ if self.is_kept(expr) => Costs { packed: f64::INFINITY, unpacked: 0.0 },
            Some(step) => {
                let integer = step.integer.map_or(0.0, |it| self.costs(it).packed);
                let own = Costs { packed: step.costs.packed + integer, unpacked: step.costs.unpacked + integer };
                step.operands.iter().map(|operand| self.costs(operand)).fold(own, |all, its| Costs {
                    packed: all.packed + its.packed,
                    unpacked: all.unpacked + its.unpacked,
                })
            }
            None => Costs { packed: expr.children().map(|it| self.costs(it).packed).sum(), unpacked: f64::INFINITY },
        }
    }

    fn step<'e>(&self, expr: &'e Expr) -> Option<Step<'e>> {
        let step = |op, operands: &[&'e Expr], packed, unpacked| {
            Some(Step { op, operands: operands.to_vec(), integer: None, costs: Costs { packed, unpacked } })
        };
        let is_factor = |it: &Expr| it.range.is_whole && it.range.within(-9999.0, 9999.0);
        let scale = |value: &'e Expr, factor: &'e Expr| {
            let packed = if factor.as_int() == Some(2) { 700.0 } else { 2600.0 };
            Some(Step { integer: Some(factor), ..step(ops::UNPACKED_SCALE, &[value], packed, 1100.0)? })
        };
        let is_short = |it: &Expr| it.as_number().map_or(!self.long.is(it), |it| it.to_bytes()[4..] == [0; 4]);
        match &expr.kind {
            ExprKind::Compare(_, a, b) if a.range.is_fractional || b.range.is_fractional => {
                step(ops::UNPACKED_TEST, &[a, b], 500.0, 450.0)
            }
            _ if !expr.range.is_fractional || expr.range.is_whole => None,
            ExprKind::Binary(Binary::Subtract, zero, b) if zero.as_int() == Some(0) => {
                step(ops::UNPACKED_SUBTRACT, &[zero, b], 450.0, 500.0)
            }
            ExprKind::Binary(Binary::Add, a, b) => step(ops::UNPACKED_ADD, &[a, b], 1500.0, 1250.0),
            ExprKind::Binary(Binary::Subtract, a, b) => step(ops::UNPACKED_SUBTRACT, &[a, b], 1500.0, 1250.0),
            ExprKind::Binary(Binary::Multiply, a, b) if is_factor(b) => scale(a, b),
            ExprKind::Binary(Binary::Multiply, a, b) if is_factor(a) && self.program.is_harmless(a) => scale(b, a),
            ExprKind::Binary(Binary::Multiply, a, b) if a == b && a.is_repeatable() && !a.may_warn() => {
                step(ops::UNPACKED_SQUARE, &[a], 3900.0, 2700.0)
            }
            ExprKind::Binary(Binary::Multiply, a, b) => {
                step(ops::UNPACKED_MULTIPLY, &[a, b], if is_short(a) || is_short(b) { 3000.0 } else { 5400.0 }, 3300.0)
            }
            ExprKind::Call(op, operands) if *op == ops::POWER && operands[1].as_int() == Some(2) => {
                step(ops::UNPACKED_SQUARE, &[&operands[0]], 3900.0, 2700.0)
            }
            _ => None,
        }
    }

    fn packed(&self, expr: &Expr) -> Expr {
        let own = self.own_costs(expr);
        let pack = |value: &Expr| Expr { range: value.range, ..Expr::call(ops::PACK, [self.unpacked(value)]) };
        match &expr.kind {
            // The thread compares these as they are.
            ExprKind::Compare(relation, a, b) if own.unpacked < own.packed => {
                let [a, b] =
                    [a, b].map(|side| Expr { range: Range { low: side.range.low, ..Range::FRACTION }, ..pack(side) });
                Expr { range: expr.range, ..Expr::compare(*relation, a, b) }
            }
            _ if own.unpacked + PACK < own.packed => pack(expr),
            _ => {
                let mut expr = expr.clone();
                expr.children_mut().for_each(|child| *child = self.packed(child));
                expr
            }
        }
    }

    fn unpacked(&self, expr: &Expr) -> Expr {
        let own = self.own_costs(expr);
        let kind = match self.step(expr).filter(|step| step.op != ops::UNPACKED_TEST) {
            _ if expr.as_int() == Some(0) => return expr.clone(),
            _ if self.is_kept(expr) => expr.kind.clone(),
            Some(Step { op, operands, integer, .. }) if own.unpacked <= own.packed + UNPACK => {
                let operands = operands.into_iter().map(|operand| self.unpacked(operand));
                ExprKind::Call(op, operands.chain(integer.map(|it| self.packed(it))).collect())
            }
            _ => ExprKind::Call(ops::UNPACK, vec![self.packed(expr)]),
        };
        Expr { kind, range: Range::FRACTION }
    }
}
