//! The notes that each voice of the sound chip plays.

const SILENT: u8 = 15;
const VOICES: [&str; 4] = ["tone1", "tone2", "tone3", "noise"];
const NOISE: usize = 3;
/// How many of these are heard depends on how quickly warnings follow each other.
const HONK: (u16, u8) = (0x200, 0);

struct Note {
    divider: u16,
    attenuation: u8,
    first_frame: u64,
    last_frame: Option<u64>,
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
    pub fn write(&mut self, frame: u64, byte: u8) {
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
            note.last_frame.get_or_insert(frame);
        }
        if value != SILENT && (self.are_timed || (self.dividers[voice], value) != HONK) {
            self.played[voice].push(Note {
                divider: self.dividers[voice],
                attenuation: value,
                first_frame: frame,
                last_frame: None,
            });
        }
    }

    /// The notes since the last call, as `divider/attenuation` and, if timed, `x` and the frames that ended during each.
    pub fn take(&mut self, frame: u64) -> Vec<String> {
        let played = std::mem::take(&mut self.played);
        let mut words = Vec::new();
        for (voice, notes) in played.iter().enumerate().filter(|(_, notes)| !notes.is_empty()) {
            // XB starts a noise a frame after the tones that go with it.
            let is_timed = self.are_timed && (voice != NOISE || played[0].is_empty());
            let word = |note: &Note| {
                let frames = note.last_frame.unwrap_or(frame) - note.first_frame;
                let length = if is_timed { format!("x{frames}") } else { String::new() };
                format!("{}/{}{length}", note.divider, note.attenuation)
            };
            words.push(format!("{}={}", VOICES[voice], notes.iter().map(word).collect::<Vec<_>>().join(",")));
        }
        words
    }
}
