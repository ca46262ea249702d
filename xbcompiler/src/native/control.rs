//! Blocks, and the ways from one to another: jumps, branches, ON and calls.

use tms9900::Op;
use tms9900::symbolic::{Operand, Word};

use super::code::{Condition, NATIVE_BLOCK};
use super::emitter::{Emitter, State, register};
use super::held::Held;
use super::registers::Move;
use super::scratch::Scratch;
use crate::builtins::ops;
use crate::ir::{BlockId, Expr, InstrKind, Label};
use crate::storage::Form;
use crate::storage::in_workspace;
use crate::thread::{Item, Operation, Value};

fn native_label(block: BlockId) -> String {
    format!("{NATIVE_BLOCK}{block}")
}

impl Emitter<'_, '_> {
    pub fn block(&mut self, id: BlockId) {
        let (program, block) = (self.storage.program, &self.graph.blocks[id]);
        if program.defs.is_some_and(|defs| self.graph.block_of(defs) == id) {
            // The runtime tells a DEF by its code's lying past this.
            self.slow_ways();
            self.place_label("DEF_THREAD".into());
        }
        let first =
            block.code.clone().find(|&at| !matches!(self.kind(at), InstrKind::Label(_))).unwrap_or(block.code.end);
        self.take_up(id, first.min(block.last()));
        self.entries(first);
        let mut positions = first..block.code.end;
        while let Some(at) = positions.next() {
            self.at = at;
            self.site(self.is_native(id), Some(0));
            if at + 1 == block.last() && self.fused_next() {
                positions.next();
            } else {
                self.instruction();
            }
        }
        if self.kind(block.last()).falls_through() && id + 1 < self.graph.blocks.len() {
            self.go(id + 1, true);
        } else {
            self.state = State::Closed;
        }
    }

    /// Makes it the block in hand.
    pub fn take_up(&mut self, id: BlockId, at: usize) {
        let block = &self.graph.blocks[id];
        let is_known =
            block.predecessors.iter().all(|&from| from < id) && block.callers.is_empty() && !self.opened.contains(&id);
        let offsets = self.remembered.remove(&id).filter(|_| is_known).unwrap_or_default();
        (self.block, self.at) = (id, at);
        self.scratch = Scratch::beside(self.plan.registers.taken_in(id), offsets);
        self.generator.registers = self.plan.registers.variables_in(id).collect();
    }

    /// Places the block's labels, the instructions before `first` being those of the intermediate form.
    fn entries(&mut self, first: usize) {
        let (id, start) = (self.block, self.graph.blocks[self.block].code.start);
        let has_code = first < self.graph.blocks[id].code.end;
        if !self.is_native(id) {
            self.enter_thread();
        } else if self.has_thread_entry(id) {
            if self.state == State::Native {
                self.jump(Condition::Always, native_label(id));
            }
            self.state = State::Threaded;
            self.site(true, has_code.then_some(2));
        } else if first > start || self.rejoined.contains(&id) {
            self.site(true, has_code.then_some(if self.state == State::Threaded { 2 } else { 0 }));
        } else {
            return;
        }
        if self.has_thread_entry(id) {
            for at in start..first {
                if let InstrKind::Label(label) = self.kind(at) {
                    self.place_label(label.to_string());
                }
            }
            if first == start && self.rejoined.contains(&id) {
                self.place_label(self.thread_label(id));
            }
        }
        if self.is_native(id) {
            self.enter_native();
            self.new_site();
            self.place_label(native_label(id));
        }
    }

    /// Whether its labels may be named in the thread.
    fn has_thread_entry(&self, id: BlockId) -> bool {
        let block = &self.graph.blocks[id];
        let branches_here = |&from: &BlockId| {
            let kind = self.kind(self.graph.blocks[from].last());
            let is_named = kind.jumps().iter().any(|&label| self.graph.block_of(label) == id);
            !self.is_native(from) && is_named && !matches!(kind, InstrKind::Jump(_))
        };
        !self.is_native(id)
            || !block.callers.is_empty()
            || self.opened.contains(&id)
            || block.predecessors.iter().any(branches_here)
    }

    fn thread_label(&self, id: BlockId) -> String {
        match self.kind(self.graph.blocks[id].code.start) {
            InstrKind::Label(label) => label.to_string(),
            _ => format!("ONWARD_B{id}"),
        }
    }

