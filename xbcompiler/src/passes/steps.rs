//! Keeps the first of two steps, as in `Z=Z*29+71 :: Z=Z AND 1023`, out of the variable, whose range is then the smaller.

use crate::ir::{ExprKind, InstrKind, Program, Shape};

pub fn run(program: &mut Program) {
    // A handler, or a reference in the second step, could see the variable between the two.
    if program.traps_errors {
        return;
    }
    for at in 1..program.code.len() {
        let (first, second) = (&program.code[at - 1], &program.code[at]);
        let (InstrKind::Assign(place, _), InstrKind::Assign(again, value)) = (&first.kind, &second.kind) else {
            continue;
        };
        let (var, variable) = (place.var, program.variable(place.var));
        let is_plain = |var| matches!(program.variable(var).shape, Shape::Scalar | Shape::Array { .. });
        let is_step = again.var == var && value.reads(var) && first.line == second.line;
        if !is_step
            || variable.is_string
            || variable.shape != Shape::Scalar
            || !second.kind.read().into_iter().all(is_plain)
        {
            continue;
        }
        let between = program.new_temporary(false);
        if let [InstrKind::Assign(place, _), InstrKind::Assign(_, value)] =
            program.code.get_disjoint_mut([at - 1, at]).expect("they are neighbours").map(|instr| &mut instr.kind)
        {
            place.var = between;
            value.rewrite(&mut |node| match &mut node.kind {
                ExprKind::Load(place) if place.var == var => place.var = between,
                _ => {}
            });
        }
    }
}
