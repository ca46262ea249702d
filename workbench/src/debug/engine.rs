//! A program under control, which the terminal and the editors' protocol both drive.

use anyhow::{Context, Result, bail, ensure};
use emu::{CYCLES_PER_SECOND, Console, Cycles, Keyboard, Pause};

use super::history::History;
use super::lookout::{Forward, Goal, Lookout, Replay};
use super::map::{Map, Maps};
use super::points::{Points, Stop};
use super::tracker::{Event, Tracker};
use super::view::View;
use crate::files::Files;
use crate::launch::Launch;
use crate::program::Ending;
use crate::session::{Session, cycles_in};
use crate::steps::keystrokes;

/// How long a pause waits for an operation to end.
const PATIENCE: Cycles = CYCLES_PER_SECOND / 20;

/// How far to go, in either direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Instruction,
    Into,
    Over,
    Out,
    Continue,
}

/// A run forwards that is under way.
pub struct Motion {
    goal: Goal,
    /// What reaching the goal is called.
    reason: Stop,
    since: Cycles,
    deadline: Cycles,
    arrival: (u16, Cycles),
}

/// A window on a console that someone else drives.
pub trait Monitor {
    /// The keys for the next frame, or `None` once the window is closed.
    fn keys(&mut self, session: &mut Session) -> Option<Keyboard>;
    /// Plays the session's last sound. At the end of a frame, also shows it and waits for real time to catch up.
    fn play(&mut self, session: &Session, is_frame_over: bool) -> Result<()>;
    /// Shows a stopped console, and gives whether the window is still open.
    fn rest(&mut self, console: &mut Console, title: &str) -> Result<bool>;
}

pub struct Debugger {
    maps: Maps,
    pub session: Session,
    pub points: Points,
    pub monitor: Option<Box<dyn Monitor>>,
    pub(super) tracker: Tracker,
    pub(super) history: History,
    /// The keys that are down in the window.
    live_keys: Keyboard,
    /// The latest time that has been reached.
    frontier: Cycles,
    /// The console's count of them at the first checkpoint.
    device_uses: u64,
}

impl Debugger {
    /// Starts a project, and stops it before its first line.
    pub fn start(files: &dyn Files, launch: &Launch) -> Result<Debugger> {
        let (maps, session) = (Maps::of(launch)?, launch.start(files)?);
        let (points, monitor, tracker, history, live_keys, frontier, device_uses) = Default::default();
        let mut debugger =
            Debugger { maps, session, points, monitor, tracker, history, live_keys, frontier, device_uses };
        let mut motion = debugger.motion(Stride::Into, Some(10.0))?;
        while debugger.advance(&mut motion)?.is_none() {}
        debugger.forget_the_past();
        Ok(debugger)
    }

    /// That of the program that is running.
    pub fn map(&self) -> &Map {
        &self.maps.all[self.tracker.program]
    }

    pub fn maps(&self) -> &[Map] {
        &self.maps.all
    }

