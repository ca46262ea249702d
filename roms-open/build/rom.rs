//! Links the console ROM. A unit with an AORG stays at that address, and the others are fitted into the gaps.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use tms9900::asm::{self, Program};
use tms9900::link::Library;

pub const SIZE: usize = 0x2000;
const ROOTS: [&str; 6] = ["VECTORS", "GUEST_PLACES", "BASIC_ENTRY", "XOP_VECTORS", "POP_POINTER", "NEXT"];
/// The runtime's flags that leave out its quicker ways for special cases.
const FLAGS: [&str; 1] = ["NO_SQUARES"];

pub fn link(sources: &[String]) -> Program {
    // The last definition of a label is the one that is linked.
    let library = Library::new(runtime9900::SOURCES.iter().copied().chain(sources.iter().map(String::as_str)));
    let linked = library.link(ROOTS, &HashSet::from(FLAGS));
    let (equates, storage): (Vec<_>, Vec<_>) = linked.storage.into_iter().partition(|unit| !unit.contains(" BSS "));
    let head = format!("{} AORG RUNTIME_STORAGE\n{}STORAGE_END EVEN\n", equates.concat(), storage.concat());
    let (fixed, free): (Vec<_>, Vec<_>) = linked.code.into_iter().partition(|unit| unit.contains(" AORG "));

    let numbered =
        free.iter().enumerate().map(|(number, unit)| format!("START_{number} EVEN\n{unit}END_{number} EVEN\n"));
    let trial = assemble(&format!("{head}{} AORG >{SIZE:X}\n{}", fixed.concat(), numbered.collect::<String>()));
    assert!(
        trial.symbols["STORAGE_END"] <= trial.symbols["ARG_COPY"],
        "the arithmetic's storage overflows its scratchpad"
    );
    let size = |number: usize| trial.symbols[&format!("END_{number}")] - trial.symbols[&format!("START_{number}")];

    let mut gaps = gaps(&trial);
    let mut order: Vec<usize> = (0..free.len()).collect();
    order.sort_by_key(|&number| Reverse(size(number)));
    let mut source = head + &fixed.concat();
    for number in order {
        let size = usize::from(size(number));
        let gap = gaps.iter_mut().filter(|gap| gap.len() >= size).min_by_key(|gap| gap.len());
        let gap = gap.unwrap_or_else(|| panic!("the console ROM overflows: no room for\n{}", free[number]));
        source += &format!(" AORG {}\n{}", gap.start, free[number]);
        gap.start += size;
    }
    crate::save("spare", &(gaps.iter().map(Range::len).sum::<usize>() as u16).to_be_bytes());
    assemble(&source)
}

fn gaps(program: &Program) -> Vec<Range<usize>> {
    let spans = program.segments.iter().map(|segment| (usize::from(segment.address), segment.bytes.len()));
    let mut taken: Vec<_> = spans.filter(|&(start, _)| start < SIZE).chain([(SIZE, 0)]).collect();
    taken.sort_unstable();
    taken.windows(2).map(|pair| pair[0].0 + pair[0].1..pair[1].0).collect()
}

fn assemble(source: &str) -> Program {
    asm::assemble(source).unwrap_or_else(|errors| panic!("\n{errors}"))
}
