//! How often each line runs, which decides what leaves CPU memory first.

use foldhash::HashMap;

use crate::ir::{Frequencies, Graph, Program};
use crate::syntax::ast::LineNumber;

/// The lines that run least are cold, as far as they do no more than this share of the work together.
const COLD_SHARE: f64 = 0.03;
/// A line that runs no more often than this is cold in any program.
const FEW_RUNS: f64 = 4.0;

pub struct Heat {
    runs: HashMap<LineNumber, f64>,
    warmest_cold: f64,
}

impl Heat {
    pub fn of_program(program: &Program, graph: &Graph) -> Heat {
        let frequencies = Frequencies::of(program, graph);
        let mut work: Vec<f64> = (0..program.code.len()).map(|at| frequencies.of_block(graph.block_at(at))).collect();
        let mut runs = HashMap::default();
        for (instr, &own) in program.code.iter().zip(&work).filter(|(instr, _)| !instr.kind.is_mark()) {
            runs.entry(program.source_line(instr)).and_modify(|most| *most = own.max(*most)).or_insert(own);
        }
        work.sort_by(f64::total_cmp);
        let mut left = work.iter().sum::<f64>() * COLD_SHARE;
        let mut warmest_cold = FEW_RUNS;
        for equals in work.chunk_by(|a, b| a == b) {
            left -= equals.iter().sum::<f64>();
            if left >= 0.0 {
                warmest_cold = warmest_cold.max(equals[0]);
            }
        }
        Heat { runs, warmest_cold }
    }

    pub fn of(&self, line: LineNumber) -> f64 {
        self.runs.get(&line).copied().unwrap_or(0.0)
    }

    pub fn is_cold(&self, heat: f64) -> bool {
        heat <= self.warmest_cold
    }

    /// Makes these lines the last to leave.
    pub fn hold(&mut self, lines: impl IntoIterator<Item = LineNumber>) {
        let hottest = self.runs.values().copied().fold(self.warmest_cold, f64::max);
        self.runs.extend(lines.into_iter().map(|line| (line, 2.0 * hottest)));
    }
}
