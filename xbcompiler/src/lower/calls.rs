//! CALL: the program's own SUBs, and built-in ones by their table.

use super::arguments::{pattern_bytes, split, values, written};
use super::links::with_constant_patterns;
use super::{Lowered, Lowering, gem, raise};
use crate::builtins::gem::WIDER_CALLS;
use crate::builtins::{
    Builtin, CALLS, Effects, GEM_CALLS, LAST_ERROR, Op, Package, TI_BASIC_CALLS, TI_BASIC_COLOUR, ops,
};
use crate::diagnostic::Span;
use crate::ir::{Argument, Exit, Expr, ExprKind, InstrKind, Passed, Place, Shape, XbError};
use crate::syntax::ast::{self, Dialect};

const VERSION: &str = "110";
const GEM_VERSION: &str = "2.920240206";

impl<'a> Lowering<'a> {
    pub(super) fn call_statement(
        &mut self,
        name: &ast::Name,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Lowered<()> {
        let builtin = CALLS.iter().chain(GEM_CALLS).find(|call| call.name == name.text);
        let mut outcome = match (self.subs.get(&*name.text), builtin) {
            (Some(&sub), _) => self.call_sub(sub, arguments, span),
            (None, Some(builtin)) => self.call_builtin(builtin, arguments, span),
            (None, None) => raise(XbError::SubprogramNotFound, name.span, gem::why_missing(&name.text)),
        };
        if let Err(error) = &mut outcome
            && arguments.is_empty()
            && self.parts[self.part].last_prescan_list.is_some_and(|last| self.line <= last)
        {
            error.why.clear();
        }
        outcome
    }

    fn call_sub(&mut self, sub: usize, arguments: &'a [ast::Argument], span: Span) -> Lowered<()> {
        let parameters = self.program.subs[sub].parameters.clone();
        if parameters.len() != arguments.len() {
            let why = format!("SUB {} takes {} argument(s)", self.program.subs[sub].name, parameters.len());
            return raise(XbError::ArgumentList, span, why);
        }
        if self.visits.is_visiting && self.scope == sub + 1 {
            return raise(XbError::RecursiveCall, span, "the SUB that jumped here has not ended");
        }
        let mut passed = Vec::new();
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            let parameter = self.program.variable(parameter).clone();
            if let ast::Argument::Value(later) = argument
                && self.must_follow(later)
            {
                self.settle_passed(later, &mut passed);
            }
            passed.push(match (argument, &parameter.shape) {
                (ast::Argument::Array { name, dimensions }, shape) if *dimensions == shape.dimensions() => {
                    if name.is_string() != parameter.is_string {
                        return raise(XbError::ArgumentList, name.span, "strings and numbers are mixed up");
                    }
                    Passed::Array(self.resolve(name, *dimensions)?)
                }
                (ast::Argument::Value(expr), Shape::Scalar)
                    if self.as_variable(argument).is_some_and(|it| it.name.is_string() != parameter.is_string) =>
                {
                    return raise(XbError::ArgumentList, expr.span, "strings and numbers are mixed up");
                }
                (ast::Argument::Value(expr), Shape::Scalar) => match self.typed(expr, parameter.is_string)? {
                    Expr { kind: ExprKind::Load(place), .. } if self.as_variable(argument).is_some() => {
                        Passed::Place(place)
                    }
                    value => Passed::Value(value),
                },
                _ => {
                    return raise(
                        XbError::ArgumentList,
                        span,
                        format!("the argument for {} has the wrong form", parameter.name),
                    );
                }
            });
        }
        self.emit(InstrKind::CallSub(sub, passed));
        Ok(())
    }

    fn settle_passed(&mut self, later: &ast::Expr, passed: &mut [Passed]) {
        for earlier in passed {
            match earlier {
                Passed::Value(value) => self.settle_before(later, [value]),
                Passed::Place(place) => *place = self.found(place.clone()),
                Passed::Array(_) => {}
            }
        }
    }

