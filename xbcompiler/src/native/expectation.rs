//! Guesses how often each variable that is not proved to be a 16-bit integer is one. A wrong guess costs only time.

use std::collections::{HashMap, HashSet};

use crate::builtins::ops;
use crate::ir::{Argument, Binary, Expr, ExprKind, InstrKind, Shape, Unary, Var};
use crate::storage::{Form, Storage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expectation {
    Proved,
    /// Checked once, on entering a region, which is left if it stops being one.
    Always,
    /// It may well outgrow 16 bits. Checked at each use, with a piece of thread for when it has.
    MayGrow,
    /// The same, because it comes of a division.
    MayDivide,
    /// Left to the thread.
    Seldom,
}

pub struct Expectations(Vec<Expectation>);

impl Expectations {
    pub fn of(&self, var: Var) -> Expectation {
        self.0.get(var.0).copied().unwrap_or(Expectation::Proved)
    }

    pub fn guess(storage: &Storage) -> Expectations {
        let program = storage.program;
        let tied = (0..storage.first_register.0).map(Var).map(|var| [var, storage.ranges.class(var)]);
        let shared: HashSet<Var> = tied.filter(|[var, class]| var != class).flatten().collect();
        let mut sources: Vec<(Var, &Expr)> = Vec::new();
        let mut used_as_small = HashSet::new();
        for instr in &program.code {
            let mut note = |expr: &Expr| summands(expr, &mut used_as_small);
            match &instr.kind {
                InstrKind::Assign(place, value) => {
                    place.subscripts.iter().for_each(&mut note);
                    sources.push((place.var, value));
                }
                InstrKind::Switch { selector, .. } => note(selector),
                InstrKind::Call(op, arguments) => op.supplied().zip(arguments).for_each(|pair| {
                    if let (Some(_), Argument::Value(value)) = (pair.0.kind.bounds(), pair.1) {
                        note(value);
                    }
                }),
                _ => {}
            }
            for expr in instr.kind.expressions() {
                expr.each(&mut |node| match &node.kind {
                    ExprKind::Load(_) | ExprKind::Round(..) => node.children().for_each(&mut note),
                    ExprKind::Call(op, arguments) => {
                        op.supplied()
                            .zip(arguments)
                            .filter(|(param, _)| param.kind.bounds().is_some())
                            .for_each(|(_, value)| note(value));
                    }
                    _ => {}
                });
            }
        }

        let first_guess = |var: Var| match storage.form(var) {
            Form::Word | Form::Tagged => Expectation::Proved,
            Form::Cell => Expectation::Seldom,
            Form::Slot if storage.ranges.of(var).is_fractional => Expectation::Seldom,
            Form::Slot
                if shared.contains(&var)
                    || !matches!(program.variable(var).shape, Shape::Scalar | Shape::Array { .. }) =>
            {
                Expectation::MayDivide
            }
            Form::Slot => Expectation::Always,
        };
        let mut guesses = Expectations((0..storage.first_register.0).map(|var| first_guess(Var(var))).collect());
        let mut readers: HashMap<Var, Vec<usize>> = HashMap::new();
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
                Expectation::MayGrow if used_as_small.contains(&var) => Expectation::Always,
                found => found.min(Expectation::MayDivide),
            };
            if found > guesses.of(var) && guesses.of(var) != Expectation::Proved {
                guesses.0[var.0] = found;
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
            ExprKind::Call(op, _) if *op == ops::POWER => Expectation::MayDivide,
            _ => inner().max(Expectation::Always),
        }
    }
}

/// So small that adding it again and again is counting.
fn is_step(value: &Expr) -> bool {
    value.range.within(-8.0, 8.0)
}

/// Collects the variables that an expression adds up.
fn summands(expr: &Expr, found: &mut HashSet<Var>) {
    match &expr.kind {
        ExprKind::Load(place) => drop(found.insert(place.var)),
        ExprKind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply, ..) => {
            expr.children().for_each(|child| summands(child, found))
        }
        _ => {}
    }
}
