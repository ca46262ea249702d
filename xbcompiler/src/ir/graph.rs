//! The control-flow graph: blocks, the loop tree and the subroutines. A call ends a block, and is no edge.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::{InstrKind, Label, Program, Var};

/// Loops that lie deeper than this count as part of the one around them, which keeps the search linear.
const DEEPEST_LOOP: usize = 24;
/// A call that can reach more blocks than this before it returns may go anywhere.
const LARGEST_SUBROUTINE: usize = 1000;

pub type BlockId = usize;
pub type LoopId = usize;

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// The positions of its instructions. There is at least one.
    pub code: Range<usize>,
    pub successors: Vec<BlockId>,
    pub predecessors: Vec<BlockId>,
    pub callees: Vec<BlockId>,
    pub callers: Vec<BlockId>,
    /// If it ends in a RETURN: the blocks whose calls that may end.
    pub returns_to: Vec<BlockId>,
    pub innermost: Option<LoopId>,
}

/// Blocks that can all reach each other. Those that still can without the header are its inner loops.
#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    /// In the order of the code, with those of inner loops.
    pub blocks: Vec<BlockId>,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: usize,
}

pub struct Graph {
    pub blocks: Vec<Block>,
    /// Each comes before those inside it.
    pub loops: Vec<Loop>,
    /// All the blocks. Each follows those that lead to it, but by way of a loop's header, and a loop's lie together.
    pub order: Vec<BlockId>,
    /// Whether a call can reach so much that its RETURNs are not all known.
    pub has_endless_calls: bool,
    /// For each entry, what can run until it returns, calls aside.
    subroutines: BTreeMap<BlockId, Vec<BlockId>>,
    block_of: Vec<BlockId>,
    positions: Vec<usize>,
}

impl Block {
    pub fn last(&self) -> usize {
        self.code.end - 1
    }
}

impl Loop {
    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }
}

impl Graph {
    pub fn of(program: &Program) -> Graph {
        let mut graph = Graph::without_loops(program);
        graph.find_loops((0..graph.blocks.len()).collect(), None);
        graph
    }

    /// Quicker, for a pass that needs neither the loops nor the order.
    pub fn without_loops(program: &Program) -> Graph {
        let (blocks, loops, order, subroutines, block_of) = Default::default();
        let positions = vec![usize::MAX; program.label_count];
        let mut graph = Graph { blocks, loops, order, has_endless_calls: false, subroutines, block_of, positions };
        graph.cut(program);
        graph.connect(program);
        graph.find_subroutines(program);
        graph
    }

    pub fn position(&self, label: Label) -> usize {
        self.positions[label.0]
    }

    pub fn block_at(&self, position: usize) -> BlockId {
        self.block_of[position]
    }

    pub fn block_of(&self, label: Label) -> BlockId {
        self.block_of[self.position(label)]
    }

    pub fn positions<'a>(&'a self, blocks: &'a [BlockId]) -> impl Iterator<Item = usize> + Clone + 'a {
        blocks.iter().flat_map(|&block| self.blocks[block].code.clone())
    }

