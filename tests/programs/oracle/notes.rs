//! The notes that each voice of the sound chip plays.

use emu::Cycles;

const FRAME: f64 = 50_067.0;
const SILENT: u8 = 15;
const VOICES: [&str; 4] = ["tone1", "tone2", "tone3", "noise"];
/// How many of these are heard depends on how quickly warnings follow each other.
const HONK: (u16, u8) = (0x200, 0);

struct Note {
    divider: u16,
    attenuation: u8,
    start: Cycles,
    end: Option<Cycles>,
}

#[derive(Default)]
pub struct Notes {
    are_timed: bool,
    latched: usize,
    dividers: [u16; 4],
    played: [Vec<Note>; 4],
}

impl Notes {
    pub fn new(are_timed: bool) -> Notes {
        Notes { are_timed, ..Notes::default() }
    }

    /// A note starts when its voice is given a volume.
    pub fn write(&mut self, time: Cycles, byte: u8) {
        if byte < 0x80 {
            self.dividers[self.latched] = self.dividers[self.latched] & 15 | u16::from(byte & 63) << 4;
            return;
        }
        let (voice, value) = (usize::from(byte >> 5 & 3), byte & 15);
        self.latched = voice;
        if byte & 0x10 == 0 {
            self.dividers[voice] = self.dividers[voice] & !15 | u16::from(value);
            return;
        }
        if let Some(note) = self.played[voice].last_mut() {
            note.end.get_or_insert(time);
        }
        if value != SILENT && (self.are_timed || (self.dividers[voice], value) != HONK) {
            self.played[voice].push(Note { divider: self.dividers[voice], attenuation: value, start: time, end: None });
        }
    }

    /// The notes since the last call, as `divider/attenuation` and, if timed, `xframes`.
    pub fn take(&mut self, now: Cycles) -> Vec<String> {
        let word = |note: &Note| {
            let frames = (note.end.unwrap_or(now) - note.start) as f64 / FRAME;
            let length = if self.are_timed { format!("x{}", (frames + 0.1).floor()) } else { String::new() };
            format!("{}/{}{length}", note.divider, note.attenuation)
        };
        let played = std::mem::take(&mut self.played);
        let voices = VOICES.iter().zip(&played).filter(|(_, notes)| !notes.is_empty());
        voices
            .map(|(voice, notes)| format!("{voice}={}", notes.iter().map(word).collect::<Vec<_>>().join(",")))
            .collect()
    }
}
