//! Moves the largest arrays of numbers into a pool, of which any part can lie in video memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::builtins::ops;
use crate::ir::{Argument, Expr, ExprKind, InstrKind, Place, Program, Shape, Var};
use crate::ranges::Range;
use crate::storage::{Form, Storage};

const SLOT: usize = 8;
/// An offset in the pool is a word.
const LARGEST: usize = 0xFFF8;

#[derive(Clone, Debug, Default)]
pub struct Pool {
    /// Where each array starts, in bytes.
    pub offsets: BTreeMap<Var, usize>,
    pub size: usize,
}

/// The program with arrays of at least `bytes` in its pool, or as many as can go there. `None` if none can.
pub fn pooled(storage: &Storage, bytes: usize) -> Option<(Program, Pool)> {
    let mut program = storage.program.clone();
    let (mut named, mut barred) = (HashSet::default(), HashSet::from_iter(program.tables.keys().copied()));
    for instr in &program.code {
        match &instr.kind {
            InstrKind::Bind(_, place) => drop(barred.insert(place.var)),
            InstrKind::Assign(place, _) => drop(named.insert(place.var)),
            _ => {}
        }
        for expr in instr.kind.expressions() {
            expr.each(&mut |node| {
                if let ExprKind::Load(place) = &node.kind {
                    let is_plain = !place.subscripts.is_empty() && !node.range.is_small();
                    if is_plain { &mut named } else { &mut barred }.insert(place.var);
                }
            });
        }
    }
    let is_array = |var: &Var| matches!(program.variable(*var).shape, Shape::Array { .. });
    let mut arrays: Vec<Var> =
        named.difference(&barred).copied().filter(|var| is_array(var) && storage.form(*var) == Form::Slot).collect();
    arrays.sort_by_key(|&var| (Reverse(storage.size(var)), var));
    let mut pool = Pool::default();
    for var in arrays {
        if pool.size < bytes && storage.size(var) <= LARGEST - pool.size {
            pool.offsets.insert(var, pool.size);
            pool.size += storage.size(var);
        }
    }

    let element = |place: &Place| {
        let first = Expr::int((pool.offsets.get(&place.var)? / SLOT) as i16);
        let dimensions = place.subscripts.iter().zip(storage.dimensions(place.var));
        let index = dimensions.fold(Expr::int(0), |so_far, (subscript, [lowest, count, _])| {
            let arguments = [so_far, subscript.clone(), Expr::int(lowest as i16), Expr::int(count as i16)];
            Expr { range: Range::whole(0.0, (LARGEST / SLOT) as f64), ..Expr::call(ops::POOL_INDEX, arguments) }
        });
        Some([index, first])
    };
    for instr in &mut program.code {
        for expr in instr.kind.expressions_mut() {
            expr.rewrite(&mut |node| {
                if let ExprKind::Load(place) = &node.kind
                    && let Some(arguments) = element(place)
                {
                    node.kind = ExprKind::Call(ops::POOL_FETCH, arguments.into());
                }
            });
        }
        if let InstrKind::Assign(place, value) = &instr.kind
            && let Some([index, first]) = element(place)
        {
            instr.kind = InstrKind::Call(ops::POOL_STORE, [index, first, value.clone()].map(Argument::Value).into());
        }
    }
    (pool.size > 0).then_some((program, pool))
}
