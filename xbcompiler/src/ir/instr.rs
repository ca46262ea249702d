//! Instructions, and what each reads, writes and leads to.

use super::{Binary, Exit, Expr, ExprKind, Place, Var};
use crate::builtins::{Effects, Op};
use crate::syntax::ast::LineNumber;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub usize);

#[derive(Clone, Debug)]
pub struct Instr {
    pub kind: InstrKind,
    pub line: LineNumber,
}

#[derive(Clone, Debug)]
pub enum InstrKind {
    Label(Label),
    /// Starts a statement, in a program that traps errors. RETURN NEXT goes on at `resume`.
    Statement {
        resume: Label,
    },
    Assign(Place, Expr),
    Call(&'static Op, Vec<Argument>),
    /// Points a reference parameter at a place, or at a whole array.
    Bind(Var, Place),
    /// Moves the DATA pointer to an item.
    Restore(usize),
    Jump(Label),
    /// Jumps if the condition's being other than 0 equals `when`.
    Branch {
        condition: Expr,
        when: bool,
        target: Label,
    },
    Switch {
        selector: Expr,
        targets: Vec<Label>,
        is_call: bool,
    },
    Gosub(Label),
    Return,
    Leave(Exit),
    /// RUN with a line number.
    Restart(Label),
    /// Until the loops are resolved. `skip` follows the loop's textual NEXT.
    For {
        counter: Var,
        start: Expr,
        limit: Expr,
        step: Expr,
        skip: Label,
    },
    Next(Var),
    /// Until the SUBs' parameters are resolved.
    CallSub(usize, Vec<Passed>),
}

#[derive(Clone, Debug)]
pub enum Argument {
    Value(Expr),
    /// A scalar that gets a result.
    Out(Var),
    /// An error handler.
    Label(Label),
}

#[derive(Clone, Debug)]
pub enum Passed {
    Value(Expr),
    Place(Place),
    Array(Var),
}

macro_rules! expressions {
    ($kind:expr, $iter:ident) => {
        match $kind {
            InstrKind::Assign(place, value) => place.subscripts.$iter().chain([value]).collect(),
            InstrKind::Bind(_, place) => place.subscripts.$iter().collect(),
            InstrKind::Branch { condition: value, .. } | InstrKind::Switch { selector: value, .. } => vec![value],
            InstrKind::For { start, limit, step, .. } => vec![start, limit, step],
            InstrKind::Call(_, arguments) => (arguments.$iter())
                .filter_map(|argument| if let Argument::Value(value) = argument { Some(value) } else { None })
                .collect(),
            InstrKind::CallSub(_, arguments) => (arguments.$iter())
                .flat_map(|argument| match argument {
                    Passed::Value(value) => vec![value],
                    Passed::Place(place) => place.subscripts.$iter().collect(),
                    Passed::Array(_) => Vec::new(),
                })
                .collect(),
            _ => Vec::new(),
        }
    };
}

impl InstrKind {
    pub fn call(op: &'static Op, values: impl IntoIterator<Item = Expr>) -> InstrKind {
        InstrKind::Call(op, values.into_iter().map(Argument::Value).collect())
    }

    /// The constant that it adds to its variable.
    pub fn step(&self) -> Option<i16> {
        let InstrKind::Assign(place, value) = self else { return None };
        match &value.kind {
            ExprKind::Binary(Binary::Add, first, step) if first.as_var() == Some(place.var) => step.as_int(),
            ExprKind::Binary(Binary::Subtract, first, step) if first.as_var() == Some(place.var) => {
                step.as_int()?.checked_neg()
            }
            _ => None,
        }
    }

    /// Its expressions, in the order of their evaluation.
    pub fn expressions(&self) -> Vec<&Expr> {
        expressions!(self, iter)
    }

    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        expressions!(self, iter_mut)
    }

