//! Finds the time of each term from the times of whole samples.

use std::collections::BTreeMap;

use xbcompiler::builtins::{Machine, Term};

use crate::programs::Sample;

const ROUNDS: usize = 20_000;
const WORST_SHOWN: usize = 12;

/// The times, none below 0, that make the squares of the relative errors least. By coordinate descent.
pub fn least_squares(observations: &[(Sample, f64)]) -> BTreeMap<Term, f64> {
    let mut columns: BTreeMap<Term, Vec<(usize, f64)>> = BTreeMap::new();
    for (row, (sample, cycles)) in observations.iter().enumerate() {
        for (&term, count) in sample.counts.iter().filter(|(_, count)| **count > 0.0) {
            columns.entry(term).or_default().push((row, count / cycles));
        }
    }
    let (mut times, mut residuals) = (vec![0.0; columns.len()], vec![1.0; observations.len()]);
    for _ in 0..ROUNDS {
        for (time, column) in times.iter_mut().zip(columns.values()) {
            let slope: f64 = column.iter().map(|&(row, share)| share * residuals[row]).sum();
            let change = (slope / column.iter().map(|(_, share)| share * share).sum::<f64>()).max(-*time);
            *time += change;
            column.iter().for_each(|&(row, share)| residuals[row] -= change * share);
        }
    }
    columns.into_keys().zip(times).collect()
}

pub fn report(machine: Machine, observations: &[(Sample, f64)], times: &BTreeMap<Term, f64>) {
    let error = |(sample, cycles): &(Sample, f64)| {
        let estimate: f64 = sample.counts.iter().map(|(term, count)| times.get(term).unwrap_or(&0.0) * count).sum();
        (estimate / cycles - 1.0, sample.text.clone())
    };
    let mut errors: Vec<(f64, String)> = observations.iter().map(error).collect();
    errors.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let mean = errors.iter().map(|(error, _)| error.abs()).sum::<f64>() / errors.len().max(1) as f64;
    println!("{}: {} samples, off by {:.1}% in the mean. The worst:", machine.title(), errors.len(), 100.0 * mean);
    for (error, text) in errors.iter().take(WORST_SHOWN) {
        println!("  {:+4.0}%  {text}", 100.0 * error);
    }
}
