//! Gives variables registers. A variable has one through a loop and the subroutines that only that loop calls.
//!
//! It is loaded on each way in and stored on each way out, even if it is dead, since a debugger shows it. A subroutine that others call too leaves the register alone,
//! unless it names the variable: then that is stored before the call, and loaded after it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::scratch::{Register, RegisterSet};
use crate::builtins::{Op, ops};
use crate::ir::{BlockId, Expr, ExprKind, Frequencies, Graph, InstrKind, Loop, Program, Var};

const VARIABLE_REGISTERS: [Register; 9] = [15, 14, 13, 12, 10, 9, 8, 7, 6];
/// In blocks, with what it calls.
const LARGEST_SCOPE: usize = 1200;
/// The cycles that a use saves, that a load or store costs, and that threaded code takes to move a slot's word.
const USE: f64 = 16.0;
const MOVE: f64 = 34.0;
const THREADED_MOVE: f64 = 200.0;
/// An inner loop is the better scope if it has this much of an outer one's gain, since the register is free elsewhere.
const NEARLY_ALL: f64 = 0.85;

#[derive(Clone, Copy, Debug)]
pub struct Holding {
    pub var: Var,
    pub register: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub var: Var,
    pub register: Register,
    pub is_load: bool,
}

#[derive(Default)]
pub struct Registers {
    held: HashMap<BlockId, Vec<Holding>>,
    /// With those that are kept for a caller.
    taken: HashMap<BlockId, RegisterSet>,
    /// Stores come before loads.
    on_edges: HashMap<(BlockId, BlockId), Vec<Move>>,
    before_calls: HashMap<BlockId, Vec<Move>>,
}

/// What the allocator is told of the program.
pub struct Demand<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub frequencies: &'a Frequencies,
    /// For each native block, how often it names each variable that may have a register.
    pub uses: HashMap<BlockId, BTreeMap<Var, f64>>,
    /// The variables that the thread can't read from a register.
    pub slots: &'a dyn Fn(Var) -> bool,
}

/// A loop, with the subroutines that are its alone.
struct Scope {
    blocks: BTreeSet<BlockId>,
    /// Its calls of other subroutines.
    calls: Vec<Call>,
    entries: Vec<(BlockId, BlockId)>,
    exits: Vec<(BlockId, BlockId)>,
    written: HashSet<Var>,
}

struct Call {
    block: BlockId,
    /// What it can reach, and the variables that are named there. `None` if it may do anything.
    reach: Option<(Vec<BlockId>, HashSet<Var>)>,
}

impl Call {
    fn sees(&self, var: Var) -> bool {
        self.reach.as_ref().is_none_or(|(_, named)| named.contains(&var))
    }
}

impl Registers {
    pub fn held_in(&self, block: BlockId) -> impl Iterator<Item = &Holding> {
        self.held.get(&block).into_iter().flatten()
    }

    pub fn taken_in(&self, block: BlockId) -> RegisterSet {
        self.taken.get(&block).copied().unwrap_or(0)
    }

    pub fn between(&self, from: BlockId, to: BlockId) -> Vec<Move> {
        self.on_edges.get(&(from, to)).cloned().unwrap_or_default()
    }

    pub fn before_call(&self, block: BlockId) -> Vec<Move> {
        self.before_calls.get(&block).cloned().unwrap_or_default()
    }

    pub fn allocate(demand: &Demand) -> Registers {
        // A handler may look at any variable.
        if demand.program.traps_errors {
            return Registers::default();
        }
        let graph = demand.graph;
        let opened: HashSet<BlockId> = demand
            .program
            .code
            .iter()
            .filter_map(|instr| instr.kind.opens())
            .map(|label| graph.block_of(label))
            .collect();
        let scope = |it: &Loop| {
            it.blocks.iter().any(|block| demand.uses.contains_key(block)).then(|| demand.scope(it, &opened)).flatten()
        };
        let scopes: Vec<Option<Scope>> = graph.loops.iter().map(scope).collect();
        let mut gains: BTreeMap<(usize, Var), f64> = BTreeMap::new();
        for (id, scope) in scopes.iter().enumerate() {
            gains.extend(scope.iter().flat_map(|scope| demand.gains(scope)).map(|(var, gain)| ((id, var), gain)));
        }
        let mut candidates = gains.clone();
        for (&(id, var), &gain) in &gains {
            for outer in graph.loops_around(graph.loops[id].header).filter(|&outer| outer != id) {
                if gains.get(&(outer, var)).is_some_and(|&more| gain >= NEARLY_ALL * more) {
                    candidates.remove(&(outer, var));
                }
            }
        }
        let granted = |candidates: BTreeMap<(usize, Var), f64>| {
            let (mut registers, mut candidates) = (Registers::default(), Vec::from_iter(candidates));
            candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
            candidates.retain(|&((id, var), _)| scopes[id].as_ref().is_some_and(|scope| registers.grant(scope, var)));
            (registers, candidates.iter().map(|(_, gain)| gain).sum::<f64>())
        };
        let ((narrow, narrow_gain), (wide, wide_gain)) = (granted(candidates), granted(gains));
        let mut registers = if wide_gain > narrow_gain { wide } else { narrow };
        registers.on_edges.values_mut().for_each(|moves| moves.sort_by_key(|it| it.is_load));
        registers
    }

