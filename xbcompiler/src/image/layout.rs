//! Where everything goes in the 32K.

use std::cmp::Reverse;
use std::ops::Range;

use super::blocks::Block;
use crate::builtins::ops;
use crate::diagnostic::Report;
use crate::ir::{Argument, ExprKind, InstrKind, Program};

/// The top 24 bytes are left to programs, as XB leaves them.
const HIGH: Range<usize> = WINDOW..0xFFE8;
/// Where overlays run.
pub const WINDOW: usize = 0xA000;
const LOW: Range<usize> = 0x2000..0x4000;
/// Three option 5 files reach this far.
const IMAGE_END: usize = 0xFDAE;
/// One CALL LOAD or CALL PEEK reaches no further than this past its address.
const LONGEST_POKE: f64 = 256.0;
/// Beyond what the strings need, so that the heap is not collected at every assignment.
const HEAP_SLACK: usize = 260;
/// How closely the largest code that fits is looked for.
const NEAR_ENOUGH: usize = 16;

pub struct Blocks {
    /// The first holds the thread, and starts the image.
    pub image: Vec<Block>,
    pub zeroed: Vec<Block>,
    /// The sizes of the pieces that follow the code in the image, and leave before anything else needs the place.
    pub carried: Vec<usize>,
    /// The least that these must have.
    pub heap: Option<usize>,
    pub stack: usize,
    /// The bytes that overlays take at the start of high memory.
    pub window: usize,
    /// The bytes that the user's machine code takes at its end.
    pub top: usize,
    /// The part of low memory that may be used.
    pub low: Range<usize>,
}

/// The addresses, in the order of the blocks. They mean nothing if any bytes are missing or not carried.
#[derive(Default)]
pub struct Layout {
    pub image: Vec<usize>,
    pub zeroed: Vec<usize>,
    pub zeroed_areas: Vec<Range<usize>>,
    pub carried: Vec<usize>,
    pub carried_areas: Vec<Range<usize>>,
    pub stack: Range<usize>,
    pub heap: Range<usize>,
    pub missing: usize,
    pub uncarried: usize,
    /// By how much the code could grow, with the least that all else needs.
    pub spare: usize,
    /// What is left once the heap has taken its part.
    pub free: usize,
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
    /// Threaded code and DATA in video memory.
    pub video: usize,
    /// The same, loaded from the store as it is needed.
    pub overlays: usize,
    /// What runs in a cartridge's banks.
    pub threaded_in_banks: usize,
    pub native_in_banks: usize,
}

#[derive(Clone, Debug)]
pub struct Shortage {
    pub missing: usize,
    largest: Vec<(String, usize)>,
    low_memory: usize,
}

impl Shortage {
    /// Of code that is past a limit of its own.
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
    /// With what it carries.
    pub fn image_size(&self) -> usize {
        self.image.iter().map(|block| block.size).chain(self.carried.iter().copied()).sum()
    }

    /// With the variables.
    pub fn total(&self) -> usize {
        self.image_size() + self.zeroed.iter().map(|block| block.size).sum::<usize>()
    }

    /// What is missing or spare is counted in bytes of the first block, since only that can shrink or grow.
    pub fn place(&self) -> Layout {
        let size = self.image[0].size;
        let layout = self.place_with(size);
        let (mut fitting, mut too_large) = if layout.missing == 0 { (size, HIGH.len()) } else { (0, size) };
        let least_missing = if layout.missing == 0 { 0 } else { self.place_with(0).missing };
        if least_missing > 0 {
            return Layout { missing: size.saturating_add(least_missing), ..layout };
        }
        while too_large - fitting > NEAR_ENOUGH {
            let middle = fitting.midpoint(too_large) & !1;
            *if self.place_with(middle).missing == 0 { &mut fitting } else { &mut too_large } = middle;
        }
        Layout { missing: size.saturating_sub(fitting), spare: fitting.saturating_sub(size), ..layout }
    }

