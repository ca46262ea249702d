//! Instructions to be put into a program, gathered while its graph still holds.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{BlockId, Graph, Instr, InstrKind, Program};

#[derive(Default)]
pub struct Edits {
    before: HashMap<usize, Vec<InstrKind>>,
    after: HashMap<usize, Vec<InstrKind>>,
    on_edges: BTreeMap<(BlockId, BlockId), Vec<InstrKind>>,
}

impl Edits {
    pub fn before(&mut self, at: usize, kind: InstrKind) {
        self.before.entry(at).or_default().push(kind);
    }

    /// It runs if the instruction falls through.
    pub fn after(&mut self, at: usize, kind: InstrKind) {
        self.after.entry(at).or_default().push(kind);
    }

    pub fn on_edge(&mut self, from: BlockId, to: BlockId, kind: InstrKind) {
        self.on_edges.entry((from, to)).or_default().push(kind);
    }

    /// Leaves jumps for `tidy` to straighten.
    pub fn apply(mut self, program: &mut Program, graph: &Graph) {
        for (at, Instr { mut kind, line }) in std::mem::take(&mut program.code).into_iter().enumerate() {
            let (from, mut after, mut detours) =
                (graph.block_at(at), self.after.remove(&at).unwrap_or_default(), Vec::new());
            let edges = self.on_edges.range((from, 0)..(from + 1, 0)).filter(|_| at == graph.blocks[from].last());
            let jumps = kind.jumps().to_vec();
            for (&(_, to), added) in edges {
                if to == from + 1 && kind.falls_through() {
                    after.extend(added.iter().cloned());
                }
                let Some(&target) = jumps.iter().find(|&&label| graph.block_of(label) == to) else { continue };
                let detour = program.new_label();
                let leads_there = |label: &&mut _| jumps.contains(label) && graph.block_of(**label) == to;
                kind.labels_mut().into_iter().filter(leads_there).for_each(|label| *label = detour);
                detours.extend([vec![InstrKind::Label(detour)], added.clone(), vec![InstrKind::Jump(target)]].concat());
            }
            if !detours.is_empty() {
                let onward = program.new_label();
                after.extend([vec![InstrKind::Jump(onward)], detours, vec![InstrKind::Label(onward)]].concat());
            }
            let kinds = [self.before.remove(&at).unwrap_or_default(), vec![kind], after].concat();
            program.code.extend(kinds.into_iter().map(|kind| Instr { kind, line }));
        }
    }
}
