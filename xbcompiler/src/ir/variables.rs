//! Variables, and how each is laid out.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty for one of the compiler's own.
    pub name: String,
    /// The SUB that it belongs to.
    pub sub: Option<usize>,
    pub is_string: bool,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Array {
        lowest: u16,
        highest: Vec<u16>,
    },
    /// A parameter that holds the address of its caller's variable.
    Reference,
    /// A parameter that holds the descriptor of its caller's array.
    ArrayReference {
        dimensions: usize,
    },
}

impl Shape {
    pub fn element_count(&self) -> usize {
        match self {
            Shape::Array { lowest, highest } => {
                highest.iter().fold(1, |count: usize, &top| count.saturating_mul(usize::from(top - lowest) + 1))
            }
            _ => 1,
        }
    }

    pub fn dimensions(&self) -> usize {
        match self {
            Shape::Array { highest, .. } => highest.len(),
            Shape::ArrayReference { dimensions } => *dimensions,
            Shape::Scalar | Shape::Reference => 0,
        }
    }
}
