//! The sets of CALL LINK names that the runtime has built in.

use super::{Builtin, tml, xb256};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Package {
    Xb256,
    Tml,
}

impl Package {
    pub const ALL: [Package; 2] = [Package::Xb256, Package::Tml];

    pub fn title(self) -> &'static str {
        match self {
            Package::Xb256 => "XB256",
            Package::Tml => "The Missing Link",
        }
    }

    pub fn links(self) -> &'static [Builtin] {
        match self {
            Package::Xb256 => xb256::XB256_LINKS,
            Package::Tml => tml::TML_LINKS,
        }
    }

    /// The names that can't be compiled, each with the reason.
    pub fn refused(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Package::Xb256 => xb256::XB256_REFUSED,
            Package::Tml => tml::TML_REFUSED,
        }
    }

    pub fn find(self, name: &str) -> Option<&'static Builtin> {
        self.links().iter().find(|builtin| builtin.name == name)
    }
}
