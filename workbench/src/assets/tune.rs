//! A tune as a sound list, in which what it repeats is stored once.

use std::collections::HashMap;
use std::ops::Range;

use xbcompiler::video_data::{Area, JUMP, LOOP, RECALL};

const LOOP_SIZE: usize = 8;
const RECALL_SIZE: usize = 4;
/// The room in the runtime's PASSAGES.
const DEEPEST_RECALL: usize = 8;
const SILENCE: [u8; 4] = [0x9F, 0xBF, 0xDF, 0xFF];

/// The bytes for the chip, and the frames until the next entry.
pub type Entry = (Vec<u8>, u8);

pub struct Tune {
    pub entries: Vec<Entry>,
    /// The entry that the end leads back to.
    pub repeat: Option<usize>,
}

impl Tune {
    /// In XB256's own form.
    pub fn with_loops(&self, address: u16) -> Area {
        self.list(address, |part, list| add_with_loops(&self.entries[part], list))
    }

    /// Far smaller, but only xb99's player knows RECALL.
    pub fn with_recalls(&self, address: u16) -> Area {
        let mut store = Store { entries: &self.entries, items: Vec::new(), by_first_entry: HashMap::new() };
        self.list(address, |part, list| store.add(part, list))
    }

    fn list(&self, address: u16, mut add: impl FnMut(Range<usize>, &mut Area)) -> Area {
        let (mut list, end) = (Area { address, bytes: Vec::new() }, self.entries.len());
        let repeat = self.repeat.unwrap_or(end);
        add(0..repeat, &mut list);
        if repeat == end {
            add_entry(&(SILENCE.into(), 0), &mut list);
        } else {
            let start = list.bytes.len();
            add(repeat..end, &mut list);
            go_back(JUMP, start, &mut list);
        }
        list
    }
}

fn size(entries: &[Entry]) -> usize {
    entries.iter().map(|(writes, _)| writes.len() + 2).sum()
}

fn add_entry((writes, frames): &Entry, list: &mut Area) {
    list.bytes.push(writes.len() as u8);
    list.bytes.extend(writes.iter().chain([frames]));
}

fn add_address(offset: usize, list: &mut Area) {
    list.bytes.extend(list.address.wrapping_add(offset as u16).to_be_bytes());
}

/// A jump's or a loop's address lies at an even place.
fn go_back(kind: u8, offset: usize, list: &mut Area) {
    list.bytes.push(kind);
    list.bytes.resize(list.bytes.len() + (usize::from(list.address) + list.bytes.len()) % 2, 0);
    add_address(offset, list);
}

/// A passage that is played several times in a row becomes a loop.
fn add_with_loops(mut entries: &[Entry], list: &mut Area) {
    while let [first, rest @ ..] = entries {
        let turns =
            |length| 1 + entries[length..].chunks(length).take(254).take_while(|it| *it == &entries[..length]).count();
        let loops = (1..=entries.len() / 2).map(|length| (length, turns(length))).filter(|&(_, turns)| turns > 1);
        let best = loops.map(|(length, turns)| (size(&entries[..length]) * (turns - 1), length, turns)).max();
        if let Some((_, length, turns)) = best.filter(|&(saving, ..)| saving > LOOP_SIZE) {
            let start = list.bytes.len();
            add_with_loops(&entries[..length], list);
            go_back(LOOP, start, list);
            list.bytes.extend([turns as u8, turns as u8, 0, 0]);
            entries = &entries[length * turns..];
        } else {
            add_entry(first, list);
            entries = rest;
        }
    }
}

/// A stretch of the list: one entry, one recall, or a passage of those.
#[derive(Clone)]
struct Stored {
    plays: Range<usize>,
    bytes: Range<usize>,
    /// Of the recalls in it.
    depth: usize,
}

/// What the list holds so far.
struct Store<'a> {
    entries: &'a [Entry],
    items: Vec<Stored>,
    by_first_entry: HashMap<&'a Entry, Vec<usize>>,
}

impl Store<'_> {
    fn add(&mut self, mut part: Range<usize>, list: &mut Area) {
        while !part.is_empty() {
            let (coming, start) = (&self.entries[part.clone()], list.bytes.len());
            let candidates = self.by_first_entry.get(&coming[0]).into_iter().flatten();
            let passages = candidates.filter_map(|&first| self.passage(first, coming));
            let best = passages.max_by_key(|passage| (passage.plays.len(), DEEPEST_RECALL - passage.depth));
            let (count, depth) = match best.filter(|passage| size(&coming[..passage.plays.len()]) > RECALL_SIZE) {
                Some(passage) => {
                    list.bytes.push(RECALL);
                    add_address(passage.bytes.start, list);
                    list.bytes.push(passage.bytes.len() as u8);
                    (passage.plays.len(), passage.depth + 1)
                }
                None => {
                    add_entry(&coming[0], list);
                    (1, 0)
                }
            };
            self.by_first_entry.entry(&coming[0]).or_default().push(self.items.len());
            self.items.push(Stored { plays: part.start..part.start + count, bytes: start..list.bytes.len(), depth });
            part.start += count;
        }
    }

    /// The longest passage from that item on that plays the first of `coming`, and can be recalled.
    fn passage(&self, first: usize, mut coming: &[Entry]) -> Option<Stored> {
        let mut passage = Stored { depth: 0, ..self.items[first].clone() };
        let mut is_found = false;
        for item in &self.items[first..] {
            let fits = item.depth < DEEPEST_RECALL && item.bytes.end - passage.bytes.start <= u8::MAX.into();
            let Some(rest) = coming.strip_prefix(&self.entries[item.plays.clone()]).filter(|_| fits) else { break };
            passage.plays.end = item.plays.end;
            passage.bytes.end = item.bytes.end;
            passage.depth = passage.depth.max(item.depth);
            coming = rest;
            is_found = true;
        }
        is_found.then_some(passage)
    }
}
