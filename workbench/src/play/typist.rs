//! Presses the TI's keys for the user, slowly enough for the program to see each one.

use std::collections::VecDeque;

use emu::{Chord, Key};

use super::host_key::HostKey;

/// A key stays down, and then up, for at least this many frames.
const FRAMES_DOWN: u32 = 3;
const FRAMES_UP: u32 = 2;
/// Pasting goes by the frames in which the program scans the keys. The first and the last may hold only part of a scan.
const SCANS: u32 = 3;
/// A program that has seen a key, and then stopped looking for this long, has taken it.
const FRAMES_TAKEN: u32 = 10;
/// A program that has not looked for this many frames is not going to.
const PATIENCE: u32 = 600;

const NO_HOST_KEY: HostKey = HostKey(0);

#[derive(Clone, Copy)]
enum Stroke {
    Down(HostKey, Chord),
    Up(HostKey),
}

#[derive(Default)]
pub struct Typist {
    strokes: VecDeque<Stroke>,
    /// In the order in which they went down.
    held: Vec<(HostKey, Chord)>,
    /// The strokes of pasted text that are still to come.
    pasted: VecDeque<Stroke>,
    was_release: bool,
    /// Since any key moved, and since one went down.
    frames: u32,
    frames_down: u32,
    scans: u32,
}

impl Typist {
    pub fn press(&mut self, host: HostKey, chord: Chord) {
        self.stop_pasting();
        self.strokes.push_back(Stroke::Down(host, chord));
    }

    pub fn release(&mut self, host: HostKey) {
        self.strokes.push_back(Stroke::Up(host));
    }

    pub fn tap(&mut self, chord: Chord) {
        self.press(NO_HOST_KEY, chord);
        self.release(NO_HOST_KEY);
    }

    pub fn is_holding(&self, host: HostKey) -> bool {
        self.held.iter().any(|held| held.0 == host)
    }

    /// Whether the keys that went down earlier have all been dealt with.
    pub fn is_idle(&self) -> bool {
        self.strokes.is_empty()
    }

    /// How many characters had to be left out, as the TI has no key for them.
    pub fn paste(&mut self, text: &str) -> usize {
        let text = text.replace("\r\n", "\n").replace('\t', " ");
        let chords: Vec<_> = text.chars().filter_map(Chord::for_char).collect();
        self.pasted
            .extend(chords.iter().flat_map(|&chord| [Stroke::Down(NO_HOST_KEY, chord), Stroke::Up(NO_HOST_KEY)]));
        self.frames = 0;
        text.chars().count() - chords.len()
    }

    pub fn is_pasting(&self) -> bool {
        !self.pasted.is_empty()
    }

    fn stop_pasting(&mut self) {
        if self.is_pasting() {
            self.pasted.clear();
            self.release(NO_HOST_KEY);
        }
    }

    /// Moves on by a frame, in which the program did or did not scan the keyboard.
    pub fn next_frame(&mut self, scanned: bool) {
        self.frames = self.frames.saturating_add(1);
        self.frames_down = self.frames_down.saturating_add(1);
        self.scans = self.scans.saturating_add(scanned.into());
        while let Some(&stroke) = self.strokes.front() {
            let is_early = match stroke {
                Stroke::Up(host) => self.held.last().is_some_and(|it| it.0 == host) && self.frames_down < FRAMES_DOWN,
                Stroke::Down(..) => self.was_release && self.held.is_empty() && self.frames < FRAMES_UP,
            };
            if is_early {
                return;
            }
            self.strokes.pop_front();
            self.apply(stroke);
        }
        if self.frames >= PATIENCE {
            self.stop_pasting();
        } else if (self.scans >= SCANS || self.scans > 0 && !self.held.is_empty() && self.frames >= FRAMES_TAKEN)
            && let Some(stroke) = self.pasted.pop_front()
        {
            self.apply(stroke);
        }
    }

    fn apply(&mut self, stroke: Stroke) {
        let (Stroke::Down(host, _) | Stroke::Up(host)) = stroke;
        let was_held = self.is_holding(host);
        match stroke {
            Stroke::Down(_, chord) if !was_held => self.held.push((host, chord)),
            Stroke::Up(_) if was_held => self.held.retain(|held| held.0 != host),
            _ => return,
        }
        if !was_held {
            self.frames_down = 0;
        }
        (self.was_release, self.frames, self.scans) = (matches!(stroke, Stroke::Up(_)), 0, 0);
    }

    /// The keys that are down. Only the newest has its SHIFT or FCTN, which would change its meaning otherwise.
    pub fn keys(&self) -> Vec<Key> {
        let modifier = self.held.last().and_then(|(_, chord)| chord.modifier);
        self.held.iter().map(|(_, chord)| chord.key).chain(modifier).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many keys are down in each frame.
    fn played(typist: &mut Typist, scans: &[bool]) -> Vec<usize> {
        let frame = |&scanned: &bool| {
            typist.next_frame(scanned);
            typist.keys().len()
        };
        scans.iter().map(frame).collect()
    }

    #[test]
    fn the_quickest_taps_are_held_long_enough_to_be_seen() {
        let mut typist = Typist::default();
        "aA".chars().filter_map(Chord::for_char).for_each(|chord| typist.tap(chord));
        assert_eq!(played(&mut typist, &[false; 9]), [1, 1, 1, 0, 0, 2, 2, 2, 0]);
    }

    #[test]
    fn pasting_waits_for_the_program_to_look() {
        let mut typist = Typist::default();
        assert_eq!(typist.paste("aé"), 1);
        assert_eq!(played(&mut typist, &[true, true, true, false, false, true, true, true]), [0, 0, 1, 1, 1, 1, 1, 0]);
        assert!(!typist.is_pasting());
    }
}
