//! Puts the samples of `samples.txt` into programs, and counts the terms that each sample runs.
//!
//! The programs differ in how many lines, names and CALLs they have, since the interpreters search all three.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use xbcompiler::builtins::{Machine, Term};
use xbcompiler::diagnostic::Report;
use xbcompiler::ir::{Expr, Graph, InstrKind};
use xbcompiler::pacing::Workload;
use xbcompiler::syntax::ast::Dialect;
use xbcompiler::{Options, forms};

/// Its volume is one that no sample has.
const MARK: &str = "CALL SOUND(-1,4000,28)";
const SET_UP: [&str; 11] = [
    "DIM V(9),W(9,9),V$(9)",
    "A=3",
    "B=65",
    "N=0",
    "U=1",
    "COUNT=12",
    "A$=\"ABCDEFG\"",
    "B$=\"123\"",
    "H$=\"0123456789ABCDEF\"",
    "L$=\"THE QUICK BROWN FOX JUMPS\"",
    "V$(3)=\"HELLO\"",
];
const FRACTIONS: [&str; 3] = ["F=1.2345678", "G=2.5", "DEF D(P)=P"];
const UNUSED_CALLS: [&str; 6] = [
    "CALL SCREEN(8)",
    "CALL COLOR(1,2,1)",
    "CALL GCHAR(1,1,X)",
    "CALL VCHAR(1,1,32)",
    "CALL JOYST(1,X,Y)",
    "CALL KEY(0,X,Y)",
];

pub struct Sample {
    pub text: String,
    /// From its mark to the next.
    pub counts: BTreeMap<Term, f64>,
}

pub struct Program {
    pub number: usize,
    pub text: String,
    /// The variable that names its package's loader.
    pub package: Option<&'static str>,
    pub samples: Vec<Sample>,
}

pub fn all(machine: Machine) -> Result<Vec<Program>> {
    let mut groups: BTreeMap<Option<&str>, Vec<&str>> = BTreeMap::new();
    let mut heading: Vec<&str> = Vec::new();
    for line in include_str!("samples.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.strip_prefix('[') {
            Some(words) => heading = words.trim_end_matches(']').split(' ').collect(),
            None if heading.contains(&machine.word()) => groups
                .entry(heading.iter().copied().find(|word| ["XB256", "TML"].contains(word)))
                .or_default()
                .push(line),
            None => {}
        }
    }
    // Compiling for JUWEL7 is a chore, and its code searches nothing.
    let sizes: &[usize] = if machine == Machine::Juwel7 { &[60] } else { &[9, 25] };
    let mut programs = Vec::new();
    for (package, samples) in groups {
        for chunk in sizes.iter().flat_map(|&size| samples.chunks(size)) {
            let number = programs.len();
            let (text, marks) = write(chunk, machine, number);
            let counts = count(&text, machine, &marks).with_context(|| format!("in\n{text}"))?;
            let samples =
                chunk.iter().zip(counts).map(|(text, counts)| Sample { text: (*text).into(), counts }).collect();
            programs.push(Program { number, text, package, samples });
        }
    }
    Ok(programs)
}

