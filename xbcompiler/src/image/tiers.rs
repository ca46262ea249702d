//! The ways to give a threaded program its room, tried from the quickest to the slowest.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use super::fitting::Fitting;
use super::heat::Heat;
use super::layout::Shortage;
use super::link::Draft;
use super::overlays::Shedding;
use super::pool::{self, Pool};
use super::room::{Needs, Room};
use super::store::{Arrangement, RECORD, Reach};
use super::video;
use crate::ir::{Graph, Program, Var};
use crate::native::Plan;
use crate::ranges::Ranges;
use crate::storage::Storage;

/// All that the program needs; and then what it makes do with, if even the store can't give it that.
const LIMITS: [Room; 3] =
    [Room { heap: usize::MAX, stack: usize::MAX }, Room { heap: 2500, stack: 700 }, Room { heap: 0, stack: 160 }];
/// A heap of this size goes to video memory before any but cold code does.
const LARGE_HEAP: usize = 2500;

#[derive(Clone, Copy)]
struct Tier {
    reach: Reach,
    is_cold_only: bool,
    has_pool: bool,
}

const TIERS: [Tier; 6] = [
    Tier { reach: Reach::Carried, is_cold_only: true, has_pool: false },
    Tier { reach: Reach::Carried, is_cold_only: false, has_pool: false },
    Tier { reach: Reach::Preloaded, is_cold_only: false, has_pool: false },
    Tier { reach: Reach::Carried, is_cold_only: false, has_pool: true },
    Tier { reach: Reach::Stored, is_cold_only: false, has_pool: false },
    Tier { reach: Reach::Stored, is_cold_only: false, has_pool: true },
];

/// What is worked out once for a program.
pub struct Survey<'a> {
    program: &'a Program,
    ranges: &'a Ranges,
    first_register: Var,
    pub graph: Graph,
    heat: Heat,
    needs: Needs,
    /// With all the code resident.
    pub needed: Room,
    video_start: usize,
    pooled: OnceCell<Option<(Program, Pool)>>,
}

pub struct Fitted<'a> {
    pub fitting: Fitting<'a>,
    pub draft: Draft,
    pub arrangement: Arrangement,
    pub pool: Pool,
}

impl<'a> Survey<'a> {
    pub fn of(program: &'a Program, ranges: &'a Ranges, first_register: Var) -> Survey<'a> {
        let graph = Graph::of(program);
        let (mut heat, needs) = (Heat::of_program(program, &graph), Needs::of(program, &graph));
        // In an overlay they would double the stack.
        heat.hold(needs.reentered.iter().copied());
        let (needed, video_start) = (needs.room(program, ranges, &HashSet::new()), video::first_free(program));
        let pooled = OnceCell::new();
        Survey { program, ranges, first_register, graph, heat, needs, needed, video_start, pooled }
    }

    fn storage<'s>(&'s self, program: &'s Program, has_far_strings: bool) -> Storage<'s> {
        let (ranges, first_register) = (self.ranges, self.first_register);
        Storage { program, ranges, first_register, watched: BTreeSet::new(), has_far_strings }
    }

    pub fn fit(&self) -> Result<Fitted<'_>, Shortage> {
        let [rooms @ .., least] = LIMITS;
        rooms.into_iter().find_map(|limit| self.fit_within(limit).ok()).map_or_else(|| self.fit_within(least), Ok)
    }

    fn fit_within(&self, limit: Room) -> Result<Fitted<'_>, Shortage> {
        let video = video::free(self.video_start, video::buffers_for(0)).len();
        let heap = self.needed.heap.min(limit.heap);
        // What CPU memory lacks with nothing moved, once that is known.
        let (mut lacking, mut shortage) = (0, None);
        let mut hopeless = Vec::new();
        for Tier { reach, is_cold_only, has_pool } in TIERS {
            let far_strings: &[bool] = match heap {
                _ if heap == 0 || heap > video + RECORD => &[false],
                LARGE_HEAP.. if !is_cold_only => &[true, false],
                _ => &[false, true],
            };
            for &has_far_strings in far_strings {
                if reach != Reach::Stored && lacking > video + RECORD {
                    break;
                }
                if hopeless.contains(&(has_far_strings, has_pool)) {
                    continue;
                }
                let pooled = || pool::pooled(&self.storage(self.program, false), lacking.min(video));
                let (program, pool) = match has_pool.then(|| self.pooled.get_or_init(pooled)) {
                    Some(Some((program, pool))) => (program, pool.clone()),
                    Some(None) => break,
                    None => (self.program, Pool::default()),
                };
                let storage = self.storage(program, has_far_strings);
                let mut fitting = Fitting { storage, heat: &self.heat, needs: &self.needs, limit };
                let shedding = Shedding { bytes: 0, is_cold_only, is_long: reach == Reach::Stored };
                let video_start = self.video_start;
                let start = Arrangement { reach, shedding, pool: pool.size, video_start, ..Arrangement::default() };
                let failure = match fitting.settle(&Plan::default(), start) {
                    Ok((draft, arrangement)) => return Ok(Fitted { fitting, draft, arrangement, pool }),
                    Err(failure) => failure,
                };
                if failure.is_beyond_moving {
                    hopeless.push((has_far_strings, has_pool));
                }
                if shortage.is_none() {
                    lacking = failure.first_missing;
                }
                if !has_pool {
                    shortage = Some(failure.shortage);
                }
            }
        }
        Err(shortage.expect("the first tier is always tried"))
    }
}
