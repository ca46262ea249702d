//! A runtime routine takes its arguments in registers. The thread names a stub, written here, that fetches them in the
//! way that its operations need.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use runtime9900::Real;
use tms9900::Op;
use tms9900::listing::Statement;
use tms9900::symbolic::{Instruction, Operand, Word};

use super::fetches::{self, Fetch, Signature, operands, signatures};
use super::{Item, Operation, Value};
use crate::builtins::Kind;

/// Operations of a rarer form than this share a stub that is general enough for them all.
const COMMON: usize = 4;

/// The fetches and checks that come before a routine.
pub struct Stub {
    pub name: String,
    pub routine: &'static str,
    pub statements: Vec<Statement>,
    /// How many operations name it.
    pub uses: usize,
}

/// The stubs and constants of a program.
#[derive(Clone, Default)]
pub struct Stubs {
    /// What each rare signature uses instead, by its family.
    shared: HashMap<Signature, Signature>,
    counts: HashMap<Signature, usize>,
    /// Each with its count of uses.
    names: BTreeMap<Signature, (Word, usize)>,
    /// The routines that native code branches to.
    called: BTreeSet<&'static str>,
    /// Each number's place in the pool, and whether it is read as a slot.
    constants: HashMap<Real, (usize, bool)>,
}

fn is_baked(operation: &Operation) -> bool {
    operation.operands.iter().any(|operand| operand.is_baked)
}

impl Stubs {
    /// Plans for these operations to share stubs. Any others get exactly the stubs that they need.
    pub fn sharing<'a>(items: impl IntoIterator<Item = &'a Item>) -> Stubs {
        let mut stubs = Stubs::default();
        let all: Vec<_> = (items.into_iter())
            .filter_map(|item| if let Item::Operation(operation) = item { Some(operation) } else { None })
            .filter(|operation| !is_baked(operation))
            .map(signatures)
            .collect();
        all.iter().for_each(|(own, _)| *stubs.counts.entry(own.clone()).or_default() += 1);
        for (own, family) in all.into_iter().filter(|(own, _)| stubs.counts[own] < COMMON) {
            let shared = stubs.shared.entry(family).or_insert_with(|| own.clone());
            for (wide, narrow) in shared.fetches.iter_mut().zip(own.fetches) {
                *wide = (wide.0.max(narrow.0), wide.1.or(narrow.1));
            }
        }
        stubs
    }

    pub fn write(&mut self, item: &Item, out: &mut Vec<Statement>) {
        match item {
            Item::Line(_) => {}
            Item::Label(label) => out.push(Statement::label(label)),
            Item::Words(words) => out.push(Statement::Words(words.clone())),
            Item::Bytes(bytes) => out.push(Statement::Bytes(bytes.clone())),
            Item::Native(instruction) => out.push(Statement::Instruction(instruction.clone())),
            Item::Call(op) => {
                self.called.insert(op.routine);
                out.push(branch(op.routine));
            }
            Item::Operation(operation) => self.write_operation(operation, out),
        }
    }

    fn write_operation(&mut self, operation: &Operation, out: &mut Vec<Statement>) {
        let (own, family) = signatures(operation);
        let is_rare = !is_baked(operation) && self.counts.get(&own).is_some_and(|&count| count < COMMON);
        let mut signature = if is_rare { self.shared[&family].clone() } else { own };
        for (index, (kind, operand)) in operands(operation).into_iter().enumerate().filter(|(_, (_, it))| it.is_baked) {
            signature.baked.insert(index, self.word(kind, signature.fetches[index].0, operand.value));
        }
        let mut words = vec![self.name(&signature)];
        for ((kind, operand), (fetch, _)) in operands(operation).into_iter().zip(signature.fetches) {
            match operand.value {
                Value::Baked(_) => {}
                _ if operand.is_baked => {}
                Value::Text(text) => {
                    out.push(Statement::Words(std::mem::take(&mut words)));
                    out.push(Statement::Bytes([&[text.len() as u8], &text[..]].concat()));
                }
                value => words.push(self.word(kind, fetch, value)),
            }
        }
        out.push(Statement::Words(words));
    }

    fn word(&mut self, kind: Kind, fetch: Fetch, value: Value) -> Word {
        fetches::word(kind, fetch, value, |number, is_slot| {
            let count = self.constants.len();
            let (place, as_slot) = self.constants.entry(number).or_insert((count, false));
            *as_slot |= is_slot;
            Word::named(format!("{}_{place}", if is_slot { "C" } else { "I" }))
        })
    }

    fn name(&mut self, signature: &Signature) -> Word {
        let count = self.names.len();
        let name = || match signature.fetches.is_empty() {
            true => Word::named(signature.routine),
            false => Word::named(format!("{}_{count}_", signature.routine)),
        };
        let (name, uses) = self.names.entry(signature.clone()).or_insert_with(|| (name(), 0));
        *uses += 1;
        name.clone()
    }

    /// The routines that the operations stand for.
    pub fn routines(&self) -> impl Iterator<Item = &'static str> {
        self.names.keys().map(|signature| signature.routine).chain(self.called.iter().copied())
    }

    pub fn stubs(&self) -> Vec<Stub> {
        let stub = |(signature, (name, uses)): (&Signature, &(Word, usize))| {
            let (name, mut statements) = (name.to_string(), Vec::new());
            let outside = format!("{name}_OUTSIDE");
            // Ahead of the stub, since the routine that follows may be longer than a jump reaches.
            if signature.is_checked() {
                statements.extend([Statement::label(&outside), branch("ERR_BAD_VALUE")]);
            }
            statements.push(Statement::label(&name));
            statements
                .extend(signature.instructions(&outside, &BTreeMap::new()).into_iter().map(Statement::Instruction));
            Stub { name, routine: signature.routine, statements, uses: *uses }
        };
        self.names.iter().filter(|(signature, _)| !signature.fetches.is_empty()).map(stub).collect()
    }

    /// Each number of the pool, with its labels.
    pub fn constants(&self) -> Vec<Vec<Statement>> {
        let mut numbers = vec![Vec::new(); self.constants.len()];
        for (number, &(place, as_slot)) in &self.constants {
            let mut words: Vec<Word> = number.to_slot().iter().map(|&word| Word::number(word.into())).collect();
            let rest = words.split_off(1);
            if as_slot {
                numbers[place].extend([Statement::Label(format!("C_{place}")), Statement::Words(words)]);
            }
            numbers[place].extend([Statement::Label(format!("I_{place}")), Statement::Words(rest)]);
        }
        numbers
    }
}

fn branch(routine: &str) -> Statement {
    Statement::Instruction(Instruction::new(Op::B, [Operand::at(routine)]))
}
