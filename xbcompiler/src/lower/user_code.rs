//! CALL LINK to the user's own machine code, whether it is linked with the program or poked in by it.

use super::installed::padded;
use super::{Lowered, Lowering, raise};
use crate::Options;
use crate::builtins::ops;
use crate::diagnostic::Span;
use crate::ir::{Binary, Expr, ExprKind, InstrKind, Place, Relation, Shape, Var, XbError};
use crate::syntax::ast::{self};
use crate::syntax::search::link_name;

const MOST_ARGUMENTS: usize = 16;

/// An argument, as machine code can reach it.
enum Passed {
    Value(Expr),
    Variable(Place),
    Array(Var),
}

impl<'a> Lowering<'a> {
    pub(super) fn take_user_code(&mut self, options: &Options) {
        self.program.linked = options.linked.clone();
        self.program.flags.extend(self.user_code.is_present.then_some("USER_CODE"));
        if options.linked.embedded_size() > 0 {
            self.program.flags.insert("EMBEDDED_CODE");
        }
    }

    pub(super) fn is_users_name(&self, name: &str) -> bool {
        self.user_code.names.contains(&padded(name))
    }

    pub(super) fn may_have_list(&self, name: &ast::Expr) -> bool {
        match &name.kind {
            ast::ExprKind::String(name) => self.is_users_name(&String::from_utf8_lossy(name)),
            _ => self.user_code.is_present,
        }
    }

    pub(super) fn init(&mut self) -> Lowered<()> {
        if self.user_code.is_present {
            self.call(ops::INIT_LOW_MEMORY, []);
        } else {
            self.feign_init();
        }
        Ok(())
    }

    /// A CALL LINK whose name is looked up when it runs.
    pub(super) fn link_by_value(&mut self, all: &'a [ast::Argument], span: Span) -> Lowered<()> {
        let [ast::Argument::Value(name), arguments @ ..] = all else {
            return raise(XbError::Syntax, span, "the form is CALL LINK(name$[,argument,...])");
        };
        if !self.user_code.is_present {
            (self.report.error(name.span, "this name is worked out as the program runs"))
                .help("the packages' names must be constants; --link adds your own code");
        }
        if arguments.len() > MOST_ARGUMENTS {
            return raise(XbError::BadArgument, span, format!("CALL LINK takes at most {MOST_ARGUMENTS} arguments"));
        }
        let name = match link_name(all) {
            Some((upper, _)) if self.is_users_name(&upper) => Expr::text(upper),
            _ => self.string(name).map(|name| self.kept(name))?,
        };
        let passed = arguments.iter().map(|argument| self.pass(argument, span)).collect::<Lowered<Vec<_>>>()?;
        let kinds: Vec<u8> = passed.iter().map(|argument| self.kind_of(argument)).collect();
        // Each has its number, and those that are neither strings nor arrays are passed at once.
        let (plain, served): (Vec<_>, Vec<_>) =
            (1..).zip(passed).zip(&kinds).partition(|(_, kind)| matches!(kind, 0 | 2));
        for ((number, argument), _) in &plain {
            let value = self.read(argument);
            self.call(ops::PASS_NUMBER, [value, Expr::int(8 * number)]);
        }
        let request = self.program.new_temporary(false);
        self.assign(request, Expr::call(ops::START_LINK, [name, Expr::text(kinds.clone())]));
        if !served.is_empty() {
            self.serve(request, served.into_iter().map(|(argument, _)| argument));
        }
        for ((number, argument), _) in plain {
            if let Passed::Variable(place) = argument {
                self.assign(place, Expr::call(ops::PASSED_NUMBER, [Expr::int(8 * number)]));
            }
        }
        Ok(())
    }