    fn instruction(&mut self) {
        match self.kind(self.at) {
            InstrKind::Label(_) => {}
            InstrKind::Statement { resume } => {
                let (label, past) = (format!("STATEMENT_{}", self.at), self.new_label());
                self.generator.statements.insert(label.clone(), resume.to_string());
                self.scratch.offsets.clear();
                let is_native = self.state == State::Native;
                if is_native {
                    self.jump(Condition::Always, past.clone());
                }
                // A slow way in another bank needs a label that a far jump can stand for.
                if self.plan.is_for_banks {
                    self.place_label(self.statement_label(self.at));
                }
                self.place_label(label);
                if is_native {
                    self.word("RESUME_NATIVE");
                    self.place_label(past);
                }
            }
            InstrKind::Jump(target)
                if self.graph.blocks[self.block].code.clone().all(|at| at == self.at || self.kind(at).is_mark())
                    && self.graph.block_of(*target) == self.block
                    && matches!(self.kind(self.at - 1), InstrKind::Label(_)) =>
            {
                self.operation(ops::LOOP_FOREVER, []);
            }
            InstrKind::Jump(target) => self.go(self.graph.block_of(*target), false),
            InstrKind::Gosub(entry) => self.call(*entry),
            InstrKind::Return if self.returns.is_direct(self.block) => self.return_directly(),
            InstrKind::Switch { is_call: true, .. } => {
                self.moves(&self.plan.registers.before_call(self.block), self.block);
                self.statement();
                self.scratch.offsets.clear();
            }
            kind => {
                self.statement();
                self.refresh_offsets(kind);
            }
        }
    }

    pub fn operation<const N: usize>(&mut self, op: &'static crate::builtins::Op, values: [Value; N]) {
        self.enter_thread();
        self.push(Item::Operation(Operation { op, operands: values.map(Into::into).into() }));
    }

    /// One threaded operation for a loop's step and test, if that is what the block ends with.
    fn fused_next(&mut self) -> bool {
        let (code, at) = (&self.storage.program.code, self.at);
        let InstrKind::Branch { target, .. } = self.kind(at + 1) else { return false };
        let is_plain = !self.is_native(self.block)
            && code[at].line == code[at + 1].line
            && self.stale_offsets(self.kind(at)).is_empty()
            && self.spilled(self.kind(at)).is_empty()
            && self.spilled(self.kind(at + 1)).is_empty();
        let Some(target) = is_plain.then(|| self.plain_way(self.graph.block_of(*target))).flatten() else {
            return false;
        };
        let Some(items) = self.generator.fused_next(self.kind(at), self.kind(at + 1), &target) else { return false };
        self.enter_thread();
        items.into_iter().for_each(|item| self.push(item));
        self.scratch.offsets.clear();
        true
    }

    fn remember(&mut self, to: BlockId) {
        let offsets = if self.is_native(self.block) { &self.scratch.offsets[..] } else { &[] };
        self.remembered.entry(to).or_insert_with(|| offsets.to_vec()).retain(|offset| offsets.contains(offset));
    }

    /// The label by which the thread can go straight to a block.
    fn plain_way(&mut self, to: BlockId) -> Option<String> {
        let is_plain = self.has_thread_entry(to) && self.plan.registers.between(self.block, to).is_empty();
        is_plain.then(|| {
            self.remember(to);
            self.thread_label(to)
        })
    }

    /// Goes to a block, which is simply the next if `falls`.
    pub fn go(&mut self, to: BlockId, falls: bool) {
        self.moves(&self.plan.registers.between(self.block, to), to);
        self.remember(to);
        match (self.state, self.is_native(to)) {
            _ if falls => return,
            (State::Native, true) => self.jump(Condition::Always, native_label(to)),
            (State::Native, false) => {
                self.emit(Op::Bl, [Operand::at("LEAVE_NATIVE")]);
                self.word(&self.thread_label(to));
            }
            (_, true) => self.operation(ops::ENTER_NATIVE, [Value::label(native_label(to))]),
            (_, false) => self.operation(ops::JUMP, [Value::label(self.thread_label(to))]),
        }
        self.state = State::Closed;
    }

    /// Loads and stores registers, on the way to a block.
    pub fn moves(&mut self, moves: &[Move], to: BlockId) {
        for &Move { held, register: number, is_load } in moves {
            let Held::Variable(var) = held else {
                self.work_out(held, number, to);
                continue;
            };
            let home = self.storage.address(var).plus(2);
            if self.state == State::Native || self.is_native(self.block) || self.is_native(to) {
                let (home, held) = (Operand::Symbolic(home), register(number));
                self.emit(Op::Mov, if is_load { [home, held] } else { [held, home] });
            } else {
                let [home, held] = [home, in_workspace(number, 0)].map(|word| Value::Direct(word, Form::Word));
                self.operation(ops::INT_MOVE, if is_load { [home, held] } else { [held, home] });
            }
        }
    }

