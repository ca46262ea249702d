//! CALL: the program's own SUBs, and built-in ones by their table.

use super::links::{values, with_constant_patterns};
use super::{Lowered, Lowering, raise};
use crate::builtins::{Builtin, CALLS, INTEGER_CALLS, Kind, LAST_ERROR, Op, Param, TI_BASIC_CALLS, ops};
use crate::diagnostic::Span;
use crate::ir::{Argument, Expr, ExprKind, InstrKind, Passed, Place, Shape};
use crate::syntax::ast::{self, Dialect};

const VERSION: i16 = 110;

impl<'a> Lowering<'a> {
    pub(super) fn call_statement(
        &mut self,
        name: &ast::Name,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Lowered<()> {
        let extra = INTEGER_CALLS.iter().filter(|_| self.program.integer_dialect);
        let builtin = CALLS.iter().chain(extra).find(|call| call.name == name.text);
        let mut outcome = match (self.subs.get(&*name.text), builtin) {
            (Some(&sub), _) => self.call_sub(sub, arguments, span),
            (None, Some(builtin)) => self.call_builtin(builtin, arguments, span),
            (None, None) => raise("ERR_SUBPROGRAM_NOT_FOUND", name.span, format!("there is no subprogram {name}")),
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
            return raise("ERR_ARGUMENT_LIST", span, why);
        }
        let mut passed = Vec::new();
        for (parameter, argument) in parameters.into_iter().zip(arguments) {
            let parameter = self.program.variable(parameter).clone();
            passed.push(match (argument, &parameter.shape) {
                (ast::Argument::Array { name, dimensions }, shape) if *dimensions == shape.dimensions() => {
                    if name.is_string() != parameter.is_string {
                        return raise("ERR_MISMATCH", name.span, "strings and numbers are mixed up");
                    }
                    Passed::Array(self.resolve(name, *dimensions)?)
                }
                (ast::Argument::Value(expr), Shape::Scalar) => match self.typed(expr, parameter.is_string)? {
                    Expr { kind: ExprKind::Load(place), .. } if self.as_variable(argument).is_some() => {
                        Passed::Place(place)
                    }
                    value => Passed::Value(value),
                },
                _ => {
                    return raise(
                        "ERR_ARGUMENT_LIST",
                        span,
                        format!("the argument for {} has the wrong form", parameter.name),
                    );
                }
            });
        }
        self.emit(InstrKind::CallSub(sub, passed));
        Ok(())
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
            ("SOUND", Some([duration, voices @ ..])) if matches!(voices.len(), 2 | 4 | 6 | 8) => {
                self.sound(duration, voices)
            }
            ("LINK", _) if !arguments.is_empty() => self.link(arguments, span),
            ("SAY", _) if !arguments.is_empty() => self.say(arguments, span),
            ("SPGET", Some([_, _])) => self.call_form(ops::SPEECH_DATA, arguments, span),
            ("PEEKV", Some([address, _, ..])) => self.peek_video(address, &arguments[1..], span),
            ("POKEV", Some([address, bytes @ ..])) if !bytes.is_empty() => self.poke_video(address, bytes),
            ("MOVE", Some(values @ [_, _, _, _])) => self.move_bytes(values),
            ("VERSION", Some([_])) => {
                self.result_place(&arguments[0], false, span).map(|place| self.assign(place, Expr::int(VERSION)))
            }
            ("ERR", Some([_, _] | [_, _, _, _])) => self.call_form(LAST_ERROR, arguments, span),
            _ => {
                let wider = TI_BASIC_CALLS.iter().find(|call| call.name == builtin.name && self.has_extra_characters());
                let forms: Vec<&'static Op> = wider.into_iter().chain([builtin]).flat_map(|call| call.forms).collect();
                let repeats = builtin.repeats || self.program.integer_dialect;
                match split(&forms, repeats, arguments) {
                    Some(groups) => groups.into_iter().try_for_each(|(form, group)| self.call_form(form, group, span)),
                    None => raise("ERR_SYNTAX", span, format!("the form is {}", builtin.as_call().join(" or "))),
                }
            }
        }
    }

