//! What a register may hold through a loop.

use crate::ir::{Binary, ExprKind, InstrKind, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    Variable(Var),
    /// A variable times the bytes from one element to the next.
    Offset(Var, u16),
    Constant(i16),
}

impl Held {
    pub fn var(self) -> Option<Var> {
        match self {
            Held::Variable(var) | Held::Offset(var, _) => Some(var),
            Held::Constant(_) => None,
        }
    }

    /// Roughly.
    pub fn load_cycles(self) -> f64 {
        match self {
            Held::Variable(_) => 34.0,
            Held::Offset(_, stride) => 38.0 * f64::from(stride.count_ones()),
            Held::Constant(_) => 20.0,
        }
    }

    /// What having it in a register saves at each use.
    pub fn saving(self) -> f64 {
        if let Held::Variable(_) = self { 16.0 } else { self.load_cycles() }
    }
}

/// The constant that an instruction adds to its variable.
pub fn step_of(kind: &InstrKind) -> Option<i16> {
    let InstrKind::Assign(place, value) = kind else { return None };
    match &value.kind {
        ExprKind::Binary(Binary::Add, first, step) if first.as_var() == Some(place.var) => step.as_int(),
        ExprKind::Binary(Binary::Subtract, first, step) if first.as_var() == Some(place.var) => {
            step.as_int()?.checked_neg()
        }
        _ => None,
    }
}
