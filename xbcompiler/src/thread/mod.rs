//! Threaded code: each operation is a routine's address followed by its operands.

mod baking;
mod expr;
mod fetches;
mod fraction_tests;
mod item;
mod phrases;
mod stubs;

use std::collections::BTreeSet;

pub use baking::bake;
pub use fetches::direct_call;
pub use item::{Item, Operand, Operation, Value};
pub use phrases::extract_phrases;
pub use stubs::{Stub, Stubs};

use foldhash::HashMap;

use crate::builtins::{Effects, Kind, Op, ops};
use crate::ir::{Argument, Binary, Expr, ExprKind, InstrKind, Place, Relation, Shape, Var};
use crate::runtime::QUICK;
use crate::storage::{Form, Storage};

/// How many word, slot and string temporaries there are.
pub type Temporaries = [usize; 3];
pub const TEMPORARIES: [(&str, usize); 3] = [("W", 4), ("N", 8), ("S", 260)];

pub struct Generator<'a> {
    storage: &'a Storage<'a>,
    data_offsets: &'a [usize],
    /// Whether every item that reads as a number is laid out as an integer or is plainly no integer.
    data_is_plain: bool,
    items: Vec<Item>,
    in_use: Temporaries,
    pub most_used: Temporaries,
    pub descriptors: BTreeSet<Var>,
    /// The labels of each statement's start and of where RETURN NEXT goes on.
    pub statements: HashMap<String, String>,
    /// The variables that are in native code's registers.
    pub registers: HashMap<Var, u8>,
}

impl<'a> Generator<'a> {
    pub fn new(storage: &'a Storage<'a>, data_offsets: &'a [usize], data_is_plain: bool) -> Generator<'a> {
        let (items, in_use, most_used, descriptors, statements, registers) = Default::default();
        Generator { storage, data_offsets, data_is_plain, items, in_use, most_used, descriptors, statements, registers }
    }

    /// The operations of one instruction, which jumps to `targets` in place of its own labels.
    pub fn instruction(&mut self, kind: &InstrKind, targets: &[String]) -> Vec<Item> {
        match kind {
            InstrKind::Assign(place, value) => self.assign(place, value),
            InstrKind::Call(op, arguments)
                if op.may(Effects::PRINTS) && kind.expressions().into_iter().any(Expr::may_warn) =>
            {
                self.emit(ops::BEGIN_ITEM, []);
                self.call(op, arguments);
                self.emit(ops::END_ITEM, []);
            }
            InstrKind::Call(op, arguments) => self.call(op, arguments),
            InstrKind::Bind(reference, place) => self.bind(*reference, place),
            InstrKind::Restore(item) => self.emit(ops::RESTORE, [Value::word(self.data_offsets[*item])]),
            InstrKind::Jump(_) => self.emit(ops::JUMP, [Value::label(&targets[0])]),
            InstrKind::Branch { condition, when, .. } => self.branch(condition, *when, Value::label(&targets[0])),
            InstrKind::Switch { selector, targets: own, is_call } => {
                let targets: Vec<String> =
                    if *is_call { own.iter().map(ToString::to_string).collect() } else { targets.into() };
                let count = i16::try_from(targets.len()).unwrap_or(i16::MAX);
                let check = Some((1, count)).filter(|_| !selector.range.within(1.0, count.into()));
                let mut operands = vec![Operand { check, ..self.value(selector).into() }];
                operands.extend(is_call.then(|| Operand::from(Value::word(2 * targets.len()))));
                let op = if *is_call { ops::SWITCH_GOSUB } else { ops::SWITCH };
                self.items.extend([Item::Operation(Operation { op, operands }), Item::addresses(targets)]);
            }
            InstrKind::Gosub(target) => self.emit(ops::GOSUB, [Value::label(target)]),
            InstrKind::Return => self.emit(ops::RETURN, []),
            InstrKind::Leave(exit) => self.items.push(Item::addresses([exit.routine()])),
            InstrKind::Restart(target) => self.emit(ops::RESTART, [Value::label(target)]),
            InstrKind::Label(_)
            | InstrKind::Statement { .. }
            | InstrKind::For { .. }
            | InstrKind::Next(_)
            | InstrKind::CallSub(..) => {}
        }
        self.finish()
    }

    fn finish(&mut self) -> Vec<Item> {
        self.in_use = Temporaries::default();
        std::mem::take(&mut self.items)
    }

    fn emit(&mut self, op: &'static Op, values: impl IntoIterator<Item = Value>) {
        let operands = values.into_iter().map(Operand::from).collect();
        self.items.push(Item::Operation(Operation { op, operands }));
    }

    fn assign(&mut self, place: &Place, value: &Expr) {
        let destination = self.place(place);
        let is_here = |expr: &Expr| matches!(&expr.kind, ExprKind::Load(read) if read == place) && expr.is_repeatable();
        let increase = value.as_binary(Binary::Add).filter(|(first, _)| is_here(first)).map(|(_, amount)| amount);
        match (self.storage.form(place.var), increase) {
            (Form::Cell, _) => {
                let appended = value
                    .as_call(ops::CONCATENATE)
                    .filter(|parts| is_here(&parts[0]) && !self.storage.has_far_strings)
                    .map(|parts| &parts[1]);
                if let (Some([first, second]), None) = (value.as_call(ops::CONCATENATE), appended)
                    && self.storage.program.flags.contains(QUICK)
                    && !self.storage.has_far_strings
                {
                    let operands = [self.value(first), self.value(second), destination];
                    return self.emit(ops::STRING_JOIN, operands);
                }
                let op = match value.kind {
                    ExprKind::Text(_) if self.storage.has_far_strings => ops::FAR_POINT,
                    ExprKind::Text(_) => ops::STRING_POINT,
                    _ if self.storage.can_share(place, value) => ops::STRING_SHARE,
                    _ if appended.is_some() => ops::STRING_APPEND,
                    _ => self.string_set(),
                };
                let text = self.value(appended.unwrap_or(value));
                self.emit(op, [text, destination]);
            }
            (Form::Word | Form::Tagged, Some(amount)) if amount.range.is_small() && value.range.is_small() => {
                let amount = self.value(amount);
                self.emit(ops::INT_INCREASE, [amount, destination]);
            }
            (form, increase) => {
                match increase.filter(|_| form == Form::Slot && !value.range.is_small()) {
                    Some(amount) => {
                        let amount = self.slot(amount);
                        self.emit(ops::NUMBER_INCREASE, [amount, destination.clone()]);
                    }
                    None => self.store(value, destination.clone()),
                }
                if !value.range.is_small() {
                    self.note_fraction(place.var, destination);
                }
            }
        }
    }

    fn string_set(&self) -> &'static Op {
        if self.storage.has_far_strings { ops::FAR_SET } else { ops::STRING_SET }
    }

