//! Cuts a thread that is too long for memory into a resident part and overlays, which share one window.
//!
//! The thread is first cut into atoms where the least control flow crosses, so a loop stays whole. The atoms that
//! are called most for their size stay resident, and the rest fill overlays in the order of the call graph. A label
//! in an overlay keeps its name for a resident far jump, so nothing that refers to it from elsewhere has to change.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use crate::builtins::ops;
use crate::debug_info::Site;
use crate::thread::{Item, Operation, Value};

/// The runtime's overlays.a99 has the same figures.
pub const RECORD: usize = 254;
pub const OVERLAY_SIZE: usize = 15 * RECORD;
pub const MOST: usize = 120;
/// An overlay's two words, and the end of its table of statements.
const ROOM: usize = OVERLAY_SIZE - 8;
/// What an atom may need for a jump at its end, and for a whole number in the line table.
const ATOM_EXTRA: usize = 10;
const TURNS: f64 = 6.0;

pub struct Cut {
    pub resident: Vec<Item>,
    pub overlays: Vec<Vec<Item>>,
}

/// The code of a line, or of part of a long one.
#[derive(Default)]
struct Group {
    items: Vec<Item>,
    /// With its rows in the tables.
    size: usize,
    /// Native code enters or leaves there, or it is a DEF.
    must_stay: bool,
    jumps: Vec<usize>,
    calls: Vec<usize>,
}

/// Without a number of bytes to keep resident, all are.
/// `statements` has where each goes on after an error, which is changed to a near label where that will do.
pub fn cut(thread: Vec<Item>, statements: &mut HashMap<String, String>, resident: Option<usize>) -> Cut {
    let Some(budget) = resident else { return Cut { resident: thread, overlays: Vec::new() } };
    let groups = groups(thread, statements);
    let mut depths = vec![0; groups.len()];
    for (at, group) in groups.iter().enumerate() {
        for &start in group.jumps.iter().filter(|&&start| start <= at && at - start < 200) {
            depths[start..=at].iter_mut().for_each(|depth| *depth = (*depth + 1).min(4));
        }
    }
    let atoms = atoms(&groups, &depths);
    let homes = homes(&groups, &depths, &atoms, budget);
    assemble(groups, &homes, statements)
}

fn targets(item: &Item) -> Vec<&String> {
    match item {
        Item::Operation(operation) => (operation.operands.iter())
            .filter_map(|operand| if let Value::Symbol(symbol) = &operand.value { Some(symbol) } else { None })
            .collect(),
        Item::Words(words) => words.iter().collect(),
        Item::Label(_) | Item::Line(_) => Vec::new(),
    }
}

fn falls_through(group: &Group) -> bool {
    match &group.items[..] {
        [.., Item::Operation(operation)] => {
            ![ops::JUMP, ops::RETURN, ops::RESTART, ops::LOOP_FOREVER].contains(&operation.op)
        }
        [.., Item::Operation(operation), Item::Words(_)] => operation.op == ops::SWITCH_GOSUB,
        [.., Item::Words(_)] => false,
        _ => true,
    }
}

