//! Where everything goes in the 32K.

use std::ops::Range;

use crate::builtins::ops;
use crate::diagnostic::Report;
use crate::ir::{Argument, ExprKind, InstrKind, Program};

/// The top 24 bytes are left to programs, as XB leaves them.
const HIGH: Range<usize> = 0xA000..0xFFE8;
const LOW: Range<usize> = 0x2000..0x4000;
/// The loader lives above this while it loads.
const IMAGE_END: usize = 0xFE40;
/// One CALL LOAD or CALL PEEK reaches no further than this past its address.
const LONGEST_POKE: f64 = 256.0;
/// As deep as the interpreter's GOSUBs go.
const DEEPEST_STACK: usize = 2800;
const SHALLOWEST_STACK: usize = 160;
const SMALLEST_HEAP: usize = 520;
/// Above the stack's end: room for the frames of an error, and of calls that native code has inlined.
pub const STACK_SPARE: usize = 64;

/// Something to place, of an even size.
pub struct Block {
    pub name: String,
    pub source: String,
    pub size: usize,
}

pub struct Blocks {
    /// The first holds the thread, and starts the image.
    pub image: Vec<Block>,
    pub zeroed: Vec<Block>,
    pub has_heap: bool,
    /// Whether the first 4K of high memory is for overlays.
    pub has_window: bool,
}

/// The addresses, in the order of the blocks.
pub struct Layout {
    pub image: Vec<usize>,
    pub zeroed: Vec<usize>,
    pub zeroed_areas: Vec<Range<usize>>,
    pub stack: Range<usize>,
    pub heap: Range<usize>,
}

/// Where the memory went, in bytes.
#[derive(Clone, Debug, Default)]
pub struct MemoryUse {
    /// With its constants, DATA and line table.
    pub threaded: usize,
    pub native: usize,
    pub runtime: usize,
    pub variables: usize,
    pub stack: usize,
    pub strings: usize,
    pub free: usize,
    /// Threaded code that is loaded as it is needed.
    pub overlays: usize,
}

#[derive(Debug)]
pub struct Shortage {
    missing: usize,
    largest: Vec<(String, usize)>,
    low_memory: usize,
}

impl Shortage {
    /// Of a thread that is too long to lay out at all.
    pub fn of_code(size: usize, limit: usize) -> Shortage {
        Shortage {
            missing: size.saturating_sub(limit).max(2),
            largest: vec![("its code".into(), size)],
            low_memory: LOW.len(),
        }
    }

    pub fn tell(self, report: &mut Report) {
        let parts: Vec<_> = self.largest.iter().map(|(name, size)| format!("{size} bytes for {name}")).collect();
        let kept = LOW.len() - self.low_memory;
        let poked =
            if kept > 0 { format!("; {kept} bytes of low memory are left to its pokes") } else { String::new() };
        report
            .error(None, format!("the program needs {} bytes more than there is room for", self.missing))
            .help(format!("the largest parts are {}{poked}", parts.join(", ")));
    }
}

/// The part of low memory that the program can't poke or peek.
pub fn free_low_memory(program: &Program) -> Range<usize> {
    let (mut lowest, mut highest) = (LOW.end as f64, LOW.start as f64);
    let mut touch = |range: crate::ranges::Range| {
        if range.high + LONGEST_POKE > LOW.start as f64 && range.low < LOW.end as f64 {
            (lowest, highest) = (lowest.min(range.low), highest.max(range.high + LONGEST_POKE));
        }
    };
    for instr in &program.code {
        match &instr.kind {
            InstrKind::Call(op, arguments) if [ops::POKE_AT, ops::SET_ADDRESS].contains(op) => {
                if let Argument::Value(address) = &arguments[0] {
                    touch(address.range);
                }
            }
            InstrKind::Assign(_, value) if matches!(value.kind, ExprKind::Call(op, _) if op == ops::PEEK_AT) => {
                value.children().for_each(|address| touch(address.range));
            }
            _ => {}
        }
    }
    let inside = |address: f64| (address as usize).clamp(LOW.start, LOW.end) & !1;
    let (below, above) = (LOW.start..inside(lowest), inside(highest)..LOW.end);
    match program.flags.contains("USER_CODE") {
        true => LOW.start..LOW.start,
        false if below.len() >= above.len() => below,
        false => above,
    }
}

