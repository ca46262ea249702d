//! `xb99 dap`: the debugger, for editors that speak the Debug Adapter Protocol.

mod inspect;
mod wire;

use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use inspect::Inspector;
use serde_json::{Value, json};
use workbench::debug::{Debugger, Motion, Stop, Stride};

use crate::debug::{self, IDLE_TICK};

/// The protocol wants threads, and there is one.
const THREAD: u64 = 1;

/// A launch's `options` are those of `xb99 debug`.
#[derive(Parser)]
#[command(name = "options", no_binary_name = true)]
struct Launch {
    #[command(flatten)]
    args: debug::Args,
}

#[derive(Default)]
struct Adapter {
    output: wire::Output,
    program: Option<(debug::Args, Debugger)>,
    inspector: Inspector,
    motion: Option<Motion>,
    stops_on_entry: bool,
    /// To be sent after the response.
    events: Vec<(&'static str, Value)>,
}

pub fn run() -> Result<()> {
    crate::interrupt::catch(None)?;
    let mut adapter = Adapter::default();
    let outcome = adapter.serve();
    let finished = adapter.program.map_or(Ok(()), |(_, mut debugger)| debugger.session.finish());
    outcome.and(finished)
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsDataBreakpoints": true,
        "supportsEvaluateForHovers": true,
        "supportsRestartRequest": true,
        "supportsSetExpression": true,
        "supportsSetVariable": true,
        "supportsStepBack": true,
        "exceptionBreakpointFilters": [{"filter": "trapped", "label": "Errors that ON ERROR handles", "default": true}],
    })
}

impl Adapter {
    fn serve(&mut self) -> Result<()> {
        let requests = wire::requests();
        loop {
            crate::interrupt::check()?;
            match requests.recv_timeout(if self.motion.is_some() { Duration::ZERO } else { IDLE_TICK }) {
                Ok(request) => {
                    let request = request?;
                    let command = request["command"].as_str().unwrap_or_default();
                    let outcome = self.answer(command, &request["arguments"]);
                    self.output.respond(&request, outcome)?;
                    if command == "disconnect" {
                        return Ok(());
                    }
                }
                Err(RecvTimeoutError::Timeout) => self.tick()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            std::mem::take(&mut self.events).into_iter().try_for_each(|(name, body)| self.output.event(name, body))?;
        }
    }

    fn tick(&mut self) -> Result<()> {
        let stop = match (&mut self.program, &mut self.motion) {
            (Some((_, debugger)), Some(motion)) => debugger.advance(motion)?,
            (Some((_, debugger)), None) => (!debugger.idle()?).then_some(Stop::WindowClosed),
            (None, _) => None,
        };
        stop.into_iter().for_each(|stop| self.announce(&stop));
        Ok(())
    }

    fn announce(&mut self, stop: &Stop) {
        self.motion = None;
        self.inspector.forget();
        let reason = match stop {
            Stop::Step | Stop::Beginning => "step",
            Stop::Breakpoint(_) | Stop::BadCondition(..) => "breakpoint",
            Stop::Watchpoint(..) => "data breakpoint",
            Stop::Error { .. } => "exception",
            Stop::KeyWait | Stop::Loop | Stop::Paused | Stop::OutOfTime => "pause",
            Stop::Ended { .. } | Stop::Gone | Stop::WindowClosed => return self.end(stop),
        };
        if *stop != Stop::Step {
            self.events.push(("output", json!({"category": "console", "output": format!("{stop}\n")})));
        }
        self.events.push(("stopped", json!({"reason": reason, "text": stop.to_string(), "threadId": THREAD})));
    }

    /// The last screen goes to the editor's console, as the window is about to close.
    fn end(&mut self, stop: &Stop) {
        if let Some((_, debugger)) = &mut self.program {
            debugger.monitor = None;
            let screen = format!("{}\n", debugger.session.screen().trim_matches('\n'));
            self.events.push(("output", json!({"category": "stdout", "output": screen})));
        }
        let code = u8::from(*stop == Stop::Ended { has_failed: true });
        self.events.extend([("exited", json!({"exitCode": code})), ("terminated", json!({}))]);
    }

    fn program(&mut self) -> Result<(&debug::Args, &mut Debugger)> {
        self.program.as_mut().map(|(args, debugger)| (&*args, debugger)).context("no program has been launched")
    }

    fn answer(&mut self, command: &str, arguments: &Value) -> Result<Value> {
        match command {
            "initialize" => {
                self.inspector.counts_from_zero = arguments["linesStartAt1"] == false;
                return Ok(capabilities());
            }
            "threads" => return Ok(json!({"threads": [{"id": THREAD, "name": "BASIC"}]})),
            "launch" => self.launch(arguments)?,
            "disconnect" => {}
            "restart" => {
                self.program().and_then(|(args, debugger)| args.restart(debugger)).and_then(|()| self.begin())?
            }
            "configurationDone" => self.begin()?,
            "continue" => self.go_forward(Stride::Continue)?,
            "next" => self.go_forward(Stride::Over)?,
            "stepIn" => self.go_forward(Stride::Into)?,
            "stepOut" => self.go_forward(Stride::Out)?,
            "stepBack" => self.go_back(Stride::Over)?,
            "reverseContinue" => self.go_back(Stride::Continue)?,
            "pause" => {
                if let (Some((_, debugger)), Some(motion)) = (&self.program, &mut self.motion) {
                    debugger.pause(motion, Stop::Paused);
                }
            }
            _ => {
                let (_, debugger) = self.program.as_mut().context("no program has been launched")?;
                return self.inspector.answer(debugger, command, arguments);
            }
        }
        Ok(json!({}))
    }

    fn launch(&mut self, arguments: &Value) -> Result<()> {
        let program = arguments["program"].as_str().context("the launch names no `program`")?;
        if let Some(folder) = arguments["cwd"].as_str() {
            std::env::set_current_dir(folder).with_context(|| format!("cannot go to {folder}"))?;
        }
        let options = arguments["options"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let Launch { args } = Launch::try_parse_from(options.chain(["--", program])).map_err(|it| anyhow!("{it}"))?;
        self.program = None;
        self.program = Some((args.clone(), args.start()?));
        self.stops_on_entry = arguments["stopOnEntry"] == true;
        self.events.push(("initialized", json!({})));
        Ok(())
    }

    /// The program is before its first line, which may have a breakpoint.
    fn begin(&mut self) -> Result<()> {
        let (points, view) = self.program()?.1.points();
        match points.breakpoint_hit(view) {
            Some(stop) => self.announce(&stop),
            None if self.stops_on_entry => {
                self.motion = None;
                self.events.push(("stopped", json!({"reason": "entry", "threadId": THREAD})));
            }
            None => self.go_forward(Stride::Continue)?,
        }
        Ok(())
    }

    fn go_forward(&mut self, stride: Stride) -> Result<()> {
        let (args, debugger) = self.program()?;
        // An editor's Step Out in the main program runs on.
        let stride = if stride == Stride::Out && debugger.view().depth() == 0 { Stride::Continue } else { stride };
        self.motion = Some(debugger.motion(stride, args.time_limit())?);
        Ok(())
    }

    fn go_back(&mut self, stride: Stride) -> Result<()> {
        anyhow::ensure!(self.motion.is_none(), "the program is running");
        let stop = self.program()?.1.go_back(stride)?;
        self.announce(&stop);
        Ok(())
    }
}
