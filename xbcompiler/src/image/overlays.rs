//! Cuts a thread into a resident part and overlays, which share one window.
//!
//! The thread is first cut into atoms where the least control flow crosses, so a loop stays whole. The coldest atoms
//! fill overlays in the order of the call graph. Control gets into an overlay by a far jump, which lies with the code
//! that takes it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use tms9900::symbolic::Word;

use super::heat::Heat;
use crate::builtins::ops;
use crate::debug_info::Site;
use crate::native::LOCAL;
use crate::thread::{Item, Operation, Value};

/// A longer line would only widen the window of short overlays.
const LONGEST_SHORT: usize = 700;
const FAR_JUMP: usize = 6;
/// What an atom may need for a jump at its end, and for a whole number in the line table.
const ATOM_EXTRA: usize = FAR_JUMP + 2;
/// What an atom leaves behind, roughly: a jump, a far jump, and its share of an overlay's entry.
const LEFT_BEHIND: usize = 16;

/// The most bytes in an overlay.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Length {
    /// It comes from video memory in the time that the interpreter takes for a statement.
    #[default]
    Short = 240,
    /// Four records, for a program that can't spare the window of long ones.
    Medium = 990,
    /// With the two words before it and the one after, sixteen records, which fit a page of SAMS.
    Long = 3990,
}

/// How much of the thread is to go to overlays.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shedding {
    pub bytes: usize,
    pub is_cold_only: bool,
    pub length: Length,
}

impl Shedding {
    /// The runtime's part in the first overlay, with its window.
    pub const COST: usize = 500;
}

#[derive(Default)]
pub struct Cut {
    pub resident: Vec<Item>,
    pub overlays: Vec<Vec<Item>>,
    /// About how many bytes that has saved, and how many more could go.
    pub shed: usize,
    pub sheddable: usize,
}

/// The code of a line, or of part of a long one.
#[derive(Default)]
struct Group {
    items: Vec<Item>,
    /// With its rows in the tables.
    size: usize,
    heat: f64,
    /// It has native code, or a place that native code goes to.
    is_native: bool,
    /// It is that, a DEF, or too hot.
    must_stay: bool,
    jumps: Vec<usize>,
    calls: Vec<usize>,
}

/// `statements` has where each goes on after an error, which is changed to a near label where that will do.
pub fn cut(thread: Vec<Item>, statements: &mut HashMap<String, String>, shedding: Shedding, heat: &Heat) -> Cut {
    let (room, is_for_store) = (shedding.length as usize, shedding.length != Length::Short);
    let longest_group = if is_for_store { room } else { Length::Long as usize } / 3;
    let mut groups = groups(thread, statements, longest_group, heat);
    for group in &mut groups {
        if is_for_store {
            group.size += FAR_JUMP * (group.jumps.len() + group.calls.len());
        } else {
            group.must_stay |= group.size > LONGEST_SHORT || shedding.is_cold_only && !heat.is_cold(group.heat);
        }
    }
    let atoms = atoms(&groups, room);
    let saving = |atom: &Range<usize>| {
        let items = groups[atom.clone()].iter().flat_map(|group| &group.items);
        items.map(Item::size).sum::<usize>().saturating_sub(LEFT_BEHIND)
    };
    let hottest = |atom: usize| groups[atoms[atom].clone()].iter().map(|group| group.heat).fold(0.0, f64::max);
    let mut movable: Vec<(usize, f64)> = (0..atoms.len())
        .filter(|&atom| !groups[atoms[atom].start].must_stay && (is_for_store || saving(&atoms[atom]) > 0))
        .map(|atom| (atom, hottest(atom)))
        .collect();
    movable.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (mut is_shed, mut shed, mut sheddable) = (vec![false; atoms.len()], 0, 0);
    for (atom, _) in movable {
        is_shed[atom] = shed < shedding.bytes;
        *if is_shed[atom] { &mut shed } else { &mut sheddable } += saving(&atoms[atom]);
    }
    let homes = homes(&groups, &atoms, &is_shed, room);
    Cut { shed, sheddable, ..assemble(groups, &homes, statements) }
}

