//! Fits the program into the machine: its room first, then its code, then native code.

mod assembly;
mod blocks;
mod code;
mod crossings;
mod data_pages;
mod far_jumps;
mod fitting;
mod groups;
mod heat;
mod layout;
mod link;
mod overlays;
mod pool;
mod room;
mod speed;
mod store;
mod text;
mod tiers;
mod video;

use std::collections::HashMap;

use assembly::Built;
use layout::WINDOW;
pub use layout::{MemoryUse, Shortage};
use link::Draft;
use room::Room;
use store::Reach;
pub use store::{RECORD, RECORDS_IN_BANK};
pub use tiers::Demand;
use tiers::{Fitted, Survey};
use tms9900::asm::Segment;
use tms9900::listing::Statement;

use crate::debug_info::DebugInfo;
use crate::diagnostic::Report;
use crate::forms::Source;
use crate::ir::Program;
use crate::optimisation::Optimisation;
use crate::options::Options;
use crate::ranges::Ranges;
use crate::storage::add_stand_ins;

#[derive(Clone, Debug)]
pub struct Compiled {
    /// The program starts at the first one's address.
    pub segments: Vec<Segment>,
    /// The records that the image has no room for, which go to a file or to the cartridge.
    pub store: Vec<u8>,
    /// The code that ends each of its banks, if it is for a cartridge.
    pub banks: Vec<Vec<u8>>,
    pub overlay_count: usize,
    statements: Vec<Statement>,
    pub symbols: HashMap<String, u16>,
    pub memory: MemoryUse,
    pub program: Program,
    pub ranges: Ranges,
    pub debug: DebugInfo,
    /// What the program had to give up in order to fit.
    pub losses: Report,
    /// Whether it has all its room, and keeps nothing in its store for want of that.
    pub is_whole: bool,
}

impl Compiled {
    /// Assembly source that gives the same segments.
    pub fn listing(&self) -> String {
        self.statements.iter().map(Statement::to_string).chain(["       END\n".into()]).collect()
    }
}

pub fn build(
    mut program: Program,
    ranges: &Ranges,
    source: &Source,
    options: &Options,
    demand: Demand,
) -> Result<Compiled, Shortage> {
    let first_register = add_stand_ins(&mut program);
    let survey = Survey::of(&program, ranges, first_register, options.is_for_cartridge);
    let Fitted { mut fitting, draft, arrangement, pool } = survey.fit(demand)?;
    let draft = if options.optimisation == Optimisation::Speed { fitting.speed_up(draft, arrangement) } else { draft };
    let mut losses = Report::default();
    tell_of_room(&draft, survey.needed, &mut losses);
    if draft.reach == Reach::Stored {
        crossings::report(&draft, &program, &survey.graph, source, &mut losses);
    }
    let is_whole = losses.diagnostics().is_empty() && draft.reach != Reach::Stored;

    let overlay_count = draft.text.overlays.len();
    let Built { assembled, store, banks, statements, memory, sites, routines } = draft.assemble(&program, source);
    let debug = DebugInfo::new(&fitting.storage, &pool.offsets, sites, routines, &assembled.symbols);
    let (mut segments, symbols) = (assembled.segments, assembled.symbols);
    segments.sort_by_key(|segment| usize::from(segment.address) < WINDOW);
    let ranges = ranges.clone();
    Ok(Compiled {
        segments,
        store,
        banks,
        overlay_count,
        statements,
        symbols,
        memory,
        program,
        ranges,
        debug,
        losses,
        is_whole,
    })
}

fn tell_of_room(draft: &Draft, needed: Room, report: &mut Report) {
    let (heap, stack) = (draft.room.heap.max(draft.layout.heap.len()), draft.layout.stack.len());
    if heap < needed.heap || stack < needed.stack {
        let Room { heap: most_heap, stack: most_stack } = needed;
        report.warn(None, "the program may stop with MEMORY FULL where the interpreter does not").help(format!(
            "its strings have {heap} bytes and its GOSUBs {stack}; they could need {most_heap} and {most_stack}"
        ));
    }
}
