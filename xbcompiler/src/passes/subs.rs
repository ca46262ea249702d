//! Decides how each SUB parameter is passed, and turns the calls into assignments around a `Gosub`.
//!
//! A SUB sees nothing of its caller but its arguments, and is never active twice. So copying a value in and back
//! out is the same as XB's true aliasing, unless two arguments of one call may be the same place.

use foldhash::{HashMap, HashSet};

use crate::ir::{Exit, Expr, Instr, InstrKind, Passed, Place, Program, Shape, Var, XbError};

pub fn resolve(program: &mut Program) {
    name_only_arrays(program);
    let written = written_parameters(program);
    choose_references(program, &written);
    let active_flags = recursive_subs(program).into_iter().map(|sub| (sub, program.new_temporary(false))).collect();
    for Instr { kind, line } in std::mem::take(&mut program.code) {
        let kinds = match kind {
            InstrKind::CallSub(sub, arguments) => expand(program, sub, arguments, &written, &active_flags),
            kind => vec![kind],
        };
        program.code.extend(kinds.into_iter().map(|kind| Instr { kind, line }));
    }
}

/// Each call's parameters, beside their arguments.
fn calls(program: &Program) -> impl Iterator<Item = Vec<(Var, &Passed)>> {
    program.code.iter().filter_map(|instr| match &instr.kind {
        InstrKind::CallSub(sub, arguments) => {
            Some(program.subs[*sub].parameters.iter().copied().zip(arguments).collect())
        }
        _ => None,
    })
}

fn variable_of(passed: &Passed) -> Option<Var> {
    match passed {
        Passed::Place(Place { var, .. }) | Passed::Array(var) => Some(*var),
        Passed::Value(_) => None,
    }
}

/// A parameter that is always given the same array becomes that array.
fn name_only_arrays(program: &mut Program) {
    let mut given: HashMap<Var, Vec<Var>> = HashMap::default();
    for (parameter, argument) in calls(program).flatten() {
        if let Passed::Array(array) = argument {
            given.entry(parameter).or_default().push(*array);
        }
    }
    let only_array = |parameter: Var| {
        let (mut seen, mut waiting, mut arrays) = (HashSet::default(), vec![parameter], Vec::new());
        while let Some(var) = waiting.pop() {
            match &program.variable(var).shape {
                _ if !seen.insert(var) => {}
                Shape::Array { .. } => arrays.push(var),
                _ => waiting.extend(given.get(&var).into_iter().flatten()),
            }
        }
        (arrays.len() == 1).then(|| (parameter, arrays[0]))
    };
    let names: HashMap<Var, Var> = given.keys().copied().filter_map(only_array).collect();
    let rename = |var: &mut Var| *var = names.get(var).copied().unwrap_or(*var);
    program.subs.iter_mut().flat_map(|sub| &mut sub.parameters).for_each(rename);
    program.code.iter_mut().for_each(|instr| instr.kind.rename(rename));
}

/// Every variable that is assigned to, by itself or as an argument.
fn written_parameters(program: &Program) -> HashSet<Var> {
    let mut passed_as: HashMap<Var, Vec<Var>> = HashMap::default();
    for (parameter, argument) in calls(program).flatten() {
        passed_as.entry(parameter).or_default().extend(variable_of(argument));
    }
    let mut waiting: Vec<Var> = program.code.iter().flat_map(|instr| instr.kind.written()).collect();
    let mut written = HashSet::default();
    while let Some(var) = waiting.pop() {
        if written.insert(var) {
            waiting.extend(passed_as.get(&var).into_iter().flatten());
        }
    }
    written
}

