//! The symbol table, and the value of expressions.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Problem;
use super::syntax::{Expr, Operator};

/// How many EQUs, each waiting on a later one, may be chained.
const LONGEST_CHAIN: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct SymbolId(usize);

#[derive(Default)]
struct Symbol {
    name: Rc<str>,
    value: Cell<Option<u16>>,
    /// Given a value by the source, as opposed to from outside.
    defined: bool,
    /// An EQU's expression and its `$`, while it refers to something later.
    deferred: Option<(Expr, u16)>,
}

#[derive(Default)]
pub struct Symbols {
    /// How often each local label has been defined.
    locals: HashMap<String, isize>,
    ids: HashMap<Rc<str>, SymbolId>,
    table: Vec<Symbol>,
}

pub fn upper_case(name: &str) -> Cow<'_, str> {
    if name.bytes().any(|byte| byte.is_ascii_lowercase()) { name.to_ascii_uppercase().into() } else { name.into() }
}

impl Symbols {
    pub fn with_externals(externals: &[(&str, u16)]) -> Symbols {
        let mut symbols = Symbols::default();
        let registers = (0..16).map(|n| (Cow::from(format!("R{n}")), n));
        for (name, value) in registers.chain(externals.iter().map(|&(name, value)| (name.into(), value))) {
            let id = symbols.id(&name);
            symbols.table[id.0].value.set(Some(value));
        }
        symbols
    }

    /// The definition of a local label that is this many after the latest.
    pub fn local(&mut self, name: &str, steps: isize) -> SymbolId {
        let number = self.locals.get(&*upper_case(name)).unwrap_or(&0) + steps;
        self.id(&format!("!{name} {number}"))
    }

    pub fn next_local(&mut self, name: &str) -> SymbolId {
        *self.locals.entry(upper_case(name).into()).or_default() += 1;
        self.local(name, 0)
    }

    pub fn id(&mut self, name: &str) -> SymbolId {
        let name = upper_case(name);
        if let Some(&id) = self.ids.get(&*name) {
            return id;
        }
        let (id, name) = (SymbolId(self.table.len()), Rc::<str>::from(name));
        self.ids.insert(name.clone(), id);
        self.table.push(Symbol { name, ..Symbol::default() });
        id
    }

    pub fn name(&self, id: SymbolId) -> String {
        self.table[id.0].name.to_string()
    }

    /// Defines a label or an EQU. The expression may refer to symbols that are yet to come.
    pub fn define(&mut self, id: SymbolId, expr: &Expr, here: u16) -> Result<(), Problem> {
        if self.table[id.0].defined {
            return Err(Problem::Duplicate(self.name(id)));
        }
        let value = self.evaluate(expr, here).ok();
        let symbol = &mut self.table[id.0];
        symbol.defined = true;
        symbol.value.set(value);
        symbol.deferred = value.is_none().then(|| (expr.clone(), here));
        Ok(())
    }

    pub fn evaluate(&self, expr: &Expr, here: u16) -> Result<u16, Problem> {
        self.evaluate_within(expr, here, LONGEST_CHAIN)
    }

    fn evaluate_within(&self, expr: &Expr, here: u16, depth: usize) -> Result<u16, Problem> {
        match expr {
            Expr::Number(value) => Ok(*value),
            Expr::Here => Ok(here),
            Expr::Symbol(id) => {
                let symbol = &self.table[id.0];
                match (symbol.value.get(), &symbol.deferred) {
                    (Some(value), _) => Ok(value),
                    (None, None) => Err(Problem::Undefined(self.name(*id))),
                    (None, Some(_)) if depth == 0 => Err(Problem::Circular(self.name(*id))),
                    (None, Some((expr, here))) => {
                        self.evaluate_within(expr, *here, depth - 1).inspect(|&value| symbol.value.set(Some(value)))
                    }
                }
            }
            Expr::Chain(chain) => {
                let (first, rest) = &**chain;
                let term = |expr| self.evaluate_within(expr, here, depth.saturating_sub(1));
                rest.iter().try_fold(term(first)?, |left, (operator, right)| operator.apply(left, term(right)?))
            }
        }
    }

    /// What the source defined.
    pub fn into_map(self) -> HashMap<String, u16> {
        let defined = self.table.iter().filter(|symbol| symbol.defined);
        defined.filter_map(|symbol| Some((symbol.name.to_string(), symbol.value.get()?))).collect()
    }
}

impl Operator {
    fn apply(self, left: u16, right: u16) -> Result<u16, Problem> {
        Ok(match self {
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide | Operator::Remainder | Operator::UnsignedDivide | Operator::UnsignedRemainder
                if right == 0 =>
            {
                return Err(Problem::DivisionByZero);
            }
            Operator::Divide => (left as i16).wrapping_div(right as i16) as u16,
            Operator::Remainder => (left as i16).unsigned_abs() % (right as i16).unsigned_abs(),
            Operator::UnsignedDivide => left / right,
            Operator::UnsignedRemainder => left % right,
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Xor => left ^ right,
            Operator::ShiftLeft => left.checked_shl(right.into()).unwrap_or(0),
            Operator::ShiftRight => left.checked_shr(right.into()).unwrap_or(0),
        })
    }
}
