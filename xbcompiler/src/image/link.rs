//! Adds the runtime and the variables to the program's code, and places them.

use std::ops::Range;

use foldhash::HashSet;
use tms9900::listing::Statement;
use tms9900::symbolic::Word;

use super::blocks::{self, Block, Linker};
use super::layout::{Blocks, Layout, MemoryUse, free_low_memory};
use super::overlays::Length;
use super::room::Room;
use super::store::{Arrangement, Place, Places, RECORD, RECORDS_IN_BANK, Reach};
use super::text::{DataHome, Text};
use super::video;
use crate::builtins::ops;
use crate::runtime::{QUICK, RUNTIME};
use crate::storage::Storage;

/// What a 32K cartridge holds of one program.
pub const FOUR_BANKS: usize = 32_100;
/// A page of SAMS.
const LONG_WINDOW: usize = 0x1000;

type Constants = Vec<(String, u16)>;

/// A program whose parts are all measured.
pub struct Draft {
    pub text: Text,
    pub places: Places,
    pub blocks: Blocks,
    pub layout: Layout,
    /// The bytes that video memory is short of.
    pub video_missing: usize,
    pub room: Room,
    pub constants: Constants,
    pub linker: Linker,
    pub reach: Reach,
}

/// Shares out video memory: the pieces, then the pool's far part, then the far heap. Also gives what is missing.
fn share_video(
    storage: &Storage,
    text: &mut Text,
    arrangement: &Arrangement,
    heap: usize,
) -> (Places, Constants, usize) {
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
        ("STORED_OVERLAYS", reach == Reach::Stored && !text.overlays.is_empty()),
        ("FOR_CARTRIDGE", reach == Reach::Banked),
        ("USES_SAMS", arrangement.shedding.length == Length::Long && !text.overlays.is_empty()),
    ];
    text.flags.extend(flags.into_iter().filter(|(_, holds)| *holds).map(|(flag, _)| flag));

    let mut constants = vec![("FILE_COUNT".to_string(), files.max(1) as u16)];
    let mut define = |name: &str, value: usize| constants.push((name.into(), value as u16));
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
        Some(Place::Bank) | None => {}
    }
    for ((overlay, place), number) in text.overlays.iter().zip(&places.pieces[text.data.len()..]).zip(1..) {
        let (length, place) = match *place {
            Place::Video(offset) => (overlay.size, free.start + offset),
            Place::Store(record) => (overlay.size.div_ceil(RECORD), !record),
            Place::Bank => continue,
        };
        define(&format!("LENGTH_{number}"), length);
        define(&format!("PLACE_{number}"), place);
    }
    let missing = (places.video + rest).saturating_sub(free.len());
    (places, constants, missing)
}

