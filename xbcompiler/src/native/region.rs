//! One region: its instructions in order, its calls, and its ways in and out.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::code::{self, Code, Condition, Piece};
use super::plan::{Survey, TURNS};
use super::registers::{Offset, Register, Scratch, VARIABLE_REGISTERS};
use crate::builtins::{Effects, ops};
use crate::debug_info::{NativeFrame, Site};
use crate::ir::{InstrKind, Label, Relation, Shape, Var};
use crate::storage::{Storage, offset};
use crate::thread::{Generator, Item, Operand, Operation, Value, position_label};

const LONGEST_INLINED: usize = 16;
const DEEPEST_INLINING: usize = 4;
const LONGEST_CALLED: usize = 200;
/// Once a region is this long, its further calls are left to the thread.
const LONGEST_REGION: usize = 3000;
/// A line that a profile never reached still gets the memory that is left over.
const UNSEEN: f64 = 1e-5;

pub struct Region {
    pub pieces: Vec<Piece>,
    pub size: usize,
    pub entries: BTreeMap<usize, String>,
    pub exits: BTreeSet<usize>,
    /// Its rows of NATIVE_SITES.
    pub sites: String,
    /// The cycles that it is estimated to save.
    pub saving: f64,
    /// How much each variable would gain from a register.
    pub uses: BTreeMap<Var, f64>,
    /// The variables and arrays that it takes to be integers.
    pub assumed: BTreeSet<Var>,
}

/// One copy of some instructions: the loop itself, a subroutine that is inlined, or one that is called.
#[derive(Clone)]
pub struct Context {
    number: usize,
    body: Vec<usize>,
    /// The positions to which the inlined calls that are open return, outermost first.
    pub frames: Vec<usize>,
    callees: Vec<Label>,
    returns: Returns,
    weight: f64,
}

#[derive(Clone)]
enum Returns {
    ToThread,
    To(String),
    ByStack,
}

pub struct Compiler<'a, 'g> {
    pub storage: &'a Storage<'a>,
    pub survey: &'g Survey,
    pub generator: &'g mut Generator<'a>,
    pub code: Vec<Code>,
    /// Code that runs seldom, which follows the rest.
    pub cold: Vec<Code>,
    pub scratch: Scratch,
    pub context: Context,
    /// The position of the instruction in hand.
    pub at: usize,
    /// Where its failed checks go, once one needs it.
    pub fallback: Option<String>,
    /// Whether that is a piece of thread that comes back, instead of a way out.
    pub has_detour: bool,
    /// The register that the status was last set from.
    pub status_of: Option<Register>,
    pub region: Region,
    prefix: String,
    label_count: usize,
    variables: Vec<Var>,
    written: BTreeSet<Var>,
    ways_out: HashMap<(usize, Vec<usize>), String>,
    ways_out_code: Vec<Code>,
    /// The offsets that every jump so far to a label has left in registers.
    remembered: HashMap<String, Vec<Offset>>,
    called: Vec<(Label, f64)>,
}

pub fn compile<'a>(
    storage: &'a Storage<'a>,
    survey: &Survey,
    generator: &mut Generator<'a>,
    span: RangeInclusive<usize>,
    variables: Vec<Var>,
) -> Region {
    let (pieces, size, entries, exits, sites, saving, uses, assumed) = Default::default();
    let (code, cold, written, ways_out, remembered, called) = Default::default();
    let root = Context {
        number: 0,
        body: span.clone().collect(),
        frames: vec![],
        callees: vec![],
        returns: Returns::ToThread,
        weight: 1.0,
    };
    let mut compiler = Compiler {
        storage,
        survey,
        generator,
        code,
        cold,
        scratch: Scratch::beside(if variables.is_empty() { VARIABLE_REGISTERS.len() } else { variables.len() }),
        context: root.clone(),
        at: *span.start(),
        fallback: None,
        has_detour: false,
        status_of: None,
        region: Region { pieces, size, entries, exits, sites, saving, uses, assumed },
        prefix: format!("M{}", span.start()),
        label_count: 0,
        variables,
        written,
        ways_out,
        ways_out_code: Vec::new(),
        remembered,
        called,
    };
    compiler.body(root);
    let mut done = 0;
    while let Some(&(entry, weight)) = compiler.called.get(done) {
        done += 1;
        compiler.scratch.offsets.clear();
        compiler.code.push(Code::Label(format!("{}_{entry}", compiler.prefix)));
        let body = survey.flow.subroutine(&storage.program.code, entry, false).unwrap_or_default();
        compiler.subroutine(
            entry,
            Context { number: 0, body, frames: vec![], callees: vec![entry], returns: Returns::ByStack, weight },
        );
    }
    compiler.finish()
}

