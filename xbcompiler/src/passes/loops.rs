//! Turns FOR and NEXT into assignments and branches.
//!
//! In XB a NEXT finds its FOR as it runs. Nearly always only one FOR can be open there, and the loop is static.
//! Otherwise a hidden variable for the counter says which loop is open, if any, and the NEXT switches on it.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::ir::{Binary, Exit, Expr, Graph, Instr, InstrKind, Label, Program, Relation, Shape, Var, XbError};

/// A longer search than this gives up and takes every loop over the counter as possible.
const LONGEST_SEARCH: usize = 4000;

/// The FORs that may be open at a NEXT.
#[derive(Default)]
struct Reaching {
    loops: BTreeSet<usize>,
    may_be_closed: bool,
    /// What can run between them.
    body: HashSet<usize>,
}

impl Reaching {
    fn only_loop(&self) -> Option<usize> {
        self.loops.first().copied().filter(|_| self.loops.len() == 1 && !self.may_be_closed)
    }
}

struct Loop {
    body: Label,
    limit: Expr,
    step: Expr,
    /// Its value in the counter's hidden variable; 0 if no switching NEXT can meet it.
    number: i16,
}

struct Survey<'a> {
    program: &'a Program,
    graph: Graph,
    loops_over: HashMap<Var, Vec<usize>>,
    subroutine_entries: HashSet<usize>,
    handlers: HashSet<usize>,
    /// `None` for a subroutine that may do anything.
    summaries: HashMap<Label, Option<Summary>>,
}

/// The counters of a subroutine's loops, and all that it writes.
type Summary = (HashSet<Var>, HashSet<Var>);

pub fn resolve(program: &mut Program) {
    let survey = Survey::of(program);
    let reaching: HashMap<usize, Reaching> = (program.code.iter().enumerate())
        .filter_map(|(at, instr)| {
            if let InstrKind::Next(counter) = instr.kind { Some((at, survey.search(at, counter))) } else { None }
        })
        .collect();
    let switched: HashSet<usize> = reaching
        .values()
        .filter(|next| next.only_loop().is_none())
        .flat_map(|next| next.loops.iter().copied())
        .collect();
    let mut changing = HashSet::default();
    for (start, next) in reaching.values().flat_map(|next| next.loops.iter().map(move |&start| (start, next))) {
        for bound in &program.code[start].kind.expressions()[1..] {
            changing.extend(bound.as_var().filter(|&var| survey.may_write(&next.body, var)).map(|var| (start, var)));
        }
    }

    let code = std::mem::take(&mut program.code);
    let mut selectors: HashMap<Var, (Var, i16)> = HashMap::default();
    let mut loops = HashMap::default();
    for (at, instr) in code.iter().enumerate() {
        let InstrKind::For { counter, limit, step, .. } = &instr.kind else { continue };
        let mut number = 0;
        if switched.contains(&at) {
            let (_, count) = selectors.entry(*counter).or_insert_with(|| (program.new_temporary(false), 0));
            *count += 1;
            number = *count;
        }
        let mut held = |bound: &Expr| {
            let is_steady = |var: Var| {
                let is_plain =
                    !program.is_for_debugging && var != *counter && program.variable(var).shape == Shape::Scalar;
                is_plain && number == 0 && !program.traps_errors && !changing.contains(&(at, var))
            };
            match bound.is_constant() || bound.as_var().is_some_and(is_steady) {
                true => bound.clone(),
                false => Expr::load(program.new_temporary(false)),
            }
        };
        let (limit, step) = (held(limit), held(step));
        loops.insert(at, Loop { body: program.new_label(), limit, step, number });
    }

    for (at, Instr { kind, line }) in code.into_iter().enumerate() {
        let mut out = Expansion { program, kinds: Vec::new() };
        match kind {
            InstrKind::For { counter, start, limit, step, skip } => {
                let selector = selectors.get(&counter).map(|&(selector, _)| selector);
                out.begin(counter, [start, limit, step], &loops[&at], selector, skip);
            }
            InstrKind::Next(counter) => {
                let selector = selectors.get(&counter).map(|&(selector, _)| selector);
                match reaching[&at].only_loop() {
                    Some(start) => out.step(counter, &loops[&start], selector),
                    None => out.switch(counter, reaching[&at].loops.iter().map(|start| &loops[start]), selector),
                }
            }
            kind => out.kinds.push(kind),
        }
        let kinds = out.kinds;
        program.code.extend(kinds.into_iter().map(|kind| Instr { kind, line }));
    }
}

