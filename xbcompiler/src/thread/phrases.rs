//! Runs of operations that occur again and again are kept once, as a phrase that the thread names with one word.

use foldhash::HashMap;

use super::Item;
use crate::builtins::Traits;

const LONGEST: usize = 6;
/// A phrase's own bytes: the call that starts it, and the word that ends it.
const OVERHEAD: usize = 6;
/// Less than this isn't worth the 170 cycles of each use.
const LEAST_SAVING: usize = 8;

/// Replaces the repeated runs, longest first, and gives each phrase's name and operations.
pub fn extract_phrases(thread: &mut Vec<Item>) -> Vec<(String, Vec<Item>)> {
    let mut known = HashMap::default();
    let mut ids: Vec<Option<usize>> = (thread.iter())
        .map(|item| match item {
            Item::Operation(operation) if !operation.op.is(Traits::UNMOVABLE) => {
                let operands: Vec<_> =
                    operation.operands.iter().map(|operand| (&operand.value, operand.check)).collect();
                let next = known.len();
                Some(*known.entry((operation.op.routine, operation.op.params, operands)).or_insert(next))
            }
            _ => None,
        })
        .collect();

    let mut phrases = Vec::new();
    let mut uses: HashMap<usize, (usize, usize)> = HashMap::default();
    for length in (1..=LONGEST).rev() {
        let mut starts: HashMap<Vec<Option<usize>>, Vec<usize>> = HashMap::default();
        for (at, run) in ids.windows(length).enumerate().filter(|(_, run)| run.iter().all(Option::is_some)) {
            let list = starts.entry(run.to_vec()).or_default();
            list.extend(list.last().is_none_or(|&last| last + length <= at).then_some(at));
        }
        let mut runs: Vec<Vec<usize>> = starts.into_values().filter(|list| list.len() > 1).collect();
        runs.sort_by_key(|list| (std::cmp::Reverse(list.len()), list[0]));
        for mut list in runs {
            let body = &thread[list[0]..list[0] + length];
            let size: usize = body.iter().map(Item::size).sum();
            list.retain(|&at| ids[at..at + length].iter().all(Option::is_some));
            if list.len() * (size - 2) >= size + OVERHEAD + LEAST_SAVING {
                for at in list {
                    ids[at..at + length].fill(None);
                    uses.insert(at, (phrases.len(), length));
                }
                phrases.push((format!("PHRASE_{}", phrases.len()), body.to_vec()));
            }
        }
    }

    let mut skipped = 0;
    for (at, item) in std::mem::take(thread).into_iter().enumerate() {
        match uses.get(&at) {
            Some(&(phrase, length)) => {
                thread.push(Item::addresses([&phrases[phrase].0]));
                skipped = length - 1;
            }
            None if skipped > 0 => skipped -= 1,
            None => thread.push(item),
        }
    }
    phrases
}
