//! Warns of loops that go back to the disk on every turn.

use foldhash::{HashMap, HashSet};

use super::link::Draft;
use super::store::Place;
use crate::diagnostic::Report;
use crate::forms::Source;
use crate::ir::{Graph, Program};

/// The calls of a loop are followed for so many blocks.
const MOST_BLOCKS: usize = 5000;

/// A loop crosses if it, with what it calls, lies in two overlays, of which one is in the store.
pub fn report(draft: &Draft, program: &Program, graph: &Graph, source: &Source, report: &mut Report) {
    if !draft.places.has_stored() {
        return;
    }
    let overlaid = draft.text.sites.iter().filter(|(_, site)| site.overlay > 0);
    let homes: HashMap<_, _> = overlaid.map(|(_, site)| (site.line, site.overlay)).collect();
    let is_stored =
        |&overlay: &usize| matches!(draft.places.pieces[draft.text.data.len() + overlay - 1], Place::Store(_));
    let mut holds_one = vec![false; graph.loops.len()];
    for (id, it) in graph.loops.iter().enumerate().rev() {
        if !holds_one[id] {
            let blocks = graph.with_callees(&it.blocks, MOST_BLOCKS).unwrap_or_else(|| it.blocks.clone());
            let overlays: HashSet<usize> = graph
                .positions(&blocks)
                .filter_map(|at| homes.get(&program.source_line(&program.code[at])))
                .copied()
                .collect();
            holds_one[id] = overlays.len() > 1 && overlays.iter().any(is_stored);
            if holds_one[id] {
                let number = program.source_line(&program.code[graph.blocks[it.header].last()]);
                let span = source.program.lines.iter().find(|line| line.number == number).map(|line| line.span);
                report
                    .warn(span, format!("the loop at line {number} crosses {} overlays", overlays.len()))
                    .help("from a disk it may read them again on every turn; a cartridge or a SAMS card avoids that");
            }
        }
        if let Some(parent) = it.parent {
            holds_one[parent] |= holds_one[id];
        }
    }
}
