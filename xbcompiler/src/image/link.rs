//! Adds the runtime and the variables to the program's text, places them, and assembles it all.

use std::collections::HashSet;
use std::fmt::Write;

use tms9900::asm;
use tms9900::link;

use super::layout::{Block, Blocks, Layout, MemoryUse, STACK_SPARE, Shortage, free_low_memory};
use super::text::Builder;
use crate::builtins::ops;
use crate::debug_info::Site;
use crate::ir::{InstrKind, Program, Shape, Var};
use crate::runtime::RUNTIME;
use crate::thread::{Generator, TEMPORARIES};

const END: &str = "       END\n";

pub struct Built {
    /// The overlays are its last segments.
    pub assembled: asm::Program,
    pub overlay_count: usize,
    pub listing: String,
    pub memory: MemoryUse,
    pub sites: Vec<(u16, Site)>,
}

impl Builder<'_> {
    /// The variables and temporaries that the text names.
    fn variables(&self, generator: &Generator, named: &HashSet<&str>) -> Vec<Block> {
        let storage = self.storage;
        let reserve = |symbol: &str, size: usize| format!("{symbol} BSS {size}\n");
        let mut scalars = Block { name: "the plain variables".into(), source: String::new(), size: 0 };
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
                    blocks.push(Block { name, source: reserve(&symbol, storage.size(var)), size: storage.size(var) });
                }
                _ => add(&symbol, storage.size(var)),
            }
            if storage.watched.contains(&var) {
                add(&storage.flag(var), 2);
            }
        }
        for ((prefix, size), count) in TEMPORARIES.into_iter().zip(generator.most_used) {
            (1..=count).for_each(|number| add(&format!("{prefix}_{number}"), size));
        }
        blocks.push(scalars);
        blocks
    }

    /// Finds each site's row in the listing, which has the resident text from THREAD on and ends with the overlays'.
    fn site_addresses(&self, listing: &str, assembled: &asm::Program) -> Vec<(u16, Site)> {
        let thread = |text: &str| text.find("\nTHREAD ").unwrap_or_default();
        let first_overlay = listing.len() - END.len() - self.overlays.iter().map(String::len).sum::<usize>();
        let overlays =
            self.overlays.iter().scan(first_overlay, |at, text| Some(std::mem::replace(at, *at + text.len())));
        let starts: Vec<usize> = [thread(listing) - thread(&self.text)].into_iter().chain(overlays).collect();
        let row_ends: Vec<usize> = listing.match_indices('\n').map(|(end, _)| end).collect();
        let placed = |(offset, site): &(usize, Site)| {
            let row = row_ends.partition_point(|&end| end < starts[site.overlay] + offset);
            (assembled.lines[row].address, site.clone())
        };
        let mut sites: Vec<_> = self.sites.iter().map(placed).collect();
        sites.sort_by_key(|(_, site)| site.overlay);
        sites
    }

    pub fn link(self, generator: &Generator, thread_size: usize) -> Result<Built, Shortage> {
        let program = self.storage.program;
        let statements = self
            .overlays
            .iter()
            .chain([&self.text])
            .flat_map(|text| text.lines())
            .filter(|line| !line.starts_with('*'));
        let named: HashSet<&str> = statements.flat_map(link::symbols).collect();
        let library = RUNTIME.clone().choosing(&self.flags);
        let stubs = self.stubs.source(&library);
        let mut roots: Vec<&str> = named.iter().copied().collect();
        // A debugger sets strings with it.
        let setter = if self.storage.has_far_strings { ops::FAR_SET } else { ops::STRING_SET };
        roots.extend(program.is_for_debugging.then_some(setter.routine));
        roots.sort_unstable();
        let linked = library.with([&*stubs]).link(roots, &self.flags);

        let block = |name: &str, source: String| Block { name: name.into(), source, size: 0 };
        let has_heap = linked.code.iter().any(|unit| unit.contains("HEAP_END"));
        let mut blocks = Blocks {
            image: vec![block("its code", self.text.clone())],
            zeroed: Vec::new(),
            has_heap,
            has_window: !self.overlays.is_empty(),
        };
        blocks.image.extend(linked.code.into_iter().map(|unit| block("the runtime", unit)));
        blocks.zeroed.push(block("the runtime's variables", linked.storage.concat()));
        // A variable that is only ever baked into stubs is named nowhere else.
        let named = named.into_iter().chain(stubs.lines().flat_map(link::symbols)).collect();
        let variables = self.variables(generator, &named);
        let low = free_low_memory(program);
        let constants =
            format!("LAST_CHARACTER EQU {}\nFILE_COUNT EQU {}\n", program.last_character, file_count(program))
                + &program.constants.iter().map(|(name, value)| format!("{name} EQU {value}\n")).collect::<String>()
                + &program.linked.constants();
        let overlays = self.overlays.concat();
        let native = match thread_size < 0x6000 {
            true => measure(&mut blocks, &variables, &constants, &overlays),
            false => None,
        };
        blocks.zeroed.extend(variables);
        let Some(native) = native else {
            blocks.image[0].size = thread_size;
            return Err(blocks.shortage(thread_size.saturating_sub(0x5E40), low.len()));
        };
        let layout = blocks.place(low.clone())?;
        let listing = constants + &listing(&blocks, &layout) + &program.linked.listing() + &overlays + END;
        let assembled =
            asm::assemble(&listing).unwrap_or_else(|errors| panic!("the compiler wrote bad assembly: {errors}"));

        let sum = |blocks: &[Block]| blocks.iter().map(|block| block.size).sum::<usize>();
        let strings = if has_heap { layout.heap.len() } else { 0 };
        let (stack, variables) = (layout.stack.len(), sum(&blocks.zeroed));
        let free = blocks.high().len() + low.len() - sum(&blocks.image) - variables - stack - strings;
        let (threaded, runtime) = (blocks.image[0].size - native, sum(&blocks.image[1..]));
        let overlays =
            assembled.segments.iter().rev().take(self.overlays.len()).map(|overlay| overlay.bytes.len()).sum();
        Ok(Built {
            sites: self.site_addresses(&listing, &assembled),
            overlay_count: self.overlays.len(),
            listing,
            memory: MemoryUse { threaded, native, runtime, variables, stack, strings, free, overlays },
            assembled,
        })
    }
}

