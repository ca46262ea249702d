//! Each built-in over its whole domain or a dense sample, against what TI's interpreter did.
//!
//! A sweep is a list of cases. A case is a line or a few, with `@n@` for the number of its own line n (from 0). Its
//! result is all that it changed: the screen, sprites, patterns, colours, files, and any errors, which are trapped.
//! It shows values with PRINT, and has itself looked at part-way with `GOSUB 9`. Cases run one after another, in as
//! many programs as they need. `RECORD=1` records a sweep anew, and shows any differences in full.

mod errors;
mod files;
mod graphics;
mod input;
mod keys;
mod numbers;
mod seeds;
mod sound;
mod sprites;
mod strings;
mod text;
mod xb256;

use std::ops::Range;

use emu::Keyboard;
use xb99::run::keystrokes;

use crate::harness::LEVELS;
use crate::oracle::{
    END_CASE, Interpreter, LOOK, NOTE_ERROR, PROLOGUE, Recording, Script, Strokes, abridged, compiled, difference,
    numbered,
};

/// The most text of cases in one program, which leaves XB room for its variables.
const PROGRAM_BYTES: usize = 9000;
const FIRST_CASE_LINE: usize = 100;
const FIRST_SUB_LINE: usize = 30000;
const NOT_REACHED: &str = "not reached";
const MOST_SHOWN: usize = 30;

type Cut = fn(&str) -> &str;

#[derive(Default)]
pub struct Sweep {
    name: &'static str,
    setup: Vec<String>,
    subs: Vec<String>,
    cases: Vec<(String, Strokes)>,
    /// For the cases of which only the start counts: their places in the list, and what cuts a result.
    cuts: Vec<(Range<usize>, Cut)>,
    script: Script,
    is_untrapped: bool,
    uses_xb256: bool,
}

impl Sweep {
    /// `name` is that of its recording.
    pub fn new(name: &'static str) -> Sweep {
        Sweep { name, ..Sweep::default() }
    }

    /// Lines for the start of each program, numbered from 10.
    pub fn setup(mut self, lines: &str) -> Sweep {
        self.setup.extend(lines.lines().map(String::from));
        self
    }

    /// Lines for the end of each program.
    pub fn subs(mut self, lines: &str) -> Sweep {
        self.subs.extend(lines.lines().map(String::from));
        self
    }

    pub fn cases(mut self, cases: impl IntoIterator<Item = impl Into<String>>) -> Sweep {
        self.cases.extend(cases.into_iter().map(|case| (case.into(), Vec::new())));
        self
    }

    /// Cases in which XB does a part of a statement that fails, as the manual's list of differences says. Only what
    /// `cut` leaves of a result counts, so each must leave things as the next one expects them.
    pub fn half_done(self, cut: Cut, cases: impl IntoIterator<Item = impl Into<String>>) -> Sweep {
        let first = self.cases.len();
        let mut sweep = self.cases(cases);
        sweep.cuts.push((first..sweep.cases.len(), cut));
        sweep
    }

    /// A case during which the keyboard goes through `strokes`.
    pub fn pressing(mut self, case: impl Into<String>, strokes: Strokes) -> Sweep {
        self.cases.push((case.into(), strokes));
        self
    }

    /// A case that is given a second to ask for `text`, and one more after each ENTER.
    pub fn typing(self, case: impl Into<String>, text: &str) -> Sweep {
        let line = |line| [vec![(Keyboard::default(), 1.0)], keystrokes(line).unwrap()].concat();
        self.pressing(case, text.split_inclusive('\n').flat_map(line).collect())
    }

    /// Notes count too, and their lengths if `timed`.
    pub fn hearing(mut self, timed: bool) -> Sweep {
        (self.script.hears, self.script.times_notes) = (true, timed);
        self
    }

    /// Without ON ERROR, which changes the code that is made. No case may stop the program.
    pub fn untrapped(mut self) -> Sweep {
        self.is_untrapped = true;
        self
    }

    /// Under XB256, with more of video memory to look at.
    pub fn with_xb256(mut self, video: &[Range<usize>]) -> Sweep {
        (self.uses_xb256, self.script.video) = (true, video.into());
        self
    }

