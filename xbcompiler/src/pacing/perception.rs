//! What a person can tell of an instruction.

use crate::builtins::{Effects, Op, Role, effects};
use crate::ir::{Binary, Expr, ExprKind, InstrKind};

pub const POLLS: Effects = effects!(READS_KEYS | READS_JOYSTICK | WATCHES_SPRITES);
const SOUND_PORT: i16 = -31744;

/// Its effects, less those of a poke of the sound port or of a silent sound, by which people time their loops.
pub fn noticed(kind: &InstrKind) -> Effects {
    let InstrKind::Call(op, _) = kind else { return kind.effects() };
    let argument = |role| argument_for(role, op, kind.expressions());
    let is_silent = |voices: &Expr| matches!(&voices.kind, ExprKind::Text(bytes) if bytes.iter().all(|byte| byte & 0x90 != 0x90 || byte & 15 == 15));
    let is_unnoticed = argument(Role::Port).is_some_and(|address| address.as_int() == Some(SOUND_PORT))
        || argument(Role::Voices).is_some_and(is_silent);
    if is_unnoticed { Effects::empty() } else { kind.effects() }
}

pub fn argument_for<'a>(role: Role, op: &Op, arguments: impl IntoIterator<Item = &'a Expr>) -> Option<&'a Expr> {
    op.supplied().zip(arguments).find(|(param, _)| param.role == role).map(|(_, argument)| argument)
}

/// Whether time may pass in it, on any machine. A sound with a duration below 0 doesn't wait for the one before.
pub fn really_waits(kind: &InstrKind) -> bool {
    let effects = kind.effects();
    let is_at_once = || kind.expressions().first().and_then(|duration| duration.as_int()).is_some_and(|it| it < 0);
    effects.contains(Effects::WAITS) && !(effects.contains(Effects::SOUNDS) && is_at_once())
}

/// `X=X+N` or `X=X-N`: the amount.
pub fn step_of(kind: &InstrKind) -> Option<&Expr> {
    let InstrKind::Assign(place, value) = kind else { return None };
    let (first, amount) = value.as_binary(Binary::Add).or(value.as_binary(Binary::Subtract))?;
    (first.as_var() == Some(place.var) && amount.is_leaf()).then_some(amount)
}

/// `X=X+…` or `A(I)=A(I)-…`, by any amount.
pub fn advances(kind: &InstrKind) -> bool {
    let InstrKind::Assign(place, value) = kind else { return false };
    let sum = value.as_binary(Binary::Add).or(value.as_binary(Binary::Subtract));
    sum.is_some_and(|(first, _)| matches!(&first.kind, ExprKind::Load(loaded) if loaded == place))
}

/// `S=S+1/I`, where one of the loop's instructions is `NEXT I`.
pub fn sums_a_series<'a>(kind: &InstrKind, mut whole_loop: impl Iterator<Item = &'a InstrKind>) -> bool {
    let InstrKind::Assign(place, value) = kind else { return false };
    value.reads(place.var)
        && computes(kind)
        && whole_loop.any(|other| matches!(other, InstrKind::Next(counter) if value.reads(*counter)))
}

pub fn stores_element(kind: &InstrKind) -> bool {
    matches!(kind, InstrKind::Assign(place, _) if !place.subscripts.is_empty())
}

pub fn is_random(expr: &Expr) -> bool {
    expr.any(&mut |node| matches!(node.kind, ExprKind::Call(op, _) if op.may(Effects::RANDOM)))
}

/// Whether it does more than count, copy, compare and draw random numbers.
pub fn computes(kind: &InstrKind) -> bool {
    let mut is_arithmetic = |node: &Expr| {
        let is_hard = match &node.kind {
            ExprKind::Binary(op, ..) => matches!(op, Binary::Multiply | Binary::Divide | Binary::FloorDivide),
            kind => matches!(kind, ExprKind::Call(..)),
        };
        is_hard && !is_random(node) && !node.children().all(Expr::is_constant)
    };
    stores_element(kind) || matches!(kind, InstrKind::Assign(_, value) if value.any(&mut is_arithmetic))
}