fn groups(thread: Vec<Item>, statements: &HashMap<String, String>) -> Vec<Group> {
    let mut groups = vec![Group::default()];
    let (mut line, mut is_def) = (None, false);
    for item in thread {
        let last = groups.len() - 1;
        let is_long = groups[last].size > ROOM / 2
            && matches!(&item, Item::Operation(operation) if operation.op != ops::ELEMENT_FURTHER);
        if line.is_some() && matches!(item, Item::Line(_)) || is_long {
            let group = &mut groups[last];
            let labels = group.items.iter().rposition(|item| !matches!(item, Item::Label(_))).map_or(0, |at| at + 1);
            let mut items = group.items.split_off(labels);
            items.extend(line.clone().filter(|_| is_long).map(|site| Item::Line(Site { start: None, ..site })));
            groups.push(Group { items, ..Group::default() });
        }
        line = if let Item::Line(site) = &item { Some(site.clone()) } else { line };
        let last = groups.len() - 1;
        groups[last].size += item.size();
        groups[last].items.push(item);
    }

    let mut defined = HashMap::new();
    for at in 0..groups.len() {
        let labels: Vec<String> = (groups[at].items.iter())
            .filter_map(|item| if let Item::Label(label) = item { Some(label.clone()) } else { None })
            .collect();
        is_def |= labels.iter().any(|label| label == "DEF_THREAD");
        let enters = groups[at]
            .items
            .iter()
            .any(|item| matches!(item, Item::Operation(operation) if operation.op == ops::ENTER_NATIVE));
        // What native code returns to must follow its call, in the line before if need be.
        if enters || labels.iter().any(|label| label.starts_with("T_")) {
            groups[at.saturating_sub(1)..=at].iter_mut().for_each(|group| group.must_stay = true);
        }
        let group = &mut groups[at];
        group.must_stay |= is_def || at == 0;
        group.size +=
            4 * (1 + group.size / 510 + labels.iter().filter(|label| statements.contains_key(*label)).count());
        defined.extend(labels.into_iter().map(|label| (label, at)));
    }
    for group in &mut groups {
        let mut is_call = false;
        for item in &group.items {
            if let Item::Operation(operation) = item {
                is_call = [ops::GOSUB, ops::SWITCH_GOSUB].contains(&operation.op);
            }
            let list = if is_call { &mut group.calls } else { &mut group.jumps };
            list.extend(targets(item).into_iter().filter_map(|label| defined.get(label)));
        }
    }
    groups
}

/// Runs of groups that nothing jumps in or out of; or, where those are too long, cut at their weakest point.
fn atoms(groups: &[Group], depths: &[i32]) -> Vec<Range<usize>> {
    // For each group, what crosses the boundary before it.
    let mut changes = vec![0.0; groups.len() + 2];
    for (at, group) in groups.iter().enumerate() {
        for to in group.jumps.iter().copied().chain(falls_through(group).then_some(at + 1)) {
            changes[at.min(to) + 1] += TURNS.powi(depths[at]);
            changes[at.max(to) + 1] -= TURNS.powi(depths[at]);
        }
    }
    let mut crossing = changes;
    (1..crossing.len()).for_each(|at| crossing[at] += crossing[at - 1]);
    let (mut atoms, mut start) = (Vec::new(), 0);
    while start < groups.len() {
        let fits = |size: &mut usize, at: usize| {
            Some(*size + groups[at].size).filter(|&sum| sum + ATOM_EXTRA <= ROOM).map(|sum| *size = sum)
        };
        let longest = start + (start..groups.len()).scan(0, fits).count().max(1);
        let is_edge = |&end: &usize| {
            end == groups.len() || crossing[end] < 0.5 || groups[end].must_stay != groups[start].must_stay
        };
        let weakest =
            || (start.midpoint(longest) + 1..=longest).rev().min_by(|&a, &b| crossing[a].total_cmp(&crossing[b]));
        let end = (start + 1..=longest).find(is_edge).or_else(weakest).unwrap_or(longest);
        atoms.push(start..end);
        start = end;
    }
    atoms
}

