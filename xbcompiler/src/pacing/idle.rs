//! Follows a program from a poll for as long as nobody touches a key or a joystick.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use crate::builtins::Effects;
use crate::ir::{Binary, BlockId, Expr, ExprKind, Graph, InstrKind, Passed, Program, Unary, Var};

/// A walk that meets more places than this is in a program's main loop.
const LONGEST_WALK: usize = 1500;
/// Programs that leave subroutines by GOTO would pile up calls for ever.
const DEEPEST_CALLS: usize = 5;

pub struct IdleLoop {
    /// The blocks on the ways back to the poll, in order. None if there is no such way.
    pub blocks: Vec<BlockId>,
    /// Where a touch leads instead.
    pub touched: BTreeSet<BlockId>,
    /// Whether the loop computes with what the poll gives.
    pub uses_the_answer: bool,
}

/// The values that follow from nothing being touched.
type Known = BTreeMap<Var, i32>;
/// A block, and the blocks whose calls are open.
type Place = (BlockId, Vec<BlockId>);

struct Walk<'a> {
    program: &'a Program,
    graph: &'a Graph,
    known: HashMap<Place, Known>,
    came_from: HashMap<Place, Vec<Place>>,
    waiting: Vec<Place>,
    touched: BTreeSet<BlockId>,
    using: HashSet<BlockId>,
}

pub fn idle_loop(program: &Program, graph: &Graph, poll: usize) -> IdleLoop {
    let home = graph.block_at(poll);
    let (known, came_from, waiting, touched, using) = Default::default();
    let mut walk = Walk { program, graph, known, came_from, waiting, touched, using };
    walk.leave(&(home, Vec::new()), Known::new());
    while let Some(place) = walk.waiting.pop().filter(|_| walk.known.len() < LONGEST_WALK) {
        if place.0 != home {
            walk.leave(&place, walk.known[&place].clone());
        }
    }
    let is_whole = walk.known.len() < LONGEST_WALK;
    let mut waiting: Vec<&Place> = walk.known.keys().filter(|place| place.0 == home || !is_whole).collect();
    let mut on_the_way = HashSet::default();
    while let Some(place) = waiting.pop() {
        if on_the_way.insert(place) {
            waiting.extend(walk.came_from.get(place).into_iter().flatten());
        }
    }
    let blocks: BTreeSet<BlockId> = on_the_way.into_iter().map(|place| place.0).collect();
    let uses_the_answer = blocks.iter().any(|block| walk.using.contains(block));
    IdleLoop { blocks: blocks.into_iter().collect(), touched: walk.touched, uses_the_answer }
}

