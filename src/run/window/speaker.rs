//! Sound output, and the pace that keeps it fed.
//!
//! Frames go by the host's clock, which keeps motion even. The sound card has a clock of its own, so each frame is
//! stretched by up to half a percent to hold its queue at one length: it never runs dry, and never falls behind.

use emu::SAMPLE_RATE;
use sdl2::Sdl;
use sdl2::audio::{AudioQueue, AudioSpecDesired};

/// 60 ms of samples.
const TARGET: usize = SAMPLE_RATE as usize * 60 / 1000;
const MOST_STRETCH: f64 = 0.005;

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
        let queued = self.0.size() as usize / size_of::<i16>();
        // After a pause, build the cushion up again in one go.
        if queued == 0 {
            self.0.queue_audio(&[0; TARGET])?;
        }
        if queued < 4 * TARGET {
            self.0.queue_audio(samples)?;
        }
        Ok(stretch(queued))
    }
}

fn stretch(queued: usize) -> f64 {
    1.0 + MOST_STRETCH * (2.0 * (queued as f64 / TARGET as f64 - 1.0)).clamp(-1.0, 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_queue_holds_for_an_hour_on_a_sound_card_that_is_off_by_a_fifth_of_a_percent() {
        for card_speed in [0.998, 1.002] {
            let mut queued = TARGET as f64;
            for _ in 0..60 * 3600 {
                queued += 736.0 * (1.0 - card_speed * stretch(queued as usize));
                assert!((0.7..1.3).contains(&(queued / TARGET as f64)));
            }
        }
    }
}
