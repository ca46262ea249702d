//! Finds the loops that keep their time whatever else happens: delays and animations.

use foldhash::{HashMap, HashSet};

use super::perception::{POLLS, advances, computes, is_random, noticed, step_of, stores_element, sums_a_series};
use crate::builtins::{Effects, Role, Size, effects};
use crate::ir::{Binary, BlockId, Expr, ExprKind, Graph, InstrKind, Loop, Program, Shape, Var};

/// In blocks, with what it calls.
const LONGEST_LOOP: usize = 300;
const SPACE: i16 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It only passes time.
    Delay,
    /// It only shows or sounds something, each turn replacing the last.
    Animation,
    /// It shows nothing, and asks nothing.
    Computing,
    Other,
}

struct Survey<'a> {
    program: &'a Program,
    graph: &'a Graph,
    /// Where each variable is read, other than to change itself.
    readers: HashMap<Var, Vec<usize>>,
    purposes: Vec<Option<Purpose>>,
}

/// A loop with all that it calls.
struct Body<'a> {
    it: &'a Loop,
    blocks: Vec<BlockId>,
    code: Vec<(usize, &'a InstrKind)>,
    effects: Effects,
}

/// A change to the picture, and the arguments that say where.
struct Change<'a> {
    at: usize,
    effects: Effects,
    targets: Vec<&'a Expr>,
    is_blank: bool,
}

/// One for each of the graph's loops.
pub fn purposes(program: &Program, graph: &Graph) -> Vec<Purpose> {
    let mut readers: HashMap<Var, Vec<usize>> = HashMap::default();
    for (at, instr) in program.code.iter().enumerate() {
        for var in instr.kind.read().into_iter().filter(|var| !instr.kind.written().contains(var)) {
            readers.entry(var).or_default().push(at);
        }
    }
    let mut survey = Survey { program, graph, readers, purposes: vec![None; graph.loops.len()] };
    (0..graph.loops.len()).map(|id| survey.purpose(id)).collect()
}

impl<'a> Survey<'a> {
    fn purpose(&mut self, id: usize) -> Purpose {
        if let Some(known) = self.purposes[id] {
            return known;
        }
        // For a loop that calls itself.
        self.purposes[id] = Some(Purpose::Other);
        let (graph, it) = (self.graph, &self.graph.loops[id]);
        let Some(blocks) = graph.with_callees(&it.blocks, LONGEST_LOOP) else { return Purpose::Other };
        let code: Vec<_> = graph.positions(&blocks).map(|at| (at, &self.program.code[at].kind)).collect();
        let effects = code.iter().fold(Effects::empty(), |all, (_, kind)| all | noticed(kind));
        let inner: HashSet<usize> = blocks.iter().filter_map(|&block| graph.blocks[block].innermost).collect();
        let mut inner: Vec<usize> = inner.into_iter().filter(|&inner| inner != id).collect();
        inner.sort_unstable();
        let inner: Vec<Purpose> = inner.into_iter().map(|inner| self.purpose(inner)).collect();
        let body = Body { it, blocks, code, effects };
        let purpose = if effects.intersects(POLLS | Effects::ASKS) {
            Purpose::Other
        } else if effects.intersects(Effects::OUTPUT) {
            if !inner.contains(&Purpose::Computing) && self.is_animation(&body) {
                Purpose::Animation
            } else {
                Purpose::Other
            }
        } else if inner.iter().all(|&inner| inner == Purpose::Delay) && self.is_delay(&body) {
            Purpose::Delay
        } else {
            Purpose::Computing
        };
        *self.purposes[id].insert(purpose)
    }

