//! Random programs do what TI's interpreter does with them, however they are compiled.

mod arrays;
mod banks;
mod expression;
mod faults;
mod games;
mod generator;
mod program;
mod statement;

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::catch_unwind;

use program::script;
use xbcompiler::diagnostic::Report;
use xbcompiler::{Optimisation, Options, forms};

use crate::harness::{at_level, compile};
use crate::oracle::{Interpreter, Recording, Script, abridged, compiled, difference};

const RECORDED: Range<u64> = 0..500;
const MOST_SHOWN: usize = 3;

/// Those that `SEEDS` gives, or else the usual ones.
fn seeds(usual: Range<u64>) -> Range<u64> {
    std::env::var("SEEDS").map_or(usual, |given| {
        let (first, end) = given.split_once("..").expect("SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    })
}

fn recording() -> Recording {
    Recording::of("random", &RECORDED.map(|seed| script(seed).source).collect::<String>())
}

/// Compares each program with what is `wanted` of it, which may be abridged. That is given what was found.
fn check(seeds: Range<u64>, mut wanted: impl FnMut(u64, &str) -> Option<String>, run: fn(Script) -> Vec<String>) {
    let mut failed = Vec::new();
    for seed in seeds {
        let found = catch_unwind(|| run(script(seed)).concat()).unwrap_or("panics".into());
        let Some(wanted) = wanted(seed, &found) else { continue };
        if abridged(&found) != abridged(&wanted) {
            let source = if failed.len() < MOST_SHOWN { script(seed).source } else { String::new() };
            println!("seed {seed}\n{source}{}", difference(&wanted, &found));
            failed.push(seed);
        }
    }
    assert!(failed.is_empty(), "seeds {failed:?}");
}

fn check_recorded(seeds: Range<u64>, run: fn(Script) -> Vec<String>) {
    let results = recording().read();
    check(seeds, |seed, _| Some(results[seed as usize].clone()), run);
}

#[test]
fn unoptimised_builds_agree_with_the_recording() {
    check_recorded(RECORDED, |script| compiled(&script, Optimisation::None));
}

#[test]
fn small_builds_agree_with_the_recording() {
    check_recorded(RECORDED, |script| compiled(&script, Optimisation::Size));
}

#[test]
fn fast_builds_agree_with_the_recording() {
    check_recorded(RECORDED, |script| compiled(&script, Optimisation::Speed));
}

/// An array that takes all the room sends the strings to video memory, and idle lines send the code to overlays.
fn crowded(mut script: Script) -> Script {
    script.source += "50 DIM BIG(1150),BIG$(60):: IF LEN(STR$(U))=9 THEN INPUT BIG(U),BIG$(U),U :: GOSUB 1000\n";
    for line in 1000..1200 {
        script.source += &format!("{line} IF U+U=1 THEN PRINT \"{}\"\n", "IDLE ".repeat(20));
    }
    script
}

/// An array of integers, which has to stay in CPU memory, sends most of the program's own lines to short overlays.
fn cramped(mut script: Script) -> Script {
    let with_array = |top: usize| {
        format!("{}50 DIM BIG({top}):: IF LEN(STR$(U))=9 THEN BIG(U)=1 :: PRINT BIG(U+1)\n", script.source)
    };
    let memory = compile(with_array(9).as_bytes(), &at_level(Optimisation::Size)).memory;
    let taken = memory.threaded / 2 + memory.runtime + memory.variables + memory.stack;
    // Overlays bring more of the runtime with them.
    let fits = |source: &String| {
        let report = &mut Report::default();
        xbcompiler::compile(&forms::read(source.as_bytes(), report), &Options::default(), report).is_some()
    };
    let tops = (0..=(32_700 - taken).min(22_000) / 2).rev().step_by(250);
    script.source = tops.map(with_array).find(fits).unwrap();
    script
}

#[test]
fn crowded_builds_agree_with_the_recording() {
    check_recorded(0..20, |script| {
        let script = crowded(script);
        let built = compile(script.source.as_bytes(), &Options::default());
        assert!(built.overlay_count > 0 && built.symbols.contains_key("FAR_SET"), "{:?}", built.memory);
        assert!(built.losses.diagnostics().iter().all(|loss| !loss.message.contains("MEMORY FULL")));
        compiled(&script, Optimisation::Speed)
    });
}

/// Each has a statement that fails in a line that is partly native, and partly cold.
#[test]
fn a_handler_goes_on_at_the_right_statement_in_a_crowded_build() {
    for seed in [36_126, 36_605] {
        let [alone, padded] = [script(seed), crowded(script(seed))].map(|it| compiled(&it, Optimisation::Speed));
        assert_eq!(alone, padded, "seed {seed}");
    }
}

#[test]
fn cramped_builds_agree_with_the_recording() {
    check_recorded(24..30, |script| {
        let script = cramped(script);
        let built = compile(script.source.as_bytes(), &Options::default());
        assert!(built.overlay_count > 3, "{:?}", built.memory);
        compiled(&script, Optimisation::Speed)
    });
}

#[test]
#[ignore = "needs TI's ROMs"]
fn record() {
    let mut interpreter = Interpreter::boot(false);
    let results: Vec<_> = RECORDED.map(|seed| interpreter.run(&script(seed)).concat()).collect();
    if std::env::var_os("RECORD").is_some() {
        recording().write(&results);
    }
    assert_eq!(recording().read(), results.iter().map(|result| abridged(result)).collect::<Vec<_>>());
}

/// `SEEDS=17..18` chooses others. `PAD=crowded`, `cramped` or `banks` fills the memory of the compiled ones.
#[test]
#[ignore = "needs TI's ROMs"]
fn fresh_programs_agree_with_the_interpreter() {
    let mut interpreter = Interpreter::boot(false);
    let mut excused: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
    let wanted = |seed, found: &str| {
        let wanted = interpreter.run(&script(seed)).concat();
        if wanted != found
            && let Some(fault) = faults::met(&mut interpreter, &script(seed), found)
        {
            excused.entry(fault).or_default().push(seed);
            return None;
        }
        Some(wanted)
    };
    let run: fn(Script) -> Vec<String> = match std::env::var("PAD").as_deref() {
        Ok("crowded") => |script| compiled(&crowded(script), Optimisation::Speed),
        Ok("cramped") => |script| compiled(&cramped(script), Optimisation::Speed),
        Ok("banks") => banks::in_banks,
        Ok(other) => panic!("PAD is crowded, cramped or banks, not {other}"),
        Err(_) => |script| compiled(&script, Optimisation::Speed),
    };
    check(seeds(RECORDED.end..RECORDED.end + 5000), wanted, run);
    for (fault, seeds) in excused {
        println!("{} differed by a bug of XB's, {fault}: seeds {seeds:?}", seeds.len());
    }
}
