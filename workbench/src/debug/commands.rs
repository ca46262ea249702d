//! The debugger's commands, as they are typed.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use disks::Name;
use xbcompiler::syntax::ast::LineNumber;

use super::engine::{Debugger, Stride};
use super::hardware;
use super::map::Map;
use super::points::{Breakpoint, Watchpoint};
use crate::steps::seconds;

const HELP: &str = include_str!("help.txt");
const LINES_AROUND: usize = 4;
const MOST_FRAMES_SHOWN: usize = 100;

/// What is left for the front end to do.
pub enum Request {
    Show(String),
    Forward(Stride, Option<f64>),
    Backward(Stride),
    /// Write this PNG.
    Picture(PathBuf, Vec<u8>),
    Restart,
    Quit,
}

fn stride(verb: &str) -> Option<Stride> {
    Some(match verb {
        "continue" | "c" => Stride::Continue,
        "step" | "s" => Stride::Into,
        "next" | "n" => Stride::Over,
        "finish" | "f" => Stride::Out,
        "stepi" | "si" => Stride::Instruction,
        _ => return None,
    })
}

/// `frame` is the one whose names are used: 0 for the line in hand, 1 for its caller.
pub fn interpret(debugger: &mut Debugger, frame: &mut usize, command: &str) -> Result<Request> {
    let (verb, rest) = command.trim_start().split_once(' ').unwrap_or((command.trim(), ""));
    let verb = verb.to_ascii_lowercase();
    let backward = verb.strip_prefix("reverse-").or(verb.strip_prefix('r')).or((verb == "back").then_some("step"));
    if let Some(stride) = stride(&verb) {
        let limit = (!rest.trim().is_empty()).then(|| seconds(rest.trim()).context("give a number of seconds"));
        return Ok(Request::Forward(stride, limit.transpose()?));
    } else if let Some(stride) = backward.and_then(stride) {
        return Ok(Request::Backward(stride));
    }
    let frames = debugger.view().frames();
    let line = frames.get(*frame).copied().unwrap_or(frames[0]);
    Ok(Request::Show(match verb.as_str() {
        "restart" => return Ok(Request::Restart),
        "quit" | "q" => return Ok(Request::Quit),
        "picture" => {
            let (subject, file) = rest.trim().split_once(' ').unwrap_or_default();
            ensure!(file.to_ascii_lowercase().ends_with(".png"), "the form is picture SUBJECT FILE.png");
            return Ok(Request::Picture(file.trim().into(), debugger.picture(subject)?));
        }
        "help" | "h" | "?" => HELP.into(),
        "type" => debugger.type_text(&rest.replace("\\n", "\n")).map(|()| String::new())?,
        "frame" => {
            let chosen = rest.trim().parse().ok().filter(|&chosen: &usize| chosen < frames.len());
            *frame = chosen.with_context(|| format!("the frames go from 0 to {}", frames.len() - 1))?;
            frame_text(debugger, *frame, frames[*frame])
        }
        "where" | "bt" => {
            let shown = frames.iter().enumerate().take(MOST_FRAMES_SHOWN);
            let more = (frames.len() > MOST_FRAMES_SHOWN).then(|| format!("... {} in all\n", frames.len()));
            shown.map(|(number, &line)| frame_text(debugger, number, line)).chain(more).collect()
        }
        verb => match points(debugger, verb, rest.trim(), line)? {
            Some(text) => text,
            None => program(debugger, verb, rest.trim(), line)?,
        },
    }))
}

fn frame_text(debugger: &Debugger, number: usize, line: LineNumber) -> String {
    let map = debugger.map();
    let sub = map.sub_at(line).map(|sub| format!("in {}: ", map.part.compiled.program.subs[sub].name));
    format!("#{number} {}{}\n", sub.unwrap_or_default(), map.line_text(line))
}

/// `name` is as much of the file's path as tells it from the others.
fn line_in_file(map: &Map, name: &str, row: &str) -> Result<LineNumber> {
    let named: BTreeSet<_> = map.files().filter(|file| file.ends_with(name)).collect();
    let nearest = named.iter().find(|file| named.len() == 1 || file.parent() == map.part.source.path.parent());
    ensure!(!named.is_empty(), "there is no program or file {name}");
    let file = nearest.with_context(|| format!("several files are called {name}; give its folder too"))?;
    let row = row.parse().with_context(|| format!("`{row}` is no row's number"))?;
    map.line_at(file, row).with_context(|| format!("{name} has no statement from row {row} on"))
}

/// A line's number, a label, a SUB's name, or `FILE:ROW`.
fn line_named(map: &Map, text: &str) -> Result<LineNumber> {
    if let Some((name, row)) = text.rsplit_once(':') {
        return line_in_file(map, name, row);
    }
    let lines = map.lines();
    let sub = map.part.compiled.program.subs.iter().find(|sub| sub.name.eq_ignore_ascii_case(text));
    let body = sub.and_then(|sub| {
        let at = lines.partition_point(|line| line.number < sub.first_line);
        lines.get(at + usize::from(lines[at].statements.len() == 1)).map(|line| line.number)
    });
    let label = || {
        let start = map.part.parsed.labels.iter().find(|label| label.name.eq_ignore_ascii_case(text))?;
        Some(start.line)
    };
    text.parse().ok().or(body).or_else(label).with_context(|| format!("`{text}` is no line, label or SUB"))
}