    pub fn view(&self) -> View<'_> {
        View::new(&self.maps, &self.tracker, &self.session.console.board)
    }

    /// The points, beside what is needed to add one.
    pub fn points(&mut self) -> (&mut Points, View<'_>) {
        self.points_in(self.tracker.program)
    }

    /// The same, for a breakpoint in any of [`Debugger::maps`].
    pub fn points_in(&mut self, program: usize) -> (&mut Points, View<'_>) {
        let view = View::new(&self.maps, &self.tracker, &self.session.console.board);
        (&mut self.points, View { map: &self.maps.all[program], ..view })
    }

    fn now(&self) -> Cycles {
        self.session.console.now()
    }

    /// Starts watching from the present values.
    fn look_afresh(&mut self) -> (u16, Cycles) {
        let (points, view) = self.points();
        points.watchpoint_hit(view, 0);
        (view.line(), self.now())
    }

    /// Readies a run forwards, of at most this many emulated seconds.
    pub fn motion(&mut self, stride: Stride, seconds: Option<f64>) -> Result<Motion> {
        if let Some(Event::Gone | Event::Ending(Ending::End | Ending::Error)) = self.tracker.event {
            bail!("the program is over; it can be stepped backwards, or restarted");
        }
        let depth = self.view().depth();
        let goal = match stride {
            Stride::Instruction => Goal::Instruction,
            Stride::Into => Goal::Line(usize::MAX),
            Stride::Over => Goal::Line(depth),
            Stride::Out if depth == 0 => bail!("no GOSUB or SUB is open"),
            Stride::Out => Goal::Out(depth),
            Stride::Continue => Goal::Nowhere,
        };
        let deadline = seconds.map_or(Cycles::MAX, |seconds| self.now() + cycles_in(seconds));
        Ok(Motion { goal, reason: Stop::Step, since: self.now(), deadline, arrival: self.look_afresh() })
    }

    /// Makes a run stop as soon as it can.
    pub fn pause(&self, motion: &mut Motion, reason: Stop) {
        if !matches!(motion.goal, Goal::Rest(_)) {
            (motion.goal, motion.reason) = (Goal::Rest(self.now() + PATIENCE), reason);
        }
    }

    /// Runs for a frame at most, in real time if there is a window.
    pub fn advance(&mut self, motion: &mut Motion) -> Result<Option<Stop>> {
        if self.now() >= motion.deadline {
            self.pause(motion, Stop::OutOfTime);
        }
        if let Some(monitor) = &mut self.monitor {
            let Some(keys) = monitor.keys(&mut self.session) else { return Ok(Some(Stop::WindowClosed)) };
            if std::mem::replace(&mut self.live_keys, keys.clone()) != keys {
                self.history.hold(self.now(), keys);
            }
        }
        self.session.set_outputs(self.monitor.is_some(), self.monitor.is_some());
        loop {
            let (pause, stop) = self.run_forward(motion)?;
            if let Some(monitor) = &mut self.monitor {
                monitor.play(&self.session, pause == Pause::Frame)?;
            }
            if stop.is_some() || pause == Pause::Frame {
                return Ok(stop.map(|stop| if stop == Stop::Step { motion.reason.clone() } else { stop }));
            }
        }
    }

    fn run_forward(&mut self, motion: &mut Motion) -> Result<(Pause, Option<Stop>)> {
        let until = self.history.press_keys(&mut self.session.console);
        let minds_idling = self.monitor.is_none() && until == Cycles::MAX;
        let Debugger { maps, tracker, points, .. } = self;
        let lookout = Lookout { maps, tracker, points, goal: motion.goal, minds_idling, arrival: motion.arrival };
        let checkpoint_due = self.history.checkpoint_due();
        let mut forward = Forward { lookout, after: motion.since, checkpoint_due, stop: None, has_left_device: false };
        let pause = self.session.advance_observed(until, &mut forward)?;
        let Forward { stop, has_left_device, lookout: Lookout { arrival, .. }, .. } = forward;
        (motion.arrival, self.frontier) = (arrival, self.frontier.max(self.now()));
        if has_left_device && self.has_used_device() {
            self.forget_the_past();
        } else if pause == Pause::Stop && self.now() >= checkpoint_due && self.tracker.event == Some(Event::LineStart) {
            self.history.note(&self.session.console, &self.tracker, false);
        }
        Ok((pause, stop))
    }

    fn has_used_device(&self) -> bool {
        self.session.console.device_uses() != self.device_uses
    }

    /// Disks and the printer are in no snapshot, so what has used them must not be replayed.
    fn forget_the_past(&mut self) {
        self.device_uses = self.session.console.device_uses();
        self.history.checkpoints.clear();
        self.history.note(&self.session.console, &self.tracker, true);
    }

    /// Goes to the latest earlier moment at which a run forwards could have stopped. For a watchpoint, that is just
    /// before the line that makes the change.
    pub fn go_back(&mut self, stride: Stride) -> Result<Stop> {
        ensure!(!self.has_used_device(), "the program is using a device, which can't be undone");
        let (before, depth) = (self.now(), self.view().depth());
        let goal = match stride {
            Stride::Instruction => Goal::Instruction,
            Stride::Into => Goal::Line(usize::MAX),
            Stride::Over => Goal::Line(depth),
            Stride::Out => Goal::Line(depth.checked_sub(1).context("no GOSUB or SUB is open")?),
            Stride::Continue => Goal::Nowhere,
        };
        self.session.set_outputs(false, false);
        let mut until = before;
        loop {
            let found = self.replay(goal, until, before)?;
            let start = self.history.checkpoints.last().map_or(0, |last| last.snapshot.clock());
            if found.is_some() || self.history.checkpoints.len() == 1 {
                let (time, stop) = found.unwrap_or((start, Stop::Beginning));
                self.replay(Goal::Nowhere, time, time)?;
                return Ok(stop);
            }
            self.history.checkpoints.pop();
            until = start;
        }
    }

    /// Runs from the last checkpoint to `until`, and gives the last stop on the way that is earlier than `before`.
    fn replay(&mut self, goal: Goal, until: Cycles, before: Cycles) -> Result<Option<(Cycles, Stop)>> {
        let checkpoint = self.history.checkpoints.last().context("there is no checkpoint")?;
        self.session.console.restore(&checkpoint.snapshot)?;
        self.tracker = checkpoint.tracker.clone();
        let arrival = self.look_afresh();
        let Debugger { maps, tracker, points, history, session: Session { console, .. }, .. } = self;
        let lookout = Lookout { maps, tracker, points, goal, minds_idling: false, arrival };
        let mut replay = Replay { lookout, until, before, found: None };
        loop {
            let next_keys = history.press_keys(console);
            if console.run_observed(next_keys, &mut replay) == Pause::Stop {
                return Ok(replay.found);
            }
        }
    }

    /// Has text typed as the program goes on: after what is waiting to be typed, or in place of a future that was undone.
    pub fn type_text(&mut self, text: &str) -> Result<()> {
        let mut time = if self.now() < self.frontier { self.now() } else { self.now().max(self.history.keys_end()) };
        for (keys, seconds) in keystrokes(text)?.into_iter().chain([(Keyboard::default(), 0.0)]) {
            self.history.hold(time, keys);
            time += cycles_in(seconds);
        }
        self.frontier = self.now();
        Ok(())
    }

    /// Keeps the window alive while the program is stopped. `false` once it has been closed.
    pub fn idle(&mut self) -> Result<bool> {
        let caption = format!("Stopped in line {}", self.view().line());
        self.monitor.as_mut().map_or(Ok(true), |monitor| monitor.rest(&mut self.session.console, &caption))
    }
}
