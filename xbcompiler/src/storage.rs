//! How each variable is held in memory, and the symbol for it.

use std::collections::BTreeSet;

use tms9900::symbolic::Word;

use crate::ir::{Expr, ExprKind, Place, Program, Shape, Var, Variable};
use crate::ranges::Ranges;

/// The symbols of variables start with this.
pub const VARIABLE: &str = "V_";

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
    /// The variables that native code takes to hold integers, until they are seen to hold another number.
    pub watched: BTreeSet<Var>,
    /// Whether the heap is in video memory.
    pub has_far_strings: bool,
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

    /// Whether an assignment may point its variable at the text of another.
    pub fn can_share(&self, place: &Place, string: &Expr) -> bool {
        let is_shared = |var| self.program.shared_strings.contains(var) && !self.has_far_strings;
        matches!(&string.kind, ExprKind::Load(source) if is_shared(&source.var) && is_shared(&place.var))
    }

    pub fn size(&self, var: Var) -> usize {
        match &self.program.variable(var).shape {
            Shape::Reference | Shape::ArrayReference { .. } => 2,
            shape => shape.element_count().saturating_mul(self.form(var).size()),
        }
    }

    pub fn symbol(&self, var: Var) -> String {
        let name = self.program.variable(var).name.chars().filter(char::is_ascii_alphanumeric);
        format!("{VARIABLE}{}_{}", name.collect::<String>(), var.0)
    }

    pub fn address(&self, var: Var) -> Word {
        self.register(var).map_or_else(|| Word::named(self.symbol(var)), |register| in_workspace(register as u8, 0))
    }

    /// The list of the slow ways that a watched variable's holding another number opens.
    pub fn guards(&self, var: Var) -> String {
        format!("GUARDS_{}", var.0)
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

/// A register of native code as the runtime sees it, or its low byte with `bytes` 1.
pub fn in_workspace(register: u8, bytes: i16) -> Word {
    Word::named("NATIVE_WS").plus(2 * i16::from(register) + bytes)
}
