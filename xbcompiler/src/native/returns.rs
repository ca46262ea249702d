//! Finds the RETURNs whose calls are all known, so that native code needs neither a check nor the thread for them.

use foldhash::HashSet;

use crate::builtins::ops;
use crate::ir::{BlockId, Graph, InstrKind, Program};

#[derive(Default)]
pub struct Returns {
    direct: HashSet<BlockId>,
    callers: HashSet<BlockId>,
}

impl Returns {
    pub fn of(program: &Program, graph: &Graph, is_native: impl Fn(BlockId) -> bool) -> Returns {
        let kinds = || program.code.iter().map(|instr| &instr.kind);
        // With any of these, the top of the stack need not be one of a RETURN's known calls.
        if program.traps_errors || graph.has_endless_calls || kinds().any(|kind| kind.is_call_of(ops::DROP_TO_MARK)) {
            return Returns::default();
        }
        let opened = kinds().filter_map(InstrKind::opens).map(|label| graph.block_of(label));
        let is_uncalled = graph.reached_from(opened.chain([0]));
        let is_gosub =
            |&caller: &BlockId| matches!(program.code[graph.blocks[caller].last()].kind, InstrKind::Gosub(_));
        // A threaded caller has to take the return natively, which keeps it out of the overlays.
        let suit = |callers: &[BlockId]| {
            callers.iter().all(is_gosub)
                && callers.iter().filter(|&&caller| !is_native(caller)).count() * 2 < callers.len()
        };
        let mut returns = Returns::default();
        for (id, block) in graph.blocks.iter().enumerate().filter(|(_, block)| !block.returns_to.is_empty()) {
            if is_native(id) && !is_uncalled[id] && suit(&block.returns_to) {
                returns.direct.insert(id);
                returns.callers.extend(&block.returns_to);
            }
        }
        returns
    }

    pub fn is_direct(&self, block: BlockId) -> bool {
        self.direct.contains(&block)
    }

    /// Whether a direct RETURN may end the block's call.
    pub fn comes_back_to(&self, block: BlockId) -> bool {
        self.callers.contains(&block)
    }
}
