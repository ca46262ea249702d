//! Estimates the cycles that TI's interpreter takes over an instruction. The figures were measured by timing each
//! kind of statement on it (`benches/statements.txt`).

use std::collections::{HashMap, HashSet};

use crate::builtins::Op;
use crate::ir::{Binary, Expr, ExprKind, Flow, InstrKind, Label, Passed, Program, Var};

const NEW_LINE: u32 = 970;
const EMPTY_LINE: u32 = 1850;
/// The interpreter searches its names from the newest, and its lines from the last.
const NAME_PASSED: u32 = 211;
const NAME_COMPARED: u32 = 200;
const LINE_PASSED: u32 = 214;

/// By the start of the routine's name; the first match counts.
const ROUTINES: &[(&str, u32)] = &[
    // XB256 and The Missing Link, for figures of a middling size
    ("SCROLL_", 180_000),
    ("PIXELS_", 140_000),
    ("DISPLAY_TEXT", 135_000),
    ("DISPLAY_STEPPED", 180_000),
    ("SET_PATTERNS2", 115_000),
    ("DEFINE_CHARACTERS2", 115_000),
    ("SET_WINDOW", 160_000),
    ("SET_PEN", 60_000),
    ("PIXEL", 115_000),
    ("LINE", 480_000),
    ("CIRCLE", 590_000),
    ("BOX", 800_000),
    ("FORWARD", 145_000),
    ("SET_SPRITES", 230_000),
    ("BITMAP_SPRITE", 145_000),
    ("WRAP_", 340_000),
    // Extended BASIC
    ("FSQR", 195_000),
    ("FSIN", 196_000),
    ("FCOS", 205_000),
    ("FTAN", 436_000),
    ("FATN", 274_000),
    ("FEXP", 246_000),
    ("FLOG", 321_000),
    ("FRND", 199_000),
    ("NUMBER_RANDOM_BELOW", 207_000),
    ("FSTIR", 29_000),
    ("CONCATENATE", 38_000),
    ("SEGMENT", 64_000),
    ("CHARACTER", 20_000),
    ("NUMBER_TO_STRING", 30_000),
    ("REPEAT", 45_000),
    ("LENGTH", 7000),
    ("CODE_AT", 6000),
    ("VALUE", 41_000),
    ("POSITION_OF", 75_000),
    ("READ_", 25_000),
    ("PRINT_NEWLINE", 223_000),
    ("PRINT_NUMBER", 60_000),
    ("PRINT_STRING", 40_000),
    ("PRINT_TAB", 25_000),
    ("PRINT_ZONE", 25_000),
    ("USING_", 110_000),
    ("DISPLAY_", 90_000),
    ("END_DISPLAY", 3000),
    ("PRINT_", 0),
    ("CLEAR", 53_000),
    ("SET_PATTERNS", 245_000),
    ("DEFINE_CHARACTERS", 245_000),
    ("CHARPAT", 160_000),
    ("CHARSET", 575_000),
    ("PUT_CHARACTER", 46_000),
    ("GET_CHARACTER", 46_000),
    ("HCHAR", 46_000),
    ("VCHAR", 46_000),
    ("KEY", 55_000),
    ("JOYST", 61_000),
    ("PLAY_SOUND", 115_000),
    ("END_SOUND", 70_000),
    ("SPRITE_", 37_000),
    ("SPRITE", 63_000),
    ("MOVING_SPRITE", 93_000),
    ("LOCATE", 47_000),
    ("MOTION", 58_000),
    ("POSITION", 71_000),
    ("COINCIDES", 82_000),
];
const OTHER_ROUTINE: u32 = 35_000;

pub struct InterpreterTime<'a> {
    program: &'a Program,
    flow: Flow,
    lookups: Vec<u32>,
    /// The line numbers, rising.
    lines: Vec<u16>,
    /// The variables that are assigned something that doesn't depend on themselves.
    given_a_value: HashSet<Var>,
}

