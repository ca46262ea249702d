//! Expressions as threaded operations, with their intermediate values in temporaries.

use tms9900::symbolic::Word;

use super::fraction_tests::fraction_test;
use super::{Generator, Item, Operand, Operation, TEMPORARIES, Value};
use crate::builtins::{Kind, Op, ops};
use crate::ir::{Binary, Expr, ExprKind, Place, Shape, Unary, Var, XbError};
use crate::storage::{Form, in_workspace};

/// In DECIDE's condition: store the truth value instead of jumping.
const AS_VALUE: i16 = i16::MIN;

impl Generator<'_> {
    pub(super) fn temporary(&mut self, form: Form) -> Value {
        let pool = match form {
            Form::Word | Form::Tagged => 0,
            Form::Slot => 1,
            Form::Cell => 2,
        };
        self.in_use[pool] += 1;
        self.most_used[pool] = self.most_used[pool].max(self.in_use[pool]);
        Value::Direct(Word::named(format!("{}_{}", TEMPORARIES[pool].0, self.in_use[pool])), form)
    }

    /// Where the expression's value is, once the operations for it have run.
    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let value = match (&expr.kind, expr.as_call(ops::LENGTH)) {
            (ExprKind::Number(value), _) => Value::Number(*value),
            (ExprKind::Text(text), _) => Value::Text(text.clone()),
            (ExprKind::Load(place), _)
                if self.storage.has_far_strings
                    && !self.is_slice(place.var)
                    && self.storage.program.is_string(expr) =>
            {
                let before = self.in_use;
                let cell = self.place(place);
                self.in_use = before;
                let near = self.temporary(Form::Cell);
                self.emit(ops::FAR_FETCH, [cell, near.clone()]);
                near
            }
            (ExprKind::Load(place), _) => self.place(place),
            (_, Some([string]))
                if let Some(var) = string.as_var()
                    && self.storage.program.variable(var).shape == Shape::Scalar =>
            {
                Value::Direct(self.storage.address(var).plus(2), Form::Word)
            }
            _ => self.compute(expr, None),
        };
        match value {
            // A whole 16-bit number is always held as an integer.
            Value::Direct(slot, Form::Slot) if expr.range.is_small() => Value::Direct(slot, Form::Tagged),
            value => value,
        }
    }

    /// Native code has cut it out of a constant.
    fn is_slice(&self, var: Var) -> bool {
        self.storage.register(var).is_some() && self.storage.program.variable(var).shape == Shape::Scalar
    }

    /// The same, in a form that can be read as a slot.
    pub(super) fn slot(&mut self, expr: &Expr) -> Value {
        match self.value(expr) {
            word @ (Value::Direct(_, Form::Word) | Value::Indirect(_, Form::Word)) => {
                let tagged = self.temporary(Form::Tagged);
                self.emit(ops::INT_MOVE, [word, tagged.clone()]);
                tagged
            }
            value => value,
        }
    }

    pub(super) fn operand(&mut self, kind: Kind, expr: &Expr) -> Operand {
        let value = match &expr.kind {
            _ if kind == Kind::Number => self.slot(expr),
            // Fetching an integer operand rounds it, with this very error.
            ExprKind::Round(inner, XbError::BadValue) if kind.bounds().is_some() => self.value(inner),
            _ => self.value(expr),
        };
        let is_needed = |&(low, high): &(i16, i16)| {
            (low, high) != (i16::MIN, i16::MAX)
                && !expr.range.within(low.into(), high.into())
                && !self.storage.program.integer_dialect
        };
        Operand { check: kind.bounds().filter(is_needed), ..value.into() }
    }

    pub(super) fn descriptor(&mut self, array: Var) -> Value {
        match self.storage.program.variable(array).shape {
            Shape::ArrayReference { .. } => Value::Indirect(self.storage.address(array), Form::Word),
            _ => {
                self.descriptors.insert(array);
                Value::label(self.storage.descriptor(array))
            }
        }
    }

    pub(super) fn place(&mut self, place: &Place) -> Value {
        let (storage, var) = (self.storage, place.var);
        let (symbol, form) = (storage.address(var), storage.form(var));
        if let Some(&register) = self.registers.get(&var).filter(|_| form != Form::Slot) {
            return Value::Direct(in_workspace(register, 0), Form::Word);
        }
        let constants: Option<Vec<i16>> = place.subscripts.iter().map(Expr::as_int).collect();
        match (&storage.program.variable(var).shape, constants) {
            (Shape::Reference, _) => return Value::Indirect(symbol, form),
            (_, Some(subscripts)) if storage.program.is_within_bounds(place) => {
                let steps = subscripts.iter().zip(storage.dimensions(var));
                let bytes: usize =
                    steps.map(|(&subscript, [lowest, _, stride])| (subscript as usize - lowest) * stride).sum();
                return Value::Direct(symbol.plus(bytes as i16), form);
            }
            _ => {}
        }
        let before = self.in_use;
        let mut subscripts: Vec<Value> = place.subscripts.iter().map(|subscript| self.value(subscript)).collect();
        let further = subscripts.split_off(if subscripts.len() == 2 { 2 } else { 1 });
        if further.is_empty() {
            self.in_use = before;
        }
        let (descriptor, pointer) = (self.descriptor(var), self.temporary(Form::Tagged));
        let op = if subscripts.len() == 2 { ops::ELEMENT2 } else { ops::ELEMENT };
        self.emit(op, subscripts.into_iter().chain([descriptor, pointer.clone()]));
        for subscript in further {
            self.emit(ops::ELEMENT_FURTHER, [subscript, pointer.clone()]);
        }
        let Value::Direct(pointer, _) = pointer else { unreachable!("a temporary has an address") };
        Value::Indirect(pointer.plus(2), form)
    }

    /// Evaluates a number into a variable or an element.
    pub(super) fn store(&mut self, expr: &Expr, destination: Value) {
        let result = match expr.kind {
            ExprKind::Number(_) | ExprKind::Load(_) => self.value(expr),
            _ => self.compute(expr, Some(&destination)),
        };
        match result {
            _ if result == destination => {}
            Value::Direct(slot, Form::Slot) if expr.range.is_small() => {
                self.copy(Value::Direct(slot, Form::Tagged), destination)
            }
            result => self.copy(result, destination),
        }
    }

    pub(super) fn copy(&mut self, from: Value, to: Value) {
        let is_slot = |value: &Value| match value {
            Value::Number(number) => number.to_i16().is_none(),
            value => matches!(value, Value::Direct(_, Form::Slot) | Value::Indirect(_, Form::Slot)),
        };
        self.emit(if is_slot(&from) && is_slot(&to) { ops::NUMBER_MOVE } else { ops::INT_MOVE }, [from, to]);
    }

    /// Compares two values, and acts as the runtime's DECIDE does on `condition` and the target.
    pub(super) fn test(&mut self, condition: i16, left: &Expr, right: &Expr, target: impl FnOnce(&mut Self) -> Value) {
        let before = self.in_use;
        if let Some((op, parts)) = fraction_test(self.storage.program, condition & !AS_VALUE, left, right) {
            let operands = op.supplied().zip(parts).map(|(param, part)| self.operand(param.kind, part).value);
            let operands: Vec<Value> = operands.collect();
            self.in_use = before;
            let target = target(self);
            return self.emit(op, operands.into_iter().chain([target, Value::Baked(condition)]));
        }
        let (op, a, b) = match left.range.is_small() && right.range.is_small() {
            _ if self.storage.program.is_string(left) => (ops::STRING_TEST, self.value(left), self.value(right)),
            true => (ops::INT_TEST, self.value(left), self.value(right)),
            false => (ops::NUMBER_TEST, self.slot(left), self.slot(right)),
        };
        self.in_use = before;
        let target = target(self);
        self.emit(op, [a, b, target, Value::Baked(condition)]);
    }

    /// Emits the operation at the top of an expression. The result goes to `wanted` if it can, else to a temporary.
    fn compute(&mut self, expr: &Expr, wanted: Option<&Value>) -> Value {
        if let ExprKind::Compare(relation, left, right) = &expr.kind {
            let mut result = None;
            self.test(*relation as i16 | AS_VALUE, left, right, |this| {
                result.insert(this.temporary(Form::Tagged)).clone()
            });
            return result.expect("the test asked for its target");
        }
        let before = self.in_use;
        let (op, arguments, extra) = self.choose(expr);
        let mut operands: Vec<Operand> = Vec::new();
        for (param, argument) in op.supplied().zip(arguments) {
            // Settling seldom changes a number, so it is quickest where that already is.
            if let Some(slot @ Value::Direct(_, Form::Slot)) = wanted
                && op == ops::SETTLE
                && operands.is_empty()
                && !self.storage.program.traps_errors
            {
                self.store(argument, slot.clone());
                operands.push(slot.clone().into());
                continue;
            }
            operands.push(self.operand(param.kind, argument));
            // A string result may share a temporary with the first operand only.
            if op.gives_string() {
                self.in_use[2] = self.in_use[2].max(before[2] + 1);
            }
        }
        self.in_use = before;
        let kind = op.result().expect("an expression's routine has a result");
        let result = match (kind, wanted) {
            (Kind::OutText, _) => self.temporary(Form::Cell),
            (_, Some(wanted)) if self.can_store_directly(op, kind, wanted) => wanted.clone(),
            (Kind::OutNumber, _) => self.temporary(Form::Slot),
            _ => self.temporary(Form::Tagged),
        };
        operands.extend(extra.into_iter().chain([result.clone()]).map(Operand::from));
        self.items.push(Item::Operation(Operation { op, operands }));
        result
    }

    /// The routine for a node, the expressions that it takes, and a further operand that is none.
    fn choose<'e>(&self, expr: &'e Expr) -> (&'static Op, Vec<&'e Expr>, Option<Value>) {
        let is_small = expr.range.is_small() && expr.children().all(|child| child.range.is_small());
        let by_size = |small, any| if is_small { small } else { any };
        let op = match &expr.kind {
            ExprKind::Unary(Unary::Abs, _) => by_size(ops::INT_ABS, ops::NUMBER_ABS),
            ExprKind::Unary(Unary::Sign, _) => by_size(ops::INT_SIGN, ops::NUMBER_SIGN),
            ExprKind::Unary(Unary::Floor, _) => by_size(ops::INT_MOVE, ops::NUMBER_FLOOR),
            ExprKind::Round(_, XbError::BadValue) => ops::INT_MOVE,
            ExprKind::Round(value, error) => {
                return (ops::NUMBER_ROUND, vec![value], Some(Value::label(error.routine())));
            }
            ExprKind::Binary(op, left, right) => match (op, right.as_int()) {
                (Binary::FloorDivide, Some(divisor @ 2..)) if is_small && divisor.count_ones() == 1 => {
                    return (ops::INT_SHIFT_RIGHT, vec![left], Some(Value::word(divisor.ilog2() as usize)));
                }
                (Binary::FloorDivide, _) => by_size(ops::INT_DIVIDE, ops::NUMBER_FLOOR_DIVIDE),
                (Binary::Add, _) => by_size(ops::INT_ADD, ops::NUMBER_ADD),
                (Binary::Subtract, _) if !is_small && left.as_int() == Some(0) => {
                    return (ops::NUMBER_NEGATE, vec![right], None);
                }
                (Binary::Subtract, _) => by_size(ops::INT_SUBTRACT, ops::NUMBER_SUBTRACT),
                // Doubling by addition rounds the same, and may save linking the multiplication.
                (Binary::Multiply, factor)
                    if !is_small && left.is_leaf() && right.is_leaf() && [factor, left.as_int()].contains(&Some(2)) =>
                {
                    let doubled = if factor == Some(2) { left } else { right };
                    return (ops::NUMBER_ADD, vec![doubled, doubled], None);
                }
                (Binary::Multiply, _) if !is_small && left.range.is_small() && right.range.is_small() => {
                    ops::WIDE_MULTIPLY
                }
                (Binary::Multiply, _) if !is_small && right.range.is_small() => ops::NUMBER_SCALE,
                (Binary::Multiply, _) if !is_small && left.range.is_small() && left.is_leaf() => {
                    return (ops::NUMBER_SCALE, vec![right, left], None);
                }
                (Binary::Multiply, _) => by_size(ops::INT_MULTIPLY, ops::NUMBER_MULTIPLY),
                (Binary::Divide, _) => ops::DIVIDE,
                (Binary::Max, _) => by_size(ops::INT_MAX, ops::NUMBER_MAX),
                (Binary::Min, _) => by_size(ops::INT_MIN, ops::NUMBER_MIN),
                (Binary::And, _) => ops::INT_AND,
                (Binary::Or, _) => ops::INT_OR,
                (Binary::Xor, _) => ops::INT_XOR,
            },
            ExprKind::Call(op, _) if *op == ops::READ_NUMBER && expr.range.is_small() && self.data_is_plain => {
                ops::READ_INT
            }
            ExprKind::Call(op, _) => op,
            ExprKind::Number(_) | ExprKind::Text(_) | ExprKind::Load(_) | ExprKind::Compare(..) => {
                unreachable!("these need no routine of their own")
            }
        };
        (op, expr.children().collect(), None)
    }
}
