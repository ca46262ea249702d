//! Operand fetches. A runtime routine takes its arguments in registers; the thread names a stub, written here, that
//! fetches, rounds and checks them in the way that its operations need. A short routine is pasted into its stubs.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::sync::LazyLock;

use runtime9900::Real;
use tms9900::link::Library;

use super::{Item, Operand, Operation, Value};
use crate::builtins::Kind;
use crate::runtime::RUNTIME;
use crate::storage::{Form, offset};

/// Operations of a rarer form than this share a stub that is general enough for them all.
const COMMON: usize = 4;
const LONGEST_PASTED: usize = 5;

/// How one operand gets from the thread into its registers. The first three take ever more kinds of integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Fetch {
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
    routine: &'static str,
    fetches: Vec<(Fetch, Option<(i16, i16)>)>,
    clamps: bool,
    /// The words that are in the stub instead of the thread, by operand.
    baked: BTreeMap<usize, String>,
}

/// The stubs and constants of a program.
#[derive(Default)]
pub struct Stubs {
    /// What each rare signature uses instead, by its family.
    shared: HashMap<Signature, Signature>,
    counts: HashMap<Signature, usize>,
    names: BTreeMap<Signature, String>,
    /// Each number's place in the pool, and whether it is read as a slot.
    constants: HashMap<Real, (usize, bool)>,
}

/// The operands of all its parameters that take a register.
fn operands(operation: &Operation) -> Vec<(Kind, Operand)> {
    let mut supplied = operation.operands.iter().cloned();
    let operand = |param: &crate::builtins::Param| match param.kind {
        Kind::All => None,
        Kind::Fixed(value) => Some((param.kind, Operand::from(Value::Baked(value)))),
        kind => Some((kind, supplied.next()?)),
    };
    operation.op.params.iter().filter_map(operand).collect()
}

fn is_baked(operation: &Operation) -> bool {
    operation.operands.iter().any(|operand| operand.is_baked)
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

    /// Writes an item as assembly. Only an operation that was planned for `may_share`.
    pub fn write(&mut self, item: &Item, may_share: bool, out: &mut String) {
        let mut words = Vec::new();
        match item {
            Item::Line(_) => {}
            Item::Label(label) => drop(writeln!(out, "{label} EVEN")),
            Item::Words(list) => words.clone_from(list),
            Item::Operation(operation) => {
                let (own, family) = signatures(operation);
                let is_rare =
                    may_share && !is_baked(operation) && self.counts.get(&own).is_some_and(|&count| count < COMMON);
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
                        value => words.push(self.word(kind, fetch, value)),
                    }
                }
            }
        }
        write_words(&words, out);
    }

    fn word(&mut self, kind: Kind, fetch: Fetch, value: Value) -> String {
        let is_slot = kind == Kind::Number || fetch == Fetch::Rounded;
        match value {
            Value::Number(number) if !is_slot && fetch == Fetch::Immediate => {
                number.round_to_i16().unwrap_or(0).to_string()
            }
            Value::Number(number) => {
                let number = if is_slot { number } else { number.round_to_i16().unwrap_or(0).into() };
                let count = self.constants.len();
                let (place, as_slot) = self.constants.entry(number).or_insert((count, false));
                *as_slot |= is_slot;
                format!("{}_{place}", if is_slot { "C" } else { "I" })
            }
            Value::Direct(address, Form::Tagged) if !is_slot => offset(&address, 2),
            Value::Direct(address, _) | Value::Indirect(address, _) | Value::Symbol(address) => address,
            Value::Text(_) | Value::Baked(_) => unreachable!("these take no word"),
        }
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
        self.names.keys().map(|signature| signature.routine)
    }

    /// The stubs and the pool of constants, as units for the linker.
    pub fn source(&self, library: &Library) -> String {
        static REFERENCED: LazyLock<HashSet<&str>> =
            LazyLock::new(|| RUNTIME.units().iter().flat_map(|unit| unit.references()).collect());
        let mut out = String::new();
        for (signature, name) in self.names.iter().filter(|(signature, _)| !signature.fetches.is_empty()) {
            // Ahead of the stub, since a pasted routine may be longer than a jump reaches.
            let is_checked = signature.fetches.iter().any(|(_, check)| check.is_some());
            let outside = if is_checked { ".outside B @ERR_BAD_VALUE\n" } else { "" };
            let _ = write!(out, " DEF {name}\n{outside}{name} EVEN\n{}", fetches(signature));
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

/// The instructions that load R1, R2 and so on. The checks come after all the fetches, as XB's errors do.
fn fetches(signature: &Signature) -> String {
    let round = if signature.clamps { "CLAMP_OPERAND" } else { "ROUND_OPERAND" };
    let (mut loads, mut checks, mut clears) = (String::new(), String::new(), String::new());
    let mut register = 1;
    for (index, &(fetch, check)) in signature.fetches.iter().enumerate() {
        let (r, length) = (format!("R{register}"), format!("R{}", register + 1));
        let through = |depth: usize, r: &str| match (signature.baked.get(&index), depth) {
            (Some(word), 0) => format!(" LI {r},{word}\n"),
            (Some(word), _) => format!(" MOV @{word},{r}\n") + &format!(" MOV *{r},{r}\n").repeat(depth - 1),
            (None, _) => format!(" MOV *IP+,{r}\n") + &format!(" MOV *{r},{r}\n").repeat(depth),
        };
        let cell = format!(" MOV *{length}+,{r}\n MOV *{length},{length}\n");
        loads += &match fetch {
            Fetch::Immediate | Fetch::Cleared => through(0, &r),
            Fetch::Word | Fetch::ClearedVia => through(1, &r),
            Fetch::WordVia => through(2, &r),
            Fetch::Rounded | Fetch::RoundedVia => {
                through((fetch == Fetch::RoundedVia).into(), "R12") + &format!(" BL @{round}\n MOV R0,{r}\n")
            }
            Fetch::Baked(value) => format!(" LI {r},{value}\n"),
            Fetch::Inline => {
                format!(" MOVB *IP+,{length}\n SRL {length},8\n MOV IP,{r}\n A {length},IP\n INC IP\n ANDI IP,>FFFE\n")
            }
            Fetch::Cell => through(0, &length) + &cell,
            Fetch::CellVia => through(1, &length) + &cell,
        };
        if matches!(fetch, Fetch::Cleared | Fetch::ClearedVia) {
            clears += &format!(" CLR *{r}+\n");
        }
        checks += &match check {
            None => String::new(),
            Some((0, high)) => format!(" CI {r},{high}\n JH .outside\n"),
            Some((low, i16::MAX)) => format!(" CI {r},{low}\n JLT .outside\n"),
            Some((low, high)) => format!(" CI {r},{low}\n JLT .outside\n CI {r},{high}\n JGT .outside\n"),
        };
        register += if matches!(fetch, Fetch::Inline | Fetch::Cell | Fetch::CellVia) { 2 } else { 1 };
    }
    loads + &checks + &clears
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
