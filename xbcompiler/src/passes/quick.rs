//! Links the runtime's quick variants, which are up to 3.5K larger, into a program that has memory to spare.

use super::{strings, text_loops};
use crate::image::{Compiled, MemoryUse};
use crate::ir::Program;
use crate::ranges::Ranges;
use crate::runtime::QUICK;

/// The bytes of thread, runtime and variables that leave native code and the strings all that they can use.
const ROOMY: usize = 19_500;
/// A program of more instructions is not tried, to save building it twice.
const LONGEST: usize = 2000;

pub fn where_there_is_room<E>(
    program: Program,
    ranges: &Ranges,
    build: impl Fn(Program) -> Result<Compiled, E>,
) -> Result<Compiled, E> {
    if program.code.len() <= LONGEST {
        let mut quick = program.clone();
        quick.flags.insert(QUICK);
        text_loops::run(&mut quick, ranges);
        strings::run(&mut quick, ranges);
        if let Ok(compiled) = build(quick) {
            let MemoryUse { threaded, runtime, variables, video, overlays, .. } = compiled.memory;
            if compiled.is_whole
                && !compiled.symbols.contains_key("FAR_HEAP")
                && threaded + video + overlays + runtime + variables <= ROOMY
            {
                return Ok(compiled);
            }
        }
    }
    build(program)
}
