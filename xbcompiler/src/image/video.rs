//! The video memory that a program leaves free.

use std::ops::Range;

use crate::builtins::{Op, Package, ops, xb256};
use crate::ir::{Expr, ExprKind, InstrKind, Program};

/// Above the runtime's file buffer, and above XB256's tables.
const START: usize = 0x0980;
const XB256_START: usize = 0x1820;
/// XB256's programs may keep sound lists and the like below this.
const XB256_USERS_END: usize = 12_176;
/// The last free byte with the usual three file buffers, and the size of each.
const USUAL_TOP: usize = 0x37D7;
const USUAL_BUFFERS: usize = 3;
const BUFFER: usize = 518;
/// The most that CALL FILES allows.
pub const MOST_BUFFERS: usize = 9;
/// Some controllers keep a few bytes more.
const MARGIN: usize = 9;

/// The most files that can be open at once: as many as OPEN has numbers for.
pub fn file_count(program: &Program) -> usize {
    let opens = program.code.iter().filter(|instr| matches!(instr.kind, InstrKind::Call(op, _) if op == ops::OPEN));
    let numbers: Vec<_> = opens.map(|open| open.kind.expressions()[0].range.rounded()).collect();
    let count = (1..=255).filter(|&number| numbers.iter().any(|range| range.contains(number.into()))).count();
    count.min(MOST_BUFFERS)
}

pub fn buffers_for(files: usize) -> usize {
    files.max(USUAL_BUFFERS)
}

/// What the console's pointer says with so many buffers.
pub fn top(buffers: usize) -> usize {
    USUAL_TOP - BUFFER * (buffers - USUAL_BUFFERS)
}

pub fn free(start: usize, buffers: usize) -> Range<usize> {
    start..(top(buffers) - MARGIN).max(start)
}

/// The address above all that the program may read or write itself.
pub fn first_free(program: &Program) -> usize {
    if program.flags.contains("BITMAP_MODE") || program.flags.contains("USER_CODE") {
        return USUAL_TOP;
    }
    let mut calls: Vec<(&Op, Vec<Expr>)> = Vec::new();
    let mut texts: Vec<Vec<u8>> = program.data.iter().map(|datum| datum.text.clone()).collect();
    let mut has_outside_text = false;
    for instr in &program.code {
        let values = instr.kind.expressions();
        if let InstrKind::Call(op, _) = instr.kind {
            has_outside_text |= op == ops::OPEN;
            calls.push((op, values.iter().copied().take(4).cloned().collect()));
        }
        for value in values {
            value.each(&mut |node| match &node.kind {
                ExprKind::Call(op, arguments) if *op == xb256::PEEK_VIDEO => calls.push((op, arguments.clone())),
                ExprKind::Text(text) => texts.push(text.iter().take(2).copied().collect()),
                _ => {}
            });
        }
    }
    let past = |address: &Expr, length: f64| match address.range.low >= 0.0 {
        true => (address.range.high + length).min(USUAL_TOP as f64) as usize,
        false => USUAL_TOP,
    };
    // A compressed string starts with its address.
    let is_packed_high = |text: &[u8]| {
        text.first().is_some_and(|&high| (XB256_START..XB256_USERS_END).contains(&(usize::from(high) << 8 | 0xFF)))
    };
    let touched = |(op, values): &(&Op, Vec<Expr>)| match &values[..] {
        [address, ..] if [xb256::PEEK_VIDEO, xb256::POKE_VIDEO].contains(op) => past(address, 1.0),
        [mode, from, to, count] if *op == xb256::MOVE_BYTES => match mode.as_int() {
            Some(2) => past(from, count.range.high),
            Some(3) => past(to, count.range.high),
            Some(4) => 0,
            _ => past(from, count.range.high).max(past(to, count.range.high)),
        },
        [address, ..] if [xb256::READ_VIDEO, xb256::WRITE_VIDEO].contains(op) => {
            past(address, 255.0).min(if address.is_constant() { USUAL_TOP } else { XB256_USERS_END })
        }
        [address] if *op == xb256::PLAY_LIST && past(address, 0.0) >= XB256_START => XB256_USERS_END,
        [packed] if *op == xb256::WRITE_COMPRESSED => {
            let is_high = match &packed.kind {
                ExprKind::Text(text) => is_packed_high(text),
                _ => has_outside_text || texts.iter().any(|text| is_packed_high(text)),
            };
            if is_high { XB256_USERS_END } else { 0 }
        }
        _ => 0,
    };
    let tables = Package::EXCLUSIVE.into_iter().map(Package::table);
    let start = tables
        .filter(|table| program.flags.contains(table.flags[0]))
        .fold(START, |end, table| end.max(table.video_end));
    calls.iter().map(touched).fold(start, usize::max).next_multiple_of(2)
}
