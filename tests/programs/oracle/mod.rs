//! Comparing compiled programs with TI's interpreter: both are watched alike, and what is seen is put into words.
//!
//! A watched program begins with [`PROLOGUE`], and writes marks to the sound port to have itself looked at.

mod interpreter;
mod look;
mod notes;
mod recording;
mod watch;

use disks::Folder;
use emu::{Drive, Pause, Stops};
pub use interpreter::Interpreter;
pub use recording::{Recording, abridged};
pub use watch::{Script, Strokes};
use xb99::run::{Ending, Machine, Program};
use xbcompiler::{Compiled, Optimisation, Options, Pace};

use crate::harness::{compile, start};

/// Stops the sprites, whose places would depend on the program's speed.
pub const PROLOGUE: &str = "CALL CLEAR :: CALL LOAD(-31806,64)";
/// Notes what has changed since the last look.
pub const LOOK: &str = "CALL LOAD(-31744,220)";
/// The same, and ends a case.
pub const END_CASE: &str = "CALL LOAD(-31744,221)";
/// Notes the error that is being handled.
pub const NOTE_ERROR: &str = "CALL ERR(E_,T_):: CALL LOAD(-31808,E_,\"\",-31744,222)";

/// Too few cycles for compiled code to reach video memory after a mark.
const SLICE: u64 = 40;

/// What each case of the compiled program does, with nothing slowed.
pub fn compiled(script: &Script, optimisation: Optimisation) -> Vec<String> {
    let options = Options { optimisation, pace: Some(Pace::Off), ..Options::default() };
    watched(script, &compile(script.source.as_bytes(), &options))
}

pub fn watched(script: &Script, compiled: &Compiled) -> Vec<String> {
    let mut console = start(compiled, &Machine::default()).console;
    let disk = tempfile::tempdir().unwrap();
    console.insert_disk(0, Drive::files(Box::new(Folder::open(disk.path()).unwrap())));
    let endings = Program::from(compiled).endings.into_iter();
    let endings: Stops =
        endings.filter(|(_, it)| matches!(it, Ending::End | Ending::Error)).map(|(at, _)| at).collect();
    watch::watch(script, &mut console, disk.path(), |console| {
        console.run_to(console.now() + SLICE, &endings) != Pause::Stop
    })
}

/// Numbers lines from `first`. `@n@` stands for the number of the line with that index.
pub fn numbered(lines: impl IntoIterator<Item = impl AsRef<str>>, first: usize) -> String {
    let mut text = String::new();
    for (number, line) in (first..).zip(lines) {
        text += &format!("{number} ");
        for (index, part) in line.as_ref().split('@').enumerate() {
            match index % 2 {
                0 => text += part,
                _ => text += &(first + part.parse::<usize>().unwrap()).to_string(),
            }
        }
        text += "\n";
    }
    text
}

/// Two results, from a little before they part.
pub fn difference(interpreted: &str, compiled: &str) -> String {
    let alike = interpreted.bytes().zip(compiled.bytes()).take_while(|(a, b)| a == b).count();
    let start = alike.saturating_sub(40);
    format!("  interpreted: {}\n  compiled:    {}", &interpreted[start..], &compiled[start..])
}