    fn note_fraction(&mut self, var: Var, stored: Value) {
        if self.storage.watched.contains(&var) {
            self.emit(ops::NOTE_FRACTION, [stored, Value::label(self.storage.guards(var))]);
        }
    }

    fn call(&mut self, op: &'static Op, arguments: &[Argument]) {
        let mut strings = Vec::new();
        let mut copies = Vec::new();
        let mut operands = Vec::new();
        for (param, argument) in op.supplied().zip(arguments) {
            operands.push(match argument {
                Argument::Value(value) => self.operand(param.kind, value),
                Argument::Label(label) => Operand::from(Value::label(label)),
                Argument::Out(var) => {
                    let place = self.place(&(*var).into());
                    let value = match param.kind {
                        Kind::OutText => strings.push_mut((self.temporary(Form::Cell), place)).0.clone(),
                        kind if self.can_store_directly(op, kind, &place) => place,
                        Kind::OutNumber => copies.push_mut((self.temporary(Form::Slot), place)).0.clone(),
                        _ => copies.push_mut((self.temporary(Form::Tagged), place)).0.clone(),
                    };
                    Operand::from(value)
                }
            });
        }
        self.items.push(Item::Operation(Operation { op, operands }));
        strings.into_iter().for_each(|(text, cell)| self.emit(self.string_set(), [text, cell]));
        copies.into_iter().for_each(|(result, place)| self.copy(result, place));
        for (param, argument) in op.supplied().zip(arguments) {
            if let (Kind::OutNumber, Argument::Out(var)) = (param.kind, argument) {
                let place = self.place(&(*var).into());
                self.note_fraction(*var, place);
            }
        }
    }

