//! Expressions: types, operators and functions.

use super::{Lowered, Lowering, raise};
use crate::builtins::{Op, ops};
use crate::diagnostic::Span;
use crate::ir::{Binary, Exit, Expr, ExprKind, InstrKind, Relation, Unary, XbError};
use crate::syntax::ast::{self, BinaryOp, Function, UnaryOp};

const PI: &str = "3.14159265359";

impl<'a> Lowering<'a> {
    pub(super) fn number(&mut self, expr: &'a ast::Expr) -> Lowered<Expr> {
        self.typed(expr, false)
    }

    pub(super) fn string(&mut self, expr: &'a ast::Expr) -> Lowered<Expr> {
        self.typed(expr, true)
    }

    pub(super) fn typed(&mut self, expr: &'a ast::Expr, is_string: bool) -> Lowered<Expr> {
        let value = self.expr(expr)?;
        match self.program.is_string(&value) {
            found if found == is_string => Ok(value),
            true => raise(XbError::Mismatch, expr.span, "this is a string, where a number is needed"),
            false => raise(XbError::Mismatch, expr.span, "this is a number, where a string is needed"),
        }
    }

    /// Values that are used together, each a string, a number or either. They keep their order around calls of DEFs.
    pub(super) fn operands(
        &mut self,
        list: impl IntoIterator<Item = (&'a ast::Expr, Option<bool>)>,
    ) -> Lowered<Vec<Expr>> {
        let mut values: Vec<Expr> = Vec::new();
        for (expr, is_string) in list {
            self.settle_before(expr, &mut values);
            values.push(match is_string {
                Some(is_string) => self.typed(expr, is_string)?,
                None => self.expr(expr)?,
            });
        }
        Ok(values)
    }

    /// The operands of a routine. XB checks each before it reads the next, so one that it refuses leaves RND as it was.
    pub(super) fn arguments(&mut self, op: &Op, given: impl IntoIterator<Item = &'a ast::Expr>) -> Lowered<Vec<Expr>> {
        let mut values = Vec::new();
        for (param, argument) in op.supplied().zip(given) {
            if self.shows_a_draw(argument) {
                for (earlier, value) in op.supplied().zip(&mut values) {
                    match earlier.kind.bounds() {
                        Some(bounds) => self.require(value, bounds, XbError::BadValue),
                        None => self.settle(value),
                    }
                }
            }
            self.settle_before(argument, &mut values);
            values.push(self.typed(argument, param.kind.is_string())?);
        }
        Ok(values)
    }

    /// Puts the values that XB works out before `later` into temporaries now, if they might otherwise come after it.
    pub(super) fn settle_before<'e>(&mut self, later: &ast::Expr, earlier: impl IntoIterator<Item = &'e mut Expr>) {
        if self.must_follow(later) {
            earlier.into_iter().for_each(|value| self.settle(value));
        }
    }

    pub(super) fn settle(&mut self, value: &mut Expr) {
        if !value.is_leaf() {
            *value = self.kept(value.clone());
        }
    }

    /// Rounds a value now, and raises `error` unless that is within the bounds.
    pub(super) fn require(&mut self, value: &mut Expr, (low, high): (i16, i16), error: XbError) {
        if value.as_int().is_some_and(|value| (low..=high).contains(&value)) {
            return;
        }
        *value = self.kept(Expr::round(value.clone(), XbError::BadValue));
        let beyond = |relation, bound| Expr::compare(relation, value.clone(), Expr::int(bound));
        let condition = Expr::binary(Binary::Or, beyond(Relation::Less, low), beyond(Relation::Greater, high));
        let within = self.program.new_label();
        self.emit(InstrKind::Branch { condition, when: false, target: within });
        self.emit(InstrKind::Leave(Exit::Error(error)));
        self.emit(InstrKind::Label(within));
    }

