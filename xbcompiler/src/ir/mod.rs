//! The intermediate form: one flat list of instructions over variables and expression trees.
//!
//! An expression never changes a variable. Calls of SUBs and DEFs are assignments around a `Gosub`.

mod edits;
mod exit;
mod expr;
pub mod fixed;
mod flow;
mod frequencies;
mod graph;
mod liveness;
mod print;
mod uses;

use std::collections::{BTreeMap, BTreeSet};

pub use edits::Edits;
pub use exit::{Exit, XbError};
pub use expr::{Binary, Expr, ExprKind, Place, Relation, Unary};
pub use flow::Flow;
pub use frequencies::Frequencies;
pub use graph::{Block, BlockId, Graph, Loop, LoopId};

use crate::builtins::{Effects, Op};
use crate::syntax::ast::{Dialect, LineNumber};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub usize);

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub code: Vec<Instr>,
    pub variables: Vec<Variable>,
    pub label_count: usize,
    pub data: Vec<Datum>,
    pub subs: Vec<Sub>,
    /// The bodies of DEFs follow this label, after all other code.
    pub defs: Option<Label>,
    /// Names that switch parts of the runtime on.
    pub flags: BTreeSet<&'static str>,
    /// The routines whose quick variants are linked, where there is no room for them all.
    pub quick_routines: BTreeSet<&'static str>,
    /// Numbers that the runtime needs, by their names there.
    pub constants: BTreeMap<&'static str, u16>,
    /// The position of each statement's first instruction. It holds until the first pass changes the code.
    pub statement_starts: Vec<usize>,
    pub pacing: Option<crate::Pacing>,
    pub linked: crate::linked::LinkedCode,
    /// Which interpreter it behaves as. Only `TiBasic` is not Extended BASIC.
    pub dialect: Dialect,
    pub integer_dialect: bool,
    pub traps_errors: bool,
    /// Whether the thread keeps repeated runs of operations once, which is smaller and slower.
    pub shares_phrases: bool,
    pub last_character: u8,
    /// Each with the line of its DEF.
    pub def_parameters: Vec<(Var, LineNumber)>,
    /// The numbers that may be lines of a program that RUNL1 goes to.
    pub chained_lines: BTreeSet<LineNumber>,
    /// What the line numbers from [`Inlined::FIRST_LINE`] on stand for, if there are any.
    pub inlined: Vec<Inlined>,
    /// The variables that hold short decimals or long sums as integers.
    pub scales: BTreeMap<Var, fixed::Scale>,
    /// The strings that may be pointed at each other's text.
    pub shared_strings: BTreeSet<Var>,
    /// The words of the arrays that the compiler has filled, which nothing changes.
    pub tables: BTreeMap<Var, Vec<u16>>,
    /// These three are as in [`crate::Options`].
    pub optimisation: crate::Optimisation,
    pub line_runs: BTreeMap<LineNumber, u64>,
    pub is_for_debugging: bool,
}

/// A line of a subroutine that has been copied into its caller.
#[derive(Clone, Debug, Default)]
pub struct Inlined {
    pub line: LineNumber,
    /// The lines of the calls, the outermost first.
    pub callers: Vec<LineNumber>,
    /// Its SUB's parameters that have become the variables that were passed.
    pub aliases: Vec<(Var, Var)>,
}

impl Inlined {
    pub const FIRST_LINE: LineNumber = 0x8000;
    /// Few enough for the runtime's table of their callers.
    pub const MOST: usize = 2000;
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty for one of the compiler's own.
    pub name: String,
    /// The SUB that it belongs to.
    pub sub: Option<usize>,
    pub is_string: bool,
    pub shape: Shape,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar,
    Array {
        lowest: u16,
        highest: Vec<u16>,
    },
    /// A parameter that holds the address of its caller's variable.
    Reference,
    /// A parameter that holds the descriptor of its caller's array.
    ArrayReference {
        dimensions: usize,
    },
}

