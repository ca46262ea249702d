//! Copies short subroutines and SUBs into the loops that call them, and moves those that have one caller.

use foldhash::{HashMap, HashSet};

use crate::builtins::Effects;
use crate::ir::{BlockId, Frequencies, Graph, Inlined, Instr, InstrKind, Label, Program, Shape, Var};
use crate::syntax::ast::LineNumber;

/// Each round takes subroutines that call nothing, so this is how deeply they nest.
const ROUNDS: usize = 3;
const LEAST_RUNS: f64 = 4.0;
/// In instructions.
const LONGEST_COPIED: usize = 14;
const LONGEST_MOVED: usize = 200;
/// The most subroutines of an ON GOSUB that are copied.
const MOST_CASES: usize = 8;
/// How many instructions may be added: fewer in a program that is short of memory.
const MOST_GROWTH: usize = 300;
const LEAST_GROWTH: usize = 30;
const LARGE_PROGRAM: usize = 1500;

/// Parameters, each with the variable that was passed.
type Aliases = Vec<(Var, Var)>;

pub fn run(program: &mut Program) {
    // A handler's RETURN and CALL ERR go by the stack.
    if program.traps_errors || !program.has_spare_line_numbers() {
        return;
    }
    let mut growth = if program.code.len() < LARGE_PROGRAM { MOST_GROWTH } else { LEAST_GROWTH };
    if growth == MOST_GROWTH {
        open_switches(program);
    }
    for _ in 0..ROUNDS {
        let graph = Graph::of(program);
        let chosen = choose(program, &graph, &mut growth);
        if chosen.is_empty() {
            return;
        }
        let code = std::mem::take(&mut program.code);
        let mut dropped = HashSet::default();
        let calls: HashMap<usize, (BlockId, Aliases)> = chosen
            .into_iter()
            .map(|(at, entry)| (at, (entry, aliases(program, &code, &graph, at, entry, &mut dropped))))
            .collect();
        for (at, instr) in code.iter().enumerate().filter(|(at, _)| !dropped.contains(at)) {
            match calls.get(&at) {
                Some((entry, aliases)) => copy(program, &code, &graph, *entry, instr.line, aliases),
                None => program.code.push(instr.clone()),
            }
        }
        super::tidy::run(program);
    }
}

/// Makes a hot ON GOSUB of short subroutines an ON GOTO to a call of each, which can then be copied.
fn open_switches(program: &mut Program) {
    if !program.code.iter().any(|instr| matches!(instr.kind, InstrKind::Switch { is_call: true, .. })) {
        return;
    }
    let graph = Graph::of(program);
    let frequencies = Frequencies::of(program, &graph);
    let is_short = |&entry: &BlockId| size_if_fit(program, &graph, entry).is_some_and(|size| size <= LONGEST_COPIED);
    let is_worth_it = |&id: &BlockId| {
        let callees = &graph.blocks[id].callees;
        (1..=MOST_CASES).contains(&callees.len())
            && frequencies.of_block(id) >= LEAST_RUNS
            && callees.iter().all(is_short)
    };
    let chosen: HashSet<usize> =
        (0..graph.blocks.len()).filter(is_worth_it).map(|id| graph.blocks[id].last()).collect();
    for (at, Instr { mut kind, line }) in std::mem::take(&mut program.code).into_iter().enumerate() {
        let mut cases = Vec::new();
        if let InstrKind::Switch { targets, is_call, .. } = &mut kind
            && chosen.contains(&at)
        {
            let (after, mut labels) = (program.new_label(), HashMap::default());
            for target in targets {
                *target = *labels.entry(*target).or_insert_with(|| {
                    let case = program.new_label();
                    cases.extend([InstrKind::Label(case), InstrKind::Gosub(*target), InstrKind::Jump(after)]);
                    case
                });
            }
            cases.push(InstrKind::Label(after));
            *is_call = false;
        }
        program.code.extend([kind].into_iter().chain(cases).map(|kind| Instr { kind, line }));
    }
}

/// The instructions of a subroutine that can be copied.
fn size_if_fit(program: &Program, graph: &Graph, entry: BlockId) -> Option<usize> {
    let body = graph.subroutine(entry).filter(|body| body.len() <= LONGEST_MOVED)?;
    let kinds = || graph.positions(body).map(|at| &program.code[at].kind);
    let is_fit = |kind: &InstrKind| {
        kind.calls().is_empty() && kind.opens().is_none() && !kind.effects().contains(Effects::STACK)
    };
    // An error in a DEF is told by where its code lies.
    let is_def = program.defs.is_some_and(|defs| graph.blocks[entry].code.start >= graph.position(defs));
    (!is_def && kinds().all(is_fit)).then(|| kinds().filter(|kind| !kind.is_mark()).count())
}

