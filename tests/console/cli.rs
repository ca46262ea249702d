//! `xb99 run` and `xb99 roms`, as processes.

use std::fs;

use assert_cmd::Command;
use tempfile::TempDir;

use crate::harness::ea5;
use crate::menus::{disk_of, greeter};

/// Marks its start, sounds 440 Hz, and marks its stop 1,000 turns of a loop later.
const BEEP: &str = " LI R1,B\n LI R2,4\nS MOVB *R1+,@>8400\n DEC R2\n JNE S\n LI R2,1000\nP DEC R2\n JNE P\n MOVB *R1,@>8400\n\
                    \x20JMP $\nB BYTE 222,>8E,>0F,>90,221";

pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, bytes)| fs::write(folder.0.path().join(name), bytes).unwrap());
        folder
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// What it prints if it succeeds, and its complaint if not.
    pub fn xb99(&self, line: &str) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xb99"));
        command.current_dir(self.0.path()).args(line.split(' '));
        let output = command.env("SDL_VIDEODRIVER", "none").output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }
}

#[test]
fn machine_code_runs_from_loose_files_and_from_a_disk() {
    let [first, second] = greeter();
    let disk = disk_of(&[("HI1", &first), ("HI2", &second)]);
    let folder = Folder::with(&[("hi1.bin", &first), ("hi2.bin", &second), ("hi.dsk", &disk), ("ALONE1", &first)]);
    for file in ["hi1.bin", "hi.dsk"] {
        assert_eq!(folder.xb99(&format!("run --headless {file}")), Ok(format!("HELLO{}", "\n".repeat(24))));
    }
    assert!(folder.xb99("run --headless ALONE1").unwrap_err().contains("goes on in another file: ALONE2"));
}

#[test]
fn the_marks_give_cycles_and_the_state_has_the_sound() {
    let folder = Folder::with(&[("BEEP", &ea5(BEEP))]);
    assert_eq!(folder.xb99("run --headless BEEP --do done --state state.json"), Ok("cycles 28430\n".into()));
    let state: serde_json::Value = serde_json::from_slice(&folder.read("state.json")).unwrap();
    assert_eq!((&state["cycles"], &state["sound"][2][1]), (&28430.into(), &0x90.into()));
}

#[test]
fn recordings_last_as_long_as_the_run() {
    let folder = Folder::with(&[("BEEP", &ea5(BEEP))]);
    folder.xb99("run --headless BEEP --do frames:120 --wav a.wav --gif a.gif --do png:a.png").unwrap();
    let (wav, gif) = (folder.read("a.wav"), folder.read("a.gif"));
    let samples: Vec<i16> = hound::WavReader::new(&wav[..]).unwrap().samples().flatten().collect();
    assert!(samples.len().abs_diff(120 * 736) < 50);
    assert_eq!(samples[44_100..88_200].windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count(), 440);
    let frames = gif::Decoder::new(&gif[..]).unwrap().into_iter();
    assert_eq!(frames.map(|frame| frame.unwrap().delay).sum::<u16>(), 200);
    assert_eq!(png::Decoder::new(&folder.read("a.png")[..]).read_info().unwrap().info().size(), (256, 192));
}

#[test]
fn a_state_is_saved_and_resumed() {
    let folder = Folder::with(&[("BAD", b"junk")]);
    folder.xb99("run --headless --do boot:1 --do sleep:1 --do save:menu.state").unwrap();
    assert!(folder.xb99("run --headless --resume menu.state --do screen").unwrap().contains("PROGRAMS ON DSK1"));
    assert_eq!(
        folder.xb99("run --headless --resume BAD"),
        Err("error: cannot load BAD: it is not a saved state\n".into())
    );
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::with(&[("cut.dsk", &disk_of(&[])[..9000]), ("good.dsk", &disk_of(&[]))]);
    let cases = [
        ("run", "--headless runs without one"),
        ("run --headless --do wait:NEVER --limit 2", "no end of step `wait` in 2 s"),
        ("run --headless --do jump:3", "the steps are boot:N"),
        ("run --headless --do type:é", "keyboard has no 'é'"),
        ("run --headless --disk cut.dsk", "cannot use cut.dsk as a disk: it is cut short"),
        ("run --headless --disk good.dsk --disk ./good.dsk", "only one drive"),
        ("run --headless --roms .", "there is no 994AROM.BIN in ."),
    ];
    for (line, expected) in cases {
        let complaint = folder.xb99(line).unwrap_err();
        assert!(complaint.contains(expected), "{line}: {complaint}");
    }
}

#[test]
fn exported_firmware_runs_and_replaces_no_other() {
    let folder = Folder::with(&[("994AROM.BIN", b"precious")]);
    assert!(folder.xb99("roms export .").unwrap_err().contains("--force"));
    assert_eq!(folder.read("994AROM.BIN"), b"precious");
    folder.xb99("roms export open").unwrap();
    assert!(folder.xb99("run --headless --roms open").unwrap().contains("PRESS ANY KEY"));
}
