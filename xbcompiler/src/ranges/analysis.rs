//! Follows the facts along the code, round after round, until the ranges hold.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::data::{DATA_POINTER, Data};
use super::facts::{Facts, Term};
use super::passing::Passing;
use super::{Range, Ranges};
use crate::builtins::{Kind, Traits};
use crate::ir::{Argument, Graph, Instr, InstrKind, Label, Program, Shape, Var, Variable};

/// How often a variable's range may grow from round to round before its moving bounds are dropped.
const PATIENCE: u8 = 4;
/// How often the facts at a label may grow in a round. A test against an array that the loop adds to could go on for ever.
const MOST_VISITS: u32 = 100;

pub(super) struct Analysis<'a> {
    pub program: &'a Program,
    graph: Graph,
    /// The classes' ranges are followed by the same again, less the values that only pass through.
    known: Ranges,
    passing: Passing,
    /// Once `known` is sound, values are met with it, and what is stored is collected here afresh.
    pub narrowing: Option<Vec<Range>>,
    /// Whether facts are kept for it: a plain number that no reference can reach.
    pub is_followed: Vec<bool>,
    /// The terms for which facts are kept: those that the program has, of numbers that no reference can reach.
    pub terms: HashSet<Term>,
    pub data: Data,
    /// What each subroutine may change; `None` for anything.
    changes: HashMap<Label, Option<HashSet<Var>>>,
    states: Vec<Option<Facts>>,
    visits: HashMap<usize, u32>,
    waiting: BTreeSet<usize>,
    /// For each assignment: its last fact, and how often that has grown.
    history: HashMap<usize, (Range, u8)>,
}

/// Sets the range of every expression. Without `infer`, nothing is taken as known of any variable.
pub fn analyse(program: &mut Program, infer: bool) -> Ranges {
    let graph = Graph::without_loops(program);
    let mut code = std::mem::take(&mut program.code);
    let mut analysis = Analysis::new(program, &code, graph);
    if infer {
        analysis.widen(&mut code);
        for _ in 0..3 {
            analysis.narrowing = Some(vec![Range::ZERO; 2 * program.variables.len()]);
            analysis.round(&mut code);
            let narrower = analysis.narrowing.take().unwrap_or_default();
            let met =
                analysis.known.of_class.iter().zip(narrower).map(|(&old, new)| new.meet(old).unwrap_or(old)).collect();
            if std::mem::replace(&mut analysis.known.of_class, met) == analysis.known.of_class {
                break;
            }
        }
    } else {
        analysis.known.of_class.fill(if program.integer_dialect { Range::SMALL } else { Range::ANY });
        analysis.is_followed.fill(false);
        analysis.terms.clear();
        analysis.round(&mut code);
    }
    let mut ranges = analysis.known;
    ranges.of_class.truncate(ranges.class.len());
    program.code = code;
    ranges
}

