//! From the syntax tree to the intermediate form: resolves names and lines, and checks types.
//!
//! What XB finds only when a statement runs is a warning here, and the statement raises that error.

mod arguments;
mod calls;
mod chain;
mod control;
mod expr;
mod files;
mod gem;
mod input;
mod installed;
mod interpreter;
mod links;
mod memory;
mod names;
mod packages;
mod pokes;
mod print;
mod scope;
mod sound;
mod speech;
mod state;
mod text_screen;
mod user_code;
mod visits;

pub(crate) use arguments::pattern_bytes;
use foldhash::HashMap;
pub(crate) use gem::has_gem_form;
use installed::UserCode;
use pokes::Interpreter;
use scope::Scope;
pub(crate) use sound::{chip_bytes, constant_sound};
use state::{Lowered, Lowering, Part, Raise, raise};
use visits::Visits;

use crate::Options;
use crate::builtins::{Op, ops};
use crate::diagnostic::Report;
use crate::ir::{Argument, Datum, Exit, Expr, Instr, InstrKind, Label, Place, Program, XbError};
use crate::syntax::ast::{self, Dialect, StatementKind};
use crate::syntax::search::each_statement;

pub fn lower<'a>(source: &'a ast::Program, options: &'a Options, report: &'a mut Report) -> Program {
    let chained = options.chain.programs.iter().map(|chained| &chained.source.program);
    let sources: Vec<_> = [source].into_iter().chain(chained).collect();
    let mut lowering = Lowering {
        program: Program { dialect: source.dialect, integer_dialect: options.integer, ..Program::default() },
        report,
        line: source.lines.first().map_or(1, |line| line.number),
        chain: &options.chain,
        parts: Vec::new(),
        part: 0,
        scopes: vec![Scope::default()],
        scope: 0,
        parameter: None,
        subs: HashMap::default(),
        open_loops: Vec::new(),
        resumption: None,
        package: None,
        user_code: UserCode::of(&sources, options),
        interpreter: Interpreter::of(source),
        traces: false,
        prescan: true,
        visits: Visits::of(source),
    };
    sources.iter().for_each(|source| lowering.survey(source));
    if sources.iter().any(|source| has_gem_form(source)) {
        lowering.program.flags.insert("GEM");
    }
    lowering.choose_dialect();
    lowering.choose_package(source, options);
    lowering.take_user_code(options);
    lowering.forget_init();
    for line in &source.lines {
        lowering.line(line);
    }
    for (part, chained) in (1..).zip(&options.chain.programs) {
        lowering.chained(part, chained);
    }
    lowering.end_program();
    lowering.visited_lines(source);
    lowering.def_bodies();
    lowering.program
}

impl<'a> Lowering<'a> {
    /// Collects what holds for the whole program before any of it runs.
    fn survey(&mut self, source: &'a ast::Program) {
        let (mut part, is_first) = (Part::default(), self.parts.is_empty());
        if !is_first {
            self.program.data.push(Datum { text: Vec::new(), quoted: false, line: 0, is_end: true });
        }
        part.data.start = self.program.data.len();
        for line in &source.lines {
            let label = self.program.new_label();
            part.lines.insert(line.number, label);
            each_statement(&line.statements, &mut |statement| {
                if is_first {
                    self.declare(line.number, statement);
                }
                match &statement.kind {
                    StatementKind::Data(items) => {
                        part.data_lines.entry(line.number).or_insert(self.program.data.len());
                        let items = items.iter().map(|item| Datum {
                            text: item.text.clone(),
                            quoted: item.quoted,
                            line: line.number,
                            is_end: false,
                        });
                        self.program.data.extend(items);
                    }
                    StatementKind::Image(image) => drop(part.images.insert(line.number, image)),
                    StatementKind::OnError(Some(_)) => self.program.traps_errors = true,
                    StatementKind::Trace => self.traces = true,
                    StatementKind::Prescan(false) => drop(part.last_prescan_list.get_or_insert(line.number)),
                    StatementKind::Break(targets) => {
                        for target in targets {
                            part.breakpoints.entry(target.line).or_insert_with(|| self.program.new_temporary(false));
                        }
                    }
                    _ => {}
                }
            });
            if is_first {
                self.visits.owners.insert(line.number, self.scope);
            }
        }
        part.data.end = self.program.data.len();
        self.parts.push(part);
        self.scope = 0;
    }

