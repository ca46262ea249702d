//! Tells why a variable was not proved to be a 16-bit integer.

use foldhash::HashMap;

use super::Ranges;
use crate::builtins::{Kind, Traits};
use crate::ir::{Argument, Binary, Expr, ExprKind, InstrKind, Program, Var};
use crate::syntax::ast::LineNumber;

/// What puts a number that may be no 16-bit integer into a variable. The more telling come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Constant(String),
    Division,
    /// The result of this routine of the runtime.
    Routine(&'static str),
    /// Whole numbers, with nothing that bounds them.
    Growth,
    /// It comes from another such variable.
    Copy(Var),
}

impl Ranges {
    /// For each class of variables that are kept as floats: the most telling cause, and the line of its assignment.
    pub fn floats(&self, program: &Program) -> HashMap<Var, (Cause, LineNumber)> {
        let mut floats: HashMap<Var, (Cause, LineNumber)> = HashMap::default();
        let mut note = |var: Var, found: (Cause, LineNumber)| {
            if !self.of(var).is_small() && !program.scales.contains_key(&var) && !program.variable(var).is_string {
                let known = floats.entry(self.class(var)).or_insert_with(|| found.clone());
                *known = found.min(known.clone());
            }
        };
        for instr in &program.code {
            match &instr.kind {
                InstrKind::Assign(place, value) if !value.range.is_small() => {
                    note(place.var, (self.cause(value, place.var), program.source_line(instr)))
                }
                InstrKind::Call(op, arguments) => op.supplied().zip(arguments).for_each(|(param, argument)| {
                    if let (Kind::OutNumber, Argument::Out(var)) = (param.kind, argument) {
                        note(*var, (Cause::Routine(op.routine), program.source_line(instr)));
                    }
                }),
                _ => {}
            }
        }
        // The compiler's own variables mean nothing to the user, so their causes stand in for them.
        let is_hidden = |var: Var| program.variable(var).name.is_empty();
        let through = |(cause, _): &(Cause, LineNumber)| match cause {
            Cause::Copy(var) if is_hidden(*var) => floats.get(&self.class(*var)).cloned(),
            _ => None,
        };
        let origin = |found: &(Cause, LineNumber)| std::iter::successors(Some(found.clone()), through).take(8).last();
        floats.iter().filter_map(|(&var, found)| Some((var, origin(found)?))).collect()
    }

    fn cause(&self, value: &Expr, target: Var) -> Cause {
        match &value.kind {
            ExprKind::Number(number) => Cause::Constant(number.to_string()),
            ExprKind::Load(place) if self.class(place.var) != self.class(target) => Cause::Copy(place.var),
            ExprKind::Load(_) => Cause::Copy(target),
            ExprKind::Binary(Binary::Divide, ..) => Cause::Division,
            ExprKind::Call(op, arguments) if op.is(Traits::UNSCALES) => self.cause(&arguments[0], target),
            ExprKind::Call(op, _) => Cause::Routine(op.routine),
            _ => {
                let causes =
                    value.children().filter(|part| !part.range.is_small()).map(|part| self.cause(part, target));
                let others = causes.filter(|cause| *cause != Cause::Copy(target)).min();
                others.unwrap_or(if value.range.is_whole { Cause::Growth } else { Cause::Copy(target) })
            }
        }
    }
}
