//! The SDL window: its events, and the loop that runs the console in real time.

mod display;
mod input;
mod monitor;
mod player;
mod speaker;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use sdl2::event::Event;
use sdl2::keyboard::{Keycode, Mod, Scancode};
use sdl2::render::WindowCanvas;
use sdl2::video::FullscreenType;
use sdl2::{EventPump, VideoSubsystem};
use workbench::Session;
use workbench::play::{FAST, Metronome, PACE_STEP, View};

use super::args::Args;
use super::watch::Watch;
pub use display::Display;
use display::present;
use input::Input;
pub use monitor::open_monitor;
use player::Player;
use speaker::Speaker;

const HELP: &str = include_str!("help.txt");
const NOTICE_TIME: Duration = Duration::from_secs(3);
const USUAL_HERTZ: i32 = 60;
/// How much less than a refresh the loop waits, so that where presenting waits for the display, that sets the pace.
const LEAD: Duration = Duration::from_micros(500);

/// Runs the console in a window until that is closed. `failure` is why a watched file has not started.
pub fn play(
    display: Display,
    args: &Args,
    session: &mut Session,
    watch: Option<Watch>,
    failure: Option<Error>,
) -> Result<()> {
    let mut window = Window {
        canvas: display.canvas(true)?,
        events: display.sdl.event_pump().map_err(Error::msg)?,
        speaker: display.speaker(),
        input: Input::new(&display.sdl, &args.machine.bindings),
        player: Player::new(args, session),
        video: display.video,
        views: Default::default(),
        paused: false,
        helping: false,
        notice: (String::new(), Instant::now()),
        watch,
        complaint: None,
    };
    window.announce_start(failure.map_or(Ok("F1 for help".into()), Err));
    window.run()
}

struct Window<'a> {
    video: VideoSubsystem,
    canvas: WindowCanvas,
    events: EventPump,
    speaker: Option<Speaker>,
    input: Input,
    player: Player<'a>,
    /// The frame before the newest, and the newest.
    views: [View; 2],
    paused: bool,
    helping: bool,
    /// A text, and when it goes.
    notice: (String, Instant),
    watch: Option<Watch>,
    /// Why the file could not be started again. It shows until Escape, or a start that works.
    complaint: Option<String>,
}

