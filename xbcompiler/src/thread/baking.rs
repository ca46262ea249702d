//! Moves operands that many operations have in common, such as the first temporary or a 0, into their stub.

use foldhash::HashMap;

use super::fetches::{Signature, signatures};
use super::{Item, Operation, Value};

/// The bytes of a stub, roughly: for itself, and for each operand.
const STUB: usize = 8;
const FETCH: usize = 7;
/// An operand that is rarer than this can't pay for a stub.
const COMMON: usize = 6;

pub fn bake<'a>(thread: impl IntoIterator<Item = &'a mut Item>) {
    let mut by_signature: HashMap<Signature, Vec<&mut Operation>> = HashMap::default();
    for item in thread {
        if let Item::Operation(operation) = item {
            by_signature.entry(signatures(operation).0).or_default().push(operation);
        }
    }
    for mut operations in by_signature.into_values().filter(|operations| operations.len() >= COMMON) {
        let count = operations[0].operands.len();
        let takes_a_word =
            |index: usize| !matches!(operations[0].operands[index].value, Value::Text(_) | Value::Baked(_));
        let mut choices: Vec<Vec<usize>> = (1..1usize << count.min(4))
            .map(|bits| (0..count).filter(|index| bits >> index & 1 == 1).collect::<Vec<_>>())
            .filter(|choice| choice.iter().all(|&index| takes_a_word(index)))
            .collect();
        choices.sort_by_key(|choice| std::cmp::Reverse(choice.len()));
        for choice in choices {
            let key = |operation: &Operation| {
                choice.iter().map(|&index| operation.operands[index].value.clone()).collect::<Vec<_>>()
            };
            let mut counts: HashMap<Vec<Value>, usize> = HashMap::default();
            operations.iter().for_each(|operation| *counts.entry(key(operation)).or_default() += 1);
            // Some of the saving could be had with fewer operands baked, so only half of the rest counts.
            operations.retain_mut(|operation| {
                let pays = counts[&key(operation)] * (choice.len() + 1) > STUB + FETCH * count;
                choice.iter().for_each(|&index| operation.operands[index].is_baked = pays);
                !pays
            });
        }
    }
}
