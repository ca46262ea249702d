//! Gives native code what is free once the threaded program fits, and what cold code and DATA can make free.

use super::fitting::Fitting;
use super::link::{Draft, FOUR_BANKS};
use super::overlays::Shedding;
use super::store::{Arrangement, Reach};
use super::text::DataHome;
use super::video;
use crate::native::HOT_SHARE;

const NATIVE_BESIDE_STORE: usize = 2500;
/// Past this much native code, a program takes longer to load than it gains.
const MOST_BYTES: usize = 12_000;
const MOST_IN_CARTRIDGE: usize = 48_000;
const LEAST_BUDGET: usize = 40;
const ATTEMPTS: usize = 6;
/// A plan that fits is made again with a larger budget only if it leaves this much unused.
const WORTH_ANOTHER_PLAN: usize = 1000;
/// A plan that grows the code by less than its budget divided by this has had all that it asks for.
const MOST_OVERESTIMATE: f64 = 1.8;
/// What a plan is usually charged for each byte that it adds.
const USUAL_OVERESTIMATE: f64 = 1.3;

impl Fitting<'_> {
    pub fn speed_up(&mut self, threaded: Draft, arrangement: Arrangement) -> Draft {
        if arrangement.reach == Reach::Banked {
            return self.speed_up_in_cartridge(threaded, arrangement);
        }
        let is_cold = threaded.text.overlays.iter().all(|overlay| self.heat.is_cold(overlay.heat));
        let shedding = Shedding { is_cold_only: is_cold, ..arrangement.shedding };
        let far_heap = if self.storage.has_far_strings { threaded.room.heap } else { 0 };
        let video = video::free(arrangement.video_start, video::buffers_for(0)).len();
        let video = video.saturating_sub(threaded.places.video + far_heap + arrangement.far_pool + Shedding::COST);
        let spare = threaded.layout.spare;
        let room = match arrangement.reach {
            Reach::Stored | Reach::Banked => NATIVE_BESIDE_STORE,
            _ if !is_cold => spare,
            Reach::Preloaded => spare + video,
            Reach::Carried => {
                let beside = FOUR_BANKS.saturating_sub(threaded.blocks.image_size());
                beside.saturating_sub(Shedding::COST).min(spare + video).max(spare.min(beside))
            }
        };
        self.with_native(threaded.text.code_size, room, Arrangement { shedding, ..arrangement })
            .map_or(threaded, |(_, draft)| draft)
    }

    /// With as much native code in CPU memory as keeps the cartridge at 32K, if that is all the hot code. Otherwise
    /// the cartridge grows, and what CPU memory has no room for runs in its banks.
    fn speed_up_in_cartridge(&mut self, threaded: Draft, arrangement: Arrangement) -> Draft {
        let arrangement =
            Arrangement { shedding: Shedding { is_cold_only: false, ..arrangement.shedding }, ..arrangement };
        let (size, in_memory) = (threaded.text.code_size, threaded.layout.spare + threaded.text.thread_size);
        let left = FOUR_BANKS.saturating_sub(threaded.cartridge_size());
        let (saving, compact) = self.with_native(size, left.min(in_memory), arrangement).unwrap_or((0.0, threaded));
        let whole = self.plan(MOST_IN_CARTRIDGE);
        if saving >= HOT_SHARE * whole.saving {
            return compact;
        }
        // How often a block runs is a guess, so what is only warm gets the room that there is.
        let (ample, largest) =
            if whole.hot_budget < left { (left, FOUR_BANKS) } else { (MOST_IN_CARTRIDGE, usize::MAX) };
        let attempts = [(ample, false, largest), (ample, true, largest), (whole.hot_budget, true, usize::MAX)];
        let settled = attempts.into_iter().find_map(|(budget, is_for_banks, largest)| {
            let mut plan = self.plan(budget);
            plan.is_for_banks = is_for_banks;
            self.settle(&plan, arrangement).ok().filter(|(draft, _)| draft.cartridge_size() <= largest)
        });
        settled.map_or(compact, |(draft, _)| draft)
    }

    /// With the most native code that fits, and what that saves. The code is of `size` as thread, and can grow by at most `room`.
    ///
    /// Each attempt tells how much a budget makes the code grow, and how much room there really is.
    fn with_native(&mut self, size: usize, mut room: usize, arrangement: Arrangement) -> Option<(f64, Draft)> {
        let largest = if matches!(arrangement.reach, Reach::Carried | Reach::Banked) { FOUR_BANKS } else { usize::MAX };
        let (mut best, mut budget) = (None, room.min(MOST_BYTES));
        // The budgets that were seen to fit, and not to.
        let (mut low, mut high) = (LEAST_BUDGET - 1, MOST_BYTES + 1);
        for attempt in 0..ATTEMPTS {
            if budget <= low {
                break;
            }
            let plan = self.plan(budget);
            if plan.is_empty() {
                break;
            }
            let settled = self.settle(&plan, arrangement);
            let growth = self.code_size().saturating_sub(size).max(1);
            let overestimate = budget as f64 / growth as f64;
            match settled {
                Ok((draft, settled)) if draft.cartridge_size() <= largest => {
                    let data = if settled.data_home == DataHome::Resident { draft.text.data_size } else { 0 };
                    let left = (draft.layout.spare + draft.text.sheddable + data).min(largest - draft.cartridge_size());
                    (room, low, best) = (room.min(growth + left), budget, Some((plan.saving, draft)));
                    if room < growth + WORTH_ANOTHER_PLAN || overestimate > MOST_OVERESTIMATE {
                        break;
                    }
                    budget = ((room - room / 16) as f64 * overestimate) as usize;
                }
                _ if best.is_some() && attempt > 1 => break,
                failed => {
                    let missing = failed.map_or_else(|it| it.shortage.missing, |(it, _)| it.cartridge_size() - largest);
                    // What is missing may be all of a block that no longer finds a place.
                    (room, high) = (growth.saturating_sub(missing).max(growth / 4), budget);
                    budget = ((room - room / 16) as f64 * overestimate.min(USUAL_OVERESTIMATE)) as usize;
                    // The growth has not followed the budget.
                    if attempt > 0 {
                        budget = budget.min(low.midpoint(high));
                    }
                }
            }
            budget = budget.min(high - 1);
        }
        best
    }
}
