//! Images of whole tracks, with their marks and gaps: PC99's, which has their bytes, and HFE, which has their bits.

use std::collections::BTreeMap;

use crate::{Damage, Error, Result, SECTOR};

const ADDRESS_MARK: u8 = 0xFE;
const DATA_MARK: u8 = 0xFB;
const CHECKSUM: usize = 2;

/// In single and in double density.
const PC99_TRACK_BYTES: [usize; 2] = [3253, 6872];
const PC99_TRACKS: usize = 40;

const HFE_MAGIC: &[u8] = b"HXCPICFE";
const HFE_BLOCK: usize = 512;
/// Clock and data bits that no ordinary byte has. Single density's are the marks themselves; double's precede them.
const FM_MARKS: [u16; 2] = [0xF57E, 0xF56F];
const MFM_SYNC: u16 = 0x4489;

/// The numbers and contents of the sectors in a track's bytes.
pub fn sectors_of_track(mut track: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let after = |bytes: &[u8], mark| bytes.iter().position(|&byte| byte == mark).map(|at| at + 1);
    std::iter::from_fn(move || {
        let (&[_, _, sector, _, _, _], rest) = track[after(track, ADDRESS_MARK)?..].split_first_chunk()?;
        let (contents, rest) = rest[after(rest, DATA_MARK)?..].split_at_checked(SECTOR)?;
        track = rest.get(CHECKSUM..).unwrap_or_default();
        Some((sector, contents))
    })
}

fn pc99_track_size(bytes: &[u8]) -> Option<usize> {
    let size = PC99_TRACK_BYTES
        .into_iter()
        .find(|size| [1, 2].map(|sides| sides * PC99_TRACKS * size).contains(&bytes.len()))?;
    sectors_of_track(&bytes[..size])
        .any(|(sector, contents)| sector == 0 && super::has_signature(contents))
        .then_some(size)
}

pub fn is_track_image(bytes: &[u8]) -> bool {
    bytes.starts_with(HFE_MAGIC) || pc99_track_size(bytes).is_some()
}

/// The bytes have passed [`is_track_image`]. The second side runs from the last track back.
pub(super) fn sectors(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut sides: Vec<Vec<Vec<u8>>> = match pc99_track_size(bytes) {
        Some(size) => bytes.chunks(PC99_TRACKS * size).map(|side| side.chunks(size).map(Vec::from).collect()).collect(),
        None => hfe_sides(bytes).ok_or(Damage::Tracks)?,
    };
    // A drive may have read tracks, or a side, that were never formatted.
    let is_blank = |track: &Vec<u8>| sectors_of_track(track).next().is_none();
    sides.iter_mut().for_each(|side| while side.pop_if(|track| is_blank(track)).is_some() {});
    sides.iter_mut().skip(1).for_each(|side| side.reverse());
    let (mut image, mut per_track) = (Vec::new(), None);
    for track in sides.iter().flatten() {
        let found: BTreeMap<u8, &[u8]> = sectors_of_track(track).collect();
        for sector in 0..*per_track.get_or_insert(found.len()) {
            image.extend(*found.get(&(sector as u8)).ok_or(Damage::MissingSector(image.len() / SECTOR))?);
        }
    }
    if super::has_signature(&image) { Ok(image) } else { Err(Error::NotAnImage) }
}

/// A track's blocks have 256 bytes of one side, and then 256 of the other.
fn hfe_sides(bytes: &[u8]) -> Option<Vec<Vec<Vec<u8>>>> {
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
        let is_double = sectors_of_track(&double_density).next().is_some();
        Some(if is_double { double_density } else { fields(&halved(), |cells| FM_MARKS.contains(&cells), 0) })
    };
    (0..sides.min(2)).map(|side| (0..tracks).map(|number| track(side, number)).collect()).collect()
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