fn falls_through(group: &Group) -> bool {
    match &group.items[..] {
        // Its last word may be a call's or a routine's. A jump that is never reached does no harm.
        _ if group.is_native => true,
        [.., Item::Operation(operation)] => {
            ![ops::JUMP, ops::RETURN, ops::RESTART, ops::LOOP_FOREVER].contains(&operation.op)
        }
        [.., Item::Operation(operation), Item::Words(_)] => operation.op == ops::SWITCH_GOSUB,
        [.., Item::Words(_)] => false,
        _ => true,
    }
}

fn groups(thread: Vec<Item>, statements: &HashMap<String, String>, longest: usize, heat: &Heat) -> Vec<Group> {
    let mut groups = vec![Group::default()];
    let (mut line, mut is_def): (Option<Site>, bool) = (None, false);
    for item in thread {
        let last = groups.len() - 1;
        // A handler finds the statement that failed in the table of one overlay, so that must have all of it.
        let may_part = statements.is_empty()
            || matches!(groups[last].items.last(), Some(Item::Label(label)) if statements.contains_key(label));
        let is_long = groups[last].size > if may_part { longest } else { 2 * longest }
            && matches!(&item, Item::Operation(operation) if operation.op != ops::ELEMENT_FURTHER);
        let is_new_line =
            matches!((&item, &line), (Item::Line(next), Some(site)) if may_part || next.line != site.line);
        if is_new_line || is_long {
            let group = &mut groups[last];
            let labels = group.items.iter().rposition(|item| !matches!(item, Item::Label(_))).map_or(0, |at| at + 1);
            let mut items = group.items.split_off(labels);
            items.extend(line.clone().filter(|_| is_long).map(|site| Item::Line(Site { start: None, ..site })));
            groups.push(Group { items, ..Group::default() });
        }
        line = if let Item::Line(site) = &item { Some(site.clone()) } else { line };
        let last = groups.len() - 1;
        groups[last].size += item.size();
        groups[last].heat = line.as_ref().map_or(0.0, |site: &Site| heat.of(site.line));
        groups[last].items.push(item);
    }

    let mut defined = HashMap::new();
    for (at, group) in groups.iter_mut().enumerate() {
        let labels: Vec<String> = (group.items.iter())
            .filter_map(|item| if let Item::Label(label) = item { Some(label.clone()) } else { None })
            .collect();
        is_def |= labels.iter().any(|label| label == "DEF_THREAD");
        group.is_native = group.items.iter().any(|item| match item {
            Item::Line(site) => site.is_native,
            Item::Label(label) => label.starts_with(LOCAL),
            item => matches!(item, Item::Native(_)),
        });
        group.must_stay |= group.is_native || is_def || at == 0;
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
            list.extend(item.symbols().into_iter().filter_map(|label| defined.get(label)));
        }
    }
    groups
}

