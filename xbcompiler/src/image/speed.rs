//! Gives native code what is free once the threaded program fits, and what cold code and DATA can make free.

use std::collections::BTreeSet;

use super::fitting::Fitting;
use super::link::Draft;
use super::overlays::{Length, Shedding};
use super::store::{Arrangement, Reach};
use super::text::DataHome;
use super::video;
use crate::native::{self, MOST_BYTES};

const NATIVE_BESIDE_STORE: usize = 2500;
/// Native code doesn't take an image past what four banks of a cartridge hold.
pub const LARGEST_FAST_IMAGE: usize = 32_100;
/// With this much left, native code has had all that it asks for.
const ROOM_TO_SPARE: usize = 3000;
/// A cartridge grows past 32K only if that makes so many times as much of the work native.
const WORTH_MORE_BANKS: f64 = 1.1;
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
                let beside = LARGEST_FAST_IMAGE.saturating_sub(threaded.blocks.image_size());
                beside.saturating_sub(Shedding::COST).min(spare + video).max(spare.min(beside))
            }
        };
        self.with_native(threaded.text.code_size, room, Arrangement { shedding, ..arrangement }).unwrap_or(threaded)
    }

    /// The same, or with cold code in the cartridge's banks if hot code needs more than that gives.
    pub fn speed_up_in_cartridge(&mut self, threaded: Draft, arrangement: Arrangement) -> Draft {
        let (size, room) = (threaded.text.code_size, threaded.layout.spare + threaded.text.thread_size);
        let usual = self.speed_up(threaded, arrangement);
        if usual.text.overlays.is_empty() && usual.layout.spare > ROOM_TO_SPARE {
            return usual;
        }
        let shedding = Shedding { bytes: 0, is_cold_only: arrangement.shedding.is_cold_only, length: Length::Short };
        let banked = self.with_native(size, room, Arrangement { reach: Reach::Banked, shedding, ..arrangement });
        let native_work = |draft: &Draft| {
            let sites = draft.text.sites.iter().filter(|(_, site)| site.is_native);
            let lines: BTreeSet<_> = sites.map(|(_, site)| site.line).collect();
            lines.into_iter().map(|line| self.heat.of(line)).sum::<f64>()
        };
        banked.filter(|banked| native_work(banked) > WORTH_MORE_BANKS * native_work(&usual)).unwrap_or(usual)
    }

    /// With the most native code that fits. The code is of `size` as thread, and can grow by at most `room`.
    ///
    /// Each attempt tells how much a budget makes the code grow, and how much room there really is.
    fn with_native(&mut self, size: usize, mut room: usize, arrangement: Arrangement) -> Option<Draft> {
        let largest = if arrangement.reach == Reach::Carried { LARGEST_FAST_IMAGE } else { usize::MAX };
        let (mut best, mut budget) = (None, room.min(MOST_BYTES));
        // The budgets that were seen to fit, and not to.
        let (mut low, mut high) = (LEAST_BUDGET - 1, MOST_BYTES + 1);
        for attempt in 0..ATTEMPTS {
            if budget <= low {
                break;
            }
            let plan = native::plan(&self.storage, budget);
            if plan.is_empty() {
                break;
            }
            self.forget_code();
            let settled = self.settle(&plan, arrangement);
            let growth = self.code_size().saturating_sub(size).max(1);
            let overestimate = budget as f64 / growth as f64;
            match settled {
                Ok((draft, settled)) if draft.blocks.image_size() <= largest => {
                    let data = if settled.data_home == DataHome::Resident { draft.text.data_size } else { 0 };
                    let left =
                        (draft.layout.spare + draft.text.sheddable + data).min(largest - draft.blocks.image_size());
                    (room, low, best) = (room.min(growth + left), budget, Some(draft));
                    if room < growth + WORTH_ANOTHER_PLAN || overestimate > MOST_OVERESTIMATE {
                        break;
                    }
                    budget = ((room - room / 16) as f64 * overestimate) as usize;
                }
                _ if best.is_some() && attempt > 1 => break,
                failed => {
                    let missing =
                        failed.map_or_else(|it| it.shortage.missing, |(it, _)| it.blocks.image_size() - largest);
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
