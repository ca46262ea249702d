//! Expression trees, each node with the range of its values.

use runtime9900::Real;

use super::{Binary, Range, Relation, Unary, Var, XbError};
use crate::builtins::{Op, Size};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// `Range::ANY` until the ranges are inferred. For a string, the range of its length.
    pub range: Range,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Number(Real),
    Text(Vec<u8>),
    Load(Place),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// Of two numbers or two strings: -1 or 0.
    Compare(Relation, Box<Expr>, Box<Expr>),
    /// To a 16-bit integer, or else to this error.
    Round(Box<Expr>, XbError),
    /// A runtime routine, whose last parameter is the result.
    Call(&'static Op, Vec<Expr>),
}

/// A variable, or an element of an array.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub var: Var,
    pub subscripts: Vec<Expr>,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Expr) -> bool {
        self.kind == other.kind
    }
}

impl From<ExprKind> for Expr {
    fn from(kind: ExprKind) -> Expr {
        let range = match &kind {
            ExprKind::Number(value) => Range::of(*value),
            ExprKind::Text(text) => Range::whole(text.len() as f64, text.len() as f64),
            _ => Range::ANY,
        };
        Expr { kind, range }
    }
}

impl From<Var> for Place {
    fn from(var: Var) -> Place {
        Place { var, subscripts: Vec::new() }
    }
}

impl Op {
    /// Whether these arguments are proved to be within their bounds.
    pub fn accepts(&self, arguments: &[Expr]) -> bool {
        self.supplied().zip(arguments).all(|(param, argument)| {
            param.kind.bounds().is_none_or(|(low, high)| argument.range.within(low.into(), high.into()))
        })
    }
}

impl Expr {
    pub fn int(value: i16) -> Expr {
        ExprKind::Number(Real::from(value)).into()
    }

    pub fn text(bytes: impl Into<Vec<u8>>) -> Expr {
        ExprKind::Text(bytes.into()).into()
    }

    pub fn load(place: impl Into<Place>) -> Expr {
        ExprKind::Load(place.into()).into()
    }

    pub fn unary(op: Unary, value: Expr) -> Expr {
        ExprKind::Unary(op, Box::new(value)).into()
    }

    pub fn binary(op: Binary, left: Expr, right: Expr) -> Expr {
        ExprKind::Binary(op, Box::new(left), Box::new(right)).into()
    }

    pub fn compare(relation: Relation, left: Expr, right: Expr) -> Expr {
        ExprKind::Compare(relation, Box::new(left), Box::new(right)).into()
    }

    pub fn round(value: Expr, error: XbError) -> Expr {
        ExprKind::Round(Box::new(value), error).into()
    }

    pub fn call(op: &'static Op, arguments: impl Into<Vec<Expr>>) -> Expr {
        ExprKind::Call(op, arguments.into()).into()
    }

    pub fn as_int(&self) -> Option<i16> {
        match self.kind {
            ExprKind::Number(value) => value.to_i16(),
            _ => None,
        }
    }

    pub fn as_number(&self) -> Option<Real> {
        if let ExprKind::Number(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_long(&self) -> Option<i32> {
        let value = self.as_number().filter(|value| value.floor() == *value)?;
        i32::try_from(value.to_f64() as i64).ok()
    }

    /// The variable, if that is all it is.
    pub fn as_var(&self) -> Option<Var> {
        match &self.kind {
            ExprKind::Load(place) if place.subscripts.is_empty() => Some(place.var),
            _ => None,
        }
    }

    pub fn as_call(&self, wanted: &Op) -> Option<&[Expr]> {
        match &self.kind {
            ExprKind::Call(op, arguments) if *op == wanted => Some(arguments),
            _ => None,
        }
    }

    pub fn as_binary(&self, wanted: Binary) -> Option<(&Expr, &Expr)> {
        match &self.kind {
            ExprKind::Binary(op, left, right) if *op == wanted => Some((left, right)),
            _ => None,
        }
    }

    /// A and B of `A-INT(A/B)*B`, XB's way of writing a remainder.
    pub fn as_remainder(&self) -> Option<(&Expr, &Expr)> {
        let (dividend, product) = self.as_binary(Binary::Subtract)?;
        let (first, second) = product.as_binary(Binary::Multiply)?;
        [(first, second), (second, first)].into_iter().find_map(|(quotient, divisor)| {
            let matches = quotient.as_binary(Binary::FloorDivide) == Some((dividend, divisor));
            (matches && self.is_repeatable()).then_some((dividend, divisor))
        })
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.kind, ExprKind::Number(_) | ExprKind::Text(_))
    }

    pub fn is_leaf(&self) -> bool {
        self.is_constant() || self.as_var().is_some()
    }

    /// Whether it gives the same value twice running.
    pub fn is_repeatable(&self) -> bool {
        !self.any(&mut |node| matches!(node.kind, ExprKind::Call(op, _) if op.has_effects()))
    }

    /// Whether it may overflow, or cut a string short. Needs the ranges.
    pub fn may_warn(&self) -> bool {
        self.any(&mut |node| match &node.kind {
            ExprKind::Binary(Binary::Add | Binary::Subtract, left, right) => {
                !left.range.is_bounded() && !right.range.is_bounded()
            }
            ExprKind::Binary(Binary::Multiply | Binary::Divide | Binary::FloorDivide, ..) => !node.range.is_bounded(),
            ExprKind::Call(op, parts) => match op.size {
                Size::Sum => parts[0].range.high + parts[1].range.high > 255.0,
                Size::Product => parts[0].range.high.max(1.0) * parts[1].range.high.ceil() > 255.0,
                size => size == Size::Unbounded,
            },
            _ => false,
        })
    }

    pub fn reads(&self, var: Var) -> bool {
        self.any(&mut |node| matches!(&node.kind, ExprKind::Load(place) if place.var == var))
    }

    pub fn children(&self) -> impl Iterator<Item = &Expr> {
        let (pair, list): ([Option<&Expr>; 2], &[Expr]) = match &self.kind {
            ExprKind::Number(_) | ExprKind::Text(_) => ([None, None], &[]),
            ExprKind::Load(Place { subscripts: list, .. }) | ExprKind::Call(_, list) => ([None, None], list),
            ExprKind::Unary(_, value) | ExprKind::Round(value, _) => ([Some(value), None], &[]),
            ExprKind::Binary(_, left, right) | ExprKind::Compare(_, left, right) => ([Some(left), Some(right)], &[]),
        };
        pair.into_iter().flatten().chain(list)
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let (pair, list): ([Option<&mut Expr>; 2], &mut [Expr]) = match &mut self.kind {
            ExprKind::Number(_) | ExprKind::Text(_) => ([None, None], &mut []),
            ExprKind::Load(Place { subscripts: list, .. }) | ExprKind::Call(_, list) => ([None, None], list),
            ExprKind::Unary(_, value) | ExprKind::Round(value, _) => ([Some(value), None], &mut []),
            ExprKind::Binary(_, left, right) | ExprKind::Compare(_, left, right) => {
                ([Some(left), Some(right)], &mut [])
            }
        };
        pair.into_iter().flatten().chain(list)
    }

    pub fn any(&self, test: &mut impl FnMut(&Expr) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    /// Visits every node, parents first.
    pub fn each(&self, visit: &mut impl FnMut(&Expr)) {
        visit(self);
        self.children().for_each(|child| child.each(visit));
    }

    /// Visits every node, children first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        self.children_mut().for_each(|child| child.rewrite(change));
        change(self);
    }
}
