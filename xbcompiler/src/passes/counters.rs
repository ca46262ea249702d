//! Guesses the ranges of counters that wrap, where they can't be proved: after `IF T=50 THEN T=0`, or in an array.

use foldhash::HashMap;

use crate::ir::{Binary, Expr, ExprKind, InstrKind, Label, Program, Relation, Var};
use crate::ranges::Range;

pub struct Counters(HashMap<Var, Range>);

impl Counters {
    /// A variable that is set back just after it is compared with a constant is taken to stay between that and 0.
    pub fn of(program: &Program) -> Counters {
        let mut guesses: HashMap<Var, Range> = HashMap::default();
        let code: Vec<&InstrKind> = program.code.iter().map(|instr| &instr.kind).filter(|it| !it.is_mark()).collect();
        for pair in code.windows(2) {
            if let [InstrKind::Branch { condition, .. }, InstrKind::Assign(place, value)] = pair
                && let ExprKind::Compare(_, counter, limit) = &condition.kind
                && matches!(&counter.kind, ExprKind::Load(read) if read == place)
                && limit.as_int().is_some()
            {
                let guess = guesses.entry(place.var).or_insert(Range::ZERO);
                *guess = guess.join(limit.range).join(if value.as_int().is_some() { value.range } else { Range::ZERO });
            }
        }
        Counters(guesses)
    }

    /// The expression with its counters' guessed ranges, and those counters.
    pub fn supposed(&self, program: &Program, expr: &Expr) -> (Expr, Vec<Expr>) {
        let (mut expr, mut counters) = (expr.clone(), Vec::new());
        expr.rewrite(&mut |node| {
            let range = match &node.kind {
                // Only a trapped error could show that an element is read early.
                ExprKind::Load(_) if !program.is_harmless(node) && program.traps_errors => None,
                ExprKind::Load(place) if node.range.is_whole && place.subscripts.iter().all(Expr::is_leaf) => {
                    self.0.get(&place.var).and_then(|&guess| node.range.meet(guess))
                }
                ExprKind::Binary(op @ (Binary::Add | Binary::Subtract | Binary::Multiply), left, right)
                    if left.range.is_small() && right.range.is_small() =>
                {
                    node.range.meet(left.range.binary(*op, right.range))
                }
                _ => None,
            };
            if let Some(range) = range.filter(|&range| range != node.range) {
                if matches!(node.kind, ExprKind::Load(_)) {
                    counters.push(node.clone());
                }
                node.range = range;
            }
        });
        (expr, counters)
    }

    /// Branches to `otherwise`, unless these counters keep to their guesses.
    pub fn guards(&self, counters: &[Expr], otherwise: Label) -> Vec<InstrKind> {
        let mut guards = Vec::new();
        for (_, counter) in counters.iter().enumerate().filter(|&(index, it)| !counters[..index].contains(it)) {
            let ExprKind::Load(place) = &counter.kind else { continue };
            let (guess, proved) = (self.0[&place.var], counter.range);
            for (relation, bound, may_pass) in [
                (Relation::Less, guess.low, proved.low < guess.low),
                (Relation::Greater, guess.high, proved.high > guess.high),
            ] {
                let is_beyond = Expr::compare(relation, counter.clone(), Expr::int(bound as i16));
                let condition = Expr { range: Range::whole(-1.0, 0.0), ..is_beyond };
                if may_pass {
                    guards.push(InstrKind::Branch { condition, when: true, target: otherwise });
                }
            }
        }
        guards
    }
}
