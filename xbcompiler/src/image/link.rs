//! Adds the runtime and the variables to the program's text, places them, and assembles it all.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use tms9900::asm;
use tms9900::link;

use super::layout::{Block, Blocks, Layout, MemoryUse, Shortage, WINDOW, free_low_memory};
use super::room::{Room, STACK_SPARE};
use super::store::{Arrangement, Place, Places, RECORD, Reach};
use super::text::{DataHome, Text};
use super::video;
use crate::builtins::ops;
use crate::debug_info::Site;
use crate::ir::{Shape, Var};
use crate::runtime::RUNTIME;
use crate::storage::Storage;
use crate::thread::{TEMPORARIES, Temporaries};

/// A page of SAMS.
const LONG_WINDOW: usize = 0x1000;
/// No thread that is longer than this can be resident.
const LONGEST_THREAD: usize = 0x5E00;

/// A program whose parts are all measured.
pub struct Draft {
    pub text: Text,
    pub places: Places,
    pub blocks: Blocks,
    pub layout: Layout,
    /// The bytes that video memory is short of.
    pub video_missing: usize,
    pub room: Room,
    constants: String,
    /// The user's machine code.
    linked: String,
    pub reach: Reach,
}

pub struct Built {
    /// Without the segments of the store.
    pub assembled: asm::Program,
    pub store: Vec<u8>,
    pub listing: String,
    pub memory: MemoryUse,
    pub sites: Vec<(u16, Site)>,
}

/// The variables and temporaries that the text names.
fn variables(storage: &Storage, temporaries: Temporaries, named: &HashSet<&str>) -> Vec<Block> {
    let mut scalars = Block::new("the plain variables", String::new(), 0);
    let mut add = |symbol: &str, size: usize| {
        scalars.source += &reserve(symbol, size);
        scalars.size += size;
    };
    let mut blocks = Vec::new();
    for (var, symbol) in (0..storage.first_register.0).map(|var| (Var(var), storage.symbol(Var(var)))) {
        match storage.program.variable(var).shape {
            _ if !named.contains(&*symbol) => {}
            Shape::Array { .. } => {
                let name = format!("the array {}", storage.program.name_of(var));
                blocks.push(Block::new(&name, reserve(&symbol, storage.size(var)), storage.size(var)));
            }
            _ => add(&symbol, storage.size(var)),
        }
    }
    for ((prefix, size), count) in TEMPORARIES.into_iter().zip(temporaries) {
        (1..=count).for_each(|number| add(&format!("{prefix}_{number}"), size));
    }
    blocks.push(scalars);
    blocks
}

fn reserve(symbol: &str, size: usize) -> String {
    format!("{symbol} BSS {size}\n")
}

/// Shares out video memory: the pieces, then the pool's far part, then the far heap. Also gives what is missing.
fn share_video(storage: &Storage, text: &mut Text, arrangement: &Arrangement, heap: usize) -> (Places, String, usize) {
    let Arrangement { reach, data_home, far_pool, pool, video_start, .. } = *arrangement;
    let files = video::file_count(storage.program);
    let is_bitmap = text.flags.contains("BITMAP_MODE");
    let shares_buffers = reach == Reach::Stored && files > 0 && !is_bitmap;
    let buffers = video::buffers_for(files + usize::from(shares_buffers));
    let free = video::free(video_start, buffers);
    let rest = far_pool + if storage.has_far_strings { heap.min(free.len()) } else { 0 };
    let places = Places::of(text, data_home, reach, free.len().saturating_sub(rest));
    let end = free.start + places.video + far_pool;

    let is_in_way = end > free.start.max(video::free(0, video::MOST_BUFFERS).end);
    let flags = [
        ("NEEDS_BUFFERS", shares_buffers || is_in_way),
        ("VIDEO_PIECES", places.video > 0),
        ("CARRIES", places.video > 0 && reach == Reach::Carried),
        ("PRELOADS", places.video_records > 0),
        ("STORED_OVERLAYS", matches!(reach, Reach::Stored | Reach::Banked) && !text.overlays.is_empty()),
        ("USES_SAMS", reach == Reach::Stored && !text.overlays.is_empty()),
    ];
    text.flags.extend(flags.into_iter().filter(|(_, holds)| *holds).map(|(flag, _)| flag));

    let mut constants = vec![("FILE_COUNT".to_string(), files.max(1))];
    let mut define = |name: &str, value: usize| constants.push((name.into(), value));
    if text.flags.contains("NEEDS_BUFFERS") {
        define("FILE_BUFFERS", buffers);
        define("BUFFERS_TOP", video::top(buffers));
        define("VIDEO_END", end.min(free.end));
    }
    if places.video > 0 {
        define("SPARE_VIDEO", free.start);
        define("VIDEO_RECORDS", places.video_records);
    }
    if pool > 0 {
        define("NEAR_POOL_SIZE", pool - far_pool);
        define("FAR_POOL", end - far_pool);
        define("FAR_POOL_SIZE", far_pool);
    }
    if storage.has_far_strings {
        define("FAR_HEAP", end);
    }
    match places.pieces.first().filter(|_| !text.data.is_empty()) {
        Some(Place::Video(offset)) => define("DATA_ITEMS", free.start + offset),
        Some(&Place::Store(record)) => define("DATA_RECORD", record),
        None => {}
    }
    for ((overlay, place), number) in text.overlays.iter().zip(&places.pieces[text.data.len()..]).zip(1..) {
        let (length, place) = match *place {
            Place::Video(offset) => (overlay.size, free.start + offset),
            Place::Store(record) => (overlay.size.div_ceil(RECORD), !record & 0xFFFF),
        };
        define(&format!("LENGTH_{number}"), length);
        define(&format!("PLACE_{number}"), place);
    }
    let constants = constants.iter().map(|(name, value)| format!("{name} EQU >{:04X}\n", value & 0xFFFF)).collect();
    let missing = (places.video + rest).saturating_sub(free.len());
    (places, constants, missing)
}

