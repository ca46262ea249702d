//! The requests that look at the program or change it, without making it run.

use std::path::Path;

use anyhow::{Context, Result, bail};
use dapts::{
    Breakpoint, DataBreakpoint, DataBreakpointAccessType, DataBreakpointInfoResponse, EvaluateArguments,
    EvaluateArgumentsContext, EvaluateResponse, IRequest, Scope, ScopesResponse, SetBreakpointsArguments,
    SetBreakpointsResponse, SetDataBreakpointsResponse, SetExpressionResponse, SetVariableResponse, Source,
    SourceBreakpoint, SourceResponse, StackFrame, StackTraceArguments, StackTraceResponse, Variable, VariablesResponse,
    request,
};
use workbench::debug::{self, Debugger, Map, Request, Value};
use xbcompiler::syntax::ast::LineNumber;

use super::wire::handle;
use crate::debug::save_picture;

/// The filter for errors that ON ERROR handles.
pub const TRAPPED_ERRORS: &str = "trapped";

/// What the editor can open to show variables.
#[derive(Clone)]
enum Container {
    Scope(LineNumber),
    /// An array's name, and the subscripts that choose a row of it.
    Array(LineNumber, String, Vec<usize>),
    Registers,
}

#[derive(Default)]
pub struct Inspector {
    pub counts_from_zero: bool,
    /// Each one's reference is its index plus one.
    containers: Vec<Container>,
}

fn element(name: &str, subscripts: &[usize]) -> String {
    let subscripts: Vec<_> = subscripts.iter().map(usize::to_string).collect();
    if subscripts.is_empty() { name.into() } else { format!("{name}({})", subscripts.join(",")) }
}

/// Of a point's number and its row.
fn verified(outcome: Result<(usize, Option<u32>)>) -> Breakpoint {
    match outcome {
        Ok((number, line)) => Breakpoint { verified: true, id: Some(number as u64), line, ..Breakpoint::default() },
        Err(error) => Breakpoint { message: Some(error.to_string()), ..Breakpoint::default() },
    }
}

/// That of the program that is running. If it is not text, the editor asks for its listing by its index plus one.
fn source(debugger: &Debugger, line: LineNumber) -> Source {
    let (map, file) = (debugger.map(), &debugger.map().part.source);
    let path = map.line(line).map_or(&*file.path, |line| map.part.places().of(line.span).path);
    let name = path.file_name().map(|name| name.to_string_lossy().into());
    match std::path::absolute(path) {
        Ok(path) if !file.bytes.contains(&0) => {
            Source { name, path: Some(path.to_string_lossy().into()), ..Source::default() }
        }
        _ => {
            let index = debugger.maps().iter().position(|map| map.part.source.name == file.name);
            Source { name, source_reference: index.map(|index| index as u32 + 1), ..Source::default() }
        }
    }
}

fn program_of(debugger: &Debugger, source: &Source) -> Option<usize> {
    match (source.source_reference, &source.path) {
        (Some(reference @ 1..), _) => Some(reference as usize - 1).filter(|&index| index < debugger.maps().len()),
        (_, Some(_)) => debugger.maps().iter().position(|map| file_in(map, source).is_some()),
        _ => Some(0),
    }
}

/// The editor's source, among a program's files.
fn file_in<'a>(map: &'a Map, source: &Source) -> Option<&'a Path> {
    let path = source.path.as_ref().filter(|_| source.source_reference.unwrap_or(0) == 0);
    map.files().find(|file| path.is_none_or(|path| same_file::is_same_file(file, path).unwrap_or(false)))
}

fn frame_line(debugger: &Debugger, frame: Option<u64>) -> LineNumber {
    let frames = debugger.view().frames();
    *frames.get(frame.unwrap_or(0) as usize).unwrap_or(&frames[0])
}

fn variable(name: String, value: String, evaluate_name: Option<String>, variables_reference: u32) -> Variable {
    Variable {
        name,
        value,
        evaluate_name,
        variables_reference,
        ty: None,
        presentation_hint: None,
        named_variables: None,
        indexed_variables: None,
        memory_reference: None,
        declaration_location_reference: None,
        value_location_reference: None,
    }
}

impl Inspector {
    pub fn forget(&mut self) {
        self.containers.clear();
    }

    fn reference(&mut self, container: Container) -> u32 {
        self.containers.push(container);
        self.containers.len() as u32
    }

    fn container(&self, reference: u32) -> Result<Container> {
        let found = reference.checked_sub(1).and_then(|index| self.containers.get(index as usize));
        found.cloned().context("those variables have gone")
    }

    /// The line whose names a request uses.
    fn line(&self, debugger: &Debugger, reference: Option<u32>, frame: Option<u64>) -> LineNumber {
        match self.container(reference.unwrap_or(0)) {
            Ok(Container::Scope(line) | Container::Array(line, ..)) => line,
            _ => frame_line(debugger, frame),
        }
    }