/// Runs of groups that nothing jumps in or out of; or, where those are too long, cut at their weakest point.
fn atoms(groups: &[Group], room: usize) -> Vec<Range<usize>> {
    // For each group, what crosses the boundary before it.
    let mut changes = vec![0.0; groups.len() + 2];
    for (at, group) in groups.iter().enumerate() {
        for to in group.jumps.iter().copied().chain(falls_through(group).then_some(at + 1)) {
            let weight = 1.0 + groups.get(to).map_or(0.0, |next| next.heat.min(group.heat)).sqrt();
            changes[at.min(to) + 1] += weight;
            changes[at.max(to) + 1] -= weight;
        }
    }
    let mut crossing = changes;
    (1..crossing.len()).for_each(|at| crossing[at] += crossing[at - 1]);
    let (mut atoms, mut start) = (Vec::new(), 0);
    while start < groups.len() {
        let fits = |size: &mut usize, at: usize| {
            Some(*size + groups[at].size).filter(|&sum| sum + ATOM_EXTRA <= room).map(|sum| *size = sum)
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
fn homes(groups: &[Group], atoms: &[Range<usize>], is_shed: &[bool], room: usize) -> Vec<usize> {
    let atom_of = |group: usize| atoms.partition_point(|atom| atom.end <= group);
    let mut homes = vec![None; atoms.len()];
    let (mut count, mut left) = (0, 0);
    let mut waiting: Vec<usize> = (0..atoms.len()).rev().collect();
    while let Some(atom) = waiting.pop() {
        if homes[atom].is_some() {
            continue;
        }
        let own = &groups[atoms[atom].clone()];
        if is_shed[atom] {
            let size = own.iter().map(|group| group.size).sum::<usize>() + ATOM_EXTRA;
            if size > left {
                (count, left) = (count + 1, room);
            }
            left = left.saturating_sub(size);
        }
        homes[atom] = Some(if is_shed[atom] { count } else { 0 });
        if atom + 1 < atoms.len() && own.last().is_some_and(falls_through) {
            waiting.push(atom + 1);
        }
        let reached = own.iter().flat_map(|group| group.calls.iter().chain(&group.jumps));
        waiting.extend(reached.rev().map(|&to| atom_of(to)));
    }
    (0..groups.len()).map(|group| homes[atom_of(group)].unwrap_or(0)).collect()
}

fn far_jump(label: &str, home: usize) -> Item {
    Item::addresses(["FAR_JUMP", &format!("OVERLAY_{home}"), &format!("{label}_IN")])
}

fn assemble(mut groups: Vec<Group>, homes: &[usize], statements: &mut HashMap<String, String>) -> Cut {
    for at in 1..groups.len() {
        if falls_through(&groups[at - 1]) && homes[at - 1] != homes[at] {
            let label = format!("ONWARD_{at}");
            groups[at - 1].items.push(match homes[at] {
                0 => Item::Operation(Operation { op: ops::JUMP, operands: vec![Value::label(&label).into()] }),
                home => far_jump(&label, home),
            });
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
    let way_from = |home: usize, label: &str| if home == 0 { label.into() } else { format!("{label}_FROM_{home}") };
    let mut threads = vec![Vec::new(); homes.iter().max().map_or(1, |most| most + 1)];
    for (group, &home) in groups.into_iter().zip(homes) {
        for mut item in group.items {
            // Gives the label's name from here, if that is another.
            let mut way_to = |label: &str, is_kept: bool| {
                if *home_of.get(label)? == home && !is_kept {
                    return Some(format!("{label}_IN"));
                }
                let from = if is_kept { 0 } else { home };
                far.insert((from, label.to_string()));
                Some(way_from(from, label))
            };
            let mut redirect = |word: &mut Word, is_kept: bool| {
                if let Some(way) = word.symbol.as_deref().and_then(|label| way_to(label, is_kept)) {
                    word.symbol = Some(way.into());
                }
            };
            match &mut item {
                Item::Operation(Operation { op, operands }) => {
                    // These addresses are used when another overlay may be in, and a stub serves them all.
                    let is_kept = [ops::ON_ERROR, ops::RESTART].contains(op);
                    for operand in operands {
                        if let Value::Symbol(word) = &mut operand.value {
                            redirect(word, is_kept || operand.is_baked);
                        }
                    }
                    let copying = [(ops::STRING_POINT, ops::STRING_SET), (ops::FAR_POINT, ops::FAR_SET)];
                    *op = copying
                        .into_iter()
                        .find(|(pointing, _)| home > 0 && pointing == op)
                        .map_or(op, |(_, copying)| copying);
                }
                Item::Words(words) => words.iter_mut().for_each(|word| redirect(word, false)),
                Item::Label(label) => {
                    if let Some(resume) = statements.get_mut(label)
                        && let Some(way) = way_to(resume, false)
                    {
                        *resume = way;
                    }
                }
                // It is resident, where a far label keeps its name.
                item @ Item::Native(_) => item.symbols().into_iter().for_each(|label| drop(way_to(label, true))),
                Item::Line(_) | Item::Bytes(_) | Item::Call(_) => {}
            }
            threads[home].push(item);
        }
    }
    for (from, label) in far {
        threads[from].extend([Item::Label(way_from(from, &label)), far_jump(&label, home_of[&label])]);
    }
    Cut { resident: threads.remove(0), overlays: threads, ..Cut::default() }
}