impl Draft {
    /// Fails only if the resident thread is too long to be measured.
    pub fn new(storage: &Storage, mut text: Text, arrangement: &Arrangement, room: Room) -> Result<Draft, Shortage> {
        if text.thread_size > LONGEST_THREAD {
            return Err(Shortage::of_code(text.thread_size, LONGEST_THREAD));
        }
        let program = storage.program;
        let (places, mut constants, video_missing) = share_video(storage, &mut text, arrangement, room.heap);
        for (name, value) in &program.constants {
            let _ = writeln!(constants, "{name} EQU {value}");
        }
        let _ = write!(constants, "LAST_CHARACTER EQU {}\n{}", program.last_character, program.linked.constants());

        let sources = text.overlays.iter().map(|overlay| &overlay.source).chain([&text.resident]);
        let statements = sources.flat_map(|text| text.lines()).filter(|line| !line.starts_with('*'));
        let mut named: HashSet<&str> = statements.flat_map(link::symbols).collect();
        // A debugger sets strings with it.
        let setter = if storage.has_far_strings { ops::FAR_SET } else { ops::STRING_SET };
        let roots = named.iter().copied().chain(program.is_for_debugging.then_some(setter.routine));
        let linked = RUNTIME.clone().choosing(&text.flags).with([&*text.stubs]).link(roots, &text.flags);
        // A variable that is only ever baked into stubs is named nowhere else.
        named.extend(text.stubs.lines().flat_map(link::symbols));

        let has_heap = linked.code.iter().any(|unit| unit.contains("HEAP_END"));
        let carries = text.flags.contains("CARRIES");
        let mut image = vec![Block::new("its code", text.resident.clone() + &area_lists(&[], &[], carries), 0)];
        image.extend(linked.code.into_iter().map(|unit| Block::new("the runtime", unit, 0)));
        let mut zeroed = vec![Block::new("the runtime's variables", linked.storage.concat(), 0)];
        if arrangement.data_home == DataHome::Video {
            zeroed[0].source += &reserve("DATA_ITEM", text.longest_item.next_multiple_of(2));
        }
        measure(image.iter_mut().chain(&mut zeroed), &constants)
            .ok_or_else(|| Shortage::of_code(2 * LONGEST_THREAD, LONGEST_THREAD))?;
        zeroed.extend(variables(storage, text.temporaries, &named));
        if arrangement.pool > 0 {
            let size = arrangement.pool - arrangement.far_pool;
            zeroed.push(Block::new("its largest arrays", reserve("NEAR_POOL", size), size));
        }
        let longest = text.overlays.iter().map(|overlay| overlay.size).max().unwrap_or(0);
        let blocks = Blocks {
            image,
            zeroed,
            carried: text.pieces().filter(|_| carries).map(|piece| piece.size).collect(),
            heap: has_heap.then_some(if storage.has_far_strings { 0 } else { room.heap }),
            stack: room.stack,
            window: match arrangement.reach {
                _ if text.flags.contains("USES_SAMS") => LONG_WINDOW,
                Reach::Banked => longest.next_multiple_of(RECORD),
                _ => longest,
            },
            low: free_low_memory(program),
        };
        let (layout, linked, reach) = (blocks.place(), program.linked.listing(), arrangement.reach);
        Ok(Draft { text, places, blocks, layout, video_missing, room, constants, linked, reach })
    }

    pub fn assemble(mut self) -> Built {
        let (listing, starts) = self.listing();
        let mut assembled =
            asm::assemble(&listing).unwrap_or_else(|errors| panic!("the compiler wrote bad assembly: {errors}"));
        let mut store = Vec::new();
        if self.reach != Reach::Carried {
            let pieces = assembled.segments.split_off(assembled.segments.len() - self.places.pieces.len());
            store = self.places.store(pieces.iter().map(|piece| &piece.bytes[..]));
        }
        let row_ends: Vec<usize> = listing.match_indices('\n').map(|(end, _)| end).collect();
        let placed = |(offset, site): (usize, Site)| {
            let row = row_ends.partition_point(|&end| end < starts[site.overlay] + offset);
            (assembled.lines[row].address, site)
        };
        let mut sites: Vec<_> = std::mem::take(&mut self.text.sites).into_iter().map(placed).collect();
        sites.sort_by_key(|(_, site)| site.overlay);
        Built { memory: self.memory(), assembled, store, listing, sites }
    }

