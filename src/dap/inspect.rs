//! The requests that look at the program or change it, without making it run.

use anyhow::{Context, Result, bail};
use serde_json::{Value as Json, json};
use workbench::debug::{self, Debugger, Map, Request, Value};
use xbcompiler::syntax::ast::LineNumber;

use crate::debug::save_picture;

/// For a program that is not text, the editor asks for its listing by this number.
const LISTING: u64 = 1;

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

fn text<'a>(arguments: &'a Json, key: &str) -> Result<&'a str> {
    arguments[key].as_str().with_context(|| format!("the request has no `{key}`"))
}

fn list<'a>(arguments: &'a Json, key: &str) -> impl Iterator<Item = &'a Json> {
    arguments[key].as_array().into_iter().flatten()
}

fn element(name: &str, subscripts: &[usize]) -> String {
    let subscripts: Vec<_> = subscripts.iter().map(usize::to_string).collect();
    if subscripts.is_empty() { name.into() } else { format!("{name}({})", subscripts.join(",")) }
}

fn verified(outcome: Result<Json>) -> Json {
    outcome.unwrap_or_else(|error| json!({"verified": false, "message": error.to_string()}))
}

fn source(map: &Map) -> Json {
    let name = map.part.source.path.file_name().unwrap_or_default().to_string_lossy();
    let is_text = std::fs::read(&map.part.source.path).is_ok_and(|bytes| !bytes.contains(&0));
    match std::path::absolute(&map.part.source.path) {
        Ok(path) if is_text => json!({"name": name, "path": path.to_string_lossy()}),
        _ => json!({"name": name, "sourceReference": LISTING}),
    }
}

impl Inspector {
    pub fn forget(&mut self) {
        self.containers.clear();
    }

    fn reference(&mut self, container: Container) -> usize {
        self.containers.push(container);
        self.containers.len()
    }

    fn container(&self, arguments: &Json) -> Result<Container> {
        let index = arguments["variablesReference"].as_u64().and_then(|reference| reference.checked_sub(1));
        index.and_then(|index| self.containers.get(index as usize)).cloned().context("those variables have gone")
    }

    /// The line whose names a request uses.
    fn line(&self, debugger: &Debugger, arguments: &Json) -> LineNumber {
        let frames = debugger.view().frames();
        match self.container(arguments) {
            Ok(Container::Scope(line) | Container::Array(line, ..)) => line,
            _ => *frames.get(arguments["frameId"].as_u64().unwrap_or(0) as usize).unwrap_or(&frames[0]),
        }
    }

    fn row_of(&self, map: &Map, line: LineNumber) -> usize {
        let start = map.line(line).map_or(0, |line| line.span.start);
        map.part.parsed.text[..start].matches('\n').count() + usize::from(!self.counts_from_zero)
    }

    /// The line that a row belongs to, or else the next in the text.
    fn line_in(&self, map: &Map, row: u64) -> Option<LineNumber> {
        let rows_before = (row as usize).saturating_sub(usize::from(!self.counts_from_zero));
        let offset: usize = map.part.parsed.text.split_inclusive('\n').take(rows_before).map(str::len).sum();
        map.lines()
            .iter()
            .filter(|line| line.span.end > offset)
            .min_by_key(|line| line.span.start)
            .map(|line| line.number)
    }

    pub fn answer(&mut self, debugger: &mut Debugger, command: &str, arguments: &Json) -> Result<Json> {
        let (line, map) = (self.line(debugger, arguments), debugger.map());
        Ok(match command {
            "source" => json!({"content": map.part.parsed.text}),
            "stackTrace" => self.stack(debugger, arguments),
            "scopes" => json!({"scopes": [
                {"name": "Variables", "variablesReference": self.reference(Container::Scope(line)), "expensive": false},
                {"name": "Registers", "variablesReference": self.reference(Container::Registers), "expensive": true},
            ]}),
            "variables" => json!({"variables": self.variables(debugger, self.container(arguments)?)?}),
            "setVariable" | "setExpression" => {
                let target = text(arguments, "name").or_else(|_| text(arguments, "expression"))?;
                json!({"value": debugger.set(target, text(arguments, "value")?, line)?.to_string()})
            }
            "evaluate" => self.evaluate(debugger, arguments, line)?,
            "setBreakpoints" => json!({"breakpoints": self.set_breakpoints(debugger, arguments)}),
            "setExceptionBreakpoints" => {
                debugger.points.passes_trapped_errors = list(arguments, "filters").all(|filter| filter != "trapped");
                json!({})
            }
            "dataBreakpointInfo" => {
                let name = text(arguments, "name")?;
                json!({"dataId": format!("{line} {name}"), "description": name, "accessTypes": ["write"]})
            }
            "setDataBreakpoints" => {
                let (points, view) = debugger.points();
                points.watchpoints.clear();
                let mut add = |wanted: &Json| {
                    let (line, name) = text(wanted, "dataId")?.split_once(' ').context("no such value")?;
                    Ok(json!({"verified": true, "id": points.add_watchpoint(name, line.parse()?, view)?.number}))
                };
                json!({"breakpoints": list(arguments, "breakpoints").map(|it| verified(add(it))).collect::<Vec<_>>()})
            }
            _ => bail!("`{command}` is not supported"),
        })
    }

