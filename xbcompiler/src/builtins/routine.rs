//! What is declared of a routine of the runtime.

use super::{Effects, Traits};

/// A runtime routine. Its parameters arrive in R1, R2 and so on; a string takes two registers.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub routine: &'static str,
    pub params: &'static [Param],
    pub effects: Effects,
    pub traits: Traits,
    pub size: Size,
}

/// How large a function's result is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    /// Only its parameter's kind tells.
    Any,
    /// A number that may overflow.
    Unbounded,
    /// The rest are the lengths of strings.
    Exactly(u8),
    /// That of the arguments together.
    Sum,
    /// That of the first argument, times the second.
    Product,
    /// That of the first argument, or the last one's value if that is less.
    Part,
    /// That of an item of DATA.
    Datum,
}

impl Size {
    /// The length of the result before it is cut to 255, from each argument's length or value.
    pub fn length(self, arguments: &[f64]) -> Option<f64> {
        match (self, arguments) {
            (Size::Exactly(length), _) => Some(length.into()),
            (Size::Sum, _) => Some(arguments.iter().sum()),
            (Size::Product, [text, count]) => Some(text * count),
            (Size::Part, [text, .., length]) => Some(text.min(*length)),
            _ => None,
        }
    }
}

/// `op!(ROUTINE, parameters, EFFECT | EFFECT)`
macro_rules! op {
    ($routine:ident, $params:expr, $($effect:ident)|*) => {
        $crate::builtins::Op::new(stringify!($routine), $params, $crate::builtins::effects!($($effect)|*))
    };
}
pub(super) use op;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub name: &'static str,
    pub kind: Kind,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Plain,
    /// It says what is changed: which cell, sprite or character. An output replaces the last one with the same targets.
    Target,
    /// The interpreter's time grows with its value, or with a string's length.
    Extent,
    /// If it is whole, the interpreter squares and multiplies for each of its bits.
    Exponent,
    /// The address that is poked.
    Port,
    /// An extent, of bytes for the sound chip.
    Voices,
}

impl Role {
    pub fn is_extent(self) -> bool {
        matches!(self, Role::Extent | Role::Voices)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A number, rounded; outside these bounds it is BAD VALUE.
    Int(i16, i16),
    /// The same from 1 to 28, written with `#`.
    Sprite,
    /// A number, rounded and held to 16 bits.
    Clamped,
    /// The address of a number's slot.
    Number,
    /// A string's address and length.
    Text,
    /// The word ALL, for which nothing is passed.
    All,
    /// A constant that the program doesn't write.
    Fixed(i16),
    /// A place in the thread or in memory, which the code generator supplies.
    Address,
    /// The address of a word, which gets a value within these bounds.
    OutInt(i16, i16),
    /// The address of a slot.
    OutNumber,
    /// The address of a string temporary.
    OutText,
}

impl PartialEq for Op {
    fn eq(&self, other: &Op) -> bool {
        self.routine == other.routine
    }
}

impl Op {
    pub const fn new(routine: &'static str, params: &'static [Param], effects: Effects) -> Op {
        Op { routine, params, effects, traits: Traits::empty(), size: Size::Any }
    }

    /// Whether it has any of these effects.
    pub fn may(&self, effects: Effects) -> bool {
        self.effects.intersects(effects)
    }

    /// Whether it has any of these traits.
    pub fn is(&self, traits: Traits) -> bool {
        self.traits.intersects(traits)
    }

    /// The parameters that an argument is given for.
    pub fn supplied(&self) -> impl Iterator<Item = &'static Param> + use<> {
        self.params.iter().filter(|param| !matches!(param.kind, Kind::Fixed(_) | Kind::All))
    }

    pub fn result(&self) -> Option<Kind> {
        self.params.last().map(|param| param.kind).filter(|kind| kind.is_out())
    }

    pub fn gives_string(&self) -> bool {
        self.result() == Some(Kind::OutText)
    }

    pub fn is_pure(&self) -> bool {
        self.effects.is_empty()
    }

    pub fn has_effects(&self) -> bool {
        self.may(!Effects::FAILS)
    }
}

impl Param {
    pub const fn with(self, role: Role) -> Param {
        Param { role, ..self }
    }

    pub const fn target(self) -> Param {
        self.with(Role::Target)
    }

    pub const fn extent(self) -> Param {
        self.with(Role::Extent)
    }
}

impl Kind {
    pub fn is_out(self) -> bool {
        matches!(self, Kind::OutInt(..) | Kind::OutNumber | Kind::OutText)
    }

    pub fn is_string(self) -> bool {
        matches!(self, Kind::Text | Kind::OutText)
    }

    /// What an argument is checked against.
    pub fn bounds(self) -> Option<(i16, i16)> {
        match self {
            Kind::Int(low, high) => Some((low, high)),
            Kind::Sprite => Some((1, 28)),
            _ => None,
        }
    }
}

pub const fn param(name: &'static str, kind: Kind) -> Param {
    Param { name, kind, role: Role::Plain }
}

pub const fn int(name: &'static str, low: i16, high: i16) -> Param {
    param(name, Kind::Int(low, high))
}

pub const fn out(name: &'static str, low: i16, high: i16) -> Param {
    param(name, Kind::OutInt(low, high))
}

pub const fn text(name: &'static str) -> Param {
    param(name, Kind::Text)
}

pub const fn fixed(value: i16) -> Param {
    param("", Kind::Fixed(value))
}

pub const MAX: i16 = i16::MAX;
pub const MIN: i16 = i16::MIN;
