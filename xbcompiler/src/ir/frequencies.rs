//! How often each block runs: by a profile, or estimated from the loops, the tests and what the code does.

use foldhash::HashMap;

use super::{Binary, BlockId, Expr, ExprKind, Graph, InstrKind, LoopId, Program, Relation};
use crate::builtins::{Effects, Kind, effects};

const USUAL_TURNS: f64 = 12.0;
const MOST_LATCHES: usize = 4;
const MOST_COUNTED_TURNS: f64 = 100.0;
/// Of a loop that reads the keys and shows something.
const GAME_TURNS: f64 = 300.0;
/// How often such a loop starts. A menu that the main loop can call is no hotter than that loop.
const MOST_GAMES: f64 = 2.0;
/// Of a loop around such a loop, or one that only waits.
const FEW_TURNS: f64 = 2.0;
const SCAN_TURNS: f64 = 4.0;
/// The chance of a way that must end, clear the screen or wait for the user.
const RARE: f64 = 0.03;
const EQUAL: f64 = 0.3;
/// That a COINC has found a hit.
const HIT: f64 = 0.1;
/// Against the other way's half: that a value has passed a bound at which it is stopped or turned round.
const AT_EDGE: f64 = 0.05;
/// Calls that nest deeper than this add nothing.
const DEEPEST_CALLS: usize = 6;
const HIGHEST: f64 = 1e12;
/// A line that a profile never reached keeps this much of its estimate.
const UNSEEN: f64 = 1e-6;

pub struct Frequencies {
    runs: Vec<f64>,
    /// For each block, in the order of its successors.
    chances: Vec<Vec<f64>>,
}

/// A loop that is being gone through.
struct Open {
    id: LoopId,
    entries: f64,
    exits: Vec<(BlockId, f64)>,
    blocks_left: usize,
}

impl Frequencies {
    pub fn of(program: &Program, graph: &Graph) -> Frequencies {
        let own: Vec<Effects> = (graph.blocks.iter())
            .map(|block| program.code[block.code.clone()].iter().map(|instr| instr.kind.effects()).collect())
            .collect();
        let turns = turns(program, graph, &own);
        let is_rare = rare_blocks(program, graph, &own);
        let chances = (0..graph.blocks.len()).map(|block| chances(program, graph, block, &turns, &is_rare)).collect();
        let mut frequencies = Frequencies { runs: vec![0.0; graph.blocks.len()], chances };
        let is_uncalled = graph.reached_from([0]);
        for _ in 0..DEEPEST_CALLS {
            frequencies.propagate(program, graph, &turns, &is_uncalled);
        }
        let line_of = |block: &super::Block| program.source_line(&program.code[block.last()]);
        // A profile counts a line's busiest part.
        let mut busiest = HashMap::default();
        for (block, &runs) in graph.blocks.iter().zip(&frequencies.runs) {
            busiest
                .entry(line_of(block))
                .and_modify(|most| *most = runs.max(*most))
                .or_insert(runs.max(f64::MIN_POSITIVE));
        }
        for ((block, own), runs) in graph.blocks.iter().zip(&own).zip(&mut frequencies.runs) {
            if !program.line_runs.is_empty() {
                let share = (*runs / busiest[&line_of(block)]).max(RARE / 10.0);
                *runs = program
                    .line_runs
                    .get(&line_of(block))
                    .map_or((*runs * UNSEEN).min(1.0), |&seen| seen as f64 * share);
            }
            if own.contains(Effects::SLOWS) {
                *runs *= RARE;
            }
        }
        frequencies
    }

    pub fn of_block(&self, block: BlockId) -> f64 {
        self.runs[block]
    }

    pub fn of_edge(&self, graph: &Graph, from: BlockId, to: BlockId) -> f64 {
        let index = graph.blocks[from].successors.binary_search(&to);
        index.map_or(0.0, |index| (self.runs[from] * self.chances[from][index]).min(self.runs[to]))
    }

