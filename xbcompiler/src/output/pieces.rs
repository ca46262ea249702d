//! Machine code in the pieces that outputs are made of.

use std::collections::HashSet;

use tms9900::asm::{self, Segment};

use crate::runtime::RUNTIME;

/// A file of this length can be loaded above XB256's tables, and after CALL FILES(9) it still fits elsewhere.
const LONGEST_FILE: usize = 0x1F40;

/// Option 5 files. The program starts at the first segment's address.
pub fn option5(segments: &[Segment]) -> Vec<Vec<u8>> {
    disks::option5::write(segments.iter().map(|segment| (segment.address, &segment.bytes[..])), LONGEST_FILE)
}

/// Assembles one routine of the runtime by itself, between `before` and `after`, and gives its address and bytes.
pub fn standalone(routine: &str, before: &str, after: &str) -> (u16, Vec<u8>) {
    let roots = [routine].into_iter().chain([before, after].into_iter().flat_map(tms9900::link::symbols));
    let mut linked = RUNTIME.link(roots, &HashSet::new());
    linked.code.sort_by_key(|unit| !unit.starts_with(routine));
    let text = [&linked.storage.concat(), before, &linked.code.concat(), after].concat();
    asm::assemble(&text).unwrap_or_else(|errors| panic!("{routine} doesn't assemble: {errors}")).image()
}