impl Draft {
    pub fn new(storage: &Storage, mut text: Text, arrangement: &Arrangement, room: Room) -> Draft {
        let program = storage.program;
        let (places, mut constants, video_missing) = share_video(storage, &mut text, arrangement, room.heap);
        let own = program.constants.clone().into_iter().chain([("LAST_CHARACTER", program.last_character as u16)]);
        constants.extend(own.chain(program.linked.constants()).map(|(name, value)| (name.into(), value)));

        let stubs = text.stubs.stubs();
        let code = text.overlays.iter().map(|overlay| &overlay.statements).chain([&text.resident]);
        let code = code.chain(stubs.iter().map(|stub| &stub.statements));
        let named: HashSet<&str> = code.flatten().flat_map(Statement::symbols).collect();
        // A debugger sets strings with it.
        let setter = if storage.has_far_strings { ops::FAR_SET } else { ops::STRING_SET };
        let routines = text.stubs.routines().chain(program.is_for_debugging.then_some(setter.routine));
        let roots = named.iter().copied().chain(routines.map(|it| it as &str));
        let linker = Linker::choosing(&RUNTIME, roots, &text.flags, |variant| {
            let is_hot = |flag| flag == QUICK && program.quick_routines.contains(variant.name);
            variant.variant_for.is_some_and(|flag| text.flags.contains(flag) || is_hot(flag))
        });
        let variables = blocks::variables(storage, text.temporaries, &named);

        let carries = text.flags.contains("CARRIES");
        let size = text.resident.iter().chain(&area_lists(&[], &[], carries)).map(Statement::size).sum();
        let (runtime, its_variables) = blocks::runtime(&linker, stubs, &constants);
        let mut image = vec![Block { name: "its code".into(), size, ..Block::default() }];
        image.extend(runtime.into_iter().chain(blocks::constants(text.stubs.constants())));
        let mut zeroed = vec![its_variables];
        if arrangement.data_home == DataHome::Video {
            let item = Statement::Reserve("DATA_ITEM".into(), text.longest_item.next_multiple_of(2));
            zeroed[0].size += zeroed[0].statements.push_mut(item).size();
        }
        zeroed.extend(variables);
        if arrangement.pool > 0 {
            let near = Statement::Reserve("NEAR_POOL".into(), arrangement.pool - arrangement.far_pool);
            zeroed.push(Block::of("its largest arrays", vec![near]));
        }
        let longest = text.overlays.iter().map(|overlay| overlay.size).max().unwrap_or(0);
        let blocks = Blocks {
            image,
            zeroed,
            carried: text.pieces().filter(|_| carries).map(|piece| piece.size).collect(),
            heap: linker.needs("HEAP_END").then_some(if storage.has_far_strings { 0 } else { room.heap }),
            stack: room.stack,
            window: match arrangement.reach {
                _ if text.flags.contains("USES_SAMS") => LONG_WINDOW,
                Reach::Stored => longest.next_multiple_of(RECORD),
                Reach::Banked => 0,
                _ => longest,
            },
            top: program.linked.embedded_size().next_multiple_of(2),
            low: free_low_memory(program),
        };
        let (layout, reach) = (blocks.place(), arrangement.reach);
        Draft { text, places, blocks, layout, video_missing, room, constants, linker, reach }
    }

    /// What it takes of a cartridge. Each overlay needs a bank that has no other, and no records.
    pub fn cartridge_size(&self) -> usize {
        if self.reach != Reach::Banked {
            return self.blocks.image_size();
        }
        let (overlays, records) = (&self.text.overlays, self.places.records);
        let bytes = self.blocks.image_size() + overlays.iter().map(|it| it.size).sum::<usize>() + records * RECORD;
        let banks = overlays.len() + records.div_ceil(RECORDS_IN_BANK);
        if banks > 4 { bytes.max(FOUR_BANKS + Length::Bank as usize / 2) } else { bytes }
    }

    pub fn memory(&self) -> MemoryUse {
        let (blocks, layout) = (&self.blocks, &self.layout);
        let sum = |blocks: &[Block]| blocks.iter().map(|block| block.size).sum::<usize>();
        let far = |is_there: fn(&Place) -> bool| {
            let pieces = self.text.pieces().zip(&self.places.pieces);
            pieces.filter(|(_, place)| is_there(place)).map(|(piece, _)| piece.size).sum::<usize>()
        };
        MemoryUse {
            threaded: blocks.image[0].size - self.text.native_size,
            native: self.text.native_size,
            runtime: sum(&blocks.image[1..]),
            variables: sum(&blocks.zeroed),
            stack: layout.stack.len(),
            strings: layout.heap.len(),
            free: layout.free,
            video: far(|place| matches!(place, Place::Video(_))),
            overlays: far(|place| matches!(place, Place::Store(_))),
            threaded_in_banks: far(|place| *place == Place::Bank) - self.text.native_in_banks,
            native_in_banks: self.text.native_in_banks,
        }
    }
}

/// Each list is always of the same size, for two areas.
pub fn area_lists(zeroed: &[Range<usize>], carried: &[Range<usize>], carries: bool) -> Vec<Statement> {
    let list = |name: &str, areas: &[Range<usize>]| {
        let words = areas.iter().flat_map(|area| [area.start, area.end]).chain([0; 5]).take(5);
        [Statement::label(name), Statement::Words(words.map(Word::number).collect())]
    };
    let mut lists = Vec::from(list("ZEROED", zeroed));
    if carries {
        lists.extend(list("CARRIED", carried));
    }
    lists
}
