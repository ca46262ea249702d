//! Where the pieces that are not resident lie: in video memory as far as it goes, and else in the store.

pub use super::data_pages::RECORD;
use super::overlays::Shedding;
use super::text::{DataHome, FarPiece, Text};

/// The runtime's store.a99 has the same figure.
pub const RECORDS_IN_BANK: usize = 30;
/// Reading a record into video memory also leaves its stamp there.
const STAMP: usize = 4;

/// How far from CPU memory a program's pieces may lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reach {
    /// In video memory, to which the image carries them in the place of its variables.
    #[default]
    Carried,
    /// In video memory, read from the store as the program starts.
    Preloaded,
    /// In the store too, read whenever they are needed.
    Stored,
    /// Overlays run in a cartridge's banks, and DATA is read from its store.
    Banked,
}

impl Reach {
    /// Whether more can leave CPU memory than video memory holds.
    pub fn is_past_video(self) -> bool {
        matches!(self, Reach::Stored | Reach::Banked)
    }
}

/// What is not in CPU memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrangement {
    pub reach: Reach,
    pub shedding: Shedding,
    pub data_home: DataHome,
    /// The bytes of the pool of arrays, and those of them that are in video memory.
    pub pool: usize,
    pub far_pool: usize,
    pub video_start: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// From the start of the spare video memory.
    Video(usize),
    /// The first record.
    Store(usize),
    /// The end of a bank of its own.
    Bank,
}

pub struct Places {
    /// Of the pieces of DATA, and then of the overlays.
    pub pieces: Vec<Place>,
    /// The video memory that they take.
    pub video: usize,
    /// The store starts with those that go to video memory.
    pub video_records: usize,
    pub records: usize,
}

impl Text {
    pub fn pieces(&self) -> impl Iterator<Item = &FarPiece> {
        self.data.iter().chain(&self.overlays)
    }
}

impl Places {
    /// With [`Reach::Stored`], the hottest have the `video_room`. Otherwise they may overrun it.
    pub fn of(text: &Text, data_home: DataHome, reach: Reach, video_room: usize) -> Places {
        let pieces: Vec<&FarPiece> = text.pieces().collect();
        let mut is_in_video = vec![true; pieces.len()];
        if reach == Reach::Banked {
            is_in_video.fill(false);
            is_in_video[..text.data.len()].fill(data_home == DataHome::Video);
        } else if reach == Reach::Stored {
            let mut by_heat: Vec<usize> = (0..pieces.len()).collect();
            by_heat.sort_by(|&a, &b| pieces[b].heat.total_cmp(&pieces[a].heat));
            let mut left = video_room.saturating_sub(RECORD + STAMP);
            for index in by_heat {
                let size = pieces[index].size;
                is_in_video[index] = if index < text.data.len() { data_home == DataHome::Video } else { size <= left };
                left = left.saturating_sub(if is_in_video[index] { size } else { 0 });
            }
        }
        let video: usize = pieces.iter().zip(&is_in_video).filter(|(_, it)| **it).map(|(piece, _)| piece.size).sum();
        let video_records = if reach == Reach::Carried { 0 } else { video.div_ceil(RECORD) };
        let (mut offset, mut records, mut places) = (0, video_records, Vec::new());
        for (piece, is_in_video) in pieces.into_iter().zip(is_in_video) {
            if is_in_video {
                places.push(Place::Video(offset));
                offset += piece.size;
            } else if reach == Reach::Banked && places.len() >= text.data.len() {
                places.push(Place::Bank);
            } else {
                places.push(Place::Store(records));
                records += piece.size.div_ceil(RECORD);
            }
        }
        let video = if video_records > 0 { video_records * RECORD + STAMP } else { video };
        Places { pieces: places, video, video_records, records }
    }

    /// Whether the program goes back to the store as it runs.
    pub fn has_stored(&self) -> bool {
        self.records > self.video_records
    }

    /// The store's records and the ends of the banks, given each piece's bytes.
    pub fn store<'a>(&self, pieces: impl Iterator<Item = &'a [u8]>) -> (Vec<u8>, Vec<Vec<u8>>) {
        let (mut store, mut banks) = (vec![0; self.records * RECORD], Vec::new());
        for (place, bytes) in self.pieces.iter().zip(pieces) {
            let start = match *place {
                Place::Video(offset) => offset,
                Place::Store(record) => record * RECORD,
                Place::Bank => {
                    banks.push(bytes.into());
                    continue;
                }
            };
            store[start..start + bytes.len()].copy_from_slice(bytes);
        }
        (store, banks)
    }
}
