//! The statements of the program itself: its thread, its native code and their tables.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};
use tms9900::Op;
use tms9900::listing::Statement;
use tms9900::symbolic::{Instruction, Operand, Word};

use super::code::Code;
use super::data_pages;
use super::heat::Heat;
use super::overlays::{self, Length, Shedding};
use crate::builtins::ops;
use crate::debug_info::Site;
use crate::passes::strings::{self, SHARED_STRINGS};
use crate::storage::Storage;
use crate::syntax::ast::LineNumber;
use crate::thread::{Item, Stubs, Temporaries};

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
    pub statements: Vec<Statement>,
    pub size: usize,
    /// Of its hottest line.
    pub heat: f64,
}

/// The text of a program, without the runtime and the variables.
#[derive(Default)]
pub struct Text {
    pub resident: Vec<Statement>,
    /// Of all the items, before any is moved.
    pub code_size: usize,
    /// Of the resident thread and DATA.
    pub thread_size: usize,
    /// The part of that which is native.
    pub native_size: usize,
    pub native_in_banks: usize,
    pub stubs: Stubs,
    pub overlays: Vec<FarPiece>,
    pub data: Vec<FarPiece>,
    /// The bytes of all DATA, and of its longest item.
    pub data_size: usize,
    pub longest_item: usize,
    pub flags: HashSet<&'static str>,
    /// Each with the index of its comment among the resident statements, or among its overlay's.
    pub sites: Vec<(usize, Site)>,
    pub temporaries: Temporaries,
    /// As the cut gives them.
    pub shed: usize,
    pub sheddable: usize,
}

pub struct Builder<'a> {
    storage: &'a Storage<'a>,
    code: &'a Code,
    resumptions: Cow<'a, HashMap<String, String>>,
    stubs: Stubs,
    text: Vec<Statement>,
    flags: HashSet<&'static str>,
    sites: Vec<(usize, Site)>,
}