impl<'a> Analysis<'a> {
    fn new(program: &'a Program, code: &[Instr], graph: Graph) -> Analysis<'a> {
        let mut class: Vec<usize> = (0..program.variables.len()).collect();
        let root = |class: &[usize], var: usize| {
            std::iter::successors(Some(var), |&at| Some(class[at]).filter(|&up| up != at)).last()
        };
        let is_own = |it: &Variable| matches!(it.shape, Shape::Scalar | Shape::Array { .. }) && !it.is_string;
        let mut is_unshared: Vec<bool> = program.variables.iter().map(is_own).collect();
        let mut changes = HashMap::default();
        for instr in code {
            if let InstrKind::Bind(reference, place) = &instr.kind {
                let roots = [reference.0, place.var.0].map(|var| root(&class, var).unwrap_or(var));
                class[roots[0].max(roots[1])] = roots[0].min(roots[1]);
                is_unshared[place.var.0] = false;
            }
            for &entry in instr.kind.calls() {
                changes.entry(entry).or_insert_with(|| {
                    let body = graph.run_by(entry)?;
                    Some(body.into_iter().flat_map(|at| changed_by(&code[at].kind)).collect())
                });
            }
        }
        for var in 0..class.len() {
            class[var] = class[class[var]];
        }
        let mut terms = HashSet::default();
        for expr in code.iter().flat_map(|instr| instr.kind.expressions()) {
            expr.each(&mut |node| terms.extend(Term::of(node)));
        }
        terms.retain(|term| !term.reads(|var| !is_unshared[var.0]) && !program.integer_dialect);
        let is_followed: Vec<bool> =
            program.variables.iter().zip(is_unshared).map(|(v, is)| is && v.shape == Shape::Scalar).collect();
        // A handler may look at a variable between any two statements.
        let passing = if program.traps_errors { Passing::default() } else { Passing::of(code, &graph, &is_followed) };
        let known = Ranges { of_class: vec![Range::ZERO; 2 * class.len()], class };
        let (states, visits, waiting, history) = Default::default();
        Analysis {
            program,
            graph,
            known,
            passing,
            narrowing: None,
            is_followed,
            terms,
            data: Data::of(program),
            changes,
            states,
            visits,
            waiting,
            history,
        }
    }

    /// Grows the variables' ranges until a whole round stores nothing new.
    fn widen(&mut self, code: &mut [Instr]) {
        let mut growths = vec![0; self.known.of_class.len()];
        for round in 0.. {
            let before = self.known.of_class.clone();
            self.round(code);
            if before == self.known.of_class {
                return;
            }
            for ((range, before), growths) in self.known.of_class.iter_mut().zip(before).zip(&mut growths) {
                *growths += u8::from(*range != before);
                if *range != before && (*growths >= PATIENCE || round >= 3 * PATIENCE) {
                    *range = range.widened(before);
                }
            }
            // A long chain of copies against the order of the code moves one link a round.
            if round == 6 * PATIENCE {
                self.known.of_class.fill(if self.program.integer_dialect { Range::SMALL } else { Range::ANY });
            }
        }
    }

    fn round(&mut self, code: &mut [Instr]) {
        self.states = vec![None; code.len()];
        self.history.clear();
        self.visits.clear();
        let mut start = Facts::default();
        start.set(DATA_POINTER, Range::ZERO);
        self.reach(0, start);
        while let Some(first) = self.waiting.pop_first() {
            let mut facts = self.states[first].clone();
            for (at, instr) in code.iter_mut().enumerate().skip(first) {
                let Some(known) = facts else { break };
                if at > first && matches!(instr.kind, InstrKind::Label(_)) {
                    self.reach(at, known);
                    break;
                }
                facts = self.step(at, &mut instr.kind, known);
            }
        }
    }

    fn reach(&mut self, at: usize, facts: Facts) {
        let mut joined = self.states[at].as_ref().map_or_else(|| facts.clone(), |old| old.join(&facts));
        if self.states[at].as_ref() != Some(&joined) {
            let visits = self.visits.entry(at).or_default();
            *visits += 1;
            if let Some(old) = self.states[at].as_ref().filter(|_| *visits > MOST_VISITS) {
                joined.keep_only(old);
            }
            self.states[at] = Some(joined);
            self.waiting.insert(at);
        }
    }

    fn reach_label(&mut self, label: Label, facts: Facts) {
        self.reach(self.graph.position(label), facts);
    }

    /// The facts after an instruction, if control can pass it.
    fn step(&mut self, at: usize, kind: &mut InstrKind, mut facts: Facts) -> Option<Facts> {
        if let Some(label) = kind.opens() {
            self.reach_label(label, Facts::default());
        }
        self.evaluate_all(at, kind, &mut facts);
        match kind {
            // A handler may change anything and then run the statement again.
            InstrKind::Statement { .. } => facts = Facts::default(),
            InstrKind::Assign(place, value) => {
                let range = value.range;
                self.store(place.var, range, self.passing.lasting(at, range));
                if self.is_followed[place.var.0] {
                    facts.set(place.var, self.settle(at, range, value.reads(place.var)));
                } else {
                    facts.forget(|var| var == place.var);
                    if let Some(term) = Term::element(place).filter(|term| self.terms.contains(term)) {
                        facts.narrow_term(term, self.settle(at, range, value.reads(place.var)));
                    }
                }
            }
            InstrKind::Restore(item) => facts.set(DATA_POINTER, Range::whole(*item as f64, *item as f64)),
            InstrKind::Call(op, arguments) => self.call(op, arguments, &mut facts),
            InstrKind::Jump(target) => self.reach_label(*target, facts.clone()),
            InstrKind::Branch { condition, when, target } => {
                if let Some(taken) = self.assume(condition, *when, facts.clone()) {
                    self.reach_label(*target, taken);
                }
                return self.assume(condition, !*when, facts);
            }
            InstrKind::Switch { targets, .. } => {
                targets.iter().for_each(|&target| self.reach_label(target, facts.clone()));
            }
            InstrKind::Gosub(target) => self.reach_label(*target, facts.clone()),
            _ => {}
        }
        for entry in kind.calls() {
            facts.forget(|var| self.changes[entry].as_ref().is_none_or(|changed| changed.contains(&var)));
        }
        kind.falls_through().then_some(facts)
    }

    fn call(&mut self, op: &crate::builtins::Op, arguments: &[Argument], facts: &mut Facts) {
        for (param, argument) in op.supplied().zip(arguments) {
            if let (Argument::Value(value), Some((low, high))) = (argument, param.kind.bounds()) {
                self.checked(value, low.into(), high.into(), facts);
            }
        }
        for (param, argument) in op.supplied().zip(arguments) {
            if let Argument::Out(var) = argument {
                let range = if let Kind::OutInt(low, high) = param.kind {
                    Range::whole(low.into(), high.into())
                } else {
                    Range::ANY
                };
                self.store(*var, range, Some(range));
                if self.is_followed[var.0] {
                    facts.set(*var, range);
                }
            }
        }
    }

    fn store(&mut self, var: Var, range: Range, lasting: Option<Range>) {
        let (class, count) = (self.known.class[var.0], self.known.class.len());
        let stored = self.narrowing.as_mut().unwrap_or(&mut self.known.of_class);
        stored[class] = stored[class].join(range);
        if let Some(lasting) = lasting {
            stored[count + class] = stored[count + class].join(lasting);
        }
    }

    /// All that an instruction may find in a variable.
    pub fn overall(&self, at: usize, var: Var) -> Range {
        let first = if self.passing.is_seen(at, var) { 0 } else { self.known.class.len() };
        self.known.of_class[first + self.known.class[var.0]]
    }

    /// The fact for an assignment. Every cycle that grows passes through one, so this is where growth is cut short:
    /// a later test, such as a loop's, then gives the bound back.
    pub fn settle(&mut self, at: usize, range: Range, is_cyclic: bool) -> Range {
        let (last, growths) = self.history.entry(at).or_insert((range, 0));
        if last.join(range) != *last {
            *growths += 1;
            *last = if is_cyclic || *growths > PATIENCE { range.widened_gently(*last) } else { last.join(range) };
        }
        *last
    }
}

fn changed_by(kind: &InstrKind) -> Vec<Var> {
    let moves_data = match kind {
        InstrKind::Assign(_, value) => {
            matches!(value.kind, crate::ir::ExprKind::Call(op, _) if op.is(Traits::READS_DATA))
        }
        kind => matches!(kind, InstrKind::Restore(_)),
    };
    kind.written().into_iter().chain(moves_data.then_some(DATA_POINTER)).collect()
}