/// The position of each call, with its subroutine's entry.
fn choose(program: &Program, graph: &Graph, growth: &mut usize) -> HashMap<usize, BlockId> {
    let frequencies = Frequencies::of(program, graph);
    let is_call = |&block: &BlockId| matches!(program.code[graph.blocks[block].last()].kind, InstrKind::Gosub(_));
    // The cases of an ON are worth it together.
    let is_hot = |&block: &BlockId| match graph.blocks[block].predecessors[..] {
        [from] if matches!(program.code[graph.blocks[from].last()].kind, InstrKind::Switch { .. }) => {
            frequencies.of_block(from) >= LEAST_RUNS
        }
        _ => frequencies.of_block(block) >= LEAST_RUNS,
    };
    let mut calls: Vec<BlockId> = (0..graph.blocks.len()).filter(is_call).filter(is_hot).collect();
    calls.sort_by(|&a, &b| frequencies.of_block(b).total_cmp(&frequencies.of_block(a)));
    let mut chosen = HashMap::default();
    for call in calls {
        let entry = graph.blocks[call].callees[0];
        let (Some(size), Some(body)) = (size_if_fit(program, graph, entry), graph.subroutine(entry)) else { continue };
        let is_own = |&block: &BlockId| {
            let it = &graph.blocks[block];
            it.callers.iter().all(|&caller| caller == call)
                && it.predecessors.iter().all(|from| body.binary_search(from).is_ok())
        };
        let added = if body.iter().all(is_own) && size <= LONGEST_MOVED { 0 } else { size };
        if added <= LONGEST_COPIED.min(*growth) && program.inlined.len() < Inlined::MOST {
            *growth -= added;
            chosen.insert(graph.blocks[call].last(), entry);
        }
    }
    chosen
}

/// The plain variables that a SUB's copy can use as they are. Adds the positions of their moves in and out to `dropped`.
fn aliases(
    program: &Program,
    code: &[Instr],
    graph: &Graph,
    call: usize,
    entry: BlockId,
    dropped: &mut HashSet<usize>,
) -> Aliases {
    let Some(sub) =
        program.subs.iter().find(|sub| matches!(code[call].kind, InstrKind::Gosub(label) if label == sub.entry))
    else {
        return Vec::new();
    };
    // A GOSUB of the SUB's own has no moves.
    if program
        .subs
        .iter()
        .rfind(|it| it.first_line <= program.source_line(&code[call]))
        .is_some_and(|it| it.entry == sub.entry)
    {
        return Vec::new();
    }
    let assignment = |at: usize| match &code[at].kind {
        InstrKind::Assign(place, value) if code[at].line == code[call].line => Some((at, place, value)),
        _ => None,
    };
    let count = sub.parameters.len();
    let moves_in = (call.saturating_sub(count)..call).rev().map_while(assignment);
    let moves_out = (call + 1..code.len()).take(count).map_while(assignment);
    let is_parameter = |var: Var| sub.parameters.contains(&var);
    let moves_out: Vec<_> = moves_out.take_while(|(.., value)| value.as_var().is_some_and(is_parameter)).collect();
    let body = graph.subroutine(entry).unwrap_or_default();
    let is_written = |var: Var| graph.positions(body).any(|at| code[at].kind.written().contains(&var));
    let is_plain = |var: Var| program.variable(var).shape == Shape::Scalar && !program.variable(var).name.is_empty();
    let mut aliases = Vec::new();
    for (at, place, value) in moves_in.take_while(|(_, place, _)| is_parameter(place.var)) {
        let Some(passed) = value.as_var().filter(|&passed| is_plain(passed) && is_plain(place.var)) else { continue };
        let back = moves_out.iter().find(|(_, to, value)| to.var == passed && value.as_var() == Some(place.var));
        let is_used_elsewhere = moves_out.iter().any(|(other, to, _)| {
            Some(other) != back.map(|it| &it.0) && (to.var == passed || code[*other].kind.reads(passed))
        });
        let may_be_reached = graph
            .positions(body)
            .flat_map(|at| code[at].kind.written())
            .any(|var| program.variable(var).shape == Shape::Reference);
        if (back.is_some() || !is_written(place.var)) && !is_used_elsewhere && !may_be_reached {
            aliases.push((place.var, passed));
            dropped.extend(back.map(|it| it.0).into_iter().chain([at]));
        }
    }
    aliases
}

fn copy(program: &mut Program, code: &[Instr], graph: &Graph, entry: BlockId, line: LineNumber, aliases: &Aliases) {
    let rename = |var: &mut Var| {
        *var = aliases.iter().find(|(parameter, _)| parameter == var).map_or(*var, |&(_, passed)| passed)
    };
    let body = graph.subroutine(entry).unwrap_or_default();
    let labels: HashMap<BlockId, Label> = body.iter().map(|&block| (block, program.new_label())).collect();
    let (after, caller) = (program.new_label(), program.origin(line));
    let mut lines: HashMap<LineNumber, LineNumber> = HashMap::default();
    program.code.push(Instr { kind: InstrKind::Jump(labels[&entry]), line });
    for &block in body {
        let mut label = Some(InstrKind::Label(labels[&block]));
        for instr in &code[graph.blocks[block].code.clone()] {
            let line = *lines.entry(instr.line).or_insert_with(|| {
                let own = program.origin(instr.line);
                let callers = [&caller.callers[..], &[caller.line], &own.callers].concat();
                let mut aliases = [&aliases[..], &own.aliases].concat();
                aliases.iter_mut().for_each(|(_, passed)| rename(passed));
                program.add_inlined(Inlined { line: own.line, callers, aliases })
            });
            let mut kind = instr.kind.clone();
            kind.rename(rename);
            kind.labels_mut().into_iter().for_each(|label| *label = labels[&graph.block_of(*label)]);
            let kind = match kind {
                InstrKind::Label(_) => None,
                InstrKind::Return => Some(InstrKind::Jump(after)),
                kind => Some(kind),
            };
            program.code.extend(label.take().into_iter().chain(kind).map(|kind| Instr { kind, line }));
        }
    }
    program.code.push(Instr { kind: InstrKind::Label(after), line });
}
