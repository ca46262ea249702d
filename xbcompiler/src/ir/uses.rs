//! Which variables a program uses as small integers, whatever is proved of them.

use foldhash::HashSet;

use super::{Argument, Binary, Expr, ExprKind, InstrKind, Program, Var};

impl Program {
    /// Those that are added up into subscripts, selectors and bounded arguments.
    pub fn used_as_integers(&self) -> HashSet<Var> {
        let mut used = HashSet::default();
        let mut note = |expr: &Expr| summands(expr, &mut used);
        for instr in &self.code {
            match &instr.kind {
                InstrKind::Assign(place, _) => place.subscripts.iter().for_each(&mut note),
                InstrKind::Switch { selector, .. } => note(selector),
                InstrKind::Call(op, arguments) => {
                    for (param, argument) in op.supplied().zip(arguments) {
                        if let (Some(_), Argument::Value(value)) = (param.kind.bounds(), argument) {
                            note(value);
                        }
                    }
                }
                _ => {}
            }
            for expr in instr.kind.expressions() {
                expr.each(&mut |node| match &node.kind {
                    ExprKind::Load(_) | ExprKind::Round(..) => node.children().for_each(&mut note),
                    ExprKind::Call(op, arguments) => {
                        let bounded = op.supplied().zip(arguments).filter(|(param, _)| param.kind.bounds().is_some());
                        bounded.for_each(|(_, value)| note(value));
                    }
                    _ => {}
                });
            }
        }
        used
    }
}

fn summands(expr: &Expr, found: &mut HashSet<Var>) {
    match &expr.kind {
        ExprKind::Load(place) => drop(found.insert(place.var)),
        ExprKind::Binary(Binary::Add | Binary::Subtract | Binary::Multiply, ..) => {
            expr.children().for_each(|child| summands(child, found))
        }
        _ => {}
    }
}
