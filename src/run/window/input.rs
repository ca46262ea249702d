//! SDL's keyboard, game controllers and plain joysticks, as the controls take them.

use emu::Keyboard;
use sdl2::controller::{Axis, Button, GameController};
use sdl2::event::Event;
use sdl2::joystick::Joystick;
use sdl2::keyboard::{Keycode, Scancode};
use sdl2::{GameControllerSubsystem, JoystickSubsystem, Sdl};
use workbench::Session;
use workbench::play::{Binding, Controls, HostKey, Pad};

/// In the order that browsers give them, where the two triggers come before Back.
const BUTTONS: [(u32, Button); 8] = [
    (0, Button::A),
    (1, Button::B),
    (2, Button::X),
    (3, Button::Y),
    (4, Button::LeftShoulder),
    (5, Button::RightShoulder),
    (8, Button::Back),
    (9, Button::Start),
];
/// The code of a key that types nothing is this and its usual place.
const PLACE_MARK: i32 = 1 << 30;

pub struct Input {
    pub controls: Controls,
    subsystems: Option<(JoystickSubsystem, GameControllerSubsystem)>,
    /// Each is also a game controller if SDL knows its layout.
    sticks: Vec<(Joystick, Option<GameController>)>,
}

/// Where the system has given a key another's job, such as Ctrl's to Caps Lock, it counts as that other.
fn host_key(code: Option<Keycode>, place: Scancode) -> HostKey {
    HostKey(match code {
        Some(Keycode::Escape) => Scancode::Escape as u16,
        Some(Keycode::Backspace) => Scancode::Backspace as u16,
        Some(code) if code.into_i32() & PLACE_MARK != 0 => code.into_i32() as u16,
        _ => place as u16,
    })
}

/// A cross goes before a stick.
fn lean(less: bool, more: bool, axis: i16) -> f32 {
    if less == more { f32::from(axis) / 32768.0 } else { f32::from(i8::from(more) - i8::from(less)) }
}

fn controller_pad(joystick: usize, pad: &GameController) -> Pad {
    Pad {
        joystick,
        x: lean(pad.button(Button::DPadLeft), pad.button(Button::DPadRight), pad.axis(Axis::LeftX)),
        y: lean(pad.button(Button::DPadUp), pad.button(Button::DPadDown), pad.axis(Axis::LeftY)),
        buttons: BUTTONS.iter().filter(|(_, button)| pad.button(*button)).map(|(bit, _)| 1 << bit).sum(),
    }
}

fn plain_pad(joystick: usize, stick: &Joystick) -> Pad {
    let hat = stick.hat(0).map_or(0, |hat| hat.to_raw());
    let [up, right, down, left] = [1, 2, 4, 8].map(|bit| hat & bit != 0);
    let pressed = (0..stick.num_buttons().min(u32::BITS)).filter(|&button| stick.button(button).unwrap_or(false));
    Pad {
        joystick,
        x: lean(left, right, stick.axis(0).unwrap_or(0)),
        y: lean(up, down, stick.axis(1).unwrap_or(0)),
        buttons: pressed.map(|button| 1 << button).sum(),
    }
}

impl Input {
    pub fn new(sdl: &Sdl, bindings: &[Binding]) -> Input {
        let subsystems = sdl.joystick().ok().zip(sdl.game_controller().ok());
        Input { controls: Controls::new(bindings), subsystems, sticks: Vec::new() }
    }

    pub fn handle(&mut self, event: &Event) {
        match *event {
            Event::KeyDown { keycode, scancode: Some(place), .. } => {
                let legend = keycode.and_then(|code| char::from_u32(code.into_i32() as u32));
                self.controls.key_down(host_key(keycode, place), legend);
            }
            Event::KeyUp { keycode, scancode: Some(place), .. } => self.controls.key_up(host_key(keycode, place)),
            Event::TextInput { ref text, .. } => self.controls.text(text),
            Event::JoyDeviceAdded { which, .. } => {
                let Some((joysticks, controllers)) = &self.subsystems else { return };
                // Some mice and keyboards call themselves joysticks too.
                let stick =
                    joysticks.open(which).ok().filter(|it| it.num_buttons() > 0 && it.num_axes() + it.num_hats() > 0);
                self.sticks.extend(stick.map(|stick| (stick, controllers.open(which).ok())));
            }
            Event::JoyDeviceRemoved { which, .. } => self.sticks.retain(|(stick, _)| stick.instance_id() != which),
            _ => {}
        }
    }

    /// All that is down in the session's next frame.
    pub fn next_frame(&mut self, session: &mut Session) -> Keyboard {
        let pad = |(number, (stick, controller)): (usize, &(Joystick, Option<GameController>))| match controller {
            Some(controller) => controller_pad(number, controller),
            None => plain_pad(number, stick),
        };
        self.controls.pads = self.sticks.iter().enumerate().map(pad).collect();
        self.controls.next_frame(session.take_scan())
    }
}
