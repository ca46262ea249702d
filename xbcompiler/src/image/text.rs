//! The assembly text of the program itself: its thread, its native code and their tables.

use std::collections::{HashMap, HashSet};

use super::data_pages;
use super::heat::Heat;
use super::overlays::{self, Shedding};
use crate::builtins::ops;
use crate::debug_info::Site;
use crate::forms::Source;
use crate::ir::{Binary, Expr, ExprKind, Program};
use crate::native::{self, Plan};
use crate::passes::strings::{self, SHARED_STRINGS};
use crate::runtime::{RUNTIME, datum_value, encode_data};
use crate::storage::Storage;
use crate::syntax::ast::LineNumber;
use crate::thread::{Generator, Item, Stubs, Temporaries, bake, bytes_directive, extract_phrases};

/// A program with fewer instructions than this has room for a stub for each form of operation.
const SMALL_PROGRAM: usize = 600;

/// Where DATA lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DataHome {
    #[default]
    Resident,
    Video,
    Store,
}

/// An overlay, or some DATA that is not resident.
pub struct FarPiece {
    pub source: String,
    pub size: usize,
    /// Of its hottest line.
    pub heat: f64,
}

/// The text of a program, without the runtime and the variables.
#[derive(Default)]
pub struct Text {
    pub resident: String,
    /// Of the resident thread and DATA.
    pub thread_size: usize,
    /// The part of that which is native.
    pub native_size: usize,
    pub stubs: String,
    pub overlays: Vec<FarPiece>,
    pub data: Vec<FarPiece>,
    /// The bytes of all DATA, and of its longest item.
    pub data_size: usize,
    pub longest_item: usize,
    pub flags: HashSet<&'static str>,
    /// Each with its offset in the resident text, or in its overlay's.
    pub sites: Vec<(usize, Site)>,
    pub temporaries: Temporaries,
    /// As the cut gives them.
    pub shed: usize,
    pub sheddable: usize,
}

pub struct Builder<'a> {
    storage: &'a Storage<'a>,
    lines: HashMap<LineNumber, &'a str>,
    stubs: Stubs,
    text: String,
    flags: HashSet<&'static str>,
    sites: Vec<(usize, Site)>,
}

