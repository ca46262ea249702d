//! How operands get into the registers in which a routine takes them, with their rounding and their checks.

use std::collections::BTreeMap;

use runtime9900::Real;
use tms9900::Op;
use tms9900::symbolic::{Instruction, Operand as Mode, Word};

use super::{Item, Operand, Operation, Value};
use crate::builtins::Kind;
use crate::storage::Form;

const IP: u8 = 14;
/// Where rounding takes its slot.
const SLOT: u8 = 12;

/// How one operand gets from the thread into its registers. The first three take ever more kinds of integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fetch {
    Immediate,
    Word,
    Rounded,
    WordVia,
    RoundedVia,
    Baked(i16),
    Inline,
    Cell,
    CellVia,
    /// The address of a slot's integer, after clearing its first word.
    Cleared,
    ClearedVia,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Signature {
    pub routine: &'static str,
    pub fetches: Vec<(Fetch, Option<(i16, i16)>)>,
    clamps: bool,
    /// The words that are in the stub instead of the thread, by operand.
    pub baked: BTreeMap<usize, Word>,
}

/// The operands of all its parameters that take a register.
pub(super) fn operands(operation: &Operation) -> Vec<(Kind, Operand)> {
    let mut supplied = operation.operands.iter().cloned();
    let operand = |param: &crate::builtins::Param| match param.kind {
        Kind::All => None,
        Kind::Fixed(value) => Some((param.kind, Operand::from(Value::Baked(value)))),
        kind => Some((kind, supplied.next()?)),
    };
    operation.op.params.iter().filter_map(operand).collect()
}

fn takes_integer(kind: Kind) -> bool {
    matches!(kind, Kind::Int(..) | Kind::Sprite | Kind::Clamped)
}

fn fetch(kind: Kind, value: &Value) -> Fetch {
    match value {
        Value::Baked(value) => Fetch::Baked(*value),
        Value::Text(_) => Fetch::Inline,
        Value::Direct(..) if kind == Kind::Text => Fetch::Cell,
        Value::Indirect(..) if kind == Kind::Text => Fetch::CellVia,
        Value::Number(number) if takes_integer(kind) && number.round_to_i16().is_none() => Fetch::Rounded,
        Value::Direct(_, Form::Slot) if takes_integer(kind) => Fetch::Rounded,
        Value::Direct(..) if takes_integer(kind) => Fetch::Word,
        Value::Indirect(_, Form::Slot) if takes_integer(kind) => Fetch::RoundedVia,
        Value::Indirect(..) if takes_integer(kind) => Fetch::WordVia,
        Value::Direct(_, Form::Slot) if matches!(kind, Kind::OutInt(..)) => Fetch::Cleared,
        Value::Indirect(_, Form::Slot) if matches!(kind, Kind::OutInt(..)) => Fetch::ClearedVia,
        Value::Indirect(..) => Fetch::Word,
        Value::Number(_) | Value::Symbol(_) | Value::Direct(..) => Fetch::Immediate,
    }
}

/// The operation's own signature, and its family: the same, less what a more general stub can absorb.
pub(super) fn signatures(operation: &Operation) -> (Signature, Signature) {
    let operands = operands(operation);
    let own = Signature {
        routine: operation.op.routine,
        fetches: operands.iter().map(|(kind, operand)| (fetch(*kind, &operand.value), operand.check)).collect(),
        clamps: operands.iter().any(|(kind, _)| *kind == Kind::Clamped),
        baked: BTreeMap::new(),
    };
    let mut family = own.clone();
    for ((fetch, check), (kind, operand)) in family.fetches.iter_mut().zip(&operands) {
        if takes_integer(*kind)
            && matches!(operand.value, Value::Number(_) | Value::Direct(_, Form::Tagged | Form::Slot))
        {
            *fetch = Fetch::Rounded;
        }
        // ON's bounds are not its routine's, and differ from one to the next.
        if check.is_none() || *check == kind.bounds() {
            *check = kind.bounds();
        }
    }
    (own, family)
}

/// The word that stands for an operand. `constant` gives the address of a number's slot, or of its integer.
pub(super) fn word(kind: Kind, fetch: Fetch, value: Value, constant: impl FnOnce(Real, bool) -> Word) -> Word {
    let is_slot = kind == Kind::Number || fetch == Fetch::Rounded;
    let rounded = |number: Real| number.round_to_i16().unwrap_or(0);
    match value {
        Value::Number(number) if is_slot => constant(number, true),
        Value::Number(number) if fetch == Fetch::Immediate => rounded(number).into(),
        Value::Number(number) => constant(rounded(number).into(), false),
        Value::Direct(address, Form::Tagged) if !is_slot => address.plus(2),
        Value::Direct(address, _) | Value::Indirect(address, _) | Value::Symbol(address) => address,
        Value::Text(_) | Value::Baked(_) => unreachable!("these take no word"),
    }
}

