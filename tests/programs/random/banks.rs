//! Programs whose arrays leave so little CPU memory that their code, native too, runs in a cartridge's banks.

use xbcompiler::diagnostic::Report;
use xbcompiler::{Compiled, Optimisation, Options, Pace, forms};

use super::{arrays, check_recorded, games, seeds};
use crate::harness::{at_level, compile, start};
use crate::oracle::{Script, watched};

/// With the largest arrays of integers that leave it its room.
fn squeezed(source: &str) -> Compiled {
    let options = Options { is_for_cartridge: true, pace: Some(Pace::Off), ..Options::default() };
    let with_arrays = |bytes: usize| {
        let [a, b, c] = [bytes / 3, bytes / 12, bytes / 12];
        format!(
            "{source}50 DIM BIG({a}),BIG2({b}),BIG3({c})\n\
             51 CALL GCHAR(1,1,U_):: IF U_=1 THEN BIG(U_),BIG2(U_),BIG3(U_)=1 :: U_=BIG(U_+1)+BIG2(U_+1)+BIG3(U_+1):: PRINT U_\n"
        )
    };
    let memory =
        compile(with_arrays(120).as_bytes(), &Options { optimisation: Optimisation::Size, ..options.clone() }).memory;
    let built = |bytes: usize| {
        let report = &mut Report::default();
        xbcompiler::compile(&forms::read(with_arrays(bytes).as_bytes(), report), &options, report)
            .filter(|it| it.is_whole)
    };
    let most = 32_400 - memory.runtime - memory.variables - memory.stack;
    (120..=most).rev().step_by(200).find_map(built).unwrap()
}

pub fn in_banks(script: Script) -> Vec<String> {
    watched(&script, &squeezed(&script.source))
}

#[test]
fn builds_in_banks_agree_with_the_recording() {
    check_recorded(30..50, in_banks);
}

#[test]
fn native_code_in_banks_agrees_with_unoptimised_builds() {
    let (seeds, mut native) = (seeds(0..15), 0);
    for seed in seeds.clone() {
        for source in [arrays::source(seed), games::source(seed)] {
            let plain = compile(source.as_bytes(), &Options { pace: Some(Pace::Off), ..at_level(Optimisation::None) });
            let banked = squeezed(&source);
            native += u64::from(banked.memory.native_in_banks > 0);
            let [plain, banked] = [plain, banked].map(|compiled| {
                let mut session = start(&compiled, &Default::default());
                (session.run_to_end().unwrap(), session.screen())
            });
            assert!(plain == banked, "seed {seed}\n{source}\nunoptimised:\n{}\nin banks:\n{}", plain.1, banked.1);
        }
    }
    assert!(native >= (seeds.end - seeds.start) / 2, "{native}");
}

#[test]
fn the_break_key_stops_native_code_in_banks_at_its_line() {
    let sums: String =
        (1..40).map(|n| format!("{} H=(H*3+{n})AND 4095 :: CALL HCHAR(1,1,H AND 7)\n", 110 + n)).collect();
    let compiled = squeezed(&format!("100 PRINT \"RUNNING\"\n{sums}150 GOTO 111\n"));
    assert!(compiled.memory.native_in_banks > 0);
    let mut session = start(&compiled, &Default::default());
    session.steps(&["wait:RUNNING", "sleep:1", "hold:fctn+4", "wait:IN 1"].map(|step| step.parse().unwrap())).unwrap();
    let line = session.screen().split_once("BREAKPOINT IN ").unwrap().1[..3].parse().unwrap();
    assert!((111..=150).contains(&line), "{line}");
}
