//! Finds the values that only pass through a variable, as 33 does in `X=X+1 :: IF X>32 THEN X=1`. The variable has to
//! hold them, but code elsewhere never sees them, so they don't feed its growth.

use foldhash::{HashMap, HashSet};

use super::Range;
use crate::ir::{ExprKind, Graph, Instr, InstrKind, Var};

/// How many instructions a value is followed for.
const LONGEST_WAY: usize = 7;

#[derive(Default)]
pub struct Passing {
    /// For some assignments: the bounds of what is left after the instructions that follow, if anything is.
    lasting: HashMap<usize, Option<Range>>,
    /// Those instructions, each with the variable.
    witnesses: HashSet<(usize, Var)>,
}

struct Search<'a> {
    code: &'a [Instr],
    graph: &'a Graph,
    var: Var,
    passed: Vec<usize>,
}

impl Passing {
    /// `is_followed` says which variables nothing else can reach.
    pub fn of(code: &[Instr], graph: &Graph, is_followed: &[bool]) -> Passing {
        let mut passing = Passing::default();
        for (at, instr) in code.iter().enumerate() {
            let InstrKind::Assign(place, value) = &instr.kind else { continue };
            if !is_followed[place.var.0] || !value.reads(place.var) {
                continue;
            }
            let mut search = Search { code, graph, var: place.var, passed: Vec::new() };
            let lasting = search.lasting(at + 1, Range::ANY, LONGEST_WAY);
            if lasting != Some(Range::ANY) {
                passing.lasting.insert(at, lasting);
                passing.witnesses.extend(search.passed.into_iter().map(|at| (at, place.var)));
            }
        }
        passing
    }

    /// As much of an assignment's value as other code can see.
    pub fn lasting(&self, at: usize, value: Range) -> Option<Range> {
        self.lasting.get(&at).map_or(Some(value), |&bounds| value.meet(bounds?))
    }

    pub fn is_seen(&self, at: usize, var: Var) -> bool {
        self.witnesses.contains(&(at, var))
    }
}

impl Search<'_> {
    /// What is left of a value within these bounds that reaches an instruction.
    fn lasting(&mut self, at: usize, bounds: Range, steps: usize) -> Option<Range> {
        let Some(kind) = self.code.get(at).map(|instr| &instr.kind).filter(|_| steps > 0 && !bounds.is_bounded())
        else {
            return Some(bounds);
        };
        let onward = |this: &mut Self, to: usize, bounds: Range| match to > at {
            true => this.lasting(to, bounds, steps - 1),
            false => Some(bounds),
        };
        match kind {
            InstrKind::Label(_) => self.lasting(at + 1, bounds, steps),
            InstrKind::Jump(target) => onward(self, self.graph.position(*target), bounds),
            InstrKind::Assign(place, _) => {
                self.passed.push(at);
                if place.var == self.var { None } else { onward(self, at + 1, bounds) }
            }
            InstrKind::Branch { condition, when, target } => {
                self.passed.push(at);
                let ways = [(self.graph.position(*target), *when), (at + 1, !*when)].map(|(to, holds)| {
                    let bounds = match &condition.kind {
                        ExprKind::Compare(relation, left, limit)
                            if left.as_var() == Some(self.var) && limit.is_constant() =>
                        {
                            bounds.given(relation.when(holds), limit.range)?
                        }
                        _ => bounds,
                    };
                    onward(self, to, bounds)
                });
                ways.into_iter().flatten().reduce(Range::join)
            }
            _ => Some(bounds),
        }
    }
}
