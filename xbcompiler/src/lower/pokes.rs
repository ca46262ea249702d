//! What a program's PEEKs and pokes expect of the interpreter, found before any is lowered.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::arguments::{literal, values};
use crate::forms::line_bytes;
use crate::ir::Var;
use crate::syntax::ast::{self, BinaryOp, ExprKind, LineNumber, StatementKind};
use crate::syntax::search::{calls_of, each_statement};
use crate::syntax::{Keyword, Token};

pub type Area = RangeInclusive<u16>;
pub const LINE_TABLE_POINTERS: Area = 0x8330..=0x8333;
pub const HIGH_MEMORY: Area = 0xA000..=0xFFE7;

/// Where CALL INIT leaves its vector for CALL LINK, the ends of free low memory, and its signature.
pub const LOW_POINTERS: Area = 0x2000..=0x2007;

/// With the rest of its line, it fits RUN_LINE.
const LONGEST_NAME: usize = 55;

#[derive(Default)]
pub struct Interpreter<'a> {
    /// The line whose RUN the program pokes a name into, and a program of that line as XB would store it.
    pub run_line: Option<(LineNumber, Vec<u8>)>,
    /// Whether the program may look at what CALL INIT leaves.
    pub peeks_at_init: bool,
    /// The first whole number that each variable is given, as a guess at the addresses that it stands for.
    pub first_values: HashMap<&'a str, i32>,
    /// Set by a poke in this line that acts as NEW.
    pub is_erased: Option<Var>,
}

impl<'a> Interpreter<'a> {
    pub fn of(source: &'a ast::Program) -> Interpreter<'a> {
        let mut it = Interpreter::default();
        for line in &source.lines {
            each_statement(&line.statements, &mut |statement| {
                let (name, value) = match &statement.kind {
                    StatementKind::Let { targets, value } => (&targets[0].name, value),
                    StatementKind::For { counter, start, .. } => (counter, start),
                    _ => return,
                };
                if let Some(value) = literal(value) {
                    it.first_values.entry(&name.text).or_insert(value);
                }
            });
        }
        let addresses = |call| calls_of(source, call).into_iter().filter_map(|list| values(list)?.first().copied());
        let is_in = |area: Area, address: &ast::Expr| it.guess(address).is_some_and(|at| area.contains(&at));
        let edits_itself = addresses("LOAD").any(|address| is_in(0xFFA8..=0xFFE7, address))
            || addresses("PEEK").any(|address| is_in(LINE_TABLE_POINTERS, address))
                && addresses("LOAD").any(|address| literal(address).is_none());
        it.peeks_at_init =
            addresses("PEEK").any(|address| it.guess(address).is_none_or(|first| first <= *LOW_POINTERS.end()));
        it.run_line = run_line(source).filter(|_| edits_itself);
        it
    }

    /// The address that an expression is likely to have at first, with the scratchpad's other images folded into it.
    pub fn guess(&self, address: &ast::Expr) -> Option<u16> {
        self.first_value(address).map(|value| unmirrored(value as u16))
    }

    pub fn first_value(&self, expr: &ast::Expr) -> Option<i32> {
        match &expr.kind {
            ExprKind::Variable(variable) => self.first_values.get(&*variable.name.text).copied(),
            ExprKind::Parenthesised(inner) => self.first_value(inner),
            ExprKind::Binary(BinaryOp::Add, a, b) => self.first_value(a)?.checked_add(self.first_value(b)?),
            ExprKind::Binary(BinaryOp::Subtract, a, b) => self.first_value(a)?.checked_sub(self.first_value(b)?),
            _ => literal(expr),
        }
    }

    pub fn is_in_run_line(&self, address: u16) -> bool {
        let size = self.run_line.as_ref().map_or(0, |(_, bytes)| bytes.len() as u16);
        (HIGH_MEMORY.end() + 1 - size..=*HIGH_MEMORY.end()).contains(&address)
    }
}

pub fn unmirrored(address: u16) -> u16 {
    if address >> 10 == 0x8000 >> 10 { address | 0x8300 } else { address }
}

/// Of the lines that start with RUN and a name, the program's last line, or else the one with most room.
fn run_line(source: &ast::Program) -> Option<(LineNumber, Vec<u8>)> {
    let runs = source.lines.iter().filter_map(|line| match &line.statements.first()?.kind {
        StatementKind::RunFile(name) if name.len() <= LONGEST_NAME => Some((line.number, name)),
        _ => None,
    });
    let last = source.lines.last()?.number;
    let (number, name) = runs.max_by_key(|&(number, name)| (number == last, name.len()))?;
    let tokens = line_bytes([Token::Keyword(Keyword::Run), Token::Quoted(name.clone())].iter());
    let address = HIGH_MEMORY.end() + 1 - tokens.len() as u16;
    Some((number, [&number.to_be_bytes()[..], &address.to_be_bytes(), &[tokens.len() as u8], &tokens].concat()))
}
