//! A sign of life during a long headless run, if standard error is a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

/// A shorter run shows nothing.
const DELAY: Duration = Duration::from_secs(1);

pub struct Progress {
    spinner: ProgressBar,
    started: Instant,
}

impl Progress {
    pub fn start() -> Progress {
        Progress { spinner: ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear), started: Instant::now() }
    }

    pub fn note(&self, emulated_seconds: f64) {
        if !self.spinner.is_hidden() && self.started.elapsed() > DELAY {
            self.spinner.set_message(format!("{emulated_seconds:.0} emulated seconds"));
            self.spinner.tick();
        }
    }
}
