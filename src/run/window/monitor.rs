//! A window on a console that someone else drives: the debugger, or the profiler.

use std::time::{Duration, Instant};

use anyhow::{Error, Result};
use emu::{Console, Keyboard};
use sdl2::EventPump;
use sdl2::event::Event;
use sdl2::render::WindowCanvas;
use workbench::Session;
use workbench::debug::Monitor;
use workbench::play::{Binding, View};

use super::display::{Display, present};
use super::input::Input;
use super::speaker::Speaker;

/// When the host falls further behind than this, the lost time is not made up.
const MOST_LAG: Duration = Duration::from_millis(100);

struct Window {
    canvas: WindowCanvas,
    events: EventPump,
    speaker: Option<Speaker>,
    input: Input,
    /// When the next frame is to be shown.
    due: Instant,
}

pub fn open_monitor(bindings: &[Binding]) -> Result<Box<dyn Monitor>> {
    let display = Display::find()?;
    let (canvas, events) = (display.canvas(false)?, display.sdl.event_pump().map_err(Error::msg)?);
    let input = Input::new(&display.sdl, bindings);
    Ok(Box::new(Window { canvas, events, speaker: display.speaker(), input, due: Instant::now() }))
}

impl Window {
    /// Whether the window is still open. Keys that go down while the program is stopped are not for it.
    fn take_events(&mut self, is_running: bool) -> bool {
        let mut is_open = true;
        for event in self.events.poll_iter() {
            match event {
                Event::Quit { .. } => is_open = false,
                Event::KeyDown { .. } if !is_running => {}
                _ => self.input.handle(&event),
            }
        }
        is_open
    }
}

impl Monitor for Window {
    fn keys(&mut self, session: &mut Session) -> Option<Keyboard> {
        self.take_events(true).then(|| self.input.next_frame(session))
    }

    fn play(&mut self, session: &Session, is_frame_over: bool) -> Result<()> {
        let stretch = self.speaker.as_mut().map_or(Ok(1.0), |it| it.play(&session.samples)).map_err(Error::msg)?;
        if is_frame_over {
            let now = Instant::now();
            self.due = self.due.max(now.checked_sub(MOST_LAG).unwrap_or(now));
            self.due += Duration::from_secs_f64(stretch / session.console.board.vdp().frames_per_second());
            // A slow display costs pictures, and not speed or sound.
            if self.due > now || session.console.board.vdp().frames().is_multiple_of(8) {
                present(&mut self.canvas, &View::of(session.console.picture()))?;
            }
            std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
        }
        Ok(())
    }

    fn rest(&mut self, console: &mut Console, title: &str) -> Result<bool> {
        console.draw_still();
        present(&mut self.canvas, &View::of(console.picture()))?;
        if self.canvas.window().title() != title {
            self.canvas.window_mut().set_title(title)?;
        }
        Ok(self.take_events(false))
    }
}