/// The program is named unless it is the one in hand.
fn breakpoint_text(point: &Breakpoint, running: Name) -> String {
    let condition = point.condition.as_ref().map(|condition| format!(" if {}", condition.text));
    let program = if point.program == running { String::new() } else { format!(" of {}", point.program) };
    let entry = point.entry.map(|line| format!(" (as it enters line {line})")).unwrap_or_default();
    format!("Breakpoint {} at line {}{program}{entry}{}\n", point.number, point.line, condition.unwrap_or_default())
}

fn watchpoint_text(point: &Watchpoint) -> String {
    format!("Watchpoint {} on {}\n", point.number, point.formula.text)
}

/// `NAME:LINE` is in that program, and `FILE:ROW` in one that has the file. Any other place is in the one in hand.
fn program_and_place<'a>(debugger: &Debugger, place: &'a str) -> (usize, &'a str) {
    let (maps, running) = (debugger.maps(), debugger.view().program());
    let in_hand = maps.iter().position(|map| map.part.source.name == running).unwrap_or(0);
    let Some((name, rest)) = place.rsplit_once(':') else { return (in_hand, place) };
    if let Some(program) = maps.iter().position(|map| map.part.source.name.to_string().eq_ignore_ascii_case(name)) {
        return (program, rest);
    }
    let has_file = |&program: &usize| maps[program].files().any(|file| file.ends_with(name));
    ([in_hand].into_iter().chain(0..maps.len()).find(has_file).unwrap_or(in_hand), place)
}

fn points(debugger: &mut Debugger, verb: &str, rest: &str, line: LineNumber) -> Result<Option<String>> {
    let (place, condition) = rest.split_once(' ').unwrap_or((rest, ""));
    let (running, is_break) = (debugger.view().program(), matches!(verb, "break" | "b"));
    let (program, place) = program_and_place(debugger, if is_break { place } else { "" });
    let (points, view) = debugger.points_in(program);
    let place = if place.is_empty() { Ok(line) } else { line_named(view.map, place) };
    let mut text = String::new();
    match (verb, rest) {
        ("break" | "b", _) => {
            let formula = condition.trim().split_at_checked(3).filter(|(word, _)| word.eq_ignore_ascii_case("if "));
            ensure!(condition.is_empty() || formula.is_some(), "the form is break LINE [if EXPR]");
            text = breakpoint_text(points.add_breakpoint(place?, formula.map(|(_, text)| text), view)?, running);
        }
        ("watch" | "w", _) => text = watchpoint_text(points.add_watchpoint(rest, line, view)?),
        ("points", _) => {
            text.extend(points.breakpoints.iter().map(|point| breakpoint_text(point, running)));
            text.extend(points.watchpoints.iter().map(watchpoint_text));
        }
        ("delete" | "d", "") => (points.breakpoints, points.watchpoints) = Default::default(),
        ("delete" | "d", _) => ensure!(rest.parse().is_ok_and(|it| points.remove(it)), "there is no point {rest}"),
        ("errors", "all" | "untrapped") => points.passes_trapped_errors = rest == "untrapped",
        ("errors", _) => bail!("the form is errors all|untrapped"),
        _ => return Ok(None),
    }
    Ok(Some(text))
}

fn program(debugger: &mut Debugger, verb: &str, rest: &str, line: LineNumber) -> Result<String> {
    let view = debugger.view();
    Ok(match verb {
        "print" | "p" => format!("{}\n", view.scope(line).evaluate(&view.map.parse(rest)?)?),
        "set" => {
            // The first `=` may be inside a subscript.
            let mut halves = rest.match_indices('=').map(|(at, _)| (&rest[..at], &rest[at + 1..]));
            let halves = halves.find(|(target, _)| view.map.parse(target).is_ok());
            let (target, value) = halves.context("the form is set VARIABLE=EXPR")?;
            format!("{} = {}\n", target.trim().to_ascii_uppercase(), debugger.set(target, value, line)?)
        }
        "variables" | "v" => {
            let known = view.map.homes(line).into_iter().filter_map(|home| Some((home, view.value_of(home).ok()?)));
            known.map(|(home, value)| format!("{} = {value}\n", home.name)).collect()
        }
        "list" | "l" => {
            let middle = if rest.is_empty() { line } else { line_named(view.map, rest)? };
            let first = view.map.lines().partition_point(|it| it.number < middle).saturating_sub(LINES_AROUND);
            let numbers = view.map.lines().iter().skip(first).take(2 * LINES_AROUND + 1).map(|it| it.number);
            numbers.map(|it| format!("{} {}\n", if it == line { "=>" } else { "  " }, view.map.line_text(it))).collect()
        }
        _ => machine(debugger, verb, rest)?,
    })
}

fn machine(debugger: &mut Debugger, verb: &str, rest: &str) -> Result<String> {
    let (first, second) = rest.split_once(' ').map_or((rest, ""), |(first, second)| (first, second.trim()));
    let count = |usual: u16| if second.is_empty() { Ok(usual) } else { second.parse().context("give a count") };
    let console = &debugger.session.console;
    Ok(match verb {
        "screen" => debugger.session.screen(),
        "sprites" => debugger.sprites(),
        "registers" => debugger.registers(),
        "disassemble" => {
            let address = if first.is_empty() { console.cpu.pc } else { debugger.address(first)? };
            debugger.disassembly(address, count(10)?.into())
        }
        "memory" => {
            let address = debugger.address(first)?;
            hardware::dump(address, &debugger.view().bytes(address, count(64)?))
        }
        "vram" => {
            let address = debugger.address(first)?;
            let bytes = console.board.vdp().vram().get(address.into()..).context("video memory ends at >3FFF")?;
            hardware::dump(address, &bytes[..bytes.len().min(count(64)?.into())])
        }
        _ => bail!("there is no command `{}`; `help` lists them", verb.escape_debug()),
    })
}
