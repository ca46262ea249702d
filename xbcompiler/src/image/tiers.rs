//! The ways to give a threaded program its room, tried from the quickest to the slowest.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::fitting::Fitting;
use super::heat::Heat;
use super::layout::Shortage;
use super::link::{Draft, FOUR_BANKS};
use super::overlays::{Length, Shedding};
use super::pool::{self, Pool};
use super::room::{Needs, Room};
use super::store::{Arrangement, RECORD, Reach};
use super::video;
use crate::ir::{Graph, Program, Var};
use crate::native::Plan;
use crate::ranges::Ranges;
use crate::storage::Storage;

const ALL: Room = Room { heap: usize::MAX, stack: usize::MAX };
/// What a program makes do with, if even the store can't give it all that it needs.
const MODEST: Room = Room { heap: 2500, stack: 700 };
const LEAST: Room = Room { heap: 0, stack: 160 };
/// A program that lacks less than this to be whole might be so, if it were made smaller and slower.
const NEARLY_WHOLE: usize = 5000;
/// The bytes of thread, runtime and variables that leave native code and the strings all that they can use.
const ROOMY: usize = 22_000;
/// A heap of this size goes to video memory before any but cold code does.
const LARGE_HEAP: usize = 2500;

/// What a program must have, or else be refused at once, so that a smaller form of it can be tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// All its room in CPU memory, with plenty to spare.
    Roomy,
    /// All its room, with no store and in four banks of a cartridge.
    Compact,
    /// All its room, with nothing kept in the store.
    Whole,
    /// The same; or, if it is far from that, all its room.
    WholeIfNear,
    Nothing,
}

impl Demand {
    /// By how much a draft that fits is too large.
    fn excess(self, draft: &Draft) -> usize {
        match self {
            Demand::Roomy => {
                (draft.blocks.total() - draft.blocks.image_size() + draft.cartridge_size()).saturating_sub(ROOMY)
            }
            Demand::Compact => draft.cartridge_size().saturating_sub(FOUR_BANKS),
            _ => 0,
        }
    }
}

#[derive(Clone, Copy)]
struct Tier {
    reach: Reach,
    is_cold_only: bool,
    has_pool: bool,
    length: Length,
}

const TIERS: [Tier; 8] = [
    Tier { reach: Reach::Carried, is_cold_only: true, has_pool: false, length: Length::Short },
    Tier { reach: Reach::Carried, is_cold_only: false, has_pool: false, length: Length::Short },
    Tier { reach: Reach::Preloaded, is_cold_only: false, has_pool: false, length: Length::Short },
    Tier { reach: Reach::Carried, is_cold_only: false, has_pool: true, length: Length::Short },
    Tier { reach: Reach::Stored, is_cold_only: false, has_pool: false, length: Length::Long },
    Tier { reach: Reach::Stored, is_cold_only: false, has_pool: true, length: Length::Long },
    Tier { reach: Reach::Stored, is_cold_only: false, has_pool: false, length: Length::Medium },
    Tier { reach: Reach::Stored, is_cold_only: false, has_pool: true, length: Length::Medium },
];

const CARTRIDGE_TIERS: [Tier; 3] = [
    Tier { reach: Reach::Banked, is_cold_only: true, has_pool: false, length: Length::Bank },
    Tier { reach: Reach::Banked, is_cold_only: false, has_pool: false, length: Length::Bank },
    Tier { reach: Reach::Banked, is_cold_only: false, has_pool: true, length: Length::Bank },
];

/// By whether the strings are far, and whether there is a pool.
type Fittings<'a> = HashMap<(bool, bool), Fitting<'a>>;

struct Refusal {
    shortage: Shortage,
    /// The least that the heap would have to give up.
    heap_excess: usize,
}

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
    tiers: &'static [Tier],
    pooled: OnceCell<Option<(Program, Pool)>>,
}

pub struct Fitted<'a> {
    pub fitting: Fitting<'a>,
    pub draft: Draft,
    pub arrangement: Arrangement,
    pub pool: Pool,
}

