//! Where variables and array elements are, for native code.

use super::code::Condition;
use super::expectation::Expectation;
use super::expr::{Location, small};
use super::region::Compiler;
use super::registers::{Offset, Register, Term};
use crate::ir::{Binary, Expr, ExprKind, Place, Relation, Shape};
use crate::ranges::Range;
use crate::storage::{Form, offset};

/// A symbol or nothing, plus a register or nothing.
pub struct Address(String, pub Option<Register>);

impl Address {
    pub fn operand(&self, bytes: isize) -> String {
        match self {
            Address(symbol, None) => format!("@{}", offset(symbol, bytes)),
            Address(symbol, Some(register)) if symbol.is_empty() && bytes == 0 => format!("*R{register}"),
            Address(symbol, Some(register)) if symbol.is_empty() => format!("@{bytes}(R{register})"),
            Address(symbol, Some(register)) => format!("@{}(R{register})", offset(symbol, bytes)),
        }
    }
}

impl Compiler<'_, '_> {
    /// The word that holds a number as an integer; and, if it has to be checked or cleared, the word before it.
    pub(super) fn element(&mut self, place: &Place) -> Option<(Location, Option<String>)> {
        let (var, form) = (place.var, self.storage.form(place.var));
        let expectation = self.survey.expectations.of(var);
        if expectation == Expectation::Always {
            self.region.assumed.insert(var);
        }
        if self.note_use(var)
            && let Some(register) = self.register_of(var)
        {
            return Some((Location::Register(register), None));
        }
        let address = self.address(place).filter(|_| form != Form::Cell)?;
        let value = Location::Memory(address.operand(if form == Form::Word { 0 } else { 2 }), address.1);
        Some((value, (expectation > Expectation::Always).then(|| address.operand(0))))
    }

    /// Counts a use toward giving the variable a register, and says whether it can have one.
    pub(super) fn note_use(&mut self, var: crate::ir::Var) -> bool {
        let is_eligible = self.storage.program.variable(var).shape == Shape::Scalar
            && self.survey.expectations.of(var) <= Expectation::Always
            && !self.survey.lent.contains(&var);
        if is_eligible {
            let weight = self.weight();
            *self.region.uses.entry(var).or_default() += weight;
        }
        is_eligible
    }

    /// A register with the address of an element.
    pub(super) fn pointer(&mut self, place: &Place) -> Option<Register> {
        let Address(symbol, offset) = self.address(place)?;
        let pointer = self.own(Location::Register(offset?), None)?;
        if !symbol.is_empty() {
            self.emit("AI", format!("R{pointer},{symbol}"));
        }
        Some(pointer)
    }

    pub(super) fn address(&mut self, place: &Place) -> Option<Address> {
        let symbol = self.storage.symbol(place.var);
        let pointer = Location::Memory(format!("@{symbol}"), None);
        match (&self.storage.program.variable(place.var).shape, &place.subscripts[..]) {
            (Shape::Scalar, _) => Some(Address(symbol, None)),
            (Shape::Reference, _) => Some(Address(String::new(), Some(self.own(pointer, None)?))),
            (Shape::Array { .. }, _) => self.element_address(place, &symbol),
            (Shape::ArrayReference { .. }, [subscript]) => {
                let index = self.operand(subscript).and_then(|subscript| self.own(subscript, None))?;
                let descriptor = self.own(pointer, None)?;
                self.emit("S", format!("@2(R{descriptor}),R{index}"));
                self.emit("C", format!("R{index},@4(R{descriptor})"));
                self.fall_back_if(Condition::Unsigned(Relation::GreaterOrEqual));
                self.emit("SLA", format!("R{index},{}", self.storage.form(place.var).size().ilog2()));
                self.combine("A", Location::Memory(format!("*R{descriptor}"), Some(descriptor)), index);
                Some(Address(String::new(), Some(index)))
            }
            (Shape::ArrayReference { .. }, _) => None,
        }
    }

