//! The machine's whole state, for rewinding and stepping backwards. Disks are not part of it.

use serde::{Deserialize, Serialize};
use tms9900::{Cpu, Cycles, Status};

use crate::board::Chips;
use crate::disk::buffers::{self, BufferedFile};
use crate::{Board, Console};

/// A change to what this serialises needs a new version of the saved state, and a migration.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub(crate) fingerprint: u32,
    pc: u16,
    wp: u16,
    status: u16,
    clock: Cycles,
    idle: bool,
    switched_at: Cycles,
    pub(crate) ram: Vec<u16>,
    chips: Chips,
    #[serde(skip)]
    pub(crate) buffered_files: Vec<BufferedFile>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("it was saved with another cartridge, other firmware or other hardware options")]
pub struct OtherMachine;

impl Snapshot {
    pub fn clock(&self) -> Cycles {
        self.clock
    }

    /// About how many bytes of the host's memory it takes.
    pub fn footprint(&self) -> usize {
        size_of::<Snapshot>() + 2 * self.ram.len() + self.chips.vdp.vram().len() + self.chips.host_card.footprint()
    }
}

impl Console {
    pub fn snapshot(&self) -> Snapshot {
        let Cpu { pc, wp, status, clock, idle, switched_at } = self.cpu;
        let (ram, chips) = (self.board.memory.ram().to_vec(), self.board.chips.clone());
        let buffered_files = match chips.controller {
            Some(_) => buffers::buffered_files(&self.board.memory, &chips.vdp, &self.board.devices),
            None => Vec::new(),
        };
        let (fingerprint, status) = (self.fingerprint, status.word());
        Snapshot { fingerprint, pc, wp, status, clock, idle, switched_at, ram, chips, buffered_files }
    }

    pub(crate) fn check_fit(&self, snapshot: &Snapshot) -> Result<(), OtherMachine> {
        let parts = |chips: &Chips| (chips.vdp.standard(), chips.controller.is_some(), chips.speech.is_some());
        let fits = snapshot.fingerprint == self.fingerprint
            && snapshot.ram.len() <= self.board.memory.ram().len()
            && parts(&snapshot.chips) == parts(&self.board.chips);
        if fits { Ok(()) } else { Err(OtherMachine) }
    }

    /// What has been written to the disks since stays there: the files that were open go on from what they hold now.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), OtherMachine> {
        self.check_fit(snapshot)?;
        let Snapshot { pc, wp, status, clock, idle, switched_at, ref ram, ref chips, .. } = *snapshot;
        self.flush_disks();
        self.cpu = Cpu { pc, wp, status: Status::from_word(status), clock, idle, switched_at };
        self.paused_at = None;
        // A state of 0.1.0 has no RAM of a Super Cart's.
        self.board.memory.ram_mut()[..ram.len()].copy_from_slice(ram);
        self.board.memory.map(&chips.mapping);
        self.board.chips.clone_from(chips);
        let Board { chips, devices, memory, .. } = &mut self.board;
        chips.host_card.resume(devices);
        if chips.controller.is_some() {
            buffers::resume(&snapshot.buffered_files, memory, &mut chips.vdp, devices);
        }
        let was_audible = self.board.audio.take().is_some();
        self.set_audible(was_audible);
        Ok(())
    }
}