    fn is_delay(&self, body: &Body) -> bool {
        let counters: Vec<Var> = body
            .code
            .iter()
            .filter_map(|(_, kind)| if let InstrKind::Next(counter) = kind { Some(*counter) } else { None })
            .collect();
        let tests: Vec<&Expr> = body
            .code
            .iter()
            .filter_map(|(_, kind)| if let InstrKind::Branch { condition, .. } = kind { Some(condition) } else { None })
            .collect();
        // `10 T=T+1 :: IF T<500 THEN 10`
        let is_count = |kind: &InstrKind, var: Var| {
            let is_by_one = |amount: &Expr| amount.as_int().is_some_and(|amount| amount.unsigned_abs() == 1);
            step_of(kind).is_some_and(|amount| is_by_one(amount) || amount.is_constant() && !self.outlives(var, body))
                && tests.iter().any(|test| test.reads(var))
        };
        let counts: Vec<Var> = body
            .code
            .iter()
            .flat_map(|(_, kind)| kind.written().into_iter().filter(|&var| is_count(kind, var)))
            .collect();
        let is_plain_test = |test: &&Expr| {
            (test.is_leaf() || matches!(test.kind, ExprKind::Compare(..)) && test.children().all(Expr::is_leaf))
                && counts.iter().any(|&count| test.reads(count))
        };
        let is_filler = |kind: &InstrKind| match kind {
            InstrKind::Assign(place, _) if is_count(kind, place.var) => true,
            InstrKind::Assign(place, value) => {
                let uses_count = counters.iter().chain(&counts).any(|&counter| value.reads(counter));
                value.as_var() == Some(place.var) || !uses_count && !self.outlives(place.var, body)
            }
            InstrKind::Call(op, _) => noticed(kind).is_empty() || op.effects == Effects::RANDOM && op.params.is_empty(),
            InstrKind::Switch { .. } | InstrKind::Restore(_) => false,
            _ => true,
        };
        (body.effects - effects!(FAILS | RANDOM)).is_empty()
            && self.graph.exits(body.it).next().is_some()
            && tests.len() <= counts.len()
            && tests.iter().all(is_plain_test)
            && body.code.iter().all(|(_, kind)| is_filler(kind))
    }

    fn is_animation(&self, body: &Body) -> bool {
        let kinds = || body.code.iter().map(|&(_, kind)| kind);
        let keeps_own_time = |kind: &InstrKind| noticed(kind) & effects!(WAITS | SOUNDS) == Effects::WAITS;
        let is_drawn_with = |var: Var| {
            kinds().any(|kind| {
                kind.reads(var) && (noticed(kind) - Effects::PRINTS).intersects(Effects::OUTPUT | Effects::AIMS)
            })
        };
        // Each runner of a race advances by chance.
        let is_runner = |kind: &InstrKind| {
            body.effects.contains(Effects::RANDOM) && advances(kind) && kind.written().into_iter().all(is_drawn_with)
        };
        let spins = self.spins(body);
        if body.effects.intersects(effects!(PEEKS | OUTSIDE))
            || kinds().any(|kind| stores_element(kind) && !is_runner(kind) && !spins || keeps_own_time(kind))
        {
            return false;
        }
        // A running mean or ratio, such as `4*HITS/I`.
        let is_shown_per_turn = |var: Var| {
            let is_counter = |by: &Expr| kinds().any(|kind| matches!(kind, InstrKind::Next(it) if by.reads(*it)));
            let mut is_mean =
                |node: &Expr| node.as_binary(Binary::Divide).is_some_and(|(sum, by)| sum.reads(var) && is_counter(by));
            kinds().flat_map(InstrKind::expressions).any(|value| value.any(&mut is_mean))
        };
        let is_result = |kind: &InstrKind| match kind {
            InstrKind::Assign(place, value) if value.reads(place.var) => {
                let turns_round = value.as_binary(Binary::Subtract).is_some_and(|(first, _)| first.is_constant());
                let moves = step_of(kind).is_some() && is_drawn_with(place.var) || is_runner(kind);
                let is_sum =
                    (sums_a_series(kind, kinds()) || is_shown_per_turn(place.var)) && !is_drawn_with(place.var);
                !turns_round && !moves && (is_sum || self.outlives(place.var, body))
            }
            _ => false,
        };
        let has_no_result = self.only_counts(body) || !kinds().any(is_result);
        let Some(changes) = self.changes(body).filter(|_| has_no_result) else { return false };
        // Nothing is gained by hurrying what never ends, unless it has something to work out.
        let is_endless_show = self.graph.exits(body.it).next().is_none()
            && !body.effects.contains(Effects::DRAWS)
            && !kinds().any(computes);
        is_endless_show
            || spins
            || body.effects.intersects(effects!(SOUNDS | SCROLLS))
            || body.effects.contains(Effects::CLEARS) && !changes.is_empty() && !kinds().any(computes)
            || changes.iter().any(|first| changes.iter().any(|second| self.wipes(first, second, body)))
            || !changes.is_empty() && changes.iter().all(|change| self.replaces_itself(change, body))
    }