    pub fn branch(&mut self, condition: Condition, target: Label) {
        let to = self.graph.block_of(target);
        if self.is_native(to) && self.plan.registers.between(self.block, to).is_empty() {
            self.remember(to);
            self.jump(condition, native_label(to));
        } else {
            self.unless(condition.opposite(), |this| this.go(to, false));
        }
    }

    /// The operations of any instruction, with the ways to the blocks that it may jump to.
    pub fn threaded(&mut self, kind: &InstrKind, emit: impl Fn(&mut Self, Vec<Item>)) {
        let blocks: Vec<BlockId> = kind.jumps().iter().map(|&label| self.graph.block_of(label)).collect();
        let ways: Vec<Option<String>> = blocks.iter().map(|&to| self.plain_way(to)).collect();
        if let (InstrKind::Branch { condition, when, target }, [None]) = (kind, &ways[..]) {
            let (skip, opposite) =
                (self.new_label(), InstrKind::Branch { condition: condition.clone(), when: !when, target: *target });
            let items = self.generator.instruction(&opposite, std::slice::from_ref(&skip));
            emit(self, items);
            self.go(blocks[0], false);
            self.place_label(skip);
            self.state = State::Threaded;
            return;
        }
        let labels: Vec<String> = ways.iter().map(|way| way.clone().unwrap_or_else(|| self.new_label())).collect();
        let items = self.generator.instruction(kind, &labels);
        emit(self, items);
        for ((label, to), _) in labels.into_iter().zip(blocks).zip(ways).filter(|(_, way)| way.is_none()) {
            self.place_label(label);
            self.state = State::Threaded;
            self.go(to, false);
        }
    }

    /// What it pushes is a place in the thread, so any RETURN can come back.
    fn call(&mut self, entry: Label) {
        let callee = self.graph.block_of(entry);
        self.moves(&self.plan.registers.before_call(self.block), self.block);
        if self.is_native(self.block) && self.is_native(callee) {
            self.emit(Op::Bl, [Operand::at("CALL_NATIVE")]);
            self.word(&native_label(callee));
            self.state = State::Threaded;
        } else {
            self.operation(ops::GOSUB, [Value::label(entry.to_string())]);
        }
        if self.returns.comes_back_to(self.block) {
            self.enter_native();
            if !self.is_native(self.block) {
                self.enter_thread();
            }
        }
        self.scratch.offsets.clear();
    }

    /// Past the RESUME_NATIVE that follows the call.
    fn return_directly(&mut self) {
        let stack_pointer = Operand::Symbolic(Word::named("WS").plus(20));
        self.emit(Op::Dect, [stack_pointer.clone()]);
        self.emit(Op::Mov, [stack_pointer, register(2)]);
        self.emit(Op::Mov, [Operand::Indirect(2), register(2)]);
        self.emit(Op::B, [Operand::Indexed(2.into(), 2)]);
    }

    /// ON GOTO and ON GOSUB, by a table of native labels.
    pub fn switch(&mut self, selector: &Expr, targets: &[Label], is_call: bool) -> Option<()> {
        let blocks: Vec<BlockId> = targets.iter().map(|&label| self.graph.block_of(label)).collect();
        let is_plain =
            |&to: &BlockId| self.is_native(to) && (is_call || self.plan.registers.between(self.block, to).is_empty());
        blocks.iter().all(is_plain).then_some(())?;
        let (selector, count) = (self.rounded(selector)?, i32::try_from(blocks.len()).ok()?);
        let value = self.operand(&selector)?;
        let value = self.check(value, selector.range, (1, count), Some(crate::ir::XbError::BadValue))?;
        let (index, table) = (self.own(value, None)?, self.new_label());
        self.emit(Op::A, [register(index), register(index)]);
        let target = if is_call { 3 } else { index };
        self.emit(Op::Mov, [Operand::Indexed(Word::named(&table).plus(-2), index), register(target)]);
        let words = Item::addresses(blocks.iter().map(|&to| native_label(to)));
        self.scratch.offsets.clear();
        if is_call {
            self.unless(Condition::Always, |this| {
                this.place_label(table);
                this.push(words);
            });
            self.emit(Op::Bl, [Operand::at("CALL_NATIVE_AT")]);
            self.state = State::Threaded;
        } else {
            self.emit(Op::B, [Operand::Indirect(target)]);
            self.place_label(table);
            self.push(words);
            blocks.into_iter().for_each(|to| self.remember(to));
            self.state = State::Closed;
        }
        Some(())
    }
}
