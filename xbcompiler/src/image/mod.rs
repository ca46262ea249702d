//! Fits the program into the machine: decides where strings go, whether it needs overlays, and how much native code
//! there is room for.

mod data_pages;
mod layout;
mod link;
mod overlays;
mod text;

use std::collections::{HashMap, HashSet};

pub use layout::{MemoryUse, Shortage};
use link::Built;
pub use overlays::{OVERLAY_SIZE, RECORD as OVERLAY_RECORD};
use text::Builder;
use tms9900::asm::Segment;

use crate::debug_info::DebugInfo;
use crate::forms::Source;
use crate::ir::{ExprKind, InstrKind, Program, Var};
use crate::native::{self, Plan};
use crate::ranges::Ranges;
use crate::storage::{Storage, add_stand_ins};

/// All the room that the interpreter has for strings.
const INTERPRETERS_HEAP: usize = 11_840;
/// A block's header and padding, in the heap.
const STRING_OVERHEAD: usize = 5;
/// Where video memory is taken, strings make do with this before the code is cut into overlays.
const MODEST_HEAP: usize = 2500;
const RESERVED_STACK: usize = 700;
const NATIVE_BESIDE_OVERLAYS: usize = 2500;

#[derive(Clone, Debug)]
pub struct Compiled {
    /// The program starts at the first one's address.
    pub segments: Vec<Segment>,
    /// The pieces of thread that are loaded as they are needed.
    pub overlays: Vec<Vec<u8>>,
    /// Assembly source that gives the same segments.
    pub listing: String,
    pub symbols: HashMap<String, u16>,
    pub memory: MemoryUse,
    pub program: Program,
    pub ranges: Ranges,
    pub debug: DebugInfo,
}

pub fn build(mut program: Program, ranges: Ranges, source: &Source, wants_native: bool) -> Result<Compiled, Shortage> {
    let first_register = add_stand_ins(&mut program);
    let storage = Storage {
        program: &program,
        ranges: &ranges,
        first_register,
        watched: HashSet::new(),
        has_far_strings: false,
        has_paged_data: false,
    };
    let mut fitting = Fitting { storage, source, wants_native, heap: most_string_bytes(&program, &ranges) };
    let Built { mut assembled, overlay_count, listing, memory, sites } = fitting.fit()?;
    let debug = DebugInfo::new(&fitting.storage, sites, &listing, &assembled);
    let overlays = assembled.segments.split_off(assembled.segments.len() - overlay_count);
    let (mut segments, overlays) = (assembled.segments, overlays.into_iter().map(|overlay| overlay.bytes).collect());
    segments.sort_by_key(|segment| segment.address < 0xA000);
    Ok(Compiled { segments, overlays, listing, symbols: assembled.symbols, memory, program, ranges, debug })
}

/// The most heap that the program can need, going by the longest value of each string that isn't always a constant.
fn most_string_bytes(program: &Program, ranges: &Ranges) -> usize {
    let is_constant =
        |kind: &InstrKind| matches!(kind, InstrKind::Assign(_, value) if matches!(value.kind, ExprKind::Text(_)));
    let written = program.code.iter().filter(|instr| !is_constant(&instr.kind)).flat_map(|instr| instr.kind.written());
    let classes: HashSet<Var> = written.map(|var| ranges.class(var)).collect();
    let strings = (0..program.variables.len())
        .map(Var)
        .filter(|&var| program.variable(var).is_string && classes.contains(&ranges.class(var)));
    let bytes = |var: Var| {
        program
            .variable(var)
            .shape
            .element_count()
            .saturating_mul(ranges.of(var).high.min(255.0) as usize + STRING_OVERHEAD)
    };
    strings.map(bytes).fold(0, usize::saturating_add).min(INTERPRETERS_HEAP)
}

struct Fitting<'a> {
    storage: Storage<'a>,
    source: &'a Source,
    wants_native: bool,
    /// What the strings need of CPU memory.
    heap: usize,
}

impl Fitting<'_> {
    fn fit(&mut self) -> Result<Built, Shortage> {
        let program = self.storage.program;
        let mut whole = self.build(&Plan::default(), None);
        if whole.as_ref().map_or(true, |built| self.spare(built) < 0) {
            let has_video_memory = !["XB256_MODE", "BITMAP_MODE", "USER_CODE", "VIDEO_ACCESS"]
                .iter()
                .any(|flag| program.flags.contains(flag));
            if has_video_memory && self.heap > 0 {
                (self.storage.has_far_strings, self.heap) = (true, 0);
                whole = self.build(&Plan::default(), None);
            }
            self.heap = self.heap.min(MODEST_HEAP);
        }
        match whole {
            Ok(built) if self.spare(&built) >= 0 => Ok(self.with_native(built)),
            Ok(cramped) => Ok(self.with_overlays().unwrap_or(cramped)),
            Err(_) => self.with_overlays(),
        }
    }

    fn build(&self, plan: &Plan, resident: Option<usize>) -> Result<Built, Shortage> {
        Builder::new(&self.storage, self.source).build(plan, resident)
    }

    /// The bytes that are left once the strings and the stack have theirs.
    fn spare(&self, built: &Built) -> isize {
        let MemoryUse { stack, strings, free, .. } = built.memory;
        let in_one_piece =
            if strings < self.heap { strings } else { free + strings + stack - RESERVED_STACK.min(stack) };
        in_one_piece.cast_signed() - self.heap.cast_signed()
    }

    fn plan(&mut self, budget: usize) -> Plan {
        let plan = if self.wants_native && budget > 0 { native::plan(&self.storage, budget) } else { Plan::default() };
        self.storage.watched = plan.watched();
        plan
    }

    /// Memory comes in two pieces, so not all that is spare may be usable.
    fn with_native(&mut self, threaded: Built) -> Built {
        let spare = self.spare(&threaded).max(0).cast_unsigned();
        for budget in [spare - spare / 8, spare / 2, spare / 5] {
            let plan = self.plan(budget);
            if plan.is_empty() {
                break;
            }
            if let Some(faster) = self.build(&plan, None).ok().filter(|built| self.spare(built) >= 0) {
                return faster;
            }
        }
        self.storage.watched.clear();
        threaded
    }

    /// Starts with all the thread that can be in overlays, and then keeps as much of it resident as there is room for.
    fn with_overlays(&mut self) -> Result<Built, Shortage> {
        let mut plan = self.plan(NATIVE_BESIDE_OVERLAYS);
        let mut least = self.build(&plan, Some(0));
        if !plan.is_empty() && least.as_ref().map_or(true, |built| self.spare(built) < 0) {
            plan = self.plan(0);
            least = self.build(&plan, Some(0));
        }
        if least.is_err() && !self.storage.program.data.is_empty() {
            self.storage.has_paged_data = true;
            least = self.build(&plan, Some(0));
        }
        let least = least?;
        let spare = self.spare(&least).max(0).cast_unsigned();
        let roomier = |resident| self.build(&plan, Some(resident)).ok().filter(|built| self.spare(built) >= 0);
        Ok([spare - spare / 8, spare / 2].into_iter().find_map(roomier).unwrap_or(least))
    }
}
