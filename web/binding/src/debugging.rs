//! A machine under the debugger. Rows are those of the first program, which is the one in the editor.

use anyhow::anyhow;
use wasm_bindgen::prelude::wasm_bindgen;
use workbench::debug::{self, Debugger, Motion, Request, Stop, Stride};

use crate::Result;
use crate::machine::{Engine, Machine};
use crate::panel::Panel;

pub(crate) struct Debugging {
    pub debugger: Debugger,
    motion: Option<Motion>,
    stop: Stop,
}

#[wasm_bindgen(getter_with_clone)]
pub struct Stopped {
    /// None in a program that the first one has RUN.
    pub row: Option<usize>,
    pub line: u16,
    /// Empty after a plain step.
    pub why: String,
    /// The lines of the open GOSUBs and CALLs, the latest first.
    pub callers: Vec<u16>,
}

#[wasm_bindgen(getter_with_clone)]
pub struct Variable {
    pub name: String,
    pub value: String,
}

impl Debugging {
    pub fn new(mut debugger: Debugger, panel: &Panel) -> anyhow::Result<Debugging> {
        debugger.monitor = Some(Box::new(panel.clone()));
        debugger.idle()?;
        Ok(Debugging { debugger, motion: None, stop: Stop::Step })
    }

    pub fn advance(&mut self) -> anyhow::Result<()> {
        let stop = self.motion.as_mut().map(|motion| self.debugger.advance(motion)).transpose()?;
        stop.flatten().map_or(Ok(()), |stop| self.halt(stop))
    }

    fn halt(&mut self, stop: Stop) -> anyhow::Result<()> {
        (self.motion, self.stop) = (None, stop);
        self.debugger.idle().map(drop)
    }
}

impl Machine {
    fn debugging(&mut self) -> anyhow::Result<&mut Debugging> {
        match &mut self.engine {
            Engine::Debugging(debugging) => Ok(debugging),
            Engine::Plain(_) => Err(anyhow!("the program is not being debugged")),
        }
    }
}

#[wasm_bindgen]
impl Machine {
    #[wasm_bindgen(js_name = setBreakpoints)]
    pub fn set_breakpoints(&mut self, rows: &[usize]) -> Result<()> {
        let (points, view) = self.debugging()?.debugger.points_in(0);
        points.breakpoints.retain(|point| point.program != view.program() || point.condition.is_some());
        for line in rows.iter().filter_map(|&row| view.map.line_in_row(row)) {
            // One after the last line that can run is never reached.
            points.add_breakpoint(line, None, view).ok();
        }
        Ok(())
    }

    /// Runs from the start, unless the first line has a breakpoint.
    pub fn begin(&mut self) -> Result<()> {
        let debugging = self.debugging()?;
        let (points, view) = debugging.debugger.points();
        match points.breakpoint_hit(view) {
            Some(stop) => debugging.stop = stop,
            None => debugging.motion = Some(debugging.debugger.motion(Stride::Continue, None)?),
        }
        Ok(())
    }

    /// Obeys one of `xb99 debug`'s commands, and gives its answer.
    pub fn command(&mut self, command: &str) -> Result<String> {
        let debugging = self.debugging()?;
        match debug::interpret(&mut debugging.debugger, &mut 0, command)? {
            Request::Show(text) => return Ok(text),
            Request::Forward(stride, seconds) => debugging.motion = Some(debugging.debugger.motion(stride, seconds)?),
            Request::Backward(stride) if debugging.motion.is_none() => {
                let stop = debugging.debugger.go_back(stride)?;
                debugging.halt(stop)?;
            }
            Request::Backward(_) => return Err(anyhow!("the program is running").into()),
            _ => return Err(anyhow!("the page's own buttons do that").into()),
        }
        Ok(String::new())
    }

    pub fn pause(&mut self) -> Result<()> {
        if let Debugging { debugger, motion: Some(motion), .. } = self.debugging()? {
            debugger.pause(motion, Stop::Paused);
        }
        Ok(())
    }

    pub fn stopped(&mut self) -> Option<Stopped> {
        let Debugging { debugger, motion: None, stop } = self.debugging().ok()? else { return None };
        let (view, first) = (debugger.view(), &debugger.maps()[0]);
        let row = (view.program() == first.part.source.name).then(|| first.row_of(view.line()));
        let why = if let Stop::Breakpoint(_) = stop { "Breakpoint".into() } else { stop.to_string() };
        Some(Stopped { row, line: view.line(), why, callers: view.frames().split_off(1) })
    }

    pub fn variables(&mut self) -> Result<Vec<Variable>> {
        let view = self.debugging()?.debugger.view();
        let known = view.map.homes(view.line()).into_iter().filter_map(|home| Some((home, view.value_of(home).ok()?)));
        Ok(known.map(|(home, value)| Variable { name: home.name.clone(), value: value.to_string() }).collect())
    }
}
