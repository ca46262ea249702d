//! The sizes of lines by themselves, for a linker that places code before it is assembled.

use super::parse;
use super::symbols::Symbols;
use super::syntax::{Expr, Statement};

/// What a line adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// So many bytes, from the next even address.
    Aligned(usize),
    Bytes(usize),
    /// As many as its operand says, which has symbols.
    Computed,
}

/// Of lines that are each a mnemonic and its operands. A faulty one takes nothing: assembling it tells what is wrong.
pub fn extents<'a>(lines: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Extent> {
    let mut symbols = Symbols::default();
    let extent = |(mnemonic, operands)| match parse::statement(mnemonic, operands, &mut symbols) {
        Ok(Statement::Bss(Expr::Number(size))) => Extent::Bytes(size.into()),
        Ok(Statement::Bss(_)) => Extent::Computed,
        Ok(statement) if statement.is_aligned() => Extent::Aligned(statement.size()),
        Ok(statement) => Extent::Bytes(statement.size()),
        Err(_) => Extent::Bytes(0),
    };
    lines.map(extent).collect()
}

/// The value of an expression, given those of its symbols.
pub fn evaluate(expression: &str, known: &[(&str, u16)]) -> Option<u16> {
    let mut symbols = Symbols::with_externals(known);
    let expr = parse::expression(expression, &mut symbols).ok()?;
    symbols.evaluate(&expr, 0).ok()
}
