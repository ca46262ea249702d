//! From the host's keys and controllers to the TI's keys and joysticks.

use emu::{Chord, Key, Keyboard, Scan};

use super::bindings::{Binding, Trigger};
use super::host_key::HostKey;
use super::typist::Typist;
use crate::switches::{CONTACTS, joystick_of};

/// Half of a stick's travel.
const DEAD_ZONE: f32 = 0.5;
/// A program that has read the keys in this many frames, and a joystick in none of them, has done with that joystick.
const KEY_SCANS: u32 = 30;
/// The quickest tap closes a contact for this many frames.
const FRAMES_CLOSED: u32 = 3;

/// A game controller, a plain joystick or a touch screen's stand-in for one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pad {
    /// From 0.
    pub joystick: usize,
    /// From -1 to 1, rightwards and downwards.
    pub x: f32,
    pub y: f32,
    /// A bit for each. Those that have no binding fire.
    pub buttons: u32,
}

pub struct Controls {
    pub alpha_lock: bool,
    /// Whether all that is for joystick 1 goes to joystick 2, and the other way round.
    pub is_swapped: bool,
    pub pads: Vec<Pad>,
    /// The first for a trigger counts.
    bindings: Vec<Binding>,
    typist: Typist,
    held: Vec<HostKey>,
    /// The keys that have just gone down, each with the frames for which it still counts as held.
    tapped: Vec<(HostKey, u32)>,
    /// The key that went down last, if its character is still to come.
    awaiting_text: Option<HostKey>,
    /// How many more scans of the keys each joystick counts as in use for.
    in_use: [u32; 2],
}

/// The keys that stand for one with FCTN.
fn editing_key(name: &str) -> Option<Chord> {
    let legend = match name {
        "ArrowLeft" => 's',
        "ArrowRight" => 'd',
        "ArrowUp" => 'e',
        "ArrowDown" => 'x',
        "Delete" => '1',
        "Insert" => '2',
        "F4" | "Pause" => '4',
        "Escape" => '9',
        "Enter" | "NumpadEnter" => return Chord::for_char('\n'),
        _ => return None,
    };
    Chord::with(Key::FCTN, legend)
}

impl Controls {
    /// `bindings` go before the usual ones. Alpha lock starts down, as most programs expect capitals.
    pub fn new(bindings: &[Binding]) -> Controls {
        let bindings = bindings.iter().rev().cloned().chain(Binding::usual()).collect();
        let (is_swapped, pads, typist, held, tapped, awaiting_text, in_use) = Default::default();
        Controls { alpha_lock: true, is_swapped, pads, bindings, typist, held, tapped, awaiting_text, in_use }
    }

    fn is_held(&self, names: &[&str]) -> bool {
        self.held.iter().any(|key| names.contains(&key.name()))
    }

    fn swapped(&self, key: Key) -> Key {
        let pair = CONTACTS.iter().map(|&(_, pair)| pair).find(|pair| self.is_swapped && pair.contains(&key));
        pair.map_or(key, |pair| pair[usize::from(pair[0] == key)])
    }

    fn bound(&self, trigger: Trigger) -> &[Key] {
        self.bindings.iter().find(|binding| binding.trigger == trigger).map_or(&[], |binding| &binding.switches.0)
    }

    /// Whether a key has a job that keeps it from typing: it is another TI key, or works a joystick that is in use.
    fn is_taken(&self, key: HostKey) -> bool {
        let is_needed = |&switch: &Key| joystick_of(self.swapped(switch)).is_none_or(|stick| self.in_use[stick] > 0);
        self.bound(Trigger::Key(key)).iter().any(is_needed)
    }

    /// `legend` is what is printed on the key. What it types follows by [`Controls::text`].
    pub fn key_down(&mut self, key: HostKey, legend: Option<char>) {
        let is_repeat = self.held.contains(&key);
        if !is_repeat {
            self.held.push(key);
            self.tapped.push((key, FRAMES_CLOSED));
        }
        self.awaiting_text = None;
        // The right Alt is AltGr, which types characters, and on Windows brings a Ctrl with it.
        let modifier = [(&["AltLeft"][..], Key::FCTN), (&["ControlLeft", "ControlRight"], Key::CTRL)]
            .into_iter()
            .find(|(names, _)| self.is_held(names) && !self.is_held(&["AltRight"]));
        if self.is_taken(key) {
            // `keyboard` finds it among those that are held.
        } else if key.name() == "Backspace" {
            if !is_repeat || self.typist.is_idle() {
                self.rub_out();
            }
        } else if is_repeat {
            // The program repeats keys by itself.
        } else if key.name() == "CapsLock" {
            self.alpha_lock = !self.alpha_lock;
        } else if let Some(chord) = editing_key(key.name()) {
            self.typist.press(key, chord);
        } else if let Some((_, modifier)) = modifier {
            let legend = legend.filter(char::is_ascii).or(key.legend());
            if let Some(chord) = legend.and_then(|legend| Chord::with(modifier, legend)) {
                self.typist.press(key, chord);
            }
        } else {
            self.awaiting_text = Some(key);
        }
    }

