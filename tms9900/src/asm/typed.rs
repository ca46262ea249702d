//! A compiler's statements, as the lines that their text would be parsed to.

use super::symbols::Symbols;
use super::syntax::{Argument, Expr, Line, Operator, Statement};
use crate::listing::{self, Origin};
use crate::symbolic::{Operand, Word};

/// Source is not handled here.
pub fn line(statement: &listing::Statement, symbols: &mut Symbols) -> Line {
    use listing::Statement as Typed;
    let (label, statement) = match statement {
        Typed::Label(name) => (Some(name), Statement::Even),
        Typed::Instruction(instruction) => {
            let argument = |index: usize| match instruction.operands.get(index) {
                Some(operand) => argument(operand, symbols),
                None => Argument::Plain(Expr::Number(0)),
            };
            (None, Statement::Instruction(instruction.op, std::array::from_fn(argument)))
        }
        Typed::Words(words) => (None, Statement::Data(words.iter().map(|word| expr(word, symbols)).collect())),
        Typed::Bytes(bytes) => {
            let mut padded = bytes.clone();
            padded.resize(statement.size(), 0);
            (None, Statement::Text(padded))
        }
        Typed::Reserve(name, size) => (Some(name), Statement::Bss(Expr::Number(*size as u16))),
        Typed::Equate(name, value) => (Some(name), Statement::Equ(Expr::Number(*value))),
        Typed::Origin(Origin::Absolute, address) => (None, Statement::Aorg(Some(Expr::Number(*address)))),
        Typed::Origin(Origin::Dummy, address) => (None, Statement::Dorg(Expr::Number(*address))),
        Typed::Origin(Origin::Displaced, address) => (None, Statement::Xorg(Expr::Number(*address))),
        Typed::Comment(_) | Typed::Source(_) => (None, Statement::Nothing),
    };
    Line { label: label.map(|name| symbols.id(name)), statement }
}

fn argument(operand: &Operand, symbols: &mut Symbols) -> Argument {
    let register = |n: &u8| Expr::Number((*n).into());
    match operand {
        Operand::Register(n) => Argument::Plain(register(n)),
        Operand::Indirect(n) => Argument::Indirect(register(n)),
        Operand::Increment(n) => Argument::Increment(register(n)),
        Operand::Symbolic(word) => Argument::Symbolic(expr(word, symbols)),
        Operand::Indexed(word, n) => Argument::Indexed(expr(word, symbols), register(n)),
        Operand::Plain(word) => Argument::Plain(expr(word, symbols)),
    }
}

fn expr(word: &Word, symbols: &mut Symbols) -> Expr {
    let offset = Expr::Number(word.offset.cast_unsigned());
    let base = match word.symbol.as_deref() {
        None => return offset,
        Some("$") => Expr::Here,
        Some(name) => Expr::Symbol(symbols.id(name)),
    };
    if word.offset == 0 { base } else { Expr::Chain(Box::new((base, vec![(Operator::Add, offset)]))) }
}
