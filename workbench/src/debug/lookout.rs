//! The observer that decides where a run stops, forwards or in a replay.

use emu::{Board, Cycles, Observer};
use xbcompiler::syntax::ast::LineNumber;

use super::map::Maps;
use super::points::{Points, Stop};
use super::tracker::{Event, Tracker};
use super::view::View;
use crate::program::Ending;

/// Where to stop, if no breakpoint, watchpoint or error comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Nowhere,
    /// The start of a line, at this depth of calls or less.
    Line(usize),
    /// Anywhere at less than this depth.
    Out(usize),
    /// Between two operations; or from this time on, anywhere.
    Rest(Cycles),
    Instruction,
}

pub struct Lookout<'a> {
    pub maps: &'a Maps,
    pub tracker: &'a mut Tracker,
    pub points: &'a mut Points,
    pub goal: Goal,
    /// Whether waiting for a key, or looping for ever, is a reason to stop.
    pub minds_idling: bool,
    /// The line that was last come into, and when.
    pub arrival: (LineNumber, Cycles),
}

/// What one instruction brings.
#[derive(Default)]
pub struct Sighting {
    pub stop: Option<Stop>,
    /// A watched value has changed, in the line that was come into at this time.
    pub change: Option<(Cycles, Stop)>,
}

impl Lookout<'_> {
    #[inline]
    fn look(&mut self, pc: u16, wp: u16, now: Cycles, board: &Board) -> Option<Sighting> {
        match (self.tracker.see(self.maps, pc, wp, now, board), self.goal) {
            (None | Some(Event::Operation), Goal::Nowhere | Goal::Line(_)) | (None, Goal::Out(_)) => None,
            (event, _) => Some(self.consider(event, now, board)),
        }
    }

    fn consider(&mut self, event: Option<Event>, now: Cycles, board: &Board) -> Sighting {
        let view = View::new(self.maps, self.tracker, board);
        let mut change = None;
        if let Some(Event::LineStart | Event::Arrival | Event::Error | Event::Ending(Ending::End)) = event {
            let (line, since) = std::mem::replace(&mut self.arrival, (view.line(), now));
            change = self.points.watchpoint_hit(view, line).map(|stop| (since, stop));
        }
        let stop = match event {
            Some(Event::LineStart) => self.points.breakpoint_hit(view),
            Some(Event::Error) if self.points.passes_trapped_errors && view.has_error_handler() => None,
            Some(Event::Error) => Some(Stop::Error { words: view.error_words(), is_trapped: view.has_error_handler() }),
            Some(Event::Ending(Ending::End)) => Some(Stop::Ended { has_failed: false }),
            Some(Event::Ending(Ending::Error)) => Some(Stop::Ended { has_failed: true }),
            Some(Event::Ending(Ending::KeyWait)) if self.minds_idling => Some(Stop::KeyWait),
            Some(Event::Ending(Ending::Loop)) if self.minds_idling => Some(Stop::Loop),
            Some(Event::Gone) => Some(Stop::Gone),
            _ => None,
        };
        let is_reached = match self.goal {
            Goal::Nowhere => false,
            Goal::Line(deepest) => event == Some(Event::LineStart) && view.depth() <= deepest,
            Goal::Out(depth) => event.is_some() && view.depth() < depth,
            Goal::Rest(latest) => event.is_some() || now >= latest,
            Goal::Instruction => true,
        };
        Sighting { stop: stop.or(is_reached.then_some(Stop::Step)), change }
    }
}

/// Pauses at the first stop after a time, and where a checkpoint is wanted.
pub struct Forward<'a> {
    pub lookout: Lookout<'a>,
    pub after: Cycles,
    pub checkpoint_due: Cycles,
    pub stop: Option<Stop>,
    pub has_left_device: bool,
}

impl Observer for Forward<'_> {
    fn before_instruction(&mut self, pc: u16, wp: u16, now: Cycles, board: &Board) -> bool {
        let was_in_device = self.lookout.tracker.is_in_device;
        if let Some(Sighting { stop, change }) = self.lookout.look(pc, wp, now, board).filter(|_| now > self.after) {
            self.stop = match stop {
                Some(Stop::Error { .. }) => stop,
                _ => change.map(|(_, change)| change).or(stop),
            };
        }
        let tracker = &self.lookout.tracker;
        self.has_left_device = was_in_device && !tracker.is_in_device;
        self.stop.is_some()
            || self.has_left_device
            || now >= self.checkpoint_due && tracker.event == Some(Event::LineStart)
    }
}

/// Runs to a time, and keeps the last stop before `before`.
pub struct Replay<'a> {
    pub lookout: Lookout<'a>,
    pub until: Cycles,
    pub before: Cycles,
    pub found: Option<(Cycles, Stop)>,
}

impl Observer for Replay<'_> {
    fn before_instruction(&mut self, pc: u16, wp: u16, now: Cycles, board: &Board) -> bool {
        if let Some(Sighting { stop, change }) = self.lookout.look(pc, wp, now, board) {
            for (time, stop) in change.into_iter().chain(stop.map(|stop| (now, stop))) {
                if time < self.before && self.found.as_ref().is_none_or(|(latest, _)| time >= *latest) {
                    self.found = Some((time, stop));
                }
            }
        }
        now >= self.until
    }
}
