//! Variables, arrays, DEFs and SUBs: what each name means in the main program and in each SUB.

use super::scope::{Def, Scope};
use super::{Lowered, Lowering, raise};
use crate::ir::{Expr, InstrKind, Place, Shape, Sub, Var, Variable, XbError};
use crate::syntax::ast::{self, LineNumber, Name, StatementKind};

/// An array that no DIM names.
const DEFAULT_BOUND: u16 = 10;

impl<'a> Lowering<'a> {
    /// Acts on a statement that declares something, as XB's pre-scan does.
    pub(super) fn declare(&mut self, line: LineNumber, statement: &'a ast::Statement) {
        match &statement.kind {
            StatementKind::OptionBase(base) => self.scopes[self.scope].option_base = u16::from(*base),
            StatementKind::Dim(dimensions) => dimensions.iter().for_each(|dimension| self.declare_array(dimension)),
            StatementKind::Def { name, parameter, body } => {
                let parameter = parameter.as_ref().map(|name| (&*name.text, self.new_variable(name, Shape::Scalar)));
                self.program.def_parameters.extend(parameter.map(|(_, var)| (var, line)));
                let (entry, result) = (self.program.new_label(), self.program.new_temporary(name.is_string()));
                let scope = &mut self.scopes[self.scope];
                scope.defs.entry(&name.text).or_insert(scope.def_list.len());
                scope.def_list.push(Def { line, parameter, body, entry, result });
            }
            StatementKind::Sub { name, parameters } => {
                self.subs.entry(&name.text).or_insert(self.program.subs.len());
                self.scopes.push(Scope { option_base: self.scopes[0].option_base, ..Scope::default() });
                self.scope = self.scopes.len() - 1;
                let declare = |parameter: &'a ast::Parameter| match parameter.dimensions {
                    0 => self.declare_variable(&parameter.name, Shape::Scalar),
                    dimensions => self.declare_variable(&parameter.name, Shape::ArrayReference { dimensions }),
                };
                let parameters = parameters.iter().map(declare).collect();
                let entry = self.program.new_label();
                self.program.subs.push(Sub { name: name.text.clone(), first_line: line, entry, parameters });
            }
            StatementKind::Gosub(_)
            | StatementKind::OnGosub { .. }
            | StatementKind::Return
            | StatementKind::OnError(Some(_))
                if self.scope > 0 =>
            {
                self.scopes[self.scope].stack_mark.get_or_insert_with(|| self.program.new_temporary(false));
            }
            _ => {}
        }
    }

    /// A chained program's DIM. XB256 does not scan it, so an array that exists stays as it is.
    pub(super) fn declare_new_arrays(&mut self, dimensions: &'a [ast::Dimension]) {
        for dimension in dimensions {
            if !self.scopes[self.scope].variables.contains_key(&*dimension.name.text) {
                self.declare_array(dimension);
            }
        }
    }

    fn declare_array(&mut self, dimension: &'a ast::Dimension) {
        let (name, lowest) = (&dimension.name, self.scopes[self.scope].option_base);
        if dimension.bounds.is_empty() {
            return;
        }
        if self.scopes[self.scope].variables.contains_key(&*name.text) {
            (self.report.error(name.span, format!("{name} is declared twice")))
                .help("XB refuses to start with IMPROPERLY USED NAME; remove or rename one of them");
        } else if dimension.bounds.iter().any(|&bound| bound < lowest) {
            (self.report.error(name.span, format!("{name} has a bound of 0 after OPTION BASE 1")))
                .help("XB refuses to start with BAD VALUE; make the bound at least 1");
        } else {
            self.declare_variable(name, Shape::Array { lowest, highest: dimension.bounds.clone() });
        }
    }

    fn new_variable(&mut self, name: &Name, shape: Shape) -> Var {
        let sub = self.scope.checked_sub(1);
        self.program.variables.push(Variable { name: name.text.clone(), sub, is_string: name.is_string(), shape });
        Var(self.program.variables.len() - 1)
    }

    fn declare_variable(&mut self, name: &'a Name, shape: Shape) -> Var {
        let var = self.new_variable(name, shape);
        self.scopes[self.scope].variables.insert(&name.text, var);
        var
    }

    /// The variable or array of that name, which its first use declares.
    pub(super) fn resolve(&mut self, name: &'a Name, dimensions: usize) -> Lowered<Var> {
        let scope = &self.scopes[self.scope];
        let var = match (self.parameter, scope.variables.get(&*name.text)) {
            (Some((parameter, var)), _) if parameter == name.text => var,
            _ if scope.defs.contains_key(&*name.text) => {
                return raise(XbError::ImproperName, name.span, format!("{name} is a function, made by DEF"));
            }
            (_, Some(&var)) => var,
            _ if self.visits.is_visiting => return raise(XbError::Syntax, name.span, "the visitor has no such name"),
            _ if dimensions == 0 => self.declare_variable(name, Shape::Scalar),
            _ => {
                let shape = Shape::Array { lowest: scope.option_base, highest: vec![DEFAULT_BOUND; dimensions] };
                self.declare_variable(name, shape)
            }
        };
        match self.program.variable(var).shape.dimensions() {
            declared if declared == dimensions => Ok(var),
            0 => raise(XbError::ImproperName, name.span, format!("{name} is also a plain variable")),
            declared => {
                raise(XbError::ImproperName, name.span, format!("{name} is an array with {declared} subscript(s)"))
            }
        }
    }

    pub(super) fn place(&mut self, variable: &'a ast::Variable) -> Lowered<Place> {
        let var = self.resolve(&variable.name, variable.subscripts.len())?;
        let mut subscripts: Vec<Expr> = Vec::new();
        for subscript in &variable.subscripts {
            if self.shows_a_draw(subscript)
                && let Shape::Array { lowest, highest } = self.program.variable(var).shape.clone()
            {
                for (earlier, highest) in subscripts.iter_mut().zip(highest) {
                    *earlier = Expr::round(earlier.clone(), XbError::BadSubscript);
                    self.require(earlier, (lowest.cast_signed(), highest.cast_signed()), XbError::BadSubscript);
                }
            }
            self.settle_before(subscript, &mut subscripts);
            subscripts.push(self.number(subscript)?);
        }
        Ok(Place { var, subscripts })
    }

    fn def(&self, name: &Name) -> Option<Def<'a>> {
        let scope = &self.scopes[self.scope];
        let hidden = self.parameter.is_some_and(|(parameter, _)| parameter == name.text);
        scope.defs.get(&*name.text).filter(|_| !hidden).map(|&index| scope.def_list[index])
    }

    pub(super) fn is_def(&self, name: &Name) -> bool {
        self.def(name).is_some()
    }

    pub(super) fn is_parameter(&self, name: &Name) -> bool {
        let (sub, var) = (self.scope.checked_sub(1), self.scopes[self.scope].variables.get(&*name.text));
        sub.zip(var).is_some_and(|(sub, var)| self.program.subs[sub].parameters.contains(var))
    }

    pub(super) fn calls_a_def(&self, expr: &ast::Expr) -> bool {
        let is_call = |node: &ast::Expr| matches!(&node.kind, ast::ExprKind::Variable(it) if self.is_def(&it.name));
        !self.scopes[self.scope].defs.is_empty() && has_node(expr, &is_call)
    }

    /// Whether what XB works out before it must be finished first. A DEF is called ahead of the instruction that uses it.
    pub(super) fn must_follow(&self, expr: &ast::Expr) -> bool {
        self.calls_a_def(expr) || self.shows_a_draw(expr)
    }

    /// Whether it may move RND on, in a program that could see if it did so before an error.
    pub(super) fn shows_a_draw(&self, expr: &ast::Expr) -> bool {
        let is_rnd = |node: &ast::Expr| matches!(node.kind, ast::ExprKind::Function(ast::Function::Rnd, _));
        let can_see = self.program.traps_errors && !self.program.integer_dialect;
        can_see && (self.calls_a_def(expr) || has_node(expr, &is_rnd))
    }

    /// The value of a variable, an element or a DEF.
    pub(super) fn value_of(&mut self, variable: &'a ast::Variable) -> Lowered<Expr> {
        let Some(def) = self.def(&variable.name) else { return self.place(variable).map(Expr::load) };
        match (def.parameter, &variable.subscripts[..]) {
            (None, []) => {}
            (Some((_, parameter)), [argument]) => {
                let value = self.typed(argument, self.program.variable(parameter).is_string)?;
                self.assign(parameter, value);
            }
            _ => {
                return raise(
                    XbError::Syntax,
                    variable.span,
                    format!("this is not how DEF {} is written", variable.name),
                );
            }
        }
        self.emit(InstrKind::Gosub(def.entry));
        Ok(self.kept(Expr::load(def.result)))
    }

    pub(super) fn def_bodies(&mut self) {
        for scope in 0..self.scopes.len() {
            self.scope = scope;
            for def in self.scopes[scope].def_list.clone() {
                (self.line, self.parameter) = (def.line, def.parameter);
                if self.program.defs.is_none() {
                    self.program.defs = Some(self.new_label_here());
                }
                self.emit(InstrKind::Label(def.entry));
                match self.typed(def.body, self.program.variable(def.result).is_string) {
                    Ok(value) => self.assign(def.result, value),
                    Err(error) => self.fail(error),
                }
                self.emit(InstrKind::Return);
            }
        }
    }
}

fn has_node(expr: &ast::Expr, test: &impl Fn(&ast::Expr) -> bool) -> bool {
    test(expr)
        || match &expr.kind {
            ast::ExprKind::Number(_) | ast::ExprKind::String(_) => false,
            ast::ExprKind::Variable(ast::Variable { subscripts: list, .. }) | ast::ExprKind::Function(_, list) => {
                list.iter().any(|inner| has_node(inner, test))
            }
            ast::ExprKind::Parenthesised(inner) | ast::ExprKind::Unary(_, inner) => has_node(inner, test),
            ast::ExprKind::Binary(_, left, right) => has_node(left, test) || has_node(right, test),
        }
}
