//! `xb99 dap`: the debugger, for editors that speak the Debug Adapter Protocol.

mod inspect;
mod wire;

use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Parser;
use dapts::{
    Capabilities, ContinueResponse, ExceptionBreakpointsFilter, ExitedEvent, IRequest, InitializeRequestArguments,
    OutputEvent, OutputEventCategory, Request, StoppedEvent, StoppedEventReason, TerminatedEvent, Thread,
    ThreadsResponse, event, request,
};
use inspect::Inspector;
use serde::Deserialize;
use serde_json::{Value, to_value};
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LaunchArguments {
    program: Option<String>,
    cwd: Option<String>,
    options: Option<Vec<String>>,
    stop_on_entry: Option<bool>,
}

#[derive(Default)]
struct Adapter {
    output: wire::Output,
    program: Option<(debug::Args, Debugger)>,
    inspector: Inspector,
    motion: Option<Motion>,
    stops_on_entry: bool,
}

pub fn run() -> Result<()> {
    crate::interrupt::catch(None)?;
    let mut adapter = Adapter::default();
    let outcome = adapter.serve();
    let finished = adapter.program.map_or(Ok(()), |(_, mut debugger)| debugger.session.finish());
    outcome.and(finished)
}

fn capabilities() -> Capabilities {
    let trapped = ExceptionBreakpointsFilter {
        filter: inspect::TRAPPED_ERRORS.into(),
        label: "Errors that ON ERROR handles".into(),
        default: Some(true),
        description: None,
        supports_condition: None,
        condition_description: None,
    };
    Capabilities {
        supports_configuration_done_request: Some(true),
        supports_conditional_breakpoints: Some(true),
        supports_data_breakpoints: Some(true),
        supports_evaluate_for_hovers: Some(true),
        supports_restart_request: Some(true),
        supports_set_expression: Some(true),
        supports_set_variable: Some(true),
        supports_step_back: Some(true),
        exception_breakpoint_filters: Some(vec![trapped]),
        ..Capabilities::default()
    }
}

impl Adapter {
    fn serve(&mut self) -> Result<()> {
        let requests = wire::requests();
        loop {
            crate::interrupt::check()?;
            match requests.recv_timeout(if self.motion.is_some() { Duration::ZERO } else { IDLE_TICK }) {
                Ok(request) => {
                    let request = request?;
                    let outcome = self.answer(&request);
                    self.output.respond(&request, outcome)?;
                    if request.command == request::Disconnect::COMMAND {
                        return Ok(());
                    }
                }
                Err(RecvTimeoutError::Timeout) => self.tick()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.output.send_events()?;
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
            Stop::Step | Stop::Beginning => StoppedEventReason::Step,
            Stop::Breakpoint(_) | Stop::BadCondition(..) => StoppedEventReason::Breakpoint,
            Stop::Watchpoint(..) => StoppedEventReason::DataBreakpoint,
            Stop::Error { .. } => StoppedEventReason::Exception,
            Stop::KeyWait | Stop::Loop | Stop::Paused | Stop::OutOfTime => StoppedEventReason::Pause,
            Stop::Ended { .. } | Stop::Gone | Stop::WindowClosed => return self.end(stop),
        };
        if *stop != Stop::Step {
            self.say(OutputEventCategory::Console, format!("{stop}\n"));
        }
        self.stopped(reason, Some(stop.to_string()));
    }

    fn stopped(&mut self, reason: StoppedEventReason, text: Option<String>) {
        self.output.queue::<event::Stopped>(StoppedEvent {
            reason,
            text,
            thread_id: Some(THREAD),
            ..Default::default()
        });
    }

    fn say(&mut self, category: OutputEventCategory, output: String) {
        self.output.queue::<event::Output>(OutputEvent { category: Some(category), output, ..Default::default() });
    }

    /// The last screen goes to the editor's console, as the window is about to close.
    fn end(&mut self, stop: &Stop) {
        if let Some((_, debugger)) = &mut self.program {
            debugger.monitor = None;
            let screen = format!("{}\n", debugger.session.screen().trim_matches('\n'));
            self.say(OutputEventCategory::Stdout, screen);
        }
        self.output
            .queue::<event::Exited>(ExitedEvent { exit_code: (*stop == Stop::Ended { has_failed: true }).into() });
        self.output.queue::<event::Terminated>(TerminatedEvent::default());
    }

    fn program(&mut self) -> Result<(&debug::Args, &mut Debugger)> {
        self.program.as_mut().map(|(args, debugger)| (&*args, debugger)).context("no program has been launched")
    }

    fn answer(&mut self, request: &Request) -> Result<Value> {
        match request.command.as_str() {
            request::Initialize::COMMAND => {
                let arguments = InitializeRequestArguments::deserialize(&request.arguments).unwrap_or_default();
                self.inspector.counts_from_zero = arguments.lines_start_at1 == Some(false);
                return Ok(to_value(capabilities())?);
            }
            request::Threads::COMMAND => {
                return Ok(to_value(ThreadsResponse { threads: vec![Thread { id: THREAD, name: "BASIC".into() }] })?);
            }
            request::Launch::COMMAND => self.launch(LaunchArguments::deserialize(&request.arguments)?)?,
            request::Disconnect::COMMAND => {}
            request::Restart::COMMAND => {
                self.program().and_then(|(args, debugger)| args.restart(debugger)).and_then(|()| self.begin())?
            }
            request::ConfigurationDone::COMMAND => self.begin()?,
            request::Continue::COMMAND => {
                self.go_forward(Stride::Continue)?;
                return Ok(to_value(ContinueResponse::default())?);
            }
            request::Next::COMMAND => self.go_forward(Stride::Over)?,
            request::StepIn::COMMAND => self.go_forward(Stride::Into)?,
            request::StepOut::COMMAND => self.go_forward(Stride::Out)?,
            request::StepBack::COMMAND => self.go_back(Stride::Over)?,
            request::ReverseContinue::COMMAND => self.go_back(Stride::Continue)?,
            request::Pause::COMMAND => {
                if let (Some((_, debugger)), Some(motion)) = (&self.program, &mut self.motion) {
                    debugger.pause(motion, Stop::Paused);
                }
            }
            _ => {
                let (_, debugger) = self.program.as_mut().context("no program has been launched")?;
                return self.inspector.answer(debugger, request);
            }
        }
        Ok(Value::Null)
    }

    fn launch(&mut self, arguments: LaunchArguments) -> Result<()> {
        let program = arguments.program.context("the launch names no `program`")?;
        if let Some(folder) = &arguments.cwd {
            std::env::set_current_dir(folder).with_context(|| format!("cannot go to {folder}"))?;
        }
        let options = arguments.options.into_iter().flatten();
        let Launch { args } =
            Launch::try_parse_from(options.chain(["--".into(), program])).map_err(|it| anyhow!("{it}"))?;
        self.program = None;
        self.program = Some((args.clone(), args.start()?));
        self.stops_on_entry = arguments.stop_on_entry == Some(true);
        self.output.queue::<event::Initialized>(None);
        Ok(())
    }

    /// The program is before its first line, which may have a breakpoint.
    fn begin(&mut self) -> Result<()> {
        let (points, view) = self.program()?.1.points();
        match points.breakpoint_hit(view) {
            Some(stop) => self.announce(&stop),
            None if self.stops_on_entry => {
                self.motion = None;
                self.stopped(StoppedEventReason::Entry, None);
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