    fn choose_dialect(&mut self) {
        self.program.last_character = if self.has_extra_characters() { 159 } else { 143 };
        // Wilhelm's compiler has the extra characters, and otherwise treats TI BASIC as Extended BASIC.
        if self.program.integer_dialect && self.program.dialect == Dialect::TiBasic {
            self.program.dialect = Dialect::Both;
        }
        if self.program.dialect == Dialect::TiBasic {
            self.program.flags.insert("TI_BASIC");
        }
        if self.program.integer_dialect {
            self.program.flags.insert("INTEGER_DIALECT");
        }
    }

    fn has_extra_characters(&self) -> bool {
        self.program.dialect != Dialect::Extended || self.program.integer_dialect || self.is_gem()
    }

    fn line(&mut self, line: &'a ast::Line) {
        self.line = line.number;
        let label = match self.visits.is_visiting {
            true => self.visitors_label(line.number),
            false => self.parts[self.part].lines[&line.number],
        };
        self.emit(InstrKind::Label(label));
        if let Some(&armed) = self.parts[self.part].breakpoints.get(&line.number) {
            self.emit(InstrKind::Call(ops::BREAKPOINT, vec![Argument::Out(armed)]));
        }
        if self.traces {
            self.call(ops::TRACE_LINE, []);
        }
        self.statements(&line.statements);
        self.place_resumptions();
        self.end_if_erased();
    }

    fn statements(&mut self, statements: &'a [ast::Statement]) {
        for (index, statement) in statements.iter().enumerate() {
            if index > 0 {
                self.place_resumptions();
            }
            if self.program.traps_errors {
                let resume = self.next_separator();
                self.emit(InstrKind::Statement { resume });
            }
            let start = self.program.code.len();
            self.program.statement_starts.push(start);
            if let Err(mut error) = self.statement(statement) {
                // Programs name their CALLs after a GOTO, without arguments, to shorten the pre-scan.
                if statements[..index].iter().any(|before| matches!(before.kind, StatementKind::Goto(_))) {
                    error.why.clear();
                }
                self.fail(error);
            }
            self.program.statement_starts.pop_if(|last| *last == self.program.code.len());
            if matches!(statement.kind, StatementKind::Gosub(_) | StatementKind::OnGosub { .. }) {
                let resume = self.next_separator();
                self.emit(InstrKind::Jump(resume));
            }
        }
    }

    /// RETURN and RETURN NEXT go on at the next `::` in the line, even one that lies beyond an ELSE.
    fn next_separator(&mut self) -> Label {
        *self.resumption.get_or_insert_with(|| self.program.new_label())
    }

    fn place_resumptions(&mut self) {
        self.resumption.take().into_iter().for_each(|label| self.emit(InstrKind::Label(label)));
    }

    fn statement(&mut self, statement: &'a ast::Statement) -> Lowered<()> {
        match &statement.kind {
            StatementKind::Let { targets, value } => self.assignment(targets, value),
            StatementKind::Call { name, arguments } => self.call_statement(name, arguments, statement.span),
            StatementKind::Print { file, using, items } => self.print(file.as_ref(), using.as_ref(), items),
            StatementKind::Display { options, using, items } => self.display(options, using.as_ref(), items),
            StatementKind::Input { prompt, targets } => self.input(prompt.as_ref(), targets),
            StatementKind::Linput { prompt, target } => self.linput(prompt.as_ref(), target),
            StatementKind::Accept { options, validate, target } => self.accept(options, validate.as_deref(), target),
            StatementKind::InputFile { file, targets, pending } => self.input_file(file, targets, *pending),
            StatementKind::LinputFile { file, target } => self.linput_file(file, target),
            StatementKind::Open { file, name, options } => self.open(file, name, options),
            StatementKind::Close { file, delete } => self.close(file, *delete),
            StatementKind::RestoreFile(file) => self.restore_file(file),
            StatementKind::Delete(name) => self.string(name).map(|name| self.call(ops::DELETE_FILE, [name])),
            StatementKind::Read(targets) => self.read_into(targets, ops::READ_NUMBER, ops::READ_STRING),
            StatementKind::Restore(target) => self.restore(*target),
            StatementKind::Randomize(seed) => self.randomize(seed.as_ref()),
            _ => self.control(statement),
        }
    }

