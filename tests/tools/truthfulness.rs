//! The debugger shows the same lines, callers and values in optimised code as in plain, and backwards as forwards.

use std::path::{Path, PathBuf};

use xb99::debug::{Debugger, Stop, Stride};
use xb99::run::Machine;
use xbcompiler::{Optimisation, Options};

use crate::harness::Folder;

/// Inlined and real calls, a jump that goes nowhere, and a variable that outgrows its register.
const LOOPS: &str = "100 DIM A(20)
110 FOR I=1 TO 12
120 GOSUB 300
130 GOTO 140
140 D=3 :: GOSUB 400 :: A(I)=T
150 CALL TWICE(T,T)
160 IF I=9 THEN 180
170 W=W+5000 :: CALL HCHAR(1,I,65)
180 NEXT I
190 END
300 T=T+I :: GOSUB 320
310 RETURN
320 U=U+T :: RETURN
400 IF D=0 THEN RETURN
410 D=D-1 :: GOSUB 400
420 RETURN
500 SUB TWICE(P,Q)
510 P=Q+1
520 SUBEND
";

fn start(path: &Path, optimisation: Optimisation) -> Debugger {
    Debugger::start(path, Options { optimisation, ..Options::default() }, &Machine::default()).unwrap()
}

fn step(debugger: &mut Debugger) -> Stop {
    let mut motion = debugger.motion(Stride::Into, None).unwrap();
    std::iter::repeat_with(|| debugger.advance(&mut motion).unwrap()).flatten().next().unwrap()
}

fn state(debugger: &Debugger) -> String {
    let view = debugger.view();
    let homes = debugger.map.homes(view.line());
    let known = homes.iter().filter_map(|home| Some(format!("{}={}", home.name, view.value_of(home).ok()?)));
    format!("{:?} {}", view.frames(), known.collect::<Vec<_>>().join(" "))
}

/// The state before each of the first lines, and how many of those were native.
fn trace(debugger: &mut Debugger, lines: usize) -> (Vec<String>, usize) {
    let (mut states, mut native) = (vec![state(debugger)], 0);
    while states.len() < lines && step(debugger) == Stop::Step {
        states.push(state(debugger));
        native += usize::from(debugger.view().is_native());
    }
    (states, native)
}

fn benchmark(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/conformance/bench/{name}.bas"))
}

#[test]
fn native_code_shows_what_plain_code_does() {
    let folder = Folder::with(LOOPS);
    let benchmarks = ["queens", "subs", "strings", "mandel", "game", "sort"].map(benchmark);
    for path in [folder.path("game.bas")].iter().chain(&benchmarks) {
        let (plain, _) = trace(&mut start(path, Optimisation::None), 600);
        let (fast, native) = trace(&mut start(path, Optimisation::Speed), 600);
        assert!(native > 20, "{} has only {native} native lines", path.display());
        plain.iter().zip(&fast).for_each(|(plain, fast)| assert_eq!(plain, fast, "{}", path.display()));
        assert_eq!(plain.len(), fast.len());
    }
}

#[test]
fn stepping_back_passes_through_the_same_states() {
    let folder = Folder::with(LOOPS);
    // The second lasts for several checkpoints.
    for (path, lines) in [(folder.path("game.bas"), 150), (benchmark("trig"), 80)] {
        for level in [Optimisation::None, Optimisation::Speed] {
            let mut debugger = start(&path, level);
            let (states, _) = trace(&mut debugger, lines);
            for expected in states.iter().rev().skip(1) {
                debugger.go_back(Stride::Into).unwrap();
                assert_eq!(state(&debugger), *expected);
            }
            assert_eq!(debugger.go_back(Stride::Into).unwrap(), Stop::Beginning);
            assert_eq!(trace(&mut debugger, lines).0, states);
        }
    }
}
