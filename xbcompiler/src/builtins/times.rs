//! The time column of the table of routines: the cycles that each takes on the machines that programs were written
//! for. `benches/times.rs` measures them, and writes `times.tsv`.

use std::fmt;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::Op;

/// What a program's speed was tuned to. They are in the order of the table's columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    ExtendedBasic,
    TiBasic,
    Juwel7,
}

/// Something that takes time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Term {
    /// A call of a routine, or a piece of the language, which has a name in lower case.
    Once(&'static str),
    /// One cell or character of a routine's extent.
    Each(&'static str),
}

static TIMES: LazyLock<HashMap<Term, [f64; 3]>> = LazyLock::new(|| {
    let row = |row: &'static str| {
        let mut cells = row.split('\t');
        let name = cells.next().unwrap_or_default();
        let term = name.strip_suffix(" each").map_or(Term::Once(name), Term::Each);
        (term, [(); 3].map(|()| cells.next().and_then(|cell| cell.parse().ok()).expect("the table has three times")))
    };
    include_str!("times.tsv").lines().skip(1).map(row).collect()
});

impl Machine {
    pub const ALL: [Machine; 3] = [Machine::ExtendedBasic, Machine::TiBasic, Machine::Juwel7];

    /// 0 for what has not been measured, such as a file's routines, whose time is the device's.
    pub fn cycles(self, term: Term) -> f64 {
        TIMES.get(&term).map_or(0.0, |times| times[self as usize])
    }

    pub fn title(self) -> &'static str {
        ["Extended BASIC", "TI BASIC", "JUWEL7"][self as usize]
    }

    /// Its name in `--pace`.
    pub fn word(self) -> &'static str {
        ["xb", "ti-basic", "juwel"][self as usize]
    }
}

impl Op {
    pub fn term(&self) -> Term {
        Term::Once(self.routine)
    }

    pub fn extent_term(&self) -> Term {
        Term::Each(self.routine)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Term::Once(name) => write!(f, "{name}"),
            Term::Each(name) => write!(f, "{name} each"),
        }
    }
}