    /// The loops around a block, from the inside out.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = LoopId> + '_ {
        std::iter::successors(self.blocks[block].innermost, |&inner| self.loops[inner].parent)
    }

    /// The blocks outside a loop that it leads to.
    pub fn exits<'a>(&'a self, it: &'a Loop) -> impl Iterator<Item = BlockId> + 'a {
        it.blocks.iter().flat_map(|&block| &self.blocks[block].successors).copied().filter(|&next| !it.contains(next))
    }

    /// The blocks that may run next, each with whether it lies in a call that was entered on the way. A return from
    /// such a call leads nowhere, since the block after the call is among these.
    pub fn onward(&self, id: BlockId, is_called: bool) -> impl Iterator<Item = (BlockId, bool)> + '_ {
        let block = &self.blocks[id];
        let callers = if is_called { &[] } else { &block.returns_to[..] };
        let own = block.successors.iter().map(move |&next| (next, is_called));
        own.chain(block.callees.iter().map(|&entry| (entry, true)))
            .chain(callers.iter().map(|caller| (caller + 1, false)))
    }

    /// What can run from a call of `entry` until it returns, calls aside, unless that is too much.
    pub fn subroutine(&self, entry: BlockId) -> Option<&[BlockId]> {
        self.subroutines.get(&entry).map(Vec::as_slice)
    }

    /// These blocks and all that they call, in order, if that is no more than `limit`.
    pub fn with_callees(&self, blocks: &[BlockId], limit: usize) -> Option<Vec<BlockId>> {
        if blocks.len() > limit {
            return None;
        }
        let (mut all, mut entries) = (blocks.to_vec(), HashSet::default());
        let mut done = 0;
        while let Some(&block) = all.get(done) {
            done += 1;
            for &entry in &self.blocks[block].callees {
                if entries.insert(entry) {
                    all.extend(self.subroutine(entry)?);
                }
            }
            if all.len() > limit {
                return None;
            }
        }
        all.sort_unstable();
        all.dedup();
        Some(all)
    }

    /// The positions of all that a call can run, unless that is too much.
    pub fn run_by(&self, entry: Label) -> Option<Vec<usize>> {
        let blocks = self.with_callees(self.subroutine(self.block_of(entry))?, LARGEST_SUBROUTINE)?;
        Some(self.positions(&blocks).collect())
    }

    /// The positions of the instructions that may run just before this one.
    pub fn before(&self, at: usize) -> impl Iterator<Item = usize> + '_ {
        let block = &self.blocks[self.block_at(at)];
        let others = if at == block.code.start { &block.predecessors[..] } else { &[] };
        others.iter().map(|&from| self.blocks[from].last()).chain((at > block.code.start).then(|| at - 1))
    }

    /// Whether each block can be reached from these, with no call still open.
    pub fn reached_from(&self, starts: impl IntoIterator<Item = BlockId>) -> Vec<bool> {
        let (mut is_reached, mut waiting) = (vec![false; self.blocks.len()], Vec::from_iter(starts));
        while let Some(block) = waiting.pop() {
            if !std::mem::replace(&mut is_reached[block], true) {
                waiting.extend(&self.blocks[block].successors);
            }
        }
        is_reached
    }

    /// Whether each block lies in a loop, or in what a loop or a recursion calls.
    pub fn repeated_blocks(&self) -> Vec<bool> {
        let calls_itself = |entry: BlockId| {
            self.subroutine(entry)
                .is_some_and(|body| body.iter().any(|&block| self.blocks[block].callees.contains(&entry)))
        };
        let mut is_repeated: Vec<bool> = self.blocks.iter().map(|block| block.innermost.is_some()).collect();
        let in_loops =
            self.blocks.iter().filter(|block| block.innermost.is_some()).flat_map(|block| &block.callees).copied();
        let mut waiting: Vec<BlockId> =
            in_loops.chain(self.subroutines.keys().copied().filter(|&entry| calls_itself(entry))).collect();
        let mut seen = HashSet::default();
        while let Some(block) = waiting.pop() {
            if seen.insert(block) {
                is_repeated[block] = true;
                waiting.extend(self.blocks[block].successors.iter().chain(&self.blocks[block].callees));
            }
        }
        is_repeated
    }

    fn cut(&mut self, program: &Program) {
        let (mut is_ended, mut has_only_labels) = (true, false);
        for (at, instr) in program.code.iter().enumerate() {
            let kind = &instr.kind;
            let is_label = matches!(kind, InstrKind::Label(_));
            if let InstrKind::Label(label) = kind {
                self.positions[label.0] = at;
            }
            match self.blocks.last_mut() {
                Some(block)
                    if !is_ended && (!is_label || has_only_labels && program.code[at - 1].line == instr.line) =>
                {
                    block.code.end += 1;
                    has_only_labels &= is_label;
                }
                _ => {
                    self.blocks.push(Block { code: at..at + 1, ..Block::default() });
                    has_only_labels = is_label;
                }
            }
            self.block_of.push(self.blocks.len() - 1);
            let is_straight = kind.falls_through() && kind.jumps().is_empty() && kind.calls().is_empty();
            is_ended = !is_straight || matches!(kind, InstrKind::Next(_) | InstrKind::CallSub(..));
        }
    }

    /// A NEXT that is not yet resolved is taken to go back to the last FOR of its counter.
    fn connect(&mut self, program: &Program) {
        let mut bodies: HashMap<Var, BlockId> = HashMap::default();
        for block in 0..self.blocks.len() {
            let kind = &program.code[self.blocks[block].last()].kind;
            let mut successors: Vec<BlockId> = kind.jumps().iter().map(|&label| self.block_of(label)).collect();
            let mut callees: Vec<BlockId> = kind.calls().iter().map(|&label| self.block_of(label)).collect();
            match kind {
                InstrKind::For { counter, .. } => drop(bodies.insert(*counter, block + 1)),
                InstrKind::Next(counter) => successors.extend(bodies.get(counter)),
                InstrKind::CallSub(sub, _) => callees.push(self.block_of(program.subs[*sub].entry)),
                _ => {}
            }
            if kind.falls_through() && block + 1 < self.blocks.len() {
                successors.push(block + 1);
            }
            for list in [&mut successors, &mut callees] {
                list.sort_unstable();
                list.dedup();
            }
            successors.iter().for_each(|&next| self.blocks[next].predecessors.push(block));
            callees.iter().for_each(|&entry| self.blocks[entry].callers.push(block));
            (self.blocks[block].successors, self.blocks[block].callees) = (successors, callees);
        }
    }

    fn find_subroutines(&mut self, program: &Program) {
        let mut seen_from = vec![usize::MAX; self.blocks.len()];
        for entry in 0..self.blocks.len() {
            if self.blocks[entry].callers.is_empty() {
                continue;
            }
            let (mut body, mut waiting) = (Vec::new(), vec![entry]);
            while let Some(block) = waiting.pop().filter(|_| body.len() <= LARGEST_SUBROUTINE) {
                if std::mem::replace(&mut seen_from[block], entry) != entry {
                    body.push(block);
                    waiting.extend(&self.blocks[block].successors);
                }
            }
            for &block in &body {
                if matches!(program.code[self.blocks[block].last()].kind, InstrKind::Return) {
                    let callers = self.blocks[entry].callers.clone();
                    self.blocks[block].returns_to.extend(callers);
                }
            }
            if body.len() <= LARGEST_SUBROUTINE {
                body.sort_unstable();
                self.subroutines.insert(entry, body);
            } else {
                self.has_endless_calls = true;
            }
        }
    }

    /// Finds the loops among `blocks`, which are in order, leaving out the edges to the header of the loop around them.
    fn find_loops(&mut self, blocks: Vec<BlockId>, parent: Option<LoopId>) {
        let (header, depth) = parent.map_or((None, 1), |it| (Some(self.loops[it].header), self.loops[it].depth + 1));
        let edges = blocks.iter().flat_map(|&from| self.blocks[from].successors.iter().map(move |&to| (from, to)));
        let mut graph: DiGraphMap<BlockId, ()> = DiGraphMap::new();
        blocks.iter().for_each(|&block| _ = graph.add_node(block));
        graph.extend(edges.filter(|&(_, to)| Some(to) != header && blocks.binary_search(&to).is_ok()));
        self.order.extend(header);
        for mut cycle in kosaraju_scc(&graph).into_iter().rev().filter(|cycle| Some(cycle[0]) != header) {
            cycle.sort_unstable();
            if depth > DEEPEST_LOOP || cycle.len() == 1 && !graph.contains_edge(cycle[0], cycle[0]) {
                self.order.extend(cycle);
                continue;
            }
            let is_entry = |&&block: &&BlockId| {
                let Block { predecessors, callers, .. } = &self.blocks[block];
                block == 0 || !callers.is_empty() || predecessors.iter().any(|from| cycle.binary_search(from).is_err())
            };
            let header = *cycle.iter().find(is_entry).unwrap_or(&cycle[0]);
            let id = self.loops.len();
            cycle.iter().for_each(|&block| self.blocks[block].innermost = Some(id));
            self.loops.push(Loop { header, blocks: cycle.clone(), parent, depth });
            self.find_loops(cycle, Some(id));
        }
    }
}
