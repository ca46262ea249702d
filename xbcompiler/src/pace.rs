//! The `--pace` option, and the account of what was paced.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::builtins::Machine;
use crate::syntax::ast::LineNumber;

const LINES_NAMED: usize = 3;
const TIMES: RangeInclusive<f64> = 0.1..=1000.0;

/// How fast the paced parts of a program go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// This many times as fast as on the machine that it was written for.
    Times(f64),
    /// The same, of a machine that is named.
    Of(Machine, f64),
    /// Nothing is slowed, not even a delay loop.
    Off,
}

#[derive(Debug, thiserror::Error)]
#[error("give a number from 0.1 to 1000, off, or one of juwel, xb and ti-basic, which :NUMBER may follow")]
pub struct BadPace;

impl FromStr for Pace {
    type Err = BadPace;

    fn from_str(text: &str) -> Result<Pace, BadPace> {
        let text = text.to_ascii_lowercase();
        let times = |text: &str| text.parse().ok().filter(|times| TIMES.contains(times)).ok_or(BadPace);
        let (name, factor) = text.split_once(':').unwrap_or((&text, "1"));
        match Machine::ALL.into_iter().find(|machine| machine.word() == name) {
            Some(machine) => Ok(Pace::Of(machine, times(factor)?)),
            None if text == "off" => Ok(Pace::Off),
            None => times(&text).map(Pace::Times),
        }
    }
}

impl fmt::Display for Pace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |times: f64| (times * 100.0).round() / 100.0;
        match *self {
            Pace::Times(times) => write!(f, "{}", short(times)),
            Pace::Of(machine, times) if short(times) == 1.0 => write!(f, "{}", machine.word()),
            Pace::Of(machine, times) => write!(f, "{}:{}", machine.word(), short(times)),
            Pace::Off => write!(f, "off"),
        }
    }
}

/// What was paced in a program, and to what.
#[derive(Clone, Debug, PartialEq)]
pub struct Pacing {
    pub pace: Pace,
    pub machine: Machine,
    /// The cycles of that machine that the runtime counts as one.
    pub(crate) unit: f64,
    /// The lines of the KEYs and JOYSTs that wait for their turn.
    pub turns: BTreeSet<LineNumber>,
    /// Other lines that do so to look at the sprites, often in a game's inner loop.
    pub watches: BTreeSet<LineNumber>,
    pub animations: BTreeSet<LineNumber>,
    pub delays: BTreeSet<LineNumber>,
    /// The lines that wait for a key, after which a key that is held repeats as slowly as it did.
    pub waits: BTreeSet<LineNumber>,
}

impl Pace {
    pub fn times(self) -> f64 {
        match self {
            Pace::Times(times) | Pace::Of(_, times) => times,
            Pace::Off => f64::INFINITY,
        }
    }
}

impl Pacing {
    /// The label of the word in which a running program keeps its [`Pacing::rate`]. It may be changed at any time.
    pub const SYMBOL: &str = "PACE_RATE";

    /// The units of time that 65,536 cycles pay for.
    pub fn rate(&self) -> u16 {
        (65536.0 * self.pace.times() / self.unit).round().max(1.0) as u16
    }

    /// With the paced parts `factor` times as fast, as far as the running program can follow.
    pub fn quickened(&self, factor: f64) -> Pacing {
        let times = (self.pace.times() * factor).clamp(*TIMES.start(), self.unit.min(*TIMES.end()));
        let pace = match self.pace {
            Pace::Of(machine, _) => Pace::Of(machine, times),
            _ => Pace::Times(times),
        };
        Pacing { pace, ..self.clone() }
    }

    /// Whether anything waits while no key is held.
    pub fn slows_a_loop(&self) -> bool {
        [&self.turns, &self.watches, &self.animations, &self.delays].iter().any(|lines| !lines.is_empty())
    }
}

/// One line, with the way to change it.
impl fmt::Display for Pacing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |(name, lines): (&str, &BTreeSet<LineNumber>)| {
            let named: Vec<String> = lines.iter().take(LINES_NAMED).map(ToString::to_string).collect();
            let rest = lines.len() - named.len();
            let rest = if rest > 0 { format!(" and {rest} more") } else { String::new() };
            (!named.is_empty()).then(|| format!("{name} in {}{rest}", named.join(", ")))
        };
        let kinds = [
            ("game loops", &self.turns),
            ("sprite checks", &self.watches),
            ("animations", &self.animations),
            ("delays", &self.delays),
            ("key repeat", &self.waits),
        ];
        let parts: Vec<String> = kinds.into_iter().filter_map(part).collect();
        let times =
            if self.pace.times() == 1.0 { String::new() } else { format!("{} times ", Pace::Times(self.pace.times())) };
        let doubled = self.quickened(2.0).pace;
        write!(
            f,
            "paced to {times}{}'s speed: {}. --pace {doubled} doubles that, and --pace off slows nothing",
            self.machine.title(),
            if parts.is_empty() { "key repeat".into() } else { parts.join("; ") }
        )
    }
}
