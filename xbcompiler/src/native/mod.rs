//! Writes the program as one stream of threaded and native code. Each block is one or the other, and never both.
//!
//! Native code has a workspace of its own, so the runtime spoils none of its registers, and the thread can read and write
//! them in place. It works in integers. A statement that is not proved to need no more has a slow way, in threaded code.

mod arithmetic;
mod builtins;
mod calls;
mod code;
mod control;
mod displays;
mod elements;
mod emitter;
mod expectation;
mod expr;
mod held;
mod offsets;
mod plan;
mod planner;
mod registers;
mod reloads;
mod returns;
mod scopes;
mod scratch;
mod slow_ways;
mod sprites;
mod statement;
mod string_stores;
mod strings;
mod sum;
mod wide;

pub use code::{LOCAL, NATIVE_BLOCK};
use emitter::Emitter;
pub use plan::{HOT_SHARE, Plan};
pub use planner::plan;

use crate::ir::Graph;
use crate::storage::Storage;
use crate::thread::{Generator, Item};

pub fn generate<'a>(storage: &'a Storage<'a>, plan: &Plan, generator: &mut Generator<'a>) -> Vec<Item> {
    let graph = Graph::of(storage.program);
    let mut emitter = Emitter::new(storage, &graph, plan, generator);
    (0..graph.blocks.len()).for_each(|block| emitter.block(block));
    emitter.slow_ways();
    emitter.tables();
    let (mut code, is_for_debugging) = (emitter.code, storage.program.is_for_debugging);
    // A debugger may change a variable between two statements.
    if !is_for_debugging && !plan.is_empty() {
        code = reloads::remove(code, &emitter.heads);
    }
    code::relaxed(slow_ways::with_switches(code, &emitter.switches), is_for_debugging)
}