impl<'a> Builder<'a> {
    pub fn new(storage: &'a Storage<'a>, code: &'a Code) -> Builder<'a> {
        let flags = storage.program.flags.iter().chain(&code.flags).copied().collect();
        let (resumptions, stubs) = (Cow::Borrowed(&code.resumptions), code.stubs.clone());
        Builder { storage, code, resumptions, stubs, text: Vec::new(), flags, sites: Vec::new() }
    }

    pub fn build(mut self, shedding: Shedding, data_home: DataHome, heat: &Heat) -> Text {
        let (code, code_size) = (self.code, self.code.size());
        let (is_in_banks, moves_native) = (shedding.length == Length::Bank, self.flags.contains("NATIVE_IN_BANKS"));
        let cut = match shedding.bytes {
            0 => overlays::Cut { sheddable: code_size, ..overlays::Cut::default() },
            _ => overlays::cut(code.items.clone(), self.resumptions.to_mut(), shedding, moves_native, heat),
        };
        let thread = if shedding.bytes == 0 { &code.items } else { &cut.resident };
        self.flags.extend((is_in_banks && !cut.overlays.is_empty()).then_some("IN_BANKS"));
        let overlays: Vec<_> =
            cut.overlays.iter().zip(1..).map(|(thread, number)| self.overlay(number, thread, heat)).collect();

        self.instruction(Op::B, "START");
        self.label("THREAD");
        thread.iter().for_each(|item| self.item(item));
        self.label("THREAD_END");
        self.label("PHRASES");
        self.flags.extend(self.sites.iter().any(|(_, site)| site.listed != site.line).then_some("INLINED"));
        for (name, phrase) in &code.phrases {
            self.label(name);
            self.instruction(Op::Bl, "BEGIN_PHRASE");
            phrase.iter().for_each(|item| self.item(item));
            self.words([Word::named("END_PHRASE")]);
        }
        self.line_tables("", thread);
        self.tables();
        self.overlay_table(overlays.len());
        self.flags.extend(self.stubs.routines());
        let data = &code.data[..];
        let mut thread_size = thread.iter().map(Item::size).sum::<usize>();
        for (&array, words) in &self.storage.program.tables {
            self.label(self.storage.symbol(array));
            self.words(words.iter().map(|&word| Word::number(word.into())));
            thread_size += 2 * words.len();
        }
        let far_data = match &code.pages {
            Some(pages) => {
                self.flags.extend(["FAR_DATA", "PAGED_DATA"]);
                &pages.bytes
            }
            None if data_home == DataHome::Video => {
                self.flags.extend(["FAR_DATA", "VIDEO_DATA"]);
                data
            }
            None => {
                self.bytes("DATA_ITEMS", data);
                thread_size += data.len();
                &[]
            }
        };
        if self.flags.contains(ops::RUN_FILE.routine) {
            self.bytes("LOADER_COPY", &crate::standalone::LOADER);
            self.label("LOADER_COPY_END");
        }
        let piece = |bytes: &[u8]| FarPiece {
            statements: vec![Statement::Bytes(bytes.into())],
            size: bytes.len().next_multiple_of(2),
            heat: f64::INFINITY,
        };
        Text {
            resident: self.text,
            code_size,
            thread_size,
            native_size: native_size(thread),
            native_in_banks: cut.overlays.iter().map(|thread| native_size(thread)).sum(),
            stubs: self.stubs,
            overlays,
            data: far_data.chunks(data_pages::RECORD).map(piece).collect(),
            data_size: data.len(),
            longest_item: code.longest_item,
            flags: self.flags,
            sites: self.sites,
            temporaries: code.temporaries,
            shed: cut.shed,
            sheddable: cut.sheddable,
        }
    }

    fn label(&mut self, name: impl Into<String>) {
        self.text.push(Statement::label(name));
    }

    fn instruction(&mut self, op: Op, target: &str) {
        self.text.push(Statement::Instruction(Instruction::new(op, [Operand::at(target)])));
    }

    fn words(&mut self, words: impl IntoIterator<Item = Word>) {
        self.text.push(Statement::Words(words.into_iter().collect()));
    }

    fn bytes(&mut self, label: impl Into<String>, bytes: &[u8]) {
        self.text.extend([Statement::label(label), Statement::Bytes(bytes.into())]);
    }

    fn item(&mut self, item: &Item) {
        if let Item::Line(site) = item {
            self.sites.push((self.text.len(), site.clone()));
            // Only the draft that is chosen gets the line's text.
            self.text.push(Statement::Comment(String::new()));
        }
        self.stubs.write(item, &mut self.text);
    }

    /// The addresses of its two tables, its thread, and those tables. In a bank the addresses come last, with its own.
    fn overlay(&mut self, number: usize, thread: &[Item], heat: &Heat) -> FarPiece {
        let is_in_bank = self.flags.contains("IN_BANKS");
        let head = ["LINE_TABLE", "STATEMENT_TABLE", "START"].map(|name| Word::named(format!("{name}_{number}")));
        let head = Statement::Words(head[..if is_in_bank { 3 } else { 2 }].into());
        self.text.push(if is_in_bank { Statement::label(format!("START_{number}")) } else { head.clone() });
        let first = self.sites.len();
        thread.iter().for_each(|item| self.item(item));
        self.sites[first..].iter_mut().for_each(|(_, site)| site.overlay = number);
        let tables = self.line_tables(&format!("_{number}"), thread);
        let size = head.size() + thread.iter().map(Item::size).sum::<usize>() + tables;
        self.text.extend(is_in_bank.then_some(head));
        FarPiece {
            statements: std::mem::take(&mut self.text),
            size,
            heat: self.sites[first..].iter().map(|(_, site)| heat.of(site.line)).fold(0.0, f64::max),
        }
    }

    /// For each overlay: the operation that returns into it, and three words that the runtime finds it by.
    fn overlay_table(&mut self, count: usize) {
        self.flags.extend((count > 0).then_some("OVERLAYS"));
        self.flags.extend((count > 0 && self.storage.program.traps_errors).then_some("TRAPS_IN_OVERLAYS"));
        for number in 1..=count {
            self.label(format!("OVERLAY_{number}"));
            self.words([Word::named("FAR_RETURN")]);
            if self.flags.contains("IN_BANKS") {
                self.instruction(Op::B, "RETURN_TO_BANK");
                self.words([Word::number(2 * (number - 1))]);
            } else {
                let [length, place] = ["LENGTH", "PLACE"].map(|name| Word::named(format!("{name}_{number}")));
                self.words([Word::number(number - 1), length, place]);
            }
        }
        self.text.push(Statement::equate("OVERLAY_COUNT", count as u16));
    }

    /// What the runtime needs in order to name the lines of a thread, and to go on after an error in it.
    /// Gives their size.
    fn line_tables(&mut self, suffix: &str, thread: &[Item]) -> usize {
        let lines = line_table(thread);
        let mut size = lines.len().next_multiple_of(2);
        self.bytes(format!("LINE_TABLE{suffix}"), &lines);
        self.label(format!("STATEMENT_TABLE{suffix}"));
        if self.storage.program.traps_errors {
            for item in thread {
                if let Item::Label(label) = item
                    && let Some(resume) = self.resumptions.get(label)
                {
                    self.text.push(Statement::Words([label, resume].map(Word::named).into()));
                    size += 4;
                }
            }
            self.words([Word::from(-1)]);
            size += 2;
        }
        size
    }

    /// What the runtime needs in order to name SUBs and find arrays.
    fn tables(&mut self) {
        let program = self.storage.program;
        if !program.subs.is_empty() {
            self.flags.insert("SUB_NAMES");
            self.label("SUB_NAMES");
            for (index, sub) in program.subs.iter().enumerate().rev() {
                self.words([Word::number(sub.first_line.into()), Word::named(format!("SUB_NAME_{index}"))]);
            }
            self.words([0, 0].map(Word::number));
            for (index, sub) in program.subs.iter().enumerate() {
                let name = &sub.name.as_bytes()[..sub.name.len().min(255)];
                self.bytes(format!("SUB_NAME_{index}"), &[&[name.len() as u8], name].concat());
            }
        }
        if program.flags.contains(SHARED_STRINGS) {
            self.label("STRING_CELLS");
            for var in strings::assigned(program, self.storage.ranges) {
                let cells = Word::named(self.storage.symbol(var));
                self.words([cells.clone(), cells.plus(self.storage.size(var) as i16)]);
            }
            self.words([Word::number(0)]);
        }
        self.flags.extend(program.defs.map(|_| "DEF_THREAD"));
        for &array in &self.code.descriptors {
            let dimensions = self.storage.dimensions(array).into_iter().flatten().map(Word::number);
            self.label(self.storage.descriptor(array));
            self.words([Word::named(self.storage.symbol(array))].into_iter().chain(dimensions));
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
