//! Where variables and array elements are, for native code.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::Condition;
use super::emitter::{Emitter, register};
use super::expr::{Location, small};
use super::held::Held;
use super::offsets::{Address, Term};
use super::scratch::Register;
use crate::ir::{Binary, Expr, ExprKind, Place, Relation, Shape, Var, XbError};
use crate::ranges::Range;
use crate::storage::Form;

const BAD_SUBSCRIPT: Option<XbError> = Some(XbError::BadSubscript);

impl Emitter<'_, '_> {
    /// The word that holds a number as an integer; and, in a slot, the word that is 0 if it does.
    pub fn element(&mut self, place: &Place) -> Option<(Location, Option<Operand>)> {
        let (var, form) = (place.var, self.storage.form(place.var));
        let address = self.address(place).filter(|_| form != Form::Cell)?;
        if self.storage.program.variable(var).shape == Shape::Scalar {
            self.use_of(Held::Variable(var));
        }
        let in_memory = || Location::Memory(address.operand(if form == Form::Word { 0 } else { 2 }));
        Some((
            self.register_of(var).map_or_else(in_memory, Location::Register),
            (form == Form::Slot).then(|| address.operand(0)),
        ))
    }

    /// A register with the address of an element.
    pub fn pointer(&mut self, place: &Place) -> Option<Register> {
        let Address(base, offset) = self.address(place)?;
        let Some(offset) = offset else {
            let pointer = self.scratch.take(1)?;
            self.emit_on(Op::Li, pointer, base);
            return Some(pointer);
        };
        let pointer = self.own(Location::Register(offset), None)?;
        if base != Word::default() {
            self.emit_on(Op::Ai, pointer, base);
        }
        Some(pointer)
    }

    /// Points a reference at an element.
    pub fn bind(&mut self, reference: Var, place: &Place) -> Option<()> {
        let pointer = self.pointer(Some(place).filter(|place| !place.subscripts.is_empty())?)?;
        self.emit(Op::Mov, [register(pointer), Operand::Symbolic(self.storage.address(reference))]);
        Some(())
    }

    pub fn address(&mut self, place: &Place) -> Option<Address> {
        let home = self.storage.address(place.var);
        let pointer = Location::Memory(Operand::Symbolic(home.clone()));
        match (&self.storage.program.variable(place.var).shape, &place.subscripts[..]) {
            _ if self.storage.register(place.var).is_some() => None,
            (Shape::Scalar, _) => Some(Address(home, None)),
            (Shape::Reference, _) => Some(Address(Word::default(), Some(self.own(pointer, None)?))),
            (Shape::Array { .. }, _) => self.element_address(place, &home),
            (Shape::ArrayReference { .. }, [subscript]) => {
                let index =
                    self.rounded(subscript).and_then(|it| self.operand(&it)).and_then(|it| self.own(it, None))?;
                let descriptor = self.own(pointer, None)?;
                self.emit(Op::S, [Operand::Indexed(2.into(), descriptor), register(index)]);
                if !self.storage.program.integer_dialect {
                    self.emit(Op::C, [register(index), Operand::Indexed(4.into(), descriptor)]);
                    self.fail_if(Condition::Unsigned(Relation::GreaterOrEqual), BAD_SUBSCRIPT);
                }
                self.emit_on(Op::Sla, index, self.storage.form(place.var).size().ilog2() as i16);
                self.combine(Op::A, Location::Memory(Operand::Indirect(descriptor)), index);
                Some(Address(Word::default(), Some(index)))
            }
            (Shape::ArrayReference { .. }, _) => None,
        }
    }

    /// Constants in the subscripts go into the address, so that neighbouring elements share one offset in a register.
    fn element_address(&mut self, place: &Place, home: &Word) -> Option<Address> {
        let (mut terms, mut bytes) = (Vec::new(), 0);
        for (subscript, [lowest, count, stride]) in place.subscripts.iter().zip(self.storage.dimensions(place.var)) {
            let (low, high) = (i32::try_from(lowest).ok()?, i32::try_from(lowest + count - 1).ok()?);
            let (subscript, stride) = (self.rounded(subscript)?, u16::try_from(stride).ok()?);
            let (base, constant) = split_constant(&subscript);
            bytes += i64::from(constant - low) * i64::from(stride);
            let Some(base) = base else {
                (low..=high).contains(&constant).then_some(())?;
                continue;
            };
            // What is proved of the subscript is proved of its base.
            let known = subscript.range.binary(Binary::Subtract, Range::whole(constant.into(), constant.into()));
            let range = base.range.meet(Range { low: known.low, high: known.high, ..Range::ANY }).unwrap_or(base.range);
            terms.push(Term {
                base: Expr { range, ..base.clone() },
                stride,
                bounds: (low - constant, high - constant),
            });
        }
        match terms.is_empty() {
            true => Some(Address(home.plus(bytes as i16), None)),
            false => self.indexed(place.var, bytes as i16, &terms),
        }
    }

    /// A checked subscript. A sum that can't wrap round into the bounds needs no check for overflow.
    pub fn subscript(&mut self, base: &Expr, (low, high): (i32, i32)) -> Option<Location> {
        let is_checked =
            |&(var, (least, most)): &(Var, (i32, i32))| base.as_var() == Some(var) && least >= low && most <= high;
        if self.storage.program.integer_dialect || self.doubts.checked.iter().any(is_checked) {
            return self.operand(base);
        }
        self.doubts.checked.extend(base.as_var().map(|var| (var, (low, high))));
        let mut wrapping = base.clone();
        let reach = as_wrapping(&mut wrapping);
        let may_wrap_in = reach.low <= f64::from(high - 0x10000) || reach.high >= f64::from(low + 0x10000);
        let (expr, known) = match may_wrap_in || base.range.rounds_to_small() {
            true => (base, base.range),
            false => (&wrapping, if reach.rounds_to_small() { base.range } else { Range::SMALL }),
        };
        let value = self.operand(expr)?;
        self.check(value, known, (low, high), BAD_SUBSCRIPT)
    }
}

/// A subscript as an expression, if any, plus a constant.
pub fn split_constant(subscript: &Expr) -> (Option<&Expr>, i32) {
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
        return small(expr.range);
    }
    let ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), left, right) = &mut expr.kind else {
        return small(expr.range);
    };
    let reach = as_wrapping(left).binary(*op, as_wrapping(right));
    expr.range = Range::SMALL;
    reach
}
