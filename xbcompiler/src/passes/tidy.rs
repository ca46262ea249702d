//! Removes code that can't run, jumps to jumps, and labels that nothing names.

use crate::ir::{Graph, InstrKind, Label, Program};

/// Chains of jumps longer than this are loops, or too rare to matter.
const LONGEST_CHAIN: usize = 8;

pub fn run(program: &mut Program) {
    drop_idle_statement_marks(program);
    for _ in 0..2 {
        follow_jumps(program);
        drop_unreachable(program);
        drop_unused_labels(program);
        drop_short_jumps(program);
    }
    drop_unused_labels(program);
}

/// A statement that can't fail needs no entry for RETURN NEXT.
fn drop_idle_statement_marks(program: &mut Program) {
    let is_idle = |at: usize| {
        let InstrKind::Statement { resume } = program.code[at].kind else { return false };
        let rest = program.code[at + 1..].iter().map(|instr| &instr.kind);
        let mut own = rest.take_while(|kind| match kind {
            InstrKind::Label(label) => *label != resume,
            kind => !kind.is_mark(),
        });
        own.all(|kind| match kind {
            InstrKind::Assign(place, value) => {
                place.subscripts.is_empty() && !program.is_string(value) && program.is_harmless(value)
            }
            InstrKind::Branch { condition, .. } => program.is_harmless(condition),
            kind => matches!(kind, InstrKind::Label(_) | InstrKind::Jump(_) | InstrKind::Restore(_)),
        })
    };
    let kept: Vec<bool> = (0..program.code.len()).map(|at| !is_idle(at)).collect();
    retain(program, kept);
}

fn retain(program: &mut Program, kept: Vec<bool>) {
    let mut kept = kept.into_iter();
    program.code.retain(|_| kept.next().unwrap_or(true));
}

/// Whether a debugger needs the instruction, to stop at its line.
fn is_a_stop(program: &Program, at: usize) -> bool {
    program.is_for_debugging && program.starts_line(at)
}

fn follow_jumps(program: &mut Program) {
    let mut same = (0..program.label_count).map(Label).collect::<Vec<_>>();
    let mut next = None;
    for (at, instr) in program.code.iter().enumerate().rev() {
        match instr.kind {
            InstrKind::Label(label) => same[label.0] = *next.get_or_insert(label),
            InstrKind::Jump(target) if !is_a_stop(program, at) => next = Some(target),
            _ => next = None,
        }
    }
    let entries = program.subs.iter_mut().map(|sub| &mut sub.entry);
    for label in program.code.iter_mut().flat_map(|instr| instr.kind.labels_mut()).chain(entries) {
        *label = (0..LONGEST_CHAIN).fold(*label, |label, _| same[label.0]);
    }
}

fn drop_unreachable(program: &mut Program) {
    let graph = Graph::without_loops(program);
    let mut reached = vec![false; program.code.len()];
    let mut waiting = vec![0];
    while let Some(block) = waiting.pop().map(|id| &graph.blocks[id]) {
        if !reached[block.code.start] {
            reached[block.code.clone()].fill(true);
            let opened = program.code[block.code.clone()].iter().filter_map(|instr| instr.kind.opens());
            waiting.extend(block.successors.iter().chain(&block.callees));
            waiting.extend(opened.map(|label| graph.block_of(label)));
        }
    }
    program.defs.into_iter().for_each(|defs| reached[graph.position(defs)] = true);
    retain(program, reached);
}

fn drop_unused_labels(program: &mut Program) {
    let mut used = vec![false; program.label_count];
    let named = program.code.iter_mut().flat_map(|instr| instr.kind.labels_mut()).map(|label| *label);
    named.chain(program.defs).for_each(|label| used[label.0] = true);
    program.code.retain(|instr| !matches!(instr.kind, InstrKind::Label(label) if !used[label.0]));
}

/// Drops a jump to the next instruction, and makes one branch of a branch round a jump.
fn drop_short_jumps(program: &mut Program) {
    let mut kept = vec![true; program.code.len()];
    for (at, is_kept) in kept.iter_mut().enumerate() {
        let InstrKind::Jump(far) = program.code[at].kind else { continue };
        if is_a_stop(program, at) {
            continue;
        }
        let (before, after) = program.code.split_at_mut(at);
        let follows = |wanted: Label| {
            let mut labels = after[1..]
                .iter()
                .map_while(|next| if let InstrKind::Label(label) = next.kind { Some(label) } else { None });
            labels.any(|label| label == wanted)
        };
        if follows(far) {
            *is_kept = false;
        } else if let Some(InstrKind::Branch { when, target, .. }) = before.last_mut().map(|instr| &mut instr.kind)
            && follows(*target)
        {
            (*when, *target, *is_kept) = (!*when, far, false);
        }
    }
    retain(program, kept);
}