    pub(super) fn expr(&mut self, expr: &'a ast::Expr) -> Lowered<Expr> {
        match &expr.kind {
            ast::ExprKind::Number(text) => Ok(self.literal(text, expr.span)),
            ast::ExprKind::String(text) => Ok(Expr::text(&text[..text.len().min(255)])),
            ast::ExprKind::Variable(variable) => self.value_of(variable),
            ast::ExprKind::Parenthesised(inner) => self.expr(inner),
            ast::ExprKind::Unary(UnaryOp::Plus, inner) => self.number(inner),
            ast::ExprKind::Unary(UnaryOp::Minus, inner) if self.program.integer_dialect && is_product(inner) => {
                self.number(inner).map(negate_first_factor)
            }
            ast::ExprKind::Unary(UnaryOp::Minus, inner) => Ok(match self.number(inner)? {
                Expr { kind: ExprKind::Number(value), .. } if !self.program.integer_dialect => {
                    ExprKind::Number(-value).into()
                }
                value => match value.as_int() {
                    Some(value) => Expr::int(value.wrapping_neg()),
                    None => Expr::binary(Binary::Subtract, Expr::int(0), value),
                },
            }),
            ast::ExprKind::Unary(UnaryOp::Not, inner) => {
                Ok(Expr::binary(Binary::Xor, Expr::round(self.number(inner)?, XbError::Syntax), Expr::int(-1)))
            }
            ast::ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ast::ExprKind::Function(function, arguments) => self.function(*function, arguments, expr.span),
        }
    }

    pub(super) fn literal(&mut self, text: &str, span: Span) -> Expr {
        if self.program.integer_dialect {
            return Expr::int(text.parse::<u16>().map(u16::cast_signed).unwrap_or_else(|_| {
                (self.report.error(span, "the integer dialect has only whole numbers, up to 65535"))
                    .help("leave out --integer to compile with XB's own arithmetic");
                0
            }));
        }
        match crate::runtime::read_number(text.as_bytes()) {
            Some(value) => ExprKind::Number(value).into(),
            // Too large: reading it as the program runs gives XB's warning.
            None => Expr::call(ops::VALUE, [Expr::text(text)]),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &'a ast::Expr, right: &'a ast::Expr) -> Lowered<Expr> {
        let relation = match op {
            BinaryOp::Equal => Some(Relation::Equal),
            BinaryOp::NotEqual => Some(Relation::NotEqual),
            BinaryOp::Less => Some(Relation::Less),
            BinaryOp::LessOrEqual => Some(Relation::LessOrEqual),
            BinaryOp::Greater => Some(Relation::Greater),
            BinaryOp::GreaterOrEqual => Some(Relation::GreaterOrEqual),
            _ => None,
        };
        let kind = relation.is_none().then_some(op == BinaryOp::Concatenate);
        let [a, b] = pair(self.operands([(left, kind), (right, kind)])?);
        if let Some(relation) = relation {
            return match self.program.is_string(&a) == self.program.is_string(&b) {
                true => Ok(Expr::compare(relation, a, b)),
                false => raise(XbError::Mismatch, left.span.to(right.span), "a string is compared with a number"),
            };
        }
        let integer = self.program.integer_dialect;
        let logic = |op, a, b| Expr::binary(op, Expr::round(a, XbError::BadValue), Expr::round(b, XbError::BadValue));
        Ok(match op {
            BinaryOp::Multiply if integer && is_rnd(left) => Expr::call(ops::INT_RANDOM, [b]),
            BinaryOp::Multiply if integer && is_rnd(right) => Expr::call(ops::INT_RANDOM, [a]),
            BinaryOp::Multiply => Expr::binary(Binary::Multiply, a, b),
            BinaryOp::Add => Expr::binary(Binary::Add, a, b),
            BinaryOp::Subtract => Expr::binary(Binary::Subtract, a, b),
            BinaryOp::Divide => Expr::binary(if integer { Binary::FloorDivide } else { Binary::Divide }, a, b),
            BinaryOp::Power => Expr::call(if integer { ops::INT_POWER } else { ops::POWER }, [a, b]),
            BinaryOp::And => logic(Binary::And, a, b),
            BinaryOp::Or => logic(Binary::Or, a, b),
            BinaryOp::Xor => logic(Binary::Xor, a, b),
            _ => Expr::call(ops::CONCATENATE, [a, b]),
        })
    }

    fn function(&mut self, function: Function, arguments: &'a [ast::Expr], span: Span) -> Lowered<Expr> {
        let integer = self.program.integer_dialect;
        let op: &'static Op = match function {
            Function::Pi if integer => return Ok(Expr::int(3)),
            Function::Pi => return Ok(self.literal(PI, span)),
            Function::Rnd if integer => return Ok(Expr::int(0)),
            Function::Sqr if integer => ops::INT_ROOT,
            Function::Val if integer => ops::INT_VALUE,
            Function::Atn | Function::Cos | Function::Exp | Function::Log | Function::Sin | Function::Tan
                if integer =>
            {
                (self.report.error(span, "the integer dialect doesn't have this function"))
                    .help("leave out --integer to compile with XB's own arithmetic");
                ops::INT_ABS
            }
            Function::Abs | Function::Int | Function::Sgn => ops::NUMBER_ABS,
            Function::Max | Function::Min => ops::NUMBER_MAX,
            Function::Asc | Function::Len => ops::LENGTH,
            Function::Atn => ops::ATN,
            Function::Chr => ops::CHARACTER,
            Function::Cos => ops::COS,
            Function::Eof => ops::END_OF_FILE,
            Function::Exp => ops::EXP,
            Function::Log => ops::LOG,
            Function::Pos => ops::POSITION_OF,
            Function::Rec => ops::RECORD_NUMBER,
            Function::Rnd => ops::RND,
            Function::Rpt => ops::REPEAT,
            Function::Seg => ops::SEGMENT,
            Function::Sin => ops::SIN,
            Function::Sqr => ops::SQR,
            Function::Str => ops::NUMBER_TO_STRING,
            Function::Tan => ops::TAN,
            Function::Val => ops::VALUE,
        };
        let count = op.supplied().filter(|param| !param.kind.is_out()).count();
        if count != arguments.len() {
            return raise(XbError::Syntax, span, format!("this function takes {count} argument(s)"));
        }
        let mut values = self.arguments(op, arguments)?;
        Ok(match function {
            Function::Abs => Expr::unary(Unary::Abs, values.remove(0)),
            Function::Sgn => Expr::unary(Unary::Sign, values.remove(0)),
            Function::Int => floor(values.remove(0)),
            Function::Max => Expr::binary(Binary::Max, values.remove(0), values.remove(0)),
            Function::Min => Expr::binary(Binary::Min, values.remove(0), values.remove(0)),
            Function::Asc => Expr::call(ops::CODE_AT, [values.remove(0), Expr::int(1)]),
            Function::Pos if integer => {
                let start = Expr::binary(Binary::Max, values.remove(2), Expr::int(1));
                Expr::call(op, [values.remove(0), values.remove(0), start])
            }
            _ => Expr::call(op, values),
        })
    }
}

