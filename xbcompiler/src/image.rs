//! Puts the thread, the native code, the tables and the runtime together as one assembly text, and assembles it.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use tms9900::asm::{self, Segment};
use tms9900::link;

use crate::builtins::ops;
use crate::debug_info::{DebugInfo, Site};
use crate::forms::Source;
use crate::ir::{Binary, Expr, ExprKind, Program, Shape, Var, Variable};
use crate::layout::{Block, Blocks, Layout, MemoryUse, STACK_SPARE, Shortage, free_low_memory};
use crate::native::{self, Piece, Plan};
use crate::ranges::Ranges;
use crate::runtime::{RUNTIME, datum_value, encode_data};
use crate::storage::Storage;
use crate::syntax::ast::LineNumber;
use crate::thread::{Generator, Item, Stubs, TEMPORARIES, bytes_directive};

/// Memory that native code leaves for strings, if the program has any, and for the stack.
const RESERVED_HEAP: usize = 5000;
const RESERVED_STACK: usize = 1000;
/// A program with fewer instructions than this has room for a stub for each form of operation.
const SMALL_PROGRAM: usize = 600;

#[derive(Clone, Debug)]
pub struct Compiled {
    /// The program starts at the first one's address.
    pub segments: Vec<Segment>,
    /// Assembly source that gives the same segments.
    pub listing: String,
    pub symbols: HashMap<String, u16>,
    pub memory: MemoryUse,
    pub program: Program,
    pub ranges: Ranges,
    pub debug: DebugInfo,
}

pub fn build(mut program: Program, ranges: Ranges, source: &Source, wants_native: bool) -> Result<Compiled, Shortage> {
    let first_register = Var(program.variables.len());
    let register = Variable { name: String::new(), sub: None, is_string: false, shape: Shape::Scalar };
    program.variables.extend(std::iter::repeat_n(register, 16));
    let mut storage = Storage { program: &program, ranges: &ranges, first_register, watched: HashSet::new() };
    let mut built = Builder::new(&storage, source).build(&Plan::default(), false)?;
    if wants_native {
        let memory = &built.memory;
        let reserved = RESERVED_STACK + if memory.strings > 0 { RESERVED_HEAP } else { 0 };
        let mut budget = (memory.free + memory.strings + memory.stack).saturating_sub(reserved);
        // Memory comes in two pieces, so not all of it may be usable.
        for _ in 0..3 {
            let plan = native::plan(&storage, budget);
            storage.watched = plan.watched();
            if let Ok(faster) = Builder::new(&storage, source).build(&plan, program.code.len() < SMALL_PROGRAM) {
                built = faster;
                break;
            }
            budget /= 2;
        }
    }
    let Built { assembled, listing, memory, sites } = built;
    let debug = DebugInfo::new(&storage, sites, &listing, &assembled);
    let mut segments = assembled.segments;
    segments.sort_by_key(|segment| segment.address < 0xA000);
    Ok(Compiled { segments, listing, symbols: assembled.symbols, memory, program, ranges, debug })
}

struct Built {
    assembled: asm::Program,
    listing: String,
    memory: MemoryUse,
    /// Each with its row, counted from that of THREAD.
    sites: Vec<(usize, Site)>,
}

struct Builder<'a> {
    storage: &'a Storage<'a>,
    lines: HashMap<LineNumber, &'a str>,
    stubs: Stubs,
    text: String,
    flags: HashSet<&'static str>,
    /// Each with its offset in `text`.
    sites: Vec<(usize, Site)>,
}