    /// Whether a routine may be given the destination itself. Storing an integer in a slot starts by clearing its first
    /// word, and a routine that fails may have stored something.
    fn can_store_directly(&self, op: &Op, result: Kind, destination: &Value) -> bool {
        let is_slot = matches!(destination, Value::Direct(_, Form::Slot) | Value::Indirect(_, Form::Slot));
        let may_be_seen_failing = self.storage.program.traps_errors && !op.is_pure();
        match result {
            Kind::OutNumber => {
                is_slot && !(may_be_seen_failing && op.params.iter().all(|param| param.kind != Kind::Number))
            }
            _ => !is_slot || !may_be_seen_failing && op.params.iter().all(|param| param.kind != Kind::Number),
        }
    }

    fn bind(&mut self, reference: Var, place: &Place) {
        let is_array = place.subscripts.is_empty() && self.storage.program.variable(place.var).shape.dimensions() > 0;
        let address = match if is_array { self.descriptor(place.var) } else { self.place(place) } {
            Value::Direct(address, Form::Tagged) => Value::Symbol(address.plus(2)),
            Value::Direct(address, _) => Value::Symbol(address),
            Value::Indirect(pointer, _) => Value::Direct(pointer, Form::Word),
            other => other,
        };
        self.emit(ops::INT_MOVE, [address, Value::Direct(self.storage.address(reference), Form::Word)]);
    }

    fn branch(&mut self, condition: &Expr, when: bool, target: Value) {
        let zero = Expr::int(0);
        let (relation, left, right) = match &condition.kind {
            ExprKind::Compare(relation, left, right) => (relation.when(when), &**left, &**right),
            _ => (Relation::NotEqual.when(when), condition, &zero),
        };
        if self.storage.program.is_string(left) || !left.range.is_small() || !right.range.is_small() {
            return self.test(relation as i16, left, right, |_| target);
        }
        let (a, b) = (self.value(left), self.value(right));
        match relation {
            Relation::Equal if right.as_int() == Some(0) => self.emit(ops::IF_ZERO, [a, target]),
            Relation::NotEqual if right.as_int() == Some(0) => self.emit(ops::IF_NONZERO, [a, target]),
            Relation::Equal => self.emit(ops::IF_EQUAL, [a, b, target]),
            Relation::NotEqual => self.emit(ops::IF_UNEQUAL, [a, b, target]),
            Relation::Less => self.emit(ops::IF_LESS, [a, b, target]),
            Relation::Greater => self.emit(ops::IF_LESS, [b, a, target]),
            Relation::GreaterOrEqual => self.emit(ops::IF_NOT_LESS, [a, b, target]),
            Relation::LessOrEqual => self.emit(ops::IF_NOT_LESS, [b, a, target]),
        }
    }

    /// One operation for a loop's step and test, if that is what the two instructions are.
    pub fn fused_next(&mut self, first: &InstrKind, second: &InstrKind, target: &str) -> Option<Vec<Item>> {
        let (InstrKind::Assign(place, sum), InstrKind::Branch { condition, when, .. }) = (first, second) else {
            return None;
        };
        let (Some((counter, step)), ExprKind::Compare(relation, tested, limit)) =
            (sum.as_binary(Binary::Add), &condition.kind)
        else {
            return None;
        };
        let var = place.var;
        let is_plain =
            |expr: &Expr| expr.is_leaf() && expr.as_var().is_none_or(|other| self.storage.ranges.class(other) != var);
        let is_counter = counter.as_var() == Some(var) && tested.as_var() == Some(var);
        let is_watched = self.storage.watched.contains(&var);
        if !is_counter
            || self.storage.program.variable(var).shape != Shape::Scalar
            || is_watched
            || !is_plain(step)
            || !is_plain(limit)
        {
            return None;
        }
        let (relation, counter, target) = (relation.when(*when), self.place(place), Value::label(target));
        if self.storage.form(var) == Form::Slot {
            let operands = [counter, self.slot(step), self.slot(limit), target, Value::Baked(relation as i16)];
            self.emit(ops::NUMBER_NEXT, operands);
            return Some(self.finish());
        }
        let op = match relation {
            _ if !step.range.is_small() || !limit.range.is_small() => return None,
            Relation::LessOrEqual if step.as_int() == Some(1) => ops::NEXT_BY_ONE,
            Relation::LessOrEqual => ops::NEXT_UP,
            Relation::GreaterOrEqual => ops::NEXT_DOWN,
            _ => return None,
        };
        let step = (op != ops::NEXT_BY_ONE).then(|| self.value(step));
        let limit = self.value(limit);
        self.emit(op, [counter].into_iter().chain(step).chain([limit, target]));
        Some(self.finish())
    }
}
