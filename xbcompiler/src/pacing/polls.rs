//! Tells what each KEY, JOYST or look at the sprites is for.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::idle::{IdleLoop, idle_loop};
use super::kept::Purpose;
use super::perception::{POLLS, computes, noticed, step_of, sums_a_series};
use crate::builtins::{Effects, effects};
use crate::ir::{BlockId, Graph, InstrKind, Program};

/// The most blocks that a key's reaction is followed through.
const LONGEST_REACTION: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Poll {
    /// A turn of a game, a show or a timed wait.
    Turn,
    /// Nothing happens until a key is pressed.
    Wait,
    /// It is not come back to unless a key is pressed.
    Glance,
    /// A key only gives up a computation.
    Abort,
}

#[derive(Default)]
pub struct Polls {
    pub kinds: BTreeMap<usize, Poll>,
    /// The blocks of loops that keep their own time.
    pub synchronised: HashSet<BlockId>,
}

pub fn classify(program: &Program, graph: &Graph, purposes: &[Purpose]) -> Polls {
    let effects_of =
        |block: &crate::ir::Block| program.code[block.code.clone()].iter().map(|instr| noticed(&instr.kind)).collect();
    let survey = Survey { program, graph, purposes, effects: graph.blocks.iter().map(effects_of).collect() };
    let has_motion = survey.effects.iter().any(|effects| effects.contains(Effects::SETS_MOTION));
    let mut polls = Polls::default();
    for (at, instr) in program.code.iter().enumerate() {
        let own = instr.kind.effects();
        if !own.intersects(POLLS) || polls.synchronised.contains(&graph.block_at(at)) {
            continue;
        }
        let idle = idle_loop(program, graph, at);
        let effects: Effects = idle.blocks.iter().map(|&block| survey.effects[block]).collect();
        let steers = effects.contains(Effects::READS_JOYSTICK)
            || effects.contains(Effects::WATCHES_SPRITES) && (has_motion || effects.intersects(Effects::OUTPUT));
        let kind = match () {
            () if effects.contains(Effects::KEEPS_TIME) => {
                polls.synchronised.extend(idle.blocks);
                continue;
            }
            () if steers => Poll::Turn,
            () if !own.contains(Effects::READS_KEYS) && !effects.contains(Effects::READS_KEYS) => continue,
            () if idle.blocks.is_empty() => Poll::Glance,
            () => survey.of_keys(at, &idle, effects),
        };
        polls.kinds.insert(at, kind);
    }
    polls
}

struct Survey<'a> {
    program: &'a Program,
    graph: &'a Graph,
    purposes: &'a [Purpose],
    effects: Vec<Effects>,
}

impl Survey<'_> {
    fn of_keys(&self, at: usize, idle: &IdleLoop, effects: Effects) -> Poll {
        let kinds = || self.graph.positions(&idle.blocks).map(|at| &self.program.code[at].kind);
        let purposes =
            || idle.blocks.iter().filter_map(|&block| self.graph.blocks[block].innermost).map(|it| self.purposes[it]);
        let reaction = self.reaction(self.graph.block_at(at), idle);
        let is_working = match effects & Effects::OUTPUT {
            _ if purposes().any(|purpose| purpose == Purpose::Computing) => true,
            shown if shown.is_empty() || shown == Effects::DRAWS => kinds().any(computes),
            shown if effects.contains(Effects::AIMS) && shown - Effects::WRITES_CELLS == Effects::PRINTS => kinds()
                .any(|kind| {
                    let aims_with = |var| {
                        kinds()
                            .any(|other| other.effects().intersects(effects!(AIMS | WRITES_CELLS)) && other.reads(var))
                    };
                    sums_a_series(kind, kinds()) && !kind.written().into_iter().any(aims_with)
                }),
            shown => shown == Effects::PRINTS && kinds().any(computes),
        };
        let counts = kinds().any(|kind| step_of(kind).is_some() || matches!(kind, InstrKind::Next(_)));
        let is_still = !effects.intersects(Effects::OUTPUT) && !counts;
        match reaction {
            None if is_working && !idle.uses_the_answer => Poll::Abort,
            // How far a sprite goes depends on how long its motion lasts.
            Some(reaction) if reaction.contains(Effects::SETS_MOTION) => Poll::Turn,
            _ if is_still => Poll::Wait,
            _ => Poll::Turn,
        }
    }

    /// The effects of what a key does, if that can lead straight back to the poll.
    fn reaction(&self, home: BlockId, idle: &IdleLoop) -> Option<Effects> {
        let (mut effects, mut comes_back, mut seen) = (Effects::empty(), false, HashSet::default());
        let mut waiting: Vec<(BlockId, bool)> = idle.touched.iter().map(|&block| (block, false)).collect();
        while let Some((id, is_called)) = waiting.pop() {
            comes_back |= id == home || seen.len() > LONGEST_REACTION;
            let is_elsewhere = self.effects[id].intersects(effects!(ASKS | CLEARS | READS_KEYS))
                && idle.blocks.binary_search(&id).is_err();
            if id == home || is_elsewhere || seen.len() > LONGEST_REACTION || !seen.insert((id, is_called)) {
                continue;
            }
            effects |= self.effects[id];
            waiting.extend(self.graph.onward(id, is_called));
        }
        comes_back.then_some(effects)
    }
}
