//! The PEEKs and pokes that are aimed at the interpreter. The well-known ones do what their programs mean.

use super::Lowering;
use super::arguments::literal;
use super::pokes::{Area, HIGH_MEMORY, LINE_TABLE_POINTERS, LOW_POINTERS, unmirrored};
use crate::builtins::ops;
use crate::diagnostic::Span;
use crate::ir::{Exit, Expr, InstrKind};
use crate::syntax::ast::{self};

const AFTER_INIT: [u8; 8] = [0x20, 0x5A, 0x24, 0xF4, 0x40, 0x00, 0xAA, 0x55];

/// What programs poke in order to change the program or its variables.
const TABLES: [(Area, &str); 3] = [
    (LINE_TABLE_POINTERS, "the interpreter's pointers to the line number table"),
    (0x833E..=0x8341, "the interpreter's pointers to the symbol table"),
    (HIGH_MEMORY, "high memory, where the interpreter keeps the program's text and variables"),
];
const ONLY_READ: [(Area, &str); 2] =
    [(0x8300..=0x83FF, "the interpreter's part of the scratchpad"), (0x6000..=0x7FFF, "the interpreter's cartridge")];
/// The console's own bytes, and those for which INTERPRETER_BYTE has an answer.
const ANSWERED: [Area; 7] = [
    0x831A..=0x831B,
    0x8340..=0x8341,
    0x8344..=0x8345,
    0x8370..=0x837F,
    0x8384..=0x8387,
    0x8389..=0x8389,
    0x83C0..=0x83DF,
];

impl<'a> Lowering<'a> {
    /// Before the first line: CALL INIT has not run, whatever the loader did.
    pub(super) fn forget_init(&mut self) {
        if self.program.linked.is_empty() {
            self.poke_low_pointers(&[0; 2]);
        }
    }

    /// CALL INIT in a program with no machine code.
    pub(super) fn feign_init(&mut self) {
        self.poke_low_pointers(&AFTER_INIT);
    }

    fn poke_low_pointers(&mut self, last_bytes: &[u8]) {
        if self.interpreter.peeks_at_init {
            for (address, &byte) in LOW_POINTERS.rev().zip(last_bytes.iter().rev()) {
                self.call(ops::POKE_AT, [Expr::int(address.cast_signed()), Expr::int(byte.into())]);
            }
        }
    }

    /// Gives whether the poke at these constant addresses has been dealt with.
    pub(super) fn poke_interpreter(&mut self, addresses: &[u16], bytes: &[&ast::Expr], span: Span) -> bool {
        let addresses: Vec<_> = addresses.iter().copied().map(unmirrored).collect();
        if let [a, b, c, d] = bytes.iter().map(|byte| literal(byte)).collect::<Vec<_>>()[..]
            && addresses.first() == Some(LINE_TABLE_POINTERS.start())
            && a.and(b).is_some()
            && (a, b) == (c, d)
        {
            let is_erased = *self.interpreter.is_erased.get_or_insert_with(|| self.program.new_temporary(false));
            self.assign(is_erased, Expr::int(-1));
            return true;
        }
        let is_poked =
            |area: &Area| addresses.iter().any(|at| area.contains(at) && !self.interpreter.is_in_run_line(*at));
        if let Some((_, what)) = TABLES.iter().find(|(area, _)| is_poked(area)) {
            (self.report.error(span, format!("this pokes into {what}")))
                .help("a compiled program has no such thing; remove the poke");
        }
        false
    }

    /// The interpreter finishes the line in which its table of lines was emptied, and finds no next one.
    pub(super) fn end_if_erased(&mut self) {
        if let Some(is_erased) = self.interpreter.is_erased.take() {
            let goes_on = self.program.new_label();
            self.emit(InstrKind::Branch { condition: Expr::load(is_erased), when: false, target: goes_on });
            self.emit(InstrKind::Leave(Exit::End));
            self.emit(InstrKind::Label(goes_on));
        }
    }

    /// Warns of a PEEK that has no answer, and has the runtime answer those that it can.
    pub(super) fn peek_interpreter(&mut self, address: &ast::Expr, count: usize) {
        let start = self.interpreter.guess(address);
        let addresses = || start.into_iter().flat_map(|start| (0..count as u16).map(move |n| start.wrapping_add(n)));
        let is_answered = |at: &u16| {
            ANSWERED.iter().any(|area| area.contains(at))
                || self.interpreter.is_in_run_line(*at)
                || self.interpreter.run_line.is_some() && LINE_TABLE_POINTERS.contains(at)
        };
        let unanswered = addresses().find(|at| !is_answered(at));
        let place = TABLES.iter().chain(&ONLY_READ).find(|(area, _)| unanswered.is_some_and(|at| area.contains(&at)));
        if let Some((_, what)) = place {
            (self.report.warn(address.span, format!("this peeks at {what}")))
                .help("a compiled program has no such thing, so what it reads there means nothing");
        }
        let is_real = |at: u16| matches!(at, ..0x8000 | 0x8370..=0x837F | 0x83C0..=0x83C3 | 0x83C6..0xA000 | 0xFFE8..);
        if literal(address).is_none() || !addresses().all(is_real) {
            self.program.flags.insert("PEEKS_INTERPRETER");
            self.keep_run_line();
        }
    }

    pub(super) fn keep_run_line(&mut self) {
        if let Some((_, bytes)) = &self.interpreter.run_line {
            self.call(ops::KEEP_RUN_LINE, [Expr::text(bytes.clone())]);
        }
    }

    /// The name in a RUN statement, as it is when that runs.
    pub(super) fn name_to_run(&mut self, name: &[u8]) -> Expr {
        if self.part > 0 || self.interpreter.run_line.as_ref().is_none_or(|(line, _)| *line != self.line) {
            return Expr::text(name);
        }
        self.keep_run_line();
        Expr::call(ops::RUN_LINE_NAME, [])
    }
}
