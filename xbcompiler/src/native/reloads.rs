//! Takes a variable from the register that it was just loaded into or stored from, in place of memory.
//!
//! This runs over the finished stream, where every way to a label is known. A slow way that comes back in between loads
//! the register itself.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use tms9900::Op;
use tms9900::symbolic::{Instruction, Operand};

use super::code::{Code, Condition, LOCAL};
use super::registers::VARIABLE_REGISTERS;
use super::scratch::Register;
use super::slow_ways::PATCH;
use crate::builtins::ops;
use crate::storage::VARIABLE;
use crate::thread::{Item, Value};

/// Each takes six more bytes.
const MOST_WAYS_BACK: usize = 2;

/// A register holds what a word of memory does.
#[derive(Clone)]
struct Copy {
    word: Operand,
    register: Register,
    /// The positions of the ways back from the thread that must load it, if it is used.
    ways_back: Vec<usize>,
}

/// `heads` are the labels at which a jump may be patched in.
pub fn remove(code: Vec<Code>, heads: &HashSet<String>) -> Vec<Code> {
    let (ways_back, unknown) = entries(&code, heads);
    let (mut copies, mut waiting): (Option<Vec<Copy>>, HashMap<&str, Vec<Copy>>) = (None, HashMap::default());
    let mut changes: HashMap<usize, Option<Instruction>> = HashMap::default();
    let mut loads: HashMap<usize, BTreeMap<Register, Operand>> = HashMap::default();
    // Of the bytes that a patch covers.
    let mut lacking: usize = 0;
    for (at, it) in code.iter().enumerate() {
        let mut size = it.size(false);
        match it {
            Code::Item(Item::Line(_)) => {}
            Code::Item(Item::Label(label)) => {
                lacking = if heads.contains(label) { PATCH } else { lacking };
                let mut known = [copies, waiting.remove(label.as_str())].into_iter().flatten().reduce(common);
                let ways = ways_back.get(label.as_str()).map_or(&[][..], Vec::as_slice);
                known.iter_mut().for_each(|known| {
                    known.retain_mut(|copy| {
                        copy.ways_back.extend(ways);
                        let can_load =
                            matches!(copy.word, Operand::Symbolic(_)) && !VARIABLE_REGISTERS.contains(&copy.register);
                        copy.ways_back.len() <= if can_load { MOST_WAYS_BACK } else { 0 }
                    })
                });
                copies = Some(known.filter(|_| !unknown.contains(label.as_str())).unwrap_or_default());
            }
            Code::Jump(condition, target) => {
                let known = [copies.clone(), waiting.remove(target.as_str())].into_iter().flatten().reduce(common);
                waiting.extend(known.map(|known| (target.as_str(), known)));
                copies = copies.filter(|_| *condition != Condition::Always);
            }
            Code::Item(Item::Native(instruction)) => {
                let mut known = copies.unwrap_or_default();
                if let Some((copy, shorter)) = shortened(instruction, &known, &code[at + 1..]) {
                    let shorter_size = shorter.as_ref().map_or(0, Instruction::size);
                    let next = code.get(at + 1).filter(|next| next.is_native()).map_or(0, |next| next.size(false));
                    let can_load = |way: &usize| {
                        loads.get(way).and_then(|it| it.get(&copy.register)).is_none_or(|word| *word == copy.word)
                    };
                    if shorter_size + next >= lacking && copy.ways_back.iter().all(can_load) {
                        for &way in &copy.ways_back {
                            loads.entry(way).or_default().insert(copy.register, copy.word.clone());
                        }
                        changes.insert(at, shorter);
                        size = shorter_size;
                    }
                }
                if size > 0 {
                    follow(instruction, &mut known);
                }
                copies = Some(known).filter(|_| !raises_error(instruction));
            }
            Code::Item(_) => copies = Some(Vec::new()),
        }
        lacking = lacking.saturating_sub(size);
    }

    let mut result = Vec::with_capacity(code.len());
    for (at, it) in code.into_iter().enumerate() {
        let native = |instruction| Code::Item(Item::Native(instruction));
        match (changes.remove(&at), loads.remove(&at).zip(way_back(&it))) {
            (Some(shorter), _) => result.extend(shorter.map(native)),
            (_, Some((loads, label))) => {
                let load = |(register, word)| native(Instruction::new(Op::Mov, [word, Operand::Register(register)]));
                result.push(Code::Item(Item::addresses(["RESUME_NATIVE"])));
                result.extend(loads.into_iter().map(load).chain([Code::Jump(Condition::Always, label.into())]));
            }
            _ => result.push(it),
        }
    }
    result
}

/// The label at which the thread goes on as native code.
fn way_back(code: &Code) -> Option<&str> {
    let Code::Item(Item::Operation(operation)) = code else { return None };
    match &operation.operands.first().filter(|_| operation.op == ops::ENTER_NATIVE)?.value {
        Value::Symbol(word) => word.symbol.as_deref(),
        _ => None,
    }
}

