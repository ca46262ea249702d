//! Moves ever more of a program out of CPU memory, until the rest fits beside the room for strings and the stack.

use foldhash::HashSet;

use super::code::{Code, Style};
use super::heat::Heat;
use super::layout::Shortage;
use super::link::Draft;
use super::overlays::{Length, Shedding};
use super::room::{Needs, Room};
use super::store::{Arrangement, RECORD};
use super::text::{Builder, DataHome, Text};
use super::video;
use crate::native::{self, Plan};
use crate::storage::Storage;

/// Less DATA than this saves less than it takes to fetch it.
const LEAST_FAR_DATA: usize = 500;
/// The runtime's part in the first far DATA.
const FAR_DATA_COST: usize = 130;
/// Shed beyond what is missing, so that another draft is seldom needed.
const MARGIN: usize = 80;
/// About what a cartridge holds.
const MOST_RECORDS: usize = 1900;
const MOST_BANKS: usize = 64;
const ATTEMPTS: usize = 8;

pub struct Fitting<'a> {
    pub storage: Storage<'a>,
    pub heat: &'a Heat,
    needs: &'a Needs,
    /// The most that is set aside.
    limit: Room,
    /// Of the plan in hand: its code, and what that lacks with nothing moved, which every tier starts from.
    code: Option<Code>,
    unmoved: Option<Misfit>,
}

/// What is kept of a draft that doesn't fit.
#[derive(Clone)]
struct Misfit {
    shortage: Shortage,
    /// Whether moving more can't help.
    is_hopeless: bool,
    far_heap: usize,
    shed: usize,
    sheddable: usize,
    data_size: usize,
    longest_item: usize,
}

/// Why an arrangement came to nothing.
pub struct Failure {
    pub shortage: Shortage,
    /// What the first draft lacked of CPU memory.
    pub first_missing: usize,
    /// Whether that is more than all that could move, however far.
    pub is_beyond_moving: bool,
}

impl<'a> Fitting<'a> {
    pub fn new(storage: Storage<'a>, heat: &'a Heat, needs: &'a Needs, limit: Room) -> Fitting<'a> {
        Fitting { storage, heat, needs, limit, code: None, unmoved: None }
    }

    pub fn set_limit(&mut self, limit: Room) {
        if std::mem::replace(&mut self.limit, limit) != limit {
            self.unmoved = None;
        }
    }

    /// Another plan, with nothing left of the last.
    pub fn plan(&mut self, budget: usize) -> Plan {
        (self.code, self.unmoved) = (None, None);
        self.storage.watched.clear();
        native::plan(&self.storage, budget)
    }

    /// Of the plan that was last settled.
    pub fn code_size(&self) -> usize {
        self.code.as_ref().map_or(0, Code::size)
    }

    fn draft(&mut self, plan: &Plan, arrangement: &Arrangement) -> Result<Draft, Misfit> {
        let Arrangement { shedding, data_home, far_pool, .. } = *arrangement;
        let is_unmoved = shedding.bytes == 0 && data_home == DataHome::Resident && far_pool == 0;
        if let Some(misfit) = self.unmoved.as_ref().filter(|_| is_unmoved) {
            return Err(misfit.clone());
        }
        let program = self.storage.program;
        let has_phrases = program.shares_phrases && shedding.bytes == 0;
        let style = Style { has_phrases, has_paged_data: data_home == DataHome::Store };
        self.code.take_if(|code| code.style != style);
        let code = self.code.get_or_insert_with(|| Code::of(&self.storage, plan, style));
        let text = Builder::new(&self.storage, code).build(shedding, data_home, self.heat);
        let overlaid: HashSet<_> = text.sites.iter().filter(|(_, it)| it.overlay > 0).map(|(_, it)| it.line).collect();
        let Room { heap, stack } = self.needs.room(program, self.storage.ranges, &overlaid);
        let room = Room { heap: heap.min(self.limit.heap), stack: stack.min(self.limit.stack) };
        let draft = Draft::new(&self.storage, text, arrangement, room);

        let (shortage, is_hopeless) = match (draft.layout.missing, draft.video_missing + draft.layout.uncarried) {
            _ if draft.places.records > MOST_RECORDS => {
                (Shortage::of_code(draft.places.records * RECORD, MOST_RECORDS * RECORD), true)
            }
            _ if draft.text.flags.contains("IN_BANKS") && draft.text.overlays.len() > MOST_BANKS => {
                (Shortage::of_code(draft.cartridge_size(), MOST_BANKS * Length::Bank as usize), true)
            }
            (0, 0) => return Ok(draft),
            (missing, beyond) => (draft.blocks.shortage(missing.saturating_add(beyond)), beyond > 0),
        };
        let far_heap = if self.storage.has_far_strings { room.heap } else { 0 };
        let Text { shed, sheddable, data_size, longest_item, .. } = draft.text;
        let misfit = Misfit { shortage, is_hopeless, far_heap, shed, sheddable, data_size, longest_item };
        if is_unmoved && !is_hopeless {
            self.unmoved = Some(misfit.clone());
        }
        Err(misfit)
    }

    /// Moves DATA or pooled numbers, and then thread.
    pub fn settle(&mut self, plan: &Plan, mut arrangement: Arrangement) -> Result<(Draft, Arrangement), Failure> {
        self.storage.watched = plan.watched();
        let video = video::free(arrangement.video_start, video::buffers_for(0)).len();
        let is_stored = arrangement.reach.is_past_video();
        let mut first_missing = None;
        let mut attempt = 0;
        loop {
            let Misfit { shortage, is_hopeless, far_heap, shed, sheddable, data_size, longest_item } =
                match self.draft(plan, &arrangement) {
                    Ok(draft) => return Ok((draft, arrangement)),
                    Err(misfit) => misfit,
                };
            let mut missing = shortage.missing;
            let first_missing = *first_missing.get_or_insert(missing);
            let movable_data = if arrangement.data_home == DataHome::Resident { data_size } else { 0 };
            // The thread takes its rows of the tables with it.
            let movable = 2 * sheddable + movable_data + arrangement.pool - arrangement.far_pool;
            let failure = Failure { shortage, first_missing, is_beyond_moving: attempt == 0 && missing > movable };
            attempt += 1;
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
                missing = (missing + FAR_DATA_COST + longest_item).saturating_sub(data_size);
                if missing == 0 {
                    continue;
                }
            }
            let has_data = has_data && arrangement.data_home == DataHome::Resident;
            let most_far = arrangement.pool.min(video.saturating_sub(far_heap + RECORD)) & !7;
            if arrangement.far_pool < most_far {
                let moved = missing.next_multiple_of(8).min(most_far - arrangement.far_pool);
                arrangement.far_pool += moved;
                missing = missing.saturating_sub(moved);
                if missing == 0 || sheddable == 0 {
                    continue;
                }
            }
            if sheddable > 0 {
                arrangement.shedding.bytes =
                    shed + missing + if shed == 0 { Shedding::COST } else { missing / 8 + MARGIN };
            } else if has_data && is_stored {
                arrangement.data_home = DataHome::Store;
            } else {
                return Err(failure);
            }
        }
    }
}
