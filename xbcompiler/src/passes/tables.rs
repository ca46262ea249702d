//! Looks up what a function makes of a small range of whole numbers, such as `96+40*SIN(T/8)` of a counter that wraps.
//!
//! The tables are worked out here by the runtime's own routines, so they have its every digit.

use foldhash::{HashMap, HashSet};
use runtime9900::{Real, functions};

use super::counters::Counters;
use super::simplify::fold;
use crate::builtins::{Traits, ops};
use crate::ir::{
    Argument, Binary, Edits, Expr, ExprKind, Frequencies, Graph, InstrKind, Place, Program, Shape, Unary, Var, Variable,
};
use crate::ranges::{Range, Ranges};

const MOST_ENTRIES: f64 = 730.0;
/// The bytes of all tables: fewer in a program that is short of memory.
const MOST_BYTES: usize = 4096;
const FEWEST_BYTES: usize = 600;
const LARGE_PROGRAM: usize = 1000;
const LEAST_RUNS: f64 = 4.0;
/// Of an expression with its variables' definitions put in.
const MOST_NODES: usize = 60;

/// What variables are known to hold, in terms of others.
type Definitions = HashMap<Var, Expr>;

struct Tables<'a> {
    program: &'a mut Program,
    ranges: &'a mut Ranges,
    constants: Definitions,
    counters: Counters,
    /// The counters whose guessed ranges the instruction in hand relies on.
    supposed: Vec<Expr>,
    room: usize,
}

pub fn run(program: &mut Program, ranges: &mut Ranges) {
    if !program.code.iter().flat_map(|instr| instr.kind.expressions()).any(has_function) {
        return;
    }
    let graph = Graph::of(program);
    let frequencies = Frequencies::of(program, &graph);
    let runs = |at: usize| frequencies.of_block(graph.block_at(at));
    let mut hot: Vec<(usize, Definitions)> = definitions(program);
    hot.retain(|&(at, _)| runs(at) >= LEAST_RUNS);
    hot.sort_by(|a, b| runs(b.0).total_cmp(&runs(a.0)));
    let room = if program.code.len() < LARGE_PROGRAM { MOST_BYTES } else { FEWEST_BYTES };
    let (constants, counters) = (constants(program), Counters::of(program));
    let mut tables = Tables { program, ranges, constants, counters, supposed: Vec::new(), room };
    let mut edits = Edits::default();
    for (at, known) in hot {
        let mut kind = tables.program.code[at].kind.clone();
        match &mut kind {
            InstrKind::Call(op, arguments) => {
                for (param, argument) in op.supplied().zip(arguments) {
                    if let Argument::Value(value) = argument {
                        tables.look_up(value, param.kind.bounds().is_some(), &known);
                    }
                }
            }
            kind => kind.expressions_mut().into_iter().for_each(|expr| tables.look_up(expr, false, &known)),
        }
        let supposed = std::mem::take(&mut tables.supposed);
        if supposed.is_empty() {
            tables.program.code[at].kind = kind;
            continue;
        }
        let (in_full, done) = (tables.program.new_label(), tables.program.new_label());
        let rest = [kind, InstrKind::Jump(done), InstrKind::Label(in_full)];
        tables.counters.guards(&supposed, in_full).into_iter().chain(rest).for_each(|kind| edits.before(at, kind));
        edits.after(at, InstrKind::Label(done));
    }
    edits.apply(program, &graph);
}

