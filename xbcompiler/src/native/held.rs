//! What a register may hold through a loop.

use crate::ir::Var;

/// The cycles that `@ARRAY(R)` takes beyond `*R`.
pub const INDEXING: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Held {
    Variable(Var),
    /// A variable times the bytes from one element to the next.
    Offset(Var, u16),
    /// The same, plus the address that lies so many bytes into an array.
    Element(Var, u16, Var, i16),
    Constant(i16),
}

impl Held {
    pub fn var(self) -> Option<Var> {
        match self {
            Held::Variable(var) | Held::Offset(var, _) | Held::Element(var, ..) => Some(var),
            Held::Constant(_) => None,
        }
    }

    /// The subscript, and the bytes from one element to the next.
    pub fn index(self) -> Option<(Var, u16)> {
        match self {
            Held::Offset(var, stride) | Held::Element(var, stride, ..) => Some((var, stride)),
            Held::Variable(_) | Held::Constant(_) => None,
        }
    }

    /// Whether code that asks for an offset or an element can make do with this.
    pub fn serves_for(self, wanted: Held) -> bool {
        match (self, wanted) {
            (Held::Element(.., array, _), Held::Element(.., other, _)) if array != other => false,
            (Held::Element(..), Held::Offset(..)) => false,
            _ => self.index() == wanted.index(),
        }
    }

    /// Roughly.
    pub fn load_cycles(self) -> f64 {
        match self {
            Held::Variable(_) => 34.0,
            Held::Offset(_, stride) => 38.0 * f64::from(stride.count_ones()),
            Held::Element(var, stride, ..) => Held::Offset(var, stride).load_cycles() + 22.0,
            Held::Constant(_) => 20.0,
        }
    }

    /// What having it in a register saves at each use, beside `INDEXING` for the very element.
    pub fn saving(self) -> f64 {
        match self {
            Held::Variable(_) => 16.0,
            Held::Element(var, stride, ..) => Held::Offset(var, stride).saving(),
            _ => self.load_cycles(),
        }
    }
}
