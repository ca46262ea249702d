//! What the user chooses for a compilation.

use std::collections::BTreeMap;

use crate::chain::Chain;
use crate::linked::LinkedCode;
use crate::optimisation::Optimisation;
use crate::pacing::Pace;
use crate::syntax::ast::{Dialect, LineNumber};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The dialect that the user names, for [`crate::forms::read_as`]. Otherwise the program's contents tell.
    pub dialect: Option<Dialect>,
    /// The integer dialect of Harry Wilhelm's compiler.
    pub integer: bool,
    pub pace: Option<Pace>,
    pub optimisation: Optimisation,
    /// The Missing Link's mode, where the program doesn't choose it.
    pub tml: Option<Colours>,
    /// The user's own machine code.
    pub linked: LinkedCode,
    /// The programs that RUNL1 goes to.
    pub chain: Chain,
    /// How often each line was seen to run. If there are any, they choose the native loops in place of estimates.
    pub line_runs: BTreeMap<LineNumber, u64>,
    /// Gives every line that runs code of its own, so that a debugger can stop there.
    pub is_for_debugging: bool,
    /// The result then needs one, since what CPU memory has no room for runs in its banks.
    pub is_for_cartridge: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colours {
    Sixteen,
    Two,
}
