//! The result of the analysis.

use super::Range;
use crate::ir::Var;

/// What each variable may hold. Variables that references tie together share one range, and so one representation.
#[derive(Clone, Debug)]
pub struct Ranges {
    pub(super) class: Vec<usize>,
    pub(super) of_class: Vec<Range>,
}

impl Ranges {
    pub fn of(&self, var: Var) -> Range {
        // Temporaries made later hold only integers.
        self.class.get(var.0).map_or(Range::SMALL, |&class| self.of_class[class])
    }

    /// For a variable that is made later.
    pub fn add(&mut self, var: Var, range: Range) {
        self.class.extend(self.class.len()..=var.0);
        self.of_class.resize(var.0, Range::SMALL);
        self.of_class.push(range);
    }

    pub fn expect_fractions(&mut self, var: Var) {
        if let Some(&class) = self.class.get(var.0) {
            self.of_class[class].is_fractional = !self.of_class[class].is_whole;
        }
    }

    /// One variable that stands for all that are tied to this one.
    pub fn class(&self, var: Var) -> Var {
        self.class.get(var.0).copied().map_or(var, Var)
    }
}
