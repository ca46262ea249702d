//! Linear predictive speech: a buzz or a hiss, shaped by a ten-stage lattice filter.

use serde::{Deserialize, Serialize};

use super::tables::{CHIRP, ENERGIES, GLIDE_SHIFTS, PITCH_PERIODS, REFLECTIONS};

const STAGES: usize = 10;
/// A hiss is shaped by the first four stages only.
const UNVOICED_STAGES: usize = 4;
/// A frame is eight steps of 25 samples.
const STEP_SAMPLES: u8 = 25;
const FRAME_SAMPLES: u8 = 8 * STEP_SAMPLES;
const STOP: u8 = 15;

/// What a frame changes.
pub struct Frame {
    energy: i32,
    /// In samples, and 0 for a hiss.
    pitch: Option<i32>,
    reflections: Option<[i32; STAGES]>,
}

impl Frame {
    /// `None` at the stop code, or when `bits` runs dry.
    pub fn read(mut bits: impl FnMut(u32) -> Option<u8>) -> Option<Frame> {
        let energy = bits(4).filter(|&code| code != STOP)?;
        let mut frame = Frame { energy: ENERGIES[usize::from(energy)], pitch: None, reflections: None };
        if energy == 0 {
            return Some(frame);
        }
        let (repeats, pitch) = (bits(1)? == 1, PITCH_PERIODS[usize::from(bits(6)?)]);
        frame.pitch = Some(pitch);
        if !repeats {
            let stages = frame.reflections.insert([0; STAGES]).iter_mut().zip(REFLECTIONS);
            for (stage, values) in stages.take(if pitch == 0 { UNVOICED_STAGES } else { STAGES }) {
                *stage = values[usize::from(bits(values.len().ilog2())?)];
            }
        }
        Some(frame)
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Settings {
    energy: i32,
    pitch: i32,
    reflections: [i32; STAGES],
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Voice {
    now: Settings,
    target: Settings,
    /// Between a buzz and a hiss, or out of silence, the settings jump at the frame's end instead of gliding.
    glides: bool,
    samples_left: u8,
    since_pulse: i32,
    noise: u16,
    delays: [i32; STAGES],
}

/// The chip's multiplier takes a 15-bit number and a factor with 9 bits after the point.
fn scale(factor: i32, value: i32) -> i32 {
    factor.wrapping_mul(value << 17 >> 17) >> 9
}

impl Voice {
    pub fn wants_frame(&self) -> bool {
        self.samples_left == 0
    }

    pub fn begin(&mut self, frame: Frame) {
        self.now = self.target;
        self.target = Settings {
            energy: frame.energy,
            pitch: frame.pitch.unwrap_or(self.now.pitch),
            reflections: frame.reflections.unwrap_or(self.now.reflections),
        };
        if self.target.pitch == 0 {
            self.target.reflections[UNVOICED_STAGES..].fill(0);
        }
        self.glides = (self.now.pitch == 0) == (self.target.pitch == 0) && self.now.energy != 0;
        self.samples_left = FRAME_SAMPLES;
    }

    pub fn sample(&mut self) -> i16 {
        let elapsed = FRAME_SAMPLES.saturating_sub(self.samples_left);
        self.samples_left = self.samples_left.saturating_sub(1);
        if self.glides && elapsed > 0 && elapsed.is_multiple_of(STEP_SAMPLES) {
            self.glide(GLIDE_SHIFTS[usize::from(elapsed / STEP_SAMPLES - 1)]);
        }
        let mut forward = scale(self.now.energy, self.excitation() << 6);
        for (stage, &reflection) in self.now.reflections.iter().enumerate().rev() {
            forward -= scale(reflection, self.delays[stage]);
            if stage + 1 < STAGES {
                self.delays[stage + 1] = self.delays[stage] + scale(reflection, forward);
            }
        }
        self.delays[0] = forward;
        // The converter has eight bits.
        ((forward.clamp(-2048, 2047) & !15) * 6) as i16
    }

    fn glide(&mut self, shift: u32) {
        let Settings { energy, pitch, reflections } = &mut self.now;
        let targets = [self.target.energy, self.target.pitch].into_iter().chain(self.target.reflections);
        [energy, pitch]
            .into_iter()
            .chain(reflections)
            .zip(targets)
            .for_each(|(value, target)| *value += (target - *value) >> shift);
    }

    fn excitation(&mut self) -> i32 {
        if self.now.pitch == 0 {
            // A 13-bit register, shifted 20 times a sample. It is kept inverted, so that 0 is a good start.
            self.noise =
                (0..20).fold(self.noise, |bits, _| bits << 1 | !(bits >> 12 ^ bits >> 3 ^ bits >> 2 ^ bits) & 1);
            return if self.noise & 0x1000 == 0 { -64 } else { 64 };
        }
        self.since_pulse = if self.since_pulse + 1 >= self.now.pitch { 0 } else { self.since_pulse + 1 };
        CHIRP.get(self.since_pulse as usize).copied().unwrap_or(0)
    }
}
