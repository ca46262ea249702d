//! Sound output, and the pace that keeps it fed.
//!
//! Frames go by the host's clock, which keeps motion even. The sound card has a clock of its own, so each frame is
//! stretched a little to hold its queue at one length: it never runs dry, and never falls behind.

use emu::SAMPLE_RATE;
use sdl2::Sdl;
use sdl2::audio::{AudioQueue, AudioSpecDesired};

/// 60 ms of samples.
const TARGET: usize = SAMPLE_RATE as usize * 60 / 1000;
const MOST_STRETCH: f64 = 0.1;

pub struct Speaker(AudioQueue<i16>);

impl Speaker {
    pub fn open(sdl: &Sdl) -> Result<Speaker, String> {
        let wanted = AudioSpecDesired { freq: Some(SAMPLE_RATE as i32), channels: Some(1), samples: Some(512) };
        let queue = sdl.audio()?.open_queue(None, &wanted)?;
        queue.resume();
        Ok(Speaker(queue))
    }

    /// Queues a frame's samples, and gives the factor by which the frame should last longer.
    pub fn play(&mut self, samples: &[i16]) -> Result<f64, String> {
        let mut queued = self.0.size() as usize / size_of::<i16>();
        // After a pause, build the cushion up again in one go.
        if queued == 0 {
            self.0.queue_audio(&[0; TARGET])?;
            queued = TARGET;
        }
        if queued < 4 * TARGET {
            self.0.queue_audio(samples)?;
        }
        Ok(stretch(queued))
    }
}

/// A fraction of a percent while the queue is near its length, and steeply more as it gets far from it.
fn stretch(queued: usize) -> f64 {
    let excess = queued as f64 / TARGET as f64 - 1.0;
    1.0 + (0.01 * excess + 2.0 * excess.powi(5)).clamp(-MOST_STRETCH, MOST_STRETCH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_queue_holds_for_an_hour_on_a_sound_card_that_is_off() {
        for card_speed in [0.95, 0.998, 1.002, 1.06] {
            let mut queued = TARGET as f64;
            for _ in 0..60 * 3600 {
                queued += 736.0 * (1.0 - card_speed * stretch(queued as usize));
                assert!((0.4..1.6).contains(&(queued / TARGET as f64)));
            }
        }
    }
}
