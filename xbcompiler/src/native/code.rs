//! The stream while its jumps have no form yet, and choosing the short or the long one for each.

use foldhash::{HashMap, HashSet};
use tms9900::Op;
use tms9900::symbolic::{Instruction, Operand, Word};

use crate::ir::Relation;
use crate::thread::Item;

/// A little short of a jump's reach, since cutting overlays may add a few bytes.
const REACH: usize = 236;
/// The labels of native code start with this.
pub const LOCAL: &str = "M_";
/// Those by which it enters a block.
pub const NATIVE_BLOCK: &str = "M_B";

#[derive(Clone, Debug)]
pub enum Code {
    Item(Item),
    Jump(Condition, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Always,
    Never,
    Signed(Relation),
    Unsigned(Relation),
    Overflow(bool),
    Carry(bool),
}

impl Code {
    pub fn is_native(&self) -> bool {
        matches!(self, Code::Jump(..) | Code::Item(Item::Native(_)))
    }

    pub fn is(&self, op: Op) -> bool {
        matches!(self, Code::Item(Item::Native(instruction)) if instruction.op == op)
    }

    pub fn size(&self, is_long: bool) -> usize {
        match self {
            Code::Item(item) => item.size(),
            Code::Jump(condition, _) => {
                condition.instructions(&Word::default(), is_long).iter().map(Instruction::size).sum()
            }
        }
    }
}

impl Condition {
    pub fn opposite(self) -> Condition {
        match self {
            Condition::Always => Condition::Never,
            Condition::Never => Condition::Always,
            Condition::Signed(relation) => Condition::Signed(relation.when(false)),
            Condition::Unsigned(relation) => Condition::Unsigned(relation.when(false)),
            Condition::Overflow(is_set) => Condition::Overflow(!is_set),
            Condition::Carry(is_set) => Condition::Carry(!is_set),
        }
    }

    /// The jumps of which one is taken if it holds. There is none for an overflow.
    fn jumps(self) -> Option<&'static [Op]> {
        use Relation::*;
        Some(match self {
            Condition::Always => &[Op::Jmp],
            Condition::Never => &[],
            Condition::Overflow(true) => return None,
            Condition::Overflow(false) => &[Op::Jno],
            Condition::Carry(true) => &[Op::Joc],
            Condition::Carry(false) => &[Op::Jnc],
            Condition::Signed(Equal) | Condition::Unsigned(Equal) => &[Op::Jeq],
            Condition::Signed(NotEqual) | Condition::Unsigned(NotEqual) => &[Op::Jne],
            Condition::Signed(Less) => &[Op::Jlt],
            Condition::Signed(Greater) => &[Op::Jgt],
            Condition::Signed(LessOrEqual) => &[Op::Jlt, Op::Jeq],
            Condition::Signed(GreaterOrEqual) => &[Op::Jgt, Op::Jeq],
            Condition::Unsigned(Less) => &[Op::Jl],
            Condition::Unsigned(Greater) => &[Op::Jh],
            Condition::Unsigned(LessOrEqual) => &[Op::Jle],
            Condition::Unsigned(GreaterOrEqual) => &[Op::Jhe],
        })
    }

    fn instructions(self, target: &Word, is_long: bool) -> Vec<Instruction> {
        let jump = |op: Op, target: &Word| Instruction::new(op, [Operand::Plain(target.clone())]);
        if let (Some(jumps), false) = (self.jumps(), is_long) {
            return jumps.iter().map(|&op| jump(op, target)).collect();
        }
        let last =
            if is_long { Instruction::new(Op::B, [Operand::Symbolic(target.clone())]) } else { jump(Op::Jmp, target) };
        let past = |words_between: usize| Word::here().plus((2 + 2 * words_between + last.size()) as i16);
        let mut code = match self.opposite().jumps() {
            Some(skips) => skips.iter().enumerate().map(|(n, &op)| jump(op, &past(skips.len() - 1 - n))).collect(),
            None => vec![jump(Op::Jno, &Word::here().plus(4)), jump(Op::Jmp, &past(0))],
        };
        code.push(last);
        code
    }
}

/// A debugger needs the jumps that go nowhere, to tell one line from the next.
pub fn relaxed(mut code: Vec<Code>, keeps_idle_jumps: bool) -> Vec<Item> {
    let is_idle = |at: usize| {
        let Code::Jump(Condition::Always, target) = &code[at] else { return false };
        let mut marks =
            code[at + 1..].iter().take_while(|next| matches!(next, Code::Item(Item::Label(_) | Item::Line(_))));
        !keeps_idle_jumps && marks.any(|mark| matches!(mark, Code::Item(Item::Label(label)) if label == target))
    };
    let mut idle = (0..code.len()).map(is_idle).collect::<Vec<_>>().into_iter();
    code.retain(|_| idle.next() != Some(true));

    let is_long = long_jumps(&code);
    let mut items = Vec::with_capacity(code.len());
    for (code, is_long) in code.into_iter().zip(is_long) {
        match code {
            Code::Item(item) => items.push(item),
            Code::Jump(condition, target) => {
                items.extend(condition.instructions(&Word::named(target), is_long).into_iter().map(Item::Native))
            }
        }
    }
    let named: HashSet<String> =
        items.iter().flat_map(Item::symbols).filter(|it| it.starts_with(LOCAL)).map(String::from).collect();
    items.retain(|item| !matches!(item, Item::Label(label) if label.starts_with(LOCAL) && !named.contains(label)));
    items
}

fn long_jumps(code: &[Code]) -> Vec<bool> {
    let labels: HashMap<&str, usize> = (code.iter().enumerate())
        .filter_map(
            |(at, code)| if let Code::Item(Item::Label(label)) = code { Some((label.as_str(), at)) } else { None },
        )
        .collect();
    let mut is_long = vec![false; code.len()];
    let mut sizes: Vec<usize> = code.iter().map(|code| code.size(false)).collect();
    loop {
        let addresses: Vec<usize> =
            sizes.iter().scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect();
        let mut has_grown = false;
        for (at, it) in code.iter().enumerate() {
            if let (Code::Jump(_, target), false) = (it, is_long[at])
                && labels.get(target.as_str()).is_none_or(|&to| addresses[to].abs_diff(addresses[at]) > REACH)
            {
                (is_long[at], sizes[at], has_grown) = (true, it.size(true), true);
            }
        }
        if !has_grown {
            return is_long;
        }
    }
}
