//! `xb99 debug`: a debugger for the lines and variables of a compiled program, forwards and backwards.

mod prompt;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use anyhow::{Context, Result};
use disks::Name;
use prompt::Prompt;
use workbench::debug::{Debugger, Request, Stop, Stride, interpret};
use workbench::seconds;

use crate::compiler::CompilerArgs;
use crate::host::Host;
use crate::host_file::print;
use crate::interrupt;
use crate::run::{Machine, Terminal, open_monitor};

/// How often the window is seen to while the program is stopped.
pub(crate) const IDLE_TICK: Duration = Duration::from_millis(30);

#[derive(Clone, clap::Args)]
#[command(after_help = "Examples:
  xb99 debug game.bas
  xb99 debug game.bas --headless --script find.txt
At the prompt, `help` lists the commands.")]
pub struct Args {
    /// A BASIC program in any form
    pub file: PathBuf,
    /// No window, full speed. `type` gives the program its keys
    #[arg(long)]
    pub headless: bool,
    /// Obey the commands in this file and end, at the first one that fails if any does
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Without a window, pause a command that has run for this many emulated seconds
    #[arg(long, value_name = "SECONDS", default_value_t = 600.0, value_parser = seconds)]
    pub limit: f64,
    #[command(flatten)]
    pub machine: Machine,
    #[command(flatten)]
    pub compiler: CompilerArgs,
}

impl Args {
    fn debugger(&self) -> Result<Debugger> {
        let mut settings = self.compiler.settings();
        let script = self.script.as_ref().and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
        if script.lines().any(|row| row.split_whitespace().next() == Some("set")) {
            settings.choices.optimisation.get_or_insert(xbcompiler::Optimisation::None);
        }
        settings.is_for_debugging = settings.choices.optimisation.is_some();
        settings.is_debug_build = true;
        let mut debugger = Debugger::start(&Host, &self.machine.launch(Some(&self.file), &settings, !self.headless)?)?;
        debugger.session.front_end = Box::new(Terminal::default());
        Ok(debugger)
    }

    pub fn start(&self) -> Result<Debugger> {
        self.machine.destinations(Some(&self.file), &[])?;
        let mut debugger = self.debugger()?;
        debugger.monitor = (!self.headless).then(|| open_monitor(&self.machine.bindings)).transpose()?;
        Ok(debugger)
    }

    /// Starts the file as it is now, with the same window and points.
    pub fn restart(&self, debugger: &mut Debugger) -> Result<()> {
        debugger.session.finish()?;
        let old = std::mem::replace(debugger, self.debugger()?);
        (debugger.points, debugger.monitor) = (old.points, old.monitor);
        Ok(())
    }

    pub fn time_limit(&self) -> Option<f64> {
        self.headless.then_some(self.limit)
    }
}

struct Conversation<'a> {
    args: &'a Args,
    debugger: Debugger,
    frame: usize,
    /// The program that the last stop was in.
    program: Name,
    /// What an empty line repeats.
    last_step: String,
    /// Set by Ctrl-C at a terminal.
    pause: Arc<AtomicBool>,
}

pub fn run(args: &Args) -> Result<()> {
    let script =
        |path: &PathBuf| std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()));
    let script = args.script.as_ref().map(script).transpose()?;
    let debugger = args.start()?;
    let (program, last_step, pause) = (debugger.view().program(), String::new(), Arc::default());
    let mut conversation = Conversation { args, debugger, frame: 0, program, last_step, pause };
    conversation.show(&Stop::Step, Stride::Into)?;
    let outcome = match script {
        Some(script) => conversation.follow(&script),
        None => conversation.listen(),
    };
    let finished = conversation.debugger.session.finish();
    outcome.and(finished)
}

/// Gives what to tell the user.
pub(crate) fn save_picture(debugger: &mut Debugger, path: &Path, png: &[u8]) -> Result<String> {
    debugger.session.front_end.save_picture(path, png)?;
    Ok(format!("Wrote {}\n", path.display()))
}

impl Conversation<'_> {
    fn follow(&mut self, script: &str) -> Result<()> {
        interrupt::catch(None)?;
        for (command, row) in script.lines().zip(1..).filter(|(command, _)| !command.trim().is_empty()) {
            print(&format!("> {command}\n"))?;
            if !self.obey(command).with_context(|| format!("in row {row} of the script"))? {
                break;
            }
        }
        Ok(())
    }

    fn listen(&mut self) -> Result<()> {
        let prompt = Prompt::open()?;
        interrupt::catch(prompt.is_interactive.then(|| self.pause.clone()))?;
        prompt.ask();
        loop {
            interrupt::check()?;
            let command = match prompt.lines.recv_timeout(IDLE_TICK) {
                Ok(command) if command.trim().is_empty() => self.last_step.clone(),
                Ok(command) => command,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                Err(RecvTimeoutError::Timeout) => {
                    // The reader has the terminal in its own mode, so the session goes on without the window.
                    if !self.debugger.idle()? {
                        self.debugger.monitor = None;
                    }
                    continue;
                }
            };
            match self.obey(&command) {
                Ok(false) => return Ok(()),
                Ok(true) => {}
                Err(error) if interrupt::check().is_err() => return Err(error),
                Err(error) => eprintln!("error: {error:#}"),
            }
            prompt.ask();
        }
    }

    /// Whether to go on.
    fn obey(&mut self, command: &str) -> Result<bool> {
        if command.is_empty() || command.trim_start().starts_with('#') {
            return Ok(true);
        }
        let (stop, stride) = match interpret(&mut self.debugger, &mut self.frame, command)? {
            Request::Show(text) => return print(&text).map(|()| true),
            Request::Picture(path, png) => {
                return print(&save_picture(&mut self.debugger, &path, &png)?).map(|()| true);
            }
            Request::Quit => return Ok(false),
            Request::Restart => {
                return self.args.restart(&mut self.debugger).and_then(|()| self.show(&Stop::Step, Stride::Into));
            }
            Request::Backward(stride) => (self.debugger.go_back(stride)?, stride),
            Request::Forward(stride, seconds) => (self.go_forward(stride, seconds)?, stride),
        };
        self.last_step = command.into();
        self.show(&stop, stride)
    }

    fn go_forward(&mut self, stride: Stride, seconds: Option<f64>) -> Result<Stop> {
        let limit = self.debugger.monitor.is_none().then_some(self.args.limit);
        let mut motion = self.debugger.motion(stride, seconds.or(limit))?;
        self.pause.store(false, Ordering::Relaxed);
        loop {
            if self.pause.load(Ordering::Relaxed) {
                self.debugger.pause(&mut motion, Stop::Paused);
            }
            if let Some(stop) = self.debugger.advance(&mut motion)? {
                return Ok(stop);
            }
        }
    }

    /// Says where the program has stopped, and gives whether to go on.
    fn show(&mut self, stop: &Stop, stride: Stride) -> Result<bool> {
        self.frame = 0;
        let (debugger, mut text) = (&self.debugger, format!("{stop}\n").trim_start().to_string());
        if !matches!(stop, Stop::Gone | Stop::WindowClosed) {
            let view = debugger.view();
            if std::mem::replace(&mut self.program, view.program()) != view.program() {
                text += &format!("In {}, from {}\n", view.program(), view.map.part.source.path.display());
            }
            text +=
                &format!("{} {}\n", if view.is_before_line() { "=>" } else { "in" }, view.map.line_text(view.line()));
        }
        if stride == Stride::Instruction {
            text += &debugger.disassembly(debugger.session.console.cpu.pc, 1);
        }
        print(&text).map(|()| *stop != Stop::WindowClosed)
    }
}
