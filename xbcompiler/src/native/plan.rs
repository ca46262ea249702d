//! Finds the loops, and chooses among them by cycles saved for each byte.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;

use super::expectation::Expectations;
use super::region;
use super::registers::VARIABLE_REGISTERS;
use crate::builtins::ops;
use crate::ir::{Flow, InstrKind, Shape, Var};
use crate::storage::Storage;
use crate::thread::Generator;

/// More than this is a program's main loop, not a hot one.
const LONGEST_LOOP: usize = 500;
/// Past this much native code, a program takes longer to load than it gains.
const MOST_BYTES: usize = 12_000;
/// How often a loop is taken to go round.
pub const TURNS: f64 = 6.0;

/// What is worked out once for the whole program.
pub struct Survey {
    pub flow: Flow,
    pub expectations: Expectations,
    /// How many loops each instruction is in.
    pub depths: Vec<i32>,
    /// The first and last instruction that jumps to or calls each position.
    pub sources: HashMap<usize, (usize, usize)>,
    /// Scalars that a reference can reach, which therefore stay in memory.
    pub lent: HashSet<Var>,
}

#[derive(Default)]
pub struct Plan {
    pub(super) survey: Option<Survey>,
    /// Each region's instructions, and the variables that it keeps in registers.
    pub(super) regions: Vec<(RangeInclusive<usize>, Vec<Var>)>,
    watched: HashSet<Var>,
}

impl Plan {
    pub fn is_empty(&self) -> bool {
        self.regions.is_empty()
    }

    /// The arrays that the regions take to hold only integers.
    pub fn watched(&self) -> HashSet<Var> {
        self.watched.clone()
    }
}

struct Candidate {
    span: RangeInclusive<usize>,
    trial: region::Region,
}

pub fn plan(storage: &Storage, budget: usize) -> Plan {
    let (survey, loops) = survey(storage);
    let data_offsets = vec![0; storage.program.data.len() + 1];
    let code = &storage.program.code;
    let waits = |span: &RangeInclusive<usize>| {
        span.clone().count() < 12
            && code[span.clone()].iter().any(|instr| matches!(instr.kind, InstrKind::Call(op, _) if op == ops::KEEP))
    };
    let try_out = |span: RangeInclusive<usize>| {
        let trial = region::compile(
            storage,
            &survey,
            &mut Generator::new(storage, &data_offsets, true),
            span.clone(),
            Vec::new(),
        );
        Candidate { span, trial }
    };
    let mut candidates: Vec<Candidate> = loops.into_iter().filter(|span| !waits(span)).map(try_out).collect();
    candidates.retain(|candidate| candidate.trial.saving > 0.0);
    let density = |candidate: &Candidate| candidate.trial.saving / candidate.trial.size as f64;
    candidates.sort_by(|a, b| density(b).total_cmp(&density(a)));

    let mut room = budget.min(MOST_BYTES);
    let mut chosen: Vec<Candidate> = Vec::new();
    for candidate in candidates {
        let is_inside = |other: &Candidate| {
            candidate.span.contains(other.span.start()) && candidate.span.contains(other.span.end())
        };
        let overlaps = |other: &Candidate| {
            other.span.start() <= candidate.span.end() && candidate.span.start() <= other.span.end()
        };
        let (freed, saved) = (chosen.iter().filter(|other| is_inside(other)))
            .fold((0, 0.0), |(size, saving), other| (size + other.trial.size, saving + other.trial.saving));
        if chosen.iter().all(|other| is_inside(other) || !overlaps(other))
            && candidate.trial.size <= room + freed
            && candidate.trial.saving > saved
        {
            chosen.retain(|other| !is_inside(other));
            room = room + freed - candidate.trial.size;
            chosen.push(candidate);
        }
    }

    chosen.sort_by_key(|candidate| *candidate.span.start());
    let is_array = |var: &Var| storage.program.variable(*var).shape != Shape::Scalar;
    let watched = chosen.iter().flat_map(|candidate| &candidate.trial.assumed).copied().filter(is_array).collect();
    let with_registers = |Candidate { span, trial }: Candidate| {
        let mut uses: Vec<(Var, f64)> = trial.uses.into_iter().collect();
        uses.sort_by(|a, b| b.1.total_cmp(&a.1));
        (span, uses.into_iter().map(|(var, _)| var).take(VARIABLE_REGISTERS.len()).collect())
    };
    Plan { regions: chosen.into_iter().map(with_registers).collect(), survey: Some(survey), watched }
}

/// Also gives the loops: what lies between a jump backward and its target, and subroutines that call themselves.
fn survey(storage: &Storage) -> (Survey, Vec<RangeInclusive<usize>>) {
    let (code, flow) = (&storage.program.code, Flow::of(storage.program));
    let (mut sources, mut lent) = (HashMap::new(), HashSet::new());
    let mut ends: BTreeMap<usize, usize> = BTreeMap::new();
    for (at, instr) in code.iter().enumerate() {
        if let InstrKind::Bind(_, place) = &instr.kind {
            lent.insert(place.var);
        }
        for &label in instr.kind.jumps().iter().chain(instr.kind.calls()) {
            let start = flow.position(label);
            sources.entry(start).or_insert((at, at)).1 = at;
            let end = match instr.kind.calls().is_empty() {
                _ if start > at => None,
                true => Some(at),
                false => flow
                    .subroutine(code, label, false)
                    .filter(|body| body.contains(&at))
                    .and_then(|body| body.last().copied()),
            };
            if let Some(end) = end.filter(|end| end - start < LONGEST_LOOP) {
                ends.entry(start).and_modify(|known| *known = end.max(*known)).or_insert(end);
            }
        }
    }
    // A loop that starts inside another and ends outside it is part of the same one.
    let mut loops: Vec<RangeInclusive<usize>> = Vec::new();
    let mut depths = vec![0; code.len()];
    for (&start, &end) in &ends {
        let reach = ends
            .range(start..)
            .try_fold(end, |end, (&inner, &its)| if inner <= end { Ok(end.max(its)) } else { Err(end) });
        let reach = reach.unwrap_or_else(|end| end);
        depths[start..=end].iter_mut().for_each(|depth| *depth = (*depth + 1).min(5));
        loops.push(start..=if reach - start < LONGEST_LOOP { reach } else { end });
    }
    (Survey { flow, expectations: Expectations::guess(storage), depths, sources, lent }, loops)
}