    /// A subroutine runs as often as the last round found its callers to. What enters a loop also leaves it.
    fn propagate(&mut self, program: &Program, graph: &Graph, turns: &[f64], is_uncalled: &[bool]) {
        let called = |block: &super::Block| {
            block.callers.iter().map(|&from| self.runs[from] / graph.blocks[from].callees.len() as f64).sum()
        };
        let mut inflow: Vec<f64> = graph.blocks.iter().map(called).collect();
        inflow[0] += 1.0;
        for label in program.code.iter().filter(|instr| !instr.kind.is_mark()).filter_map(|instr| instr.kind.opens()) {
            inflow[graph.block_of(label)] += RARE;
        }
        let mut open: Vec<Open> = Vec::new();
        for &block in &graph.order {
            if let Some(id) = graph.blocks[block].innermost.filter(|&id| graph.loops[id].header == block) {
                let blocks = &graph.loops[id].blocks;
                let entries = blocks.iter().map(|&block| inflow[block]).sum();
                inflow[block] = turns[id] * if turns[id] == GAME_TURNS { MOST_GAMES.min(entries) } else { entries };
                open.push(Open { id, entries, exits: Vec::new(), blocks_left: blocks.len() });
            }
            self.runs[block] = inflow[block].min(HIGHEST);
            let successors = graph.blocks[block].successors.iter().zip(&self.chances[block]);
            let mut flows: Vec<(BlockId, f64)> =
                successors.map(|(&next, chance)| (next, self.runs[block] * chance)).collect();
            open.iter_mut().for_each(|it| it.blocks_left -= 1);
            loop {
                for (next, flow) in flows.drain(..) {
                    match open.last_mut() {
                        Some(it) if !graph.loops[it.id].contains(next) => it.exits.push((next, flow)),
                        // A subroutine that jumps back into the main program starts it again, and no more.
                        _ if is_uncalled[next] && !is_uncalled[block] => inflow[next] += flow.min(1.0),
                        _ => inflow[next] += flow,
                    }
                }
                let Some(done) = open.pop_if(|it| it.blocks_left == 0) else { break };
                let scale = done.entries / done.exits.iter().map(|(_, flow)| flow).sum::<f64>().max(f64::MIN_POSITIVE);
                flows.extend(done.exits.into_iter().map(|(next, flow)| (next, (flow * scale).min(done.entries))));
            }
        }
    }
}

fn turns(program: &Program, graph: &Graph, own: &[Effects]) -> Vec<f64> {
    let mut with_calls = own.to_vec();
    for _ in 0..DEEPEST_CALLS {
        for entry in (0..own.len()).rev() {
            let effects: Effects =
                graph.subroutine(entry).unwrap_or_default().iter().map(|&block| with_calls[block]).collect();
            graph.blocks[entry].callers.iter().for_each(|&caller| with_calls[caller] |= effects);
        }
    }
    let polls = effects!(READS_KEYS | READS_JOYSTICK | KEEPS_TIME);
    let turns = |(id, it): (LoopId, &super::Loop)| {
        let all: Effects = it.blocks.iter().map(|&block| with_calls[block]).collect();
        let is_own = |block: &&BlockId| graph.blocks[**block].innermost == Some(id);
        let outermost: Effects = it.blocks.iter().filter(is_own).map(|&block| with_calls[block]).collect();
        let latches = graph.blocks[it.header].predecessors.iter().filter(|&&from| it.contains(from));
        let counted = latches
            .clone()
            .filter_map(|&latch| counted_turns(program, graph.blocks[latch].code.clone()))
            .reduce(f64::max);
        match counted {
            _ if outermost.intersects(polls) && all.intersects(Effects::OUTPUT) => GAME_TURNS,
            Some(turns) => turns,
            None if all.intersects(polls | Effects::ASKS) && it.blocks.len() < 4 => 1.0,
            None if all.intersects(polls | Effects::ASKS) => FEW_TURNS,
            None if is_scan(program, graph, it) => SCAN_TURNS,
            // Each way back is a loop of its own.
            None => USUAL_TURNS * latches.count().clamp(1, MOST_LATCHES) as f64,
        }
    };
    graph.loops.iter().enumerate().map(turns).collect()
}

/// Whether it goes on only while an element of an array equals something.
fn is_scan(program: &Program, graph: &Graph, it: &super::Loop) -> bool {
    let InstrKind::Branch { condition, when, target } = &program.code[graph.blocks[it.header].last()].kind else {
        return false;
    };
    let ExprKind::Compare(relation, left, _) = &condition.kind else { return false };
    let jump_stays = it.contains(graph.block_of(*target));
    jump_stays != it.contains(it.header + 1)
        && relation.when(*when == jump_stays) == Relation::Equal
        && matches!(&left.kind, ExprKind::Load(place) if !place.subscripts.is_empty())
}

