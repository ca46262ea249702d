//! Comparing what two runs played. A faster program leaves out silences and cuts short what it interrupts, so what
//! counts is the order of the sounds, and the length of those that ran out by themselves.

/// A state of the chip must last this long to be more than a step in starting the voices.
const HEARD_FRAMES: f64 = 1.5;
const PIECE_FRAMES: f64 = 0.24;

/// The sound chip between two writes.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// Each voice that is heard, with its divider and attenuation.
    pub voices: String,
    pub frames: f64,
    /// The index of the write that began it.
    pub write: usize,
}

/// The state after each of `writes` but the last. They come with their times in seconds.
pub fn states(writes: &[(f64, u8)]) -> Vec<State> {
    let (mut registers, mut latched) = ([0, 15, 0, 15, 0, 15, 0, 15], 0);
    let state = |(write, pair): (usize, &[(f64, u8)])| {
        let byte = usize::from(pair[0].1);
        latched = if byte >= 128 { byte >> 4 & 7 } else { latched };
        registers[latched] = match byte >= 128 || ![0, 2, 4].contains(&latched) {
            true => registers[latched] & 0x3F0 | byte & if latched == 6 { 7 } else { 15 },
            false => registers[latched] & 15 | (byte & 63) << 4,
        };
        let voices =
            ["tone1", "tone2", "tone3", "noise"].iter().zip(registers.chunks(2)).filter(|(_, voice)| voice[1] < 15);
        let voices: Vec<_> = voices.map(|(name, voice)| format!("{name}={}/{}", voice[0], voice[1])).collect();
        State { voices: voices.join(" "), frames: (pair[1].0 - pair[0].0) * 60.0, write }
    };
    writes.windows(2).enumerate().map(state).collect()
}

/// The first difference, in words, and the interpreter's write that it belongs to. Unless `is_whole`, the interpreter
/// was stopped early, and the compiled run may have gone further.
pub fn difference(interpreted: &[State], compiled: &[State], is_whole: bool) -> Option<(usize, String)> {
    if let Err((_, state)) = follow(interpreted, compiled) {
        return Some((
            state.write,
            format!("the interpreter plays {}, and the compiled program doesn't", state.voices),
        ));
    }
    if let (Err((write, state)), true) = (follow(compiled, interpreted), is_whole) {
        return Some((write, format!("the compiled program plays {}, and the interpreter doesn't", state.voices)));
    }
    let pairs = notes(interpreted).into_iter().zip(notes(compiled));
    let mut whole = pairs.take_while(|((a, _), (b, _))| a.voices == b.voices).filter(|((_, a), (_, b))| *a && *b);
    // The interpreter loses frames while it scrolls, which draws its sounds out.
    let ((a, _), (b, _)) =
        whole.find(|((a, _), (b, _))| !(a.frames / 2.0 - 3.0..a.frames * 1.1 + 3.0).contains(&b.frames))?;
    Some((a.write, format!("{} lasts {:.0} frames, and compiled {:.0}", a.voices, a.frames, b.frames)))
}

fn is_heard(state: &State) -> bool {
    !state.voices.is_empty() && state.frames > HEARD_FRAMES
}

/// Finds all that is heard of `leader` in `other`, or gives how far `other` had come and what is missing.
fn follow<'a>(leader: &'a [State], other: &[State]) -> Result<usize, (usize, &'a State)> {
    leader.iter().filter(|state| is_heard(state)).try_fold(0, |at, state| {
        other[at..].iter().position(|its| its.voices == state.voices).map(|further| at + further).ok_or((at, state))
    })
}

/// Each sound that differs from the one before, and whether it was played once and ended in silence.
fn notes(states: &[State]) -> Vec<(&State, bool)> {
    let lasting: Vec<_> = states.iter().filter(|state| state.frames > PIECE_FRAMES).collect();
    let runs_out = |at: usize| lasting.get(at + 1).is_some_and(|next| next.voices.is_empty() && next.frames > 3.0);
    let heard: Vec<_> = (0..lasting.len()).filter(|&at| is_heard(lasting[at])).collect();
    let runs = heard.chunk_by(|&a, &b| lasting[a].voices == lasting[b].voices);
    runs.map(|run| (lasting[run[0]], run.len() == 1 && runs_out(run[0]))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tones by their divider's high bits, each with its frames and the silence after it.
    fn played(notes: &[(u8, f64, f64)]) -> Vec<State> {
        let (mut writes, mut now) = (Vec::new(), 0.0);
        for &(tone, frames, silence) in notes {
            writes.extend([(now, 0x80), (now, tone), (now, 0x90), (now + frames / 60.0, 0x9F)]);
            now += (frames + silence) / 60.0;
        }
        states(&[&writes[..], &[(now, 0)]].concat())
    }

    #[test]
    fn speed_makes_no_difference() {
        let (slow, fast) = (played(&[(1, 9.0, 0.0), (2, 30.0, 50.0)]), played(&[(1, 0.1, 0.0), (2, 30.0, 5.0)]));
        assert_eq!(difference(&slow, &fast, true), None);
    }

    #[test]
    fn a_missing_extra_or_longer_note_does() {
        let words = |a: &[_], b: &[_]| difference(&played(a), &played(b), true).unwrap().1;
        let (one, two) = ((1, 10.0, 9.0), (2, 10.0, 9.0));
        assert_eq!(words(&[one, two], &[one]), "the interpreter plays tone1=32/0, and the compiled program doesn't");
        assert_eq!(words(&[one], &[one, two]), "the compiled program plays tone1=32/0, and the interpreter doesn't");
        assert_eq!(words(&[one], &[(1, 20.0, 9.0)]), "tone1=16/0 lasts 10 frames, and compiled 20");
    }
}