    /// The reels of a slot machine, or dice: each turn throws anew, and shows that in the same places.
    fn spins(&self, body: &Body<'a>) -> bool {
        let stays = |value: &Expr| !self.varies(value, body, false);
        let is_throw = |kind: &InstrKind| match kind {
            InstrKind::Assign(place, value) => {
                is_random(value) && !value.reads(place.var) && place.subscripts.iter().all(stays)
            }
            _ => true,
        };
        let is_in_place = |change: &Change| change.targets.iter().all(|target| stays(target));
        body.effects.contains(Effects::RANDOM)
            && body.code.iter().all(|(_, kind)| is_throw(kind))
            && self.changes(body).is_some_and(|changes| !changes.is_empty() && changes.iter().all(is_in_place))
    }

    /// A bonus that is counted into the score. One sum would do as much, so the loop is there to be seen.
    fn only_counts(&self, body: &Body) -> bool {
        let is_plain = |&(at, kind): &(usize, &InstrKind)| match kind {
            InstrKind::Assign(..) => step_of(kind).is_some_and(Expr::is_constant),
            InstrKind::Branch { .. } | InstrKind::Switch { .. } => {
                let block = self.graph.block_at(at);
                body.it.contains(block) && self.graph.blocks[block].successors.iter().any(|&to| !body.it.contains(to))
            }
            _ => true,
        };
        body.code.iter().all(is_plain)
    }

    /// `None` if it prints, since a report that scrolls is no animation.
    fn changes(&self, body: &Body<'a>) -> Option<Vec<Change<'a>>> {
        let (mut changes, mut is_aimed) = (Vec::new(), false);
        for &(at, kind) in &body.code {
            is_aimed &= self.program.statement_starts.binary_search(&at).is_err();
            let (InstrKind::Call(op, _), effects) = (kind, noticed(kind)) else { continue };
            if effects.contains(Effects::PRINTS) && !is_aimed {
                return None;
            }
            if !is_aimed && effects.intersects((Effects::OUTPUT | Effects::AIMS) - effects!(SOUNDS | CLEARS)) {
                let arguments = kind.expressions();
                let having = |role| {
                    op.supplied().zip(arguments.clone()).filter(move |(param, _)| param.role == role).map(|(_, it)| it)
                };
                let mut targets: Vec<&Expr> = having(Role::Target).collect();
                if targets.is_empty() && effects.intersects(effects!(DRAWS | WRITES_CELLS)) {
                    targets.clone_from(&arguments);
                }
                let is_space = |value: &Expr| match &value.kind {
                    ExprKind::Text(text) => text.iter().all(|&byte| byte == b' '),
                    _ => value.as_int() == Some(SPACE),
                };
                let is_blank = match effects.contains(Effects::AIMS) {
                    true => self.shown_after(at).all(is_space),
                    false => effects.contains(Effects::WRITES_CELLS) && having(Role::Plain).any(is_space),
                };
                changes.push(Change { at, effects, targets, is_blank });
            }
            is_aimed |= effects.contains(Effects::AIMS);
        }
        Some(changes)
    }

    /// The items of the DISPLAY AT that starts at a position.
    fn shown_after(&self, at: usize) -> impl Iterator<Item = &'a Expr> {
        let starts = &self.program.statement_starts;
        let end = starts.get(starts.partition_point(|&start| start <= at)).copied().unwrap_or(self.program.code.len());
        let kinds = self.program.code[at..end].iter().map(|instr| &instr.kind);
        kinds.filter(|kind| kind.effects().contains(Effects::PRINTS)).flat_map(InstrKind::expressions)
    }

