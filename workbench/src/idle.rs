//! Telling, without debug information, that a program has nothing more to show.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use emu::{Board, Console};

use crate::program::Ending;

const JUMP_TO_ITSELF: u16 = 0x10FF;
const SOUND_FRAMES: u16 = 0x83CE;
/// R9 of a compiled program's workspace, and what it holds while an error waits for a key.
const FAILURE_MARK: (u16, u16) = (0x8312, u16::from_be_bytes(*b"E!"));
/// All RAM but the cells that the interrupt routine changes.
const PROGRAMS_RAM: [(u16, u16); 4] = [(0x2000, 0x3FFE), (0x8300, 0x836E), (0x8380, 0x83BE), (0xA000, 0xFFFE)];
/// The tables in video RAM that the interrupt routine changes.
const MOVING_SPRITES: [Range<usize>; 2] = [0x0300..0x0380, 0x0780..0x0800];
const COPIED_SPRITES: usize = 28;
/// About five seconds, and about one.
const PATIENCE_FRAMES: u32 = 300;
const FRAMES_BETWEEN_LOOKS: u32 = 61;
/// A program is looping when its memory has been the same at this many looks.
const REPEATS: u32 = 6;

/// What has happened since the screen last changed.
#[derive(Default)]
pub struct Idleness {
    /// Video RAM as it is, and as it was before. Going back and forth between two is only a blinking cursor.
    screens: [Vec<u8>; 2],
    frames: u32,
    frames_with_scans: u32,
    memories: HashMap<u64, u32>,
}

impl Idleness {
    /// To be called after every frame.
    pub fn ending(&mut self, console: &mut Console, hears_sounds_out: bool) -> Option<Ending> {
        let scanned = console.take_scan().keys;
        let board = &console.board;
        if board.peek_word(console.cpu.pc) == JUMP_TO_ITSELF {
            return Some(Ending::Loop);
        }
        let mut screen = board.vdp().vram().to_vec();
        MOVING_SPRITES.into_iter().for_each(|table| screen[table].fill(0));
        if !self.screens.contains(&screen) {
            *self = Idleness { screens: [screen, std::mem::take(&mut self.screens[0])], ..Idleness::default() };
        }
        let is_silent = board.peek(SOUND_FRAMES) == 0;
        if hears_sounds_out && !is_silent {
            (self.frames, self.frames_with_scans) = (0, 0);
        }
        self.frames += 1;
        self.frames_with_scans += u32::from(scanned);
        if self.frames > PATIENCE_FRAMES && self.frames_with_scans > self.frames / 6 {
            let has_failed = board.peek_word(FAILURE_MARK.0) == FAILURE_MARK.1;
            return Some(if has_failed { Ending::Error } else { Ending::KeyWait });
        }
        let may_loop = self.frames.is_multiple_of(FRAMES_BETWEEN_LOOKS) && is_silent;
        let seen = may_loop.then(|| self.memories.entry(digest(board)).or_default())?;
        *seen += 1;
        (*seen >= REPEATS).then_some(Ending::Loop)
    }
}

fn digest(board: &Board) -> u64 {
    let mut hasher = DefaultHasher::new();
    let sprites = &board.vdp().vram()[MOVING_SPRITES[0].start..][..4 * COPIED_SPRITES];
    for (first, last) in PROGRAMS_RAM {
        let mut words: Vec<u16> = (first..=last).step_by(2).map(|address| board.peek_word(address)).collect();
        if let Some(start) = words.windows(2 * COPIED_SPRITES).position(|words| is_copy_of(sprites, words)) {
            words.drain(start..start + 2 * COPIED_SPRITES);
        }
        words.hash(&mut hasher);
    }
    hasher.finish()
}

/// Whether these are the places that a compiled program's own interrupt routine keeps for the sprites, and moves.
fn is_copy_of(sprites: &[u8], words: &[u16]) -> bool {
    let high = |word: u16| word.to_be_bytes()[0];
    (sprites.chunks(4).zip(words.chunks(2)))
        .all(|(sprite, place)| high(place[0]) == sprite[0].wrapping_add(1) && high(place[1]) == sprite[1])
}
