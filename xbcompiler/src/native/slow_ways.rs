//! The threaded twins of the statements that native code only expects to be about integers.
//!
//! A failed check jumps to its statement's. A watched variable is not checked at all: whatever stores a fraction in one
//! has the runtime patch a jump over each run of statements that relies on it. Code that may lie in ROM has a switch
//! in CPU memory for each run instead.

use std::collections::{BTreeMap, BTreeSet};

use tms9900::Op;
use tms9900::symbolic::{Instruction, Operand, Word};

use super::code::{Code, Condition};
use super::emitter::{Emitter, Run, State, switch_of};
use super::scratch::Offset;
use crate::builtins::ops;
use crate::ir::{InstrKind, Var};
use crate::thread::{Item, Value};

/// The bytes of the jump that is patched in.
pub const PATCH: usize = 4;

/// `switches` has the slow way of each run's head.
pub fn with_switches(code: Vec<Code>, switches: &BTreeMap<String, String>) -> Vec<Code> {
    let mut all = Vec::with_capacity(code.len() + 2 * switches.len());
    for code in code {
        let switch = if let Code::Item(Item::Label(head)) = &code { switches.get_key_value(head) } else { None };
        all.push(code);
        if let Some((head, way)) = switch {
            let test = [(Op::X, &switch_of(head)), (Op::B, way)];
            all.extend(test.map(|(op, label)| Code::Item(Item::Native(Instruction::new(op, [Operand::at(label)])))));
        }
    }
    all
}

impl Emitter<'_, '_> {
    /// For the instruction in hand, whose code begins at `start`.
    pub fn add_slow_way(
        &mut self,
        start: usize,
        mut entry: Option<String>,
        assumed: BTreeSet<Var>,
        offsets_before: Vec<Offset>,
        ends_run: bool,
    ) {
        let first = self.code[start..].iter().position(Code::is_native).map_or(self.code.len(), |index| start + index);
        let goes_on = self.runs.last().is_some_and(|run| {
            run.is_open && run.block == self.block && run.statements[run.statements.len() - 1].0 + 1 == self.at
        });
        if !goes_on {
            let (head, label) = (self.new_label(), entry.take().unwrap_or_else(|| self.new_label()));
            self.code.insert(first, Code::Item(Item::Label(head.clone())));
            if let [_, Code::Item(Item::Native(only))] = &mut self.code[first..]
                && let (Op::Clr, [cleared @ Operand::Register(_)]) = (only.op, &only.operands[..])
            {
                // It is quicker than a CLR and the padding.
                *only = Instruction::new(Op::Li, [cleared.clone(), Operand::plain(0)]);
            }
            let size: usize = self.code[first..].iter().map(|code| code.size(false)).sum();
            if size < PATCH && self.state == State::Native {
                (size..PATCH).step_by(2).for_each(|_| self.emit(Op::Jmp, [Operand::plain(Word::here().plus(2))]));
            }
            entry = Some(label);
            let (statements, assumed, offsets_after) = Default::default();
            let end = (String::new(), State::Closed);
            self.runs.push(Run {
                block: self.block,
                statements,
                head,
                assumed,
                end,
                offsets_before,
                offsets_after,
                is_open: true,
            });
        }
        let end = self.new_label();
        self.place_label(end.clone());
        if self.at == self.graph.blocks[self.block].last() {
            self.rejoined.insert(self.block + 1);
        }
        let Some(run) = self.runs.last_mut() else { return };
        run.statements.push((self.at, entry));
        run.assumed.extend(assumed);
        (run.end, run.offsets_after, run.is_open) = ((end, self.state), self.scratch.offsets.clone(), !ends_run);
    }

    /// Writes those that have gathered.
    pub fn slow_ways(&mut self) {
        for run in std::mem::take(&mut self.runs) {
            let (last, _) = run.statements[run.statements.len() - 1];
            let is_needed = |offset: &&Offset| {
                !run.offsets_before.contains(offset) && self.last_uses.get(&offset.number).is_some_and(|&at| at > last)
            };
            let offsets: Vec<Offset> = run.offsets_after.iter().filter(is_needed).cloned().collect();
            let leaves = !self.kind(last).jumps().is_empty() || !self.kind(last).calls().is_empty();
            self.heads.insert(run.head.clone());
            self.take_up(run.block, last);
            self.state = State::Closed;
            let first = run.statements[0].0;
            for (at, entry) in run.statements {
                self.at = at;
                self.site(false, (at > first).then_some(0));
                if at == first && self.storage.program.traps_errors {
                    self.statement_again();
                }
                if let Some(entry) = entry {
                    if at == first && !run.assumed.is_empty() {
                        let guard = if self.plan.is_for_banks {
                            self.switches.insert(run.head.clone(), entry.clone());
                            switch_of(&run.head)
                        } else {
                            self.word(&run.head);
                            entry.clone()
                        };
                        run.assumed.iter().for_each(|&var| self.guards.entry(var).or_default().push(guard.clone()));
                    }
                    self.enter_native();
                    self.place_label(entry);
                }
                if leaves && at == last {
                    offsets.iter().for_each(|offset| self.restore_offset(offset));
                }
                self.in_thread(self.kind(at));
            }
            match run.end {
                _ if leaves && self.kind(last).falls_through() => self.go(run.block + 1, false),
                _ if leaves => {}
                (end, state) => {
                    offsets.iter().for_each(|offset| self.restore_offset(offset));
                    self.rejoin(end, state);
                }
            }
            self.state = State::Closed;
        }
    }

    /// Gives a slow way a row in the table of statements, by which a handler goes back to the statement itself.
    fn statement_again(&mut self) {
        let mark =
            |at: usize| if let InstrKind::Statement { resume } = self.kind(at) { Some((at, resume)) } else { None };
        let Some((start, resume)) = (0..self.at).rev().find_map(mark) else { return };
        let label = format!("STATEMENT_{}", self.at);
        self.generator.statements.insert(label.clone(), resume.to_string());
        self.place_label(label);
        self.operation(ops::JUMP, [Value::label(self.statement_label(start))]);
        self.state = State::Closed;
    }

    pub fn statement_label(&self, at: usize) -> String {
        format!("{}_{at}", if self.plan.is_for_banks { "AGAIN" } else { "STATEMENT" })
    }

    fn rejoin(&mut self, label: String, state: State) {
        match (state, self.state) {
            (State::Native, State::Native) => self.jump(Condition::Always, label),
            (State::Native, _) => self.operation(ops::ENTER_NATIVE, [Value::label(label)]),
            _ => self.operation(ops::JUMP, [Value::label(label)]),
        }
    }
}
