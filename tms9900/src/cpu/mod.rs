//! The processor core. It knows no console: everything outside it is a [`Bus`].

mod execute;
mod operands;
mod status;

use crate::Cycles;
use crate::isa::extra;
pub use status::Status;

/// All that the processor sees.
///
/// The clock is lent to each access, which adds its wait states. It is not kept in the bus so that it can
/// stay in a host register while the core runs.
pub trait Bus {
    /// The word at `address`, whose lowest bit is to be ignored.
    fn read(&mut self, address: u16, clock: &mut Cycles) -> u16;
    fn write(&mut self, address: u16, word: u16, clock: &mut Cycles);

    /// The processor runs until its clock reaches this. An access that may raise an interrupt request
    /// must bring it forward, as requests are otherwise only looked at when the mask changes.
    fn deadline(&self) -> Cycles;

    fn read_cru(&mut self, _bit: u16, _now: Cycles) -> bool {
        false
    }

    fn write_cru(&mut self, _bit: u16, _value: bool, _now: Cycles) {}

    /// Whether a level 1 interrupt is being requested.
    fn interrupt_requested(&self) -> bool {
        false
    }

    /// Told of each B, BL and BLWP, with the address that follows the instruction.
    #[inline(always)]
    fn branched(&mut self, _from: u16, _to: u16) {}

    /// Asked before each instruction; `true` ends the run there.
    #[inline(always)]
    fn stops_at(&mut self, _pc: u16, _wp: u16, _now: Cycles) -> bool {
        false
    }
}

/// The processor's whole state. Its sixteen registers are in memory, at `wp`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cpu {
    pub pc: u16,
    pub wp: u16,
    pub status: Status,
    pub clock: Cycles,
    /// Waiting in IDLE for an interrupt.
    pub idle: bool,
    /// When the last context switch ended. No interrupt is taken at that moment.
    pub switched_at: Cycles,
}

const RESET_VECTOR: u16 = 0x0000;
const INTERRUPT_VECTOR: u16 = 0x0004;
const LOAD_VECTOR: u16 = 0xFFFC;

impl Cpu {
    pub fn reset(&mut self, bus: &mut impl Bus) {
        self.with_core(bus, |core| core.trap(RESET_VECTOR, extra::RESET));
        self.status = Status::default();
    }

    /// Takes the non-maskable LOAD interrupt.
    pub fn load(&mut self, bus: &mut impl Bus) {
        self.with_core(bus, |core| core.trap(LOAD_VECTOR, extra::INTERRUPT));
    }

    /// Runs until the bus's deadline, or until it asks for a stop, in which case the result is `true`.
    pub fn run(&mut self, bus: &mut impl Bus) -> bool {
        self.with_core(bus, Core::run)
    }

    #[inline(always)]
    fn with_core<'a, B: Bus, T>(&'a mut self, bus: &'a mut B, work: impl FnOnce(&mut Core<'a, B>) -> T) -> T {
        let mut core = Core { pc: self.pc, wp: self.wp, clock: self.clock, cpu: self, bus };
        let result = work(&mut core);
        (core.cpu.pc, core.cpu.wp, core.cpu.clock) = (core.pc, core.wp, core.clock);
        result
    }
}

/// A running processor. Every method is inlined into `run`, so the three copied fields live in host registers.
struct Core<'a, B> {
    pc: u16,
    wp: u16,
    clock: Cycles,
    cpu: &'a mut Cpu,
    bus: &'a mut B,
}

/// What follows an instruction.
#[derive(PartialEq)]
enum Next {
    Instruction,
    LookForInterrupt,
}

impl<B: Bus> Core<'_, B> {
    #[inline(always)]
    fn run(&mut self) -> bool {
        while self.clock < self.bus.deadline() {
            if self.interrupt_allowed() {
                if self.clock != self.cpu.switched_at {
                    self.trap(INTERRUPT_VECTOR, extra::INTERRUPT);
                    continue;
                }
                if self.bus.stops_at(self.pc, self.wp, self.clock) {
                    return true;
                }
                self.step_out_of_line();
            } else if self.cpu.idle {
                self.clock = self.bus.deadline();
            } else {
                loop {
                    if self.bus.stops_at(self.pc, self.wp, self.clock) {
                        return true;
                    }
                    if self.step() == Next::LookForInterrupt || self.clock >= self.bus.deadline() {
                        break;
                    }
                }
            }
        }
        false
    }

    /// One instruction, on a copy, so that the rare caller does not pin this core's fields to memory.
    #[inline(always)]
    fn step_out_of_line(&mut self) {
        #[cold]
        #[inline(never)]
        fn step<B: Bus>(mut core: Core<B>) -> (u16, u16, Cycles) {
            core.step();
            (core.pc, core.wp, core.clock)
        }
        (self.pc, self.wp, self.clock) =
            step(Core { pc: self.pc, wp: self.wp, clock: self.clock, cpu: self.cpu, bus: self.bus });
    }

    #[inline(always)]
    fn interrupt_allowed(&self) -> bool {
        self.bus.interrupt_requested() && self.cpu.status.interrupt_mask > 0
    }

    #[inline(always)]
    fn trap(&mut self, vector: u16, clocks: Cycles) {
        self.clock += clocks;
        self.switch_context(vector);
        self.cpu.status.interrupt_mask = 0;
        self.cpu.idle = false;
    }

    #[inline(always)]
    fn switch_context(&mut self, vector: u16) {
        let old_wp = self.wp;
        self.wp = self.read(vector) & !1;
        self.set_register(15, self.cpu.status.word());
        self.set_register(14, self.pc);
        self.set_register(13, old_wp);
        self.pc = self.read(vector.wrapping_add(2)) & !1;
        self.cpu.switched_at = self.clock;
    }
}
