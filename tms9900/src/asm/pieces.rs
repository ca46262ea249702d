//! The stretches of memory that xas99's `-i` stores, as its output shows them.

use std::ops::Range;

use super::Program;
use super::banks::Saved;

/// `reserved` is what BSS and BES take. The program's segments are as yet untouched by SAVE.
pub fn pieces(program: &Program, reserved: &[Range<usize>], saved: &[Saved]) -> Vec<Range<usize>> {
    let runs = runs(program, reserved);
    let symbol = |name| program.symbol(name).map(usize::from);
    if let (true, Some(_), Some(first), Some(last)) =
        (saved.is_empty(), symbol("SLOAD"), symbol("SFIRST"), symbol("SLAST"))
    {
        return std::iter::once(first..last.max(first)).collect();
    }
    if saved.is_empty() {
        return runs;
    }
    let used_part = |&[from, to]: &Saved| {
        let (from, to) = (from.map_or(0, usize::from), to.map_or(usize::MAX, usize::from));
        let mut parts = runs.iter().map(|run| run.start.max(from)..run.end.min(to)).filter(|part| !part.is_empty());
        let first = parts.next()?;
        Some(first.start..parts.next_back().map_or(first.end, |last| last.end))
    };
    saved.iter().filter_map(used_part).collect()
}

/// Code and reserved bytes that lie together, from the lowest address up. Of a BSS at the end, xas99 stores half.
fn runs(program: &Program, reserved: &[Range<usize>]) -> Vec<Range<usize>> {
    let code = program.segments.iter().map(|segment| (segment.addresses(), segment.bytes.len()));
    let words = reserved.iter().map(|it| it.start.next_multiple_of(2)..it.end).filter(|it| !it.is_empty());
    let mut parts: Vec<_> = code.chain(words.map(|it| (it.clone(), it.len().div_ceil(2)))).collect();
    parts.sort_by_key(|(taken, _)| taken.start);
    let (mut runs, mut reach): (Vec<Range<usize>>, _) = (Vec::new(), 0);
    for (taken, stored) in parts {
        match runs.last_mut().filter(|_| taken.start <= reach) {
            Some(run) => run.end = run.end.max(taken.start + stored),
            None => runs.push(taken.start..taken.start + stored),
        }
        reach = reach.max(taken.end.next_multiple_of(2));
    }
    runs
}
