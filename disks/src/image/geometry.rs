//! The standard sizes of disk.

use std::str::FromStr;

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    pub sides: u8,
    pub tracks: u8,
    pub sectors_per_track: u8,
    /// 1 for single, 2 for double.
    pub density: u8,
}

impl Geometry {
    /// 90K: what the stock drive reads.
    pub const SSSD: Geometry = Geometry { sides: 1, tracks: 40, sectors_per_track: 9, density: 1 };
    /// 180K: the most that TI's controller reads.
    pub const DSSD: Geometry = Geometry { sides: 2, ..Geometry::SSSD };
    pub const SSDD: Geometry = Geometry { sectors_per_track: 18, density: 2, ..Geometry::SSSD };
    pub const DSDD: Geometry = Geometry { sides: 2, ..Geometry::SSDD };
    pub const DSSD80: Geometry = Geometry { tracks: 80, ..Geometry::DSSD };
    pub const DSDD80: Geometry = Geometry { tracks: 80, ..Geometry::DSDD };
    /// 400K: a volume of a CF7 or nanoPEB.
    pub const CF7: Geometry = Geometry { sectors_per_track: 20, ..Geometry::DSDD };

    pub const STANDARD: [(&str, Geometry); 7] = [
        ("sssd", Geometry::SSSD),
        ("dssd", Geometry::DSSD),
        ("ssdd", Geometry::SSDD),
        ("dsdd", Geometry::DSDD),
        ("dssd80", Geometry::DSSD80),
        ("dsdd80", Geometry::DSDD80),
        ("cf7", Geometry::CF7),
    ];

    pub fn sectors(self) -> usize {
        usize::from(self.sides) * usize::from(self.tracks) * usize::from(self.sectors_per_track)
    }
}

impl FromStr for Geometry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Geometry> {
        let found = Geometry::STANDARD.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(|&(_, geometry)| geometry).ok_or_else(|| Error::BadGeometry(text.into()))
    }
}
