//! Guesses which numbers use all their digits. A wrong guess costs only time.

use foldhash::HashSet;

use crate::builtins::Traits;
use crate::ir::{Binary, Expr, ExprKind, InstrKind, Program, Var};
use crate::ranges::Ranges;

pub struct Long(HashSet<Var>);

impl Long {
    pub fn of(program: &Program) -> Long {
        let mut long = Long(program.tables.keys().copied().collect());
        loop {
            let known = long.0.len();
            for instr in &program.code {
                if let InstrKind::Assign(place, value) = &instr.kind
                    && !program.scales.contains_key(&place.var)
                    && long.is(value)
                {
                    long.0.insert(place.var);
                }
            }
            if long.0.len() == known {
                return long;
            }
        }
    }

    /// Tells the back end of the variables that add up long numbers, so that it doesn't try them as integers.
    pub fn mark_sums(&self, program: &Program, ranges: &mut Ranges) {
        for instr in &program.code {
            if let InstrKind::Assign(place, value) = &instr.kind
                && let ExprKind::Binary(Binary::Add | Binary::Subtract, sum, step) = &value.kind
                && sum.reads(place.var)
                && self.0.contains(&place.var)
                && self.is(step)
            {
                ranges.expect_fractions(place.var);
            }
        }
    }

    pub fn is(&self, value: &Expr) -> bool {
        let is_float = |factor: &Expr| matches!(factor.kind, ExprKind::Load(_)) && factor.range.is_fractional;
        !value.range.is_whole
            && match &value.kind {
                ExprKind::Load(place) => self.0.contains(&place.var),
                ExprKind::Call(op, _) if op.is(Traits::LONG) => true,
                ExprKind::Binary(Binary::Divide, _, divisor) if !divisor.is_constant() => true,
                ExprKind::Binary(Binary::Multiply, left, right) if is_float(left) && is_float(right) => true,
                _ => value.children().any(|child| self.is(child)),
            }
    }
}
