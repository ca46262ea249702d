//! Has the runtime keep the keyboard's answers and the sprites' places in CPU memory, and move the sprites itself,
//! where nothing else can change the originals.

use std::ops::Range;

use crate::builtins::{Effects, Op, ops, xb256};
use crate::ir::{Expr, InstrKind, Program};
use crate::syntax::ast::Dialect;

/// The runtime's flags.
pub const QUICK_KEYS: &str = "QUICK_KEYS";
pub const SPRITE_COPIES: &str = "SPRITE_COPIES";
pub const OWN_MOTION: &str = "OWN_MOTION";

const MOTION_TABLE: Range<u16> = 0x0780..0x0800;
const MOVING_SPRITES: i16 = 0x837A_u16.cast_signed();
const INTERRUPT_SWITCHES: i16 = 0x83C2_u16.cast_signed();

pub fn run(program: &mut Program) {
    if program.flags.contains("USER_CODE") {
        return;
    }
    program.flags.insert(QUICK_KEYS);
    let kinds = || program.code.iter().map(|instr| &instr.kind);
    let effects = kinds().fold(Effects::empty(), |effects, kind| effects | kind.effects());
    // TI BASIC's last characters lie on the motion table.
    let is_shared = ["BITMAP_MODE", "VIDEO_ACCESS"].iter().any(|flag| program.flags.contains(flag))
        || program.dialect == Dialect::TiBasic
        || kinds().any(may_read_motion);
    if is_shared || !effects.intersects(Effects::SETS_MOTION | Effects::WATCHES_SPRITES) {
        return;
    }
    let may_start_motion = |kind| {
        [ops::POKE_NEXT, xb256::WRITE_COMPRESSED].iter().any(|op| arguments(kind, op).is_some())
            || pokes(kind, MOVING_SPRITES)
    };
    let moves = effects.contains(Effects::SETS_MOTION) || kinds().any(may_start_motion);
    if kinds().any(|kind| kind.is_call_of(xb256::FLICKER)) {
        program.flags.insert(xb256::FLICKER.routine);
    }
    program.flags.insert(SPRITE_COPIES);
    if moves {
        program.flags.insert(OWN_MOTION);
        for instr in program.code.iter_mut().filter(|instr| pokes(&instr.kind, INTERRUPT_SWITCHES)) {
            if let InstrKind::Call(op, arguments) = &mut instr.kind {
                *op = ops::POKE_SWITCHES;
                arguments.remove(0);
            }
        }
    }
}

/// The values that it passes, if it is a call of this routine.
pub(super) fn arguments<'a>(kind: &'a InstrKind, wanted: &Op) -> Option<Vec<&'a Expr>> {
    matches!(kind, InstrKind::Call(op, _) if *op == wanted).then(|| kind.expressions())
}

fn pokes(kind: &InstrKind, address: i16) -> bool {
    arguments(kind, ops::POKE_AT).is_some_and(|values| values[0].as_int() == Some(address))
}

/// Whether it may read the motion table, which lacks the fractions of the copies.
fn may_read_motion(kind: &InstrKind) -> bool {
    let reaches = |start: &Expr, count: &Expr| {
        let (start, count) = (start.range.rounded(), count.range.rounded());
        start.low < MOTION_TABLE.end.into() && start.high + count.high.min(255.0) > MOTION_TABLE.start.into()
    };
    let mut reads = |node: &Expr| node.as_call(xb256::READ_VIDEO).is_some_and(|it| reaches(&it[0], &it[1]));
    arguments(kind, xb256::READ_VIDEO).is_some_and(|it| reaches(it[0], it[1]))
        || kind.expressions().iter().any(|expr| expr.any(&mut reads))
}
