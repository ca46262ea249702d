//! Chooses the blocks that are native, by the cycles that each saves for its bytes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use tms9900::Waits;

use super::code::{Code, Condition};
use super::emitter::{Emitter, State};
use super::expectation::{Expectation, Expectations};
use super::held::Held;
use super::plan::{HOT_SHARE, Mode, Plan};
use super::registers::Registers;
use super::scopes::Demand;
use crate::builtins::{Op, Traits};
use crate::ir::{BlockId, Frequencies, Graph, InstrKind, Var};
use crate::runtime::RUNTIME;
use crate::storage::{Form, Storage};
use crate::thread::{Generator, Item, Operand, Value};

/// The cycles that a byte must be expected to save. It is low, since a guess at how often a block runs may be far out.
const LEAST_WORTH: f64 = 0.2;
/// The cycles and bytes of going from threaded to native code or back.
const CROSSING: f64 = 80.0;
const CROSSING_BYTES: usize = 4;
/// What the registers' loads and stores are likely to take.
const SHARE_FOR_MOVES: usize = 16;
const IN_EXPANSION: Waits = Waits { code: 4, workspace: 0, source: 4, destination: 4 };
/// Of the dispatch and the jump to a routine, and of fetching one operand.
const OPERATION: f64 = 78.0;
const FETCH: f64 = 45.0;
const JUMP: f64 = 14.0;
const INSTRUCTION: f64 = 28.0;
const LONGEST_SKIP: usize = 24;
const SELDOM: f64 = 0.15;
const LONGEST_PATH: usize = 40;
const CONVERSION: f64 = 2500.0;

/// A block's code in one mode.
#[derive(Default)]
struct Trial {
    bytes: usize,
    cycles: f64,
    assumed: BTreeSet<Var>,
    uses: BTreeMap<Held, f64>,
}

pub fn plan(storage: &Storage, budget: usize) -> Plan {
    let graph = Graph::of(storage.program);
    let frequencies = Frequencies::of(storage.program, &graph);
    let mut plan = Plan { expectations: Expectations::guess(storage), ..Plan::default() };
    let trials = trials(storage, &graph, &frequencies, &plan, budget);
    let steps = steps(&frequencies, &trials, budget - budget / SHARE_FOR_MOVES);
    plan.modes = steps.iter().map(|step| (step.block, step.mode)).collect();
    drop_islands(&graph, &frequencies, &trials, &mut plan.modes);
    plan.saving = steps.iter().map(|step| step.saving).sum();
    let mut unsaved = HOT_SHARE * plan.saving;
    let hot = steps.iter().take_while(|step| {
        unsaved -= step.saving;
        unsaved + step.saving > 0.0
    });
    plan.hot_budget = hot.map(|step| step.bytes).sum::<usize>() * SHARE_FOR_MOVES / (SHARE_FOR_MOVES - 1) + 1;

    let trial = |block: BlockId| &trials[&block][plan.modes[&block] as usize];
    let watched: BTreeSet<Var> = plan.modes.keys().flat_map(|&block| &trial(block).assumed).copied().collect();
    let is_eligible = |var: &Var| {
        (plan.expectations.of(*var) == Expectation::Proved || watched.contains(var))
            && !plan.expectations.is_shared(*var)
    };
    let uses = |block: BlockId| {
        trial(block)
            .uses
            .iter()
            .map(|(&held, &saving)| (held, saving))
            .filter(|(held, _)| held.var().as_ref().is_none_or(is_eligible))
            .filter(|(held, _)| !matches!(*held, Held::Variable(var) if is_passed_on(storage, &graph, block, var)))
            .collect()
    };
    plan.registers = Registers::allocate(&Demand {
        program: storage.program,
        graph: &graph,
        frequencies: &frequencies,
        uses: plan.modes.keys().map(|&block| (block, uses(block))).collect(),
        slots: &|var| storage.form(var) == Form::Slot,
    });
    Plan { watched, ..plan }
}

