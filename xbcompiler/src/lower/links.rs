//! CALL LINK: the names of the packages, which a program selects by using them.

use std::sync::LazyLock;

use super::arguments::{pattern_bytes, split, values};
use super::{Lowered, Lowering, raise};
use crate::builtins::{Builtin, Op, Package, gem, multicolour, t40xb, tml, xb256};
use crate::diagnostic::{Report, Span};
use crate::forms;
use crate::ir::{Argument, Expr, ExprKind, XbError};
use crate::syntax::ast;
use crate::syntax::search::{each_statement, link_name};

/// XB256's CAT, which needs nothing that BASIC lacks.
static CATALOG: LazyLock<ast::Program> =
    LazyLock::new(|| forms::read(include_bytes!("catalog.bas"), &mut Report::default()).program);

impl<'a> Lowering<'a> {
    pub(super) fn link(&mut self, arguments: &'a [ast::Argument], span: Span) -> Lowered<()> {
        let Some((name, place)) = link_name(arguments).filter(|(name, _)| !self.is_users_name(name)) else {
            return self.link_by_value(arguments, span);
        };
        if let Some(builtin) = self.package.into_iter().chain([Package::HighMemory]).find_map(|it| it.find(&name)) {
            return self.package_call(builtin, &arguments[1..], span);
        }
        if self.user_code.is_present {
            if self.user_code.is_all_linked {
                (self.report.warn(place, format!("no linked file defines {name}")))
                    .help("if it runs, this stops the program with SUBPROGRAM NOT FOUND");
            }
            return self.link_by_value(arguments, span);
        }
        let mut refused = Package::ALL.iter().flat_map(|package| package.table().refused);
        if let Some((_, why)) = refused.find(|(refused, _)| *refused == name) {
            self.report.error(place, format!("{name} can't be compiled")).help(*why);
            return Ok(());
        }
        let lacking = gem::LACKING_LINKS.iter().find(|(_, names)| names.contains(&name.as_str()));
        let why = match (Package::EXCLUSIVE.iter().find(|package| package.find(&name).is_some()), lacking) {
            // A clash of two packages has been reported already.
            (Some(_), _) if self.report.has_errors() => Some(String::new()),
            (Some(owner), None) => Some(format!("{name} is {}'s, whose screen the program never shows", owner.title())),
            (_, lacking) => {
                lacking.map(|(owner, _)| format!("there is no routine {name}: it is {owner}'s, which is not built in"))
            }
        };
        if let Some(why) = why {
            return raise(XbError::SubprogramNotFound, place, why);
        }
        let packages = self.package.map_or(Package::ALL.to_vec(), |package| vec![package, Package::HighMemory]);
        let known = packages.iter().flat_map(|package| package.links()).map(|builtin| builtin.name);
        let nearest = known.map(|known| (strsim::damerau_levenshtein(known, &name), known)).min();
        let hint = match nearest {
            Some((..=2, known)) => format!("the nearest name is {known}"),
            _ => "--link adds your own".into(),
        };
        raise(XbError::SubprogramNotFound, place, format!("there is no routine {name}; {hint}"))
    }

    pub(super) fn package_call(
        &mut self,
        builtin: &'static Builtin,
        arguments: &'a [ast::Argument],
        span: Span,
    ) -> Lowered<()> {
        let usage = || format!("the form is {}", builtin.as_link().join(" or "));
        let wrong_form = || raise(XbError::BadArgument, span, usage());
        let Some(values) = values(arguments) else { return wrong_form() };
        let forms: Vec<&'static Op> = builtin.forms.iter().collect();
        let longest = forms.last().map_or(0, |form| form.supplied().count());
        let is_text = matches!(self.package, Some(Package::T40 | Package::T80));
        match (builtin.name, &values[..]) {
            ("XB256" | "XB256A" | "T40XB" | "T80XB", [] | [_]) | ("OFF" | "MCON", []) => Ok(()),
            ("CAT", []) => {
                if is_text {
                    self.call(t40xb::STANDARD_MODE, []);
                }
                self.catalog()
            }
            (name @ ("PRINT" | "PRINTI"), [_, ..]) if is_text && matches!(values.len() % 4, 0 | 3) => {
                values.chunks(4).try_for_each(|group| self.text_print(name, group))
            }
            (name @ ("INPUT" | "INPUTI"), [_, _, _, rest @ ..]) if is_text && rest.len() <= 2 => {
                self.text_input(name, &values, &arguments[2], span)
            }
            ("SHAPE", [_, rest @ ..]) if rest.len() == 3 => {
                let place = self.result_place(&arguments[0], false, span)?;
                let operands = self.arguments(multicolour::DEFINE_SHAPE, rest.iter().copied())?;
                self.assign(place, Expr::call(multicolour::DEFINE_SHAPE, operands));
                Ok(())
            }
            ("PLAYHM", [list]) if !self.may_have_list(list) => {
                raise(XbError::SubprogramNotFound, list.span, "no sound list of this name is linked; --link adds one")
            }
            ("RUN", [name]) => self.string(name).map(|name| self.run_file(name)),
            ("RUNL1", [name]) => self.run_line_one(name),
            ("PRINT", [_, _, value] | [_, _, value, _]) => self.bitmap_print(arguments, &values, value, span),
            ("INPUT", [row, column, _, rest @ ..]) if rest.len() <= 2 => {
                self.bitmap_input([row, column], &arguments[2], rest, span)
            }
            ("SCRLDN" | "SCRLLF" | "SCRLRT" | "SCRLUP", [] | [_]) => {
                self.call(forms[0], [Expr::int(values.len() as i16)]);
                Ok(())
            }
            ("GETPIX", [_, _, _]) | ("DECHEX", [_]) => self.call_form(forms[0], arguments, span),
            // The Missing Link ignores arguments that it has no use for.
            _ if self.package == Some(Package::Tml) && !forms.is_empty() && values.len() > longest => {
                let mut used = longest;
                if let Some(trailer) = builtin.trailer
                    && let Some(further) = arguments[longest..].get(..trailer.supplied().count())
                {
                    self.call_form(trailer, further, span)?;
                    used += further.len();
                }
                if let Some(spare) = values.get(used) {
                    self.report.warn(spare.span, "this argument is ignored").help(usage());
                }
                self.call_form(forms[forms.len() - 1], &arguments[..longest], span)
            }
            _ => match split(&forms, builtin.repeats, arguments) {
                (groups, true) => groups.into_iter().try_for_each(|(form, group)| self.call_form(form, group, span)),
                (_, false) => wrong_form(),
            },
        }
    }