impl Walk<'_> {
    /// Runs a block, and goes on to what can follow.
    fn leave(&mut self, place: &Place, mut known: Known) {
        let (id, calls) = place;
        let (block, code) = (&self.graph.blocks[*id], &self.program.code);
        for instr in &code[block.code.clone()] {
            let (effects, written) = (instr.kind.effects(), instr.kind.written());
            if effects.contains(Effects::ASKS) {
                return;
            }
            let value = match &instr.kind {
                InstrKind::Assign(place, value) if known.keys().any(|&var| value.reads(var)) => {
                    self.using.insert(*id);
                    evaluate(value, &known).filter(|_| place.subscripts.is_empty())
                }
                _ => None,
            };
            for (index, var) in written.into_iter().enumerate() {
                match value {
                    _ if effects.contains(Effects::READS_KEYS) => known.insert(var, if index == 0 { -1 } else { 0 }),
                    _ if effects.contains(Effects::READS_JOYSTICK) => known.insert(var, 0),
                    Some(value) => known.insert(var, value),
                    None => known.remove(&var),
                };
            }
        }
        match &code[block.last()].kind {
            _ if !block.callees.is_empty() => {
                self.pass(*id, &mut known, true);
                let open = calls[calls.len().saturating_sub(DEEPEST_CALLS)..].iter().chain([id]).copied();
                for &entry in &block.callees {
                    self.reach(place, (entry, open.clone().collect()), &known);
                }
            }
            InstrKind::Return => {
                let (callers, outer) = calls
                    .split_last()
                    .map_or((&block.returns_to[..], &[][..]), |(last, outer)| (std::slice::from_ref(last), outer));
                for &caller in callers {
                    let mut known = known.clone();
                    self.pass(caller, &mut known, false);
                    self.reach(place, (caller + 1, outer.to_vec()), &known);
                }
            }
            kind => {
                let chosen = match kind {
                    InstrKind::Branch { condition, when, target } => evaluate(condition, &known)
                        .map(|value| if (value != 0) == *when { self.graph.block_of(*target) } else { id + 1 }),
                    InstrKind::Switch { selector, targets, .. } => evaluate(selector, &known)
                        .and_then(|value| targets.get(usize::try_from(value - 1).ok()?))
                        .map(|&target| self.graph.block_of(target)),
                    _ => None,
                };
                let is_decided = chosen.is_some() && kind.expressions().iter().any(|it| !it.is_constant());
                for &next in &block.successors {
                    if chosen.is_none_or(|chosen| chosen == next) {
                        self.reach(place, (next, calls.clone()), &known);
                    } else if is_decided {
                        self.touched.insert(next);
                    }
                }
            }
        }
    }

    /// Carries values into a SUB's parameters, or back out of them.
    fn pass(&self, caller: BlockId, known: &mut Known, is_inward: bool) {
        let InstrKind::CallSub(sub, arguments) = &self.program.code[self.graph.blocks[caller].last()].kind else {
            return;
        };
        for (&parameter, argument) in self.program.subs[*sub].parameters.iter().zip(arguments) {
            let (from, to) = match argument {
                Passed::Place(place) if place.subscripts.is_empty() && is_inward => (Some(place.var), parameter),
                Passed::Place(place) if place.subscripts.is_empty() => (Some(parameter), place.var),
                _ => (None, parameter),
            };
            match from.and_then(|from| known.get(&from).copied()) {
                Some(value) => known.insert(to, value),
                None => known.remove(&to),
            };
        }
    }

    fn reach(&mut self, from: &Place, place: Place, known: &Known) {
        self.came_from.entry(place.clone()).or_default().push(from.clone());
        match self.known.get_mut(&place) {
            None => drop(self.known.insert(place.clone(), known.clone())),
            Some(before) => {
                let count = before.len();
                before.retain(|var, value| known.get(var) == Some(value));
                if before.len() == count {
                    return;
                }
            }
        }
        self.waiting.push(place);
    }
}

fn evaluate(expr: &Expr, known: &Known) -> Option<i32> {
    let value = |expr: &Expr| evaluate(expr, known);
    match &expr.kind {
        ExprKind::Number(_) => expr.as_int().map(i32::from),
        ExprKind::Load(_) => known.get(&expr.as_var()?).copied(),
        ExprKind::Round(inner, _) | ExprKind::Unary(Unary::Floor, inner) => value(inner),
        ExprKind::Unary(Unary::Abs, inner) => value(inner)?.checked_abs(),
        ExprKind::Unary(Unary::Sign, inner) => value(inner).map(i32::signum),
        ExprKind::Compare(relation, left, right) => Some(-i32::from(relation.holds(value(left)?.cmp(&value(right)?)))),
        ExprKind::Binary(op, left, right) => match (op, value(left), value(right)) {
            (Binary::Multiply | Binary::And, Some(0), _) | (Binary::Multiply | Binary::And, _, Some(0)) => Some(0),
            (Binary::Divide | Binary::FloorDivide, Some(0), _) => Some(0),
            (Binary::Or, Some(-1), _) | (Binary::Or, _, Some(-1)) => Some(-1),
            (Binary::Add, a, b) => a?.checked_add(b?),
            (Binary::Subtract, a, b) => a?.checked_sub(b?),
            (Binary::Multiply, a, b) => a?.checked_mul(b?),
            (Binary::And, a, b) => Some(a? & b?),
            (Binary::Or, a, b) => Some(a? | b?),
            (Binary::Xor, a, b) => Some(a? ^ b?),
            (Binary::Max, a, b) => Some(a?.max(b?)),
            (Binary::Min, a, b) => Some(a?.min(b?)),
            _ => None,
        },
        ExprKind::Text(_) | ExprKind::Call(..) => None,
    }
}
