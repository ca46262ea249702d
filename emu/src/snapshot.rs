//! The machine's whole state, for saving, rewinding and stepping backwards. Disks are not part of it.

use serde::{Deserialize, Serialize};
use tms9900::{Cpu, Cycles, Status};

use crate::Console;
use crate::board::Chips;

const MAGIC: &[u8] = b"xb99 state\n";
/// To be raised with every change to a serialised struct.
const VERSION: u16 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    fingerprint: u32,
    pc: u16,
    wp: u16,
    status: u16,
    clock: Cycles,
    idle: bool,
    switched_at: Cycles,
    ram: Vec<u16>,
    chips: Chips,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("it is not a saved state")]
    NotAState,
    #[error("it has format version {0}, and this xb99 reads version {VERSION}")]
    Version(u16),
    #[error("the saved state is damaged")]
    Damaged,
    #[error("it was saved with another cartridge, other firmware or other hardware options")]
    OtherMachine,
}

impl Snapshot {
    pub fn clock(&self) -> Cycles {
        self.clock
    }

    /// About how many bytes of the host's memory it takes.
    pub fn footprint(&self) -> usize {
        size_of::<Snapshot>() + 2 * self.ram.len() + self.chips.vdp.vram().len() + self.chips.host_card.footprint()
    }

    /// The magic text, the version, a checksum of the rest, and the state.
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = postcard::to_stdvec(self).expect("every part of the state can be serialised");
        [MAGIC, &VERSION.to_be_bytes(), &crc32fast::hash(&body).to_be_bytes(), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Snapshot, SnapshotError> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(SnapshotError::NotAState)?;
        let (version, rest) = rest.split_first_chunk().ok_or(SnapshotError::Damaged)?;
        if u16::from_be_bytes(*version) != VERSION {
            return Err(SnapshotError::Version(u16::from_be_bytes(*version)));
        }
        match rest.split_first_chunk() {
            Some((checksum, body)) if u32::from_be_bytes(*checksum) == crc32fast::hash(body) => {
                postcard::from_bytes(body).map_err(|_| SnapshotError::Damaged)
            }
            _ => Err(SnapshotError::Damaged),
        }
    }
}

impl Console {
    pub fn snapshot(&self) -> Snapshot {
        let Cpu { pc, wp, status, clock, idle, switched_at } = self.cpu;
        let (ram, chips) = (self.board.memory.ram().to_vec(), self.board.chips.clone());
        Snapshot { fingerprint: self.fingerprint, pc, wp, status: status.word(), clock, idle, switched_at, ram, chips }
    }

    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let Snapshot { fingerprint, pc, wp, status, clock, idle, switched_at, ref ram, ref chips } = *snapshot;
        if fingerprint != self.fingerprint || ram.len() != self.board.memory.ram().len() {
            return Err(SnapshotError::OtherMachine);
        }
        self.cpu = Cpu { pc, wp, status: Status::from_word(status), clock, idle, switched_at };
        self.paused_at = None;
        self.board.memory.ram_mut().copy_from_slice(ram);
        self.board.memory.map(&chips.mapping);
        self.board.chips.clone_from(chips);
        let was_audible = self.board.audio.take().is_some();
        self.set_audible(was_audible);
        Ok(())
    }
}