/// Native code for an operation, to run in the runtime's workspace. The routine comes back to the thread that follows.
/// Its labels start with `prefix`.
pub fn direct_call(operation: &Operation, prefix: &str) -> Vec<Item> {
    let (mut signature, _) = signatures(operation);
    let (mut after, mut texts) = (Vec::new(), BTreeMap::new());
    for (index, (kind, operand)) in operands(operation).into_iter().enumerate() {
        let mut constant = |bytes: Vec<u8>| {
            after.extend([Item::Label(format!("{prefix}_{index}")), Item::Bytes(bytes)]);
            Word::named(format!("{prefix}_{index}"))
        };
        let word = match operand.value {
            Value::Baked(_) => continue,
            Value::Text(text) => {
                texts.insert(index, text.len() as i16);
                constant(text)
            }
            value => word(kind, signature.fetches[index].0, value, |number, _| {
                constant(number.to_slot().iter().flat_map(|word| word.to_be_bytes()).collect())
            }),
        };
        signature.baked.insert(index, word);
    }
    let (outside, onward) = (format!("{prefix}_OUTSIDE"), format!("{prefix}_ONWARD"));
    if signature.is_checked() {
        after
            .extend([Item::Label(outside.clone()), Item::Native(Instruction::new(Op::B, [Mode::at("ERR_BAD_VALUE")]))]);
    }
    // Ahead of the constants, which may be longer than a jump reaches.
    let checks = if signature.is_checked() { 2 } else { 0 };
    after.rotate_right(checks);
    let start = Instruction::new(Op::Li, [Mode::Register(IP), Mode::plain(Word::named(&onward))]);
    let code = std::iter::once(start).chain(signature.instructions(&outside, &texts)).map(Item::Native);
    code.chain([Item::Call(operation.op)]).chain(after).chain([Item::Label(onward)]).collect()
}

impl Signature {
    pub fn is_checked(&self) -> bool {
        self.fetches.iter().any(|(_, check)| check.is_some())
    }

    /// They load R1, R2 and so on. The checks come after all the fetches, as XB's errors do, and jump to `outside`.
    /// `texts` has the length of each text whose address is baked.
    pub fn instructions(&self, outside: &str, texts: &BTreeMap<usize, i16>) -> Vec<Instruction> {
        use Mode::{Increment, Indirect, Register, Symbolic};
        let two = |op, first, second| Instruction::new(op, [first, second]);
        let with = |op, register, value: i16| two(op, Register(register), Mode::plain(value));
        let leave = |op| Instruction::new(op, [Mode::plain(Word::named(outside))]);
        let (mut loads, mut checks, mut clears) = (Vec::new(), Vec::new(), Vec::new());
        let mut r = 1;
        for (index, &(fetch, check)) in self.fetches.iter().enumerate() {
            let through = |depth: usize, to: u8| {
                let (first, more) = match (self.baked.get(&index).cloned(), depth) {
                    (Some(word), 0) => (two(Op::Li, Register(to), Mode::Plain(word)), 0),
                    (Some(word), _) => (two(Op::Mov, Symbolic(word), Register(to)), depth - 1),
                    (None, _) => (two(Op::Mov, Increment(IP), Register(to)), depth),
                };
                [vec![first], vec![two(Op::Mov, Indirect(to), Register(to)); more]].concat()
            };
            let length = r + 1;
            let cell =
                vec![two(Op::Mov, Increment(length), Register(r)), two(Op::Mov, Indirect(length), Register(length))];
            loads.extend(match fetch {
                Fetch::Immediate | Fetch::Cleared => through(0, r),
                Fetch::Word | Fetch::ClearedVia => through(1, r),
                Fetch::WordVia => through(2, r),
                Fetch::Rounded | Fetch::RoundedVia => {
                    let round = Mode::at(if self.clamps { "CLAMP_OPERAND" } else { "ROUND_OPERAND" });
                    let rest = vec![Instruction::new(Op::Bl, [round]), two(Op::Mov, Register(0), Register(r))];
                    [through((fetch == Fetch::RoundedVia).into(), SLOT), rest].concat()
                }
                Fetch::Baked(value) => vec![with(Op::Li, r, value)],
                Fetch::Inline if let Some(&count) = texts.get(&index) => {
                    [through(0, r), vec![with(Op::Li, length, count)]].concat()
                }
                Fetch::Inline => vec![
                    two(Op::Movb, Increment(IP), Register(length)),
                    with(Op::Srl, length, 8),
                    two(Op::Mov, Register(IP), Register(r)),
                    two(Op::A, Register(length), Register(IP)),
                    Instruction::new(Op::Inc, [Register(IP)]),
                    with(Op::Andi, IP, -2),
                ],
                Fetch::Cell if let Some(cell) = self.baked.get(&index) => {
                    vec![
                        two(Op::Mov, Symbolic(cell.clone()), Register(r)),
                        two(Op::Mov, Symbolic(cell.plus(2)), Register(length)),
                    ]
                }
                Fetch::Cell => [through(0, length), cell].concat(),
                Fetch::CellVia => [through(1, length), cell].concat(),
            });
            if matches!(fetch, Fetch::Cleared | Fetch::ClearedVia) {
                clears.push(Instruction::new(Op::Clr, [Increment(r)]));
            }
            checks.extend(match check {
                None => Vec::new(),
                Some((0, high)) => vec![with(Op::Ci, r, high), leave(Op::Jh)],
                Some((low, i16::MAX)) => vec![with(Op::Ci, r, low), leave(Op::Jlt)],
                Some((low, high)) => vec![with(Op::Ci, r, low), leave(Op::Jlt), with(Op::Ci, r, high), leave(Op::Jgt)],
            });
            r += if matches!(fetch, Fetch::Inline | Fetch::Cell | Fetch::CellVia) { 2 } else { 1 };
        }
        [loads, checks, clears].concat()
    }
}
