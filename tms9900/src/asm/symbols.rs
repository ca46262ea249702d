//! The symbol table, and the value of expressions.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};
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
    /// Only by WEQU.
    is_weak: bool,
    /// An EQU's expression and its `$`, while it refers to something later.
    deferred: Option<(Expr, u16)>,
    /// A label's distance from the next.
    size: Option<u16>,
}

#[derive(Default)]
pub struct Symbols {
    /// How often each local label has been defined.
    locals: HashMap<String, isize>,
    ids: HashMap<Rc<str>, SymbolId>,
    table: Vec<Symbol>,
    /// The constants that wait for an AUTO, each as its size and value; and how many AUTOs there have been.
    constants: BTreeSet<(u16, u16)>,
    pools: usize,
    /// The mnemonics that DXOP has defined, with their numbers.
    pub extended_operations: HashMap<String, Expr>,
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

    /// The address that the next AUTO will give to a constant of one byte or two.
    pub fn constant(&mut self, size: u16, value: u16) -> SymbolId {
        let value = if size == 1 { value & 0xFF } else { value };
        self.constants.insert((size, value));
        self.id(&format!("{size}# {value} {}", self.pools))
    }

    pub fn has_waiting_constants(&self) -> bool {
        !self.constants.is_empty()
    }

    /// Puts the waiting constants from an address on: the bytes, and then the words.
    pub fn place_constants(&mut self, start: u16) -> Result<Vec<u8>, Problem> {
        let mut bytes = Vec::new();
        for (size, value) in self.constants.clone() {
            if size == 2 && (usize::from(start) + bytes.len()) % 2 == 1 {
                bytes.push(0);
            }
            let id = self.constant(size, value);
            self.define(id, &Expr::Here, start.wrapping_add(bytes.len() as u16))?;
            bytes.extend(&value.to_be_bytes()[usize::from(2 - size)..]);
        }
        self.constants.clear();
        self.pools += 1;
        Ok(bytes)
    }

    /// Says that what a label stands for ends at this address.
    pub fn end_label(&mut self, id: SymbolId, end: u16) {
        let symbol = &mut self.table[id.0];
        symbol.size = symbol.value.get().map(|start| end.wrapping_sub(start));
    }

    pub fn is_known(&self, name: &str) -> bool {
        self.ids.get(&*upper_case(name)).is_some_and(|id| self.table[id.0].defined)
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
        if self.table[id.0].defined && !self.table[id.0].is_weak {
            return Err(Problem::Duplicate(self.name(id)));
        }
        let value = self.evaluate(expr, here).ok();
        let symbol = &mut self.table[id.0];
        symbol.defined = true;
        symbol.is_weak = false;
        symbol.value.set(value);
        symbol.deferred = value.is_none().then(|| (expr.clone(), here));
        Ok(())
    }

    /// Gives way to any other definition, and to a later one of its own kind.
    pub fn define_weakly(&mut self, id: SymbolId, value: u16) {
        let symbol = &mut self.table[id.0];
        if symbol.is_weak || !symbol.defined {
            symbol.defined = true;
            symbol.is_weak = true;
            symbol.value.set(Some(value));
        }
    }

    pub fn evaluate(&self, expr: &Expr, here: u16) -> Result<u16, Problem> {
        self.evaluate_within(expr, here, LONGEST_CHAIN)
    }

    fn evaluate_within(&self, expr: &Expr, here: u16, depth: usize) -> Result<u16, Problem> {
        match expr {
            Expr::Number(value) => Ok(*value),
            Expr::Here => Ok(here),
            Expr::Size(id) => self.table[id.0].size.ok_or(Problem::Expected("after s#, a label that another follows")),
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
            Operator::Power => left.wrapping_pow(right.into()),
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
