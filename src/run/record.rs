//! Pictures and sound, as files.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use emu::{Console, HEIGHT, PALETTE, Picture, SAMPLE_RATE, WIDTH};

/// Browsers slow a GIF down whose frames are shorter than this many hundredths of a second.
const SHORTEST_DELAY: u64 = 2;

#[derive(Default)]
pub struct Recorder {
    wav: Option<hound::WavWriter<BufWriter<File>>>,
    gif: Option<Animation>,
}

impl Recorder {
    pub fn new(wav: Option<&Path>, gif: Option<&Path>, console: &Console) -> Result<Recorder> {
        let create = |path: &Path| {
            File::create(path).map(BufWriter::new).with_context(|| format!("cannot create {}", path.display()))
        };
        let format = hound::WavSpec {
            channels: 1,
            sample_rate: SAMPLE_RATE,
            bits_per_sample: 16,
            sample_format: hound::SampleFormat::Int,
        };
        let wav = wav.map(|path| anyhow::Ok(hound::WavWriter::new(create(path)?, format)?)).transpose()?;
        let gif = gif.map(|path| Animation::new(create(path)?, console.board.vdp().frames_per_second())).transpose()?;
        Ok(Recorder { wav, gif })
    }

    pub fn wants_sound(&self) -> bool {
        self.wav.is_some()
    }

    pub fn wants_pictures(&self) -> bool {
        self.gif.is_some()
    }

    pub fn add(&mut self, samples: &[i16], picture: Option<&Picture>) -> Result<()> {
        if let Some(wav) = &mut self.wav {
            samples.iter().try_for_each(|&sample| wav.write_sample(sample)).context("cannot record the sound")?;
        }
        if let (Some(gif), Some(picture)) = (&mut self.gif, picture) {
            gif.add(picture).context("cannot record the picture")?;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.wav.map(hound::WavWriter::finalize).transpose().context("cannot record the sound")?;
        self.gif.map(Animation::finish).transpose().context("cannot record the picture")?;
        Ok(())
    }
}

/// A GIF. A picture is written once it is known how long it stays, and then only its changed rows.
struct Animation {
    encoder: gif::Encoder<BufWriter<File>>,
    frames_per_second: f64,
    frames: u64,
    written: Option<Picture>,
    /// The picture on show, and since when, in hundredths of a second.
    waiting: Option<(Picture, u64)>,
}

impl Animation {
    fn new(file: BufWriter<File>, frames_per_second: f64) -> Result<Animation> {
        let mut encoder = gif::Encoder::new(file, WIDTH as u16, HEIGHT as u16, PALETTE.as_flattened())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Animation { encoder, frames_per_second, frames: 0, written: None, waiting: None })
    }

    fn now(&self) -> u64 {
        (self.frames as f64 * 100.0 / self.frames_per_second) as u64
    }

    fn add(&mut self, picture: &Picture) -> Result<()> {
        let is_due = |(shown, since): &(Picture, u64)| match self.now() - since {
            age if age >= u64::from(u16::MAX / 2) => true,
            age => age >= SHORTEST_DELAY && shown.rows != picture.rows,
        };
        if self.waiting.as_ref().is_none_or(is_due) {
            self.write_waiting()?;
            self.waiting = Some((picture.clone(), self.now()));
        }
        self.frames += 1;
        Ok(())
    }

    fn write_waiting(&mut self) -> Result<()> {
        let Some((picture, since)) = self.waiting.take() else { return Ok(()) };
        let changed = |&y: &usize| self.written.as_ref().is_none_or(|old| old.rows[y] != picture.rows[y]);
        let (top, bottom) = ((0..HEIGHT).find(changed).unwrap_or(0), (0..HEIGHT).rfind(changed).unwrap_or(0));
        self.encoder.write_frame(&gif::Frame {
            delay: (self.now() - since).max(SHORTEST_DELAY) as u16,
            top: top as u16,
            width: WIDTH as u16,
            height: (bottom + 1 - top) as u16,
            buffer: picture.rows[top..=bottom].as_flattened().into(),
            ..gif::Frame::default()
        })?;
        self.written = Some(picture);
        Ok(())
    }

    fn finish(mut self) -> Result<()> {
        self.write_waiting()?;
        Ok(self.encoder.into_inner()?.flush()?)
    }
}
