//! Images of whole tracks, with their marks and gaps: PC99's, which has their bytes, and HFE, which has their bits.

use std::collections::BTreeMap;

use super::has_signature;
use crate::{Damage, Error, Result, SECTOR};

const ADDRESS_MARK: u8 = 0xFE;
const DATA_MARK: u8 = 0xFB;
const CHECKSUM: usize = 2;

/// What the gap before a track's first sector is made of, and how long the longest track is.
const GAP_BYTES: [u8; 4] = [0x00, 0x4E, 0xA1, 0xFF];
const LONGEST_TRACK: usize = 13_000;

const HFE_MAGIC: &[u8] = b"HXCPICFE";
const HFE_BLOCK: usize = 512;
/// Clock and data bits that no ordinary byte has. Single density's are the marks themselves; double's precede them.
const FM_MARKS: [u16; 2] = [0xF57E, 0xF56F];
const MFM_SYNC: u16 = 0x4489;

/// The sectors of a track, by their numbers.
type Track<'a> = BTreeMap<u8, &'a [u8]>;

/// The track number, sector number and contents of each sector in the bytes of one or more tracks.
pub fn sectors_in(mut tracks: &[u8]) -> impl Iterator<Item = (u8, u8, &[u8])> {
    let after = |bytes: &[u8], mark| bytes.iter().position(|&byte| byte == mark).map(|at| at + 1);
    std::iter::from_fn(move || {
        let (&[track, _, sector, _, _, _], rest) = tracks[after(tracks, ADDRESS_MARK)?..].split_first_chunk()?;
        let (contents, rest) = rest[after(rest, DATA_MARK)?..].split_at_checked(SECTOR)?;
        tracks = rest.get(CHECKSUM..).unwrap_or_default();
        Some((track, sector, contents))
    })
}

/// Each program that writes these has gaps of its own, so the size says nothing.
fn is_pc99(bytes: &[u8]) -> bool {
    let first = &bytes[..bytes.len().min(LONGEST_TRACK)];
    first.iter().find(|byte| !GAP_BYTES.contains(byte)) == Some(&ADDRESS_MARK)
        && sectors_in(first).any(|(track, sector, contents)| (track, sector) == (0, 0) && has_signature(contents))
}

pub fn is_track_image(bytes: &[u8]) -> bool {
    bytes.starts_with(HFE_MAGIC) || is_pc99(bytes)
}

/// The bytes have passed [`is_track_image`]. The second side runs from the last track back.
pub(super) fn sectors(bytes: &[u8]) -> Result<Vec<u8>> {
    let bytes = if is_pc99(bytes) { bytes } else { &hfe_tracks(bytes).ok_or(Damage::Tracks)? };
    let mut sides = sides(bytes);
    let first = sides[0].first().ok_or(Error::NotAnImage)?;
    let volume = first.get(&0).filter(|sector| has_signature(sector)).ok_or(Error::NotAnImage)?;
    let (wanted, per_track) = (usize::from(u16::from_be_bytes([volume[10], volume[11]])), first.len());
    // MAME's floptool writes each of 40 tracks twice, and numbers them up to 80.
    let step = if sides[0].get(1) == Some(first) { 2 } else { 1 };
    for side in &mut sides {
        *side = side.drain(..).step_by(step).collect();
    }
    sides[1].reverse();
    let mut image = Vec::new();
    // A disk of one side may have anything on the other.
    for track in sides.iter().flatten().take(wanted.div_ceil(per_track)) {
        for sector in 0..per_track {
            image.extend(*track.get(&(sector as u8)).ok_or(Damage::MissingSector(image.len() / SECTOR))?);
        }
    }
    Ok(image)
}

/// The tracks by the numbers that they bear. The second side starts where those come back to 0.
fn sides(bytes: &[u8]) -> [Vec<Track<'_>>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    let mut side = 0;
    for (track, sector, contents) in sectors_in(bytes) {
        if track == 0 && sides[0].len() > 2 {
            side = 1;
        }
        let (tracks, track) = (&mut sides[side], usize::from(track));
        tracks.resize(tracks.len().max(track + 1), Track::new());
        tracks[track].entry(sector).or_insert(contents);
    }
    sides
}

/// A track's blocks have 256 bytes of one side, and then 256 of the other.
fn hfe_tracks(bytes: &[u8]) -> Option<Vec<u8>> {
    let word = |at: usize| Some(usize::from(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
    let (tracks, sides, list) = (*bytes.get(9)?, *bytes.get(10)?, word(18)? * HFE_BLOCK);
    let track = |side: u8, number: u8| {
        let entry = list + 4 * usize::from(number);
        let blocks = bytes.get(word(entry)? * HFE_BLOCK..)?;
        let blocks = &blocks[..blocks.len().min(word(entry + 2)?.next_multiple_of(HFE_BLOCK))];
        let stream = blocks.chunks(HFE_BLOCK / 2).skip(side.into()).step_by(2).flatten();
        let bits: Vec<bool> = stream.flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 != 0)).collect();
        let double_density = fields(&bits, |cells| cells == MFM_SYNC, 16);
        // Single density is stored at twice its rate.
        let halved = || bits.chunks(2).map(|pair| pair.contains(&true)).collect::<Vec<_>>();
        let is_double = sectors_in(&double_density).next().is_some();
        Some(if is_double { double_density } else { fields(&halved(), |cells| FM_MARKS.contains(&cells), 0) })
    };
    let mut all = Vec::new();
    for side in 0..sides.min(2) {
        for number in 0..tracks {
            all.extend(track(side, number)?);
        }
    }
    Some(all)
}

/// The bytes of a track's address and data fields, each with its mark, which starts `lead` cells into its sync.
fn fields(cells: &[bool], is_sync: impl Fn(u16) -> bool, lead: usize) -> Vec<u8> {
    let byte = |cells: &[bool]| cells.iter().skip(1).step_by(2).fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    let (mut bytes, mut window, mut at) = (Vec::new(), 0, 0);
    while let Some(&cell) = cells.get(at) {
        window = window << 1 | u16::from(cell);
        at += 1;
        if at >= 16 && is_sync(window) {
            let field = cells[at + lead - 16..].chunks_exact(16).map(byte);
            let length = match field.clone().next() {
                Some(ADDRESS_MARK) => 5 + CHECKSUM,
                Some(DATA_MARK) => 1 + SECTOR + CHECKSUM,
                _ => continue,
            };
            bytes.extend(field.take(length));
            at += 16 * (length - 1);
        }
    }
    bytes
}
