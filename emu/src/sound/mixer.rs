//! Turns steps in level, at any moment, into band-limited samples.
//!
//! Each step is added as a windowed sinc pulse, and the sum is integrated. The work goes by the number of steps, and
//! not by the chips' clocks.

use std::f64::consts::PI;
use std::sync::LazyLock;

use tms9900::Cycles;

use crate::CYCLES_PER_SECOND;

pub const SAMPLE_RATE: u32 = 44_100;

/// A time, in samples with `FRACTION_BITS` after the point.
pub type Moment = u64;
const FRACTION_BITS: u32 = 24;
pub const SECOND: Moment = (SAMPLE_RATE as Moment) << FRACTION_BITS;

const TAPS: usize = 16;
const PHASE_BITS: u32 = 6;
/// A pulse's taps add up to 1 << `GAIN_BITS`.
const GAIN_BITS: u32 = 14;
/// As a share of half the sample rate.
const CUTOFF: f64 = 0.8;
/// The sum leaks 1/512 a sample, as the console's output capacitor does: a high-pass at 14 Hz.
const LEAK_BITS: u32 = 9;

static PULSES: LazyLock<[[i16; TAPS]; 1 << PHASE_BITS]> = LazyLock::new(|| std::array::from_fn(pulse));

fn pulse(phase: usize) -> [i16; TAPS] {
    let half = TAPS as f64 / 2.0;
    let shape: [f64; TAPS] = std::array::from_fn(|tap| {
        let x = tap as f64 - (half - 1.0) - (phase as f64 + 0.5) / f64::from(1 << PHASE_BITS);
        let blackman = 0.42 + 0.5 * (PI * x / half).cos() + 0.08 * (2.0 * PI * x / half).cos();
        (PI * CUTOFF * x).sin() / x * blackman
    });
    let scale = f64::from(1 << GAIN_BITS) / shape.iter().sum::<f64>();
    let mut taps = shape.map(|value| (value * scale).round() as i16);
    taps[TAPS / 2] += (1 << GAIN_BITS) - taps.iter().sum::<i16>();
    taps
}

pub fn moment(cycles: Cycles) -> Moment {
    cycles.wrapping_mul(SECOND / CYCLES_PER_SECOND)
}

pub struct Mixer {
    /// The changes from each sample to the next, from the sample at `origin` on.
    changes: Vec<i32>,
    origin: Moment,
    sum: i32,
    pulses: &'static [[i16; TAPS]; 1 << PHASE_BITS],
}

impl Mixer {
    pub fn starting_at(now: Cycles) -> Mixer {
        Mixer { changes: Vec::new(), origin: moment(now), sum: 0, pulses: &PULSES }
    }

    #[inline]
    pub fn step(&mut self, at: Moment, change: i16) {
        let offset = at.saturating_sub(self.origin);
        let sample = (offset >> FRACTION_BITS) as usize;
        if self.changes.len() < sample + TAPS {
            self.changes.resize(sample + TAPS + 1024, 0);
        }
        let pulse = &self.pulses[(offset >> (FRACTION_BITS - PHASE_BITS)) as usize % (1 << PHASE_BITS)];
        for (slot, &tap) in self.changes[sample..][..TAPS].iter_mut().zip(pulse) {
            *slot = slot.wrapping_add(i32::from(tap) * i32::from(change));
        }
    }

    pub fn step_at_cycle(&mut self, at: Cycles, change: i16) {
        self.step(moment(at), change);
    }

    /// Appends the samples before `now`, which no later step can change.
    pub fn drain(&mut self, now: Cycles, samples: &mut Vec<i16>) {
        let count = (moment(now).saturating_sub(self.origin) >> FRACTION_BITS) as usize;
        self.changes.resize(self.changes.len().max(count), 0);
        let mut sum = self.sum;
        for slot in &mut self.changes[..count] {
            sum = sum.wrapping_add(*slot).wrapping_sub(sum >> LEAK_BITS);
            *slot = sum;
        }
        samples.extend(self.changes.drain(..count).map(|sum| (sum >> GAIN_BITS).clamp(-0x8000, 0x7FFF) as i16));
        self.sum = sum;
        self.origin += (count as Moment) << FRACTION_BITS;
    }
}
