//! Gives values registers. A value has one through a loop and the subroutines that only that loop calls.
//!
//! A variable is loaded on each way in and stored on each way out, even if it is dead, since a debugger shows it. A
//! subroutine that others call too leaves the register alone, unless it names the variable: then that is stored before
//! the call, and loaded after it.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::held::Held;
use super::scopes::{Demand, Scope};
use super::scratch::{Register, RegisterSet};
use crate::ir::{BlockId, Loop, Var};

pub const VARIABLE_REGISTERS: [Register; 9] = [15, 14, 13, 12, 10, 9, 8, 7, 6];
/// An inner loop is the better scope if it has this much of an outer one's gain, since the register is free elsewhere.
const NEARLY_ALL: f64 = 0.85;

#[derive(Clone, Copy, Debug)]
pub struct Holding {
    pub held: Held,
    pub register: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    pub held: Held,
    pub register: Register,
    pub is_load: bool,
}

#[derive(Default)]
pub struct Registers {
    held: HashMap<BlockId, Vec<Holding>>,
    /// With those that are kept for a caller.
    taken: HashMap<BlockId, RegisterSet>,
    /// Stores come first, then the loads of variables, and then what is worked out from those.
    on_edges: HashMap<(BlockId, BlockId), Vec<Move>>,
    before_calls: HashMap<BlockId, Vec<Move>>,
}

impl Registers {
    pub fn held_in(&self, block: BlockId) -> impl Iterator<Item = &Holding> {
        self.held.get(&block).into_iter().flatten()
    }

    pub fn variables_in(&self, block: BlockId) -> impl Iterator<Item = (Var, Register)> {
        self.held_in(block)
            .filter_map(|it| if let Held::Variable(var) = it.held { Some((var, it.register)) } else { None })
    }

    pub fn holder(&self, block: BlockId, held: Held) -> Option<Register> {
        self.held_in(block).find(|it| it.held == held).map(|it| it.register)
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
        let mut gains: BTreeMap<(usize, Held), f64> = BTreeMap::new();
        for (id, scope) in scopes.iter().enumerate() {
            gains.extend(scope.iter().flat_map(|scope| demand.gains(scope)).map(|(held, gain)| ((id, held), gain)));
        }
        let mut candidates = gains.clone();
        for (&(id, held), &gain) in &gains {
            for outer in graph.loops_around(graph.loops[id].header).filter(|&outer| outer != id) {
                if gains.get(&(outer, held)).is_some_and(|&more| gain >= NEARLY_ALL * more) {
                    candidates.remove(&(outer, held));
                }
            }
        }
        let granted = |candidates: BTreeMap<(usize, Held), f64>| {
            let (mut registers, mut candidates) = (Registers::default(), Vec::from_iter(candidates));
            candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
            candidates.retain(|&((id, held), _)| scopes[id].as_ref().is_some_and(|scope| registers.grant(scope, held)));
            (registers, candidates.iter().map(|(_, gain)| gain).sum::<f64>())
        };
        let ((narrow, narrow_gain), (wide, wide_gain)) = (granted(candidates), granted(gains));
        let mut registers = if wide_gain > narrow_gain { wide } else { narrow };
        registers.on_edges.values_mut().for_each(|moves| moves.sort_by_key(|it| (it.is_load, it.held)));
        registers
    }

    /// Returns whether there was a register for it.
    fn grant(&mut self, scope: &Scope, held: Held) -> bool {
        let kept = scope
            .calls
            .iter()
            .filter(|call| !call.sees(held))
            .flat_map(|call| call.reach.iter().flat_map(|(blocks, _)| blocks));
        let occupied = || scope.blocks.iter().chain(kept.clone());
        let taken = occupied().fold(0, |all, &block| all | self.taken_in(block));
        let is_alike = |it: &Holding| it.held == held || held.index().is_some() && it.held.index() == held.index();
        let is_held = scope.blocks.iter().any(|&block| self.held_in(block).any(is_alike));
        let Some(register) = VARIABLE_REGISTERS.into_iter().find(|register| taken >> register & 1 == 0 && !is_held)
        else {
            return false;
        };
        occupied().for_each(|&block| *self.taken.entry(block).or_default() |= 1 << register);
        scope.blocks.iter().for_each(|&block| self.held.entry(block).or_default().push(Holding { held, register }));

        let (load, store) = (Move { held, register, is_load: true }, Move { held, register, is_load: false });
        let is_written = scope.must_store(held);
        let exposed: Vec<BlockId> = scope.calls.iter().filter(|call| call.sees(held)).map(|call| call.block).collect();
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
