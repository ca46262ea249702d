//! Threaded code: each operation is a routine's address followed by its operands.

mod baking;
mod expr;
mod phrases;
mod stubs;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use baking::{bake, own_stubs};
pub use phrases::extract_phrases;
use runtime9900::Real;
pub use stubs::{Stubs, bytes_directive};

use crate::builtins::{Effects, Kind, Op, ops};
use crate::debug_info::{ENTRY_BYTES, Site};
use crate::ir::{Argument, Binary, Expr, ExprKind, InstrKind, Place, Relation, Shape, Var};
use crate::storage::{Form, Storage, offset};

#[derive(Clone, Debug)]
pub enum Item {
    Label(String),
    /// What follows belongs to this line.
    Line(Site),
    Operation(Operation),
    Words(Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Operation {
    pub op: &'static Op,
    /// One for each supplied parameter.
    pub operands: Vec<Operand>,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub value: Value,
    /// The bounds that the value is not proved to keep.
    pub check: Option<(i16, i16)>,
    /// Whether its word is in the stub instead of the thread.
    pub is_baked: bool,
}

impl From<Value> for Operand {
    fn from(value: Value) -> Operand {
        Operand { value, check: None, is_baked: false }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Number(Real),
    Text(Vec<u8>),
    /// An address or other word, passed as it is.
    Symbol(String),
    /// A constant that goes in the stub instead of the thread.
    Baked(i16),
    Direct(String, Form),
    /// Through the word at this address.
    Indirect(String, Form),
}

impl Item {
    pub fn size(&self) -> usize {
        let size = |operand: &Operand| match &operand.value {
            Value::Baked(_) => 0,
            _ if operand.is_baked => 0,
            Value::Text(text) => (text.len() + 2) & !1,
            _ => 2,
        };
        match self {
            Item::Label(_) | Item::Line(_) => 0,
            Item::Operation(operation) => 2 + operation.operands.iter().map(size).sum::<usize>(),
            Item::Words(words) => 2 * words.len(),
        }
    }
}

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
}

/// The label of an instruction, where native code comes back to the thread.
pub fn position_label(at: usize) -> String {
    format!("T_{at}")
}

impl<'a> Generator<'a> {
    pub fn new(storage: &'a Storage<'a>, data_offsets: &'a [usize], data_is_plain: bool) -> Generator<'a> {
        let (items, in_use, most_used, descriptors, statements) = Default::default();
        Generator { storage, data_offsets, data_is_plain, items, in_use, most_used, descriptors, statements }
    }

    /// The whole program. Native code is entered before the instructions in `entries`, and leaves to those in `exits`.
    pub fn program(&mut self, entries: &BTreeMap<usize, String>, exits: &BTreeSet<usize>) -> Vec<Item> {
        let program = self.storage.program;
        let (mut at, mut line) = (0, None);
        while let Some(instr) = program.code.get(at) {
            if !matches!(instr.kind, InstrKind::Label(_)) && line.replace(instr.line) != Some(instr.line) {
                let start = Some(if entries.contains_key(&at) { ENTRY_BYTES } else { 0 });
                self.items.push(Item::Line(Site { line: instr.line, start, native: None, overlay: 0 }));
            }
            if let Some(entry) = entries.get(&at) {
                self.emit(ops::ENTER_NATIVE, [Value::Symbol(entry.clone())]);
            }
            if exits.contains(&at) {
                self.items.push(Item::Label(position_label(at)));
            }
            let follower =
                program.code.get(at + 1).filter(|next| next.line == instr.line && !exits.contains(&(at + 1)));
            let loops_at_once =
                |target| at > 0 && matches!(program.code[at - 1].kind, InstrKind::Label(label) if label == target);
            match &instr.kind {
                InstrKind::Jump(target) if loops_at_once(*target) && !entries.contains_key(&at) => {
                    self.emit(ops::LOOP_FOREVER, [])
                }
                InstrKind::Label(label) if Some(*label) == program.defs => {
                    self.items.extend([Item::Label(label.to_string()), Item::Label("DEF_THREAD".into())]);
                }
                InstrKind::Statement { resume } => {
                    self.statements.insert(format!("STATEMENT_{at}"), resume.to_string());
                    self.items.push(Item::Label(format!("STATEMENT_{at}")));
                }
                kind if follower.is_some_and(|next| self.fused_next(kind, &next.kind)) => at += 1,
                kind => self.instruction(kind),
            }
            at += 1;
        }
        std::mem::take(&mut self.items)
    }

    /// The thread for one instruction of native code. A branch goes to `target` instead of its own.
    pub fn fragment(&mut self, kind: &InstrKind, target: &str) -> Vec<Item> {
        match kind {
            InstrKind::Branch { condition, when, .. } => self.branch(condition, *when, target.into()),
            kind => self.instruction(kind),
        }
        self.in_use = Temporaries::default();
        std::mem::take(&mut self.items)
    }

    fn instruction(&mut self, kind: &InstrKind) {
        let symbol = |label: &crate::ir::Label| Value::Symbol(label.to_string());
        match kind {
            InstrKind::Label(label) => self.items.push(Item::Label(label.to_string())),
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
            InstrKind::Restore(item) => self.emit(ops::RESTORE, [Value::Symbol(self.data_offsets[*item].to_string())]),
            InstrKind::Jump(target) => self.emit(ops::JUMP, [symbol(target)]),
            InstrKind::Branch { condition, when, target } => self.branch(condition, *when, target.to_string()),
            InstrKind::Switch { selector, targets, is_call } => {
                let count = i16::try_from(targets.len()).unwrap_or(i16::MAX);
                let check = Some((1, count)).filter(|_| !selector.range.within(1.0, count.into()));
                let mut operands = vec![Operand { check, ..self.value(selector).into() }];
                operands.extend(is_call.then(|| Operand::from(Value::Symbol((2 * targets.len()).to_string()))));
                let op = if *is_call { ops::SWITCH_GOSUB } else { ops::SWITCH };
                let table = targets.iter().map(ToString::to_string).collect();
                self.items.extend([Item::Operation(Operation { op, operands }), Item::Words(table)]);
            }
            InstrKind::Gosub(target) => self.emit(ops::GOSUB, [symbol(target)]),
            InstrKind::Return => self.emit(ops::RETURN, []),
            InstrKind::Leave(exit) => self.items.push(Item::Words(vec![exit.routine().into()])),
            InstrKind::Restart(target) => self.emit(ops::RESTART, [symbol(target)]),
            InstrKind::Statement { .. } | InstrKind::For { .. } | InstrKind::Next(_) | InstrKind::CallSub(..) => {}
        }
        self.in_use = Temporaries::default();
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
                let op = match value.kind {
                    ExprKind::Text(_) if self.storage.has_far_strings => ops::FAR_POINT,
                    ExprKind::Text(_) => ops::STRING_POINT,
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
        if self.storage.watched.contains(&self.storage.ranges.class(var)) {
            self.emit(ops::NOTE_FRACTION, [stored, Value::Symbol(self.storage.flag(var))]);
        }
    }

    fn call(&mut self, op: &'static Op, arguments: &[Argument]) {
        let mut strings = Vec::new();
        let mut copies = Vec::new();
        let mut operands = Vec::new();
        for (param, argument) in op.supplied().zip(arguments) {
            operands.push(match argument {
                Argument::Value(value) => self.operand(param.kind, value),
                Argument::Label(label) => Operand::from(Value::Symbol(label.to_string())),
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
            Value::Direct(address, Form::Tagged) => Value::Symbol(offset(&address, 2)),
            Value::Direct(address, _) => Value::Symbol(address),
            Value::Indirect(pointer, _) => Value::Direct(pointer, Form::Word),
            other => other,
        };
        self.emit(ops::INT_MOVE, [address, Value::Direct(self.storage.symbol(reference), Form::Word)]);
    }

    fn branch(&mut self, condition: &Expr, when: bool, target: String) {
        let zero = Expr::int(0);
        let (relation, left, right) = match &condition.kind {
            ExprKind::Compare(relation, left, right) => (relation.when(when), &**left, &**right),
            _ => (Relation::NotEqual.when(when), condition, &zero),
        };
        let target = Value::Symbol(target);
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

    /// Emits one operation for a loop's step and test, if that is what the two instructions are.
    fn fused_next(&mut self, first: &InstrKind, second: &InstrKind) -> bool {
        let (InstrKind::Assign(place, sum), InstrKind::Branch { condition, when, target }) = (first, second) else {
            return false;
        };
        let (Some((counter, step)), ExprKind::Compare(relation, tested, limit)) =
            (sum.as_binary(Binary::Add), &condition.kind)
        else {
            return false;
        };
        let var = place.var;
        let is_plain =
            |expr: &Expr| expr.is_leaf() && expr.as_var().is_none_or(|other| self.storage.ranges.class(other) != var);
        let is_counter = counter.as_var() == Some(var) && tested.as_var() == Some(var);
        let is_watched = self.storage.watched.contains(&self.storage.ranges.class(var));
        if !is_counter
            || self.storage.program.variable(var).shape != Shape::Scalar
            || is_watched
            || !is_plain(step)
            || !is_plain(limit)
        {
            return false;
        }
        let (relation, counter, target) = (relation.when(*when), self.place(place), Value::Symbol(target.to_string()));
        if self.storage.form(var) == Form::Slot {
            let operands = [counter, self.slot(step), self.slot(limit), target, Value::Baked(relation as i16)];
            self.emit(ops::NUMBER_NEXT, operands);
            return true;
        }
        let op = match relation {
            _ if !step.range.is_small() || !limit.range.is_small() => return false,
            Relation::LessOrEqual if step.as_int() == Some(1) => ops::NEXT_BY_ONE,
            Relation::LessOrEqual => ops::NEXT_UP,
            Relation::GreaterOrEqual => ops::NEXT_DOWN,
            _ => return false,
        };
        let step = (op != ops::NEXT_BY_ONE).then(|| self.value(step));
        let limit = self.value(limit);
        self.emit(op, [counter].into_iter().chain(step).chain([limit, target]));
        true
    }
}
