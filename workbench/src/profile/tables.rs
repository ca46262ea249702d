//! A program's counts as text.

use std::cmp::Reverse;
use std::fmt::Write;

use emu::CYCLES_PER_SECOND;
use xbcompiler::builtins::Effects;
use xbcompiler::ranges::Cause;

use super::counter::Counts;
use crate::debug::map::Map;

const WIDEST_TEXT: usize = 60;

fn shortened(text: String) -> String {
    text.char_indices().nth(WIDEST_TEXT).map_or_else(|| text.clone(), |(cut, _)| format!("{}...", &text[..cut]))
}

fn summary(map: &Map, counts: &Counts, working: u64) -> String {
    let (program, second) = (&map.part.compiled.program, CYCLES_PER_SECOND as f64);
    let all = working + counts.waiting;
    let mut text = format!("{all} cycles, {:.2} s\n", all as f64 / second);
    if counts.waiting > 0 {
        let share = 100.0 * counts.waiting as f64 / all as f64;
        let _ = writeln!(text, "{} of them waiting ({share:.1}%), which the tables leave out", counts.waiting);
    }
    if let Some(pacing) = &program.pacing {
        let _ = writeln!(text, "{pacing}");
    }
    let lines_that = |effects: Effects| {
        program
            .code
            .iter()
            .filter(move |instr| instr.kind.effects().intersects(effects))
            .map(|instr| program.source_line(instr))
    };
    let paced = |effects: Effects| {
        let pacing = program.pacing.as_ref()?;
        let is_paced = |line: &_| pacing.turns.contains(line) || pacing.watches.contains(line);
        counts.busiest_turn(lines_that(effects).filter(is_paced))
    };
    // A COINC is often in an inner loop.
    let main_loop = (counts.busiest_turn(lines_that(Effects::KEEPS_TIME)))
        .or_else(|| paced(Effects::READS_JOYSTICK | Effects::READS_KEYS))
        .or_else(|| paced(Effects::WATCHES_SPRITES))
        .or_else(|| counts.busiest_turn(lines_that(Effects::READS_JOYSTICK)))
        .or_else(|| counts.busiest_turn(lines_that(Effects::READS_KEYS)));
    if let Some((line, turn)) = main_loop {
        let (rate, working) = (second / turn.cycles, turn.cycles - turn.waiting);
        let _ = writeln!(
            text,
            "the main loop, by line {line}: {rate:.1} turns a second, each with {working:.0} cycles of work"
        );
    }
    text
}

pub fn tables(map: &Map, counts: &Counts, top: usize) -> String {
    let mut routines: Vec<_> = counts.routines(map).into_iter().collect();
    let mut lines: Vec<_> = counts.lines(map).into_iter().collect();
    routines.sort_by_key(|&(_, cycles)| Reverse(cycles));
    lines.sort_by_key(|(_, count)| Reverse(count.cycles));
    let total: u64 = routines.iter().map(|(_, cycles)| cycles).sum();
    let share = |cycles| format!("{:5.1}%", 100.0 * cycles as f64 / total.max(1) as f64);

    let mut text = summary(map, counts, total) + "\n";
    text += "      cycles  share       runs  code    line\n";
    for (line, count) in lines.into_iter().take(top) {
        let code = if 2 * count.native_cycles > count.cycles { "native" } else { "thread" };
        let line = shortened(map.line_text(line));
        let _ = writeln!(text, "{:12} {} {:10}  {code}  {line}", count.cycles, share(count.cycles), count.runs);
    }
    text += "\n      cycles  share  routine\n";
    for (routine, cycles) in routines.into_iter().take(top) {
        let _ = writeln!(text, "{cycles:12} {}  {routine}", share(cycles));
    }
    text
}

/// Those whose lines took the most cycles come first.
pub fn floats(map: &Map, counts: &Counts, top: usize) -> String {
    let (program, ranges, lines) = (&map.part.compiled.program, &map.part.compiled.ranges, counts.lines(map));
    let causes = ranges.floats(program);
    let homes = map.part.compiled.debug.variables.iter().filter(|home| home.address.is_some());
    let mut floats: Vec<_> = homes.filter_map(|home| Some((home.var, causes.get(&ranges.class(home.var))?))).collect();
    floats.sort_by_key(|&(var, (_, line))| (Reverse(lines.get(line).map(|count| count.cycles)), var));
    floats.dedup();
    if floats.is_empty() {
        return "\nNo variable is a float.\n".into();
    }
    let mut text = String::from("\nNot proved to be 16-bit integers:\n");
    for (var, (cause, line)) in floats.iter().take(top) {
        let why = match cause {
            Cause::Constant(number) => format!("the constant {number}"),
            Cause::Division => "a division".into(),
            Cause::Routine(routine) => format!("the result of {routine}"),
            Cause::Copy(other) if other != var => format!("the value of {}", program.name_of(*other)),
            Cause::Growth | Cause::Copy(_) => "nothing bounds it".into(),
        };
        let _ = writeln!(text, "  {:10} {why:28} {}", program.name_of(*var), shortened(map.line_text(*line)));
    }
    if floats.len() > top {
        let _ = writeln!(text, "  and {} more", floats.len() - top);
    }
    text
}
