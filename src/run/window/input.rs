//! From the host's keyboard and game controllers to the TI's keys and joysticks.

use emu::{Chord, Key, Keyboard};
use sdl2::GameControllerSubsystem;
use sdl2::controller::{Axis, Button, GameController};
use sdl2::event::Event;
use sdl2::keyboard::{KeyboardState, Keycode, Mod, Scancode};

use super::typist::{HostKey, Typist};

/// Half of a stick's travel.
const DEAD_ZONE: i16 = 16_000;
const SHIFT: Mod = Mod::LSHIFTMOD.union(Mod::RSHIFTMOD);
const CTRL: Mod = Mod::LCTRLMOD.union(Mod::RCTRLMOD);

pub struct Input {
    pub typist: Typist,
    pub alpha_lock: bool,
    subsystem: Option<GameControllerSubsystem>,
    controllers: Vec<GameController>,
    /// The key that went down last, whose character is still to come, and whether Shift was down.
    awaiting_text: Option<(HostKey, bool)>,
}

/// The keys that stand for one with FCTN.
fn editing_key(key: Keycode) -> Option<Chord> {
    let legend = match key {
        Keycode::Left => 's',
        Keycode::Right => 'd',
        Keycode::Up => 'e',
        Keycode::Down => 'x',
        Keycode::Delete => '1',
        Keycode::Insert => '2',
        Keycode::F4 | Keycode::Pause => '4',
        Keycode::Escape => '9',
        Keycode::Return | Keycode::KpEnter => return Chord::for_char('\n'),
        _ => return None,
    };
    Chord::with(Key::FCTN, legend)
}

impl Input {
    /// Alpha lock starts down, as most programs expect capitals.
    pub fn new(subsystem: Option<GameControllerSubsystem>) -> Input {
        Input { typist: Typist::default(), alpha_lock: true, subsystem, controllers: Vec::new(), awaiting_text: None }
    }

    pub fn handle(&mut self, event: &Event) {
        match *event {
            Event::KeyDown { keycode: Some(key), scancode: Some(place), keymod, repeat, .. } => {
                self.key_down(key, place as HostKey, keymod, repeat);
            }
            Event::KeyUp { scancode: Some(place), .. } => self.typist.release(place as HostKey),
            Event::TextInput { ref text, .. } => {
                let Some((host, shifted)) = self.awaiting_text.take() else { return };
                // Caps Lock is the TI's alpha lock, so only Shift decides a letter's case here.
                let text = if shifted { text.to_ascii_uppercase() } else { text.to_ascii_lowercase() };
                text.chars().filter_map(Chord::for_char).take(1).for_each(|chord| self.typist.press(host, chord));
            }
            Event::ControllerDeviceAdded { which, .. } => {
                self.controllers.extend(self.subsystem.as_ref().and_then(|subsystem| subsystem.open(which).ok()));
            }
            Event::ControllerDeviceRemoved { which, .. } => self.controllers.retain(|pad| pad.instance_id() != which),
            _ => {}
        }
    }

    fn key_down(&mut self, key: Keycode, host: HostKey, held: Mod, repeat: bool) {
        self.awaiting_text = None;
        // The right Alt is AltGr, which types characters, and on Windows brings a Ctrl with it.
        let modifier = [(Mod::LALTMOD, Key::FCTN), (CTRL, Key::CTRL)]
            .into_iter()
            .find(|&(mask, _)| held.intersects(mask) && !held.contains(Mod::RALTMOD));
        if key == Keycode::Backspace {
            if !repeat || self.typist.is_idle() {
                [Keycode::Left, Keycode::Delete]
                    .into_iter()
                    .filter_map(editing_key)
                    .for_each(|chord| self.typist.tap(chord));
            }
        } else if repeat {
            // The program repeats keys by itself.
        } else if key == Keycode::CapsLock {
            self.alpha_lock = !self.alpha_lock;
        } else if let Some(chord) = editing_key(key) {
            self.typist.press(host, chord);
        } else if let Some((_, modifier)) = modifier {
            let legend = char::from_u32(key.into_i32() as u32);
            legend
                .and_then(|legend| Chord::with(modifier, legend))
                .into_iter()
                .for_each(|chord| self.typist.press(host, chord));
        } else {
            self.awaiting_text = Some((host, held.intersects(SHIFT)));
        }
    }

    /// Everything that is down now.
    pub fn keyboard(&self, host: &KeyboardState) -> Keyboard {
        let mut keys = self.typist.keys();
        let mut hold = |pairs: &[(Scancode, Key)]| {
            keys.extend(pairs.iter().filter(|&&(place, _)| host.is_scancode_pressed(place)).map(|&(_, key)| key));
        };
        // Games that read the matrix use these three by themselves.
        if self.typist.keys().is_empty() && !self.typist.is_pasting() {
            hold(&[(Scancode::LShift, Key::SHIFT), (Scancode::LCtrl, Key::CTRL), (Scancode::LAlt, Key::FCTN)]);
        }
        hold(&[
            (Scancode::Left, Key::LEFT[0]),
            (Scancode::Right, Key::RIGHT[0]),
            (Scancode::Up, Key::UP[0]),
            (Scancode::Down, Key::DOWN[0]),
            (Scancode::Tab, Key::FIRE[0]),
        ]);
        for (number, pad) in self.controllers.iter().take(2).enumerate() {
            let (x, y) = (pad.axis(Axis::LeftX), pad.axis(Axis::LeftY));
            let contacts = [
                (Key::LEFT, pad.button(Button::DPadLeft) || x < -DEAD_ZONE),
                (Key::RIGHT, pad.button(Button::DPadRight) || x > DEAD_ZONE),
                (Key::UP, pad.button(Button::DPadUp) || y < -DEAD_ZONE),
                (Key::DOWN, pad.button(Button::DPadDown) || y > DEAD_ZONE),
                (Key::FIRE, [Button::A, Button::B, Button::X, Button::Y].into_iter().any(|button| pad.button(button))),
            ];
            keys.extend(contacts.into_iter().filter(|&(_, closed)| closed).map(|(key, _)| key[number]));
        }
        // On a real console alpha lock keeps a joystick from going up. Nobody misses that.
        let alpha_lock = self.alpha_lock && !self.typist.is_pasting() && !Key::UP.iter().any(|up| keys.contains(up));
        Keyboard::holding(keys, alpha_lock)
    }
}