/// Sets the sizes of the image's blocks and of the runtime's variables by assembling them, and gives the native code's.
fn measure(blocks: &mut Blocks, variables: &[Block], constants: &str, overlays: &str) -> Option<usize> {
    let mut text = format!("{constants}STACK EQU 0\nSTACK_END EQU 0\nHEAP EQU 0\nHEAP_END EQU 0\n");
    for line in variables.iter().flat_map(|block| block.source.lines()) {
        let _ = writeln!(text, "{} EQU 0", line.split(' ').next().unwrap_or_default());
    }
    blocks.image[0].source += &zeroed_list(&[]);
    for (index, block) in blocks.image.iter().chain(&blocks.zeroed).enumerate() {
        let _ = writeln!(text, " DORG 0\n{}END_{index} EVEN", block.source);
    }
    text += &overlays.replace("AORG", "DORG");
    let program = asm::assemble(&text).inspect_err(|errors| debug_assert!(text.len() > 400_000, "{errors}")).ok()?;
    for (index, block) in blocks.image.iter_mut().chain(&mut blocks.zeroed).enumerate() {
        block.size = program.symbol(&format!("END_{index}"))?.into();
    }
    Some(usize::from(program.symbol("NATIVE_END")? - program.symbol("NATIVE_CODE")?))
}

/// Always of the same size, for two areas.
fn zeroed_list(areas: &[std::ops::Range<usize>]) -> String {
    let words = areas.iter().flat_map(|area| [area.start, area.end]).chain([0; 5]).take(5);
    format!("ZEROED DATA {}\n", words.map(|word| format!(">{word:04X}")).collect::<Vec<_>>().join(","))
}

fn listing(blocks: &Blocks, layout: &Layout) -> String {
    let (stack, heap) = (&layout.stack, &layout.heap);
    let mut text = format!("STACK  EQU  >{:04X}\nSTACK_END EQU >{:04X}\n", stack.start, stack.end - STACK_SPARE);
    let _ = writeln!(text, "HEAP   EQU  >{:04X}\nHEAP_END EQU >{:04X}", heap.start, heap.end);
    for (directive, list, addresses) in
        [("DORG", &blocks.zeroed, &layout.zeroed), ("AORG", &blocks.image, &layout.image)]
    {
        let mut placed: Vec<_> = list.iter().zip(addresses).collect();
        placed.sort_by_key(|&(_, &address)| (address < 0xA000, address));
        let mut next = 0;
        for (block, &address) in placed {
            if std::mem::replace(&mut next, address + block.size) != address {
                let _ = writeln!(text, "\n       {directive} >{address:04X}");
            }
            text += &block.source.replace(&zeroed_list(&[]), &zeroed_list(&layout.zeroed_areas));
        }
    }
    text
}

/// The most files that can be open at once: as many as OPEN has numbers for, up to the nine that CALL FILES allows.
fn file_count(program: &Program) -> usize {
    let opens = program.code.iter().filter(|instr| matches!(instr.kind, InstrKind::Call(op, _) if op == ops::OPEN));
    let numbers: Vec<_> = opens.map(|open| open.kind.expressions()[0].range.rounded()).collect();
    (1..=255).filter(|&number| numbers.iter().any(|range| range.contains(number.into()))).count().clamp(1, 9)
}
