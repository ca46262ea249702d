//! Telling, by another run of the interpreter, that a program has met one of XB's own listed bugs.

use super::program::HANDLER_LINE;
use crate::oracle::{Interpreter, NOTE_ERROR, Script};

/// The bug that explains why the interpreter's result is not `compiled`, if one does.
pub fn met(interpreter: &mut Interpreter, script: &Script, compiled: &str) -> Option<&'static str> {
    let mut run = |source: String| interpreter.run(&Script { source, ..script.clone() }).concat();
    let apart = charpat_apart(&script.source);
    if apart != script.source && run(apart) == compiled {
        return Some("CHARPAT into an element whose subscript makes a string or calls a DEF");
    }
    let errors = run(noting_errors(&script.source));
    if errors.contains("error 255") {
        Some("CALL ERR after an error in a DEF of a string")
    } else if errors.contains("error 40 ") || errors.contains("STACK OVERFLOW") {
        Some("STACK OVERFLOW")
    } else {
        None
    }
}

/// The same program, but each CHARPAT's result goes to its element by way of a plain variable.
fn charpat_apart(source: &str) -> String {
    let (mut text, mut rest) = (String::new(), source);
    while let Some((before, call)) = rest.split_once("CALL CHARPAT(") {
        let (code, call) = call.split_at(end_of_argument(call));
        let (place, after) = call[1..].split_at(end_of_argument(&call[1..]));
        text += &format!("{before}CALL CHARPAT({code},V$):: {place}=V$ ");
        rest = &after[1..];
    }
    text + rest
}

fn end_of_argument(text: &str) -> usize {
    let mut depth = 0;
    let ends = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth < 0 || depth == 0 && c == ','
    };
    text.find(ends).unwrap()
}

/// The same program, but its handler notes each error's code, or 255 if CALL ERR gives a severity that no error has.
/// A handler finds its variables in the SUB that failed, so each has them.
fn noting_errors(source: &str) -> String {
    let note = "CALL ERR(E_,T_,S_,L_):: CALL LOAD(-31808,MAX(E_,-255*(S_<>9)),\"\",-31744,222)";
    let line = |line: &str| match line.split_once(' ').unwrap() {
        (number, handler) if number == HANDLER_LINE.to_string() => {
            format!("{number} {note} :: {}\n", handler.trim_start_matches(NOTE_ERROR).trim_start_matches(" :: "))
        }
        (number, "SUBEND") => format!("{number} E_,T_,S_,L_=0 :: SUBEND\n"),
        _ => format!("{line}\n"),
    };
    source.lines().map(line).collect()
}
