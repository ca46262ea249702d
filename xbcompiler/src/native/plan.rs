//! Which blocks are native, and what their code relies on.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::expectation::Expectations;
use super::registers::Registers;
use crate::ir::{BlockId, Var};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mode {
    #[default]
    Threaded,
    /// Native, but what needs the runtime is threaded, which is smaller.
    Native,
    /// Native code calls the runtime itself.
    Direct,
}

/// The hot code is that which gives this share of all that native code could save.
pub const HOT_SHARE: f64 = 0.97;

#[derive(Default)]
pub struct Plan {
    pub(super) modes: HashMap<BlockId, Mode>,
    pub(super) expectations: Expectations,
    pub(super) registers: Registers,
    pub(super) watched: BTreeSet<Var>,
    /// Whether native code may lie in ROM, and so is never patched.
    pub is_for_banks: bool,
    /// The cycles that it is estimated to save.
    pub saving: f64,
    /// The budget that gives [`HOT_SHARE`] of that.
    pub hot_budget: usize,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.modes.is_empty()
    }

    pub(super) fn mode(&self, block: BlockId) -> Mode {
        self.modes.get(&block).copied().unwrap_or_default()
    }

    /// The variables that native code takes to hold integers.
    pub fn watched(&self) -> BTreeSet<Var> {
        self.watched.clone()
    }
}
