//! Times a program's samples on TI's ROMs, by the marks that it sends to the sound chip.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use emu::CYCLES_PER_SECOND;
use xbcompiler::builtins::Machine;

use crate::programs::Program;

const MARK: u8 = 0x9E;

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from)
}

fn xb99(arguments: &[&str], folder: &Path) -> Result<String> {
    let output = Command::new(env!("CARGO_BIN_EXE_xb99")).args(arguments).current_dir(folder).output()?;
    let [out, error] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    ensure!(output.status.success(), "xb99 {arguments:?}:\n{out}{error}");
    Ok(out)
}

/// The cycles of each sample. `None` without something that the program needs.
pub fn time(program: &Program, machine: Machine) -> Result<Option<Vec<f64>>> {
    let roms = std::path::absolute(path_in("TI_ROMS").context("TI_ROMS is not set")?)?;
    let (scratch, name) = (tempfile::tempdir()?, format!("T{}", program.number));
    let (folder, cartridge) = (scratch.path(), roms.join("extended_basic.rpk"));
    fs::create_dir(folder.join("disk"))?;
    fs::create_dir(folder.join("roms"))?;
    // With no disk controller's ROM, the disk takes no time.
    for rom in ["994AROM.BIN", "994AGROM.BIN"] {
        fs::copy(roms.join(rom), folder.join("roms").join(rom))?;
    }
    fs::write(folder.join("t.bas"), &program.text)?;
    xb99(&["list", "t.bas", "--format", "program", "-o", &format!("disk/{name}")], folder)?;

    let mut arguments = vec!["run", "--headless", "--roms", "roms", "--limit", "3000", "--state", "state.json"];
    let mut steps: Vec<String> = Vec::new();
    let compiled = path_in("JUWEL7_WORK").map(|work| work.join(format!("{name}-E")));
    match (machine, &compiled) {
        (Machine::Juwel7, None) => return Ok(None),
        (Machine::Juwel7, Some(compiled)) => {
            fs::copy(folder.join("disk").join(&name), compiled.with_file_name(&name))?;
            if !compiled.exists() {
                return Ok(None);
            }
            arguments.push(compiled.to_str().context("a plain path")?);
        }
        (Machine::TiBasic, _) => steps.push("boot:1".into()),
        (Machine::ExtendedBasic, _) => {
            arguments.extend(["--cart", cartridge.to_str().context("a plain path")?]);
            steps.push("boot:2".into());
        }
    }
    if machine != Machine::Juwel7 {
        arguments.extend(["--disk", "disk"]);
        steps.extend(["wait:READY", "sleep:1"].map(String::from));
        let preparing: &[&str] = match program.package {
            Some(_) => &["type:RUN \"DSK1.PACKAGE\"\n", "sleep:8", "type:\n", "sleep:2"],
            None if machine == Machine::ExtendedBasic => &["type:CALL INIT\n", "sleep:1"],
            None => &[],
        };
        if let Some(package) = program.package {
            let Some(loader) = path_in(package) else { return Ok(None) };
            fs::copy(loader, folder.join("disk/PACKAGE"))?;
        }
        steps.extend(preparing.iter().map(|&step| step.into()));
        steps.extend([format!("type:OLD DSK1.{name}\n"), "sleep:20".into(), "type:RUN\n".into()]);
    }
    steps.extend([format!("sleep:{}", 30 + 6 * program.samples.len()), "screen".into()]);
    arguments.extend(steps.iter().flat_map(|step| ["--do", step]));
    let screen = xb99(&arguments, folder)?;

    let mut state: serde_json::Value = serde_json::from_slice(&fs::read(folder.join("state.json"))?)?;
    let sound: Vec<(f64, u8)> = serde_json::from_value(state["sound"].take())?;
    let marks: Vec<f64> = sound.iter().filter(|(_, byte)| *byte == MARK).map(|(seconds, _)| *seconds).collect();
    ensure!(marks.len() == program.samples.len() + 1, "{} marks from\n{}{screen}", marks.len(), program.text);
    Ok(Some(marks.windows(2).map(|pair| (pair[1] - pair[0]) * CYCLES_PER_SECOND as f64).collect()))
}
