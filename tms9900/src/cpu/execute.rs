//! What each instruction does.

use super::{Bus, Core, Next, Status};
use crate::Cycles;
use crate::isa::{Op, extra};

const XOP_VECTORS: u16 = 0x0040;

impl<B: Bus> Core<'_, B> {
    #[inline(always)]
    pub(super) fn step(&mut self) -> Next {
        let mut word = self.fetch();
        // Only X goes round again.
        loop {
            let (op, clocks) = Op::with_clocks(word);
            self.clock += Cycles::from(clocks);
            let Some(op) = op else { return Next::Instruction };
            let status = &self.cpu.status;
            match op {
                Op::Mov => self.combine(word, false, |st, _, source| st.result(source)),
                Op::Movb => self.combine(word, true, |st, _, source| st.result(source)),
                Op::A => self.combine(word, false, Status::add),
                Op::Ab => self.combine(word, true, Status::add),
                Op::S => self.combine(word, false, Status::subtract),
                Op::Sb => self.combine(word, true, Status::subtract),
                Op::Soc => self.combine(word, false, |st, old, source| st.result(old | source)),
                Op::Socb => self.combine(word, true, |st, old, source| st.result(old | source)),
                Op::Szc => self.combine(word, false, |st, old, source| st.result(old & !source)),
                Op::Szcb => self.combine(word, true, |st, old, source| st.result(old & !source)),
                Op::Xor => self.combine(word & 0x03FF, false, |st, old, source| st.result(old ^ source)),
                Op::C => self.compare(word, false),
                Op::Cb => self.compare(word, true),
                Op::Coc => self.test_bits(word, |register| !register),
                Op::Czc => self.test_bits(word, |register| register),
                Op::Mpy => self.multiply(word),
                Op::Div => self.divide(word),

                Op::Clr => self.change(word, |_, _| 0),
                Op::Seto => self.change(word, |_, _| 0xFFFF),
                Op::Swpb => self.change(word, |_, old| old.swap_bytes()),
                Op::Inv => self.change(word, |st, old| st.result(!old)),
                Op::Neg => self.change(word, |st, old| st.subtract(0, old)),
                Op::Inc => self.change(word, |st, old| st.add(old, 1)),
                Op::Inct => self.change(word, |st, old| st.add(old, 2)),
                Op::Dec => self.change(word, |st, old| st.subtract(old, 1)),
                Op::Dect => self.change(word, |st, old| st.subtract(old, 2)),
                Op::Abs => self.absolute(word),

                Op::Sla => self.shift(word, Status::shift_left),
                Op::Srl => self.shift(word, |st, old, count| st.shift_right(0, old, count)),
                Op::Sra => self.shift(word, |st, old, count| st.shift_right((old as i16 >> 15) as u16, old, count)),
                Op::Src => self.shift(word, |st, old, count| st.shift_right(old, old, count)),

                Op::Li => {
                    let value = self.fetch();
                    self.cpu.status.result(value);
                    self.set_register(word & 15, value);
                }
                Op::Ai => self.immediate(word, Status::add),
                Op::Andi => self.immediate(word, |st, old, value| st.result(old & value)),
                Op::Ori => self.immediate(word, |st, old, value| st.result(old | value)),
                Op::Ci => {
                    let (register, value) = (self.register(word & 15), self.fetch());
                    self.cpu.status.compare(register, value);
                }
                Op::Stwp => self.set_register(word & 15, self.wp),
                Op::Stst => self.set_register(word & 15, status.word()),
                Op::Lwpi => self.wp = self.fetch() & !1,

                Op::Jmp => self.jump(word, true),
                Op::Jeq => self.jump(word, status.equal),
                Op::Jne => self.jump(word, !status.equal),
                Op::Jgt => self.jump(word, status.arithmetic_greater),
                Op::Jlt => self.jump(word, !(status.arithmetic_greater | status.equal)),
                Op::Jh => self.jump(word, status.logical_greater & !status.equal),
                Op::Jle => self.jump(word, !status.logical_greater | status.equal),
                Op::Jhe => self.jump(word, status.logical_greater | status.equal),
                Op::Jl => self.jump(word, !(status.logical_greater | status.equal)),
                Op::Joc => self.jump(word, status.carry),
                Op::Jnc => self.jump(word, !status.carry),
                Op::Jno => self.jump(word, !status.overflow),
                Op::Jop => self.jump(word, status.odd_parity()),

                Op::B => {
                    let target = self.target(word) & !1;
                    self.bus.branched(self.pc, target);
                    self.pc = target;
                }
                Op::Bl => {
                    let target = self.target(word) & !1;
                    self.set_register(11, self.pc);
                    self.bus.branched(self.pc, target);
                    self.pc = target;
                }
                Op::Blwp => {
                    let vector = self.address(word, false);
                    let from = self.pc;
                    self.switch_context(vector);
                    self.bus.branched(from, self.pc);
                }
                Op::Xop => self.extended_operation(word),
                Op::X => {
                    word = self.operand(word, false);
                    self.clock -= extra::EXECUTE_REBATE;
                    // An X of itself hangs the real chip; here time must still come to an end.
                    if Op::of(word) == Some(Op::X) && self.clock > self.bus.deadline().saturating_add(1000) {
                        self.pc = self.pc.wrapping_sub(2);
                        return Next::Instruction;
                    }
                    continue;
                }

                Op::Rtwp => {
                    self.cpu.status = Status::from_word(self.register(15));
                    self.pc = self.register(14) & !1;
                    self.wp = self.register(13) & !1;
                    return self.after_mask_change();
                }
                Op::Limi => {
                    self.cpu.status.interrupt_mask = (self.fetch() & 15) as u8;
                    return self.after_mask_change();
                }
                Op::Rset => self.cpu.status.interrupt_mask = 0,
                Op::Idle => {
                    self.cpu.idle = true;
                    return Next::LookForInterrupt;
                }
                Op::Ckon | Op::Ckof | Op::Lrex => {}

                Op::Sbo | Op::Sbz => {
                    let bit = self.cru_bit(word);
                    self.bus.write_cru(bit, op == Op::Sbo, self.clock);
                }
                Op::Tb => {
                    let bit = self.cru_bit(word);
                    self.cpu.status.equal = self.bus.read_cru(bit, self.clock);
                }
                Op::Ldcr => self.load_cru(word),
                Op::Stcr => self.store_cru(word),
            }
            return Next::Instruction;
        }
    }

    #[inline(always)]
    fn after_mask_change(&self) -> Next {
        if self.interrupt_allowed() { Next::LookForInterrupt } else { Next::Instruction }
    }

    #[inline(always)]
    fn combine(&mut self, word: u16, byte: bool, operation: impl FnOnce(&mut Status, u16, u16) -> u16) {
        let source = self.operand(word, byte);
        self.modify(word >> 6, byte, |core, old| operation(&mut core.cpu.status, old, source));
    }

    #[inline(always)]
    fn change(&mut self, field: u16, operation: impl FnOnce(&mut Status, u16) -> u16) {
        self.modify(field, false, |core, old| operation(&mut core.cpu.status, old));
    }

    #[inline(always)]
    fn immediate(&mut self, word: u16, operation: impl FnOnce(&mut Status, u16, u16) -> u16) {
        let value = self.fetch();
        self.change(word & 15, |status, old| operation(status, old, value));
    }

    #[inline(always)]
    fn compare(&mut self, word: u16, byte: bool) {
        let (source, destination) = (self.operand(word, byte), self.operand(word >> 6, byte));
        self.cpu.status.compare(source, destination);
        if byte {
            self.cpu.status.note_parity(source);
        }
    }

    #[inline(always)]
    fn test_bits(&mut self, word: u16, forbidden: impl FnOnce(u16) -> u16) {
        let (mask, register) = (self.operand(word, false), self.register(word >> 6 & 15));
        self.cpu.status.equal = mask & forbidden(register) == 0;
    }

    #[inline(always)]
    fn multiply(&mut self, word: u16) {
        let n = word >> 6 & 15;
        let product = u32::from(self.operand(word, false)) * u32::from(self.register(n));
        self.set_register(n, (product >> 16) as u16);
        self.set_register(n + 1, product as u16);
    }

    #[inline(always)]
    fn divide(&mut self, word: u16) {
        let n = word >> 6 & 15;
        let (divisor, high) = (u32::from(self.operand(word, false)), u32::from(self.register(n)));
        self.cpu.status.overflow = divisor <= high;
        if divisor > high {
            let dividend = high << 16 | u32::from(self.register(n + 1));
            let quotient = (dividend / divisor) as u16;
            self.clock += extra::division(quotient);
            self.set_register(n, quotient);
            self.set_register(n + 1, (dividend % divisor) as u16);
        }
    }

    #[inline(always)]
    fn absolute(&mut self, word: u16) {
        let address = self.address(word, false);
        let value = self.read(address);
        self.cpu.status.result(value);
        self.cpu.status.carry = false;
        self.cpu.status.overflow = value == 0x8000;
        if (value as i16) < 0 {
            self.clock += extra::ABS_OF_NEGATIVE;
            self.write(address, value.wrapping_neg());
        }
    }

    #[inline(always)]
    fn shift(&mut self, word: u16, operation: impl FnOnce(&mut Status, u16, u16) -> u16) {
        let mut count = word >> 4 & 15;
        if count == 0 {
            self.clock += extra::COUNT_FROM_R0;
            count = extra::bits(self.register(0));
        }
        self.clock += extra::PER_BIT * Cycles::from(count);
        self.change(word & 15, |status, old| operation(status, old, count));
    }

    #[inline(always)]
    fn jump(&mut self, word: u16, taken: bool) {
        if taken {
            self.clock += extra::JUMP_TAKEN;
            self.pc = self.pc.wrapping_add_signed(2 * i16::from(word as i8));
        }
    }

    /// The operand's address. The word there is read and dropped.
    #[inline(always)]
    fn target(&mut self, word: u16) -> u16 {
        let address = self.address(word, false);
        self.read(address);
        address
    }

    #[inline(always)]
    fn extended_operation(&mut self, word: u16) {
        let operand = self.target(word);
        self.switch_context(XOP_VECTORS + 4 * (word >> 6 & 15));
        self.set_register(11, operand);
        self.cpu.status.xop = true;
        self.cpu.switched_at = self.clock;
    }

    #[inline(always)]
    fn cru_bit(&mut self, word: u16) -> u16 {
        (self.register(12) >> 1).wrapping_add_signed(i16::from(word as i8)) & 0x0FFF
    }

    #[inline(always)]
    fn load_cru(&mut self, word: u16) {
        let bits = extra::bits(word >> 6);
        let byte = Op::Ldcr.is_byte(bits as u8);
        let mut value = self.operand(word, byte);
        self.cpu.status.result(value);
        if byte {
            self.cpu.status.note_parity(value);
            value >>= 8;
        }
        let base = self.cru_bit(0);
        for n in 0..bits {
            self.clock += extra::PER_BIT;
            self.bus.write_cru((base + n) & 0x0FFF, value >> n & 1 != 0, self.clock);
        }
    }

    #[inline(always)]
    fn store_cru(&mut self, word: u16) {
        let bits = extra::bits(word >> 6);
        let byte = Op::Stcr.is_byte(bits as u8);
        self.clock += extra::stcr(bits);
        self.modify(
            word,
            byte,
            #[inline(always)]
            |core, _| {
                let base = core.cru_bit(0);
                let mut value = 0;
                for n in 0..bits {
                    value |= u16::from(core.bus.read_cru((base + n) & 0x0FFF, core.clock)) << n;
                }
                core.cpu.status.result(if byte { value << 8 } else { value })
            },
        );
    }
}
