//! What a READ may give.

use super::Range;
use crate::ir::{Program, Var};
use crate::runtime::datum_value;

/// Stands for the DATA pointer, which is followed like a variable.
pub const DATA_POINTER: Var = Var(usize::MAX);
/// A READ that may take any of more items than this is taken to read any item that follows.
const FEW_ITEMS: usize = 64;

/// What a numeric READ gives, for each item and for all from each item on. `None` is an error.
pub struct Data {
    items: Vec<Option<Range>>,
    from: Vec<Option<Range>>,
    /// Of an item that is read as a string.
    pub lengths: Range,
}

fn either(a: Option<Range>, b: Option<Range>) -> Option<Range> {
    a.into_iter().chain(b).reduce(Range::join)
}

impl Data {
    pub fn of(program: &Program) -> Data {
        let range =
            |datum| datum_value(datum, program.integer_dialect).map(|value| value.map_or(Range::ANY, Range::of));
        let items: Vec<_> = program.data.iter().map(range).collect();
        let mut from = vec![None; items.len() + 1];
        for at in (0..items.len()).rev() {
            from[at] = either(items[at], from[at + 1]);
        }
        let longest = program.data.iter().map(|datum| datum.text.len().clamp(6, 255)).max().unwrap_or(0);
        Data { items, from, lengths: Range::whole(0.0, longest as f64) }
    }

    pub fn at(&self, pointer: Range) -> Range {
        let (first, last) = ((pointer.low as usize).min(self.items.len()), pointer.high as usize);
        match last.saturating_sub(first) < FEW_ITEMS {
            true => self.items.iter().take(last + 1).skip(first).copied().fold(None, either),
            false => self.from[first],
        }
        .unwrap_or(Range::ZERO)
    }
}