    fn assignment(&mut self, targets: &'a [ast::Variable], value: &'a ast::Expr) -> Lowered<()> {
        let draws = targets[0].subscripts.iter().any(|subscript| self.shows_a_draw(subscript));
        let is_early = targets.len() > 1 || self.must_follow(value) || draws;
        let find = |target| self.place(target).map(|place| if is_early { self.found(place) } else { place });
        let places = targets.iter().map(find).collect::<Lowered<Vec<_>>>()?;
        let mut result = self.typed(value, targets[0].name.is_string())?;
        if let Some(odd) = targets.iter().find(|target| target.name.is_string() != targets[0].name.is_string()) {
            return raise(XbError::Mismatch, odd.span, "numbers and strings are assigned together");
        }
        if places.len() > 1 {
            result = self.kept(result);
        }
        for place in places {
            self.assign(place, result.clone());
        }
        Ok(())
    }

    /// Assigns to each target in turn from one of two routines, by its type.
    fn read_into(&mut self, targets: &'a [ast::Variable], number: &'static Op, string: &'static Op) -> Lowered<()> {
        for target in targets {
            let place = self.place(target)?;
            let value = match target.name.is_string() {
                true => Expr::call(string, []),
                false if self.program.integer_dialect && number != ops::READ_NUMBER => {
                    Expr::round(Expr::call(number, []), XbError::BadValue)
                }
                false => Expr::call(number, []),
            };
            self.assign(place, value);
        }
        Ok(())
    }

    fn restore(&mut self, target: Option<ast::Target>) -> Lowered<()> {
        let (part, line) = (&self.parts[self.part], target.map_or(0, |target| target.line));
        if let Some(target) = target.filter(|_| part.lines.range(line..).next().is_none()) {
            return raise(XbError::Data, target.span, format!("line {line} is past the end of the program"));
        }
        let item = part.data_lines.range(line..).next().map_or(part.data.end, |(_, &item)| item);
        self.emit(InstrKind::Restore(item));
        Ok(())
    }

    fn randomize(&mut self, seed: Option<&'a ast::Expr>) -> Lowered<()> {
        match seed.map(|seed| self.number(seed)).transpose()? {
            _ if self.program.integer_dialect => {}
            Some(seed) => self.call(ops::SEED, [seed]),
            None => self.call(ops::RANDOMIZE, []),
        }
        Ok(())
    }

    fn end_program(&mut self) {
        self.end_scope();
        self.emit(InstrKind::Leave(Exit::End));
    }

    fn emit(&mut self, kind: InstrKind) {
        self.program.code.push(Instr { kind, line: self.line });
    }

    fn assign(&mut self, place: impl Into<Place>, value: Expr) {
        self.emit(InstrKind::Assign(place.into(), value));
    }

    fn call(&mut self, op: &'static Op, arguments: impl IntoIterator<Item = Expr>) {
        self.emit(InstrKind::call(op, arguments));
    }

    fn new_label_here(&mut self) -> Label {
        let label = self.program.new_label();
        self.emit(InstrKind::Label(label));
        label
    }

    /// The value as it is now, in a temporary unless it is a constant.
    fn kept(&mut self, value: Expr) -> Expr {
        if value.is_constant() {
            return value;
        }
        let temporary = self.program.new_temporary(self.program.is_string(&value));
        self.assign(temporary, value);
        Expr::load(temporary)
    }

    /// The same place, with its subscripts worked out and checked now, as XB does before it has the value.
    fn found(&mut self, mut place: Place) -> Place {
        for subscript in &mut place.subscripts {
            *subscript = self.kept(subscript.clone());
        }
        if !place.subscripts.is_empty() {
            let element = Expr::load(place.clone());
            self.kept(if self.program.is_string(&element) { Expr::call(ops::LENGTH, [element]) } else { element });
        }
        place
    }

    fn fail(&mut self, error: Raise) {
        if !error.why.is_empty() {
            let words = crate::runtime::error_words(error.kind, self.program.dialect);
            let help = format!("if it runs, this stops the program with {words} IN {}", self.line);
            self.report.warn(error.span, error.why).help(help);
        }
        self.emit(InstrKind::Leave(Exit::Error(error.kind)));
    }
}
