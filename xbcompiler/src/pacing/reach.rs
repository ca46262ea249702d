//! Decides which blocks count their time, and how much each instruction counts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};

use super::kept::Purpose;
use super::perception::POLLS;
use super::polls::{Poll, Polls};
use crate::builtins::Effects;
use crate::ir::{BlockId, Graph, InstrKind, Loop, Program};

/// For a FOR loop whose bounds are not constants.
const USUAL_TURNS: f64 = 6.0;
/// In blocks, with what it calls.
const LONGEST_ESTIMATED: usize = 200;
const DEEPEST_ESTIMATE: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Charge {
    #[default]
    None,
    /// Its time only tells how long a key that is held should go unread.
    AfterWait,
    /// It may be part of a turn.
    InTurn,
    /// Its time is always waited for.
    Kept,
}

pub struct Reach<'a> {
    pub program: &'a Program,
    pub graph: &'a Graph,
    pub polls: &'a Polls,
    /// Of each instruction. A FOR may stand for its whole loop.
    pub cycles: Vec<f64>,
    pub charges: Vec<Charge>,
}

impl Reach<'_> {
    /// Charges the loops that keep their time, and what they call.
    pub fn keep<'l>(&mut self, loops: impl Iterator<Item = &'l Loop> + Clone) {
        let graph = self.graph;
        for &block in loops.clone().flat_map(|it| &it.blocks) {
            self.charges[block] = Charge::Kept;
        }
        for it in loops {
            let all = graph.with_callees(&it.blocks, usize::MAX).unwrap_or_default();
            let is_ours = |block: &BlockId| all.binary_search(block).is_ok();
            let is_shared = |&&block: &&BlockId| {
                let block = &graph.blocks[block];
                block
                    .callers
                    .iter()
                    .chain(&block.predecessors)
                    .any(|from| !is_ours(from) && self.charges[*from] != Charge::Kept)
            };
            let has_others = all.iter().filter(|&&block| !it.contains(block)).any(|block| is_shared(&block));
            for &block in &all {
                self.charges[block] = self.charges[block].max(if has_others { Charge::InTurn } else { Charge::Kept });
            }
        }
    }

    /// Charges what can run within `cycles` after a turn's poll.
    pub fn follow_turns(&mut self, cycles: f64) {
        let turns = self.polls.kinds.iter().filter(|(_, kind)| **kind == Poll::Turn).map(|(&at, _)| at).collect();
        self.follow(turns, cycles, Charge::InTurn, &[]);
    }

    /// The same after each wait for a key or an answer. Such code may be a long computation, so its loops are estimated.
    pub fn follow_waits(&mut self, cycles: f64, purposes: &[Purpose]) {
        let code = &self.program.code;
        let waits = |at: &usize| matches!(self.polls.kinds.get(at), Some(Poll::Wait | Poll::Glance));
        let starts = (0..code.len()).filter(|at| waits(at) || code[*at].kind.effects().contains(Effects::ASKS));
        if !self.polls.kinds.is_empty() {
            self.follow(starts.collect(), cycles, Charge::AfterWait, purposes);
        }
    }

    fn follow(&mut self, starts: Vec<usize>, most: f64, charge: Charge, purposes: &[Purpose]) {
        let (graph, mut seen) = (self.graph, HashSet::default());
        let starts: HashSet<BlockId> = starts.into_iter().map(|at| graph.block_at(at)).collect();
        let mut waiting: BinaryHeap<_> = starts.iter().map(|&block| Reverse((0, block, false))).collect();
        while let Some(Reverse((spent, id, is_called))) = waiting.pop() {
            if !seen.insert((id, is_called)) || self.polls.synchronised.contains(&id) {
                continue;
            }
            let (block, was_free) = (&graph.blocks[id], self.charges[id] == Charge::None);
            self.charges[id] = self.charges[id].max(charge);
            let mut onward: Vec<(BlockId, bool)> = graph.onward(id, is_called).collect();
            if let Some(it) =
                self.loop_begun_by(id).filter(|&it| charge == Charge::AfterWait && self.can_estimate(it, purposes))
            {
                if was_free {
                    self.cycles[block.last()] += self.estimate_loop(&graph.loops[it], &mut HashMap::default(), 0);
                }
                onward = graph.exits(&graph.loops[it]).map(|exit| (exit, is_called)).collect();
            }
            // Time that is kept is not owed.
            let own: f64 =
                if self.charges[id] == Charge::Kept { 0.0 } else { self.cycles[block.code.clone()].iter().sum() };
            let spent = if starts.contains(&id) { 0 } else { spent + own as u64 };
            let forgives = |at: usize| {
                self.polls.kinds.get(&at) == Some(&Poll::Wait)
                    || self.program.code[at].kind.effects().contains(Effects::ASKS)
            };
            if (spent as f64) < most && (starts.contains(&id) || !block.code.clone().any(forgives)) {
                waiting.extend(onward.into_iter().map(|(next, is_called)| Reverse((spent, next, is_called))));
            }
        }
    }

    fn loop_begun_by(&self, block: BlockId) -> Option<usize> {
        let is_for = matches!(self.program.code[self.graph.blocks[block].last()].kind, InstrKind::For { .. });
        self.graph.blocks.get(block + 1)?.innermost.filter(|&it| is_for && self.graph.loops[it].header == block + 1)
    }

    fn can_estimate(&self, it: usize, purposes: &[Purpose]) -> bool {
        let blocks = &self.graph.loops[it].blocks;
        let asks = |at: usize| self.program.code[at].kind.effects().intersects(POLLS | Effects::ASKS);
        let is_quiet = |all: Vec<BlockId>| !self.graph.positions(&all).any(asks);
        self.charges[self.graph.loops[it].header] < Charge::InTurn
            && (purposes[it] == Purpose::Computing
                || self.graph.with_callees(blocks, LONGEST_ESTIMATED).is_some_and(is_quiet))
    }

    fn turns(&self, it: &Loop) -> f64 {
        let before = self.graph.blocks[it.header].code.start.checked_sub(1).map(|at| &self.program.code[at].kind);
        let Some(InstrKind::For { start, limit, step, .. }) = before else { return USUAL_TURNS };
        match [start, limit, step].map(|bound| bound.as_int().map(f64::from)) {
            [Some(start), Some(limit), Some(step)] if step != 0.0 => ((limit - start) / step + 1.0).floor().max(0.0),
            _ => USUAL_TURNS,
        }
    }

    fn estimate_loop(&self, it: &Loop, known: &mut HashMap<BlockId, f64>, depth: usize) -> f64 {
        self.estimate(&it.blocks, it.depth - 1, known, depth)
    }

    /// The time of some blocks, each as often as its loops below `outer` go round. What an IF guards counts half.
    fn estimate(&self, blocks: &[BlockId], outer: usize, known: &mut HashMap<BlockId, f64>, depth: usize) -> f64 {
        let (graph, mut sum) = (self.graph, 0.0);
        for &id in blocks.iter().filter(|&&id| self.charges[id] != Charge::Kept) {
            let block = &graph.blocks[id];
            let mut cycles: f64 = self.cycles[block.code.clone()].iter().sum();
            for &entry in block.callees.iter().filter(|_| depth < DEEPEST_ESTIMATE) {
                if !known.contains_key(&entry) {
                    known.insert(entry, 0.0);
                    let called = self.estimate(graph.subroutine(entry).unwrap_or_default(), 0, known, depth + 1);
                    known.insert(entry, called);
                }
                cycles += known[&entry] / block.callees.len() as f64;
            }
            let is_guarded =
                |from: &BlockId| matches!(self.program.code[graph.blocks[*from].last()].kind, InstrKind::Branch { .. });
            let share = if matches!(&block.predecessors[..], [from] if is_guarded(from)) { 0.5 } else { 1.0 };
            let loops = graph.loops_around(id).map(|it| &graph.loops[it]).filter(|it| it.depth > outer);
            sum += cycles * share * loops.map(|it| self.turns(it)).product::<f64>();
        }
        sum
    }
}
