//! The debugger shows the same lines, callers and values in optimised code as in plain, and backwards as forwards.

use std::path::{Path, PathBuf};

use workbench::debug::{Debugger, Stop, Stride};
use xb99::compiler::CompilerArgs;
use xb99::host::Host;
use xb99::run::Machine;
use xbcompiler::Optimisation;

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

fn start(path: &Path, opt: Optimisation) -> Debugger {
    let mut settings = CompilerArgs { opt: Some(opt), ..CompilerArgs::default() }.settings();
    settings.is_for_debugging = true;
    Debugger::start(&Host, &Machine::default().launch(Some(path), &settings, false).unwrap()).unwrap()
}

fn start_as_shipped(path: &Path) -> Debugger {
    Debugger::start(&Host, &Machine::default().launch(Some(path), &CompilerArgs::default().settings(), false).unwrap())
        .unwrap()
}

fn step(debugger: &mut Debugger) -> Stop {
    let mut motion = debugger.motion(Stride::Into, None).unwrap();
    std::iter::repeat_with(|| debugger.advance(&mut motion).unwrap()).flatten().next().unwrap()
}

fn state(debugger: &Debugger) -> String {
    let view = debugger.view();
    let homes = debugger.map().homes(view.line());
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

/// It has no stop at a line that needs no code.
#[test]
fn shipped_code_shows_only_states_that_plain_code_has() {
    let fractions = "100 !XB99 --pace off\n110 FOR I=1 TO 60\n120 V=V+.25\n130 Y=Y+V :: IF Y>90 THEN V=-V\n\
        140 S=S+I*1000\n150 CALL BUMP(N)\n160 NEXT I\n170 PRINT Y;S;N :: END\n200 SUB BUMP(K)\n210 K=K+2\n220 K=K-1\n230 SUBEND\n";
    for (source, is_scaled) in [(LOOPS, false), (fractions, true)] {
        let folder = Folder::with(source);
        let (plain, _) = trace(&mut start(&folder.path("game.bas"), Optimisation::None), 1000);
        let mut debugger = start_as_shipped(&folder.path("game.bas"));
        assert!(!is_scaled || debugger.map().part.compiled.program.scales.len() == 3);
        let (shipped, native) = trace(&mut debugger, 1000);
        assert!(native > 50 && shipped.len() > plain.len() / 2, "{native} of {}", shipped.len());
        let mut rest = plain.iter();
        shipped.iter().for_each(|state| assert!(rest.any(|plain| plain == state), "{state}"));
    }
}

/// Arrays take the CPU memory, so that native code runs in the cartridge.
#[test]
fn code_in_banks_shows_only_states_that_plain_code_has() {
    let with_arrays = |elements: usize| {
        Folder::with(&format!(
            "50 DIM B({}),C({elements}),E({elements}):: CALL GCHAR(1,1,G):: B(G),C(G),E(G)=G :: G=B(G+1)+C(G+1)+E(G+1)\n{LOOPS}",
            elements * 7 / 2
        ))
    };
    let (plain, _) = trace(&mut start(&with_arrays(99).path("game.bas"), Optimisation::None), 1000);
    let (machine, settings) = (Machine { cartridge: true, ..Machine::default() }, CompilerArgs::default().settings());
    let in_banks = |elements| {
        let launch = machine.launch(Some(&with_arrays(elements).path("game.bas")), &settings, false).unwrap();
        Debugger::start(&Host, &launch).ok().filter(|it| it.map().part.compiled.memory.native_in_banks > 0)
    };
    let (banked, native) = trace(&mut (2480..).step_by(20).find_map(in_banks).unwrap(), 1000);
    assert!(native > 50 && banked.len() > plain.len() / 2, "{native} of {}", banked.len());
    let without_sizes = |state: &String| state.split(')').filter(|it| !it.ends_with("in all")).collect::<String>();
    let mut rest = plain.iter().map(without_sizes);
    banked.iter().map(without_sizes).for_each(|state| assert!(rest.any(|plain| plain == state), "{state}"));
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

/// An array that takes the room sends the strings to video memory, and idle lines send the code to overlays.
#[test]
fn overlays_show_what_resident_code_does() {
    let program = |elements: usize, idle: usize| {
        let mut text =
            format!("1 DIM B({elements}),B$({}):: B(0)=1 :: CALL PEEK(0,Z)\n2 ON ERROR 20000\n", elements / 25);
        for part in (1000..7000).step_by(1000) {
            text += &format!("{part} N$=N$&STR$(K):: K=K+1 :: GOSUB {}\n{} IF Z=0 THEN Z=1\n", part + 1000, part + 1);
            text += &format!("{} IF Z THEN {}\n", part + 2, part + 900);
            text.extend((0..idle).map(|n| format!("{} PRINT \"{n:0120}\"\n", part + 10 + n)));
            text += &format!("{} K=K-1 :: RETURN\n", part + 900);
        }
        text + "7000 CALL HCHAR(0,K,1)\n7005 IF Z=0 THEN INPUT B$(K)\n7010 RETURN\n20000 K=K+10\n20010 RETURN NEXT\n"
    };
    let states = |text: String| {
        let folder = Folder::with(&text);
        let mut debugger = start(&folder.path("game.bas"), Optimisation::None);
        let mut states = Vec::new();
        while !matches!(step(&mut debugger), Stop::Ended { .. }) {
            if debugger.view().line() == 3000 {
                debugger.set("N$", "N$&\"SET\"", 3000).unwrap();
            }
            let (seen, marker) = (state(&debugger), " K=");
            states.push(format!("{:?}{}", debugger.view().frames(), seen.split_once(marker).unwrap().1));
        }
        (states, debugger.map().part.compiled.overlay_count, debugger.map().symbol("FAR_HEAP").is_some())
    };
    let (resident, cut) = (states(program(1, 0)), states(program(1500, 25)));
    assert!(resident.1 == 0 && cut.1 > 2 && cut.2, "{cut:?}");
    assert!(resident.0.iter().any(|state| state.starts_with("[20010, 7000, 6000, 5000,") && state.contains("01SET2")));
    assert_eq!(cut.0, resident.0);
}

#[test]
fn the_debugger_works_expressions_out_as_the_program_does() {
    let expressions = [
        "1/3*3",
        "-A^2",
        "INT(-A/2)",
        "SGN(-A)+ABS(-A)",
        "MAX(A,2)-MIN(A,2)",
        "NOT A",
        "(A AND 5)+(A OR 8)+(A XOR 1)",
        "(A>7)+(A>=7)*2+(A<>7)*4",
        "(A$<\"HEM\")+(A$=\"hello\")",
        "POS(A$,\"L\",4)",
        "POS(A$,\"\",2)",
        "POS(A$,\"O\",9)",
        "LEN(RPT$(A$,51))",
        "ASC(SEG$(A$,2,99))",
        "LEN(SEG$(A$,9,1))",
        "VAL(STR$(A/3))",
        "ASC(CHR$(65.5))",
        "SQR(A*A)",
        "PI*1E20",
        "SIN(PI)",
        "COS(A)+TAN(A)",
        "ATN(A)",
        "EXP(LOG(A+2))",
        "SQR(A)",
        "A^(1/3)",
        "1.1^A",
        "F(F(A))",
    ];
    let lines = expressions.iter().zip(3..).map(|(expression, line)| format!("{line} X={expression}\n"));
    let folder = Folder::with(&format!("1 DEF F(A)=A/4+1\n2 A=7 :: A$=\"HELLO\"\n{}", lines.collect::<String>()));
    let mut debugger = start(&folder.path("game.bas"), Optimisation::None);
    step(&mut debugger);
    for expression in expressions {
        let mut motion = debugger.motion(Stride::Over, None).unwrap();
        while debugger.advance(&mut motion).unwrap().is_none() {}
        let computed = debugger.view().value_of(debugger.map().home("X", 2).unwrap()).unwrap();
        assert_eq!(debugger.set("X", expression, 2).unwrap(), computed, "{expression}");
    }
}
