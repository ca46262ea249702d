//! Has the runtime keep the keyboard's answers and the sprites' places in CPU memory, and move the sprites and
//! time the sounds itself, where nothing else can change the originals.

use std::ops::Range;

use crate::builtins::{Effects, Op, high_memory, ops, xb256};
use crate::ir::{Expr, Instr, InstrKind, Program};
use crate::syntax::ast::Dialect;

/// The runtime's flags.
pub const QUICK_KEYS: &str = "QUICK_KEYS";
pub const SPRITE_COPIES: &str = "SPRITE_COPIES";
pub const OWN_MOTION: &str = "OWN_MOTION";
pub const OWN_SOUND: &str = "OWN_SOUND";
const OWN_SWITCHES: &str = "OWN_SWITCHES";

const MOTION_TABLE: Range<u16> = 0x0780..0x0800;
const MOVING_SPRITES: u16 = 0x837A;
const INTERRUPT_HOOK: u16 = 0x83C4;
const SOUND_LIST: u16 = 0x83CC;
const INTERRUPT_SWITCHES: i16 = 0x83C2_u16.cast_signed();

pub fn run(program: &mut Program) {
    if program.flags.contains("USER_CODE") {
        return;
    }
    let kinds = || program.code.iter().map(|instr| &instr.kind);
    let calls = |ops: &[&Op]| kinds().any(|kind| ops.iter().any(|op| kind.is_call_of(op)));
    let effects = kinds().fold(Effects::empty(), |effects, kind| effects | kind.effects());
    // TI BASIC's last characters lie on the motion table.
    let is_shared = ["BITMAP_MODE", "VIDEO_ACCESS"].iter().any(|flag| program.flags.contains(flag))
        || program.dialect == Dialect::TiBasic
        || kinds().any(may_read_motion);
    let has_copies = !is_shared && effects.intersects(Effects::SETS_MOTION | Effects::WATCHES_SPRITES);
    let poked = poked_scratchpad(program);
    let may_poke = |wanted: &[u16]| poked.as_ref().is_none_or(|poked| wanted.iter().any(|at| poked.contains(at)));
    let moves =
        effects.contains(Effects::SETS_MOTION) || calls(&[xb256::WRITE_COMPRESSED]) || may_poke(&[MOVING_SPRITES]);
    let may_play_list = calls(&[xb256::PLAY_LIST, high_memory::PLAY_NAMED_LIST])
        || program.flags.contains("VIDEO_ACCESS")
        || may_poke(&[SOUND_LIST, SOUND_LIST + 1, INTERRUPT_HOOK, INTERRUPT_HOOK + 1])
        || program.may_use_cassette();
    let (owns_motion, owns_sound) = (has_copies && moves, !may_play_list && (has_copies || !moves));
    let flags = [
        (QUICK_KEYS, true),
        (SPRITE_COPIES, has_copies),
        (xb256::FLICKER.routine, has_copies && calls(&[xb256::FLICKER])),
        (OWN_MOTION, owns_motion),
        (OWN_SOUND, owns_sound),
        (OWN_SWITCHES, owns_motion || owns_sound),
    ];
    program.flags.extend(flags.into_iter().filter(|&(_, holds)| holds).map(|(flag, _)| flag));
    if program.flags.contains(OWN_SWITCHES) {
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

/// The addresses there that the program pokes, by any of its mirrors, if they are all known.
fn poked_scratchpad(program: &Program) -> Option<Vec<u16>> {
    let (mut poked, mut next) = (Vec::new(), None);
    for Instr { kind, .. } in &program.code {
        if let Some(values) = arguments(kind, ops::SET_ADDRESS).or_else(|| arguments(kind, ops::POKE_AT)) {
            let is_below = values[0].range.within(0.0, f64::from(0x7F00));
            next = values[0].as_int().map(i16::cast_unsigned).or(is_below.then_some(0));
        }
        if kind.is_call_of(ops::POKE_NEXT) || kind.is_call_of(ops::POKE_AT) {
            let address = next?;
            poked.extend((0x8000..0x8400).contains(&address).then_some(address | 0x0300));
            next = Some(address.wrapping_add(1));
        }
    }
    Some(poked)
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
