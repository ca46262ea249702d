//! The plan: first the room for strings and the stack, then the code, and then as much native code as still fits.

use std::collections::{BTreeSet, HashSet};

use super::heat::Heat;
use super::layout::Shortage;
use super::link::Draft;
use super::overlays::Shedding;
use super::room::{Needs, Room};
use super::store::{Arrangement, RECORD, Reach};
use super::text::{Builder, DataHome};
use super::video;
use crate::native::{self, Plan};
use crate::storage::Storage;

/// Less DATA than this saves less than it takes to fetch it.
const LEAST_FAR_DATA: usize = 500;
/// The runtime's part in the first overlay, with its window; and in the first far DATA.
const OVERLAY_COST: usize = 500;
const FAR_DATA_COST: usize = 130;
const NATIVE_BESIDE_STORE: usize = 2500;
/// Native code doesn't take an image past what four banks of a cartridge hold.
const LARGEST_FAST_IMAGE: usize = 32_100;
/// With this much left, native code has had all that it asks for.
const ROOM_TO_SPARE: usize = 3000;
const LEAST_BUDGET: usize = 40;
/// About what a cartridge holds.
const MOST_RECORDS: usize = 1900;
/// A cartridge grows past 32K only if that makes so many times as much of the work native.
const WORTH_MORE_BANKS: f64 = 1.1;
const ATTEMPTS: usize = 8;

pub struct Fitting<'a> {
    pub storage: Storage<'a>,
    pub heat: &'a Heat,
    pub needs: &'a Needs,
    /// The most that is set aside.
    pub limit: Room,
}

/// Why an arrangement came to nothing.
pub struct Failure {
    pub shortage: Shortage,
    /// What the first draft lacked of CPU memory.
    pub first_missing: usize,
    /// Whether that is more than all that could move, however far.
    pub is_beyond_moving: bool,
}