#[derive(Clone, Debug)]
pub struct Sub {
    pub name: String,
    pub first_line: LineNumber,
    pub entry: Label,
    pub parameters: Vec<Var>,
}

#[derive(Clone, Debug)]
pub struct Datum {
    pub text: Vec<u8>,
    pub quoted: bool,
    pub line: LineNumber,
    /// No item, but the end of one chained program's DATA.
    pub is_end: bool,
}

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

impl Program {
    pub fn new_label(&mut self) -> Label {
        self.label_count += 1;
        Label(self.label_count - 1)
    }

    pub fn new_temporary(&mut self, is_string: bool) -> Var {
        self.variables.push(Variable { name: String::new(), sub: None, is_string, shape: Shape::Scalar });
        Var(self.variables.len() - 1)
    }

    pub fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.0]
    }

    pub fn add_inlined(&mut self, inlined: Inlined) -> LineNumber {
        self.inlined.push(inlined);
        Inlined::FIRST_LINE + (self.inlined.len() - 1) as LineNumber
    }

    /// What an instruction's line number stands for.
    pub fn origin(&self, line: LineNumber) -> Inlined {
        let inlined = line.checked_sub(Inlined::FIRST_LINE).and_then(|index| self.inlined.get(usize::from(index)));
        inlined.cloned().unwrap_or(Inlined { line, ..Inlined::default() })
    }

    /// The line of the source that an instruction comes from.
    pub fn source_line(&self, instr: &Instr) -> LineNumber {
        self.origin(instr.line).line
    }

    /// Whether it has a bare RANDOMIZE, after which RND comes from the quick generator.
    pub fn is_stirred(&self) -> bool {
        self.code.iter().any(|instr| instr.kind.is_call_of(crate::builtins::ops::RANDOMIZE))
    }

    /// Whether nothing of this instruction's line runs before it.
    pub fn starts_line(&self, at: usize) -> bool {
        let before = self.code[..at].iter().rfind(|instr| !instr.kind.is_mark());
        before.is_none_or(|before| before.line != self.code[at].line)
    }

    pub fn is_string(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Text(_) => true,
            ExprKind::Load(place) => self.variable(place.var).is_string,
            ExprKind::Call(op, _) => op.gives_string(),
            _ => false,
        }
    }

    /// Whether evaluating it can neither fail, warn nor change anything. Needs the ranges.
    pub fn is_harmless(&self, expr: &Expr) -> bool {
        !expr.any(&mut |node| match &node.kind {
            ExprKind::Number(_) | ExprKind::Text(_) | ExprKind::Compare(..) | ExprKind::Unary(..) => false,
            ExprKind::Load(place) => !self.is_within_bounds(place),
            ExprKind::Round(value, _) => !value.range.rounds_to_small(),
            ExprKind::Binary(Binary::Divide | Binary::FloorDivide, _, divisor) if divisor.range.contains(0.0) => true,
            ExprKind::Binary(..) => !node.range.is_bounded(),
            ExprKind::Call(op, arguments) => !op.is_pure() || !op.accepts(arguments),
        })
    }

    /// Whether the subscripts are proved good.
    pub fn is_within_bounds(&self, place: &Place) -> bool {
        match &self.variable(place.var).shape {
            Shape::Array { lowest, highest } => (place.subscripts.iter().zip(highest))
                .all(|(subscript, &highest)| subscript.range.within(f64::from(*lowest), f64::from(highest))),
            _ => place.subscripts.is_empty(),
        }
    }
}

impl Shape {
    pub fn element_count(&self) -> usize {
        match self {
            Shape::Array { lowest, highest } => {
                highest.iter().fold(1, |count: usize, &top| count.saturating_mul(usize::from(top - lowest) + 1))
            }
            _ => 1,
        }
    }

    pub fn dimensions(&self) -> usize {
        match self {
            Shape::Array { highest, .. } => highest.len(),
            Shape::ArrayReference { dimensions } => *dimensions,
            Shape::Scalar | Shape::Reference => 0,
        }
    }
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
