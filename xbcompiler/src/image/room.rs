//! The room that a program needs for its strings and its GOSUBs: what the interpreter would give it, or less where
//! that is shown to be enough.

use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::ir::{ExprKind, Graph, InstrKind, Program, Shape, Var};
use crate::ranges::Ranges;
use crate::syntax::ast::LineNumber;

/// The video memory that the interpreter's symbols, strings and stack share: alone, beside XB256, and beside The
/// Missing Link with no files in each of its modes.
const SHARED: usize = 11_840;
const SHARED_BY_FLAG: [(&str, usize); 3] = [("TWO_COLOURS", 5730), ("BITMAP_MODE", 1978), ("XB256_MODE", 8056)];
/// What the interpreter takes of that for a symbol, besides its name; and for a GOSUB.
const SYMBOL: usize = 6;
const FRAME: usize = 8;
/// A block's header and padding, in the heap.
const STRING_OVERHEAD: usize = 5;
/// Above the stack's end: room for the frames of an error, and for what the runtime pushes.
pub const STACK_SPARE: usize = 64;

/// In bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Room {
    pub heap: usize,
    pub stack: usize,
}

pub struct Needs {
    /// What the interpreter has left once it has made its symbols.
    shared: usize,
    /// The most calls that can be open at once, if that is known.
    depth: Option<usize>,
    /// The lines of the calls that can be made again before they return.
    pub reentered: HashSet<LineNumber>,
}

impl Needs {
    pub fn of(program: &Program, graph: &Graph) -> Needs {
        let shared = SHARED_BY_FLAG.iter().find(|(flag, _)| program.flags.contains(flag)).map_or(SHARED, |it| it.1);
        let named = program.variables.iter().filter(|variable| !variable.name.is_empty());
        let symbols = named.fold(0usize, |sum, variable| {
            let pointers = if variable.is_string { variable.shape.element_count().saturating_mul(2) } else { 0 };
            sum.saturating_add(SYMBOL + variable.name.len()).saturating_add(pointers)
        });
        // A program that the interpreter can't even start is not held to its room.
        let shared = shared.checked_sub(symbols).unwrap_or(shared);
        let (depth, reentered) = call_depth(program, graph);
        // A handler need not return.
        Needs { shared, depth: (reentered.is_empty() && !program.traps_errors).then_some(depth), reentered }
    }

    /// A call from one of the `overlaid` lines takes a second word, and a constant there has to be copied.
    pub fn room(&self, program: &Program, ranges: &Ranges, overlaid: &HashSet<LineNumber>) -> Room {
        let is_doubled =
            if self.depth.is_some() { !overlaid.is_empty() } else { !self.reentered.is_disjoint(overlaid) };
        let depth = self.depth.map_or(self.shared / FRAME, |depth| depth + 1);
        Room {
            heap: string_bytes(program, ranges, overlaid).min(self.shared).next_multiple_of(2),
            stack: depth * if is_doubled { 4 } else { 2 } + STACK_SPARE,
        }
    }
}

/// The longest chain of calls, and the lines of those that lie on a cycle.
fn call_depth(program: &Program, graph: &Graph) -> (usize, HashSet<LineNumber>) {
    let edges = graph.blocks.iter().enumerate().flat_map(|(from, block)| {
        block.successors.iter().chain(&block.callees).map(move |&to| (NodeIndex::new(from), NodeIndex::new(to)))
    });
    // Callees come first.
    let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(edges));
    let mut depths: Vec<Option<usize>> = vec![None; graph.blocks.len()];
    let mut reentered = HashSet::default();
    for component in components {
        let mut depth = 0;
        for block in component.iter().map(|node| &graph.blocks[node.index()]) {
            depth = block.successors.iter().filter_map(|&next| depths[next]).fold(depth, usize::max);
            for &entry in &block.callees {
                match depths[entry] {
                    Some(inner) => depth = depth.max(inner + 1),
                    None => drop(reentered.insert(program.code[block.last()].line)),
                }
            }
        }
        component.iter().for_each(|node| depths[node.index()] = Some(depth));
    }
    (depths.into_iter().flatten().max().unwrap_or(0), reentered)
}

/// The most heap that the program can need. A class of strings takes no more than its longest value in each element,
/// nor than each assignment's value, where those all have one place to go.
fn string_bytes(program: &Program, ranges: &Ranges, overlaid: &HashSet<LineNumber>) -> usize {
    let block = |length: f64| length.clamp(0.0, 255.0) as usize + STRING_OVERHEAD;
    let mut assigned: HashMap<Var, usize> = HashMap::default();
    for instr in &program.code {
        for var in instr.kind.written().into_iter().filter(|&var| program.variable(var).is_string) {
            let is_reference = matches!(program.variable(var).shape, Shape::Reference | Shape::ArrayReference { .. });
            let bytes = match &instr.kind {
                InstrKind::Assign(_, value)
                    if matches!(value.kind, ExprKind::Text(_)) && !overlaid.contains(&program.source_line(instr)) =>
                {
                    0
                }
                InstrKind::Assign(place, value)
                    if !is_reference && place.subscripts.iter().all(|it| it.is_constant()) =>
                {
                    block(value.range.high)
                }
                _ => usize::MAX,
            };
            let sum = assigned.entry(ranges.class(var)).or_default();
            *sum = sum.saturating_add(bytes);
        }
    }
    let mut held: HashMap<Var, usize> = HashMap::default();
    for var in (0..program.variables.len()).map(Var).filter(|&var| program.variable(var).is_string) {
        if let shape @ (Shape::Scalar | Shape::Array { .. }) = &program.variable(var).shape {
            let sum = held.entry(ranges.class(var)).or_default();
            *sum = sum.saturating_add(shape.element_count().saturating_mul(block(ranges.of(var).high)));
        }
    }
    assigned.iter().map(|(class, &sum)| held.get(class).map_or(0, |&most| most.min(sum))).fold(0, usize::saturating_add)
}