    /// The argument, if it is a variable or an element that can be assigned to.
    pub(super) fn as_variable(&self, argument: &'a ast::Argument) -> Option<&'a ast::Variable> {
        match argument {
            ast::Argument::Value(ast::Expr { kind: ast::ExprKind::Variable(variable), .. }) => {
                Some(variable).filter(|variable| !self.is_def(&variable.name))
            }
            _ => None,
        }
    }

    fn call_builtin(&mut self, builtin: &'static Builtin, arguments: &'a [ast::Argument], span: Span) -> Lowered<()> {
        match (builtin.name, values(arguments).as_deref()) {
            ("INIT", Some([])) => self.init(),
            ("LOAD", Some(values @ [_, ..])) => self.load(values),
            ("PEEK", Some([address, _, ..])) => self.peek(address, &arguments[1..], span),
            ("SOUND", Some([duration, voices @ ..])) if !voices.is_empty() && voices.len() % 2 == 0 => {
                self.sound(duration, voices)
            }
            ("LINK", _) if !arguments.is_empty() => self.link(arguments, span),
            ("SAY", _) if !arguments.is_empty() => self.say(arguments, span),
            ("SPGET", Some([_, _])) => self.call_form(ops::SPEECH_DATA, arguments, span),
            ("PEEKV", Some([address, _, ..])) => self.peek_video(address, &arguments[1..], span),
            ("POKEV", Some([address, bytes @ ..])) if !bytes.is_empty() => self.poke_video(address, bytes),
            ("MOVE", Some(values @ [_, _, _, _])) => self.move_bytes(values),
            ("BEEP" | "HONK" | "SPROF" | "SPRON" | "QUITOF" | "QUITON", Some([])) => self.gem_switch(builtin.name),
            ("XB" | "XB256" | "T40XB" | "T80XB" | "TML" | "MULTI", Some([] | [_] | [_, _])) => Ok(()),
            ("BYE" | "QUIT", Some([])) => self.quit(),
            ("NEW", Some([])) => {
                self.emit(InstrKind::Leave(Exit::End));
                Ok(())
            }
            ("RUN", Some([name])) => self.string(name).map(|name| self.run_file(name)),
            ("RUNL1", Some([name])) => self.run_line_one(name),
            ("MLOAD" | "MSAVE" | "LFONT" | "SFONT", _) if self.package == Some(Package::Tml) => {
                self.report.error(span, "The Missing Link's bitmap lies in the video memory that this call needs");
                Ok(())
            }
            ("MLOAD", Some([name, mode @ ..])) if mode.len() <= 1 => self.load_memory(name, mode.first().copied()),
            ("RESTORE", Some([line])) => self.restore_computed(line),
            ("COLOR", None)
                if matches!(arguments, [ast::Argument::All(_), ast::Argument::Value(_), ast::Argument::Value(_)]) =>
            {
                self.colour_all(&values(&arguments[1..]).unwrap_or_default())
            }
            ("VERSION", Some([_, rest @ ..])) => {
                self.require_numbers(arguments, XbError::Mismatch)?;
                let version = self
                    .literal(if self.is_gem() && !self.program.integer_dialect { GEM_VERSION } else { VERSION }, span);
                self.result_place(&arguments[0], false, span).map(|place| self.assign(place, version))?;
                if rest.is_empty() { Ok(()) } else { wrong_form(builtin, span) }
            }
            ("ERR", Some(results @ [_, ..])) => {
                self.require_numbers(arguments, XbError::Mismatch)?;
                self.call_form(LAST_ERROR, arguments, span)?;
                if matches!(results.len(), 2 | 4) { Ok(()) } else { wrong_form(builtin, span) }
            }
            ("COLOR", Some([_, _, _])) if self.program.dialect == Dialect::TiBasic => {
                self.call_form(TI_BASIC_COLOUR, arguments, span)
            }
            _ => {
                let wider = if self.is_gem() { WIDER_CALLS } else { TI_BASIC_CALLS };
                let wider = wider.iter().find(|call| call.name == builtin.name && self.has_extra_characters());
                let forms: Vec<&'static Op> = wider.into_iter().chain([builtin]).flat_map(|call| call.forms).collect();
                let is_gem = builtin.repeats_in_gem && split(&forms, true, arguments).1;
                let (mut groups, mut is_whole) =
                    split(&forms, builtin.repeats || is_gem || self.program.integer_dialect, arguments);
                // One CALL COLOR is for sprites or for sets.
                if let Some(odd) = groups.iter().position(|(_, group)| is_sprite(group) != is_sprite(groups[0].1))
                    && builtin.name == "COLOR"
                {
                    groups.truncate(odd);
                    is_whole = false;
                }
                // XB reads as it goes, so it does the work of the arguments that come before a fault.
                groups.into_iter().try_for_each(|(form, group)| self.call_form(form, group, span))?;
                if is_whole { Ok(()) } else { wrong_form(builtin, span) }
            }
        }
    }

    fn require_numbers(&self, results: &'a [ast::Argument], error: XbError) -> Lowered<()> {
        match results.iter().filter_map(|result| self.as_variable(result)).find(|it| it.name.is_string()) {
            Some(string) => raise(error, string.span, "this result is a number"),
            None => Ok(()),
        }
    }

    pub(super) fn result_place(&mut self, argument: &'a ast::Argument, is_string: bool, span: Span) -> Lowered<Place> {
        match self.as_variable(argument) {
            Some(variable) if variable.name.is_string() == is_string => self.place(variable),
            Some(variable) if is_string => raise(XbError::Mismatch, variable.span, "this result is a string"),
            Some(variable) => raise(XbError::ImproperName, variable.span, "this result is a number"),
            None => raise(XbError::Syntax, span, "a result of this call needs a variable"),
        }
    }

    /// Calls one routine with one group of arguments. Results that the group has no variable for are dropped.
    pub(super) fn call_form(&mut self, form: &'static Op, group: &'a [ast::Argument], span: Span) -> Lowered<()> {
        let inputs = written(form).take_while(|param| !param.kind.is_out()).count().min(group.len());
        let mut arguments: Vec<_> = self.inputs(form, &group[..inputs])?.into_iter().map(Argument::Value).collect();
        let results = &group[inputs..];
        if form.may(Effects::WATCHES_SPRITES) {
            self.require_numbers(results, XbError::ArgumentList)?;
        }
        let (mut later, mut early) = (Vec::new(), Vec::new());
        for (index, param) in written(form).filter(|param| param.kind.is_out()).enumerate() {
            let (result, is_string) = (results.get(index), param.kind.is_string());
            if let Some(result) = result.filter(|_| later.is_empty() && self.is_plain(form, results, index)) {
                arguments.push(Argument::Out(self.result_place(result, is_string, span)?.var));
                continue;
            }
            let temporary = self.program.new_temporary(is_string);
            if let Some(result) = result.filter(|_| finds_results_first(form)) {
                if let Argument::Value(unit) = &mut arguments[0] {
                    self.settle(unit);
                }
                let place = self.result_place(result, is_string, span)?;
                early.push((self.found(place), temporary));
            } else {
                later.extend(result.map(|result| (result, temporary)));
            }
            arguments.push(Argument::Out(temporary));
        }
        let form = self.with_constant_pattern(form, &mut arguments);
        let form = with_constant_patterns(form, &mut arguments);
        self.emit(InstrKind::Call(form, arguments));
        for (place, temporary) in early.into_iter().rev() {
            self.assign(place, Expr::load(temporary));
        }
        for (result, temporary) in later {
            let place = self.result_place(result, self.program.variable(temporary).is_string, span)?;
            self.assign(place, Expr::load(temporary));
        }
        Ok(())
    }

    fn inputs(&mut self, form: &'static Op, given: &'a [ast::Argument]) -> Lowered<Vec<Expr>> {
        let given = given.iter().filter_map(|argument| match argument {
            ast::Argument::Value(value) | ast::Argument::Sprite(value) => Some(value),
            _ => None,
        });
        let mut values = self.arguments(form, given)?;
        // CHARPAT alone has another error for a value out of its bounds.
        if let Some(bounds) = (form == ops::CHARPAT).then(|| form.params[0].kind.bounds()).flatten()
            && !self.program.integer_dialect
        {
            values[0] = Expr::round(values[0].clone(), XbError::BadArgument);
            self.require(&mut values[0], bounds, XbError::BadArgument);
        }
        Ok(values)
    }

    /// Whether the routine may store this result itself. It can't store into an element, or through a parameter,
    /// which may turn out to be a reference.
    fn is_plain(&self, form: &Op, results: &'a [ast::Argument], index: usize) -> bool {
        let plain_name = |result| {
            let variable = self.as_variable(result).filter(|variable| variable.subscripts.is_empty())?;
            Some(&variable.name.text).filter(|_| !self.is_parameter(&variable.name))
        };
        match finds_results_first(form) {
            true => {
                matches!(results, [first, second] if plain_name(first).zip(plain_name(second)).is_some_and(|(a, b)| a != b))
            }
            false => plain_name(&results[index]).is_some(),
        }
    }

    /// Turns the hex digits of a constant CALL CHAR into bytes.
    fn with_constant_pattern(&self, form: &'static Op, arguments: &mut [Argument]) -> &'static Op {
        let (true, [Argument::Value(code), Argument::Value(pattern)]) = (form == ops::DEFINE_CHARACTERS, arguments)
        else {
            return form;
        };
        if self.program.dialect == Dialect::TiBasic {
            *pattern = match &pattern.kind {
                ExprKind::Text(digits) => Expr::text(&digits[..digits.len().min(16)]),
                _ => Expr::call(ops::SEGMENT, [pattern.clone(), Expr::int(1), Expr::int(16)]),
            };
        }
        let is_valid = code.as_int().is_some_and(|code| (32..=self.program.last_character.into()).contains(&code));
        let checked = ops::CHECKED_PATTERNS.into_iter().find(|op| op.params[0] == form.params[0]);
        let Some(op) = (if is_valid { Some(ops::SET_PATTERNS) } else { checked }) else { return form };
        let most_digits = if self.is_gem() { 255 } else { 64 };
        match &pattern.kind {
            ExprKind::Text(digits) => pattern_bytes(&digits[..digits.len().min(most_digits)]).map_or(form, |bytes| {
                *pattern = Expr::text(bytes);
                op
            }),
            _ => form,
        }
    }
}

/// KEY and JOYST find both of their variables, and then assign the second first. Others take one after the other.
fn finds_results_first(form: &Op) -> bool {
    form.may(Effects::READS_KEYS | Effects::READS_JOYSTICK)
}

fn is_sprite(group: &[ast::Argument]) -> bool {
    matches!(group, [ast::Argument::Sprite(_), ..])
}

fn wrong_form(builtin: &Builtin, span: Span) -> Lowered<()> {
    raise(XbError::Syntax, span, format!("the form is {}", builtin.as_call().join(" or ")))
}
