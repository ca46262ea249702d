//! Whether a variable's value may still be read. It is found on demand, by a search of bounded length.

use foldhash::HashSet;

use super::{BlockId, Graph, InstrKind, Program, Var};
use crate::builtins::ops;

/// A value that is not overwritten within this many blocks counts as live.
const LONGEST_SEARCH: usize = 300;

impl Graph {
    /// On entering any of these blocks. `is_use` says which instructions that read the variable count.
    pub fn is_live(
        &self,
        program: &Program,
        var: Var,
        starts: impl IntoIterator<Item = BlockId>,
        is_use: impl Fn(&InstrKind) -> bool,
    ) -> bool {
        let (mut seen, mut waiting): (HashSet<BlockId>, Vec<BlockId>) =
            (HashSet::default(), starts.into_iter().collect());
        'blocks: while let Some(id) = waiting.pop() {
            if !seen.insert(id) {
                continue;
            }
            let block = &self.blocks[id];
            for kind in program.code[block.code.clone()].iter().map(|instr| &instr.kind) {
                // After DROP_TO_MARK, the RETURN that follows is not this subroutine's.
                if kind.read().contains(&var) && is_use(kind) || kind.is_call_of(ops::DROP_TO_MARK) {
                    return true;
                }
                if kind.written().contains(&var) && !kind.reads(var) && !matches!(kind, InstrKind::Next(_)) {
                    continue 'blocks;
                }
            }
            let is_lost = matches!(program.code[block.last()].kind, InstrKind::Return) && self.has_endless_calls;
            if seen.len() > LONGEST_SEARCH || is_lost {
                return true;
            }
            waiting.extend(block.successors.iter().chain(&block.callees));
            waiting.extend(block.returns_to.iter().map(|caller| caller + 1));
        }
        false
    }
}
