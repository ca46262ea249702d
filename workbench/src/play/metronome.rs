//! Fits the console's frames to a display and a sound card, each of which has a clock of its own.

/// When the host falls further behind than this many seconds, the lost time is not made up.
const MOST_LAG: f64 = 0.1;
/// The seconds of sound to keep queued.
pub const CUSHION: f64 = 0.06;
const MOST_STRETCH: f64 = 0.1;
/// A display whose rate is this near the console's shows one frame at each refresh for as long as it can.
const NEAR: f64 = 0.1;

#[derive(Default)]
pub struct Metronome {
    /// How long ago the newest frame was due, in frames.
    age: f64,
    /// The display's usual time between refreshes, in frames.
    refresh: Option<f64>,
}

impl Metronome {
    /// How many frames to run for a refresh that comes `elapsed` seconds after the last. One lasts `frame` seconds.
    pub fn tick(&mut self, elapsed: f64, frame: f64) -> usize {
        let passed = elapsed.clamp(0.0, MOST_LAG) / frame;
        let refresh = self.refresh.get_or_insert(1.0);
        *refresh += (passed - *refresh) / 16.0;
        self.age += passed;
        // Without this slack, jitter would show one frame twice and drop the next, again and again.
        let is_in_step = (*refresh - 1.0).abs() < NEAR && (0.5..2.5).contains(&self.age);
        let frames = if is_in_step { 1.0 } else { self.age.floor().max(0.0) };
        self.age -= frames;
        frames as usize
    }

    /// The newest frame's share of this refresh, of which the rest is the frame before. Mixed so, motion is even on a
    /// display that is faster than the console, where showing some frames for longer than others would judder.
    pub fn share(&self) -> f64 {
        self.refresh.filter(|&refresh| refresh <= 1.0 - NEAR).map_or(1.0, |it| (self.age / it).clamp(0.0, 1.0))
    }
}

/// The factor by which a frame should last longer, to hold the seconds of queued sound at [`CUSHION`]. It is a fraction
/// of a percent while the queue is near that length, and steeply more as it gets far from it.
pub fn stretch(queued: f64) -> f64 {
    let excess = queued / CUSHION - 1.0;
    1.0 + (0.01 * excess + 2.0 * excess.powi(5)).clamp(-MOST_STRETCH, MOST_STRETCH)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: f64 = 1.0 / 59.92;

    /// How far a thing that goes a dot in each frame seems to move at each refresh, once the display is known.
    fn moves(hertz: f64, jitter: f64) -> Vec<f64> {
        let (mut metronome, mut frames) = (Metronome::default(), 0);
        let place = |tick: usize| {
            frames += metronome.tick(1.0 / hertz + [jitter, -jitter][tick % 2], FRAME);
            frames as f64 - 1.0 + metronome.share()
        };
        let places: Vec<_> = (0..6000).map(place).skip(200).collect();
        places.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    #[test]
    fn motion_is_nearly_even_on_a_fast_display() {
        let at_75 = moves(75.0, 0.0);
        assert!(at_75.iter().all(|step| (0.74..=1.01).contains(step)), "no refresh stands still");
        for hertz in [75.0, 120.0, 144.0] {
            let (steps, even) = (moves(hertz, 0.0), 1.0 / hertz / FRAME);
            assert!((steps.iter().sum::<f64>() - even * steps.len() as f64).abs() < 1.0, "{hertz}");
            let is_even = |three: &[f64]| (three.iter().sum::<f64>() - 3.0 * even).abs() < 0.6;
            assert!(steps.windows(3).all(is_even), "{hertz}");
        }
    }

    #[test]
    fn at_60_hertz_a_frame_is_shown_twice_only_as_the_clocks_drift() {
        let uneven = moves(60.0, 0.001).into_iter().filter(|&step| step != 1.0).count();
        assert!((7..=8).contains(&uneven), "{uneven}");
    }

    #[test]
    fn the_queue_holds_for_an_hour_on_a_sound_card_that_is_off() {
        for card_speed in [0.95, 0.998, 1.002, 1.06] {
            let mut queued = CUSHION;
            for _ in 0..60 * 3600 {
                queued += FRAME * (1.0 - card_speed * stretch(queued));
                assert!((0.4..1.6).contains(&(queued / CUSHION)));
            }
        }
    }
}
