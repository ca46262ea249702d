//! Cuts a thread into a resident part and overlays, which share one window: in CPU memory, or a cartridge's.
//!
//! The thread is first cut into atoms where the least control flow crosses, so a loop stays whole. The coldest atoms
//! fill overlays in the order of the call graph.

use std::ops::Range;

use foldhash::HashMap;

use super::far_jumps::{FAR_JUMP, FAR_NATIVE, divide};
use super::groups::{Group, groups};
use super::heat::Heat;
use crate::thread::Item;

/// A longer line would only widen the window of short overlays.
const LONGEST_SHORT: usize = 700;
/// Longer atoms would leave the banks partly empty.
const LONGEST_IN_BANK: usize = 1200;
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
    /// What a bank has left beside the start-up code of the most programs.
    Bank = 5700,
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

/// `statements` has where each goes on after an error, which is changed to a near label where that will do.
pub fn cut(
    thread: Vec<Item>,
    statements: &mut HashMap<String, String>,
    shedding: Shedding,
    moves_native: bool,
    heat: &Heat,
) -> Cut {
    let Shedding { length, is_cold_only, .. } = shedding;
    let (room, is_for_store) = (length as usize, matches!(length, Length::Medium | Length::Long));
    let longest_group = if is_for_store { room } else { Length::Long as usize } / 3;
    let mut groups = groups(thread, statements, longest_group, moves_native, heat);
    for group in &mut groups {
        let ways = group.jumps.len() + group.calls.len();
        match length {
            Length::Short => group.must_stay |= group.size > LONGEST_SHORT,
            Length::Medium | Length::Long => group.size += FAR_JUMP * ways,
            Length::Bank => {
                group.size += if group.is_native { FAR_NATIVE * (ways + 1) } else { FAR_JUMP * ways };
                group.must_stay |= group.size + ATOM_EXTRA > room;
            }
        }
        group.must_stay |= is_cold_only && !heat.is_cold(group.heat);
    }
    let atoms = atoms(&groups, if length == Length::Bank { LONGEST_IN_BANK } else { room });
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
    let mut overlays = divide(groups, &homes, statements);
    Cut { resident: overlays.remove(0), overlays, shed, sheddable }
}

/// Runs of groups that nothing jumps in or out of; or, where those are too long, cut at their weakest point.
fn atoms(groups: &[Group], room: usize) -> Vec<Range<usize>> {
    // For each group, what crosses the boundary before it.
    let mut changes = vec![0.0; groups.len() + 2];
    for (at, group) in groups.iter().enumerate() {
        for to in group.jumps.iter().copied().chain(group.falls_through().then_some(at + 1)) {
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
        if atom + 1 < atoms.len() && own.last().is_some_and(Group::falls_through) {
            waiting.push(atom + 1);
        }
        let reached = own.iter().flat_map(|group| group.calls.iter().chain(&group.jumps));
        waiting.extend(reached.rev().map(|&to| atom_of(to)));
    }
    (0..groups.len()).map(|group| homes[atom_of(group)].unwrap_or(0)).collect()
}
