//! A whole program: its code, and all that the passes have settled about it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Binary, Expr, ExprKind, Instr, InstrKind, Label, Place, Shape, Var, Variable, fixed};
use crate::builtins::{Effects, ops};
use crate::syntax::ast::{Dialect, LineNumber};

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

    /// Whether any text that may name a device is not known to name another.
    pub fn may_use_cassette(&self) -> bool {
        let may_name_it = |value: &Expr| match &value.kind {
            ExprKind::Text(name) => name.starts_with(b"CS"),
            _ => self.is_string(value),
        };
        self.code.iter().any(|instr| match instr.kind {
            InstrKind::Call(op, _) if op.may(Effects::OUTSIDE) && op != ops::FILE_PRINT_STRING => {
                instr.kind.expressions().into_iter().any(may_name_it)
            }
            _ => false,
        })
    }

    /// Whether those from [`Inlined::FIRST_LINE`] on can stand for copies.
    pub fn has_spare_line_numbers(&self) -> bool {
        !self.inlined.is_empty() || self.code.iter().all(|instr| instr.line < Inlined::FIRST_LINE)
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
