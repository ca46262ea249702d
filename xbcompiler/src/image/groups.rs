//! The smallest parts of a thread that can go to an overlay.

use foldhash::HashMap;
use tms9900::Op;

use super::heat::Heat;
use crate::builtins::ops;
use crate::debug_info::Site;
use crate::native::LOCAL;
use crate::thread::Item;

/// The code of a line, of part of a long one, or of lines that native code's short jumps hold together.
#[derive(Default)]
pub struct Group {
    pub items: Vec<Item>,
    /// With its rows in the tables.
    pub size: usize,
    pub heat: f64,
    /// It has native code, or a place that native code goes to.
    pub is_native: bool,
    /// Whether native code that may be elsewhere runs into it.
    pub follows_native: bool,
    pub must_stay: bool,
    /// The other groups that it names, once for each label.
    pub jumps: Vec<usize>,
    pub calls: Vec<usize>,
}

impl Group {
    pub fn falls_through(&self) -> bool {
        match &self.items[..] {
            // Its last word may be a call's or a routine's. A jump that is never reached does no harm.
            _ if self.is_native => true,
            [.., Item::Operation(operation)] => {
                ![ops::JUMP, ops::RETURN, ops::RESTART, ops::LOOP_FOREVER].contains(&operation.op)
            }
            [.., Item::Operation(operation), Item::Words(_)] => operation.op == ops::SWITCH_GOSUB,
            [.., Item::Words(_)] => false,
            _ => true,
        }
    }

    fn labels(&self) -> impl Iterator<Item = &String> {
        self.items.iter().filter_map(|item| if let Item::Label(label) = item { Some(label) } else { None })
    }
}

pub fn groups(
    thread: Vec<Item>,
    statements: &HashMap<String, String>,
    longest: usize,
    moves_native: bool,
    heat: &Heat,
) -> Vec<Group> {
    let mut groups = lines(thread, statements, longest, moves_native, heat);
    let (mut is_past_code, mut was_native) = (false, false);
    for (at, group) in groups.iter_mut().enumerate() {
        is_past_code |= group.labels().any(|label| label == "DEF_THREAD" || label == "NATIVE_TABLES");
        group.is_native = group.items.iter().any(|item| match item {
            Item::Line(site) => site.is_native,
            Item::Label(label) => label.starts_with(LOCAL),
            item => matches!(item, Item::Native(_)),
        });
        group.follows_native &= moves_native && was_native;
        was_native = group.is_native;
        // The address that these keep is one of the many that native code loads.
        let keeps_address = |item: &Item| matches!(item, Item::Call(op) if [ops::ON_ERROR, ops::RESTART].contains(op));
        group.must_stay =
            group.is_native && !moves_native || group.items.iter().any(keeps_address) || is_past_code || at == 0;
        group.size += 4 * (1 + group.size / 510 + group.labels().filter(|it| statements.contains_key(*it)).count());
    }
    if moves_native {
        groups = joined(groups);
    }
    let defined = definitions(&groups);
    for (at, group) in groups.iter_mut().enumerate() {
        let (mut is_call, mut seen) = (false, Vec::new());
        for item in &group.items {
            match item {
                Item::Operation(operation) => is_call = [ops::GOSUB, ops::SWITCH_GOSUB].contains(&operation.op),
                Item::Native(it) => {
                    is_call = it.op == Op::Bl && item.symbols().iter().any(|it| it.starts_with("CALL_"))
                }
                _ => {}
            }
            for label in item.symbols() {
                if let Some(&to) = defined.get(label).filter(|&&to| to != at && !seen.contains(&label)) {
                    seen.push(label);
                    if is_call { &mut group.calls } else { &mut group.jumps }.push(to);
                }
            }
        }
    }
    groups
}

fn definitions(groups: &[Group]) -> HashMap<String, usize> {
    groups.iter().enumerate().flat_map(|(at, group)| group.labels().map(move |label| (label.clone(), at))).collect()
}

fn lines(
    thread: Vec<Item>,
    statements: &HashMap<String, String>,
    longest: usize,
    moves_native: bool,
    heat: &Heat,
) -> Vec<Group> {
    let mut groups = vec![Group::default()];
    let mut line: Option<Site> = None;
    // Native code's own labels end what comes before them, and the runtime finds the line by them.
    let leads = |item: &Item| matches!(item, Item::Label(label) if !moves_native || !label.starts_with(LOCAL));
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
            let labels = group.items.iter().rposition(|item| !leads(item)).map_or(0, |at| at + 1);
            let mut items = group.items.split_off(labels);
            items.extend(line.clone().filter(|_| is_long).map(|site| Item::Line(Site { start: None, ..site })));
            let follows_native = matches!(&item, Item::Line(site) if site.follows_native);
            groups.push(Group { items, follows_native, ..Group::default() });
        }
        line = if let Item::Line(site) = &item { Some(site.clone()) } else { line };
        let last = groups.len() - 1;
        groups[last].size += item.size();
        groups[last].heat = line.as_ref().map_or(0.0, |site: &Site| heat.of(site.line));
        groups[last].items.push(item);
    }
    groups
}

/// With all that a short jump spans as one.
fn joined(groups: Vec<Group>) -> Vec<Group> {
    let defined = definitions(&groups);
    let mut is_held = vec![false; groups.len()];
    for (at, group) in groups.iter().enumerate() {
        let jumps = group.items.iter().filter(|item| matches!(item, Item::Native(it) if it.size() == 2));
        for &to in jumps.flat_map(Item::symbols).filter_map(|label| defined.get(label)) {
            is_held[at.min(to) + 1..=at.max(to)].fill(true);
        }
    }
    let mut all: Vec<Group> = Vec::new();
    for (group, is_held) in groups.into_iter().zip(is_held) {
        match all.last_mut().filter(|_| is_held) {
            Some(last) => {
                last.items.extend(group.items);
                (last.size, last.heat) = (last.size + group.size, last.heat.max(group.heat));
                (last.is_native, last.must_stay) = (true, last.must_stay || group.must_stay);
            }
            None => all.push(group),
        }
    }
    all
}