    fn pass(&mut self, argument: &'a ast::Argument, span: Span) -> Lowered<Passed> {
        match argument {
            ast::Argument::Array { name, dimensions } => {
                let array = self.resolve(name, *dimensions)?;
                if let Shape::ArrayReference { dimensions: 2.. } = self.program.variable(array).shape {
                    (self.report.error(name.span, "a SUB can't pass its parameter on to machine code"))
                        .help("it has more than one dimension; link from where the array is declared");
                }
                Ok(Passed::Array(array))
            }
            ast::Argument::Value(value) => match self.written_back(value) {
                Some(variable) => {
                    let Place { var, subscripts } = self.place(variable)?;
                    let subscripts = subscripts.into_iter().map(|subscript| self.kept(subscript)).collect();
                    Ok(Passed::Variable(Place { var, subscripts }))
                }
                None => self.expr(value).map(|value| Passed::Value(self.kept(value))),
            },
            _ => raise(XbError::Syntax, span, "CALL LINK takes values, variables and arrays"),
        }
    }

    /// The code that XB puts at >8300.
    fn kind_of(&self, argument: &Passed) -> u8 {
        match argument {
            Passed::Value(value) => u8::from(self.program.is_string(value)),
            Passed::Variable(place) => 2 + u8::from(self.program.variable(place.var).is_string),
            Passed::Array(array) => 4 + u8::from(self.program.variable(*array).is_string),
        }
    }

    /// Answers requests for strings and elements until the machine code returns.
    fn serve(&mut self, request: Var, arguments: impl Iterator<Item = (i16, Passed)>) {
        let (again, resume, done) = (self.new_label_here(), self.program.new_label(), self.program.new_label());
        self.emit(InstrKind::Branch { condition: Expr::load(request), when: false, target: done });
        for (number, argument) in arguments {
            let is_string = self.kind_of(&argument) % 2 == 1;
            for assigns in [false, true] {
                if assigns && matches!(argument, Passed::Value(_)) {
                    continue;
                }
                let (other, code) = (self.program.new_label(), Expr::int(2 * number + i16::from(assigns)));
                let condition = Expr::compare(Relation::Equal, Expr::load(request), code);
                self.emit(InstrKind::Branch { condition, when: false, target: other });
                match (self.read(&argument), assigns, is_string) {
                    (value, false, true) => self.call(ops::PASS_STRING, [value]),
                    (value, false, false) => self.call(ops::PASS_NUMBER, [value, Expr::int(0)]),
                    (Expr { kind: ExprKind::Load(place), .. }, true, _) => match is_string {
                        true => self.assign(place, Expr::call(ops::PASSED_STRING, [])),
                        false => self.assign(place, Expr::call(ops::PASSED_NUMBER, [Expr::int(0)])),
                    },
                    _ => unreachable!("a variable or an element is read by a load"),
                }
                self.emit(InstrKind::Jump(resume));
                self.emit(InstrKind::Label(other));
            }
        }
        self.emit(InstrKind::Label(resume));
        self.assign(request, Expr::call(ops::RESUME_LINK, []));
        self.emit(InstrKind::Jump(again));
        self.emit(InstrKind::Label(done));
    }

    /// The argument's value; of an array, the element that is asked for, counted row by row.
    fn read(&mut self, argument: &Passed) -> Expr {
        let var = match argument {
            Passed::Value(value) => return value.clone(),
            Passed::Variable(place) => return Expr::load(place.clone()),
            Passed::Array(array) => *array,
        };
        let mut rest = self.kept(Expr::call(ops::WANTED_ELEMENT, []));
        let mut subscripts = Vec::new();
        if let Shape::Array { lowest, highest } = self.program.variable(var).shape.clone() {
            let base = || Expr::int(lowest.cast_signed());
            for &top in highest[1..].iter().rev() {
                let count = || Expr::int((top - lowest).cast_signed().saturating_add(1));
                let offset = Expr::binary(Binary::Subtract, rest.clone(), base());
                let rows = self.kept(Expr::binary(Binary::FloorDivide, offset, count()));
                subscripts.insert(
                    0,
                    Expr::binary(Binary::Subtract, rest, Expr::binary(Binary::Multiply, rows.clone(), count())),
                );
                rest = Expr::binary(Binary::Add, rows, base());
            }
        }
        subscripts.insert(0, rest);
        Expr::load(Place { var, subscripts })
    }
}