impl<'a> Survey<'a> {
    pub fn of(program: &'a Program, ranges: &'a Ranges, first_register: Var, is_for_cartridge: bool) -> Survey<'a> {
        let graph = Graph::of(program);
        let (mut heat, needs) = (Heat::of_program(program, &graph), Needs::of(program, &graph));
        // In an overlay they would double the stack.
        heat.hold(needs.reentered.iter().copied());
        let (needed, video_start) = (needs.room(program, ranges, &HashSet::default()), video::first_free(program));
        let (tiers, pooled) = (if is_for_cartridge { &CARTRIDGE_TIERS[..] } else { &TIERS }, OnceCell::new());
        Survey { program, ranges, first_register, graph, heat, needs, needed, video_start, tiers, pooled }
    }

    fn storage<'s>(&'s self, program: &'s Program, has_far_strings: bool) -> Storage<'s> {
        let (ranges, first_register) = (self.ranges, self.first_register);
        Storage { program, ranges, first_register, watched: BTreeSet::new(), has_far_strings }
    }

    pub fn fit(&self, demand: Demand) -> Result<Fitted<'_>, Shortage> {
        let fittings = &mut Fittings::default();
        let Refusal { shortage, heap_excess } = match self.fit_within(ALL, demand, fittings) {
            Ok(fitted) => return Ok(fitted),
            Err(refusal) => refusal,
        };
        if demand != Demand::Nothing {
            return Err(shortage);
        }
        let heap = self.needed.heap.saturating_sub(heap_excess.saturating_add(RECORD)) & !1;
        let mut limits = [Room { heap, ..ALL }, MODEST].into_iter().filter(|limit| limit.heap >= MODEST.heap);
        let fitted = limits.find_map(|limit| self.fit_within(limit, demand, fittings).ok());
        fitted.map_or_else(|| self.fit_within(LEAST, demand, fittings).map_err(|refusal| refusal.shortage), Ok)
    }

    fn fit_within<'s>(
        &'s self,
        limit: Room,
        demand: Demand,
        fittings: &mut Fittings<'s>,
    ) -> Result<Fitted<'s>, Refusal> {
        let video = video::free(self.video_start, video::buffers_for(0)).len();
        let heap = self.needed.heap.min(limit.heap);
        // What CPU memory lacks with nothing moved, once that is known.
        let (mut lacking, mut shortage, mut heap_excess) = (0, None, usize::MAX);
        let mut hopeless = Vec::new();
        for &Tier { reach, is_cold_only, has_pool, length } in self.tiers {
            let is_allowed = match demand {
                Demand::Roomy => is_cold_only,
                Demand::Compact => matches!(reach, Reach::Carried | Reach::Banked) && !has_pool,
                Demand::Whole => reach != Reach::Stored,
                Demand::WholeIfNear => reach != Reach::Stored || lacking > video + NEARLY_WHOLE,
                Demand::Nothing => true,
            };
            let far_strings: &[bool] = match heap {
                _ if !is_allowed => break,
                _ if is_cold_only && reach == Reach::Banked => &[false],
                _ if heap == 0 || heap > video + RECORD || demand == Demand::Roomy => &[false],
                LARGE_HEAP.. if !is_cold_only && reach != Reach::Banked => &[true, false],
                _ => &[false, true],
            };
            for &has_far_strings in far_strings {
                if !reach.is_past_video() && lacking > video + RECORD {
                    break;
                }
                let key = (has_far_strings, has_pool);
                if hopeless.contains(&key) {
                    continue;
                }
                let pooled = || pool::pooled(&self.storage(self.program, false), lacking.min(video));
                let (program, pool) = match has_pool.then(|| self.pooled.get_or_init(pooled)) {
                    Some(Some((program, pool))) => (program, pool.clone()),
                    Some(None) => break,
                    None => (self.program, Pool::default()),
                };
                let new = || Fitting::new(self.storage(program, has_far_strings), &self.heat, &self.needs, limit);
                let mut fitting = fittings.remove(&key).unwrap_or_else(new);
                fitting.set_limit(limit);
                let (shedding, video_start) = (Shedding { bytes: 0, is_cold_only, length }, self.video_start);
                let start = Arrangement { reach, shedding, pool: pool.size, video_start, ..Arrangement::default() };
                let failure = match fitting.settle(&Plan::default(), start) {
                    Ok((draft, _)) if demand.excess(&draft) > 0 => {
                        return Err(Refusal { shortage: draft.blocks.shortage(demand.excess(&draft)), heap_excess });
                    }
                    Ok((draft, arrangement)) => return Ok(Fitted { fitting, draft, arrangement, pool }),
                    Err(failure) => failure,
                };
                fittings.insert(key, fitting);
                if failure.is_beyond_moving {
                    hopeless.push(key);
                } else if reach.is_past_video() && (has_pool || !has_far_strings) {
                    heap_excess = heap_excess.min(failure.shortage.missing);
                }
                if shortage.is_none() {
                    lacking = failure.first_missing;
                }
                if !has_pool {
                    shortage = Some(failure.shortage);
                }
            }
        }
        Err(Refusal { shortage: shortage.expect("the first tier is always tried"), heap_excess })
    }
}
