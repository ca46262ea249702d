//! The parts of a program through which a value can keep a register, and what it would gain in each.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::held::{Held, INDEXING};
use crate::builtins::Traits;
use crate::ir::{BlockId, Expr, ExprKind, Frequencies, Graph, InstrKind, Loop, Program, Var};

/// In blocks, with what it calls.
const LARGEST_SCOPE: usize = 1200;
/// The cycles that threaded code takes to bring a register up to date, and that native code takes to step one.
const THREADED_MOVE: f64 = 200.0;
const STEP: f64 = 20.0;

/// What the allocator is told of the program.
pub struct Demand<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub frequencies: &'a Frequencies,
    /// For each native block, the cycles that a register for each value would save in it.
    pub uses: HashMap<BlockId, BTreeMap<Held, f64>>,
    /// The variables that the thread can't read from a register.
    pub slots: &'a dyn Fn(Var) -> bool,
}

/// A loop, with the subroutines that are its alone.
pub struct Scope {
    pub blocks: BTreeSet<BlockId>,
    /// Its calls of other subroutines.
    pub calls: Vec<Call>,
    pub entries: Vec<(BlockId, BlockId)>,
    pub exits: Vec<(BlockId, BlockId)>,
    pub written: HashSet<Var>,
}

pub struct Call {
    pub block: BlockId,
    /// What it can reach, and the variables that are named there. `None` if it may do anything.
    pub reach: Option<(Vec<BlockId>, HashSet<Var>)>,
}

impl Call {
    pub fn sees(&self, held: Held) -> bool {
        self.reach.as_ref().is_none_or(|(_, named)| held.var().is_some_and(|var| named.contains(&var)))
    }
}

impl Demand<'_> {
    fn kinds<'b>(&'b self, blocks: &'b [BlockId]) -> impl Iterator<Item = &'b InstrKind> {
        self.graph.positions(blocks).map(|at| &self.program.code[at].kind)
    }

    fn spoils(&self, blocks: &[BlockId]) -> bool {
        self.kinds(blocks).any(|kind| {
            let mut has_call = |node: &Expr| matches!(node.kind, ExprKind::Call(op, _) if op.is(Traits::SPOILS_NATIVE));
            matches!(kind, InstrKind::Call(op, _) if op.is(Traits::SPOILS_NATIVE))
                || kind.expressions().iter().any(|expr| expr.any(&mut has_call))
        })
    }

    pub fn scope(&self, it: &Loop, opened: &HashSet<BlockId>) -> Option<Scope> {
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

    /// The cycles that each value would gain by a register.
    pub fn gains(&self, scope: &Scope) -> BTreeMap<Held, f64> {
        let (graph, runs) = (self.graph, |block: BlockId| self.frequencies.of_block(block));
        let mut gains: BTreeMap<Held, f64> = BTreeMap::new();
        for &block in &scope.blocks {
            for (&held, saving) in self.uses.get(&block).into_iter().flatten() {
                *gains.entry(held).or_default() += saving * runs(block);
            }
        }
        let mut gains = with_shared_indexes(&gains);
        for &block in &scope.blocks {
            let is_threaded = !self.uses.contains_key(&block);
            // At least once, for its bytes.
            let in_thread = THREADED_MOVE * runs(block).max(1.0);
            for kind in self.kinds(std::slice::from_ref(&block)) {
                for var in
                    [kind.read(), kind.written()].concat().into_iter().filter(|&var| is_threaded && (self.slots)(var))
                {
                    gains.entry(Held::Variable(var)).and_modify(|gain| *gain -= in_thread);
                }
                for var in kind.written() {
                    let (first, next) = (var, Var(var.0 + 1));
                    for indexes in [
                        Held::Offset(first, 0)..Held::Offset(next, 0),
                        Held::Element(first, 0, Var(0), 0)..Held::Element(next, 0, Var(0), 0),
                    ] {
                        for (held, gain) in gains.range_mut(indexes) {
                            let each = if kind.step().is_some() { STEP } else { held.load_cycles() };
                            *gain -= if is_threaded { in_thread } else { each * runs(block) };
                        }
                    }
                }
            }
        }
        let crossings = |edges: &[(BlockId, BlockId)]| {
            edges.iter().map(|&(from, to)| self.frequencies.of_edge(graph, from, to) + 1.0).sum::<f64>()
        };
        let (entries, exits) = (crossings(&scope.entries), crossings(&scope.exits));
        for (&held, gain) in &mut gains {
            let calls: f64 = scope.calls.iter().filter(|call| call.sees(held)).map(|call| runs(call.block) + 1.0).sum();
            *gain -= held.load_cycles() * (entries + calls + if scope.must_store(held) { exits + calls } else { 0.0 });
        }
        gains.retain(|_, gain| *gain > 0.0);
        gains
    }
}

/// An offset gains what all its elements do, and an element what those of its array do.
fn with_shared_indexes(own: &BTreeMap<Held, f64>) -> BTreeMap<Held, f64> {
    let mut gains = own.clone();
    let mut of_arrays: HashMap<(Var, u16, Var), f64> = HashMap::default();
    for (&held, gain) in own {
        if let Held::Element(var, stride, array, _) = held {
            *gains.entry(Held::Offset(var, stride)).or_default() += gain;
            *of_arrays.entry((var, stride, array)).or_default() += gain;
        }
    }
    for (&held, gain) in &mut gains {
        if let Held::Element(var, stride, array, _) = held {
            *gain = of_arrays[&(var, stride, array)] + *gain / held.saving() * INDEXING;
        }
    }
    gains
}

impl Scope {
    pub fn must_store(&self, held: Held) -> bool {
        matches!(held, Held::Variable(var) if self.written.contains(&var))
    }
}
