//! What a program's code is made of: operations, native instructions, and the words and marks between them.

use runtime9900::Real;
use tms9900::symbolic::{Instruction, Word};

use crate::builtins::Op;
use crate::debug_info::Site;
use crate::storage::Form;

#[derive(Clone, Debug)]
pub enum Item {
    Label(String),
    /// What follows belongs to this line.
    Line(Site),
    Operation(Operation),
    Words(Vec<Word>),
    Bytes(Vec<u8>),
    Native(Instruction),
    /// Native code's branch to a routine.
    Call(&'static Op),
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub op: &'static Op,
    /// One for each supplied parameter.
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub value: Value,
    /// The bounds that the value is not proved to keep.
    pub check: Option<(i16, i16)>,
    /// Whether its word is in the stub instead of the thread.
    pub is_baked: bool,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand { value, check: None, is_baked: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(Real),
    Text(Vec<u8>),
    /// An address or other word, passed as it is.
    Symbol(Word),
    /// A constant that goes in the stub instead of the thread.
    Baked(i16),
    Direct(Word, Form),
    /// Through the word at this address.
    Indirect(Word, Form),
}

impl Value {
    pub fn label(label: impl ToString) -> Value {
        Value::Symbol(Word::named(label.to_string()))
    }

    /// A number from 0 to 65535, which needs no check or rounding.
    pub fn word(number: usize) -> Value {
        Value::Symbol(Word::number(number))
    }
}

impl Item {
    /// The addresses of these labels.
    pub fn addresses(labels: impl IntoIterator<Item = impl AsRef<str>>) -> Item {
        Item::Words(labels.into_iter().map(Word::named).collect())
    }

    pub fn size(&self) -> usize {
        let size = |operand: &Operand| match &operand.value {
            Value::Baked(_) => 0,
            _ if operand.is_baked => 0,
            Value::Text(text) => (text.len() + 2) & !1,
            _ => 2,
        };
        match self {
            Item::Label(_) | Item::Line(_) => 0,
            Item::Operation(operation) => 2 + operation.operands.iter().map(size).sum::<usize>(),
            Item::Words(words) => 2 * words.len(),
            Item::Bytes(bytes) => bytes.len().next_multiple_of(2),
            Item::Native(instruction) => instruction.size(),
            Item::Call(_) => 4,
        }
    }

    /// The labels and other symbols that it uses as they are.
    pub fn symbols(&self) -> Vec<&str> {
        let words: Vec<&Word> = match self {
            Item::Words(words) => words.iter().collect(),
            Item::Native(instruction) => instruction.operands.iter().filter_map(|operand| operand.word()).collect(),
            Item::Operation(operation) => (operation.operands.iter())
                .filter_map(|operand| if let Value::Symbol(word) = &operand.value { Some(word) } else { None })
                .collect(),
            Item::Label(_) | Item::Line(_) | Item::Bytes(_) | Item::Call(_) => Vec::new(),
        };
        words.into_iter().filter_map(|word| word.symbol.as_deref()).collect()
    }
}