impl<'a> Builder<'a> {
    pub fn new(storage: &'a Storage<'a>, source: &'a Source) -> Builder<'a> {
        let lines = source
            .program
            .lines
            .iter()
            .filter(|line| !storage.program.chained_lines.contains(&line.number))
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

    pub fn build(mut self, plan: &Plan, shedding: Shedding, data_home: DataHome, heat: &Heat) -> Text {
        let program = self.storage.program;
        let keeps_text = uses(program, ops::READ_STRING);
        let (data, offsets) = encode_data(&program.data, program.integer_dialect, keeps_text);
        let is_plain = |(datum, &at): (_, &usize)| {
            data[at] < 253
                || datum_value(datum, program.integer_dialect).flatten().and_then(|value| value.to_i16()).is_none()
        };
        let pages = (data_home == DataHome::Store).then(|| data_pages::cut(&data, &offsets)).flatten();
        let places = pages.as_ref().map_or(&offsets, |pages| &pages.offsets);
        let mut generator = Generator::new(self.storage, places, program.data.iter().zip(&offsets).all(is_plain));
        let mut thread = native::generate(self.storage, plan, &mut generator);
        let mut phrases =
            if program.shares_phrases && shedding.bytes == 0 { extract_phrases(&mut thread) } else { Vec::new() };
        bake(thread.iter_mut().chain(phrases.iter_mut().flat_map(|(_, phrase)| phrase)));
        if plan.is_empty() || program.code.len() >= SMALL_PROGRAM {
            self.stubs = Stubs::sharing(thread.iter().chain(phrases.iter().flat_map(|(_, phrase)| phrase)));
        }
        let overlays::Cut { resident: thread, overlays, shed, sheddable } =
            overlays::cut(thread, &mut generator.statements, shedding, heat);
        let overlays: Vec<_> =
            overlays.iter().zip(1..).map(|(thread, number)| self.overlay(number, thread, &generator, heat)).collect();

        self.text += "       B    @START\nTHREAD EVEN\n";
        thread.iter().for_each(|item| self.item(item));
        self.text += "THREAD_END EVEN\nPHRASES EVEN\n";
        self.flags.extend((!plan.is_empty()).then_some("NATIVE_CODE"));
        self.flags.extend(self.sites.iter().any(|(_, site)| site.listed != site.line).then_some("INLINED"));
        for (name, phrase) in &phrases {
            self.text += &format!("{name} BL @BEGIN_PHRASE\n");
            phrase.iter().for_each(|item| self.item(item));
            self.text += "       DATA END_PHRASE\n";
        }
        self.line_tables("", &thread, &generator);
        self.tables(&generator);
        self.overlay_table(overlays.len());
        self.flags.extend(self.stubs.routines());
        self.flags.extend((!has_squares(program)).then_some("NO_SQUARES"));
        let data = if uses(program, ops::READ_NUMBER) || keeps_text { &data[..] } else { &[] };
        let mut thread_size = thread.iter().map(Item::size).sum::<usize>();
        let far_data = match &pages {
            Some(pages) => {
                self.flags.extend(["FAR_DATA", "PAGED_DATA"]);
                &pages.bytes
            }
            None if data_home == DataHome::Video => {
                self.flags.extend(["FAR_DATA", "VIDEO_DATA"]);
                data
            }
            None => {
                self.text += &format!("DATA_ITEMS EVEN\n{}", bytes_directive(data));
                thread_size += data.len();
                &[]
            }
        };
        if self.flags.contains(ops::RUN_FILE.routine) {
            let loader = bytes_directive(&crate::standalone::loader());
            self.text += &format!("LOADER_COPY EVEN\n{loader}LOADER_COPY_END EVEN\n");
        }
        let piece = |bytes: &[u8]| FarPiece {
            source: bytes_directive(bytes),
            size: bytes.len().next_multiple_of(2),
            heat: f64::INFINITY,
        };
        Text {
            resident: self.text,
            thread_size,
            native_size: native_size(&thread),
            stubs: self.stubs.source(&RUNTIME.clone().choosing(&self.flags)),
            overlays,
            data: far_data.chunks(data_pages::RECORD).map(piece).collect(),
            data_size: data.len(),
            longest_item: offsets.windows(2).map(|pair| pair[1] - pair[0]).fold(2, usize::max),
            flags: self.flags,
            sites: self.sites,
            temporaries: generator.most_used,
            shed,
            sheddable,
        }
    }

    fn item(&mut self, item: &Item) {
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
        self.stubs.write(item, &mut self.text);
    }

    /// The addresses of its two tables, its thread, and those tables.
    fn overlay(&mut self, number: usize, thread: &[Item], generator: &Generator, heat: &Heat) -> FarPiece {
        self.text += &format!("       DATA LINE_TABLE_{number},STATEMENT_TABLE_{number}\n");
        let first = self.sites.len();
        thread.iter().for_each(|item| self.item(item));
        self.sites[first..].iter_mut().for_each(|(_, site)| site.overlay = number);
        let tables = self.line_tables(&format!("_{number}"), thread, generator);
        FarPiece {
            source: std::mem::take(&mut self.text),
            size: 4 + thread.iter().map(Item::size).sum::<usize>() + tables,
            heat: self.sites[first..].iter().map(|(_, site)| heat.of(site.line)).fold(0.0, f64::max),
        }
    }

    /// For each overlay: the operation that returns into it, its index, its length and its place.
    fn overlay_table(&mut self, count: usize) {
        self.flags.extend((count > 0).then_some("OVERLAYS"));
        self.flags.extend((count > 0 && self.storage.program.traps_errors).then_some("TRAPS_IN_OVERLAYS"));
        for number in 1..=count {
            self.text += &format!("OVERLAY_{number} DATA FAR_RETURN,{},LENGTH_{number},PLACE_{number}\n", number - 1);
        }
        self.text += &format!("OVERLAY_COUNT EQU {count}\n");
    }

    /// What the runtime needs in order to name the lines of a thread, and to go on after an error in it.
    /// Gives their size.
    fn line_tables(&mut self, suffix: &str, thread: &[Item], generator: &Generator) -> usize {
        let lines = line_table(thread);
        let mut size = lines.len().next_multiple_of(2);
        self.text += &format!("LINE_TABLE{suffix} EVEN\n{}STATEMENT_TABLE{suffix} EVEN\n", bytes_directive(&lines));
        if self.storage.program.traps_errors {
            for item in thread {
                if let Item::Label(label) = item
                    && let Some(resume) = generator.statements.get(label)
                {
                    self.text += &format!("       DATA {label},{resume}\n");
                    size += 4;
                }
            }
            self.text += "       DATA -1\n";
            size += 2;
        }
        size
    }

    /// What the runtime needs in order to name SUBs and find arrays.
    fn tables(&mut self, generator: &Generator) {
        let (program, text) = (self.storage.program, &mut self.text);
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
        if program.flags.contains(SHARED_STRINGS) {
            *text += "STRING_CELLS EVEN\n";
            for var in strings::assigned(program, self.storage.ranges) {
                *text += &format!("       DATA {0},{0}+{1}\n", self.storage.symbol(var), self.storage.size(var));
            }
            *text += "       DATA 0\n";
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
}

fn native_size(thread: &[Item]) -> usize {
    let mut is_native = false;
    let size = |item: &Item| {
        if let Item::Line(site) = item {
            is_native = site.is_native;
        }
        if is_native { item.size() } else { 0 }
    };
    thread.iter().map(size).sum()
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
            (Item::Line(site), Some((last, _))) if *last == site.listed => {}
            (Item::Line(site), _) => lines.push((site.listed, 0)),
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
