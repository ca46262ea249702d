//! The intermediate form as text.

use std::fmt;

use super::{Argument, Expr, ExprKind, InstrKind, Label, Place, Program, Var};

impl Program {
    pub fn name_of(&self, var: Var) -> String {
        let variable = self.variable(var);
        match variable.sub {
            _ if variable.name.is_empty() => format!("t{}", var.0),
            Some(sub) => format!("{}.{}", self.subs[sub].name, variable.name),
            None => variable.name.clone(),
        }
    }

    fn list<'a>(&self, values: impl IntoIterator<Item = &'a Expr>) -> String {
        values.into_iter().map(|value| self.expr_text(value)).collect::<Vec<_>>().join(", ")
    }

    fn place_text(&self, place: &Place) -> String {
        match place.subscripts.is_empty() {
            true => self.name_of(place.var),
            false => format!("{}[{}]", self.name_of(place.var), self.list(&place.subscripts)),
        }
    }

    fn expr_text(&self, expr: &Expr) -> String {
        let function = match &expr.kind {
            ExprKind::Number(value) => return value.to_f64().to_string(),
            ExprKind::Text(text) => return format!("\"{}\"", text.escape_ascii()),
            ExprKind::Load(place) => return self.place_text(place),
            ExprKind::Unary(op, _) => format!("{op:?}"),
            ExprKind::Binary(op, ..) => format!("{op:?}"),
            ExprKind::Compare(relation, ..) => format!("{relation:?}"),
            ExprKind::Round(..) => "Round".into(),
            ExprKind::Call(op, _) => op.routine.into(),
        };
        format!("{function}({})", self.list(expr.children()))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "L_{}", self.0)
    }
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for instr in &self.code {
            let text = match &instr.kind {
                InstrKind::Label(label) => format!("{label}:"),
                InstrKind::Statement { resume } => format!("statement, then {resume}"),
                InstrKind::Assign(place, value) => {
                    format!("{} = {}  ; {}", self.place_text(place), self.expr_text(value), value.range)
                }
                InstrKind::Call(op, arguments) => {
                    let arguments = arguments.iter().map(|argument| match argument {
                        Argument::Value(value) => self.expr_text(value),
                        Argument::Out(var) => format!("out {}", self.name_of(*var)),
                        Argument::Label(label) => label.to_string(),
                    });
                    format!("{}({})", op.routine, arguments.collect::<Vec<_>>().join(", "))
                }
                InstrKind::Bind(var, place) => format!("{} is {}", self.name_of(*var), self.place_text(place)),
                InstrKind::Restore(item) => format!("restore {item}"),
                InstrKind::Jump(label) => format!("jump {label}"),
                InstrKind::Branch { condition, when, target } => {
                    format!("{} {} jump {target}", if *when { "if" } else { "unless" }, self.expr_text(condition))
                }
                InstrKind::Switch { selector, targets, is_call } => {
                    let targets: Vec<_> = targets.iter().map(Label::to_string).collect();
                    let verb = if *is_call { "gosub" } else { "jump" };
                    format!("on {} {verb} {}", self.expr_text(selector), targets.join(", "))
                }
                InstrKind::Gosub(label) => format!("gosub {label}"),
                InstrKind::Return => "return".into(),
                InstrKind::Leave(exit) => exit.routine().into(),
                InstrKind::Restart(label) => format!("restart {label}"),
                InstrKind::For { counter, start, limit, step, .. } => {
                    format!("for {} = {}", self.name_of(*counter), self.list([start, limit, step]))
                }
                InstrKind::Next(counter) => format!("next {}", self.name_of(*counter)),
                InstrKind::CallSub(sub, _) => format!("call {}", self.subs[*sub].name),
            };
            writeln!(f, "{:5} {text}", self.source_line(instr))?;
        }
        Ok(())
    }
}
