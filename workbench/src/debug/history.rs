//! The past of a run: checkpoints, and the keys that were down. The console is deterministic, so that is all of it.

use std::collections::BTreeMap;

use emu::{CYCLES_PER_SECOND, Console, Cycles, Keyboard, Snapshot};

use super::tracker::Tracker;

const BETWEEN_CHECKPOINTS: Cycles = CYCLES_PER_SECOND / 2;
const BUDGET_BYTES: usize = 48 << 20;

pub struct Checkpoint {
    pub snapshot: Snapshot,
    pub tracker: Tracker,
    /// The user changed something here, so no replay leads to it.
    is_edit: bool,
}

#[derive(Default)]
pub struct History {
    /// The oldest first, and none later than the console.
    pub checkpoints: Vec<Checkpoint>,
    /// Each change of the keyboard. Those in the future are still to be typed, or to be typed again.
    keys: BTreeMap<Cycles, Keyboard>,
}

impl History {
    pub fn checkpoint_due(&self) -> Cycles {
        self.checkpoints.last().map_or(0, |last| last.snapshot.clock() + BETWEEN_CHECKPOINTS)
    }

    /// Past the budget, every other one of the older half goes, which only makes replays there longer.
    pub fn note(&mut self, console: &Console, tracker: &Tracker, is_edit: bool) {
        self.checkpoints.pop_if(|last| last.snapshot.clock() == console.now());
        let snapshot = console.snapshot();
        if self.checkpoints.len() * snapshot.footprint() > BUDGET_BYTES {
            let (older_half, mut index) = (self.checkpoints.len() / 2, 0..);
            self.checkpoints.retain(|it| index.next().is_some_and(|n| n % 2 == 0 || n > older_half || it.is_edit));
        }
        self.checkpoints.push(Checkpoint { snapshot, tracker: tracker.clone(), is_edit });
    }

    /// Sets the keyboard as it is at the console's time, and gives the time of its next change.
    pub fn press_keys(&self, console: &mut Console) -> Cycles {
        let now = console.now();
        console.set_keyboard(self.keys.range(..=now).next_back().map(|(_, keys)| keys.clone()).unwrap_or_default());
        self.keys.range(now + 1..).next().map_or(Cycles::MAX, |(&time, _)| time)
    }

    /// When the last change of the keyboard is.
    pub fn keys_end(&self) -> Cycles {
        self.keys.last_key_value().map_or(0, |(&time, _)| time)
    }

    /// The keyboard from this time on, whatever was to come.
    pub fn hold(&mut self, time: Cycles, keys: Keyboard) {
        self.keys.split_off(&time);
        self.keys.insert(time, keys);
    }
}