/// Whether it is a temporary that one instruction sets for the next, which finds it in a scratch register anyway.
fn is_passed_on(storage: &Storage, graph: &Graph, block: BlockId, var: Var) -> bool {
    let sets = |kind: &InstrKind| matches!(kind, InstrKind::Assign(place, _) if place.var == var) && !kind.reads(var);
    let mut pairs = storage.program.code[graph.blocks[block].code.clone()].windows(2);
    storage.program.variable(var).name.is_empty() && pairs.any(|pair| sets(&pair[0].kind) && pair[1].kind.reads(var))
}

/// Writes the hottest blocks in each mode, until there are far more than can be chosen.
fn trials(
    storage: &Storage,
    graph: &Graph,
    frequencies: &Frequencies,
    plan: &Plan,
    budget: usize,
) -> BTreeMap<BlockId, [Trial; 3]> {
    let program = storage.program;
    let only_spins = |id: BlockId| {
        let block = &graph.blocks[id];
        block.successors == [id]
            && program.code[block.code.clone()]
                .iter()
                .all(|instr| instr.kind.is_mark() || matches!(instr.kind, InstrKind::Jump(_)))
    };
    let is_repeated = graph.repeated_blocks();
    let is_candidate = |&id: &BlockId| {
        is_repeated[id]
            && !only_spins(id)
            && program.defs.is_none_or(|defs| graph.block_of(defs) != id || graph.blocks[id].code.len() > 1)
    };
    let mut blocks: Vec<BlockId> = (0..graph.blocks.len()).filter(is_candidate).collect();
    blocks.sort_by(|&a, &b| frequencies.of_block(b).total_cmp(&frequencies.of_block(a)));
    let data_offsets = vec![0; program.data.len() + 1];
    let mut generator = Generator::new(storage, &data_offsets, true);
    let mut emitter = Emitter::new(storage, graph, plan, &mut generator);
    let (mut trials, mut bytes) = (BTreeMap::new(), 0);
    for block in blocks {
        let modes = [Mode::Threaded, Mode::Native, Mode::Direct].map(|mode| emitter.try_out(block, mode));
        bytes += modes[1].bytes.saturating_sub(modes[0].bytes);
        trials.insert(block, modes);
        if bytes > 2 * budget {
            break;
        }
    }
    trials
}

impl Emitter<'_, '_> {
    fn try_out(&mut self, block: BlockId, mode: Mode) -> Trial {
        self.trial = Some(mode);
        self.state = if mode == Mode::Threaded { State::Threaded } else { State::Native };
        self.remembered.clear();
        self.block(block);
        if mode != Mode::Threaded {
            self.enter_native();
        }
        let cycles = |code: &Code| match code {
            Code::Jump(..) => JUMP,
            Code::Item(Item::Native(instruction)) => instruction.cycles(IN_EXPANSION) as f64,
            Code::Item(Item::Operation(it)) => {
                OPERATION + it.operands.iter().map(fetch_cycles).sum::<f64>() + routine_cycles(it.op)
            }
            Code::Item(Item::Call(op)) => CROSSING / 2.0 + routine_cycles(op),
            Code::Item(Item::Words(_)) => CROSSING / 2.0,
            Code::Item(_) => 0.0,
        };
        let cycles =
            self.code.iter().map(cycles).zip(chances(&self.code)).map(|(cycles, chance)| cycles * chance).sum();
        let assumed: BTreeSet<Var> = self.runs.iter().flat_map(|run| &run.assumed).copied().collect();
        // Each slow way has its guards, and a line of its own.
        let tables = self.runs.iter().map(|run| 4 + 2 * run.assumed.len()).sum::<usize>()
            + self.texts.drain(..).map(|(_, text)| text.len()).sum::<usize>();
        self.slow_ways();
        let bytes = tables + self.code.drain(..).map(|code| code.size(false)).sum::<usize>();
        Trial { bytes, cycles, assumed, uses: std::mem::take(&mut self.uses) }
    }
}

