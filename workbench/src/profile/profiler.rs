//! A run under count.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::counter::{Counter, Counts};
use super::tables::{floats, tables};
use crate::compile::{LineRuns, Profile};
use crate::debug::map::{Map, Maps};
use crate::launch::Launch;
use crate::session::Session;

pub struct Profiler(Arc<Mutex<Counter>>);

impl Profiler {
    /// Counts from now on. `session` has just been started from `launch`.
    pub fn attach(launch: &Launch, session: &mut Session) -> Result<Profiler> {
        let counter = Arc::new(Mutex::new(Counter::new(Maps::of(launch)?)));
        session.observer = Some(counter.clone());
        Ok(Profiler(counter))
    }

    /// Something of each program, in the project's order.
    pub fn each<T>(&self, of: impl Fn(&Map, &Counts) -> T) -> Vec<T> {
        let counter = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        counter.maps.all.iter().zip(&counter.counts).map(|(map, counts)| of(map, counts)).collect()
    }

    /// The tables of each program that has run, with `top` rows in each.
    pub fn report(&self, top: usize) -> String {
        let mut reports = self.each(|map, counts| {
            let text = tables(map, counts, top) + &floats(map, counts, top);
            (map.part.source.name, text, counts.lines(map).is_empty())
        });
        if reports.len() == 1 {
            return reports.remove(0).1;
        }
        let shown = reports.iter().filter(|(.., is_idle)| !is_idle).map(|(name, text, _)| format!("{name}: {text}"));
        shown.collect::<Vec<_>>().join("\n")
    }

    pub fn profile(&self) -> Profile {
        let runs = |map: &Map, counts: &Counts| {
            let line_runs: LineRuns = counts.lines(map).into_iter().map(|(line, count)| (line, count.runs)).collect();
            (map.part.source.name.to_string(), line_runs)
        };
        let mut programs = self.each(runs).into_iter();
        Profile { line_runs: programs.next().unwrap_or_default().1, programs: programs.collect() }
    }
}