    /// Constants in the subscripts go into the address, so that neighbouring elements share one offset in a register.
    fn element_address(&mut self, place: &Place, symbol: &str) -> Option<Address> {
        let (mut terms, mut bounds, mut bytes): (Vec<Term>, _, i64) = (Vec::new(), Vec::new(), 0);
        for (subscript, [lowest, count, stride]) in place.subscripts.iter().zip(self.storage.dimensions(place.var)) {
            let (low, high) = (i32::try_from(lowest).ok()?, i32::try_from(lowest + count - 1).ok()?);
            let (base, constant) = split_constant(subscript);
            bytes += i64::from(constant - low) * i64::try_from(stride).ok().filter(|&stride| stride < 0x8000)?;
            let Some(base) = base else {
                (low..=high).contains(&constant).then_some(())?;
                continue;
            };
            // What is proved of the subscript is proved of its base.
            let known = subscript.range.binary(Binary::Subtract, Range::whole(constant.into(), constant.into()));
            terms.push((
                Expr {
                    range: base.range.meet(Range { is_whole: false, ..known }).unwrap_or(base.range),
                    ..base.clone()
                },
                stride,
            ));
            bounds.push((low - constant, high - constant));
        }
        let symbol = offset(symbol, (bytes as i16).into());
        if terms.is_empty() {
            return Some(Address(symbol, None));
        }
        let is_checked = |known: &Offset| {
            let covers = |term: usize| {
                let (range, (low, high), (least, most)) = (terms[term].0.range, bounds[term], known.bounds[term]);
                (low <= least || range.low >= low.into()) && (most <= high || range.high <= high.into())
            };
            known.terms == terms && (0..terms.len()).all(covers)
        };
        if let Some(register) = self.scratch.offsets.iter().find(|known| is_checked(known)).map(|known| known.register)
        {
            self.scratch.hold(register);
            return Some(Address(symbol, Some(register)));
        }
        let mut sum = None;
        for ((base, stride), &(low, high)) in terms.iter().zip(&bounds) {
            let value = self.subscript(base, low, high)?;
            let term = self.multiply_by(value, *stride as i16, None)?;
            match sum {
                Some(sum) => self.combine("A", Location::Register(term), sum),
                None => sum = Some(term),
            }
        }
        let is_steady = |node: &Expr| match &node.kind {
            ExprKind::Load(read) => {
                self.storage.program.variable(read.var).shape == Shape::Scalar && !self.survey.lent.contains(&read.var)
            }
            _ => true,
        };
        if terms.iter().all(|(base, _)| !base.any(&mut |node| !is_steady(node))) {
            self.scratch.offsets.push(Offset { terms, bounds, register: sum? });
        }
        Some(Address(symbol, sum))
    }

    /// A checked subscript. A sum that can't wrap round into the bounds needs no check for overflow.
    fn subscript(&mut self, base: &Expr, low: i32, high: i32) -> Option<Location> {
        let mut wrapping = base.clone();
        let reach = as_wrapping(&mut wrapping);
        if reach.low <= f64::from(high - 0x10000)
            || reach.high >= f64::from(low + 0x10000)
            || base.range.rounds_to_small()
        {
            return self.checked(base, low, high);
        }
        let value = self.operand(&wrapping)?;
        self.check(value, if reach.rounds_to_small() { small(base) } else { Range::SMALL }, low, high)
    }
}

/// A subscript as an expression, if any, plus a constant.
fn split_constant(subscript: &Expr) -> (Option<&Expr>, i32) {
    let plus = |(base, constant), more: i16| (base, constant + i32::from(more));
    match (&subscript.kind, subscript.as_int()) {
        (_, Some(constant)) => (None, constant.into()),
        (ExprKind::Binary(op, left, right), _) => match (op, left.as_int(), right.as_int()) {
            (Binary::Add, _, Some(more @ -999..=999)) => plus(split_constant(left), more),
            (Binary::Subtract, _, Some(less @ -999..=999)) => plus(split_constant(left), -less),
            (Binary::Add, Some(more @ -999..=999), _) => plus(split_constant(right), more),
            _ => (Some(subscript), 0),
        },
        _ => (Some(subscript), 0),
    }
}

/// Marks the sums at the top of an expression as fitting, and gives the true range of the whole.
fn as_wrapping(expr: &mut Expr) -> Range {
    if expr.as_remainder().is_some() {
        return small(expr);
    }
    let ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), left, right) = &mut expr.kind else {
        return small(expr);
    };
    let reach = as_wrapping(left).binary(*op, as_wrapping(right));
    expr.range = Range::SMALL;
    reach
}
