//! The first pass: reads every line, follows COPY, and gives each label and statement its address.

use std::ops::Range;

use super::banks::Banks;
use super::preprocessor::{Outcome, Preprocessor, Values};
use super::symbols::{SymbolId, Symbols};
use super::syntax::{Expr, Line, Statement};
use super::{Error, Errors, Options, Placed, Problem, Program, parse, typed};
use crate::listing;

const DEEPEST_COPY: usize = 16;
const MOST_COPIES: usize = 4096;
const MOST_COPIED: usize = 16 << 20;
const MOST_BANKS: i32 = 256;

/// A line of the main source, or of the copied file with this number.
#[derive(Clone, Copy)]
pub struct Position {
    file: Option<usize>,
    line: usize,
}

/// A statement that the second pass has work on.
pub struct Item {
    pub position: Position,
    pub statement: Statement,
    /// The value of `$`.
    pub here: u16,
    /// Where its bytes go: elsewhere under XORG, and nowhere under DORG.
    pub destination: Option<u16>,
    pub bank: Option<u16>,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Relocatable,
    Absolute,
    Dummy,
}

pub struct Layout {
    pub items: Vec<Item>,
    pub symbols: Symbols,
    pub program: Program,
    pub errors: Vec<Error>,
    /// What BSS and BES take, but for those under DORG.
    pub reserved: Vec<Range<usize>>,
    files: Vec<String>,
    copied_bytes: usize,
    section: Section,
    /// The next free address.
    counter: u32,
    /// What XORG adds to the counter to give `$`.
    displacement: u16,
    waiting_labels: Vec<SymbolId>,
    /// For `s#`: the latest label, and the address after the latest byte of padding.
    last_label: Option<SymbolId>,
    padded_to: Option<u16>,
    banks: Banks,
    preprocessor: Preprocessor,
    ended: bool,
}

impl Layout {
    fn new(options: &Options) -> Layout {
        Layout {
            items: Vec::new(),
            symbols: Symbols::with_externals(options.externals),
            program: Program::default(),
            errors: Vec::new(),
            reserved: Vec::new(),
            files: Vec::new(),
            copied_bytes: 0,
            section: Section::Relocatable,
            counter: options.relocation_base.into(),
            displacement: 0,
            waiting_labels: Vec::new(),
            last_label: None,
            padded_to: None,
            banks: Banks::default(),
            preprocessor: Preprocessor::default(),
            ended: false,
        }
    }

    pub fn of(source: &str, options: &Options) -> Result<Layout, Errors> {
        let mut layout = Layout::new(options);
        layout.read(source, None, options, 0);
        let end = Position { file: None, line: source.lines().count() };
        if let Err(problem) = layout.preprocessor.finish()
            && !layout.ended
        {
            layout.report(end, problem);
        }
        if layout.symbols.has_waiting_constants() {
            layout.report(end, Problem::Expected("an AUTO after the last b# or w#"));
        }
        if layout.errors.is_empty() { Ok(layout) } else { Err(Errors(layout.errors)) }
    }

    pub fn of_statements(statements: &[listing::Statement]) -> Result<Layout, Errors> {
        let options = &Options::default();
        let mut layout = Layout::new(options);
        for (statement, line) in statements.iter().zip(1..) {
            let (position, address) = (Position { file: None, line }, layout.here());
            let place = |line: Result<Line, Problem>, layout: &mut Layout| {
                if let Err(problem) = line.and_then(|line| layout.place(line, position, options, 0)) {
                    layout.report(position, problem);
                }
            };
            match statement {
                listing::Statement::Source(text) => {
                    text.lines().for_each(|text| place(parse::line(text, &mut layout.symbols), &mut layout));
                }
                _ => place(Ok(typed::line(statement, &mut layout.symbols)), &mut layout),
            }
            layout.program.lines.push(Placed { address, size: layout.here().wrapping_sub(address) });
        }
        if layout.errors.is_empty() { Ok(layout) } else { Err(Errors(layout.errors)) }
    }

    pub fn report(&mut self, position: Position, problem: Problem) {
        let file = position.file.map(|number| self.files[number].clone());
        self.errors.push(Error { file, line: position.line, problem });
    }

