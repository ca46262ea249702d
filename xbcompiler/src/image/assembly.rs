//! Puts the chosen draft's statements in the order of their addresses, and assembles them.

use std::mem::take;

use foldhash::HashMap;
use tms9900::asm;
use tms9900::listing::{Origin, Statement};

use super::layout::{MemoryUse, WINDOW};
use super::link::{Draft, area_lists};
use super::room::STACK_SPARE;
use super::store::Reach;
use crate::debug_info::Site;
use crate::forms::Source;
use crate::ir::Program;

const BANK_END: usize = 0x8000;

pub struct Built {
    /// Without the segments of the store.
    pub assembled: asm::Program,
    pub store: Vec<u8>,
    pub banks: Vec<Vec<u8>>,
    pub statements: Vec<Statement>,
    pub memory: MemoryUse,
    pub sites: Vec<(u16, Site)>,
    /// By rising address.
    pub routines: Vec<(u16, String)>,
}

/// Statements that have their place.
struct Placed {
    address: usize,
    size: usize,
    statements: Vec<Statement>,
    /// 0 for the resident code, or an overlay's number.
    thread: Option<usize>,
}

struct Listing {
    statements: Vec<Statement>,
    /// Where the resident code starts among them, and each overlay.
    starts: Vec<usize>,
    /// The last statement of each resident block, and the address that it was measured to reach.
    ends: Vec<(usize, usize)>,
}

impl Draft {
    pub fn assemble(mut self, program: &Program, source: &Source) -> Built {
        let (memory, routines) = (self.memory(), self.routines());
        let Listing { mut statements, starts, ends } = self.statements(program);
        let own_lines = source.program.lines.iter().filter(|line| !program.chained_lines.contains(&line.number));
        let spans: HashMap<_, _> = own_lines.map(|line| (line.number, line.span)).collect();
        for (index, site) in &self.text.sites {
            let text = spans.get(&site.line).and_then(|span| source.text.get(span.range()));
            statements[starts[site.overlay] + index] = Statement::Comment(text.unwrap_or_default().into());
        }
        let mut assembled = asm::assemble_statements(&statements)
            .unwrap_or_else(|errors| panic!("the compiler wrote bad assembly: {errors}"));
        for (last, end) in ends {
            let asm::Placed { address, size } = assembled.lines[last];
            debug_assert_eq!(usize::from(address) + usize::from(size), end, "measured wrongly: {}", statements[last]);
        }
        let (mut store, mut banks) = Default::default();
        if self.reach != Reach::Carried {
            let pieces = assembled.segments.split_off(assembled.segments.len() - self.places.pieces.len());
            (store, banks) = self.places.store(pieces.iter().map(|piece| &piece.bytes[..]));
        }
        let placed = |(index, site): (usize, Site)| (assembled.lines[starts[site.overlay] + index].address, site);
        let mut sites: Vec<_> = self.text.sites.into_iter().map(placed).collect();
        sites.sort_by_key(|(_, site)| site.overlay);
        Built { assembled, store, banks, statements, memory, sites, routines }
    }

    fn routines(&self) -> Vec<(u16, String)> {
        let blocks = self.blocks.image.iter().zip(&self.layout.image);
        let mut routines: Vec<_> = blocks.filter_map(|(block, &at)| Some((at as u16, block.routine?.into()))).collect();
        routines.sort();
        routines
    }

    fn statements(&mut self, program: &Program) -> Listing {
        let (blocks, layout, text) = (&mut self.blocks, &self.layout, &mut self.text);
        let (stack, heap) = (&layout.stack, &layout.heap);
        let rooms = [
            ("STACK", stack.start),
            ("STACK_END", stack.end - STACK_SPARE),
            ("HEAP", heap.start),
            ("HEAP_END", heap.end),
        ];
        let mut all: Vec<_> = self.constants.iter().map(|(name, value)| Statement::equate(name, *value)).collect();
        all.extend(rooms.map(|(name, address)| Statement::equate(name, address as u16)));

        let lists = area_lists(&layout.zeroed_areas, &layout.carried_areas, !blocks.carried.is_empty());
        blocks.image[0].statements = take(&mut text.resident).into_iter().chain(lists).collect();
        let [zeroed, mut image] =
            [(&mut blocks.zeroed, &layout.zeroed), (&mut blocks.image, &layout.image)].map(|(blocks, addresses)| {
                let placed = take(blocks).into_iter().zip(addresses).map(|(block, &address)| Placed {
                    address,
                    size: block.size,
                    statements: block.into_statements(&self.linker),
                    thread: None,
                });
                placed.collect::<Vec<_>>()
            });
        image[0].thread = Some(0);
        let (mut starts, mut ends) = (vec![0; 1 + text.overlays.len()], Vec::new());
        let data = take(&mut text.data).into_iter().map(|piece| (piece, None));
        let mut pieces = data.chain(take(&mut text.overlays).into_iter().zip((1..).map(Some)));
        for (&address, (piece, thread)) in layout.carried.iter().zip(pieces.by_ref()) {
            image.push(Placed { address, size: piece.size, statements: piece.statements, thread });
        }

        for (origin, mut list) in [(Origin::Dummy, zeroed), (Origin::Absolute, image)] {
            list.sort_by_key(|placed| (placed.address < WINDOW, placed.address));
            let mut next = None;
            for Placed { address, size, statements, thread } in list {
                if next != Some(address) {
                    all.push(Statement::Origin(origin, address as u16));
                }
                next = Some(address + size);
                if let Some(number) = thread {
                    if number > 0 {
                        all.push(Statement::Origin(Origin::Displaced, WINDOW as u16));
                        next = None;
                    }
                    starts[number] = all.len();
                }
                all.extend(statements);
                ends.extend(next.filter(|_| size > 0).map(|end| (all.len() - 1, end)));
            }
        }
        all.extend(program.linked.statements());
        if self.places.records > 0 {
            all.push(Statement::equate("STORE_RECORDS", self.places.records as u16));
        }
        for (piece, thread) in pieces {
            let is_in_bank = self.reach == Reach::Banked && thread.is_some();
            all.push(Statement::origin(if is_in_bank { BANK_END - piece.size } else { WINDOW } as u16));
            if let Some(number) = thread {
                starts[number] = all.len();
            }
            all.extend(piece.statements);
        }
        Listing { statements: all, starts, ends }
    }
}