    /// Returns whether there was a register for it.
    fn grant(&mut self, scope: &Scope, var: Var) -> bool {
        let kept = scope
            .calls
            .iter()
            .filter(|call| !call.sees(var))
            .flat_map(|call| call.reach.iter().flat_map(|(blocks, _)| blocks));
        let occupied = || scope.blocks.iter().chain(kept.clone());
        let taken = occupied().fold(0, |all, &block| all | self.taken_in(block));
        let is_held = scope.blocks.iter().any(|&block| self.held_in(block).any(|holding| holding.var == var));
        let Some(register) = VARIABLE_REGISTERS.into_iter().find(|register| taken >> register & 1 == 0 && !is_held)
        else {
            return false;
        };
        occupied().for_each(|&block| *self.taken.entry(block).or_default() |= 1 << register);
        scope.blocks.iter().for_each(|&block| self.held.entry(block).or_default().push(Holding { var, register }));

        let (load, store) = (Move { var, register, is_load: true }, Move { var, register, is_load: false });
        let is_written = scope.written.contains(&var);
        let exposed: Vec<BlockId> = scope.calls.iter().filter(|call| call.sees(var)).map(|call| call.block).collect();
        for &block in &exposed {
            self.before_calls.entry(block).or_default().extend(is_written.then_some(store));
        }
        let returns = exposed.iter().map(|&block| (block, block + 1)).filter(|(_, next)| scope.blocks.contains(next));
        for edge in scope.entries.iter().copied().chain(returns) {
            self.on_edges.entry(edge).or_default().push(load);
        }
        for &edge in scope.exits.iter().filter(|(from, _)| is_written && !exposed.contains(from)) {
            self.on_edges.entry(edge).or_default().push(store);
        }
        true
    }
}