impl Blocks {
    pub fn high(&self) -> Range<usize> {
        HIGH.start + if self.has_window { 0x1000 } else { 0 }..HIGH.end
    }

    pub fn place(&self, low: Range<usize>) -> Result<Layout, Shortage> {
        let mut areas = [self.high(), low.clone()];
        let mut missing = 0;
        let mut take = |areas: &mut [Range<usize>; 2], size: usize, order: [usize; 2], end: usize| {
            let fits = |&area: &usize| areas[area].start.saturating_add(size) <= areas[area].end.min(end);
            let Some(area) = order.into_iter().find(fits) else {
                missing =
                    size.saturating_sub(areas.iter().map(Range::len).max().unwrap_or(0)).max(2).saturating_add(missing);
                return 0;
            };
            areas[area].start += size;
            areas[area].start - size
        };
        // An array too large for low memory claims its place in high memory before the runtime does.
        let large = self
            .zeroed
            .iter()
            .map(|block| block.size)
            .filter(|&size| size > low.len() / 2)
            .fold(0, usize::saturating_add);
        let total = self.image.iter().map(|block| block.size).sum::<usize>().saturating_add(large);
        let order = if total > IMAGE_END - self.high().start { [1, 0] } else { [0, 1] };
        let image = (self.image.iter().enumerate())
            .map(|(index, block)| take(&mut areas, block.size, if index == 0 { [0, 0] } else { order }, IMAGE_END))
            .collect();

        let starts = areas.clone().map(|area| area.start);
        let mut by_size: Vec<usize> = (0..self.zeroed.len()).collect();
        by_size.sort_by_key(|&index| std::cmp::Reverse(self.zeroed[index].size));
        let mut zeroed = vec![0; by_size.len()];
        for index in by_size {
            // The smaller area first, to leave the heap one large piece.
            let order = if areas[0].len() < areas[1].len() { [0, 1] } else { [1, 0] };
            zeroed[index] = take(&mut areas, self.zeroed[index].size, order, HIGH.end);
        }
        let zeroed_areas = starts
            .into_iter()
            .zip(&areas)
            .map(|(start, area)| start..area.start)
            .filter(|area| !area.is_empty())
            .collect();

        areas.sort_by_key(Range::len);
        let [small, mut large] = areas;
        let shares = if self.has_heap { 4 } else { 1 };
        let own_size = (large.len() / shares).clamp(SHALLOWEST_STACK, DEEPEST_STACK) & !1;
        let stack = match small.len() >= own_size.min(DEEPEST_STACK / 4) {
            true => small.start..small.end.min(small.start + DEEPEST_STACK),
            false => {
                large.start += own_size;
                large.start - own_size..large.start
            }
        };
        let heap_size = if self.has_heap { SMALLEST_HEAP } else { 0 };
        missing = missing.saturating_add((large.start + heap_size).saturating_sub(large.end));
        match missing {
            0 => Ok(Layout { image, zeroed, zeroed_areas, stack, heap: large }),
            _ => Err(self.shortage(missing, low.len())),
        }
    }

    pub fn shortage(&self, at_least: usize, low_memory: usize) -> Shortage {
        let mut largest: Vec<(String, usize)> = Vec::new();
        for block in self.image.iter().chain(&self.zeroed) {
            match largest.iter_mut().take(3).find(|(name, _)| *name == block.name) {
                Some((_, size)) => *size += block.size,
                None => largest.push((block.name.clone(), block.size)),
            }
        }
        let total = largest.iter().fold(SHALLOWEST_STACK, |sum, (_, size)| sum.saturating_add(*size));
        largest.sort_by_key(|(_, size)| std::cmp::Reverse(*size));
        largest.truncate(3);
        Shortage {
            missing: total.checked_sub(self.high().len() + low_memory).filter(|&over| over > 0).unwrap_or(at_least),
            largest,
            low_memory,
        }
    }
}
