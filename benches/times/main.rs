//! Measures the time column of the table of routines, and writes it to `xbcompiler/src/builtins/times.tsv`.
//!
//!     TI_ROMS=ti/ XB256=ti/XB256 TML=ti/TML JUWEL7_WORK=folder cargo bench --bench times
//!
//! `TI_ROMS` has the console's ROMs and `extended_basic.rpk`; `XB256` and `TML` are those packages' loaders. The programs
//! for JUWEL7 are left in `JUWEL7_WORK`. Compile each `Tn` there to `Tn-E`, and run this again.
//! Times that this run can't measure stay as they are.

mod fit;
mod programs;
mod runs;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use xbcompiler::builtins::{Machine, Term};

/// For what JUWEL7 lacks: how many times as fast as Extended BASIC it is on the benchmarks.
const JUWEL_SPEED: f64 = 14.0;

fn main() -> Result<()> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("xbcompiler/src/builtins/times.tsv");
    let mut table: BTreeMap<String, [Option<f64>; 3]> = BTreeMap::new();
    for row in fs::read_to_string(&path)?.lines().skip(1) {
        let mut cells = row.split('\t');
        table.insert(cells.next().unwrap_or_default().into(), [(); 3].map(|()| cells.next()?.parse().ok()));
    }
    for machine in Machine::ALL {
        let mut observations = Vec::new();
        for program in programs::all(machine)? {
            let Some(cycles) = runs::time(&program, machine)? else { continue };
            observations.extend(program.samples.into_iter().zip(cycles));
        }
        let times: BTreeMap<Term, f64> = fit::least_squares(&observations);
        fit::report(machine, &observations, &times);
        for (term, cycles) in times {
            table.entry(term.to_string()).or_default()[machine as usize] = Some(cycles);
        }
    }
    let mut text = format!("term\t{}\n", Machine::ALL.map(Machine::word).join("\t"));
    for (name, [xb, ti_basic, juwel]) in table {
        let xb = xb.unwrap_or_default();
        text += &format!("{name}\t{xb:.0}\t{:.0}\t{:.0}\n", ti_basic.unwrap_or(xb), juwel.unwrap_or(xb / JUWEL_SPEED));
    }
    Ok(fs::write(path, text)?)
}
