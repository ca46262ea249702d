//! Native code for hot loops.
//!
//! A region is a loop with the subroutines that it calls, compiled a second time on the assumption that its numbers
//! are 16-bit integers. It raises no errors itself: when a check fails, it puts its registers back and hands over to
//! the thread at the same instruction. What it can't do it runs as a piece of thread, which reads and writes its
//! registers in place, since they are memory too.

mod arithmetic;
mod code;
mod elements;
mod escape;
mod expectation;
mod expr;
mod plan;
mod region;
mod registers;
mod statement;
mod strings;

use std::collections::{BTreeMap, BTreeSet};

pub use code::Piece;
pub use plan::{Plan, plan};

use crate::storage::Storage;
use crate::thread::Generator;

#[derive(Default)]
pub struct Native {
    pub pieces: Vec<Piece>,
    /// The positions where the thread enters native code, with the label of each entry.
    pub entries: BTreeMap<usize, String>,
    /// The positions where native code goes back to the thread.
    pub exits: BTreeSet<usize>,
}

pub fn generate<'a>(storage: &'a Storage<'a>, plan: &Plan, generator: &mut Generator<'a>) -> Native {
    let mut native = Native::default();
    let mut sites = String::from("NATIVE_SITES EVEN\n");
    let Some(survey) = &plan.survey else { return native };
    for (span, registers) in &plan.regions {
        let region = region::compile(storage, survey, generator, span.clone(), registers.clone());
        native.pieces.extend(region.pieces);
        native.entries.extend(region.entries);
        native.exits.extend(region.exits);
        sites += &region.sites;
    }
    if !plan.regions.is_empty() {
        native.pieces.push(Piece::Text(sites));
    }
    native
}