    fn read(&mut self, source: &str, file: Option<usize>, options: &Options, depth: usize) {
        for (index, text) in source.lines().enumerate() {
            let position = Position { file, line: index + 1 };
            let placed = self.line(text, position, options, depth);
            match placed {
                Ok(placed) if file.is_none() => self.program.lines.push(placed),
                Ok(_) => {}
                Err(problem) => self.report(position, problem),
            }
            if self.ended {
                break;
            }
        }
    }

    /// What a macro makes has the position of its call.
    fn line(&mut self, text: &str, position: Position, options: &Options, depth: usize) -> Result<Placed, Problem> {
        let address = self.here();
        let outcome = self.preprocessor.line(text, depth, &mut Known { symbols: &mut self.symbols, here: address });
        self.ended |= matches!(outcome, Err(Problem::TooMuchExpansion));
        match outcome? {
            Outcome::Keep => {
                return parse::line(text, &mut self.symbols).and_then(|it| self.place(it, position, options, depth));
            }
            Outcome::Drop => {}
            Outcome::Expand(lines) => {
                for text in lines.lines() {
                    if !self.ended {
                        self.line(text, position, options, depth + 1)?;
                    }
                }
            }
        }
        Ok(Placed { address, size: self.here().wrapping_sub(address) })
    }

    fn here(&self) -> u16 {
        (self.counter as u16).wrapping_add(self.displacement)
    }

    fn place(&mut self, line: Line, position: Position, options: &Options, depth: usize) -> Result<Placed, Problem> {
        let Line { label, statement } = line;
        let is_equate = matches!(statement, Statement::Equ(_) | Statement::WeakEqu(_));
        let label = label.or_else(|| self.waiting_labels.pop_if(|_| is_equate));
        let statement = match statement {
            Statement::BinaryCopy(name) => Statement::Text(self.fetch(&name, position, options)?.1),
            Statement::Auto => Statement::Text(self.symbols.place_constants(self.here())?),
            other => other,
        };
        self.move_origin(&statement, options.relocation_base)?;
        let size = self.size_of(&statement)?;
        let (here, start) = (self.here(), self.counter);
        self.counter += size;
        if self.counter > 0x1_0000 {
            self.counter = 0;
            return Err(Problem::PastEndOfMemory);
        }
        if self.section == Section::Relocatable {
            let used = self.counter.saturating_sub(options.relocation_base.into());
            self.program.relocatable_size = self.program.relocatable_size.max(used);
        }
        if matches!(statement, Statement::Bss(_) | Statement::Bes(_)) && size > 0 && self.section != Section::Dummy {
            self.reserved.push(start as usize..self.counter as usize);
        }
        if !matches!(statement, Statement::Nothing | Statement::LabelNext(_)) {
            while let Some(label) = self.waiting_labels.pop() {
                self.define_label(label, here)?;
            }
        }
        match (label, &statement) {
            (Some(label), Statement::Xorg(_)) => self.symbols.define(label, &Expr::Here, start as u16)?,
            (Some(label), Statement::Equ(value)) => self.symbols.define(label, value, here)?,
            (Some(label), Statement::WeakEqu(value)) => self.symbols.define_weakly(label, self.known(value)?),
            (None, _) if is_equate => return Err(Problem::Expected("a label before EQU")),
            (Some(label), Statement::Bes(_)) => self.symbols.define(label, &Expr::Here, self.here())?,
            (Some(label), _) => self.define_label(label, here)?,
            (None, _) => {}
        }
        self.ended = matches!(statement, Statement::End(_));
        match statement {
            Statement::Nothing => {}
            Statement::Def(_) if options.ignores_definitions => {}
            Statement::LabelNext(label) => self.waiting_labels.push(label),
            Statement::Copy(name) => self.copy(&name, position, options, depth + 1)?,
            statement => {
                // Working an EQU out again in the second pass, through its label, settles a deferred value.
                let statement = match (label, statement) {
                    (Some(label), Statement::Equ(_)) => Statement::Equ(Expr::Symbol(label)),
                    (_, other) => other,
                };
                let destination = (self.section != Section::Dummy).then_some(start as u16);
                self.items.push(Item { position, statement, here, destination, bank: self.banks.current });
            }
        }
        Ok(Placed { address: here, size: size as u16 })
    }

