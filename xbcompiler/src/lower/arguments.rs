//! What can be told of a CALL's arguments as they are written.

use std::ops::Range;

use crate::builtins::{Kind, Op, Param};
use crate::syntax::ast;

pub const LOW_MEMORY: Range<i32> = 0x2000..0x4000;

pub fn values(arguments: &[ast::Argument]) -> Option<Vec<&ast::Expr>> {
    arguments
        .iter()
        .map(|argument| if let ast::Argument::Value(value) = argument { Some(value) } else { None })
        .collect()
}

/// A whole number as it is written, with any sign.
pub fn literal(expr: &ast::Expr) -> Option<i32> {
    match &expr.kind {
        ast::ExprKind::Number(digits) => digits.parse().ok(),
        ast::ExprKind::Unary(ast::UnaryOp::Plus, value) => literal(value),
        ast::ExprKind::Unary(ast::UnaryOp::Minus, value) => literal(value).map(i32::wrapping_neg),
        _ => None,
    }
}

pub fn is_string(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ast::ExprKind::String(_) | ast::ExprKind::Binary(ast::BinaryOp::Concatenate, ..) => true,
        ast::ExprKind::Variable(variable) => variable.name.is_string(),
        _ => false,
    }
}

/// The parameters that a program writes an argument for.
pub fn written(form: &'static Op) -> impl Iterator<Item = &'static Param> {
    form.params.iter().filter(|param| !matches!(param.kind, Kind::Fixed(_)))
}

/// Cuts the arguments into groups that each have the shape of a form, the longest first, and says whether that is
/// all of them.
pub fn split<'a>(
    forms: &[&'static Op],
    repeats: bool,
    mut arguments: &'a [ast::Argument],
) -> (Vec<(&'static Op, &'a [ast::Argument])>, bool) {
    let fits = |param: &Param, argument: &ast::Argument| match argument {
        ast::Argument::Sprite(_) => param.kind == Kind::Sprite,
        ast::Argument::All(_) => param.kind == Kind::All,
        ast::Argument::Value(_) => !matches!(param.kind, Kind::Sprite | Kind::All),
        _ => false,
    };
    let mut groups = Vec::new();
    loop {
        let matching = forms.iter().rev().map(|&form| (form, written(form).count())).filter(|&(form, count)| {
            count <= arguments.len() && written(form).zip(arguments).all(|(param, argument)| fits(param, argument))
        });
        let Some((form, count)) = matching.max_by_key(|&(_, count)| count) else { return (groups, false) };
        groups.push((form, &arguments[..count]));
        arguments = &arguments[count..];
        let is_for_all = form.params.iter().any(|param| param.kind == Kind::All);
        if arguments.is_empty() || !repeats || count == 0 || is_for_all {
            return (groups, arguments.is_empty());
        }
    }
}

/// Whole patterns, filled out with zeros, if the digits are all upper-case hex.
pub fn pattern_bytes(digits: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = vec![0; digits.len().div_ceil(16).max(1) * 8];
    for (at, digit) in digits.iter().enumerate() {
        let value = b"0123456789ABCDEF".iter().position(|hex| hex == digit)? as u8;
        bytes[at / 2] |= value << (4 - at % 2 * 4);
    }
    Some(bytes)
}