    /// Gives each block one of the two areas: the largest first, and the runtime's small units into what is left.
    /// In each area the code comes first, then the variables, the stack and the heap.
    fn place_with(&self, code_size: usize) -> Layout {
        let areas = [HIGH.start + self.window..HIGH.end - self.top, self.low.clone()];
        let mut left = areas.clone().map(|area| area.len());
        let mut code_left = [IMAGE_END - areas[0].start, left[1]];
        let (mut unplaced, mut shortfall) = (0usize, 0usize);
        let mut take = |size: usize, order: [usize; 2], is_code: bool| {
            let room = |area: usize| if is_code { left[area].min(code_left[area]) } else { left[area] };
            // The end of high memory is of no use to code.
            let order = if !is_code && size.saturating_add(code_left[0]) <= left[0] { [0, 1] } else { order };
            let Some(area) = order.into_iter().find(|&area| size <= room(area)) else {
                shortfall = shortfall.max(size - room(order[0]).max(room(order[1])));
                unplaced = unplaced.saturating_add(size);
                return 0;
            };
            left[area] -= size;
            code_left[area] -= if is_code { size } else { 0 };
            area
        };
        let mut image = vec![take(code_size, [0, 0], true)];
        let heap_size = self.heap.map_or(0, |least| least + HEAP_SLACK);
        let sizes: Vec<usize> = self.zeroed.iter().map(|block| block.size).chain([self.stack, heap_size]).collect();
        let mut by_size: Vec<usize> = (0..sizes.len()).collect();
        by_size.sort_by_key(|&index| Reverse(sizes[index]));
        let mut homes = vec![0; sizes.len()];
        for index in by_size {
            homes[index] = take(sizes[index], [1, 0], false);
        }
        image.extend(self.image[1..].iter().map(|block| take(block.size, [0, 1], true)));
        if unplaced > 0 {
            return Layout { missing: unplaced.saturating_sub(left[0] + left[1]).max(shortfall), ..Layout::default() };
        }

        let mut next = areas.clone().map(|area| area.start);
        let advance = |next: &mut [usize; 2], area: usize, size: usize| {
            next[area] += size;
            next[area] - size
        };
        let image_sizes = [code_size].into_iter().chain(self.image[1..].iter().map(|block| block.size));
        let image = image_sizes.zip(image).map(|(size, area)| advance(&mut next, area, size)).collect();
        let code_ends = next;
        let zeroed =
            self.zeroed.iter().zip(&homes).map(|(block, &area)| advance(&mut next, area, block.size)).collect();
        let used =
            |ends: [usize; 2]| (0..2).map(|area| code_ends[area]..ends[area]).filter(|it| !it.is_empty()).collect();
        let zeroed_areas = used(next);
        let stack = advance(&mut next, homes[self.zeroed.len()], self.stack);
        let rests = [0, 1].map(|area| next[area]..areas[area].end);
        let heap = rests.iter().max_by_key(|rest| rest.len()).filter(|_| self.heap.is_some()).cloned().unwrap_or(0..0);
        let free = rests[0].len() + rests[1].len() - heap.len();

        let (mut next, ends) = (code_ends, [IMAGE_END, areas[1].end]);
        let (mut area, mut carried, mut uncarried) = (0, Vec::new(), 0);
        for &size in &self.carried {
            if next[area] + size > ends[area] {
                area = 1;
            }
            match next[area] + size <= ends[area] {
                true => carried.push(advance(&mut next, area, size)),
                false => uncarried += size,
            }
        }
        let (stack, carried_areas) = (stack..stack + self.stack, used(next));
        Layout {
            image,
            zeroed,
            zeroed_areas,
            carried,
            carried_areas,
            stack,
            heap,
            missing: 0,
            uncarried,
            spare: 0,
            free,
        }
    }

    pub fn shortage(&self, missing: usize) -> Shortage {
        let mut largest: Vec<(String, usize)> = Vec::new();
        for block in self.image.iter().chain(&self.zeroed) {
            match largest.iter_mut().take(3).find(|(name, _)| *name == block.name) {
                Some((_, size)) => *size += block.size,
                None => largest.push((block.name.clone(), block.size)),
            }
        }
        largest.sort_by_key(|(_, size)| Reverse(*size));
        largest.truncate(3);
        Shortage { missing, largest, low_memory: self.low.len() }
    }
}
