//! Gives a scale to the variables that hold short decimals, and two words to the sums that outgrow one.
//!
//! Such a variable is still a slot, which takes any number. Threaded code converts it at each use, so it is worth a scale
//! only if its hot statements can all be done in integers.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::builtins::ops;
use crate::ir::fixed::{self, Fixed, Scale};
use crate::ir::{Argument, Binary, Expr, ExprKind, Frequencies, Graph, InstrKind, Place, Program, Shape, Var};
use crate::ranges::Ranges;
use crate::runtime::datum_value;

const MOST_ROUNDS: usize = 12;
/// With a finer scale than this, a word holds too little for a number that has no bounds.
const FINEST_IN_A_WORD: i32 = 40;
/// The same for a place on the screen, which stays below 256.
const FINEST_PLACE: i32 = 125;
/// Roughly the cycles that an operation gains in integers, and that a conversion costs.
const GAIN: f64 = 2500.0;
const WIDE_GAIN: f64 = 600.0;
const CONVERSION: f64 = 1800.0;
/// Less than this is not worth the conversions' bytes.
const LEAST_GAIN: f64 = 20_000.0;
const LEAST_SHARE: f64 = 0.01;
const INSTRUCTION: f64 = 150.0;

struct Inference<'a> {
    program: &'a Program,
    ranges: &'a Ranges,
    assignments: Vec<(Var, &'a Expr)>,
    /// The candidates. A variable that is none, and is not whole, is a float.
    scales: BTreeMap<Var, Scale>,
    /// The candidates that were found to be no short decimals, or not worth a scale.
    floats: HashSet<Var>,
    /// Those that are likely to stay as small as a place on the screen.
    places: HashSet<Var>,
    data_denominator: Option<i32>,
}

pub fn run(program: &mut Program, ranges: &Ranges) {
    if program.integer_dialect {
        return;
    }
    let mut inference = Inference::of(program, ranges);
    inference.settle();
    if inference.scales.values().any(|&scale| scale != Scale::WHOLE) {
        let graph = Graph::of(program);
        let frequencies = Frequencies::of(program, &graph);
        for _ in 0..MOST_ROUNDS {
            let runs = |at: usize| frequencies.of_block(graph.block_at(at));
            if !inference.drop_the_unprofitable(&runs) {
                break;
            }
        }
    }
    let mut scales = inference.scales;
    scales.retain(|_, scale| *scale != Scale::WHOLE);
    for instr in &mut program.code {
        for expr in instr.kind.expressions_mut() {
            expr.rewrite(&mut |node| {
                if let ExprKind::Load(place) = &node.kind
                    && let Some(scale) = scales.get(&place.var)
                {
                    *node = scale.read(node.clone());
                }
            });
        }
        if let InstrKind::Assign(place, value) = &mut instr.kind
            && let Some(scale) = scales.get(&place.var)
        {
            *value = scale.stored(value.clone());
        }
    }
    program.scales = scales;
}