    fn scripts(&self) -> Vec<Script> {
        let mut head = format!("1 {PROLOGUE}\n");
        if !self.is_untrapped {
            head += &format!("2 ON ERROR 3 :: GOTO 10\n3 {NOTE_ERROR} :: ON ERROR 3 :: RETURN NEXT\n");
        }
        head += &format!("8 GOTO 10\n9 {LOOK} :: RETURN\n");
        head += &numbered(self.setup.iter().map(String::as_str).chain([END_CASE]), 10);
        let (mut scripts, mut line, mut bytes) = (Vec::new(), 0, PROGRAM_BYTES);
        for (case, keys) in &self.cases {
            if bytes + case.len() > PROGRAM_BYTES {
                scripts.push(Script { source: head.clone(), ..self.script.clone() });
                (line, bytes) = (FIRST_CASE_LINE, 0);
            }
            let script = scripts.last_mut().unwrap();
            script.source += &numbered(case.lines().chain([END_CASE]), line);
            script.keys.push(keys.clone());
            line += case.lines().count() + 1;
            bytes += case.len() + END_CASE.len();
        }
        for script in &mut scripts {
            script.source += &numbered(&self.subs, FIRST_SUB_LINE);
        }
        scripts
    }

    /// Compares every level of optimisation with the recording.
    pub fn check(self) {
        let scripts = self.scripts();
        let results = |run: &mut dyn FnMut(&Script) -> Vec<String>| {
            let mut all = Vec::new();
            for script in &scripts {
                all.extend(
                    run(script).into_iter().chain(std::iter::repeat(NOT_REACHED.into())).take(script.keys.len()),
                );
            }
            for (cases, cut) in &self.cuts {
                for result in &mut all[cases.clone()] {
                    *result = cut(result).into();
                }
            }
            all
        };
        let recording = Recording::of(self.name, &scripts.iter().map(|script| &*script.source).collect::<String>());
        let wanted = if std::env::var_os("RECORD").is_some() {
            let mut interpreter = Interpreter::boot(self.uses_xb256);
            let wanted = results(&mut |script| interpreter.run(script));
            recording.write(&wanted);
            wanted
        } else {
            recording.read()
        };
        assert_eq!(wanted.len(), self.cases.len());
        if let Some(at) = wanted.iter().position(|result| result == NOT_REACHED) {
            panic!("{}\n  stops the interpreter: {}", self.cases[at - 1].0, wanted[at - 1]);
        }
        for level in LEVELS {
            let found = results(&mut |script| compiled(script, level));
            let mut differences = Vec::new();
            for (((case, _), wanted), found) in self.cases.iter().zip(&wanted).zip(&found) {
                if abridged(found) != abridged(wanted) {
                    differences.push(format!("{case}\n{}", difference(wanted, found)));
                }
            }
            let shown = differences[..differences.len().min(MOST_SHOWN)].join("\n");
            assert!(differences.is_empty(), "{} cases differ at {level:?}:\n{shown}", differences.len());
        }
    }
}

/// Up to the code of the first error, if there is one.
pub fn to_first_code(result: &str) -> &str {
    let Some(at) = result.find("error ").map(|at| at + "error ".len()) else { return result };
    &result[..result[at..].find(' ').map_or(result.len(), |length| at + length)]
}

/// The same without the code.
pub fn to_first_error(result: &str) -> &str {
    result.find("error ").map_or(result, |at| &result[..at + "error".len()])
}

/// `form` with each of `values` for its `%`.
pub fn each(form: &str, values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| form.replace('%', &value.to_string())).collect()
}

/// `form` with numbers at, around and far from the bounds of its `%`: each as a constant, and as a value that is
/// known only as it runs.
pub fn around(form: &str, low: i32, high: i32) -> Vec<String> {
    let near = [-1.0, -0.51, -0.5, 0.0].map(|by| f64::from(low) + by);
    let near = near.into_iter().chain([0.0, 0.49, 0.5, 1.0].map(|by| f64::from(high) + by));
    let values = near.chain([-32769.0, -256.0, 256.0 + f64::from(low), 32768.0, 65536.0 + f64::from(low)]);
    let values: Vec<_> = values.map(|value| ((value * 100.0).round() / 100.0).to_string()).collect();
    [each(form, &values), each(&form.replace('%', "VAL(\"%\")"), &values)].concat()
}