    /// The variables and arrays that it assigns to, leaving aside what it calls.
    pub fn written(&self) -> Vec<Var> {
        match self {
            InstrKind::Assign(place, _) => vec![place.var],
            InstrKind::For { counter, .. } | InstrKind::Next(counter) => vec![*counter],
            InstrKind::Call(_, arguments) => (arguments.iter())
                .filter_map(|argument| if let Argument::Out(var) = argument { Some(*var) } else { None })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Those of all the routines that it calls, subroutines aside.
    pub fn effects(&self) -> Effects {
        let mut effects = if let InstrKind::Call(op, _) = self { op.effects } else { Effects::empty() };
        for expr in self.expressions() {
            expr.each(&mut |node| {
                if let ExprKind::Call(op, _) = node.kind {
                    effects |= op.effects;
                }
            });
        }
        effects
    }

    /// The variables and arrays that it may read. A routine may look at the word that it is given for a result.
    pub fn read(&self) -> Vec<Var> {
        let mut read = match self {
            InstrKind::Bind(_, place) => vec![place.var],
            InstrKind::Call(..) | InstrKind::Next(_) => self.written(),
            InstrKind::CallSub(_, arguments) => (arguments.iter())
                .filter_map(|argument| match argument {
                    Passed::Place(Place { var, .. }) | Passed::Array(var) => Some(*var),
                    Passed::Value(_) => None,
                })
                .collect(),
            _ => Vec::new(),
        };
        for expr in self.expressions() {
            expr.each(&mut |node| {
                if let ExprKind::Load(place) = &node.kind {
                    read.push(place.var);
                }
            });
        }
        read
    }

    /// Changes every variable that it names.
    pub fn rename(&mut self, rename: impl Fn(&mut Var)) {
        for expr in self.expressions_mut() {
            expr.rewrite(&mut |node| {
                if let ExprKind::Load(place) = &mut node.kind {
                    rename(&mut place.var);
                }
            });
        }
        match self {
            InstrKind::Assign(place, _) | InstrKind::Bind(_, place) => rename(&mut place.var),
            InstrKind::For { counter, .. } | InstrKind::Next(counter) => rename(counter),
            InstrKind::Call(_, arguments) => arguments.iter_mut().for_each(|argument| {
                if let Argument::Out(var) = argument {
                    rename(var);
                }
            }),
            InstrKind::CallSub(_, arguments) => arguments.iter_mut().for_each(|argument| match argument {
                Passed::Place(Place { var, .. }) | Passed::Array(var) => rename(var),
                Passed::Value(_) => {}
            }),
            _ => {}
        }
    }

    pub fn is_call_of(&self, wanted: &Op) -> bool {
        matches!(self, InstrKind::Call(op, _) if *op == wanted)
    }

    pub fn reads(&self, var: Var) -> bool {
        self.expressions().iter().any(|expr| expr.reads(var))
    }

    /// Every label that it names, other than by being one.
    pub fn labels_mut(&mut self) -> Vec<&mut Label> {
        match self {
            InstrKind::Statement { resume: label }
            | InstrKind::Jump(label)
            | InstrKind::Branch { target: label, .. }
            | InstrKind::Gosub(label)
            | InstrKind::Restart(label)
            | InstrKind::For { skip: label, .. } => vec![label],
            InstrKind::Switch { targets, .. } => targets.iter_mut().collect(),
            InstrKind::Call(_, arguments) => (arguments.iter_mut())
                .filter_map(|argument| if let Argument::Label(label) = argument { Some(label) } else { None })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Where it may jump, calls aside.
    pub fn jumps(&self) -> &[Label] {
        match self {
            InstrKind::Jump(label) | InstrKind::Branch { target: label, .. } | InstrKind::For { skip: label, .. } => {
                std::slice::from_ref(label)
            }
            InstrKind::Switch { targets, is_call: false, .. } => targets,
            _ => &[],
        }
    }

    pub fn calls(&self) -> &[Label] {
        match self {
            InstrKind::Gosub(label) => std::slice::from_ref(label),
            InstrKind::Switch { targets, is_call: true, .. } => targets,
            _ => &[],
        }
    }

    /// A place where it lets control arrive with nothing known: a handler, a restart, or RETURN NEXT.
    pub fn opens(&self) -> Option<Label> {
        match self {
            InstrKind::Restart(label) | InstrKind::Statement { resume: label } => Some(*label),
            InstrKind::Call(_, arguments) => arguments.iter().find_map(|argument| match argument {
                Argument::Label(label) => Some(*label),
                _ => None,
            }),
            _ => None,
        }
    }

    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            InstrKind::Jump(_)
                | InstrKind::Switch { is_call: false, .. }
                | InstrKind::Return
                | InstrKind::Leave(_)
                | InstrKind::Restart(_)
        )
    }

    /// Labels and statement marks do nothing when they run.
    pub fn is_mark(&self) -> bool {
        matches!(self, InstrKind::Label(_) | InstrKind::Statement { .. })
    }
}