impl<'a> InterpreterTime<'a> {
    pub fn of(program: &'a Program) -> InterpreterTime<'a> {
        let (mut later, mut alike) = (HashMap::new(), HashMap::new());
        let mut lookups: Vec<u32> = (program.variables.iter().rev())
            .map(|variable| {
                if variable.name.is_empty() {
                    return 0;
                }
                let length = variable.name.len() as u32;
                let (passed, compared) =
                    (later.entry(variable.sub).or_insert(0), alike.entry((variable.sub, length)).or_insert(0));
                (*passed, *compared) = (*passed + 1, *compared + 1);
                1500 + 300 * length + NAME_PASSED * (*passed - 1) + NAME_COMPARED * (*compared - 1)
            })
            .collect();
        lookups.reverse();
        let mut lines: Vec<u16> = program.code.iter().map(|instr| instr.line).collect();
        lines.sort_unstable();
        lines.dedup();
        let given = |kind: &'a InstrKind| kind.written().into_iter().filter(move |&var| !kind.reads(var));
        let given_a_value = program.code.iter().flat_map(|instr| given(&instr.kind)).collect();
        InterpreterTime { program, flow: Flow::of(program), lookups, lines, given_a_value }
    }

    pub fn cycles(&self, at: usize) -> u32 {
        let code = &self.program.code;
        let own = match &code[at].kind {
            InstrKind::Label(_) if self.starts_line(at) && self.starts_line(at + 1) => EMPTY_LINE,
            InstrKind::Label(_) if self.starts_line(at) => NEW_LINE,
            InstrKind::Assign(place, _) if self.lookups[place.var.0] == 0 => 0,
            InstrKind::Assign(place, _) => {
                let copy = if self.program.variable(place.var).is_string { 7000 } else { 0 };
                4200 + copy + self.access(place.var, place.subscripts.len())
            }
            InstrKind::For { counter, .. } => 15_000 + self.lookups[counter.0],
            InstrKind::Next(counter) => 8390 + self.lookups[counter.0],
            InstrKind::Jump(target) => self.search(*target),
            InstrKind::Branch { .. } => 3000,
            InstrKind::Gosub(target) => 3000 + self.search(*target),
            InstrKind::Switch { targets, .. } => 6000 + targets.first().map_or(0, |&target| self.search(target)),
            InstrKind::Return => 1500,
            InstrKind::Restore(_) => 10_000,
            InstrKind::Call(op, _) => routine(op, &code[at].kind.expressions()),
            InstrKind::CallSub(_, arguments) => {
                let pass = |argument: &Passed| match argument {
                    Passed::Place(place) => 11_000 + self.access(place.var, place.subscripts.len()),
                    _ => 12_000,
                };
                6000 + arguments.iter().map(pass).sum::<u32>()
            }
            _ => 0,
        };
        let mut total = own
            + code[at]
                .kind
                .written()
                .iter()
                .filter(|_| matches!(code[at].kind, InstrKind::Call(..)))
                .map(|var| self.lookups[var.0])
                .sum::<u32>();
        code[at]
            .kind
            .expressions()
            .iter()
            .for_each(|expr| expr.each(&mut |node| total = total.saturating_add(self.node(node))));
        total
    }

    fn starts_line(&self, at: usize) -> bool {
        let code = &self.program.code;
        at == 0 || code.get(at).is_none_or(|instr| instr.line != code[at - 1].line)
    }

    fn search(&self, target: Label) -> u32 {
        let at = self.flow.position(target);
        let later = self.lines.len() - self.lines.partition_point(|&line| line <= self.program.code[at].line);
        if self.starts_line(at) { 1200 + LINE_PASSED * later as u32 } else { 0 }
    }

    fn access(&self, var: Var, subscripts: usize) -> u32 {
        self.lookups[var.0] + 4500 * subscripts as u32
    }

    fn node(&self, node: &Expr) -> u32 {
        match &node.kind {
            ExprKind::Number(value) => 2000 + 400 * value.to_string().len() as u32,
            ExprKind::Text(text) => 3000 + 100 * text.len() as u32,
            ExprKind::Load(place) => self.access(place.var, place.subscripts.len()),
            ExprKind::Unary(..) => 2000,
            ExprKind::Round(..) => 0,
            ExprKind::Compare(..) => 4500,
            ExprKind::Binary(Binary::Multiply, left, right) if left.is_constant() || right.is_constant() => 6000,
            ExprKind::Binary(Binary::Multiply, ..) => 13_000,
            ExprKind::Binary(Binary::Divide | Binary::FloorDivide, ..) => 15_000,
            ExprKind::Binary(Binary::Max | Binary::Min, ..) => 20_000,
            ExprKind::Binary(..) => 5000,
            ExprKind::Call(op, arguments) if op.routine == "FPOW" => match arguments[1].as_int() {
                // Filler such as X=X^2 stays 0 unless something else sets it, and the interpreter is quick with 0.
                _ if arguments[0].as_var().is_some_and(|var| !self.given_a_value.contains(&var)) => 5500,
                Some(exponent) => {
                    12_500 * (exponent.unsigned_abs().max(2).ilog2() + exponent.unsigned_abs().count_ones())
                }
                None => 100_000,
            },
            ExprKind::Call(op, arguments) => routine(op, &arguments.iter().collect::<Vec<_>>()),
        }
    }
}

fn routine(op: &Op, arguments: &[&Expr]) -> u32 {
    let each = match op.routine {
        "HCHAR" => 3300,
        "VCHAR" => 4900,
        _ => 0,
    };
    let count = arguments.get(3).and_then(|count| count.as_int()).map_or(4, i16::unsigned_abs);
    ROUTINES.iter().find(|(start, _)| op.routine.starts_with(start)).map_or(OTHER_ROUTINE, |&(_, cycles)| cycles)
        + each * u32::from(count)
}