impl Compiler<'_, '_> {
    pub fn emit(&mut self, mnemonic: &str, operands: impl AsRef<str>) {
        self.code.push(Code::instruction(mnemonic, operands.as_ref()));
        self.status_of = None;
    }

    pub fn new_label(&mut self) -> String {
        self.label_count += 1;
        format!("{}_{}", self.prefix, self.label_count)
    }

    pub fn place_label(&mut self, label: String) {
        self.code.push(Code::Label(label));
        self.status_of = None;
    }

    /// How often the instruction in hand is taken to run.
    pub fn weight(&self) -> f64 {
        let (program, estimate) = (self.storage.program, self.context.weight * TURNS.powi(self.survey.depths[self.at]));
        match program.line_runs.get(&program.code[self.at].line) {
            _ if program.line_runs.is_empty() => estimate,
            Some(&runs) => runs as f64,
            None => (estimate * UNSEEN).min(1.0),
        }
    }

    pub fn register_of(&self, var: Var) -> Option<Register> {
        self.variables.iter().position(|&held| held == var).map(|index| VARIABLE_REGISTERS[index])
    }

    pub fn note_written(&mut self, var: Var) {
        self.written.insert(var);
        self.scratch.forget(var);
    }

    /// The label of code that leaves for the thread at a position, with the calls that are open in this context.
    pub fn way_out(&mut self, at: usize) -> String {
        let key = (at, self.context.frames.clone());
        if let Some(label) = self.ways_out.get(&key) {
            return label.clone();
        }
        let label = self.new_label();
        let positions = [at].into_iter().chain(key.1.iter().copied());
        self.region.exits.extend(positions.clone());
        let words: Vec<String> = positions.map(position_label).chain(["0".into()]).collect();
        let leave = Code::instruction("BL", &format!("@{}_OUT", self.prefix));
        self.ways_out_code.extend([Code::Label(label.clone()), leave, Code::data(&words)]);
        self.ways_out.insert(key, label.clone());
        label
    }

    /// The native label for a jump to a position, which is a way out if that is not in this context.
    pub fn target(&mut self, at: usize) -> String {
        if self.context.body.binary_search(&at).is_err() {
            return self.way_out(at);
        }
        let label = format!("{}_{}_{at}", self.prefix, self.context.number);
        let offsets = &self.scratch.offsets;
        self.remembered
            .entry(label.clone())
            .or_insert_with(|| offsets.clone())
            .retain(|offset| offsets.contains(offset));
        label
    }

    fn jump(&mut self, at: usize) {
        let target = self.target(at);
        self.code.push(Code::Jump(Condition::Always, target));
    }

    fn body(&mut self, context: Context) {
        let outer = (std::mem::replace(&mut self.context, context), self.at);
        let (code, mut is_open) = (&self.storage.program.code, true);
        for at in self.context.body.clone() {
            (self.at, self.fallback, self.has_detour) = (at, None, false);
            self.scratch.release_all();
            if !code[at].kind.is_mark()
                && (at == 0 || code[at - 1].line != code[at].line || code[at - 1].kind.is_mark())
            {
                self.site(self.storage.program.starts_line(at));
            }
            match &code[at].kind {
                InstrKind::Label(_) => self.label(is_open),
                InstrKind::Statement { .. } => {}
                InstrKind::Jump(target) => self.jump(self.survey.flow.position(*target)),
                InstrKind::Gosub(entry) => self.call(*entry),
                InstrKind::Switch { selector, targets, is_call } if self.try_switch(selector, targets.len()) => {
                    self.cases(targets, *is_call)
                }
                InstrKind::Return => self.finish_call(),
                // Inlined calls have left nothing on the stack.
                InstrKind::Call(op, _) if op.may(Effects::STACK) => self.leave(),
                InstrKind::Leave(_) | InstrKind::Restart(_) | InstrKind::Switch { .. } => self.leave(),
                kind => self.statement(kind),
            }
            is_open = code[at].kind.falls_through();
            if is_open && self.context.body.binary_search(&(at + 1)).is_err() {
                self.jump(at + 1);
            }
        }
        (self.context, self.at) = outer;
    }

