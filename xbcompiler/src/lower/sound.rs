//! CALL SOUND, with constant ones worked out into the chip's bytes.

use std::ops::RangeInclusive;

use super::{Lowered, Lowering};
use crate::builtins::ops;
use crate::ir::{Expr, ExprKind};
use crate::syntax::ast;

/// Twice the frequency that XB takes a divider of 1 to give. The chip's is 111,861 Hz.
const DOUBLE_CLOCK: i32 = 2 * 111_834;
const HIGHEST_TONES: RangeInclusive<f64> = 32_768.0..=44_733.0;

impl<'a> Lowering<'a> {
    pub(super) fn sound(&mut self, duration: &'a ast::Expr, voices: &[&'a ast::Expr]) -> Lowered<()> {
        let mut values =
            self.operands([duration].into_iter().chain(voices.iter().copied()).map(|e| (e, Some(false))))?;
        // Rests are written as the highest tones. They all have one divider, and an integer needs no long division.
        for frequency in values.iter_mut().skip(1).step_by(2) {
            if matches!(frequency.kind, ExprKind::Number(number) if HIGHEST_TONES.contains(&number.to_f64())) {
                *frequency = Expr::int(i16::MAX);
            }
        }
        let constants: Option<Vec<i16>> = values.iter().map(Expr::as_int).collect();
        if let Some(arguments) = constants.and_then(|values| constant_sound(values[0], &values[1..])) {
            self.call(ops::PLAY_SOUND, arguments);
            return Ok(());
        }
        if self.program.traps_errors {
            self.call(ops::BEGIN_SOUND, []);
        }
        let duration = values.remove(0);
        let duration = if duration.is_repeatable() { duration } else { self.kept(duration) };
        for voice in values.chunks(2) {
            self.call(ops::ADD_ANY_VOICE, voice.to_vec());
        }
        self.call(ops::END_SOUND, [duration]);
        Ok(())
    }
}

/// The arguments of PLAY_SOUND, if XB takes these.
pub(crate) fn constant_sound(milliseconds: i16, voices: &[i16]) -> Option<[Expr; 2]> {
    Some([Expr::int(frames(milliseconds)?), Expr::text(chip_bytes(voices)?)])
}

/// As the runtime's END_SOUND counts them.
fn frames(milliseconds: i16) -> Option<i16> {
    let length = milliseconds.unsigned_abs();
    (1..=4250).contains(&length).then(|| (length * 3 / 50 + 1).clamp(2, 255).cast_signed() * milliseconds.signum())
}

/// As the runtime's ADD_VOICE makes them, if it would take these frequencies and volumes.
pub(crate) fn chip_bytes(voices: &[i16]) -> Option<Vec<u8>> {
    let (mut tones, mut noises) = ([0x80, 0xA0, 0xC0].into_iter(), [0xE0].into_iter());
    let mut bytes = Vec::new();
    for voice in voices.chunks(2) {
        let attenuation = u8::try_from(voice[1]).ok().filter(|&volume| volume <= 30)? / 2;
        let register = match voice[0] {
            110.. => {
                let (register, divider) = (tones.next()?, (DOUBLE_CLOCK / i32::from(voice[0]) + 1) / 2);
                bytes.extend([register | (divider & 15) as u8, (divider >> 4) as u8]);
                register
            }
            noise @ -8..=-1 => {
                let register = noises.next()?;
                bytes.push(register | !noise as u8);
                register
            }
            _ => return None,
        };
        bytes.push(register | 0x10 | attenuation);
    }
    Some(bytes)
}
