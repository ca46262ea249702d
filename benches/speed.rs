//! Emulated seconds a second, with every frame drawn and voiced, beside MAME's in the same run.
//!
//!     cargo bench --bench speed -- [CARTRIDGE]...
//!
//! With `TI_ROMS` set it uses TI's firmware, and also times a loop in the `extended_basic.rpk` there.
//! MAME is timed if `MAME_DRIVER` names a script that runs it: `--roms DIR --cart FILE`, then steps as for `--do`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

const XB99: &str = env!("CARGO_BIN_EXE_xb99");
const SECONDS: u32 = 60;
const FRAMES_PER_SECOND: f64 = 59.92;
const XB_LOOP: [&str; 3] = ["wait:READY", "sleep:1", "type:FOR I=1 TO 1E9::A=A+SQR(I)::PRINT A;::NEXT I\\n"];

/// The best of some runs, in seconds.
fn time(command: &mut Command, runs: usize) -> Option<f64> {
    let run = |_| {
        let start = Instant::now();
        command.output().ok().filter(|output| output.status.success()).map(|_| start.elapsed().as_secs_f64())
    };
    (0..runs).map(run).collect::<Option<Vec<_>>>()?.into_iter().reduce(f64::min)
}

/// Start-up and the first steps are timed by themselves and taken off, for both emulators.
fn speed(runs: usize, command: impl Fn(u32) -> Command) -> Option<f64> {
    Some(f64::from(SECONDS) / (time(&mut command(SECONDS), runs)? - time(&mut command(0), runs)?))
}

fn compare(cartridge: &Path, steps: &[&str], roms: &Path) {
    let machine: [OsString; 4] = ["--roms".into(), roms.into(), "--cart".into(), cartridge.into()];
    let steps = [&["boot:2"], steps].concat();
    let ours = speed(9, |seconds| {
        let frames = format!("frames:{:.0}", f64::from(seconds) * FRAMES_PER_SECOND);
        let mut command = Command::new(XB99);
        command.args(["run", "--headless"]).args(&machine);
        command.args(steps.iter().chain([&frames.as_str()]).flat_map(|step| ["--do", step]));
        command
    });
    let ours = ours.expect("xb99 runs the cartridge");
    let mames = std::env::var_os("MAME_DRIVER").and_then(|driver| {
        speed(2, |seconds| {
            let mut command = Command::new(&driver);
            command.args(&machine).args(&steps).arg(format!("sleep:{seconds}"));
            command
        })
    });
    let beside = mames.map_or("no MAME".into(), |mames| format!("MAME {mames:5.1}x, ratio {:3.0}", ours / mames));
    println!("{:24} xb99 {ours:5.0}x, {beside}", cartridge.file_name().unwrap_or_default().display());
}

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let (busy, small) = (folder.path().join("busy8.bin"), folder.path().join("SMALL"));
    std::fs::write(&busy, tms9900::asm::assemble(include_str!("busy.a99"))?.image().1)?;
    xb99::roms::run(&xb99::roms::Command::Export { dir: folder.path().into(), force: false })?;
    let ti_roms = std::env::var_os("TI_ROMS").map(PathBuf::from);
    let roms = ti_roms.as_deref().unwrap_or(folder.path());

    compare(&busy, &[], roms);
    if ti_roms.is_some() {
        compare(&roms.join("extended_basic.rpk"), &XB_LOOP, roms);
    }
    for cartridge in std::env::args_os().skip(1).filter(|argument| argument != "--bench") {
        compare(Path::new(&cartridge), &["sleep:20"], roms);
    }
    std::fs::write(&small, [0, 0, 0, 8, 0xA0, 0, 0x10, 0xFF])?;
    if let Some(seconds) = time(Command::new(XB99).args(["run", "--headless"]).arg(&small), 9) {
        println!("a program that stops at once: {:.1} ms", 1000.0 * seconds);
    }
    Ok(())
}