    /// Tells the host which line follows, and where its variables and callers are.
    fn site(&mut self, is_start: bool) {
        let code = &self.storage.program.code;
        let callers = self.context.frames.iter().map(|&back| code[back - 1].line).collect();
        let registers = self.variables.iter().copied().zip(VARIABLE_REGISTERS).collect();
        let native = Some(NativeFrame { callers, registers });
        self.code.push(Code::Thread(Item::Line(Site {
            line: code[self.at].line,
            start: is_start.then_some(0),
            native,
            overlay: 0,
        })));
    }

    fn label(&mut self, is_fallen_into: bool) {
        let (at, first, last) = (self.at, self.context.body[0], self.context.body[self.context.body.len() - 1]);
        let (earliest, latest) = self.survey.sources.get(&at).copied().unwrap_or((at, 0));
        let is_entry = self.context.number == 0 && (at == first || earliest < first || latest >= at);
        if !is_fallen_into {
            self.scratch.offsets = self
                .remembered
                .get(&format!("{}_{}_{at}", self.prefix, self.context.number))
                .cloned()
                .unwrap_or_default();
        }
        let label = self.target(at);
        self.scratch.offsets = if is_entry || latest >= at { Vec::new() } else { self.remembered[&label].clone() };
        let code = &self.storage.program.code;
        if let Some(start) =
            (at..=last).find(|&next| !matches!(code[next].kind, InstrKind::Label(_))).filter(|_| is_entry)
        {
            let entry = self.new_label();
            let enter = Code::instruction("BL", &format!("@{}_IN", self.prefix));
            self.cold.extend([Code::Label(entry.clone()), enter, Code::Jump(Condition::Always, label.clone())]);
            self.region.entries.insert(start, entry);
        }
        self.place_label(label);
    }

    fn leave(&mut self) {
        self.region.saving -= 300.0 * self.weight() / TURNS;
        let way_out = self.way_out(self.at);
        self.code.push(Code::Jump(Condition::Always, way_out));
    }

    /// The jump table of an ON, and for ON GOSUB the calls.
    fn cases(&mut self, targets: &[Label], is_call: bool) {
        let label_for =
            |target: &Label| if is_call { self.new_label() } else { self.target(self.survey.flow.position(*target)) };
        let labels: Vec<String> = targets.iter().map(label_for).collect();
        self.code.push(Code::data(&labels));
        if is_call {
            let done = self.new_label();
            for (label, &entry) in labels.into_iter().zip(targets) {
                self.scratch.offsets.clear();
                self.place_label(label);
                self.call(entry);
                self.code.push(Code::Jump(Condition::Always, done.clone()));
            }
            self.place_label(done);
        }
    }

    fn call(&mut self, entry: Label) {
        let body = self.survey.flow.subroutine(&self.storage.program.code, entry, false);
        let Some(body) = body.filter(|body| body.len() <= LONGEST_CALLED && self.code.len() < LONGEST_REGION) else {
            return self.leave();
        };
        let (weight, back, outer) = (self.weight(), self.new_label(), &self.context);
        let has_one_caller =
            self.survey.sources.get(&self.survey.flow.position(entry)).is_some_and(|(first, last)| first == last);
        self.region.saving += 250.0 * weight;
        if (body.len() <= LONGEST_INLINED || has_one_caller)
            && outer.frames.len() < DEEPEST_INLINING
            && !outer.callees.contains(&entry)
        {
            let (frames, callees) =
                ([&outer.frames[..], &[self.at + 1]].concat(), [&outer.callees[..], &[entry]].concat());
            self.subroutine(
                entry,
                Context { number: 0, body, frames, callees, returns: Returns::To(back.clone()), weight },
            );
            self.place_label(back);
        } else {
            self.push_and_jump(entry, back);
        }
        self.site(false);
        self.scratch.offsets.clear();
    }