    fn memory(&self) -> MemoryUse {
        let (blocks, layout) = (&self.blocks, &self.layout);
        let sum = |blocks: &[Block]| blocks.iter().map(|block| block.size).sum::<usize>();
        let far = |is_video: bool| {
            let pieces = self.text.pieces().zip(&self.places.pieces);
            pieces.filter(|(_, place)| matches!(place, Place::Video(_)) == is_video).map(|(piece, _)| piece.size).sum()
        };
        MemoryUse {
            threaded: blocks.image[0].size - self.text.native_size,
            native: self.text.native_size,
            runtime: sum(&blocks.image[1..]),
            variables: sum(&blocks.zeroed),
            stack: layout.stack.len(),
            strings: layout.heap.len(),
            free: layout.free,
            video: far(true),
            overlays: far(false),
        }
    }

    /// Also gives where the resident text starts in it, and each overlay's.
    fn listing(&mut self) -> (String, Vec<usize>) {
        let (blocks, layout) = (&mut self.blocks, &self.layout);
        let lists = area_lists(&layout.zeroed_areas, &layout.carried_areas, !blocks.carried.is_empty());
        blocks.image[0].source = self.text.resident.clone() + &lists;
        let (stack, heap, mut text) = (&layout.stack, &layout.heap, self.constants.clone());
        let _ = writeln!(text, "STACK  EQU  >{:04X}\nSTACK_END EQU >{:04X}", stack.start, stack.end - STACK_SPARE);
        let _ = writeln!(text, "HEAP   EQU  >{:04X}\nHEAP_END EQU >{:04X}", heap.start, heap.end);

        let window = format!("       XORG >{WINDOW:04X}\n");
        let mut starts = vec![0; 1 + self.text.overlays.len()];
        let mut pieces = (self.text.data.iter().map(|piece| (piece, None)))
            .chain(self.text.overlays.iter().zip(1..).map(|(piece, number)| (piece, Some(number))));
        let mut zeroed: Vec<_> =
            blocks.zeroed.iter().zip(&layout.zeroed).map(|(block, &at)| (at, block, None)).collect();
        let mut image: Vec<_> = blocks.image.iter().zip(&layout.image).map(|(block, &at)| (at, block, None)).collect();
        image[0].2 = Some(0);
        let carried: Vec<_> = (layout.carried.iter().zip(pieces.by_ref()))
            .map(|(&at, (piece, number))| (at, Block::new("", piece.source.clone(), piece.size), number))
            .collect();
        image.extend(carried.iter().map(|(at, block, number)| (*at, block, *number)));
        for (directive, placed) in [("DORG", &mut zeroed), ("AORG", &mut image)] {
            placed.sort_by_key(|&(address, ..)| (address < WINDOW, address));
            let mut next = None;
            for &(address, block, number) in placed.iter() {
                if next != Some(address) {
                    let _ = writeln!(text, "\n       {directive} >{address:04X}");
                }
                next = Some(address + block.size);
                if let Some(number) = number {
                    if number > 0 {
                        (text, next) = (text + &window, None);
                    }
                    starts[number] = text.len();
                }
                text += &block.source;
            }
        }
        text += &self.linked;
        if self.places.records > 0 {
            let _ = writeln!(text, "STORE_RECORDS EQU {}", self.places.records);
        }
        for (piece, number) in pieces {
            let _ = writeln!(text, "\n       AORG >{WINDOW:04X}");
            if let Some(number) = number {
                starts[number] = text.len();
            }
            text += &piece.source;
        }
        (text + "       END\n", starts)
    }
}

/// Sets the blocks' sizes.
fn measure<'a>(blocks: impl Iterator<Item = &'a mut Block>, constants: &str) -> Option<()> {
    let mut text = constants.to_string();
    let blocks: Vec<_> = blocks.collect();
    for (index, block) in blocks.iter().enumerate() {
        let _ = writeln!(text, " DORG 0\n{}END_{index} EVEN", block.source);
    }
    let symbols = asm::measure(&text).inspect_err(|errors| debug_assert!(text.len() > 400_000, "{errors}")).ok()?;
    for (index, block) in blocks.into_iter().enumerate() {
        block.size = symbols[&format!("END_{index}")].into();
    }
    Some(())
}

/// Each list is always of the same size, for two areas.
fn area_lists(zeroed: &[Range<usize>], carried: &[Range<usize>], carries: bool) -> String {
    let list = |name: &str, areas: &[Range<usize>]| {
        let words = areas.iter().flat_map(|area| [area.start, area.end]).chain([0; 5]).take(5);
        format!("{name} DATA {}\n", words.map(|word| format!(">{word:04X}")).collect::<Vec<_>>().join(","))
    };
    list("ZEROED", zeroed) + &if carries { list("CARRIED", carried) } else { String::new() }
}