fn choose_references(program: &mut Program, written: &HashSet<Var>) {
    loop {
        let is_reference =
            |var: Var| matches!(program.variable(var).shape, Shape::Reference | Shape::ArrayReference { .. });
        let is_own = |var: Var, other: Var| program.variable(var).sub == program.variable(other).sub;
        // A reference may be another reference, or an element of an array that came from a caller.
        let reaches = |var: Var, other: Var| is_reference(var) && (is_reference(other) || !is_own(var, other));
        let mut found = Vec::new();
        for call in calls(program) {
            let places: Vec<(Var, Var)> =
                call.iter().filter_map(|&(to, from)| Some((to, variable_of(from)?))).collect();
            for (index, &(parameter, var)) in places.iter().enumerate() {
                let clashes = |(other_index, &(other_parameter, other)): (usize, &(Var, Var))| {
                    other_index != index
                        && (var == other || reaches(var, other) || reaches(other, var))
                        && (written.contains(&parameter) || written.contains(&other_parameter))
                };
                if program.variable(parameter).shape == Shape::Scalar && places.iter().enumerate().any(clashes) {
                    found.push(parameter);
                }
            }
        }
        if found.is_empty() {
            return;
        }
        found.into_iter().for_each(|parameter| program.variables[parameter.0].shape = Shape::Reference);
    }
}

/// The SUBs that may call themselves, which XB reports when it happens.
fn recursive_subs(program: &Program) -> Vec<usize> {
    let mut callees = vec![Vec::new(); program.subs.len()];
    for instr in &program.code {
        let caller = program.subs.partition_point(|sub| sub.first_line <= instr.line).checked_sub(1);
        if let (InstrKind::CallSub(callee, _), Some(caller)) = (&instr.kind, caller) {
            callees[caller].push(*callee);
        }
    }
    let is_recursive = |&sub: &usize| {
        let (mut seen, mut waiting) = (HashSet::default(), callees[sub].clone());
        while let Some(callee) = waiting.pop() {
            if seen.insert(callee) {
                waiting.extend(&callees[callee]);
            }
        }
        seen.contains(&sub)
    };
    (0..callees.len()).filter(is_recursive).collect()
}

fn expand(
    program: &mut Program,
    sub: usize,
    arguments: Vec<Passed>,
    written: &HashSet<Var>,
    active_flags: &HashMap<usize, Var>,
) -> Vec<InstrKind> {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    if let Some(&active) = active_flags.get(&sub) {
        let idle = program.new_label();
        before.extend([
            InstrKind::Branch { condition: Expr::load(active), when: false, target: idle },
            InstrKind::Leave(Exit::Error(XbError::RecursiveCall)),
            InstrKind::Label(idle),
        ]);
    }
    let passed: Vec<Var> = arguments.iter().filter_map(variable_of).collect();
    for (parameter, argument) in program.subs[sub].parameters.clone().into_iter().zip(arguments) {
        let is_reference = program.variable(parameter).shape == Shape::Reference;
        match argument {
            Passed::Array(array) if array == parameter => {}
            Passed::Array(array) => before.push(InstrKind::Bind(parameter, array.into())),
            Passed::Place(place) if is_reference => before.push(InstrKind::Bind(parameter, place)),
            Passed::Value(value) if is_reference => {
                let copy = program.new_temporary(program.is_string(&value));
                before.extend([InstrKind::Assign(copy.into(), value), InstrKind::Bind(parameter, copy.into())]);
            }
            Passed::Value(value) => before.push(InstrKind::Assign(parameter.into(), value)),
            Passed::Place(mut place) => {
                if written.contains(&parameter) {
                    for subscript in &mut place.subscripts {
                        let is_steady = |var| !passed.contains(&var) && program.variable(var).shape == Shape::Scalar;
                        if !subscript.is_constant() && !subscript.as_var().is_some_and(is_steady) {
                            let chosen = program.new_temporary(false);
                            before.push(InstrKind::Assign(
                                chosen.into(),
                                std::mem::replace(subscript, Expr::load(chosen)),
                            ));
                        }
                    }
                    after.push(InstrKind::Assign(place.clone(), Expr::load(parameter)));
                }
                before.push(InstrKind::Assign(parameter.into(), Expr::load(place)));
            }
        }
    }
    if let Some(&active) = active_flags.get(&sub) {
        before.push(InstrKind::Assign(active.into(), Expr::int(1)));
        after.insert(0, InstrKind::Assign(active.into(), Expr::int(0)));
    }
    before.push(InstrKind::Gosub(program.subs[sub].entry));
    before.extend(after);
    before
}