    /// A real call. What it pushes points to a threaded jump, so the thread can return through it too; the frames of
    /// inlined calls go beneath it for as long as it lasts.
    fn push_and_jump(&mut self, entry: Label, back: String) {
        let (full, frames) = (self.way_out(self.at), self.context.frames.clone());
        self.region.exits.insert(self.at + 1);
        self.emit("MOV", "@WS+20,R2");
        self.emit("CI", "R2,STACK_END");
        self.code.push(Code::Jump(Condition::Unsigned(Relation::GreaterOrEqual), full));
        for address in frames.iter().map(|&frame| position_label(frame)).chain([back.clone()]) {
            self.emit("LI", format!("R3,{address}"));
            self.emit("MOV", "R3,*R2+");
        }
        self.emit("MOV", "R2,@WS+20");
        let operands = vec![Operand::from(Value::Symbol(position_label(self.at + 1)))];
        let to_thread = Code::Thread(Item::Operation(Operation { op: ops::JUMP, operands }));
        self.code.extend([
            Code::Jump(Condition::Always, format!("{}_{entry}", self.prefix)),
            Code::Label(back),
            to_thread,
        ]);
        frames.iter().for_each(|_| self.emit("DECT", "@WS+20"));
        if self.called.iter().all(|&(known, _)| known != entry) {
            self.called.push((entry, self.weight()));
        }
    }

    fn subroutine(&mut self, entry: Label, context: Context) {
        self.label_count += 1;
        let outer = std::mem::replace(&mut self.context, Context { number: self.label_count, ..context });
        self.jump(self.survey.flow.position(entry));
        let context = std::mem::replace(&mut self.context, outer);
        self.body(context);
    }

    fn finish_call(&mut self) {
        match self.context.returns.clone() {
            Returns::ToThread => self.leave(),
            Returns::To(back) => self.code.push(Code::Jump(Condition::Always, back)),
            Returns::ByStack => {
                self.emit("DECT", "@WS+20");
                self.emit("MOV", "@WS+20,R2");
                self.emit("MOV", "*R2,R2");
                self.emit("B", "@4(R2)");
            }
        }
    }

    /// Adds the code that checks and loads the variables on the way in, and stores them on the way out.
    fn finish(mut self) -> Region {
        let (storage, prefix) = (self.storage, self.prefix.clone());
        self.code.append(&mut self.cold);
        // FCTN-4 is reported at the next site, so the region ends with one.
        let (end, way_out) = (self.new_label(), self.way_out(self.at));
        self.region.sites += &format!("       DATA {end},{},{way_out}\n", storage.program.code[self.at].line);
        self.code.append(&mut self.ways_out_code);
        self.place_label(format!("{prefix}_IN"));
        for (index, var) in self.region.assumed.clone().into_iter().enumerate() {
            let tag = if storage.program.variable(var).shape == Shape::Scalar {
                storage.symbol(var)
            } else {
                storage.flag(var)
            };
            self.emit(if index == 0 { "MOV" } else { "SOC" }, format!("@{tag},R2"));
        }
        if !self.region.assumed.is_empty() {
            self.code.push(Code::Jump(Condition::Signed(Relation::NotEqual), "STAY_THREADED".into()));
        }
        let homes: Vec<_> = self
            .variables
            .iter()
            .zip(VARIABLE_REGISTERS)
            .map(|(&var, r)| (var, offset(&storage.symbol(var), 2), r))
            .collect();
        homes.iter().for_each(|(_, home, register)| self.emit("MOV", format!("@{home},R{register}")));
        self.emit("B", "*R11");
        self.place_label(format!("{prefix}_OUT"));
        for (_, home, register) in homes.iter().filter(|(var, ..)| self.written.contains(var)).collect::<Vec<_>>() {
            self.emit("MOV", format!("R{register},@{home}"));
        }
        self.emit("B", "@LEAVE_NATIVE");
        self.code.push(Code::Thread(Item::Label(end)));

        // The table of sites is searched in the order of the code.
        let order: HashMap<&str, usize> =
            (self.code.iter().enumerate())
                .filter_map(|(index, code)| {
                    if let Code::Thread(Item::Label(label)) = code { Some((label.as_str(), index)) } else { None }
                })
                .collect();
        let mut sites: Vec<&str> = self.region.sites.lines().collect();
        sites.sort_by_key(|site| site.split([' ', ',']).find_map(|word| order.get(word)));
        let sites: String = sites.iter().map(|site| format!("{site}\n")).collect();
        let (pieces, size) = code::finish(self.code, storage.program.is_for_debugging);
        Region { pieces, size: self.region.size + size + 6 * sites.lines().count(), sites, ..self.region }
    }
}