/// For each group: 0 if it is resident, or else its overlay's number.
fn homes(groups: &[Group], depths: &[i32], atoms: &[Range<usize>], mut budget: usize) -> Vec<usize> {
    let atom_of = |group: usize| atoms.partition_point(|atom| atom.end <= group);
    let size = |atom: usize| groups[atoms[atom].clone()].iter().map(|group| group.size).sum::<usize>() + ATOM_EXTRA;
    let edges = |atom: usize| {
        let from = atoms[atom]
            .clone()
            .flat_map(|at| groups[at].calls.iter().chain(&groups[at].jumps).map(move |&to| (at, to)));
        let falls = Some(atoms[atom].end)
            .filter(|&next| next < groups.len() && falls_through(&groups[next - 1]))
            .map(|next| (next - 1, next));
        from.chain(falls).map(|(at, to)| (atom_of(to), TURNS.powi(depths[at]))).filter(move |&(to, _)| to != atom)
    };
    let mut heat = vec![1.0; atoms.len()];
    for _ in 0..3 {
        let mut next = vec![1.0; atoms.len()];
        (0..atoms.len()).for_each(|atom| edges(atom).for_each(|(to, weight)| next[to] += heat[atom] * weight));
        heat = next;
    }
    // A loop that calls elsewhere is entered again at each return.
    let worth =
        |atom: usize| heat[atom] * (1.0 + edges(atom).map(|(_, weight)| weight - 1.0).sum::<f64>()) / size(atom) as f64;
    let mut by_worth: Vec<(usize, f64)> = (0..atoms.len()).map(|atom| (atom, worth(atom))).collect();
    by_worth.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut homes: Vec<Option<usize>> = atoms.iter().map(|atom| groups[atom.start].must_stay.then_some(0)).collect();
    for (atom, _) in by_worth {
        if let (None, Some(left)) = (homes[atom], budget.checked_sub(size(atom))) {
            (homes[atom], budget) = (Some(0), left);
        }
    }

    let (mut count, mut room, mut seen) = (0, 0usize, HashSet::new());
    let mut waiting: Vec<usize> = (0..atoms.len()).rev().collect();
    while let Some(atom) = waiting.pop() {
        if !seen.insert(atom) {
            continue;
        }
        if homes[atom].is_none() {
            (count, room) = room
                .checked_sub(size(atom))
                .map_or((count + 1, ROOM.saturating_sub(size(atom))), |left: usize| (count, left));
            homes[atom] = Some(count);
        }
        waiting.extend(edges(atom).map(|(to, _)| to).collect::<Vec<_>>().into_iter().rev());
    }
    (0..groups.len()).map(|group| homes[atom_of(group)].unwrap_or(0)).collect()
}

fn assemble(mut groups: Vec<Group>, homes: &[usize], statements: &mut HashMap<String, String>) -> Cut {
    for at in 1..groups.len() {
        if falls_through(&groups[at - 1]) && homes[at - 1] != homes[at] {
            let label = format!("ONWARD_{at}");
            groups[at - 1].items.push(Item::Operation(Operation {
                op: ops::JUMP,
                operands: vec![Value::Symbol(label.clone()).into()],
            }));
            groups[at].items.insert(0, Item::Label(label));
        }
    }
    let mut home_of = HashMap::new();
    for (group, &home) in groups.iter_mut().zip(homes).filter(|(_, home)| **home > 0) {
        for item in &mut group.items {
            if let Item::Label(label) = item
                && !statements.contains_key(label)
            {
                home_of.insert(label.clone(), home);
                *label += "_IN";
            }
        }
    }
    let mut far = BTreeSet::new();
    let mut threads = vec![Vec::new(); homes.iter().max().map_or(1, |most| most + 1)];
    for (group, &home) in groups.into_iter().zip(homes) {
        for mut item in group.items {
            let mut redirect = |label: &mut String, is_kept: bool| match home_of.get(label) {
                Some(&its) if its == home && !is_kept => *label += "_IN",
                Some(_) => drop(far.insert(label.clone())),
                None => {}
            };
            match &mut item {
                Item::Operation(Operation { op, operands }) => {
                    // These addresses are used when another overlay may be in.
                    let is_kept = [ops::ON_ERROR, ops::RESTART].contains(op);
                    for operand in operands {
                        if let Value::Symbol(label) = &mut operand.value {
                            redirect(label, is_kept);
                        }
                    }
                    let copying = [(ops::STRING_POINT, ops::STRING_SET), (ops::FAR_POINT, ops::FAR_SET)];
                    *op = copying
                        .into_iter()
                        .find(|(pointing, _)| home > 0 && pointing == op)
                        .map_or(op, |(_, copying)| copying);
                }
                Item::Words(words) => words.iter_mut().for_each(|label| redirect(label, false)),
                Item::Label(label) => statements.get_mut(label).into_iter().for_each(|resume| redirect(resume, false)),
                Item::Line(_) => {}
            }
            threads[home].push(item);
        }
    }
    let mut resident = threads.remove(0);
    for label in far {
        let jump = vec!["FAR_JUMP".into(), format!("OVERLAY_{}", home_of[&label]), format!("{label}_IN")];
        resident.extend([Item::Label(label), Item::Words(jump)]);
    }
    Cut { resident, overlays: threads }
}
