//! The steps of `--do`.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail, ensure};
use emu::{Chord, Key, Keyboard};

use crate::switches::Switches;

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Leave the title screen, and pick this menu entry.
    Boot(String),
    /// Until this text is on the screen.
    Wait(String),
    Type(String),
    /// Keep these down, and no others, through the steps that follow.
    Hold(Switches),
    Sleep(f64),
    /// Run this many frames, drawing and voicing every one.
    Frames(u64),
    /// Until the program's stop mark.
    Done,
    Screen,
    Png(PathBuf),
    /// Save the state.
    Save(PathBuf),
}

impl Step {
    pub fn verb(&self) -> &'static str {
        match self {
            Step::Boot(_) => "boot",
            Step::Wait(_) => "wait",
            Step::Type(_) => "type",
            Step::Hold(_) => "hold",
            Step::Sleep(_) => "sleep",
            Step::Frames(_) => "frames",
            Step::Done => "done",
            Step::Screen => "screen",
            Step::Png(_) => "png",
            Step::Save(_) => "save",
        }
    }
}

impl FromStr for Step {
    type Err = Error;

    fn from_str(step: &str) -> Result<Step> {
        let (verb, argument) = step.split_once(':').unwrap_or((step, ""));
        let text = argument.replace("\\n", "\n");
        if let ("boot" | "type", Some(odd)) = (verb, text.chars().find(|&key| Chord::for_char(key).is_none())) {
            bail!("the TI's keyboard has no {odd:?}");
        }
        Ok(match (verb, argument.is_empty()) {
            ("boot", false) => Step::Boot(text),
            ("wait", false) => Step::Wait(text),
            ("type", _) => Step::Type(text),
            ("hold", false) => Step::Hold(argument.parse()?),
            ("release", true) => Step::Hold(Switches::default()),
            ("sleep", false) => Step::Sleep(seconds(argument)?),
            ("frames", false) => Step::Frames(argument.parse()?),
            ("png", false) => Step::Png(argument.into()),
            ("save", false) => Step::Save(argument.into()),
            ("done", true) => Step::Done,
            ("screen", true) => Step::Screen,
            _ => {
                bail!(
                    "the steps are boot:N, wait:TEXT, type:TEXT, hold:KEYS, release, sleep:SECONDS, frames:N, done, screen, \
                     png:FILE and save:FILE"
                )
            }
        })
    }
}

/// What the keyboard goes through to type a text, and for how many seconds each. It has MAME's rhythm, in which the
/// recorded cases were typed: each key goes down a beat after the last.
pub fn keystrokes(text: &str) -> Result<Vec<(Keyboard, f64)>> {
    keystrokes_beside(text, &[])
}

pub(crate) fn keystrokes_beside(text: &str, held: &[Key]) -> Result<Vec<(Keyboard, f64)>> {
    let down = |chord: Chord, count| Keyboard::holding(chord.keys().take(count).chain(held.iter().copied()), false);
    let mut strokes = Vec::new();
    for character in text.chars() {
        let chord = Chord::for_char(character).with_context(|| format!("the TI's keyboard has no {character:?}"))?;
        let beat = if character == '\n' { 0.2 } else { 0.05 };
        strokes.extend((0..=chord.keys().count()).map(|count| (down(chord, count), beat)));
        strokes.push((down(chord, 0), 0.12));
    }
    Ok(strokes)
}

pub fn seconds(text: &str) -> Result<f64> {
    let seconds = text.parse()?;
    ensure!((0.0..=1e7).contains(&seconds), "seconds go from 0 to 10,000,000");
    Ok(seconds)
}