    pub(super) fn result_place(&mut self, argument: &'a ast::Argument, is_string: bool, span: Span) -> Lowered<Place> {
        match self.as_variable(argument) {
            Some(variable) if variable.name.is_string() == is_string => self.place(variable),
            Some(variable) => {
                raise("ERR_IMPROPER_NAME", variable.span, "this variable has the wrong type for the result")
            }
            None => raise("ERR_SYNTAX", span, "a result of this call needs a variable"),
        }
    }

    /// Calls one routine with one group of arguments. Results that the group has no variable for are dropped.
    pub(super) fn call_form(&mut self, form: &'static Op, group: &'a [ast::Argument], span: Span) -> Lowered<()> {
        let mut given = group.iter();
        let (mut arguments, mut stores) = (Vec::new(), Vec::new());
        for param in written(form) {
            match (param.kind, given.next()) {
                (kind, argument) if kind.is_out() => {
                    let place =
                        argument.map(|argument| self.result_place(argument, kind.is_string(), span)).transpose()?;
                    // A parameter may turn out to be a reference, which a routine can't store through.
                    let is_plain = |place: &&Place| {
                        place.subscripts.is_empty()
                            && self
                                .program
                                .subs
                                .get(self.scope.wrapping_sub(1))
                                .is_none_or(|sub| !sub.parameters.contains(&place.var))
                    };
                    match place.as_ref().filter(is_plain) {
                        Some(place) => arguments.push(Argument::Out(place.var)),
                        None => {
                            let temporary = self.program.new_temporary(kind.is_string());
                            arguments.push(Argument::Out(temporary));
                            stores.extend(place.map(|place| (place, Expr::load(temporary))));
                        }
                    }
                }
                (kind, Some(ast::Argument::Value(value) | ast::Argument::Sprite(value))) => {
                    arguments.push(Argument::Value(self.typed(value, kind.is_string())?));
                }
                _ => {}
            }
        }
        let form = self.with_constant_pattern(form, &mut arguments);
        let form = with_constant_patterns(form, &mut arguments);
        self.emit(InstrKind::Call(form, arguments));
        stores.into_iter().for_each(|(place, value)| self.assign(place, value));
        Ok(())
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
        let valid = code.as_int().is_some_and(|code| (32..=self.program.last_character.into()).contains(&code));
        match &pattern.kind {
            ExprKind::Text(digits) if valid => pattern_bytes(&digits[..digits.len().min(64)]).map_or(form, |bytes| {
                *pattern = Expr::text(bytes);
                ops::SET_PATTERNS
            }),
            _ => form,
        }
    }
}

/// Whole patterns, filled out with zeros, if the digits are all upper-case hex.
pub(super) fn pattern_bytes(digits: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = vec![0; digits.len().div_ceil(16).max(1) * 8];
    for (at, digit) in digits.iter().enumerate() {
        let value = b"0123456789ABCDEF".iter().position(|hex| hex == digit)? as u8;
        bytes[at / 2] |= value << (4 - at % 2 * 4);
    }
    Some(bytes)
}

/// The parameters that a program writes an argument for.
fn written(form: &'static Op) -> impl Iterator<Item = &'static Param> {
    form.params.iter().filter(|param| !matches!(param.kind, Kind::Fixed(_)))
}

/// Cuts the arguments into groups that each have the shape of a form, the longest first.
pub(super) fn split<'a>(
    forms: &[&'static Op],
    repeats: bool,
    mut arguments: &'a [ast::Argument],
) -> Option<Vec<(&'static Op, &'a [ast::Argument])>> {
    let fits = |param: &Param, argument: &ast::Argument| match argument {
        ast::Argument::Sprite(_) => param.kind == Kind::Sprite,
        ast::Argument::All(_) => param.kind == Kind::All,
        ast::Argument::Value(_) => !matches!(param.kind, Kind::Sprite | Kind::All),
        _ => false,
    };
    let mut groups = Vec::new();
    while groups.is_empty() || !arguments.is_empty() {
        let matching = forms.iter().rev().map(|&form| (form, written(form).count())).filter(|&(form, count)| {
            let counted = count == arguments.len() || repeats && (1..arguments.len()).contains(&count);
            counted && written(form).zip(arguments).all(|(param, argument)| fits(param, argument))
        });
        let (form, count) = matching.max_by_key(|&(_, count)| count)?;
        groups.push((form, &arguments[..count]));
        arguments = &arguments[count..];
    }
    Some(groups)
}
