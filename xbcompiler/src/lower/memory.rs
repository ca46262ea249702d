//! CALL LOAD and CALL PEEK.

use std::ops::RangeInclusive;

use super::{Lowered, Lowering};
use crate::builtins::ops;
use crate::diagnostic::Span;
use crate::ir::{Expr, ExprKind};
use crate::syntax::ast;

/// Where a poke means what it does in XB, with no help from the runtime.
const PLAIN: [RangeInclusive<u16>; 6] =
    [0..=0x7FFF, 0x8374..=0x837B, 0x83C0..=0x83C3, 0x83C6..=0x83D5, 0x8400..=0x9FFF, 0xFFE8..=0xFFFF];

/// The interpreter's own tables, which programs poke in order to change the program or its variables.
const INTERPRETER: [(RangeInclusive<u16>, &str); 3] = [
    (0x8330..=0x8333, "the interpreter's pointers to the line number table"),
    (0x833E..=0x8341, "the interpreter's pointers to the symbol table"),
    (0xA000..=0xFFE7, "high memory, where the interpreter keeps the program's text and variables"),
];

impl<'a> Lowering<'a> {
    pub(super) fn load(&mut self, values: &[&'a ast::Expr]) -> Lowered<()> {
        let mut values = values.iter().copied().peekable();
        while let Some(first) = values.next() {
            let address = self.expr(first)?;
            if self.program.is_string(&address) {
                if !matches!(&address.kind, ExprKind::Text(name) if name.is_empty()) {
                    self.report.error(first.span, "loading an object file is not built yet");
                }
                continue;
            }
            let bytes: Vec<_> = std::iter::from_fn(|| values.next_if(|value| !is_string(value))).collect();
            let known = address.as_int().map(i16::cast_unsigned);
            let addresses: Vec<u16> =
                known.iter().flat_map(|&start| (0..bytes.len()).map(move |n| start.wrapping_add(n as u16))).collect();
            if let Some((_, what)) = INTERPRETER.iter().find(|(area, _)| addresses.iter().any(|at| area.contains(at))) {
                (self.report.error(first.span, format!("this pokes into {what}")))
                    .help("a compiled program has no such thing; remove the poke");
            }
            let is_plain = known.is_some() && addresses.iter().all(|at| PLAIN.iter().any(|area| area.contains(at)));
            if !is_plain {
                self.call(ops::SET_ADDRESS, [whole(address)]);
            }
            for (n, byte) in bytes.into_iter().enumerate() {
                let byte = whole(self.number(byte)?);
                match is_plain {
                    true => self.call(ops::POKE_AT, [Expr::int(addresses[n].cast_signed()), byte]),
                    false => self.call(ops::POKE_NEXT, [byte]),
                }
            }
        }
        Ok(())
    }

    pub(super) fn peek(&mut self, address: &'a ast::Expr, targets: &'a [ast::Argument], span: Span) -> Lowered<()> {
        let address = whole(self.number(address)?);
        if let [target] = targets {
            let place = self.result_place(target, false, span)?;
            self.assign(place, Expr::call(ops::PEEK_AT, [address]));
            return Ok(());
        }
        self.call(ops::SET_ADDRESS, [address]);
        for target in targets {
            let place = self.result_place(target, false, span)?;
            self.assign(place, Expr::call(ops::PEEK_NEXT, []));
        }
        Ok(())
    }
}

fn whole(value: Expr) -> Expr {
    Expr::round(value, "ERR_OVERFLOW")
}

fn is_string(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ast::ExprKind::String(_) | ast::ExprKind::Binary(ast::BinaryOp::Concatenate, ..) => true,
        ast::ExprKind::Variable(variable) => variable.name.is_string(),
        _ => false,
    }
}