    fn row_of(&self, map: &Map, line: LineNumber) -> u32 {
        map.line(line).map_or(1, |line| map.part.places().of(line.span).row) as u32 - u32::from(self.counts_from_zero)
    }

    pub fn answer(&mut self, debugger: &mut Debugger, asked: &dapts::Request) -> Result<serde_json::Value> {
        match asked.command.as_str() {
            request::Source::COMMAND => handle::<request::Source>(asked, |arguments| {
                let map = debugger.maps().get((arguments.source_reference as usize).saturating_sub(1));
                let content = map.context("there is no such source")?.part.parsed.text.clone();
                Ok(SourceResponse { content, mime_type: None })
            }),
            request::StackTrace::COMMAND => handle::<request::StackTrace>(asked, |it| Ok(self.stack(debugger, &it))),
            request::Scopes::COMMAND => handle::<request::Scopes>(asked, |arguments| {
                let variables = Container::Scope(frame_line(debugger, Some(arguments.frame_id)));
                let scopes = vec![self.scope("Variables", variables), self.scope("Registers", Container::Registers)];
                Ok(ScopesResponse { scopes })
            }),
            request::Variables::COMMAND => handle::<request::Variables>(asked, |arguments| {
                let container = self.container(arguments.variables_reference)?;
                Ok(VariablesResponse { variables: self.variables(debugger, container)? })
            }),
            request::SetVariable::COMMAND => handle::<request::SetVariable>(asked, |arguments| {
                let line = self.line(debugger, Some(arguments.variables_reference), None);
                let value = debugger.set(&arguments.name, &arguments.value, line)?.to_string();
                Ok(SetVariableResponse { value, ..Default::default() })
            }),
            request::SetExpression::COMMAND => handle::<request::SetExpression>(asked, |arguments| {
                let line = frame_line(debugger, arguments.frame_id);
                let value = debugger.set(&arguments.expression, &arguments.value, line)?.to_string();
                Ok(SetExpressionResponse { value, ..Default::default() })
            }),
            request::Evaluate::COMMAND => handle::<request::Evaluate>(asked, |it| self.evaluate(debugger, &it)),
            request::SetBreakpoints::COMMAND => handle::<request::SetBreakpoints>(asked, |arguments| {
                Ok(SetBreakpointsResponse { breakpoints: self.set_breakpoints(debugger, &arguments) })
            }),
            request::SetExceptionBreakpoints::COMMAND => handle::<request::SetExceptionBreakpoints>(asked, |it| {
                debugger.points.passes_trapped_errors = it.filters.iter().all(|filter| filter != TRAPPED_ERRORS);
                Ok(Default::default())
            }),
            request::DataBreakpointInfo::COMMAND => handle::<request::DataBreakpointInfo>(asked, |arguments| {
                let line = self.line(debugger, arguments.variables_reference, arguments.frame_id);
                Ok(DataBreakpointInfoResponse {
                    data_id: Some(format!("{line} {}", arguments.name)),
                    description: arguments.name,
                    access_types: Some(vec![DataBreakpointAccessType::Write]),
                    can_persist: None,
                })
            }),
            request::SetDataBreakpoints::COMMAND => handle::<request::SetDataBreakpoints>(asked, |arguments| {
                let (points, view) = debugger.points();
                points.watchpoints.clear();
                let mut add = |wanted: &DataBreakpoint| {
                    let (line, name) = wanted.data_id.split_once(' ').context("no such value")?;
                    Ok((points.add_watchpoint(name, line.parse()?, view)?.number, None))
                };
                let breakpoints = arguments.breakpoints.iter().map(|wanted| verified(add(wanted))).collect();
                Ok(SetDataBreakpointsResponse { breakpoints })
            }),
            command => bail!("`{command}` is not supported"),
        }
    }

    fn stack(&self, debugger: &Debugger, arguments: &StackTraceArguments) -> StackTraceResponse {
        let (map, frames) = (debugger.map(), debugger.view().frames());
        let frame = |(id, &line): (usize, &LineNumber)| {
            let sub = map.sub_at(line).map(|sub| format!(" in {}", map.part.compiled.program.subs[sub].name));
            StackFrame {
                id: id as u64,
                name: format!("{line}{}", sub.unwrap_or_default()),
                source: Some(source(debugger, line)),
                line: self.row_of(map, line),
                column: 1,
                end_line: None,
                end_column: None,
                can_restart: None,
                instruction_pointer_reference: None,
                module_id: None,
                presentation_hint: None,
            }
        };
        let levels = arguments.levels.filter(|&levels| levels > 0).map_or(usize::MAX, |levels| levels as usize);
        let wanted = frames.iter().enumerate().skip(arguments.start_frame.unwrap_or(0) as usize).take(levels);
        StackTraceResponse { stack_frames: wanted.map(frame).collect(), total_frames: Some(frames.len() as u64) }
    }