    fn catalog(&mut self) -> Lowered<()> {
        for line in &CATALOG.lines {
            each_statement(&line.statements, &mut |statement| self.declare(self.line, statement));
            line.statements.iter().try_for_each(|statement| self.statement(statement))?;
        }
        Ok(())
    }

    fn bitmap_print(
        &mut self,
        arguments: &'a [ast::Argument],
        values: &[&'a ast::Expr],
        value: &'a ast::Expr,
        span: Span,
    ) -> Lowered<()> {
        let mut operands = self.operands([(values[0], Some(false)), (values[1], Some(false)), (value, None)])?;
        let value = operands.remove(2);
        self.call(tml::TEXT_AT, operands);
        let is_string = self.program.is_string(&value);
        // What is left over lies in the text, which must outlast the call.
        let value = if is_string && arguments.len() == 4 { self.kept(value) } else { value };
        self.call(if is_string { tml::WRAP_TEXT } else { tml::WRAP_NUMBER }, [value]);
        if let Some(rest) = arguments.get(3) {
            let place = self.result_place(rest, true, span)?;
            self.assign(place, Expr::call(tml::TEXT_LEFT_OVER, []));
        }
        for (value, next) in values.iter().zip([tml::NEXT_TEXT_ROW, tml::NEXT_TEXT_COLUMN]) {
            if let Some(variable) = self.written_back(value) {
                let place = self.place(variable)?;
                self.assign(place, Expr::call(next, []));
            }
        }
        Ok(())
    }

    /// The variable that machine code may assign to. Wilhelm's compiler lets it, even in parentheses.
    pub(super) fn written_back(&self, value: &'a ast::Expr) -> Option<&'a ast::Variable> {
        match &value.kind {
            ast::ExprKind::Variable(variable) if !self.is_def(&variable.name) => Some(variable),
            ast::ExprKind::Parenthesised(inner) if self.program.integer_dialect => self.written_back(inner),
            _ => None,
        }
    }

    fn bitmap_input(
        &mut self,
        at: [&'a ast::Expr; 2],
        target: &'a ast::Argument,
        rest: &[&'a ast::Expr],
        span: Span,
    ) -> Lowered<()> {
        let is_string = self.as_variable(target).is_some_and(|variable| variable.name.is_string());
        let place = self.result_place(target, is_string, span)?;
        let at = self.operands(at.map(|value| (value, Some(false))))?;
        self.call(tml::TEXT_AT, at);
        let length = rest.first().map_or(Ok(Expr::int(255)), |length| self.number(length))?;
        let offer = rest.get(1).map_or(Ok(Expr::text([])), |offer| self.string(offer))?;
        self.call(tml::EDIT_FIELD, [length, offer, Expr::int((!is_string).into())]);
        self.assign(place, Expr::call(if is_string { tml::FIELD_AS_STRING } else { tml::FIELD_AS_NUMBER }, []));
        Ok(())
    }
}

/// Turns the hex digits of a constant CHAR2, or of The Missing Link's CHAR, into bytes.
pub(super) fn with_constant_patterns(form: &'static Op, arguments: &mut [Argument]) -> &'static Op {
    let (as_bytes, most_digits) = match form {
        _ if form == xb256::DEFINE_CHARACTERS2 => (xb256::SET_PATTERNS2, 255),
        _ if form == tml::DEFINE_BITMAP_CHARACTERS => (tml::SET_BITMAP_PATTERNS, 240),
        _ => return form,
    };
    let [_, Argument::Value(patterns @ Expr { kind: ExprKind::Text(_), .. })] = arguments else { return form };
    let ExprKind::Text(digits) = &patterns.kind else { return form };
    pattern_bytes(&digits[..digits.len().min(most_digits)]).map_or(form, |bytes| {
        *patterns = Expr::text(bytes);
        as_bytes
    })
}
