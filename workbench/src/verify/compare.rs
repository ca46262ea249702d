//! The first difference between the interpreter's run of a program and the compiled one.

use anyhow::Result;
use emu::{Cycles, Vdp};
use xbcompiler::syntax::ast::LineNumber;

use super::drives::meaning;
use super::runs::{Run, Trial};
use super::screens::{CURSOR, MOTIONS, misplaced_sprite};
use super::sound;
use super::watchers::{Interpreted, Native};
use crate::screen::screen_text;

const SIDES: [&str; 2] = ["the interpreter", "the compiled program"];

pub struct Difference {
    pub words: String,
    pub line: Option<LineNumber>,
    /// The interpreter's, then the compiled program's.
    pub video: [Vdp; 2],
}

pub struct Side<'a, W> {
    pub trial: &'a Trial<'a>,
    pub run: &'a mut Run<W>,
}

impl<W> Side<'_, W> {
    fn now(&self) -> Cycles {
        self.run.session.console.now()
    }

    /// At the program's end, if it had one.
    fn last_video(&self, ended: Option<Cycles>) -> Result<Vdp> {
        ended.map_or_else(|| Ok(self.run.session.console.board.vdp().clone()), |at| self.trial.video_at(at))
    }
}

/// Unless `shows_every_screen`, only the compiled run's last one is compared.
pub fn compare(
    xb: &Side<Interpreted>,
    ours: &mut Side<Native>,
    shows_every_screen: bool,
) -> Result<Option<Difference>> {
    let watcher = &xb.run.watcher;
    let programs = xb.trial.interpreted.as_ref().map_or(&[][..], |(_, programs)| programs);
    let is_whole = xb.run.ending.is_ok();
    let last_video =
        |ours: &Side<Native>| anyhow::Ok([xb.last_video(watcher.ended)?, ours.last_video(ours.run.watcher.ended)?]);
    let missed = ours.run.watcher.follower.as_ref().and_then(|it| it.missed()).filter(|_| shows_every_screen);
    let sounds = (watcher.sounds.states(xb.now()), ours.run.watcher.sounds.states(ours.now()));
    let heard = sound::difference(&sounds.0, &sounds.1, is_whole);

    let sound_is_first = |at: Cycles| heard.as_ref().is_some_and(|&(write, _)| watcher.sounds.time(write) < at);
    if let Some((shown, nearest, place)) = missed.filter(|(shown, ..)| !sound_is_first(shown.at)) {
        let video = [xb.trial.video_at(shown.at)?, ours.trial.video_at(nearest)?];
        return Ok(Some(Difference { words: format!("the screen differs in {place}"), line: Some(shown.line), video }));
    }
    let found = if let Some((write, words)) = heard {
        Some((words, watcher.sound_lines.get(write).copied()))
    } else if !is_whole {
        None
    } else if let Some((words, record)) = xb.run.drives.difference(&ours.run.drives, programs)? {
        let wrote_it = |(bytes, _): &&(Vec<u8>, _)| {
            record.as_ref().is_some_and(|it| it.starts_with(bytes) || it.starts_with(&meaning(bytes)))
        };
        Some((words, watcher.records.iter().filter(wrote_it).min_by_key(|it| !it.0.len()).map(|&(_, line)| line)))
    } else {
        at_rest(xb, ours, &last_video(ours)?).map(|words| (words, Some(watcher.line)))
    };
    found.map(|(words, line)| Ok(Difference { words, line, video: last_video(ours)? })).transpose()
}

/// How the two differ once the interpreter has ended or is waiting.
fn at_rest(xb: &Side<Interpreted>, ours: &mut Side<Native>, video: &[Vdp; 2]) -> Option<String> {
    let has_ended = xb.run.watcher.ended.is_some();
    // After a break, the interpreter waits for CONTINUE, and a compiled program for any key.
    let is_at_break = screen_text(&video[1]).contains("* BREAKPOINT");
    if has_ended != (ours.run.watcher.ended.is_some() || has_ended && is_at_break) {
        let [first, second] = if has_ended { SIDES } else { [SIDES[1], SIDES[0]] };
        return Some(format!("{first} ends, and {second} goes on"));
    }
    if let Some(place) = ours.run.watcher.follower.as_mut()?.wrong_at_last() {
        return Some(format!("the last screen differs in {place}"));
    }
    let has_sprites = !xb.run.watcher.interpreter.is_ti_basic();
    let are_sprites_moving = has_sprites && video[0].vram()[MOTIONS].iter().any(|&byte| byte != 0);
    let may_blink = !has_ended && video.iter().any(|vdp| vdp.name_rows().flatten().any(|&name| name == CURSOR));
    let is_still = !are_sprites_moving && !may_blink && !xb.run.watcher.film.ends_in_other_looks;
    let differs = is_still && video[0].still().rows != video[1].still().rows;
    let place = misplaced_sprite(video).filter(|_| has_sprites).map(|sprite| format!(" in {sprite}"));
    differs.then(|| format!("the last picture differs{}", place.unwrap_or_default()))
}