impl<'a> Inference<'a> {
    fn of(program: &'a Program, ranges: &'a Ranges) -> Inference<'a> {
        let is_candidate = |&var: &Var| {
            let variable = program.variable(var);
            !variable.is_string
                && matches!(variable.shape, Shape::Scalar | Shape::Array { .. })
                && !ranges.of(var).is_small()
                && !program.tables.contains_key(&var)
        };
        let mut scales: BTreeMap<Var, Scale> =
            (0..program.variables.len()).map(Var).filter(is_candidate).map(|var| (var, Scale::WHOLE)).collect();
        let mut assignments = Vec::new();
        for instr in &program.code {
            match &instr.kind {
                InstrKind::Assign(place, value) => assignments.push((place.var, value)),
                InstrKind::Bind(_, place) => _ = scales.remove(&place.var),
                InstrKind::Call(_, arguments) => arguments.iter().for_each(|argument| {
                    if let Argument::Out(var) = argument {
                        scales.remove(var);
                    }
                }),
                _ => {}
            }
        }
        assignments.retain(|(var, _)| scales.contains_key(var));
        let mut numbers = program.data.iter().filter_map(|datum| datum_value(datum, false).flatten());
        let data_denominator = numbers.try_fold(1, |all, number| Some(fixed::lcm(all, fixed::ratio(number)?.1)));
        Inference {
            program,
            ranges,
            assignments,
            scales,
            floats: HashSet::default(),
            places: &program.used_as_integers() | &clamped(program),
            data_denominator,
        }
    }

    fn scale(&self, place: &Place) -> Option<Scale> {
        let range = self.ranges.of(place.var);
        self.scales
            .get(&place.var)
            .copied()
            .or((range.is_whole || !range.is_fractional && !self.floats.contains(&place.var)).then_some(Scale::WHOLE))
    }

    fn fixed(&self, value: &Expr) -> Option<Fixed> {
        Fixed::supposing(value, &|place| self.scale(place))
    }

    /// Makes each scale fine enough for all that is stored in its variable.
    fn settle(&mut self) {
        for round in 0.. {
            let mut has_changed = false;
            for index in 0..self.assignments.len() {
                let (var, value) = self.assignments[index];
                let Some(&scale) = self.scales.get(&var) else { continue };
                match self.needed(var, value, scale) {
                    Some(needed) if needed == scale => continue,
                    Some(needed) if round < MOST_ROUNDS => _ = self.scales.insert(var, needed),
                    _ => self.give_up(var),
                }
                has_changed = true;
            }
            if !has_changed || round > 2 * MOST_ROUNDS {
                return;
            }
        }
    }

    fn give_up(&mut self, var: Var) {
        if self.scales.remove(&var).is_some_and(|scale| scale.denominator > 1) || !self.ranges.of(var).is_whole {
            self.floats.insert(var);
        }
    }

    fn needed(&self, var: Var, value: &Expr, scale: Scale) -> Option<Scale> {
        let (denominator, has_wide) = match value.as_call(ops::READ_NUMBER) {
            Some(_) if value.range.is_fractional => (self.data_denominator?, false),
            _ => {
                let Fixed { numerator, denominator } = self.fixed(value)?;
                if numerator.any(&mut |node| node.as_binary(Binary::Divide).is_some()) {
                    return None;
                }
                (denominator, is_wide(&numerator))
            }
        };
        let (denominator, range) = (fixed::lcm(scale.denominator, denominator), self.ranges.of(var));
        let limit = 32767.0 / f64::from(denominator);
        // A remainder takes all values up to its divisor, and comes of a larger one.
        let divisor = value.as_remainder().and_then(|(_, divisor)| divisor.as_long());
        if denominator > 1 && divisor.is_some_and(|divisor| f64::from(divisor) > limit / 2.0) {
            return None;
        }
        let is_wide = match range.within(-limit, limit) {
            true => false,
            false if self.places.contains(&var) => {
                return (denominator <= FINEST_PLACE).then_some(Scale { denominator, is_wide: false });
            }
            false => {
                scale.is_wide
                    || has_wide
                    || denominator > FINEST_IN_A_WORD
                    || accumulates(var, value)
                    || range.is_bounded()
            }
        };
        Some(Scale { denominator, is_wide })
    }

    /// Returns whether there were any.
    fn drop_the_unprofitable(&mut self, runs: &dyn Fn(usize) -> f64) -> bool {
        let mut gains: HashMap<Var, f64> = HashMap::default();
        for (at, instr) in self.program.code.iter().enumerate() {
            let mut scaled = instr.kind.read();
            scaled.extend(instr.kind.written());
            scaled.retain(|var| self.scales.get(var).is_some_and(|&scale| scale != Scale::WHOLE));
            let is_in_integers = !scaled.is_empty() && self.is_in_integers(&instr.kind);
            for var in scaled {
                let is_whole = self.scales[&var].denominator == 1;
                let gain = match is_in_integers {
                    true if is_whole => WIDE_GAIN,
                    true => GAIN,
                    false if is_whole => -WIDE_GAIN,
                    false => -CONVERSION,
                };
                *gains.entry(var).or_default() += runs(at) * gain;
            }
        }
        let work: f64 = (0..self.program.code.len()).map(|at| runs(at) * INSTRUCTION).sum();
        let pays = |var: &Var| gains.get(var).is_some_and(|&gain| gain > LEAST_GAIN.max(LEAST_SHARE * work));
        let losers: Vec<Var> = self
            .scales
            .iter()
            .filter(|&(var, &scale)| scale != Scale::WHOLE && !pays(var))
            .map(|(&var, _)| var)
            .collect();
        losers.iter().for_each(|&var| self.give_up(var));
        !losers.is_empty()
    }

    /// Whether native code can do it without a conversion.
    fn is_in_integers(&self, kind: &InstrKind) -> bool {
        let is_plain = |numerator: &Expr| {
            !numerator.any(&mut |node| match &node.kind {
                ExprKind::Load(place) => self.scale(place).is_none() && !node.range.is_small(),
                ExprKind::Call(..) => !node.range.is_small() && node.as_call(ops::UNSCALE_WIDE).is_none(),
                _ => node.range.is_fractional && node.is_constant(),
            })
        };
        let is_word =
            |expr: &Expr| self.fixed(expr).is_some_and(|it| is_plain(&it.numerator) && !is_wide(&it.numerator));
        let is_long = |expr: &Expr| self.fixed(expr).is_some_and(|it| is_plain(&it.numerator) && is_sum(&it.numerator));
        match kind {
            InstrKind::Assign(place, value) => match self.scale(place) {
                Some(scale) if scale.is_wide => is_long(value),
                scale => scale.is_some() && is_word(value),
            },
            InstrKind::Branch { condition, .. } if matches!(condition.kind, ExprKind::Compare(..)) => {
                condition.children().all(is_long)
            }
            InstrKind::Call(op, _) => {
                op.supplied().zip(kind.expressions()).all(|(param, it)| param.kind.bounds().is_some() && is_word(it))
            }
            kind => kind.expressions().into_iter().all(is_word),
        }
    }
}