impl Tables<'_> {
    /// Replaces the largest parts that it can.
    fn look_up(&mut self, expr: &mut Expr, is_rounded: bool, known: &Definitions) {
        if !is_costly(expr) {
            return;
        }
        let whole = put_in(&put_in(expr, known), &self.constants);
        let element = self.element(&whole, is_rounded).or_else(|| {
            let (supposed, counters) = self.counters.supposed(self.program, &whole);
            let element = if counters.is_empty() { None } else { self.element(&supposed, is_rounded) };
            element.inspect(|_| self.supposed.extend(counters))
        });
        match element {
            Some(element) => *expr = element,
            None => expr.children_mut().for_each(|child| self.look_up(child, false, known)),
        }
    }

    fn element(&mut self, expr: &Expr, is_rounded: bool) -> Option<Expr> {
        has_function(expr).then_some(())?;
        let entry = |key: Option<(&Expr, Real)>| {
            let value = evaluate(expr, key)?;
            Some(value.round_to_i16().filter(|_| is_rounded).map_or(value, Real::from))
        };
        let Some(keys) = keys(expr) else { return entry(None).map(|value| ExprKind::Number(value).into()) };
        let span = |key: &Expr| key.range.high - key.range.low;
        let key = keys.into_iter().min_by(|a, b| span(a).total_cmp(&span(b))).filter(|key| span(key) < MOST_ENTRIES)?;
        let (low, high) = (key.range.low as i16, key.range.high as i16);
        let values: Vec<Real> = (low..=high).map(|at| entry(Some((key, at.into())))).collect::<Option<_>>()?;
        let range = values.iter().map(|&value| Range::of(value)).reduce(Range::join)?;
        let var = self.table(&values, range)?;
        let index = match low {
            0 => key.clone(),
            _ => Expr {
                range: Range::whole(0.0, span(key)),
                ..Expr::binary(Binary::Subtract, key.clone(), Expr::int(low))
            },
        };
        Some(Expr { range, ..Expr::load(Place { var, subscripts: vec![index] }) })
    }

    fn table(&mut self, values: &[Real], range: Range) -> Option<Var> {
        let part = if range.is_small() { 1..2 } else { 0..4 };
        let words: Vec<u16> =
            values.iter().flat_map(|value| [value.to_slot(), vec![0; 2]].concat()[part.clone()].to_vec()).collect();
        if !self.program.tables.values().any(|made| *made == words) {
            self.room = self.room.checked_sub(2 * words.len())?;
        }
        Some(new_table(self.program, self.ranges, words, range.is_small().then_some(range)))
    }
}

/// An array of integers in a range, or of slots.
pub fn new_table(program: &mut Program, ranges: &mut Ranges, words: Vec<u16>, integers: Option<Range>) -> Var {
    // Native code takes slots that nothing stores in for integers, unless it expects fractions.
    let range = integers.unwrap_or(Range::FRACTION);
    if let Some((&var, _)) = program.tables.iter().find(|&(&var, made)| *made == words && ranges.of(var) == range) {
        return var;
    }
    let count = if integers.is_some() { words.len() } else { words.len() / 4 };
    let (var, shape) = (Var(program.variables.len()), Shape::Array { lowest: 0, highest: vec![count as u16 - 1] });
    program.variables.push(Variable { name: String::new(), sub: None, is_string: false, shape });
    program.tables.insert(var, words);
    ranges.add(var, range);
    var
}

fn has_function(expr: &Expr) -> bool {
    expr.any(&mut |node| matches!(&node.kind, ExprKind::Call(op, _) if op.is(Traits::ELEMENTARY)))
}

/// Whether it works on fractions, rather than only fetching or rounding one.
fn is_costly(expr: &Expr) -> bool {
    has_function(expr) || expr.any(&mut |node| matches!(node.kind, ExprKind::Binary(..)) && !node.range.is_whole)
}

/// The integer parts of which each alone decides its value. `None` if it is constant.
fn keys(expr: &Expr) -> Option<Vec<&Expr>> {
    let mut keys = match &expr.kind {
        ExprKind::Number(_) => return None,
        ExprKind::Load(_) | ExprKind::Text(_) => Vec::new(),
        ExprKind::Call(op, _) if !op.is(Traits::ELEMENTARY) && *op != ops::SETTLE => Vec::new(),
        _ => (expr.children().filter_map(keys))
            .reduce(|all, its| all.into_iter().filter(|key| its.contains(key)).collect())?,
    };
    if expr.range.is_small() && expr.is_repeatable() && !expr.may_warn() && !has_function(expr) {
        keys.push(expr);
    }
    Some(keys)
}

