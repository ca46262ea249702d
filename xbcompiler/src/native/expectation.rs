//! Guesses how often each variable that is not proved to be a 16-bit integer is one. A wrong guess costs only time.

use foldhash::{HashMap, HashSet};

use crate::builtins::ops;
use crate::ir::{Binary, Expr, ExprKind, InstrKind, Shape, Unary, Var};
use crate::storage::{Form, Storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    Proved,
    /// Watched: never checked, but a store of another number makes the code that uses it take its slow way.
    Always,
    /// It may well outgrow 16 bits for a moment. Checked at each use, with a piece of thread for when it has.
    MayGrow,
    /// The same, because it comes of a division.
    MayDivide,
    /// Left to the thread.
    Seldom,
}

#[derive(Default)]
pub struct Expectations {
    guesses: Vec<Expectation>,
    /// Those that references may point to.
    shared: HashSet<Var>,
}

impl Expectations {
    pub fn of(&self, var: Var) -> Expectation {
        self.guesses.get(var.0).copied().unwrap_or(Expectation::Proved)
    }

    pub fn is_shared(&self, var: Var) -> bool {
        self.shared.contains(&var)
    }

    pub fn guess(storage: &Storage) -> Expectations {
        let program = storage.program;
        let tied = (0..storage.first_register.0).map(Var).map(|var| [var, storage.ranges.class(var)]);
        let shared: HashSet<Var> = tied.filter(|[var, class]| var != class).flatten().collect();
        let mut sources: Vec<(Var, &Expr)> = Vec::new();
        for instr in &program.code {
            if let InstrKind::Assign(place, value) = &instr.kind
                && !program.scales.contains_key(&place.var)
            {
                sources.push((place.var, value));
            }
        }
        let is_reduced = |&&(var, value): &&(Var, &Expr)| {
            let shrinks = matches!(value.kind, ExprKind::Binary(Binary::And | Binary::FloorDivide, ..));
            value.reads(var) && (shrinks || value.as_remainder().is_some())
        };
        let reduced: HashSet<Var> = sources.iter().filter(is_reduced).map(|&(var, _)| var).collect();

        let first_guess = |var: Var| match storage.form(var) {
            Form::Word | Form::Tagged => Expectation::Proved,
            Form::Cell => Expectation::Seldom,
            Form::Slot if program.scales.contains_key(&var) => Expectation::Always,
            Form::Slot if storage.ranges.of(var).is_fractional => Expectation::Seldom,
            Form::Slot
                if shared.contains(&var)
                    || !matches!(program.variable(var).shape, Shape::Scalar | Shape::Array { .. }) =>
            {
                Expectation::MayDivide
            }
            Form::Slot => Expectation::Always,
        };
        let guesses = (0..storage.first_register.0).map(|var| first_guess(Var(var))).collect();
        let mut guesses = Expectations { guesses, shared };
        let mut readers: HashMap<Var, Vec<usize>> = HashMap::default();
        for (index, (_, value)) in sources.iter().enumerate() {
            value.each(&mut |node| {
                if let ExprKind::Load(place) = &node.kind {
                    readers.entry(place.var).or_default().push(index);
                }
            });
        }
        let mut waiting: Vec<usize> = (0..sources.len()).collect();
        while let Some((var, value)) = waiting.pop().map(|index| sources[index]) {
            let found = match guesses.of_value(value) {
                // Once a number is large for good, checking it is no better than watching it.
                Expectation::MayGrow if !reduced.contains(&var) => Expectation::Always,
                found => found.min(Expectation::MayDivide),
            };
            if found > guesses.of(var) && guesses.of(var) != Expectation::Proved {
                guesses.guesses[var.0] = found;
                waiting.extend(readers.get(&var).into_iter().flatten());
            }
        }
        guesses
    }

    /// Of a value that is assigned.
    fn of_value(&self, value: &Expr) -> Expectation {
        let inner = || value.children().map(|child| self.of_value(child)).max().unwrap_or(Expectation::Always);
        match &value.kind {
            _ if value.range.is_small() => Expectation::Proved,
            ExprKind::Number(_) => Expectation::MayGrow,
            ExprKind::Load(place) => self.of(place.var),
            ExprKind::Binary(Binary::Divide, ..) => Expectation::MayDivide,
            ExprKind::Binary(Binary::FloorDivide, ..) | ExprKind::Unary(Unary::Floor, _) => {
                inner().min(Expectation::MayGrow)
            }
            _ if value.as_remainder().is_some_and(|(_, divisor)| divisor.range.is_small()) => Expectation::Always,
            ExprKind::Binary(Binary::Add | Binary::Subtract, left, right) if is_step(left) || is_step(right) => inner(),
            ExprKind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply, ..) => {
                inner().max(Expectation::MayGrow)
            }
            ExprKind::Call(op, _) if *op == ops::UNSCALE => Expectation::Always,
            ExprKind::Call(op, _) if *op == ops::UNSCALE_WIDE => Expectation::MayGrow,
            ExprKind::Call(op, _) if *op == ops::POWER => Expectation::MayDivide,
            _ => inner().max(Expectation::Always),
        }
    }
}

/// So small that adding it again and again is counting.
fn is_step(value: &Expr) -> bool {
    value.range.within(-8.0, 8.0)
}
