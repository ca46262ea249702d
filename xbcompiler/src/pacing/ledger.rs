//! Puts in the operations that count time and wait for it, as few as will do.
//!
//! Time is carried along the code uncounted. Each block is entered with the least that any way to it carries, so only
//! the longer ways need an operation.

use super::perception::{noticed, really_waits};
use super::polls::Poll;
use super::reach::{Charge, Reach};
use super::workload::Workload;
use crate::builtins::{Effects, Machine, Op, ops};
use crate::ir::{BlockId, Expr, InstrKind};

const MOST_ROUNDS: usize = 6;
const FRAME_CYCLES: f64 = 50_064.0;
/// In units. Where two ways differ by less, the longer counts as the shorter.
const NEGLIGIBLE: f64 = 16.0;
const NEGLIGIBLE_WHEN_LEAN: f64 = 120.0;
/// The same, for the time of each cell or character of an extent.
const LEAST_EACH: f64 = 4.0;

pub struct Ledger<'a> {
    pub reach: &'a Reach<'a>,
    pub workload: &'a Workload<'a>,
    pub machine: Machine,
    /// The cycles of the runtime's unit of time.
    pub unit: f64,
    /// Whether it saves bytes, by counting coarsely and waiting less often within a turn.
    pub is_lean: bool,
}

struct Round {
    /// What each block is entered with.
    carried: Vec<Option<f64>>,
    is_settled: bool,
    /// What goes before each instruction.
    added: Vec<Vec<InstrKind>>,
    pending: f64,
    charge: Charge,
}

impl Ledger<'_> {
    /// What to put before each instruction.
    pub fn entries(&self) -> Vec<Vec<InstrKind>> {
        let (graph, charges) = (self.reach.graph, &self.reach.charges);
        let starts_clear = |(id, block): (BlockId, &crate::ir::Block)| {
            let is_entered = |from: &BlockId| *from >= id || charges[*from] == Charge::None;
            (!block.callers.is_empty() || block.predecessors.iter().any(is_entered)).then_some(0.0)
        };
        let carried = graph.blocks.iter().enumerate().map(starts_clear).collect();
        let mut round = Round { carried, is_settled: false, added: Vec::new(), pending: 0.0, charge: Charge::None };
        for _ in 0..MOST_ROUNDS {
            round.added = vec![Vec::new(); self.reach.program.code.len() + 1];
            round.is_settled = true;
            (0..graph.blocks.len()).for_each(|block| self.block(block, &mut round));
            if round.is_settled {
                break;
            }
        }
        if charges[0] == Charge::Kept {
            round.add(0, ops::BEGIN_KEEPING, []);
        }
        round.added
    }

    fn block(&self, id: BlockId, round: &mut Round) {
        let (graph, charges) = (self.reach.graph, &self.reach.charges);
        let (block, last) = (&graph.blocks[id], graph.blocks[id].last());
        (round.charge, round.pending) = (charges[id], round.carried[id].unwrap_or(0.0));
        if charges[id] != Charge::None {
            block.code.clone().for_each(|at| self.instruction(at, round));
        }
        let kind = &self.reach.program.code[last].kind;
        let begins_keeping = |next: BlockId| charges[next] == Charge::Kept && charges[id] != Charge::Kept;
        let is_fallen_to = |next: BlockId| {
            next == id + 1 && kind.falls_through() && !kind.jumps().iter().any(|&to| graph.block_of(to) == next)
        };
        if matches!(kind, InstrKind::Return) || !block.callees.is_empty() && round.pending * self.unit >= FRAME_CYCLES {
            round.count(last, round.pending, self.negligible());
        }
        // What followed a FOR would be part of its loop.
        let is_after = |next: BlockId| is_fallen_to(next) && !matches!(kind, InstrKind::For { .. });
        let mut ways: Vec<(usize, BlockId)> =
            block.successors.iter().map(|&next| (last + usize::from(is_after(next)), next)).collect();
        ways.sort_unstable();
        for (at, next) in ways {
            if begins_keeping(next) {
                round.count(at, round.pending, self.negligible());
                round.add(at, ops::BEGIN_KEEPING, []);
            }
            // What is left uncounted is longer than any key is waited for, or has been estimated.
            if charges[next] == Charge::None && charges[id] == Charge::AfterWait {
                round.count(at, round.pending, self.negligible());
            }
            if charges[next] != Charge::None && charges[id] != Charge::None {
                let carried = round.carried[next].get_or_insert(round.pending);
                if round.pending < *carried {
                    (*carried, round.is_settled) = (round.pending, false);
                }
                let surplus = round.pending - *carried;
                round.count(at, surplus, if next <= id { 0.5 } else { self.negligible() });
            }
        }
        if block.callees.iter().any(|&entry| begins_keeping(entry)) {
            round.add(last, ops::BEGIN_KEEPING, []);
        }
    }

    fn instruction(&self, at: usize, round: &mut Round) {
        let kind = &self.reach.program.code[at].kind;
        let effects = noticed(kind);
        round.pending += self.reach.cycles[at] / self.unit;
        if let Some(poll) = self.reach.polls.kinds.get(&at) {
            let op = match poll {
                Poll::Turn => ops::BEGIN_TURN,
                Poll::Wait => ops::BEFORE_WAIT,
                Poll::Glance | Poll::Abort => ops::BEFORE_POLL,
            };
            let amount = std::mem::take(&mut round.pending);
            round.add(at, op, [units(amount)]);
        } else if effects.contains(Effects::ASKS) {
            round.pending = 0.0;
            round.add(at + 1, ops::FORGIVE, []);
        } else if round.charge > Charge::AfterWait
            && effects.intersects(Effects::OUTPUT)
            && !(self.is_lean && round.charge == Charge::InTurn)
        {
            // Whole frames, so that many operations are alike.
            let frame = (FRAME_CYCLES / self.unit).round();
            round.count(at, (round.pending / frame).floor() * frame, frame);
        }
        if effects.contains(Effects::CLEARS) && round.charge == Charge::InTurn {
            round.add(at + 1, ops::DEFER_WAITS, []);
        }
        if really_waits(kind) && round.charge > Charge::AfterWait {
            round.count(at, round.pending, self.negligible());
            round.add(at + 1, ops::AFTER_WAIT, []);
        }
        if let Some((term, count, estimate)) =
            self.workload.unknown_extent(at).filter(|_| round.charge > Charge::AfterWait && !self.is_lean)
        {
            let each = self.machine.cycles(term) / self.unit;
            if each >= LEAST_EACH {
                round.pending -= each * estimate;
                round.add(at + 1, ops::SPEND_EACH, [count, units(each)]);
            }
        }
    }

    fn negligible(&self) -> f64 {
        if self.is_lean { NEGLIGIBLE_WHEN_LEAN } else { NEGLIGIBLE }
    }
}

impl Round {
    fn add(&mut self, at: usize, op: &'static Op, arguments: impl IntoIterator<Item = Expr>) {
        self.added[at].push(InstrKind::call(op, arguments));
    }

    /// Counts some of what is pending, unless that is less than `least`.
    fn count(&mut self, at: usize, amount: f64, least: f64) {
        if amount >= least {
            self.pending -= amount;
            self.add(at, if self.charge == Charge::Kept { ops::KEEP } else { ops::SPEND }, [units(amount)]);
        }
    }
}

fn units(amount: f64) -> Expr {
    Expr::int(amount.round().max(0.0) as i16)
}
