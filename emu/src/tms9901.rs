//! The TMS9901: interrupt masks, the timer and the ports (facts 21 to 23).
//!
//! The timer is never stepped. Its count is worked out from the clock when it is wanted.

use serde::{Deserialize, Serialize};
use tms9900::Cycles;

const CYCLES_PER_TICK: Cycles = 64;
const TIMER_INTERRUPT: u16 = 1 << 3;
const COLUMN_PORT: u16 = 2;
const ALPHA_LOCK_PORT: u16 = 5;
/// It reads 0 while no tape plays.
const TAPE_INPUT_PORT: u16 = 11;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tms9901 {
    clock_mode: bool,
    masks: u16,
    /// The ports that have been written, and what to.
    outputs: u16,
    levels: u16,
    timer_start: u16,
    /// The tick at which the count was last restarted.
    restarted: u64,
    frozen_count: u16,
    /// When the count next reaches 0, or has without the interrupt being cleared since.
    timer_due: Option<Cycles>,
}

impl Tms9901 {
    /// `low_pins` has a 1 for each interrupt input that is active.
    pub fn read(&self, bit: u16, low_pins: u16, now: Cycles) -> bool {
        match (bit, self.clock_mode) {
            (0, mode) => mode,
            (1..=14, true) => self.frozen_count >> (bit - 1) & 1 != 0,
            (15, true) => self.requests_interrupt(low_pins, now),
            (1..=6, false) => low_pins >> bit & 1 == 0,
            // Inputs 7 to 15 share their pins with ports 15 to 7.
            (7..=15, false) => self.port(22 - bit, low_pins),
            _ => self.port(bit & 15, low_pins),
        }
    }

    fn port(&self, port: u16, low_pins: u16) -> bool {
        if self.outputs >> port & 1 != 0 {
            self.levels >> port & 1 != 0
        } else {
            port != TAPE_INPUT_PORT && (port < 7 || low_pins >> (22 - port) & 1 == 0)
        }
    }

    pub fn write(&mut self, bit: u16, value: bool, now: Cycles) {
        match (bit, self.clock_mode) {
            (0, was_clock_mode) => {
                if value && !was_clock_mode {
                    self.frozen_count = self.count(now);
                }
                self.clock_mode = value;
            }
            (1..=14, true) => {
                set_bit(&mut self.timer_start, bit - 1, value);
                self.restarted = now / CYCLES_PER_TICK;
                if !self.timer_fired(now) {
                    self.wind_timer(now);
                }
            }
            (15, true) if !value => self.outputs = 0,
            (15, true) => {}
            (1..=15, false) => {
                set_bit(&mut self.masks, bit, value);
                if 1 << bit == TIMER_INTERRUPT {
                    self.wind_timer(now);
                }
            }
            _ => {
                set_bit(&mut self.outputs, bit & 15, true);
                set_bit(&mut self.levels, bit & 15, value);
            }
        }
    }

    fn count(&self, now: Cycles) -> u16 {
        let ticks = (now / CYCLES_PER_TICK).saturating_sub(self.restarted);
        // From 0 it counts all the same, through >3FFF, and only never interrupts.
        let from_zero = ticks.wrapping_neg() as u16 & 0x3FFF;
        ticks.checked_rem(self.timer_start.into()).map_or(from_zero, |gone| self.timer_start - gone as u16)
    }

    fn wind_timer(&mut self, now: Cycles) {
        let due = (now / CYCLES_PER_TICK + Cycles::from(self.count(now))) * CYCLES_PER_TICK;
        self.timer_due = (self.timer_start != 0).then_some(due);
    }

    fn timer_fired(&self, now: Cycles) -> bool {
        self.timer_due.is_some_and(|due| due <= now)
    }

    /// When the timer will raise an interrupt request, if it will.
    pub fn next_interrupt(&self, now: Cycles) -> Option<Cycles> {
        self.timer_due.filter(|&due| due > now && self.masks & TIMER_INTERRUPT != 0)
    }

    pub fn requests_interrupt(&self, mut low_pins: u16, now: Cycles) -> bool {
        // A running timer takes input 3 over from its pin.
        if self.timer_due.is_some() {
            set_bit(&mut low_pins, 3, self.timer_fired(now));
        }
        low_pins & self.masks != 0
    }

    pub fn lets_keys_interrupt(&self) -> bool {
        self.masks >= 1 << 3
    }

    pub fn keyboard_column(&self) -> u8 {
        ((self.levels | !self.outputs) >> COLUMN_PORT & 7) as u8
    }

    pub fn selects_alpha_lock(&self) -> bool {
        !self.port(ALPHA_LOCK_PORT, 0)
    }
}

fn set_bit(word: &mut u16, bit: u16, value: bool) {
    *word = *word & !(1 << bit) | u16::from(value) << bit;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_timer_interrupts_every_period_until_cleared() {
        let mut chip = Tms9901::default();
        [(0, true), (4, true), (0, false), (3, true)].into_iter().for_each(|(bit, value)| chip.write(bit, value, 0));
        assert_eq!(chip.next_interrupt(0), Some(8 * 64));
        assert!(!chip.requests_interrupt(TIMER_INTERRUPT, 511));
        assert!(chip.requests_interrupt(0, 1100));
        chip.write(3, true, 1100);
        assert!(!chip.requests_interrupt(0, 1100));
        assert_eq!(chip.next_interrupt(1100), Some(3 * 8 * 64));
    }
}
