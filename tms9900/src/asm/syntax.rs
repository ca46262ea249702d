//! A parsed line. Names are already numbers, so nothing borrows from the text.

use super::symbols::SymbolId;
use crate::{Format, Op};

#[derive(Clone, Debug)]
pub enum Expr {
    Number(u16),
    Symbol(SymbolId),
    /// `s#label`
    Size(SymbolId),
    /// `$`
    Here,
    /// A first term, then operators and terms, strictly from left to right.
    Chain(Box<(Expr, Vec<(Operator, Expr)>)>),
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Power,
    Divide,
    Remainder,
    UnsignedDivide,
    UnsignedRemainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

/// An instruction's operand. Registers, counts, targets and immediate values are all `Plain`.
#[derive(Clone, Debug)]
pub enum Argument {
    Plain(Expr),
    Indirect(Expr),
    Increment(Expr),
    Symbolic(Expr),
    Indexed(Expr, Expr),
}

#[derive(Debug)]
pub enum Statement {
    Nothing,
    /// `NAME:` alone on a line, which labels the next statement.
    LabelNext(SymbolId),
    /// Operands that the format does not have are a plain 0.
    Instruction(Op, [Argument; 2]),
    Data(Vec<Expr>),
    Byte(Vec<Expr>),
    Text(Vec<u8>),
    Even,
    Bss(Expr),
    Bes(Expr),
    Equ(Expr),
    /// WEQU, which another definition may replace.
    WeakEqu(Expr),
    Aorg(Option<Expr>),
    Rorg(Option<Expr>),
    Dorg(Expr),
    Xorg(Expr),
    Def(Vec<SymbolId>),
    Copy(String),
    BinaryCopy(String),
    /// The place for the constants of `b#` and `w#`.
    Auto,
    /// Its number, unless it is ALL, and its address.
    Bank(Option<Expr>, Option<Expr>),
    Save(Option<Expr>, Option<Expr>),
    End(Option<Expr>),
}

impl Statement {
    pub fn is_aligned(&self) -> bool {
        matches!(self, Statement::Instruction(..) | Statement::Data(_) | Statement::Even)
    }

    /// The bytes that it emits.
    pub fn size(&self) -> usize {
        match self {
            Statement::Instruction(op, arguments) => {
                let addresses = arguments.iter().filter(|a| matches!(a, Argument::Symbolic(_) | Argument::Indexed(..)));
                let immediate = matches!(op.spec().format, Format::RegisterImmediate | Format::Immediate);
                2 * (1 + addresses.count() + usize::from(immediate))
            }
            Statement::Data(values) => 2 * values.len(),
            Statement::Byte(values) => values.len(),
            Statement::Text(bytes) => bytes.len(),
            _ => 0,
        }
    }
}

pub struct Line {
    pub label: Option<SymbolId>,
    pub statement: Statement,
}