    /// Whether one change draws something and the other takes it away again.
    fn wipes(&self, first: &Change, second: &Change, body: &Body) -> bool {
        let is_cell = |change: &Change| change.effects.intersects(effects!(WRITES_CELLS | AIMS | DRAWS));
        let moves = |change: &Change| change.targets.iter().any(|target| self.varies(target, body, true));
        let innermost = |change: &Change| self.graph.blocks[self.graph.block_at(change.at)].innermost;
        if first.at == second.at || !is_cell(first) || !is_cell(second) || first.targets.len() != second.targets.len() {
            return false;
        }
        // The two arms of an IF draw different things in one place.
        if innermost(first) != innermost(second) || !self.follow_each_other(first.at, second.at) {
            return false;
        }
        let pairs = || first.targets.iter().zip(&second.targets);
        let trails = |(a, b): (&&Expr, &&Expr)| {
            let offset = a.as_binary(Binary::Add).or(a.as_binary(Binary::Subtract));
            a == b
                || offset
                    .is_some_and(|(base, by)| base == *b && by.as_int() == Some(1) && self.steps_by_one(base, body))
        };
        let kept_in = |(a, b): (&&Expr, &&Expr)| {
            let copies = |kind: &InstrKind| matches!(kind, InstrKind::Assign(place, value) if Some(place.var) == a.as_var() && value == *b);
            a == b || body.code.iter().any(|(_, kind)| copies(kind))
        };
        moves(first) && (pairs().all(trails) || first.is_blank && !second.is_blank && pairs().all(kept_in))
    }

    /// Whether the later can run after the earlier in one turn.
    fn follow_each_other(&self, a: usize, b: usize) -> bool {
        let (from, to) = (self.graph.block_at(a.min(b)), self.graph.block_at(a.max(b)));
        let mut reached = HashSet::from_iter([from]);
        for block in from..to.min(from + LONGEST_LOOP) {
            if reached.contains(&block) {
                reached.extend(self.graph.blocks[block].successors.iter().chain(&self.graph.blocks[block].callees));
            }
        }
        reached.contains(&to)
    }

    fn steps_by_one(&self, value: &Expr, body: &Body) -> bool {
        let is_one = |step: &Expr| step.as_int().is_some_and(|step| step.unsigned_abs() == 1);
        let before = self.graph.blocks[body.it.header].code.start.checked_sub(1);
        let kinds =
            before.map(|at| &self.program.code[at].kind).into_iter().chain(body.code.iter().map(|&(_, kind)| kind));
        kinds.filter(|kind| kind.written().iter().any(|&var| value.as_var() == Some(var))).any(|kind| match kind {
            InstrKind::For { step, .. } => is_one(step),
            kind => step_of(kind).is_some_and(is_one),
        })
    }

    fn replaces_itself(&self, change: &Change, body: &Body) -> bool {
        // An inner loop may go through the sprites or the colours. One that goes through cells is drawing.
        let is_cell = change.effects.intersects(effects!(WRITES_CELLS | AIMS | DRAWS));
        let is_long = |item: &Expr| match &item.kind {
            ExprKind::Text(text) => text.len() > 1,
            ExprKind::Call(op, _) => op.size == Size::Sum,
            _ => self.program.is_string(item) && item.is_leaf(),
        };
        match change.targets[..] {
            [row, column] if change.effects.contains(Effects::AIMS) && self.steps_by_one(column, body) => {
                !self.varies(row, body, true) && self.shown_after(change.at).any(is_long)
            }
            _ => !change.targets.iter().any(|target| self.varies(target, body, is_cell)),
        }
    }

    fn varies(&self, value: &Expr, body: &Body, by_inner_counters: bool) -> bool {
        let is_inner = |var: Var| {
            body.code.iter().any(|(_, kind)| matches!(kind, InstrKind::For { counter, .. } if *counter == var))
        };
        let mut written = body.code.iter().flat_map(|(_, kind)| kind.written());
        let is_parameter = |var: Var| self.program.subs.iter().any(|sub| sub.parameters.contains(&var));
        !value.is_repeatable()
            || value.any(&mut |node| node.as_var().is_some_and(is_parameter))
                && body.blocks.len() > body.it.blocks.len()
            || written.any(|var| value.reads(var) && (by_inner_counters || !is_inner(var)))
    }

    /// Whether what the loop leaves in a variable may be read after it.
    fn outlives(&self, var: Var, body: &Body) -> bool {
        let (program, graph) = (self.program, self.graph);
        let variable = program.variable(var);
        if variable.shape != Shape::Scalar
            || variable.sub.is_some_and(|sub| program.subs[sub].parameters.contains(&var))
        {
            return true;
        }
        let is_inside = |at: &usize| body.blocks.binary_search(&graph.block_at(*at)).is_ok();
        if self.readers.get(&var).is_none_or(|readers| readers.iter().all(is_inside)) {
            return false;
        }
        graph.is_live(program, var, graph.exits(body.it), |kind| !kind.written().contains(&var))
    }
}
