//! Breakpoints and watchpoints, and the reasons for which a program stops.

use std::fmt;

use anyhow::{Context, Result};
use disks::Name;
use runtime9900::Real;
use xbcompiler::syntax::ast::{Expr, LineNumber};

use super::evaluate::UnknownName;
use super::view::{Value, View};

#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    Step,
    Breakpoint(usize),
    /// Each has the point's number, and says what happened.
    BadCondition(usize, String),
    Watchpoint(usize, String),
    Error {
        words: String,
        is_trapped: bool,
    },
    Ended {
        has_failed: bool,
    },
    Gone,
    KeyWait,
    Loop,
    Paused,
    OutOfTime,
    /// There is no earlier state.
    Beginning,
    WindowClosed,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Stop::Step => Ok(()),
            Stop::Breakpoint(number) => write!(f, "Breakpoint {number}"),
            Stop::BadCondition(number, why) => write!(f, "The condition of breakpoint {number} failed: {why}"),
            Stop::Watchpoint(number, change) => write!(f, "Watchpoint {number}: {change}"),
            Stop::Error { words, is_trapped: false } => write!(f, "* {words}"),
            Stop::Error { words, is_trapped: true } => write!(f, "* {words}, which ON ERROR will handle"),
            Stop::Ended { has_failed: false } => f.write_str("The program has ended"),
            Stop::Ended { has_failed: true } => f.write_str("The program has ended in an error"),
            Stop::Gone => f.write_str("The program has quit, or has started machine code that is no part of it"),
            Stop::KeyWait => f.write_str("The program waits for a key; `type` gives it some"),
            Stop::Loop => f.write_str("The program loops on itself"),
            Stop::Paused => f.write_str("Paused"),
            Stop::OutOfTime => f.write_str("The time is up"),
            Stop::Beginning => f.write_str("This is as far back as it goes: the start, or the last use of a device"),
            Stop::WindowClosed => f.write_str("The window was closed"),
        }
    }
}

/// An expression as the user wrote it, and the line whose names it uses.
pub struct Formula {
    pub text: String,
    expr: Expr,
    line: LineNumber,
}

impl Formula {
    /// It may fail for now, as a subscript may be out of range, but its names must exist.
    fn new(text: &str, line: LineNumber, view: View) -> Result<Formula> {
        let expr = view.map.parse(text)?;
        match view.scope(line).evaluate(&expr) {
            Err(error) if error.is::<UnknownName>() => Err(error),
            _ => Ok(Formula { text: text.trim().to_string(), expr, line }),
        }
    }

    fn value(&self, view: View) -> Option<Value> {
        view.scope(self.line).evaluate(&self.expr).ok()
    }
}

pub struct Breakpoint {
    pub number: usize,
    pub program: Name,
    pub line: LineNumber,
    /// If the line is only a call that was inlined: the subroutine's first line, where it stops instead.
    pub entry: Option<LineNumber>,
    pub condition: Option<Formula>,
}

impl Breakpoint {
    fn is_reached(&self, view: View) -> bool {
        let is_here = |entry| view.line() == entry && view.inlined_callers().contains(&self.line);
        self.entry.map_or(view.line() == self.line, is_here) && self.program == view.program()
    }
}

pub struct Watchpoint {
    pub number: usize,
    pub program: Name,
    pub formula: Formula,
    /// `None` while it can't be worked out.
    last: Option<Value>,
}

#[derive(Default)]
pub struct Points {
    pub breakpoints: Vec<Breakpoint>,
    pub watchpoints: Vec<Watchpoint>,
    pub passes_trapped_errors: bool,
    made: usize,
}

impl Points {
    /// On a line that has no code, it goes to the next that has.
    pub fn add_breakpoint(&mut self, line: LineNumber, condition: Option<&str>, view: View) -> Result<&Breakpoint> {
        view.map.line(line).with_context(|| format!("there is no line {line}"))?;
        let stop = view.map.stop_from(line);
        let entry = view.map.inlined_entry(line).filter(|_| stop != Some(line));
        let line = entry.map(|_| line).or(stop).with_context(|| {
            format!(
                "the shipped code has no stop from line {line} on; with --opt speed, every line that can run has one"
            )
        })?;
        let condition = condition.map(|text| Formula::new(text, line, view)).transpose()?;
        self.made += 1;
        Ok(self.breakpoints.push_mut(Breakpoint { number: self.made, program: view.program(), line, entry, condition }))
    }

    pub fn add_watchpoint(&mut self, text: &str, line: LineNumber, view: View) -> Result<&Watchpoint> {
        let formula = Formula::new(text, line, view)?;
        self.made += 1;
        Ok(self.watchpoints.push_mut(Watchpoint { number: self.made, program: view.program(), formula, last: None }))
    }

    /// Whether there was such a point.
    pub fn remove(&mut self, number: usize) -> bool {
        let breakpoints = self.breakpoints.extract_if(.., |point| point.number == number).count();
        breakpoints + self.watchpoints.extract_if(.., |point| point.number == number).count() > 0
    }

    /// At the start of a line.
    pub fn breakpoint_hit(&self, view: View) -> Option<Stop> {
        self.breakpoints.iter().filter(|point| point.is_reached(view)).find_map(|point| {
            match point.condition.as_ref().map(|condition| view.scope(condition.line).number(&condition.expr)) {
                Some(Ok(Real::ZERO)) => None,
                Some(Err(error)) => Some(Stop::BadCondition(point.number, error.to_string())),
                _ => Some(Stop::Breakpoint(point.number)),
            }
        })
    }

    /// Looks at the watched values again. `line` has run since the last look.
    pub fn watchpoint_hit(&mut self, view: View, line: LineNumber) -> Option<Stop> {
        let mut hit = None;
        for point in self.watchpoints.iter_mut().filter(|point| point.program == view.program()) {
            let old = std::mem::replace(&mut point.last, point.formula.value(view));
            if old != point.last && hit.is_none() {
                let (subscripts, old, new) = difference(old.as_ref(), point.last.as_ref());
                let subscripts =
                    if subscripts.is_empty() { String::new() } else { format!("({})", subscripts.join(",")) };
                let change = format!("line {line} changes {}{subscripts} from {old} to {new}", point.formula.text);
                hit = Some(Stop::Watchpoint(point.number, change));
            }
        }
        hit
    }
}

/// The subscripts of the first element that differs, and its two values.
fn difference(old: Option<&Value>, new: Option<&Value>) -> (Vec<String>, String, String) {
    if let (Some(Value::List(lowest, old)), Some(Value::List(_, new))) = (old, new)
        && let Some(index) = old.iter().zip(new).position(|(old, new)| old != new)
    {
        let (mut subscripts, old, new) = difference(old.get(index), new.get(index));
        subscripts.insert(0, (lowest + index).to_string());
        return (subscripts, old, new);
    }
    let shown = |value: Option<&Value>| value.map_or("nothing".into(), Value::to_string);
    (Vec::new(), shown(old), shown(new))
}