impl Fitting<'_> {
    /// Moves ever more out of CPU memory until the rest fits: DATA or pooled numbers, and then thread.
    pub fn settle(&mut self, plan: &Plan, mut arrangement: Arrangement) -> Result<(Draft, Arrangement), Failure> {
        self.storage.watched = plan.watched();
        let video = video::free(arrangement.video_start, video::buffers_for(0)).len();
        let is_stored = matches!(arrangement.reach, Reach::Stored | Reach::Banked);
        let mut first_missing = None;
        let mut attempt = 0;
        loop {
            let text = Builder::new(&self.storage).build(plan, arrangement.shedding, arrangement.data_home, self.heat);
            let overlaid: HashSet<_> =
                text.sites.iter().filter(|(_, it)| it.overlay > 0).map(|(_, it)| it.line).collect();
            let Room { heap, stack } = self.needs.room(self.storage.program, self.storage.ranges, &overlaid);
            let room = Room { heap: heap.min(self.limit.heap), stack: stack.min(self.limit.stack) };
            let (shed, sheddable, data_size, data_cost) =
                (text.shed, text.sheddable, text.data_size, FAR_DATA_COST + text.longest_item);

            let (shortage, is_hopeless) = match Draft::new(&self.storage, text, &arrangement, room) {
                draft if draft.places.records > MOST_RECORDS => {
                    (Shortage::of_code(draft.places.records * RECORD, MOST_RECORDS * RECORD), true)
                }
                draft => match (draft.layout.missing, draft.video_missing + draft.layout.uncarried) {
                    (0, 0) => return Ok((draft, arrangement)),
                    (missing, beyond) => (draft.blocks.shortage(missing + beyond), beyond > 0),
                },
            };
            let mut missing = shortage.missing;
            let first_missing = *first_missing.get_or_insert(missing);
            let movable_data = if arrangement.data_home == DataHome::Resident { data_size } else { 0 };
            // The thread takes its rows of the tables with it.
            let movable = 2 * sheddable + movable_data + arrangement.pool - arrangement.far_pool;
            let failure = Failure { shortage, first_missing, is_beyond_moving: attempt == 0 && missing > movable };
            attempt += 1;
            let far_heap = if self.storage.has_far_strings { room.heap } else { 0 };
            if is_hopeless
                || failure.is_beyond_moving
                || attempt == ATTEMPTS
                || !is_stored && missing + far_heap > video
            {
                return Err(failure);
            }

            let has_data = arrangement.data_home == DataHome::Resident && data_size >= LEAST_FAR_DATA;
            if has_data && attempt == 1 && data_size + far_heap + 2 * RECORD <= video && arrangement.pool == 0 {
                arrangement.data_home = DataHome::Video;
                missing = (missing + data_cost).saturating_sub(data_size);
                if missing == 0 {
                    continue;
                }
            }
            let has_data = has_data && arrangement.data_home == DataHome::Resident;
            let most_far = arrangement.pool.min(video.saturating_sub(far_heap + RECORD)) & !7;
            if arrangement.far_pool < most_far {
                arrangement.far_pool = (arrangement.far_pool + missing).next_multiple_of(8).min(most_far);
            } else if sheddable > 0 {
                arrangement.shedding.bytes = shed + missing + if shed == 0 { OVERLAY_COST } else { missing / 8 + 16 };
            } else if has_data && is_stored {
                arrangement.data_home = DataHome::Store;
            } else {
                return Err(failure);
            }
        }
    }

    /// Gives native code what is free, and what cold code and DATA can make free.
    pub fn speed_up(&mut self, threaded: Draft, arrangement: Arrangement) -> Draft {
        let is_cold = threaded.text.overlays.iter().all(|overlay| self.heat.is_cold(overlay.heat));
        let shedding = Shedding { is_cold_only: is_cold, ..arrangement.shedding };
        let far_heap = if self.storage.has_far_strings { threaded.room.heap } else { 0 };
        let video = video::free(arrangement.video_start, video::buffers_for(0)).len();
        let video = video.saturating_sub(threaded.places.video + far_heap + arrangement.far_pool);
        let spare = threaded.layout.spare;
        let budget = match arrangement.reach {
            Reach::Stored | Reach::Banked => NATIVE_BESIDE_STORE,
            _ if !is_cold => spare,
            Reach::Preloaded => spare + video.saturating_sub(OVERLAY_COST),
            Reach::Carried => {
                let beside = LARGEST_FAST_IMAGE.saturating_sub(threaded.blocks.image_size());
                beside
                    .saturating_sub(OVERLAY_COST)
                    .min(spare + video.saturating_sub(OVERLAY_COST))
                    .max(spare.min(beside))
            }
        };
        self.with_native(budget, Arrangement { shedding, ..arrangement }).unwrap_or(threaded)
    }

    /// The same, or with cold code in the cartridge's banks if hot code needs more than that gives.
    pub fn speed_up_in_cartridge(&mut self, threaded: Draft, arrangement: Arrangement) -> Draft {
        let budget = threaded.layout.spare + threaded.text.thread_size;
        let usual = self.speed_up(threaded, arrangement);
        if usual.text.overlays.is_empty() && usual.layout.spare > ROOM_TO_SPARE {
            return usual;
        }
        let shedding = Shedding { bytes: 0, is_cold_only: arrangement.shedding.is_cold_only, is_long: false };
        let banked = self.with_native(budget, Arrangement { reach: Reach::Banked, shedding, ..arrangement });
        let native_work = |draft: &Draft| {
            let sites = draft.text.sites.iter().filter(|(_, site)| site.is_native);
            let lines: BTreeSet<_> = sites.map(|(_, site)| site.line).collect();
            lines.into_iter().map(|line| self.heat.of(line)).sum::<f64>()
        };
        banked.filter(|banked| native_work(banked) > WORTH_MORE_BANKS * native_work(&usual)).unwrap_or(usual)
    }

    /// With as much of the budget as fits.
    fn with_native(&mut self, mut budget: usize, arrangement: Arrangement) -> Option<Draft> {
        let largest = if arrangement.reach == Reach::Carried { LARGEST_FAST_IMAGE } else { usize::MAX };
        for attempt in 1..=6 {
            let plan = if budget < LEAST_BUDGET { break } else { native::plan(&self.storage, budget) };
            if plan.is_empty() {
                break;
            }
            let missing = match self.settle(&plan, arrangement) {
                Ok((draft, _)) if draft.blocks.image_size() <= largest => return Some(draft),
                Ok((draft, _)) => draft.blocks.image_size() - largest,
                Err(failure) => failure.shortage.missing,
            };
            // What is missing may be all of a block that no longer finds a place.
            budget = budget.saturating_sub(missing + budget * attempt * attempt / 40).max(budget / 2);
        }
        None
    }
}
