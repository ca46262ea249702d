//! The state of writing the stream, and the changes between threaded and native code.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use tms9900::Op;
use tms9900::symbolic::{Instruction, Operand, Word};

use super::code::{Code, Condition, LOCAL};
use super::expectation::Expectation;
use super::held::Held;
use super::plan::{Mode, Plan};
use super::returns::Returns;
use super::scratch::{Offset, Register, Scratch};
use crate::debug_info::Site;
use crate::ir::{BlockId, Graph, Inlined, InstrKind, Var, XbError};
use crate::storage::Storage;
use crate::syntax::ast::LineNumber;
use crate::thread::{Generator, Item};

/// What the next word of the stream is to the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Threaded,
    Native,
    /// Nothing runs into it.
    Closed,
}

/// What the native code of one instruction has left unproved.
#[derive(Clone, Debug, Default)]
pub struct Doubts {
    /// Where its failed checks go.
    pub label: Option<String>,
    pub errors: Vec<XbError>,
    /// Whether a check may fail although XB goes on.
    pub may_not_fit: bool,
    /// The watched variables that it takes to hold integers.
    pub assumed: BTreeSet<Var>,
    /// The variables that it has checked as subscripts, with their bounds.
    pub checked: Vec<(Var, (i32, i32))>,
}

/// Statements in a row that have slow ways. From any of them the thread does the rest.
pub struct Run {
    pub block: BlockId,
    /// The position of each, and the label by which native code leaves for it.
    pub statements: Vec<(usize, Option<String>)>,
    /// The label of its native code.
    pub head: String,
    pub assumed: BTreeSet<Var>,
    /// Where native code goes on, and in what state.
    pub end: (String, State),
    pub offsets_before: Vec<Offset>,
    pub offsets_after: Vec<Offset>,
    pub is_open: bool,
}

pub struct Emitter<'a, 'g> {
    pub storage: &'a Storage<'a>,
    pub graph: &'g Graph,
    pub plan: &'g Plan,
    pub generator: &'g mut Generator<'a>,
    /// In a trial, every block is taken to be of this mode, and every variable that could be watched to be so.
    pub trial: Option<Mode>,
    pub code: Vec<Code>,
    pub state: State,
    pub block: BlockId,
    /// The position of the instruction in hand.
    pub at: usize,
    pub scratch: Scratch,
    /// The register that the status was last set from.
    pub status_of: Option<Register>,
    pub doubts: Doubts,
    pub runs: Vec<Run>,
    /// The labels of the runs whose slow ways have been written.
    pub heads: HashSet<String>,
    /// The slow ways, or the switches, of the runs that rely on each watched variable.
    pub guards: HashMap<Var, Vec<String>>,
    /// The slow way of each run that has a switch, by its head.
    pub switches: BTreeMap<String, String>,
    /// The offsets that every way so far to a block has left in registers.
    pub remembered: HashMap<BlockId, Vec<Offset>>,
    /// The last position at which each offset was used.
    pub last_uses: HashMap<usize, usize>,
    /// The blocks that a slow way leads to, and those that the runtime may enter.
    pub rejoined: HashSet<BlockId>,
    pub opened: HashSet<BlockId>,
    pub returns: Returns,
    /// The cycles that a register for each value would have saved.
    pub uses: BTreeMap<Held, f64>,
    /// Constant texts, each with its label.
    pub texts: Vec<(String, Vec<u8>)>,
    site: Option<Site>,
    /// The words of the table that names the callers of inlined SUBs, and where each line's are.
    inlined: (Vec<Word>, HashMap<LineNumber, u16>),
    callers: BTreeSet<LineNumber>,
    label_count: usize,
}

/// The label of the word that a run in ROM executes first: a jump over the branch to its slow way, until a fraction is noted.
pub fn switch_of(head: &str) -> String {
    format!("SWITCH_{head}")
}

pub fn register(number: Register) -> Operand {
    Operand::Register(number)
}