/// Of a loop that a NEXT closes, from its counter's range where that is known.
fn counted_turns(program: &Program, latch: std::ops::Range<usize>) -> Option<f64> {
    let [.., step, test] = &program.code[latch] else { return None };
    let (InstrKind::Assign(counter, sum), InstrKind::Branch { condition, .. }) = (&step.kind, &test.kind) else {
        return None;
    };
    let (before, step) = sum.as_binary(Binary::Add).filter(|(before, _)| before.as_var() == Some(counter.var))?;
    let limit = condition.children().nth(1).filter(|_| condition.reads(counter.var))?;
    let turns = (before.range.high - before.range.low) / f64::from(step.as_int()?).abs() + 1.0;
    Some(match limit.is_constant() && turns.is_finite() {
        true => turns.min(MOST_COUNTED_TURNS),
        false => turns.min(USUAL_TURNS),
    })
}

/// Those from which the program can't go on with what it is doing.
fn rare_blocks(program: &Program, graph: &Graph, own: &[Effects]) -> Vec<bool> {
    let ends = |block: &super::Block| {
        let mut kinds = program.code[block.code.clone()].iter().map(|instr| &instr.kind);
        kinds.any(|kind| matches!(kind, InstrKind::Leave(_) | InstrKind::Restart(_)))
    };
    let mut is_rare: Vec<bool> = graph
        .blocks
        .iter()
        .zip(own)
        .map(|(block, own)| own.intersects(effects!(CLEARS | ASKS | RUNS | PAUSES)) || ends(block))
        .collect();
    for _ in 0..DEEPEST_CALLS {
        for &id in graph.order.iter().rev() {
            let all_are_rare = |blocks: &[BlockId]| !blocks.is_empty() && blocks.iter().all(|&block| is_rare[block]);
            is_rare[id] |= all_are_rare(&graph.blocks[id].successors) || all_are_rare(&graph.blocks[id].callees);
        }
    }
    is_rare
}

/// If it tests the answer of a COINC in the block: whether it holds for a hit.
fn test_of_hit(program: &Program, block: &super::Block, condition: &Expr) -> Option<bool> {
    let (tested, holds) = match &condition.kind {
        ExprKind::Compare(relation, left, right) => (&**left, relation.holds((-1).cmp(&right.as_int()?))),
        ExprKind::Binary(Binary::Xor, left, _) => (&**left, false),
        _ => (condition, true),
    };
    let var = tested.as_var()?;
    let last = program.code[block.code.clone()].iter().rfind(|instr| instr.kind.written().contains(&var))?;
    let InstrKind::Call(op, _) = last.kind else { return None };
    (op.may(Effects::WATCHES_SPRITES) && op.result() == Some(Kind::OutInt(-1, 0))).then_some(holds)
}

/// Whether a test against a bound leads to `V=-V`, or to a constant for the value that it tested.
fn turns_back(program: &Program, next: &super::Block, condition: &Expr) -> bool {
    let ExprKind::Compare(relation, tested, bound) = &condition.kind else { return false };
    let first = program.code[next.code.clone()].iter().find(|instr| !instr.kind.is_mark());
    let Some(InstrKind::Assign(place, value)) = first.map(|instr| &instr.kind) else { return false };
    let is_place = |it: &Expr| matches!(&it.kind, ExprKind::Load(read) if read.var == place.var);
    let negates = value.as_binary(Binary::Subtract).is_some_and(|(zero, it)| zero.as_int() == Some(0) && is_place(it));
    !matches!(relation, Relation::Equal | Relation::NotEqual)
        && bound.is_constant()
        && (negates || is_place(tested) && value.is_constant())
}

fn chances(program: &Program, graph: &Graph, id: BlockId, turns: &[f64], is_rare: &[bool]) -> Vec<f64> {
    let block = &graph.blocks[id];
    let weight = |&next: &BlockId| {
        let by_test =
            match &program.code[block.last()].kind {
                InstrKind::Branch { condition, when, target } => {
                    let holds = *when == (graph.block_of(*target) == next);
                    match condition.kind {
                        _ if let Some(holds_for_hit) = test_of_hit(program, block, condition) => {
                            if holds == holds_for_hit { HIT } else { 1.0 - HIT }
                        }
                        _ if turns_back(program, &graph.blocks[next], condition) => AT_EDGE,
                        ExprKind::Compare(relation, ..) if relation.when(holds) == Relation::Equal => EQUAL,
                        ExprKind::Compare(relation, ..) if relation.when(holds) == Relation::NotEqual => 1.0 - EQUAL,
                        _ => 0.5,
                    }
                }
                _ => 1.0,
            };
        let left = graph.loops_around(id).take_while(|&it| !graph.loops[it].contains(next));
        let rarity = if is_rare[next] && next > id { RARE } else { 1.0 };
        by_test * rarity / left.map(|it| turns[it]).product::<f64>().max(1.0)
    };
    let weights: Vec<f64> = block.successors.iter().map(weight).collect();
    let sum: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / sum).collect()
}
