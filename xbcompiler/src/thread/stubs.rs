//! A runtime routine takes its arguments in registers. The thread names a stub, written here, that fetches them in the
//! way that its operations need. A short routine is pasted into its stubs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::sync::LazyLock;

use runtime9900::Real;
use tms9900::link::Library;
use tms9900::symbolic::Word;

use super::fetches::{self, Fetch, Signature, operands, signatures};
use super::{Item, Operation, Value};
use crate::builtins::Kind;
use crate::runtime::RUNTIME;

/// Operations of a rarer form than this share a stub that is general enough for them all.
const COMMON: usize = 4;
const LONGEST_PASTED: usize = 5;

/// The stubs and constants of a program.
#[derive(Default)]
pub struct Stubs {
    /// What each rare signature uses instead, by its family.
    shared: HashMap<Signature, Signature>,
    counts: HashMap<Signature, usize>,
    names: BTreeMap<Signature, String>,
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

    /// Writes an item as assembly.
    pub fn write(&mut self, item: &Item, out: &mut String) {
        let mut words = Vec::new();
        match item {
            Item::Line(_) => {}
            Item::Label(label) => drop(writeln!(out, "{label} EVEN")),
            Item::Words(list) => words.clone_from(list),
            Item::Bytes(bytes) => *out += &bytes_directive(bytes),
            Item::Native(instruction) => drop(writeln!(out, "       {instruction}")),
            Item::Call(op) => {
                self.called.insert(op.routine);
                let _ = writeln!(out, "       B    @{}", op.routine);
            }
            Item::Operation(operation) => {
                let (own, family) = signatures(operation);
                let is_rare = !is_baked(operation) && self.counts.get(&own).is_some_and(|&count| count < COMMON);
                let mut signature = if is_rare { self.shared[&family].clone() } else { own };
                for (index, (kind, operand)) in
                    operands(operation).into_iter().enumerate().filter(|(_, (_, it))| it.is_baked)
                {
                    signature.baked.insert(index, self.word(kind, signature.fetches[index].0, operand.value));
                }
                words.push(self.name(&signature));
                for ((kind, operand), (fetch, _)) in operands(operation).into_iter().zip(signature.fetches) {
                    match operand.value {
                        Value::Baked(_) => {}
                        _ if operand.is_baked => {}
                        Value::Text(text) => {
                            write_words(&std::mem::take(&mut words), out);
                            out.push_str(&bytes_directive(&[&[text.len() as u8], &text[..]].concat()));
                        }
                        value => words.push(self.word(kind, fetch, value).to_string()),
                    }
                }
            }
        }
        write_words(&words, out);
    }

    fn word(&mut self, kind: Kind, fetch: Fetch, value: Value) -> Word {
        fetches::word(kind, fetch, value, |number, is_slot| {
            let count = self.constants.len();
            let (place, as_slot) = self.constants.entry(number).or_insert((count, false));
            *as_slot |= is_slot;
            Word::named(format!("{}_{place}", if is_slot { "C" } else { "I" }))
        })
    }

    fn name(&mut self, signature: &Signature) -> String {
        let count = self.names.len();
        let name = || match signature.fetches.is_empty() {
            true => signature.routine.into(),
            false => format!("{}_{count}_", signature.routine),
        };
        self.names.entry(signature.clone()).or_insert_with(name).clone()
    }

    /// The routines that the operations stand for, pasted or not.
    pub fn routines(&self) -> impl Iterator<Item = &'static str> {
        self.names.keys().map(|signature| signature.routine).chain(self.called.iter().copied())
    }

    /// The stubs and the pool of constants, as units for the linker.
    pub fn source(&self, library: &Library) -> String {
        static REFERENCED: LazyLock<HashSet<&str>> =
            LazyLock::new(|| RUNTIME.units().iter().flat_map(|unit| unit.references()).collect());
        let mut out = String::new();
        for (signature, name) in self.names.iter().filter(|(signature, _)| !signature.fetches.is_empty()) {
            // Ahead of the stub, since a pasted routine may be longer than a jump reaches.
            let outside = if signature.is_checked() { ".outside B @ERR_BAD_VALUE\n" } else { "" };
            let _ = write!(out, " DEF {name}\n{outside}{name} EVEN\n");
            for instruction in signature.instructions(".outside", &BTreeMap::new()) {
                let _ = writeln!(out, " {instruction}");
            }
            let is_sole = !REFERENCED.contains(signature.routine)
                && self.routines().filter(|&other| other == signature.routine).count() == 1;
            let unit = library.unit(signature.routine).filter(|unit| unit.name == signature.routine);
            let body = unit.filter(|unit| is_sole || unit.line_count() <= LONGEST_PASTED).and_then(|unit| unit.body());
            out += &body.unwrap_or_else(|| format!(" B @{}\n", signature.routine));
        }
        let mut constants: Vec<_> = self.constants.iter().collect();
        constants.sort_by_key(|(_, (place, _))| *place);
        for (number, (place, as_slot)) in constants {
            let words: Vec<_> = number.to_slot().iter().map(|word| format!(">{word:04X}")).collect();
            let tag = if *as_slot { format!("C_{place} DATA {}\n", words[0]) } else { String::new() };
            let _ = writeln!(out, " DEF I_{place}\n{tag}I_{place} DATA {}", words[1..].join(","));
        }
        out
    }
}

fn write_words(words: &[String], out: &mut String) {
    for row in words.chunks(12) {
        let _ = writeln!(out, "       DATA {}", row.join(","));
    }
}

/// Assembly for these bytes and any padding, with printable runs as text.
pub fn bytes_directive(bytes: &[u8]) -> String {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"';".contains(byte);
    let mut out = String::new();
    for run in bytes.chunk_by(|a, b| is_plain(a) == is_plain(b)).flat_map(|run| run.chunks(48)) {
        let _ = match is_plain(&run[0]) {
            true => writeln!(out, "       TEXT '{}'", String::from_utf8_lossy(run)),
            false => writeln!(out, "       BYTE {}", run.iter().map(u8::to_string).collect::<Vec<_>>().join(",")),
        };
    }
    if bytes.len() % 2 == 1 {
        out += "       BYTE 0\n";
    }
    out
}