impl<'a> Survey<'a> {
    fn of(program: &'a Program) -> Survey<'a> {
        let (code, graph) = (&program.code, Graph::without_loops(program));
        let mut loops_over: HashMap<Var, Vec<usize>> = HashMap::default();
        let (mut subroutine_entries, mut handlers) = (HashSet::from_iter([0]), HashSet::default());
        let mut summaries = HashMap::default();
        for (at, instr) in code.iter().enumerate() {
            match &instr.kind {
                InstrKind::For { counter, .. } => loops_over.entry(*counter).or_default().push(at),
                InstrKind::Restart(label) => drop(subroutine_entries.insert(graph.position(*label))),
                kind @ InstrKind::Call(..) => handlers.extend(kind.opens().map(|label| graph.position(label))),
                _ => {}
            }
            for &entry in instr.kind.calls() {
                subroutine_entries.insert(graph.position(entry));
                summaries.entry(entry).or_insert_with(|| {
                    let body = graph.run_by(entry)?;
                    let kinds = body.iter().map(|&at| &code[at].kind);
                    let counters =
                        kinds.clone().filter(|kind| matches!(kind, InstrKind::For { .. })).flat_map(InstrKind::written);
                    Some((counters.collect(), kinds.flat_map(changed_by).collect()))
                });
            }
        }
        Survey { program, graph, loops_over, subroutine_entries, handlers, summaries }
    }

    /// Walks back from a NEXT to the statements that last opened or closed a loop over its counter.
    fn search(&self, next: usize, counter: Var) -> Reaching {
        let mut found = Reaching::default();
        let mut waiting = vec![next];
        while let Some(at) = waiting.pop() {
            if !found.body.insert(at) {
                continue;
            }
            found.may_be_closed |= self.subroutine_entries.contains(&at);
            if self.handlers.contains(&at) || found.body.len() > LONGEST_SEARCH {
                found.loops.extend(self.loops_over.get(&counter).into_iter().flatten());
                found.may_be_closed = true;
                break;
            }
            let is_resumed = |&before: &usize| {
                self.program.traps_errors && matches!(self.program.code[before].kind, InstrKind::Leave(Exit::Error(_)))
            };
            for before in self.graph.before(at).chain(at.checked_sub(1).filter(is_resumed)) {
                match &self.program.code[before].kind {
                    InstrKind::For { counter: its, skip, step, .. } if *its == counter => {
                        found.may_be_closed |= at == self.graph.position(*skip);
                        // After RETURN NEXT from a step of 0, the NEXT must not go round for ever.
                        found.may_be_closed |= self.program.traps_errors && step.range.contains(0.0);
                        found.loops.extend((at == before + 1).then_some(before));
                    }
                    InstrKind::Next(its) if *its == counter => found.may_be_closed |= at == before + 1,
                    kind => {
                        let reuses = |entry| {
                            self.summaries[entry].as_ref().is_none_or(|(counters, _)| counters.contains(&counter))
                        };
                        found.may_be_closed |= kind.calls().iter().any(reuses);
                        waiting.push(before);
                    }
                }
            }
        }
        found
    }

    fn may_write(&self, body: &HashSet<usize>, var: Var) -> bool {
        body.iter().map(|&at| &self.program.code[at].kind).any(|kind| {
            let writes = |entry| self.summaries[entry].as_ref().is_none_or(|(_, written)| written.contains(&var));
            changed_by(kind).contains(&var) || kind.calls().iter().any(writes)
        })
    }
}

/// What it assigns to, or lends to a SUB.
fn changed_by(kind: &InstrKind) -> Vec<Var> {
    match kind {
        InstrKind::Bind(_, place) => vec![place.var],
        kind => kind.written(),
    }
}

struct Expansion<'a> {
    program: &'a mut Program,
    kinds: Vec<InstrKind>,
}