    fn stack(&self, debugger: &Debugger, arguments: &Json) -> Json {
        let (map, frames, source) = (debugger.map(), debugger.view().frames(), source(debugger.map()));
        let frame = |(id, &line): (usize, &LineNumber)| {
            let sub = map.sub_at(line).map(|sub| format!(" in {}", map.part.compiled.program.subs[sub].name));
            let name = format!("{line}{}", sub.unwrap_or_default());
            json!({"id": id, "name": name, "source": source, "line": self.row_of(map, line), "column": 1})
        };
        let count = |key: &str| arguments[key].as_u64().filter(|&count| count > 0).map(|count| count as usize);
        let wanted = frames.iter().enumerate().skip(count("startFrame").unwrap_or(0));
        let shown: Vec<_> = wanted.take(count("levels").unwrap_or(usize::MAX)).map(frame).collect();
        json!({"stackFrames": shown, "totalFrames": frames.len()})
    }

    fn variable(&mut self, line: LineNumber, name: &str, subscripts: Vec<usize>, value: &Value) -> Json {
        let shown = element(name, &subscripts);
        let is_list = matches!(value, Value::List(..));
        let reference = if is_list { self.reference(Container::Array(line, name.into(), subscripts)) } else { 0 };
        json!({"name": shown, "evaluateName": shown, "value": value.to_string(), "variablesReference": reference})
    }

    fn variables(&mut self, debugger: &Debugger, container: Container) -> Result<Vec<Json>> {
        let view = debugger.view();
        Ok(match container {
            Container::Scope(line) => {
                let known = view.map.homes(line).into_iter().filter_map(|home| Some((home, view.value_of(home).ok()?)));
                known.map(|(home, value)| self.variable(line, &home.name, Vec::new(), &value)).collect()
            }
            Container::Array(line, name, chosen) => {
                let row = view.scope(line).evaluate(&debug::parse(&element(&name, &chosen))?)?;
                let Value::List(lowest, values) = row else { bail!("{name} is no array") };
                let values = values.iter().zip(lowest..);
                values.map(|(value, at)| self.variable(line, &name, [&chosen[..], &[at]].concat(), value)).collect()
            }
            Container::Registers => {
                let cpu = &debugger.session.console.cpu;
                let own =
                    [("PC", cpu.pc), ("WP", cpu.wp), ("ST", cpu.status.word())].map(|(it, word)| (it.into(), word));
                let workspace = (0..16).map(|n| (format!("R{n}"), view.board.peek_word(cpu.wp.wrapping_add(2 * n))));
                let shown =
                    |(name, word)| json!({"name": name, "value": format!(">{word:04X}"), "variablesReference": 0});
                own.into_iter().chain(workspace).map(shown).collect()
            }
        })
    }

    /// In the editor's console, a dot starts one of the terminal's commands.
    fn evaluate(&mut self, debugger: &mut Debugger, arguments: &Json, line: LineNumber) -> Result<Json> {
        let typed = text(arguments, "expression")?;
        let command =
            typed.strip_prefix('.').filter(|it| arguments["context"] == "repl" && it.starts_with(char::is_alphabetic));
        if let Some(command) = command {
            let mut frame = arguments["frameId"].as_u64().unwrap_or(0) as usize;
            let result = match debug::interpret(debugger, &mut frame, command)? {
                Request::Show(text) => text,
                Request::Picture(path, png) => save_picture(debugger, &path, &png)?,
                _ => bail!("the editor's own buttons do that"),
            };
            return Ok(json!({"result": result, "variablesReference": 0}));
        }
        let value = debugger.view().scope(line).evaluate(&debug::parse(typed)?)?;
        let is_array = matches!(value, Value::List(..)) && !typed.contains('(');
        let reference =
            if is_array { self.reference(Container::Array(line, typed.trim().into(), Vec::new())) } else { 0 };
        Ok(json!({"result": value.to_string(), "variablesReference": reference}))
    }

    fn set_breakpoints(&self, debugger: &mut Debugger, arguments: &Json) -> Vec<Json> {
        let (points, view) = debugger.points();
        let path = arguments["source"]["path"].as_str();
        let is_ours =
            path.is_none_or(|path| std::fs::canonicalize(path).ok() == view.map.part.source.path.canonicalize().ok());
        if is_ours {
            points.breakpoints.clear();
        }
        let mut add = |wanted: &Json| {
            anyhow::ensure!(is_ours, "this is not the program that is being debugged");
            let line =
                wanted["line"].as_u64().and_then(|row| self.line_in(view.map, row)).context("no line follows")?;
            let condition = wanted["condition"].as_str().filter(|condition| !condition.trim().is_empty());
            let point = points.add_breakpoint(line, condition, view)?;
            Ok(json!({"verified": true, "id": point.number, "line": self.row_of(view.map, point.line)}))
        };
        list(arguments, "breakpoints").map(|wanted| verified(add(wanted))).collect()
    }
}
