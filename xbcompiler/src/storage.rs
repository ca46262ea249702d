//! How each variable is held in memory, and the symbol for it.

use std::collections::HashSet;

use crate::ir::{Program, Shape, Var, Variable};
use crate::ranges::Ranges;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A 16-bit integer.
    Word,
    /// A word of 0 and a 16-bit integer, which can be read as a slot.
    Tagged,
    /// Eight bytes: a word of 0 and an integer, or a radix-100 number.
    Slot,
    /// A string's address and length.
    Cell,
}

impl Form {
    pub fn size(self) -> usize {
        match self {
            Form::Word => 2,
            Form::Tagged | Form::Cell => 4,
            Form::Slot => 8,
        }
    }
}

/// What a native register can be to the thread: a value, or a reference to one. A cell takes two registers.
const STAND_INS: [(Form, Shape); 5] = [
    (Form::Word, Shape::Scalar),
    (Form::Cell, Shape::Scalar),
    (Form::Word, Shape::Reference),
    (Form::Slot, Shape::Reference),
    (Form::Cell, Shape::Reference),
];
const REGISTERS: usize = 16;

/// Adds the variables that stand in for native code's registers, and gives the first.
pub fn add_stand_ins(program: &mut Program) -> Var {
    let first = Var(program.variables.len());
    for (form, shape) in STAND_INS {
        let stand_in = Variable { name: String::new(), sub: None, is_string: form == Form::Cell, shape };
        program.variables.extend(std::iter::repeat_n(stand_in, REGISTERS));
    }
    first
}

pub struct Storage<'a> {
    pub program: &'a Program,
    pub ranges: &'a Ranges,
    /// Stand-ins for native code's registers start here.
    pub first_register: Var,
    /// Classes of arrays and references that native code takes to hold only integers, while their flag stays 0.
    pub watched: HashSet<Var>,
    /// Whether the heap is in video memory.
    pub has_far_strings: bool,
    /// DATA is not in CPU memory.
    pub has_paged_data: bool,
}

impl Storage<'_> {
    pub fn register(&self, var: Var) -> Option<usize> {
        var.0.checked_sub(self.first_register.0).map(|index| index % REGISTERS)
    }

    pub fn stand_in(&self, register: u8, form: Form, shape: Shape) -> Var {
        let kind = STAND_INS
            .iter()
            .position(|kind| *kind == (form, shape.clone()))
            .expect("an array has none of the other forms");
        Var(self.first_register.0 + kind * REGISTERS + usize::from(register))
    }

    /// Of a scalar, an element, or what a reference points to.
    pub fn form(&self, var: Var) -> Form {
        let variable = self.program.variable(var);
        match variable.shape {
            _ if var >= self.first_register => STAND_INS[(var.0 - self.first_register.0) / REGISTERS].0,
            _ if variable.is_string => Form::Cell,
            _ if !self.ranges.of(var).is_small() => Form::Slot,
            Shape::Scalar => Form::Tagged,
            _ => Form::Word,
        }
    }

    pub fn size(&self, var: Var) -> usize {
        match &self.program.variable(var).shape {
            Shape::Reference | Shape::ArrayReference { .. } => 2,
            shape => shape.element_count().saturating_mul(self.form(var).size()),
        }
    }

    pub fn symbol(&self, var: Var) -> String {
        match self.register(var) {
            Some(register) => format!("NATIVE_WS+{}", 2 * register),
            None => {
                let name = self.program.variable(var).name.chars().filter(char::is_ascii_alphanumeric);
                format!("V_{}_{}", name.collect::<String>(), var.0)
            }
        }
    }

    /// The word that is not 0 once a number that is no integer has been stored in the class.
    pub fn flag(&self, var: Var) -> String {
        format!("F_{}", self.ranges.class(var).0)
    }

    pub fn descriptor(&self, array: Var) -> String {
        format!("D_{}", array.0)
    }

    /// For each dimension: the lowest subscript, the count, and the bytes from one to the next.
    pub fn dimensions(&self, array: Var) -> Vec<[usize; 3]> {
        let Shape::Array { lowest, highest } = &self.program.variable(array).shape else { return Vec::new() };
        let mut stride = self.form(array).size();
        let dimension = |&top: &u16| {
            let (count, step) = (usize::from(top - lowest) + 1, stride);
            stride = stride.saturating_mul(count);
            [usize::from(*lowest), count, step]
        };
        let mut dimensions: Vec<_> = highest.iter().rev().map(dimension).collect();
        dimensions.reverse();
        dimensions
    }
}

/// `symbol` plus a number of bytes, as the assembler reads it.
pub fn offset(symbol: &str, bytes: isize) -> String {
    if bytes == 0 { symbol.into() } else { format!("{symbol}{bytes:+}") }
}
