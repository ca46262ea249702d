//! Where control can go, by positions in the code.

use super::{Instr, InstrKind, Label, Program};

/// More than this many instructions behind one call count as the whole program, which keeps the passes linear.
const LARGEST_SUBROUTINE: usize = 1500;

pub struct Flow {
    positions: Vec<usize>,
}

impl Flow {
    pub fn of(program: &Program) -> Flow {
        let mut positions = vec![usize::MAX; program.label_count];
        for (at, instr) in program.code.iter().enumerate() {
            if let InstrKind::Label(label) = instr.kind {
                positions[label.0] = at;
            }
        }
        Flow { positions }
    }

    pub fn position(&self, label: Label) -> usize {
        self.positions[label.0]
    }

    /// What can run next in the same subroutine.
    pub fn successors<'a>(&'a self, code: &'a [Instr], at: usize) -> impl Iterator<Item = usize> + 'a {
        let kind = &code[at].kind;
        let next = (kind.falls_through() && at + 1 < code.len()).then_some(at + 1);
        next.into_iter().chain(kind.jumps().iter().map(|&label| self.position(label)))
    }

    /// What can run from a call of `entry` until it returns, in order, if that is not too much.
    pub fn subroutine(&self, code: &[Instr], entry: Label, with_callees: bool) -> Option<Vec<usize>> {
        let (mut is_seen, mut body) = (vec![false; code.len()], Vec::new());
        let mut waiting = vec![self.position(entry)];
        while let Some(at) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[at], true) {
                body.push(at);
                if body.len() > LARGEST_SUBROUTINE {
                    return None;
                }
                waiting.extend(self.successors(code, at));
                if with_callees {
                    waiting.extend(code[at].kind.calls().iter().map(|&label| self.position(label)));
                }
            }
        }
        body.sort_unstable();
        Some(body)
    }
}
