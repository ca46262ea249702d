//! The past, kept within a fixed amount of memory.

use emu::{Console, Snapshot};

const FRAMES_BETWEEN: u64 = 4;

/// Snapshots, oldest first. When they outgrow their budget, the older half is thinned out, so all of the past stays
/// within reach, in longer steps the further back it is.
pub struct Rewind {
    snapshots: Vec<Snapshot>,
    bytes: usize,
    budget: usize,
}

impl Rewind {
    pub fn within(budget: usize) -> Rewind {
        Rewind { snapshots: Vec::new(), bytes: 0, budget }
    }

    /// To be called after every frame.
    pub fn note(&mut self, console: &Console) {
        if !console.board.vdp().frames().is_multiple_of(FRAMES_BETWEEN) {
            return;
        }
        let snapshot = console.snapshot();
        self.bytes += snapshot.footprint();
        self.snapshots.push(snapshot);
        while self.bytes > self.budget && self.snapshots.len() > 3 {
            let (older_half, mut index) = (self.snapshots.len() / 2, 0..);
            self.snapshots.retain(|_| index.next().is_some_and(|n| n % 2 == 0 || n > older_half));
            self.bytes = self.snapshots.iter().map(Snapshot::footprint).sum();
        }
    }

    /// Goes back a step, if there is one.
    pub fn step_back(&mut self, console: &mut Console) -> bool {
        let Some(snapshot) = self.snapshots.pop() else { return false };
        self.bytes -= snapshot.footprint();
        console.restore(&snapshot).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory_files::MemoryFiles;
    use crate::setup::Setup;

    #[test]
    fn it_keeps_to_its_budget_and_still_reaches_the_start() {
        let mut console = Setup::default().console(&MemoryFiles::default()).unwrap();
        let mut rewind = Rewind::within(2 << 20);
        for _ in 0..2000 {
            console.run_frame();
            rewind.note(&console);
            assert!(rewind.bytes <= 2 << 20);
        }
        let mut frames = Vec::new();
        while rewind.step_back(&mut console) {
            frames.push(console.board.vdp().frames());
        }
        assert_eq!((&frames[..3], frames.last()), (&[2000, 1996, 1992][..], Some(&4)));
    }
}
