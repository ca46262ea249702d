//! The TMS9919, twin of the SN76489 (facts 38 and 39).
//!
//! The processor can't read the chip, so its registers are the machine's state, and its oscillators only run for
//! someone who listens.

use serde::{Deserialize, Serialize};
use tms9900::Cycles;

use super::mixer::{Mixer, Moment, SECOND, moment};

/// The time in which a tone's counter steps once: 16 periods of the 3.58 MHz clock.
const TICK: Moment = 16 * SECOND / 3_579_545;
/// Tones with shorter periods are above hearing. Programs play samples on them, and only their mean level counts.
const SHORTEST_AUDIBLE: u16 = 5;
/// 2 dB a step.
const LEVELS: [i16; 16] = [6000, 4766, 3786, 3007, 2389, 1897, 1507, 1197, 951, 755, 600, 477, 379, 301, 239, 0];
const NOISE: usize = 3;
const NOISE_CONTROL: u8 = 6;
const WHITE: u16 = 4;
const NOISE_SEED: u16 = 0x4000;

/// The chip has no reset. All zeros, it hums until the firmware silences it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sn76489 {
    /// Each voice's period or noise control, and its attenuation.
    registers: [u16; 8],
    selected: u8,
}

impl Sn76489 {
    /// Whether it restarts the noise.
    pub fn write(&mut self, byte: u8) -> bool {
        if byte & 0x80 != 0 {
            self.selected = byte >> 4 & 7;
        }
        let register = &mut self.registers[usize::from(self.selected & 7)];
        *register = match (byte & 0x80, self.selected) {
            (0, 0 | 2 | 4) => *register & 15 | u16::from(byte & 63) << 4,
            _ => *register & 0x3F0 | u16::from(byte & 15),
        };
        self.selected == NOISE_CONTROL
    }

    /// The ticks between a tone's edges, or between the noise's shifts.
    fn period(&self, voice: usize) -> u16 {
        match (voice, self.registers[2 * voice]) {
            (NOISE, control) if control & 3 == 3 => 2 * self.period(2),
            (NOISE, control) => 32 << (control & 3),
            (_, period) => (period.wrapping_sub(1) & 0x3FF) + 1,
        }
    }
}

#[derive(Clone, Copy)]
struct Voice {
    next_edge: Moment,
    /// The output is the lowest bit: of a flip-flop, or of the noise's shift register.
    bits: u16,
    level: i16,
}

pub struct Oscillators {
    voices: [Voice; 4],
    reached: Moment,
}

impl Oscillators {
    pub fn starting_at(now: Cycles) -> Oscillators {
        Oscillators { voices: [Voice { next_edge: moment(now), bits: NOISE_SEED, level: 0 }; 4], reached: moment(now) }
    }

    pub fn restart_noise(&mut self) {
        self.voices[NOISE].bits = NOISE_SEED;
    }

    /// Plays up to `now`, with the registers as they have been since the last call.
    pub fn play(&mut self, chip: &Sn76489, now: Cycles, mixer: &mut Mixer) {
        let (start, end) = (self.reached, moment(now));
        self.reached = end;
        for (number, voice) in self.voices.iter_mut().enumerate() {
            let loudness = LEVELS[usize::from(chip.registers[2 * number + 1] & 15)];
            let period = chip.period(number);
            let mut go_to = |voice: &mut Voice, level: i16, at: Moment| {
                if level != voice.level {
                    mixer.step(at, level - voice.level);
                    voice.level = level;
                }
            };
            if loudness == 0 || number != NOISE && period < SHORTEST_AUDIBLE {
                go_to(voice, loudness / 2, start);
                voice.next_edge = voice.next_edge.max(end);
                continue;
            }
            go_to(voice, loudness * (voice.bits & 1) as i16, start);
            let white = chip.registers[2 * NOISE] & WHITE != 0;
            while voice.next_edge < end {
                voice.bits = match (number, white) {
                    (NOISE, true) => voice.bits >> 1 | ((voice.bits ^ voice.bits >> 1) & 1) << 14,
                    (NOISE, false) => voice.bits >> 1 | (voice.bits & 1) << 14,
                    _ => !voice.bits,
                };
                go_to(voice, loudness * (voice.bits & 1) as i16, voice.next_edge);
                voice.next_edge += Moment::from(period) * TICK;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::{CYCLES_PER_SECOND, SAMPLE_RATE};

    /// A second of sound, after these writes to a silent chip.
    fn heard(writes: &[u8]) -> Vec<i16> {
        let (mut chip, mut mixer, mut samples) = (Sn76489::default(), Mixer::starting_at(0), Vec::new());
        for &byte in [0x9F, 0xBF, 0xDF, 0xFF].iter().chain(writes) {
            chip.write(byte);
        }
        Oscillators::starting_at(0).play(&chip, CYCLES_PER_SECOND, &mut mixer);
        mixer.drain(CYCLES_PER_SECOND, &mut samples);
        samples
    }

    fn amplitude(samples: &[i16], hertz: f64) -> f64 {
        let angle = |n: usize| TAU * hertz * n as f64 / f64::from(SAMPLE_RATE);
        let part = |wave: fn(f64) -> f64| samples.iter().enumerate().map(|(n, &s)| f64::from(s) * wave(angle(n))).sum();
        f64::hypot(part(f64::sin), part(f64::cos)) * 2.0 / samples.len() as f64
    }

    #[test]
    fn a_tone_has_its_pitch_and_falls_2_db_a_step() {
        let fundamental = |attenuation: u8| amplitude(&heard(&[0x8E, 0x0F, 0x90 | attenuation]), 111_860.8 / 254.0);
        assert!((fundamental(0) - 3820.0).abs() < 40.0, "{}", fundamental(0));
        assert!((20.0 * (fundamental(0) / fundamental(5)).log10() - 10.0).abs() < 0.1);
    }

    #[test]
    fn harmonics_above_half_the_sample_rate_do_not_fold_back() {
        let (samples, pitch) = (heard(&[0x8A, 0x00, 0x90]), 111_860.8 / 10.0);
        assert!(amplitude(&samples, f64::from(SAMPLE_RATE) - 3.0 * pitch) < amplitude(&samples, pitch) / 300.0);
    }

    #[test]
    fn periodic_noise_sounds_at_a_fifteenth_of_its_rate_and_white_noise_does_not() {
        let pitch = 111_860.8 / 16.0 / 15.0;
        assert!(amplitude(&heard(&[0xE0, 0xF0]), pitch) > 700.0);
        assert!(amplitude(&heard(&[0xE4, 0xF0]), pitch) < 200.0);
    }
}
