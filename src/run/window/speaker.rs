//! Sound output, and the pace that keeps it fed.
//!
//! Frames go by the host's clock, which keeps motion even. The sound card has a clock of its own, so each frame is
//! stretched a little to hold its queue at one length: it never runs dry, and never falls behind.

use emu::SAMPLE_RATE;
use sdl2::Sdl;
use sdl2::audio::{AudioQueue, AudioSpecDesired};
use workbench::play::{CUSHION, stretch};

const TARGET: usize = (SAMPLE_RATE as f64 * CUSHION) as usize;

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
        Ok(stretch(queued as f64 / f64::from(SAMPLE_RATE)))
    }
}