impl<'a, 'g> Emitter<'a, 'g> {
    pub fn new(storage: &'a Storage<'a>, graph: &'g Graph, plan: &'g Plan, generator: &'g mut Generator<'a>) -> Self {
        let program = storage.program;
        let opened = program.code.iter().filter_map(|instr| instr.kind.opens()).chain(program.defs);
        Emitter {
            storage,
            graph,
            plan,
            generator,
            trial: None,
            code: Vec::new(),
            state: State::Threaded,
            block: 0,
            at: 0,
            scratch: Scratch::default(),
            status_of: None,
            doubts: Doubts::default(),
            runs: Vec::new(),
            heads: HashSet::default(),
            guards: HashMap::default(),
            switches: BTreeMap::new(),
            remembered: HashMap::default(),
            last_uses: HashMap::default(),
            rejoined: HashSet::default(),
            opened: opened.map(|label| graph.block_of(label)).collect(),
            returns: Returns::of(program, graph, |block| plan.mode(block) != Mode::Threaded),
            uses: BTreeMap::new(),
            texts: Vec::new(),
            site: None,
            inlined: Default::default(),
            callers: BTreeSet::new(),
            label_count: 0,
        }
    }

    pub fn mode(&self, block: BlockId) -> Mode {
        self.trial.unwrap_or_else(|| self.plan.mode(block))
    }

    pub fn is_native(&self, block: BlockId) -> bool {
        self.mode(block) != Mode::Threaded
    }

    /// A variable that was to be watched and is not has to be checked at each use.
    pub fn expectation(&self, var: Var) -> Expectation {
        match self.plan.expectations.of(var) {
            Expectation::Always if self.trial.is_none() && !self.storage.watched.contains(&var) => Expectation::MayGrow,
            expectation => expectation,
        }
    }

    pub fn register_of(&self, var: Var) -> Option<Register> {
        self.plan.registers.holder(self.block, Held::Variable(var))
    }

    /// Its register, if it has one here. Notes the use, which may win it one.
    pub fn use_of(&mut self, held: Held) -> Option<Register> {
        *self.uses.entry(held).or_default() += held.saving();
        self.plan.registers.holder(self.block, held)
    }

    pub fn push(&mut self, item: Item) {
        self.code.push(Code::Item(item));
    }

    pub fn word(&mut self, word: &str) {
        self.push(Item::addresses([word]));
    }

    pub fn enter_native(&mut self) {
        if std::mem::replace(&mut self.state, State::Native) == State::Threaded {
            self.word("RESUME_NATIVE");
        }
    }

    pub fn enter_thread(&mut self) {
        if std::mem::replace(&mut self.state, State::Threaded) == State::Native {
            self.push(Item::Native(Instruction::new(Op::Blwp, [Operand::at("RUN_THREAD")])));
        }
        self.status_of = None;
    }

    pub fn emit(&mut self, op: Op, operands: impl Into<Vec<Operand>>) {
        self.enter_native();
        self.push(Item::Native(Instruction::new(op, operands)));
        self.status_of = None;
    }

    /// An instruction on a register and a number, which sets the status from its result.
    pub fn emit_on(&mut self, op: Op, number: Register, value: impl Into<Word>) {
        self.emit(op, [register(number), Operand::plain(value)]);
        self.status_of = (op != Op::Ci).then_some(number);
    }

    pub fn jump(&mut self, condition: Condition, target: String) {
        self.enter_native();
        self.code.push(Code::Jump(condition, target));
    }

    pub fn new_number(&mut self) -> usize {
        self.label_count += 1;
        self.label_count
    }

    pub fn new_label(&mut self) -> String {
        format!("{LOCAL}{}", self.new_number())
    }

    pub fn place_label(&mut self, label: String) {
        self.push(Item::Label(label));
        self.status_of = None;
    }

    /// Emits code that is skipped if the condition holds.
    pub fn unless(&mut self, condition: Condition, emit: impl FnOnce(&mut Self)) {
        let skip = self.new_label();
        self.jump(condition, skip.clone());
        emit(self);
        self.place_label(skip);
        self.state = State::Native;
    }

    /// Runs `emit`, and takes back what it did if it gives up.
    pub fn attempt<T>(&mut self, emit: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (length, texts) = (self.code.len(), self.texts.len());
        let before = (self.state, self.scratch.clone(), self.status_of, self.doubts.clone());
        let result = emit(self);
        if result.is_none() {
            self.code.truncate(length);
            self.texts.truncate(texts);
            (self.state, self.scratch, self.status_of, self.doubts) = before;
        }
        result
    }

