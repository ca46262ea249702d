//! What is known at one point of the code, beyond each variable's overall range.

use super::Range;
use crate::ir::Var;

/// The oldest fact is forgotten to make room for more than this.
const MOST_FACTS: usize = 24;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Facts(Vec<(Var, Range)>);

impl Facts {
    pub fn get(&self, var: Var) -> Option<Range> {
        self.0.iter().find(|(its, _)| *its == var).map(|&(_, range)| range)
    }

    pub fn set(&mut self, var: Var, range: Range) {
        self.forget(|its| its == var);
        if self.0.len() == MOST_FACTS {
            self.0.remove(0);
        }
        self.0.push((var, range));
    }

    pub fn forget(&mut self, is_stale: impl Fn(Var) -> bool) {
        self.0.retain(|&(var, _)| !is_stale(var));
    }

    /// What holds whichever way control came.
    pub fn join(&self, other: &Facts) -> Facts {
        Facts(self.0.iter().filter_map(|&(var, range)| Some((var, range.join(other.get(var)?)))).collect())
    }
}
