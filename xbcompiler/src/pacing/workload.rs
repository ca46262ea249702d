//! Breaks each instruction, as it was lowered, into the things that take an interpreter time.

use foldhash::{HashMap, HashSet};

use super::perception::argument_for;
use crate::builtins::{Effects, Machine, Op, Role, Size, Term, ops};
use crate::ir::{Argument, Binary, Expr, ExprKind, Graph, InstrKind, Label, Passed, Place, Program, Unary, Var};
use crate::syntax::ast::LineNumber;

/// For a count, or a string's length, of which nothing is known.
const USUAL_EXTENT: f64 = 6.0;
const ROW_LENGTH: f64 = 28.0;

/// How far into the interpreter's list of subprograms one lies, from each end.
#[derive(Clone, Copy, Default)]
struct Rank {
    older: f64,
    newer: f64,
}

pub struct Workload<'a> {
    program: &'a Program,
    graph: &'a Graph,
    /// The names of each variable's scope that are newer than it, and those of them that are as long.
    names: Vec<[f64; 2]>,
    subprograms: HashMap<&'a str, Rank>,
    lines: Vec<LineNumber>,
    /// The mean length of what each string is given.
    lengths: HashMap<Var, f64>,
    datum_length: f64,
    /// The variables that are assigned something that doesn't depend on themselves.
    given_a_value: HashSet<Var>,
}

pub type Terms = Vec<(Term, f64)>;

