//! A subscript as a sum of variables, by which two that are the same can be told.

use crate::ir::{Binary, Expr, ExprKind, Var};

/// Variables, each times a factor, plus a constant. It wraps round at 16 bits, as an address does.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum {
    pub terms: Vec<(Var, i16)>,
    pub constant: i16,
}

impl Sum {
    pub fn constant(constant: i16) -> Sum {
        Sum { terms: Vec::new(), constant }
    }

    pub fn of(expr: &Expr) -> Option<Sum> {
        match &expr.kind {
            ExprKind::Number(_) => expr.as_int().map(Sum::constant),
            ExprKind::Load(_) => Some(Sum { terms: vec![(expr.as_var()?, 1)], constant: 0 }),
            ExprKind::Binary(Binary::Add, left, right) => Some(Sum::of(left)?.plus(&Sum::of(right)?, 1)),
            ExprKind::Binary(Binary::Subtract, left, right) => Some(Sum::of(left)?.plus(&Sum::of(right)?, -1)),
            // With a leaf alone, no product is so large that XB would round it.
            ExprKind::Binary(Binary::Multiply, left, right) if left.is_leaf() && right.is_leaf() => {
                let (value, factor) = if left.is_constant() { (right, left) } else { (left, right) };
                Some(Sum::default().plus(&Sum::of(value)?, factor.as_int()?))
            }
            _ => None,
        }
    }

    /// With so many times another added.
    pub fn plus(mut self, other: &Sum, times: i16) -> Sum {
        self.terms.extend(other.terms.iter().map(|&(var, factor)| (var, factor.wrapping_mul(times))));
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(times));
        self
    }

    pub fn variables(&self) -> impl Iterator<Item = Var> {
        self.terms.iter().map(|&(var, _)| var)
    }
}