/// That each part runs. What a jump may skip runs half the time, or seldom if it calls for help or leaves.
fn chances(code: &[Code]) -> Vec<f64> {
    let mut chances = vec![1.0; code.len()];
    for (at, jump) in code.iter().enumerate() {
        let Code::Jump(_, target) = jump else { continue };
        let rest = &code[at + 1..];
        let is_target = |it: &Code| matches!(it, Code::Item(Item::Label(label)) if label == target);
        let Some(length) = rest.iter().take(LONGEST_SKIP).position(is_target) else { continue };
        let is_help = |it: &Code| it.is(tms9900::Op::Bl) || matches!(it, Code::Jump(Condition::Always, _));
        let chance = if rest[..length].iter().any(is_help) { SELDOM } else { 0.5 };
        chances[at + 1..][..length].iter_mut().for_each(|it| *it *= chance);
    }
    chances
}

fn fetch_cycles(operand: &Operand) -> f64 {
    let is_slot = matches!(operand.value, Value::Direct(_, Form::Slot) | Value::Indirect(_, Form::Slot));
    FETCH * f64::from(1 + u8::from(is_slot) + u8::from(operand.check.is_some()))
}

/// A guess from its length, with that of the routines that it names.
fn routine_cycles(op: &Op) -> f64 {
    let is_conversion = op.is(Traits::UNSCALES | Traits::RESCALES);
    let named = RUNTIME.unit(op.routine).into_iter().flat_map(|unit| unit.symbols()).chain([op.routine]);
    let units: HashMap<&str, usize> =
        named.filter_map(|name| RUNTIME.unit(name)).map(|unit| (unit.name, unit.line_count())).collect();
    let lines: usize = units.iter().filter(|(name, _)| !["SP", "WS"].contains(name)).map(|(_, lines)| lines).sum();
    if is_conversion { CONVERSION } else { INSTRUCTION * lines.min(LONGEST_PATH) as f64 }
}

/// A block's going up to a mode.
struct Step {
    block: BlockId,
    mode: Mode,
    bytes: usize,
    saving: f64,
    worth: f64,
}

/// Those that have room, the worthiest first.
fn steps(frequencies: &Frequencies, trials: &BTreeMap<BlockId, [Trial; 3]>, mut room: usize) -> Vec<Step> {
    let mut steps = Vec::new();
    for (&block, [threaded, native, direct]) in trials {
        let runs = frequencies.of_block(block);
        // Threaded code will shrink as its common operands go into stubs.
        let added = native.bytes.saturating_sub(threaded.bytes).max(native.bytes / 3) + 2;
        let further = direct.bytes.saturating_sub(native.bytes) + 2;
        // A block that gains nothing itself still spares its neighbours their crossings.
        let (first, second) =
            (runs * (threaded.cycles - native.cycles + CROSSING), runs * (native.cycles - direct.cycles));
        let worth =
            (first / (added + CROSSING_BYTES) as f64).max((first + second) / (added + further + CROSSING_BYTES) as f64);
        steps.push(Step { block, mode: Mode::Native, bytes: added, saving: first, worth });
        let worth = worth.min(second / further as f64);
        steps.push(Step { block, mode: Mode::Direct, bytes: further, saving: second, worth });
    }
    steps.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let mut taken = BTreeSet::new();
    steps.retain(|step| {
        let is_taken = step.worth >= LEAST_WORTH
            && step.bytes <= room
            && (step.mode == Mode::Native || taken.contains(&step.block));
        if is_taken {
            room -= step.bytes;
            taken.insert(step.block);
        }
        is_taken
    });
    steps
}

/// A block that lies among threaded ones may lose more in crossing than it gains.
fn drop_islands(
    graph: &Graph,
    frequencies: &Frequencies,
    trials: &BTreeMap<BlockId, [Trial; 3]>,
    modes: &mut HashMap<BlockId, Mode>,
) {
    for (&id, trials) in trials {
        let Some(&mode) = modes.get(&id) else { continue };
        let block = &graph.blocks[id];
        let edges = block.predecessors.iter().map(|&from| (from, frequencies.of_edge(graph, from, id)));
        let edges = edges.chain(block.successors.iter().map(|&to| (to, frequencies.of_edge(graph, id, to))));
        let crossings: f64 = edges
            .filter(|&(other, _)| other != id)
            .map(|(other, runs)| if modes.contains_key(&other) { -runs } else { runs })
            .sum();
        if frequencies.of_block(id) * (trials[0].cycles - trials[mode as usize].cycles) < CROSSING * crossings {
            modes.remove(&id);
        }
    }
}