impl<'a> Workload<'a> {
    pub fn of(program: &'a Program, graph: &'a Graph) -> Workload<'a> {
        let mut lines: Vec<LineNumber> = program.code.iter().map(|instr| instr.line).collect();
        lines.sort_unstable();
        lines.dedup();
        let given = |kind: &'a InstrKind| kind.written().into_iter().filter(move |&var| !kind.reads(var));
        let texts = program
            .data
            .iter()
            .filter(|datum| datum.text.first().is_some_and(|first| datum.quoted || !first.is_ascii_digit()));
        let mut workload = Workload {
            program,
            graph,
            names: newer_names(program),
            subprograms: HashMap::default(),
            lines,
            lengths: HashMap::default(),
            datum_length: mean(texts.map(|datum| datum.text.len() as f64)),
            given_a_value: program.code.iter().flat_map(|instr| given(&instr.kind)).collect(),
        };
        workload.rank_subprograms();
        workload.estimate_lengths();
        workload
    }

    pub fn cycles(&self, at: usize, machine: Machine) -> f64 {
        self.terms(at).into_iter().map(|(term, count)| machine.cycles(term) * count).sum()
    }

    pub fn terms(&self, at: usize) -> Terms {
        let (code, mut terms) = (&self.program.code, Terms::new());
        let once = |terms: &mut Terms, name| terms.push((Term::Once(name), 1.0));
        let kind = &code[at].kind;
        let starts_statement = self.program.statement_starts.binary_search(&at).is_ok();
        if starts_statement {
            once(&mut terms, "statement");
        }
        match kind {
            InstrKind::Label(_) if self.starts_line(at) && self.starts_line(at + 1) => once(&mut terms, "remark"),
            InstrKind::Label(_) if self.starts_line(at) => once(&mut terms, "line"),
            InstrKind::Assign(place, _) if self.program.variable(place.var).name.is_empty() => {}
            InstrKind::Assign(place, value) => {
                self.access(place, &mut terms);
                match self.program.variable(place.var).is_string {
                    true => {
                        terms.extend([(Term::Once("store text"), 1.0), (Term::Each("store text"), self.length(value))])
                    }
                    false => once(&mut terms, "store"),
                }
            }
            InstrKind::For { counter, .. } | InstrKind::Next(counter) => {
                once(&mut terms, if matches!(kind, InstrKind::Next(_)) { "next" } else { "for" });
                self.access(&(*counter).into(), &mut terms);
            }
            InstrKind::Jump(target) => self.search(*target, &mut terms),
            InstrKind::Branch { .. } => once(&mut terms, "if"),
            InstrKind::Gosub(target) => {
                once(&mut terms, if self.starts_line(self.graph.position(*target)) { "gosub" } else { "def" });
                self.search(*target, &mut terms);
            }
            InstrKind::Switch { targets, is_call, .. } => {
                once(&mut terms, if *is_call { "on gosub" } else { "on goto" });
                if let Some(&middle) = targets.get(targets.len() / 2) {
                    self.search(middle, &mut terms);
                }
            }
            InstrKind::Restore(item) => {
                let line = self.program.data.get(*item).map_or(0, |datum| datum.line);
                let [earlier, later] = self.lines_around(line);
                terms.extend([("restore", 1.0), ("line before data", earlier), ("line after data", later)].map(named));
            }
            InstrKind::Call(op, _) if op.may(Effects::ENDS_ROW) && self.is_aimed(at) => once(&mut terms, "next row"),
            InstrKind::Call(op, arguments) => {
                self.routine(op, &kind.expressions(), &mut terms);
                for argument in arguments {
                    if let Argument::Out(var) = argument {
                        self.access(&(*var).into(), &mut terms);
                    }
                }
            }
            InstrKind::CallSub(_, arguments) => {
                once(&mut terms, "sub");
                for argument in arguments {
                    once(&mut terms, "sub argument");
                    if let Passed::Place(place) = argument {
                        self.access(place, &mut terms);
                    }
                }
            }
            _ => {}
        }
        // The later groups of one CALL don't look its name up again.
        if let Some(rank) = self.subprogram(kind).filter(|_| starts_statement).map(|name| self.subprograms[name]) {
            terms.extend([("call", 1.0), ("older call", rank.older), ("newer call", rank.newer)].map(named));
        }
        for expr in kind.expressions() {
            expr.each(&mut |node| self.node(node, &mut terms));
        }
        terms
    }

    /// The extent of a call, where only the running program knows it: its term, a way to find it, and the estimate.
    pub fn unknown_extent(&self, at: usize) -> Option<(Term, Expr, f64)> {
        let kind = &self.program.code[at].kind;
        let InstrKind::Call(op, _) = kind else { return None };
        let (_, extent) = op.supplied().zip(kind.expressions()).find(|(param, _)| param.role.is_extent())?;
        // It is worked out a second time.
        let is_plain =
            !extent.any(&mut |node| matches!(node.kind, ExprKind::Call(op, _) if !op.is_pure() || op.gives_string()));
        let count = match self.program.is_string(extent) {
            true => Expr::call(ops::LENGTH, [extent.clone()]),
            false => extent.clone(),
        };
        (is_plain && !extent.is_constant()).then(|| (op.extent_term(), count, self.extent(extent)))
    }

    /// Whether it is part of a DISPLAY AT, whose rows don't scroll.
    fn is_aimed(&self, at: usize) -> bool {
        let starts = &self.program.statement_starts;
        let start = starts[..starts.partition_point(|&start| start <= at)].last().copied().unwrap_or(at);
        self.program.code[start..at].iter().any(|instr| instr.kind.effects().contains(Effects::AIMS))
    }

    fn subprogram(&self, kind: &InstrKind) -> Option<&'a str> {
        match kind {
            InstrKind::Call(op, _) => op.subprogram(),
            InstrKind::CallSub(sub, _) => Some(&self.program.subs[*sub].name),
            _ => None,
        }
    }

    fn rank_subprograms(&mut self) {
        let mut seen = HashSet::default();
        let names = self.program.code.iter().filter_map(|instr| self.subprogram(&instr.kind));
        let names: Vec<&str> = names.filter(|&name| seen.insert(name)).collect();
        let rank = |older: usize| Rank { older: older as f64, newer: (names.len() - 1 - older) as f64 };
        self.subprograms = names.iter().enumerate().map(|(older, &name)| (name, rank(older))).collect();
    }

    /// Twice, so that a copy of a string is as long as it.
    fn estimate_lengths(&mut self) {
        for _ in 0..2 {
            let mut given: HashMap<Var, Vec<f64>> = HashMap::default();
            for instr in &self.program.code {
                if let InstrKind::Assign(place, value) = &instr.kind
                    && self.program.variable(place.var).is_string
                {
                    given.entry(place.var).or_default().push(self.length(value));
                }
            }
            self.lengths = given.into_iter().map(|(var, lengths)| (var, mean(lengths.into_iter()))).collect();
        }
    }

    fn length(&self, text: &Expr) -> f64 {
        let length = match &text.kind {
            ExprKind::Text(text) => text.len() as f64,
            ExprKind::Load(place) => self.lengths.get(&place.var).copied().unwrap_or(USUAL_EXTENT),
            ExprKind::Call(op, _) if op.size == Size::Datum => self.datum_length,
            ExprKind::Call(op, parts) => {
                let parts: Vec<f64> = parts.iter().map(|part| self.extent(part)).collect();
                op.size.length(&parts).unwrap_or(USUAL_EXTENT / 2.0)
            }
            _ => USUAL_EXTENT / 2.0,
        };
        length.min(255.0)
    }

    fn extent(&self, value: &Expr) -> f64 {
        match self.program.is_string(value) {
            true => self.length(value),
            false => value.as_int().map_or(USUAL_EXTENT, |count| count.max(0).into()),
        }
    }

    fn starts_line(&self, at: usize) -> bool {
        let code = &self.program.code;
        at == 0 || code.get(at).is_none_or(|instr| instr.line != code[at - 1].line)
    }

    fn lines_around(&self, number: LineNumber) -> [f64; 2] {
        let earlier = self.lines.partition_point(|&line| line < number);
        [earlier as f64, (self.lines.len() - earlier) as f64]
    }

    /// The jumps inside a line are the compiler's own.
    fn search(&self, target: Label, terms: &mut Terms) {
        let at = self.graph.position(target);
        if self.starts_line(at) && self.program.defs.is_none_or(|defs| at < self.graph.position(defs)) {
            let [_, later] = self.lines_around(self.program.code[at].line);
            terms.extend([("goto", 1.0), ("later line", later)].map(named));
        }
    }

    fn access(&self, place: &Place, terms: &mut Terms) {
        let (name, [all, alike]) = (&self.program.variable(place.var).name, self.names[place.var.0]);
        if !name.is_empty() {
            let subscripts = place.subscripts.len() as f64;
            let parts = [
                ("name", 1.0),
                ("letter", name.len() as f64),
                ("array", subscripts.min(1.0)),
                ("subscript", subscripts),
            ];
            let search = [("newer name", all), ("newer name alike", alike)];
            terms.extend(parts.into_iter().chain(search).map(named));
        }
    }

    fn node(&self, node: &Expr, terms: &mut Terms) {
        let name = match &node.kind {
            ExprKind::Number(value) => {
                terms.push((Term::Each("number"), value.to_string().trim().len() as f64));
                "number"
            }
            ExprKind::Text(text) => {
                terms.push((Term::Each("text"), text.len() as f64));
                "text"
            }
            ExprKind::Load(place) => return self.access(place, terms),
            ExprKind::Round(..) => return,
            ExprKind::Unary(Unary::Abs, _) => "abs",
            ExprKind::Unary(Unary::Floor, _) => "int",
            ExprKind::Unary(Unary::Sign, _) => "sgn",
            ExprKind::Compare(_, left, _) if self.program.is_string(left) => "compare texts",
            ExprKind::Compare(..) => "compare",
            ExprKind::Binary(Binary::Add | Binary::Subtract, ..) => "add",
            ExprKind::Binary(Binary::Multiply, ..) => "multiply",
            ExprKind::Binary(Binary::Divide, ..) => "divide",
            ExprKind::Binary(Binary::FloorDivide, ..) => "whole divide",
            ExprKind::Binary(Binary::Max | Binary::Min, ..) => "extreme",
            ExprKind::Binary(Binary::And | Binary::Or | Binary::Xor, ..) => "logic",
            ExprKind::Call(op, arguments) if let Some(exponent) = argument_for(Role::Exponent, op, arguments) => {
                match exponent.as_int() {
                    // Filler such as X=X^2 stays 0 unless something else sets it, and the interpreter is quick with 0.
                    _ if arguments[0].as_var().is_some_and(|var| !self.given_a_value.contains(&var)) => "add",
                    Some(exponent) => {
                        let exponent = exponent.unsigned_abs().max(2);
                        terms.push((Term::Each("whole power"), (exponent.ilog2() + exponent.count_ones()).into()));
                        "whole power"
                    }
                    None => return terms.push((op.term(), 1.0)),
                }
            }
            ExprKind::Call(op, arguments) => {
                if op.gives_string() {
                    terms.push((Term::Each("made text"), self.length(node)));
                }
                return self.routine(op, &arguments.iter().collect::<Vec<_>>(), terms);
            }
        };
        terms.push((Term::Once(name), 1.0));
    }

    fn routine(&self, op: &Op, arguments: &[&Expr], terms: &mut Terms) {
        terms.push((op.term(), 1.0));
        for (param, argument) in op.supplied().zip(arguments) {
            if param.role.is_extent() {
                terms.push((op.extent_term(), self.extent(argument)));
                if op.may(Effects::PRINTS) {
                    terms.push((Term::Once("next row"), ((self.extent(argument) - 1.0) / ROW_LENGTH).floor().max(0.0)));
                }
            }
        }
    }
}

fn named((name, count): (&'static str, f64)) -> (Term, f64) {
    (Term::Once(name), count)
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    if count == 0.0 { USUAL_EXTENT } else { sum / count }
}

fn newer_names(program: &Program) -> Vec<[f64; 2]> {
    let (mut newer, mut counts) = (Vec::new(), HashMap::default());
    for variable in program.variables.iter().rev() {
        newer.push([0, variable.name.len()].map(|length| {
            let count: &mut f64 = counts.entry((variable.sub, length)).or_default();
            std::mem::replace(count, *count + f64::from(!variable.name.is_empty()))
        }));
    }
    newer.reverse();
    newer
}
