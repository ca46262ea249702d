//! Asks for the runtime's quick variants: all of them for a program that has memory to spare, and for any other those that
//! its hot code calls most.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tms9900::link::Linker;

use super::{strings, text_loops};
use crate::ir::{Frequencies, Graph, Program, Var};
use crate::ranges::Ranges;
use crate::runtime::{QUICK, RUNTIME};
use crate::storage::Storage;
use crate::thread::{Generator, Item, direct_call};

/// A program of more instructions has no room for them all.
const LONGEST: usize = 2000;
/// Each takes about 150 bytes from native code.
const MOST_VARIANTS: usize = 6;
/// Of all the operations that the program runs.
const LEAST_SHARE: f64 = 0.01;

pub fn with_all(program: &Program, ranges: &Ranges) -> Option<Program> {
    let mut quick = (program.code.len() <= LONGEST).then(|| program.clone())?;
    quick.flags.insert(QUICK);
    text_loops::run(&mut quick, ranges);
    strings::run(&mut quick, ranges);
    Some(quick)
}

pub fn with_hottest(program: &Program, ranges: &Ranges) -> Option<Program> {
    let quick_routines = hottest(program, ranges);
    (!quick_routines.is_empty()).then(|| Program { quick_routines, ..program.clone() })
}

fn hottest(program: &Program, ranges: &Ranges) -> BTreeSet<&'static str> {
    let (calls, all) = calls(program, ranges);
    let linker = Linker::new(&RUNTIME, [], &HashSet::from([QUICK]));
    let unit = |label: &str| linker.provider(label).map(|id| linker.unit(id));
    let mut shares: BTreeMap<&'static str, f64> = BTreeMap::new();
    for (routine, runs) in &calls {
        // The routine, what it calls, and what they do. Further away lie errors and rare cases.
        let mut units: Vec<_> = unit(routine).into_iter().collect();
        for _ in 0..2 {
            units.extend(units.clone().iter().flat_map(|unit| unit.symbols()).filter_map(unit));
        }
        let variants = units.iter().filter(|unit| unit.variant_for == Some(QUICK)).map(|unit| unit.name);
        variants.collect::<BTreeSet<_>>().into_iter().for_each(|name| *shares.entry(name).or_default() += runs / all);
    }
    let mut hot: Vec<_> = shares.into_iter().filter(|&(_, share)| share >= LEAST_SHARE).collect();
    hot.sort_by(|a, b| b.1.total_cmp(&a.1));
    hot.into_iter().take(MOST_VARIANTS).map(|(name, _)| name).collect()
}

/// How often threaded code would use each of the runtime's labels, and how many operations it would run.
fn calls(program: &Program, ranges: &Ranges) -> (BTreeMap<String, f64>, f64) {
    let graph = Graph::of(program);
    let frequencies = Frequencies::of(program, &graph);
    let first_register = Var(program.variables.len());
    let storage = Storage { program, ranges, first_register, watched: BTreeSet::new(), has_far_strings: false };
    let data_offsets = vec![0; program.data.len() + 1];
    let mut generator = Generator::new(&storage, &data_offsets, true);
    let (mut calls, mut all) = (BTreeMap::<String, f64>::new(), 0.0);
    for (at, instr) in program.code.iter().enumerate() {
        let runs = frequencies.of_block(graph.block_at(at));
        for item in generator.instruction(&instr.kind, &vec![String::new(); instr.kind.jumps().len()]) {
            let Item::Operation(operation) = item else { continue };
            let fetches = direct_call(&operation, "");
            let used = fetches.iter().flat_map(Item::symbols).filter(|&symbol| RUNTIME.unit(symbol).is_some());
            used.chain([operation.op.routine]).for_each(|label| *calls.entry(label.into()).or_default() += runs);
            all += runs;
        }
    }
    (calls, all)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A large program gets some without the others.
    #[test]
    fn a_quick_variant_needs_no_other() {
        let linker = Linker::new(&RUNTIME, [], &HashSet::from([QUICK]));
        for variant in RUNTIME.variants(QUICK) {
            for symbol in variant.symbols() {
                let is_own = |label| linker.provider(label).is_some_and(|id| linker.unit(id).name == variant.name);
                let is_general = RUNTIME.unit(symbol).is_none_or(|it| it.variant_for != Some(QUICK));
                let holds = symbol.strip_prefix("PLAIN_").map_or(is_general || is_own(symbol), is_own);
                assert!(holds, "{symbol} in {}", variant.name);
            }
        }
    }
}