/// With the key at a value. `None` if the program would get an error or a warning.
fn evaluate(expr: &Expr, key: Option<(&Expr, Real)>) -> Option<Real> {
    let of = |expr: &Expr| evaluate(expr, key);
    match &expr.kind {
        _ if let Some((_, value)) = key.filter(|(key, _)| *key == expr) => Some(value),
        ExprKind::Number(value) => Some(*value),
        ExprKind::Unary(Unary::Abs, value) => Some(of(value)?.abs()),
        ExprKind::Unary(Unary::Floor, value) => Some(of(value)?.floor()),
        ExprKind::Unary(Unary::Sign, value) => Some((of(value)?.cmp(&Real::ZERO) as i16).into()),
        ExprKind::Round(value, _) => of(value)?.round_to_i16().map(Real::from),
        ExprKind::Compare(relation, left, right) => {
            Some((-i16::from(relation.holds(of(left)?.cmp(&of(right)?)))).into())
        }
        ExprKind::Binary(op, left, right) => {
            let (a, b) = (of(left)?, of(right)?);
            match op {
                Binary::FloorDivide => fold(Binary::Divide, a, b).map(Real::floor),
                Binary::Max => Some(a.max(b)),
                Binary::Min => Some(a.min(b)),
                Binary::And => Some((a.to_i16()? & b.to_i16()?).into()),
                Binary::Or => Some((a.to_i16()? | b.to_i16()?).into()),
                Binary::Xor => Some((a.to_i16()? ^ b.to_i16()?).into()),
                _ => fold(*op, a, b),
            }
        }
        ExprKind::Call(op, arguments) => {
            functions::call(op.routine, &arguments.iter().map(of).collect::<Option<Vec<_>>>()?).ok()
        }
        ExprKind::Load(_) | ExprKind::Text(_) => None,
    }
}

fn put_in(expr: &Expr, definitions: &Definitions) -> Expr {
    let mut expr = expr.clone();
    expr.rewrite(&mut |node| {
        // A constant variable is still 0 until it is set.
        let is_set = |value: &&Expr| !value.is_constant() || !node.range.contains(0.0);
        if let Some(value) = node.as_var().and_then(|var| definitions.get(&var)).filter(is_set) {
            *node = value.clone();
        }
    });
    expr
}

/// The variables that a reference may change.
pub fn bound(program: &Program) -> HashSet<Var> {
    let ends = |kind: &InstrKind| if let InstrKind::Bind(from, to) = kind { vec![*from, to.var] } else { Vec::new() };
    program.code.iter().flat_map(|instr| ends(&instr.kind)).collect()
}

/// Those that are only ever given one number.
fn constants(program: &Program) -> Definitions {
    let (mut constants, mut others) = (Definitions::default(), bound(program));
    for instr in &program.code {
        match &instr.kind {
            InstrKind::Assign(place, value)
                if value.is_constant() && constants.entry(place.var).or_insert_with(|| value.clone()) == value => {}
            kind => others.extend(kind.written()),
        }
    }
    constants.retain(|var, _| !others.contains(var) && program.variable(*var).shape == Shape::Scalar);
    constants
}

/// Each instruction that works on fractions, with the fractions that the statements just before it have defined.
fn definitions(program: &Program) -> Vec<(usize, Definitions)> {
    let (mut found, mut known, bound) = (Vec::new(), Definitions::default(), bound(program));
    let is_own = |var: Var| !bound.contains(&var) && !program.variable(var).is_string;
    for (at, instr) in program.code.iter().enumerate() {
        let kind = &instr.kind;
        if kind.expressions().into_iter().any(is_costly) {
            found.push((at, known.clone()));
        }
        let mut defined = None;
        match kind {
            InstrKind::Assign(place, value) if place.subscripts.is_empty() && !value.range.is_whole => {
                let (value, mut nodes) = (put_in(value, &known), 0);
                let is_tied = value.any(&mut |node| {
                    nodes += 1;
                    matches!(&node.kind, ExprKind::Load(read) if read.var == place.var || !is_own(read.var))
                        || matches!(&node.kind, ExprKind::Call(op, _) if op.has_effects())
                });
                if is_own(place.var) && !is_tied && nodes <= MOST_NODES {
                    defined = Some((place.var, value));
                }
            }
            InstrKind::Assign(..) | InstrKind::Call(..) | InstrKind::Branch { .. } => {}
            _ => known.clear(),
        }
        for written in kind.written() {
            known.retain(|&var, value| var != written && !value.reads(written));
        }
        known.extend(defined);
    }
    found
}
