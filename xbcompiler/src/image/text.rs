//! The assembly text of the program itself: its thread, its native code and their tables.

use std::collections::{HashMap, HashSet};

use super::layout::Shortage;
use super::link::Built;
use super::{data_pages, overlays};
use crate::builtins::ops;
use crate::debug_info::Site;
use crate::forms::Source;
use crate::ir::{Binary, Expr, ExprKind, Program};
use crate::native::{self, Piece, Plan};
use crate::runtime::{datum_value, encode_data};
use crate::storage::Storage;
use crate::syntax::ast::LineNumber;
use crate::thread::{Generator, Item, Stubs, bake, bytes_directive, extract_phrases};

/// A program with fewer instructions than this has room for a stub for each form of operation.
const SMALL_PROGRAM: usize = 600;

pub struct Builder<'a> {
    pub storage: &'a Storage<'a>,
    lines: HashMap<LineNumber, &'a str>,
    pub stubs: Stubs,
    pub text: String,
    pub overlays: Vec<String>,
    pub flags: HashSet<&'static str>,
    /// Each with its offset in `text`, or in its overlay's.
    pub sites: Vec<(usize, Site)>,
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
            overlays: Vec::new(),
            flags,
            sites: Vec::new(),
        }
    }

    /// With `resident`, only about that many bytes of thread stay out of overlays, besides those that must.
    pub fn build(mut self, plan: &Plan, resident: Option<usize>) -> Result<Built, Shortage> {
        let program = self.storage.program;
        let keeps_text = uses(program, ops::READ_STRING);
        let (data, offsets) = encode_data(&program.data, program.integer_dialect, keeps_text);
        let is_plain = |(datum, &at): (_, &usize)| {
            data[at] < 253
                || datum_value(datum, program.integer_dialect).flatten().and_then(|value| value.to_i16()).is_none()
        };
        let pages = self.storage.has_paged_data.then(|| data_pages::cut(&data, &offsets)).flatten();
        let places = pages.as_ref().map_or(&offsets, |pages| &pages.offsets);
        let mut generator = Generator::new(self.storage, places, program.data.iter().zip(&offsets).all(is_plain));
        let (data, data_overlays) = pages.as_ref().map_or((&data[..], &[][..]), |pages| (&[], &pages.overlays));
        let native = native::generate(self.storage, plan, &mut generator);
        let mut thread = generator.program(&native.entries, &native.exits);
        let mut phrases =
            if program.shares_phrases && resident.is_none() { extract_phrases(&mut thread) } else { Vec::new() };
        bake(thread.iter_mut().chain(phrases.iter_mut().flat_map(|(_, phrase)| phrase)));
        if plan.is_empty() || program.code.len() >= SMALL_PROGRAM {
            self.stubs = Stubs::sharing(thread.iter().chain(phrases.iter().flat_map(|(_, phrase)| phrase)));
        }
        let overlays::Cut { resident: thread, overlays } = overlays::cut(thread, &mut generator.statements, resident);
        let whole_size = overlays.iter().chain([&thread]).flatten().map(Item::size).sum::<usize>() + data.len();
        if overlays.len() + data_overlays.len() > overlays::MOST || resident.is_none() && whole_size > 0x6000 {
            return Err(Shortage::of_code(whole_size, overlays::MOST * overlays::OVERLAY_SIZE));
        }
        self.overlays(&overlays, &generator);
        for (number, bytes) in (overlays.len() + 1..).zip(data_overlays) {
            let bytes = bytes_directive(bytes);
            self.overlays.push(format!("\n       AORG OVERLAY_WINDOW\n{bytes}OVERLAY_END_{number} EVEN\n"));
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
        self.text += "NATIVE_END EVEN\nPHRASES EVEN\n";
        for (name, phrase) in &phrases {
            self.text += &format!("{name} BL @BEGIN_PHRASE\n");
            phrase.iter().for_each(|item| self.item(item, true));
            self.text += "       DATA END_PHRASE\n";
        }
        self.line_tables("", &thread, &generator);
        self.tables(&generator);
        self.overlay_table();
        self.flags.extend(self.stubs.routines());
        self.flags.extend((!has_squares(program)).then_some("NO_SQUARES"));
        if pages.is_some() {
            self.flags.insert("PAGED_DATA");
            self.text += &format!("DATA_OVERLAYS EQU OVERLAY_{}\n", overlays.len() + 1);
        } else if uses(program, ops::READ_NUMBER) || keeps_text {
            self.text += &format!("DATA_ITEMS EVEN\n{}", bytes_directive(data));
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

    /// The text of each overlay: the addresses of its two tables, its thread, and those tables.
    fn overlays(&mut self, overlays: &[Vec<Item>], generator: &Generator) {
        for (index, thread) in overlays.iter().enumerate() {
            let suffix = format!("_{}", index + 1);
            self.text +=
                &format!("\n       AORG OVERLAY_WINDOW\n       DATA LINE_TABLE{suffix},STATEMENT_TABLE{suffix}\n");
            let first = self.sites.len();
            thread.iter().for_each(|item| self.item(item, true));
            self.sites[first..].iter_mut().for_each(|(_, site)| site.overlay = index + 1);
            self.line_tables(&suffix, thread, generator);
            self.overlays.push(std::mem::take(&mut self.text) + &format!("OVERLAY_END{suffix} EVEN\n"));
        }
    }

    /// For each overlay: the operation that returns into it, its index, its count of records, and its first.
    fn overlay_table(&mut self) {
        let count = self.overlays.len();
        self.flags.extend((count > 0).then_some("OVERLAYS"));
        self.flags.extend((count > 0 && self.storage.program.traps_errors).then_some("TRAPS_IN_OVERLAYS"));
        let mut first = String::from("0");
        for number in 1..=count {
            let (record, last) = (overlays::RECORD, overlays::RECORD - 1);
            // After the overlay, since xas99 takes no forward reference in an EQU.
            self.overlays[number - 1] += &format!(
                "RECORDS_{number} EQU OVERLAY_END_{number}-OVERLAY_WINDOW+{last}/{record}\nFIRST_{number} EQU {first}\n"
            );
            self.text += &format!("OVERLAY_{number} DATA FAR_RETURN,{},RECORDS_{number},FIRST_{number}\n", number - 1);
            first = format!("FIRST_{number}+RECORDS_{number}");
        }
        self.text += &format!("OVERLAY_COUNT EQU {count}\n");
    }

    /// What the runtime needs in order to name the lines of a thread, and to go on after an error in it.
    fn line_tables(&mut self, suffix: &str, thread: &[Item], generator: &Generator) {
        self.text +=
            &format!("LINE_TABLE{suffix} EVEN\n{}STATEMENT_TABLE{suffix} EVEN\n", bytes_directive(&line_table(thread)));
        if self.storage.program.traps_errors {
            for label in thread.iter().filter_map(|item| if let Item::Label(label) = item { Some(label) } else { None })
            {
                self.text
                    .extend(generator.statements.get(label).map(|resume| format!("       DATA {label},{resume}\n")));
            }
            self.text += "       DATA -1\n";
        }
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
