//! The sets of CALL LINK names that the runtime has built in.

use super::{Builtin, high_memory, multicolour, t40xb, tml, xb256};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    Xb256,
    Tml,
    T40,
    T80,
    Multicolour,
    /// The routines that HMLOADER adds to a program of any other package.
    HighMemory,
}

/// All that the compiler knows of a package.
pub(crate) struct Table {
    pub title: &'static str,
    pub links: &'static [Builtin],
    /// The names that can't be compiled, each with the reason.
    pub refused: &'static [(&'static str, &'static str)],
    /// G.E.M.'s CALL that loads it.
    pub loader: &'static str,
    /// If there are any, a program must call the loader or one of these: the other names are too common to tell by.
    pub openers: &'static [&'static str],
    /// For the runtime's conditions.
    pub flags: &'static [&'static str],
    /// The video address above its tables.
    pub video_end: usize,
}

impl Table {
    pub const EMPTY: Table =
        Table { title: "", links: &[], refused: &[], loader: "", openers: &[], flags: &[], video_end: 0 };
}

impl Package {
    /// A program has one of these. Where its names fit several, it is the first.
    pub const EXCLUSIVE: [Package; 5] =
        [Package::Xb256, Package::Tml, Package::T40, Package::T80, Package::Multicolour];
    pub const ALL: [Package; 6] =
        [Package::Xb256, Package::Tml, Package::T40, Package::T80, Package::Multicolour, Package::HighMemory];

    pub(crate) fn table(self) -> &'static Table {
        match self {
            Package::Xb256 => &xb256::TABLE,
            Package::Tml => &tml::TABLE,
            Package::T40 => &t40xb::FORTY,
            Package::T80 => &t40xb::EIGHTY,
            Package::Multicolour => &multicolour::TABLE,
            Package::HighMemory => &high_memory::TABLE,
        }
    }

    pub fn title(self) -> &'static str {
        self.table().title
    }

    pub fn links(self) -> &'static [Builtin] {
        self.table().links
    }

    pub fn loader(self) -> &'static str {
        self.table().loader
    }

    pub fn find(self, name: &str) -> Option<&'static Builtin> {
        self.links().iter().find(|builtin| builtin.name == name)
    }
}