impl<'a> Builder<'a> {
    fn new(storage: &'a Storage<'a>, source: &'a Source) -> Builder<'a> {
        let lines = source
            .program
            .lines
            .iter()
            .map(|line| (line.number, source.text.get(line.span.range()).unwrap_or_default()));
        let flags = storage.program.flags.iter().copied().collect();
        Builder {
            storage,
            lines: lines.collect(),
            stubs: Stubs::default(),
            text: String::new(),
            flags,
            sites: Vec::new(),
        }
    }

    fn build(mut self, plan: &Plan, has_own_stubs: bool) -> Result<Built, Shortage> {
        let program = self.storage.program;
        let keeps_text = uses(program, ops::READ_STRING);
        let (data, offsets) = encode_data(&program.data, program.integer_dialect, keeps_text);
        let is_plain = |(datum, &at): (_, &usize)| {
            data[at] < 253
                || datum_value(datum, program.integer_dialect).flatten().and_then(|value| value.to_i16()).is_none()
        };
        let mut generator = Generator::new(self.storage, &offsets, program.data.iter().zip(&offsets).all(is_plain));
        let native = native::generate(self.storage, plan, &mut generator);
        let thread = generator.program(&native.entries, &native.exits);
        if !has_own_stubs {
            self.stubs = Stubs::sharing(&thread);
        }

        self.text += "       B    @START\nTHREAD EVEN\n";
        thread.iter().for_each(|item| self.item(item, true));
        self.text += "NATIVE_CODE EVEN\n";
        for piece in &native.pieces {
            match piece {
                Piece::Text(text) => self.text += text,
                Piece::Thread(item) => self.item(item, false),
            }
        }
        self.text += "NATIVE_END EVEN\n";
        self.tables(&thread, &generator);
        self.flags.extend(self.stubs.routines());
        self.flags.extend((!has_squares(program)).then_some("NO_SQUARES"));
        if uses(program, ops::READ_NUMBER) || keeps_text {
            self.text += &format!("DATA_ITEMS EVEN\n{}", bytes_directive(&data));
        }
        if self.flags.contains(ops::RUN_FILE.routine) {
            let loader = bytes_directive(&crate::output::loader());
            self.text += &format!("LOADER_COPY EVEN\n{loader}LOADER_COPY_END EVEN\n");
        }
        let thread_size = thread.iter().map(Item::size).sum::<usize>() + data.len();
        self.link(&generator, thread_size)
    }

    fn item(&mut self, item: &Item, may_share: bool) {
        if let Item::Line(site) = item {
            self.sites.push((self.text.len(), site.clone()));
            let text = self.lines.get(&site.line).copied().unwrap_or_default();
            let shown = text.chars().map(|c| {
                if c.is_ascii_graphic() {
                    c
                } else if c.is_whitespace() {
                    ' '
                } else {
                    '?'
                }
            });
            self.text.extend("* ".chars().chain(shown).chain(['\n']));
        }
        self.stubs.write(item, may_share, &mut self.text);
    }

    /// What the runtime needs in order to name lines and find arrays.
    fn tables(&mut self, thread: &[Item], generator: &Generator) {
        let (program, text) = (self.storage.program, &mut self.text);
        *text += &format!("LINE_TABLE EVEN\n{}", bytes_directive(&line_table(thread)));
        if program.traps_errors {
            *text += "STATEMENT_TABLE EVEN\n";
            generator.statements.iter().for_each(|(start, resume)| *text += &format!("       DATA {start},{resume}\n"));
            *text += "       DATA -1\n";
        }
        if !program.subs.is_empty() {
            self.flags.insert("SUB_NAMES");
            *text += "SUB_NAMES EVEN\n";
            for (index, sub) in program.subs.iter().enumerate().rev() {
                *text += &format!("       DATA {},SUB_NAME_{index}\n", sub.first_line);
            }
            *text += "       DATA 0,0\n";
            for (index, sub) in program.subs.iter().enumerate() {
                let name = &sub.name.as_bytes()[..sub.name.len().min(255)];
                *text += &format!("SUB_NAME_{index} EVEN\n{}", bytes_directive(&[&[name.len() as u8], name].concat()));
            }
        }
        self.flags.extend(program.defs.map(|_| "DEF_THREAD"));
        for &array in &generator.descriptors {
            let words: Vec<_> =
                self.storage.dimensions(array).iter().flatten().map(|word| (word % 0x10000).to_string()).collect();
            *text += &format!(
                "{} DATA {},{}\n",
                self.storage.descriptor(array),
                self.storage.symbol(array),
                words.join(",")
            );
        }
    }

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

    fn link(self, generator: &Generator, thread_size: usize) -> Result<Built, Shortage> {
        let program = self.storage.program;
        let statements = self.text.lines().filter(|line| !line.starts_with('*'));
        let named: HashSet<&str> = statements.flat_map(link::symbols).collect();
        let stubs = self.stubs.source();
        let mut roots: Vec<&str> = named.iter().copied().collect();
        // A debugger sets strings with it.
        roots.extend(program.is_for_debugging.then_some(ops::STRING_SET.routine));
        roots.sort_unstable();
        let linked = RUNTIME.clone().with([&*stubs]).link(roots, &self.flags);

        let block = |name: &str, source: String| Block { name: name.into(), source, size: 0 };
        let has_heap = linked.code.iter().any(|unit| unit.contains("HEAP_END"));
        let mut blocks = Blocks { image: vec![block("its code", self.text.clone())], zeroed: Vec::new(), has_heap };
        blocks.image.extend(linked.code.into_iter().map(|unit| block("the runtime", unit)));
        blocks.zeroed.push(block("the runtime's variables", linked.storage.concat()));
        let variables = self.variables(generator, &named);
        let low = free_low_memory(program);
        let constants =
            format!("LAST_CHARACTER EQU {}\nFILE_COUNT EQU {}\n", program.last_character, program.file_count);
        let native = match thread_size < 0x6000 {
            true => measure(&mut blocks, &variables, &constants),
            false => None,
        };
        blocks.zeroed.extend(variables);
        let Some(native) = native else {
            blocks.image[0].size = thread_size;
            return Err(blocks.shortage(thread_size.saturating_sub(0x5E40), low.len()));
        };
        let layout = blocks.place(low.clone())?;
        let listing = constants + &listing(&blocks, &layout);
        let assembled =
            asm::assemble(&listing).unwrap_or_else(|errors| panic!("the compiler wrote bad assembly: {errors}"));

        let sum = |blocks: &[Block]| blocks.iter().map(|block| block.size).sum::<usize>();
        let strings = if has_heap { layout.heap.len() } else { 0 };
        let (stack, variables) = (layout.stack.len(), sum(&blocks.zeroed));
        let free = 0x5FE8 + low.len() - sum(&blocks.image) - variables - stack - strings;
        let (threaded, runtime) = (blocks.image[0].size - native, sum(&blocks.image[1..]));
        let (mut row, mut counted) = (0, self.text.find("THREAD ").unwrap_or_default());
        let with_row = |(offset, site)| {
            row += self.text[std::mem::replace(&mut counted, offset)..offset].matches('\n').count();
            (row, site)
        };
        Ok(Built {
            sites: self.sites.into_iter().map(with_row).collect(),
            assembled,
            listing,
            memory: MemoryUse { threaded, native, runtime, variables, stack, strings, free },
        })
    }
}

fn uses(program: &Program, wanted: &crate::builtins::Op) -> bool {
    let mut expressions = program.code.iter().flat_map(|instr| instr.kind.expressions());
    expressions.any(|expr| expr.any(&mut |node| matches!(node.kind, ExprKind::Call(op, _) if op == wanted)))
}

/// Whether the quicker multiplication of a number by itself is worth linking.
fn has_squares(program: &Program) -> bool {
    let mut is_square = |node: &Expr| node.as_binary(Binary::Multiply).is_some_and(|(left, right)| left == right);
    let mut expressions = program.code.iter().flat_map(|instr| instr.kind.expressions());
    expressions.any(|expr| expr.any(&mut is_square)) || uses(program, ops::POWER)
}

/// Two bytes a line: the rise in its number (0: the number follows), and its words of thread.
fn line_table(thread: &[Item]) -> Vec<u8> {
    let mut lines: Vec<(LineNumber, usize)> = Vec::new();
    for item in thread {
        match (item, lines.last_mut()) {
            (Item::Line(site), _) => lines.push((site.line, 0)),
            (item, Some((_, words))) => *words += item.size() / 2,
            _ => {}
        }
    }
    let (mut bytes, mut last) = (Vec::new(), 0);
    for (line, mut words) in lines {
        while words > 0 {
            match line.checked_sub(last).and_then(|rise| u8::try_from(rise).ok()) {
                Some(rise @ 1..) => bytes.push(rise),
                _ => bytes.extend([0].into_iter().chain(line.to_be_bytes())),
            }
            bytes.push(words.min(255) as u8);
            (last, words) = (line, words.saturating_sub(255));
        }
    }
    bytes
}

/// Sets the sizes of the image's blocks and of the runtime's variables by assembling them, and gives the native code's.
fn measure(blocks: &mut Blocks, variables: &[Block], constants: &str) -> Option<usize> {
    let mut text = format!("{constants}STACK EQU 0\nSTACK_END EQU 0\nHEAP EQU 0\nHEAP_END EQU 0\n");
    for line in variables.iter().flat_map(|block| block.source.lines()) {
        let _ = writeln!(text, "{} EQU 0", line.split(' ').next().unwrap_or_default());
    }
    blocks.image[0].source += &zeroed_list(&[]);
    for (index, block) in blocks.image.iter().chain(&blocks.zeroed).enumerate() {
        let _ = writeln!(text, " DORG 0\n{}END_{index} EVEN", block.source);
    }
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
    text + "       END\n"
}
