//! The operators and relations of expressions.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Abs,
    Floor,
    Sign,
}

/// The operands of `And`, `Or` and `Xor` are always 16-bit integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// INT(A/B).
    FloorDivide,
    And,
    Or,
    Xor,
    Max,
    Min,
}

/// The outcomes of a comparison that count as true, as the runtime's DECIDE takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Less = 1,
    Equal = 2,
    LessOrEqual = 3,
    Greater = 4,
    NotEqual = 5,
    GreaterOrEqual = 6,
}

impl Relation {
    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        self as u8 & 1 << (order as i8 + 1) != 0
    }

    /// The same relation, or its opposite unless `holds`.
    pub fn when(self, holds: bool) -> Relation {
        match self {
            _ if holds => self,
            Relation::Less => Relation::GreaterOrEqual,
            Relation::Equal => Relation::NotEqual,
            Relation::LessOrEqual => Relation::Greater,
            Relation::Greater => Relation::LessOrEqual,
            Relation::NotEqual => Relation::Equal,
            Relation::GreaterOrEqual => Relation::Less,
        }
    }

    /// With its operands changed round.
    pub fn swapped(self) -> Relation {
        match self {
            Relation::Less => Relation::Greater,
            Relation::LessOrEqual => Relation::GreaterOrEqual,
            Relation::Greater => Relation::Less,
            Relation::GreaterOrEqual => Relation::LessOrEqual,
            symmetric => symmetric,
        }
    }
}