/// The variables that are both tested against a small limit and set to one.
fn clamped(program: &Program) -> HashSet<Var> {
    let is_limit =
        |value: &Expr| value.is_constant() && value.range.within(-256.0, 256.0) && !value.range.contains(0.0);
    let (mut tested, mut set) = (HashSet::default(), HashSet::default());
    for instr in &program.code {
        match &instr.kind {
            InstrKind::Assign(place, value) if is_limit(value) => _ = set.insert(place.var),
            InstrKind::Branch { condition: Expr { kind: ExprKind::Compare(_, left, right), .. }, .. }
                if is_limit(right) =>
            {
                tested.extend(if let ExprKind::Load(place) = &left.kind { Some(place.var) } else { None });
            }
            _ => {}
        }
    }
    &tested & &set
}

fn is_wide(numerator: &Expr) -> bool {
    numerator.any(&mut |node| node.as_call(ops::UNSCALE_WIDE).is_some())
}

/// Whether all that is done with wide numbers is to add them, and to multiply them by constants.
fn is_sum(numerator: &Expr) -> bool {
    match &numerator.kind {
        ExprKind::Binary(Binary::Add | Binary::Subtract, left, right) => is_sum(left) && is_sum(right),
        ExprKind::Binary(Binary::Multiply, left, right) if right.is_constant() => is_sum(left),
        _ => !is_wide(numerator) || numerator.as_call(ops::UNSCALE_WIDE).is_some(),
    }
}

/// Whether it adds more than small steps to the variable. A plain variable of which nothing is known is taken for one.
fn accumulates(var: Var, value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Binary(Binary::Add | Binary::Subtract, left, right) if value.as_remainder().is_none() => {
            let is_step =
                right.range.within(-8.0, 8.0) || right.is_leaf() && right.range.is_whole && !right.range.is_bounded();
            left.reads(var) && (!is_step || accumulates(var, left))
        }
        _ => false,
    }
}