impl Expansion<'_> {
    fn assign(&mut self, var: Var, value: Expr) {
        self.kinds.push(InstrKind::Assign(var.into(), value));
    }

    fn branch(&mut self, relation: Relation, left: &Expr, right: &Expr, target: Label) {
        let condition = Expr::compare(relation, left.clone(), right.clone());
        self.kinds.push(InstrKind::Branch { condition, when: true, target });
    }

    fn begin(&mut self, counter: Var, [start, limit, step]: [Expr; 3], it: &Loop, selector: Option<Var>, skip: Label) {
        // XB sets the counter last, which shows only if the bounds depend on it or fail.
        let is_seen = |bound: &Expr| bound.reads(counter) || self.program.traps_errors && !bound.is_leaf();
        let is_late = is_seen(&limit)
            || is_seen(&step)
            || self.program.traps_errors && step.range.contains(0.0)
            || self.program.variable(counter).shape == Shape::Reference;
        if let Some(selector) = selector {
            self.assign(selector, Expr::int(0));
        }
        let first = if is_late { self.program.new_temporary(false) } else { counter };
        self.assign(first, start);
        for (held, bound) in [(&it.limit, limit), (&it.step, step)] {
            if let Some(temporary) = held.as_var().filter(|_| *held != bound) {
                self.assign(temporary, bound);
            }
        }
        if it.step.range.contains(0.0) {
            let moves = self.program.new_label();
            self.branch(Relation::NotEqual, &it.step, &Expr::int(0), moves);
            self.kinds.extend([InstrKind::Leave(Exit::Error(XbError::BadValue)), InstrKind::Label(moves)]);
        }
        if is_late {
            self.assign(counter, Expr::load(first));
        }
        self.by_direction(it, |out, within| out.branch(within.when(false), &Expr::load(counter), &it.limit, skip));
        selector
            .filter(|_| it.number != 0)
            .into_iter()
            .for_each(|selector| self.assign(selector, Expr::int(it.number)));
        self.kinds.push(InstrKind::Label(it.body));
    }

    fn step(&mut self, counter: Var, it: &Loop, selector: Option<Var>) {
        // In the integer dialect, a loop to the end of the range stops when its counter wraps round.
        let wrapping_step = (it.limit.as_int().zip(it.step.as_int()))
            .filter(|(limit, step)| self.program.integer_dialect && limit.checked_add(*step).is_none());
        self.by_direction(it, |out, within| {
            out.assign(counter, Expr::binary(Binary::Add, Expr::load(counter), it.step.clone()));
            let Some((_, step)) = wrapping_step else {
                return out.branch(within, &Expr::load(counter), &it.limit, it.body);
            };
            let (done, first) = (out.program.new_label(), if step > 0 { i16::MIN + step } else { i16::MAX + step });
            out.branch(within.swapped().when(false), &Expr::load(counter), &Expr::int(first), done);
            out.branch(within, &Expr::load(counter), &it.limit, it.body);
            out.kinds.push(InstrKind::Label(done));
        });
        selector.filter(|_| it.number != 0).into_iter().for_each(|selector| self.assign(selector, Expr::int(0)));
    }

    fn switch<'l>(&mut self, counter: Var, loops: impl Iterator<Item = &'l Loop>, selector: Option<Var>) {
        let done = self.program.new_label();
        for (it, selector) in loops.filter_map(|it| Some((it, selector?))) {
            let other = self.program.new_label();
            self.branch(Relation::NotEqual, &Expr::load(selector), &Expr::int(it.number), other);
            self.step(counter, it, Some(selector));
            self.kinds.extend([InstrKind::Jump(done), InstrKind::Label(other)]);
        }
        self.kinds.extend([InstrKind::Leave(Exit::Error(XbError::NextWithoutFor)), InstrKind::Label(done)]);
    }

    /// Emits code for each sign that the step may have, giving the relation of counter to limit inside the loop.
    fn by_direction(&mut self, it: &Loop, mut emit: impl FnMut(&mut Self, Relation)) {
        if it.step.is_constant() {
            return emit(self, if it.step.range.low < 0.0 { Relation::GreaterOrEqual } else { Relation::LessOrEqual });
        }
        let (down, done) = (self.program.new_label(), self.program.new_label());
        self.branch(Relation::Less, &it.step, &Expr::int(0), down);
        emit(self, Relation::LessOrEqual);
        self.kinds.extend([InstrKind::Jump(done), InstrKind::Label(down)]);
        emit(self, Relation::GreaterOrEqual);
        self.kinds.push(InstrKind::Label(done));
    }
}