    fn scope(&mut self, name: &str, container: Container) -> Scope {
        Scope {
            name: name.into(),
            expensive: matches!(container, Container::Registers),
            variables_reference: self.reference(container),
            presentation_hint: None,
            named_variables: None,
            indexed_variables: None,
            source: None,
            line: None,
            column: None,
            end_line: None,
            end_column: None,
        }
    }

    fn named(&mut self, line: LineNumber, name: &str, subscripts: Vec<usize>, value: &Value) -> Variable {
        let shown = element(name, &subscripts);
        let is_list = matches!(value, Value::List(..));
        let reference = if is_list { self.reference(Container::Array(line, name.into(), subscripts)) } else { 0 };
        variable(shown.clone(), value.to_string(), Some(shown), reference)
    }

    fn variables(&mut self, debugger: &Debugger, container: Container) -> Result<Vec<Variable>> {
        let view = debugger.view();
        Ok(match container {
            Container::Scope(line) => {
                let known = view.map.homes(line).into_iter().filter_map(|home| Some((home, view.value_of(home).ok()?)));
                known.map(|(home, value)| self.named(line, &home.name, Vec::new(), &value)).collect()
            }
            Container::Array(line, name, chosen) => {
                let row = view.scope(line).evaluate(&view.map.parse(&element(&name, &chosen))?)?;
                let Value::List(lowest, values) = row else { bail!("{name} is no array") };
                let values = values.iter().zip(lowest..);
                values.map(|(value, at)| self.named(line, &name, [&chosen[..], &[at]].concat(), value)).collect()
            }
            Container::Registers => {
                let cpu = &debugger.session.console.cpu;
                let own =
                    [("PC", cpu.pc), ("WP", cpu.wp), ("ST", cpu.status.word())].map(|(it, word)| (it.into(), word));
                let workspace = (0..16).map(|n| (format!("R{n}"), view.board.peek_word(cpu.wp.wrapping_add(2 * n))));
                let shown = |(name, word)| variable(name, format!(">{word:04X}"), None, 0);
                own.into_iter().chain(workspace).map(shown).collect()
            }
        })
    }

    /// In the editor's console, a dot starts one of the terminal's commands.
    fn evaluate(&mut self, debugger: &mut Debugger, arguments: &EvaluateArguments) -> Result<EvaluateResponse> {
        let (typed, is_console) = (&arguments.expression, arguments.context == Some(EvaluateArgumentsContext::Repl));
        if let Some(command) = typed.strip_prefix('.').filter(|it| is_console && it.starts_with(char::is_alphabetic)) {
            let result = match debug::interpret(debugger, &mut (arguments.frame_id.unwrap_or(0) as usize), command)? {
                Request::Show(text) => text,
                Request::Picture(path, png) => save_picture(debugger, &path, &png)?,
                _ => bail!("the editor's own buttons do that"),
            };
            return Ok(EvaluateResponse { result, ..Default::default() });
        }
        let line = frame_line(debugger, arguments.frame_id);
        let value = debugger.view().scope(line).evaluate(&debugger.map().parse(typed)?)?;
        let is_array = matches!(value, Value::List(..)) && !typed.contains('(');
        let variables_reference =
            if is_array { self.reference(Container::Array(line, typed.trim().into(), Vec::new())) } else { 0 };
        Ok(EvaluateResponse { result: value.to_string(), variables_reference, ..Default::default() })
    }

    fn set_breakpoints(&self, debugger: &mut Debugger, arguments: &SetBreakpointsArguments) -> Vec<Breakpoint> {
        let program = program_of(debugger, &arguments.source);
        let (points, view) = debugger.points_in(program.unwrap_or(0));
        let file = program.and(file_in(view.map, &arguments.source));
        let lines = file.map(|file| view.map.lines_in(file)).unwrap_or_default();
        let is_in_file = |line| lines.iter().any(|&(_, its)| its == line);
        points.breakpoints.retain(|point| point.program != view.program() || !is_in_file(point.line));
        let mut add = |wanted: &SourceBreakpoint| {
            let file = file.context("this is not one of the programs that are being debugged")?;
            let row = wanted.line as usize + usize::from(self.counts_from_zero);
            let line = view.map.line_at(file, row).context("no line follows")?;
            let condition = wanted.condition.as_deref().filter(|condition| !condition.trim().is_empty());
            let point = points.add_breakpoint(line, condition, view)?;
            Ok((point.number, Some(self.row_of(view.map, point.line))))
        };
        arguments.breakpoints.iter().flatten().map(|wanted| verified(add(wanted))).collect()
    }
}
