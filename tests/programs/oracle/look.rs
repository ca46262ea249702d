//! What a program has made of video memory and the disk, and how that has changed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use disks::{Disk, Folder};
use emu::Board;

const BIAS: u8 = 96;
const ROWS: usize = 24;
const SPRITES: usize = 0x0300;
const PATTERNS: usize = 0x0300;
const MOTION: usize = 0x0780;
const COLOUR_SET_0: usize = 0x080F;
const MOVING_SPRITES: u16 = 0x837A;

#[derive(Clone)]
pub struct Look {
    video: Vec<u8>,
    registers: [u8; 8],
    moving_sprites: usize,
    files: BTreeMap<String, String>,
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}

/// In an INTERNAL record XB writes 0 as two bytes of 0, and six of whatever it had at hand.
fn with_plain_zeros(record: &[u8]) -> Vec<u8> {
    let (mut record, mut at) = (record.to_vec(), 0);
    while at < record.len() {
        if let Some([8, 0, 0, rest @ ..]) = record.get_mut(at..at + 9) {
            rest.fill(0);
        }
        at += 1 + usize::from(record[at]);
    }
    record
}

impl Look {
    pub fn at(board: &Board, disk: &Path) -> Look {
        let (disk, mut files) = (Folder::open(disk).unwrap(), BTreeMap::new());
        for entry in disk.catalog().unwrap() {
            let file = disk.read(&entry.name).unwrap();
            let text = |record: &[u8]| with_plain_zeros(record).escape_ascii().to_string();
            let records: Vec<_> = file.records().unwrap().iter().map(|record| text(record)).collect();
            files.insert(entry.name.to_string(), format!("{} [{}]", entry.kind, records.join("|")));
        }
        let (video, registers) = (board.vdp().vram().to_vec(), board.vdp().registers());
        Look { video, registers, moving_sprites: board.peek(MOVING_SPRITES).into(), files }
    }

    /// Fonts differ, so a pattern that is back to what it was at the `first` look is not spelt out.
    pub fn changes(&self, last: &Look, first: &Look, more_video: &[Range<usize>]) -> Vec<String> {
        let mut words = self.screen_changes(last);
        let mut note = |name: &dyn Fn() -> String, now: &[u8], before: &[u8]| {
            if now != before {
                words.push(format!("{}={}", name(), hex(now)));
            }
        };
        for sprite in 0..28 {
            note(&|| format!("#{}", sprite + 1), self.sprite(sprite), last.sprite(sprite));
            note(&|| format!("v{}", sprite + 1), self.velocity(sprite), last.velocity(sprite));
        }
        let colours = |look: &Look| look.video[COLOUR_SET_0..][..15].to_vec();
        note(&|| "colours".into(), &colours(self), &colours(last));
        note(&|| "magnify".into(), &[self.registers[1] & 3], &[last.registers[1] & 3]);
        note(&|| "tables".into(), &self.registers[2..7], &last.registers[2..7]);
        note(&|| "screen".into(), &[self.registers[7] & 15], &[last.registers[7] & 15]);
        let characters = (32..144).map(|code| (PATTERNS + 8 * code, Some(code)));
        let others = more_video.iter().flat_map(|range| range.clone().step_by(8)).map(|address| (address, None));
        for (address, code) in characters.chain(others) {
            let [now, before, at_first] = [self, last, first].map(|look| &look.video[address..][..8]);
            if now != before {
                let name = code.map_or(format!(">{address:04X}"), |code| format!("c{code}"));
                words.push(format!("{name}={}", if now == at_first { "first".into() } else { hex(now) }));
            }
        }
        for (name, contents) in self.files.iter().filter(|&(name, it)| last.files.get(name) != Some(it)) {
            words.push(format!("{name}={contents}"));
        }
        let deleted = last.files.keys().filter(|name| !self.files.contains_key(*name));
        words.extend(deleted.map(|name| format!("{name} deleted")));
        words
    }

    fn sprite(&self, index: usize) -> &[u8] {
        &self.video[SPRITES + 4 * index..][..4]
    }

    fn velocity(&self, index: usize) -> &[u8] {
        if index < self.moving_sprites { &self.video[MOTION + 4 * index..][..2] } else { &[0, 0] }
    }

    fn row(&self, row: usize) -> Vec<u8> {
        self.video[32 * row..][..32].iter().map(|code| code.wrapping_sub(BIAS)).collect()
    }

    /// The scroll that explains most, and then the changed part of each row as `row,column"text"`.
    fn screen_changes(&self, last: &Look) -> Vec<String> {
        if self.video[..32 * ROWS] == last.video[..32 * ROWS] {
            return Vec::new();
        }
        let scrolled_in = [&[31; 2][..], &[b' '; 28], &[31; 2]].concat();
        let before: Vec<_> =
            (0..2 * ROWS).map(|row| if row < ROWS { last.row(row) } else { scrolled_in.clone() }).collect();
        let now: Vec<_> = (0..ROWS).map(|row| self.row(row)).collect();
        let unlike = |scroll: &usize| now.iter().zip(&before[*scroll..]).filter(|(now, before)| now != before).count();
        let scroll = (0..=ROWS).min_by_key(unlike).unwrap();
        let mut words = Vec::from_iter((scroll > 0).then(|| format!("scroll {scroll}")));
        for (row, (now, before)) in (1..).zip(now.iter().zip(&before[scroll..])) {
            let differs = |&column: &usize| now[column] != before[column];
            if let (Some(first), Some(last)) = ((0..32).find(differs), (0..32).rfind(differs)) {
                words.push(format!("{row},{}\"{}\"", first + 1, now[first..=last].escape_ascii()));
            }
        }
        words
    }
}