fn pair(mut values: Vec<Expr>) -> [Expr; 2] {
    [values.remove(0), values.remove(0)]
}

fn is_product(expr: &ast::Expr) -> bool {
    matches!(expr.kind, ast::ExprKind::Binary(BinaryOp::Multiply | BinaryOp::Divide, ..))
}

/// In the integer dialect `-7/2` is `(-7)/2`, which rounds the other way.
fn negate_first_factor(product: Expr) -> Expr {
    match product.kind {
        ExprKind::Binary(op @ (Binary::Multiply | Binary::FloorDivide), first, rest) => {
            Expr::binary(op, negate_first_factor(*first), *rest)
        }
        kind => Expr::binary(Binary::Subtract, Expr::int(0), kind.into()),
    }
}

fn is_rnd(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ast::ExprKind::Parenthesised(inner) => is_rnd(inner),
        kind => matches!(kind, ast::ExprKind::Function(Function::Rnd, _)),
    }
}

/// INT, with the forms that need no fraction picked out.
fn floor(value: Expr) -> Expr {
    if let Some(count) = random_count(&value) {
        return Expr::call(ops::RANDOM_BELOW, [count.clone()]);
    }
    match value.kind {
        ExprKind::Binary(Binary::Divide, dividend, divisor) => Expr::binary(Binary::FloorDivide, *dividend, *divisor),
        ExprKind::Binary(op @ (Binary::Add | Binary::Subtract), product, offset)
            if random_count(&product).is_some() && offset.as_int().is_some() =>
        {
            Expr::binary(op, floor(*product), *offset)
        }
        ExprKind::Binary(Binary::Add, offset, product)
            if random_count(&product).is_some() && offset.as_int().is_some() =>
        {
            Expr::binary(Binary::Add, floor(*product), *offset)
        }
        kind => Expr::unary(Unary::Floor, kind.into()),
    }
}

/// N of `RND*N` or `N*RND`.
fn random_count(value: &Expr) -> Option<&Expr> {
    let (left, right) = value.as_binary(Binary::Multiply)?;
    match (left.as_call(ops::RND), right.as_call(ops::RND)) {
        (_, Some(_)) => Some(left),
        (Some(_), _) => Some(right).filter(|count| count.is_repeatable()),
        _ => None,
    }
}
