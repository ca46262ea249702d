//! The sets of CALL LINK names that the runtime has built in.

use super::builtin::Table;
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
