//! Gives each overlay its items. Control gets into one by a far jump, which lies with the code that takes it.

use std::collections::BTreeMap;

use foldhash::HashMap;
use tms9900::Op;
use tms9900::symbolic::{Instruction, Operand, Word};

use super::groups::Group;
use crate::builtins::{self, ops};
use crate::native::NATIVE_BLOCK;
use crate::thread::{Item, Operation, Value};

/// The bytes of one in the thread, and of one in native code.
pub const FAR_JUMP: usize = 6;
pub const FAR_NATIVE: usize = 10;

fn native(op: Op, target: &str) -> Item {
    Item::Native(Instruction::new(op, [Operand::at(target)]))
}

/// From another home than the label's, which is 0 if it is resident.
fn jump(label: &str, home: usize, is_native: bool) -> Vec<Item> {
    let far = |routine: &str| Item::addresses([routine, &format!("OVERLAY_{home}"), &format!("{label}_IN")]);
    match (home, is_native) {
        (0, false) => vec![Item::Operation(Operation { op: ops::JUMP, operands: vec![Value::label(label).into()] })],
        (0, true) => vec![native(Op::B, label)],
        (_, false) => vec![far("FAR_JUMP")],
        (_, true) => vec![native(Op::Blwp, "RUN_THREAD"), far("FAR_NATIVE")],
    }
}

/// A string can't be left pointing at a text in an overlay.
fn copying(op: &'static builtins::Op) -> &'static builtins::Op {
    let pairs = [(ops::STRING_POINT, ops::STRING_SET), (ops::FAR_POINT, ops::FAR_SET)];
    pairs.into_iter().find(|&(pointing, _)| pointing == op).map_or(op, |(_, copying)| copying)
}

fn way_from(home: usize, label: &str) -> String {
    if home == 0 { label.into() } else { format!("{label}_FROM_{home}") }
}

#[derive(Default)]
struct Ways {
    /// Of the labels in overlays, whose names then end with `_IN`.
    homes: HashMap<String, usize>,
    /// The far jumps that are needed, by the home that they lie in; and whether each is native.
    far: BTreeMap<(usize, String), bool>,
}

impl Ways {
    /// The label's name from a home, if that is another.
    fn to(&mut self, label: &str, from: usize, is_native: bool) -> Option<String> {
        if *self.homes.get(label)? == from {
            return Some(format!("{label}_IN"));
        }
        self.far.insert((from, label.into()), is_native || label.starts_with(NATIVE_BLOCK));
        Some(way_from(from, label))
    }

    fn redirect(&mut self, word: &mut Word, from: usize, is_native: bool) {
        if let Some(way) = word.symbol.as_deref().and_then(|label| self.to(label, from, is_native)) {
            word.symbol = Some(way.into());
        }
    }
}

/// The resident thread, and then each overlay's.
pub fn divide(mut groups: Vec<Group>, homes: &[usize], statements: &mut HashMap<String, String>) -> Vec<Vec<Item>> {
    for at in 1..groups.len() {
        if groups[at - 1].falls_through() && homes[at - 1] != homes[at] {
            let label = format!("ONWARD_{at}");
            let onward = jump(&label, homes[at], groups[at].follows_native);
            groups[at - 1].items.extend(onward);
            groups[at].items.insert(0, Item::Label(label));
        }
    }
    let mut ways = Ways::default();
    for (group, &home) in groups.iter_mut().zip(homes).filter(|(_, home)| **home > 0) {
        for item in &mut group.items {
            if let Item::Label(label) = item
                && !statements.contains_key(label)
            {
                ways.homes.insert(label.clone(), home);
                *label += "_IN";
            }
        }
    }
    let mut threads = vec![Vec::new(); homes.iter().max().map_or(1, |most| most + 1)];
    for (group, &home) in groups.into_iter().zip(homes) {
        for mut item in group.items {
            match &mut item {
                Item::Operation(Operation { op, operands }) => {
                    // These addresses are used when another overlay may be in, and a stub serves them all.
                    let is_kept = [ops::ON_ERROR, ops::RESTART].contains(op);
                    for operand in operands {
                        if let Value::Symbol(word) = &mut operand.value {
                            ways.redirect(
                                word,
                                if is_kept || operand.is_baked { 0 } else { home },
                                *op == ops::ENTER_NATIVE,
                            );
                        }
                    }
                    *op = if home > 0 { copying(op) } else { op };
                }
                Item::Call(op) if home > 0 => *op = copying(op),
                Item::Words(words) => words.iter_mut().for_each(|word| ways.redirect(word, home, false)),
                Item::Label(label) => {
                    if let Some(resume) = statements.get_mut(label)
                        && let Some(way) = ways.to(resume, home, false)
                    {
                        *resume = way;
                    }
                }
                Item::Native(Instruction { op, operands }) => {
                    let words = operands.iter_mut().filter_map(Operand::word_mut);
                    words.for_each(|word| ways.redirect(word, home, *op == Op::B));
                }
                Item::Line(_) | Item::Bytes(_) | Item::Call(_) => {}
            }
            threads[home].push(item);
        }
    }
    for ((from, label), is_native) in ways.far {
        threads[from].push(Item::Label(way_from(from, &label)));
        threads[from].extend(jump(&label, ways.homes[&label], is_native));
    }
    threads
}