    /// What the last key typed, in the host's layout.
    pub fn text(&mut self, text: &str) {
        // Caps Lock is the TI's alpha lock, so only Shift decides a letter's case here.
        let is_shifted = self.is_held(&["ShiftLeft", "ShiftRight"]);
        let text = if is_shifted { text.to_ascii_uppercase() } else { text.to_ascii_lowercase() };
        if let (Some(key), Some(chord)) = (self.awaiting_text.take(), text.chars().find_map(Chord::for_char)) {
            self.typist.press(key, chord);
        }
    }

    pub fn key_up(&mut self, key: HostKey) {
        self.held.retain(|&held| held != key);
        self.typist.release(key);
    }

    /// For when the keyboard goes to something else.
    pub fn release_all(&mut self) {
        self.held.drain(..).for_each(|key| self.typist.release(key));
    }

    /// Text from a keyboard that tells of no keys, such as a phone's.
    pub fn tap(&mut self, text: &str) {
        text.chars().filter_map(Chord::for_char).for_each(|chord| self.typist.tap(chord));
    }

    pub fn rub_out(&mut self) {
        ["ArrowLeft", "Delete"].into_iter().filter_map(editing_key).for_each(|chord| self.typist.tap(chord));
    }

    /// How many characters had to be left out, as the TI has no key for them.
    pub fn paste(&mut self, text: &str) -> usize {
        self.typist.paste(text)
    }

    pub fn is_pasting(&self) -> bool {
        self.typist.is_pasting()
    }

    /// All that is down in the next frame, given what the program read in the last.
    pub fn next_frame(&mut self, scan: Scan) -> Keyboard {
        for (scans, is_read) in self.in_use.iter_mut().zip(scan.joysticks) {
            *scans = if is_read { KEY_SCANS } else { scans.saturating_sub(scan.keys.into()) };
        }
        // An arrow that began as a cursor key stops being one when the game starts.
        let is_typing = |&key: &HostKey| self.is_taken(key) && self.typist.is_holding(key);
        let taken: Vec<_> = self.held.iter().copied().filter(is_typing).collect();
        taken.into_iter().for_each(|key| self.typist.release(key));
        self.typist.next_frame(scan.keys);
        let keyboard = self.keyboard();
        self.tapped.iter_mut().for_each(|(_, frames)| *frames -= 1);
        self.tapped.retain(|&(_, frames)| frames > 0);
        keyboard
    }

    fn keyboard(&self) -> Keyboard {
        let mut keys = self.typist.keys();
        // Games that read the matrix use these three by themselves.
        if keys.is_empty() && !self.is_pasting() {
            let free = self.held.iter().filter(|&&key| !self.is_taken(key));
            keys.extend(free.filter_map(|key| match key.name() {
                "ShiftLeft" => Some(Key::SHIFT),
                "ControlLeft" => Some(Key::CTRL),
                "AltLeft" => Some(Key::FCTN),
                _ => None,
            }));
        }
        for &key in self.held.iter().chain(self.tapped.iter().map(|(key, _)| key)) {
            keys.extend(self.bound(Trigger::Key(key)));
        }
        for pad in self.pads.iter().filter(|pad| pad.joystick < 2) {
            let leans = [(Key::LEFT, -pad.x), (Key::RIGHT, pad.x), (Key::UP, -pad.y), (Key::DOWN, pad.y)];
            keys.extend(leans.iter().filter(|(_, lean)| *lean > DEAD_ZONE).map(|(pair, _)| pair[pad.joystick]));
            for button in (0..u32::BITS).filter(|button| pad.buttons >> button & 1 != 0) {
                match self.bound(Trigger::Button(button)) {
                    [] => keys.push(Key::FIRE[pad.joystick]),
                    switches => keys.extend(switches),
                }
            }
        }
        // On a real console alpha lock keeps a joystick from going up. Nobody misses that.
        let alpha_lock = self.alpha_lock && !self.is_pasting() && !Key::UP.iter().any(|up| keys.contains(up));
        Keyboard::holding(keys.into_iter().map(|key| self.swapped(key)), alpha_lock)
    }
}