impl Window<'_> {
    fn run(&mut self) -> Result<()> {
        let (mut metronome, mut last, mut stretch) = (Metronome::default(), Instant::now(), 1.0);
        loop {
            while let Some(event) = self.events.poll_event() {
                if let Event::Quit { .. } = event {
                    return Ok(());
                }
                self.handle(&event);
            }
            crate::interrupt::check()?;
            if self.watch.as_ref().is_some_and(|watch| watch.is_saved(Duration::ZERO)) {
                self.restart();
            }
            // A slow display costs pictures, and not speed or sound.
            let elapsed = std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
            let frame = stretch / self.player.session.console.board.vdp().frames_per_second();
            for _ in 0..metronome.tick(elapsed, frame) {
                stretch = self.advance()?;
                self.views.swap(0, 1);
                self.views[1] = View::of(self.player.session.console.picture());
            }
            self.show(metronome.share())?;
            std::thread::sleep(self.refresh().saturating_sub(LEAD + last.elapsed()));
        }
    }

    /// That of the display that the window is on.
    fn refresh(&self) -> Duration {
        let mode = self.canvas.window().display_index().and_then(|index| self.video.current_display_mode(index));
        let hertz = mode.ok().map(|mode| mode.refresh_rate).filter(|&hertz| hertz > 0);
        Duration::from_secs(1) / hertz.unwrap_or(USUAL_HERTZ).unsigned_abs()
    }

    fn handle(&mut self, event: &Event) {
        let outcome = match *event {
            Event::DropFile { ref filename, .. } => self.player.open(Path::new(filename)),
            Event::KeyDown { keycode: Some(key), keymod, repeat: false, .. } => match key {
                Keycode::F1 => return self.helping = !self.helping,
                Keycode::Escape if self.helping => return self.helping = false,
                Keycode::F2 => self.player.save_state(),
                Keycode::F3 => self.player.load_state(),
                Keycode::Escape if self.complaint.is_some() => return self.complaint = None,
                Keycode::F5 => return self.restart(),
                Keycode::F6 => return self.paused = !self.paused,
                Keycode::PageUp => self.player.quicken(PACE_STEP),
                Keycode::PageDown => self.player.quicken(1.0 / PACE_STEP),
                Keycode::F9 => self.paste(),
                Keycode::Insert if keymod.intersects(Mod::LSHIFTMOD | Mod::RSHIFTMOD) => self.paste(),
                Keycode::F10 => self.swap_joysticks(),
                Keycode::F11 => self.toggle_full_screen(),
                Keycode::F12 => self.player.screenshot(),
                Keycode::CapsLock => {
                    self.input.handle(event);
                    Ok(format!("Alpha lock is {}", if self.input.controls.alpha_lock { "down" } else { "up" }))
                }
                _ if self.paused || self.helping => return,
                _ => return self.input.handle(event),
            },
            _ => return self.input.handle(event),
        };
        self.announce(outcome);
    }

    fn restart(&mut self) {
        let outcome = self.player.restart();
        self.announce_start(outcome);
    }

    fn announce_start(&mut self, outcome: Result<String>) {
        self.complaint = outcome.as_ref().err().map(workbench::explain);
        self.announce(outcome);
    }

    fn announce(&mut self, outcome: Result<String>) {
        self.notice = match outcome {
            Ok(text) => (text, Instant::now() + NOTICE_TIME),
            Err(error) => {
                eprintln!("error: {error:#}");
                (format!("{error:#}"), Instant::now() + 3 * NOTICE_TIME)
            }
        };
        // A title with a NUL in it can't be set, and the old one will do.
        self.canvas.window_mut().set_title(&self.player.title()).ok();
    }

    fn paste(&mut self) -> Result<String> {
        let text = self.video.clipboard().clipboard_text().map_err(Error::msg)?;
        Ok(match self.input.controls.paste(&text) {
            0 => "Pasting; any key stops it".into(),
            count => format!("Pasting; characters left out: {count}"),
        })
    }

    fn swap_joysticks(&mut self) -> Result<String> {
        let controls = &mut self.input.controls;
        controls.is_swapped = !controls.is_swapped;
        Ok(format!("The arrows are joystick {}", if controls.is_swapped { 2 } else { 1 }))
    }

    fn toggle_full_screen(&mut self) -> Result<String> {
        let window = self.canvas.window_mut();
        let is_off = window.fullscreen_state() == FullscreenType::Off;
        window
            .set_fullscreen(if is_off { FullscreenType::Desktop } else { FullscreenType::Off })
            .map_err(Error::msg)?;
        Ok(String::new())
    }

    /// Does what is to be done in the time of one frame, and gives the factor to stretch that time by.
    fn advance(&mut self) -> Result<f64> {
        let host = self.events.keyboard_state();
        if host.is_scancode_pressed(Scancode::F7) {
            self.player.step_back();
            return Ok(1.0);
        } else if self.paused || self.helping {
            return Ok(1.0);
        }
        let fast = host.is_scancode_pressed(Scancode::F8) || self.input.controls.is_pasting();
        for _ in 0..if fast { FAST } else { 1 } {
            let keys = self.input.next_frame(self.player.session);
            self.player.session.console.set_keyboard(keys);
            self.player.run_frame()?;
        }
        match &mut self.speaker {
            Some(speaker) if !fast => speaker.play(&self.player.session.samples).map_err(Error::msg),
            _ => Ok(1.0),
        }
    }

    fn show(&mut self, share: f64) -> Result<()> {
        let mut view = self.views[1].over(&self.views[0], share);
        if self.helping {
            view.caption(HELP);
        } else if let Some(complaint) = &self.complaint {
            view.caption(complaint);
        } else if Instant::now() < self.notice.1 && !self.notice.0.is_empty() {
            view.caption(&self.notice.0);
        } else if self.paused {
            view.caption("Paused; F6 goes on");
        }
        present(&mut self.canvas, &view)
    }
}
