//! Following a run from mark to mark, and pressing its keys.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;

use emu::{CYCLES_PER_SECOND, Console, Cycles, Keyboard};
use xb99::run::{cycles_in, screen_text};

use super::look::Look;
use super::notes::Notes;

const LOOK: u8 = 220;
const END_CASE: u8 = 221;
const ERROR: u8 = 222;
/// Where the program leaves it.
const ERROR_CODE: u16 = 0x83C0;
const LAST_ROWS: usize = 20;
/// A few random programs take the interpreter hours.
const LONGEST_CASE: Cycles = 24 * 3600 * CYCLES_PER_SECOND;

/// What the keyboard goes through, and for how many seconds each. The last lasts until the case ends.
pub type Strokes = Vec<(Keyboard, f64)>;

/// A program, and how to watch it. What it does up to the end of its first case is not reported.
#[derive(Clone, Debug, Default)]
pub struct Script {
    pub source: String,
    /// For each case that is reported.
    pub keys: Vec<Strokes>,
    /// Video memory to look at besides XB's own tables.
    pub video: Vec<Range<usize>>,
    pub hears: bool,
    /// Whether the notes' lengths count. They don't where the program's speed decides them.
    pub times_notes: bool,
}

/// A line of words for each case, and one more for the screen if the program stops by itself. `advance` runs the
/// console a little, and says whether the program goes on.
pub fn watch(
    script: &Script,
    console: &mut Console,
    disk: &Path,
    mut advance: impl FnMut(&mut Console) -> bool,
) -> Vec<String> {
    let (mut cases, mut words) = (Vec::new(), Vec::new());
    let mut notes = Notes::new(script.times_notes);
    let mut first_and_last: Option<(Look, Look)> = None;
    let (mut strokes, mut began) = (VecDeque::new(), console.now());
    while advance(console) {
        for (time, byte) in console.sound_writes().to_vec() {
            let frame = console.board.vdp().frames();
            match (byte, &mut first_and_last) {
                (ERROR, _) => words.push(format!("error {}", console.board.peek(ERROR_CODE))),
                (LOOK | END_CASE, Some((first, last))) => {
                    let look = Look::at(&console.board, disk);
                    words.extend(look.changes(last, first, &script.video));
                    words.extend(notes.take(frame));
                    *last = look;
                    if byte == LOOK {
                        words.push("/".into());
                    } else {
                        cases.push(std::mem::take(&mut words).join(" "));
                    }
                }
                (END_CASE, None) => {
                    let look = Look::at(&console.board, disk);
                    first_and_last = Some((look.clone(), look));
                }
                (_, Some(_)) if script.hears => notes.write(frame, byte),
                _ => {}
            }
            if byte == END_CASE {
                let Some(keys) = script.keys.get(cases.len()) else { return cases };
                console.set_keyboard(Keyboard::default());
                (strokes, began) = (timetable(keys, time), time);
            }
        }
        if let Some((_, keyboard)) = strokes.pop_front_if(|(time, _)| *time <= console.now()) {
            console.set_keyboard(keyboard);
        }
        if console.now() > began + LONGEST_CASE {
            words.push("never ends".into());
            break;
        }
    }
    words.push(format!("stops with {:?}", last_rows(console)));
    cases.push(words.join(" "));
    cases
}

/// The rows up to the last of the message, without those that the interpreter's prompt may have scrolled away.
fn last_rows(console: &Console) -> String {
    let screen = screen_text(console.board.vdp());
    let rows = screen.lines().rev().map(str::trim).skip_while(|row| ["", ">", ">~"].contains(row));
    let mut rows: Vec<_> = rows.take(LAST_ROWS).collect();
    rows.reverse();
    rows.join("|")
}

fn timetable(strokes: &Strokes, mut time: Cycles) -> VecDeque<(Cycles, Keyboard)> {
    let mut table = VecDeque::new();
    for (keyboard, seconds) in strokes {
        table.push_back((time, keyboard.clone()));
        time += cycles_in(*seconds);
    }
    table
}