/// The text, and the lines of its marks.
fn write(samples: &[&str], machine: Machine, number: usize) -> (String, Vec<u16>) {
    let padding = |stride: usize, most: usize| if machine == Machine::Juwel7 { 0 } else { number * stride % most };
    let names = |initial: char, count: usize| {
        (0..count).map(move |n| format!("{}=0", &format!("{initial}{n}QQ")[..2 + usize::from(n > 9) + n % 3]))
    };
    let turns = if machine == Machine::Juwel7 { 100 } else { 12 };
    let mut lines: Vec<String> =
        ["GOTO 4".into(), "RETURN".into(), "DATA 1,2,3,4,5,6,HELLO,THERE,EVERYONE,UNREAD".into()].into();
    lines.extend(names('R', padding(7, 23)));
    lines.extend(SET_UP.map(String::from));
    lines.extend(FRACTIONS.into_iter().filter(|_| machine != Machine::Juwel7).map(String::from));
    lines.extend((0..padding(37, 150)).map(|_| "REM".into()));
    let mut marks = Vec::new();
    for sample in samples {
        lines.push(MARK.into());
        marks.push(lines.len() as u16);
        lines.push(format!("FOR I=1 TO {turns}"));
        for statement in sample.split(" | ") {
            lines.push(statement.replace("ONWARD", &(lines.len() + 2).to_string()));
        }
        lines.push("NEXT I".into());
    }
    lines.push(MARK.into());
    marks.push(lines.len() as u16);
    lines.push(format!("GOTO {}", lines.len() + 1));
    lines.extend(UNUSED_CALLS.into_iter().take(padding(1, 7)).map(String::from));
    lines.extend("CEHKLMOSZ".chars().take(padding(4, 10)).map(|name| format!("{name}=0")));
    lines.extend(names('T', padding(11, 31)));
    lines.extend((0..padding(53, 190)).map(|_| "REM".into()));
    let mut text: String = (1..).zip(lines).map(|(number, line)| format!("{number} {line}\n")).collect();
    text += "9000 RETURN\n9010 DATA 12,34,56,78,9,HELLO,THERE,EVERYONE\n";
    if machine != Machine::TiBasic {
        text += "9020 SUB S0\n9030 SUBEND\n9040 SUB S2(P,Q)\n9050 SUBEND\n";
    }
    (text, marks)
}

/// Runs through the program's instructions. The samples' conditions are all false.
fn count(text: &str, machine: Machine, marks: &[u16]) -> Result<Vec<BTreeMap<Term, f64>>> {
    let report = &mut Report::default();
    let dialect = Some(if machine == Machine::TiBasic { Dialect::TiBasic } else { Dialect::Extended });
    let source = forms::read_as(text.as_bytes(), dialect, report);
    let options = Options { dialect, integer: machine == Machine::Juwel7, ..Options::default() };
    let program = xbcompiler::lower(&source, &options, report).with_context(|| format!("{report:?}"))?;
    let graph = Graph::of(&program);
    let workload = Workload::of(&program, &graph);
    let (mut counts, mut loops, mut returns) = (Vec::<BTreeMap<Term, f64>>::new(), HashMap::new(), Vec::new());
    let mut at = 0;
    while counts.len() < marks.len() {
        let (instr, mut next) = (&program.code[at], at + 1);
        if instr.line == marks[counts.len()] {
            counts.push(BTreeMap::new());
        }
        if let Some(sums) = counts.last_mut() {
            workload.terms(at).into_iter().for_each(|(term, count)| *sums.entry(term).or_default() += count);
        }
        let (target, is_call) = match &instr.kind {
            InstrKind::Jump(target) | InstrKind::Branch { target, .. } => (Some(*target), false),
            InstrKind::Gosub(target) => (Some(*target), true),
            InstrKind::Switch { targets, is_call, .. } => (Some(targets[0]), *is_call),
            InstrKind::CallSub(sub, _) => (Some(program.subs[*sub].entry), true),
            _ => (None, false),
        };
        returns.extend(is_call.then_some(next));
        match &instr.kind {
            InstrKind::For { counter, limit, .. } => {
                loops.insert(*counter, (next, Expr::as_int(limit).context("a limit")?));
            }
            InstrKind::Next(counter) => {
                let (body, left) = loops.get_mut(counter).context("a FOR")?;
                *left -= 1;
                next = if *left > 0 { *body } else { next };
            }
            InstrKind::Return => next = returns.pop().context("a call")?,
            InstrKind::Leave(what) => anyhow::bail!("{what:?} in {}", instr.line),
            _ => {}
        }
        at = target.map_or(next, |target| graph.position(target));
    }
    counts.pop();
    Ok(counts)
}
