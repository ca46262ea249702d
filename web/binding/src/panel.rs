//! The keys, the picture and the sound of whichever machine is running.

use std::cell::RefCell;
use std::rc::Rc;

use emu::{Console, Keyboard};
use wasm_bindgen::prelude::wasm_bindgen;
use workbench::Session;
use workbench::debug::Monitor;
use workbench::play::{self, Binding, Controls, HostKey, Metronome, Pad, View};

use crate::Result;

pub(crate) struct State {
    pub controls: Controls,
    pub metronome: Metronome,
    pub samples: Vec<f32>,
    /// The frame before the newest, and the newest.
    pub views: [View; 2],
}

/// A clone is the same panel.
#[wasm_bindgen]
#[derive(Clone)]
pub struct Panel(pub(crate) Rc<RefCell<State>>);

#[wasm_bindgen]
pub struct Format {
    pub width: usize,
    pub height: usize,
    #[wasm_bindgen(js_name = sampleRate)]
    pub sample_rate: u32,
    /// The seconds of sound to keep queued.
    pub cushion: f64,
}

#[wasm_bindgen]
pub fn format() -> Format {
    Format { width: play::VIEW_WIDTH, height: play::VIEW_HEIGHT, sample_rate: emu::SAMPLE_RATE, cushion: play::CUSHION }
}

/// Red, green and blue for each of the 16 colours.
#[wasm_bindgen]
pub fn palette() -> Vec<u8> {
    emu::PALETTE.as_flattened().into()
}

impl Default for Panel {
    fn default() -> Panel {
        let (metronome, samples, views) = Default::default();
        Panel(Rc::new(RefCell::new(State { controls: Controls::new(&[]), metronome, samples, views })))
    }
}

#[wasm_bindgen]
impl Panel {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Panel {
        Panel::default()
    }

    /// `bindings` has blanks between them.
    pub fn configure(&self, bindings: &str, is_swapped: bool) -> Result<()> {
        let bindings = bindings.split_whitespace().map(str::parse).collect::<anyhow::Result<Vec<Binding>>>()?;
        let controls = &mut self.0.borrow_mut().controls;
        *controls = Controls::new(&bindings);
        controls.is_swapped = is_swapped;
        Ok(())
    }

    /// `code` and `key` are those of the browser's event.
    #[wasm_bindgen(js_name = keyDown)]
    pub fn key_down(&self, code: &str, key: &str) {
        let (controls, character) = (&mut self.0.borrow_mut().controls, key.parse().ok());
        if let Some(place) = HostKey::named(code) {
            controls.key_down(place, character);
            if character.is_some() {
                controls.text(key);
            }
        }
    }

    #[wasm_bindgen(js_name = keyUp)]
    pub fn key_up(&self, code: &str) {
        if let Some(place) = HostKey::named(code) {
            self.0.borrow_mut().controls.key_up(place);
        }
    }

    #[wasm_bindgen(js_name = releaseAll)]
    pub fn release_all(&self) {
        self.0.borrow_mut().controls.release_all();
    }

    pub fn tap(&self, text: &str) {
        self.0.borrow_mut().controls.tap(text);
    }

    #[wasm_bindgen(js_name = rubOut)]
    pub fn rub_out(&self) {
        self.0.borrow_mut().controls.rub_out();
    }

    pub fn paste(&self, text: &str) -> usize {
        self.0.borrow_mut().controls.paste(text)
    }

    #[wasm_bindgen(js_name = clearPads)]
    pub fn clear_pads(&self) {
        self.0.borrow_mut().controls.pads.clear();
    }

    #[wasm_bindgen(js_name = addPad)]
    pub fn add_pad(&self, joystick: usize, x: f32, y: f32, buttons: u32) {
        self.0.borrow_mut().controls.pads.push(Pad { joystick, x, y, buttons });
    }

    /// Red, green, blue and alpha for each dot.
    pub fn picture(&self) -> Vec<u8> {
        let State { views: [older, newer], metronome, .. } = &*self.0.borrow();
        newer.over(older, metronome.share()).bytes().into()
    }

    #[wasm_bindgen(js_name = takeSamples)]
    pub fn take_samples(&self) -> Vec<f32> {
        std::mem::take(&mut self.0.borrow_mut().samples)
    }
}

/// The page calls for each frame when it is due, so nothing here waits.
impl Monitor for Panel {
    fn keys(&mut self, session: &mut Session) -> Option<Keyboard> {
        Some(self.0.borrow_mut().controls.next_frame(session.take_scan()))
    }

    fn play(&mut self, session: &Session, is_frame_over: bool) -> anyhow::Result<()> {
        let State { samples, views, .. } = &mut *self.0.borrow_mut();
        samples.extend(session.samples.iter().map(|&sample| f32::from(sample) / 32768.0));
        if is_frame_over {
            views.swap(0, 1);
            views[1] = View::of(session.console.picture());
        }
        Ok(())
    }

    fn rest(&mut self, console: &mut Console, _title: &str) -> anyhow::Result<bool> {
        console.draw_still();
        self.0.borrow_mut().views = [(); 2].map(|()| View::of(console.picture()));
        Ok(true)
    }
}
