//! Routines of the runtime that run by themselves, outside any program.

use std::collections::HashSet;

use tms9900::asm;

use crate::runtime::RUNTIME;

/// Assembles one routine of the runtime by itself, between `before` and `after`, and gives its address and bytes.
pub fn standalone(routine: &str, before: &str, after: &str) -> (u16, Vec<u8>) {
    let roots = [routine].into_iter().chain([before, after].into_iter().flat_map(tms9900::link::symbols));
    let mut linked = RUNTIME.link(roots, &HashSet::new());
    linked.code.sort_by_key(|unit| !unit.starts_with(routine));
    let text = [&linked.storage.concat(), before, &linked.code.concat(), after].concat();
    asm::assemble(&text).unwrap_or_else(|errors| panic!("{routine} doesn't assemble: {errors}")).image()
}

/// The bytes of the loader of option 5 files, which belong at LOADER_PLACE.
pub fn loader() -> Vec<u8> {
    standalone("LOADER", " AORG LOADER_PLACE\n", "").1
}