/// The later ways back to each label, and the labels that are reached otherwise than by those or a forward jump.
fn entries<'a>(code: &'a [Code], heads: &HashSet<String>) -> (HashMap<&'a str, Vec<usize>>, HashSet<&'a str>) {
    let (mut ways_back, mut unknown, mut passed) =
        (HashMap::<_, Vec<_>>::default(), HashSet::default(), HashSet::default());
    for (at, it) in code.iter().enumerate() {
        match it {
            _ if let Some(label) = way_back(it).filter(|label| passed.contains(label)) => {
                ways_back.entry(label).or_default().push(at)
            }
            Code::Item(Item::Label(label)) if label.starts_with(LOCAL) => _ = passed.insert(label.as_str()),
            Code::Item(Item::Label(label)) => _ = unknown.insert(label.as_str()),
            Code::Jump(_, target) => unknown.extend(passed.get(target.as_str())),
            Code::Item(item) => unknown.extend(item.symbols().into_iter().filter(|label| !heads.contains(*label))),
        }
    }
    (ways_back, unknown)
}

fn common(mut copies: Vec<Copy>, others: Vec<Copy>) -> Vec<Copy> {
    copies.retain_mut(|copy| {
        let other = others.iter().find(|other| other.word == copy.word && other.register == copy.register);
        let more: Vec<usize> =
            other.iter().flat_map(|it| &it.ways_back).copied().filter(|way| !copy.ways_back.contains(way)).collect();
        copy.ways_back.extend(more);
        other.is_some()
    });
    copies
}

/// The copy that its source has, and what is left of the instruction with that.
fn shortened<'a>(
    instruction: &Instruction,
    known: &'a [Copy],
    rest: &[Code],
) -> Option<(&'a Copy, Option<Instruction>)> {
    let (Op::Mov | Op::A | Op::S | Op::C, [source, destination]) = (instruction.op, &instruction.operands[..]) else {
        return None;
    };
    let is_there = |copy: &Copy| Operand::Register(copy.register) == *destination;
    let copy = known.iter().filter(|copy| copy.word == *source).max_by_key(|copy| is_there(copy))?;
    let sets_status = |next: &Code| {
        [Op::Mov, Op::A, Op::S, Op::C, Op::Ci, Op::Ai, Op::Inc, Op::Dec, Op::Neg, Op::Abs, Op::Sla, Op::Sra, Op::Andi]
            .into_iter()
            .any(|op| next.is(op))
    };
    let is_idle = instruction.op == Op::Mov && is_there(copy) && rest.first().is_some_and(sets_status);
    let shorter = Instruction::new(instruction.op, [Operand::Register(copy.register), destination.clone()]);
    Some((copy, (!is_idle).then_some(shorter)))
}

fn raises_error(instruction: &Instruction) -> bool {
    let routine = instruction.operands.first().and_then(|it| it.word()?.symbol.as_deref());
    instruction.op == Op::Bl && routine.is_some_and(|name| name.starts_with("NATIVE_BAD_"))
}

/// The variable or array that an operand lies in.
fn variable(operand: &Operand) -> Option<&str> {
    let (Operand::Symbolic(word) | Operand::Indexed(word, _)) = operand else { return None };
    word.symbol.as_deref().filter(|symbol| symbol.starts_with(VARIABLE))
}

/// Forgets the copies that an instruction spoils, and notes the one that it makes.
fn follow(instruction: &Instruction, known: &mut Vec<Copy>) {
    let operands = &instruction.operands[..];
    let written = match instruction.op {
        _ if operands.iter().any(|operand| matches!(operand, Operand::Increment(_))) => return known.clear(),
        Op::C | Op::Ci | Op::Cb | Op::Czc | Op::Limi => return,
        Op::Mov | Op::Movb | Op::A | Op::S | Op::Soc | Op::Szc | Op::Xor => &operands[1],
        Op::Li | Op::Ai | Op::Andi | Op::Ori | Op::Sla | Op::Sra | Op::Srl | Op::Swpb => &operands[0],
        Op::Clr | Op::Seto | Op::Inc | Op::Inct | Op::Dec | Op::Dect | Op::Neg | Op::Abs | Op::Inv => &operands[0],
        _ => return known.clear(),
    };
    match (written, variable(written)) {
        (&Operand::Register(register), _) => {
            known.retain(|copy| copy.register != register && copy.word.register() != Some(register))
        }
        (Operand::Symbolic(_), Some(name)) => known.retain(|copy| variable(&copy.word) != Some(name)),
        // An unchecked subscript may reach anything.
        _ => known.clear(),
    }
    if let (Op::Mov, [word, Operand::Register(register)] | [Operand::Register(register), word]) =
        (instruction.op, operands)
        && variable(word).is_some()
        && word.register() != Some(*register)
    {
        known.push(Copy { word: word.clone(), register: *register, ways_back: Vec::new() });
    }
}
