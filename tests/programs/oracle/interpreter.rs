//! TI's interpreter on our console. `TI_ROMS` names a folder with the console's ROMs and extended_basic.rpk, and
//! `XB256` the TIFILES program that loads that package.

use std::fs;
use std::path::PathBuf;

use disks::{Disk, Folder, Name};
use emu::{CYCLES_PER_SECOND, Chord, Console, Keyboard, Snapshot};
use tempfile::TempDir;
use xb99::run::{Machine, Session, Step};
use xbcompiler::diagnostic::Report;
use xbcompiler::forms;

use super::watch::{Script, watch};

/// Too few cycles for the interpreter to reach video memory after a mark.
const SLICE: u64 = 1000;
/// Time enough to load a program and look it over.
const LOADING: u64 = 60 * CYCLES_PER_SECOND;
const PROMPT_CELL: usize = 23 * 32 + 1;
const PROMPT: u8 = b'>' + 96;
const RUN_FLAG: u16 = 0x8344;

pub struct Interpreter {
    console: Console,
    /// With the command that runs the program typed, all but its ENTER.
    ready: Snapshot,
    files: TempDir,
    programs: TempDir,
}

fn path_in(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("this test needs {variable}")).into()
}

impl Interpreter {
    pub fn boot(with_xb256: bool) -> Interpreter {
        let (roms, files, programs) = (path_in("TI_ROMS"), TempDir::new().unwrap(), TempDir::new().unwrap());
        let (cart, disks) = (Some(roms.join("extended_basic.rpk")), vec![files.path().into(), programs.path().into()]);
        let mut session =
            Session::new(Machine { roms: Some(roms), cart, disks, ..Machine::default() }.build().unwrap());
        let mut steps = vec!["boot:2", "wait:READY", "sleep:1"];
        if with_xb256 {
            fs::copy(path_in("XB256"), programs.path().join("XB256")).unwrap();
            steps.extend(["type:RUN \"DSK2.XB256\"\n", "sleep:15", "type:\n", "sleep:2"]);
        } else {
            steps.extend(["type:CALL INIT\n", "sleep:3"]);
        }
        steps.push("type:RUN \"DSK2.PROGRAM\"");
        session.set_limit(100.0);
        session.steps(&steps.iter().map(|step| step.parse().unwrap()).collect::<Vec<Step>>()).unwrap();
        Interpreter { ready: session.console.snapshot(), console: session.console, files, programs }
    }

    /// What each case of the program does.
    pub fn run(&mut self, script: &Script) -> Vec<String> {
        // First, since it writes out the files that the last program left open.
        let console = &mut self.console;
        console.restore(&self.ready).unwrap();
        let tokens = forms::read(script.source.as_bytes(), &mut Report::default()).tokens;
        let file = forms::save(&tokens, &[], forms::SaveAs::Program).unwrap();
        Folder::open(self.programs.path()).unwrap().write(&Name::new(b"PROGRAM").unwrap(), &file).unwrap();
        for file in fs::read_dir(self.files.path()).unwrap() {
            fs::remove_file(file.unwrap().path()).unwrap();
        }
        console.set_keyboard(Keyboard::holding(Chord::for_char('\n').unwrap().keys(), false));
        (0..4).for_each(|_| console.run_frame());
        console.set_keyboard(Keyboard::default());
        let (deadline, mut has_started) = (console.now() + LOADING, false);
        watch(script, console, self.files.path(), |console| {
            console.run_until(console.now() + SLICE);
            // The flag is also clear while a warning is printed.
            let is_running = console.board.peek(RUN_FLAG) == 0xFF;
            has_started |= is_running || console.now() > deadline;
            is_running || !has_started || console.board.vdp().vram()[PROMPT_CELL] != PROMPT
        })
    }
}
