//! xas99's conditionals, macros and repeats, which decide what lines the first pass gets.

use std::collections::HashMap;

use super::Problem;
use super::blanks::{self, Blanks};

/// Macros within macros could otherwise go on for ever, or double at each.
const DEEPEST: usize = 32;
const MOST_TEXT: usize = 4 << 20;

/// The first pass's knowledge so far.
pub trait Values {
    fn is_defined(&mut self, name: &str) -> bool;
    fn value(&mut self, expression: &str) -> Result<u16, Problem>;
}

pub enum Outcome {
    /// The line is an ordinary one.
    Keep,
    Drop,
    /// These lines take its place.
    Expand(String),
}

/// The lines up to an `.endm`, or up to the `.endr` that matches.
struct Recording {
    name: Option<String>,
    count: usize,
    inner_repeats: usize,
    body: String,
}

#[derive(Default)]
pub struct Preprocessor {
    /// For each open conditional, whether its lines count.
    conditions: Vec<bool>,
    macros: HashMap<String, String>,
    recording: Option<Recording>,
    expanded: usize,
}

/// The label, the command without its dot, and the rest.
fn command(text: &str) -> Option<(&str, String, &str)> {
    let (label, rest) = text.split_once([' ', '\t']).filter(|_| !text.starts_with('*'))?;
    let rest = rest.trim_ascii_start().strip_prefix('.').filter(|_| !label.contains(';'))?;
    let (word, rest) = rest.split_at(rest.find([' ', '\t', ';']).unwrap_or(rest.len()));
    Some((label, word.to_ascii_uppercase(), rest.trim_ascii_start()))
}

/// They end at a `;`, or at a blank that follows no comma.
fn arguments(text: &str) -> Vec<String> {
    let (mut all, mut quote) = (vec![String::new()], None);
    for c in text.chars() {
        let Some(last) = all.last_mut() else { break };
        match (c, quote) {
            (',', None) => all.push(String::new()),
            (' ' | '\t', None) if last.is_empty() => {}
            (' ' | '\t' | ';', None) => break,
            _ => last.push(c),
        }
        quote = if quote == Some(c) { None } else { quote.or(matches!(c, '\'' | '"').then_some(c)) };
    }
    all.pop_if(|last| last.is_empty());
    all
}

impl Preprocessor {
    /// `depth` counts the expansions that the line is within.
    pub fn line(&mut self, text: &str, depth: usize, values: &mut dyn Values) -> Result<Outcome, Problem> {
        let command = command(text);
        if let Some(recording) = &mut self.recording {
            match (command.as_ref().map(|(_, word, _)| word.as_str()), &recording.name) {
                (Some("ENDM"), Some(name)) => {
                    self.macros.insert(name.clone(), std::mem::take(&mut recording.body));
                    self.recording = None;
                    return Ok(Outcome::Drop);
                }
                (Some("ENDR"), None) if recording.inner_repeats == 0 => {
                    let (body, count) = (std::mem::take(&mut recording.body), recording.count);
                    self.recording = None;
                    return self.expand(&body, count, depth);
                }
                (Some("ENDR"), None) => recording.inner_repeats -= 1,
                (Some("REPT"), None) => recording.inner_repeats += 1,
                _ => {}
            }
            recording.body.extend([text, "\n"]);
            return Ok(Outcome::Drop);
        }
        let counts = self.conditions.iter().all(|&counts| counts);
        let Some((label, word, rest)) = command else { return Ok(if counts { Outcome::Keep } else { Outcome::Drop }) };
        let arguments = match blanks::read(rest) {
            Blanks::Within(field) => arguments(&field),
            _ => arguments(rest),
        };
        let first = || arguments.first().ok_or(Problem::Expected("an operand"));
        match word.as_str() {
            "IFDEF" | "IFNDEF" | "IFEQ" | "IFNE" | "IFGT" | "IFGE" => {
                if self.conditions.len() == DEEPEST {
                    return Err(Problem::Expected("at most 32 conditionals within each other"));
                }
                let holds = if counts { first().and_then(|_| holds(&word, &arguments, values)) } else { Ok(false) };
                self.conditions.push(holds == Ok(true));
                holds?;
            }
            "ELSE" => *self.conditions.last_mut().ok_or(Problem::Expected("a conditional before .else"))? ^= true,
            "ENDIF" => drop(self.conditions.pop().ok_or(Problem::Expected("a conditional before .endif"))?),
            _ if !counts => {}
            "DEFM" | "REPT" => {
                let name = (word == "DEFM").then_some(first()?.to_ascii_uppercase());
                let count = if name.is_none() { values.value(first()?)?.into() } else { 1 };
                self.recording = Some(Recording { name, count, inner_repeats: 0, body: String::new() });
            }
            "PRINT" => {}
            "ERROR" => return Err(Problem::Raised(rest.trim().into())),
            _ => {
                let body = self.macros.get(&word).ok_or_else(|| Problem::UnknownMnemonic(format!(".{word}")))?;
                return self.expand(&format!("{}{}", labelling(label), with_arguments(body, &arguments)), 1, depth);
            }
        }
        Ok(if counts && !label.is_empty() { Outcome::Expand(labelling(label)) } else { Outcome::Drop })
    }

    fn expand(&mut self, body: &str, count: usize, depth: usize) -> Result<Outcome, Problem> {
        self.expanded = self.expanded.saturating_add(body.len().saturating_mul(count));
        if depth >= DEEPEST || self.expanded > MOST_TEXT {
            return Err(Problem::TooMuchExpansion);
        }
        Ok(Outcome::Expand(body.repeat(count)))
    }

    /// What the source has left open.
    pub fn finish(&self) -> Result<(), Problem> {
        match &self.recording {
            Some(Recording { name: Some(_), .. }) => Err(Problem::Expected(".endm")),
            Some(_) => Err(Problem::Expected(".endr")),
            None if self.conditions.is_empty() => Ok(()),
            None => Err(Problem::Expected(".endif")),
        }
    }
}

fn labelling(label: &str) -> String {
    if label.is_empty() { String::new() } else { format!("{}:\n", label.trim_end_matches(':')) }
}

fn holds(word: &str, arguments: &[String], values: &mut dyn Values) -> Result<bool, Problem> {
    if word.ends_with("DEF") {
        return Ok(values.is_defined(&arguments[0]) == (word == "IFDEF"));
    }
    // A switch that is not defined is off.
    let mut value = |text: &String| match values.value(text) {
        Err(Problem::Undefined(_)) => Ok(0),
        other => other,
    };
    let (left, right) = (value(&arguments[0])?, arguments.get(1).map_or(Ok(0), value)?);
    Ok(match word {
        "IFEQ" => left == right,
        "IFNE" => left != right,
        "IFGT" => left > right,
        _ => left >= right,
    })
}

/// `#1` is the first.
fn with_arguments(body: &str, arguments: &[String]) -> String {
    let mut pieces = body.split('#');
    let mut text = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        let number = piece[..piece.len() - rest.len()].parse::<usize>().ok();
        match number.and_then(|number| arguments.get(number.checked_sub(1)?)) {
            Some(argument) if text.len() <= MOST_TEXT => text.extend([argument.as_str(), rest]),
            _ => text.extend(["#", piece]),
        }
    }
    text
}