impl Demand<'_> {
    fn kinds<'b>(&'b self, blocks: &'b [BlockId]) -> impl Iterator<Item = &'b InstrKind> {
        self.graph.positions(blocks).map(|at| &self.program.code[at].kind)
    }

    /// The user's machine code may spoil the scratchpad, and a SUBEXIT may return past its subroutine's caller.
    fn spoils(&self, blocks: &[BlockId]) -> bool {
        self.kinds(blocks).any(|kind| {
            let runs_code = |op: &Op| [ops::START_LINK, ops::RESUME_LINK, ops::DROP_TO_MARK].contains(&op);
            let mut has_call = |node: &Expr| matches!(node.kind, ExprKind::Call(op, _) if runs_code(op));
            matches!(kind, InstrKind::Call(op, _) if runs_code(op))
                || kind.expressions().iter().any(|expr| expr.any(&mut has_call))
        })
    }

    fn scope(&self, it: &Loop, opened: &HashSet<BlockId>) -> Option<Scope> {
        let graph = self.graph;
        let has_other_way_in =
            |&block: &BlockId| block == 0 || !graph.blocks[block].callers.is_empty() || opened.contains(&block);
        if it.blocks.len() > LARGEST_SCOPE || it.blocks.iter().any(has_other_way_in) || self.spoils(&it.blocks) {
            return None;
        }
        let blocks = self.with_own_subroutines(it, opened);
        let listed: Vec<BlockId> = blocks.iter().copied().collect();
        let (mut calls, mut entries, mut exits) = (Vec::new(), Vec::new(), Vec::new());
        for &id in &blocks {
            let block = &graph.blocks[id];
            entries.extend(block.predecessors.iter().filter(|from| !blocks.contains(from)).map(|&from| (from, id)));
            exits.extend(block.successors.iter().filter(|to| !blocks.contains(to)).map(|&to| (id, to)));
            if block.callees.iter().any(|entry| !blocks.contains(entry)) {
                let reach =
                    graph.with_callees(&[id], LARGEST_SCOPE / 4).filter(|all| !self.spoils(all)).map(|mut all| {
                        // Its own block counts only if the call can come round to it.
                        let is_recursive = all.iter().any(|&from| {
                            from != id
                                && (graph.blocks[from].successors.contains(&id)
                                    || graph.blocks[from].callees.contains(&id))
                        });
                        all.retain(|&other| other != id || is_recursive);
                        let named = self.kinds(&all).flat_map(|kind| [kind.read(), kind.written()].concat()).collect();
                        (all, named)
                    });
                calls.push(Call { block: id, reach });
            }
        }
        Some(Scope {
            written: self.kinds(&listed).flat_map(InstrKind::written).collect(),
            blocks,
            calls,
            entries,
            exits,
        })
    }

    fn with_own_subroutines(&self, it: &Loop, opened: &HashSet<BlockId>) -> BTreeSet<BlockId> {
        let graph = self.graph;
        let mut entries: BTreeSet<BlockId> = BTreeSet::new();
        let mut waiting: Vec<BlockId> =
            it.blocks.iter().flat_map(|&block| &graph.blocks[block].callees).copied().collect();
        let mut size = it.blocks.len();
        while let Some(entry) = waiting.pop() {
            let is_fit = |body: &&[BlockId]| {
                size + body.len() <= LARGEST_SCOPE
                    && !body.iter().any(|&block| block == 0 || it.contains(block) || opened.contains(&block))
                    && !self.spoils(body)
            };
            if let Some(body) = graph.subroutine(entry).filter(|body| !entries.contains(&entry) && is_fit(body)) {
                entries.insert(entry);
                size += body.len();
                waiting.extend(body.iter().flat_map(|&block| &graph.blocks[block].callees));
            }
        }
        loop {
            let body = |entry: BlockId| graph.subroutine(entry).unwrap_or_default();
            let blocks: BTreeSet<BlockId> =
                entries.iter().flat_map(|&entry| body(entry)).chain(&it.blocks).copied().collect();
            // An ON GOSUB must not lead both inside and outside.
            let is_inside = |&caller: &BlockId| {
                blocks.contains(&caller) && graph.blocks[caller].callees.iter().all(|entry| blocks.contains(entry))
            };
            let is_own = |&block: &BlockId| {
                let it_alone = |from: &BlockId| blocks.contains(from) && !it.contains(*from);
                graph.blocks[block].callers.iter().all(is_inside)
                    && graph.blocks[block].predecessors.iter().all(it_alone)
            };
            let count = entries.len();
            entries.retain(|&entry| body(entry).iter().all(is_own));
            if entries.len() == count {
                return blocks;
            }
        }
    }

    /// The cycles that each variable would gain by a register.
    fn gains(&self, scope: &Scope) -> BTreeMap<Var, f64> {
        let (graph, runs) = (self.graph, |block: BlockId| self.frequencies.of_block(block));
        let mut gains: BTreeMap<Var, f64> = BTreeMap::new();
        for &block in &scope.blocks {
            self.uses
                .get(&block)
                .into_iter()
                .flatten()
                .for_each(|(&var, count)| *gains.entry(var).or_default() += USE * count * runs(block));
        }
        for &block in scope.blocks.iter().filter(|block| !self.uses.contains_key(block)) {
            for var in self
                .kinds(&[block])
                .flat_map(|kind| [kind.read(), kind.written()].concat())
                .filter(|&var| (self.slots)(var))
            {
                // At least once, for its bytes.
                gains.entry(var).and_modify(|gain| *gain -= THREADED_MOVE * runs(block).max(1.0));
            }
        }
        let crossings = |edges: &[(BlockId, BlockId)]| {
            edges.iter().map(|&(from, to)| self.frequencies.of_edge(graph, from, to) + 1.0).sum::<f64>()
        };
        let (entries, exits) = (crossings(&scope.entries), crossings(&scope.exits));
        for (var, gain) in &mut gains {
            let calls: f64 = scope.calls.iter().filter(|call| call.sees(*var)).map(|call| runs(call.block) + 1.0).sum();
            *gain -= MOVE * (entries + calls + if scope.written.contains(var) { exits + calls } else { 0.0 });
        }
        gains.retain(|_, gain| *gain > 0.0);
        gains
    }
}