    /// Tells the runtime and the host which line follows, if that has changed. A line that starts here does so after
    /// `skipped` bytes.
    pub fn site(&mut self, is_native: bool, skipped: Option<u16>) {
        let (program, number) = (self.storage.program, self.storage.program.code[self.at].line);
        let Inlined { line, callers, aliases } = program.origin(number);
        let registers = self.plan.registers.variables_in(self.block).collect();
        let listed = self.listed(number, line, &callers);
        let site = Site { line, listed, copy: number, is_native, callers, aliases, registers, ..Site::default() };
        let start = skipped.filter(|_| self.starts_line(&site));
        if start.is_some() || self.site.as_ref() != Some(&site) {
            self.push(Item::Line(Site { start, follows_native: self.state != State::Threaded, ..site.clone() }));
            self.site = Some(site);
        }
    }

    /// Lets a profile count the runs from here, unless a site has only just begun.
    pub fn new_site(&mut self) {
        let mut recent =
            self.code.iter().rev().filter(|code| !matches!(code, Code::Item(Item::Label(_) | Item::Words(_))));
        if let (false, Some(site)) =
            (matches!(recent.next(), Some(Code::Item(Item::Line(Site { start: Some(_), .. })))), self.site.clone())
        {
            self.push(Item::Line(Site { follows_native: self.state != State::Threaded, ..site }));
        }
    }

    /// The rest of a line that follows an inlined call is no start.
    fn starts_line(&self, site: &Site) -> bool {
        self.site.as_ref().is_none_or(|last| match last.callers.get(site.callers.len()) {
            Some(&caller) => caller != site.line,
            None => (last.line, &last.callers) != (site.line, &site.callers),
        })
    }

    /// The number in the runtime's table of lines. For the code of an inlined SUB, it leads to a row of INLINED.
    fn listed(&mut self, number: LineNumber, line: LineNumber, callers: &[LineNumber]) -> u16 {
        let subs = &self.storage.program.subs;
        if callers.is_empty() || subs.first().is_none_or(|first| line < first.first_line) {
            return line;
        }
        let (words, rows) = &mut self.inlined;
        *rows.entry(number).or_insert_with(|| {
            let row = Inlined::FIRST_LINE + 2 * words.len() as u16;
            self.callers.extend(callers);
            words.push(Word::number(line.into()));
            words.extend(callers.iter().map(|caller| Word::named(format!("CALLER_{caller}"))).chain([Word::number(0)]));
            row
        })
    }

    /// What the code refers to. Each caller of an inlined SUB gets a word, whose end can stand for a return address.
    pub fn tables(&mut self) {
        let table = |line| Item::Line(Site { line, listed: line, is_native: true, ..Site::default() });
        let last = self.site.as_ref().map_or(0, |site| site.line);
        if self.plan.is_for_banks {
            self.place_label("NATIVE_TABLES".into());
        }
        for caller in std::mem::take(&mut self.callers) {
            self.push(table(caller));
            self.push(Item::Words(vec![Word::number(0)]));
            self.place_label(format!("CALLER_{caller}"));
        }
        if self.texts.is_empty() && self.inlined.0.is_empty() && self.storage.watched.is_empty() {
            return;
        }
        self.push(table(last));
        for (label, text) in std::mem::take(&mut self.texts) {
            self.place_label(label);
            self.push(Item::Bytes(text));
        }
        for label in self.switches.keys().map(|head| switch_of(head)).collect::<Vec<_>>() {
            self.place_label(label);
            self.push(Item::Native(Instruction::new(Op::Jmp, [Operand::plain(Word::here().plus(6))])));
        }
        for &var in &self.storage.watched {
            let ways = self.guards.remove(&var).unwrap_or_default();
            self.place_label(self.storage.guards(var));
            self.push(Item::Words(ways.iter().map(Word::named).chain([Word::number(0)]).collect()));
        }
        if !self.inlined.0.is_empty() {
            self.place_label("INLINED".into());
            self.push(Item::Words(self.inlined.0.clone()));
        }
    }

    pub fn kind(&self, at: usize) -> &'a InstrKind {
        &self.storage.program.code[at].kind
    }
}