    fn define_label(&mut self, label: SymbolId, here: u16) -> Result<(), Problem> {
        if let Some(last) = self.last_label.replace(label) {
            self.symbols.end_label(last, here.wrapping_sub((self.padded_to.take() == Some(here)).into()));
        }
        self.symbols.define(label, &Expr::Here, here)
    }

    /// Obeys the origin directives, and aligns what has to be even.
    fn move_origin(&mut self, statement: &Statement, base: u16) -> Result<(), Problem> {
        (self.section, self.counter) = match statement {
            Statement::Aorg(None) => (Section::Absolute, self.counter),
            Statement::Aorg(Some(address)) => (Section::Absolute, self.known(address)?.into()),
            Statement::Dorg(address) => (Section::Dummy, self.known(address)?.into()),
            Statement::Rorg(None) => (Section::Relocatable, u32::from(base) + self.program.relocatable_size),
            Statement::Rorg(Some(offset)) => (Section::Relocatable, base.wrapping_add(self.known(offset)?).into()),
            Statement::Bank(bank, address) => {
                let [bank, address] = [bank, address].map(|value| value.as_ref().map(|it| self.known(it)).transpose());
                let (bank, address) = (bank?, address?);
                if let Some(value @ MOST_BANKS..) = bank.map(i32::from) {
                    return Err(Problem::OutOfRange { what: "a bank", least: 0, most: MOST_BANKS - 1, value });
                }
                (Section::Absolute, self.banks.switch(self.counter, bank, address))
            }
            Statement::Xorg(address) => {
                self.displacement = self.known(address)?.wrapping_sub(self.counter as u16);
                return Ok(());
            }
            _ if statement.is_aligned() => {
                if self.counter & 1 == 1 {
                    self.counter += 1;
                    self.padded_to = Some(self.here());
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.displacement = 0;
        Ok(())
    }

    fn size_of(&self, statement: &Statement) -> Result<u32, Problem> {
        let size = match statement {
            Statement::Bss(size) | Statement::Bes(size) => self.known(size)?.into(),
            _ => statement.size(),
        };
        Ok(size.min(0x1_0001) as u32)
    }

    /// The value of an expression that the layout depends on.
    fn known(&self, expr: &Expr) -> Result<u16, Problem> {
        self.symbols.evaluate(expr, self.here()).map_err(|problem| match problem {
            Problem::Undefined(name) => Problem::DefinedTooLate(name),
            other => other,
        })
    }

    fn copy(&mut self, name: &str, position: Position, options: &Options, depth: usize) -> Result<(), Problem> {
        if depth > DEEPEST_COPY || self.files.len() >= MOST_COPIES {
            self.ended = true;
            return Err(Problem::Copy(
                name.into(),
                format!("COPY may nest {DEEPEST_COPY} deep and be used {MOST_COPIES} times"),
            ));
        }
        let (name, bytes) = self.fetch(name, position, options)?;
        self.files.push(name);
        self.read(&super::text_of(&bytes), Some(self.files.len() - 1), options, depth);
        Ok(())
    }

    /// The name that a file is found by, and its bytes. It is looked for beside the file that names it first.
    fn fetch(&mut self, name: &str, position: Position, options: &Options) -> Result<(String, Vec<u8>), Problem> {
        let refusal = |why: String| Problem::Copy(name.into(), why);
        let reader = options.copy.ok_or_else(|| refusal("there are no files here".into()))?;
        let read = |name: String| reader(&name).map(|bytes| (name, bytes));
        let folder = position.file.and_then(|file| self.files[file].rsplit_once(['/', '\\']));
        let beside = folder.and_then(|(folder, _)| read(format!("{folder}/{name}")).ok());
        let (name, bytes) = beside.map_or_else(|| read(name.into()), Ok).map_err(refusal)?;
        self.copied_bytes += bytes.len();
        if self.copied_bytes > MOST_COPIED {
            self.ended = true;
            return Err(refusal(format!("the copied files may have {} MB in all", MOST_COPIED >> 20)));
        }
        Ok((name, bytes))
    }
}

struct Known<'a> {
    symbols: &'a mut Symbols,
    here: u16,
}

impl Values for Known<'_> {
    fn is_defined(&mut self, name: &str) -> bool {
        self.value(name).is_ok()
    }

    fn value(&mut self, expression: &str) -> Result<u16, Problem> {
        let expr = parse::expression(expression, self.symbols)?;
        self.symbols.evaluate(&expr, self.here)
    }
}
